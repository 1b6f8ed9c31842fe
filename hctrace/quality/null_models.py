"""Compare a clustering with clusterings of reference data that have no cluster structure."""

from collections.abc import Callable
from functools import cache
from typing import Literal

import numpy as np
lazy import pandas as pd

from hctrace.algorithm.tree import Tree
from hctrace.data.metrics import BINARY_METRICS, find_undefined_rows
from hctrace.data.points import Points
from hctrace.data.tolerance import TOLERANCE
from hctrace.errors import InputError
from hctrace.quality.arguments import DistanceReader, get_cluster_counts, validate_object_count
from hctrace.quality.replicates import MAX_REPLICATE_SIZE, cluster_replicate, map_replicates
from hctrace.quality.separation import ClusterSums, silhouettes
from hctrace.trace import Trace, validate_trace
from hctrace.validation import validate_choice

type Reference = Literal["box", "normal", "shuffled"]


def against_noise(
    trace: Trace,
    most: int = 10,
    *,
    reference: Reference = "box",
    repeats: int = 20,
    seed: int = 0,
    max_points: int = MAX_REPLICATE_SIZE,
) -> pd.DataFrame:
    """Compare each cut's mean silhouette with those of random data, clustered the same way.

    Parameters
    ----------
    trace : Trace
        A trace of points, not of a table.
    most : int, default 10
        The largest k, at least 2.
    reference : {"box", "normal", "shuffled"}, default "box"
        The null distribution: uniform in the data's bounding box along its principal axes, normal
        with the data's mean and covariance, or each column permuted independently.
    repeats : int, default 20
        The number of reference data sets.
    seed : int, default 0
        The random seed, 0 or more.
    max_points : int, default 5000
        The most objects allowed.

    Returns
    -------
    DataFrame
        Indexed by k: `silhouette`, `noise_mean`, `noise_best` and `p_value`, the proportion of
        all data sets, the observed one included, that score at least `silhouette`.

    Examples
    --------
    >>> trace = hctrace.agglomerate([0, 1, 2, 3, 40, 41, 42, 43], "average")
    >>> hctrace.quality.against_noise(trace, most=2, repeats=19)["p_value"].to_dict()
    {2: 0.05}
    """
    draw_reference = build_reference_sampler(trace, reference, max_points)
    table = silhouettes(trace, most)[["silhouette"]]

    def score_reference(generator: np.random.Generator) -> list[float]:
        tree, get_distances = _cluster_reference(trace, draw_reference(generator), table.index[-1])
        sums = ClusterSums.compute(tree, get_distances, table.index[-1], np.arange(tree.n))
        return [sums.compute_silhouettes(k).mean() for k in table.index]

    scores = np.array(map_replicates(score_reference, repeats, seed))
    exceedance_counts = (scores >= table["silhouette"].to_numpy() - TOLERANCE).sum(axis=0)
    return table.assign(
        noise_mean=scores.mean(axis=0),
        noise_best=scores.max(axis=0),
        p_value=(1 + exceedance_counts) / (1 + repeats),
    )


