"""Label positions that avoid collisions. Lengths are in screen units: pixels or points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hctrace.formatting.names import truncate_label
from hctrace.layout.hulls import DIRECTIONS

MAX_LABELED_POINT_COUNT = 26
MAX_LABEL_LENGTH = 28
CHARACTER_WIDTH = 0.62  # estimate, as a fraction of the font size
# In order of preference: vertical, horizontal, diagonal, then the directions between those.
CANDIDATE_DIRECTIONS = DIRECTIONS[[18, 54, 0, 36, 9, 27, 45, 63, 4, 32, 40, 68, 14, 22, 50, 58]]
LEADER_LENGTHS = (0, 1.2, 2.4, 3.6, 5, 6.5)  # in font sizes


class Label(NamedTuple):
    """The name of one point, or of several coincident points."""

    text: str
    rows: list[int]
    offset: np.ndarray  # from the point to the center of the text
    has_leader: bool  # whether a line must connect the text to the point
    leader_end: np.ndarray  # from the point to the edge of the text


def can_label_inside(xy: np.ndarray, names: Sequence[str], marker_diameter: float) -> bool:
    """Return whether every name fits inside a marker that overlaps no other marker."""
    if len(xy) > MAX_LABELED_POINT_COUNT or max(map(len, names)) > 2:
        return False
    distances = np.linalg.norm(xy[:, None] - xy, axis=2)[np.triu_indices(len(xy), 1)]
    return bool((distances > marker_diameter).all())


def compute_point_labels(
    xy: np.ndarray, names: Sequence[str], font_size: float, marker_radius: float, bounds: np.ndarray
) -> list[Label]:
    """Position each name clear of all markers and other names, and omit it if that is impossible.

    `bounds` is [[x_min, y_min], [x_max, y_max]].
    """
    if len(xy) > MAX_LABELED_POINT_COUNT:
        return []
    points, point_indices = np.unique(xy, axis=0, return_inverse=True)
    # Obstacles are boxes, given by their centers and half sizes.
    centers = points
    half_sizes = np.full(points.shape, float(marker_radius))
    directions = np.tile(CANDIDATE_DIRECTIONS, (len(LEADER_LENGTHS), 1))
    leaders = np.repeat(LEADER_LENGTHS, len(CANDIDATE_DIRECTIONS)) * font_size
    density = (np.linalg.norm(points[:, None] - points, axis=2) < 4 * font_size).sum(axis=1)
    labels: list[Label] = []
    for index in np.argsort(-density, kind="stable"):
        rows = np.flatnonzero(point_indices == index).tolist()
        text = truncate_label(", ".join(names[row] for row in rows), MAX_LABEL_LENGTH)
        half_size = _get_half_size(text, font_size)
        adjacent = directions / abs(directions).max(axis=1, keepdims=True)
        offsets = adjacent * (half_size + marker_radius + 1) + directions * leaders[:, None]
        candidates = points[index] + offsets
        gaps = (abs(candidates[:, None] - centers) - half_size - half_sizes).max(axis=2)
        is_inside = (candidates - half_size >= bounds[0]) & (candidates + half_size <= bounds[1])
        # Without a leader line, a name is read as that of the point nearest to it.
        is_unambiguous = (gaps[:, : len(points)] < 0.3 * font_size).sum(axis=1) <= 1
        is_valid = (gaps >= 0).all(axis=1) & is_inside.all(axis=1)
        is_valid &= is_unambiguous | (leaders > 0)
        leader_ends = np.clip(0, offsets - half_size, offsets + half_size)
        samples = points[index] + np.linspace(0, 1, 10)[1:, None, None] * leader_ends
        for label in labels:
            distances = abs(samples - xy[label.rows[0]] - label.offset)
            is_valid &= (distances > _get_half_size(label.text, font_size)).any(axis=2).all(axis=0)
        if not is_valid.any():
            continue
        best = is_valid.argmax()
        labels.append(Label(text, rows, offsets[best], bool(leaders[best]), leader_ends[best]))
        centers = np.vstack((centers, candidates[best], samples[:, best]))
        half_sizes = np.vstack((half_sizes, half_size, np.zeros_like(samples[:, best])))
    return labels


def _get_half_size(text: str, font_size: float) -> np.ndarray:
    """Estimate half the width and half the height of `text`."""
    return np.array([CHARACTER_WIDTH * len(text), 1.1]) * font_size / 2


def spread_positions(positions: np.ndarray, spacing: float, low: float, high: float) -> np.ndarray:
    """Shift the centers of items of width `spacing` until they are disjoint and in [low, high]."""
    order = np.argsort(positions)
    shifts = spacing * np.arange(len(positions))
    unshifted = np.maximum.accumulate(positions[order] - shifts)
    unshifted = np.clip(unshifted, low + spacing / 2, high - spacing * (len(positions) - 0.5))
    return np.asarray((unshifted + shifts)[np.argsort(order)])
