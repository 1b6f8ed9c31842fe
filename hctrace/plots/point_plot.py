"""The scatter plot of the objects, with cluster outlines."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.patheffects import withStroke
from matplotlib.text import Text
from numpy.typing import ArrayLike

from hctrace.algorithm.tree import Tree
from hctrace.data.points import Points, coerce_data
from hctrace.data.table import ProximityTable
from hctrace.formatting.numbers import format_count
from hctrace.layout.hulls import compute_padded_hull
from hctrace.layout.labels import can_label_inside, compute_point_labels
from hctrace.layout.projection import project_data
from hctrace.plots.arguments import resolve_cluster_count
from hctrace.plots.axes import ensure_axes, escape_label, get_axes_size
from hctrace.plots.classes import Classes, resolve_classes
from hctrace.plots.figures import HIGHLIGHT_COLOR, TEXT_COLOR, finish_plot
from hctrace.plots.fonts import add_fallback_fonts
from hctrace.trace import Cut, Trace, validate_trace
from hctrace.views.colors import PALETTE, SINGLETON_COLOR, get_color, get_marker, get_style_indices
from hctrace.views.titles import get_method_name

MAX_OUTLINE_COUNT = 12  # also the limit for distinct markers and legend entries
MAX_NESTED_OUTLINE_COUNT = 15
NAME_FONT_SIZE = 9
CHILD_OUTLINE_STYLE = frozendict(fc="none", ec=TEXT_COLOR, ls="--", lw=1.3, zorder=4)


def points(
    source: Trace | Points | ProximityTable | ArrayLike,
    ax: Axes | None = None,
    *,
    step: int | None = None,
    cut: Cut | None = None,
    color_by: str | ArrayLike | None = None,
    nested: bool = False,
    legend: bool = True,
) -> Axes:
    """Draw the objects as a scatter plot. More than 2 columns use PCA, and a table uses MDS.

    Parameters
    ----------
    source : Trace, Points, DistanceTable, SimilarityTable or array-like
        The data. `step`, `cut` and `nested` require a Trace.
    ax : Axes, optional
        Target Axes. By default, a new figure is created.
    step : int, optional
        Mark and outline the clusters after this step, from 0 to n - 1. Not with `cut`.
    cut : Cut, optional
        Mark and outline the clusters of this cut of `source`.
    color_by : str or array-like, optional
        Known classes, at most 24: the name of a left-out column, or one value for each object.
        The number -1 means noise. With `cut` or `step`, classes take the colors of the clusters
        that they overlap most.
    nested : bool, default False
        Outline clusters within clusters: those made up to `step`, or from the root to `cut`.
    legend : bool, default True
        Whether to list the clusters or classes beside the plot.

    Returns
    -------
    Axes

    Examples
    --------
    >>> trace = hctrace.agglomerate(hctrace.datasets.five_points(), "single")
    >>> hctrace.plots.points(trace, cut=trace.cut(k=2)).figure
    Scatter plot of 5 objects. Single linkage, 2 clusters.
    """
    if nested or step is not None or cut is not None:
        validate_trace(source)
    trace = source if isinstance(source, Trace) else None
    k = resolve_cluster_count(trace, step, cut) if trace else None
    data = source.data if isinstance(source, Trace) else coerce_data(source)
    plot = PointPlot(ensure_axes(ax, (5.6, 4)), data)
    text = f"Scatter plot of {len(data):,} objects."
    if color_by is not None:
        classes = resolve_classes(data, color_by, trace.tree if trace else None, k)
        plot.draw_classes(classes, legend)
        text += f" Marked by group: {', '.join(classes.format_sizes())}."
    elif trace and k:
        plot.draw_clusters(trace.tree, k, legend and cut is not None)
    else:
        plot.draw_markers(np.arange(len(data)), TEXT_COLOR if nested else PALETTE[0])
    if trace and nested:
        plot.draw_nested_outlines(trace.tree, k, from_root=step is None or trace.top_down)
        text += f" Nested outlines show the clusters of {get_method_name(trace)}."
    elif trace and k:
        plot.draw_outlines(trace.tree, k)
    if trace and k:
        text += f" {get_method_name(trace)}, {format_count(k, 'cluster')}."
    finish_plot(plot.ax, text)
    return plot.ax


class PointNames(Artist):
    """The objects' names, positioned at draw time, when the size of the Axes is final."""

    zorder = 5

    def __init__(self, plot: PointPlot, names: Sequence[str]) -> None:
        super().__init__()
        self.plot = plot
        self.names = names

    def create_artists(self) -> list[Artist]:
        """Return the texts and leader lines, in display coordinates."""
        ax = self.plot.ax
        scale = self.plot.ax.figure.dpi / 72
        xy = ax.transData.transform(self.plot.xy)
        style: dict[str, Any] = {"ha": "center", "va": "center_baseline", "parse_math": False}
        style |= {"size": NAME_FONT_SIZE, "figure": ax.figure}
        if self.plot.has_names_inside:
            font_size = NAME_FONT_SIZE if max(map(len, self.names)) == 1 else 7.5
            style |= {"color": "white", "weight": "bold", "size": font_size}
            return [Text(x, y, name, **style) for (x, y), name in zip(xy, self.names, strict=True)]
        # The white stroke keeps a name legible where an outline crosses it.
        style |= {"color": TEXT_COLOR, "path_effects": [withStroke(linewidth=2, foreground="w")]}
        radius = scale * self.plot.marker_size / 2
        bounds = ax.bbox.get_points()
        artists: list[Artist] = []
        for label in compute_point_labels(xy, self.names, scale * NAME_FONT_SIZE, radius, bounds):
            point = xy[label.rows[0]]
            if label.has_leader:
                x, y = np.transpose([point, point + label.leader_end])
                artists.append(Line2D(x, y, color=TEXT_COLOR, linewidth=0.5, figure=ax.figure))
            x, y = point + label.offset
            artists.append(Text(x, y, label.text, **style))
        return artists

    def draw(self, renderer: RendererBase) -> None:
        for artist in self.create_artists():
            add_fallback_fonts(artist)
            artist.draw(renderer)


