"""The player's tables and arithmetic for one split."""

from collections.abc import Callable
from html import escape
from itertools import product
from typing import Any

import numpy as np

from hctrace.algorithm.splitters import MeansRound, SplinterRound
from hctrace.data.tolerance import get_tie_threshold
from hctrace.formatting.expressions import build_equation, to_expression
from hctrace.formatting.numbers import format_number
from hctrace.formatting.triangles import MAX_FULL_TABLE_SIZE
from hctrace.layout.linkage_geometry import compute_spokes
from hctrace.trace import Split
from hctrace.views.splits import build_mean_distance_equation, describe_split_choice
from hctrace.views.titles import get_height_name
from hctrace.widgets.merge_details import CELL_HINT
from hctrace.widgets.scene import Json, Picture, draw_segments
from hctrace.widgets.tables import count_table_rows, render_row_header, render_table

MAX_LARGE_ROUND_COUNT = 4  # rounds shown above MAX_FULL_TABLE_SIZE objects
SEPARATION_NOTES = frozendict(
    diana="its members: in each round, the one with the largest number above 0 joins the splinter.",
    kmeans="its members: in each round, every one goes to the nearer of two centroids.",
)
# A round's number for one member, whether that member moves, its arithmetic and its drawing.
type RoundCell = tuple[float, bool, str, Json]


def build_split_detail(picture: Picture, step: Split) -> Json:
    """Return the clusters' widths before `step`, its rounds, and the arithmetic of their cells."""
    trace = step.trace
    tree = trace.tree
    nodes = np.sort(tree.get_nodes(step.number))[::-1]  # by decreasing width
    rows = [
        render_row_header(trace, node) + f'<td data-cell="{node}" data-nodes="{node}" tabindex="0" '
        f'class="{"chosen" if node == step.node else ""}">{format_number(tree.height[node])}</td>'
        for node in nodes[nodes >= tree.n][: count_table_rows(trace)]
    ]
    html = render_table("candidates", "<b>Before</b>", [get_height_name(trace)], rows)
    detail: Json = {"geometry": [_draw_width(picture, step)]}
    if tree.size[step.node] == 2:
        note = "its two members, in the only way there is."
    elif step.height == 0:
        note = "its members. They coincide, so every split is equally good."
    else:
        rounds_html, detail["cells"], detail["movers"] = _build_rounds(picture, step)
        html += rounds_html
        note = SEPARATION_NOTES[trace.method]
    find = f"<p><b>Find</b> the widest cluster: {escape(describe_split_choice(step))}</p>"
    separate = f"<p><b>Separate</b> {note}</p>"
    parts = escape(" and ".join(map(trace.get_name, step.children)))
    split = f"<p><b>Split</b> it into {parts}. {CELL_HINT}</p>"
    prompts = [find, find + separate]
    return detail | {"html": html, "prompts": prompts, "readout": find + separate + split}


def explain_width(picture: Picture, node: int) -> Json:
    """Return the explanation of the diameter or the sum of squares of `node`."""
    trace = picture.trace
    step = trace.step(2 * trace.tree.n - 1 - node)
    assert isinstance(step, Split)
    meaning = "the total of its members' squared distances to its centroid"
    if trace.method == "diana":
        pair = " and ".join(map(trace.get_name, _find_farthest_pair(step)))
        meaning = f"the distance between its two farthest members, {pair}"
    subject = escape(f"The {get_height_name(trace)} of {trace.get_name(node)} is {meaning}")
    html = f"<p>{subject}: <b>{format_number(step.height)}</b></p>"
    return {"html": html, "geometry": [_draw_width(picture, step)]}


def _draw_width(picture: Picture, step: Split) -> Json:
    """Draw the cluster's diameter or, for k-means, its members' distances to the centroid."""
    if step.trace.method == "diana":
        diameter = picture.xy[None, _find_farthest_pair(step)]
        return draw_segments({"measured": diameter}, "The diameter: the farthest pair")
    xy = picture.xy[step.trace.tree.get_members(step.node)]
    spokes = compute_spokes(xy.mean(axis=0), xy)
    return draw_segments({"merged": spokes}, "The distances to the centroid (★)")


def _find_farthest_pair(step: Split) -> list[int]:
    members = step.trace.tree.get_members(step.node)
    for row in members:  # one row at a time, since the whole block may not fit
        distances = step.trace.get_distances(np.array([row]), members)[0]
        if get_tie_threshold(distances.max()) >= step.height:
            break
    distances[members == row] = -1  # coincident members are still two
    return [row, members[distances.argmax()]]


