"""The player's tables and arithmetic for one merge."""

from collections.abc import Iterable
from html import escape

from hctrace.algorithm.linkages import Known
from hctrace.data.points import Points
from hctrace.formatting.blocks import Equations
from hctrace.formatting.expressions import Expression, Operand, build_equation, to_expression
from hctrace.formatting.numbers import format_number
from hctrace.trace import Merge, MergeTrace, Trace
from hctrace.views.arithmetic import build_update_equation
from hctrace.views.definitions import (
    build_definition_equation,
    build_entry_symbol,
    build_point,
    has_definition,
)
from hctrace.views.distance_arithmetic import METRIC_DEFINITIONS, explain_distance
from hctrace.views.merges import build_merge_warnings, find_other_clusters
from hctrace.views.titles import get_height_name, get_metric_name
from hctrace.widgets import tables
from hctrace.widgets.scene import Json, Picture

CELL_HINT = '<i class="muted">Point at any cell for its arithmetic.</i>'
DIAGONAL_TEXT = "The diagonal compares $newer with itself, so it is $entry and is never chosen."


def build_merge_detail(picture: Picture, step: Merge, form: str) -> Json:
    """Return the tables before and after `step`, its prompts, and its new row worked in `form`."""
    trace = step.trace
    left, right = step.children.tolist()
    others = find_other_clusters(step, tables.count_table_rows(trace) - 2).tolist()
    count = trace.get_cluster_count(step.number)
    before = tables.render_triangle(trace, "before", [left, right, *others], count + 1, step)
    after = tables.render_triangle(trace, "after", [step.node, *others], count, step)

    equation = build_equation(build_entry_symbol(trace, left, right), step.entry)
    if has_definition(trace) and (trace.tree.size[step.node] > 2 or step.increase is not None):
        equation = build_definition_equation(trace, left, right, step.entry)
    extreme = "largest" if trace.is_similarity else "smallest"
    warnings = tables.render_paragraphs(build_merge_warnings(step))
    find = f"<p><b>Find</b> the {extreme} entry: {equation.html}</p>{warnings}"
    first, second, union = (escape(trace.get_name(node)) for node in (left, right, step.node))
    height = f"{get_height_name(trace)} {format_number(step.height)}"
    join = f"<p><b>Join</b> {first} and {second} with a link at {height}. They become {union}.</p>"
    fold = warnings or f"<p><b>Fold</b> their two rows into one. {CELL_HINT}</p>"
    lines = "".join(_render_fold_line(step, other, form) for other in others)
    last_note = "<p>One cluster is left, so there is no row to fold.</p>"
    return {
        "html": before + after,
        "prompts": [find, join],
        "readout": f'{fold}<div class="lines">{lines}</div>' if others else find + last_note,
        "geometry": [picture.draw_linkage(left, right)],
        "folds": [
            {
                "cell": tables.format_cell_id(step.node, other),
                "operands": _list_operands(step, other),
            }
            for other in others
        ],
    }


def explain_entry(picture: Picture, older: int, newer: int, form: str) -> Json:
    """Return the arithmetic, the operands and the geometry of the entry between two nodes."""
    trace = picture.trace
    entry = tables.get_entries(trace, [newer], [older]).item()
    if older == newer:
        text = DIAGONAL_TEXT.replace("$entry", format_number(entry))
        return {"html": f"<p>{escape(text.replace('$newer', trace.get_name(newer)))}</p>"}
    geometry = [picture.draw_linkage(newer, older)]
    if newer < trace.tree.n:
        return {"html": _explain_starting_entry(trace, older, newer, entry), "geometry": geometry}
    assert isinstance(trace, MergeTrace)
    step = trace.step(newer - trace.tree.n + 1)
    html = ""
    if _uses_update_rule(trace, form):
        html += f"<p>Step {step.number}: {build_update_equation(step, older).html}</p>"
    if has_definition(trace) and (form == "both" or not html):
        equation = build_definition_equation(trace, newer, older, entry)
        html += f"<p>By definition: {equation.html}</p>"
    return {"html": html, "operands": _list_operands(step, older), "geometry": geometry}


