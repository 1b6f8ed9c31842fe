"""Validates the off-diagonal entries of a square table, and makes it exactly symmetric."""

from collections.abc import Iterator, Sequence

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
