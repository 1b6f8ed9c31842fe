// The controls of the playground. Python applies every edit and sends a new scene.

import { CutLineViewer } from "./cut_line.js";
import { ScatterPlot } from "./scatter_plot.js";
import { createWidget } from "./viewer.js";

/** @import { Point, Scene } from "./scene" */
/** @typedef {Scene & {controls: Record<string, string | number>, isMetricFixed: boolean, gridSpacing: number}} PlaygroundScene */

/** @type {Record<string, Point>} */
const ARROW_DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

class PlaygroundViewer extends CutLineViewer {
  /** @override */
  morphMilliseconds = 0;
  /** @type {Point | undefined} From the pointer to the point that it drags. */
  grabOffset;
  shownRevision = 0;

  /** @param {ConstructorParameters<typeof CutLineViewer>} parameters */
  constructor(...parameters) {
    super(...parameters);
    this.find(".scatter").oncontextmenu = (event) => {
      event.preventDefault();
      event.stopPropagation();
    };
  }

  /** @override @type {CutLineViewer["handleControl"]} */
  handleControl({ name, value }) {
    delete this.find(`[name=${name}]`).dataset.shown;
    this.queue.send(name, value);
  }

  /** @override @type {CutLineViewer["handleKey"]} */
  handleKey(key) {
    if (key in ARROW_DIRECTIONS) this.queue.send("nudge", ARROW_DIRECTIONS[key]);
    else if (key === "Delete" || key === "Backspace") this.queue.send("remove");
    else return false;
    return true;
  }

  /** @override @type {(event: PointerEvent) => void} */
  handlePointer(event) {
    const { plot, pixel } = this.locatePointer(event);
    const { grabOffset } = this;
    if (!(plot instanceof ScatterPlot)) return super.handlePointer(event);
    if (event.type === "pointerdown") return this.pressBoard(event, plot, pixel);
    if (!grabOffset || !plot.element.hasPointerCapture(event.pointerId))
      return super.handlePointer(event);
    const position = plot.toData(pixel.map((value, axis) => value + grabOffset[axis]));
    this.queue.send("move", position, { replacesWaiting: true });
  }

  /** @type {(event: PointerEvent, plot: ScatterPlot, pixel: Point) => void} */
  pressBoard(event, plot, pixel) {
    const distances = plot.pixels.map(([x, y]) => Math.hypot(x - pixel[0], y - pixel[1]));
    const nearest = distances.indexOf(Math.min(...distances));
    const isRemoval = event.button === 2 || event.shiftKey;
    const isOnBoard = plot
      .toScene(pixel)
      .every((value, axis) => value >= 0 && value <= plot.picture.extent[axis]);
    this.grabOffset = undefined;
    if (distances[nearest] <= plot.radius + (event.pointerType === "touch" ? 14 : 5)) {
      this.queue.send("point", nearest);
      if (isRemoval) this.queue.send("remove");
      else this.grabOffset = pixel.map((value, axis) => plot.pixels[nearest][axis] - value);
    } else if (isOnBoard && !isRemoval) {
      this.queue.send("add", plot.toData(pixel));
      this.grabOffset = [0, 0];
    }
    plot.element.setPointerCapture(event.pointerId);
  }

  /** @override */
  paintControls() {
    const { controls, pictures, isMetricFixed, gridSpacing } = /** @type {PlaygroundScene} */ (
      this.scene
    );
    if (this.shownRevision === this.revision) return;
    this.shownRevision = this.revision;
    this.find("[name=point]").replaceChildren(
      ...pictures[0].labels.map((label, index) => new Option(label, `${index}`)),
    );
    this.find("[name=metric]").disabled = isMetricFixed;
    this.find("[name=x]").step = this.find("[name=y]").step = `${gridSpacing}`;
    this.setControlValues(controls);
  }
}

export default createWidget(PlaygroundViewer);
