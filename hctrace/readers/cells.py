"""Reads a text file, a workbook or an upload as rows of text cells."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, pairwise, takewhile
from pathlib import Path
from typing import IO, Any

import numpy as np
lazy import chardet

from hctrace.errors import InputError
from hctrace.files import FilePath, expand_path
from hctrace.formatting.names import format_names
from hctrace.readers.numerals import NumericCell, is_number, is_text
from hctrace.readers.workbooks import MAX_CELL_COUNT, MAX_ROW_COUNT, SIGNATURES, read_workbook
from hctrace.validation import validate_integer

type Row = list[str]
type Source = FilePath | bytes | IO[bytes] | IO[str] | Mapping[str, object]
type LineNumbers = int | Sequence[int] | None

MAX_BYTES = 100_000_000
MAX_NAME_WORDS = 8  # In a line that is split at spaces.
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
# Each is rare, and the detector confuses it with a Western encoding.
EXCLUDED_ENCODINGS = "cp1257 cp1258 mac-cyrillic mac-greek mac-iceland mac-latin2 mac-turkish"
# Markdown's code fence, or its rule under a header.
RULE_LINE = re.compile(r"```\w*\s*|[\s:+|,;]*[-=]{3}[-=\s:+|,;]*")
MARKDOWN_EMPHASIS = re.compile(r"(\*\*|__|`)([^|]+?)\1")
R_INDEX = re.compile(r"\[,?(\d+),?\]")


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
    may_be_misdecoded: bool = False  # The encoding is a guess, and neither Unicode nor cp1252.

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
        return _split_line(self.lines[index], self.separator)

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
    requested = [] if skip_lines is None else np.ravel(skip_lines).tolist()
    skipped = {validate_integer(number, 1, MAX_ROW_COUNT, "A line to skip") for number in requested}
    note = f"Skipped, as asked, line {', '.join(map(str, sorted(skipped)))}."
    notes: tuple[str, ...] = (note,) if skipped else ()
    if content.startswith(SIGNATURES):
        workbook, workbook_notes = read_workbook(content, None if sheet is None else str(sheet))
        return {
            name: _convert_sheet(filled, workbook_notes + notes, skipped)
            for name, rows in workbook.items()
            if (filled := {n: r for n, r in enumerate(rows, 1) if n not in skipped and trim_row(r)})
        }
    lines, name = _decode_lines(content, encoding)
    if not name.lower().startswith(("ascii", "utf-8")):
        advice = "If a letter is wrong, give the encoding, as in cp1252."
        notes = (f"The text was decoded as {name}. {advice}", *notes)
    lines = ["\n" if number in skipped else line for number, line in enumerate(lines, 1)]
    separator = SEPARATOR_NAMES.get(str(separator), separator) or _detect_separator(lines)
    if len(separator) != 1 or separator in '"\r\n' or not separator.isascii():
        raise InputError(f"The separator must be one character of ASCII, got {separator!r}.")
    if not (records := list(_iterate_records(lines, separator))):
        return {}
    numbers, texts, widths = zip(*records, strict=True)
    if sum(widths) > MAX_CELL_COUNT:
        raise InputError(f"The file is over the limit of {MAX_CELL_COUNT:,} cells.")
    is_doubtful = not (encoding or re.search("(?i)ascii|utf|1252", name))
    return {"": Cells([*numbers], texts, widths, separator, notes, [*skipped], (), is_doubtful)}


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


def _split_line(line: str, separator: str) -> Row:
    """Return the cells of one record."""
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def trim_row(row: Row) -> Row:
    """Return a row with its cells stripped, and without trailing blank cells."""
    cells = [cell if isinstance(cell, NumericCell) else cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _decode_lines(content: bytes, encoding: str | None) -> tuple[list[str], str]:
    """Return the lines of a text file, and the name of its encoding."""
    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    options: Any = {"encoding_era": eras, "exclude_encodings": EXCLUDED_ENCODINGS.split()}
    name = encoding or chardet.detect(content, max_bytes=MAX_BYTES, **options)["encoding"]
    if name is None:
        raise InputError("The file is neither text nor a workbook. Save it as CSV or .xlsx.")
    try:
        lines = list(islice(io.TextIOWrapper(io.BytesIO(content), name), MAX_ROW_COUNT + 1)) or [""]
    except (LookupError, UnicodeError) as error:
        raise InputError(f'Cannot decode the file as "{name}": {error}.') from None
    lines[0] = lines[0].removeprefix("\ufeff")
    lines[-1] = lines[-1].rstrip("\x1a")
    if match := re.match(r"(?i)\s*#(mega|nexus)\b", lines[0]):
        raise InputError(f"{match[1].upper()} files are not supported. Export the table as CSV.")
    if len(lines) > MAX_ROW_COUNT:
        raise InputError(f"The file is over the limit of {MAX_ROW_COUNT:,} lines. Use a sample.")
    return lines, name


def _detect_separator(lines: list[str]) -> str:
    """Of the separators that split most lines, return the one that keeps most numbers whole."""
    filled = list(filter(str.strip, lines))
    sample = [line[:200].strip(" \n") for line in filled[:10] + filled[10:][-20:]]
    rows = {mark: [_split_line(line, mark) for line in sample] for mark in "\t;|,"}
    rows[" "] = [line.split() for line in sample]

    def count_digits(mark: str) -> int:
        numbers = (cell for row in rows[mark] for cell in row if is_number(cell))
        return sum(map(str.isdigit, "".join(numbers)))

    marks = [m for m in "\t;|," if 2 * sum(len(row) > 1 for row in rows[m]) >= len(sample)]
    best = max(marks if any(map(count_digits, marks)) else [*marks, *" \t;|,"], key=count_digits)
    if best == "," and any(len(row) > 1 for row in rows[" "]):  # `1,5  2,5` has decimal commas.
        return " " if all(is_number(c) for row in rows[" "] for c in row if "," in c) else ","
    return _confirm_tabs(rows[best]) if best == "\t" else best


def _confirm_tabs(rows: list[Row]) -> str:
    """Return "\\t", or " " if tabs and spaces only align the cells. Raise if that is unclear."""
    rows = [row for row in rows if row[1:] or " " in row[0]]
    first_cells = [row[0].rpartition(" ") for row in rows]
    names = {name for name, _, last_word in first_cells if name and is_number(last_word)}
    has_number_in_name = len(names) == len(rows) > 1
    if has_number_in_name and not first_cells[0][2].strip("0.,"):
        return " "  # The number after the first name is the zero diagonal of a table.
    # Runs of tabs give rows of several lengths that have one number of filled cells.
    body = list(map(trim_row, rows[1:]))
    filled_counts = {len(row) - row.count("") for row in body}
    has_runs = len(filled_counts) == 1 < len(set(map(len, rows[1:])))
    if has_number_in_name or (has_runs and any("" in row[1:] for row in body)):
        message = "The cells could be separated by single tabs, or by any run of spaces and tabs."
        raise InputError(message, [{"separator": " "}, {"separator": "\t"}])
    return "\t"


def _iterate_records(lines: list[str], separator: str) -> Iterator[tuple[int, str, int]]:
    """Yield each record's line number, its text, and its cell count less trailing blank cells.

    A record is one line, or several if a quoted cell spans them.
    """
    if separator == " ":
        lines = _normalize_spaces(lines)
    elif separator == "|":
        lines = [MARKDOWN_EMPHASIS.sub(r"\2", line) for line in lines]
    remaining = chain(lines, ["\n"])  # Only an unterminated quoted cell takes in the extra line.
    padding = f"{separator} \t\n\xa0"
    index = 0
    for line in remaining:
        if '"' not in line:
            index += 1
            text = line.rstrip(padding)
            if text and (text[-1].isdigit() or not RULE_LINE.fullmatch(text)):
                yield index, line.rstrip("\n"), text.count(separator) + 1
            continue
        reader = csv.reader(chain([line], remaining), delimiter=separator, skipinitialspace=True)
        try:
            row = next(reader)
            parts = lines[index : index + reader.line_num]
            # Stray quotation marks join lines that are each a complete row.
            has_joined_rows = len(parts) > 1 and all(
                part.count(separator) >= len(row) - 1 > 0 for part in parts
            )
            if has_joined_rows or len(parts) < reader.line_num:
                raise csv.Error
        except csv.Error:
            message = f"Unterminated quoted field on line {index + 1}. Check its quotation marks."
            raise InputError(message) from None
        while row and not row[-1].strip():
            row.pop()
        if row:
            yield index + 1, "".join(parts).rstrip("\n"), len(row)
        index += len(parts)


def _normalize_spaces(lines: list[str]) -> list[str]:
    """Put one space between cells, unwrap the rows of a PHYLIP file, and quote `Red elm`."""
    lines = [R_INDEX.sub(r"\1", line) if "[" in line else line for line in lines]
    lines = [" ".join(line.split()) if "  " in line or "\t" in line else line for line in lines]
    rows = [line.rstrip().split(maxsplit=MAX_NAME_WORDS) for line in lines]
    filled = list(filter(None, rows))
    name_count = sum(is_text(row[0]) for row in filled) if filled and not filled[0][1:] else 0
    if name_count and filled[0] == [str(name_count)] and is_text(filled[1][0]):
        for previous, row in reversed(list(pairwise(filled[1:]))):
            if not is_text(row[0]):
                previous.extend(row)
                row.clear()
    # Every row has the same number of leading text columns. More words belong to its name.
    space_counts = {line.strip().count(" ") for line in lines if line.strip()}
    if len(space_counts) > 1 and not any('"' in line for line in lines):
        word_counts = [(row, len(list(takewhile(is_text, row[:MAX_NAME_WORDS])))) for row in filled]
        named = [(row, count) for row, count in word_counts if 0 < count < len(row)]
        text_column_count = min((count for _, count in named), default=0)
        for row, count in named:
            if (end := count - text_column_count + 1) > 1 and not row[0].endswith(("#", ":")):
                row[:end] = [f'"{" ".join(row[:end])}"']
    return [" ".join(row) + "\n" for row in rows]
