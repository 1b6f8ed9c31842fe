"""Node positions and axis limits of a dendrogram."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hctrace.layout.leaf_order import compute_leaf_order
from hctrace.trace import Trace

HEIGHT_MARGIN = 1.12  # ratio of the height axis's length to the tallest link's


class DendrogramLayout:
    """A dendrogram whose leaves are at x = 0, 1, 2, ... and whose y is in the trace's units.

    With `leaf_count`, only that many top clusters are leaves. `order` is as for
    `compute_leaf_order`. The arrays `x`, `y`, `first_x` and `last_x` are indexed by node.
    """

    def __init__(
        self, trace: Trace, leaf_count: int | None = None, order: str | Sequence[str] = "earliest"
    ) -> None:
        self.trace = trace
        tree = trace.tree
        n = trace.tree.n
        leaves = tree.get_nodes(leaf_count or n)
        rank = np.argsort(compute_leaf_order(trace, order))
        leaf_ranks = rank[tree.first_member[leaves]]
        self.leaves = leaves[leaf_ranks.argsort()]
        self.links = np.arange(2 * n - len(leaves), 2 * n - 1)
        self.y = np.array(trace.node_heights, dtype=float)
        self.baseline = float(self.y[0])
        self.y[leaves] = self.baseline

        spans = {leaf: (x, x, float(x)) for x, leaf in enumerate(self.leaves.tolist())}
        children = tree.children[self.links - n].tolist()
        for node, pair in zip(self.links.tolist(), children, strict=True):
            left, right = sorted(spans[child] for child in pair)
            spans[node] = (left[0], right[1], (left[2] + right[2]) / 2)
        columns = np.zeros((3, 2 * n - 1))
        columns[:, list(spans)] = np.transpose(list(spans.values()))
        self.first_x, self.last_x, self.x = columns

    def get_visible_links(self, step: int) -> np.ndarray:
        """Return the nodes whose links exist after `step` merges or splits."""
        n = self.trace.tree.n
        if self.trace.top_down:
            return self.links[self.links >= 2 * n - 1 - step]
        return self.links[self.links < n + step]

    def get_link_vertices(self, nodes: np.ndarray) -> np.ndarray:
        """Return the path child, corner, corner, child of each node, with shape (m, 4, 2)."""
        first, second = self.trace.tree.children[nodes - self.trace.tree.n].T
        x = self.x[np.column_stack((first, first, second, second))]
        y = self.y[np.column_stack((first, nodes, nodes, second))]
        return np.stack((x, y), axis=-1)

    def get_wedge_vertices(self, nodes: np.ndarray) -> np.ndarray:
        """Return the triangle from each node down to its leaves, with shape (m, 3, 2)."""
        baseline = np.full(len(nodes), self.baseline)
        x = np.column_stack((self.first_x[nodes], self.x[nodes], self.last_x[nodes]))
        return np.stack((x, np.column_stack((baseline, self.y[nodes], baseline))), axis=-1)

    @cached_property
    def height_limits(self) -> np.ndarray:
        """The result of `compute_height_limits`. The leaf-side limit is `baseline`."""
        return compute_height_limits(self.trace, self.y)


def compute_height_limits(trace: Trace, heights: np.ndarray) -> np.ndarray:
    """Return the root-side limit of the height axis after each step from 0 to n - 1.

    `heights` is indexed by node. The last limit fits the whole tree.
    """
    baseline = float(heights[0])
    extents = np.maximum.accumulate(np.abs(heights[trace.tree.n - 1 :] - baseline))
    # A step that has only links of length 0 uses the scale of the first longer link.
    minimum = extents[-1] if trace.top_down else extents[np.argmax(extents > 0)]
    return np.asarray(baseline + trace.sign * HEIGHT_MARGIN * np.maximum(extents, minimum or 1))


def find_unshared_nodes(
    layout: DendrogramLayout, other: DendrogramLayout, other_x: np.ndarray
) -> list[int]:
    """Return the nodes of `layout` that `other` lacks. `other_x` is each row's x in `other`."""
    tree = layout.trace.tree
    other_spans = set(zip(other.first_x.tolist(), other.last_x.tolist(), strict=True))
    spans = [(x, x) for x in other_x.tolist()]
    for left, right in tree.children.tolist():
        spans.append((min(spans[left][0], spans[right][0]), max(spans[left][1], spans[right][1])))
    return [
        node
        for node, (first, last) in enumerate(spans)
        if (first, last) not in other_spans or last - first + 1 != tree.size[node]
    ]
