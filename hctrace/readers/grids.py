"""Finds the names and entries of a table that is written as a square or a triangle."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from hctrace.data.arrays import deduplicate_names, validate_column_names
from hctrace.data.square import to_square
from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.readers.body import HEADER_SUGGESTIONS, Body
from hctrace.readers.columns import Column
from hctrace.readers.numerals import is_text
from hctrace.readers.text_files import trim_row

EXPORT_ADVICE = "If a program printed this table, export it as a CSV file instead."
MAX_LEADING_COLUMNS = 4


@dataclass(frozen=True)
class Grid:
    """The entries of a table where the file has them, and the names of the rows and columns."""

    columns: list[Column]
    indices: list[int]  # Of the rows, in the file's `Cells`.
    labels: Sequence[str]
    names: Sequence[str]
    name_indices: tuple[int | None, ...]  # Of the rows outside the body that gave names.
    left_out: Sequence[str]

    @property
    def values(self) -> np.ndarray:
        """The entries under either decimal mark, with NaN for any other cell."""
        return _stack_numbers(self.columns, len(self.indices))


def _stack_numbers(columns: Sequence[Column], row_count: int) -> np.ndarray:
    return np.array([column.numbers for column in columns]).reshape(-1, row_count).T


def find_grid(body: Body, header: bool | None, labels: str | bool | None) -> Grid:
    """Separate the entries in `body` from the names, which may be words or integers."""
    cells = body.cells
    columns = [Column("", column) for column in body.columns]
    names = trim_row(body.header)
    leading = columns[:MAX_LEADING_COLUMNS]
    named = [j for j, c in enumerate(leading) if c.has_text_cells and _is_mostly_text(c.texts)]
    headings = [*names, *[""] * len(leading)][: len(leading)]
    headings = [heading or f"column {j + 1}" for j, heading in enumerate(headings)]
    if isinstance(labels, str):
        named = [headings.index(validate_column_names(labels, headings)[0])]
    label_index = max(named, key=lambda j: len(set(columns[j].texts) & set(names)), default=None)
    start = named[-1] + 1 if named else 0
    if not named and (names or not columns[0].has_numbers):  # Skip an empty margin.
        top_row = names or trim_row(cells.get_row(body.indices[0]))
        while start + 1 < len(top_row) > 1 + start and not (
            top_row[start] or any(columns[start].texts)
        ):
            start += 1
        start = start if names else 0
    left_out = [headings[j] for j in range(start) if j != label_index and any(columns[j].texts)]

    top, left = _find_numeric_names(
        columns[start:], False if names else header, False if named else labels
    )
    if top:
        names = trim_row(cells.get_row(body.indices[0]))
    row_names = [] if label_index is None else columns[label_index].texts[top:]
    if left:
        row_names = columns[start].texts[top:]
    elif cells.separator == " " and len(set(row_names)) == 1 < len(row_names):  # Site 1, Site 2...
        row_names = [
            f"{row_names[0]} {text}" for text in columns[min(start, len(columns) - 1)].texts
        ]
        left = 1
    entries = [Column("", column.cells[top:]) for column in columns[start + left :]]
    indices = body.indices[top:]

    if cells.separator == " " and any(" " in name for name in row_names):
        known_names = "|".join(map(re.escape, sorted(row_names, key=len, reverse=True)))
        names = re.findall(rf"(?:{known_names})(?!\S)|\S+", " ".join(names))
    if names and (not names[0] or len(names) > max(len(indices), len(entries))) and start + left:
        names = names[start + left :]
    # Words that name no row, and are too few or too many for the columns, are a title.
    is_shared = bool(set(map(normalize_name, names)) & set(map(normalize_name, row_names)))
    is_title = (cells.separator == " " and row_names) or len(names) - len(indices) not in (0, 1)
    if names and not is_shared and not top and is_title and len(names) != len(entries):
        names = []
    if left and names and not is_shared and not any(map(is_text, row_names)):
        row_names = []  # They only number the rows.
    name_indices: tuple[int | None, ...] = (body.header_index,) if names else ()
    return Grid(entries, indices, row_names, names, name_indices, left_out)


def _is_mostly_text(cells: list[str]) -> bool:
    return 2 * sum(map(is_text, cells)) > len(cells)


def _find_numeric_names(
    columns: list[Column], header: bool | None, labels: str | bool | None
) -> tuple[int, int]:
    """Return how many rows at the top and columns at the left, 0 or 1 each, hold numeric names.

    They hold names only if the numbers make no table otherwise, or the corner is not a number.
    """
    if not columns or len(columns[0].cells) < 2:
        return 0, 0
    values = _stack_numbers(columns, len(columns[0].cells))
    first_row, first_column = values[0], values[:, 0]
    if np.isnan(values[0, 0]) and _are_keys(first_row[1:]) and _are_keys(first_column[1:]):
        is_diagonal_blank = np.isnan(values.diagonal()).all() and not is_text(columns[0].texts[0])
        if header is None and is_diagonal_blank and labels is None:
            raise InputError("The first row could be a header or entries.", HEADER_SUGGESTIONS)
        if header is not False and labels is None:
            return 1, 1
    tops = [0, 1] if header is None else [int(header)]
    readings = [
        (top, left)
        for left, top in product([0, 1] if labels is None else [0], tops)
        if (not top or header or _are_keys(first_row[~np.isnan(first_row)]))
        and (not left or _are_keys(first_column[top:]))
        and has_table_shape(values[top:, left:])
    ]
    counts_up = len(values) > 2 and first_column[0] in (0, 1) and (np.diff(first_column) == 1).all()
    if counts_up and {(0, 0), (0, 1)} <= set(readings) and not has_diagonal(trim_entries(values)):
        message = "The first column counts up, so it may number the rows."
        raise InputError(message, [{"labels": "column 1"}, {"labels": False}])
    return readings[0] if readings else (tops[0], 0)


def _are_keys(numbers: np.ndarray) -> bool:
    """Return whether `numbers` are one or more distinct integers."""
    return len(numbers) > 0 and Column("", numbers).is_key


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
    size = len(values)
    if values.shape == (size, size) and (~np.isnan(values) | np.eye(size, dtype=bool)).all():
        return True
    return values.size > 0 and is_triangle(trim_entries(values))


def has_diagonal(rows: Sequence[np.ndarray]) -> bool:
    """Return whether the long edge of a triangle is mostly zero, or mostly its largest value."""
    if not all(map(len, rows)):
        return False
    edge = np.array([row[-1 if len(rows[0]) == 1 else 0] for row in rows])
    entries = np.concatenate(rows)
    is_largest = np.mean(edge == np.nanmax(entries)) > 0.5 and np.nanmin(entries) < edge.max()
    return bool(np.mean(edge == 0) > 0.5 or is_largest)


def arrange_grid(
    body: Body, grid: Grid, values: np.ndarray, diagonal: str | None
) -> tuple[np.ndarray, Sequence[str] | None, tuple[int | None, ...]]:
    """Return the square of `values`, its labels if any, and the rows that gave names."""
    cells = body.cells
    if "" in grid.labels:
        unnamed = [i for i, label in zip(grid.indices, grid.labels, strict=True) if not label]
        message = f"Line {cells.line_numbers[unnamed[0]]} has no name."
        raise InputError(message, [cells.suggest_skipping(unnamed)])
    labels, names = deduplicate_names(grid.labels), deduplicate_names(grid.names)
    if names and values.shape[1] > len(names):
        width = values.shape[1]
        raise InputError(f"A row has {width} entries for {len(names)} names. {EXPORT_ADVICE}")
    rows = trim_entries(values)
    is_triangular = is_triangle(rows)
    includes_diagonal = is_triangular and has_diagonal(rows)
    # Only a triangle without its diagonal may lack a row or a column. Otherwise one is a total.
    has_extra_name = labels and names and (set(names) < set(labels) or set(labels) < set(names))
    if has_extra_name and (includes_diagonal or not is_triangular):
        extra = [i for i, label in zip(grid.indices, labels, strict=True) if label not in names]
        message = f"{format_names(sorted({*labels} ^ {*names}))} must name both a row and a column."
        raise InputError(message, [cells.suggest_skipping(extra)] if extra else [])
    starts = {
        np.isnan(row).argmin() for row, entries in zip(values, rows, strict=True) if len(entries)
    }
    is_left_aligned = len(rows[0]) > len(rows[-1]) and len(starts) == 1
    if labels and names and not (is_triangular and is_left_aligned):
        padding = np.full((len(values), len(names) - values.shape[1]), np.nan)
        return *align_columns(np.hstack([values, padding]), labels, names), grid.name_indices
    if not is_triangular:
        return values, labels or names or None, grid.name_indices

    name_indices = grid.name_indices
    above = grid.indices[0] - 1
    may_lack_first_name = len(rows[0]) == 1 and not includes_diagonal and diagonal != "ignore"
    if labels and names:
        labels = _merge_axis_names(labels, names)
    elif labels and may_lack_first_name and above >= (body.declared_count is not None):
        # The first row has no entries, so its name has a line to itself.
        labels = deduplicate_names([" ".join(cells.get_row(above)).strip(), *labels])
        name_indices = (above,)
    labels = labels or names
    if labels:
        includes_diagonal = len(labels) == len(rows)
    diagonal = diagonal or ("ignore" if includes_diagonal else "absent")
    return to_square(rows, None, diagonal), labels or None, name_indices


def normalize_name(name: str) -> str:
    """Ignore case, and R's habit of writing the column for `Red elm` as `Red.elm`."""
    return name.casefold().replace(".", " ")


