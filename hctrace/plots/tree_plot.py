"""The dendrogram."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, ScaledTranslation, blended_transform_factory
from numpy.typing import ArrayLike

from hctrace.formatting.numbers import format_count, format_integers, format_number
from hctrace.layout.dendrogram import DendrogramLayout
from hctrace.layout.labels import MAX_LABEL_LENGTH, spread_positions
from hctrace.plots import axes
from hctrace.plots.arguments import resolve_cluster_count
from hctrace.plots.classes import LANE_WIDTH, Classes, draw_class_strip, resolve_classes
from hctrace.plots.figures import HIGHLIGHT_COLOR, TEXT_COLOR, finish_plot
from hctrace.trace import Cut, Trace
from hctrace.validation import validate_integer
from hctrace.views.colors import PALETTE, get_color, get_style_indices
from hctrace.views.titles import get_height_name, get_method_name

MAX_ANNOTATED_LEAF_COUNT = 8  # in a larger tree, the height labels would collide
MAX_BADGE_COUNT = 12
INVERSION_BOX = {"fc": "white", "alpha": 0.75, "lw": 0, "pad": 0}


def dendrogram(
    trace: Trace,
    ax: Axes | None = None,
    *,
    step: int | None = None,
    cut: Cut | None = None,
    last: int | None = None,
    sideways: bool = False,
    order: str | Sequence[str] = "earliest",
    color_by: str | ArrayLike | None = None,
) -> Axes:
    """Draw the tree. An inversion is drawn at its true height and marked with a cross.

    Parameters
    ----------
    trace : Trace
        Result of `agglomerate` or `divide`.
    ax : Axes, optional
        Target Axes. By default, a new figure is created.
    step : int, optional
        Draw the tree after this step, from 0 to n - 1. Not with `cut`.
    cut : Cut, optional
        A cut of `trace`. Its clusters are colored and numbered, and its line is drawn.
    last : int, optional
        Draw only this many top clusters, 2 or more, labeled with their sizes.
    sideways : bool, default False
        List the leaves vertically, which suits long labels.
    order : {"earliest", "optimal"} or list of str, default "earliest"
        Leaf order: the branch with the earliest row first; the smallest total distance between
        adjacent leaves (up to 2,000 objects); or the labels, with each cluster contiguous.
    color_by : str or array-like, optional
        Known classes, at most 24: the name of a left-out column, or one value for each object.
        They color the leaves, and a strip with one lane for each class.

    Returns
    -------
    Axes

    Examples
    --------
    >>> trace = hctrace.agglomerate(hctrace.datasets.iris(), "ward")
    >>> ax = hctrace.plots.dendrogram(trace, cut=trace.cut(k=3), color_by="species")
    >>> ax.get_title()
    'Ward linkage'
    """
    k = resolve_cluster_count(trace, step, cut)
    n = trace.tree.n
    leaf_count = n if last is None else min(n, validate_integer(last, 2, 10**9, "last"))
    layout = DendrogramLayout(trace, leaf_count, order)
    classes = None if color_by is None else resolve_classes(trace.data, color_by, trace.tree, k)
    strip_inches = len(classes.names) * LANE_WIDTH / 72 if classes else 0
    if sideways:
        size = (6.5 + strip_inches, 1.2 + 0.15 * max(leaf_count, 12) if leaf_count <= 160 else 7)
    else:
        name_length = min(MAX_LABEL_LENGTH, max(map(len, trace.labels))) if n <= 90 else 0
        size = (min(9, max(5, 2.5 + 0.2 * leaf_count)), 3.5 + 0.04 * name_length + strip_inches)
    ax = axes.ensure_axes(ax, size)
    plot = TreePlot(ax, layout, sideways)
    ax.set_title(get_method_name(trace), fontsize=11)
    top_heights = ", ".join(map(format_number, layout.y[layout.links[-4:]]))
    text = f"Dendrogram of {n:,} objects, {get_method_name(trace)}, with top heights {top_heights}."
    if step is None:
        plot.draw_cut(cut)
    else:
        plot.draw_step(step)
        text += f" Drawn as far as step {step}."
    if cut is not None:
        sizes = format_integers(cut.sizes.tolist(), MAX_BADGE_COUNT)
        text += f" Cut into {format_count(cut.k, 'cluster')}, holding {sizes}."
    if classes:
        plot.draw_classes(classes, color_stems=k is None)
        text += f" Leaves colored by {classes.title}: {', '.join(classes.format_sizes())}."
    finish_plot(ax, text)
    return ax


class TreePlot:
    """Draws a DendrogramLayout on Axes. The constructor sets the limits and the axis labels."""

    def __init__(self, ax: Axes, layout: DendrogramLayout, sideways: bool = False) -> None:
        self.ax = ax
        self.layout = layout
        self.sideways = sideways
        self.tree = tree = layout.trace.tree
        leaf_count = len(layout.leaves)
        self.line_width = float(np.interp(leaf_count, [12, 60, 400], [2.2, 1.4, 0.7]))
        self.leaf_axis = ax.yaxis if sideways else ax.xaxis
        height_axis = ax.xaxis if sideways else ax.yaxis
        margin = max(0.6, leaf_count / 100)
        limits = (-margin, leaf_count - 1 + margin)
        ax.set(**({"ylim": limits[::-1]} if sideways else {"xlim": limits}))
        axes.expand_limits(height_axis, layout.baseline, layout.height_limits[-1])
        height_axis.set_label_text(get_height_name(layout.trace))
        names = [
            layout.trace.labels[leaf] if leaf < tree.n else f"({tree.size[leaf]:,})"
            for leaf in layout.leaves
        ]
        noun = "objects" if leaf_count == tree.n else "clusters"
        if leaf_count < tree.n:
            self.leaf_axis.set_label_text(f"the top {leaf_count} clusters (sizes in parentheses)")
        axes.set_tick_names(self.leaf_axis, names, noun)

    def draw_cut(self, cut: Cut | None, annotate_heights: bool = True) -> None:
        """Draw the whole tree and, for a cut, its line and its cluster badges."""
        height = cut.height if cut else None
        self._draw_links(self.layout.links, cut.k if cut else None)
        if annotate_heights:
            self._annotate_heights(self.layout.links, height)
        if cut is None or height is None:
            return
        draw_line = self.ax.axvline if self.sideways else self.ax.axhline
        draw_line(height, color=TEXT_COLOR, linewidth=1.2, linestyle="--")
        if cut.k <= min(len(self.layout.leaves), MAX_BADGE_COUNT):
            self._draw_badges(cut.nodes, height)

    def draw_step(self, step: int) -> None:
        """Draw the tree after `step`, and highlight that step's link."""
        layout = self.layout
        trace = self.layout.trace
        k = trace.get_cluster_count(step)
        links = layout.get_visible_links(step)
        self._draw_links(links, k)
        self._annotate_heights(links)
        if step and (node := trace.step(step).node) >= layout.links[0]:
            vertices = layout.get_link_vertices(np.array([node]))
            self._draw_paths(vertices, HIGHLIGHT_COLOR, linewidth=self.line_width + 5, zorder=1)
        if trace.top_down:
            unsplit = np.intersect1d(self.tree.get_nodes(k), layout.links)
            wedges = list(self.orient_coordinates(layout.get_wedge_vertices(unsplit)))
            colors = [get_color(self.tree, node) for node in unsplit]
            collection = PolyCollection(wedges, facecolors=colors, alpha=0.55, linewidths=0)
            self.ax.add_collection(collection, autolim=False)

    def draw_classes(self, classes: Classes, color_stems: bool) -> None:
        """Insert a class strip between the leaves and their labels, and color single leaves."""
        ax = self.ax
        layout = self.layout
        width = LANE_WIDTH * len(classes.names)
        points = Affine2D().scale(1 / 72) + ax.figure.dpi_scale_trans
        points += ScaledTranslation(0, 0, ax.transAxes)  # type: ignore[arg-type]
        if self.sideways:
            transform = blended_transform_factory(points, ax.transAxes)
            bounds = (-width - 2, 0, width, 1)
            limits = {"ylim": ax.get_ylim()}
        else:
            transform = blended_transform_factory(ax.transAxes, points)
            bounds = (0, -width - 2, 1, width)
            limits = {"xlim": ax.get_xlim()}
        strip = ax.inset_axes(bounds, transform=transform)
        strip.set(**limits)
        strip.yaxis.tick_right()
        draw_class_strip(strip, layout, classes, self.sideways)
        self.leaf_axis.set_tick_params(pad=width + 5)
        if not len(self.leaf_axis.get_ticklocs()):
            self.leaf_axis.labelpad += width
        if color_stems:
            rows = layout.leaves[layout.leaves < self.tree.n]
            stems = self.orient_coordinates(self._get_stems(rows, layout.y[self.tree.parent[rows]]))
            colors = [classes.styles[index][0] for index in classes.indices[rows]]
            axes.draw_segments(ax, stems, color=colors, linewidth=self.line_width, zorder=3)

    def orient_coordinates(self, xy: ArrayLike) -> np.ndarray:
        """Convert layout coordinates, along the last axis of `xy`, to data coordinates."""
        return np.flip(xy, axis=-1) if self.sideways else np.asarray(xy)

    def _get_stems(self, leaves: np.ndarray, heights: np.ndarray) -> np.ndarray:
        """Return the segments from `leaves` to `heights`."""
        x = self.layout.x[leaves]
        return np.column_stack((x, self.layout.y[leaves], x, heights)).reshape(-1, 2, 2)

    def _draw_paths(self, vertices: np.ndarray, color: str, **style: Any) -> None:
        """Draw polylines as one NaN-separated line, which is far faster than one artist each."""
        separated = np.pad(vertices, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        style = {"linewidth": self.line_width, "solid_joinstyle": "miter", **style}
        self.ax.add_artist(
            Line2D(*self.orient_coordinates(separated.reshape(-1, 2)).T, color=color, **style)
        )

    def _draw_links(self, nodes: np.ndarray, k: int | None) -> None:
        """Draw the links of `nodes`, colored by cluster below the level of `k` clusters."""
        tree = self.tree
        layout = self.layout
        colors = (*PALETTE, TEXT_COLOR)
        color_indices = np.full(2 * tree.n - 1, len(PALETTE))
        if k is not None:
            clusters = tree.get_nodes(k)
            below = slice(tree.n, 2 * tree.n - k)
            row_styles = get_style_indices(tree)[clusters][tree.get_assignments(clusters)]
            color_indices[below] = row_styles[tree.first_member[below]] % len(PALETTE)
        for index in np.unique(color_indices[nodes]):
            vertices = layout.get_link_vertices(nodes[color_indices[nodes] == index])
            self._draw_paths(vertices, colors[index])
        # A truncated cluster directly below the cut has no link to color, so its stem is colored.
        for leaf in layout.leaves[layout.leaves >= tree.n]:
            parent = tree.parent[leaf]
            if color_indices[leaf] != color_indices[parent] and parent in nodes:
                stem = self._get_stems(np.array([leaf]), layout.trace.node_heights[[leaf]])[0]
                color = colors[color_indices[leaf]]
                self.ax.plot(
                    *self.orient_coordinates(stem).T, color=color, linewidth=self.line_width
                )
        if len(inverted := nodes[tree.inverted[nodes - tree.n]]):
            xy = self.orient_coordinates(np.column_stack((layout.x[inverted], layout.y[inverted])))
            self.ax.plot(*xy.T, "x", color=PALETTE[1], zorder=3)

    def _draw_badges(self, nodes: np.ndarray, height: float) -> None:
        """Label the clusters on the cut line. A bare number would resemble an object's label."""
        leaf_count = len(self.layout.leaves)
        x = self.layout.x[nodes]
        scale = (
            self.orient_coordinates(axes.get_axes_size(self.ax))[0] / leaf_count
        )  # points for each leaf
        for prefix, badge_width in (("cluster ", 48), ("#", 22)):
            spacing = (14 if self.sideways else badge_width) / scale
            positions = spread_positions(x, spacing, -0.5, leaf_count - 0.5)
            names = [f"{prefix}{index}" for index in range(len(nodes))]
            if axes.get_axes_size(self.ax)[0] > 160 and abs(positions - x).max() * scale < 12:
                break
        for name, node, position in zip(names, nodes, positions, strict=True):
            box = {"boxstyle": "round,pad=0.25", "fc": "white", "ec": get_color(self.tree, node)}
            xy = self.orient_coordinates((position, height))
            badge = self.ax.text(xy[0], xy[1], name, ha="center", va="center")
            badge.set(bbox=box, size=8, color=TEXT_COLOR, zorder=5)

    def _annotate_heights(self, nodes: np.ndarray, cut_height: float | None = None) -> None:
        """In a small tree, write each link's height where it avoids its parent and the cut line."""
        tree = self.tree
        layout = self.layout
        if tree.n > MAX_ANNOTATED_LEAF_COUNT:
            return
        start, end = self.ax.get_ylim()
        scale = axes.get_axes_size(self.ax)[1] / (end - start)  # points for each unit of height
        for node in nodes:
            x = layout.x[node]
            y = layout.y[node]
            is_inverted = tree.inverted[node - tree.n]
            parent = min(tree.parent[node], 2 * tree.n - 2)
            is_parent_near = (layout.y[parent] - y) * scale < 25
            if self.sideways:
                offset = (3, 5)
                alignment = "left"
            elif is_inverted:
                offset = (3, -4)
                alignment = "left"
            elif cut_height is not None and 0 <= (cut_height - y) * scale < 22:
                offset = (0, -4)
                alignment = "center"
            elif is_parent_near and layout.x[parent] > x:
                offset = (-3, 5)
                alignment = "right"
            else:
                offset = (3, 5)
                alignment = "left"
            text = format_number(y)
            xy = self.orient_coordinates((x, y))
            style: dict[str, Any] = {"ha": alignment, "va": "top" if offset[1] < 0 else "baseline"}
            if is_inverted:
                text = f"{text} (inversion)"
                style["bbox"] = INVERSION_BOX
            axes.annotate_point(self.ax, text, xy, offset, **style)
