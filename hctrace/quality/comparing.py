"""Compare two clusterings of the same objects."""

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd

from hctrace.errors import InputError
from hctrace.quality.arguments import match_rows
from hctrace.trace import Cut, Trace, validate_trace
from hctrace.views.series import align_series


def agreement(a: Cut | ArrayLike, b: Cut | ArrayLike) -> float:
    """Compute the adjusted Rand index of two partitions.

    Parameters
    ----------
    a, b : Cut or array-like
        A cut, or the group of each row. Cuts and pandas Series are matched by label where their
        labels correspond, and anything else by row order.

    Returns
    -------
    float
        1 for identical partitions, about 0 for independent ones, negative for worse than chance.

    Examples
    --------
    >>> hctrace.quality.agreement([0, 0, 1, 1], ["oak", "oak", "elm", "elm"])
    1.0
    """
    if isinstance(a, Cut) and not isinstance(b, Cut):
        b = align_series(b, a.trace.data, "b")
    elif isinstance(b, Cut) and not isinstance(a, Cut):
        a = align_series(a, b.trace.data, "a")
    elif isinstance(a, pd.Series) and isinstance(b, pd.Series):
        has_same_labels = b.index.is_unique and set(a.index) == set(b.index)
        b = b.reindex(a.index) if has_same_labels else b
    first = _encode_groups(a, "a")
    second = _encode_groups(b, "b")
    if isinstance(a, Cut) and isinstance(b, Cut):
        first = first[match_rows(a.trace, b.trace)]
    if len(first) != len(second):
        raise InputError(
            f"`a` has {len(first)} objects and `b` has {len(second)}. They must match."
        )
    return compute_adjusted_rand(first, second)


def compute_adjusted_rand(first: np.ndarray, second: np.ndarray) -> float:
    """Compute the index from integer codes, without scikit-learn's per-call validation cost."""

    def count_pairs(groups: np.ndarray) -> int:
        sizes = np.unique_counts(groups).counts
        return int(sizes @ (sizes - 1)) // 2

    in_first, in_second = count_pairs(first), count_pairs(second)
    in_both = count_pairs(first * (second.max() + 1) + second)
    if in_first == in_second == in_both:
        return 1.0
    expected = in_first * in_second / (len(first) * (len(first) - 1) / 2)
    return (in_both - expected) / ((in_first + in_second) / 2 - expected)


def first_difference(trace_a: Trace, trace_b: Trace) -> int | None:
    """Find the first step at which two traces form different clusters. Heights are ignored.

    Parameters
    ----------
    trace_a, trace_b : Trace
        Traces of the same objects, both agglomerative or both divisive.

    Returns
    -------
    int or None
        The step number, counted from 1, or None if all steps agree.

    Examples
    --------
    >>> traces = [hctrace.agglomerate([0, 2, 5, 9], name) for name in ("single", "complete")]
    >>> hctrace.quality.first_difference(*traces)
    2
    """
    validate_trace(trace_a, trace_b)
    if trace_a.top_down != trace_b.top_down:
        raise InputError(
            "One trace merges and the other splits, so their steps do not correspond. "
            "Compare two cuts with agreement(...)."
        )
    rows = match_rows(trace_a, trace_b)
    for a, b in zip(trace_a.steps, trace_b.steps, strict=True):
        parts_a = {trace_a.tree.get_members(child).tobytes() for child in a.children}
        parts_b = {np.sort(rows[trace_b.tree.get_members(child)]).tobytes() for child in b.children}
        if parts_a != parts_b:
            return a.number
    return None


def _encode_groups(partition: Cut | ArrayLike, parameter: str) -> np.ndarray:
    """Return an integer code for the group of each row."""
    if isinstance(partition, Cut):
        return partition.assignments
    names = np.asarray(partition, dtype=object)
    if names.ndim != 1 or not len(names) or not all(map(pd.api.types.is_scalar, names)):
        raise InputError(
            f"`{parameter}` must be a cut, such as trace.cut(k=3), or a flat list with the group "
            "of each object."
        )
    codes = pd.factorize(names)[0]
    if codes.min() < 0:
        raise InputError(f"Row {codes.argmin() + 1} of `{parameter}` has no group.")
    return codes
