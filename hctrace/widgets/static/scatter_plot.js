// The scatter plot: points and hulls colored by cluster, and what the linkage measures.

import { layoutLabels } from "./labels.js";
import { createRange, findMembers } from "./nodes.js";
import {
  CANVAS,
  clamp,
  computeTicks,
  drawByColor,
  drawPath,
  drawRing,
  drawText,
  formatTick,
  Plot,
  roundPixel,
} from "./plot.js";

/** @import { Point } from "./scene" */

/** @type {Record<string, string>} By matplotlib's name, with a radius of about 1. */
const MARKER_PATHS = {
  o: "m-1,0c0,-1.33 2,-1.33 2,0s-2,1.33 -2,0z",
  s: "m-.9,-.9h1.8v1.8h-1.8z",
  "^": "m0,-1.3l1.2,2.1h-2.4z",
  D: "m0,-1.25l1.25,1.25 -1.25,1.25 -1.25,-1.25z",
  v: "m0,1.3l1.2,-2.1h-2.4z",
  P: "m-.4,-1.2h.8v.8h.8v.8h-.8v.8h-.8v-.8h-.8v-.8h.8z",
  X: "m0,-.6l.6,-.6 .6,.6 -.6,.6 .6,.6 -.6,.6 -.6,-.6 -.6,.6 -.6,-.6 .6,-.6 -.6,-.6 .6,-.6z",
};
const RING_GAP = 3; // in pixels, from a marker to its ring
const DISC_RADIUS = 0.72; // in em, of a marker that holds its label

export class ScatterPlot extends Plot {
  scale = 1;
  offset = [0, 0];
  radius = 0;
  hasDiscs = false;
  /** @type {ReturnType<typeof layoutLabels>} */
  labels = [];

  /** @param {Point[]} origins See applyMorph. */
  draw(origins) {
    const { picture, frame, n } = this;
    this.layoutPoints(origins);
    const [width, height] = picture.extent;
    const board = picture.hasFixedBounds ? drawPath("board", `M0,0H${width}V${height}H0Z`) : "";
    const pair = frame.highlighted.length ? [] : (picture.children[frame.active] ?? []);
    const ringed = [...pair, ...frame.named, ...frame.movers].filter((node) => node < n);
    const labeled = this.hasDiscs ? createRange(n) : this.labels.flatMap(({ rows }) => rows);
    const named = frame.named.filter((node) => !labeled.includes(node));
    const segments = this.transformPaths(frame.geometry.paths);
    return [
      this.drawAxes(),
      this.transformPaths(board + this.drawHulls()),
      picture.hasPointLabels ? segments : "", // under a few points, but over a crowd
      this.drawLayers(createRange(n), (nodes) => this.drawPoints(nodes)),
      ...ringed.map((leaf) => drawRing("ring", this.pixels[leaf], this.radius + RING_GAP)),
      picture.selected === undefined
        ? ""
        : drawRing("ring selected", this.pixels[picture.selected], this.radius + RING_GAP),
      picture.hasPointLabels ? "" : segments,
      ...frame.geometry.centers.map((center) => drawText("flag", this.toPixel(center), "★")),
      this.drawNames(named, (node) => this.findNamePosition(node)),
    ].join("");
  }

  /** @param {Point[]} origins */
  layoutPoints(origins) {
    const { picture, em, n, area } = this;
    const { left, right, top, bottom } = area;
    const [width, height] = picture.extent;
    const padding = picture.hasFixedBounds ? 0 : (picture.hasPointLabels ? 3.2 : 1.4) * em;
    const scales = [(right - left - padding) / width, (bottom - top - padding) / height];
    this.scale = Math.max(1e-3, Math.min(...scales));
    this.offset = [
      (left + right - this.scale * width) / 2,
      (top + bottom + this.scale * height) / 2,
    ];
    const pixels = picture.points.map((point) => this.toPixel(point));
    /** @type {(point: Point, row: number) => boolean} */
    const isApart = ([x, y], row) =>
      pixels
        .slice(0, row)
        .every((other) => Math.hypot(other[0] - x, other[1] - y) > 2 * DISC_RADIUS * em);
    // In the playground, labels stay inside their markers while one is dragged across another.
    this.hasDiscs =
      picture.hasPointLabels &&
      picture.labels.every((label) => label.length <= 2) &&
      (picture.hasFixedBounds || pixels.every(isApart));
    this.radius = em * (this.hasDiscs ? DISC_RADIUS : clamp(3 / Math.sqrt(n), 0.14, 0.38));
    this.pixels = pixels;
    this.applyMorph(origins);
    if (!picture.hasPointLabels || this.hasDiscs) return;
    const names = picture.names.slice(0, n);
    const bounds = [
      [left, top - 0.4 * em],
      [right + em, bottom],
    ];
    this.labels = layoutLabels(this.pixels, names, this.radius + RING_GAP, em, bounds);
  }

