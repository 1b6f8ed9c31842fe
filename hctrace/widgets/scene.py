"""A trace's scatter plot and dendrogram, as data that the viewer draws."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hctrace.formatting.names import truncate_label
from hctrace.formatting.numbers import format_number
from hctrace.formatting.triangles import MAX_FULL_TABLE_SIZE
from hctrace.layout.dendrogram import compute_height_limits
from hctrace.layout.hulls import compute_node_hulls
from hctrace.layout.labels import MAX_LABELED_POINT_COUNT
from hctrace.layout.linkage_geometry import can_draw_linkage, compute_linkage_geometry
from hctrace.layout.projection import project_data
from hctrace.trace import MergeTrace, Trace
from hctrace.views.colors import MARKERS, PALETTE, SINGLETON_COLOR, get_style_indices
from hctrace.views.titles import get_height_name, get_method_name

type Json = dict[str, Any]

SCENE_SIZE = 1000  # the longer side of the scatter plot, in scene units
MAX_LEAF_LABEL_LENGTH = 12
CAPTIONS = frozendict(
    centroid="The distance between the centroids (★)",
    median="The distance between the centers (★)",
    ward="Spread around each centroid (★); dashed, merged",
)


class Picture:
    """The coordinates of one trace. `bounds` fixes the scatter plot's two corners."""

    def __init__(self, trace: Trace, title: str = "", bounds: np.ndarray | None = None) -> None:
        self.trace = trace
        self.title = title or get_method_name(trace)
        self.projection = project_data(trace.data)
        self.leaf_order: str | Sequence[str] = "earliest"
        self.has_fixed_bounds = bounds is not None
        xy = self.projection.xy
        self.origin, corner = (xy.min(axis=0), xy.max(axis=0)) if bounds is None else bounds
        self.unit = float((corner - self.origin).max() or 1) / SCENE_SIZE
        self.extent = np.maximum((corner - self.origin) / self.unit, 1)
        self.xy = (xy - self.origin) / self.unit

    def serialize(self, is_whole: bool = False, has_growing_axis: bool = False) -> Json:
        """Return the Picture of scene.d.ts. If `is_whole`, every link is drawn at every step.

        The height axis of a small trace is fixed, unless it `has_growing_axis`.
        """
        trace = self.trace
        tree = trace.tree
        merges = range(tree.n, 2 * tree.n - 1)
        styles = get_style_indices(tree)[tree.n :]
        heights = trace.node_heights.tolist()
        is_axis_fixed = is_whole or (tree.n <= MAX_FULL_TABLE_SIZE and not has_growing_axis)
        return {
            "title": self.title,
            "isWhole": is_whole,
            "isTopDown": trace.top_down and not is_whole,
            "children": [[]] * tree.n + tree.children.tolist(),
            "sizes": tree.size.tolist(),
            "firstMembers": tree.first_member.tolist(),
            "names": [*map(truncate_label, trace.labels), *map(trace.get_name, merges)],
            "labels": [truncate_label(label, MAX_LEAF_LABEL_LENGTH) for label in trace.labels],
            "colors": [SINGLETON_COLOR] * tree.n + np.take(PALETTE, styles, mode="wrap").tolist(),
            "markers": [MARKERS[0]] * tree.n + np.take(MARKERS, styles, mode="wrap").tolist(),
            "leafOrder": tree.leaf_order.tolist(),
            "heights": heights,
            "heightLabels": [format_number(height) for height in heights],
            "heightName": get_height_name(trace),
            "limits": self._compute_height_limits(is_axis_fixed),
            "points": self.xy.round(2).tolist(),
            "hulls": self._format_hulls(),
            "origin": self.origin.tolist(),
            "unit": self.unit,
            "extent": self.extent.tolist(),
            "xLabel": truncate_label(self.projection.x_label),
            "yLabel": truncate_label(self.projection.y_label, 26),
            "caption": self.projection.caption,
            "hasPointLabels": tree.n <= MAX_LABELED_POINT_COUNT,
            "hasFixedBounds": self.has_fixed_bounds,
        }

    def draw_linkage(self, first: int, second: int) -> Json | None:
        """Return the drawing of what the linkage measures between two nodes, if it has one."""
        trace = self.trace
        if max(first, second) < trace.tree.n:
            pair = sorted((first, second))
            names = " and ".join(truncate_label(trace.labels[row], 20) for row in pair)
            caption = f"The {'similarity' if trace.is_similarity else 'distance'} between {names}"
            return draw_segments({"measured": self.xy[None, pair]}, caption)
        if not isinstance(trace, MergeTrace) or not can_draw_linkage(trace.linkage, trace.metric):
            return None
        geometry = compute_linkage_geometry(trace, first, second, self.xy, trace.linkage)
        caption = CAPTIONS.get(trace.method) or "T" + geometry.description.removeprefix("t")
        return draw_segments(geometry.segments, caption)

    def _compute_height_limits(self, is_axis_fixed: bool) -> list[float]:
        limits = compute_height_limits(self.trace, self.trace.node_heights)
        if is_axis_fixed:
            return [float(limits[-1])]
        if self.trace.top_down and self.trace.tree.n > MAX_FULL_TABLE_SIZE:
            # Zoom in on the low splits, then show the whole tree at the last step.
            heights = self.trace.heights[:-1]
            zoomed = np.maximum(5 * heights, limits[0] / 20).clip(max=limits[0])
            limits = np.array([limits[0], *zoomed, limits[0]])
        return list(limits.tolist())

    def _format_hulls(self) -> dict[int, str]:
        """Return the path data of each node that is large enough to outline."""
        tree = self.trace.tree
        vertices = [f"{x},{y}" for x, y in self.xy.round().astype(int).tolist()]
        hulls = compute_node_hulls(tree, self.xy, min_size=max(2, tree.n // 200 + 1))
        return {
            node: f"M{' '.join(vertices[row] for row in [*rows, rows[0]])}Z"
            for node, rows in hulls.items()
        }


def draw_segments[Role: str](segments: Mapping[Role, np.ndarray], caption: str) -> Json:
    """Return one SVG path for each role's (m, 2, 2) segments, and the centers of the spokes."""
    paths = ""
    centers = []
    for role, lines in segments.items():
        ends = lines.reshape(-1, 4).round().astype(int).tolist()
        data = "".join(f"M{x1},{y1} {x2},{y2}" for x1, y1, x2, y2 in ends)
        density = "dense" if len(lines) > 20 else "sparse"
        paths += f'<path class="segments {role} {density}" d="{data}"/>'
        if role in ("first", "second", "merged") and len(lines) > 1:
            centers.append(ends[0][:2])
    return {"paths": paths, "centers": centers, "caption": caption}
