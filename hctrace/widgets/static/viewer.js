// The pictures, tables and highlight that all viewers share. Subclasses add a widget's controls.

import { captureKeys } from "./keyboard.js";
import {
  findClusters,
  findCoveringNodes,
  findDescendants,
  findMembers,
  flipBranches,
} from "./nodes.js";
import { clamp, escapeText } from "./plot.js";
import { RequestQueue } from "./requests.js";
import { ScatterPlot } from "./scatter_plot.js";
import { TreePlot } from "./tree_plot.js";

/** @import { Cell, Detail, Frame, Model, Picture, Point, Scene } from "./scene" */

/**
 * A step's animation is measured in ticks: one for each of the first two phases, then one for
 * each cell of the new row. Tick Infinity is the finished step.
 * @typedef {{step: number, from: number, to: number, tickMilliseconds: number, startTime: number}} Transition
 */

export const TICK_MILLISECONDS = 700;
const MIN_TABLE_TICK_MILLISECONDS = 200; // in faster playback, animated tables would flicker
const MAX_LISTED_MEMBER_COUNT = 500;
const NO_GEOMETRY = { paths: "", centers: [] };
const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {(fraction: number) => number} */
export const applyEasing = (fraction) => (1 - Math.cos(Math.PI * clamp(fraction))) / 2;
/** @type {(event: Event) => HTMLInputElement} */
export const getTarget = (event) => /** @type {HTMLInputElement} */ (event.target);

export class Viewer {
  /** @type {(ScatterPlot | TreePlot)[]} As last drawn: each picture's scatter plot, then its tree. */
  plots = [];
  /** @type {Record<number, Detail>} */
  details = {};
  /** @type {Record<string, Cell>} */
  cells = {};
  /** @type {Transition | undefined} */
  transition;
  /** @type {{picture: Picture, nodes: number[], cell?: string} | undefined} Under the pointer. */
  pointed;
  /** @type {{startTime: number, origins: Point[][]}} The last change of trace or leaf order. */
  morph = { startTime: -Infinity, origins: [] };
  morphMilliseconds = 500;
  /** @type {WeakMap<Element, string>} */
  shownMarkup = new WeakMap();
  /** @type {Record<string, unknown>} The last key requested, by type. */
  requestedKeys = {};
  /** @type {number[][]} */
  leafOrders = [];
  step = 0;
  lastStep = 0;
  revision = 0;
  frameRequest = 0;
  lifetime = new AbortController();

  /**
   * @param {Model} model
   * @param {HTMLElement} root
   * @param {RequestQueue} queue
   * @param {Scene} scene
   */
  constructor(model, root, queue, scene) {
    this.model = model;
    this.root = root;
    this.queue = queue;
    this.scene = scene;
    root.onclick = (event) => this.handleClick(event);
    root.onchange = root.oninput = (/** @type {Event} */ event) => {
      const control = getTarget(event);
      if ((control.type === "range") === (event.type === "input")) this.handleControl(control);
    };
    root.onpointerdown = root.onpointermove = (event) => this.handlePointer(event);
    root.onpointerleave = (event) => event.pointerType === "mouse" && this.setPointed();
    root.addEventListener(
      "focusin",
      (event) => getTarget(event).matches("td, th") && this.pointAtElement(getTarget(event)),
    );
    root.addEventListener(
      "focusout",
      (event) => getTarget(event).matches("td, th") && this.setPointed(),
    );
    // A saved page holds nothing else, so a clicker works before anything has the focus.
    const keyScope = root.closest(".hctrace-page") ? document : root;
    captureKeys(keyScope, (event) => this.dispatchKey(event), this.lifetime.signal);
    const observer = new ResizeObserver(() => this.schedulePaint());
    observer.observe(root);
    this.lifetime.signal.onabort = () => observer.disconnect();
  }

  /** @type {(selector: string) => HTMLInputElement} */
  find = (selector) => /** @type {HTMLInputElement} */ (this.root.querySelector(selector));
  /** @type {(selector: string) => HTMLElement[]} */
  findAll = (selector) => Array.from(this.root.querySelectorAll(selector));

