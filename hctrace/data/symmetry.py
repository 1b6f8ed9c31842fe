"""Validates the off-diagonal entries of a square table, and makes it exactly symmetric."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from hctrace.errors import InputError

TILE_SIZE = 256  # a large table is processed tile by tile, so that it is never copied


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
    has_lower = any((abs(row[:i]) > 0).any() for i, row in enumerate(square))
    is_triangular = has_lower != any((abs(row[i:]) > 0).any() for i, row in enumerate(square))
    notes = ("Each entry is the mean of its two directions.",) if asymmetry == "mean" else ()
    if is_triangular and not np.isnan(square[[0, -1], [-1, 0]]).any():
        side = "upper" if has_lower else "lower"
        notes = (f"The {side} triangle is all zeros, so it was read as blank.",)

    def reject_entries(is_invalid: np.ndarray, problem: str, *suggestions: dict[str, str]) -> None:
        if is_invalid.any():
            i, j = np.argwhere(is_invalid)[0].tolist()
            noun = "similarity" if is_similarity else "distance"
            subject = f'The {noun} between "{labels[top + i]}" and "{labels[left + j]}"'
            text = problem.format(tile[i, j], mirror[i, j], low[i, j])
            raise InputError(f"{subject} is {text}", suggestions)

    for left, top in combinations_with_replacement(range(0, len(square), TILE_SIZE), 2):
        rows, columns = slice(top, top + TILE_SIZE), slice(left, left + TILE_SIZE)
        below, above = square[rows, columns], square[columns, rows].T
        tile, mirror = below, above
        if is_triangular:
            tile = below if has_lower else above
            tile = mirror = np.tril(tile) + np.tril(tile, -1).T if top == left else tile
        if not (np.array_equal(tile, mirror) and 0 <= tile.min() <= tile.max() < np.inf):
            low, high = np.fmin(tile, mirror), np.fmax(tile, mirror)  # NaN takes its mirror's value
            reject_entries(np.isnan(low), "missing. Fill it in: every pair needs a value.")
            reject_entries(np.isinf(low) | np.isinf(high), "infinite. Give a finite number.")
            reject_entries(low < minimum - rounding_error, "{2:g}. A distance cannot be negative.")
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
