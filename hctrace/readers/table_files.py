"""Reads the body of a file as a table, and recognizes a table that is read as points."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hctrace.data.square import DIAGONAL_SUGGESTIONS
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.readers import grids
from hctrace.readers.body import Body
from hctrace.readers.columns import Column
from hctrace.readers.kinds import (
    TABLE_KINDS,
    DataKindError,
    detect_table_kinds,
    get_diagonal_kinds,
    get_heading_kinds,
)
from hctrace.readers.numerals import infer_decimal_mark
from hctrace.readers.pairs import find_pairs

DIAGONAL_MARKS = frozenset("xX×*")


def detect_table(body: Body, header: bool | None) -> tuple[str, tuple[str, ...]]:
    """Return a description of the table in `body` and its possible kinds, which are () for points.

    Every reader asks this function, so no two of them send a file to each other.
    """
    pairs = find_pairs(body, allows_numbers=False)  # Pairs of integers may be points on a grid.
    if pairs and pairs.is_mostly_complete:
        return "list of pairs with their", _get_title_kinds(body, ())
    row_count, width = len(body.indices), len(body.columns)
    if row_count > 2 * width or width > 2 * row_count + grids.MAX_LEADING_COLUMNS:
        return "", ()
    grid = grids.find_grid(body, header, False)
    if not grids.has_table_shape(grid.values):
        grid = grids.find_grid(body, header, None)
    values = grid.values
    rows = grids.trim_entries(values)
    if len(rows) > 2 and grids.is_triangle(rows):
        if not grids.has_diagonal(rows):
            return "table of", _get_title_kinds(body, grid.names)
        return "table of", get_diagonal_kinds(grids.to_square(rows, None, "ignore"))
    is_too_small = len(rows) < 3 and not (grid.labels and grid.names)
    return "table of", () if is_too_small else detect_table_kinds(values, grid.labels, grid.names)


def _get_title_kinds(body: Body, names: Sequence[str]) -> tuple[str, ...]:
    """Return the kinds that the last cell of the first line allows, unless it names an object."""
    heading = body.cells.get_row(0)[body.cells.widths[0] - 1].strip()
    return TABLE_KINDS if heading in names or body.indices[0] == 0 else get_heading_kinds(heading)


def read_table[Table: ProximityTable](
    table_class: type[Table],
    body: Body,
    header: bool | None,
    labels: str | bool | None,
    value_column: str | None,
    **options: Any,
) -> Table:
    """Read `body` as a `table_class`, unless it is of another kind. `options` are its arguments."""
    diagonal = options["diagonal"]
    names: Sequence[str] | None
    suggestions = DIAGONAL_SUGGESTIONS[:1]
    if pairs := find_pairs(body, allows_numbers=labels is None):
        row_names = list(map(" ".join, pairs.pairs))
        values = _parse_entries(body, [pairs.choose_column(value_column)], row_names)
        square = pairs.to_square(values[:, 0])
        names = pairs.labels
        notes = body.describe_reading(body.header_index)
    else:
        grid = grids.find_grid(body, header, labels)
        is_square = len(grid.columns) == len(grid.indices) and not (grid.labels and grid.names)
        has_shared_names = set(grid.labels) & set(grid.names)
        is_table = is_square or has_shared_names or grids.has_table_shape(grid.values)
        if not is_table and not detect_table(body, header)[1]:
            size = f"{len(grid.indices):,} rows of {len(grid.columns):,} values"
            raise DataKindError(f"The file has {size}, so it is no table. {grids.EXPORT_ADVICE}")
        values = _parse_entries(body, grid.columns, grid.labels)
        square, names, name_indices = grids.arrange_grid(body, grid, values, diagonal)
        notes = body.describe_reading(*name_indices)
        notes += (f"Left out: {format_names(grid.left_out)}.",) if grid.left_out else ()
        if not names and np.isnan(values).any() and grids.is_triangle(grids.trim_entries(values)):
            suggestions = DIAGONAL_SUGGESTIONS
    if square.shape[0] != square.shape[1]:
        raise InputError(f"The table has {len(square):,} rows but {square.shape[1]:,} columns.")
    if body.declared_count not in (None, len(square)):
        count = body.declared_count
        raise InputError(f"The first line declares {count} objects, but {len(square)} follow.")

    kind = "similarities" if table_class.is_similarity else "distances"
    if np.isnan(square.diagonal()).all():
        if kind not in (kinds := _get_title_kinds(body, names or ())):
            message = f"The heading on line {body.cells.line_numbers[0]} describes {kinds[0]}."
            raise DataKindError(message, [body.cells.suggest_skipping([0])], kinds)
    elif diagonal != "ignore" and kind not in (kinds := get_diagonal_kinds(square)):
        message = f"The diagonal is that of a table of {kinds[0]}."
        raise DataKindError(message, suggestions, kinds)
    # The square is final: its labels and diagonal keep the constructor from reshaping it.
    options["diagonal"] = None if diagonal == "absent" else diagonal
    return table_class(square, names or range(1, len(square) + 1), notes=notes, **options)


def _parse_entries(body: Body, columns: list[Column], row_names: Sequence[str]) -> np.ndarray:
    """Return `columns` as a matrix with NaN for empty cells, or raise for a cell of text."""
    if not columns:
        raise InputError(f"The file holds no numbers. Check the separator. {grids.EXPORT_ADVICE}")
    text_columns = (column.cells for column in columns if column.has_text_cells)
    mark = body.decimal_mark or infer_decimal_mark(text_columns, body.cells.separator) or "."
    parsed = [column.parse_cells(mark) for column in columns]
    for index, (column, (_, text_rows)) in enumerate(zip(columns, parsed, strict=True)):
        for row in text_rows:
            if column.texts[row] not in DIAGONAL_MARKS:
                entry = f'Row "{row_names[row] if row_names else row + 1}", entry {index + 1}'
                cell = format_names([column.texts[row]])
                raise InputError(f"{entry} is {cell}, not a number. {grids.EXPORT_ADVICE}")
    return np.array([numbers for numbers, _ in parsed]).T