  /** @type {(point: Point) => Point} */
  toPixel = ([x, y]) => [
    roundPixel(this.offset[0] + this.scale * x),
    roundPixel(this.offset[1] - this.scale * y),
  ];
  /** @type {(pixel: Point) => Point} */
  toScene = ([x, y]) => [(x - this.offset[0]) / this.scale, (this.offset[1] - y) / this.scale];
  /** @type {(pixel: Point) => Point} */
  toData = (pixel) =>
    this.toScene(pixel).map((value, axis) => this.picture.origin[axis] + value * this.picture.unit);
  /** @type {(paths: string) => string} */
  transformPaths = (paths) =>
    `<g transform="matrix(${this.scale} 0 0 ${-this.scale} ${this.offset})" opacity="${this.frame.morph ** 4}">${paths}</g>`;

  drawAxes() {
    const { picture, em } = this;
    const { left, right, top, bottom } = this.area;
    const low = this.toData([left, bottom]);
    const high = this.toData([right, top]);
    const marks = computeTicks(low[0], high[0], clamp((right - left) / (4 * em), 3, 8)).map(
      (tick) => {
        const x = left + ((right - left) * (tick - low[0])) / (high[0] - low[0]);
        return (
          drawPath("grid", `M${x},${top}V${bottom}`) +
          drawText("muted", [x, bottom + 0.8 * em], formatTick(tick))
        );
      },
    );
    /** @type {(y: number) => number} */
    const toY = (y) => bottom + ((top - bottom) * (y - low[1])) / (high[1] - low[1]);
    const ticks = picture.yLabel ? computeTicks(low[1], high[1], 5) : [];
    const title = this.frame.geometry.caption ?? picture.caption;
    const xLabel = drawText("muted", [(left + right) / 2, bottom + 2.1 * em], picture.xLabel);
    return this.drawVerticalAxis(title, picture.yLabel, ticks, toY) + marks.join("") + xLabel;
  }

  /** Draw the clusters' hulls. The hull of the active node fades in or out with its link. */
  drawHulls() {
    const { picture, frame } = this;
    /** @type {(node: number) => string} */
    const getColor = (node) => picture.colors[node];
    /** @type {(nodes: number[], strength: number) => string} */
    const drawGroup = (nodes, strength) => {
      const paths = drawByColor("hull", nodes, getColor, (node) => picture.hulls[node] ?? "");
      return `<g stroke-width="${2 * this.radius + 9}" style="--strength:${strength}">${paths}</g>`;
    };
    const pair = picture.children[frame.active] ?? [];
    const changing = pair.length ? [frame.active, ...pair] : [];
    const joined = picture.isTopDown ? 1 - frame.growth : frame.growth;
    const others = frame.clusters.filter((node) => picture.hulls[node] && !changing.includes(node));
    return (
      drawGroup(others, frame.highlighted.length ? 0.4 : 1) +
      drawGroup(changing.slice(0, 1), joined) +
      drawGroup(pair, 1 - joined) +
      drawGroup(frame.named, 1.2)
    );
  }

  /** @param {number[]} nodes */
  drawPoints(nodes) {
    const { picture, frame, pixels, radius } = this;
    const leaves = nodes.filter((node) => node < this.n);
    /** @type {(leaf: number) => string} */
    const drawDisc = (leaf) =>
      `<g color="${this.getColor(leaf)}">${drawRing("disc", pixels[leaf], radius)}</g>` +
      drawText("label", pixels[leaf], picture.names[leaf]);
    if (this.hasDiscs) return leaves.map(drawDisc).join("");
    const shapes = { ...MARKER_PATHS };
    for (const name in shapes)
      shapes[name] = shapes[name].replace(/[\d.]+/g, (number) => `${roundPixel(+number * radius)}`);
    /** @type {(leaf: number) => string} */
    const getPath = (leaf) => `M${pixels[leaf]}${shapes[picture.markers[frame.owners[leaf]]]}`;
    const labels = this.labels
      .filter(({ rows }) => rows.some((row) => leaves.includes(row)))
      .map(
        ({ rows, text, center, leaderEnd }) =>
          drawPath("leader", `M${pixels[rows[0]]} ${leaderEnd}`) + drawText("halo", center, text),
      );
    return labels.join("") + drawByColor("marker", leaves, this.getColor, getPath);
  }

  /** @param {number} node */
  findNamePosition(node) {
    const pixels = findMembers(this.picture, [node]).map((leaf) => this.pixels[leaf]);
    pixels.sort((a, b) => a[1] - b[1]);
    const distance = this.radius + (this.labels.length ? 2.1 : 1) * this.em;
    const isAbove = pixels[0][1] - distance >= 2 * this.em;
    const [x, y] = pixels[isAbove ? 0 : pixels.length - 1];
    return [x, isAbove ? y - distance : y + distance];
  }

  /**
   * Return the object at a pixel, or else the cluster whose hull is there.
   * @param {Point} pixel
   */
  findNode(pixel) {
    const distances = this.pixels.map(([x, y]) => Math.hypot(pixel[0] - x, pixel[1] - y));
    const nearest = distances.indexOf(Math.min(...distances));
    if (distances[nearest] <= this.radius + RING_GAP) return nearest;
    if (distances[nearest] <= this.radius + 12) return this.frame.owners[nearest];
    const [x, y] = this.toScene(pixel);
    return this.frame.clusters.find((node) =>
      CANVAS.isPointInPath(new Path2D(this.picture.hulls[node]), x, y),
    );
  }
}
