// A click or a tap opens a figure in a dialog, at a width at which its labels can be read.
function openFigure(image) {
  const dialog = document.createElement("dialog");
  dialog.className = "figure-dialog";
  dialog.style.setProperty("--aspect-ratio", image.naturalWidth / image.naturalHeight);
  const fullWidth = image.getAttribute("width") ?? image.naturalWidth;
  dialog.style.setProperty("--full-width", `${fullWidth}px`);
  dialog.append(
    Object.assign(document.createElement("button"), { textContent: "Close" }),
    Object.assign(new Image(), { src: image.src, alt: image.alt }),
  );
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

document.addEventListener("DOMContentLoaded", () => {
  for (const image of document.querySelectorAll(".cell_output img")) {
    Object.assign(image, { tabIndex: 0, role: "button", title: "Enlarge" });
    image.addEventListener("click", () => openFigure(image));
    image.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === " ") {
        event.preventDefault();
        openFigure(image);
      }
    });
  }
});

// On a phone the theme shows the contents in a dialog, which would cover the chosen section.
document.addEventListener("click", (event) => {
  event.target.closest("dialog a[href^='#']")?.closest("dialog").close();
});
