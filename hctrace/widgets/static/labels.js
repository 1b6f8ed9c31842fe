// Positions the scatter plot's labels. Only the browser knows the plot's size and the text's width.

import { CANVAS, clamp } from "./plot.js";

/** @import { Point } from "./scene" */

// In order of preference, in sixteenths of a turn: vertical, horizontal, diagonal, then between.
const DIRECTIONS = [12, 4, 0, 8, 14, 10, 2, 6, 1, 3, 5, 7, 9, 11, 13, 15].map((sixteenths) => [
  Math.cos((sixteenths * Math.PI) / 8),
  Math.sin((sixteenths * Math.PI) / 8),
]);
const LEADER_LENGTHS = [0, 1.2, 2.4, 3.6, 5, 6.5]; // in em

/**
 * Return a label for each distinct pixel, clear of every marker and every other label.
 * A label that fits nowhere is omitted.
 * @param {Point[]} pixels
 * @param {string[]} names
 * @param {number} radius Of a marker.
 * @param {number} em
 * @param {Point[]} bounds The top left and bottom right corners.
 */
export function layoutLabels(pixels, names, radius, em, [low, high]) {
  // A label without a leader line is read as that of the nearest point, so others need a margin.
  const margin = radius + 0.2 * em;
  const obstacles = pixels.map((center) => ({ center, halfSize: [margin, margin] }));
  const labels = [];
  for (const rows of Map.groupBy(pixels.keys(), (row) => `${pixels[row]}`).values()) {
    const point = pixels[rows[0]];
    const text =
      rows.length > 3
        ? `${names[rows[0]]} & ${rows.length - 1} more`
        : rows.map((row) => names[row]).join(", ");
    const halfSize = [CANVAS.measureText(text).width / 2 + 1, 0.55 * em];
    const others = obstacles.filter((_, index) => !rows.includes(index));
    const candidates = LEADER_LENGTHS.flatMap((length) =>
      DIRECTIONS.map((direction) => {
        const longest = Math.max(...direction.map(Math.abs));
        const center = direction.map(
          (part, axis) =>
            point[axis] + part * ((halfSize[axis] + radius + 1) / longest + length * em),
        );
        return { center, hasLeader: length > 0 };
      }),
    );
    const choice = candidates.find(
      ({ center }) =>
        center.every(
          (at, axis) => at === clamp(at, low[axis] + halfSize[axis], high[axis] - halfSize[axis]),
        ) &&
        others.every((other) =>
          center.some(
            (at, axis) =>
              Math.abs(at - other.center[axis]) >= halfSize[axis] + other.halfSize[axis],
          ),
        ),
    );
    if (!choice) continue;
    const { center, hasLeader } = choice;
    const leaderEnd = point.map((at, axis) =>
      hasLeader ? clamp(at, center[axis] - halfSize[axis], center[axis] + halfSize[axis]) : at,
    );
    const leaderMiddle = point.map((at, axis) => (at + leaderEnd[axis]) / 2);
    obstacles.push({ center, halfSize }, { center: leaderMiddle, halfSize: [2, 2] });
    labels.push({ rows, text, center, leaderEnd });
  }
  return labels;
}
