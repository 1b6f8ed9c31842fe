"""Answers to the assignments, worked from each notebook's data with SciPy or from definitions.

Each `solve_` function takes the constants of the data cell. It returns a right submission, and the
changes that make it partly right, both as values by variable name.
"""

from itertools import combinations

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform


def list_merges(linkage_matrix, labels, convert_height=float):
    names = list(labels)
    merges = []
    for left, right, height, _ in linkage_matrix:
        merges.append(
            (names[int(left)], names[int(right)], round(convert_height(float(height)), 3))
        )
        names.append(names[int(left)] + names[int(right)])
    return merges


def format_partition(linkage_matrix, labels, threshold, criterion="distance"):
    assignments = hierarchy.fcluster(linkage_matrix, threshold, criterion)
    clusters = (np.array(labels)[assignments == number] for number in set(assignments))
    return " | ".join(map("".join, clusters))


def merge_until(k, labels, measure):
    """Return the merges and the clusters, where `measure` takes two strings of labels."""
    clusters = list(labels)
    merges = []
    while len(clusters) > k:
        left, right = min(combinations(clusters, 2), key=lambda pair: measure(*pair))
        merges.append((left, right, round(float(measure(left, right)), 2)))
        clusters = [name for name in clusters if name not in (left, right)] + [left + right]
    return merges, clusters


def solve_two_linkages(data):
    labels = data.LABELS
    distances = squareform(np.asarray(data.TABLE))
    single = hierarchy.linkage(distances, "single")
    complete = hierarchy.linkage(distances, "complete")
    right = {
        "single_merges": list_merges(single, labels),
        "complete_merges": list_merges(complete, labels),
        "single_clusters": format_partition(single, labels, data.CUT_HEIGHT),
        "complete_clusters": format_partition(complete, labels, data.CUT_HEIGHT),
        "leaf_order": "DAFCEB",  # ((D, A), (F, (C, (E, B))))
    }
    *first_merges, (left_name, right_name, height) = right["single_merges"]
    return right, {
        "single_merges": [*first_merges, (left_name, right_name, height + 0.5)],
        "complete_clusters": right["single_clusters"],
        "leaf_order": "DAFECB",  # C separates E from B
    }


def solve_similarities(data):
    labels = data.LABELS
    distances = squareform(1 - np.asarray(data.TABLE))
    single, complete, average = (
        hierarchy.linkage(distances, method) for method in ("single", "complete", "average")
    )
    right = {
        "single_merges": list_merges(single, labels, lambda height: 1 - height),
        "complete_merges": list_merges(complete, labels, lambda height: 1 - height),
        "complete_clusters": format_partition(complete, labels, 1 - data.CUT_SIMILARITY),
        "last_similarity": round(1 - float(average[-1, 2]), 3),
    }
    return right, {
        "complete_merges": right["single_merges"],
        "complete_clusters": format_partition(single, labels, 3, "maxclust"),
    }


def solve_upgma(data):
    labels = data.LABELS
    tree = hierarchy.linkage(squareform(np.asarray(data.TABLE)), "average")
    merges = list_merges(tree, labels, lambda height: height / 2)
    heights = {left + right: height for left, right, height in merges}
    lengths = {
        child: height - heights.get(child, 0) for *children, height in merges for child in children
    }
    indices = tuple(map(labels.index, data.PAIR))
    right = {
        "upgma_merges": merges,
        "branch_lengths": lengths,
        "path_length": float(squareform(hierarchy.cophenet(tree))[indices]),
    }
    return right, {
        "upgma_merges": list_merges(tree, labels),
        "branch_lengths": lengths | heights,
        "path_length": float(np.asarray(data.TABLE)[indices]),
    }


def solve_centroid_clustroid_diameter(data):
    labels = data.LABELS
    points = dict(zip(labels, np.array(data.COORDINATES), strict=True))

    def measure_points(a, b):
        return np.linalg.norm(points[a] - points[b])

    def measure_diameter(left, right):
        return max(measure_points(a, b) for a, b in combinations(left + right, 2))

    def find_clustroid(cluster):
        return min(sorted(cluster), key=lambda a: sum(measure_points(a, b) for b in cluster))

    def measure_clustroids(left, right):
        return measure_points(find_clustroid(left), find_clustroid(right))

    centroid = hierarchy.linkage(data.COORDINATES, "centroid")[: len(labels) - data.K]
    clustroid_merges, clusters = merge_until(data.K, labels, measure_clustroids)
    right = {
        "centroid_merges": list_merges(centroid, labels, lambda height: round(height, 2)),
        "diameter_merges": merge_until(data.K, labels, measure_diameter)[0],
        "clustroid_clusters": clusters,
        "clustroid_height": clustroid_merges[-1][2],
    }
    return right, {
        "centroid_merges": right["centroid_merges"][:2],
        "clustroid_clusters": "ABG | CF | DE",  # the clusters by diameter
    }


def solve_jaccard(data):
    labels = data.LABELS
    birds = sorted(set.union(*data.SETS.values()))
    distances = pdist([[bird in seen for bird in birds] for seen in data.SETS.values()], "jaccard")
    tree = hierarchy.linkage(distances, "average")
    pairs = list(map("".join, combinations(labels, 2)))
    right = {
        "pair_distances": dict(zip(pairs, distances.round(3).tolist(), strict=True)),
        "average_merges": list_merges(tree, labels),
        "average_clusters": format_partition(tree, labels, data.K, "maxclust"),
    }
    *first_merges, (left_name, right_name, _) = right["average_merges"]
    return right, {
        "pair_distances": dict(zip(pairs, (1 - distances).round(3).tolist(), strict=True)),
        "average_merges": [*first_merges, (left_name, right_name, "two thirds")],
    }
