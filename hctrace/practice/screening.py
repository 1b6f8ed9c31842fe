"""Decides whether a distance matrix makes a fair problem.

Any change to a constant or to the arithmetic here changes the problem that a seed gives.
"""

import math
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from hctrace.algorithm.linkages import LINKAGES, Known
from hctrace.algorithm.records import Cluster
from hctrace.data.tolerance import TOLERANCE
from hctrace.practice.grading import rules
from hctrace.practice.grading.rules import Distances, Rule
from hctrace.practice.grading.splits import compute_diameter, compute_scores, compute_wrong_heights

type OrderedPair = tuple[Cluster, Cluster]
type Cells = dict[OrderedPair, Interval]
type MergeSequence = list[tuple[OrderedPair, Interval]]

MIN_HEIGHT_ERROR = 0.15  # by which a wrong rule must move a height, beyond any rounding
MIN_SPLIT_MARGIN = 0.3  # by which each of DIANA's choices must be won
LEAF_PAIR_FRACTION = 0.37  # steps that join two single objects, per object; keeps shapes alike


class Interval(NamedTuple):
    """An exact entry, and the bounds within which rounding to one decimal place can move it."""

    low: float
    exact: float
    high: float

    def rescale(self, scale: str) -> Interval:
        """Convert a distance to one of `SCALES`."""
        return Interval(*sorted(rules.rescale_entry(bound, scale) for bound in self))

    def widen(self, exact_places: int = 0) -> Interval:
        """Round once more, unless the entry is exact and at most `exact_places` digits longer."""
        low, exact, high = self
        if exact <= 0:
            return self
        # The unit is 0.1, or that of the second significant digit below 1 and the third from 100.
        exponent = math.floor(math.log10(exact))
        unit = 0.1 if 1 <= exact < 100 else 10.0 ** (exponent - (1 if exact < 1 else 2))
        if low == high and abs(math.remainder(low, unit / 10**exact_places)) <= low * 1e-12:
            return self
        floor = -math.floor(-low / unit + 0.5 + TOLERANCE) * unit
        ceiling = math.floor(high / unit + 0.5 + TOLERANCE) * unit
        return Interval(min(floor, low - unit / 20), exact, max(ceiling, high + unit / 20))


def is_fair_problem(
    matrix: list[list[float]], labels: list[str], method: str, has_tie: bool
) -> bool:
    """Return whether rounding changes no step, and every screened wrong rule changes a height."""
    smallest, second = sorted(d for i, row in enumerate(matrix) for d in row[:i])[:2]
    # 1 equals its square, which would conceal an error. A tie is the most common rejection.
    if smallest <= 1 or (smallest == second and not has_tie and method != "diana"):
        return False
    distances = {
        a: dict(zip(labels, row, strict=True)) for a, row in zip(labels, matrix, strict=True)
    }
    leaf_pair_count = round(LEAF_PAIR_FRACTION * len(labels))
    if method == "diana":
        return _is_fair_split_problem(distances, has_tie, max(2, leaf_pair_count))
    start: Cells = {
        ((a,), (b,)): Interval(*[distances[a][b]] * 3).widen(2) for a, b in combinations(labels, 2)
    }
    rule = Rule.from_linkage(LINKAGES[method])
    sequences = _find_merge_sequences(distances, start, rule, max_count=1 + has_tie)
    if len(sequences) != 1 + has_tie:
        return False
    if sum(len(a + b) == 2 for (a, b), _ in sequences[0]) != leaf_pair_count:
        return False
    screened = [
        r for r in rules.list_wrong_rules(rule) if r.kind not in ("omitted-term", "wrong-sign")
    ]
    screened.append(replace(rule, height_scale="squared", is_squared=True))
    screened += [replace(rule, height_scale="increase")] if method == "ward" else []
    return all(
        _is_detectable(distances, start, r, merges) for r in screened for merges in sequences
    )