  readModel(scene = this.scene) {
    const step = this.model.get("step");
    const leafOrders = this.model.get("leaf_orders");
    if (scene !== this.scene || `${leafOrders}` !== `${this.leafOrders}`) {
      const origins = this.plots.map((plot) => plot.pixels);
      if (origins.length && this.morphMilliseconds && !REDUCED_MOTION.matches)
        this.morph = { startTime: performance.now(), origins };
      this.leafOrders = leafOrders;
    }
    if (scene !== this.scene || !this.revision) {
      this.scene = scene;
      this.step = step;
      this.lastStep = scene.pictures[0].points.length - 1;
      this.details = { ...scene.details };
      this.cells = { ...scene.cells };
      this.requestedKeys = {};
      this.pointed = this.transition = undefined;
      this.root.ariaLabel = scene.name;
      this.revision++;
    } else if (step !== this.step) {
      this.pause();
      this.moveTo(step, TICK_MILLISECONDS);
    }
    this.schedulePaint();
  }

  pause() {}

  /**
   * Go to step `target`. With `tickMilliseconds`, a move to an adjacent step is animated.
   * @param {number} target
   */
  moveTo(target, tickMilliseconds = 0) {
    const step = clamp(target, 0, this.lastStep);
    this.pointed = this.transition = undefined;
    if (tickMilliseconds && !this.scene.pictures[0].isWhole) {
      if (step === this.step + 1) this.startTransition(step, 0, Infinity, tickMilliseconds);
      if (step === this.step - 1)
        this.startTransition(this.step, Infinity, 0, tickMilliseconds / 4);
    }
    this.step = step;
    this.requestDetail(step); // first, so that its reply does not wait for the step's observers
    this.model.set("step", step);
    this.model.save_changes();
    this.schedulePaint();
  }

  /** @type {(step: number, from: number, to: number, tickMilliseconds: number) => void} */
  startTransition(step, from, to, tickMilliseconds) {
    this.transition = { step, from, to, tickMilliseconds, startTime: performance.now() };
    this.schedulePaint();
  }

  /** @type {(step: number) => number} */
  countTicks = (step) => 2 + (this.details[step]?.folds?.length || 1);

  /** Return the step and the tick to draw. A transition that ends inside a step stays there. */
  advanceTransition() {
    if (!this.transition) return [this.step, Infinity];
    const { step, from, to, tickMilliseconds, startTime } = this.transition;
    const [start, end] = [from, to].map((tick) => Math.min(tick, this.countTicks(step)));
    const elapsed = (performance.now() - startTime) / tickMilliseconds;
    if (elapsed < Math.abs(end - start) && !REDUCED_MOTION.matches) {
      this.schedulePaint();
      return [step, start + Math.sign(end - start) * elapsed];
    }
    if (to > 0 && to < Infinity) return [step, to];
    this.transition = undefined;
    return [this.step, Infinity];
  }

  schedulePaint() {
    this.frameRequest ||= requestAnimationFrame(() => {
      this.frameRequest = 0;
      this.paint();
    });
  }

  paint() {
    if (!this.root.clientWidth) return; // a hidden or removed view has no size
    const [step, tick] = this.advanceTransition();
    const detail = this.details[step];
    const isFast = (this.transition?.tickMilliseconds ?? 0) < MIN_TABLE_TICK_MILLISECONDS;
    const tableTick = isFast ? Infinity : tick;
    const cellId = this.pointed?.cell ?? this.getFold(step, tableTick)?.cell;
    const cell = cellId ? this.findCell(cellId, detail) : undefined;
    const frames = this.scene.pictures.map((picture, index) => ({
      ...this.buildFrame(picture, step, tick),
      leafOrder: this.leafOrders[index] ?? picture.leafOrder,
      geometry: (cellId ? cell : detail)?.geometry?.[index] ?? NO_GEOMETRY,
    }));
    this.paintPlots(frames);
    const phase = tick === Infinity ? "done" : tick > 2 ? "fold" : tick > 1 ? "join" : "find";
    const isMorphing = frames[0].morph < 1;
    if (isMorphing) this.schedulePaint();
    Object.assign(this.root.dataset, {
      step: this.step,
      phase: isMorphing ? "morph" : phase,
      revision: this.revision,
    });
    this.root.classList.toggle("pending", !detail);
    if (detail) this.paintDetail(step, tableTick, frames[0], cell);
    this.paintControls(frames[0], step, tableTick);
    this.requestDetail(step);
  }

  /** @param {Frame[]} frames */
  paintPlots(frames) {
    // Every plot reads its size before any is drawn, so that the browser lays out once.
    this.plots = [...this.root.querySelectorAll("svg")]
      .filter((svg) => svg.matches(".scatter, .tree"))
      .map((svg, index) => {
        const side = Math.floor(index / 2);
        const PlotClass = svg.matches(".tree") ? TreePlot : ScatterPlot;
        return new PlotClass(svg, this.scene.pictures[side], frames[side]);
      });
    for (const [index, plot] of this.plots.entries()) {
      const { element, picture, frame, n } = plot;
      const kind = plot instanceof TreePlot ? "Dendrogram" : "Scatter plot";
      this.setMarkup(element, plot.draw(this.morph.origins[index] ?? []));
      element.ariaLabel = `${kind} of ${n} objects. ${picture.title}. Clusters: ${frame.clusters.length}.`;
    }
  }

