"""Grades one sheet or holds it for review, and reads the instructor's overrides."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from hctrace.errors import InputError
from hctrace.files import FilePath
from hctrace.practice.grading.report import Report
from hctrace.practice.homework.answer_sheet import read_answer
from hctrace.practice.homework.class_list import read_roster_cells
from hctrace.practice.homework.results import Result
from hctrace.practice.homework.storage import Assignment
from hctrace.practice.homework.submissions import AnswerSheet

# A spreadsheet that reads 8.667 as 8667, or 15/2 as day 46433, changes a number by more than this.
CONVERSION_FACTOR = 100


class SheetGrader:
    """Grades the sheets of one class."""

    def __init__(self, assignments: Iterable[Assignment]) -> None:
        self._assignments_by_tree = defaultdict(list)
        for assignment in assignments:
            self._assignments_by_tree[_get_tree_key(assignment.problem.steps)].append(assignment)

    def grade_sheet(self, sheet: AnswerSheet, assignment: Assignment, file: str) -> Result:
        """Hold `sheet` if it loses marks and there is any sign that it was misread."""
        answer, notes = read_answer(sheet, assignment.problem)
        if not answer:
            return Result(assignment, "blank", [file], notes)
        report = assignment.problem.check(answer)
        notes += [*report.review_reasons, *self._find_anomalies(report, assignment)]
        report = replace(report, review_reasons=tuple(notes) if report.score < 1 else ())
        status = "held" if report.review_reasons else "marked"
        return Result(assignment, status, [file], notes, report)

    def _find_anomalies(self, report: Report, assignment: Assignment) -> Iterator[str]:
        for step, expected in zip(report.steps, assignment.problem.steps, strict=False):
            smaller, larger = sorted([abs(step.height or 0), abs(expected.height)])
            if 0 < smaller * CONVERSION_FACTOR < larger:
                yield f"Step {expected.number}: a spreadsheet may have converted {step.height:g}."
        for other in self._assignments_by_tree[_get_tree_key(report.steps)]:
            pairs = zip(report.steps, other.problem.trace.heights, strict=False)
            is_right = other.problem.precision.is_right
            if report.score < 1 and all(is_right(step.height or 0, exact) for step, exact in pairs):
                yield f"This is the answer to another student's problem (code {other.code})."


def _get_tree_key(steps: Sequence[Any]) -> frozenset[frozenset[str]]:
    return frozenset(frozenset([*step.left, *step.right]) for step in steps)


def read_overrides(path: FilePath, codes: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Return the fields of `Result` that the instructor filled in, by code."""
    cells = read_roster_cells(path)
    # Where the class list has the same heading, ours is the later one, as in "code (2)".
    header = [cell.strip().lower().removesuffix(" (2)") for cell in cells.rows[0]]
    if not {"code", "override"} <= {*header}:
        raise InputError(f'"{path}" needs the columns "code" and "override", as marks.csv has.')
    overrides: dict[str, dict[str, Any]] = {code: {} for code in codes}
    for line, row in zip(cells.line_numbers[1:], cells.rows[1:], strict=True):
        record = defaultdict(str, zip(header, map(str.strip, row), strict=False))
        code, text = record["code"], record["override"]
        if overrides.get(code) != {}:
            raise InputError(f'Line {line} of "{path}" has an unknown or repeated code, "{code}".')
        overrides[code] = {"comment": record["comment"]}
        if match := re.fullmatch(r"(100|\d?\d)([.,]0+)? ?%?", text):
            overrides[code] |= {"status": "overridden", "override": int(match[1])}
        elif text:
            raise InputError(f'Line {line} of "{path}": "{text}" is not an integer from 0 to 100.')
    return overrides
