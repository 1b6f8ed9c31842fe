"""Reads the body of a file as a grid or a list of pairs, and recognizes either."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np

from hctrace.data.arrays import validate_column_names, validate_names
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.readers import grids, kinds, triangles
from hctrace.readers.body import Body
from hctrace.readers.columns import EXPORT_ADVICE, Column, name_columns, parse_columns
from hctrace.readers.numerals import is_text

type Pairs = list[tuple[str, str]]


def detect_table(body: Body, header: bool | None) -> kinds.DataKindError | None:
    """Return the error for reading `body` as points, if it is a table.

    Every reader asks this function, so no two of them send a file to each other.
    """
    found: tuple[str, ...] = ()
    row_count = len(body.indices)
    width = len(body.columns)
    if pairs := _find_pairs(body, allows_numbers=False):  # Integers may be points on a grid.
        found = _get_kinds(body, np.empty((0, 0)), ())
    elif 1 < row_count <= 2 * width <= 4 * (row_count + grids.MAX_LEADING_COLUMNS):
        try:
            grid = grids.find_grid(body, header, None)
            values = grids.stack_numbers(grid.columns)
            if len(values) > 2 or (grid.labels and grid.names):
                found = kinds.detect_table_kinds(values, grid.labels, grid.names)
            if len(values) > 2 and triangles.is_triangle(triangles.trim_entries(values)):
                square, grid = grids.arrange_grid(grid, values, None)
                found = _get_kinds(body, square, grid.labels)
        except InputError as error:  # With suggestions, it is a table in more than one way.
            found = found or (kinds.TABLE_KINDS if error.suggestions else ())
    description = "list of pairs with their" if pairs else "table of"
    message = f"The file looks like a {description} {' or '.join(found)}."
    return kinds.DataKindError(message, found) if found else None


def _get_kinds(body: Body, square: np.ndarray, labels: Sequence[str]) -> tuple[str, ...]:
    """Return the kinds that the diagonal allows or, without one, a heading on the first line."""
    heading = body.cells.get_row(0)[body.cells.widths[0] - 1].strip()
    if np.isnan(square.diagonal()).all() and body.indices[0] > 0 and heading not in labels:
        return kinds.get_heading_kinds(heading)
    return kinds.get_diagonal_kinds(square)


def read_table[Table: ProximityTable](
    table_class: type[Table], body: Body, options: Mapping[str, Any]
) -> Table:
    """Read `body` as a `table_class` under a reader's `options`, unless it is of another kind."""
    diagonal = options["diagonal"]
    header = options["header"]
    suggestions: Any = triangles.DIAGONAL_SUGGESTIONS[:1]
    if found := _find_pairs(body, allows_numbers=options["labels"] is None):
        square, labels = _arrange_pairs(body, *found, options["value_column"])
        notes = body.list_notes()
    else:
        grid = grids.find_grid(body, header, options["labels"])
        entries = grids.stack_numbers(grid.columns)
        height, width = entries.shape
        problem = (
            f"The file has {height:,} rows of {width:,} values, so it is not a square, a "
            f"triangle or a complete list of pairs.{EXPORT_ADVICE}"
        )
        is_table = height == width or triangles.has_table_shape(entries)
        if not (is_table or {*grid.labels} & {*grid.names} or detect_table(body, header)):
            raise kinds.DataKindError(problem)
        row_names = grid.labels or validate_names(height, None)
        columns = {str(number): column for number, column in enumerate(grid.columns, 1)}
        values = parse_columns(columns, row_names, grid.body, is_table=True)[0]
        has_one_axis = not (grid.labels and grid.names)  # Then a name may be missing.
        if has_one_axis and triangles.is_triangle(triangles.trim_entries(values)):
            suggestions = triangles.DIAGONAL_SUGGESTIONS
        square, grid = grids.arrange_grid(grid, values, diagonal)
        if square.shape[0] != square.shape[1]:
            raise InputError(problem)
        labels = list(grid.labels)
        notes = grid.body.list_notes()
        notes += (f"Left out: {format_names(grid.left_out)}.",) if grid.left_out else ()
    if (count := body.declared_count) not in (None, len(square)):
        raise InputError(f"The first line declares {count} objects, but {len(square)} follow.")
    possible = _get_kinds(body, square, labels)
    if diagonal != "ignore" and kinds.TABLE_KINDS[table_class.is_similarity] not in possible:
        evidence = "diagonal"
        if np.isnan(square.diagonal()).all():
            evidence = f"heading on line {body.cells.line_numbers[0]}"
            suggestions = [body.cells.suggest_skipping([0])]
        message = f"The {evidence} is that of {possible[0]}."
        raise kinds.DataKindError(message, possible, *suggestions)
    return table_class(
        np.where(np.isnan(square), square.T, square),  # So it is not taken for a padded triangle.
        labels or range(1, len(square) + 1),
        asymmetry=options["asymmetry"],
        diagonal=None if diagonal == "absent" else diagonal,
        notes=notes,
        max_points=options["max_points"],
    )


