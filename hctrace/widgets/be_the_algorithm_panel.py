"""Be the algorithm: the learner picks each pair in the table, and types each new row."""

from functools import partial
from typing import Any

import traitlets

from hctrace.clustering import Data, agglomerate
from hctrace.errors import InputError
from hctrace.formatting.blocks import Block, Heading, Paragraph
from hctrace.formatting.document import Document
from hctrace.formatting.triangles import MAX_FULL_TABLE_SIZE, build_triangle
from hctrace.practice.grading.grader import validate_gradable
from hctrace.practice.grading.precision import Precision
from hctrace.practice.grading.rules import describe_rule
from hctrace.practice.hints import build_rule_blocks
from hctrace.practice.step_checks import check_merge, check_row
from hctrace.practice.verdict import Verdict
from hctrace.trace import Merge, MergeTrace, Trace
from hctrace.views.arithmetic import build_merge_arithmetic
from hctrace.views.merges import find_other_clusters
from hctrace.views.titles import format_step_title, get_method_name
from hctrace.widgets.form import FormPanel
from hctrace.widgets.viewer import Viewer


def be_the_algorithm(data: Trace | Data, linkage: str | None = None) -> BeTheAlgorithm:
    """Do the merges yourself: press the entry of the next pair, then type the new row.

    Parameters
    ----------
    data : MergeTrace, Points, DistanceTable, SimilarityTable or array-like
        Up to 12 objects. Pass a trace to choose the metric or `height_scale`.
    linkage : str, optional
        The name of a linkage. Required unless `data` is a bottom-up trace.

    Returns
    -------
    BeTheAlgorithm
        The widget. Its traits are `trace`, which follows your choices among ties, `merge_count`,
        `row`, `verdict`, `mistake_count` and `reveal_count`.

    Examples
    --------
    >>> hctrace.widgets.be_the_algorithm(hctrace.datasets.five_point_table(), "single").merge_count
    0
    """
    if linkage is not None:
        data, metric = (data.data, data.metric) if isinstance(data, Trace) else (data, None)
        data = agglomerate(data, linkage, metric=metric)
    if not isinstance(data, MergeTrace):
        raise InputError('`linkage` is required unless `data` is a MergeTrace. See drill("diana").')
    if (n := data.tree.n) > MAX_FULL_TABLE_SIZE:
        raise InputError(f"`data` must have at most {MAX_FULL_TABLE_SIZE} objects, got {n:,}.")
    validate_gradable(data)
    return BeTheAlgorithm(data)


