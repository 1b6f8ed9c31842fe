// Requests to the kernel, which `serve_requests` in frontend.py answers.

/** @import { Model } from "./scene" */

const MAX_REQUESTS_IN_FLIGHT = 3; // a round trip takes several times as long as Python's work
const TIMEOUT_MILLISECONDS = 5000;
const TIMEOUT_NOTICE = "The kernel is not answering. If it was restarted, run this cell again.";
const RESTART_NOTICE = "The kernel was restarted. Run this cell again.";
const NOTICE_STYLE =
  "margin:0 0 4px;padding:4px 8px;border-left:4px solid #d55e00;background:#d55e001f";

/** Sends requests in order, and shows a notice if the kernel restarts or does not answer. */
export class RequestQueue {
  /** @type {{id: number, type: string, value: unknown, buffers?: ArrayBuffer[]}[]} */
  waiting = [];
  /** @type {Map<number, (result: any) => void>} */
  resolvers = new Map();
  idsInFlight = new Set();
  timer = 0;
  notice = Object.assign(document.createElement("p"), { role: "alert", style: NOTICE_STYLE });

  /**
   * @param {Pick<Model, "on" | "send">} model
   * @param {HTMLElement} element It is aria-busy until every reply arrives, and inert after a restart.
   */
  constructor(model, element) {
    this.model = model;
    this.element = element;
    model.on("msg:custom", ({ id, result }) => {
      this.resolvers.get(id)?.(result);
      this.resolvers.delete(id);
      this.idsInFlight.delete(id);
      this.notice.remove();
      this.stopTimer();
      this.sendWaiting();
    });
    model.on("comm_live_update", () => {
      element.inert = true;
      element.style.opacity = "0.5";
      this.showNotice(RESTART_NOTICE);
    });
  }

  /**
   * Return a promise of Python's result, which is null if Python raised an exception.
   * @param {string} type
   * @param {unknown} [value]
   * @param {{buffers?: ArrayBuffer[], replacesWaiting?: boolean}} options With `replacesWaiting`,
   *   an unsent request of this type at the end of the queue is dropped, and never resolves.
   * @returns {Promise<any>}
   */
  send(type, value, { buffers, replacesWaiting } = {}) {
    const last = this.waiting.at(-1);
    if (replacesWaiting && last?.type === type) {
      this.resolvers.delete(last.id);
      this.waiting.pop();
    }
    const id = Math.random(); // two views of one model receive each other's replies
    this.waiting.push({ id, type, value, buffers });
    this.sendWaiting();
    return new Promise((resolve) => this.resolvers.set(id, resolve));
  }

  sendWaiting() {
    if (this.element.inert) return;
    const freeCount = MAX_REQUESTS_IN_FLIGHT - this.idsInFlight.size;
    for (const { buffers, ...message } of this.waiting.splice(0, freeCount)) {
      this.idsInFlight.add(message.id);
      this.model.send(message, undefined, buffers);
    }
    this.element.ariaBusy = `${this.idsInFlight.size > 0}`;
    if (this.idsInFlight.size)
      this.timer ||= setTimeout(() => this.showNotice(TIMEOUT_NOTICE), TIMEOUT_MILLISECONDS);
  }

  stopTimer() {
    clearTimeout(this.timer);
    this.timer = 0;
  }

  /**
   * Stop waiting for the requests in flight. A late reply still resolves its promise.
   * @param {string} text
   */
  showNotice(text) {
    this.stopTimer();
    this.idsInFlight.clear();
    this.element.ariaBusy = "false";
    this.notice.textContent = text;
    this.element.before(this.notice);
  }
}
