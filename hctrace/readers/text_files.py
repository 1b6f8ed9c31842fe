"""Decodes a text file, finds its separator and groups its lines into records."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile

lazy import chardet

from hctrace.errors import InputError
from hctrace.readers.numerals import NumericCell, is_number, is_text
from hctrace.readers.workbooks import MAX_ROW_COUNT

type Row = list[str]

# Each is rare, and the detector confuses it with a Western encoding.
EXCLUDED_ENCODINGS = "cp1257 cp1258 mac-cyrillic mac-greek mac-iceland mac-latin2 mac-turkish"
# Markdown's code fence, or its rule under a header.
RULE_LINE = re.compile(r"```\w*\s*|[\s:+|,;]*[-=]{3}[-=\s:+|,;]*")
MARKDOWN_EMPHASIS = re.compile(r"(\*\*|__|`)([^|]+?)\1")
R_INDEX = re.compile(r"\[,?(\d+),?\]")


def split_line(line: str, separator: str) -> Row:
    """Return the cells of one record."""
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def trim_row(row: Row) -> Row:
    """Return a row with its cells stripped, and without trailing blank cells."""
    cells = [cell if isinstance(cell, NumericCell) else cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def decode_lines(content: bytes, encoding: str | None) -> tuple[list[str], str]:
    """Return the lines of a text file, and the name of its encoding."""
    name = (
        encoding
        or chardet.detect(
            content,
            encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC,
            exclude_encodings=EXCLUDED_ENCODINGS.split(),
            max_bytes=len(content) + 1,
        )["encoding"]
    )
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


def detect_separator(lines: list[str]) -> str:
    """Of the separators that split most lines, return the one that keeps most numbers whole."""
    filled = list(filter(str.strip, lines))
    sample = [line[:200].strip(" \n") for line in filled[:10] + filled[10:][-20:]]
    rows = {mark: [split_line(line, mark) for line in sample] for mark in "\t;|,"}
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


def iterate_records(lines: list[str], separator: str) -> Iterator[tuple[int, str, int]]:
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
            if (text := line.rstrip(padding)) and not RULE_LINE.fullmatch(text):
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
    rows = [(R_INDEX.sub(r"\1", line) if "[" in line else line).split() for line in lines]
    filled = list(filter(None, rows))
    if len(filled) > 2 and " ".join(filled[0]).isdecimal() and is_text(filled[1][0]):
        previous = filled[1]
        for row in filled[2:]:
            if is_text(row[0]):
                previous = row
            else:
                previous += row
                row.clear()
    # Every row has the same number of leading text columns. More words belong to its name.
    if len(set(map(len, filled))) > 1 and not any('"' in line for line in lines):
        word_counts = [(row, len(list(takewhile(is_text, row)))) for row in filled]
        named = [(row, count) for row, count in word_counts if 0 < count < len(row)]
        text_column_count = min((count for _, count in named), default=0)
        for row, count in named:
            if (end := count - text_column_count + 1) > 1 and not row[0].endswith(("#", ":")):
                row[:end] = [f'"{" ".join(row[:end])}"']
    return [" ".join(row) + "\n" for row in rows]
