"""The functions that validate their arguments, run an algorithm and return a trace."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from hctrace.algorithm.custom_linkage import merge_by_function
from hctrace.algorithm.dividing import SPLIT_METHODS, prepare_splitter, split_all
from hctrace.algorithm.linkages import HEIGHT_SCALES, LINKAGES, Linkage, get_linkage
from hctrace.algorithm.merging import merge_all
from hctrace.algorithm.primitive import LinkageFunction
from hctrace.data.metrics import Metric, resolve_metric
from hctrace.data.points import Points, coerce_data
from hctrace.data.table import DistanceTable, ProximityTable, SimilarityTable
from hctrace.errors import InputError
from hctrace.trace import MergeTrace, SplitTrace
from hctrace.validation import MAX_POINTS, validate_choice, validate_integer, validate_size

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
        two arrays of member indices, which returns the distance between those clusters. It must
        be symmetric in `a` and `b`, and is traced for up to 500 objects, without `choices`.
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
    ...     pairs = distances[np.ix_(a, b)]  # not distances[a, b], which omits most pairs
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
        result = merge_by_function(data, rule, metric, height_scale)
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
