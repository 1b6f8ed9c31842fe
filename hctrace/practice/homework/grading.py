"""Grades a directory of answer sheets, and writes the marks, the feedback and a summary."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from hctrace.errors import InputError
from hctrace.files import FilePath, expand_path, validate_output_directory, write_directory
from hctrace.practice.homework import storage, submissions
from hctrace.practice.homework.gradebook import fill_gradebook
from hctrace.practice.homework.handouts import Handout, render_files, render_page
from hctrace.practice.homework.results import Result, Results, build_feedback
from hctrace.practice.homework.review import SheetGrader, read_overrides
from hctrace.progress import track_progress


def grade(
    homework: FilePath,
    returned: FilePath,
    out: FilePath,
    *,
    overrides: FilePath | None = None,
    gradebook: FilePath | None = None,
    column: str | None = None,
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
    if (gradebook is None) != (column is None) or (points is not None and column is None):
        raise InputError("To fill in a gradebook, give both the gradebook and the column.")
    stored = storage.read_homework(homework)
    assignments = {assignment.code: assignment for assignment in stored.assignments}
    changes = {} if overrides is None else read_overrides(overrides, assignments)
    submitted, strays = _grade_directory(expand_path(returned), assignments)
    students = [
        replace(_combine_results(assignment, submitted[code]), **changes.get(code, {}))
        for code, assignment in assignments.items()
    ]
    files: dict[str, bytes] = {}
    notes: list[str] = []
    if gradebook is not None and column is not None:
        files, notes = fill_gradebook(gradebook, column, points, students)
    results = Results(students, strays, notes)
    write_directory(out, chain(files.items(), _build_files(stored, results)))
    return results


def _grade_directory(
    directory: Path, assignments: dict[str, storage.Assignment]
) -> tuple[dict[str, list[Result]], list[tuple[str, str]]]:
    """Return the result of each sheet, by code, and each file that belongs to no student."""
    index = submissions.AssignmentIndex(assignments.values())
    grader = SheetGrader(assignments.values())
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
            else:
                result = grader.grade_sheet(sheet, assignments[code], file)
                submitted[code].append(replace(result, notes=[*result.notes, *notes]))
    return submitted, strays


def _combine_results(assignment: storage.Assignment, results: list[Result]) -> Result:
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
