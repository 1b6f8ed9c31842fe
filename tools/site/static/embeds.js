// Shows the panel of the selected tab. The web site and the slides share this file.
function showSelectedPanels() {
  for (const states of document.querySelectorAll(".states")) {
    const selectedIndex = Number(states.querySelector(".state-tabs :checked").value);
    states.querySelectorAll(".state-panels > div").forEach((panel, index) => {
      panel.inert = index !== selectedIndex;
    });
  }
}

document.addEventListener("change", showSelectedPanels);
window.addEventListener("pageshow", showSelectedPanels); // Back restores the radio buttons
