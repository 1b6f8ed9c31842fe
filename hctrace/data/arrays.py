"""Validates array-like input, and the names of its rows and columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from hctrace.errors import InputError
from hctrace.formatting.names import format_names


def is_ragged(values: object) -> bool:
    """Return whether `values` is a list of rows of different lengths."""
    return (
        isinstance(values, list | tuple)
        and all(isinstance(row, list | tuple) or np.ndim(row) == 1 for row in values)
        and len({len(row) for row in values}) > 1
    )


def to_float_array(values: Any) -> np.ndarray:
    """Copy `values` to a float64 array of one or two dimensions. Empty cells become NaN."""
    if is_ragged(values):
        i = next(i for i, row in enumerate(values) if len(row) != len(values[0]))
        raise InputError(
            f"Row {i + 1} has {len(values[i])} values but row 1 has {len(values[0])}. Give "
            "every point the same number, or pass a triangle of distances as DistanceTable(...)."
        )
    is_list = isinstance(values, list | tuple)
    has_mask = any(map(np.ma.is_masked, values if is_list else [values]))
    try:
        array = np.ma.stack(list(values)) if has_mask else np.asarray(values)
    except ValueError:
        raise InputError("Every row must be a flat list of numbers, of the same length.") from None
    if has_mask:
        position = _format_position(np.argwhere(np.ma.getmask(array))[0])
        raise InputError(f"{position} is masked. Fill the masked cells in, or remove their rows.")
    if array.ndim not in (1, 2):
        found = f"{array.ndim} dimensions" if array.ndim else type(values).__name__
        raise InputError(
            f"Expected a list, array or DataFrame with one row per object, got {found}. Read a "
            "file with read_points(...) or read_distances(...), and a sparse matrix with toarray()."
        )
    if array.size == 0:
        raise InputError("The data is empty. Give at least two rows of numbers.")
    if array.dtype.kind in "cmM":
        raise InputError(f"The data is of type {array.dtype}. Convert it to real numbers first.")
    if array.dtype.kind in "biuf":
        return np.array(array, dtype=float, order="C")
    numbers = np.empty(array.shape)
    for index, value in np.ndenumerate(array.astype(object)):
        try:
            numbers[index] = np.nan if value in (None, "") else float(value)
        except TypeError, ValueError, OverflowError:
            raise InputError(
                f"{_format_position(index)} holds {value!r}, which is not a real number. "
                "Correct it, or pass the names of the rows separately as labels=[...]."
            ) from None
    return numbers


def _format_position(index: Iterable[int]) -> str:
    """Return `Row 2, column 1` for the index (1, 0)."""
    return "Row " + ", column ".join(str(axis_index + 1) for axis_index in index)


def make_read_only(array: np.ndarray) -> np.ndarray:
    """Clear the writeable flag of `array`, and return it."""
    array.flags.writeable = False
    return array


def deduplicate_names(names: Iterable[object]) -> tuple[str, ...]:
    """Convert `names` to strings, and number the repeats: `a`, `a (2)`, `a (3)`."""
    texts = [str(name) for name in names]
    existing = set(texts)
    if len(existing) == len(texts):
        return tuple(texts)
    counts: Counter[str] = Counter()
    for index, text in enumerate(texts):
        counts[text] += 1
        if counts[text] > 1:
            while f"{text} ({counts[text]})" in existing:
                counts[text] += 1
            texts[index] = f"{text} ({counts[text]})"
    return tuple(texts)


def validate_names(count: int, names: object, parameter: str = "labels") -> tuple[str, ...]:
    """Return `count` distinct names, taken by position. None gives "1", "2" and so on."""
    if names is None:
        return tuple(map(str, range(1, count + 1)))
    if not isinstance(names, Iterable) or isinstance(names, str | set):
        raise InputError(f"{parameter} must be a list of {count} names, not {names!r}.")
    if len(result := deduplicate_names(names)) != count:
        raise InputError(f"The data needs {count} {parameter}, but you gave {len(result)}.")
    return result


def validate_column_names(requested: object, names: Sequence[str]) -> tuple[str, ...]:
    """Return the one or more `requested` names, if each is among `names`."""
    if isinstance(requested, str) or not isinstance(requested, Iterable):
        requested = [requested]
    chosen = tuple(dict.fromkeys(" ".join(str(name).split()) for name in requested))
    if not chosen or (unknown := [name for name in chosen if name not in names]):
        problem = f'There is no column "{unknown[0]}"' if chosen else "Choose at least one column"
        raise InputError(f"{problem}. The columns are {format_names(names, 30)}.")
    return chosen
