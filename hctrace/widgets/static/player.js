// The controls of the player and the comparison: transport, phases and the worked new row.

import { explainSavedCell, paintFullTable } from "./full_table.js";
import { createRange } from "./nodes.js";
import { applyEasing, createWidget, TICK_MILLISECONDS, Viewer } from "./viewer.js";

/** @import { Cell, Detail, Frame } from "./scene" */

/** @type {Record<string, string>} */
const CONTROLS_BY_KEY = {
  ArrowLeft: "back",
  PageUp: "back",
  ArrowRight: "next",
  PageDown: "next",
  Home: "first",
  End: "last",
};
const MAX_PREFETCHED_STEP_COUNT = 500;
const PHASE_TICKS = [0, 1, 2, Infinity]; // phase i runs from entry i to entry i + 1

class StepViewer extends Viewer {
  timer = 0;

  /** @override @type {Viewer["handleControl"]} */
  handleControl({ name, value }) {
    if (name === "speed") return;
    const wasPressed = this.isPressed(name);
    if (name === "table" || name === "by_phase") {
      this.find(`[name=${name}]`).ariaPressed = `${!wasPressed}`;
      this.root.focus({ preventScroll: true }); // so that Space steps, and does not click again
      return this.schedulePaint();
    }
    /** @type {Record<string, number>} */
    const targets = {
      first: 0,
      last: this.lastStep,
      step: +value,
      parting: this.scene.partingStep ?? 0,
    };
    this.pause();
    if (name in targets) this.moveTo(targets[name]);
    else if (name === "next") this.moveForward();
    else if (name === "back") this.moveBackward();
    else if (name === "phase") this.runPhases(Math.max(this.step, 1), +value, +value);
    else if (!wasPressed) this.play(name);
  }

  /** @override @type {Viewer["handleKey"]} */
  handleKey(key) {
    const playing = this.find(".transport [aria-pressed=true]");
    const name = key === " " ? (playing?.name ?? "next") : CONTROLS_BY_KEY[key];
    if (name) this.handleControl({ name, value: "" });
    return Boolean(name) || super.handleKey(key);
  }

  /** Once the player is in use, fetch every step, so that a jump needs no round trip. @override */
  listPrefetchedSteps() {
    const isUsed = this.root.matches(":hover, :focus-within");
    return isUsed && this.lastStep < MAX_PREFETCHED_STEP_COUNT
      ? createRange(this.lastStep + 1)
      : [];
  }

  /** @type {(name: string) => boolean} */
  isPressed = (name) => this.find(`[name=${name}]`)?.ariaPressed === "true";
  /** Return the phase at whose end the step stops: 0, 1 or, for a whole step, 2. */
  getLastPhase = () => PHASE_TICKS.indexOf(this.transition?.to || Infinity) - 1;
  getManualTickMilliseconds = () => Math.max(+this.find("[name=speed]").value, TICK_MILLISECONDS);

  moveForward() {
    const phase = (this.getLastPhase() + 1) % 3;
    const step = phase ? this.step : this.step + 1;
    if (step > this.lastStep) this.moveTo(step);
    else this.runPhases(step, phase, this.isPressed("by_phase") ? phase : 2);
  }

  moveBackward() {
    const phase = this.getLastPhase();
    if (this.isPressed("by_phase") && this.step && phase)
      this.runPhases(this.step, phase, phase - 1);
    else this.moveTo(this.step - 1, phase === 2 ? TICK_MILLISECONDS : 0);
  }

  /** @type {(step: number, firstPhase: number, lastPhase: number) => void} */
  runPhases(step, firstPhase, lastPhase) {
    const [from, to] = [PHASE_TICKS[firstPhase], PHASE_TICKS[lastPhase + 1]];
    this.moveTo(step);
    this.startTransition(step, from, to, this.getManualTickMilliseconds());
  }

