// What the scatter plot and the tree share. Each is drawn as SVG markup at its element's pixel size.

/** @import { Frame, Picture, Point } from "./scene" */

export const CANVAS = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d")
); // for measuring text and testing paths

/** @type {(value: number, low?: number, high?: number) => number} */
export const clamp = (value, low = 0, high = 1) => Math.min(high, Math.max(low, value));
/** @type {(value: number) => number} */
export const roundPixel = (value) => Math.round(value * 10) / 10;
/** @type {(text: string) => string} */
export const escapeText = (text) => text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);
/** @type {(name: string, path: string, attributes?: string) => string} */
export const drawPath = (name, path, attributes = "") =>
  `<path class="${name}" d="${path}" ${attributes}/>`;
/** @type {(name: string, center: Point, radius: number) => string} */
export const drawRing = (name, [x, y], r) =>
  `<circle class="${name}" cx="${x}" cy="${y}" r="${r}"/>`;

/** @type {(name: string, position: Point, text: string, angle?: number) => string} */
export function drawText(name, [x, y], text, angle = 0) {
  const transform = `translate(${x} ${y}) rotate(${angle})`;
  return `<text class="${name}" transform="${transform}">${escapeText(text)}</text>`;
}

/**
 * Draw one path per color, so that the element count does not grow with n.
 * @param {string} name
 * @param {number[]} nodes
 * @param {(node: number) => string} getColor
 * @param {(node: number) => string} getPath
 */
export function drawByColor(name, nodes, getColor, getPath) {
  return [...Map.groupBy(nodes, getColor)]
    .map(([color, group]) => drawPath(name, group.map(getPath).join(""), `color="${color}"`))
    .join("");
}

/**
 * Return about `count` round values between `start` and `end`.
 * @type {(start: number, end: number, count: number) => number[]}
 */
export function computeTicks(start, end, count) {
  const [low, high] = [start, end].sort((a, b) => a - b);
  const power = 10 ** Math.floor(Math.log10((high - low) / count));
  const interval = power * ([1, 2, 5].find((factor) => factor * power * count >= high - low) ?? 10);
  const first = Math.ceil(low / interval);
  const length = Math.floor(high / interval) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * interval).toPrecision(12)));
}

/** @type {(tick: number) => string} */
export const formatTick = (tick) =>
  `${tick}`.length > Math.max(6, tick.toExponential().length) ? tick.toExponential() : `${tick}`;

/** A picture at one instant and size. A subclass sets `pixels`, and adds draw and findNode. */
export class Plot {
  /** @type {Point[]} The position of each node that has one. */
  pixels = [];

  /**
   * @param {SVGSVGElement} element
   * @param {Picture} picture
   * @param {Frame} frame
   */
  constructor(element, picture, frame) {
    const style = getComputedStyle(element);
    this.element = element;
    this.picture = picture;
    this.frame = frame;
    this.n = picture.points.length;
    this.em = parseFloat(style.fontSize);
    this.height = element.clientHeight;
    this.area = {
      left: 4.8 * this.em, // the axis title and a tick of five digits
      right: element.clientWidth - this.em,
      top: 1.7 * this.em,
      bottom: this.height - 2.8 * this.em,
    };
    CANVAS.font = `${style.fontSize} ${style.fontFamily}`;
  }

  /** @type {(node: number) => string} */
  getColor = (node) => this.picture.colors[this.frame.owners[node]] ?? "currentColor";

  /**
   * Move `pixels` back toward `origins`, where they were before the trace or leaf order changed.
   * @param {Point[]} origins
   */
  applyMorph(origins) {
    const { morph } = this.frame;
    if (morph === 1 || origins.length !== this.pixels.length) return;
    this.pixels = this.pixels.map((pixel, node) =>
      pixel.map((value, axis) => roundPixel(morph * value + (1 - morph) * origins[node][axis])),
    );
  }

  /** @type {(title: string, label: string, ticks: number[], toY: (tick: number) => number) => string} */
  drawVerticalAxis(title, label, ticks, toY) {
    const { left, right, top, bottom } = this.area;
    const titleX = clamp(right - CANVAS.measureText(title).width, 0, left);
    const marks = ticks.map(
      (tick) =>
        drawPath("grid", `M${left},${toY(tick)}H${right}`) +
        drawText("muted end", [left - 5, toY(tick)], formatTick(tick)),
    );
    return (
      drawText("start", [titleX, 0.7 * this.em], title) +
      drawText("muted", [0.6 * this.em, (top + bottom) / 2], label, -90) +
      marks.join("")
    );
  }

  /**
   * Draw `nodes`. Under a highlight, dim them and draw the highlighted nodes on top.
   * @type {(nodes: number[], drawNodes: (nodes: number[]) => string) => string}
   */
  drawLayers(nodes, drawNodes) {
    const { highlighted } = this.frame;
    if (!highlighted.length) return drawNodes(nodes);
    return `<g opacity=".4">${drawNodes(nodes)}</g><g class="lit">${drawNodes(highlighted)}</g>`;
  }

  /**
   * Draw the names of one or two nodes, inside the element and clear of each other.
   * @type {(nodes: number[], getPosition: (node: number) => Point) => string}
   */
  drawNames(nodes, getPosition) {
    const [first, second] = nodes.map((node) => {
      const text = this.picture.names[node];
      const margin = 0.6 * CANVAS.measureText(text).width;
      const [x, y] = getPosition(node);
      return {
        text,
        margin,
        x: clamp(x, margin, this.area.right - margin),
        y: Math.max(y, 2 * this.em),
      };
    });
    const isClose = second && Math.abs(first.x - second.x) < first.margin + second.margin;
    if (isClose && Math.abs(first.y - second.y) < this.em) second.y = first.y + 1.2 * this.em;
    return [first, second]
      .map((name) => (name ? drawText("name", [name.x, name.y], name.text) : ""))
      .join("");
  }
}
