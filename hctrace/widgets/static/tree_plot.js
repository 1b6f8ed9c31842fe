// The dendrogram: links colored by cluster, the current step's link, and the cut line.

import { createRange, findMembers } from "./nodes.js";
import {
  CANVAS,
  clamp,
  computeTicks,
  drawByColor,
  drawPath,
  drawRing,
  drawText,
  Plot,
  roundPixel,
} from "./plot.js";

/** @import { Point } from "./scene" */

export class TreePlot extends Plot {
  /** @type {number[]} The nodes that are drawn and can be pointed at. */
  nodes = [];

  /** @param {Point[]} origins See applyMorph. */
  draw(origins) {
    const { picture, frame, em, n, area } = this;
    const spacing = (area.right - area.left) / n;
    const labels = spacing >= 0.85 * em ? picture.labels : [];
    const labelWidth = Math.max(0, ...labels.map((label) => CANVAS.measureText(label).width));
    const isSlanted = labels.length > 0 && labelWidth > spacing - 3;
    // Slanted labels lie as flat as their spacing allows, which leaves more height for the tree.
    const sine = clamp((1.3 * em) / spacing, 0.45, 0.9);
    const angle = (-180 / Math.PI) * Math.asin(sine);
    area.top += 0.6 * em;
    area.bottom = this.height - (isSlanted ? sine * labelWidth + 1.5 * em : 1.7 * em);
    this.layoutNodes(spacing, origins);
    const leafLabels = labels.map((label, leaf) => {
      const position = [this.pixels[leaf][0], area.bottom + 0.9 * em];
      const text = this.isHidden(leaf) ? "?" : label;
      return isSlanted ? drawText("end", position, text, angle) : drawText("", position, text);
    });
    const center = [(area.left + area.right) / 2, area.bottom + em];
    const ticks = computeTicks(picture.heights[0], frame.limit, 5);
    const viewport = `y="${1.3 * em}" width="${area.right}" height="${this.height}"`;
    const finished = this.nodes.filter((node) => node !== frame.active || this.isUnsplit(node));
    return [
      this.drawVerticalAxis(picture.title, picture.heightName, ticks, this.toPixel),
      `<svg ${viewport} viewBox="0 ${1.3 * em} ${area.right} ${this.height}" style="--weight:${clamp(spacing / 3, 1, em / 6)}">`,
      this.drawLayers(finished, (nodes) => this.drawNodes(nodes)),
      this.drawActiveLink(),
      "</svg>",
      this.drawCutLine(),
      leafLabels.join("") || drawText("muted", center, `${n.toLocaleString("en")} objects`),
      this.drawNames(frame.named, (node) => [
        this.pixels[node][0],
        this.pixels[node][1] - 0.9 * em,
      ]),
      ...frame.flagged.map((node) => drawText("flag", this.pixels[node], "★")),
    ].join("");
  }

  /** @type {(spacing: number, origins: Point[]) => void} */
  layoutNodes(spacing, origins) {
    const { picture, frame, n } = this;
    this.pixels = picture.heights.map((height) => [0, this.toPixel(height)]);
    for (const [index, leaf] of frame.leafOrder.entries())
      this.pixels[leaf][0] = roundPixel(this.area.left + spacing * (index + 0.5));
    this.applyMorph(origins);
    for (const node of createRange(n - 1, n)) {
      const [first, second] = picture.children[node].map((child) => this.pixels[child][0]);
      this.pixels[node][0] = roundPixel((first + second) / 2);
    }
    this.nodes = createRange(2 * n - 1).filter((node) => {
      if (node < n) return !this.isHidden(node);
      const isAboveClusters = frame.owners[node] === undefined;
      return picture.isWhole || this.isUnsplit(node) || picture.isTopDown === isAboveClusters;
    });
  }

  /** @type {(leaf: number) => boolean} */
  isHidden = (leaf) => this.frame.hidesUnmergedLeaves && this.frame.owners[leaf] === leaf;
  /** @type {(node: number) => boolean} */
  isUnsplit = (node) => this.picture.isTopDown && this.frame.owners[node] === node;

  /** @type {(height: number) => number} */
  toPixel = (height) => {
    const baseline = this.picture.heights[0];
    const fraction = (height - baseline) / (this.frame.limit - baseline);
    return roundPixel(this.area.bottom + (this.area.top - this.area.bottom) * fraction);
  };

  /**
   * Return the height at pixel row `y`, rounded to about one pixel.
   * @param {number} y
   */
  toHeight(y) {
    const baseline = this.picture.heights[0];
    const span = this.frame.limit - baseline;
    const height =
      baseline + span * clamp((y - this.area.bottom) / (this.area.top - this.area.bottom));
    const resolution = 10 ** Math.floor(Math.log10(Math.abs(span) / 200));
    return Number((Math.round(height / resolution) * resolution).toPrecision(12));
  }

