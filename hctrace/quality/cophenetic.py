"""The distances that a tree implies, and their correlation with the original distances."""

import numpy as np

from hctrace.algorithm.tree import Tree
from hctrace.data.table import DistanceTable, ProximityTable, SimilarityTable
from hctrace.data.tolerance import TOLERANCE
from hctrace.errors import InputError
from hctrace.progress import track_progress
from hctrace.quality.arguments import BAND_SIZE, get_distance_reader, validate_object_count
from hctrace.trace import Trace, validate_trace

MAX_COPY_SIZE = 8_000  # the result must fit in 2 GB beside the trace and its input table


def cophenetic_distances(trace: Trace, *, max_points: int = MAX_COPY_SIZE) -> ProximityTable:
    """Compute, for each pair of objects, the height of the smallest cluster that contains both.

    Parameters
    ----------
    trace : Trace
        With `height_scale="half"` the heights are doubled, to the units of the input table.
    max_points : int, default 8000
        The most objects allowed. The result takes 8 n^2 bytes, as much as the trace itself.

    Returns
    -------
    DistanceTable, or SimilarityTable for a trace of similarities

    Examples
    --------
    >>> trace = hctrace.agglomerate([0, 1, 4, 12], "single")
    >>> hctrace.quality.cophenetic_distances(trace)["1", "3"]
    3.0
    """
    validate_trace(trace)
    tree = trace.tree
    joins = _get_joins(trace.tree)
    validate_object_count(tree.n, max_points, "The cophenetic table")
    heights = trace.node_heights * (2 if getattr(trace, "height_scale", None) == "half" else 1)
    values = np.empty((tree.n, tree.n))
    for index, row in enumerate(tree.leaf_order):
        to_left = np.maximum.accumulate(joins[:index][::-1])[::-1]
        to_right = np.maximum.accumulate(joins[index:])
        values[row, tree.leaf_order] = heights[np.concatenate((to_left, [row], to_right))]
    table_type = SimilarityTable if trace.is_similarity else DistanceTable
    return table_type.from_clusters(values, [(label,) for label in trace.labels])


def cophenetic_correlation(trace: Trace) -> float:
    """Compute Pearson's correlation between the original and the cophenetic distances.

    Parameters
    ----------
    trace : Trace
        Its heights must not all be equal, nor its distances.

    Returns
    -------
    float
        The value of SciPy's `cophenet`, computed without a second n x n array.

    Examples
    --------
    >>> trace = hctrace.agglomerate([0, 1, 4, 12], "single")
    >>> round(hctrace.quality.cophenetic_correlation(trace), 3)
    0.954
    """
    validate_trace(trace)
    tree = trace.tree
    joins = _get_joins(trace.tree)
    order = trace.tree.leaf_order
    heights = tree.height[tree.n :]
    pair_counts = tree.size[tree.children].prod(axis=1)
    if np.ptp(heights) <= TOLERANCE * abs(heights).max():
        raise InputError("All heights are equal, so the correlation is undefined.")
    centered = (tree.height - np.average(heights, weights=pair_counts)) / np.ptp(heights)
    get_distances = get_distance_reader(trace)
    offset: float = get_distances(order[:1], order).mean()  # subtracted to limit cancellation
    total = squares = products = 0.0
    for top in track_progress(range(0, tree.n - 1, BAND_SIZE), "Correlating"):
        band = get_distances(order[top : top + BAND_SIZE], order[top:]) - offset
        for index, row in enumerate(band):
            distances = row[index + 1 :]
            total += distances.sum()
            squares += distances @ distances
            products += distances @ centered[np.maximum.accumulate(joins[top + index :])]
    variation = squares - total * (total / pair_counts.sum())
    if variation <= TOLERANCE * squares:
        raise InputError("All distances are equal, so the correlation is undefined.")
    scale = np.sqrt(variation) * np.sqrt(pair_counts @ np.square(centered[tree.n :]))
    return float(np.clip(products / scale, -1, 1))


def _get_joins(tree: Tree) -> np.ndarray:
    """Return the node that joins each leaf to the next. Two leaves join at the maximum between."""
    return tree.n + np.argsort(tree.start[tree.children[:, 1]])
