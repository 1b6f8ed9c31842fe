"""Finds the rows of data below any titles, from the first and last lines, and parses them once."""

import io
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
lazy import pandas as pd

from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.readers.cells import MAX_CELL_COUNT, Cells, Row, trim_row
from hctrace.readers.numerals import find_boolean_words, infer_decimal_mark, is_number, is_text
from hctrace.validation import validate_choice

HEADER_SUGGESTIONS = ({"header": True}, {"header": False})
SAMPLE_CELL_COUNT = 400  # From each end of the file, or else three rows.
MISSING_MARKERS = ("", "NA", "N/A", "#N/A", "NaN", "nan", "null", "-", "?", ".")
PLAIN_CELL = re.compile(r"|NA|-|-?(?!0\d)[\d.,]+([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Body:
    """The rows of data in `cells`. Without a `header`, the first may yet be one of numbers."""

    cells: Cells
    indices: list[int]  # In `cells`.
    columns: list[np.ndarray]  # Each of numbers, or of text.
    header: Row
    header_index: int | None
    decimal_mark: str | None
    declared_count: int | None  # The number of rows, if the first line gives it, as in PHYLIP.

    def promote_first_row(self) -> Body:
        """Return the body whose header is this one's first row."""
        first, *rest = self.indices
        if not rest:
            raise InputError("The file has a header but no rows of data.")
        header = self.cells.get_row(first)
        columns = [column[1:] for column in self.columns]
        return replace(self, indices=rest, columns=columns, header=header, header_index=first)

    def list_notes(self) -> tuple[str, ...]:
        """Return the notes of `cells`, and one for the rows that were skipped."""
        rows = range(self.declared_count is not None, len(self.cells.lines))
        skipped = sorted(set(rows).difference(self.indices, [self.header_index]))
        texts = [" ".join(" ".join(self.cells.get_row(index)).split())[:60] for index in skipped]
        note = f"Skipped as a title or remark: {format_names(texts, 4)}."
        return (*self.cells.notes, note) if texts else self.cells.notes


def read_body(cells: Cells, header: bool | None, decimal: str | None) -> Body:
    """Find and parse the rows of data in `cells`."""
    if not isinstance(header, bool | None):  # In pandas, header=0 means that there is a header.
        raise InputError(f"header must be True or False, got {header!r}.")
    count = _get_declared_count(cells)
    indices = [
        i
        for i, (line, width) in enumerate(zip(cells.lines, cells.widths, strict=True))
        if not ((width == 1 or ": " in line or line[0] == "#") and _is_remark(cells, i))
    ][count is not None :]
    head = _take_sample(cells, indices)
    sample = [*head.values(), *_take_sample(cells, indices[len(head) :][::-1]).values()]
    sample = [row for row in sample if any(map(is_number, row))] or sample[1:]
    columns = list(zip_longest(*sample, fillvalue=""))
    text_indices = [j for j, c in enumerate(columns) if not all(map(PLAIN_CELL.fullmatch, c))]
    # The columns of numbers or booleans, each with the words that count as values in it.
    value_words: dict[int, Iterable[str]] = {j: () for j, c in enumerate(columns) if any(c)}
    for j in text_indices:
        if words := find_boolean_words(Counter(columns[j])):
            value_words[j] = words
        elif sum(map(is_number, columns[j])) < max(1, sum(map(is_text, columns[j]))):
            del value_words[j]
    header_index, first = _find_header(head, value_words, len(columns))
    if header is False and header_index is not None:  # A row of another length is a title.
        first = header_index if len(head[header_index]) == len(columns) else first
        header_index = None
    if not (indices := [index for index in indices if index >= first]):
        raise InputError("The file has no rows of data.")
    mark = None if decimal is None else validate_choice(decimal, (".", ","), "decimal mark")
    with suppress(InputError):  # If the sample does not show the mark, the chosen columns must.
        mark = mark or infer_decimal_mark([columns[j] for j in value_words], cells.separator)
    parsed = _parse_rows(cells, indices, text_indices, mark)
    header_row = [] if header_index is None else cells.get_row(header_index)
    return Body(cells, indices, parsed, header_row, header_index, mark, count)


def _take_sample(cells: Cells, indices: list[int]) -> dict[int, Row]:
    """Return the first rows at `indices`."""
    totals = np.cumsum([cells.widths[index] for index in indices[:SAMPLE_CELL_COUNT]])
    row_count = 1 + totals.searchsorted(max(SAMPLE_CELL_COUNT, 3 * cells.max_width))
    return {index: trim_row(cells.get_row(index)) for index in indices[:row_count]}


def _get_declared_count(cells: Cells) -> int | None:
    """Return the number of objects if the first line holds only that."""
    text = cells.lines[0].rstrip(f"{cells.separator} ").strip()
    if not re.fullmatch(r"[1-9]\d{0,8}", text) or len(cells.lines) < 3 or cells.max_width == 1:
        return None
    is_triangle = all(width == number for number, width in enumerate(cells.widths, 1))
    is_row_count = int(text) == len(cells.lines) - 1 and not is_triangle
    return int(text) if is_row_count or is_text(cells.get_row(1)[0]) else None


def _is_remark(cells: Cells, index: int) -> bool:
    """Recognize `# a comment` or `Source: a survey`, but not a row that lacks its numbers."""
    if cells.max_width == 1:  # Another cell may be a heading or an error value.
        return cells.lines[index].startswith("# ")
    row = cells.get_row(index)
    first, *others = list(filter(None, trim_row(row))) or [""]
    if cells.separator == " ":
        return first == "#" or (first.endswith(":") and any(map(is_text, others)))
    is_sentence = ": " in first or (len(row) == 1 and len(first.split()) > 3)
    is_marked = is_sentence or first.startswith(("#", "*"))
    return (is_marked and not others) or (first[:2] == "# " and not any(map(is_number, others)))


def _find_header(
    rows: dict[int, Row], value_words: dict[int, Iterable[str]], width: int
) -> tuple[int | None, int]:
    """Return the index of the header, if one of words exists, and of the first row of data.

    Above the first complete row, the header has the most words over the columns of values.
    """
    scores = {}
    data_indices = []
    for index, row in rows.items():
        pairs = [(row[j], words) for j, words in value_words.items() if j < len(row)]
        others = [cell for cell, words in pairs if not (is_number(cell) or cell.lower() in words)]
        word_count = sum(map(is_text, others))
        if len(others) < len(pairs) or not is_text(row[-1]):
            data_indices.append(index)
        elif width <= 2 if len(row) == 1 else 2 * word_count >= len(value_words):
            scores[index] = (word_count, len(row) == width, len(row) > 1 or index)
        if not others and len(pairs) == len(value_words) > 0:
            break
    if (best := max(scores, key=scores.__getitem__, default=None)) is not None:
        return best, best + 1
    return None, min(data_indices or rows, default=0)


def _parse_rows(
    cells: Cells, indices: list[int], text_indices: list[int], mark: str | None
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
        low_memory=False,
        na_values=MISSING_MARKERS,
        keep_default_na=False,
        # The space keeps a label such as NA from being taken for a missing value.
        converters=dict.fromkeys(text_indices, " ".__add__),
    )
    return [
        c.to_numpy() if c.dtype.kind in "if" else c.astype(str).to_numpy(object, na_value="")
        for _, c in frame.items()
    ]
