"""Leaf orders that swapping the children of nodes can produce."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.cluster import hierarchy

from hctrace.algorithm.tree import Tree
from hctrace.errors import InputError
from hctrace.trace import Trace
from hctrace.validation import validate_choice

MAX_OPTIMAL_LEAF_COUNT = 2000  # optimal leaf ordering takes cubic time
MAX_UNTANGLE_ITERATIONS = 10


def compute_leaf_order(trace: Trace, order: str | Sequence[str]) -> np.ndarray:
    """Return the row indices from left to right, for "earliest", "optimal" or a list of labels."""
    tree = trace.tree
    if not isinstance(order, str):
        return _validate_listed_order(trace, [str(label) for label in order])
    if validate_choice(order, ("earliest", "optimal"), "leaf order") == "earliest":
        return tree.leaf_order
    if tree.n > MAX_OPTIMAL_LEAF_COUNT:
        raise InputError(
            f'order="optimal" is limited to {MAX_OPTIMAL_LEAF_COUNT:,} objects, got {tree.n:,}.',
            suggestions=[{"order": "earliest"}],
        )
    rows = np.arange(tree.n)
    distances = trace.get_distances(rows, rows)[np.triu_indices(tree.n, 1)]
    # Only the topology matters, so the merge index stands in for the height.
    matrix = np.column_stack((np.sort(tree.children), rows[1:], tree.size[tree.n :])).astype(float)
    return np.asarray(hierarchy.leaves_list(hierarchy.optimal_leaf_ordering(matrix, distances)))


def _validate_listed_order(trace: Trace, labels: list[str]) -> np.ndarray:
    """Return the row indices of `labels`, which must keep every cluster contiguous."""
    tree = trace.tree
    if sorted(labels) != sorted(trace.labels):
        raise InputError(f"order must list each of the {tree.n:,} labels once.")
    row_by_label = {label: row for row, label in enumerate(trace.labels)}
    rows = np.array([row_by_label[label] for label in labels])
    starts = np.argsort(rows).tolist()
    for node, children in enumerate(tree.children.tolist(), tree.n):
        left, right = sorted(children, key=starts.__getitem__)
        if starts[left] + tree.size[left] != starts[right]:
            raise InputError(
                f"order must keep each cluster contiguous, but it separates {trace.get_name(node)}."
            )
        starts.append(starts[left])
    return rows


def untangle_trees(
    first: Tree, second: Tree, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """Return the leaf positions in both trees, and the crossing count of their tanglegram.

    Row i of `second` is row `rows[i]` of `first`. Each tree in turn is optimized against the
    other, which reaches a local minimum.
    """
    inverse_rows = np.argsort(rows)
    starts = (first.start[: first.n], minimize_crossings(first, second.start[inverse_rows])[0])
    results = []
    for start in starts:
        first_positions = start
        previous_count = 0
        for _ in range(MAX_UNTANGLE_ITERATIONS):
            second_positions = minimize_crossings(second, first_positions[rows])[0]
            first_positions, count = minimize_crossings(first, second_positions[inverse_rows])
            if count in (0, previous_count):
                break
            previous_count = count
        results.append((first_positions, second_positions, count))
    return min(results, key=lambda result: result[2])


def minimize_crossings(tree: Tree, targets: np.ndarray) -> tuple[np.ndarray, int]:
    """Return the leaf positions whose lines to `targets` cross least, and the crossing count.

    Whether two lines cross depends only on the lowest common ancestor of their leaves, so each
    node is optimized independently.
    """
    n = tree.n
    sizes = tree.size.tolist()
    crossing_count = 0
    ordered_children = []
    sorted_targets = dict(enumerate(targets[:, None]))
    for node, (left, right) in enumerate(tree.children.tolist(), n):
        left_targets, right_targets = sorted_targets.pop(left), sorted_targets.pop(right)
        unswapped = int(right_targets.searchsorted(left_targets).sum())
        swapped = sizes[left] * sizes[right] - unswapped
        ordered_children.append((left, right) if unswapped <= swapped else (right, left))
        crossing_count += min(unswapped, swapped)
        sorted_targets[node] = np.sort(np.concatenate((left_targets, right_targets)), kind="stable")
    positions = [0] * (2 * n - 1)
    for node, (left, right) in reversed(list(enumerate(ordered_children, n))):
        positions[left], positions[right] = positions[node], positions[node] + sizes[left]
    return np.array(positions[:n]), crossing_count
