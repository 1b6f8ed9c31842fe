"""The functions that validate their arguments, run an algorithm and return a trace."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import IO

import numpy as np
from numpy.typing import ArrayLike

from hctrace.algorithm.custom_linkage import merge_by_function
from hctrace.algorithm.dividing import SPLIT_METHODS, prepare_splitter, split_all
from hctrace.algorithm.linkages import HEIGHT_SCALES, LINKAGES, Linkage, get_linkage
from hctrace.algorithm.merging import merge_all
from hctrace.algorithm.primitive import LinkageFunction
from hctrace.algorithm.tied_trees import search_tied_trees
from hctrace.data.metrics import Metric, resolve_metric
from hctrace.data.points import Points, coerce_data
from hctrace.data.table import DistanceTable, ProximityTable, SimilarityTable
from hctrace.errors import InputError
from hctrace.trace import MergeTrace, SplitTrace, Trace
from hctrace.validation import MAX_POINTS, validate_choice, validate_integer, validate_size
lazy from hctrace.views import json_format

MAX_TIED_TREE_SIZE = 30

type Data = Points | ProximityTable | ArrayLike
type ClusterLabels = str | int | Sequence[str | int]


def agglomerate(
    data: Data,
    linkage: str | LinkageFunction,
    *,
    metric: Metric | None = None,
    p: float | None = None,
    height_scale: str = "distance",
    choices: Mapping[int, Sequence[ClusterLabels]] | None = None,
    max_points: int = MAX_POINTS,
) -> MergeTrace:
    """Merge the two closest clusters until one is left, and record every step.

    Parameters
    ----------
    data : Points, DistanceTable, SimilarityTable, DataFrame or array-like
        Anything but a table is read as points, one per row; a flat list is points on a line.
    linkage : str or callable
        "single", "complete", "average", "weighted", "centroid", "median" or "ward". The textbook
        names "min", "max", "upgma", "wpgma", "upgmc" and "wpgmc" mean the first six, in order.
        "min" is single linkage for similarities too. The last three need Euclidean distances.

        A linkage of your own is a `function(distances, a, b)` of the original square matrix and
        two arrays of member indices, which returns the distance between those clusters. It is
        traced for up to 500 objects, without `choices`.
    metric : str or callable, optional
        For points: "euclidean" (the default), "manhattan", "cosine", "correlation", "jaccard",
        "hamming", another of SciPy's names, or a function of two rows.
    p : float, optional
        The exponent of the "minkowski" metric.
    height_scale : {"distance", "half", "squared", "increase"}
        "half" puts each node at half its distance, as UPGMA trees in biology do; it suits the
        first four linkages. "squared" suits the last three, and "increase" (in the sum of
        squares) only Ward.
    choices : dict, optional
        Breaks ties differently: maps a step number to two clusters, each given by its labels or
        by any one of them. By default the first minimum of the table is merged.
    max_points : int
        The most objects to accept. A trace of n objects needs 8 n² bytes.

    Returns
    -------
    MergeTrace

    Raises
    ------
    InputError
        If the data or a combination of arguments is invalid.

    Examples
    --------
    >>> agglomerate([0, 1, 4, 12], "complete").heights
    array([ 1.,  4., 12.])
    >>> agglomerate([0, 1, 2], "complete", choices={1: ("2", "3")}).cut(k=2).clusters
    (('1',), ('2', '3'))
    >>> def midrange(distances, a, b):
    ...     pairs = distances[a][:, b]
    ...     return (pairs.min() + pairs.max()) / 2
    >>> agglomerate([0, 1, 4, 12], midrange).heights
    array([ 1. ,  3.5, 10. ])
    """
    rule = get_linkage(linkage, isinstance(data, SimilarityTable))
    data = coerce_data(data)
    validate_size(len(data), max_points)
    metric = resolve_metric(data, metric, p)
    if rule.squared and metric not in (None, "euclidean"):
        raise InputError(
            f"{rule.name.title()} linkage uses cluster centers, so it needs Euclidean distance. "
            "Omit the metric, or use single, complete, average or weighted linkage."
        )
    height_scale = validate_height_scale(height_scale, rule, data)
    if rule.function is None:
        # The fast loop always minimizes: similarities reach it negated, with the distance rule.
        pairs = _resolve_choices(data, choices or {})
        result = merge_all(data, LINKAGES[rule.name], metric, height_scale, pairs)
    elif choices:
        raise InputError("`choices` and tied_trees need a built-in linkage, got a function.")
    else:
        _reject_similarities(data, "A linkage function")
        result = merge_by_function(data, rule, metric)
    tree, store, tie_candidates = result
    return MergeTrace(data, rule.name, metric, tree, rule, height_scale, store, tie_candidates)


def divide(
    data: Data,
    method: str = "diana",
    *,
    metric: Metric | None = None,
    p: float | None = None,
    max_points: int = MAX_POINTS,
) -> SplitTrace:
    """Split clusters until every object is alone, and record every step.

    Parameters
    ----------
    data : Points, DistanceTable, DataFrame or array-like
        Anything but a table is read as points, one per row.
    method : {"diana", "kmeans"}
        "diana" splits the cluster of greatest diameter by growing a splinter group. "kmeans"
        (bisecting k-means) splits the one of greatest sum of squares, and needs Euclidean
        points. That diameter or sum is the step's height.
    metric : str or callable, optional
        For points, as in `agglomerate`. The default is "euclidean".
    p : float, optional
        The exponent of the "minkowski" metric.
    max_points : int
        The most objects to accept.

    Returns
    -------
    SplitTrace

    Examples
    --------
    >>> divide([0, 1, 4, 12]).heights
    array([12.,  4.,  1.])
    """
    method = validate_choice(method, SPLIT_METHODS, "top-down method")
    _reject_similarities(data, "A top-down method")
    data = coerce_data(data)
    validate_size(len(data), max_points)
    metric, distances, splitter = prepare_splitter(data, method, resolve_metric(data, metric, p))
    return SplitTrace(data, method, metric, split_all(len(data), splitter), distances)


def tied_trees(data: Data, linkage: str, *, metric: Metric | None = None) -> list[MergeTrace]:
    """List one trace for each distinct tree that the ties allow, the default one first.

    Two trees are the same if every cut by height gives the same clusters in both.

    Parameters
    ----------
    data : Points, DistanceTable, SimilarityTable, DataFrame or array-like
        Up to 30 objects, whose ties can be broken in up to 2,000 ways.
    linkage : str
        The name of a built-in linkage, as for `agglomerate`.
    metric : str or callable, optional
        For points, as in `agglomerate`.

    Examples
    --------
    >>> [trace.cut(k=2).clusters for trace in tied_trees([0, 1, 2], "complete")]
    [(('1', '2'), ('3',)), (('1',), ('2', '3'))]
    >>> len(tied_trees([0, 1, 2], "single"))
    1
    """
    data = coerce_data(data)
    if len(data) > MAX_TIED_TREE_SIZE:
        raise InputError(
            f"Tied trees are listed for up to {MAX_TIED_TREE_SIZE} objects, got {len(data):,}. "
            "To try one tied pair, pass choices= to agglomerate."
        )
    return search_tied_trees(
        lambda choices: agglomerate(data, linkage, metric=metric, choices=choices)
    )


def from_json(
    source: str | os.PathLike[str] | IO[str] | IO[bytes], *, max_points: int = MAX_POINTS
) -> Trace:
    """Open a trace that `trace.to_json()` wrote, in this release or an earlier one.

    The tree and its heights are restored exactly. The tables are recomputed.

    Parameters
    ----------
    source : str, path-like or file object
        The JSON text, its path or an open file.
    max_points : int
        The most objects to accept.

    Raises
    ------
    InputError
        If the tree does not fit the data, or the format is newer than this release.

    Examples
    --------
    >>> from_json(agglomerate([0, 1, 4], "single").to_json()).heights
    array([1., 3.])
    """
    fields = json_format.read_fields(source, max_points)
    with json_format.report_damage():
        stored = json_format.parse_fields(fields, max_points)
        trace = _replay_splits(stored) if stored.method in SPLIT_METHODS else _replay_merges(stored)
    if stored.custom_metric_points is None:
        return trace
    return replace(trace, data=stored.custom_metric_points, metric=json_format.raise_missing_metric)


def validate_height_scale(height_scale: str, linkage: Linkage, data: Data) -> str:
    """Return `height_scale` in lower case, provided that it suits `linkage` and `data`."""
    height_scale = validate_choice(height_scale, HEIGHT_SCALES, "height scale")
    if height_scale == "half" and (linkage.squared or isinstance(data, SimilarityTable)):
        raise InputError(
            'The "half" scale is for distances under single, complete, average or weighted linkage.'
        )
    if height_scale == "squared" and not linkage.squared:
        raise InputError('The "squared" scale is for Ward, centroid and median linkage only.')
    if height_scale != "increase":
        return height_scale
    if linkage.basis != "variance":
        raise InputError('The "increase" scale is for Ward linkage only.')
    if isinstance(data, DistanceTable) and data.is_euclidean is False:
        raise InputError(
            "No set of points has exactly these distances, so there is no sum of squares to "
            "increase.",
            [{"height_scale": "distance"}, {"height_scale": "squared"}],
        )
    return height_scale


def _reject_similarities(data: Data, subject: str) -> None:
    if isinstance(data, SimilarityTable):
        error = InputError(f"{subject} needs points or distances, got similarities.")
        error.add_note("Use DistanceTable(table.self_similarity - table.values, table.labels).")
        raise error


def _resolve_choices(
    data: Points | ProximityTable, choices: Mapping[int, Sequence[ClusterLabels]]
) -> dict[int, list[list[int]]]:
    """Replace the labels in `choices` by row indices."""
    row_of = {label: row for row, label in enumerate(data.labels)} if choices else {}
    resolved = {}
    for number, pair in choices.items():
        validate_integer(number, 1, len(data) - 1, "A step number in choices")
        try:
            sides = [[row_of[str(label)] for label in np.ravel(side)] for side in pair]
        except KeyError, TypeError, ValueError:
            sides = []
        if len(sides) != 2 or not all(sides):
            raise InputError(
                f"The choice for step {number} must be two clusters, named by their labels, "
                f"such as {data.labels[:2]}. Got {pair!r}."
            )
        resolved[number] = sides
    return resolved


def _replay_merges(stored: json_format.StoredTrace) -> MergeTrace:
    """Merge as the stored tree did, however its ties were broken, and keep its heights."""
    data, tree = stored.data, stored.tree
    replay = partial(agglomerate, metric=stored.metric, height_scale=stored.height_scale)
    trace = replay(data, stored.method, max_points=tree.n)
    differs = (trace.tree.children != tree.children).any(axis=1)
    if differs.any():
        del trace  # free the first store before the second is allocated
        pairs = [[data.labels[row] for row in pair] for pair in tree.first_member[tree.children]]
        choices = {index + 1: pairs[index] for index in range(differs.argmax(), tree.n - 1)}
        try:
            trace = replay(data, stored.method, choices=choices, max_points=tree.n)
        except InputError:
            raise InputError("Its merges are not those of its data.") from None
    _validate_heights(tree.height[tree.n :], trace.tree.height[tree.n :])
    return replace(trace, tree=tree)


def _replay_splits(stored: json_format.StoredTrace) -> SplitTrace:
    """Adopt the stored splits, provided that each cluster has its stored height."""
    data, tree = stored.data, stored.tree
    metric, distances, splitter = prepare_splitter(data, stored.method, stored.metric)
    trace = SplitTrace(data, stored.method, metric, tree, distances)
    heights = [splitter.compute_height(tree.get_members(step.node)) for step in trace.steps]
    _validate_heights(trace.heights, np.array(heights))
    return trace


def _validate_heights(stored: np.ndarray, computed: np.ndarray) -> None:
    if not np.allclose(stored, computed, rtol=1e-6, atol=1e-9 * abs(computed).max()):
        raise InputError("Its heights are not those of its data.")
