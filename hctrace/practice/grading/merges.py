"""Grades the steps of an agglomerative answer, each on the student's own earlier merges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from hctrace.algorithm.linkages import Known
from hctrace.algorithm.records import Cluster
from hctrace.errors import InputError
from hctrace.formatting.blocks import Equations
from hctrace.formatting.expressions import build_equation
from hctrace.formatting.numbers import format_count
from hctrace.practice.grading import rules
from hctrace.practice.grading.marks import Deviation, Marks, MarkScheme, format_clusters
from hctrace.practice.grading.precision import Precision
from hctrace.practice.grading.rules import Pair, Rule, WorkingTable, rescale_entry

ENTRY_NAMES = frozendict(squared="d({})²", increase="increase({})", half="d({}) / 2")


def grade_merges(scheme: MarkScheme, start: WorkingTable, rule: Rule) -> Marks:
    """Mark the steps with and without adopting their rows, and return the better result."""
    has_rows = any(step.row for step in scheme.steps.values())
    variants = product(rule.row_scales, (True, False)) if has_rows else [("distance", False)]
    replays = [Replay(scheme, start, rule, *variant) for variant in variants]
    if not all(any(replay.iterate_deviations()) for replay in replays):
        return scheme.compute_marks([])
    return max(map(Replay.compute_marks, replays), key=_rank_marks)


def _rank_marks(marks: Marks) -> tuple[float, int, int]:
    """Prefer the higher mark, then fewer mistakes, then fewer mistakes without a cause."""
    kinds = [mistake.kind for mistake in marks[1]]
    return sum(marks[0]), -len(kinds), -kinds.count("arithmetic")


@dataclass(frozen=True)
class Replay:
    """An answer, and the assumptions under which it is marked."""

    scheme: MarkScheme
    start: WorkingTable
    rule: Rule
    row_scale: str
    adopts_rows: bool  # if False, a wrong entry is reported, but is neither used nor charged

    def compute_marks(self) -> Marks:
        """Return the credits and mistakes, with half marks if one wrong rule gives the answer."""
        deviations = list(self.iterate_deviations())
        charged = {"pair", "height", "entry"} if self.adopts_rows else {"pair", "height"}
        is_charged = any(deviation.part in charged for deviation in deviations)
        compared = charged if is_charged else {"pair", "height", "entry"}
        evidence = [deviation for deviation in deviations if deviation.part in compared]
        for rule in rules.list_wrong_rules(self.rule) if evidence else ():
            if not any(d.part in compared for d in replace(self, rule=rule).iterate_deviations()):
                deviations = [d for d in deviations if d.part in ("name", "row")]
                named = evidence[0]._replace(
                    part="rule", kind=rule.kind, cause=rule.cause, advice=""
                )
                step_credits, mistakes = self.scheme.compute_marks([*deviations, named])
                return [credit / (2 if is_charged else 1) for credit in step_credits], mistakes
        return self.scheme.compute_marks(deviations, entry_cost=0.5 if self.adopts_rows else 0)

    def iterate_deviations(self) -> Iterator[Deviation]:
        """Yield each part of the answer that the rule does not give."""
        table = self.start
        overlooked: set[Pair] = set()
        total_increase = 0.0
        for number, step in self.scheme.steps.items():
            costs = table.compute_costs(self.rule)
            named = frozenset(filter(None, map(table.find_cluster, step[:2])))
            # The closest pair replaces one that is absent, so that later steps can count.
            pair = named if len(named) == 2 else min(costs, key=costs.__getitem__)
            total_increase += rescale_entry(table.entries[pair], "increase")
            is_named = pair == {step.left, step.right}
            if all(step[:2]) and not is_named:
                claim = "Name two different clusters, with all their members. At this step they are"
                claim += f" {format_clusters(table.clusters, ', ')}."
                yield Deviation(number, "name", "not-a-cluster", claim)
            if is_named and (closest := self.scheme.find_better_choices(costs, pair, overlooked)):
                overlooked.update(closest)
                claim = f"{format_clusters(step[:2])} are not the closest pair."
                correction = f"{format_clusters(table.sort_pair(closest[0]))} are closer."
                lines = self._build_arithmetic(table, self.rule.table_scale, closest[0], pair)
                yield Deviation(number, "pair", "not-closest", claim, correction, arithmetic=lines)
            elif step.height is not None:
                claim = f"{format_clusters(table.sort_pair(pair))} do not merge at height"
                claim = claim if is_named else "The height is not"
                heights = self.rule.list_heights(table.entries[pair], total_increase)
                scales = [
                    s for s, h in heights.items() if self._get_precision(s).is_right(step.height, h)
                ]
                deviation = Deviation(number, "height", "arithmetic", claim, scales=scales)
                yield from self._check_number(table, pair, step.height, deviation)
            table = table.merge_pair(pair, self.rule)
            if step.row and pair == named and table.entries:
                yield from self._check_row(
                    table, number, table.find_cluster(step.left or step.right)
                )

    def _check_row(self, table: WorkingTable, number: int, union: Cluster) -> Iterator[Deviation]:
        """Check the row of the new cluster `union`. If rows are adopted, write it in `table`."""
        try:
            row = _align_row(self.scheme.steps[number].row, table, union)
        except InputError as error:
            yield Deviation(number, "row", "unreadable", f"The new row cannot be read. {error}")
            return
        for other, value in row.items():
            pair = frozenset((union, other))
            claim = f"{self._format_entry_name((union, other), self.row_scale)} is not"
            deviation = Deviation(number, "entry", "arithmetic", claim)
            yield from self._check_number(table, pair, value, deviation)
            if self.adopts_rows:
                table.set_entry(pair, value, self.row_scale)

    def _check_number(
        self, table: WorkingTable, pair: Pair, value: float, deviation: Deviation
    ) -> Iterator[Deviation]:
        """Complete and yield `deviation`, unless `value` is the height or the entry of `pair`."""
        scale = self.row_scale if deviation.part == "entry" else self.rule.height_scale
        precision = self._get_precision(scale)
        exact = rescale_entry(table.entries[pair], scale)
        if not precision.is_right(value, exact):
            old = sorted(rescale_entry(x, scale) for x in table.operands.get(pair, ())[:2])
            sources = zip(("the smaller old entry", "the larger old entry"), old, strict=False)
            advice = rules.describe_rule(self.rule.linkage) if old else self.scheme.height_rule
            arithmetic = self._build_arithmetic(table, scale, pair)
            deviation = deviation._replace(advice=advice, arithmetic=arithmetic)
            yield deviation.diagnose_number(value, exact, precision, dict(sources))

    def _get_precision(self, scale: str) -> Precision:
        """Return the precision of `scale`, which is finer for squares in a task on distances."""
        is_square = scale in ("squared", "increase", "total")
        is_finer = is_square and self.rule.table_scale == "distance"
        return self.scheme.precision.for_squares if is_finer else self.scheme.precision

    def _format_entry_name(self, clusters: Sequence[Cluster], scale: str) -> str:
        template = "s({})" if self.rule.linkage.is_similarity else ENTRY_NAMES.get(scale, "d({})")
        return template.format(format_clusters(clusters, ", "))

    def _build_arithmetic(self, table: WorkingTable, scale: str, *pairs: Pair) -> list[Equations]:
        """Build the equation that gives the entry of each pair on `scale`."""
        build_number = self._get_precision(scale).build_number
        linkage = self.rule.linkage
        lines = []
        for pair in () if self.rule.kind else pairs:  # a wrong rule is tested, but never shown
            formula = result = build_number(rescale_entry(table.entries[pair], scale))
            if known := table.operands.get(pair):
                # Each update is linear in its operands, on the plain or on the squared scale.
                is_root = linkage.squared and scale == "distance"
                old = [rescale_entry(x, "squared" if is_root else scale) for x in known[:3]]
                formula = linkage.update(Known(*map(build_number, [*old, *known[3:]])))
                formula = formula.take_root() if is_root else formula
            name = self._format_entry_name(
                sorted(table.sort_pair(pair), key=len, reverse=True), scale
            )
            lines.append(build_equation(name, formula, result))
        return [Equations(lines)]


def _align_row(row: Any, table: WorkingTable, union: Cluster) -> dict[Cluster, float]:
    """Return the entries of a parsed `row` by cluster, without that of `union` with itself."""
    others = [cluster for cluster in table.clusters if cluster != union]
    expected = (
        f"It needs {format_count(len(others), 'number')}, for {format_clusters(others, ', ')}."
    )
    if isinstance(row, list):
        has_diagonal = len(row) > len(others) and row[table.clusters.index(union)] in (None, 0, 1)
        keys = table.clusters if has_diagonal else others
        if len(row) != len(keys):
            raise InputError(f"{expected} It has {len(row)}.")
        row = {key: value for key, value in zip(keys, row, strict=True) if value is not None}
    entries: dict[Cluster, float] = {}
    for key, value in row.items():
        cluster = table.find_cluster(key)
        if not cluster or (cluster != union and entries.setdefault(cluster, value) != value):
            raise InputError(expected)
    return entries
