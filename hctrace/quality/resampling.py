"""Test whether clusters reappear when the rows or the columns are resampled."""

from collections.abc import Iterable
from numbers import Real
from typing import Literal

import numpy as np
lazy import pandas as pd

from hctrace.algorithm.tree import Tree
from hctrace.data.metrics import find_undefined_rows
from hctrace.data.points import Points
from hctrace.errors import InputError
from hctrace.quality.arguments import validate_object_count
from hctrace.quality.comparing import compute_adjusted_rand
from hctrace.quality.replicates import MAX_REPLICATE_SIZE, cluster_replicate, map_replicates
from hctrace.trace import Trace, validate_trace
from hctrace.validation import validate_choice, validate_integer


def stability(
    trace: Trace,
    k: int | Iterable[int],
    *,
    repeats: int = 50,
    fraction: float = 0.8,
    seed: int = 0,
    max_points: int = MAX_REPLICATE_SIZE,
) -> pd.DataFrame:
    """Cluster random subsamples of the objects, and compare their cuts with the trace's.

    Parameters
    ----------
    trace : Trace
    k : int or iterable of int
        Numbers of clusters, each at least 2 and less than the subsample size.
    repeats : int, default 50
        The number of subsamples.
    fraction : float, default 0.8
        The proportion of the objects in each subsample, above 0 and below 1.
    seed : int, default 0
        The random seed, 0 or more.
    max_points : int, default 5000
        The largest subsample allowed.

    Returns
    -------
    DataFrame
        Means over the subsamples, indexed by k; 1 is perfect. `adjusted_rand` compares the two
        cuts on the sampled objects. `jaccard_0` is the Jaccard index of cluster 0 with its best
        match, and so on. A subsample that misses a cluster does not count toward its mean.

    Examples
    --------
    >>> trace = hctrace.agglomerate([0, 1, 2, 20, 21, 22], "average")
    >>> hctrace.quality.stability(trace, 2).loc[2].to_dict()
    {'adjusted_rand': 1.0, 'jaccard_0': 1.0, 'jaccard_1': 1.0}
    """
    validate_trace(trace)
    size = _get_sample_size(trace, fraction)
    validate_object_count(size, max_points, "Each replicate")
    requested: list[object] = list(k) if isinstance(k, Iterable) else [k]
    parameter = f"With samples of {size} objects, k"
    counts = {validate_integer(count, 2, size - 1, parameter) for count in requested or [None]}
    assignments = {count: trace.cut(k=count).assignments for count in sorted(counts)}

    def score_subsample(generator: np.random.Generator) -> np.ndarray:
        # In random order: otherwise ties would break as in the trace, and pass for stability.
        rows = generator.choice(trace.tree.n, size, replace=False)
        tree = _cluster_rows(trace, rows)
        scores = np.full((len(counts), 1 + max(counts)), np.nan)
        for index, (count, original) in enumerate(assignments.items()):
            old = original[rows]
            new = tree.get_assignments(tree.get_nodes(count))
            scores[index, 0] = compute_adjusted_rand(old, new)
            scores[index, 1 : 1 + count] = _compute_best_jaccard(old, new, count)
        return scores

    means = _average_defined(map_replicates(score_subsample, repeats, seed))
    columns = ["adjusted_rand", *(f"jaccard_{index}" for index in range(max(counts)))]
    return pd.DataFrame(means, pd.Index(assignments, name="k"), columns)