  /** @param {string} name "play" or "reverse". */
  play(name) {
    const direction = name === "play" ? 1 : -1;
    const end = name === "play" ? this.lastStep : 0;
    const advanceStep = () => {
      const tickMilliseconds = +this.find("[name=speed]").value;
      this.moveTo(this.step + direction, tickMilliseconds);
      const tickCount = 2 + (direction > 0 ? this.countTicks(this.step) : 2); // with time to read
      if (this.step === end) this.pause();
      else this.timer = setTimeout(advanceStep, tickCount * tickMilliseconds);
    };
    if (this.step === end) this.moveTo(this.lastStep - end);
    this.find(`[name=${name}]`).ariaPressed = "true";
    this.find(".title").ariaLive = this.find(".readout").ariaLive = "off";
    advanceStep();
  }

  /** @override */
  pause() {
    clearTimeout(this.timer);
    for (const button of this.findAll(".transport [aria-pressed]")) button.ariaPressed = "false";
    this.find(".title").ariaLive = this.find(".readout").ariaLive = "polite";
  }

  /** @override @type {(id: string, detail?: Detail) => Cell | undefined} */
  findCell(id, detail) {
    const { savedTable, pictures } = this.scene;
    if (savedTable && !detail?.cells?.[id])
      this.cells[id] ??= explainSavedCell(savedTable, pictures[0], id);
    return super.findCell(id, detail);
  }

  /** @override @type {(frame: Frame, step: number, tick: number) => void} */
  paintControls(_frame, step, tick) {
    this.find("[name=step]").value = `${this.step}`;
    this.find(".counter").textContent = `${this.step} / ${this.lastStep}`;
    const phase = tick < Infinity ? PHASE_TICKS.findIndex((end) => end && tick <= end) - 1 : -1;
    for (const [index, button] of this.findAll("[name=phase]").entries())
      button.ariaCurrent = `${index === phase}`;
    this.paintFold(step, tick);
    if (this.find(".full-table")) paintFullTable(this, this.isPressed("table"));
  }

  /**
   * Hide the new cells and lines that are not yet worked, and move operands to their result.
   * @type {(step: number, tick: number) => void}
   */
  paintFold(step, tick) {
    const folds = this.details[step]?.folds ?? [];
    const fold = this.getFold(step, tick);
    const progress = fold ? applyEasing(1.6 * (tick - 2 - folds.indexOf(fold)) - 0.3) : 1;
    const tables = this.find(".tables");
    tables.style.setProperty("--join", `${applyEasing(tick - 1)}`);
    tables.style.setProperty("--fold", `${applyEasing(4 * (tick - 2))}`);
    tables.style.setProperty("--progress", `${progress}`);
    const lines = this.findAll(".line");
    for (const [index, { cell }] of folds.entries()) {
      const isWaiting = tick <= 2 + index;
      const isUnknown = isWaiting || (cell === fold?.cell && progress < 1);
      this.find(`.after [data-cell="${cell}"]`).classList.toggle("unknown", isUnknown);
      lines[index]?.classList.toggle("waiting", isWaiting);
      lines[index]?.classList.toggle("current", cell === fold?.cell);
    }
    const line = this.find(".line.current");
    line
      ?.closest(".readout")
      ?.scrollTo(line.offsetLeft - lines[0].offsetLeft, line.offsetTop - lines[0].offsetTop);
    const origin = tables.getBoundingClientRect();
    const copies = (fold?.operands ?? []).map((id) => {
      const source = this.find(`.before [data-cell="${id}"]`);
      const from = source.getBoundingClientRect();
      const to = this.find(`.after [data-cell="${fold?.cell}"]`).getBoundingClientRect();
      const box = `left:${from.x - origin.x}px;top:${from.y - origin.y}px;width:${from.width}px`;
      const offset = `--dx:${to.right - from.right}px;--dy:${to.y - from.y}px`;
      return `<span style="${box};${offset}">${source.innerHTML}</span>`;
    });
    this.setMarkup(this.find(".moving"), copies.join(""));
  }
}

export default createWidget(StepViewer);
