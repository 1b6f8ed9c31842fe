// Keeps a widget's keys from the notebook, whose shortcuts cut, merge and select cells.

/**
 * Pass each key pressed inside `scope` to `handleKey` alone. Its default action still happens.
 * Escape, Shift+Enter and combinations such as Ctrl+S go to the notebook instead.
 * @param {Node} scope
 * @param {(event: KeyboardEvent) => void} handleKey
 * @param {AbortSignal} signal Removes the listener.
 */
export function captureKeys(scope, handleKey, signal) {
  /** @param {KeyboardEvent} event */
  function dispatchKey(event) {
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    const isCommand = event.key === "Escape" || (event.shiftKey && event.key === "Enter");
    if (hasModifier || isCommand || !event.composedPath().includes(scope)) return;
    event.stopPropagation();
    handleKey(event);
  }
  // Notebook 7 listens on the document in the capture phase, which only the window precedes.
  window.addEventListener("keydown", dispatchKey, { capture: true, signal });
}
