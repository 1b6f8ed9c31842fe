"""The clustered heat map."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from hctrace.clustering import agglomerate
from hctrace.data.points import Points
from hctrace.errors import InputError
from hctrace.formatting.numbers import format_count, format_number
from hctrace.layout.dendrogram import DendrogramLayout
from hctrace.layout.labels import MAX_LABEL_LENGTH
from hctrace.plots import axes
from hctrace.plots.arguments import resolve_cluster_count
from hctrace.plots.classes import LANE_WIDTH, draw_class_strip, resolve_classes
from hctrace.plots.figures import finish_plot
from hctrace.plots.tree_plot import TreePlot
from hctrace.trace import Cut, Trace
from hctrace.views.titles import get_method_name

MAX_IMAGE_ROW_COUNT = 600  # about the pixel height of the image
MAX_ANNOTATED_SIZE = 12  # rows or columns
MAX_BORDER_COUNT = 24
COLOR_LEVEL_COUNT = 31  # fewer levels compress better
COLORMAP_NAMES = {"value": "YlOrBr", "distance": "YlGnBu_r", "similarity": "YlGnBu"}


def heatmap(
    trace: Trace,
    ax: Axes | None = None,
    *,
    cut: Cut | None = None,
    distances: bool = False,
    order: str | Sequence[str] = "earliest",
    color_by: str | ArrayLike | None = None,
    cluster_columns: bool | Trace = False,
) -> Axes:
    """Draw the clustered values, or the table, with the rows in the order of the tree's leaves.

    Parameters
    ----------
    trace : Trace
        Result of `agglomerate` or `divide`.
    ax : Axes, optional
        Target Axes, in which the panels are drawn. By default, a new figure is created.
    cut : Cut, optional
        A cut of `trace`. Lines separate its clusters.
    distances : bool, default False
        Draw the distance matrix instead of the data.
    order : {"earliest", "optimal"} or list of str, default "earliest"
        Row order, as for `dendrogram`.
    color_by : str or array-like, optional
        Known classes, at most 24: the name of a left-out column, or one value for each object.
        They are drawn as a strip beside the rows, with one lane for each class.
    cluster_columns : bool or Trace, default False
        Order the columns by a second tree, drawn on top. True uses average linkage with Euclidean
        distance, or for a matrix the tree of the rows. A Trace must have the column names as
        its labels.

    Returns
    -------
    Axes

    Examples
    --------
    >>> trace = hctrace.agglomerate(hctrace.datasets.iris().standardized(), "ward")
    >>> ax = hctrace.plots.heatmap(trace, color_by="species", cluster_columns=True)
    >>> len(ax.child_axes)  # row tree, image, color bar, class strip, column tree
    5
    """
    k = resolve_cluster_count(trace, None, cut)
    data = trace.data
    n = trace.tree.n
    layout = DendrogramLayout(trace, order=order)
    classes = None if color_by is None else resolve_classes(data, color_by, trace.tree, k)
    stride = 1 + (n - 1) // MAX_IMAGE_ROW_COUNT
    rows = layout.leaves[::stride]
    row_names = [trace.labels[row] for row in layout.leaves]
    if isinstance(data, Points) and not distances:
        column_layout, columns = _order_columns(data, cluster_columns)
        quantity = "value"
        values = data.values[np.ix_(rows, columns)]
        column_names = [data.columns[column] for column in columns]
    elif isinstance(cluster_columns, Trace):
        raise InputError("cluster_columns must be True or False for a matrix, got a Trace.")
    else:
        column_layout = layout if cluster_columns else None
        column_names = row_names
        if trace.is_similarity and not distances:
            quantity = "similarity"
            values = data.values[np.ix_(rows, rows)]
        else:
            quantity = "distance"
            values = trace.get_distances(rows, rows)

    # Lengths in points: the area above the image, and rotated names below it.
    header = 70 if column_layout else 16
    name_length = min(MAX_LABEL_LENGTH, max(map(len, column_names)))
    footer = 4.5 * name_length if 55 / name_length < len(column_names) <= 80 else 0
    strip_width = LANE_WIDTH * len(classes.names) if classes else 0
    figure_width = np.clip(3 + 0.11 * len(column_names) + strip_width / 72, 7.5, 11)
    figure_height = 0.4 + axes.compute_figure_height(n) + (header + footer) / 72
    frame = axes.ensure_axes(ax, (figure_width, figure_height))
    width, height = axes.get_axes_size(frame)
    top = 1 - min(0.3, header / height)
    tree_width = min(0.27, 115 / width)
    left = tree_width + min(0.3, (strip_width + 4) / width)

    tree_panel = axes.add_panel(frame, 0, 0, tree_width, top)
    TreePlot(tree_panel, layout, sideways=True).draw_cut(cut, annotate_heights=False)
    tree_panel.invert_xaxis()
    tree_panel.set(yticks=[], ylabel="", ylim=(n - 0.5, -0.5))
    tree_panel.spines["left"].set_visible(False)
    tree_panel.set_title(get_method_name(trace), fontsize=11)

    panel = axes.add_panel(frame, left, 0, 1 - left, top)
    image = _draw_cells(panel, values, quantity)
    image.set_extent((-0.5, len(column_names) - 0.5, n - 0.5, -0.5))
    axes.set_tick_names(panel.yaxis, row_names, "objects")
    axes.set_tick_names(panel.xaxis, column_names, "columns" if quantity == "value" else "objects")
    if stride > 1:
        panel.set_ylabel(f"{n:,} objects, of which one in {stride} is drawn")
    if cut is not None and cut.k <= MAX_BORDER_COUNT:
        for border in np.sort(layout.first_x[cut.nodes])[1:] - 0.5:
            panel.axhline(border, color="black", linewidth=1.3)
            if quantity != "value":
                panel.axvline(border, color="black", linewidth=1.3)

    bar_left, bar_width = (0, 0.9 * tree_width) if column_layout else (left, 1 - left)
    bar_top = (top + 1) / 2 + 8 / height
    bar = axes.add_panel(frame, bar_left, bar_top - 8 / height, bar_width, 8 / height)
    extend = "both" if abs(values).max() > max(map(abs, image.get_clim())) else "neither"
    is_z_score = quantity == "value" and isinstance(data, Points) and data.is_standardized
    bar_label = "z-score" if is_z_score else quantity
    bar.figure.colorbar(image, cax=bar, location="top", label=bar_label, extend=extend)
    bar.tick_params(labelsize=8)
    text = (
        f"Heat map of {n:,} objects by {format_count(len(column_names), 'column')}, in the order "
        f"of the tree from {get_method_name(trace)}. Each {quantity} drawn is from "
        f"{format_number(values.min())} to {format_number(values.max())}."
    )
    if cut is not None:
        text += f" Cut into {format_count(cut.k, 'cluster')}."
    if classes:
        strip = axes.add_panel(frame, tree_width + 2 / width, 0, left - tree_width - 4 / width, top)
        draw_class_strip(strip, layout, classes, sideways=True)
        strip.set_ylim(panel.get_ylim())
        # The label of the leaves' height would collide with the name of the first lane.
        tree_panel.xaxis.set_major_locator(
            MaxNLocator(3, prune="upper" if trace.sign < 0 else "lower")
        )
        text += f" A strip shows {classes.title}: {', '.join(classes.format_sizes())}."
    if column_layout:
        column_panel = axes.add_panel(frame, left, top + 2 / height, 1 - left, 1 - top)
        TreePlot(column_panel, column_layout).draw_cut(None, annotate_heights=False)
        column_panel.set(xlim=panel.get_xlim(), xticks=[], xlabel="", ylabel="", frame_on=False)
        column_panel.yaxis.tick_right()
        column_panel.tick_params(labelsize=8)
        column_panel.set_title(f"Columns: {get_method_name(column_layout.trace)}", fontsize=9)
        text += f" The columns are ordered by {get_method_name(column_layout.trace)}."
    finish_plot(frame, text)
    return frame


def _order_columns(
    data: Points, cluster_columns: bool | Trace
) -> tuple[DendrogramLayout | None, list[int]]:
    """Return the layout of the column tree, if there is one, and the column indices in order."""
    if not isinstance(cluster_columns, bool | Trace):
        raise InputError(f"cluster_columns must be a bool or a Trace, got {cluster_columns!r}.")
    if cluster_columns is False or len(data.columns) == 1:
        return None, list(range(len(data.columns)))
    if cluster_columns is True:
        cluster_columns = agglomerate(Points(data.values.T, data.columns), "average")
    if sorted(cluster_columns.labels) != sorted(data.columns):
        raise InputError(
            "The labels of cluster_columns must be the column names. "
            "Cluster Points(points.values.T, labels=points.columns)."
        )
    layout = DendrogramLayout(cluster_columns)
    index_by_name = {name: index for index, name in enumerate(data.columns)}
    return layout, [index_by_name[cluster_columns.labels[leaf]] for leaf in layout.leaves]


def _draw_cells(ax: Axes, values: np.ndarray, quantity: str) -> AxesImage:
    """Draw `values` as an image, with a diverging color map if they have both signs."""
    low = values.min()
    high = values.max()
    colormap_name = COLORMAP_NAMES[quantity]
    if low < 0 < high:
        # The scale ends at the 99th percentile, so that one outlier does not compress it.
        high = np.quantile(abs(values), 0.99, method="higher") or abs(values).max()
        low = -high
        colormap_name = "RdBu_r"
    colormap = colormaps[colormap_name].resampled(COLOR_LEVEL_COUNT)
    image = ax.imshow(values, colormap, aspect="auto", interpolation="nearest", origin="upper")
    image.set_clim(low, high)
    ax.spines[:].set_visible(False)
    ax.yaxis.tick_right()
    ax.yaxis.set_label_position("right")
    cell_width = axes.get_axes_size(ax)[0] / values.shape[1]
    if max(values.shape) <= MAX_ANNOTATED_SIZE and cell_width > 24:
        is_dark = np.asarray(colormap(image.norm(values)))[..., :3] @ (0.3, 0.6, 0.1) < 0.5
        for (row, column), value in np.ndenumerate(values):
            text = format_number(value) if cell_width > 40 else f"{value:.3g}"
            color = "white" if is_dark[row, column] else "black"
            ax.text(column, row, text, ha="center", va="center", fontsize=8.5, color=color)
    return image
