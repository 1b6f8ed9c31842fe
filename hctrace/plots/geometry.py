"""Scatter plots with measured segments: linkage geometry and the spanning tree."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from hctrace.algorithm.linkages import Linkage, get_linkage
from hctrace.clustering import Data, agglomerate
from hctrace.data.metrics import Metric, compute_distance_matrix, resolve_metric
from hctrace.data.points import Points, coerce_data
from hctrace.data.table import DistanceTable, ProximityTable
from hctrace.errors import InputError
from hctrace.formatting.numbers import format_count, format_number
from hctrace.layout import linkage_geometry as layout
from hctrace.layout.labels import MAX_LABELED_POINT_COUNT
from hctrace.plots.arguments import resolve_cluster_count
from hctrace.plots.axes import annotate_point, draw_segments, ensure_axes, get_axes_size
from hctrace.plots.figures import HIGHLIGHT_COLOR, TEXT_COLOR, finish_plot
from hctrace.plots.point_plot import MAX_OUTLINE_COUNT, PointPlot
from hctrace.trace import Cut, Merge, MergeTrace, Trace
from hctrace.validation import validate_size
from hctrace.views.colors import MARKERS, PALETTE, SINGLETON_COLOR, get_color, get_marker
from hctrace.views.titles import get_method_name

BACKGROUND_POINT_COLOR = "#C4C4C4"
MAX_ANNOTATED_EDGE_COUNT = 7
LENGTH_BOX = {"boxstyle": "round,pad=0.1", "fc": "white", "lw": 0, "alpha": 0.85}


def linkage_geometry(
    source: Merge | Sequence[Points | ArrayLike],
    linkage: str | None = None,
    ax: Axes | None = None,
    *,
    metric: Metric | None = None,
) -> Axes:
    """Draw what a linkage measures between two clusters. The title gives the result.

    Parameters
    ----------
    source : Merge, or pair of Points or array-likes
        A step of `agglomerate`, or two groups of points. Weighted and median linkage depend on
        the merge order within a group, so each group is first clustered separately.
    linkage : str, optional
        Any linkage of `agglomerate`. Required for two groups; the default for a step is its own.
        Centroid, median and Ward linkage require points and Euclidean distance.
    ax : Axes, optional
        Target Axes. By default, a new figure is created.
    metric : str or callable, optional
        As for `agglomerate`. Only for two groups.

    Returns
    -------
    Axes

    Examples
    --------
    >>> hctrace.plots.linkage_geometry(([0, 1], [4, 6]), "average").figure
    Average linkage between A and B: 4.5, the mean over 4 pairs.
    """
    if isinstance(source, Merge):
        if metric is not None:
            raise InputError("metric must be omitted for a step, which has its trace's metric.")
        trace = source.trace
        nodes = source.children
        rule = get_linkage(linkage, trace.is_similarity) if linkage else trace.linkage
        data = trace.data
        metric = trace.metric
        height_scale = trace.height_scale
        if rule.name != trace.method:
            height_scale = "distance"  # the trace's scale may not apply to another linkage
        rows = [trace.tree.get_members(node) for node in nodes]
        names = [trace.get_name(node) for node in nodes]
        styles = [(get_color(trace.tree, node), get_marker(trace.tree, node)) for node in nodes]
    elif isinstance(source, list | tuple) and len(source) == 2 and linkage is not None:
        rule = get_linkage(linkage)
        data, rows = _concatenate_groups(*map(Points, source))
        metric = resolve_metric(data, metric)
        height_scale = "distance"
        names = ["A", "B"]
        styles = list(zip(PALETTE[:2], MARKERS[:2], strict=True))
    else:
        raise InputError(
            "source must be a Merge, as in linkage_geometry(trace.steps[-1]), or two groups of "
            'points with a linkage, as in linkage_geometry((group_a, group_b), "single").'
        )
    if rule.function:
        raise InputError(
            "linkage_geometry cannot draw what a linkage function measures. Name a built-in one.",
            [{"linkage": "average"}],
        )
    if not layout.can_draw_linkage(rule, metric):
        raise InputError(
            f'linkage="{rule.name}" is drawn with cluster centers, which require points and '
            "Euclidean distance. Single, complete, average and weighted linkage accept any data."
        )
    plot = PointPlot(ensure_axes(ax, (5.6, 4)), data)
    if isinstance(source, Merge):
        geometry = layout.compute_linkage_geometry(trace, nodes[0], nodes[1], plot.xy, rule)
    else:
        geometry = _measure_groups(data, rows, plot.xy, rule, metric)
    _draw_cluster_pair(plot, rows, styles)
    _draw_geometry(plot, geometry, [color for color, _ in styles])
    result = _format_result(geometry.value, rule, height_scale)
    heading = rule.name.title()
    _set_title(plot, f"{heading} linkage: {result}\n{geometry.description}", metric)
    text = f"{heading} linkage between {names[0]} and {names[1]}: {result}, {geometry.description}."
    finish_plot(plot.ax, text)
    return plot.ax


def spanning_tree(
    source: Trace | Data,
    ax: Axes | None = None,
    *,
    cut: Cut | None = None,
    k: int | None = None,
) -> Axes:
    """Draw the minimum spanning tree, or for similarities the maximum spanning tree.

    Parameters
    ----------
    source : Trace, Points, DistanceTable, SimilarityTable or array-like
        The data, or a single-linkage trace, which may use any metric.
    ax : Axes, optional
        Target Axes. By default, a new figure is created.
    cut : Cut, optional
        A single-linkage cut of `source`. The edges between its clusters are dashed and crossed.
    k : int, optional
        Cut into this many clusters, from 1 to n. Not with `cut`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> hctrace.plots.spanning_tree([0, 1, 4, 12]).figure
    Minimum spanning tree, total length 12. The longest edges are 8, 3, 1.
    """
    if isinstance(source, Trace):
        trace = source
    else:
        data = coerce_data(source)
        is_cut_of_data = isinstance(cut, Cut) and np.array_equal(cut.trace.data.values, data.values)
        trace = cut.trace if cut and is_cut_of_data else agglomerate(data, "single")
    if not isinstance(trace, MergeTrace) or trace.method != "single":
        name = get_method_name(trace)
        raise InputError(f"source must be data or a single-linkage trace, got {name}.")
    if k is not None and cut is not None:
        raise InputError("Pass either k or cut, not both.")
    k = resolve_cluster_count(trace, None, cut if k is None else trace.cut(k=k))
    plot = PointPlot(ensure_axes(ax, (6, 4.2)), trace.data)
    n = trace.tree.n
    edges = plot.xy[layout.find_spanning_edges(trace)]
    weights = trace.heights * (2 if trace.height_scale == "half" else 1)
    kept_edges, cut_edges = np.split(edges, [n - (k or 1)])
    draw_segments(plot.ax, kept_edges, linewidth=min(1.8, plot.marker_size / 5))
    if trace.is_similarity:
        title = "Maximum spanning tree, total similarity"
        extreme = "weakest"
    else:
        title = "Minimum spanning tree, total length"
        extreme = "longest"
    sentences = [f"{title} {format_number(weights.sum())}"]
    if k is None:
        plot.draw_markers(np.arange(n), PALETTE[0])
    else:
        plot.draw_clusters(trace.tree, k, legend=True)
        draw_segments(plot.ax, cut_edges, linewidth=1.2, linestyle=(0, (2, 2)))
        size = 8 if k <= MAX_OUTLINE_COUNT else plot.marker_size
        plot.ax.plot(*cut_edges.mean(axis=1).T, "x", c=TEXT_COLOR, ms=size, mew=size / 4, zorder=4)
        edge_count = format_count(k - 1, "edge")
        cluster_count = format_count(k, "cluster")
        sentences.append(f"{edge_count} cut (×), leaving {cluster_count}")
    if len(edges) <= MAX_ANNOTATED_EDGE_COUNT:
        for edge, weight in zip(edges, weights, strict=True):
            _annotate_segment(plot.ax, edge, weight)
    _set_title(plot, "\n".join(sentences), trace.metric)
    last_weights = ", ".join(map(format_number, weights[::-1][:3]))
    finish_plot(plot.ax, f"{'. '.join(sentences)}. The {extreme} edges are {last_weights}.")
    return plot.ax


def _concatenate_groups(first: Points, second: Points) -> tuple[Points, list[np.ndarray]]:
    """Return both groups as one data set, and the row indices of each."""
    if len(first.columns) != len(second.columns):
        raise InputError(
            "Both groups must have the same column count, "
            f"got {len(first.columns)} and {len(second.columns)}."
        )
    labels = first.labels + second.labels
    validate_size(len(labels))
    unique_labels = labels if len(set(labels)) == len(labels) else None
    data = Points(np.vstack([first.values, second.values]), unique_labels, first.columns)
    return data, np.split(np.arange(len(data)), [len(first)])


def _measure_groups(
    data: Points | ProximityTable,
    groups: list[np.ndarray],
    xy: np.ndarray,
    linkage: Linkage,
    metric: Metric | None,
) -> layout.LinkageGeometry:
    """Measure `linkage` between two groups of rows that are not nodes of a tree."""
    distances = compute_distance_matrix(data, metric)
    members = []
    for rows in groups:
        depths = np.zeros(len(rows))
        if linkage.equal_halves and len(rows) > 1:
            table = DistanceTable(distances[np.ix_(rows, rows)])
            depths = agglomerate(table, linkage.name).tree.depth[: len(rows)]
        members.append(layout.weight_members(rows, depths, linkage))
    return layout.measure_linkage(data, members, xy, linkage, lambda a, b: distances[np.ix_(a, b)])


def _format_result(value: float, linkage: Linkage, height_scale: str) -> str:
    """Format the measured `value`, with its conversion to a height where the two differ."""
    text = format_number(value)
    if linkage.name == "ward" and height_scale != "increase":
        if height_scale == "squared":
            return f"2 × {text} = {format_number(2 * value)}"
        return f"√(2 × {text}) = {format_number((2 * value) ** 0.5)}"
    if height_scale == "squared":
        return f"{text}² = {format_number(value**2)}"
    if height_scale == "half":
        return f"{text}, so height {format_number(value / 2)}"
    return f"similarity {text}" if linkage.is_similarity else text


def _draw_cluster_pair(
    plot: PointPlot, rows: list[np.ndarray], styles: list[tuple[str, str]]
) -> None:
    """Draw two clusters over the other objects, and zoom in on them if the data are large."""
    merged = np.concatenate(rows)
    others = np.setdiff1d(np.arange(len(plot.xy)), merged)
    plot.draw_markers(others, BACKGROUND_POINT_COLOR, zorder=1)
    plot.draw_markers(rows[0], *styles[0])
    # Markers that contain names are all circles, so an edge is the second cue.
    markers = plot.draw_markers(rows[1], *styles[1])
    if plot.has_names_inside:
        markers.set(mec=TEXT_COLOR, mew=1.5)
    if len(others) and len(plot.xy) > MAX_LABELED_POINT_COUNT:
        plot.ax.ignore_existing_data_limits = True
        plot.ax.update_datalim(plot.xy[merged])
        plot.ax.margins(0.15)


def _draw_geometry(plot: PointPlot, geometry: layout.LinkageGeometry, colors: list[str]) -> None:
    """Draw each kind of segment in its own style."""
    ax = plot.ax
    spoke_colors = {"first": colors[0], "second": colors[1], "merged": SINGLETON_COLOR}
    for role, segments in geometry.segments.items():
        width = np.interp(len(segments), [6, layout.MAX_SEGMENT_COUNT / 2], [1.3, 0.4])
        if role == "measured":
            draw_segments(ax, segments, linewidth=2.2, zorder=2.5 if plot.has_names_inside else 3.5)
            _annotate_segment(ax, segments[0], geometry.value, "bold")
        elif geometry.pair_weights is not None:
            widths = np.clip(width * geometry.pair_weights, 0.15, 5)
            draw_segments(ax, segments, linewidths=widths, alpha=0.5)
        elif len(segments) > 1:  # the center of a single object would only hide its marker
            dashes = "--" if role == "merged" else "-"
            alpha = 0.35 if "measured" in geometry.segments else 1
            draw_segments(ax, segments, color=spoke_colors[role], lw=width, ls=dashes, alpha=alpha)
            ax.plot(*segments[0, 0], "*", color=HIGHLIGHT_COLOR, ms=13, mec=TEXT_COLOR, zorder=4)


def _annotate_segment(ax: Axes, segment: np.ndarray, value: float, weight: str = "normal") -> None:
    """Write `value` beside the midpoint of `segment`."""
    text = format_number(value)
    dx, dy = segment[1] - segment[0]
    angle = (np.arctan2(dy, dx) + np.pi / 2) % np.pi - np.pi / 2
    offset = (-(8 + 3 * len(text)) * np.sin(angle), 10 * np.cos(angle))
    rotation = np.degrees(angle) if abs(angle) < 0.5 else 0  # a rotated 6 resembles a 9
    style = {"va": "center", "bbox": LENGTH_BOX, "zorder": 6, "weight": weight}
    annotate_point(ax, text, segment.mean(axis=0), offset, rotation=rotation, **style)


def _set_title(plot: PointPlot, title: str, metric: Metric | None) -> None:
    """Set the title, and add a footnote if drawn lengths differ from the measured values."""
    ax = plot.ax
    notes = [plot.caption] if plot.caption else []
    if metric not in (None, "euclidean"):
        notes.append(f"Lengths are {metric if isinstance(metric, str) else 'custom'} distances")
    elif notes:
        notes.append("Lines are not to scale")
    width = get_axes_size(ax)[0]
    if notes:
        text = (". " if width > 320 else ".\n").join(notes) + "."
        style = {"va": "top", "size": 8, "style": "italic"}
        annotate_point(ax, text, (0.5, 0), (0, -3), xycoords=ax.xaxis.label, **style)
    font_size = np.clip(2 * width / max(map(len, title.splitlines())), 7.5, 10)
    ax.set_title(title.replace("$", r"\$"), fontsize=font_size)
