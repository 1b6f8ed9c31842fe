"""Fills one column of a gradebook that Canvas, Moodle or Blackboard exported."""

import csv
import io
import re
from collections.abc import Sequence

from hctrace.errors import InputError
from hctrace.files import FilePath
from hctrace.formatting.names import format_names
from hctrace.practice.homework.class_list import clean_id, normalize_key, read_roster_cells
from hctrace.practice.homework.results import Result
from hctrace.readers.cells import read_content


def fill_gradebook(
    path: FilePath, column: str, points: float | None, results: Sequence[Result]
) -> tuple[dict[str, bytes], list[str]]:
    """Return the file to import, by name, and notes for the summary."""
    cells = read_roster_cells(path)
    width = max(map(len, cells.rows))
    rows = [[*row, *[""] * (width - len(row))] for row in cells.rows]
    header = next((row for row in rows if sum(map(bool, row)) > 1), rows[0])
    index = _find_column(header, column)
    points_text = _find_points(rows, header, index) if points is None else f"{points:g}"
    if not re.fullmatch(r"\d+(\.\d+|,\d\d?)?", points_text) or not points_text.strip("0.,"):
        raise InputError(f'Give the points of "{header[index]}" for full marks.', [{"points": 100}])
    decimal_mark = "," if "," in points_text else "."
    keys = [normalize_key(r.assignment.student.id or r.assignment.student.name) for r in results]
    columns = {i: [normalize_key(row[i]) for row in rows] for i in range(width) if i != index}
    id_index = max(columns, key=lambda i: len({*keys} & {*columns[i]}), default=index)
    if {*keys}.isdisjoint(row_keys := columns.get(id_index, [])):
        raise InputError(f'No column of "{path}" has the IDs of the class list.')
    notes = [f'Filled "{header[index]}" out of {points_text}, matching on "{header[id_index]}".']
    for key, result in zip(keys, results, strict=True):
        if result.mark is not None and keys.count(key) == row_keys.count(key) == 1:
            text = f"{result.mark * float(points_text.replace(',', '.')) / 100:g}"
            rows[row_keys.index(key)][index] = text.replace(".", decimal_mark)
        elif result.mark is not None:
            notes.append(f"Not matched to one row: {result.assignment.student}, {result.mark}%.")
    for row, line in zip(rows, cells.lines, strict=True):
        row[id_index] = clean_id(row[id_index])
        row[0] = line.removesuffix(line.lstrip(" ")) + row[0].lstrip(" ")  # Canvas indents a row.
    file = io.StringIO()
    csv.writer(file, delimiter=cells.separator or ",").writerows(rows)
    # Blackboard's tab-separated UTF-16 is named .xls. Any other file keeps or lacks its BOM.
    formats = {b"\xff\xfe": ("xls", "utf-16"), b"\xef\xbb": ("csv", "utf-8-sig")}
    suffix, encoding = formats.get(read_content(path)[:2], ("csv", "utf-8"))
    return {f"gradebook.{suffix}": file.getvalue().encode(encoding)}, notes


def _find_column(header: list[str], column: str) -> int:
    """Return the index of `column`: a heading, or the assignment's name within a heading."""
    pattern = re.compile(rf"(?i)(\w+: )?{re.escape(column)}( \((\d+|Real)\)| \[.*)?")
    matches = [column] if column in header else list(filter(pattern.fullmatch, header))
    if len(matches) != 1:
        raise InputError(f'"{column}" must name one of {format_names(matches or header, 30)}.')
    return header.index(matches[0])


def _find_points(rows: list[list[str]], header: list[str], index: int) -> str:
    """Return the column's points, where Blackboard, Moodle's worksheet or Canvas state them."""
    if match := re.search(r"\[[^][:]+: ([\d.,]+)( Score)?\]", header[index]):
        return match[1]
    if normalize_key("".join(header[index + 1 : index + 2])) == "maximumgrade":
        return rows[-1][index + 1]
    return next((row[index] for row in rows if row[0].strip() == "Points Possible"), "")
