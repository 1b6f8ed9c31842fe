"""Grades a directory of answer sheets, and writes the marks, the feedback and a summary."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from hctrace.errors import InputError
from hctrace.files import FilePath, expand_path, validate_output_directory, write_directory
from hctrace.practice.homework import storage, submissions
from hctrace.practice.homework.answer_sheet import read_answer
from hctrace.practice.homework.class_list import read_roster_cells
from hctrace.practice.homework.gradebook import fill_gradebook
from hctrace.practice.homework.handouts import Handout, render_files, render_page
from hctrace.practice.homework.results import Result, Results, build_feedback
from hctrace.practice.homework.storage import Assignment
from hctrace.progress import track_progress

# A spreadsheet that reads 8.667 as 8667, or 15/2 as day 46433, changes a number by more than this.
CONVERSION_FACTOR = 100


def grade(
    homework: FilePath,
    returned: FilePath,
    out: FilePath,
    *,
    overrides: FilePath | None = None,
    gradebook: FilePath | None = None,
    column: str = "",
    points: float | None = None,
) -> Results:
    """Grade the answer sheets of a class.

    A sheet that loses marks and may have been misread is held for review. An unreadable file is
    reported, and the other files are still graded.

    Parameters
    ----------
    homework : str or path
        The directory that `make_worksheets` created. Only its `homework.json` is read.
    returned : str or path
        A directory of answer sheets, under any names and in any subdirectories.
    out : str or path
        A new or empty directory, for `marks.csv`, `summary.html` and `feedback/`.
    overrides : str or path, optional
        The `marks.csv` of an earlier run, with marks in its `override` column.
    gradebook : str or path, optional
        An export from Canvas, Moodle or Blackboard. A copy with the marks is written to `out`.
    column : str, optional
        The column of `gradebook` to fill in: its heading, or the assignment's name.
    points : float, optional
        The points for full marks. The default is what `gradebook` states.

    Returns
    -------
    Results

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("class.txt").write_text("Student 1\\nStudent 2")
    >>> _ = hctrace.practice.homework.make_worksheets("class.txt", "average", "week4")
    >>> Path("week4-sheets").mkdir()
    >>> results = grade("week4", "week4-sheets", "week4-marks")
    >>> [result.status for result in results.students]
    ['missing', 'missing']
    """
    validate_output_directory(out)
    if bool(gradebook) != bool(column) or (points is not None and not column):
        raise InputError("To fill in a gradebook, give both the gradebook and the column.")
    stored = storage.read_homework(homework)
    assignments = {assignment.code: assignment for assignment in stored.assignments}
    changes = {} if overrides is None else _read_overrides(overrides, assignments)
    submitted, strays = _grade_directory(expand_path(returned), assignments)
    students = [_combine_results(assignments[code], submitted[code]) for code in assignments]
    students = [replace(result, **changes.get(result.assignment.code, {})) for result in students]
    files, notes = fill_gradebook(gradebook, column, points, students) if gradebook else ({}, [])
    results = Results(students, strays, notes)
    write_directory(out, chain(files.items(), _build_files(stored, results)))
    return results


def _grade_directory(
    directory: Path, assignments: dict[str, Assignment]
) -> tuple[dict[str, list[Result]], list[tuple[str, str]]]:
    """Return the result of each sheet, by code, and each file that belongs to no student."""
    index = submissions.AssignmentIndex(assignments.values())
    by_tree = defaultdict(list)
    for assignment in assignments.values():
        by_tree[_get_tree_key(assignment.problem.steps)].append(assignment)
    submitted: dict[str, list[Result]] = defaultdict(list)
    strays = []
    for path in track_progress(submissions.list_submitted_files(directory), "Grading"):
        # A zip file from another system can leave undecodable bytes in a file name.
        file = path.relative_to(directory).as_posix().encode(errors="replace").decode()
        try:
            sheets = submissions.read_answer_sheets(path)
        except InputError as error:
            codes = assignments.keys() & storage.CODE_PATTERN.findall(file)
            strays += [] if codes else [(file, error.message)]
            for code in codes:
                result = Result(assignments[code], "unreadable", [file], [error.message])
                submitted[code].append(result)
            continue
        for sheet in sheets:
            try:
                code, notes = index.find_code(sheet)
            except InputError as error:
                strays.append((file, error.message))
                continue
            answer, row_notes = read_answer(sheet, assignments[code].problem)
            blank = Result(assignments[code], "blank", [file], notes + row_notes)
            submitted[code].append(_grade_answer(blank, answer, by_tree) if answer else blank)
    return submitted, strays


def _get_tree_key(steps: Iterable[Any]) -> frozenset[frozenset[str]]:
    return frozenset(frozenset([*step.left, *step.right]) for step in steps)


def _grade_answer(result: Result, answer: object, by_tree: dict[Any, list[Assignment]]) -> Result:
    """Add the report to `result`. Hold it if it loses marks and may have been misread."""
    report = result.assignment.problem.check(answer)
    notes = [*result.notes, *report.review_reasons]
    for step, expected in zip(report.steps, result.assignment.problem.steps, strict=False):
        smaller, larger = sorted([abs(step.height or 0), abs(expected.height)])
        if 0 < smaller * CONVERSION_FACTOR < larger:
            notes.append(f"Step {expected.number}: {step.height:g} may be a converted cell.")
    for other in by_tree[_get_tree_key(report.steps)] if report.score < 1 else ():
        pairs = zip(report.steps, other.problem.trace.heights, strict=False)
        if all(other.problem.precision.is_right(step.height or 0, exact) for step, exact in pairs):
            notes.append(f"This is the answer to another student's problem (code {other.code}).")
    report = replace(report, review_reasons=tuple(notes) if report.score < 1 else ())
    status = "held" if report.review_reasons else "marked"
    return Result(result.assignment, status, result.files, notes, report)


def _read_overrides(path: FilePath, codes: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Return the fields of `Result` that the instructor filled in, by code."""
    cells = read_roster_cells(path)
    # Where the class list has the same heading, ours is the later one, as in "code (2)".
    header = [cell.strip().lower().removesuffix(" (2)") for cell in cells.rows[0]]
    if not {"code", "override"} <= {*header}:
        raise InputError(f'"{path}" needs the columns "code" and "override", as marks.csv has.')
    overrides: dict[str, dict[str, Any]] = {code: {} for code in codes}
    for line, row in zip(cells.line_numbers[1:], cells.rows[1:], strict=True):
        record = defaultdict(str, zip(header, map(str.strip, row), strict=False))
        code = record["code"]
        text = record["override"]
        if overrides.get(code) != {}:
            raise InputError(f'Line {line} of "{path}" has an unknown or repeated code, "{code}".')
        overrides[code] = {"comment": record["comment"]}
        match = re.fullmatch(r"(100|\d?\d)([.,]0+)? ?%?", text)
        if match and (cells.separator or text != "1"):  # A workbook stores 100% as 1.
            overrides[code] |= {"status": "overridden", "override": int(match[1])}
        elif text:
            raise InputError(f'Line {line} of "{path}": write "{text}" as a percentage, like 85.')
    return overrides


