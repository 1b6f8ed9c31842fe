"""The drill: one problem after another, with grading, hints and the worked solution."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import traitlets

from hctrace.algorithm.linkages import LINKAGES
from hctrace.data.table import SimilarityTable
from hctrace.formatting.blocks import Block, Heading
from hctrace.practice.grading.grader import METHODS
from hctrace.practice.hints import build_hints
from hctrace.practice.problems import MAX_PROBLEM_SIZE, MIN_PROBLEM_SIZE, Problem, make_problem
from hctrace.practice.step_checks import build_verdict
from hctrace.practice.verdict import Verdict
from hctrace.validation import validate_choice
from hctrace.widgets.form import FormPanel

DATA_KINDS = ("table", "points", "similarities")


def drill(
    method: str | Problem = "single",
    n: int = 5,
    seed: int | None = 1,
    *,
    kind: str = "table",
    height_scale: str = "distance",
) -> Drill:
    """Practice on one problem after another. The arguments set the first problem.

    Parameters
    ----------
    method : str or Problem, default "single"
        A linkage, "diana", or your own `hctrace.practice.Problem`, which overrides the rest.
    n : int, default 5
        The number of objects, from 4 to 10.
    seed : int or None, default 1
        The same seed gives the same problems. None starts from a random one.
    kind : {"table", "points", "similarities"}, default "table"
        What is given. Similarities need single, complete, average or weighted linkage.
    height_scale : {"distance", "half", "squared", "increase"}, default "distance"
        As for `agglomerate`. Similarities and DIANA take only the default.

    Returns
    -------
    Drill
        The widget. Its traits are `problem`, `answer`, `verdict` and `solved_count`.

    Examples
    --------
    >>> hctrace.widgets.drill("average", n=4).problem.labels
    ('A', 'B', 'C', 'D')
    """
    if isinstance(method, Problem):
        return Drill(method)
    return Drill(generate_problem(method, n, seed, kind, height_scale))


def generate_problem(
    method: str, n: int, seed: int | None, kind: str, height_scale: str
) -> Problem:
    """Call `make_problem`, and convert its distances d to 1 - d / 100 for kind="similarities"."""
    is_similarity = validate_choice(kind, DATA_KINDS, "kind") == "similarities"
    problem = make_problem(method, n, seed, kind="table" if is_similarity else kind)
    if is_similarity:
        similarities = SimilarityTable((100 - problem.table.values) / 100, problem.labels)
        problem = replace(problem, data=similarities, decimals=4)  # the same tolerance in d
    return replace(problem, height_scale=height_scale)


class Drill(FormPanel):
    """The widget that `drill` returns.

    `answer` holds the text of the boxes, one (cluster, cluster, height) for each step.
    `solved_count` counts the problems solved without the worked solution.
    """

    problem = traitlets.Instance(Problem)
    answer = traitlets.List[list[str]]()
    verdict = traitlets.Instance(Verdict, allow_none=True)
    solved_count = traitlets.Int()

    def __init__(self, problem: Problem) -> None:
        super().__init__("drill.html")
        self.problem = problem

    def handle_event(self, name: str, value: Any) -> None:
        match name.split():
            case ["answer", row, column]:
                answer = [list(step) for step in self.answer]
                answer[int(row)][int(column)] = value
                self.answer = answer
            case ["submit"]:
                self._check_answer()
            case ["hint"]:
                self._show_hint()
            case ["solution"]:
                self._is_countable = False
                self.solution_html = self.problem.solution().to_html()
            case _:
                self.settings |= {name: value} if name in self.settings else {}
                # A setting that the new choice rules out returns to its first option.
                for key, (_, options) in self.build_menus().items():
                    if self.settings[key] not in options:
                        self.settings[key] = options[0]
                method, n, kind, scale = self.settings.values()
                seed = (self.problem.seed or 0) + 1
                self.problem = generate_problem(method, int(n), seed, kind, scale)

    def build_menus(self) -> dict[str, tuple[str, Sequence[str]]]:
        """Return each menu's label, and the options that suit the settings before it."""
        method = self.settings["method"]
        is_squared = method != "diana" and LINKAGES[method].squared
        is_plain = method != "diana" and not is_squared
        has_halves = is_plain and self.settings["kind"] != "similarities"
        is_offered = (True, is_squared, method == "ward", has_halves)
        scales = list(compress(("distance", "squared", "increase", "half"), is_offered))
        return {
            "method": ("Method", METHODS),
            "n": ("Objects", [str(n) for n in range(MIN_PROBLEM_SIZE, MAX_PROBLEM_SIZE + 1)]),
            "kind": ("Given", DATA_KINDS if is_plain else DATA_KINDS[:2]),
            "height_scale": ("Heights", scales),
        }

    def format_text(self) -> str:
        return self.problem.page().to_text()

    def render_snapshot(self) -> str:
        solution = f"<summary>Worked solution</summary>{self.problem.solution().to_html()}"
        return f"{self.problem.page().to_html()}<details>{solution}</details>"

    @traitlets.observe("problem")
    def _reset_state(self, _: object) -> None:
        problem = self.problem
        kind = "points" if problem.points else "similarities" if problem.is_similarity else "table"
        n = min(max(len(problem.labels), MIN_PROBLEM_SIZE), MAX_PROBLEM_SIZE)
        self.settings = {"method": problem.method, "n": str(n), "kind": kind}
        self.settings["height_scale"] = problem.height_scale
        self.hint_blocks: list[Block] = []
        self._hint_counts: dict[int, int] = {}
        self._is_countable = True
        self.solution_html = ""
        self.answer = [["", "", ""] for _ in problem.steps]
        self._clear_verdict(None)

    @traitlets.observe("answer")
    def _clear_verdict(self, _: object) -> None:
        self.verdict = None
        self.render_forms()

    def _check_answer(self) -> None:
        self.hint_blocks = []
        self.verdict = build_verdict(self.problem.check(self.answer), self.answer)
        if self.verdict.correct and self._is_countable:
            self.solved_count += 1
            self._is_countable = False

    def _show_hint(self) -> None:
        mistakes = self.problem.check(self.answer).mistakes
        if not mistakes:
            self._check_answer()
            return
        number = min(mistakes[0].step, self.problem.step_count)
        hints = build_hints(self.problem.trace.step(number))
        count = self._hint_counts[number] = min(self._hint_counts.get(number, 0) + 1, len(hints))
        heading = Heading(f"Hint {count} of {len(hints)} for step {number}")
        self.hint_blocks = [heading, *(block for hint in hints[:count] for block in hint)]
        self.verdict = None
