"""The problems assigned to a class, and their storage as `homework.json`."""

import json
import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Any

from hctrace.data.arrays import deduplicate_names
from hctrace.data.points import Points
from hctrace.data.table import DistanceTable, SimilarityTable
from hctrace.errors import InputError
from hctrace.files import FilePath, expand_path
from hctrace.practice.homework.class_list import Student
from hctrace.practice.problems import Problem
from hctrace.views.saving import format_csv

FILE_NAME = "homework.json"
FORMAT = "hctrace-homework"
VERSION = 3
PROBLEM_OPTIONS = ("metric", "height_scale", "k", "show_formula")
# A spreadsheet never converts a code without digits or vowels to a number, a date or a word.
CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
CODE_PATTERN = re.compile(f"[{CODE_LETTERS}]{{4}}-[{CODE_LETTERS}]{{4}}")


@dataclass(frozen=True)
class Assignment:
    """One student's problem.

    Parameters
    ----------
    student : Student
        The `name` and the `id`, either of which may be empty, and the class list's `cells`.
    code : str
        Eight letters that link an answer sheet to this assignment.
    problem : Problem
        The question and its solution.
    synonym : str, optional
        The instructor's name for the linkage, such as "UPGMA".

    Examples
    --------
    >>> problem = hctrace.practice.make_problem("single", seed=1)
    >>> Assignment(Student("../Student 1"), "BCDF-GHJK", problem).stem
    'Student-1_BCDF-GHJK'
    """

    student: Student
    code: str
    problem: Problem
    synonym: str = ""

    @property
    def title(self) -> str:
        """The problem's title, under the instructor's name for the linkage."""
        method, _, size = self.problem.title.rpartition(" on ")
        name = f"{self.synonym} ({method.lower()})" if self.synonym else method
        return f"{name} on {size}"

    @property
    def stem(self) -> str:
        """The portable stem of this student's file names. The code makes it unique."""
        name = self.student.name or self.student.id
        words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in name)
        return f"{'-'.join(words.strip()[:40].split()) or 'student'}_{self.code}"


@dataclass(frozen=True)
class Homework:
    """The assignments of a class, as `make_worksheets` and `read_homework` return them.

    Parameters
    ----------
    assignments : tuple of Assignment
        One per student, in the order of the class list.
    seed : int
        The seed that generated the problems.
    columns : tuple of str
        The class list's headings, which `marks.csv` repeats.
    separator : str
        The separator of `marks.csv`.
    notes : tuple of str
        How the class list and the data were read. They are not stored.

    Examples
    --------
    >>> problem = hctrace.practice.make_problem("single", seed=1)
    >>> homework = Homework((Assignment(Student("Student 1"), "BCDF-GHJK", problem),), seed=1)
    >>> [assignment.code for assignment in homework.assignments]
    ['BCDF-GHJK']
    """

    assignments: tuple[Assignment, ...]
    seed: int
    columns: tuple[str, ...] = ()
    separator: str = ","
    notes: tuple[str, ...] = ()


def format_class_table(homework: Homework, records: list[dict[str, Any]]) -> bytes:
    """Return a CSV file: the class list's columns, then the name, ID, code and `records`."""
    names = [name for name in ("name", "id") if name not in homework.columns]
    names += ["code", *records[0]]
    rows = [[*homework.columns, *deduplicate_names([*homework.columns, *names])[-len(names) :]]]
    for assignment, record in zip(homework.assignments, records, strict=True):
        values = vars(assignment.student) | {"code": assignment.code, **record}
        cells = ["" if values[name] is None else str(values[name]) for name in names]
        rows.append([*assignment.student.cells, *cells])
    return format_csv(rows, homework.separator).encode("utf-8-sig")


def serialize_problem(problem: Problem) -> dict[str, Any]:
    """Return the keys of `homework.json` that define a problem."""
    points = problem.points
    return {name: getattr(problem, name) for name in ("method", "labels", *PROBLEM_OPTIONS)} | {
        "decimals": problem.precision.decimals,
        "table": problem.table.values.tolist(),
        "is_similarity": problem.is_similarity,
        "points": points and points.values.tolist(),
        "features": points and points.columns,
    }


def parse_problem(record: dict[str, Any], version: int = VERSION) -> Problem:
    """Rebuild a problem. The keys that an earlier `version` lacks take their defaults."""
    table_type = SimilarityTable if record.get("is_similarity") else DistanceTable
    points = record["points"] and Points(record["points"], record["labels"], record.get("features"))
    data = points or table_type(record["table"], record["labels"])
    options = {name: record[name] for name in PROBLEM_OPTIONS if name in record}
    if version == VERSION:
        return Problem(record["method"], data, decimals=record["decimals"], **options)
    # These worksheets printed four digits. They asked for two decimals unless a number was small.
    problem = Problem(record["method"], data, digits=4, decimals=2, **options)
    is_small = any(0 < abs(x) < 0.1 for x in (*problem.table.values.flat, *problem.trace.heights))
    return replace(problem, decimals=None) if is_small else problem


def serialize_homework(homework: Homework) -> str:
    """Return the text of `homework.json`."""
    records = []
    for assignment in homework.assignments:
        record = vars(assignment.student) | {"code": assignment.code, "synonym": assignment.synonym}
        records.append(record | serialize_problem(assignment.problem))
    fields = {name: getattr(homework, name) for name in ("seed", "columns", "separator")}
    document = {"format": FORMAT, "version": VERSION, **fields, "problems": records}
    return json.dumps(document, ensure_ascii=False) + "\n"


def read_homework(folder: FilePath) -> Homework:
    """Read the problems that `make_worksheets` stored.

    Parameters
    ----------
    folder : str or path
        A directory that contains `homework.json`, of version 1, 2 or 3.

    Returns
    -------
    Homework

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("class.txt").write_text("Student 1\\nStudent 2")
    >>> _ = hctrace.practice.homework.make_worksheets("class.txt", "average", "week3")
    >>> read_homework("week3").assignments[0].problem.title
    'Average linkage on 6 objects'
    """
    path = expand_path(folder) / FILE_NAME
    if not path.is_file():
        raise InputError(f'There is no "{path}". Name the directory that `worksheet` created.')
    try:
        document = json.loads(path.read_bytes())
        if document["format"] == FORMAT and document["version"] in range(1, VERSION + 1):
            return _parse_homework(document)
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f'"{path}" is damaged ({reason}). Restore it from a copy.') from None
    raise InputError(f'"{path}" is not {FORMAT} version 1 to {VERSION}. Update hctrace.')


def _parse_homework(document: dict[str, Any]) -> Homework:
    """Rebuild a homework. The keys that version 1 lacks take their defaults."""
    columns = tuple(map(str, document.get("columns", ())))
    separator = document.get("separator", ",")
    assignments = {}
    for record in document["problems"]:
        code = record["code"]
        cells = tuple(record.get("cells", ()))
        if not CODE_PATTERN.fullmatch(code) or code in assignments or len(cells) != len(columns):
            raise ValueError(f"the code or the cells of {code} are invalid")
        student = Student(str(record["name"]), str(record["id"]), cells)
        problem = parse_problem(record, document["version"])
        assignments[code] = Assignment(student, code, problem, str(record.get("synonym", "")))
    if not assignments or len(separator) != 1:
        raise ValueError("it needs problems and a one-character separator")
    return Homework(tuple(assignments.values()), document["seed"], columns, separator)