  /** @type {(element: Element, markup: string) => void} */
  setMarkup(element, markup) {
    if (this.shownMarkup.get(element) === markup) return;
    if (element.contains(document.activeElement)) this.root.focus({ preventScroll: true });
    this.shownMarkup.set(element, markup);
    element.innerHTML = markup;
  }

  /** @type {(picture: Picture, step: number, tick: number) => Omit<Frame, "leafOrder" | "geometry">} */
  buildFrame(picture, step, tick) {
    const { isTopDown, isWhole, limits } = picture;
    /** @type {(step: number) => number} */
    const getNode = (step) => (isTopDown ? 2 * this.lastStep + 1 - step : this.lastStep + step);
    const growth = applyEasing(tick - (isTopDown ? 2 : 1));
    const [previous, limit] = [step - 1, step].map((index) => limits[index] ?? limits[0]);
    const movers = growth < 1 ? (this.details[step]?.movers ?? []) : [];
    const lastNode =
      isWhole || isTopDown ? 2 * this.lastStep : getNode(growth < 0.5 ? step - 1 : step);
    const roots = this.findHighlightRoots(picture, lastNode);
    const partingStep = this.scene.partingStep ?? Infinity;
    return {
      ...findClusters(picture, growth < 0.5 ? step - 1 : step),
      growth,
      morph: applyEasing((performance.now() - this.morph.startTime) / this.morphMilliseconds),
      active: step && !isWhole ? getNode(step) : -1,
      highlighted: findDescendants(picture, roots),
      named: roots.length <= 2 ? roots : [],
      hidesUnmergedLeaves: this.scene.kind === "tree",
      limit: previous + (limit - previous) * applyEasing(tick),
      movers: movers.slice(0, Math.ceil(movers.length * applyEasing(tick - 1))),
      flagged: step >= partingStep ? [getNode(partingStep)] : [],
      lineHeight: this.model.get("line_height") ?? this.scene.lineHeights?.[step],
    };
  }

  /**
   * Return the nodes of `picture` that hold what is pointed at, or else the `highlight` trait.
   * @type {(picture: Picture, lastNode: number) => number[]}
   */
  findHighlightRoots(picture, lastNode) {
    if (this.pointed?.picture === picture) return this.pointed.nodes;
    const ids = new Set(this.getPointedIds() ?? this.model.get("highlighted_rows"));
    const rows = picture.leafOrder.filter((row) => ids.has(picture.ids?.[row] ?? row));
    return rows.length ? findCoveringNodes(picture, rows, lastNode) : [];
  }

  /** Return the objects that are pointed at, as rows of the first picture. */
  getPointedIds() {
    if (!this.pointed) return undefined;
    const { picture, nodes } = this.pointed;
    return findMembers(picture, nodes)
      .map((row) => picture.ids?.[row] ?? row)
      .sort((a, b) => a - b);
  }

  /**
   * Return the new cell that is being worked at `tick`, if any.
   * @type {(step: number, tick: number) => {cell: string, operands: string[]} | undefined}
   */
  getFold(step, tick) {
    return this.details[step]?.folds?.[Math.ceil(tick) - 3];
  }

  /** @type {(id: string, detail?: Detail) => Cell | undefined} */
  findCell(id, detail) {
    const cell = detail?.cells?.[id] ?? this.cells[id];
    if (!cell) this.request("cell", id, this.cells).then((reply) => reply && this.schedulePaint());
    return cell;
  }

  /**
   * Request the first missing detail: of `step`, of its neighbors, or of any step to prefetch.
   * @param {number} step
   */
  async requestDetail(step) {
    const neighbors = [step, step + 1, step - 1].map((index) => clamp(index, 0, this.lastStep));
    const missing = [...neighbors, ...this.listPrefetchedSteps()].find((i) => !(i in this.details));
    if (missing === undefined || !this.scene.details || this.scene.kind === "playground") return;
    if (!(await this.request("detail", missing, this.details))) return;
    if (this.root.matches(".pending"))
      this.paint(); // waiting for a frame could cost one
    else this.requestDetail(this.step);
  }

  /** @returns {number[]} */
  listPrefetchedSteps() {
    return [];
  }

