"""Recognizes a triangle and its diagonal, and expands it or a condensed vector to a square."""

from collections.abc import Sequence
from math import isqrt
from typing import Any

import numpy as np

from hctrace.data.arrays import is_ragged, to_float_array
from hctrace.errors import InputError

DIAGONAL_SUGGESTIONS = ({"diagonal": "ignore"}, {"diagonal": "absent"})


def count_objects(values: Any) -> int:
    """Return the number of objects in a square or a condensed vector, without converting it."""
    if not (getattr(values, "ndim", 0) or isinstance(values, list | tuple)) or len(values) == 0:
        return 0
    is_flat = not hasattr(next(iter(values)), "__len__")
    return (1 + isqrt(1 + 8 * len(values))) // 2 if is_flat else len(values)


def to_square(
    values: Any, label_count: int | None, diagonal: str | None = None, is_similarity: bool = False
) -> np.ndarray:
    """Copy `values` to a square array, with NaN where no value was given.

    `diagonal` or else `label_count`, if known, determines whether a triangle has its diagonal.
    """
    if not is_ragged(values):
        array = to_float_array(values)
        if array.ndim == 1:
            return _expand_condensed(array)
        if len(array) != array.shape[1]:
            raise InputError(
                f"A table is square, but this has {len(array)} rows and {array.shape[1]} columns. "
                "If each row is a point, use Points(...) or read_points(...)."
            )
        # With a nonzero diagonal, the array may be a triangle that is padded with empty cells.
        if not (np.abs(array.diagonal()) > 1e-5).any():
            return array
        if all(np.isnan(row[i + 1 :]).all() for i, row in enumerate(array)):
            values = [row[: i + 1] for i, row in enumerate(array)]
        elif all(np.isnan(row[:i]).all() for i, row in enumerate(array)):
            values = [row[i:] for i, row in enumerate(array)]
        else:
            return array
    is_lower = len(values[0]) <= len(values[-1])
    shortest = min(len(values[0 if is_lower else -1]), 1)
    for index, row in enumerate(values):
        expected = shortest + (index if is_lower else len(values) - 1 - index)
        if len(row) != expected:
            raise InputError(
                f"Row {index + 1} has {len(row)} values, where a triangle would have {expected}. "
                "Give a full square, or rows that grow or shrink by one."
            )
    rows = [to_float_array(row) for row in values if len(row)]
    has_diagonal = shortest == 1 and diagonal != "absent"
    if has_diagonal and not diagonal:
        has_diagonal = _is_diagonal(rows, is_lower, label_count, is_similarity)
    return _fill_square(rows, len(rows) if has_diagonal else len(rows) + 1, is_lower)


def _expand_condensed(vector: np.ndarray) -> np.ndarray:
    n = count_objects(vector)
    if n * (n - 1) // 2 != len(vector):
        raise InputError(
            f"A flat list holds one value per pair: {n * (n - 1) // 2} for {n} objects, "
            f"{n * (n + 1) // 2} for {n + 1}. This one holds {len(vector)}. "
            "For points on a line, use Points(...)."
        )
    return _fill_square(np.split(vector, np.arange(n - 1, 1, -1).cumsum()), n, is_lower=False)


def _is_diagonal(
    rows: Sequence[np.ndarray], is_lower: bool, label_count: int | None, is_similarity: bool
) -> bool:
    """Return whether the long edge of a triangle is the diagonal of a table of known kind."""
    edge = np.array([row[-1 if is_lower else 0] for row in rows])
    if not is_similarity and not edge.any() and any(row.any() for row in rows):
        return True
    if label_count is not None:
        is_filled = len(rows) > 1 and not any(np.isnan(row).any() for row in rows)
        if label_count == len(rows) and is_filled and not has_diagonal_edge(rows):
            message = "The edge of this triangle is no valid diagonal, so a name may be missing."
            raise InputError(message, DIAGONAL_SUGGESTIONS[::-1])
        return label_count == len(rows)
    # A majority is enough, so that a diagonal with one typing error is refused and not misread.
    maximum = np.fmax.reduce([np.fmax.reduce(row) for row in rows])
    if not is_similarity:
        is_unit = len(rows) > 2 and (edge == 1).all() and maximum == 1 > min(map(np.min, rows))
        return bool(is_unit or np.mean(np.nan_to_num(edge) == 0) > 0.5)
    if np.isnan(edge).all() or max(np.mean(edge == 1), np.mean(edge == 100)) > 0.5:
        return True
    if len(rows) > 1 and np.mean(edge == maximum) > 0.5:
        message = f"The values {maximum:g} on the edge of this triangle could be its diagonal."
        raise InputError(message, DIAGONAL_SUGGESTIONS)
    return False


def _fill_square(rows: Sequence[np.ndarray], n: int, is_lower: bool) -> np.ndarray:
    square = np.full((n, n), np.nan)
    for index, row in enumerate(rows):
        if is_lower:
            square[index + n - len(rows), : len(row)] = row
        else:
            square[index, n - len(row) :] = row
    return square


def trim_entries(values: np.ndarray) -> list[np.ndarray]:
    """Return each row from its first entry to its last."""
    spans = (np.flatnonzero(row) for row in ~np.isnan(values))
    return [
        row[s[0] : s[-1] + 1] if len(s) else row[:0] for row, s in zip(values, spans, strict=True)
    ]


def is_triangle(rows: Sequence[np.ndarray]) -> bool:
    """Return whether the rows grow or shrink by one entry, from or to at most one."""
    lengths = list(map(len, rows))
    return min(lengths) <= 1 <= max(lengths) and set(np.diff(lengths)) in ({1}, {-1}, set())


def has_table_shape(values: np.ndarray) -> bool:
    """Return whether `values` is a triangle, or a square that is filled off its diagonal."""
    is_filled = ~np.isnan(values) | np.eye(len(values), values.shape[1], dtype=bool)
    is_square = values.shape[0] == values.shape[1] and bool(is_filled.all())
    return values.size > 0 and (is_square or is_triangle(trim_entries(values)))


def has_diagonal_edge(rows: Sequence[np.ndarray]) -> bool:
    """Return whether the long edge of a triangle is mostly zero, or mostly its largest value."""
    if not all(map(len, rows)):
        return False
    edge = np.array([row[-1 if len(rows[0]) == 1 else 0] for row in rows])
    entries = np.concatenate(rows)
    is_largest = np.mean(edge == np.nanmax(entries)) > 0.5 and np.nanmin(entries) < edge.max()
    return bool(np.mean(edge == 0) > 0.5 or is_largest)
