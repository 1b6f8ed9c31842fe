"""The first step at which two traces differ, and the reason."""

import numpy as np

from hctrace.data.tolerance import TOLERANCE
from hctrace.formatting.blocks import Block, Mark, Paragraph, Table
from hctrace.formatting.numbers import format_count, format_distinct, format_number
from hctrace.trace import MergeTrace, Trace
from hctrace.views.arithmetic import describe_geometry
from hctrace.views.titles import get_height_name, get_method_name, get_metric_name
lazy from hctrace.quality import first_difference
lazy from hctrace.quality.arguments import match_rows


class TraceComparison:
    """Two traces of the same objects, called A (side 0) and B (side 1)."""

    def __init__(self, a: Trace, b: Trace) -> None:
        self.first_difference = first_difference(a, b)
        self.traces = (a, b)
        self.n = a.tree.n
        self.is_top_down = a.top_down
        self.names = (f"A: {describe_trace(a, b)}", f"B: {describe_trace(b, a)}")
        rows_in_a = match_rows(a, b)
        self.rows_in_other = (np.argsort(rows_in_a), rows_in_a)

    def format_summary(self) -> str:
        """Return one sentence that says where the traces first differ."""
        if self.first_difference is None:
            return "They never part: every step makes the same clusters in both."
        if self.first_difference == 1:
            return "They part at the very first step."
        agreed = format_count(self.first_difference - 1, "step")
        return f"They agree for {agreed}, and first part at step {self.first_difference:,}."

    def format_title(self, step: int) -> str:
        """Return whether the traces have the same clusters after `step`."""
        if step == 0:
            return "Start: both have the same clusters"
        if step == self.first_difference:
            state = "here they part"
        elif self.first_difference is None or step < self.first_difference:
            state = f"both make the same {'split' if self.is_top_down else 'merge'}"
        elif step == self.n - 1:
            state = "both have finished"
        else:
            a, b = (trace.cut(k=trace.get_cluster_count(step)).assignments for trace in self.traces)
            is_same = len(np.unique(a[self.rows_in_other[1]] * self.n + b)) == a.max() + 1
            state = "they have the same clusters again" if is_same else "their clusters differ"
        return f"Step {step:,} of {self.n - 1:,}: {state}"

    def explain_difference(self) -> list[Block]:
        """Measure both choices in both traces, which have the same clusters until they part."""
        if self.first_difference is None:
            return []
        steps = [trace.step(self.first_difference) for trace in self.traces]
        choices = [[step.node] if self.is_top_down else step.children.tolist() for step in steps]
        names = [" and ".join(map(self.traces[side].get_name, choices[side])) for side in (0, 1)]
        rejected = [[self._map_node(side, node) for node in choices[side]] for side in (1, 0)]
        if rejected[0] == choices[0]:
            return [Paragraph(f"Both split {names[0]}, but they divide its members differently.")]
        columns = []
        marks = dict[tuple[int, int], Mark]()
        verdicts = []
        for side, (letter, trace) in enumerate(zip("AB", self.traces, strict=True)):
            own, other, is_tied = format_choices(trace, choices[side], rejected[side])
            columns.append([other, own] if side else [own, other])
            marks[side, side + 1] = "chosen"
            if is_tied:
                marks[1 - side, side + 1] = "tied"
                verdicts.append(f"For {letter} it is a tie at {own}, and it took {names[side]}.")
            else:
                closer = "are more similar" if trace.is_similarity else "are closer"
                relation = "is wider" if self.is_top_down else closer
                verdicts.append(f"For {letter}, {names[side]} {relation}: {own} against {other}.")
        a, b = self.traces
        header = ["pair", "A's table", "B's table"]
        if self.is_top_down:
            header = ["cluster", f"A's {get_height_name(a)}", f"B's {get_height_name(b)}"]
        table = Table(header, list(zip(names, *columns, strict=True)), marks=marks)
        blocks: list[Block] = [table, Paragraph(" ".join(verdicts))]
        if isinstance(a, MergeTrace) and isinstance(b, MergeTrace) and a.linkage != b.linkage:
            for trace in (a, b):
                meaning = f"{get_method_name(trace)}: the entry is {trace.linkage.meaning}."
                blocks.append(Paragraph(describe_geometry(trace) or meaning, muted=True))
        return blocks

    def _map_node(self, side: int, node: int) -> int:
        """Return the other tree's node for a cluster that both have just before they part."""
        own, other = self.traces[side], self.traces[1 - side]
        cut = other.cut(k=other.get_cluster_count((self.first_difference or 1) - 1))
        row = self.rows_in_other[side][own.tree.first_member[node]]
        return int(cut.nodes[cut.assignments[row]])


def format_choices(trace: Trace, *choices: list[int]) -> tuple[str, str, bool]:
    """Return two pairs' entries (or two clusters' widths) in distinct digits, and if they tie."""
    if isinstance(trace, MergeTrace):
        own, other = (trace.get_entries([left], [right]).item() for left, right in choices)
    else:
        own, other = (trace.node_heights[node].item() for (node,) in choices)
    if abs(own - other) <= TOLERANCE * min(abs(own), abs(other)):
        return format_number(own), format_number(other), True
    return *format_distinct(own, other), False


def describe_trace(trace: Trace, other: Trace) -> str:
    """Return the method of `trace`, and its metric and scaling where `other`'s differ."""
    parts = [get_method_name(trace)]
    if trace.metric != other.metric:
        parts.append(f"{get_metric_name(trace)} distance" if trace.metric else "given table")
    is_scaled = getattr(trace.data, "is_standardized", False)
    if is_scaled != getattr(other.data, "is_standardized", False):
        parts.append("standardized" if is_scaled else "as measured")
    return ", ".join(parts)
