"""Finds the answer sheets in a directory, and matches each to its assignment."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from hctrace.errors import InputError
from hctrace.practice.homework.class_list import normalize_key
from hctrace.practice.homework.storage import Assignment
from hctrace.readers.cells import Cells, read_sheets

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
# Hidden files, lock files, system files, and the receipt that Blackboard adds to each attempt.
IGNORED_NAME = re.compile(r"(?i)\.|~\$|__MACOSX|thumbs\.db|desktop\.ini|.*_attempt_[\d-]{19}\.txt")
COLUMNS = ("step", "first", "second", "height")
OVERFLOW = "#overflow"  # the cell after the height, in a comma-separated file
MAX_FILE_BYTES = 5_000_000

type Record = dict[str, str]  # cells, by their normalized label or heading


class AnswerSheet(NamedTuple):
    """The fields above the table, and the table's rows by line number."""

    fields: Record
    rows: dict[int, Record]


def list_submitted_files(directory: Path) -> list[Path]:
    """List the files under `directory`, except those that match `IGNORED_NAME`."""
    if not directory.is_dir():
        raise InputError(f'"{directory}" is not a directory. Unzip the answer sheets into one.')
    paths = sorted(path for path in directory.rglob("*") if path.is_file())
    return [p for p in paths if not any(map(IGNORED_NAME.match, p.relative_to(directory).parts))]


def read_answer_sheets(path: Path) -> list[AnswerSheet]:
    """Return the answer sheets in a file. A workbook may also have sheets of rough work."""
    if path.suffix.lower() not in WORKBOOK_SUFFIXES + TEXT_SUFFIXES:
        raise InputError("This is not a .csv, .xlsx or .ods file.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"The file is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    # The correct separator is the one that reveals the headings.
    errors = []
    for separator in "," if path.suffix.lower() in WORKBOOK_SUFFIXES else "\t,;|":
        try:
            parsed = map(_parse_sheet, read_sheets(path, separator).values())
            if sheets := list(filter(None, parsed)):
                return sheets
        except InputError as error:
            errors.append(error.message)
    raise InputError(errors[0] if errors else "The file lacks the headings of an answer sheet.")


def _parse_sheet(cells: Cells) -> AnswerSheet | None:
    """Read from the first row that has three of the four headings down to the instructions."""
    sheet = AnswerSheet({}, {})
    columns: dict[str, int] = {}
    for line, raw_row in zip(cells.line_numbers, cells.rows, strict=True):
        row = [cell.strip().removeprefix("'") for cell in raw_row]
        if columns and "Write a cluster as" in "".join(row):
            break
        if columns:
            sheet.rows[line] = {key: row[i] for key, i in columns.items() if 0 <= i < len(row)}
        elif not (columns := _find_columns(row, cells.separator)):
            label, value, *_ = *filter(None, row), "", ""
            sheet.fields.setdefault(normalize_key(label), value)
    return sheet if columns else None


def _find_columns(row: list[str], separator: str) -> dict[str, int]:
    """Return the index of each heading's first column, or nothing if `row` is not the header."""
    keys = [re.sub("^(first|second)(cluster|part)$", r"\1", normalize_key(cell)) for cell in row]
    keys = ["height" if key == "diameter" else key for key in keys]
    starts = [keys.index(key) - offset for offset, key in enumerate(COLUMNS) if key in keys]
    if len(starts) < 3:
        return {}
    columns = {key: starts[0] + offset for offset, key in enumerate(COLUMNS)}  # if overwritten
    columns |= {key: keys.index(key) for key in keys}
    return columns | ({OVERFLOW: columns["height"] + 1} if separator == "," else {})


class AssignmentIndex:
    """Looks up assignments by code, student ID or name."""

    def __init__(self, assignments: Iterable[Assignment]) -> None:
        self._codes: dict[tuple[str, str], set[str]] = defaultdict(set)
        for assignment in assignments:
            student = assignment.student
            fields = {"code": assignment.code, "id": student.id, "name": student.name}
            for field in filter(fields.get, fields):
                self._codes[field, normalize_key(fields[field])].add(assignment.code)

    def find_code(self, sheet: AnswerSheet) -> tuple[str, list[str]]:
        """Return the one code that every recognized field of `sheet` matches, and notes."""
        fields = {field: sheet.fields.get(field, "") for field in ("code", "id", "name")}
        matches = [self._codes.get((field, normalize_key(text))) for field, text in fields.items()]
        quoted = ", ".join(f'{field} "{text[:60]}"' for field, text in fields.items())
        if not matches[0] and len(normalize_key(fields["code"])) >= 8:
            raise InputError(f"The code is not from this homework ({quoted}).")
        if not any(matches):
            raise InputError(f"The sheet has no known code, ID or name ({quoted}).")
        if len(codes := set.intersection(*filter(None, matches))) != 1:
            raise InputError(f"The sheet matches more than one student ({quoted}).")
        note = "The sheet has no valid code, so it was matched by ID or name."
        return codes.pop(), [] if matches[0] else [note]