class PointPlot:
    """Draws projected objects on Axes. The constructor sets the limits, labels and names."""

    def __init__(self, ax: Axes, data: Points | ProximityTable) -> None:
        self.ax = ax
        self.xy, x_label, y_label, self.caption = project_data(data)
        low, high = self.xy.min(axis=0), self.xy.max(axis=0)
        size = get_axes_size(ax)
        point_length = ((high - low) / size).max() or 1 / size.min()  # in data units
        self.has_names_inside = can_label_inside(self.xy / point_length, data.labels, 19)
        plain_size = float(np.interp(len(data), [12, 150, 2000], [8, 5, 2.5]))
        self.marker_size = 15 if self.has_names_inside else plain_size
        self.padding = point_length * (self.marker_size + 0.5)
        self.names = ax.add_artist(PointNames(self, data.labels))
        ax.update_datalim([low - 2 * self.padding, high + 2 * self.padding])
        ax.margins(0.02)
        is_shared = ax in ax.get_shared_x_axes() or ax in ax.get_shared_y_axes()
        ax.set_aspect("equal", "box" if is_shared else "datalim")
        ax.set(xlabel=escape_label(x_label), ylabel=escape_label(y_label))
        ax.set_title(self.caption, fontsize=9)
        if not y_label:
            ax.set_yticks([])
            ax.spines["left"].set_visible(False)

    def draw_markers(self, rows: np.ndarray, color: str, marker: str = "o", **style: Any) -> Line2D:
        """Draw the objects that `rows` selects. Markers that contain names are always circles."""
        edge_width = 0.5 if self.marker_size > 4 else 0
        style = {"ms": self.marker_size, "zorder": 3, "mec": "white", "mew": edge_width, **style}
        marker = "o" if self.has_names_inside else marker
        line = Line2D(*self.xy[rows].T, linestyle="", color=color, marker=marker, **style)
        self.ax.add_artist(line)
        return line

    def draw_clusters(self, tree: Tree, k: int, legend: bool = False) -> None:
        """Draw each object in the color and marker of its cluster among the top `k`."""
        nodes = tree.get_nodes(k)
        assignments = tree.get_assignments(nodes)
        if np.count_nonzero(nodes >= tree.n) > MAX_OUTLINE_COUNT:
            styles = get_style_indices(tree)[nodes]
            indices = np.where(styles < 0, -1, styles % len(PALETTE))[assignments]
            for index in np.unique(indices):
                self.draw_markers(indices == index, (*PALETTE, SINGLETON_COLOR)[index])
            return
        legend = legend and k <= MAX_OUTLINE_COUNT
        if not legend:
            self.draw_markers(nodes[assignments] < tree.n, SINGLETON_COLOR)
        handles = [
            self.draw_markers(tree.get_members(node), get_color(tree, node), get_marker(tree, node))
            for node in (nodes if legend else nodes[nodes >= tree.n])
        ]
        if legend:
            labels = [f"#{index} ({size:,})" for index, size in enumerate(tree.size[nodes])]
            self._draw_legend(handles, labels, "cluster")

    def draw_classes(self, classes: Classes, legend: bool) -> None:
        """Draw each object in the color and marker of its class."""
        handles = [
            self.draw_markers(classes.indices == index, *style)
            for index, style in enumerate(classes.styles)
        ]
        if legend:
            self._draw_legend(handles, classes.format_sizes(), classes.title)

    def draw_outlines(self, tree: Tree, k: int) -> None:
        """Outline the top `k` clusters, except single objects, unless there are too many."""
        nodes = tree.get_nodes(k)
        nodes = nodes[nodes >= tree.n]
        if len(nodes) <= MAX_OUTLINE_COUNT:
            for node in nodes:
                self._draw_outline(tree, node, 1)

    def draw_highlight(self, tree: Tree, node: int) -> None:
        """Highlight `node`, and draw dashed outlines around its two children."""
        scale = max(1, 6 / self.marker_size)  # keeps a pair visible among thousands of points
        zorder = 3.5 if self.marker_size < 4 else 0.5  # dense markers would hide the highlight
        fill = to_rgba(HIGHLIGHT_COLOR, 0.5)
        self._draw_outline(tree, node, 1.45 * scale, fc=fill, ec="none", zorder=zorder)
        for child in tree.children[node - tree.n]:
            self._draw_outline(tree, child, 0.85 * scale, **CHILD_OUTLINE_STYLE)

    def draw_nested_outlines(self, tree: Tree, k: int | None, from_root: bool) -> None:
        """Outline the clusters from the root down to the top `k`, or from those to the leaves."""
        n = tree.n
        k = k or (n if n <= MAX_NESTED_OUTLINE_COUNT else 5)
        nodes = np.arange(n, 2 * n - 1)
        nodes = nodes[tree.parent[nodes] >= 2 * n - k if from_root else nodes < 2 * n - k]
        levels: dict[int, int] = {}
        for node in nodes[-MAX_NESTED_OUTLINE_COUNT:].tolist():
            levels[node] = 1 + max(levels.get(child, 0) for child in tree.children[node - n])
        spacing = min(0.8, min(6, 24 / max(levels.values(), default=1)) / self.marker_size)
        for node, level in levels.items():
            fill = to_rgba(get_color(tree, node), 0.07)
            self.ax.update_datalim(self._draw_outline(tree, node, 0.55 + spacing * level, fc=fill))

    def _draw_outline(self, tree: Tree, node: int, scale: float, **style: Any) -> np.ndarray:
        """Draw the hull of `node` with `scale` times the usual padding, and return its vertices."""
        vertices = compute_padded_hull(self.xy[tree.get_members(node)], scale * self.padding)
        color = get_color(tree, node)
        self.ax.add_artist(Polygon(vertices, **{"fc": to_rgba(color, 0.1), "ec": color, **style}))
        return vertices

    def _draw_legend(self, handles: list[Line2D], labels: list[str], title: str) -> None:
        legend = self.ax.legend(
            handles,
            [""] * len(handles),
            title=f"{escape_label(title)} (size)",
            fontsize=8,
            title_fontsize=8,
            frameon=False,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            borderaxespad=0,
            handletextpad=0,
            markerscale=6 / self.marker_size,
        )
        # The texts are set afterwards because legend() omits a label that starts with "_".
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(escape_label(label))
