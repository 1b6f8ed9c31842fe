"""Writes a blank answer sheet, and converts a filled one to an answer for `Problem.check`."""

import re
from collections.abc import Iterator

from hctrace.practice.homework.class_list import normalize_key
from hctrace.practice.homework.storage import Assignment
from hctrace.practice.homework.submissions import COLUMNS, OVERFLOW, AnswerSheet, Record
from hctrace.practice.problems import Problem
from hctrace.readers.numerals import is_empty
from hctrace.views.saving import format_csv

MAX_NOTE_COUNT = 12
STEP_NUMBER = re.compile(r"(?:step ?)?(\d\d?)(?:[.,]0*|\))?", re.IGNORECASE)


def get_column_names(problem: Problem) -> list[str]:
    """Return the headings of an answer, on paper and in the answer sheet."""
    if problem.method == "diana":
        return ["step", "first part", "second part", "diameter"]
    return ["step", "first cluster", "second cluster", "height"]


def get_instructions(problem: Problem) -> Iterator[str]:
    """Yield the sentences that explain the answer sheet."""
    first, second = problem.labels[:2]
    joiner = "" if all(len(label) == 1 and label.isalpha() for label in problem.labels) else "+"
    yield f"Write a cluster as its members, such as {first}{joiner}{second}."
    yield "Write numbers as decimals: a spreadsheet may turn a fraction into a date."
    if problem.method != "diana":
        accepts_squares = problem.is_squared and problem.height_scale == "distance"
        entry = "squared or plain distance" if accepts_squares else "table entry"
        yield f'The columns "to {first}", "to {second}" and so on take the new cluster\'s {entry}.'
        yield "Put it under any member of the other cluster. It is optional, and can earn marks."
    yield "Leave the code as it is, and hand the sheet in as .csv, .xlsx or .ods."


def build_blank_sheet(assignment: Assignment) -> bytes:
    """Return the answer sheet as tab-separated UTF-16, which Excel splits in every locale."""
    problem = assignment.problem
    header = get_column_names(problem)
    if problem.method != "diana":
        header += [f"to {label}" for label in problem.labels]
    student = assignment.student
    rows = [["problem", assignment.title], ["name", student.name], ["ID", student.id]]
    rows += [["code", assignment.code], [], header, *([str(s.number)] for s in problem.steps), []]
    rows += [[sentence] for sentence in get_instructions(problem)]
    padded_rows = [row + [""] * (len(header) - len(row)) for row in rows]
    return format_csv(padded_rows, "\t").encode("utf-16")


def read_answer(sheet: AnswerSheet, problem: Problem) -> tuple[list[list[object]], list[str]]:
    """Return the answer for `Problem.check`, and a note on each row that may be misread."""
    steps, notes = _collect_steps(sheet, problem)
    answer: list[list[object]] = []
    for step in problem.steps if steps else ():
        cells = steps.get(step.number, {})
        first, second, height = map(cells.get, COLUMNS[1:])
        entries = {label: cells.get(normalize_key(f"to {label}")) for label in problem.labels}
        answer.append([first, second, height, entries])
        has_gap = not (first and second) or (not height and any(entries.values()))
        # In a comma-separated file, 7,5 becomes the height 7 and a 5 in the next column.
        joined = f"{height}.{cells.get(OVERFLOW)}"
        is_split = re.fullmatch(r"\d+\.\d+", joined) and abs(float(joined) - step.height) < 0.05
        if cells and (has_gap or is_split):
            notes.append(f"Step {step.number} may have its cells in the wrong columns.")
    return answer, notes[:MAX_NOTE_COUNT]


def _collect_steps(sheet: AnswerSheet, problem: Problem) -> tuple[dict[int, Record], list[str]]:
    """Return the filled cells of each step, and notes on the rows with an invalid step number.

    Such a row takes the first vacant step if it names two clusters, and is otherwise skipped.
    """
    vacant = list(range(1, problem.step_count + 1))
    steps = {}
    other_rows = []
    for line, row in sheet.rows.items():
        cells = {k: text for k, text in row.items() if text in problem.labels or not is_empty(text)}
        match = STEP_NUMBER.fullmatch(cells.get("step", ""))
        number = int(match[1]) if match else -1
        if number in vacant and cells.keys() & COLUMNS[1:]:
            steps[vacant.pop(vacant.index(number))] = cells
        elif cells.keys() & COLUMNS[1:]:
            other_rows.append((line, cells, number != 0 and {"first", "second"} <= cells.keys()))
    notes = []
    for line, cells, is_step in other_rows:
        outcome = f"read as step {vacant[0]}" if is_step and vacant else "skipped"
        notes.append(f"Row {line} has no valid step number, and was {outcome}.")
        if is_step and vacant:
            steps[vacant.pop(0)] = cells
    return steps, notes
