"""Reads data from Python, such as a pandas or polars frame, by the rules for files.

This is the one module of `readers` that `data` calls, because its constructors accept frames.
"""

from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any

import numpy as np
lazy import pandas as pd

from hctrace.data.arrays import deduplicate_names, to_float_array, validate_names
from hctrace.data.points import Labels, Points, SourceRows
from hctrace.data.table import ProximityTable, validate_memory
from hctrace.errors import InputError, format_arguments
from hctrace.readers.kinds import detect_table_kinds
from hctrace.readers.triangles import count_objects, to_square
from hctrace.validation import validate_size
lazy from hctrace.readers.columns import Column, Role, name_columns
lazy from hctrace.readers.features import Dataset
lazy from hctrace.readers.grids import align_columns
lazy from hctrace.readers.numerals import NumericCell

BLANK_HEADINGS = ("", "Unnamed: 0")  # Of an index column, as polars and pandas read it.


def _is_frame(values: object) -> bool:
    """Return whether `values` is a pandas or polars frame or series, without importing either."""
    return hasattr(values, "iloc") or type(values).__module__.startswith("polars.")


def convert_points(values: Any, labels: Labels, columns: Any, **policies: str) -> Points:
    """Return the points for the arguments of `Points`."""
    if _is_frame(values) and (labels is None or not hasattr(values, "to_frame")):
        return _open_frame(values, labels=labels, columns=columns, **policies).select_points()
    if isinstance(values, Points):
        labels = values.labels if labels is None else labels
        columns = values.columns if columns is None else columns
    array = to_float_array(values)
    array = array.reshape(len(array), -1)
    width = array.shape[1]
    if columns is None:
        columns = ["x", "y"][:width] if width <= 2 else [f"x{j + 1}" for j in range(width)]
    labels = validate_names(len(array), None if labels is False else labels)
    columns = validate_names(width, columns, "columns")
    return Points.from_fields(array, labels, columns, policies["missing"])


def infer_points(data: Any) -> Points:
    """Convert data that the user has not declared to be points, unless it looks like a table."""
    try:
        if not _is_frame(data):
            array = to_float_array(data)
            _reject_table(array.reshape(len(array), -1))
            return Points(array)
        dataset = _open_frame(data)
        if features := {name: c.numbers for name, c in dataset.table.items() if c.is_feature}:
            texts = (column.texts for column in dataset.table.values() if column.role == Role.TEXT)
            row_names = dataset.index_labels or next(texts, ())
            _reject_table(np.array(list(features.values())).T, row_names, list(features))
        return dataset.select_points()
    except InputError as error:
        if not error.suggestions:
            raise
        # The suggestions are arguments of Points, which the calling function does not take.
        calls = (f"Points(..., {format_arguments(options)})" for options in error.suggestions)
        raise InputError(f"{error.message} Pass {', or '.join(calls)}.") from None


def _reject_table(values: np.ndarray, *names: Sequence[str]) -> None:
    """Raise if `values`, with the `names` of its rows and columns, is a table."""
    if kinds := detect_table_kinds(values, *names):
        class_name = "DistanceTable" if kinds[0] == "distances" else "SimilarityTable"
        advice = f"If it is, pass {class_name}(...); if each row is a point, pass Points(...)."
        raise InputError(f"The data looks like a table of {kinds[0]}. {advice}")


