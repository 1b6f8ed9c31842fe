"""Agglomerative clustering as a textbook states it. Read this file first.

1. Start with each object in a cluster of its own, and tabulate the distances between clusters.
2. Find the closest pair of clusters in the table.
3. Replace the pair by its union, and compute the union's distance to every other cluster.
4. Repeat from 2 until one cluster is left.

A cluster is an array of object indices, such as [0, 3]. A *linkage* says how far apart two clusters
are. It is a function `linkage(distances, a, b)` of the original n x n matrix and two clusters, like
the three below. To trace one of your own, call `hctrace.agglomerate(data, your_function)`.

Each of the n - 1 merges reads the whole table, so this takes at least O(n^3) time. For the built-in
linkages, merging.py finds the same merges faster.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hctrace.data.tolerance import get_tie_threshold

# The type of a linkage: a function that takes three arrays and returns a number.
type LinkageFunction = Callable[[np.ndarray, np.ndarray, np.ndarray], float]


def single_linkage(distances: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
    """Return the smallest distance between a member of `a` and a member of `b`."""
    # np.ix_ selects every pair. distances[a, b] would pair only a[0] with b[0], a[1] with b[1]...
    return distances[np.ix_(a, b)].min()


def complete_linkage(distances: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
    """Return the largest distance between a member of `a` and a member of `b`."""
    return distances[np.ix_(a, b)].max()


def average_linkage(distances: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
    """Return the mean distance between a member of `a` and a member of `b`."""
    return distances[np.ix_(a, b)].mean()


class PrimitiveStep(NamedTuple):
    """One merge: `clusters[i]` joins `clusters[j]` at distance `table[i, j]`, its height."""

    clusters: list[np.ndarray]  # before the merge, ordered by their first members
    table: np.ndarray  # one row and one column for each of `clusters`
    i: int
    j: int


def merge_clusters(distances: np.ndarray, linkage: LinkageFunction) -> Iterator[PrimitiveStep]:
    """Yield the n - 1 merges of the objects whose n x n matrix is `distances`."""
    # 1. The diagonal stays infinite, so that no cluster is closest to itself.
    n = len(distances)
    clusters = [np.array([index]) for index in range(n)]
    table = np.full((n, n), np.inf)
    for i, j in combinations(range(n), 2):
        table[i, j] = table[j, i] = linkage(distances, clusters[i], clusters[j])

    while len(clusters) > 1:
        # 2. Yield copies, because the loop goes on to change `clusters` and `table`.
        i, j = find_closest_pair(table)
        yield PrimitiveStep(clusters.copy(), table.copy(), i, j)

        # 3. The union replaces cluster i, and cluster j is deleted. As i < j, i keeps its index.
        clusters[i] = np.union1d(clusters[i], clusters[j])
        del clusters[j]
        table = np.delete(table, j, axis=0)
        table = np.delete(table, j, axis=1)
        for other in range(len(clusters)):
            if other != i:
                table[i, other] = table[other, i] = linkage(distances, clusters[i], clusters[other])


def find_closest_pair(table: np.ndarray) -> tuple[int, int]:
    """Return the row and column of the smallest entry; of tied entries, the first, row by row.

    The table is symmetric, so that entry is above the diagonal: its row is less than its column.
    """
    # Rounding error must not break a tie: 0.3 - 0.2 and 0.2 - 0.1 differ in their last digit.
    is_smallest = table <= get_tie_threshold(table.min())  # the minimum plus a tiny tolerance
    row, column = np.argwhere(is_smallest)[0]  # argwhere lists the True cells, row by row
    return int(row), int(column)
