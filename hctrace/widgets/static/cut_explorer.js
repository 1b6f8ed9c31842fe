// The controls of the cut explorer. A cut into k clusters is step n - k.

import { CutLineViewer } from "./cut_line.js";
import { escapeText } from "./plot.js";
import { createWidget } from "./viewer.js";

/** @import { Frame } from "./scene" */

/** @type {Record<string, string>} */
const CONTROLS_BY_KEY = {
  ArrowLeft: "fewer",
  ArrowUp: "fewer",
  PageUp: "fewer",
  ArrowRight: "more",
  ArrowDown: "more",
  PageDown: "more",
};
const AMBIGUOUS_NUMBER = /^-?[1-9]\d{0,2},\d{3}$/; // the comma is a decimal mark or a separator
const GROUPED_NUMBER = /^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;

class CutViewer extends CutLineViewer {
  /** @override @type {CutLineViewer["handleControl"]} */
  handleControl({ name, value }) {
    if (name === "height") return this.applyTypedHeight(value.trim());
    const count = this.lastStep + 1 - this.step;
    const k = { fewer: count - 1, more: count + 1 }[name] ?? Math.round(Number(value || count));
    this.model.set("line_height", null);
    delete this.find("[name=k]").dataset.shown;
    this.showHeightError("");
    this.moveTo(this.lastStep + 1 - k);
  }

  /** @override @type {CutLineViewer["handleKey"]} */
  handleKey(key) {
    const name = CONTROLS_BY_KEY[key];
    if (name) this.handleControl({ name, value: "" });
    return Boolean(name);
  }

  /** @param {string} text */
  applyTypedHeight(text) {
    const { heights, heightLabels } = this.scene.pictures[0];
    const { sign = 1 } = this.scene;
    const ungrouped = text.replaceAll(",", "");
    const decimal = text.replace(",", ".");
    if (AMBIGUOUS_NUMBER.test(text))
      return this.showHeightError(
        `"${text}" can mean ${ungrouped} or ${decimal}. Type one of those.`,
      );
    const height = Number((GROUPED_NUMBER.test(text) ? ungrouped : decimal) || NaN);
    const expected = sign < 0 ? "a number" : "a number, 0 or more";
    if (!Number.isFinite(height) || (height < 0 && sign > 0))
      return this.showHeightError(`The height must be ${expected}, not "${text}".`);
    // A height typed as displayed stands for the unrounded height, so that its merge is included.
    const matches = heights.filter((_, node) => Number(heightLabels[node]) === height);
    this.moveLine(sign * Math.max(...[height, ...matches].map((value) => sign * value)));
  }

  /** @param {string} message */
  showHeightError(message) {
    this.setMarkup(this.find(".error"), message && `<p role="alert">${escapeText(message)}</p>`);
  }

  /** @override @type {(height: number) => void} */
  moveLine(height) {
    const { thresholds = [], sign = 1 } = this.scene;
    const firstUnmade = thresholds.findIndex((threshold) => threshold > sign * height);
    this.model.set("line_height", height);
    this.showHeightError("");
    this.moveTo(firstUnmade < 0 ? this.lastStep : firstUnmade);
  }

  /** @override @type {(frame: Frame) => void} */
  paintControls({ clusters, lineHeight }) {
    const { heights, heightLabels } = this.scene.pictures[0];
    let height = "";
    if (typeof lineHeight === "number")
      height = heightLabels[heights.indexOf(lineHeight)] ?? `${+lineHeight.toPrecision(6)}`;
    this.find("[name=slider]").value = `${clusters.length}`;
    this.setControlValues({ k: clusters.length, height });
  }
}

export default createWidget(CutViewer);
