"""Finds the names and entries of a table that is written as a square or a triangle."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from hctrace.data.arrays import deduplicate_names, validate_column_names
from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.readers.body import HEADER_SUGGESTIONS, Body
from hctrace.readers.cells import trim_row
from hctrace.readers.columns import EXPORT_ADVICE, Column
from hctrace.readers.numerals import is_text
from hctrace.readers.triangles import (
    has_diagonal_edge,
    has_table_shape,
    is_triangle,
    to_square,
    trim_entries,
)

MAX_LEADING_COLUMNS = 4


class Grid(NamedTuple):
    """The entries of a table where the file has them, and the names of the rows and columns."""

    body: Body
    columns: list[Column]
    labels: Sequence[str]
    names: Sequence[str]
    left_out: Sequence[str]


def stack_numbers(columns: Sequence[Column]) -> np.ndarray:
    """Return the entries under either decimal mark, with NaN for any other cell."""
    return np.array([column.numbers for column in columns], ndmin=2).T


def find_grid(body: Body, header: bool | None, labels: str | bool | None) -> Grid:
    """Separate the entries in `body` from the names, which may be words or integers."""
    if len(body.header) == len(body.columns) and _is_mostly_text(Column("", body.columns[-1])):
        *others, last = body.columns  # Names or remarks after the entries move before them.
        body = replace(body, columns=[last, *others], header=[body.header[-1], *body.header[:-1]])
    columns = [Column("", cells) for cells in body.columns]
    names = trim_row(body.header)
    leading = columns[:MAX_LEADING_COLUMNS]
    headings = [(names[j : j + 1] or [""])[0] or f"column {j + 1}" for j in range(len(leading))]
    named = [j for j, column in enumerate(leading) if _is_mostly_text(column)]
    if isinstance(labels, str):
        named = [headings.index(validate_column_names(labels, headings)[0])]
    # The entries follow the columns of text, or an empty margin.
    is_margin = [not any(c.texts + names[j : j + 1]) for j, c in enumerate(leading)]
    start = named[-1] + 1 if named else [*is_margin, False].index(False)
    if start == len(columns):
        raise InputError(f"The file holds no numbers. Check the separator.{EXPORT_ADVICE}")
    top, left = _find_numeric_names(
        columns[start:], False if names else header, bool(named) or labels is False
    )
    if top:
        body = body.promote_first_row()
        columns = [Column("", cells) for cells in body.columns]
        names = trim_row(body.header)
    best = max(named, key=lambda j: len(set(columns[j].texts) & set(names)), default=None)
    left_out = [headings[j] for j in range(start) if j != best and any(columns[j].texts)]
    row_names = columns[start].texts if left else [] if best is None else columns[best].texts
    if body.cells.separator == " " and len(set(row_names)) == 1 < len(row_names):  # Site 1, Site 2
        row_names = [f"{row_names[0]} {text}" for text in columns[start].texts]
        left = 1
    start += left
    entry_count = len(columns) - start
    if body.cells.separator == " " and any(" " in name for name in row_names):
        known_names = "|".join(map(re.escape, sorted(row_names, key=len, reverse=True)))
        names = re.findall(rf"(?:{known_names})(?!\S)|\S+", " ".join(names))
    if names and (not names[0] or len(names) > max(len(body.indices), entry_count)):
        names = names[start:]  # Remove the corner.
    if set(map(_normalize_name, names)).isdisjoint(map(_normalize_name, row_names)):
        is_words = body.cells.separator == " " and row_names
        if len(names) != entry_count and (is_words or len(names) - len(body.indices) not in (0, 1)):
            body = replace(body, header_index=body.header_index if top else None)  # A title.
            names = []
        elif left and names:  # The first column only numbers the rows.
            row_names = []
    return Grid(body, columns[start:], row_names, names, left_out)


def _is_mostly_text(column: Column) -> bool:
    return column.has_text_cells and 2 * sum(map(is_text, column.texts)) > len(column.cells)


def _find_numeric_names(
    columns: list[Column], header: bool | None, has_labels: bool
) -> tuple[int, int]:
    """Return how many rows at the top and columns at the left, 0 or 1 each, hold numeric names.

    Integers are names if the corner is not a number, or if the numbers make no table otherwise.
    """
    values = stack_numbers(columns)
    is_key_row = Column("", values[0][~np.isnan(values[0])]).is_key
    is_key_column = [not has_labels and Column("", values[top:, 0]).is_key for top in (0, 1)]
    if header is not False and np.isnan(values[0, 0]) and is_key_row and is_key_column[1]:
        if header is None and np.isnan(values.diagonal()).all() and not columns[0].texts[0]:
            raise InputError("The first row could be a header or entries.", HEADER_SUGGESTIONS)
        return 1, 1
    tops = [int(header)] if header is not None else [0, 1] if is_key_row else [0]
    readings = [(top, 0) for top in tops] + [(top, 1) for top in tops if is_key_column[top]]
    valid = [(top, left) for top, left in readings if has_table_shape(values[top:, left:])]
    counts_up = values[0, 0] <= 1 and len(values) > 2 and (np.diff(values[:, 0]) == 1).all()
    if counts_up and {(0, 0), (0, 1)} <= set(valid) and not has_diagonal_edge(trim_entries(values)):
        message = "The first column counts up, so it may number the rows."
        raise InputError(message, [{"labels": "column 1"}, {"labels": False}])
    return (valid or readings)[0]


def arrange_grid(grid: Grid, values: np.ndarray, diagonal: str | None) -> tuple[np.ndarray, Grid]:
    """Return the square of `values`, and `grid` with the labels of that square."""
    body = grid.body
    labels, names = map(deduplicate_names, (grid.labels, grid.names))
    rows = trim_entries(values)
    is_triangular = is_triangle(rows)
    has_diagonal = diagonal == "ignore" if diagonal else is_triangular and has_diagonal_edge(rows)
    if names and (width := values.shape[1]) > len(names):
        raise InputError(f"A row has {width} entries for {len(names)} names.{EXPORT_ADVICE}")
    # Only a triangle without its diagonal may lack a row or a column. Otherwise one is a total.
    has_extra_name = labels and names and (set(names) < set(labels) or set(labels) < set(names))
    if "" in labels or (has_extra_name and (has_diagonal or not is_triangular)):
        known = set(names or labels) - {""}
        extra = [body.indices[i] for i, label in enumerate(grid.labels) if label not in known]
        message = f"{format_names(sorted(known ^ set(labels)))} must name both a row and a column."
        raise InputError(message, [body.cells.suggest_skipping(extra)] if extra else [])
    starts = {np.isnan(row).argmin() for row in values if not np.isnan(row).all()}
    is_left_aligned = is_triangular and len(rows[0]) > len(rows[-1]) and len(starts) == 1
    if labels and names and not is_left_aligned:
        padding = np.full((len(values), len(names) - values.shape[1]), np.nan)
        square, aligned = align_columns(np.hstack([values, padding]), labels, names)
        return square, grid._replace(labels=aligned)
    above = body.indices[0] - 1
    may_lack_first_name = is_triangular and len(rows[0]) == 1 and not has_diagonal
    if labels and names:
        labels = _merge_axis_names(labels, names)
    elif labels and may_lack_first_name and above >= (body.declared_count is not None):
        # The first row has no entries, so its name has a line to itself.
        labels = deduplicate_names([" ".join(body.cells.get_row(above)).strip(), *labels])
        body = replace(body, header_index=above)
    if labels := labels or names:
        has_diagonal = len(labels) == len(rows)
    if is_triangular:
        values = to_square(rows, len(rows), diagonal or (None if has_diagonal else "absent"))
    if diagonal == "absent" and len(labels) == len(rows) < len(values):
        is_first_unnamed = (len(rows[0]) == 1) == bool(grid.labels)
        labels = ("unnamed", *labels) if is_first_unnamed else (*labels, "unnamed")
    return values, grid._replace(body=body, labels=labels)


def _normalize_name(name: str) -> str:
    """Ignore case, Unicode composition, and that R writes `Red elm` as `Red.elm`."""
    return normalize("NFC", name).casefold().replace(".", " ")


def align_columns(
    cells: np.ndarray, rows: Sequence[str], columns: Sequence[str]
) -> tuple[np.ndarray, Sequence[str]]:
    """Reorder or pad `cells` so that columns match rows. Return the cells and their labels."""
    if set(rows) == set(columns):
        index_of = {name: index for index, name in enumerate(columns)}
        return cells if rows == columns else cells[:, [index_of[name] for name in rows]], rows
    if list(map(_normalize_name, rows)) == list(map(_normalize_name, columns)):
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
        f"Only in the columns: {format_names(only_columns, 4) or 'none'}.{EXPORT_ADVICE}"
    )
