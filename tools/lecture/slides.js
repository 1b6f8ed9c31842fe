// Starts reveal.js. A focused widget keeps the arrow keys, so a clicker's keys are forwarded.
const CLICKER_ACTIONS = { PageDown: () => Reveal.next(), PageUp: () => Reveal.prev() };

function forwardClickerKey(event) {
  // A widget that fills the screen keeps the clicker too.
  if (event.key in CLICKER_ACTIONS && !document.fullscreenElement?.matches("iframe")) {
    event.preventDefault();
    event.stopPropagation();
    window.focus();
    CLICKER_ACTIONS[event.key]();
  }
}

window.addEventListener("load", () => {
  for (const frame of document.querySelectorAll(".embed iframe")) {
    frame.contentWindow.addEventListener("keydown", forwardClickerKey, { capture: true });
  }
});

Reveal.initialize({
  width: 1200,
  height: 675,
  margin: 0.04,
  center: false,
  hash: true,
  slideNumber: "c/t",
  transition: "none",
  plugins: [RevealNotes],
});
