"""A small printable dendrogram for solutions and worksheets, as SVG and as a LaTeX picture."""

import math
from typing import NamedTuple

import numpy as np

from hctrace.algorithm.records import TraceRecord
from hctrace.formatting.blocks import Figure
from hctrace.formatting.escaping import escape_latex
from hctrace.formatting.names import truncate_label
from hctrace.formatting.numbers import format_number
from hctrace.formatting.templating import render_template
from hctrace.views.titles import get_height_name, get_method_name

# Lengths are in typographic points, from the bottom left corner of the axes.
AXES_HEIGHT = 130
LEFT_MARGIN = 56
TOP_MARGIN = 14
CHARACTER_WIDTH = 5.4
MAX_HEIGHT_LABELS = 12


class Line(NamedTuple):
    """A horizontal or vertical line."""

    x: float
    y: float
    width: float
    height: float
    thickness: float


class DiagramText(NamedTuple):
    """Text that is anchored at (x, y) by its "start", "middle" or "end"."""

    x: float
    y: float
    text: str
    anchor: str
    is_vertical: bool = False


def build_tree_diagram(trace: TraceRecord, k: int = 1, blank: bool = False) -> Figure:
    """Draw the steps that leave `k` clusters; or, if `blank`, only axes on which to draw them."""
    tree = trace.tree
    heights = trace.node_heights
    spacing = min(48.0, max(11.0, 400 / tree.n))
    width = spacing * tree.n
    ticks = _compute_ticks(heights.min(), heights.max())[:: trace.sign]
    scale = AXES_HEIGHT / (ticks[-1] - ticks[0])
    x, y = spacing * (tree.position + 0.5), scale * (heights - ticks[0])
    lines = [Line(0, 0, 0, AXES_HEIGHT, 0.6)]
    labels = [
        DiagramText(10 - LEFT_MARGIN, AXES_HEIGHT / 2, get_height_name(trace), "middle", True)
    ]
    for tick in ticks:
        lines.append(Line(-3, scale * (tick - ticks[0]), width + 3 if blank else 3, 0, 0.2))
        labels.append(DiagramText(-5, lines[-1].y, format_number(tick), "end"))
    if blank:  # the leaves are unnamed, because their order would give the tree away
        lines += [Line(x[leaf], -4, 0, 4, 0.6) for leaf in range(tree.n)]
        return _render_figure(lines, labels, width, 26, "Empty axes for the dendrogram.")
    nodes = range(tree.n, 2 * tree.n - 1)
    for node in nodes[1 - k :] if trace.top_down and k > 1 else nodes[: tree.n - k]:
        left, right = tree.children[node - tree.n]
        lines.append(Line(x[left], y[node], x[right] - x[left], 0, 1))
        if tree.n <= MAX_HEIGHT_LABELS:
            is_right_child = x[node] > x[min(tree.parent[node], nodes[-1])]
            offset, anchor = (3, "start") if is_right_child else (-3, "end")
            text = format_number(heights[node])
            labels.append(DiagramText(x[node] + offset, y[node] + 6, text, anchor))
        for child in (left, right):
            lines.append(Line(x[child], min(y[child], y[node]), 0, abs(y[node] - y[child]), 1))
    names = [truncate_label(label, 20) for label in trace.labels]
    name_width = CHARACTER_WIDTH * max(map(len, names))
    is_vertical = name_width > spacing - 2
    for leaf, name in enumerate(names):
        offset, anchor = (-4, "end") if is_vertical else (-9, "middle")
        labels.append(DiagramText(x[leaf], offset, name, anchor, is_vertical))
    alt = f"Dendrogram of {tree.n} objects: {get_method_name(trace)}."
    return _render_figure(lines, labels, width, name_width + 14 if is_vertical else 18, alt)


def _compute_ticks(low: float, high: float) -> np.ndarray:
    """Return up to seven multiples of 1, 2 or 5 times a power of ten that cover low to high."""
    span = (high - low) or 1
    magnitude = 10 ** math.floor(math.log10(span / 5))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= span / 5)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return step * np.arange(first, max(last, first + 1) + 1)


def _render_figure(
    lines: list[Line], labels: list[DiagramText], width: float, bottom_margin: float, alt: str
) -> Figure:
    variables = {
        "lines": lines,
        "labels": labels,
        "left": LEFT_MARGIN,
        "top": AXES_HEIGHT + TOP_MARGIN,
        "bottom": round(bottom_margin),
        "width": round(LEFT_MARGIN + width + 8),
        "escape_latex": escape_latex,
    }
    svg = render_template("diagram.svg", "hctrace.views", **variables)
    return Figure(svg, render_template("diagram.tex", "hctrace.views", **variables), alt)
