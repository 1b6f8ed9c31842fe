"""The documents for a trace, a step, an explanation and a worked solution."""

import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from hctrace.algorithm.cut import CutRecord
from hctrace.algorithm.merge_records import MergeRecord, MergeTraceRecord
from hctrace.algorithm.records import StepRecord, TraceRecord
from hctrace.algorithm.split_records import SplitRecord
from hctrace.errors import InputError
from hctrace.formatting.blocks import Block, Equations, Heading, Paragraph, Table
from hctrace.formatting.document import Document
from hctrace.formatting.names import format_cluster, truncate_label
from hctrace.formatting.numbers import format_count, format_integers, format_number
from hctrace.formatting.triangles import MAX_FULL_TABLE_SIZE, build_legend
from hctrace.progress import track_progress
from hctrace.validation import validate_choice, validate_integer
from hctrace.views import arithmetic, merges, titles
from hctrace.views.splits import SPLIT_DESCRIPTIONS, build_split_blocks
from hctrace.views.summaries import build_cut_blocks
from hctrace.views.tree_diagram import build_tree_diagram

MAX_SOLUTION_SIZE = 300  # the tables of a solution hold n³ / 6 numbers
MAX_HTML_SOLUTION_SIZE = 150  # iris with average linkage takes 24 MB
MAX_DISPLAYED_SOLUTION_SIZE = 50  # in a cell, whose output is saved with the notebook
MAX_FULL_STEP_LIST = 15
EXCERPT_SIZE = 7


def build_overview(trace: TraceRecord) -> Document:
    """Build a trace's display: every table of a small trace, or else its list of steps."""
    if trace.tree.n <= MAX_FULL_TABLE_SIZE:
        return Document(_build_solution_blocks(trace, "none", trace.tree.n - 1))
    return Document([*build_introduction(trace), *build_step_list(trace)])


class Solution(Document):
    """Every step with its table and arithmetic, and the dendrogram, built on first use.

    With `k` above 1, it stops at `k` clusters and lists them.
    """

    def __init__(self, trace: TraceRecord, form: str, k: int = 1) -> None:
        self.form = validate_choice(form, (*arithmetic.FORMS, "none"), "form of explanation")
        self.trace = trace
        self.k = k
        if trace.tree.n > MAX_SOLUTION_SIZE:
            raise InputError(
                f"A whole solution is written for up to {MAX_SOLUTION_SIZE} objects, not "
                f"{trace.tree.n:,}. Use steps[i].explain(), or list the steps with to_frame()."
            )

    @cached_property
    def blocks(self) -> tuple[Block, ...]:  # type: ignore[override]
        """The contents."""
        trace = self.trace
        k = self.k
        step_count = k - 1 if trace.top_down and k > 1 else trace.tree.n - k
        blocks = _build_solution_blocks(trace, self.form, step_count)
        if k > 1:
            blocks += [Heading("The clusters"), *build_cut_blocks(CutRecord(trace, k), whole=True)]
        return (*blocks, build_tree_diagram(trace, k))

    def to_html(self) -> str:
        """Return an HTML fragment, for up to 150 objects."""
        validate_html_solution_size(self.trace.tree.n)
        return super().to_html()

    def to_document(self) -> Document:
        """Build the display: the whole solution or, for a large trace, a list of its steps."""
        if self.trace.tree.n <= MAX_DISPLAYED_SOLUTION_SIZE:
            return self
        note = (
            f"A cell shows a whole solution for up to {MAX_DISPLAYED_SOLUTION_SIZE} objects. Write "
            "this one to a file with to_text(), to_markdown(), to_html() or to_latex()."
        )
        return Document([*build_overview(self.trace).blocks, Paragraph(note)])


def validate_html_solution_size(n: int) -> None:
    """Refuse a solution for `n` objects that would be too large for a browser."""
    if n > MAX_HTML_SOLUTION_SIZE:
        raise InputError(
            f"A whole solution is written as HTML for up to {MAX_HTML_SOLUTION_SIZE} objects, not "
            f"{n:,}: its tables hold {n**3 // 6:,} numbers. Write it as text, Markdown or LaTeX."
        )


def build_introduction(trace: TraceRecord) -> Iterator[Block]:
    """Yield what was clustered and by which rule, the data's notes, and any inversions."""
    source = f"points, with {titles.get_metric_name(trace)} distance"
    if trace.metric is None:
        source = f"objects, from a {'similarity table' if trace.is_similarity else 'table'}"
    yield Heading(f"{titles.get_method_name(trace)} on {trace.tree.n:,} {source}")
    if isinstance(trace, MergeTraceRecord):
        quantity = "similarity" if trace.is_similarity else "distance"
        meaning = f"The {quantity} between two clusters is {trace.linkage.meaning}."
        yield Paragraph(arithmetic.describe_geometry(trace) or meaning)
        if scale := arithmetic.describe_height_scale(trace):
            yield Paragraph(scale)
    else:
        yield Paragraph(SPLIT_DESCRIPTIONS[trace.method])
    if trace.data.notes:
        yield Paragraph(" ".join(trace.data.notes), muted=True)
    if count := len(trace.inversions):
        steps = "steps" if count > 1 else "step"
        numbers = format_integers(trace.inversions, 8)
        yield Paragraph(f"This tree has {format_count(count, 'inversion')}, at {steps} {numbers}.")


