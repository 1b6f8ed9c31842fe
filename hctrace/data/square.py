"""Expands a triangle or a condensed vector to a square array, and makes a square symmetric."""

from collections.abc import Iterator, Sequence
from math import isqrt
from typing import Any

import numpy as np

from hctrace.data.arrays import is_ragged, to_float_array
from hctrace.errors import InputError

TILE_SIZE = 256  # a large table is processed tile by tile, so that it is never copied
DIAGONAL_SUGGESTIONS = ({"diagonal": "ignore"}, {"diagonal": "absent"})


def count_objects(values: Any) -> int:
    """Return the number of objects in a square or a condensed vector, without converting it."""
    is_array = isinstance(values, np.ndarray) and values.ndim > 0
    if not (is_array or isinstance(values, list | tuple)) or len(values) == 0:
        return 0
    is_flat = not hasattr(values[0], "__len__")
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
        n = len(array)
        if array.shape != (n, n):
            raise InputError(
                f"A table is square, but this has {n} rows and {array.shape[1]} columns. "
                "If each row is a point, use Points(...) or read_points(...)."
            )
        # With a nonzero diagonal, the array may be a triangle that is padded with empty cells.
        has_nonzero_diagonal = (np.abs(array.diagonal()) > 1e-5).any()
        if has_nonzero_diagonal and all(np.isnan(array[i, i + 1 :]).all() for i in range(n)):
            values = [array[i, : i + 1] for i in range(n)]
        elif has_nonzero_diagonal and all(np.isnan(array[i, :i]).all() for i in range(n)):
            values = [array[i, i:] for i in range(n)]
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
    if shortest == 0 or diagonal == "absent":
        return _fill_square(rows, len(rows) + 1, is_lower)
    has_diagonal = diagonal or _has_diagonal(rows, is_lower, label_count, is_similarity)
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


def _has_diagonal(
    rows: Sequence[np.ndarray], is_lower: bool, label_count: int | None, is_similarity: bool
) -> bool:
    """Return whether the long edge of a triangle is the table's diagonal."""
    edge = np.array([row[-1 if is_lower else 0] for row in rows])
    if not is_similarity and not edge.any() and any(row.any() for row in rows):
        return True
    if label_count is not None:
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


def get_rounding_error(square: np.ndarray, tolerance: float) -> float:
    """Return the absolute error to ignore in `square`, given a relative `tolerance`."""
    return tolerance * min(1.0, float(np.fmax.reduce(square, axis=None, initial=0)))


def symmetrize(
    square: np.ndarray, labels: Sequence[str], tolerance: float, asymmetry: str, is_similarity: bool
) -> tuple[str, ...]:
    """Make `square` exactly symmetric with a zero diagonal, in place, and return notes.

    A blank or all-zero triangle is mirrored from the other. The two directions are averaged if
    they agree within the relative `tolerance`, or if `asymmetry` is "mean".
    """
    rounding_error = get_rounding_error(square, tolerance)
    minimum = -np.inf if is_similarity else 0
    np.fill_diagonal(square, 0)
    has_lower = _has_lower_triangle(square)
    is_triangular = has_lower != _has_lower_triangle(square.T)
    notes = ("Each entry is the mean of its two directions.",) if asymmetry == "mean" else ()
    if is_triangular and not np.isnan(square[[0, -1], [-1, 0]]).any():
        side = "upper" if has_lower else "lower"
        notes = (f"The {side} triangle is all zeros, so it was read as blank.",)

    def reject_entries(is_invalid: np.ndarray, problem: str, *suggestions: dict[str, str]) -> None:
        if is_invalid.any():
            i, j = np.argwhere(is_invalid)[0].tolist()
            raise InputError(
                f'The {"similarity" if is_similarity else "distance"} between "{labels[top + i]}" '
                f'and "{labels[left + j]}" is {problem.format(tile[i, j], mirror[i, j])}',
                suggestions,
            )

    for top, left, below, above in _iterate_tiles(square):
        tile, mirror = below, above
        if is_triangular:
            tile = below if has_lower else above
            tile = mirror = np.tril(tile) + np.tril(tile, -1).T if top == left else tile
        if not (np.array_equal(tile, mirror) and 0 <= tile.min() <= tile.max() < np.inf):
            low, high = np.fmin(tile, mirror), np.fmax(tile, mirror)  # NaN takes its mirror's value
            reject_entries(np.isnan(low), "missing. Fill it in: every pair needs a value.")
            reject_entries(np.isinf(low) | np.isinf(high), "infinite. Give a finite number.")
            is_negative = (tile < minimum - rounding_error, mirror < minimum - rounding_error)
            reject_entries(is_negative[0], "{0:.12g}. A distance cannot be negative.")
            reject_entries(is_negative[1], "{1:.12g}. A distance cannot be negative.")
            if asymmetry != "mean":
                differs = high - low > rounding_error + tolerance * abs(high)
                problem = "{0:.12g} one way and {1:.12g} the other."
                reject_entries(differs, problem, {"asymmetry": "mean"})
            tile = np.maximum(low + (high - low) / 2, minimum)
        elif not is_triangular:
            continue
        below[:] = tile
        above[:] = tile
    return notes


def _iterate_tiles(square: np.ndarray) -> Iterator[tuple[int, int, np.ndarray, np.ndarray]]:
    """Yield the corner of each tile on or below the diagonal, the tile and its mirror image."""
    for top in range(0, len(square), TILE_SIZE):
        for left in range(0, top + 1, TILE_SIZE):
            rows, columns = slice(top, top + TILE_SIZE), slice(left, left + TILE_SIZE)
            yield top, left, square[rows, columns], square[columns, rows].T


def _has_lower_triangle(square: np.ndarray) -> bool:
    return any(
        (np.abs(np.tril(tile, -1) if top == left else tile) > 0).any()
        for top, left, tile, _ in _iterate_tiles(square)
    )
