"""The line segments that a linkage measures between two clusters."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from hctrace.algorithm.linkages import Linkage
from hctrace.data.points import Points
from hctrace.data.table import ProximityTable
from hctrace.formatting.names import truncate_label
from hctrace.formatting.numbers import format_count, format_number
from hctrace.trace import Trace

MAX_SEGMENT_COUNT = 200
MAX_SPOKE_COUNT = MAX_SEGMENT_COUNT // 2  # for each of two clusters
PAIR_ADJECTIVES = {"single": ("nearest", "most similar"), "complete": ("farthest", "least similar")}

# "first", "second" and "merged" are spokes from that cluster's center to its members.
type Role = Literal["measured", "pairs", "first", "second", "merged"]


class Members(NamedTuple):
    """The row indices of a cluster, and each row's weight in a mean. The weights sum to 1."""

    rows: np.ndarray
    weights: np.ndarray


class LinkageGeometry(NamedTuple):
    """What a linkage measures. Each array of segments has shape (m, 2, 2)."""

    value: float  # a distance or similarity; for Ward linkage, the increase in the sum of squares
    description: str
    segments: dict[Role, np.ndarray]
    pair_weights: np.ndarray | None = None  # one for each of segments["pairs"], with mean 1


def compute_linkage_geometry(
    trace: Trace, first: int, second: int, xy: np.ndarray, linkage: Linkage
) -> LinkageGeometry:
    """Measure `linkage` between two disjoint nodes. `xy` has each object's drawn position."""
    tree = trace.tree
    clusters = []
    for node in (first, second):
        rows = tree.get_members(node)
        clusters.append(weight_members(rows, tree.depth[rows] - tree.depth[node], linkage))
    return measure_linkage(trace.data, clusters, xy, linkage, trace.get_distances)


def measure_linkage(
    data: Points | ProximityTable,
    clusters: list[Members],
    xy: np.ndarray,
    linkage: Linkage,
    get_distances: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> LinkageGeometry:
    """Measure `linkage` between two clusters of `data`, which need not be nodes of a tree."""
    a, b = clusters
    if linkage.squared:
        return _measure_centers(data.values, a, b, xy, linkage)
    if linkage.is_similarity:
        block = data.values[np.ix_(a.rows, b.rows)]
    else:
        block = get_distances(a.rows, b.rows)
    if linkage.basis != "mean":
        index = block.argmin() if linkage.basis == "min" else block.argmax()
        i, j = np.unravel_index(index, block.shape)
        pair = [a.rows[i], b.rows[j]]
        adjective = PAIR_ADJECTIVES[linkage.name][linkage.is_similarity]
        names = " and ".join(truncate_label(data.labels[row], 24) for row in pair)
        description = f"the {adjective} pair, {names}"
        return LinkageGeometry(float(block[i, j]), description, {"measured": xy[None, pair]})
    count = min(block.size, MAX_SEGMENT_COUNT)
    sample = np.random.default_rng(0).choice(block.size, count, replace=False)
    indices_a, indices_b = np.unravel_index(sample, block.shape)
    weights = a.weights[indices_a] * b.weights[indices_b]
    mean_name = "weighted mean" if linkage.equal_halves else "mean"
    description = f"the {mean_name} over {format_count(block.size, 'pair')}"
    if count < block.size:
        description += f" ({count} drawn)"
    segments = xy[np.column_stack((a.rows[indices_a], b.rows[indices_b]))]
    value = float(a.weights @ block @ b.weights)
    return LinkageGeometry(value, description, {"pairs": segments}, weights / (weights.mean() or 1))


def can_draw_linkage(linkage: Linkage, metric: object) -> bool:
    """Return False for a user's function, and for centers, which only Euclidean points have."""
    return not linkage.function and (not linkage.squared or metric == "euclidean")


def weight_members(rows: np.ndarray, depths: np.ndarray, linkage: Linkage) -> Members:
    """Weight `rows` equally or, for weighted and median linkage, halve a weight at each merge."""
    return Members(rows, 0.5**depths if linkage.equal_halves else np.full(len(rows), 1 / len(rows)))


def _measure_centers(
    values: np.ndarray, a: Members, b: Members, xy: np.ndarray, linkage: Linkage
) -> LinkageGeometry:
    """Measure centroid, median or Ward linkage from the coordinates in `values`."""
    origin = values[a.rows[0]]  # subtracting it makes the distance of equal points exactly 0
    difference = a.weights @ (values[a.rows] - origin) - b.weights @ (values[b.rows] - origin)
    distance = float(np.linalg.norm(difference))
    centers = np.array([a.weights @ xy[a.rows], b.weights @ xy[b.rows]])
    segments: dict[Role, np.ndarray] = {
        "first": compute_spokes(centers[0], xy[a.rows]),
        "second": compute_spokes(centers[1], xy[b.rows]),
    }
    if linkage.name != "ward":
        segments["measured"] = centers[None]
        center_name = "centers" if linkage.equal_halves else "centroids"
        return LinkageGeometry(distance, f"between the {center_name} (★)", segments)
    merged = np.concatenate((a.rows, b.rows))
    segments["merged"] = compute_spokes(xy[merged].mean(axis=0), xy[merged])
    sums = [
        (values[rows] - origin).var(axis=0).sum() * len(rows) for rows in (merged, a.rows, b.rows)
    ]
    # This equals the difference of the three sums, without its cancellation error.
    increase = len(a.rows) * len(b.rows) / len(merged) * distance**2
    description = "increase = {} (dashed) − {} − {}".format(*map(format_number, sums))
    return LinkageGeometry(increase, description, segments)


def compute_spokes(center: np.ndarray, xy: np.ndarray) -> np.ndarray:
    """Return segments from `center` to an even sample of the rows of `xy`."""
    stride = 1 + max(len(xy) - 1, 0) // MAX_SPOKE_COUNT
    return np.stack(np.broadcast_arrays(center, xy[::stride]), axis=1)


def find_spanning_edges(trace: Trace) -> np.ndarray:
    """Return the nearest pair of rows of each merge, which is a minimum spanning tree's edge."""
    tree = trace.tree
    edges = []
    for children in tree.children:
        members = (tree.leaf_order[tree.start[child] :][: tree.size[child]] for child in children)
        smaller, larger = sorted(members, key=len)
        row, column = divmod(int(trace.get_distances(smaller, larger).argmin()), len(larger))
        edges.append((smaller[row], larger[column]))
    return np.array(edges)
