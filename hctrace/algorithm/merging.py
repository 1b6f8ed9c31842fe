"""The fast agglomerative loop of the built-in linkages. primitive.py has the plain one.

Each step finds the closest pair of clusters, computes the distances from their union to the other
clusters with the linkage's update formula, and replaces the pair by the union.

This is a variant of the generic algorithm in Daniel Müllner, "Modern hierarchical, agglomerative
clustering algorithms" (2011, arXiv:1109.2378), which SciPy implements as `fast_linkage`. It caches
a nearest-neighbor candidate for each cluster (neighbors.py), and takes O(n^2) time on typical
input and O(n^3) at worst. It merges a globally closest pair at every step, as a hand calculation
does, so it also handles the linkages whose heights can decrease. This variant adds a fixed rule
for ties, and keeps every intermediate table (distance_store.py).
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hctrace.algorithm.distance_store import ActiveTable, DistanceStore, NodeStore
from hctrace.algorithm.linkages import Known, Linkage, compute_heights
from hctrace.algorithm.neighbors import NeighborCache
from hctrace.algorithm.tree import Tree
from hctrace.data.metrics import Metric, compute_distance_matrix
from hctrace.data.points import Points
from hctrace.data.table import ProximityTable, SimilarityTable
from hctrace.errors import InputError
from hctrace.progress import track_progress


class MergeResult(NamedTuple):
    """The output of the loop."""

    tree: Tree
    store: DistanceStore | NodeStore
    # Per step, the bit-packed flags from `find_closest_pair`. `MergeRecord.find_tied_pairs` lists
    # the ties on demand by reading only the flagged clusters' rows.
    tie_candidates: list[np.ndarray]


def merge_all(
    data: Points | ProximityTable,
    linkage: Linkage,
    metric: Metric | None,
    height_scale: str,
    choices: Mapping[int, list[list[int]]],
) -> MergeResult:
    """Merge the closest pair of clusters until one cluster remains.

    The loop always minimizes, so similarities are negated here and in the result. The trace's
    records restore their sign. `choices` overrides the tie rule: it maps a step number to two lists
    of objects, one list from each cluster to merge.
    """
    matrix = compute_distance_matrix(data, metric, linkage.squared)
    table = ActiveTable(matrix)
    neighbors = NeighborCache(table, linkage.squared)
    node_by_object = np.arange(len(matrix))  # updated only if there are choices
    pairs = []
    entries = []
    tie_candidates = []

    for step in track_progress(range(1, len(matrix)), "Merging"):
        older, younger, is_candidate = neighbors.find_closest_pair()
        if step in choices:
            sides = [node_by_object[objects] for objects in choices[step]]
            older, younger = _validate_chosen_pair(neighbors, step, sides)
            is_candidate = neighbors.flag_candidates()  # the default pair is now one of the ties

        a, b = table.get_index(older), table.get_index(younger)
        row_a = table.read_row(a)
        row_b = table.read_row(b)
        sizes = table.sizes
        known = Known(ac=row_a, bc=row_b, ab=row_b[a], a=sizes[a], b=sizes[b], c=sizes)
        new_row = linkage.update(known)
        if isinstance(data, SimilarityTable):
            # Entries of opposite sign can cancel, and the rounding error left would break a tie.
            new_row[abs(new_row) < 1e-12 * np.minimum(abs(row_a), abs(row_b))] = 0

        neighbors.remove_clusters(a, b)
        neighbors.add_cluster(table.replace_pair(a, b, new_row))

        pairs.append((older, younger))
        entries.append(known.ab)
        tie_candidates.append(np.packbits(is_candidate))
        if choices:
            is_merged = (node_by_object == older) | (node_by_object == younger)
            node_by_object[is_merged] = table.nodes[-1]

    tree = Tree.from_merges(pairs, compute_heights(entries, linkage, height_scale))
    return MergeResult(tree, DistanceStore(matrix, tree), tie_candidates)


def _validate_chosen_pair(
    neighbors: NeighborCache, step: int, sides: list[np.ndarray]
) -> tuple[int, int]:
    """Return the two nodes in `sides`, provided that they are tied for the minimum distance."""
    older, younger = sorted(int(nodes[0]) for nodes in sides)
    if older == younger or any((nodes != nodes[0]).any() for nodes in sides):
        raise InputError(f"The choice for step {step} is not two of that step's clusters.")
    table = neighbors.table
    if table.read_row(table.get_index(younger))[table.get_index(older)] > neighbors.get_threshold():
        raise InputError(
            f"The pair chosen for step {step} is not tied for closest. "
            "The step's `ties` lists the pairs that are."
        )
    return older, younger
