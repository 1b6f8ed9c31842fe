// The controls of the playground. Python applies every edit and sends a new scene.

import { CutLineViewer } from "./cut_line.js";
import { escapeText } from "./plot.js";
import { ScatterPlot } from "./scatter_plot.js";
import { createWidget } from "./viewer.js";

/** @import { Point, Scene } from "./scene" */
/** @typedef {Scene & {controls: Record<string, string | number>, isMetricFixed: boolean, gridSpacing: number}} PlaygroundScene */
/** @typedef {{start?: Point, offset?: Point}} Drag `offset` is from the pointer to its point. */

const MIN_DRAG_PIXELS = 3; // a shorter movement is a click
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
  /** @type {Drag | undefined} */
  drag;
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

  /** @override @type {CutLineViewer["moveLine"]} */
  moveLine(height) {
    this.queue.send("height", height, { replacesWaiting: true });
  }

  /** @override @type {(event: PointerEvent) => void} */
  handlePointer(event) {
    const { plot, pixel } = this.locatePointer(event);
    const { start, offset } = this.drag ?? {};
    if (!(plot instanceof ScatterPlot)) return super.handlePointer(event);
    if (event.type === "pointerdown") return void this.pressBoard(event, plot, pixel);
    if (!offset || !plot.element.hasPointerCapture(event.pointerId))
      return super.handlePointer(event);
    if (start && Math.hypot(pixel[0] - start[0], pixel[1] - start[1]) < MIN_DRAG_PIXELS) return;
    this.drag = { offset };
    const position = plot.toData(pixel.map((value, axis) => value + offset[axis]));
    this.queue.send("move", position, { replacesWaiting: true });
  }

  /** @type {(event: PointerEvent, plot: ScatterPlot, pixel: Point) => Promise<void>} */
  async pressBoard(event, plot, pixel) {
    const distances = plot.pixels.map(([x, y]) => Math.hypot(x - pixel[0], y - pixel[1]));
    const nearest = distances.indexOf(Math.min(...distances));
    const isRemoval = event.button === 2 || event.shiftKey;
    const isOnBoard = plot
      .toScene(pixel)
      .every((value, axis) => value >= 0 && value <= plot.picture.extent[axis]);
    /** @type {Drag} */
    const drag = { start: pixel };
    this.drag = drag;
    plot.element.setPointerCapture(event.pointerId);
    if (distances[nearest] <= plot.radius + (event.pointerType === "touch" ? 14 : 5)) {
      this.queue.send("point", nearest);
      if (isRemoval) this.queue.send("remove");
      else drag.offset = pixel.map((value, axis) => plot.pixels[nearest][axis] - value);
    } else if (isOnBoard && !isRemoval) {
      // If Python refuses the new point, a drag would move the selected one instead.
      if (await this.queue.send("add", plot.toData(pixel))) drag.offset = [0, 0];
    }
  }

  /** @override */
  paintControls() {
    const { controls, pictures, isMetricFixed, gridSpacing } = /** @type {PlaygroundScene} */ (
      this.scene
    );
    if (this.shownRevision === this.revision) return;
    this.shownRevision = this.revision;
    const options = pictures[0].labels.map(
      (label, index) => `<option value="${index}">${escapeText(label)}</option>`,
    );
    this.setMarkup(this.find("[name=point]"), options.join(""));
    this.find("[name=metric]").disabled = isMetricFixed;
    this.find("[name=x]").step = this.find("[name=y]").step = `${gridSpacing}`;
    this.setControlValues(controls);
  }
}

export default createWidget(PlaygroundViewer);
