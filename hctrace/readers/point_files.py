"""Reads the body of a file as points: its headings, its row lengths and its rows without values."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
lazy import pandas as pd

from hctrace.data.points import SourceRows
from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.readers.body import HEADER_SUGGESTIONS, Body, may_be_split
from hctrace.readers.columns import Column, Role, name_columns
from hctrace.readers.numerals import is_text, parse_numbers
from hctrace.readers.text_files import Row, trim_row

YEAR = re.compile(r"(18|19|20)\d\d")
SAMPLE_ROW_COUNT = 20


def find_point_columns(
    body: Body, header: bool | None, labels: object = None
) -> tuple[dict[str, Column], Body]:
    """Return the columns by name, and `body` with one heading in `header` for each of them."""
    cells = body.cells
    widths = [cells.widths[index] for index in body.indices]
    sample_size = max(3, min(SAMPLE_ROW_COUNT, 1000 // len(body.columns)))
    sample = [cells.get_row(index) for index in body.indices[-sample_size:]]
    usual_width = min(len(body.columns), max(Counter(map(len, sample)).most_common(), key=_rank)[0])
    if cells.separator == " " and not 0 <= usual_width - len(body.header) <= 1:
        body = replace(body, header_index=None, header=[])  # A title, split into its words.
    headings = body.header[: max(len(trim_row(body.header)), len(body.columns))]
    if headings and 2 * widths.count(len(headings) + 1) > len(widths):
        if header is None and may_be_split(cells, sample):
            raise InputError(
                f"The header has {len(headings)} cells and the rows have {len(headings) + 1}. Put "
                "quotation marks around a decimal comma. Confirm the header only if it omits the "
                "row names.",
                [{"header": True}] if headings[1:] else [{"separator": ";"}, {"header": False}],
            )
        if _has_row_names(body.columns[0]):  # R omits the heading of the row names.
            headings = ["", *headings]
    first_row = cells.get_row(body.indices[0])[: len(body.columns)]
    if not headings and len(first_row) == usual_width - 1 and cells.separator == " ":
        first_row = ["", *first_row]  # R's header of numbers, or else a short row.
    elif headings or len(first_row) > usual_width:
        _validate_widths(body, headings or [""] * usual_width)
    if not headings and (header or (header is None and _is_numeric_header(body, first_row))):
        if len(body.indices) == 1:
            raise InputError("The file has a header but no rows of data.")
        headings = first_row
        columns = [column[1:] for column in body.columns]
        body = replace(
            body, header_index=body.indices[0], indices=body.indices[1:], columns=columns
        )
    _validate_widths(body, headings or [""] * usual_width)
    headings = headings or [f"column {j + 1}" for j in range(len(body.columns))]
    padding = [np.full(len(body.indices), np.nan)] * (len(headings) - len(body.columns))
    table = name_columns(map(Column, headings, body.columns + padding, strict=True))
    if isinstance(labels, str) and labels in table and not table[labels].is_integer:
        position = list(table).index(labels)  # The label 1.10 is not the label 1.1.
        rows = (cells.get_row(index) + [""] * len(table) for index in body.indices)
        table[labels].texts = [row[position].strip() for row in rows]
    return table, replace(body, header=headings)


def _rank(item: tuple[int, int]) -> tuple[int, int]:
    """Order row lengths by their frequency, and then by their value."""
    width, count = item
    return count, width


def _has_row_names(cells: np.ndarray) -> bool:
    """Return whether `cells` are distinct names or integers."""
    column = Column("", cells)
    return column.is_integer and len(set(column.texts) - {""}) == len(cells)


def _is_numeric_header(body: Body, row: Row) -> bool:
    """Return whether the first row of `body` is a header. Raise if it may be one."""
    if len(body.indices) == 1:
        return False
    below = [Column("below", column[1:]) for column in body.columns]
    row = [cell.strip() for cell in row]
    if not row[0] and all(row[1:]) and _has_row_names(below[0].cells):
        return True
    is_value = [column.role == Role.NUMERIC and column.has_numbers for column in below]
    values = [cell for cell, keep in zip(row, is_value, strict=False) if keep]
    has_name = any(is_text(cell) for cell, keep in zip(row, is_value, strict=False) if not keep)
    numbers = parse_numbers(values, ".,")[0]
    steps = np.diff(numbers)
    has_years = len(values) > 1 and all(map(YEAR.fullmatch, values))
    if has_years and len(values) > 2 and len(set(steps)) == 1 and steps.any():
        return True
    is_monotonic = (steps >= 0).all() or (len(values) > 2 and (steps <= 0).all())
    is_coordinate_pair = len(values) == 2 and not has_name and (numbers % 1).any()
    has_words = any(map(is_text, values))
    if has_words or has_years or (is_monotonic and steps.any() and not is_coordinate_pair):
        line = f"Line {body.cells.line_numbers[body.indices[0]]} ({format_names(row, 4)})"
        raise InputError(f"{line} could be a header or data.", HEADER_SUGGESTIONS)
    return False


def _validate_widths(body: Body, headings: Row) -> None:
    """Reject rows with more cells than `headings` or, if spaces separate them, with fewer."""
    cells = body.cells
    min_width = len(headings) if cells.separator == " " else 0
    invalid = [i for i in body.indices if not min_width <= cells.widths[i] <= len(headings)]
    if invalid:
        suggestions = [invalid] if 2 * len(invalid) <= len(body.indices) else []
        raise InputError(
            f"Line {cells.line_numbers[invalid[0]]} has {cells.widths[invalid[0]]} cells, but "
            f"{'the header has' if any(headings) else 'other lines have'} {len(headings)}. Text "
            "that contains the separator needs quotation marks.",
            map(cells.suggest_skipping, suggestions),
        )


def validate_rows(body: Body, table: dict[str, Column]) -> None:
    """Reject rows, such as one of units, that have text in a numeric column and no value."""
    features = {name: column for name, column in table.items() if column.is_feature}
    if not any(column.has_text_cells for column in features.values()):
        return
    is_valueless = np.all([np.isnan(column.numbers) for column in features.values()], axis=0)
    rows = np.flatnonzero(is_valueless).tolist()
    for row in rows:
        for name, column in features.items():
            if column.has_text_cells and is_text(column.texts[row]):
                skipped = [[body.indices[row] for row in rows]]
                if body.header_index is None and row > 0:  # It may be the header, under a title.
                    skipped.insert(0, body.indices[:row])
                raise InputError(
                    f"Line {body.cells.line_numbers[body.indices[row]]} has no numbers: "
                    f'column "{name}" holds {format_names([column.texts[row]])}.',
                    [body.cells.suggest_skipping(s) for s in skipped if len(s) < len(body.indices)],
                )


def get_source_rows(body: Body) -> SourceRows:
    """Return the rows of `body` as they were typed."""
    cells = body.cells
    indices = np.arange(len(body.indices))
    if cells.sheet_rows:
        rows = [cells.sheet_rows[index][: len(body.header)] for index in body.indices]
        return SourceRows(pd.DataFrame(rows, columns=body.header, dtype=object), indices)
    return SourceRows([cells.lines[i] for i in body.indices], indices, cells.separator, body.header)
