"""`check`: grades a clustering that was worked by hand."""

from functools import partial
from typing import Any

import numpy as np

from hctrace.algorithm.linkages import LINKAGE_SYNONYMS, LINKAGES, get_linkage
from hctrace.clustering import Data, agglomerate, divide
from hctrace.data.metrics import Metric
from hctrace.data.points import coerce_data
from hctrace.errors import InputError
from hctrace.formatting.numbers import format_count
from hctrace.practice.grading.answers import parse_answer
from hctrace.practice.grading.marks import Marks, MarkScheme, format_clusters
from hctrace.practice.grading.merges import grade_merges
from hctrace.practice.grading.precision import Precision
from hctrace.practice.grading.report import Mistake, ParsedStep, Report
from hctrace.practice.grading.rules import Rule, WorkingTable, describe_height
from hctrace.practice.grading.splits import DIAMETER_RULE, grade_splits
from hctrace.trace import MergeTrace, Trace
from hctrace.validation import validate_choice, validate_integer

METHODS = (*LINKAGES, "diana")
MAX_GRADED_SIZE = 60  # objects


def check(
    data: Data,
    method: str,
    answer: object,
    *,
    metric: Metric | None = None,
    height_scale: str = "distance",
    k: int | None = None,
    decimals: int | None = None,
) -> Report:
    """Grade a clustering that was worked by hand, and name its mistakes.

    Parameters
    ----------
    data : DistanceTable, SimilarityTable, Points or array-like
        From 2 to 60 objects. An array holds one point in each row.
    method : str
        The name of a linkage, or "diana".
    answer : sequence
        One `(left, right, height)` for each step, in the forms that `read_cluster` and
        `read_number` accept. For "diana" these are the two parts and the diameter of their
        union. An optional fourth item is the new row: a sequence in table order, or a mapping
        from each other cluster (or any member of it) to its entry. Rows can raise the
        score, but never lower it. A malformed answer gives a report, never an exception.
    metric : str or callable, optional
        The distance between points, as for `agglomerate`. Euclidean by default.
    height_scale : {"distance", "half", "squared", "increase"}, default "distance"
        The scale of the heights, as for `agglomerate`.
    k : int, optional
        The number of clusters at which to stop. By default the whole tree is required.
    decimals : int, optional
        The decimal places that the task asks for. The tolerance is 3 units in that place. By
        default 2, or enough for three significant digits of the smallest nonzero height.

    Returns
    -------
    Report

    Examples
    --------
    >>> table = hctrace.DistanceTable([[2], [6, 5]], labels=["A", "B", "C"])
    >>> hctrace.practice.check(table, "average", [("A", "B", 2), ("AB", "C", "11/2")]).correct
    True
    >>> hctrace.practice.check(table, "upgma", [("A", "B", 1)], height_scale="half", k=2).score
    1.0
    """
    trace = build_trace(data, method, metric, height_scale)
    precision = Precision.from_values(trace.heights, decimals)
    return grade_answer(trace, answer, count_steps(trace, k), precision)


def grade_answer(trace: Trace, answer: object, step_count: int, precision: Precision) -> Report:
    """Grade `answer` as the first `step_count` steps of a clustering like `trace`."""
    written, mistakes = parse_answer(answer, trace.labels)
    required = f"It takes {format_count(step_count, 'step')} in all."
    if len(written) < step_count:
        mistakes.append(Mistake(len(written) + 1, "missing", f"The answer ends here. {required}"))
    elif len(written) > step_count:
        mistakes = [mistake for mistake in mistakes if mistake.step <= step_count]
        mistakes.append(Mistake(step_count + 1, "extra-steps", f"This step is ignored. {required}"))
    steps = [*written, *[ParsedStep()] * step_count][:step_count]
    step_credits, step_mistakes = grade_steps(trace, 1, steps, precision)
    mistakes = sorted(mistakes + step_mistakes, key=lambda mistake: mistake.step)
    reasons = [f"Step {m.step}: {m.claim}" for m in mistakes if m.kind == "unreadable"]
    for number in (mistake.step for mistake in mistakes if mistake.kind == "not-a-cluster"):
        names = format_clusters(steps[number - 1][:2])
        reasons.append(f"Step {number}: The student wrote {names}, which is not a possible pair.")
    heights = sorted(step.height for step in steps if step.height is not None)
    matches = map(precision.is_right, heights, sorted(trace.heights[:step_count]), strict=False)
    if sum(matches) == step_count > sum(step_credits) and not reasons:
        number = next(number for number, credit in enumerate(step_credits, 1) if credit < 1)
        reasons.append(f"Every height is right, in some order, but step {number} loses marks.")
    return Report(tuple(step_credits), tuple(mistakes), tuple(steps), tuple(reasons))


