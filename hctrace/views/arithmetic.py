"""The worked arithmetic of a merge: each new entry, with its numbers substituted."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from hctrace.algorithm.linkages import Known, Linkage
from hctrace.algorithm.merge_records import MergeRecord, MergeTraceRecord
from hctrace.data.table import DistanceTable
from hctrace.formatting.blocks import Block, Equations, Paragraph
from hctrace.formatting.expressions import (
    Expression,
    build_call,
    build_difference,
    build_equation,
    join_expressions,
    to_expression,
)
from hctrace.formatting.numbers import format_count
from hctrace.views import definitions
from hctrace.views.titles import get_height_name

FORMS = ("both", "definition", "shortcut")
DEFINITION_PHRASES = frozendict(
    custom="by calling your function with the members' indices, counted from 0",
    weighted="halving each original entry once for every merge that either end has had",
    centroid="from centroid to centroid",
    median="from center to center",
    ward="with increase = SS of both together − SS of one − SS of the other",
)
WARD_SCALE_PHRASES = frozendict(
    distance="√(2 × increase)", squared="2 × increase", increase="the increase"
)


@cache
def build_update_formula(
    linkage: Linkage, squares: bool = True, letters: str = "XYZ"
) -> Expression:
    """Build the rule in symbols. The first two `letters` merge; the third is another cluster."""
    a, b, c = tuple(letters)
    symbol = "s" if linkage.is_similarity else "d"
    entries = [build_call(symbol, pair, ",") for pair in (a + c, b + c, a + b)]
    entries.append(build_call(symbol, [f"{a}+{b}", c]))
    *old, new = (entry**2 if linkage.squared and squares else entry for entry in entries)
    sizes = [Expression(f"n{name}", f"<i>n</i><sub>{name}</sub>", f"n_{name}") for name in letters]
    return join_expressions(" = ", [new, linkage.update(Known(*old, *sizes))])


def build_update_equation(step: MergeRecord, other: int) -> Expression:
    """Build the equation for the new cluster's entry with node `other`, by the update rule."""
    trace = step.trace
    a, b = step.children
    linkage = trace.linkage
    *old_entries, entry = trace.get_entries([a, b, step.node], [other])[:, 0]
    operands = [to_expression(value) for value in (*old_entries, step.entry)]
    sizes = [to_expression(size) for size in trace.tree.size[[a, b, other]]]
    symbol = definitions.build_entry_symbol(trace, step.node, other)
    if linkage.squared and trace.height_scale == "distance":
        update = linkage.update(Known(*(operand**2 for operand in operands), *sizes))
        square = build_equation(symbol**2, update, entry**2, bold=False)
        root = to_expression(entry**2).take_root()
        distance = build_equation(Expression("d", "<i>d</i>", "d"), root, entry)
        return join_expressions("; ", [square, distance])
    stages = [linkage.update(Known(*operands, *sizes))]
    if linkage.basis in ("min", "max"):  # short enough to name its operands as well
        pairs = ((a, other), (b, other), (a, b))
        symbols = [definitions.build_entry_symbol(trace, *pair) for pair in pairs]
        stages.insert(0, linkage.update(Known(*symbols, *sizes)))
    return build_equation(symbol, *stages, entry)


def build_merge_arithmetic(step: MergeRecord, others: np.ndarray, form: str) -> Iterator[Block]:
    """Yield the height and the new row's entries with the nodes `others`, worked in `form`."""
    trace = step.trace
    if not definitions.has_definition(trace):
        form = "shortcut"
    elif trace.linkage.function:  # it has no update rule
        form = "definition"
    elif step.increase is not None:
        yield from _build_ward_height(step, step.increase, is_detailed=form != "shortcut")
    if trace.height_scale == "half":
        yield Equations([build_equation("height", to_expression(step.entry) / 2, step.height)])
    if not len(others):
        yield Paragraph("One cluster is left, so there is no new row to work out.")
        return
    if form != "shortcut":
        yield from _build_definition_blocks(step, others)
    if form != "definition":
        yield from _build_update_blocks(step, others)
    if omitted_count := trace.get_cluster_count(step.number) - 1 - len(others):
        yield Paragraph(
            f"Worked for the {format_count(len(others), 'nearest cluster')}; {omitted_count:,} "
            "more left out. step.explain(limit=None) works them all.",
            muted=True,
        )


