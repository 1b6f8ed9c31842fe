"""Several methods applied to the same data."""

import math
from collections.abc import Callable, Sequence

from matplotlib.axes import Axes

from hctrace.algorithm.primitive import LinkageFunction
from hctrace.clustering import SPLIT_METHODS, Data, agglomerate, divide
from hctrace.data.metrics import Metric
from hctrace.data.points import coerce_data
from hctrace.data.table import SimilarityTable
from hctrace.errors import InputError
from hctrace.formatting.numbers import format_count, format_integers
from hctrace.layout.dendrogram import DendrogramLayout
from hctrace.plots.axes import add_panel, ensure_axes, get_axes_size
from hctrace.plots.figures import TEXT_COLOR, finish_plot
from hctrace.plots.point_plot import PointPlot
from hctrace.plots.tree_plot import TreePlot
from hctrace.trace import Trace
from hctrace.validation import validate_choice, validate_integer
from hctrace.views.titles import get_method_name

MAX_COLUMN_COUNT = 4
PANEL_KINDS = {"points": ["points"], "tree": ["tree"], "both": ["tree", "points"]}


def side_by_side(
    data: Data,
    linkages: Sequence[str | LinkageFunction] | None = None,
    ax: Axes | None = None,
    *,
    k: int,
    show: str = "points",
    metric: Metric | None = None,
) -> Axes:
    """Cluster the data by several methods, and draw each result cut into `k` clusters.

    Parameters
    ----------
    data : Points, DistanceTable, SimilarityTable or array-like
        The objects to cluster.
    linkages : list of str or callable, optional
        Linkages of `agglomerate`, "diana" or "kmeans". The default is single, complete, average
        and Ward linkage; for similarities, weighted linkage replaces Ward.
    ax : Axes, optional
        Target Axes, in which the panels are drawn. By default, a new figure is created.
    k : int
        Number of clusters, from 1 to n.
    show : {"points", "tree", "both"}, default "points"
        The panels to draw for each method.
    metric : str or callable, optional
        As for `agglomerate`. It applies to every method.

    Returns
    -------
    Axes

    Examples
    --------
    >>> hctrace.plots.side_by_side([0, 3, 5, 6], ["single", "diana"], k=2).figure
    4 objects in 2 clusters: Single linkage, sizes 3, 1; DIANA, sizes 3, 1.
    """
    data = coerce_data(data)
    kinds = PANEL_KINDS[validate_choice(show, PANEL_KINDS, "view")]
    if linkages is None:
        last = "weighted" if isinstance(data, SimilarityTable) else "ward"
        linkages = ["single", "complete", "average", last]
    if isinstance(linkages, str) or not len(linkages):
        raise InputError('linkages must be a list of names, such as ["single", "ward"].')
    methods = [item if callable(item) else str(item).strip().lower() for item in linkages]
    k = validate_integer(k, 1, len(data), "k")
    band_count = math.ceil(len(methods) / MAX_COLUMN_COUNT)
    column_count = math.ceil(len(methods) / band_count)
    row_count = band_count * len(kinds)
    row_inches = 2.1 if column_count == MAX_COLUMN_COUNT else 2.6
    frame = ensure_axes(ax, (min(9, 1 + 3.2 * column_count), 0.7 + row_inches * row_count))
    # Top-down methods have their own height units, so each tree then needs an axis label.
    label_each_tree = not set(methods).isdisjoint(SPLIT_METHODS)
    tree_gap = 40 if label_each_tree else 26
    x_gap, y_gap = (tree_gap if "tree" in kinds else 12, 50) / get_axes_size(frame)
    x_gap, y_gap = min(x_gap, 0.4 / column_count), min(y_gap, 0.4 / row_count)
    x_stride, y_stride = (1 + x_gap) / column_count, (1 + y_gap) / row_count
    summaries = []
    for index, method in enumerate(methods):
        cluster_data: Callable[..., Trace] = divide if method in SPLIT_METHODS else agglomerate
        trace = cluster_data(data, method, metric=metric)
        sizes = format_integers(sorted(trace.cut(k=k).sizes, reverse=True), 4)
        summaries.append(f"{get_method_name(trace)}, sizes {sizes}")
        band, column = divmod(index, column_count)
        for row, kind in enumerate(kinds, band * len(kinds)):
            bottom = (row_count - 1 - row) * y_stride
            panel = add_panel(frame, column * x_stride, bottom, x_stride - x_gap, y_stride - y_gap)
            if kind == "tree":
                TreePlot(panel, DendrogramLayout(trace)).draw_cut(trace.cut(k=k))
                if row < row_count - 1 and max(map(len, data.labels)) > 3:
                    panel.set_xticks([])  # rotated labels would overlap the panel below
                panel.tick_params(axis="y", labelsize=8)
            else:
                plot = PointPlot(panel, data)
                plot.draw_clusters(trace.tree, k)
                plot.draw_outlines(trace.tree, k)
                panel.tick_params(labelsize=8, labelleft=column == 0)
                frame.set_xlabel(plot.caption, fontsize=8, style="italic", labelpad=34)
            has_x_label = kind == "points" and index + column_count >= len(methods)
            has_y_label = column == 0 or (label_each_tree and kind == "tree")
            panel.xaxis.label.set(fontsize=9, visible=has_x_label)
            panel.yaxis.label.set(fontsize=9, visible=has_y_label)
            title = f"{get_method_name(trace)}\nsizes {sizes}" if kind == kinds[0] else ""
            panel.set_title(title, fontsize=10, color=TEXT_COLOR)
        del trace  # frees its distance matrix before the next one is allocated
    text = f"{len(data):,} objects in {format_count(k, 'cluster')}: {'; '.join(summaries)}."
    finish_plot(frame, text)
    return frame