def _combine_results(assignment: Assignment, results: list[Result]) -> Result:
    """Reduce a student's files to one result. The instructor chooses among sheets that differ."""
    reports = [(r.files[0], r.report) for r in results if r.report is not None]
    if len({(report.credits, tuple(map(str, report.mistakes))) for _, report in reports}) > 1:
        notes = [f"{file} scores {report.percent}%." for file, report in reports]
        return Result(assignment, "duplicate", [file for file, _ in reports], notes)
    statuses = ["held", "marked", "unreadable", "blank"]
    results = sorted(results, key=lambda result: statuses.index(result.status))
    first, *others = results or [Result(assignment, "missing")]
    notes = [f"{r.files[0]} is {r.status if r.report is None else 'equivalent'}." for r in others]
    return replace(first, files=[r.files[0] for r in results], notes=[*first.notes, *notes])


def _build_files(homework: storage.Homework, results: Results) -> Iterator[tuple[str, str | bytes]]:
    """Yield the relative path and the content of each output file."""
    for result in track_progress(results.students, "Writing feedback"):
        stem = f"feedback/{result.assignment.stem}_feedback"
        yield from render_files(stem, [build_feedback(result)])
    title = f"Summary: {homework.assignments[0].title}"
    yield "summary.html", render_page([Handout(title, results.to_document().blocks)])
    yield "marks.csv", storage.format_class_table(homework, list(map(_to_record, results.students)))


def _to_record(result: Result) -> dict[str, object]:
    """Return the result's cells in `marks.csv`."""
    return {
        "status": result.status,
        "mark": result.mark,
        "mistakes": " ".join(result.kinds),
        "notes": " ".join(result.notes),
        "files": " | ".join(result.files),
        "provisional": None if result.report is None else result.report.percent,
        "override": result.override,
        "comment": result.comment,
    }
