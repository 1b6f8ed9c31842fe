"""Exercise checks for one merge, one row, one table or all steps."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

from hctrace.clustering import Data
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError
from hctrace.formatting.numbers import format_number
from hctrace.practice.grading.answers import parse_step
from hctrace.practice.grading.grader import check, grade_steps
from hctrace.practice.grading.parsing import is_unanswered, read_labels, to_list
from hctrace.practice.grading.precision import Precision
from hctrace.practice.grading.report import Mistake, ParsedStep, Report
from hctrace.practice.verdict import Verdict, is_incomplete
from hctrace.trace import Merge, Step


def check_steps(
    answer: object, data: Data, method: str, *, why: str = "", **options: Any
) -> Verdict:
    """Check every step, and report only the first mistake.

    Parameters
    ----------
    answer, data, method
        As for `check`.
    why : str, optional
        Appended to "Correct".
    **options
        `metric`, `height_scale`, `k` and `decimals`, as for `check`.

    Examples
    --------
    >>> hctrace.practice.check_steps([(1, 2, 1), None], [0, 1, 5], "single")
    Not answered yet. Step 2 is still to do.
    """
    return build_verdict(check(data, method, answer, **options), answer, why)


def build_verdict(report: Report, answer: object, why: str = "") -> Verdict:
    """Reduce the `report` on `answer` to its first mistake, without the expected value."""
    if report.correct:
        return Verdict(True, why)
    first = report.mistakes[0]
    if is_unanswered(answer) or first.kind == "missing":
        return Verdict(None, f"Step {first.step} is still to do." if report.score else "")
    return Verdict(False, f"Step {first.step}: {first.message}")


def check_merge(
    answer: object, step: Step, *, decimals: int | None = None, why: str = ""
) -> Verdict:
    """Check one merge or DIANA split. Any tied choice is correct.

    Parameters
    ----------
    answer : sequence or str
        `(left, right)`, `(left, right, height)`, or text such as "BD" or "AB | C".
    step : Step
        The step of the correct trace.
    decimals : int, optional
        As for `check`.
    why : str, optional
        Appended to "Correct".

    Examples
    --------
    >>> hctrace.practice.check_merge("2, 1", hctrace.agglomerate([0, 1, 5], "single").steps[0])
    Correct.
    """
    if is_incomplete(answer):
        return Verdict(None)
    labels = step.trace.labels
    parts: list[Any] = answer.split("|") if isinstance(answer, str) else to_list(answer) or []
    if parts and isinstance(step, Merge):
        with suppress(InputError):  # the members of both clusters may be written together
            members = read_labels(parts[0], labels)
            groups = [[m for m in members if m in cluster] for cluster in step.before.clusters]
            parts[:1] = filter(None, groups)
    if len(parts) not in (2, 3) or (isinstance(answer, str) and len(parts) == 3):
        example = f'(["{labels[0]}"], ["{labels[1]}"])'
        return Verdict(False, f"Give two clusters, each as a list of labels: {example}.")
    _, mistakes = _grade_step(parts, step, decimals)
    return Verdict(False, mistakes[0].message) if mistakes else Verdict(True, why)


def check_row(
    answer: object, step: Merge, *, decimals: int | None = None, why: str = ""
) -> Verdict:
    """Check the new row of a merge.

    Parameters
    ----------
    answer : sequence, dict or str
        The entries in table order, or a mapping from each other cluster to its entry.
    step : Merge
        The step of the correct trace.
    decimals : int, optional
        As for `check`.
    why : str, optional
        Appended to "Correct".

    Examples
    --------
    >>> hctrace.practice.check_row([5], hctrace.agglomerate([0, 1, 5], "single").steps[0])
    Not quite. d({1,2}, 3) is not 5. That is what complete linkage gives. ...
    """
    if is_incomplete(answer):
        return Verdict(None)
    parsed, mistakes = _grade_step((step.left, step.right, None, answer), step, decimals)
    others = [{*cluster} for cluster in step.after.clusters if cluster != step.cluster]
    count = len(others)
    if mistakes:
        total = f" {len(mistakes)} of the {count} entries are wrong." if len(mistakes) > 1 else ""
        return Verdict(False, mistakes[0].message + total)
    keys = parsed.row if isinstance(parsed.row, dict) else others
    if not others or not all(any(map(other.issuperset, keys)) for other in others):
        return Verdict(False, f"The new row has one entry for each other cluster: {count} in all.")
    return Verdict(True, why)


def _grade_step(
    parts: Sequence[object], step: Step, decimals: int | None
) -> tuple[ParsedStep, list[Mistake]]:
    """Parse and grade `parts` as an answer to `step`, in which the height is optional."""
    parsed, mistakes = parse_step(step.number, parts, step.trace.labels)
    if parsed.has_pair:
        mistakes = [mistake for mistake in mistakes if mistake.kind != "missing"]
    precision = Precision.from_values(step.trace.heights, decimals)
    return parsed, mistakes + grade_steps(step.trace, step.number, [parsed], precision)[1]


def check_table(
    answer: Any, table: ProximityTable, *, decimals: int | None = None, why: str = ""
) -> Verdict:
    """Check a whole table.

    Parameters
    ----------
    answer : array-like
        A square or a triangle, with its rows in the order of `table`.
    table : DistanceTable or SimilarityTable
        The correct table, such as `trace.table(1)`.
    decimals : int, optional
        As for `check`. By default 2, or enough for three significant digits of every entry.
    why : str, optional
        Appended to "Correct".

    Examples
    --------
    >>> hctrace.practice.check_table([[4]], hctrace.agglomerate([0, 1, 5], "single").table(1))
    Correct.
    """
    if is_incomplete(answer):
        return Verdict(None)
    names = table.labels
    expected = table.values
    try:
        values = type(table)(answer, names).values
    except (TypeError, ValueError) as error:
        return Verdict(False, f"That cannot be read as a table for {', '.join(names)}. {error}")
    cells = list(combinations(range(len(names)), 2))
    precision = Precision.from_values(expected.flat, decimals)
    wrong_cells = [cell for cell in cells if not precision.is_right(values[cell], expected[cell])]
    if not wrong_cells:
        return Verdict(True, why)
    i, j = wrong_cells[0]
    if all(precision.for_squares.is_right(values[cell], expected[cell] ** 2) for cell in cells):
        cause = "These are the squared values. Take their square roots."
    elif precision.is_imprecise(values[i, j], expected[i, j]):
        cause = precision.describe_imprecision()
    elif table.new_row is None:
        cause = f"It is too {'large' if values[i, j] > expected[i, j] else 'small'}."
    elif table.new_row in (i, j):
        cause = "It is in the new cluster's row, so work it out by the linkage's rule."
    else:
        cause = "Neither cluster took part in the merge, so copy it from the previous table."
    if len(wrong_cells) > 1:
        cause += f" {len(wrong_cells)} of the {len(cells)} entries are wrong."
    name = f"{'s' if table.is_similarity else 'd'}({names[i]}, {names[j]})"
    return Verdict(False, f"{name} is not {format_number(values[i, j])}. {cause}")
