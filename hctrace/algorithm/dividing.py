"""The divisive loop, shared by DIANA and bisecting k-means."""

import numpy as np

from hctrace.algorithm.splitters import BisectingKMeans, Diana
from hctrace.algorithm.tree import Tree
from hctrace.data.arrays import make_read_only
from hctrace.data.metrics import Metric, compute_distance_matrix, resolve_metric
from hctrace.data.points import Points
from hctrace.data.table import ProximityTable
from hctrace.data.tolerance import find_first_maximum
from hctrace.errors import InputError
from hctrace.progress import track_progress

SPLIT_METHODS = ("diana", "kmeans")
type Splitter = Diana | BisectingKMeans


def prepare_splitter(
    data: Points | ProximityTable, method: str, metric: Metric | None
) -> tuple[Metric | None, np.ndarray, Splitter]:
    """Return the resolved metric, the distance matrix and the splitter for `method`."""
    metric = resolve_metric(data, metric)
    if method == "kmeans" and metric != "euclidean":
        raise InputError(
            "Bisecting k-means computes centroids, so it needs points and Euclidean distance.",
            [{"method": "diana"}],
        )
    distances = make_read_only(compute_distance_matrix(data, metric))
    splitter = Diana(distances) if method == "diana" else BisectingKMeans(data.values)
    return metric, distances, splitter


def split_all(n: int, splitter: Splitter) -> Tree:
    """Split the highest cluster, or the first of those tied, until only singletons remain."""
    # Both are indexed by each cluster's first member.
    clusters = {0: np.arange(n)}
    cluster_heights = np.full(n, -np.inf)
    cluster_heights[0] = splitter.compute_height(clusters[0])
    splits = []
    heights = []
    for _ in track_progress(range(n - 1), "Splitting"):
        highest = find_first_maximum(cluster_heights)
        heights.append(cluster_heights[highest])
        parts = splitter.split_cluster(clusters[highest])
        for part in parts:
            clusters[part[0]] = part
            cluster_heights[part[0]] = splitter.compute_height(part) if len(part) > 1 else -np.inf
        splits.append(sorted(int(part[0]) for part in parts))

    # In reverse order the splits are merges, which is how a Tree numbers its nodes.
    nodes = list(range(n))
    pairs = []
    for node, (left, right) in enumerate(reversed(splits), start=n):
        pairs.append((nodes[left], nodes[right]))
        nodes[left] = node
    return Tree.from_merges(pairs, np.array(heights[::-1]))
