"""Problems to work by hand: an instructor's own, or generated from a seed."""

import math
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from random import Random
from string import ascii_uppercase
from typing import Any

import numpy as np

from hctrace.algorithm.linkages import LINKAGES
from hctrace.clustering import agglomerate
from hctrace.data.metrics import Metric
from hctrace.data.points import Points
from hctrace.data.table import DistanceTable, ProximityTable
from hctrace.errors import InputError
from hctrace.formatting.blocks import Block, Equations, Heading, Paragraph, Table
from hctrace.formatting.document import Displayable, Document
from hctrace.formatting.expressions import build_equation, to_expression
from hctrace.formatting.numbers import format_count, format_number
from hctrace.practice.grading import grader
from hctrace.practice.grading.marks import describe_marking_rule
from hctrace.practice.grading.precision import Precision
from hctrace.practice.grading.report import Report
from hctrace.practice.grading.rules import describe_height
from hctrace.practice.grading.splits import DIAMETER_RULE, SPLINTER_RULE
from hctrace.practice.hints import build_rule_blocks
from hctrace.practice.screening import is_fair_problem
from hctrace.trace import MergeTrace, Step, Trace
from hctrace.validation import validate_choice, validate_integer
from hctrace.views.distance_arithmetic import METRIC_DEFINITIONS, explain_distance
from hctrace.views.documents import Solution
from hctrace.views.titles import get_method_name, get_metric_name
from hctrace.views.tree_diagram import build_tree_diagram

MIN_PROBLEM_SIZE = 4  # objects in a generated problem
MAX_PROBLEM_SIZE = 10
MAX_ATTEMPT_COUNT = 20_000
MERGE_TASK = "Merge until {}. For each step, give the two clusters and the height."
SPLIT_TASK = (
    "Split until {}, always taking the cluster of greatest diameter. For each step, give the two "
    "parts and that diameter."
)


