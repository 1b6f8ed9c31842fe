// A viewer whose tree has a cut line that the pointer moves.

import { TreePlot } from "./tree_plot.js";
import { getTarget, Viewer } from "./viewer.js";

/** @import { Frame } from "./scene" */

export class CutLineViewer extends Viewer {
  /** Whether the last press moved the line, so that its click must not highlight as well. */
  wasDragged = false;

  /**
   * Apply a height that the pointer has chosen.
   * @type {(height: number) => void}
   */
  moveLine(_height) {}

  /** @override @type {(frames: Frame[]) => void} */
  paintPlots(frames) {
    super.paintPlots(frames);
    // A touch on this strip over the line drags it. A touch elsewhere scrolls the page.
    const y = /** @type {TreePlot} */ (this.plots[1]).getLineY();
    this.find(".grip").style.top = `${y}px`;
    this.find(".grip").hidden = y === undefined;
  }

  /** @override @type {(event: PointerEvent) => void} */
  handlePointer(event) {
    const tree = /** @type {TreePlot} */ (this.plots[1]);
    if (event.type === "pointerdown") {
      const isGrip = getTarget(event).matches(".grip");
      const isMouse = event.pointerType === "mouse";
      this.wasDragged = event.button === 0 && (isGrip || (isMouse && this.isBetweenLinks(event)));
      if (this.wasDragged) tree.element.setPointerCapture(event.pointerId);
    }
    // Every touch captures its pointer, so the capture alone does not mean a drag.
    if (this.wasDragged && tree.element.hasPointerCapture(event.pointerId))
      this.moveLineToPointer(event);
    else super.handlePointer(event);
  }

  /** @override @type {(event: MouseEvent) => void} */
  handleClick(event) {
    const isButton = getTarget(event).closest("button");
    if (!isButton && this.wasDragged) return;
    // A click has whole-pixel coordinates, so it can miss the crossbar that the pointer is on.
    if (this.isBetweenLinks(event) && !this.root.matches(".can-flip"))
      this.moveLineToPointer(event);
    else super.handleClick(event);
  }

  /**
   * Return whether the pointer is on the tree, but on neither a leaf nor a crossbar.
   * @param {MouseEvent} event
   */
  isBetweenLinks(event) {
    const { plot, pixel } = this.locatePointer(event);
    if (!(plot instanceof TreePlot)) return false;
    return pixel[1] < plot.area.bottom - 0.7 * plot.em && plot.findCrossbar(pixel) === undefined;
  }

  /** @param {MouseEvent} event */
  moveLineToPointer(event) {
    const tree = /** @type {TreePlot} */ (this.plots[1]);
    this.moveLine(tree.toHeight(event.clientY - tree.element.getBoundingClientRect().top));
  }
}
