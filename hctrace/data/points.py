"""Points: one row of features for each object."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from numpy.typing import ArrayLike, DTypeLike

from hctrace.data.arrays import convert_polars, is_frame, is_ragged, make_read_only, to_float_array
from hctrace.data.columns import Labels, Selection, select_frame_columns, validate_column_names
from hctrace.data.kinds import detect_table_kind
from hctrace.data.labels import validate_names
from hctrace.data.missing import resolve_missing_values, resolve_summary_rows
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError, format_arguments
from hctrace.formatting.blocks import Paragraph, Table
from hctrace.formatting.document import Displayable, Document
from hctrace.formatting.names import format_names, truncate_label
from hctrace.formatting.numbers import format_count, format_number

MAX_DISPLAY_SIZE = 12


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Points(Selection, Displayable):
    """Labeled, immutable rows of numbers.

    Parameters
    ----------
    values : array-like, or pandas or polars DataFrame
        One row for each object. A flat list is points on a line. The columns of a DataFrame
        are sorted into labels, features and the rest, as `read_points` does.
    labels : sequence, str or False, optional
        A name for each row; by default "1", "2"... With a DataFrame, also the name of the
        column that holds them, or False for none.
    columns : sequence of str, optional
        A name for each column. With a DataFrame, the columns to use.
    missing : {"refuse", "drop", "mean", "median"}
        Whether empty cells raise an error, drop their rows or are filled from their column.
    summary_rows : {"refuse", "drop", "keep"}
        What to do with rows of a DataFrame that are the sum, mean or deviation of other rows.

    Attributes
    ----------
    values : ndarray
        The read-only floats, with a row for each object.
    labels, columns : tuple of str
        The unique names of the rows and of the columns.
    left_out : mapping of str to ndarray
        The columns that take no part in the distances, such as known groups.
    notes : tuple of str
        How the data was read and transformed.
    is_standardized : bool
        Whether the points come from `standardized`.

    Examples
    --------
    >>> points = hctrace.Points([[4, 5], [5, 4]], labels=["a", "b"])
    >>> points.labels, points.columns
    (('a', 'b'), ('x', 'y'))
    """

    def __init__(
        self,
        values: ArrayLike | Selection,
        labels: Labels = None,
        columns: Labels = None,
        *,
        missing: str = "refuse",
        summary_rows: str = "refuse",
    ) -> None:
        selection = resolve_summary_rows(_create_selection(values, labels, columns), summary_rows)
        selection = resolve_missing_values(selection, missing)
        values = make_read_only(np.ascontiguousarray(selection.values))
        left_out = frozendict({name: make_read_only(c) for name, c in selection.left_out.items()})
        super().__init__(**vars(replace(selection, values=values, left_out=left_out)))

    @classmethod
    def from_fields(cls, values: np.ndarray, labels: Any, columns: Any, **fields: Any) -> Points:
        """Create points from their attributes."""
        return cls(Selection(values, labels, columns, **fields))

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype=dtype, copy=copy)

    def standardized(self) -> Points:
        """Return points whose columns have mean 0 and standard deviation 1.

        The variance divides by n, as in scikit-learn. A constant column becomes zeros.

        Examples
        --------
        >>> hctrace.Points([10, 30]).standardized().values.tolist()
        [[-1.0], [1.0]]
        """
        # Dividing by a power of two is exact, and keeps the squares from overflowing.
        scaled = np.ldexp(self.values, -np.frexp(np.abs(self.values).max(axis=0))[1])
        varies = np.ptp(scaled, axis=0) > 4 * np.finfo(float).eps
        values = np.zeros_like(scaled)
        np.divide(scaled - scaled.mean(axis=0), scaled.std(axis=0), out=values, where=varies)
        note = "Each column is standardized to mean 0 and standard deviation 1."
        if constant_columns := np.array(self.columns)[~varies].tolist():
            note += f" Constant, so now 0: {format_names(constant_columns)}."
        return self._replace_fields(note, values=values, is_standardized=True)

    def select(self, columns: str | Sequence[str]) -> Points:
        """Return points with only some of the columns. The others move to `left_out`.

        Parameters
        ----------
        columns : str or sequence of str
            The names of the columns to keep, in order.

        Examples
        --------
        >>> hctrace.Points([[4, 5], [6, 7]]).select("y").values.tolist()
        [[5.0], [7.0]]
        """
        chosen = validate_column_names(columns, self.columns)
        cells = dict(zip(self.columns, self.values.T, strict=True))
        values = np.column_stack([cells.pop(name) for name in chosen])
        note, left_out = f"Narrowed to {format_names(chosen)}.", {**self.left_out, **cells}
        return self._replace_fields(note, values=values, columns=chosen, left_out=left_out)

    def to_frame(self) -> pd.DataFrame:
        """Return the values as a new DataFrame, indexed by the labels.

        Examples
        --------
        >>> hctrace.Points([4, 6], ["a", "b"]).to_frame().to_dict()
        {'x': {'a': 4.0, 'b': 6.0}}
        """
        return pd.DataFrame(self.values, list(self.labels), list(self.columns), copy=True)

    def to_document(self) -> Document:
        """Return what a notebook displays: the size, the first rows and the notes.

        Examples
        --------
        >>> hctrace.Points([4, 6]).to_document().blocks[0].text
        '2 points in 1 column.'
        """
        row_count, column_count = self.values.shape
        shown_rows = row_count if row_count <= MAX_DISPLAY_SIZE else 5
        shown_columns = column_count if column_count <= MAX_DISPLAY_SIZE else 8
        rows = [
            [truncate_label(label), *map(format_number, row[:shown_columns])]
            for label, row in zip(self.labels[:shown_rows], self.values, strict=False)
        ]
        size = f"{format_count(row_count, 'point')} in {format_count(column_count, 'column')}."
        header = ["", *map(truncate_label, self.columns[:shown_columns])]
        columns = f" and {shown_columns} columns" if shown_columns < column_count else ""
        hint = f"Showing the first {shown_rows} rows{columns}; to_frame() has them all."
        notes = (hint, *self.notes) if columns or shown_rows < row_count else self.notes
        paragraphs = [Paragraph(note, muted=True) for note in notes]
        return Document([Paragraph(size), Table(header, rows), *paragraphs])

    def _replace_fields(self, note: str, **fields: Any) -> Points:
        """Return a copy with some fields replaced and one more note."""
        fields["notes"] = tuple(dict.fromkeys([*self.notes, note]))
        return Points(Selection(**vars(self) | fields))


def _create_selection(values: Any, labels: Labels = None, columns: Labels = None) -> Selection:
    """Convert any accepted form of `values`."""
    if type(values) is Selection:
        return values
    values = convert_polars(values)
    if is_frame(values):
        return select_frame_columns(values, labels, columns)
    if is_ragged(values):
        index = next(index for index, row in enumerate(values) if len(row) != len(values[0]))
        raise InputError(
            f"Row {index + 1} has {len(values[index])} values but row 1 has {len(values[0])}. Give "
            "every point the same number, or pass a triangle of distances as DistanceTable(...)."
        )
    if isinstance(values, Points):
        labels = values.labels if labels is None else labels
        columns = values.columns if columns is None else columns
    elif labels is None and hasattr(values, "iloc"):
        frame = values.to_frame("x" if values.name is None else values.name)
        return select_frame_columns(frame, None, None)
    array = to_float_array(values)
    array = array.reshape(len(array), -1)
    row_count, width = array.shape
    if columns is None:
        columns = ["x", "y"][:width] if width <= 2 else [f"x{j + 1}" for j in range(width)]
    row_names = validate_names(row_count, None if labels is False else labels)
    return Selection(array, row_names, validate_names(width, columns, "columns"))


def coerce_data[Kind: Points | ProximityTable](data: Kind | ArrayLike) -> Kind | Points:
    """Pass `Points` or a table through, and convert anything else to points."""
    result = data if isinstance(data, Points | ProximityTable) else _infer_points(data)
    if len(result) < 2:
        raise InputError("There is only one object. Clustering needs at least two.")
    return result  # type: ignore[return-value]


def _infer_points(data: object) -> Points:
    """Convert data that the user has not declared to be points."""
    try:
        selection = _create_selection(data)
        if kind := detect_table_kind(selection.values, selection.labels, selection.columns):
            class_name = "DistanceTable" if kind == "distances" else "SimilarityTable"
            raise InputError(
                f"The data looks like a table of {kind}. If it is, pass {class_name}(...); "
                "if each row is a point, pass Points(...)."
            )
        return Points(selection)
    except InputError as error:
        if not error.suggestions:
            raise
        # The suggestions are arguments of Points, which the calling function does not take.
        calls = (f"Points(..., {format_arguments(options)})" for options in error.suggestions)
        raise InputError(f"{error.message} Pass {', or '.join(calls)}.") from None
