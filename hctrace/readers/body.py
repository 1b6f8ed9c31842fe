"""Finds the rows of data below any titles, from the first and last lines, and parses them once."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, takewhile, zip_longest

import numpy as np
lazy import pandas as pd

from hctrace.errors import InputError
from hctrace.readers.cells import Cells
from hctrace.readers.numerals import find_boolean_words, infer_decimal_mark, is_number, is_text
from hctrace.readers.text_files import Row, trim_row
from hctrace.readers.workbooks import MAX_CELL_COUNT
from hctrace.validation import validate_choice

HEADER_SUGGESTIONS = ({"header": True}, {"header": False})
SAMPLE_CELL_COUNT = 400  # From each end of the file, beyond its first two rows.
MISSING_MARKERS = ("", "NA", "N/A", "#N/A", "NaN", "nan", "null", "-", "?", ".")
PLAIN_NUMBER = re.compile(r"\s*-?(?!0\d)[\d.,]+([eE][-+]?\d+)?\s*")


@dataclass(frozen=True)
class Body:
    """The rows of data in `cells`. The first of them may yet be a header of numbers."""

    cells: Cells
    indices: list[int]  # In `cells`.
    columns: list[np.ndarray]  # Each of numbers, or of text.
    header_index: int | None  # The row of words above the numbers, if there is one.
    header: Row
    decimal_mark: str | None
    declared_count: int | None  # The number of rows, if the first line gives it, as in PHYLIP.

    def describe_reading(self, *used_indices: int | None) -> tuple[str, ...]:
        """Return the notes of `cells`, and one for the rows outside the body and `used_indices`."""
        rows = range(self.declared_count is not None, len(self.cells.lines))
        skipped = set(rows).difference(self.indices, used_indices)
        return self.cells.notes + self.cells.describe_skipped_rows(skipped)


class ValueColumns:
    """The columns that mostly hold numbers or booleans in a sample of rows."""

    def __init__(self, rows: list[Row]) -> None:
        rows = [row for row in rows if any(map(is_number, row))] or rows[1:]
        self.samples = list(zip_longest(*rows, fillvalue=""))
        self.boolean_words: dict[int, Iterable[str]] = {}  # By index. Empty for a numeric column.
        self.plain_indices = set()  # The columns of plain numbers, which pandas converts.
        for index, cells in enumerate(self.samples):
            filled = [cell for cell in cells if cell not in MISSING_MARKERS]
            if all(map(PLAIN_NUMBER.fullmatch, filled)):
                self.plain_indices.add(index)
                if filled:
                    self.boolean_words[index] = ()
            elif sum(map(is_number, cells)) >= max(1, sum(map(is_text, cells))):
                self.boolean_words[index] = ()
            elif words := find_boolean_words(Counter(map(str.lower, cells))):
                self.boolean_words[index] = words

    def count_cells(self, row: Row) -> tuple[int, int]:
        """Return how many of the value columns have a value in `row`, and how many other text."""
        pairs = [(row[j], words) for j, words in self.boolean_words.items() if j < len(row)]
        others = [cell for cell, words in pairs if not (is_number(cell) or cell.lower() in words)]
        return len(pairs) - len(others), sum(map(is_text, others))


def read_body(cells: Cells, header: bool | None, decimal: str | None) -> Body:
    """Find and parse the rows of data in `cells`."""
    if not isinstance(header, bool | None):  # In pandas, header=0 means that there is a header.
        raise InputError(f"header must be True or False, got {header!r}.")
    declared_count = _get_declared_count(cells)
    indices = [
        index
        for index, (line, width) in enumerate(zip(cells.lines, cells.widths, strict=True))
        if not (
            (width == 1 < cells.max_width or ": " in line or line[0] == "#")
            and _is_remark(cells, index)
        )
    ][declared_count is not None :]
    head = {i: trim_row(cells.get_row(i)) for i in _take_sample(cells, indices)}
    tail = [trim_row(cells.get_row(i)) for i in _take_sample(cells, indices[len(head) :][::-1])]
    value_columns = ValueColumns([*head.values(), *tail])
    header_index, first = _find_first_rows(cells, head, value_columns, header)
    indices = [index for index in indices if index >= first]
    if not indices:
        raise InputError("The file has no rows of data.")
    header_row = [] if header_index is None else cells.get_row(header_index)
    if header_index is None and header is not False and cells.lines[first - 1].startswith("# "):
        commented = [cell.removeprefix("# ") for cell in cells.get_row(first - 1) if cell != "#"]
        if len(commented) == cells.widths[first] and all(map(is_text, commented)) and first:
            header_index, header_row = first - 1, commented  # As numpy.savetxt writes it.
    mark = None if decimal is None else validate_choice(decimal, (".", ","), "decimal mark")
    with suppress(InputError):  # If the sample does not show the mark, the chosen columns must.
        samples = (value_columns.samples[index] for index in value_columns.boolean_words)
        mark = mark or infer_decimal_mark(samples, cells.separator)
    text_indices = set(range(len(value_columns.samples))) - value_columns.plain_indices
    columns = _parse_rows(cells, indices, text_indices, mark)
    return Body(cells, indices, columns, header_index, header_row, mark, declared_count)


def _take_sample(cells: Cells, indices: list[int]) -> list[int]:
    """Return the first of `indices`: four rows, and more up to SAMPLE_CELL_COUNT cells."""
    totals = accumulate(cells.widths[index] for index in indices)
    limit = max(SAMPLE_CELL_COUNT, 3 * cells.max_width)
    return indices[: 1 + len(list(takewhile(lambda total: total <= limit, totals)))]


def _get_declared_count(cells: Cells) -> int | None:
    """Return the number of objects if the first line holds only that."""
    text = cells.lines[0].rstrip(f"{cells.separator} ").strip()
    if not re.fullmatch(r"[1-9]\d{0,8}", text) or len(cells.lines) < 3 or cells.max_width == 1:
        return None
    is_triangle = all(width == number for number, width in enumerate(cells.widths, 1))
    is_count = is_text(cells.get_row(1)[0]) or (
        int(text) == len(cells.lines) - 1 and not is_triangle
    )
    return int(text) if is_count else None


def _is_remark(cells: Cells, index: int) -> bool:
    """Recognize `# a comment` or `Source: a survey`, but not a row that lacks its numbers."""
    row = cells.get_row(index)
    first, *others = filter(None, trim_row(row))
    if cells.separator == " ":
        return first == "#" or (first.endswith(":") and any(map(is_text, others)))
    if others:
        return first.startswith("# ") and not any(map(is_number, others))
    is_sentence = len(row) == 1 and len(first.split()) > 3
    # In a file of one column, the cell may be a heading or an error value.
    is_marked = first.startswith(("#", "*")) or ": " in first or is_sentence
    return first.startswith("# ") or (is_marked and cells.max_width > 1)


def _find_first_rows(
    cells: Cells, rows: dict[int, Row], value_columns: ValueColumns, header: bool | None
) -> tuple[int | None, int]:
    """Return the index of the header of words, if there is one, and of the first row of data."""
    column_count = len(value_columns.boolean_words)
    width = len(value_columns.samples)
    if not column_count:
        first = max(rows, key=lambda index: len(rows[index]), default=0)
        return (None, first) if header is False or not rows else (first, first + 1)
    scores = {}
    first_with_data = None
    for index, row in rows.items():
        value_count, word_count = value_columns.count_cells(row)
        if first_with_data is None and (value_count or not is_text(row[-1])):
            first_with_data = index
        if value_count == column_count:
            break
        # One cell is a title, unless it heads one column, or two that a comma may have split.
        is_title = len(row) == 1 < width and (width > 2 or not _may_head_two_columns(cells, rows))
        if not value_count and not is_title and (2 * word_count >= column_count or len(row) == 1):
            scores[index] = (word_count, len(row) <= width, len(row) > 1 or index)
    if not scores:
        return None, min(rows) if first_with_data is None else first_with_data
    best = max(scores, key=scores.__getitem__)
    if header is False:
        return None, best if len(rows[best]) == width else best + 1
    return best, best + 1


def _may_head_two_columns(cells: Cells, rows: dict[int, Row]) -> bool:
    """Return whether rows of two cells hold a name and a number, or one decimal-comma number."""
    pairs = [row for row in rows.values() if len(row) == 2]
    return not all(is_number(row[0]) for row in pairs) or may_be_split(cells, pairs)


def may_be_split(cells: Cells, rows: Iterable[Row]) -> bool:
    """Return whether the numbers in `rows` could have been split at their decimal commas."""
    text = "\n".join(",".join(row[1:] if len(row) > 2 else row) for row in rows)
    return cells.separator == "," and "." not in text and bool(re.search(r"\d,\d", text))


def _parse_rows(
    cells: Cells, indices: Sequence[int], text_indices: set[int], mark: str | None
) -> list[np.ndarray]:
    """Return the columns of the rows at `indices`. A column of plain numbers is converted."""
    width = max(cells.widths[index] for index in indices)
    if width * len(indices) > 2 * MAX_CELL_COUNT:  # A triangle fills half of its square.
        raise InputError(f"The file is over the limit of {MAX_CELL_COUNT:,} cells.")
    if cells.sheet_rows:
        return list(np.array([cells.sheet_rows[index][:width] for index in indices], object).T)
    lines = [cells.separator.join(map(str, range(width))), *(cells.lines[i] for i in indices)]
    frame = pd.read_csv(
        io.BytesIO("\n".join(lines).encode()),
        sep=cells.separator,
        decimal=mark or "\x01",  # With no known mark, only integers are converted.
        usecols=range(width),
        index_col=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        na_values=MISSING_MARKERS,
        keep_default_na=False,
        # The space keeps a label such as NA from being taken for a missing value.
        converters=dict.fromkeys(text_indices, " ".__add__),
    )
    if len(set(frame.dtypes[1:])) == 1 and frame.dtypes.iloc[-1].kind in "if":  # One copy.
        return [_convert_series(frame.iloc[:, 0]), *frame.iloc[:, 1:].to_numpy().T]
    return [_convert_series(series) for _, series in frame.items()]


def _convert_series(series: pd.Series) -> np.ndarray:
    """Return an array of numbers if pandas converted `series`, and otherwise of text."""
    if series.dtype.kind in "if":
        return series.to_numpy()
    return series.astype(str).to_numpy(object, na_value="")
