// Traversals of a picture's tree. They are loops, because a chain is too deep for recursion.

/** @import { Picture } from "./scene" */

/** @type {(length: number, start?: number) => number[]} */
export const createRange = (length, start = 0) =>
  Array.from({ length }, (_, index) => start + index);

/**
 * Return the clusters after `step` steps, and each node's cluster (undefined above them).
 * @param {Picture} picture
 * @param {number} step
 */
export function findClusters(picture, step) {
  const n = picture.points.length;
  const nodeCount = picture.isTopDown ? 2 * n - 1 - step : n + step;
  /** @type {number[]} */
  const owners = new Array(2 * n - 1);
  for (let node = nodeCount - 1; node >= 0; node--) {
    owners[node] ??= node;
    for (const child of picture.children[node]) owners[child] = owners[node];
  }
  return { owners, clusters: createRange(nodeCount).filter((node) => owners[node] === node) };
}

/**
 * Return `roots` and all their descendants.
 * @param {Picture} picture
 * @param {number[]} roots
 */
export function findDescendants(picture, roots) {
  const nodes = [...roots];
  for (const node of nodes) nodes.push(...picture.children[node]);
  return nodes;
}

/** @type {(picture: Picture, roots: number[]) => number[]} */
export const findMembers = (picture, roots) =>
  findDescendants(picture, roots).filter((node) => node < picture.points.length);

/**
 * Return the largest nodes, up to `lastNode`, that together hold exactly the objects `rows`.
 * @param {Picture} picture
 * @param {number[]} rows
 * @param {number} lastNode
 */
export function findCoveringNodes(picture, rows, lastNode) {
  const nodes = new Set(rows);
  for (let node = picture.points.length; node <= lastNode; node++) {
    const pair = picture.children[node];
    if (!pair.every((child) => nodes.has(child))) continue;
    for (const child of pair) nodes.delete(child);
    nodes.add(node);
  }
  return [...nodes];
}

/**
 * Return `leafOrder` with the two branches of `node` exchanged.
 * @param {Picture} picture
 * @param {number[]} leafOrder
 * @param {number} node
 */
export function flipBranches(picture, leafOrder, node) {
  const members = new Set(findMembers(picture, [node]));
  const start = leafOrder.findIndex((leaf) => members.has(leaf));
  const [first, second] = picture.children[node];
  const left = findMembers(picture, [first]).includes(leafOrder[start]) ? first : second;
  const flipped = leafOrder.toSpliced(start, picture.sizes[left]);
  const branch = leafOrder.slice(start, start + picture.sizes[left]);
  return flipped.toSpliced(start + members.size - branch.length, 0, ...branch);
}
