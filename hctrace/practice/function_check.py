"""Tests a learner's own clustering function."""

import math
import reprlib
import sysconfig
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from hctrace.clustering import Data, agglomerate
from hctrace.data.table import DistanceTable
from hctrace.formatting.numbers import format_number
from hctrace.practice.grading.grader import check, get_initial_values
from hctrace.practice.grading.parsing import to_list
from hctrace.practice.grading.report import Report
from hctrace.practice.problems import make_problem
from hctrace.practice.verdict import Verdict, is_incomplete

LIBRARY_DIRECTORIES = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))
RETURN_FORMAT = (
    "It should return a list with one (left, right, height) for each merge, where left and "
    "right are lists of row indices, counted from 0."
)
DISTANCE_ADVICE = "Check the code that computes the distance between two clusters."
PAIR_ADVICE = "That pair is not the closest: the code must take the minimum over all pairs."
CLUSTER_ADVICE = (
    "Those are not two of the current clusters. Check that each merge removes both clusters and "
    "adds their union, with each row index once."
)
ARGUMENT_ADVICE = (
    "Your function ignores its argument: it returns the same merges for different distances. "
    "Check that it, and each function that it calls, uses the argument and not a global variable."
)
# The kinds of mistake whose cause assumes work by hand.
MANUAL_KINDS = ("arithmetic", "rounding", "stale-or-miscopied", "unreadable", "missing")


def check_function(
    function: Callable[[np.ndarray], object] | None,
    linkage: str,
    inputs: Iterable[Data] | None = None,
    *,
    why: str = "",
) -> Verdict:
    """Call a clustering function on several distance matrices, and report its first failure.

    Parameters
    ----------
    function : callable
        Takes a square array of distances. Returns SciPy's linkage matrix, or one
        `(left, right, height)` for each merge, where `left` and `right` are collections of row
        indices. Raising NotImplementedError means not answered yet. There is no timeout.
    linkage : str
        The name of a linkage.
    inputs : iterable of DistanceTable or points, optional
        The test data. By default, seven tables of 2 to 10 objects, one with a tie.
    why : str, optional
        Appended to "Correct".

    Examples
    --------
    >>> hctrace.practice.check_function(lambda d: [([0], [1], d[0, 1])], "single", [[0, 3]])
    Correct.
    """
    if is_incomplete(function):
        return Verdict(None)
    if not callable(function):
        return Verdict(False, "Pass the function itself, with no parentheses after its name.")
    for data in _build_default_inputs(linkage) if inputs is None else inputs:
        distances = get_initial_values(agglomerate(data, linkage))
        n = len(distances)
        table = DistanceTable(distances.copy(), range(n))
        context = f"On {n} objects"
        if n <= 7:
            rows = " / ".join(" ".join(map(format_number, distances[i, :i])) for i in range(1, n))
            context += f" (the table below its diagonal, row by row: {rows})"
        try:
            result = function(distances)
            merges = to_list(result)  # runs a generator
        except NotImplementedError:
            return Verdict(None)
        except Exception as error:  # noqa: BLE001 - a learner's code can raise anything
            return Verdict(False, f"{context}, {_describe_exception(error)}")
        if (steps := _convert_merges(merges, n)) is None or is_incomplete(result):
            outcome = None if is_incomplete(result) else False
            return Verdict(outcome, f"It returns {reprlib.repr(result)}. {RETURN_FORMAT}")
        if not (report := check(table, linkage, steps)).correct:
            with suppress(Exception):  # the first failure is reported if this call raises
                is_same = repr(to_list(function(2 * np.flip(table.values)))) == repr(merges)
                if is_same and report.steps[0].height is not None:  # NaN hides any input
                    return Verdict(False, ARGUMENT_ADVICE)
            return Verdict(False, f"{context}, {_describe_failure(report, steps, n)}")
    return Verdict(True, why)


def _build_default_inputs(linkage: str) -> list[Data]:
    """Return small tables that can be followed by hand, then long decimals, a tie and one pair."""
    *small, large = (make_problem(linkage, n, seed=1).table for n in (4, 5, 6, 8, 10))
    tied = make_problem(linkage, 6, seed=1, ties=True).table
    return [*small, DistanceTable(large.values * 100 * math.pi), tied, DistanceTable([[3]])]


def _describe_exception(error: Exception) -> str:
    """Name `error` and the innermost line of the learner's code in its traceback."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    lines = [f.line for f in frames if f.line and not f.filename.startswith(LIBRARY_DIRECTORIES)]
    location = f" at `{lines[-1]}`" if lines else ""
    return f"your code stopped{location} with {type(error).__name__}: {error}"


def _describe_failure(report: Report, steps: list[Any], n: int) -> str:
    """Describe the first mistake in terms of the function's return value."""
    first = report.mistakes[0]
    if first.kind in ("missing", "extra-steps") and len(steps) != n - 1:
        return f"your code returns {len(steps)} merges, not {n - 1}. Check when its loop ends."
    left, right, height = steps[first.step - 1]
    is_parsed = all(report.steps[first.step - 1][:2])
    if first.kind in ("not-a-cluster", "extra-steps") or not is_parsed:
        advice = CLUSTER_ADVICE
    elif first.kind == "not-closest":
        advice = f"{PAIR_ADVICE} {DISTANCE_ADVICE}"
    else:
        advice = DISTANCE_ADVICE if first.kind in MANUAL_KINDS else first.cause
    left, right = (f"[{', '.join(map(str, side))}]" for side in (left, right))
    merge = f"({left}, {right}, {height})"
    return f"merge {first.step} is the first to go wrong: your code returns {merge}. {advice}"


def _convert_merges(merges: list[Any] | None, n: int) -> list[Any] | None:
    """Replace SciPy's cluster numbers by members. Return None if `merges` is malformed."""
    steps = []
    members: dict[Any, list[Any]] = {index: [index] for index in range(n)}
    for parts in map(to_list, merges or [None]):
        if parts is None or len(parts) not in (3, 4):
            return None
        left, right = (members.get(s) if isinstance(s, Real) else to_list(s) for s in parts[:2])
        if left is None or right is None:
            return None
        members[len(members)] = left + right
        steps.append((left, right, parts[2]))
    return steps
