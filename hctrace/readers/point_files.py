"""Reads the body of a file as columns of points, with a heading for each."""

import re
from dataclasses import replace
from itertools import compress
from statistics import mode

import numpy as np

from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.readers.body import HEADER_SUGGESTIONS, Body
from hctrace.readers.cells import trim_row
from hctrace.readers.columns import LABEL_HEADING, Column, Role, name_columns
from hctrace.readers.numerals import is_text, parse_numbers

YEAR = re.compile(r"(18|19|20)\d\d")


def find_point_columns(body: Body, header: bool | None) -> tuple[dict[str, Column], Body]:
    """Return the columns by name, and `body` with one heading in its `header` for each."""
    cells = body.cells
    last_rows = [cells.get_row(index) for index in body.indices[:-6:-1]]
    width = min(len(body.columns), mode(map(len, last_rows)))
    headings = body.header[: max(len(trim_row(body.header)), len(body.columns))]
    # A short row of words is a title if the row below it starts as a header does.
    is_title = len(headings) < width and LABEL_HEADING.fullmatch(cells.get_row(body.indices[0])[0])
    if len(headings) == width - 1 > 0 and not is_title:
        text = "\n".join(",".join(row[1:] if width > 2 else row) for row in last_rows)
        may_be_split = cells.separator == "," and "." not in text and re.search(r"\d,\d", text)
        if header is None and may_be_split:
            raise InputError(
                f"The header has {width - 1} cells and the rows have {width}. Put quotation marks "
                "around a decimal comma. Confirm the header only if it omits the row names.",
                [{"header": True}] if width > 2 else [{"separator": ";"}, {"header": False}],
            )
        names = Column("", body.columns[0])
        if names.is_distinct and (width > 2 or not names.has_numbers):  # R omits their heading.
            headings = ["", *headings]
    is_sentence = cells.separator == " " and len(headings) not in (width, width - 1)
    if is_title or is_sentence or len(headings) == 1 < width:
        body = replace(body, header_index=None)  # The row is a title.
        headings = []
    first_is_too_long = cells.widths[body.indices[0]] > width and not header
    if not headings and not first_is_too_long and (header or (header is None and _is_header(body))):
        body = body.promote_first_row()
        headings = body.header[: len(body.columns)]
    _validate_widths(body, len(headings) or width)
    headings = headings or [f"column {j + 1}" for j in range(width)]
    padding = [np.full(len(body.indices), np.nan)] * (len(headings) - len(body.columns))
    table = name_columns(map(Column, headings, body.columns + padding, strict=True))
    return table, replace(body, header=headings)


@np.errstate(invalid="ignore")
def _is_header(body: Body) -> bool:
    """Return whether the first row, which holds numbers, is a header. Raise if it may be one."""
    row = [cell.strip() for cell in body.cells.get_row(body.indices[0])[: len(body.columns)]]
    below = [Column("below", column[1:]) for column in body.columns]
    if not row[0] and all(row[1:]) and below[0].is_distinct and len(body.indices) > 1:
        return True
    is_numeric = (column.role == Role.NUMERIC and column.has_numbers for column in below)
    values = list(compress(row, is_numeric))
    numbers = parse_numbers(values, ".,")[0]
    steps = np.diff(numbers)
    has_years = bool(values) and all(map(YEAR.fullmatch, values))
    if has_years and len(values) > 2 and len(set(steps)) == 1 and steps.any():
        return True
    is_monotonic = steps.any() and ((steps >= 0).all() or (len(values) > 2 and (steps <= 0).all()))
    is_coordinate_pair = len(row) == 2 and (numbers > np.floor(numbers)).any()
    has_words = LABEL_HEADING.fullmatch(row[0]) or any(map(is_text, values))
    if has_words or has_years or (is_monotonic and not is_coordinate_pair):
        line = f"Line {body.cells.line_numbers[body.indices[0]]} ({format_names(row, 4)})"
        raise InputError(f"{line} could be a header or data.", HEADER_SUGGESTIONS)
    return False


def _validate_widths(body: Body, width: int) -> None:
    """Reject rows with more cells than `width` or, if spaces separate them, with fewer."""
    cells = body.cells
    min_width = width if cells.separator == " " else 0
    if invalid := [i for i in body.indices if not min_width <= cells.widths[i] <= width]:
        is_minority = 2 * len(invalid) <= len(body.indices)
        titles = [] if body.header_index is None or cells.separator != " " else [body.header_index]
        skipped = invalid if is_minority else titles
        raise InputError(
            f"Line {cells.line_numbers[invalid[0]]} has {cells.widths[invalid[0]]} cells, but "
            f"{'other lines have' if body.header_index is None else 'the header has'} {width}. "
            "Text that contains the separator needs quotation marks.",
            [cells.suggest_skipping(skipped)] if skipped else [],
        )