  /**
   * Store Python's reply in `cache`, and return it. A repeated request returns nothing.
   * A new scene has new caches, so a stale reply has no effect.
   * @type {(type: string, key: string | number, cache: Record<string, unknown>) => Promise<unknown>}
   */
  async request(type, key, cache) {
    if (this.requestedKeys[type] === key) return undefined;
    this.requestedKeys[type] = key;
    cache[key] = await this.queue.send(type, key, { replacesWaiting: true });
    return cache[key];
  }

  /** @type {(step: number, tick: number, frame: Frame, cell?: Cell) => void} */
  paintDetail(step, tick, frame, cell) {
    const detail = this.details[step];
    const fold = this.getFold(step, tick);
    const prompt = detail.prompts?.[Math.max(Math.ceil(tick) - 1, 0)] ?? detail.readout;
    const explanation = this.pointed?.cell ? cell?.html : this.describePointed();
    this.setMarkup(this.find(".title"), escapeText(detail.title));
    this.setMarkup(this.find(".detail"), detail.html);
    this.setMarkup(this.find(".readout"), explanation ?? prompt);
    this.find(".title").title = detail.title;
    this.root.dataset.detailStep = `${step}`;
    const owners = this.pointed?.cell ? [] : frame.highlighted.map((node) => frame.owners[node]);
    const litNodes = new Set([...frame.named, ...owners]);
    for (const element of this.findAll("[data-node]"))
      element.classList.toggle("lit", litNodes.has(Number(element.dataset.node)));
    const operands = (this.pointed?.cell ? cell : fold)?.operands ?? [];
    for (const { classList, dataset } of this.findAll("[data-cell]")) {
      classList.toggle("pointed", dataset.cell === (this.pointed?.cell ?? fold?.cell));
      classList.toggle("operand", operands.includes(`${dataset.cell}`));
    }
  }

  /** @type {(frame: Frame, step: number, tick: number) => void} */
  paintControls(_frame, _step, _tick) {}

  /** Return the name, size, height and members of the node that is pointed at. */
  describePointed() {
    if (!this.pointed) return undefined;
    const { picture, nodes } = this.pointed;
    const [node] = nodes;
    const name = `<b>${escapeText(picture.names[node])}</b>`;
    if (node <= this.lastStep) return `<p>${name}</p>`;
    const members = findMembers(picture, nodes).sort((a, b) => a - b);
    const names = members.slice(0, MAX_LISTED_MEMBER_COUNT).map((row) => picture.names[row]);
    if (names.length < members.length) names.push(`and ${members.length - names.length} more`);
    const facts = `${members.length} objects, ${picture.heightName} ${picture.heightLabels[node]}`;
    const hint = this.root.matches(".can-flip") ? " <i>Click to flip the branches.</i>" : "";
    return `<p>${name} (${facts})${hint}</p><p class="muted">${escapeText(names.join(", "))}</p>`;
  }

  /** @type {(picture?: Picture, nodes?: number[], cell?: string) => void} */
  setPointed(picture, nodes = [], cell) {
    this.pointed = picture && nodes.length ? { picture, nodes, cell } : undefined;
    this.schedulePaint();
  }

  /** @param {HTMLElement} element */
  pointAtElement(element) {
    const source = /** @type {HTMLElement?} */ (element.closest("[data-node], [data-cell]"));
    const { node, nodes = node, cell } = source?.dataset ?? {};
    this.setPointed(this.scene.pictures[0], [...new Set(nodes?.split(" "))].map(Number), cell);
  }

  /**
   * Return the plot under the pointer, if any, and the pixel in that plot.
   * @param {MouseEvent} event
   */
  locatePointer(event) {
    const { left, top } = getTarget(event).getBoundingClientRect();
    const plot = this.plots.find(({ element }) => element === event.target);
    return { plot, pixel: [event.clientX - left, event.clientY - top] };
  }

  /** @param {PointerEvent} event */
  handlePointer(event) {
    if (getTarget(event).closest(".readout")) return;
    const { plot, pixel } = this.locatePointer(event);
    const isCrossbar = plot instanceof TreePlot && plot.findCrossbar(pixel) !== undefined;
    const node = plot?.findNode(pixel);
    // A finger cannot hover, so its first tap only points at a link, and its second flips it.
    const isArmed = event.pointerType === "mouse" || this.pointed?.nodes[0] === node;
    if (event.pointerType === "mouse" || event.type === "pointerdown")
      this.root.classList.toggle("can-flip", isCrossbar && isArmed && this.leafOrders.length > 0);
    if (plot) this.setPointed(plot.picture, node === undefined ? [] : [node]);
    else this.pointAtElement(getTarget(event));
  }