def _find_pairs(body: Body, allows_numbers: bool) -> tuple[Pairs, dict[str, Column]] | None:
    """Return the names in each row and the columns of values, if the rows are pairs.

    Two adjacent columns, after at most one other, must hold half of the pairs of their names. With
    `allows_numbers`, integers are names too, provided that every pair of them is there.
    """
    for start in range(2 if len(body.columns) > 2 else 0):
        left, right = (Column("", cells) for cells in body.columns[start : start + 2])
        is_named = all(side.has_text_cells and is_text(side.cells[-1]) for side in (left, right))
        if not (is_named or (allows_numbers and len(body.columns) == start + 3)):
            continue
        first = 0 if left.texts[0] or right.texts[0] else 1  # pandas writes the header ",,0".
        sides = ([normalize("NFC", text) for text in side.texts[first:]] for side in (left, right))
        pairs = list(zip(*sides, strict=True))
        name_count = len({name for pair in pairs for name in pair})
        listed_count = len({frozenset(pair) for pair in pairs if pair[0] != pair[1] and all(pair)})
        is_complete = listed_count * (2 if is_named else 1) >= math.comb(name_count, 2) >= 3
        if is_complete and len(pairs) <= name_count**2 and {*left.texts} & {*right.texts}:
            headings = body.header + [""] * len(body.columns)
            table = name_columns(Column(headings[j], c[first:]) for j, c in enumerate(body.columns))
            return pairs, dict(list(table.items())[start + 2 :] or list(table.items())[:1])
    return None


def _arrange_pairs(
    body: Body, pairs: Pairs, columns: dict[str, Column], value_column: str | None
) -> tuple[np.ndarray, list[str]]:
    """Return the square and the labels of a list of pairs, in order of first appearance."""
    names = [name for name, column in columns.items() if column.has_numbers] or list(columns)[:1]
    if value_column is not None:
        names = list(validate_column_names(value_column, list(columns)))
    if len(names) > 1:
        message = f"Each pair has a number in the columns {format_names(names)}."
        raise InputError(message, [{"value_column": name} for name in names[:8]])
    body = replace(body, indices=body.indices[-len(pairs) :])
    row_names = list(map(" ".join, pairs))
    values = parse_columns({names[0]: columns[names[0]]}, row_names, body, is_table=True)[0][:, 0]
    labels = list(dict.fromkeys(name for pair in pairs for name in pair))
    index_of = {label: index for index, label in enumerate(labels)}
    positions = tuple([index_of[pair[side]] for pair in pairs] for side in (0, 1))
    square = np.full((len(labels), len(labels)), np.nan)
    square[positions] = values
    if (is_conflict := (square[positions] != values) & ~np.isnan(values)).any():
        pair = format_names(pairs[is_conflict.argmax()])
        raise InputError(f"The pair {pair} is listed with two different values.")
    return square, labels
