// The player's full table. Only the rows and columns inside the scrolled pane exist.

import { findClusters } from "./nodes.js";
import { escapeText } from "./plot.js";

/** @import { Cell, Picture, SavedTable } from "./scene" */
/** @import { Viewer } from "./viewer" */

const CELL_SIZE = { width: 8.5, height: 1.4 }; // in em, as in viewer.css

/** @type {(first: number, second: number) => string} */
const formatCellId = (first, second) => `${Math.min(first, second)}-${Math.max(first, second)}`;
/** @type {(table: SavedTable, first: number, second: number) => string} */
const getEntry = (table, first, second) =>
  table.entries[Math.max(first, second)][Math.min(first, second)];

/** @type {(viewer: Viewer, isShown: boolean) => Promise<void>} */
export async function paintFullTable(viewer, isShown) {
  const pane = viewer.find(".full-table");
  pane.hidden = !isShown;
  if (!isShown) return;
  pane.onscroll = () => viewer.schedulePaint();
  const { step, lastStep, scene } = viewer;
  const [picture] = scene.pictures;
  const { clusters } = findClusters(picture, picture.isTopDown ? lastStep : step);
  clusters.sort((a, b) => picture.firstMembers[a] - picture.firstMembers[b]);
  pane.style.setProperty("--count", `${clusters.length}`);
  const em = parseFloat(getComputedStyle(pane).fontSize);
  /** @type {(offset: number, length: number, size: number) => number[]} */
  const getVisibleNodes = (offset, length, size) =>
    clusters.slice(Math.floor(offset / size)).slice(0, Math.ceil(length / size));
  const rows = getVisibleNodes(pane.scrollTop, pane.clientHeight, CELL_SIZE.height * em);
  const columns = getVisibleNodes(pane.scrollLeft, pane.clientWidth, CELL_SIZE.width * em);
  const key = `${step} ${rows} ${columns}`;
  if (viewer.requestedKeys.entries === key) return;
  viewer.requestedKeys.entries = key;
  const { savedTable } = scene;
  /** @type {string[][]?} */
  const entries = savedTable
    ? rows.map((row) => columns.map((column) => getEntry(savedTable, row, column)))
    : await viewer.queue.send("entries", [rows, columns], { replacesWaiting: true });
  if (!entries || scene !== viewer.scene) return;
  /** @type {(...nodes: number[]) => string} */
  const getClass = (...nodes) => (step && nodes.includes(lastStep + step) ? "new" : "");
  /** @type {(node: number) => string} */
  const renderHeader = (node) =>
    `<th data-node="${node}" class="${getClass(node)}">${escapeText(picture.names[node])}</th>`;
  const body = rows.map((row, i) => {
    const cells = columns.map((column, j) => {
      const links = `data-cell="${formatCellId(row, column)}" data-nodes="${row} ${column}"`;
      return `<td ${links} class="${getClass(row, column)}">${entries[i][j]}</td>`;
    });
    return `<tr>${renderHeader(row)}${cells.join("")}</tr>`;
  });
  const header = `<tr><th></th>${columns.map(renderHeader).join("")}</tr>`;
  viewer.setMarkup(viewer.find(".full-table table"), header + body.join(""));
}

/**
 * Explain a cell by filling in one of Python's templates. A page cannot hold n² explanations.
 * @type {(table: SavedTable, picture: Picture, id: string) => Cell}
 */
export function explainSavedCell(table, picture, id) {
  const [older, newer] = id.split("-").map(Number);
  const [left, right] = older === newer ? [] : picture.children[newer];
  /** @type {Record<string, string | number>} */
  const values = {
    newer: picture.names[newer],
    older: picture.names[older],
    entry: getEntry(table, newer, older),
    first: table.coordinates[older],
    second: table.coordinates[newer],
  };
  let template = older === newer ? table.templates.diagonal : table.templates.start;
  const pairs =
    left === undefined
      ? []
      : [
          [left, older],
          [right, older],
          [left, right],
        ];
  if (pairs.length) {
    const [ac, bc, ab] = pairs.map(([i, j]) => getEntry(table, i, j).replace(/.*[-e].*/, "($&)"));
    const [a, b, c] = [left, right, older].map((node) => picture.sizes[node]);
    Object.assign(values, { ac, bc, ab, a, b, c, step: newer - picture.points.length + 1 });
    template = table.templates.update;
  }
  const text = template.replace(/\$([a-z]+)/g, (_, name) => `${values[name]}`);
  return { html: `<p>${escapeText(text)}</p>` };
}