def _build_rounds(picture: Picture, step: Split) -> tuple[str, Json, list[int]]:
    """Return the table of members by round, its cells' explanations, and the members that move."""
    trace = step.trace
    members = trace.tree.get_members(step.node)
    cells = {}
    movers: list[int] = []
    rounds: list[Any] = []
    for index, record in enumerate(step.iterate_rounds()):
        if index < MAX_LARGE_ROUND_COUNT or trace.tree.n <= MAX_FULL_TABLE_SIZE:
            rounds.append(record)
        if isinstance(record, SplinterRound) and record.mover is not None:
            movers.append(record.mover)
    if isinstance(record, SplinterRound):
        caption = "<b>Rounds</b> mean to old group − to splinter"
        ranking = [*movers, *record.objects[np.argsort(record.to_splinter - record.to_old_group)]]
    else:
        caption = "<b>Rounds</b> distance to centroid A − to B"
        movers += members[record.in_second].tolist()
        ranking = members[np.argsort(abs(np.diff(rounds[0].distances)).ravel())].tolist()
    leaves = sorted(list(dict.fromkeys(ranking))[: count_table_rows(trace)])
    if len(leaves) < len(members) or record is not rounds[-1]:
        caption += " (excerpt)"
    explain_cell: Callable[..., RoundCell] = (
        _explain_splinter_cell if trace.method == "diana" else _explain_means_cell
    )
    rows = [render_row_header(trace, leaf) for leaf in leaves]
    for (row, leaf), (index, record) in product(enumerate(leaves), enumerate(rounds)):
        if isinstance(record, MeansRound) or leaf in record.objects:
            key = f"{step.node}-{leaf}-{index}"
            value, is_mover, line, geometry = explain_cell(picture, step, record, leaf)
            cells[key] = {"html": line, "geometry": [geometry]}
            rows[row] += (
                f'<td data-cell="{key}" data-nodes="{leaf}" tabindex="0" style="--column:{index}" '
                f'class="{"chosen" if is_mover else ""}">{to_expression(value).text}</td>'
            )
    header = ["round 1", *map(str, range(2, len(rounds) + 1))]
    return render_table("rounds", caption, header, rows), cells, movers


def _explain_splinter_cell(
    picture: Picture, step: Split, record: SplinterRound, leaf: int
) -> RoundCell:
    index = int(np.searchsorted(record.objects, leaf))
    xy = picture.xy
    old, new = record.to_old_group[index], record.to_splinter[index]
    difference = old - new if abs(old - new) > 1e-12 * old else 0
    splinter = np.setdiff1d(step.trace.tree.get_members(step.node), record.objects)
    line = f"<p>{build_mean_distance_equation(step, record, index).html}</p>"
    if len(splinter):
        line += f"<p>{build_equation('difference', to_expression(old) - new, difference).html}</p>"
    if leaf == record.mover:
        outcome = "joins" if len(splinter) else "starts"
        line += f"<p>None is larger in this round, so it {outcome} the splinter group.</p>"
    elif record.mover is None:
        line += "<p>No difference is above 0, so the split is complete.</p>"
    groups = {"dashed": record.objects, "pairs": splinter}
    segments = {role: compute_spokes(xy[leaf], xy[rows]) for role, rows in groups.items()}
    geometry = draw_segments(segments, "Dashed: to the old group. Solid: to the splinter")
    return difference, leaf == record.mover, line, geometry


def _explain_means_cell(picture: Picture, step: Split, record: MeansRound, leaf: int) -> RoundCell:
    members = step.trace.tree.get_members(step.node)
    xy = picture.xy
    index = int(np.searchsorted(members, leaf))
    to_a, to_b = record.distances[index]
    equation = build_equation("to centroid A − to B", to_expression(to_a) - to_b, to_a - to_b)
    outcome = "moves to" if record.moves[index] else "stays with"
    line = f"<p>{equation.html}, so it {outcome} {'B' if record.in_second[index] else 'A'}.</p>"
    was_in_b = record.in_second ^ record.moves
    centroids = np.array([xy[members[side]].mean(axis=0) for side in (~was_in_b, was_in_b)])
    segments = {"pairs": compute_spokes(xy[leaf], centroids)}
    geometry = draw_segments(segments, "The distances to the two centroids (★)")
    return to_a - to_b, record.moves[index], line, geometry | {"centers": centroids.tolist()}
