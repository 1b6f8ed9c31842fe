"""The tanglegram: two trees of the same objects, with their leaves connected."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from hctrace.errors import InputError
from hctrace.formatting.numbers import format_count
from hctrace.layout.dendrogram import DendrogramLayout, find_unshared_nodes
from hctrace.layout.labels import CHARACTER_WIDTH
from hctrace.layout.leaf_order import untangle_trees
from hctrace.plots import axes
from hctrace.plots.figures import TEXT_COLOR, finish_plot
from hctrace.plots.tree_plot import TreePlot
from hctrace.quality.arguments import match_rows
from hctrace.trace import Trace, validate_trace
from hctrace.views.colors import SINGLETON_COLOR, get_color
from hctrace.views.titles import get_method_name

SIDE_WIDTH = 0.4  # fraction of the width for one tree and its labels


def tanglegram(
    trace_a: Trace,
    trace_b: Trace,
    ax: Axes | None = None,
    *,
    k: int | None = None,
    titles: Sequence[str] | None = None,
) -> Axes:
    """Connect each object's leaves in two trees. A ring marks a cluster that the other lacks.

    Parameters
    ----------
    trace_a, trace_b : Trace
        Two clusterings of the same objects, drawn left and right.
    ax : Axes, optional
        Target Axes, in which the panels are drawn. By default, a new figure is created.
    k : int, optional
        Cut both trees into this many clusters, from 1 to n. Lines take the left tree's colors.
    titles : (str, str), optional
        Names of the trees. The default is each method and metric.

    Returns
    -------
    Axes

    Examples
    --------
    >>> trace = hctrace.agglomerate([0, 1, 4, 12], "single")
    >>> hctrace.plots.tanglegram(trace, trace, titles=("A", "B")).figure
    Tanglegram of 4 objects, A against B: 0 crossings, 2 of 2 clusters shared.
    """
    validate_trace(trace_a, trace_b)
    traces = (trace_a, trace_b)
    rows = match_rows(trace_a, trace_b)
    n = trace_a.tree.n
    if titles is None:
        titles = [_format_title(trace) for trace in traces]
    if isinstance(titles, str) or len(titles) != 2:
        raise InputError(f'titles must name both trees, as in ("raw", "scaled"), got {titles!r}.')
    cuts = [None if k is None else trace.cut(k=k) for trace in traces]
    *positions, crossing_count = untangle_trees(trace_a.tree, trace_b.tree, rows)
    opposite_positions = (positions[1][np.argsort(rows)], positions[0][rows])
    layouts = [
        DendrogramLayout(trace, order=[trace.labels[row] for row in np.argsort(leaf_positions)])
        for trace, leaf_positions in zip(traces, positions, strict=True)
    ]

    frame = axes.ensure_axes(ax, (9, axes.compute_figure_height(n)))
    width, height = axes.get_axes_size(frame)
    has_labels = height / n >= axes.MIN_FONT_SIZE
    name_length = max(
        map(axes.count_columns, map(axes.escape_label, trace_a.labels + trace_b.labels))
    )
    font_size = min(axes.MAX_FONT_SIZE, height / n, 0.2 * width / (CHARACTER_WIDTH * name_length))
    label_width = (6 + (CHARACTER_WIDTH * font_size * name_length if has_labels else 0)) / width
    middle = axes.add_panel(frame, SIDE_WIDTH, 0, 1 - 2 * SIDE_WIDTH, 1)
    tree_width = SIDE_WIDTH - label_width
    for side, layout in enumerate(layouts):
        panel = axes.add_panel(frame, side * (1 - tree_width), 0, tree_width, 1)
        TreePlot(panel, layout, sideways=True).draw_cut(cuts[side], annotate_heights=False)
        panel.set_title(str(titles[side]).replace("$", r"\$"), fontsize=11)
        panel.set_ylabel("")
        panel.spines["left"].set_visible(False)
        if side == 0:
            panel.invert_xaxis()
            panel.yaxis.tick_right()
        unshared = find_unshared_nodes(layout, layouts[1 - side], opposite_positions[side])
        if has_labels:
            for label in panel.get_yticklabels():
                label.set(fontsize=font_size, bbox={"fc": "white", "lw": 0, "pad": 1})
            x, y = layout.y[unshared], layout.x[unshared]
            panel.plot(x, y, "o", color=TEXT_COLOR, ms=0.6 * font_size, mfc="white", zorder=4)

    middle.set(xlim=(0, 1), ylim=panel.get_ylim(), xticks=[], yticks=[], frame_on=False)
    if has_labels:  # dotted leaders from short labels to their lines
        length = (label_width - 3 / width) / (1 - 2 * SIDE_WIDTH)
        for start in (-length, 1):
            middle.hlines(
                range(n), start, start + length, SINGLETON_COLOR, ":", lw=0.6, clip_on=False
            )
    colors = [SINGLETON_COLOR]
    if cut := cuts[0]:
        colors = [get_color(trace_a.tree, node) for node in cut.nodes[cut.assignments]]
    lines = np.column_stack((np.zeros(n), positions[0], np.ones(n), opposite_positions[0]))
    line_width = np.interp(n, [12, 150, 2000], [1.6, 0.7, 0.15])
    axes.draw_segments(middle, lines.reshape(n, 2, 2), color=colors, linewidth=line_width)
    # The root and the single objects are clusters of every tree, so they are not counted.
    shared = f"{n - 2 - len(unshared):,} of {format_count(n - 2, 'cluster')} shared"
    crossings = format_count(crossing_count, "crossing")
    middle.set_title(crossings, fontsize=9, style="italic")
    caption = f"{shared}\n○ not in the other tree" if has_labels and unshared else shared
    middle.set_xlabel(caption, fontsize=9, labelpad=20)
    text = f"Tanglegram of {n:,} objects, {titles[0]} against {titles[1]}: {crossings}, {shared}."
    finish_plot(frame, text)
    return frame


def _format_title(trace: Trace) -> str:
    """Name the method, and the metric unless it is Euclidean."""
    if isinstance(trace.metric, str) and trace.metric != "euclidean":
        return f"{get_method_name(trace)}, {trace.metric}"
    return get_method_name(trace)