@dataclass(frozen=True, eq=False, repr=False)
class Problem(Displayable):
    """A clustering problem. It displays the question; `trace` holds the answer.

    Parameters
    ----------
    method : str
        The name of a linkage, or "diana".
    data : DistanceTable, SimilarityTable or Points
        What the student is given: 2 to 60 objects.
    metric, height_scale, k, decimals
        As for `check`. `precision.decimals` holds the number of places in effect.
    digits : int, default 6
        A given number with more than `digits` + 2 significant digits is rounded to `digits`, or
        to one decimal place if that is finer. The rounded number is printed and graded.
    show_formula : bool, default True
        Whether a worksheet states the update formula.
    seed : int, optional
        The seed from which `make_problem` generated `data`.

    Examples
    --------
    >>> table = hctrace.SimilarityTable([[0.9], [0.2, 0.4]], labels=["A", "B", "C"])
    >>> problem = hctrace.practice.Problem("single", table)
    >>> problem.check([("A", "B", 0.9), ("AB", "C", 0.4)]).correct
    True
    """

    method: str
    data: ProximityTable | Points
    _: KW_ONLY
    metric: Metric | None = None
    height_scale: str = "distance"
    k: int | None = None
    decimals: int | None = None
    digits: int = 6
    show_formula: bool = True
    seed: int | None = None
    trace: Trace = field(init=False)
    step_count: int = field(init=False)
    precision: Precision = field(init=False)

    def __post_init__(self) -> None:
        self._set_trace(self.data)
        values = self.data.values
        printed = np.vectorize(lambda value: float(self._format_given(value)))(values)
        prints_squares = self.points is None and self._has_integer_squares
        if not (prints_squares or np.allclose(printed, values, rtol=1e-12, atol=0)):
            columns: dict[str, Any] = {"columns": self.points.columns} if self.points else {}
            self._set_trace(type(self.data)(printed, self.labels, **columns))

    def _set_trace(self, data: ProximityTable | Points) -> None:
        trace = grader.build_trace(data, self.method, self.metric, self.height_scale)
        # The trace holds the canonical forms of the arguments.
        vars(self).update(trace=trace, method=trace.method, data=trace.data, metric=trace.metric)
        vars(self)["step_count"] = grader.count_steps(trace, self.k)
        vars(self)["precision"] = Precision.from_values(trace.heights, self.decimals)

    def _format_given(self, value: float) -> str:
        """Format a given number. Rounding could leave a table without any sum of squares."""
        is_exact = self.points is None and self.height_scale == "increase"
        return format_number(value, 13 if is_exact else self.digits)

    @property
    def table(self) -> ProximityTable:
        """The given table, or the plain distances between the given points."""
        if isinstance(self.data, ProximityTable):
            return self.data
        return DistanceTable(grader.get_initial_values(self.trace), self.labels)

    @property
    def points(self) -> Points | None:
        """The given points, or None if a table is given."""
        return self.data if isinstance(self.data, Points) else None

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels of the objects."""
        return self.trace.labels

    @property
    def steps(self) -> list[Step]:
        """The steps of a correct answer."""
        return list(self.trace.steps[: self.step_count])

    @property
    def is_similarity(self) -> bool:
        """Whether a SimilarityTable is given."""
        return self.trace.is_similarity

    @property
    def is_squared(self) -> bool:
        """Whether the linkage updates squared distances."""
        return isinstance(self.trace, MergeTrace) and self.trace.linkage.squared

    @property
    def _has_integer_squares(self) -> bool:
        """Whether the question and its solution are shorter to write in squared distances."""
        values = self.table.values
        is_integer = [np.allclose(v, v.round(), rtol=1e-14, atol=0) for v in (values, values**2)]
        return self.is_squared and is_integer == [False, True]

    @property
    def title(self) -> str:
        """The method and the size."""
        noun = "objects" if self.points is None else "points"
        return f"{get_method_name(self.trace)} on {len(self.labels)} {noun}"

    @property
    def task(self) -> str:
        """The instructions."""
        goal = f"there are {self.k} clusters" if self.k and self.k > 1 else ""
        if isinstance(self.trace, MergeTrace):
            task = MERGE_TASK.format(goal or "one cluster is left")
            if self.is_similarity or self.is_squared or self.height_scale != "distance":
                task += " " + describe_height(self.trace.linkage, self.height_scale)
        else:
            task = SPLIT_TASK.format(goal or "every object is alone")
        if self.points is not None:
            task += f" Use {get_metric_name(self.trace)} distance."
        task += f" Keep {format_count(self.precision.decimals, 'decimal place')}"
        square_decimals = self.precision.for_squares.decimals
        if self.is_squared and self.height_scale == "distance" and square_decimals > 2:
            task += f" ({square_decimals} in squares)"
        caution = " Do not round a distance or a centroid before you square it."
        return f"{task}, or give exact values.{caution if self.is_squared else ''}"

    @property
    def marking_rule(self) -> list[str]:
        """The rule that gives the mark, as paragraphs to print."""
        return describe_marking_rule(self.precision)[: 2 if self.method == "diana" else 3]

    def check(self, answer: object) -> Report:
        """Grade `answer`, which has the form that `hctrace.practice.check` takes."""
        return grader.grade_answer(self.trace, answer, self.step_count, self.precision)

    def find_indistinguishable_linkages(self) -> list[str]:
        """Return the other linkages whose solution gets full marks on this problem.

        Examples
        --------
        >>> problem = hctrace.practice.Problem("average", hctrace.Points([0, 1, 4]))
        >>> problem.find_indistinguishable_linkages()
        ['weighted', 'centroid', 'median']
        """
        names = []
        for name in () if self.method == "diana" else LINKAGES:
            with suppress(InputError):  # the linkage does not suit the data or the scale
                steps = grader.build_trace(self.data, name, self.metric, self.height_scale).steps
                report = self.check([(step.left, step.right, step.height) for step in steps])
                names += [name] if name != self.method and report.score == 1 else []
        return names

    def build_given_table(self) -> Table:
        """Return the points or the table, with no cell marked."""
        if self.points is not None:
            columns = zip(self.points.columns, self.points.values.T.tolist(), strict=True)
            rows = [[name, *map(self._format_given, values)] for name, values in columns]
            return Table(["", *self.labels], rows, "Points")
        values = self.table.values
        caption = "Similarities" if self.is_similarity else "Distances"
        if self._has_integer_squares:
            values = (values**2).round()
            caption = "Squared distances"
        cells = [map(self._format_given, row[: i + 1]) for i, row in enumerate(values)]
        rows = [[label, *row] for label, row in zip(self.labels, cells, strict=True)]
        return Table(["", *self.labels], rows, caption)

    def build_rule_blocks(self) -> list[Block]:
        """Return the method in words, and its update formula if `show_formula` is true."""
        ties = "If there is a tie, choose either."
        if not isinstance(self.trace, MergeTrace):
            return [Paragraph(f"{DIAMETER_RULE} {SPLINTER_RULE} {ties}")]
        quantity = "similarity" if self.is_similarity else "distance"
        adjective = "most similar" if self.is_similarity else "closest"
        text = (
            f"At each step, merge the two {adjective} clusters. {ties} "
            f"The {quantity} between two clusters is {self.trace.linkage.meaning}."
        )
        return [Paragraph(text), *(build_rule_blocks(self.trace) if self.show_formula else ())]

    def page(self) -> Document:
        """Return the question, for display or for `to_html()` and `to_latex()`."""
        return Document([Heading(self.title), Paragraph(self.task), self.build_given_table()])

    to_document = page

    def solution(self) -> Document:
        """Return every step with its table and arithmetic, and the dendrogram."""
        k = self.k or 1
        uses_squares = self._has_integer_squares and self.height_scale == "distance"
        trace = self.trace
        if uses_squares:
            trace = agglomerate(self.data, self.method, height_scale="squared")
        _title, *working, diagram = Solution(trace, "shortcut", k).blocks
        if uses_squares:
            roots = [
                build_equation(f"height {number}", to_expression(height**2).take_root(), height)
                for number, height in enumerate(self.trace.heights[: self.step_count], 1)
            ]
            working += [Heading("The heights"), Equations(roots)]
            diagram = build_tree_diagram(self.trace, k)
        if self.points is not None and self.metric in METRIC_DEFINITIONS:  # one entry, as a model
            a, b = self.labels[:2]
            working[:0] = explain_distance(self.points, a, b, str(self.metric)).blocks
        return Document([*working, diagram])


def make_problem(
    method: str, n: int = 6, seed: int | None = None, *, kind: str = "table", ties: bool = False
) -> Problem:
    """Generate a problem in which rounding changes no merge, and a wrong rule changes a height.

    Parameters
    ----------
    method : str
        The name of a linkage, or "diana".
    n : int, default 6
        The number of objects, from 4 to 10. They are labeled A, B, C and so on.
    seed : int, optional
        The same arguments give the same problem. By default it is drawn, and kept in `seed`.
    kind : {"table", "points"}, default "table"
        Whether the student is given a table or points. Both hold integers.
    ties : bool, default False
        Whether the problem has one exact tie, or none.

    Examples
    --------
    >>> hctrace.practice.make_problem("average", n=5, seed=7).title
    'Average linkage on 5 objects'
    """
    method = grader.resolve_method(method)
    kind = validate_choice(kind, ("table", "points"), "kind")
    n = validate_integer(n, MIN_PROBLEM_SIZE, MAX_PROBLEM_SIZE, "The number of objects")
    if ties not in (True, False):
        raise InputError(f"`ties` must be True or False, got {ties!r}.")
    seed = Random().randrange(10**6) if seed is None else validate_integer(seed, 0, 2**256, "seed")
    random = Random(f"{method} {n} {kind} {seed}").random  # stable across Python versions
    is_on_grid = kind == "points" or (method != "diana" and LINKAGES[method].squared)
    # These two methods have the most near ties, and larger numbers add little work to them.
    spread = 1.7 if n > 8 and method in ("single", "diana") else 1
    labels = list(ascii_uppercase[:n])
    for _ in range(MAX_ATTEMPT_COUNT):
        if is_on_grid:
            grid = [[int(random() * (n + 6) * spread) for _ in "xy"] for _ in range(n)]
            distances = [[math.dist(a, b) for b in grid] for a in grid]
        else:  # rounding up preserves the triangle inequality
            cloud = [[random() * (2 * n + 6) * spread for _ in "xyz"] for _ in range(n)]
            distances = [[float(math.ceil(math.dist(a, b))) for b in cloud] for a in cloud]
        if is_fair_problem(distances, labels, method, bool(ties)):
            data = Points(grid, labels) if kind == "points" else DistanceTable(distances, labels)
            return Problem(method, data, seed=seed)
    raise InputError(f"No fair {method} problem of {n} objects was found. Try another seed or n.")
