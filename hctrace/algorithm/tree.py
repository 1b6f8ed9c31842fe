"""The binary tree of clusters, whether it was built by merging or by splitting."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hctrace.data.arrays import make_read_only
from hctrace.data.tolerance import get_tie_threshold


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes 0 to n - 1 are the objects. Node n + i joins `children[i]`; the last is the root.

    The left child holds the lower row index. Every array but `children` has one entry per node.
    Traversals are loops, because a chain is deeper than Python's recursion limit.
    """

    children: np.ndarray
    height: np.ndarray  # increases toward the root, so similarities are negated
    size: np.ndarray
    first_member: np.ndarray  # the lowest row index in each node

    @classmethod
    def from_merges(cls, pairs: Sequence[tuple[int, int]], heights: np.ndarray) -> Self:
        """Build the tree in which node n + i joins the nodes `pairs[i]` at `heights[i]`."""
        n = len(pairs) + 1
        first_member = list(range(n))
        size = [1] * n
        height = [min(0.0, float(heights.min()))] * n
        children = []
        for (a, b), new_height in zip(pairs, heights.tolist(), strict=True):
            left, right = (a, b) if first_member[a] < first_member[b] else (b, a)
            children.append((left, right))
            first_member.append(first_member[left])
            size.append(size[left] + size[right])
            # Rounding error in a tie must not look like an inversion.
            is_rounding_error = new_height < height[-1] <= get_tie_threshold(new_height)
            height.append(height[-1] if is_rounding_error else new_height)
        fields = (children, height, size, first_member)
        return cls(*(make_read_only(np.array(values)) for values in fields))

    @property
    def n(self) -> int:
        """The number of objects."""
        return len(self.children) + 1

    @cached_property
    def parent(self) -> np.ndarray:
        """Each node's parent. The root's is 2n - 1, which is not a node."""
        parent = np.full(2 * self.n - 1, 2 * self.n - 1)
        parent[self.children] = np.arange(self.n, 2 * self.n - 1)[:, None]
        return parent

    @cached_property
    def start(self) -> np.ndarray:
        """The index in `leaf_order` of each node's first leaf."""
        return self._accumulate_from_root(0, self.size[self.children[:, 0]])

    @cached_property
    def depth(self) -> np.ndarray:
        """The number of edges between each node and the root."""
        return self._accumulate_from_root(1, np.ones(self.n - 1, dtype=int))

    @cached_property
    def leaf_order(self) -> np.ndarray:
        """The row indices of the objects, from left to right."""
        return np.argsort(self.start[: self.n])

    @cached_property
    def position(self) -> np.ndarray:
        """Each node's coordinate along the leaf axis: midway between its children."""
        position = self.start[: self.n].tolist()
        for left, right in self.children.tolist():
            position.append((position[left] + position[right]) / 2)
        return np.array(position)

    @cached_property
    def inverted(self) -> np.ndarray:
        """For each merge, whether it is lower than one of its children."""
        return get_tie_threshold(self.height[self.n :]) < self.height[self.children].max(axis=1)

    def get_members(self, node: int) -> np.ndarray:
        """Return the row indices in `node`, in increasing order."""
        start = self.start[node]
        return np.sort(self.leaf_order[start : start + self.size[node]])

    def get_nodes(self, k: int) -> np.ndarray:
        """Return the `k` clusters that remain after n - k merges, ordered by first member."""
        node_count = 2 * self.n - k
        nodes = np.flatnonzero(self.parent[:node_count] >= node_count)
        return nodes[np.argsort(self.first_member[nodes])]

    def get_assignments(self, nodes: np.ndarray) -> np.ndarray:
        """Return each object's index in `nodes`, which must partition the objects."""
        left_to_right = np.argsort(self.start[nodes])
        return np.repeat(left_to_right, self.size[nodes[left_to_right]])[self.start[: self.n]]

    def _accumulate_from_root(self, left_weight: int, right_weights: np.ndarray) -> np.ndarray:
        """Sum the edge weights on the path from the root to each node."""
        totals = [0] * (2 * self.n - 1)
        merges = enumerate(zip(self.children.tolist(), right_weights.tolist(), strict=True), self.n)
        for node, ((left, right), right_weight) in reversed(list(merges)):
            totals[left] = totals[node] + left_weight
            totals[right] = totals[node] + right_weight
        return np.array(totals)
