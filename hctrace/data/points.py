"""Points: one row of features for each object."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from numpy.typing import ArrayLike, DTypeLike

from hctrace.data.arrays import make_read_only, validate_column_names
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError
from hctrace.formatting.blocks import Paragraph, Table
from hctrace.formatting.document import Displayable, Document
from hctrace.formatting.names import format_names, truncate_label
from hctrace.formatting.numbers import format_count, format_number
from hctrace.validation import validate_choice
lazy from hctrace.readers.frames import convert_points, infer_points

MAX_DISPLAY_SIZE = 12
MISSING_POLICIES = ("refuse", "drop", "mean", "median")

type Labels = str | bool | Iterable[object] | None


@dataclass(frozen=True)
class SourceRows:
    """The user's rows as given, so that cluster numbers can be saved beside them."""

    rows: Any  # a DataFrame, the lines of a text file or the rows of a sheet
    indices: np.ndarray  # the index in `rows` of each point
    separator: str = ","  # "" for a sheet
    headings: Sequence[str] = ()  # of a file

    def to_frame(self) -> pd.DataFrame:
        """Return the rows as a new DataFrame."""
        rows = self.rows
        if not self.headings:
            return rows.copy()
        if self.separator:
            rows = csv.reader(rows, delimiter=self.separator, skipinitialspace=True)
        width = len(self.headings)
        padded = [row[:width] + [""] * (width - len(row)) for row in rows]
        return pd.DataFrame(padded, columns=self.headings, dtype=object)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Points(Displayable):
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

    values: np.ndarray
    labels: tuple[str, ...]
    columns: tuple[str, ...]
    left_out: Mapping[str, np.ndarray] = frozendict()
    notes: tuple[str, ...] = ()
    source_rows: SourceRows | None = None
    is_standardized: bool = False

    def __init__(
        self,
        values: ArrayLike,
        labels: Labels = None,
        columns: Labels = None,
        *,
        missing: str = "refuse",
        summary_rows: str = "refuse",
    ) -> None:
        policies = {"missing": missing, "summary_rows": summary_rows}
        vars(self).update(vars(convert_points(values, labels, columns, **policies)))

    @classmethod
    def from_fields(
        cls,
        values: np.ndarray,
        labels: tuple[str, ...],
        columns: tuple[str, ...],
        missing: str = "refuse",
        summary_indices: Sequence[int] = (),
        **fields: Any,
    ) -> Points:
        """Create points from their attributes, less the rows at `summary_indices`."""
        points = cls.__new__(cls)
        vars(points).update(values=values, labels=labels, columns=columns, **fields)
        if summary_indices:
            points = points._drop_rows(summary_indices, "summarizing other rows")
        return points._copy_with()._resolve_missing_values(missing)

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
        return self._copy_with(note, values=values, is_standardized=True)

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
        left_out = {**self.left_out, **cells}
        note = f"Narrowed to {format_names(chosen)}."
        return self._copy_with(note, values=values, columns=chosen, left_out=left_out)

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

    def _copy_with(self, *new_notes: str, **fields: Any) -> Points:
        """Return a copy with some fields replaced and more notes. Its arrays become read-only."""
        points = Points.__new__(Points)
        vars(points).update(vars(self) | fields)
        vars(points).update(
            values=make_read_only(np.ascontiguousarray(points.values)),
            left_out=frozendict({name: make_read_only(c) for name, c in points.left_out.items()}),
            notes=tuple(dict.fromkeys([*points.notes, *new_notes])),
        )
        return points

    def _drop_rows(self, indices: Sequence[int], reason: str) -> Points:
        """Return a copy without the rows at `indices`."""
        kept = np.delete(np.arange(len(self)), indices)
        names = format_names([self.labels[index] for index in indices])
        source_rows = self.source_rows
        return self._copy_with(
            f"Dropped {format_count(len(indices), 'row')} {reason}: {names}.",
            values=self.values[kept],
            labels=tuple(self.labels[index] for index in kept),
            left_out={name: cells[kept] for name, cells in self.left_out.items()},
            source_rows=source_rows and replace(source_rows, indices=source_rows.indices[kept]),
        )

    def _resolve_missing_values(self, missing: str) -> Points:
        """Return points with a finite number in every cell, by the policy `missing`."""
        policy = validate_choice(missing, MISSING_POLICIES, "choice for missing")
        if np.isfinite(self.values).all():
            return self
        if (is_infinite := np.isinf(self.values)).any():
            raise InputError(f"{locate_cell(self, is_infinite)} is infinite. Correct or remove it.")
        is_missing = np.isnan(self.values)
        indices = np.flatnonzero(is_missing.any(axis=1)).tolist()
        # An empty column rules out every policy, and a gap in every row rules out "drop".
        policies = [] if is_missing.all(axis=0).any() else ["drop", "mean", "median"]
        policies = policies if len(indices) < len(self) else policies[1:]
        if policy not in policies:
            suggestions: list[Any] = [{"missing": name} for name in policies if name != "median"]
            filled = np.array(self.columns)[is_missing.mean(axis=0) <= 0.5].tolist()
            if self.source_rows and 0 < len(filled) < len(self.columns):
                suggestions.insert(0, {"columns": filled})
            count = f" ({len(indices):,} of {len(self):,} rows have empty cells)"
            problem = f"is empty or NaN{count if indices[1:] else ''}"
            raise InputError(f"{locate_cell(self, is_missing)} {problem}.", suggestions)
        if policy == "drop":
            return self._drop_rows(indices, "with empty cells")
        names = format_names([self.labels[index] for index in indices])
        compute_center: Any = np.nanmean if policy == "mean" else np.nanmedian
        return self._copy_with(
            f"Filled empty cells with the column's {policy} in "
            f"{format_count(len(indices), 'row')}: {names}.",
            values=np.where(is_missing, compute_center(self.values, axis=0), self.values),
        )


def locate_cell(points: Points, mask: np.ndarray) -> str:
    """Return `Row "a", column "x"` for the first cell that is true in `mask`."""
    row, column = np.argwhere(mask)[0]
    return f'Row "{points.labels[row]}", column "{points.columns[column]}"'


def coerce_data[Kind: Points | ProximityTable](data: Kind | ArrayLike) -> Kind | Points:
    """Pass `Points` or a table through, and convert anything else to points."""
    result = data if isinstance(data, Points | ProximityTable) else infer_points(data)
    if len(result) < 2:
        raise InputError("There is only one object. Clustering needs at least two.")
    return result  # type: ignore[return-value]
