"""Find the closest pair of clusters without scanning the whole table.

Each cluster caches its nearest neighbor among the clusters older than itself, so each pair is
covered once, by its younger member. A merge adds only a younger cluster, so a cluster's set of
older clusters can only shrink. Each cached distance is therefore exact or, if the neighbor has
since been merged, a lower bound. An entry is recomputed only when it is selected as the minimum
and proves to be stale.

Of tied pairs, the one that comes first in the displayed table, read row by row, is merged. That
table lists the clusters by first member, which is the order of their columns.
"""

import numpy as np

from hctrace.algorithm.distance_store import ActiveTable
from hctrace.data.tolerance import get_tie_threshold


class NeighborCache:
    """One candidate pair for each active cluster, stored at that cluster's column."""

    def __init__(self, table: ActiveTable, squared: bool) -> None:
        n = len(table.matrix)
        self.table = table
        self.squared = squared
        self.distances = np.full(n, np.inf)  # infinite where there is no candidate
        self.pairs = [(0, 0)] * n  # the nodes of the neighbor and of the cluster itself
        self.tie_ranks: np.ndarray = np.zeros(n, dtype=np.int64)  # row-major positions of the pairs
        self.has_tied_neighbors = [False] * n
        self.merged_nodes: set[int] = set()
        for index in range(1, n):
            self._cache_neighbor(index, table.matrix[index, :index])

    def get_threshold(self) -> float:
        """Return the largest distance that is tied with the smallest cached distance."""
        return get_tie_threshold(self.distances.item(self.distances.argmin()), self.squared)

    def flag_candidates(self) -> np.ndarray:
        """Flag each column whose cached distance is tied for the minimum."""
        return self.distances <= self.get_threshold()

    def find_closest_pair(self) -> tuple[int, int, np.ndarray]:
        """Return the older and younger node, and flag the columns that may hold another tie."""
        while True:
            is_candidate = self.flag_candidates()
            column = _find_lowest_rank(is_candidate.nonzero()[0], self.tie_ranks)
            neighbor, node = self.pairs[column]
            if neighbor not in self.merged_nodes:
                is_candidate[column] = self.has_tied_neighbors[column]
                return neighbor, node, is_candidate
            index = self.table.get_index(node)
            self._cache_neighbor(index, self.table.read_own_row(index, length=index))

    def remove_clusters(self, a: int, b: int) -> None:
        """Drop the entries of the clusters at indices `a` and `b`, before the table merges them."""
        for index in (a, b):
            self.merged_nodes.add(self.table.nodes.item(index))
            self.distances[self.table.columns[index]] = np.inf

    def add_cluster(self, older_distances: np.ndarray) -> None:
        """Add the table's last cluster, given its distances to all the others."""
        self._cache_neighbor(len(older_distances), older_distances)

    def _cache_neighbor(self, index: int, older_distances: np.ndarray) -> None:
        """Store the nearest of the clusters that precede the one at `index`."""
        nodes = self.table.nodes
        columns = self.table.columns
        column: int = columns.item(index)
        if index == 0:
            self.distances[column] = np.inf
            return
        minimum: float = older_distances.item(older_distances.argmin())
        (nearest,) = (older_distances <= get_tie_threshold(minimum, self.squared)).nonzero()
        neighbor = _find_lowest_rank(nearest, columns)
        first, second = sorted((column, columns.item(neighbor)))
        self.distances[column] = minimum
        self.pairs[column] = (nodes.item(neighbor), nodes.item(index))
        self.tie_ranks[column] = first * len(self.distances) + second
        self.has_tied_neighbors[column] = len(nearest) > 1


def _find_lowest_rank(tied: np.ndarray, ranks: np.ndarray) -> int:
    """Return the index in `tied` that has the lowest rank."""
    return tied.item(0 if len(tied) == 1 else ranks[tied].argmin())