  /**
   * Draw leaves as dots, merges as links, and an unsplit cluster as a triangle over its leaves.
   * @param {number[]} nodes
   */
  drawNodes(nodes) {
    const { picture, frame, pixels, n } = this;
    const groups = Object.groupBy(nodes, (node) => {
      if (node < n) return "leaves";
      if (!picture.isTopDown || frame.owners[node] === undefined) return "links";
      return this.isUnsplit(node) ? "triangles" : "hidden";
    });
    const triangles = drawByColor("triangle", groups.triangles ?? [], this.getColor, (node) => {
      const xs = findMembers(picture, [node]).map((leaf) => pixels[leaf][0]);
      return `M${pixels[node]}L${Math.min(...xs)},${this.area.bottom}H${Math.max(...xs)}Z`;
    });
    const links = drawByColor("link", groups.links ?? [], this.getColor, (node) => {
      const [left, right] = picture.children[node].map((child) => pixels[child]);
      return `M${left}V${pixels[node][1]}H${right[0]}V${right[1]}`;
    });
    const leaves = drawByColor(
      "leaf",
      groups.leaves ?? [],
      this.getColor,
      (leaf) => `M${pixels[leaf]}h0`,
    );
    return triangles + links + leaves;
  }

  /** Draw the current step's link, grown from its children (merge) or from its center (split). */
  drawActiveLink() {
    const { picture, frame, pixels, em } = this;
    if (frame.active < 0) return "";
    const [x, y] = pixels[frame.active];
    const pair = picture.children[frame.active];
    const halves = (frame.growth ? pair : [])
      .map((child) => pixels[child])
      .map(([childX, childY]) =>
        picture.isTopDown ? `M${x},${y}H${childX}V${childY}` : `M${childX},${childY}V${y}H${x}`,
      );
    const growth = `pathLength="1" stroke-dasharray="${frame.growth} 2" color="${picture.colors[frame.active]}"`;
    const found = picture.isTopDown ? [frame.active] : pair;
    const labelX = clamp(x, this.area.left + 2 * em, this.area.right - 2 * em);
    const isLabeled = frame.growth === 1 && !frame.named.length;
    return [
      drawPath("guide", `M${this.area.left},${y}H${x}`),
      ...["glow", "active"].flatMap((name) => halves.map((path) => drawPath(name, path, growth))),
      ...(frame.growth < 1 ? found : []).map((node) => drawRing("ring", pixels[node], 0.45 * em)),
      isLabeled ? drawText("name", [labelX, y - 0.8 * em], picture.heightLabels[frame.active]) : "",
    ].join("");
  }

  /** Return the pixel row of the cut line, if there is one. */
  getLineY() {
    const { lineHeight } = this.frame;
    if (typeof lineHeight === "number")
      return clamp(this.toPixel(lineHeight), this.area.top, this.area.bottom);
  }

  drawCutLine() {
    const { left, right } = this.area;
    const y = this.getLineY();
    if (y === undefined) return "";
    return (
      drawPath("cut-line", `M${left},${y}H${right}`) + drawRing("handle", [right, y], 0.6 * this.em)
    );
  }

  /**
   * Return the node whose leaf or link is nearest to a pixel, within 12 pixels.
   * @param {Point} pixel
   */
  findNode([x, y]) {
    const distances = this.nodes.map((node) => {
      const [nodeX, nodeY] = this.pixels[node];
      if (node < this.n) return Math.hypot(x - nodeX, Math.max(0, nodeY - y)) - 1;
      const stems = this.picture.children[node]
        .map((child) => this.pixels[child])
        .map(([stemX, stemY]) => Math.hypot(x - stemX, y - clamp(y, nodeY, stemY)) + 1);
      return Math.min(this.measureCrossbarDistance(node, [x, y]), ...stems);
    });
    const minimum = Math.min(...distances);
    return minimum <= 12 ? this.nodes[distances.indexOf(minimum)] : undefined;
  }

  /** @type {(node: number, pixel: Point) => number} */
  measureCrossbarDistance(node, [x, y]) {
    const xs = this.picture.children[node].map((child) => this.pixels[child][0]);
    return Math.hypot(x - clamp(x, Math.min(...xs), Math.max(...xs)), y - this.pixels[node][1]);
  }

  /**
   * Return the node whose crossbar is within half an em of a pixel.
   * @param {Point} pixel
   */
  findCrossbar(pixel) {
    const node = this.findNode(pixel);
    if (node === undefined || node < this.n || this.isUnsplit(node)) return undefined;
    return this.measureCrossbarDistance(node, pixel) <= this.em / 2 ? node : undefined;
  }
}
