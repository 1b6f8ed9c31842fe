"""Hints for one step of a problem, from the method to the answer."""

from hctrace.formatting.blocks import Block, Equations, Paragraph
from hctrace.formatting.triangles import build_triangle
from hctrace.practice.grading.rules import describe_rule
from hctrace.practice.grading.splits import DIAMETER_RULE, SPLINTER_RULE
from hctrace.trace import Merge, MergeTrace, Split, Step
from hctrace.views.arithmetic import build_update_formula
from hctrace.views.titles import format_step_title


def build_hints(step: Step) -> list[list[Block]]:
    """Return three hints: the method, the state before `step`, and the step itself."""
    answer: list[Block] = [Paragraph(format_step_title(step) + ".")]
    if isinstance(step, Split):
        state = f"Split {step.trace.get_name(step.node)}. Its seed is {step.seed}."
        return [[Paragraph(f"{DIAMETER_RULE} {SPLINTER_RULE}")], [Paragraph(state)], answer]
    assert isinstance(step, Merge)
    trace = step.trace
    table = step.before
    extreme = "largest" if trace.is_similarity else "smallest"
    rule = f"The two clusters with the {extreme} entry in the table merge."
    method: list[Block] = [Paragraph(rule)]
    if step.number > 1:
        text = f"First work out the row for the last merge. {describe_rule(trace.linkage)}"
        method += [Paragraph(text), *build_rule_blocks(trace)]
    is_squared = trace.linkage.squared and trace.height_scale == "distance"
    values = table.values**2 if is_squared else table.values
    caption = f"{'Squared distances' if is_squared else 'The table'} before this step"
    closest = table.next_pair if step.number == 1 else ()
    triangle = build_triangle(table.labels, values, closest=closest, caption=caption)
    return [method, [triangle], answer]


def build_rule_blocks(trace: MergeTrace) -> list[Block]:
    """Return the update formula, or nothing for a linkage that only copies an entry."""
    if trace.linkage.basis in ("min", "max"):
        return []
    formula = build_update_formula(trace.linkage, trace.height_scale == "distance")
    text = "When any X and Y merge, with Z another cluster and n a size:"
    return [Paragraph(text), Equations([formula])]