def branch_support(
    trace: Trace,
    resample: Literal["columns", "rows"] = "columns",
    *,
    repeats: int = 100,
    fraction: float = 0.8,
    seed: int = 0,
    max_points: int = MAX_REPLICATE_SIZE,
) -> pd.DataFrame:
    """Estimate how often each cluster of the tree reappears, exactly, after resampling.

    Parameters
    ----------
    trace : Trace
    resample : {"columns", "rows"}, default "columns"
        "columns" draws the columns with replacement (the bootstrap), which suits wide data. A
        replicate omits any object whose distance is undefined in it, such as a row of zeros under
        cosine distance. "rows" draws objects without replacement. Either way, a replicate is
        searched for those members of a cluster that it holds, and does not count for that cluster
        if it holds fewer than two of them, or no other object.
    repeats : int, default 100
        The number of replicates.
    fraction : float, default 0.8
        With "rows", the proportion of the objects in each replicate, above 0 and below 1.
    seed : int, default 0
        The random seed, 0 or more.
    max_points : int, default 5000
        The most objects allowed in a replicate.

    Returns
    -------
    DataFrame
        Indexed by the step that forms or splits each cluster other than the root: its name
        (`cluster`), `size`, `height`, and `support` from 0 to 1. Support is not a p-value.

    Examples
    --------
    >>> trace = hctrace.agglomerate([(0, 0), (1, 1), (8, 9), (9, 7)], "average")
    >>> hctrace.quality.branch_support(trace)[["cluster", "support"]].values.tolist()
    [['{1,2}', 1.0], ['{3,4}', 1.0]]
    """
    validate_trace(trace)
    data = trace.data
    n = trace.tree.n
    by_rows = validate_choice(resample, ("columns", "rows"), "resample option") == "rows"
    if not by_rows and (not isinstance(data, Points) or len(data.columns) < 2):
        raise InputError("There are fewer than two columns to resample.", [{"resample": "rows"}])
    if not by_rows and trace.metric == "mahalanobis":
        raise InputError(
            "A column that is drawn twice makes the Mahalanobis distance undefined.",
            [{"resample": "rows"}],
        )
    size = _get_sample_size(trace, fraction) if by_rows else n
    validate_object_count(size, max_points, "Each replicate")
    # A set of objects is identified by the sum of their random 64-bit keys.
    keys = np.random.default_rng(0).integers(2**64, size=n, dtype=np.uint64)

    def find_clusters(generator: np.random.Generator) -> np.ndarray:
        rows = generator.permutation(n)[:size]  # in random order, so that ties break at random
        if by_rows:
            tree = _cluster_rows(trace, rows)
        else:
            values = generator.choice(data.values, data.values.shape[1], axis=1)
            rows = rows[~find_undefined_rows(values[rows], trace.metric)]
            if len(rows) < 3:
                return np.full(n - 1, np.nan)
            tree = cluster_replicate(trace, values[rows])[0]
        is_sampled = np.bincount(rows, minlength=n) > 0
        original_keys = _sum_by_cluster(trace.tree, keys * is_sampled)
        is_found = np.isin(original_keys, _sum_by_cluster(tree, keys[rows]))
        sampled_sizes = _sum_by_cluster(trace.tree, is_sampled)
        return np.where((sampled_sizes > 1) & (sampled_sizes < len(rows)), is_found, np.nan)

    support = _average_defined(map_replicates(find_clusters, repeats, seed))
    steps = [step for step in trace.steps if trace.tree.size[step.node] < n]
    records = [
        (trace.get_name(step.node), trace.tree.size[step.node], step.height, support[step.node - n])
        for step in steps
    ]
    index = pd.Index([step.number for step in steps], name="step")
    return pd.DataFrame(records, index, ["cluster", "size", "height", "support"])


def _get_sample_size(trace: Trace, fraction: float) -> int:
    """Return the number of objects in a subsample."""
    if not isinstance(fraction, Real) or not 0 < fraction < 1:
        raise InputError(f"`fraction` must be above 0 and below 1, got {fraction!r}.")
    size = min(round(fraction * trace.tree.n), trace.tree.n - 1)
    if size < 3:
        raise InputError(f"Samples of {size} are too small. Use more objects or raise `fraction`.")
    return size


def _cluster_rows(trace: Trace, rows: np.ndarray) -> Tree:
    """Return the tree of the objects in `rows`."""
    values = trace.get_distances(rows, rows) if trace.metric is None else trace.data.values[rows]
    return cluster_replicate(trace, values)[0]


def _compute_best_jaccard(old: np.ndarray, new: np.ndarray, k: int) -> np.ndarray:
    """Return each old cluster's largest Jaccard index with a new one, or NaN if it is empty."""
    intersections = np.bincount(old * k + new, minlength=k * k).reshape(k, k)
    unions = intersections.sum(axis=1, keepdims=True) + intersections.sum(axis=0) - intersections
    return np.where(intersections.any(axis=1), (intersections / unions).max(axis=1), np.nan)


def _sum_by_cluster(tree: Tree, values: np.ndarray) -> np.ndarray:
    """Return the sum of `values`, one for each object, over each internal node."""
    totals = np.cumulative_sum(values[tree.leaf_order], include_initial=True)
    starts = tree.start[tree.n :]
    ends = starts + tree.size[tree.n :]
    return totals.take(ends) - totals.take(starts)


def _average_defined(replicates: list[np.ndarray]) -> np.ndarray:
    """Return the elementwise mean, ignoring NaN, or NaN where no replicate has a value."""
    return np.ma.masked_invalid(replicates).mean(axis=0).filled(np.nan)