def gap_statistic(
    trace: Trace,
    most: int = 10,
    *,
    reference: Reference = "box",
    repeats: int = 20,
    seed: int = 0,
    max_points: int = MAX_REPLICATE_SIZE,
) -> pd.DataFrame:
    """Estimate the number of clusters with Tibshirani, Walther and Hastie's gap statistic (2001).

    W sums, over the clusters, the squared distances between all pairs of members divided by the
    cluster's size. For Euclidean distance this is the within-cluster sum of squares.

    Parameters
    ----------
    trace : Trace
        A trace of points, not of a table.
    most : int, default 10
        The largest k, at least 2.
    reference : {"box", "normal", "shuffled"}, default "box"
        The null distribution: uniform in the data's bounding box along its principal axes, normal
        with the data's mean and covariance, or each column permuted independently.
    repeats : int, default 20
        The number of reference data sets.
    seed : int, default 0
        The random seed, 0 or more.
    max_points : int, default 5000
        The most objects allowed.

    Returns
    -------
    DataFrame
        Indexed by k from 1: `log_w`, its mean over the reference data sets (`expected_log_w`),
        their difference (`gap`), and `standard_error`, the standard deviation of the reference
        values times sqrt(1 + 1 / repeats). `chosen` marks the smallest k for which
        gap[k] >= gap[k + 1] - standard_error[k + 1], if there is one up to `most`.

    Examples
    --------
    >>> trace = hctrace.agglomerate([0, 1, 2, 3, 40, 41, 42, 43], "average")
    >>> hctrace.quality.gap_statistic(trace, most=4).query("chosen").index.tolist()
    [2]
    """
    draw_reference = build_reference_sampler(trace, reference, max_points)
    # The selection rule compares each k with the next, so one more cut is evaluated.
    max_k = get_cluster_counts(most, trace.tree.n - 1).stop

    def compute_log_w(tree: Tree, get_distances: DistanceReader) -> np.ndarray:
        rows = np.arange(tree.n)
        sums = ClusterSums.compute(tree, lambda a, b: get_distances(a, b) ** 2, max_k, rows)
        # The mean is scaled to the trace's size, because a reference may have fewer objects.
        return np.log([sums.get_means(k)[0].mean() * trace.tree.n / 2 for k in range(1, max_k + 1)])

    def score_reference(generator: np.random.Generator) -> np.ndarray:
        return compute_log_w(*_cluster_reference(trace, draw_reference(generator), max_k))

    with np.errstate(divide="ignore", invalid="ignore"):  # W is 0 if clusters hold only duplicates
        log_w = compute_log_w(trace.tree, trace.get_distances)
        if log_w[0] == -np.inf:
            raise InputError("All distances are 0, so the gap statistic is undefined.")
        scores = np.array(map_replicates(score_reference, repeats, seed))
        expected = scores.mean(axis=0)
        errors = scores.std(axis=0) * np.sqrt(1 + 1 / repeats)
        gap = expected - log_w
    qualifies = gap >= np.append(gap[1:] - errors[1:], np.nan)
    columns = {"log_w": log_w, "expected_log_w": expected, "gap": gap, "standard_error": errors}
    table = pd.DataFrame(columns, pd.RangeIndex(1, max_k + 1, name="k"))
    return table.assign(chosen=qualifies & (qualifies.cumsum() == 1)).iloc[:-1]


def _cluster_reference(trace: Trace, values: np.ndarray, max_k: int) -> tuple[Tree, DistanceReader]:
    """Cluster the rows of a reference data set for which the metric of `trace` is defined."""
    values = values[~find_undefined_rows(values, trace.metric)]
    if len(values) < max_k:
        raise InputError(
            f"The {trace.metric} distance is defined for only {len(values)} rows of a reference "
            f"data set, too few for {max_k} clusters. Lower `most`, or choose another metric."
        )
    return cluster_replicate(trace, values)


def build_reference_sampler(
    trace: Trace, reference: str, max_points: int
) -> Callable[[np.random.Generator], np.ndarray]:
    """Return a function that draws one reference data set with as many rows as the trace."""
    validate_trace(trace)
    reference = validate_choice(reference, ("box", "normal", "shuffled"), "reference")
    if not isinstance(trace.data, Points):
        raise InputError("Reference data need coordinates, and a table has none. See stability().")
    validate_object_count(trace.tree.n, max_points, "Each replicate")
    values = trace.data.values
    if reference == "shuffled":
        if values.shape[1] == 1:
            raise InputError("Shuffling one column changes no distance.", [{"reference": "box"}])
        return lambda generator: generator.permuted(values, axis=0)
    if trace.metric in ("hamming", "jensenshannon", *BINARY_METRICS):
        raise InputError(
            f'The {trace.metric} distance does not apply to the real values of "{reference}" data.',
            [{"reference": "shuffled"}],
        )
    mean = values.mean(axis=0)

    @cache  # first called inside map_replicates, which limits the BLAS threads
    def compute_principal_components() -> tuple[np.ndarray, np.ndarray]:
        axes = np.linalg.svd(values - mean, full_matrices=False).Vh
        # The sign of an axis depends on the platform. Fix it, so that a seed is reproducible.
        axes *= np.where(axes @ np.sqrt(np.arange(1, len(mean) + 1)) < 0, -1, 1)[:, None]
        return axes, (values - mean) @ axes.T

    def draw_reference(generator: np.random.Generator) -> np.ndarray:
        axes, scores = compute_principal_components()
        if reference == "normal":
            sample = generator.normal(0, scores.std(axis=0), scores.shape)
        else:
            sample = generator.uniform(scores.min(axis=0), scores.max(axis=0), scores.shape)
        # Rotating back is the main cost for wide data, and leaves Euclidean distances unchanged.
        return sample if trace.metric == "euclidean" else mean + sample @ axes

    return draw_reference
