"""The rounds of a split, as tables and arithmetic."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from hctrace.algorithm.split_records import SplitRecord
from hctrace.algorithm.splitters import MeansRound, SplinterRound
from hctrace.data.tolerance import TOLERANCE
from hctrace.formatting.blocks import Block, Equations, Mark, Paragraph, Table, TableGroup
from hctrace.formatting.expressions import (
    Expression,
    build_equation,
    build_sum,
    join_expressions,
    to_expression,
)
from hctrace.formatting.numbers import format_count, format_number
from hctrace.views.definitions import build_mean_point, build_point
from hctrace.views.titles import get_height_name

SPLIT_DESCRIPTIONS = frozendict(
    diana="Each step splits the cluster of greatest diameter (the distance between its two "
    "farthest members). The member that is farthest on average from the rest starts a splinter "
    "group, and others follow while they are nearer on average to it than to the old group.",
    kmeans="Each step splits the cluster with the greatest sum of squares, using 2-means.",
)
MAX_DIAMETER_SEARCH_SIZE = 500  # the farthest pair is named in clusters up to this size
MAX_DISTANCE_TERMS = 10


def build_split_blocks(
    step: SplitRecord, max_rounds: int | None, max_rows: int | None, show_arithmetic: bool
) -> Iterator[Block]:
    """Yield why this cluster splits, each round's table and, optionally, its equations."""
    yield Paragraph(describe_split_choice(step))
    if step.trace.tree.size[step.node] == 2:
        yield Paragraph("It has two members, so there is only one way to split it.")
        return
    if step.trace.method == "kmeans":
        if step.height == 0:
            yield Paragraph("Its members are all in one place, so the first is split off.")
            return
        yield Paragraph(
            "Cut it across its direction of greatest spread into A and B, then refine by 2-means."
        )
    remaining = step.iterate_rounds()
    rounds = list(islice(remaining, max_rounds))
    tables: list[Table] = []
    equations: list[Block] = []
    for number, split_round in enumerate(rounds, 1):
        if isinstance(split_round, SplinterRound):
            tables.append(_build_splinter_table(step, split_round, number, max_rows))
            indices = _select_splinter_rows(split_round, max_rows) if show_arithmetic else ()
            subject = "mean distances"
            lines = [build_mean_distance_equation(step, split_round, index) for index in indices]
        else:
            tables.append(_build_means_table(step, split_round, number, max_rows))
            subject = "centroids"
            lines = list(_build_centroid_equations(step, split_round))
        if show_arithmetic:
            equations += [Paragraph(f"Round {number}, {subject}:"), Equations(lines)]
    yield TableGroup(tables)
    if next(remaining, None) is not None:
        count = format_count(len(rounds), "round")
        yield Paragraph(f"Only the first {count}; step.explain(limit=None) shows all.", muted=True)
    elif isinstance(rounds[-1], SplinterRound) and rounds[-1].mover is not None:
        yield Paragraph("One object is left in the old group, so stop.")
    yield from equations


def describe_split_choice(step: SplitRecord) -> str:
    """Return a sentence on why this cluster is the one to split."""
    trace = step.trace
    members = step.trace.tree.get_members(step.node)
    quantity = get_height_name(trace)
    value = format_number(step.height)
    if trace.method == "diana" and 2 < len(members) <= MAX_DIAMETER_SEARCH_SIZE and step.height > 0:
        farthest = divmod(int(trace.get_distances(members, members).argmax()), len(members))
        value = f"d({', '.join(trace.get_name(members[index]) for index in farthest)}) = {value}"
    claim = f"the greatest {quantity}:" if step.number > 1 else f"a {quantity} of"
    tie = " A tie: another cluster has as much, and the earliest goes first." if step.tied else ""
    return f"{trace.get_name(step.node)} has {claim} {value}.{tie}"


def _select_rows(priorities: np.ndarray, max_rows: int | None) -> np.ndarray:
    return np.sort(np.argsort(-priorities, kind="stable")[:max_rows])


