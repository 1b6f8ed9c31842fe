"""Tells a table of distances or similarities from a table of points."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from hctrace.errors import InputError, format_arguments

TABLE_KINDS = ("distances", "similarities")
DISTANCE_HEADING = re.compile(r"(?i)dist|dis+imil|unähnlich|\b1\s*[-−–]")
SIMILARITY_HEADING = re.compile(r"(?i)simil|ähnlich|[ck]orr[eé]l|identity|^(r|rho|sim|corr?)$")
SAMPLE_SIZE = 200


class DataKindError(InputError):
    """The file is for another reader. `kinds` holds "points", "distances" or "similarities"."""

    def __init__(self, message: str, kinds: Sequence[str] = ("points",), *suggestions: Any) -> None:
        super().__init__(message, suggestions)
        self.kinds = kinds

    def __str__(self) -> str:
        readers = " or ".join(f"read_{kind}(...)" for kind in self.kinds)
        options = "".join(f", or pass {format_arguments(option)}" for option in self.suggestions)
        return f"{self.message} Use {readers}{options}."


def detect_table_kinds(
    values: np.ndarray, row_names: Sequence[str] = (), column_names: Sequence[str] = ()
) -> tuple[str, ...]:
    """Return the kinds of table that the names or the values show, or () for points."""
    rows, columns = ({n.replace(".", " ") for n in names} for names in (row_names, column_names))
    shared_count = sum(not name.isdecimal() for name in rows & columns)  # Numbers match by chance.
    has_matching_names = 2 * shared_count > max(len(row_names), len(column_names), 2)
    if has_matching_names or (values.shape[0] == values.shape[1] and _is_proximity_square(values)):
        return get_diagonal_kinds(values)
    return ()


def _is_proximity_square(values: np.ndarray) -> bool:
    """Return whether a square is symmetric, or has the diagonal of a table."""
    square = np.nan_to_num(values[:SAMPLE_SIZE, :SAMPLE_SIZE])
    diagonal = square.diagonal()
    below = np.tril_indices(len(square), -1)
    lower, upper = square[below], square.T[below]
    if not lower.any() or not upper.any():  # A triangle.
        lower = upper = lower + upper
    entries = np.concatenate([lower, upper])
    if not entries.any():
        return False
    # In a small square, only an exact diagonal is evidence.
    is_zero = (np.abs(diagonal) <= 1e-5).all()
    is_extreme = diagonal.max() < entries.min() or diagonal.min() > entries.max()
    if is_extreme and len(square) >= (3 if is_zero else 4):
        return True
    is_largest = np.allclose(diagonal, square.max()) and len(np.unique(square)) > 2
    has_table_diagonal = is_largest or (is_zero and np.median(entries) >= 0)
    is_varied = len(np.unique(entries)) > 3  # Then symmetry is no accident.
    return bool(np.allclose(lower, upper, rtol=1e-4) and (has_table_diagonal or is_varied))


def get_diagonal_kinds(values: np.ndarray) -> tuple[str, ...]:
    """Return the kind that the diagonal shows: its median is among the lowest or highest values."""
    size = min(*values.shape, SAMPLE_SIZE)
    square = values[:size, :size]
    diagonal = square.diagonal()[~np.isnan(square.diagonal())]
    entries = square[np.isfinite(square) & ~np.eye(size, dtype=bool)]
    if len(diagonal) and len(entries):
        low, high = np.quantile(entries, [0.1, 0.9])
        if 1e-5 < np.median(diagonal) >= high:
            return ("similarities",)
        if np.median(diagonal) <= low + 1e-5:
            return ("distances",)
    return TABLE_KINDS


def get_heading_kinds(heading: str) -> tuple[str, ...]:
    """Return the kind that a title or heading names, or both kinds if it names neither."""
    if DISTANCE_HEADING.search(heading):
        return ("distances",)
    return ("similarities",) if SIMILARITY_HEADING.search(heading) else TABLE_KINDS