def build_saved_table(trace: Trace) -> Json:
    """Return every entry of every full table, and templates for the browser to explain them."""
    n = trace.tree.n
    entries = []
    for node in range(n if trace.top_down else 2 * n - 1):
        others = trace.tree.get_nodes(2 * n - 1 - node).tolist() if node >= n else range(node + 1)
        row = tables.format_entries(trace, [node], others)[0]
        entries.append(dict(zip(others, row, strict=True)))
    symbol = "s($newer, $older)" if trace.is_similarity else "d($newer, $older)"
    symbol += "²" if getattr(trace, "height_scale", "") == "squared" else ""
    start = update = f"{symbol} = $entry"
    coordinates = []
    if isinstance(trace, MergeTrace) and trace.linkage.function:
        start = update = f"{start}, which is {trace.linkage.meaning}."
    elif isinstance(trace, MergeTrace):
        formula = _build_update(trace, (f"${name}" for name in Known._fields))
        update = f"Step $step: {symbol} = {formula.text} = $entry"
    if isinstance(trace.data, Points) and _starts_from_distances(trace):
        coordinates = [build_point(row).text for row in trace.data.values]
        start += f", the {get_metric_name(trace)} distance between $second and $first."
    templates = {"start": f"At the start: {start}", "update": update, "diagonal": DIAGONAL_TEXT}
    return {"entries": entries, "templates": templates, "coordinates": coordinates}


def _uses_update_rule(trace: MergeTrace, form: str) -> bool:
    return not trace.linkage.function and (form != "definition" or not has_definition(trace))


def _starts_from_distances(trace: Trace) -> bool:
    """Return whether the starting table holds the metric's own distances."""
    if not isinstance(trace, MergeTrace):
        return True
    return trace.height_scale in ("distance", "half") and not trace.linkage.function


def _build_update(trace: MergeTrace, operands: Iterable[Operand]) -> Expression:
    """Build the update rule, on the table's scale, from the operands in the order of Known."""
    ac, bc, ab, *sizes = map(to_expression, operands)
    if trace.linkage.squared and trace.height_scale == "distance":
        return trace.linkage.update(Known(ac**2, bc**2, ab**2, *sizes)).take_root()
    return to_expression(trace.linkage.update(Known(ac, bc, ab, *sizes)))


def _render_fold_line(step: Merge, other: int, form: str) -> str:
    """Return the new cluster's entry with node `other`, worked on one line."""
    trace = step.trace
    *old_entries, entry = trace.get_entries([*step.children, step.node], [other])[:, 0]
    if _uses_update_rule(trace, form):
        sizes = trace.tree.size[[*step.children, other]]
        update = _build_update(trace, [*old_entries, step.entry, *sizes])
        equation = build_equation(build_entry_symbol(trace, step.node, other), update, entry)
    else:
        equation = build_definition_equation(trace, step.node, other, entry)
    work, _, result = escape(equation.text).rpartition(" = ")
    return f'<p class="line">{work} = <b>{result}</b></p>'


def _list_operands(step: Merge, other: int) -> list[str]:
    """Return the ids of the cells from which the new entry with node `other` is computed."""
    left, right = step.children.tolist()
    pairs = [(left, other), (right, other)]
    if step.trace.linkage.squared:
        pairs.append((left, right))
    return [] if step.trace.linkage.function else [tables.format_cell_id(*pair) for pair in pairs]


def _explain_starting_entry(trace: Trace, first: int, second: int, entry: float) -> str:
    if (
        isinstance(trace.data, Points)
        and trace.metric in METRIC_DEFINITIONS
        and _starts_from_distances(trace)
    ):
        labels = trace.labels[first], trace.labels[second]
        block = explain_distance(trace.data, *labels, str(trace.metric)).blocks[-1]
        assert isinstance(block, Equations)
        return f"<p>From the points: {'; '.join(line.html for line in block.lines)}</p>"
    if not isinstance(trace, MergeTrace):
        equation = build_equation(f"d({trace.get_name(first)}, {trace.get_name(second)})", entry)
    elif trace.linkage.function:
        equation = build_definition_equation(trace, first, second, entry)
    else:
        equation = build_equation(build_entry_symbol(trace, first, second), entry)
    return f"<p>From the starting table: {equation.html}</p>"