def grade_steps(
    trace: Trace, first_number: int, steps: list[ParsedStep], precision: Precision
) -> Marks:
    """Grade `steps` as numbered from `first_number`, taking all earlier steps from `trace`."""
    validate_gradable(trace)
    labels = trace.labels
    rows = (dict(zip(labels, row, strict=True)) for row in get_initial_values(trace).tolist())
    distances = dict(zip(labels, rows, strict=True))
    build_scheme = partial(MarkScheme, dict(enumerate(steps, first_number)), len(labels), precision)
    if not isinstance(trace, MergeTrace):
        clusters = [trace.members(node) for node in trace.tree.get_nodes(first_number)]
        return grade_splits(build_scheme(DIAMETER_RULE), distances, clusters)
    rule = Rule.from_linkage(trace.linkage, trace.height_scale)
    table = WorkingTable.from_distances(distances)
    for step in trace.steps[: first_number - 1]:
        table = table.merge_pair(frozenset((step.left, step.right)), rule)
    return grade_merges(build_scheme(describe_height(rule.linkage, rule.height_scale)), table, rule)


def resolve_method(name: str) -> str:
    """Return the member of `METHODS` for a linkage name, a textbook synonym or "diana"."""
    if callable(name):
        raise InputError(
            f"Steps cannot be graded for the linkage function {get_linkage(name).function_name}, "
            f"which has no update rule. Choose from: {', '.join(METHODS)}."
        )
    name = validate_choice(name, (*METHODS, *LINKAGE_SYNONYMS), "method")
    return LINKAGE_SYNONYMS.get(name, name)


def validate_gradable(trace: Trace) -> None:
    """Raise InputError unless the steps of `trace` follow one of `METHODS`."""
    function: Any = trace.linkage.function if isinstance(trace, MergeTrace) else None
    resolve_method(function or trace.method)


def validate_graded_size(n: int) -> None:
    """Raise InputError if `n` exceeds `MAX_GRADED_SIZE`."""
    if n > MAX_GRADED_SIZE:
        raise InputError(
            f"Steps are graded for up to {MAX_GRADED_SIZE} objects, got {n:,}. Use fewer, or "
            "compare the clusters of a cut with check_partition."
        )


def build_trace(data: Data, method: str, metric: Metric | None, height_scale: str) -> Trace:
    """Validate the arguments of a problem, and cluster its data."""
    method = resolve_method(method)
    data = coerce_data(data)
    validate_graded_size(len(data))
    if method != "diana":
        return agglomerate(data, method, metric=metric, height_scale=height_scale)
    if height_scale != "distance":
        raise InputError(f'`height_scale` must be "distance" for DIANA, got {height_scale!r}.')
    return divide(data, metric=metric)


def count_steps(trace: Trace, k: int | None) -> int:
    """Return the number of steps that leave `k` clusters, or of all steps if `k` is None."""
    n = trace.tree.n
    if k is None:
        return n - 1
    if trace.top_down:
        return validate_integer(k, 2, n, "k") - 1
    return n - validate_integer(k, 1, n - 1, "k")


def get_initial_values(trace: Trace) -> np.ndarray:
    """Return the similarities, or the plain distances, between single objects."""
    validate_graded_size(trace.tree.n)
    indices = np.arange(trace.tree.n)
    values = trace.data.values if trace.is_similarity else trace.get_distances(indices, indices)
    # Parallel vectors can have a cosine distance of 1e-16, which a student writes as 0.
    is_zero = abs(values) < (1e-14 if trace.metric in ("cosine", "correlation") else 0)
    return np.where(is_zero, 0.0, values)
