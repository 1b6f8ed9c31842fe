"""The records of an agglomerative clustering and of its merges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from hctrace.algorithm.distance_store import DistanceStore, NodeStore
from hctrace.algorithm.linkages import Linkage, rescale_entries
from hctrace.algorithm.records import Cluster, StepRecord, TraceRecord
from hctrace.data.table import DistanceTable, ProximityTable, SimilarityTable
from hctrace.data.tolerance import get_tie_threshold
from hctrace.validation import validate_integer


@dataclass(frozen=True, eq=False, repr=False)
class MergeTraceRecord(TraceRecord):
    """A tree, with the store from which each of its intermediate tables can be read."""

    linkage: Linkage
    height_scale: str
    store: DistanceStore | NodeStore
    tie_candidates: Sequence[np.ndarray]  # per step, packed flags of the rows that may hold a tie

    top_down = False

    def get_distances(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the original dissimilarities between two arrays of row indices."""
        if isinstance(self.data, SimilarityTable):
            return self.data.self_similarity - self.data.values[np.ix_(rows, columns)]
        if isinstance(self.store, NodeStore):
            return self.store.distances[np.ix_(rows, columns)]
        return rescale_entries(self.store.get_block(rows, columns), self.linkage, "distance")

    def get_entries(self, rows: ArrayLike, columns: ArrayLike) -> np.ndarray:
        """Return the table entries between two lists of nodes that were in one table together."""
        rows, columns = np.asarray(rows, dtype=int), np.asarray(columns, dtype=int)
        block = self.store.get_block(rows, columns)
        if self.is_similarity:
            return np.where(rows[:, None] == columns, self.node_heights[0], 0 - block)
        return rescale_entries(block, self.linkage, self.height_scale)

    def table(self, merges: int) -> ProximityTable:
        """Return the full table after some merges.

        Parameters
        ----------
        merges : int
            From 0, for the starting table, to n - 1.

        Returns
        -------
        DistanceTable or SimilarityTable
            One row per cluster. It displays with the next merge and the newest row marked.

        Examples
        --------
        >>> hctrace.agglomerate([0, 1, 4], "complete").table(1)[("1", "2"), "3"]
        4.0
        """
        n = self.tree.n
        nodes = self.tree.get_nodes(n - validate_integer(merges, 0, n - 1, "merges"))
        row_of = {node: row for row, node in enumerate(nodes.tolist())}
        next_pair = self.tree.children[merges : merges + 1].ravel().tolist()
        table_type = SimilarityTable if self.is_similarity else DistanceTable
        return table_type.from_clusters(
            self.get_entries(nodes, nodes),
            [self.members(node) for node in nodes.tolist()],
            next_pair=[row_of[node] for node in next_pair],
            new_row=row_of[n + merges - 1] if merges else None,
        )


class MergeRecord(StepRecord):
    """One merge: `left` and `right` join at `height`."""

    trace: MergeTraceRecord

    @property
    def before(self) -> ProximityTable:
        """The table in which this pair was the closest."""
        return self.trace.table(self.number - 1)

    @property
    def after(self) -> ProximityTable:
        """The table that results from this merge."""
        return self.trace.table(self.number)

    @property
    def entry(self) -> float:
        """The pair's entry in the table. It equals `height`, except on the "half" scale."""
        return 2 * self.height if self.trace.height_scale == "half" else self.height

    @property
    def inverted(self) -> bool:
        """Whether this merge is lower than one of its children."""
        return bool(self.trace.tree.inverted[self.number - 1])

    @property
    def increase(self) -> float | None:
        """The increase in the within-cluster sum of squares for Ward linkage, otherwise None."""
        return self._get_stored_entry() / 2 if self.trace.linkage.basis == "variance" else None

    @property
    def tied(self) -> bool:
        """Whether another pair was equally close."""
        return bool(self.find_tied_pairs(limit=1))

    @property
    def ties(self) -> tuple[tuple[Cluster, Cluster], ...]:
        """The other pairs that were equally close, in the order of the table."""
        members = self.trace.members
        return tuple((members(left), members(right)) for left, right in self.find_tied_pairs())

    def find_tied_pairs(self, limit: int | None = None) -> list[tuple[int, int]]:
        """Return the ties as pairs of nodes. There can be millions, so stop at `limit` pairs."""
        first_member = self.trace.tree.first_member
        merged = tuple(self.children)
        others = islice((pair for pair in self._iterate_closest_pairs() if pair != merged), limit)
        return sorted(others, key=lambda pair: (first_member[pair[0]], first_member[pair[1]]))

    def _get_stored_entry(self) -> float:
        return float(self.trace.store.get_block(self.children[:1], self.children[1:])[0, 0])

    def _iterate_closest_pairs(self) -> Iterator[tuple[int, int]]:
        trace = self.trace
        first_member = self.trace.tree.first_member
        if not trace.tie_candidates[self.number - 1].any():
            return
        nodes = trace.tree.get_nodes(trace.get_cluster_count(self.number - 1))
        threshold = get_tie_threshold(self._get_stored_entry(), trace.linkage.squared)
        is_candidate = np.unpackbits(trace.tie_candidates[self.number - 1]).astype(bool)
        for node in nodes[is_candidate[first_member[nodes]]].tolist():
            older = nodes[nodes < node]
            entries = trace.store.get_block(np.array([node]), older)[0]
            for other in older[entries <= threshold].tolist():
                yield (other, node) if first_member[other] < first_member[node] else (node, other)
