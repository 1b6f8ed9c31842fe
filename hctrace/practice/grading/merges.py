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
from hctrace.practice.grading.marks import Marks, MarkScheme, diagnose_number, format_clusters
from hctrace.practice.grading.precision import Precision
from hctrace.practice.grading.report import Mistake
from hctrace.practice.grading.rules import Pair, Rule, WorkingTable, rescale_entry

ENTRY_NAMES = frozendict(squared="d({})²", increase="increase({})", half="d({}) / 2")


def grade_merges(scheme: MarkScheme, start: WorkingTable, rule: Rule) -> Marks:
    """Mark the steps with and without adopting their rows, and return the better result."""
    has_rows = any(step.row for step in scheme.steps.values())
    variants = product(rule.row_scales, (True, False)) if has_rows else [("distance", False)]
    replays = [Replay(scheme, start, rule, *variant) for variant in variants]
    if not all(any(replay.iterate_mistakes()) for replay in replays):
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
        mistakes = list(self.iterate_mistakes())
        all_parts = {"pair", "height", "entry"}
        charged_parts = all_parts if self.adopts_rows else {"pair", "height"}
        is_charged = any(mistake.part in charged_parts for mistake in mistakes)
        # A wrong rule that shows only in rows that are not charged is named, and costs nothing.
        parts = charged_parts if is_charged else all_parts
        evidence = [mistake for mistake in mistakes if mistake.part in parts]
        for rule in rules.list_wrong_rules(self.rule) if evidence else ():
            if not any(m.part in parts for m in replace(self, rule=rule).iterate_mistakes()):
                others = [mistake for mistake in mistakes if mistake.part not in all_parts]
                step_credits, _ = self.scheme.compute_marks(others)
                named = replace(evidence[0], kind=rule.kind, cause=rule.cause, advice="")
                if not is_charged:
                    return step_credits, [*others, named]
                return [c / 2 for c in step_credits], [*others, replace(named, part="rule")]
        return self.scheme.compute_marks(mistakes, entry_cost=0.5 if self.adopts_rows else 0)

    def iterate_mistakes(self) -> Iterator[Mistake]:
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
            names = format_clusters(step[:2])
            if step.has_pair and not is_named:
                claim = f"{names} are not two of the clusters at this step, which are "
                claim += f"{format_clusters(table.clusters, ', ')}."
                yield Mistake(number, "not-a-cluster", claim, part="name")
            if is_named and (closest := self.scheme.find_better_choices(costs, pair, overlooked)):
                overlooked.update(closest)
                claim = f"{names} are not the closest pair."
                correction = f"{format_clusters(table.sort_pair(closest[0]))} are closer."
                work = self._build_arithmetic(table, self.rule.table_scale, closest[0], pair)
                yield Mistake(
                    number, "not-closest", claim, correction, arithmetic=work, part="pair"
                )
            elif (height := step.height) is not None:
                claim = f"{names} do not merge at height" if is_named else "The height is not"
                heights = self.rule.list_heights(table.entries[pair], total_increase).items()
                scales = tuple(s for s, h in heights if self._get_precision(s).is_right(height, h))
                mistake = Mistake(number, "arithmetic", claim, part="height", scales=scales)
                yield from self._check_number(table, pair, height, mistake)
            table = table.merge_pair(pair, self.rule)
            if step.row and pair == named and table.entries:
                yield from self._check_row(table, number, table.find_cluster(step.left))

    def _check_row(self, table: WorkingTable, number: int, union: Cluster) -> Iterator[Mistake]:
        """Check the row of the new cluster `union`. If rows are adopted, write it in `table`."""
        try:
            row = _align_row(self.scheme.steps[number].row, table, union)
        except InputError as error:
            yield Mistake(number, "unreadable", f"The new row cannot be read. {error}")
            return
        for other, value in row.items():
            pair = frozenset((union, other))
            claim = f"{self._format_entry_name((union, other), self.row_scale)} is not"
            mistake = Mistake(number, "arithmetic", claim, part="entry")
            yield from self._check_number(table, pair, value, mistake)
            if self.adopts_rows:
                table.set_entry(pair, value, self.row_scale)

    def _check_number(
        self, table: WorkingTable, pair: Pair, value: float, mistake: Mistake
    ) -> Iterator[Mistake]:
        """Complete and yield `mistake`, unless `value` is the height or the entry of `pair`."""
        scale = self.row_scale if mistake.part == "entry" else self.rule.height_scale
        precision = self._get_precision(scale)
        exact = rescale_entry(table.entries[pair], scale)
        if not precision.is_right(value, exact):
            old = sorted(rescale_entry(x, scale) for x in table.operands.get(pair, ())[:2])
            sources = zip(("the smaller old entry", "the larger old entry"), old, strict=False)
            advice = rules.describe_rule(self.rule.linkage) if old else self.scheme.height_rule
            arithmetic = self._build_arithmetic(table, scale, pair)
            mistake = replace(mistake, advice=advice, arithmetic=arithmetic)
            yield diagnose_number(mistake, value, exact, precision, dict(sources))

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