  /** @param {MouseEvent} event */
  handleClick(event) {
    const button = getTarget(event).closest("button");
    if (button?.name === "present") this.togglePresenting();
    else if (button) this.handleControl(button);
    else if (this.root.matches(".can-flip")) this.flipPointed();
    else if (getTarget(event).closest("svg, [data-node]")) this.toggleHighlight();
  }

  togglePresenting() {
    if (document.fullscreenElement) document.exitFullscreen();
    else this.root.parentElement?.requestFullscreen();
    this.root.focus({ preventScroll: true }); // so that Space steps, and does not click again
  }

  /** Set the `highlight` trait to what is pointed at, or clear it if that is no change. */
  toggleHighlight() {
    if (!this.leafOrders.length) return; // this view has no such trait
    const rows = this.getPointedIds() ?? [];
    const isSame = `${rows}` === `${this.model.get("highlighted_rows")}`;
    this.model.set("highlighted_rows", isSame ? [] : rows);
    this.model.save_changes();
    this.schedulePaint();
  }

  flipPointed() {
    if (!this.pointed || this.pointed.nodes[0] <= this.lastStep) return;
    const { picture, nodes } = this.pointed;
    const orders = this.leafOrders.map((order, index) =>
      this.scene.pictures[index] === picture ? flipBranches(picture, order, nodes[0]) : order,
    );
    this.model.set("leaf_orders", orders);
    this.model.save_changes();
    this.readModel();
  }

  /** @type {(control: {name: string, value: string}) => void} */
  handleControl(_control) {}

  /** @param {KeyboardEvent} event */
  dispatchKey(event) {
    const target = getTarget(event);
    const isNative =
      target.matches("input:not([type=range])") ||
      (target.matches("select, .full-table") && !event.key.startsWith("Page")) ||
      (target.matches("button") && [" ", "Enter"].includes(event.key));
    if (!isNative && !event.shiftKey && this.handleKey(event.key)) event.preventDefault();
  }

  /**
   * Return whether `key` was used. Up and Down point at each link and object; Enter flips a link.
   * @param {string} key
   */
  handleKey(key) {
    const plot = this.plots.find((plot) => plot instanceof TreePlot);
    if (!plot || !["ArrowUp", "ArrowDown", "Enter"].includes(key)) return false;
    const { picture, nodes } = plot;
    const index = nodes.indexOf(this.pointed?.nodes[0] ?? -1);
    const next = key === "ArrowUp" ? index + 1 : Math.max(index, 0) - 1 + nodes.length;
    if (key === "Enter") this.flipPointed();
    else if (nodes.length) this.setPointed(picture, [nodes[next % nodes.length]]);
    return true;
  }

  /**
   * Set each named control, except a text box that is being edited.
   * @param {Record<string, string | number>} values
   */
  setControlValues(values) {
    for (const [name, value] of Object.entries(values)) {
      const control = this.find(`[name=${name}]`);
      const isEdited = control.matches("input:focus") && control.dataset.shown === `${value}`;
      if (!isEdited) control.value = control.dataset.shown = `${value}`;
    }
  }
}

/**
 * Return the anywidget front end that shows a model's scene with `ViewerClass`.
 * @param {typeof Viewer} ViewerClass
 */
export function createWidget(ViewerClass) {
  /** @param {{model: Model, el: HTMLElement}} context */
  function render({ model, el }) {
    const frame = el.appendChild(document.createElement("div"));
    const queue = new RequestQueue(model, frame);
    /** @type {Viewer | undefined} */
    let viewer;
    frame.className = "hctrace-frame";
    function closeViewer() {
      viewer?.pause();
      viewer?.lifetime.abort();
    }
    function readScene() {
      /** @type {Scene} */
      const scene = JSON.parse(model.get("scene"));
      if (scene.markup !== viewer?.scene.markup) {
        closeViewer();
        frame.innerHTML = scene.markup;
        const root = /** @type {HTMLElement} */ (frame.firstElementChild);
        viewer = new ViewerClass(model, root, queue, scene);
      }
      viewer?.readModel(scene);
    }
    let sceneText = "";
    // One update can change several traits, and their events come in no fixed order.
    function updateViewer() {
      if (model.get("scene") === sceneText) return viewer?.readModel();
      sceneText = model.get("scene");
      readScene();
    }
    for (const name of ["scene", "step", "line_height", "highlighted_rows", "leaf_orders"])
      model.on(`change:${name}`, updateViewer);
    model.on("comm_live_update", closeViewer);
    updateViewer();
    return closeViewer;
  }
  return { render };
}

export default createWidget(Viewer);
