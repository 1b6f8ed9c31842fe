"""The two divisive methods. Each gives a cluster's height, and splits a cluster in rounds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hctrace.data.tolerance import TOLERANCE, find_first_maximum, get_tie_threshold

# A running sum that subtraction has reduced below this fraction of its value is recomputed,
# because cancellation has amplified its rounding error.
RECOMPUTE_FRACTION = 1e-3


class SplinterRound(NamedTuple):
    """One round of DIANA. The arrays have an entry for each object still in the old group."""

    objects: np.ndarray  # row indices
    to_old_group: np.ndarray  # mean distance to the rest of the old group
    to_splinter: np.ndarray  # mean distance to the splinter group; 0 in the first round
    mover: int | None  # the row index of the object that moves, or None if the split is complete


def iterate_splinter_rounds(
    distances: np.ndarray, members: np.ndarray, totals: np.ndarray
) -> Iterator[SplinterRound]:
    """Move the object with the highest score to the splinter group, while a score is positive.

    The score is `to_old_group - to_splinter`. `totals` has each member's sum of distances.
    """
    old_group = members
    old_sums = totals
    splinter_sums = np.zeros(len(members))
    recompute_below = RECOMPUTE_FRACTION * totals
    for splinter_size in range(len(members) - 1):
        to_old_group = old_sums / (len(old_group) - 1)
        to_splinter = splinter_sums / max(1, splinter_size)
        scores = to_old_group - to_splinter
        best_score = scores.max()
        tolerance = TOLERANCE * to_old_group.max()
        if splinter_size and best_score <= tolerance:
            yield SplinterRound(old_group, to_old_group, to_splinter, None)
            return
        mover = int(old_group[np.argmax(scores >= best_score - tolerance)])
        yield SplinterRound(old_group, to_old_group, to_splinter, mover)
        remains = old_group != mover
        old_group = old_group[remains]
        recompute_below = recompute_below[remains]
        to_mover = distances[mover].take(old_group)
        old_sums = old_sums[remains] - to_mover
        splinter_sums = splinter_sums[remains] + to_mover
        for index in (old_sums < recompute_below).nonzero()[0]:
            old_sums[index] = distances[old_group[index]].take(old_group).sum()
            recompute_below[index] = RECOMPUTE_FRACTION * old_sums[index]


class Diana:
    """Divisive analysis: a cluster's height is its diameter. The arrays are indexed by object."""

    def __init__(self, distances: np.ndarray) -> None:
        self.distances = distances
        self.totals = distances.sum(axis=1)  # summed distance to the rest of the object's cluster
        self.last_recomputed = self.totals.copy()
        # An upper bound on the distance to the farthest member, since clusters only shrink.
        self.upper_bounds = distances.max(axis=1)

    def compute_height(self, members: np.ndarray) -> float:
        """Return the diameter, reading only the rows whose upper bound could exceed it."""
        bounds = self.upper_bounds[members]
        diameter = 0.0
        while bounds[index := bounds.argmax()] > diameter:
            bounds[index] = self.distances[members[index]].take(members).max()
            diameter = max(diameter, bounds[index])
        self.upper_bounds[members] = bounds
        return float(diameter)

    def split_cluster(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the splinter group and the remainder, and update `totals` for both."""
        rounds = iterate_splinter_rounds(self.distances, members, self.totals[members])
        splinter = np.sort([mover for *_, mover in rounds if mover is not None])
        remainder = np.setdiff1d(members, splinter, assume_unique=True)
        for mover in splinter:
            self.totals[remainder] -= self.distances[mover].take(remainder)
        is_imprecise = self.totals[remainder] < RECOMPUTE_FRACTION * self.last_recomputed[remainder]
        for rows, group in ((splinter, splinter), (remainder[is_imprecise], remainder)):
            for row in rows:
                self.totals[row] = self.last_recomputed[row] = self.distances[row].take(group).sum()
        return splinter, remainder


class MeansRound(NamedTuple):
    """One round of 2-means."""

    centroids: np.ndarray  # two rows
    distances: np.ndarray  # from each member to each centroid
    in_second: np.ndarray  # for each member, whether it is assigned to the second centroid
    moves: np.ndarray  # for each member, whether its assignment changed in this round


def iterate_means_rounds(points: np.ndarray) -> Iterator[MeansRound]:
    """Split along the first principal axis, then reassign to the nearer centroid until stable."""
    mean = points.mean(axis=0)
    centered = points - mean
    _, singular_values, axes = np.linalg.svd(centered, full_matrices=False)
    # If several axes tie, as in a square, use the direction of the outermost point in their span.
    scores = centered @ axes[get_tie_threshold(singular_values) >= singular_values[0]].T
    projections = scores @ scores[find_first_maximum(np.linalg.norm(scores, axis=1))]
    in_second = projections > TOLERANCE * projections.max()
    if in_second.all() or not in_second.any():  # all points are equal
        in_second = np.arange(len(points)) == 0
    while True:
        centroids = np.array([centered[~in_second].mean(axis=0), centered[in_second].mean(axis=0)])
        distances = np.linalg.norm(centered[:, None] - centroids, axis=2)
        distances[distances < 1e-14 * distances.max()] = 0  # rounding error
        to_own, to_other = np.where(in_second, distances.T[::-1], distances.T)
        moves = (to_own > get_tie_threshold(to_other)) & (points != points[0]).any()
        in_second = in_second ^ moves
        yield MeansRound(centroids + mean, distances, in_second, moves)
        if not moves.any():
            return


def compute_sum_of_squares(points: np.ndarray) -> float:
    """Return the sum of the squared distances from the points to their centroid."""
    shifted = points - points[0]  # so that equal points give exactly 0
    return float(np.square(shifted - shifted.mean(axis=0)).sum())


class BisectingKMeans:
    """Repeated 2-means: a cluster's height is its sum of squares."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = points

    def compute_height(self, members: np.ndarray) -> float:
        """Return the sum of squares."""
        return compute_sum_of_squares(self.points[members])

    def split_cluster(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the two clusters to which 2-means converges."""
        *_, last_round = iterate_means_rounds(self.points[members])
        return members[~last_round.in_second], members[last_round.in_second]
