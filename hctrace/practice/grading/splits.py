"""Grades the steps of a DIANA answer, each on the clusters that the student's steps left."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from itertools import combinations
from statistics import fmean

from hctrace.algorithm.records import Cluster
from hctrace.clustering import divide
from hctrace.data.table import DistanceTable
from hctrace.formatting.blocks import Paragraph
from hctrace.practice.grading.marks import Marks, MarkScheme, diagnose_number, format_clusters
from hctrace.practice.grading.report import Mistake
from hctrace.practice.grading.rules import Distances
from hctrace.trace import Split
from hctrace.views.splits import build_split_blocks, describe_split_choice

type Parts = tuple[Cluster, Cluster]

MAX_GROUP_COUNT = 2000  # bounds the search: n equidistant objects allow 2ⁿ splinter groups
DIAMETER_RULE = "The diameter is the largest distance inside the cluster that is being split."
SPLINTER_RULE = (
    "The seed is the object with the greatest mean distance to the rest of its cluster. An object "
    "moves to the splinter group if its mean distance to the others in the old group exceeds its "
    "mean distance to the splinter group. Move the object with the greatest difference, and repeat."
)


def compute_diameter(distances: Distances, cluster: Cluster) -> float:
    """Return the largest distance between two members of `cluster`."""
    return max((distances[a][b] for a, b in combinations(cluster, 2)), default=0.0)


def compute_scores(
    distances: Distances, cluster: Cluster, splinter: Collection[str]
) -> dict[str, float]:
    """Return each remaining object's mean distance to the rest, minus that to `splinter`."""
    rest = [label for label in cluster if label not in splinter]
    return {
        label: sum(distances[label][other] for other in rest) / (len(rest) - 1)
        - sum(distances[label][other] for other in splinter) / max(len(splinter), 1)
        for label in (rest if len(rest) > 1 else ())
    }


def compute_wrong_heights(distances: Distances, left: Cluster, right: Cluster) -> dict[str, float]:
    """Return the quantities that students give in place of the diameter, by description."""
    between = [distances[a][b] for a in left for b in right]
    diameters = [compute_diameter(distances, part) for part in (left, right)]
    scores = compute_scores(distances, left + right, ())
    return {
        "the smallest distance between the two parts": min(between),
        "the mean distance between the two parts": fmean(between),
        "the seed's mean distance to the rest": max(scores.values()),
        "the diameter of one of the parts": max(diameters),
    }


def grade_splits(scheme: MarkScheme, distances: Distances, clusters: list[Cluster]) -> Marks:
    """Mark the steps, which start from `clusters`."""
    mistakes = []
    overlooked: set[Cluster] = set()
    for number, step in scheme.steps.items():
        costs = {c: -compute_diameter(distances, c) for c in clusters if len(c) > 1}
        named = [c for c in costs if step.has_pair and sorted(c) == sorted(step.left + step.right)]
        cluster = named[0] if named else min(costs, key=costs.__getitem__)
        split = _split_cluster(distances, cluster)
        # The right split replaces one that is absent, so that later steps can count.
        parts = step[:2] if named else (split.left, split.right)
        can_split = partial(_can_split, distances, cluster, parts, scheme.precision.tolerance)
        if step.has_pair and not named:
            claim = f"{format_clusters(step[:2])} do not make up a cluster that is left to split: "
            claim += f"{format_clusters(costs, ', ')}."
            mistakes.append(Mistake(number, "not-a-cluster", claim, part="name"))
        if widest := scheme.find_better_choices(costs, cluster, overlooked):
            overlooked.update(widest)
            claim = f"{format_clusters([cluster])} does not have the greatest diameter."
            splits = _split_cluster(distances, widest[0]), split
            correction = " ".join(map(describe_split_choice, splits))
            mistakes.append(Mistake(number, "not-widest", claim, correction, part="pair"))
        elif {*split.left} not in map(set, parts) and not can_split(()):
            mistakes.append(_diagnose_parts(distances, number, split, parts, can_split))
        elif step.height is not None and not scheme.precision.is_right(step.height, split.height):
            sources = compute_wrong_heights(distances, *parts)
            mistakes.append(_diagnose_diameter(scheme, number, split, step.height, sources))
        clusters = [*(other for other in clusters if other != cluster), *parts]
    return scheme.compute_marks(mistakes)


def _split_cluster(distances: Distances, cluster: Cluster) -> Split:
    """Return DIANA's split of `cluster`."""
    table = DistanceTable([[distances[a][b] for b in cluster] for a in cluster], cluster)
    return divide(table).step(1)


def _can_split(
    distances: Distances, cluster: Cluster, parts: Parts, tolerance: float, start: Cluster
) -> bool:
    """Return whether choices within `tolerance` grow `start` into one of `parts`, and then stop."""
    targets = [frozenset(part) for part in parts]
    stack = [frozenset(start)]
    visited = set(stack)
    while stack and len(visited) < MAX_GROUP_COUNT:
        group = stack.pop()
        scores = compute_scores(distances, cluster, group)
        threshold = max([0, *scores.values()]) - tolerance
        if group in targets and threshold <= 0:
            return True
        grown = [group | {label} for label in scores if scores[label] >= threshold]
        grown = [g for g in grown if g not in visited and any(map(g.issubset, targets))]
        visited.update(grown)
        stack += grown
    return False


def _diagnose_parts(
    distances: Distances, number: int, split: Split, parts: Parts, can_split: Callable[..., bool]
) -> Mistake:
    """Describe two parts that DIANA does not give, with each error that does give them."""
    splinter = split.splinter
    scores = compute_scores(distances, split.cluster, splinter)
    overgrown = (*splinter, *sorted(scores, key=scores.__getitem__)[-1:])
    causes = {}
    if any({*splinter[: len(part)]} == {*part} for part in parts):
        causes["stopped-early"] = "stops growing too soon"
    if {*overgrown} in map(set, parts) or can_split(overgrown):
        causes["moved-too-many"] = "takes an object that should stay"
    if any(can_split((seed,)) for seed in split.cluster):
        causes["wrong-seed"] = "starts from the wrong seed"
    cause = f"That happens if the splinter group {', or '.join(causes.values())}." if causes else ""
    claim = f"{format_clusters([split.cluster])} does not split into {format_clusters(parts)}."
    correction = f"It splits into {format_clusters((split.left, split.right))}."
    _diameter, *rounds = build_split_blocks(split, None, None, show_arithmetic=False)
    kind = next(iter(causes), "wrong-split")
    return Mistake(number, kind, claim, correction, cause, SPLINTER_RULE, rounds, part="pair")


def _diagnose_diameter(
    scheme: MarkScheme, number: int, split: Split, height: float, sources: dict[str, float]
) -> Mistake:
    """Describe a `height` that is not the diameter. `sources` are its usual substitutes."""
    mistake = Mistake(number, "arithmetic", "The diameter is not", part="height")
    arithmetic = [Paragraph(describe_split_choice(split))]
    matches = {
        "squared": scheme.precision.for_squares.is_right(height, split.height**2),
        "radius": scheme.precision.is_right(height, split.height / 2),
    }
    scales = tuple(scale for scale in matches if matches[scale])
    mistake = replace(mistake, advice=DIAMETER_RULE, arithmetic=arithmetic, scales=scales)
    mistake = diagnose_number(mistake, height, split.height, scheme.precision, sources)
    return replace(mistake, kind="not-the-diameter") if mistake.cause else mistake
