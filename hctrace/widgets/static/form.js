// Shows the HTML that Python renders (see form.py), and reports input events by control name.

import { captureKeys } from "./keyboard.js";
import { RequestQueue } from "./requests.js";

/** @import { Model } from "./scene" */
/** @typedef {HTMLInputElement} Control An input, or a select or button, which have fewer fields. */

// By default, Jupyter drops the connection on a message over 10 MB.
const CHUNK_BYTES = 4_000_000;

/**
 * Update the children of `target` to match `source`, keeping focus and text not yet reported.
 * @type {(target: Node, source: Node) => void}
 */
function patchChildren(target, source) {
  const newNodes = /** @type {Control[]} */ ([...source.childNodes]);
  for (const [index, newNode] of newNodes.entries()) {
    const node = /** @type {Control | undefined} */ (target.childNodes[index]);
    if (!node) target.appendChild(newNode);
    else if (node.isEqualNode(newNode)) continue;
    else if (node.tagName && node.tagName === newNode.tagName && node.name === newNode.name) {
      patchElement(node, newNode);
    } else node.replaceWith(newNode);
  }
  while (target.childNodes.length > newNodes.length) target.lastChild?.remove();
}

/** @type {(element: Control, source: Control) => void} */
function patchElement(element, source) {
  const { value, checked } = source;
  for (const name of element.getAttributeNames()) {
    if (name !== "open" && !source.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const { name, value } of source.attributes) element.setAttribute(name, value);
  patchChildren(element, source);
  if (element.matches("input:not(:focus), select:not(:focus)")) {
    Object.assign(element, { value, checked });
  }
}

/** @type {(input: Control, queue: RequestQueue) => Promise<void>} */
async function uploadFile(input, queue) {
  const file = input.files?.[0];
  if (!file) return;
  input.value = ""; // so that choosing the same file again is a change
  if (!(await queue.send("upload_start", file.size))) return;
  for (let offset = 0; offset < file.size; offset += CHUNK_BYTES) {
    const chunk = await file.slice(offset, offset + CHUNK_BYTES).arrayBuffer();
    await queue.send("upload_chunk", null, { buffers: [chunk] });
  }
  queue.send("upload_end", file.name);
}

/** @param {{model: Model<{html: string}>, el: HTMLElement, signal: AbortSignal}} context */
function render({ model, el, signal }) {
  const form = el.appendChild(document.createElement("form"));
  Object.assign(form, { className: "hctrace-form", autocomplete: "off", spellcheck: false });
  const queue = new RequestQueue(model, form);
  const getControl = (/** @type {Event} */ event) => /** @type {Control} */ (event.target);
  const findControl = (/** @type {string} */ selector) =>
    /** @type {Control | null} */ (form.querySelector(selector));

  function updateForm() {
    const hadFocus = form.contains(document.activeElement);
    patchChildren(form, document.createRange().createContextualFragment(model.get("html")));
    if (hadFocus && !findControl(":focus:enabled, summary:focus, a:focus")) {
      findControl("[data-autofocus]:enabled")?.focus();
    }
  }

  /** @param {KeyboardEvent} event */
  function handleKey(event) {
    const { type, name, value } = getControl(event);
    if (event.key !== "Enter" || !["text", "search", "checkbox"].includes(type)) return;
    event.preventDefault(); // the browser would press the form's first button
    if (type !== "text" || event.repeat) return;
    queue.send(name, value);
    queue.send("submit", name);
  }

  form.onsubmit = (event) => event.preventDefault();
  form.oninput = (event) => {
    const { type, name, value } = getControl(event);
    if (type === "search") queue.send(name, value, { replacesWaiting: true });
  };
  form.onchange = (event) => {
    const control = getControl(event);
    if (control.type === "file") uploadFile(control, queue);
    else queue.send(control.name, control.type === "checkbox" ? control.checked : control.value);
  };
  form.onclick = (event) => {
    const button = getControl(event).closest("button");
    if (button && event.detail < 2) queue.send(button.name, button.value); // not a double click
  };
  captureKeys(form, handleKey, signal);
  // Leaving a text box reports its text, so that a reload keeps it.
  window.addEventListener("beforeunload", () => findControl(":focus")?.blur(), { signal });
  model.on("change:html", updateForm);
  updateForm();
}

export default { render };
