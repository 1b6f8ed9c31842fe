"""Reads a text file, a workbook or an upload as rows of text cells."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np

from hctrace.errors import InputError
from hctrace.files import FilePath, expand_path
from hctrace.formatting.names import format_names
from hctrace.readers.text_files import (
    Row,
    decode_lines,
    detect_separator,
    iterate_records,
    split_line,
    trim_row,
)
from hctrace.readers.workbooks import MAX_CELL_COUNT, MAX_ROW_COUNT, SIGNATURES, read_workbook
from hctrace.validation import validate_integer

type Source = FilePath | bytes | IO[bytes] | IO[str] | Mapping[str, object]
type LineNumbers = int | Sequence[int] | None

MAX_BYTES = 100_000_000
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class Cells:
    """The non-blank rows of one sheet or text file. A line is split only when it is needed."""

    line_numbers: Sequence[int]
    lines: Sequence[str]
    widths: Sequence[int]  # The number of cells in each row, less trailing blank ones.
    separator: str  # " " is any run of whitespace, and "" is a workbook.
    notes: tuple[str, ...]
    skipped_lines: Sequence[int]
    sheet_rows: Sequence[Row] = ()
    detected_encoding: str | None = None  # None for UTF-8, and if the caller named the encoding.

    @cached_property
    def rows(self) -> list[Row]:
        """The cells of every row."""
        return list(map(self.get_row, range(len(self.lines))))

    @cached_property
    def max_width(self) -> int:
        """The number of cells in the longest row."""
        return max(self.widths)

    def get_row(self, index: int) -> Row:
        """Return the cells of one row."""
        if self.sheet_rows:
            return self.sheet_rows[index]
        return split_line(self.lines[index], self.separator)

    def describe_skipped_rows(self, row_indices: Iterable[int]) -> tuple[str, ...]:
        """Return a note that lists the rows skipped as titles or remarks, if there are any."""
        texts = [" ".join(" ".join(self.get_row(i)).split())[:60] for i in sorted(row_indices)]
        return (f"Skipped as a title or remark: {format_names(texts, 4)}.",) if texts else ()

    def suggest_skipping(self, row_indices: Iterable[int]) -> dict[str, list[int]]:
        """Return the argument that skips these rows, and the lines that are skipped already."""
        line_numbers = [self.line_numbers[index] for index in row_indices]
        return {"skip_lines": sorted([*self.skipped_lines, *line_numbers])}


def read_cells(source: Source, *options: Any, **named_options: Any) -> Cells:
    """Like `read_sheets`, for a text file or the one sheet that is chosen or has content."""
    sheets = read_sheets(source, *options, **named_options)
    if not sheets:
        raise InputError("The file is empty.")
    if len(sheets) > 1:
        message = f"The workbook has data in the sheets {format_names(list(sheets))}."
        raise InputError(message, [{"sheet": name} for name in sheets])
    return sheets.popitem()[1]


def read_sheets(
    source: Source,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_lines: LineNumbers = None,
) -> dict[str, Cells]:
    """Read every visible sheet that has content, by name. A text file is one sheet, named ""."""
    content = read_content(source)
    numbers = [] if skip_lines is None else np.ravel(skip_lines).tolist()
    skipped = {validate_integer(number, 1, MAX_ROW_COUNT, "A line to skip") for number in numbers}
    notes = (f"Skipped, as asked, line {', '.join(map(str, sorted(skipped)))}.",) if skipped else ()
    if content.startswith(SIGNATURES):
        workbook, workbook_notes = read_workbook(content, None if sheet is None else str(sheet))
        return {
            name: _convert_sheet(filled, workbook_notes + notes, skipped)
            for name, rows in workbook.items()
            if (filled := {n: r for n, r in enumerate(rows, 1) if n not in skipped and trim_row(r)})
        }
    lines, name = decode_lines(content, encoding)
    is_utf8 = name.lower().startswith(("ascii", "utf-8"))
    if not is_utf8:
        advice = "If a letter is wrong, give the encoding, as in cp1252."
        notes = (f"The text was decoded as {name}. {advice}", *notes)
    if skipped:
        lines = ["\n" if number in skipped else line for number, line in enumerate(lines, 1)]
    separator = SEPARATOR_NAMES.get(str(separator), separator) or detect_separator(lines)
    if len(separator) != 1 or separator in '"\r\n' or not separator.isascii():
        raise InputError(f"The separator must be one character of ASCII, got {separator!r}.")
    if not (records := list(iterate_records(lines, separator))):
        return {}
    line_numbers, texts, widths = zip(*records, strict=True)
    if sum(widths) > MAX_CELL_COUNT:
        raise InputError(f"The file is over the limit of {MAX_CELL_COUNT:,} cells.")
    detected = None if is_utf8 or encoding else name
    cells = Cells([*line_numbers], texts, widths, separator, notes, [*skipped], (), detected)
    return {"": cells}


def _convert_sheet(rows: dict[int, Row], notes: tuple[str, ...], skipped: set[int]) -> Cells:
    """Return the rows of a sheet, which are keyed by their numbers, as `Cells`."""
    lines = list(map("\t".join, rows.values()))
    widths = [len(trim_row(row)) for row in rows.values()]
    return Cells(list(rows), lines, widths, "", notes, list(skipped), list(rows.values()))


def read_content(source: Source) -> bytes:
    """Return the bytes of a path, an open file, a FileUpload or one entry of a FileUpload."""
    uploads = getattr(source, "value", source)
    if isinstance(uploads, tuple):
        if len(uploads) != 1:
            raise InputError(f"Upload one file first: the upload holds {len(uploads)}.")
        source = uploads[0]
    content: Any = source.get("content") if isinstance(source, Mapping) else source
    try:
        if isinstance(source, str | os.PathLike):
            with expand_path(source).open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        elif hasattr(source, "read"):
            content = source.read(MAX_BYTES + 1)
        elif not isinstance(content, bytes | memoryview):
            raise InputError(f"source must be a path, file or upload, got {type(source).__name__}.")
    except OSError as error:
        raise InputError(
            f"Cannot read {str(source)[:200]!r}: {error.strerror or error}. "
            f"The working directory is {Path.cwd()}."
        ) from None
    except UnicodeError:
        raise InputError('The file is open in the wrong encoding. Open it with "rb".') from None
    if len(content) > MAX_BYTES:
        raise InputError(f"The file is over the limit of {MAX_BYTES // 10**6} MB.")
    return content.encode("utf-8-sig") if isinstance(content, str) else bytes(content)