class BeTheAlgorithm(FormPanel):
    """The widget that `be_the_algorithm` returns.

    `merge_count` counts the finished merges. `row` holds the text of the boxes, and is empty
    while a pair is still to be picked.
    """

    trace = traitlets.Instance(MergeTrace)
    row = traitlets.List[str]()
    verdict = traitlets.Instance(Verdict, allow_none=True)
    merge_count = traitlets.Int()
    mistake_count = traitlets.Int()
    reveal_count = traitlets.Int()

    def __init__(self, trace: MergeTrace) -> None:
        super().__init__("be_the_algorithm.html")
        self._initial_trace = trace
        self.precision = Precision.from_values(trace.heights)
        self.viewer = Viewer()
        self.set_children(*self.forms.values(), self.viewer)
        self.add_class("hctrace-side-by-side")
        self._restart()
        self.render_forms()

    @property
    def is_finished(self) -> bool:
        """Whether one cluster is left."""
        return self.merge_count == self.trace.tree.n - 1

    @property
    def step(self) -> Merge:
        """The merge in progress."""
        return self.trace.step(self.merge_count + 1)

    def handle_event(self, name: str, value: Any) -> None:
        # Events name the stage at which they were made, so that a late one is ignored.
        match name.split():
            case ["pair", stage, first, second] if stage == self.get_stage():
                self._pick_pair(int(first), int(second))
            case ["row", stage, index] if stage == self.get_stage():
                self.row = [*self.row[: int(index)], value, *self.row[int(index) + 1 :]]
            case ["reveal"] if value == self.get_stage():
                self._reveal_answer()
            case ["submit"] if self.row:
                self._check_row()
            case ["restart"]:
                self._restart()

    def get_stage(self) -> str:
        """Return an identifier of the current task."""
        return f"{self.merge_count}-{'row' if self.row else 'pair'}"

    def build_instructions(self) -> list[Block]:
        """Build the title and the current task."""
        trace = self.trace
        name = get_method_name(trace)
        if self.is_finished:
            text = f"Wrong tries: {self.mistake_count}. Times you were shown: {self.reveal_count}."
            return [Heading(f"{name}: finished"), Paragraph(f"One cluster is left. {text}")]
        heading = Heading(f"{name}, step {self.step.number} of {trace.tree.n - 1}")
        if not self.row:
            return [heading, Paragraph("Which two clusters merge next? Press their entry.")]
        task = f"Type the new row, for {trace.get_name(self.step.node)}."
        if trace.linkage.basis not in ("min", "max"):
            example = "sqrt((9+16)/2)" if trace.linkage.squared else "26/3"
            task += f" Keep {self.precision.decimals} decimal places, or type it like {example}."
        formula = build_rule_blocks(trace) if trace.linkage.squared else ()
        return [heading, Paragraph(task), *formula]

    def format_text(self) -> str:
        return self._build_question().to_text()

    def render_snapshot(self) -> str:
        return self._build_question().to_html()

    def _build_question(self) -> Document:
        table = self.trace.table(self.merge_count)
        return Document([*self.build_instructions(), build_triangle(table.labels, table.values)])

    def _restart(self) -> None:
        self.trace = self._initial_trace
        self.row = []
        self.merge_count = self.mistake_count = self.reveal_count = 0
        self._show_feedback(None)
        self._wrong_entries: set[tuple[object, ...]] = set()
        self.viewer.show_tree(self.trace, 0)

    def _pick_pair(self, first: int, second: int) -> None:
        trace = self.trace
        table = self.step.before
        pair = table.clusters[first], table.clusters[second]
        if not check_merge(pair, self.step, decimals=self.precision.decimals):
            comparison = "larger" if trace.is_similarity else "smaller"
            entry = self.precision.format_number(table.values[first, second])
            message = f"The closest pair merges. The entry for {table.labels[first]} and "
            message += f"{table.labels[second]} is {entry}, and another entry is {comparison}."
            self._reject_answer(Verdict(False, message), {pair})
            return
        if pair in self.step.ties:
            pairs = [(merge.left, merge.right) for merge in trace.steps[: self.merge_count]]
            options: dict[str, Any] = {"metric": trace.metric, "height_scale": trace.height_scale}
            choices = dict(enumerate([*pairs, pair], 1))
            self.trace = agglomerate(trace.data, trace.method, choices=choices, **options)
        step = self.step
        names = " and ".join(map(self.trace.get_name, step.children))
        message = f"{names} merge at height {self.precision.format_number(step.height)}"
        if trace.height_scale == "half":
            message += f", half their distance of {self.precision.format_number(step.entry)}"
        if pair != (step.left, step.right):
            message = f"That is close enough, but another pair is a little closer: {message}"
        elif step.tied:
            message += ". It was a tie, so another choice would also have been right"
        self._show_feedback(Verdict(True, f"{message}."))
        self.viewer.show_tree(self.trace, step.number)
        self.row = [""] * (len(table) - 2)
        if not self.row:  # the last merge leaves no other cluster
            self.merge_count += 1

    def _check_row(self) -> None:
        step = self.step
        check = partial(check_row, step=step, decimals=self.precision.decimals)
        verdict = check(self.row, why=describe_rule(self.trace.linkage))
        if verdict.correct:
            self._finish_merge(verdict)
        elif verdict.outcome is None:
            self.verdict = Verdict(None, "Fill in every box.")
        else:
            exact = self.trace.get_entries([step.node], find_other_clusters(step, None))[0].tolist()
            wrong_entries = {
                (index, text)
                for index, text in enumerate(self.row)
                if not check([*exact[:index], text, *exact[index + 1 :]])
            }
            self._reject_answer(verdict, wrong_entries)

    def _reject_answer(self, verdict: Verdict, wrong_entries: set[Any]) -> None:
        # Correcting a row one box at a time adds no new wrong entry, so it is one wrong try.
        keys = {(self.merge_count, entry) for entry in wrong_entries}
        if not keys <= self._wrong_entries:
            self.mistake_count += 1
        self._wrong_entries |= keys
        self._show_feedback(verdict)

    def _reveal_answer(self) -> None:
        step = self.step
        self.reveal_count += 1
        if self.row:
            self._finish_merge(None)
        else:
            self._pick_pair(*step.before.next_pair)
            self._show_feedback(None, Paragraph(f"{format_step_title(step)}."))

    def _finish_merge(self, verdict: Verdict | None) -> None:
        others = find_other_clusters(self.step, None)
        self._show_feedback(verdict, *build_merge_arithmetic(self.step, others, "shortcut"))
        self.row = []
        self.merge_count += 1

    def _show_feedback(self, verdict: Verdict | None, *explanation: Block) -> None:
        self.verdict = verdict
        self.explanation = explanation
