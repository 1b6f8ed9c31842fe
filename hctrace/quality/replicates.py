"""Cluster many replicate data sets with the method and metric of a trace."""

import sys
from collections.abc import Callable
from functools import cache

import numpy as np
lazy from scipy.cluster.hierarchy import linkage
lazy from scipy.spatial.distance import pdist, squareform
lazy from threadpoolctl import threadpool_limits

from hctrace.algorithm.linkages import LINKAGES
from hctrace.algorithm.tree import Tree
from hctrace.clustering import agglomerate, divide
from hctrace.data.metrics import compute_distance_matrix
from hctrace.data.points import Points
from hctrace.data.table import DistanceTable
from hctrace.errors import InputError
from hctrace.progress import track_progress
from hctrace.quality.arguments import DistanceReader
from hctrace.trace import MergeTrace, Trace
from hctrace.validation import validate_integer

MAX_REPLICATE_SIZE = 5_000  # a replicate's matrices must fit in 2 GB beside the trace's


def map_replicates[Result](
    function: Callable[[np.random.Generator], Result], repeats: int, seed: int
) -> list[Result]:
    """Call `function` `repeats` times with one seeded generator."""
    generator = np.random.default_rng(validate_integer(seed, 0, sys.maxsize, "seed"))
    indices = range(validate_integer(repeats, 1, 100_000, "repeats"))
    # Multithreaded BLAS is many times slower on small matrices when the CPUs are busy.
    with threadpool_limits(limits=1, user_api="blas"):
        return [function(generator) for _ in track_progress(indices, "Clustering replicates")]


def cluster_replicate(trace: Trace, values: np.ndarray) -> tuple[Tree, DistanceReader]:
    """Cluster `values`: coordinates, or a distance matrix if `trace` was built from a table."""
    is_table = trace.metric is None
    try:
        if trace.method not in LINKAGES:
            data = DistanceTable(values, max_points=len(values)) if is_table else Points(values)
            replicate = _trace_replicate(trace, data)
            return replicate.tree, replicate.get_distances
        if trace.metric == "euclidean":
            condensed = pdist(values)
        else:
            square = values if is_table else compute_distance_matrix(Points(values), trace.metric)
            condensed = squareform(square, checks=False)
    except InputError as error:
        raise InputError(
            "The metric of `trace` is undefined for a random replicate of its data. "
            "Choose another metric, or another way to draw the replicates."
        ) from error
    merges = linkage(condensed, trace.method)  # faster than `agglomerate`, as it keeps no tables
    tree = Tree.from_merges(merges[:, :2].astype(int).tolist(), merges[:, 2])
    get_square = cache(lambda: squareform(condensed))
    return tree, lambda rows, columns: get_square()[rows].take(columns, axis=1)


def _trace_replicate(trace: Trace, data: Points | DistanceTable) -> Trace:
    """Cluster `data` by a method that SciPy lacks: a linkage function, or a top-down method."""
    if isinstance(trace, MergeTrace) and trace.linkage.function:
        return agglomerate(data, trace.linkage.function, metric=trace.metric)
    return divide(data, trace.method, metric=trace.metric, max_points=len(data))