def _merge_pair(distances: Distances, cells: Cells, pair: OrderedPair, rule: Rule) -> Cells:
    """Return the cells after `rule` merges `pair` from rounded entries."""

    def get_operand(x: Cluster, y: Cluster) -> Interval:
        entry = cells[min(x, y), max(x, y)].widen()
        entry = entry.rescale("squared") if rule.is_squared else entry
        return entry.widen() if rule.is_squared and entry.exact < 1 else entry

    a, b = pair
    union = tuple(sorted(a + b))
    merged = {key: cell for key, cell in cells.items() if a not in key and b not in key}
    # Every linkage increases with d(a, c) and d(b, c), and none increases with d(a, b).
    ab = get_operand(a, b)[::-1]
    for c in {cluster for key in cells for cluster in key} - {a, b}:
        operands = zip(get_operand(a, c), get_operand(b, c), ab, strict=True)
        values = [float(rule.update(Known(*ends, len(a), len(b), len(c)))) for ends in operands]
        if rule.kind == "merged-sum":
            values = [rules.compute_merged_sum(distances, union + c)] * 3
        values = [math.sqrt(max(value, 0)) for value in values] if rule.is_squared else values
        merged[min(union, c), max(union, c)] = Interval(min(values), values[1], max(values))
    return merged


def _find_merge_sequences(
    distances: Distances, start: Cells, rule: Rule, max_count: int
) -> list[MergeSequence]:
    """Return every correct sequence, or none if there is a near tie, an inversion or too many."""
    sequences: list[MergeSequence] = []
    stack: list[tuple[Cells, MergeSequence]] = [(start, [])]
    while stack:
        cells, merges = stack.pop()
        if not cells:
            sequences.append(merges)
            continue
        threshold = min(cell.exact for cell in cells.values()) * (1 + TOLERANCE)
        tied = sorted(pair for pair, cell in cells.items() if cell.exact <= threshold)
        limit = max(cells[pair].widen().high for pair in tied) + 0.02
        near = (cell for pair, cell in cells.items() if cell.low < limit + 0.1 and pair not in tied)
        if (
            len(tied) + len(stack) + len(sequences) > max_count
            or any(cell.widen().low <= limit for cell in near)
            or (merges and threshold < merges[-1][1].exact)
        ):
            return []
        for pair in reversed(tied):
            merged = _merge_pair(distances, cells, pair, rule)
            stack.append((merged, [*merges, (pair, cells[pair])]))
    return sequences


def _is_detectable(distances: Distances, cells: Cells, rule: Rule, merges: MergeSequence) -> bool:
    """Return whether `rule` gives a height that no rounding confuses with the correct one."""
    for pair, height in merges:
        wrong = cells[pair].rescale(rule.height_scale).widen()
        correct = height.widen()
        if max(wrong.low - correct.high, correct.low - wrong.high) >= MIN_HEIGHT_ERROR:
            return True
        cells = _merge_pair(distances, cells, pair, rule)
    return False


def _is_fair_split_problem(distances: Distances, has_tie: bool, leaf_pair_count: int) -> bool:
    """Return whether DIANA's choices are clear, and the first splinter group outgrows its seed."""
    pending = [tuple(distances)]
    splits = []
    margins = []
    diameters = []
    while pending:
        pending.sort(key=lambda cluster: compute_diameter(distances, cluster))
        cluster = pending.pop()
        splinter: Cluster = ()
        diameters.append(compute_diameter(distances, cluster))
        margins += [diameters[-1] - compute_diameter(distances, other) for other in pending[-1:]]
        while scores := compute_scores(distances, cluster, splinter):
            second, best = sorted(scores, key=scores.__getitem__)[-2:]
            if abs(scores[best]) < MIN_SPLIT_MARGIN:
                return False
            if scores[best] < 0:
                break
            if len(cluster) > 2:  # a pair splits the same way from either seed
                margins.append(scores[best] - scores[second])
            splinter = (*splinter, best)
        if any(m < MIN_SPLIT_MARGIN and (m > TOLERANCE or not has_tie) for m in margins):
            return False
        splits.append((splinter, tuple(label for label in cluster if label not in splinter)))
        pending += [part for part in splits[-1] if len(part) > 1]
    wrong_heights = compute_wrong_heights(distances, *splits[0]).values()
    return (
        any(a - b < TOLERANCE for a, b in combinations(diameters, 2)) == has_tie
        and sum(margin < MIN_SPLIT_MARGIN for margin in margins) == has_tie
        and len(splits[0][0]) > 1
        and sum(len(a + b) == 2 for a, b in splits) == leaf_pair_count
        and diameters[0] - max(wrong_heights) >= MIN_SPLIT_MARGIN
    )