def _select_splinter_rows(split_round: SplinterRound, max_rows: int | None) -> np.ndarray:
    objects, to_old_group, to_splinter, mover = split_round
    return _select_rows(np.where(objects == mover, np.inf, to_old_group - to_splinter), max_rows)


def _build_splinter_table(
    step: SplitRecord, split_round: SplinterRound, number: int, max_rows: int | None
) -> Table:
    objects, to_old_group, to_splinter, mover = split_round
    get_name = step.trace.get_name
    indices = _select_splinter_rows(split_round, max_rows)
    scores = to_old_group - to_splinter
    tolerance = TOLERANCE * to_old_group.max()
    scores[abs(scores) <= 1e-3 * tolerance] = 0
    header = ["", "mean to the rest"]
    columns = [scores]
    if number > 1:
        header = ["", "mean to old group", "mean to splinter", "difference"]
        columns = [to_old_group, to_splinter, scores]
    outcome = "no difference is above 0, so stop"
    if mover is not None:
        outcome = get_name(mover) + (" is the seed" if number == 1 else " joins the splinter")
        if (scores >= scores.max() - tolerance).sum() > 1:
            outcome += ", first in a tie"
    if len(indices) < len(objects):
        outcome += f" (top {len(indices)} of {len(objects):,})"
    rows = [
        [get_name(objects[index]), *(to_expression(column[index]).text for column in columns)]
        for index in indices
    ]
    marks: dict[tuple[int, int], Mark] = {
        (row, len(columns)): "chosen"
        for row, index in enumerate(indices)
        if objects[index] == mover
    }
    return Table(header, rows, f"Round {number}: {outcome}", marks)


def build_mean_distance_equation(
    step: SplitRecord, split_round: SplinterRound, index: int
) -> Expression:
    """Build the mean distances from `split_round.objects[index]` to each of the two groups."""
    trace = step.trace
    objects, to_old_group, to_splinter, _ = split_round
    splinter = np.setdiff1d(trace.tree.get_members(step.node), objects)

    def build_mean(subject: str, group: np.ndarray, mean: float) -> Expression:
        distances = trace.get_distances(objects[[index]], group[:MAX_DISTANCE_TERMS])[0]
        total = build_sum(distances, len(group), "distances")
        return build_equation(subject, total / len(group) if len(group) > 1 else mean, mean)

    subject = f"{trace.get_name(objects[index])} to the {'old group' if len(splinter) else 'rest'}"
    means = [build_mean(subject, np.delete(objects, index), to_old_group[index])]
    if len(splinter):
        means.append(build_mean("to the splinter", splinter, to_splinter[index]))
    return join_expressions("; ", means)


def _build_means_table(
    step: SplitRecord, split_round: MeansRound, number: int, max_rows: int | None
) -> Table:
    _, distances, in_second, moves = split_round
    members = step.trace.tree.get_members(step.node)
    indices = _select_rows(-abs(distances[:, 0] - distances[:, 1]), max_rows)
    rows = [[step.trace.get_name(members[i]), *map(format_number, distances[i])] for i in indices]
    marks: dict[tuple[int, int], Mark] = {
        (row, 1 + int(in_second[index])): "chosen" for row, index in enumerate(indices)
    }
    outcome = "none changes sides, so stop"
    if moves.any():
        outcome = f"{format_count(int(moves.sum()), 'point')} must change sides"
    if len(indices) < len(members):
        outcome += f" (the {len(indices)} of {len(members):,} nearest the boundary)"
    header = ["", "distance to centroid A", "distance to centroid B"]
    return Table(header, rows, f"Round {number}: {outcome}", marks)


def _build_centroid_equations(step: SplitRecord, split_round: MeansRound) -> Iterator[Expression]:
    centroids, _, in_second, moves = split_round
    points = step.trace.data.values[step.trace.tree.get_members(step.node)]
    was_in_second = in_second ^ moves
    for name, side, centroid in zip("AB", (~was_in_second, was_in_second), centroids, strict=True):
        mean = build_mean_point(points[side])
        yield build_equation(f"centroid {name}", mean, build_point(centroid))