def _open_frame(frame: Any, **choices: Any) -> Dataset:
    """Return the columns of a pandas or polars frame or series, with the arguments of `Points`."""
    if not hasattr(frame, "iloc"):  # polars, whose to_pandas() would need pyarrow.
        frame = frame.to_frame() if hasattr(frame, "to_frame") else frame.lazy().collect()
        frame = pd.DataFrame(frame.to_dict(as_series=False))
    elif frame.ndim == 1:
        frame = frame.to_frame("x" if frame.name is None else frame.name)
    if frame.empty:
        raise InputError("The data is empty. Give at least two rows of numbers.")
    table = name_columns(Column(name, _convert_series(cells)) for name, cells in frame.items())
    for column, dtype in zip(table.values(), frame.dtypes, strict=True):
        if dtype.name == "category" and not dtype.ordered and column.role == Role.NUMERIC:
            column.role = Role.CATEGORICAL
    index = frame.index
    is_named = index.name is not None or index.dtype.kind not in "iu"
    labels = list(map(str, index)) if is_named or _get_axis_names(index) else ()
    rows = SourceRows(frame.copy(), np.arange(len(frame)))
    return Dataset(table, rows, index_labels=labels, has_named_index=is_named, **choices)


def _convert_series(series: pd.Series) -> np.ndarray:
    """Return an array of numbers if that is the type of `series`, and otherwise of text."""
    if series.dtype.kind in "iu" and not series.hasnans:
        return np.array(series.to_numpy())
    if series.dtype.kind in "biufc":  # A complex type is refused.
        return to_float_array(series if series.dtype.kind == "c" else series.astype(float))
    cells = series.astype(object).where(series.notna(), "")
    return np.array([(NumericCell if isinstance(c, float) else str)(c) for c in cells], object)


def unpack_table(
    values: Any, labels: Any, diagonal: str | None, is_similarity: bool, max_points: int
) -> tuple[np.ndarray, tuple[str, ...], float]:
    """Return any form of table as a new square, its labels, and its relative rounding error."""
    own_labels: Any = values.labels if isinstance(values, ProximityTable) else None
    if hasattr(values, "columns") and isinstance(values, Sized):
        values, own_labels = _unpack_table_frame(values)
    labels = own_labels if labels is None else labels
    validate_memory(count_objects(values), max_points, getattr(values, "nbytes", 0))
    label_count = len(labels) if isinstance(labels, Sized) else None
    square = to_square(values, label_count, diagonal, is_similarity)
    validate_size(len(square), max_points)
    tolerance = 1e-5 if getattr(values, "dtype", None) == np.float32 else 1e-9
    return square, validate_names(len(square), labels), tolerance


def _unpack_table_frame(frame: Any) -> tuple[np.ndarray, Sequence[str] | None]:
    """Return a pandas or polars frame's cells, with columns in row order, and its labels."""
    is_pandas = hasattr(frame, "index")
    cells = frame.to_numpy()
    if is_pandas and cells.dtype == object:
        cells = np.where(frame.isna(), np.nan, cells)
    rows = _get_axis_names(frame.index) if is_pandas else None
    columns = _get_axis_names(frame.columns)
    has_extra_column = rows is None and cells.shape[1] == len(cells) + 1
    if has_extra_column and (frame.columns[0] in BLANK_HEADINGS or isinstance(cells[0, 0], str)):
        rows = deduplicate_names(frame[frame.columns[0]])
        cells = cells[:, 1:]
        columns = columns and columns[1:]
    if rows and columns:
        return align_columns(cells, rows, columns)
    return cells, rows or columns


def _get_axis_names(axis: Sequence[object]) -> tuple[str, ...] | None:
    """Return the names on an axis, or None for pandas' default 0, 1, 2..."""
    return None if list(axis) == list(range(len(axis))) else deduplicate_names(axis)


def unpack_objects(objects: Any) -> tuple[list[Any], Iterable[object] | None]:
    """Return the objects of `from_function` as a list, and their own labels if they have any."""
    if isinstance(objects, Mapping):
        return list(objects.values()), list(objects)
    if isinstance(objects, str | set) or not hasattr(objects, "__iter__"):
        raise InputError(f"objects must be a list, dict or DataFrame, got {objects!r:.40}.")
    if hasattr(objects, "to_dicts"):  # polars
        return objects.to_dicts(), None
    if hasattr(objects, "iterrows"):
        return objects.to_dict("records"), _get_axis_names(objects.index)
    items = list(objects)
    return items, items if all(isinstance(item, str) for item in items) else None
