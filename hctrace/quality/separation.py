"""How well the clusters of a cut are separated: height gaps and silhouettes."""

from dataclasses import dataclass
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
lazy import pandas as pd

from hctrace.algorithm.tree import Tree
from hctrace.errors import InputError
from hctrace.progress import track_progress
from hctrace.quality import arguments
from hctrace.quality.arguments import DistanceReader
from hctrace.trace import Cut, Trace, validate_trace

MIN_CACHED_K = 40  # reading the matrix is the main cost, so one pass serves every k up to this
MAX_SUM_COUNT = 4_000_000  # limits the memory of one ClusterSums


@dataclass(frozen=True)
class ClusterSums:
    """The summed distances from the objects in `rows` to each cluster of a cut.

    In leaf order each cluster is a contiguous range, so a cut is an array of start indices, and
    the sums for a coarser cut follow by adding adjacent columns.
    """

    tree: Tree
    rows: np.ndarray
    starts: np.ndarray
    values: np.ndarray

    @classmethod
    def compute(cls, tree: Tree, get_distances: DistanceReader, k: int, rows: np.ndarray) -> Self:
        """Sum the distances from `rows` to each of the `k` clusters."""
        starts = np.sort(tree.start[tree.get_nodes(k)])
        bands = np.split(rows, range(arguments.BAND_SIZE, len(rows), arguments.BAND_SIZE))
        sums = [
            np.add.reduceat(get_distances(band, tree.leaf_order), starts, axis=1)
            for band in track_progress(bands, "Summing distances")
        ]
        return cls(tree, rows, starts, np.vstack(sums))

    def get_means(self, k: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each row's mean distance to its own and the nearest cluster, and its own size."""
        tree = self.tree
        starts = np.sort(tree.start[tree.get_nodes(k)])
        sizes = np.diff(starts, append=tree.n)
        means = np.add.reduceat(self.values, self.starts.searchsorted(starts), axis=1) / sizes
        own_cluster = starts.searchsorted(tree.start[self.rows], side="right") - 1
        own_cells = np.arange(len(self.rows)), own_cluster
        own_means = means[own_cells]
        means[own_cells] = np.inf
        return own_means, means.min(axis=1), sizes[own_cluster]

    def compute_silhouettes(self, k: int) -> np.ndarray:
        """Return the silhouette of each row in the cut into `k` clusters."""
        own_means, b, sizes = self.get_means(k)
        a = own_means * sizes / np.maximum(sizes - 1, 1)  # excludes the object itself
        is_defined = (sizes > 1) & (a != b)
        return np.divide(b - a, np.maximum(a, b), out=np.zeros(len(a)), where=is_defined)


_cached_sums: WeakKeyDictionary[Trace, ClusterSums] = WeakKeyDictionary()


def gaps(trace: Trace, most: int = 10) -> pd.DataFrame:
    """Tabulate the range of heights at which a horizontal line gives k clusters.

    Parameters
    ----------
    trace : Trace
    most : int, default 10
        The largest k, at least 2.

    Returns
    -------
    DataFrame
        Indexed by k. `low` and `high` bound the range, which excludes the end nearer the root, and
        `gap` is its length. If a tie or an inversion leaves no range, they are NaN, NaN and 0.

    Examples
    --------
    >>> hctrace.quality.gaps(hctrace.agglomerate([0, 1, 4, 12], "single")).loc[2].to_dict()
    {'low': 3.0, 'high': 8.0, 'gap': 5.0}
    """
    validate_trace(trace)
    cluster_counts = arguments.get_cluster_counts(most, trace.tree.n)
    intervals = [sorted(trace.cut(k=k).interval or (np.nan, np.nan)) for k in cluster_counts]
    frame = pd.DataFrame(intervals, pd.Index(cluster_counts, name="k"), ["low", "high"])
    return frame.assign(gap=(frame["high"] - frame["low"]).fillna(0))


def silhouettes(trace: Trace, most: int = 10) -> pd.DataFrame:
    """Tabulate the mean silhouette of each cut.

    Parameters
    ----------
    trace : Trace
        A trace of at least three objects.
    most : int, default 10
        The largest k, at least 2.

    Returns
    -------
    DataFrame
        Indexed by k: the mean `silhouette`, and the size of the `smallest` cluster.

    Examples
    --------
    >>> trace = hctrace.agglomerate([0, 1, 9, 10], "single")
    >>> hctrace.quality.silhouettes(trace)["silhouette"].round(3).to_dict()
    {2: 0.889, 3: 0.441}
    """
    validate_trace(trace)
    if trace.tree.n < 3:
        raise InputError("A silhouette needs at least three objects.")
    cuts = [trace.cut(k=k) for k in arguments.get_cluster_counts(most, trace.tree.n - 1)]
    # The finest cut comes first, so that its cached sums serve all the others.
    records: list[tuple[int, float, int]]
    records = [(cut.k, silhouette(cut), cut.sizes.min()) for cut in reversed(cuts)]
    return pd.DataFrame(records[::-1], columns=["k", "silhouette", "smallest"]).set_index("k")


def silhouette(cut: Cut) -> float:
    """Compute the mean of `silhouette_samples`.

    Parameters
    ----------
    cut : Cut
        A cut of n objects into 2 to n - 1 clusters.

    Returns
    -------
    float
        From -1 to 1. Higher is better separated.

    Examples
    --------
    >>> cut = hctrace.agglomerate([0, 1, 9, 10], "single").cut(k=2)
    >>> round(hctrace.quality.silhouette(cut), 3)
    0.889
    """
    return float(silhouette_samples(cut).mean())


def silhouette_samples(cut: Cut) -> np.ndarray:
    """Compute each object's silhouette, (b - a) / max(a, b).

    a is the object's mean distance to the rest of its cluster, and b is its mean distance to the
    nearest other cluster. For similarities, distance is self-similarity minus similarity.

    Parameters
    ----------
    cut : Cut
        A cut of n objects into 2 to n - 1 clusters.

    Returns
    -------
    ndarray
        One value from -1 to 1 for each object, in row order. A singleton scores 0.

    Examples
    --------
    >>> cut = hctrace.agglomerate([0, 1, 4, 12], "single").cut(k=2)
    >>> hctrace.quality.silhouette_samples(cut).round(2)
    array([0.79, 0.82, 0.56, 0.  ])
    """
    if not isinstance(cut, Cut):
        raise InputError(f"`cut` must be a Cut, such as trace.cut(k=3), got {type(cut).__name__}.")
    trace = cut.trace
    tree = cut.trace.tree
    k = cut.k
    if k in (1, tree.n):
        raise InputError(f"A silhouette needs 1 < k < n, got k = {k} for {tree.n} objects.")
    rows: np.ndarray = np.arange(tree.n)
    get_distances = arguments.get_distance_reader(trace)
    if tree.n * k > MAX_SUM_COUNT:
        chunks = np.array_split(rows, tree.n * k // MAX_SUM_COUNT + 1)
        sums = (ClusterSums.compute(tree, get_distances, k, chunk) for chunk in chunks)
        return np.concatenate([chunk_sums.compute_silhouettes(k) for chunk_sums in sums])
    if trace not in _cached_sums or len(_cached_sums[trace].starts) < k:
        cached_k = max(k, min(MIN_CACHED_K, tree.n))
        _cached_sums[trace] = ClusterSums.compute(tree, get_distances, cached_k, rows)
    return _cached_sums[trace].compute_silhouettes(k)