def describe_geometry(trace: MergeTraceRecord) -> str:
    """Return why a table is worked by the update rule alone, or "" if it is not."""
    if definitions.has_definition(trace) or not isinstance(trace.data, DistanceTable):
        return ""
    if trace.data.is_euclidean:
        return "A table gives no coordinates for the centers, so the update rule is used directly."
    if trace.data.is_euclidean is None:
        reason = "This table is too large to test whether any set of points has its distances"
    else:
        reason = "No set of points has exactly these distances (the table is not Euclidean)"
    return (
        f"{reason}, so the entries are just what this linkage's update rule gives, as in "
        "SciPy, and should not be read as geometry."
    )


def describe_height_scale(trace: MergeTraceRecord) -> str:
    """Return what the heights and entries measure, or "" if they are plain distances."""
    scale = trace.height_scale
    if scale == "half":
        return "The tables hold distances, and each node is at half the distance of its merge."
    if trace.linkage.basis == "variance" and definitions.has_definition(trace):
        subject = "Squared heights" if scale == "squared" else "Heights"
        return f"{subject} and table entries are {WARD_SCALE_PHRASES[scale]}."
    return "" if scale == "distance" else f"Heights and table entries are on the {scale} scale."


def _build_ward_height(step: MergeRecord, increase: float, is_detailed: bool) -> Iterator[Block]:
    trace = step.trace
    nodes = (step.node, *step.children)
    lines = []
    if isinstance(trace.data, DistanceTable):
        meaning = "its members' squared distances to each other, added and divided by its size"
    else:
        meaning = "the total of its members' squared distances to its centroid"
        if is_detailed:
            lines.append(definitions.build_center_equation(trace, step.node))
    if is_detailed:
        lines.append(definitions.build_sum_of_squares_equation(trace, step.node))
    symbols = join_expressions(" − ", [build_call("SS", [trace.get_name(node)]) for node in nodes])
    members = map(trace.tree.get_members, nodes)
    sums = [definitions.compute_cluster_sum_of_squares(trace, rows) for rows in members]
    lines.append(build_equation("increase", symbols, build_difference(*sums), increase))
    if trace.height_scale != "increase":
        stages = (to_expression("increase"), to_expression(increase))
        scaled = (definitions.scale_increase(stage, trace.height_scale) for stage in stages)
        lines.append(build_equation(get_height_name(trace), *scaled, step.height))
    yield Paragraph(f"The cost of this merge. A cluster's sum of squares (SS) is {meaning}:")
    yield Equations(lines)


def _build_definition_blocks(step: MergeRecord, others: np.ndarray) -> Iterator[Block]:
    trace = step.trace
    entries = trace.get_entries([step.node], others)[0]
    lines = [
        definitions.build_definition_equation(trace, step.node, other, entry)
        for other, entry in zip(others, entries, strict=True)
    ]
    if trace.linkage.basis == "centers":
        lines.insert(0, definitions.build_center_equation(trace, step.node))
    quantity = "similarities" if trace.is_similarity else "distances"
    phrase = DEFINITION_PHRASES.get(trace.method, f"over the original {quantity}")
    yield Paragraph(f"From the definition, {phrase}:")
    yield Equations(lines)


def _build_update_blocks(step: MergeRecord, others: np.ndarray) -> Iterator[Block]:
    linkage = step.trace.linkage
    lines = [build_update_equation(step, other) for other in others]
    if linkage.basis in ("min", "max"):
        yield Paragraph("From the previous table:")
    else:
        sizes = "" if linkage.equal_halves else "; n is a size"
        letters = "ABC" if {*"ABC"}.isdisjoint(step.trace.labels) else "XYZ"
        roles = "{} and {} merged; {} is any other cluster".format(*letters)
        yield Paragraph(f"From the previous table ({roles}{sizes}):")
        has_squares = step.trace.height_scale != "increase"
        lines.insert(0, build_update_formula(linkage, has_squares, letters))
    yield Equations(lines)