def build_step_list(trace: TraceRecord, whole: bool = False) -> Iterator[Block]:
    """Yield a table with one row per step; unless `whole`, only the ends of a long list."""
    step_count = trace.tree.n - 1
    numbers = list(range(1, step_count + 1))
    head_count, tail_count = (7, 3) if trace.top_down else (3, 7)
    if is_excerpt := not whole and step_count > MAX_FULL_STEP_LIST:
        numbers = numbers[:head_count] + numbers[-tail_count:]
    rows = []
    for step in map(trace.step, track_progress(numbers, "Listing the steps")):
        flags = {"tie": step.tied, "inversion": isinstance(step, MergeRecord) and step.inverted}
        remark = ", ".join(flag for flag, is_set in flags.items() if is_set)
        names = map(trace.get_name, step.children)
        size = f"{trace.tree.size[step.node]:,}"
        rows.append([f"{step.number:,}", *names, format_number(step.height), size, remark])
    if is_excerpt:
        rows.insert(head_count, ["…"])
    header = ["step", "left", "right", titles.get_height_name(trace), "size", ""]
    yield Table(header, rows, text_columns=(1, 2, 5))
    if is_excerpt:
        yield Paragraph(
            f"Steps {head_count + 1} to {step_count - tail_count:,} and the tables are left out: "
            "see steps[i], to_frame() or hctrace.play(trace).",
            muted=True,
        )


def build_explanation(step: StepRecord, form: str, limit: int | None) -> Document:
    """Build a step's arithmetic in `form`, for at most `limit` entries or rows."""
    form = validate_choice(form, arithmetic.FORMS, "form of explanation")
    if limit is not None:
        validate_integer(limit, 1, sys.maxsize, "limit")
    blocks = list(_build_step_heading(step))
    if isinstance(step, MergeRecord):
        if geometry := arithmetic.describe_geometry(step.trace):
            blocks.append(Paragraph(geometry))
        if step.trace.height_scale != "distance":
            blocks.append(Paragraph(arithmetic.describe_height_scale(step.trace)))
        blocks += arithmetic.build_merge_arithmetic(
            step, merges.find_other_clusters(step, limit), form
        )
    elif isinstance(step, SplitRecord):
        max_rounds = None if limit is None or len(step.cluster) <= limit else min(limit, 6)
        blocks += build_split_blocks(step, max_rounds, limit, show_arithmetic=True)
    return Document([*blocks, *_build_rounding_note(blocks)])


def build_worked_step(step: StepRecord, form: str) -> Iterator[Block]:
    """Yield one step's title, its tables and, unless `form` is "none", its arithmetic."""
    is_small = step.trace.tree.n <= MAX_FULL_TABLE_SIZE
    max_rows = MAX_FULL_TABLE_SIZE if is_small or form != "none" else EXCERPT_SIZE
    heading = list(_build_step_heading(step))
    yield from heading
    if isinstance(step, MergeRecord):
        yield from merges.build_merge_tables(step, merges.find_other_clusters(step, max_rows - 2))
    if form != "none":
        yield from build_explanation(step, form, max_rows).blocks[len(heading) :]
    elif isinstance(step, SplitRecord):
        max_rounds = None if is_small else 3
        yield from build_split_blocks(step, max_rounds, max_rows, show_arithmetic=False)


def _build_solution_blocks(trace: TraceRecord, form: str, step_count: int) -> list[Block]:
    blocks: list[Block] = []
    tables = []
    steps = islice(trace.iterate_steps(), step_count)
    for step in track_progress(steps, "Writing the steps", step_count):
        blocks += _build_step_heading(step, step_count)
        if isinstance(step, SplitRecord):
            blocks += build_split_blocks(step, None, None, show_arithmetic=form != "none")
        elif isinstance(step, MergeRecord):
            others = merges.find_other_clusters(step, None)
            tables.append(merges.build_table_before(step, others, mark_new=True))
            blocks.append(tables[-1])
            if form != "none":
                blocks += arithmetic.build_merge_arithmetic(step, others, form)
    legends = [build_legend(tables, trace.is_similarity)] if tables else []
    return [*build_introduction(trace), *legends, *_build_rounding_note(blocks), *blocks]


def _build_step_heading(step: StepRecord, step_count: int | None = None) -> Iterator[Block]:
    """Yield the title, the members of a small cluster whose name is abbreviated, and warnings."""
    yield Heading(titles.format_step_title(step, step_count))
    if step.trace.tree.size[step.node] <= MAX_FULL_TABLE_SIZE:
        sides = step.left, step.right
        full_names = [format_cluster([*map(truncate_label, side)], None) for side in sides]
        if full_names != [step.trace.get_name(node) for node in step.children]:
            yield Paragraph(f"In full: {' and '.join(full_names)}.", muted=True)
    if isinstance(step, MergeRecord):
        yield from merges.build_merge_warnings(step)


def _build_rounding_note(blocks: Iterable[Block]) -> Iterator[Block]:
    """Warn a reader with a calculator, if any equation shows a rounded number."""
    lines = (line for block in blocks if isinstance(block, Equations) for line in block.lines)
    if any(line.is_rounded for line in lines):
        note = "Numbers are shown rounded but used in full, so your last digits may differ."
        yield Paragraph(note, muted=True)
