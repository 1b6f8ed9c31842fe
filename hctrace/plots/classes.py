"""Known classes of the objects, from the `color_by` argument."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
lazy from scipy.optimize import linear_sum_assignment

from hctrace.algorithm.tree import Tree
from hctrace.data.points import Points
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError
from hctrace.layout.dendrogram import DendrogramLayout
from hctrace.plots.axes import escape_label
from hctrace.validation import validate_choice
from hctrace.views.colors import MARKERS, PALETTE, SINGLETON_COLOR, get_color, get_marker
from hctrace.views.series import align_series

MAX_CLASS_COUNT = 24
CLASS_COLORS = (*PALETTE, "#882255", "#999933", "#332288", "#44AA99")
LANE_COLOR = "#DEDEDE"  # a lighter gray would merge with white in a 256-color PNG
LANE_WIDTH = 9  # points for each class in a strip


class Classes(NamedTuple):
    """A class index for each object, and a name and a (color, marker) style for each class."""

    title: str
    indices: np.ndarray
    names: list[str]
    styles: list[tuple[str, str]]

    def format_sizes(self) -> list[str]:
        """Return `name (size)` for each class."""
        sizes = np.bincount(self.indices)
        return [f"{name} ({size:,})" for name, size in zip(self.names, sizes, strict=True)]


def resolve_classes(
    data: Points | ProximityTable, color_by: str | ArrayLike, tree: Tree | None, k: int | None
) -> Classes:
    """Read `color_by`, and give classes the styles of matching clusters among the top `k`."""
    title = "class"
    if isinstance(color_by, str):
        columns = getattr(data, "left_out", {})
        if not columns:
            raise InputError(
                f'color_by="{color_by}" must name a left-out column, but the data have none. '
                "Pass one class for each object."
            )
        is_exact = color_by in columns
        title = color_by if is_exact else validate_choice(color_by, columns, "left-out column")
        color_by = columns[title]
    values = np.asarray(align_series(color_by, data, "color_by"))
    if values.shape != (len(data),):
        raise InputError(
            f"color_by must have one class for each of the {len(data):,} objects, "
            f"got shape {values.shape}."
        )
    is_numeric = values.dtype.kind in "iubf"
    values = values if is_numeric else np.array([str(value) for value in values])
    unique_values, first_rows, indices = np.unique(values, return_index=True, return_inverse=True)
    if len(unique_values) > MAX_CLASS_COUNT:
        raise InputError(
            f"color_by has {len(unique_values):,} classes, but the limit is {MAX_CLASS_COUNT}."
        )
    if not is_numeric:  # text classes are listed in order of first appearance
        order = np.argsort(first_rows)
        unique_values = unique_values[order]
        indices = np.argsort(order)[indices]
    names = [str(value).removesuffix(".0") if is_numeric else str(value) for value in unique_values]
    styles = _match_cluster_styles(tree, k, indices) if tree else {}
    if is_numeric and "-1" in names:  # scikit-learn's label for noise
        styles[names.index("-1")] = (SINGLETON_COLOR, ".")
        names[names.index("-1")] = "noise"
    # The colors of the clusters are reserved, so that an unmatched class does not resemble one.
    reserved = [get_color(tree, node) for node in tree.get_nodes(k)] if tree and k else []
    colors = sorted(CLASS_COLORS, key=reserved.__contains__)
    unmatched = [index for index in range(len(names)) if index not in styles]
    for rank, index in enumerate(unmatched):
        styles[index] = (colors[rank % len(colors)], MARKERS[rank % len(MARKERS)])
    return Classes(title, indices, names, [styles[index] for index in range(len(names))])


def _match_cluster_styles(
    tree: Tree, k: int | None, indices: np.ndarray
) -> dict[int, tuple[str, str]]:
    """Pair classes with clusters by maximum overlap. Without `k`, only an exact match counts."""
    class_count = indices.max() + 1
    nodes = tree.get_nodes(k or class_count)
    overlaps = np.zeros((class_count, len(nodes)))
    np.add.at(overlaps, (indices, tree.get_assignments(nodes)), 1)
    if k is None and np.count_nonzero(overlaps) > class_count:
        return {}
    return {
        index: (get_color(tree, nodes[cluster]), get_marker(tree, nodes[cluster]))
        for index, cluster in zip(*linear_sum_assignment(overlaps, maximize=True), strict=True)
        if overlaps[index, cluster] and (k is None or nodes[cluster] >= tree.n)
    }


def draw_class_strip(ax: Axes, layout: DendrogramLayout, classes: Classes, sideways: bool) -> None:
    """Draw one named lane for each class, filled at each leaf by the class's share of that leaf."""
    tree = layout.trace.tree
    class_count = len(classes.names)
    shares = np.zeros((class_count, len(layout.leaves)))
    np.add.at(shares, (classes.indices, tree.get_assignments(layout.leaves)), 1)
    shares /= tree.size[layout.leaves]
    edges = np.repeat(np.arange(len(layout.leaves) + 1) - 0.5, 2)[1:-1]
    fill_lane = ax.fill_betweenx if sideways else ax.fill_between
    for lane, (color, _) in enumerate(classes.styles):
        base = lane + 0.44
        fill_lane(edges[[0, -1]], base, base - 0.88, color=LANE_COLOR, linewidth=0)
        fill_lane(edges, base, base - 0.88 * np.repeat(shares[lane], 2), color=color, linewidth=0)
    leaf_axis, lane_axis = (ax.yaxis, ax.xaxis) if sideways else (ax.xaxis, ax.yaxis)
    names = [escape_label(name) for name in classes.names]
    lane_axis.set_ticks(range(class_count), names, fontsize=7.5, rotation=90 if sideways else 0)
    leaf_axis.set_ticks([])
    limits = (-0.5, class_count - 0.5)
    ax.set(**({"xlim": limits} if sideways else {"ylim": limits[::-1]}), frame_on=False)
    ax.tick_params(length=0)
