"""Assigns a problem to each student, and writes the worksheets, answer sheets and keys."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Any

from hctrace.algorithm.linkages import LINKAGE_SYNONYMS
from hctrace.data.points import Points
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError
from hctrace.files import FilePath, validate_output_directory, write_directory
from hctrace.formatting.names import format_names
from hctrace.practice.homework import handouts, storage
from hctrace.practice.homework.answer_sheet import build_blank_sheet
from hctrace.practice.homework.class_list import Student, normalize_key, read_class_list
from hctrace.practice.homework.storage import Assignment, Homework
from hctrace.practice.problems import Problem, make_problem
from hctrace.progress import track_progress
from hctrace.validation import validate_integer

MAX_ATTEMPTS = 50  # to find a problem whose answer no other student has
MAX_DATA_SIZE = 12  # objects, and features, of the instructor's data


def make_worksheets(
    class_list: FilePath,
    linkage: str,
    out: FilePath,
    *,
    objects: int | None = None,
    points: bool = False,
    ties: bool = False,
    seed: int | None = None,
    data: Points | ProximityTable | None = None,
    metric: str | None = None,
    height_scale: str = "distance",
    k: int | None = None,
    decimals: int | None = None,
    show_formula: bool = True,
    **list_options: Any,
) -> Homework:
    """Write a worksheet, a blank answer sheet and a worked key for each student.

    Parameters
    ----------
    class_list : str or path
        A text file or a workbook, with one row per student.
    linkage : str
        A linkage that `agglomerate` accepts, or "diana".
    out : str or path
        A new or empty directory. It is written completely or not at all.
    objects : int, default 6
        The size of each generated problem, from 4 to 10.
    points : bool, default False
        Generate coordinates instead of a distance table.
    ties : bool, default False
        Generate problems that contain a tie.
    seed : int, optional
        Repeats a run. The default is random.
    data : DistanceTable, SimilarityTable or Points, optional
        Give every student these data instead of a generated problem. The limits are 12 objects
        and 12 features.
    metric : str, optional
        The name of the metric, when `data` is Points. The default is "euclidean".
    height_scale : {"distance", "half", "squared", "increase"}, default "distance"
        The scale on which students give heights, as in `agglomerate`.
    k : int, optional
        Stop at this number of clusters. The default is the whole tree.
    decimals : int, optional
        The decimal places to ask for, which set the tolerance. The default is 2, or more if a
        height is below 1.
    show_formula : bool, default True
        Print the linkage's update formula on the worksheet.
    **list_options
        How to read the class list. An error suggests the one to pass. `name_columns` is a list
        of headings, or of numbers from "1", and `id_column` is one of them. `header`, `separator`,
        `encoding`, `sheet` and `skip_lines` are as in `read_points`.

    Returns
    -------
    Homework

    Raises
    ------
    InputError
        If an argument is invalid or the class list is ambiguous. Nothing is written.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("class.txt").write_text("Student 1\\nStudent 2")
    >>> homework = make_worksheets("class.txt", "ward", "week1", objects=5, points=True)
    >>> homework.assignments[0].problem.title
    'Ward linkage on 5 points'
    >>> table = hctrace.datasets.five_point_table()
    >>> homework = make_worksheets("class.txt", "upgma", "week2", data=table, k=2)
    >>> len(homework.assignments[0].problem.steps)
    3
    """
    validate_output_directory(out)
    seed = secrets.randbits(48) if seed is None else validate_integer(seed, 0, 2**53, "The seed")
    if metric is not None and not (isinstance(metric, str) and isinstance(data, Points)):
        raise InputError("A metric must be a name, and applies only to your own points.")
    roster = read_class_list(class_list, **list_options)
    notes = roster.notes
    if any(c.isalpha() and c > "ž" for student in roster.students for c in student.name):
        notes.append("Some names have letters that LaTeX's fonts may lack. The HTML shows them.")

    options: dict[str, Any] = {"height_scale": height_scale, "k": k, "decimals": decimals}
    options["show_formula"] = show_formula
    if data is None:
        size = 6 if objects is None else objects
        kind = "points" if points else "table"
        generate = partial(make_problem, linkage, size, kind=kind, ties=ties)
        problems = list(_generate_distinct_problems(generate, options, len(roster.students), seed))
    elif objects is not None or points or ties:
        raise InputError("`objects`, `points` and `ties` apply only to generated problems.")
    else:
        problem = Problem(linkage, data, metric=metric, **options)
        notes += _check_own_problem(problem, data)
        record = storage.serialize_problem(problem)  # It lacks the notes on how a file was read.
        problems = [storage.parse_problem(record)] * len(roster.students)
    synonym = linkage.strip().upper() if linkage.strip().lower() in LINKAGE_SYNONYMS else ""
    assignments = tuple(
        Assignment(student, _make_code(index, student, problem), problem, synonym)
        for index, (student, problem) in enumerate(zip(roster.students, problems, strict=True))
    )
    homework = Homework(assignments, seed, roster.columns, roster.separator, tuple(notes))
    write_directory(out, _build_files(homework))
    return homework


def _check_own_problem(problem: Problem, data: Points | ProximityTable) -> Iterator[str]:
    """Require `data` to fit a worksheet and an answer sheet, and yield notes on them."""
    validate_integer(len(problem.labels), 2, MAX_DATA_SIZE, "The number of objects")
    feature_count = 0 if problem.points is None else len(problem.points.columns)
    validate_integer(feature_count, 0, MAX_DATA_SIZE, "The number of features")
    keys = {label: normalize_key(f"to {label}") for label in problem.labels}
    if invalid := [label for label, key in keys.items() if [*keys.values()].count(key) > 1]:
        raise InputError(f"The labels {format_names(invalid)} differ in no letter or digit.")
    yield from getattr(data, "notes", ())
    if isinstance(data, Points | ProximityTable) and problem.data is not data:
        yield "Long numbers were rounded. Answers are graded on the numbers as printed."
    if others := problem.find_indistinguishable_linkages():
        yield f"Warning: on these data, {' or '.join(others)} linkage also gets full marks."


def _compute_hash(*parts: object) -> int:
    return int.from_bytes(sha256(repr(parts).encode()).digest()[:7])


def _generate_distinct_problems(
    generate_problem: Callable[[int], Problem], options: dict[str, Any], count: int, seed: int
) -> Iterator[Problem]:
    """Yield one problem per student, such that no two have the same answer."""
    answers = set()
    for index in track_progress(range(count), "Generating problems"):
        for attempt in range(MAX_ATTEMPTS):
            problem = generate_problem(_compute_hash(seed, index, attempt))
            if not options.items() <= vars(problem).items():
                problem = replace(problem, **options)
            answer = tuple((step.left, step.right, round(step.height, 6)) for step in problem.steps)
            if answer not in answers:
                break
        else:
            raise InputError(f"Found only {index:,} different answers. Use more objects or steps.")
        answers.add(answer)
        yield problem


def _make_code(index: int, student: Student, problem: Problem) -> str:
    """Derive the code from public values only, so that it reveals nothing about the seed."""
    question = (problem.title, problem.task, problem.data.values.tolist())
    digest = _compute_hash(index, student.name, student.id, question)
    base = len(storage.CODE_LETTERS)
    letters = "".join(storage.CODE_LETTERS[digest // base**power % base] for power in range(8))
    return f"{letters[:4]}-{letters[4:]}"


def _build_files(homework: Homework) -> Iterator[tuple[str, str | bytes]]:
    """Yield the relative path and the content of each output file."""
    worksheets = []
    for assignment in track_progress(homework.assignments, "Writing worksheets"):
        worksheets.append(handouts.build_worksheet(assignment))
        yield from handouts.render_files(f"students/{assignment.stem}", worksheets[-1:])
        key = handouts.build_key(assignment)
        yield from handouts.render_files(f"keys/{assignment.stem}_key", [key])
        yield f"students/{assignment.stem}.csv", build_blank_sheet(assignment)
    yield from handouts.render_files("all-worksheets", worksheets)
    records = [{"files": f"students/{assignment.stem}"} for assignment in homework.assignments]
    yield "class.csv", storage.format_class_table(homework, records)
    yield storage.FILE_NAME, storage.serialize_homework(homework)