def align_columns(
    cells: np.ndarray, rows: Sequence[str], columns: Sequence[str]
) -> tuple[np.ndarray, Sequence[str]]:
    """Reorder or pad `cells` so that columns match rows. Return the cells and their labels."""
    if set(rows) == set(columns):
        index_of = {name: index for index, name in enumerate(columns)}
        return cells if rows == columns else cells[:, [index_of[name] for name in rows]], rows
    if list(map(normalize_name, rows)) == list(map(normalize_name, columns)):
        return cells, rows
    names = _merge_axis_names(rows, columns)
    top, left = names.index(rows[0]), names.index(columns[0])
    square = np.full((len(names), len(names)), np.nan, np.result_type(cells, float))
    square[top : top + len(rows), left : left + len(columns)] = cells
    return square, names


def _merge_axis_names(rows: Sequence[str], columns: Sequence[str]) -> tuple[str, ...]:
    """Return all the names of a triangle, which may lack its first or last row and column."""
    for first, second in ((columns, rows), (rows, columns)):
        names = tuple(dict.fromkeys([*first, *second]))
        if tuple(first) in (names, names[:-1]) and tuple(second) in (names, names[1:]):
            return names
    only_rows, only_columns = sorted({*rows} - {*columns}), sorted({*columns} - {*rows})
    raise InputError(
        "The rows and columns of a table must name the same objects, in one order. "
        f"Only in the rows: {format_names(only_rows, 4) or 'none'}. "
        f"Only in the columns: {format_names(only_columns, 4) or 'none'}. {EXPORT_ADVICE}"
    )
