"""The marking rule, for merges and splits alike: what is right, and what each mistake costs."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from hctrace.algorithm.records import Cluster
from hctrace.formatting.names import format_cluster
from hctrace.practice.grading.precision import Precision
from hctrace.practice.grading.report import Mistake, ParsedStep
from hctrace.practice.grading.rules import SCALE_DESCRIPTIONS

# One paragraph a line. docs/practice.md prints it too, which a test enforces.
MARKING_RULE = """\
A number is right if it is within {0} of the exact value, or is that value rounded to the nearest \
{1} or to 3 or more significant digits. A number with too few decimal places is imprecise if it is \
within {2}, or is rounded to the nearest {3}. Imprecise numbers cost a quarter of a step, once.
Steps count equally: half for the pair of clusters and half for the height, but the step that \
completes the tree is all height. A choice is right if it is within {0} of the best. A wrong pair \
loses its whole step. What you overlooked is charged only once, and later steps are judged on your \
own clusters. Heights on another scale cost half a step, once.
An answer that fits another linkage or a wrong formula throughout gets half marks, even if only \
one number differs. If you show new rows, it is marked again with them as written, at half a step \
per wrong entry, and the better mark counts."""
SCALE_KINDS = frozendict(squared="squared-distance", increase="increase-as-height")

type Marks = tuple[list[float], list[Mistake]]  # the credit of each step, and the mistakes


def describe_marking_rule(precision: Precision) -> list[str]:
    """Return the paragraphs of the rule. The last one does not apply to DIANA."""
    units = ((3, 0), (1, 1), (2, 1), (1, 2))  # a count of units, and the places dropped
    return MARKING_RULE.format(*(precision.format_units(*unit) for unit in units)).splitlines()


def format_clusters(clusters: Iterable[Cluster], separator: str = " and ") -> str:
    """Format `clusters` as `{A,B} and C`."""
    return separator.join(format_cluster(cluster, None) for cluster in clusters)


def diagnose_number(
    mistake: Mistake, value: float, exact: float, precision: Precision, sources: dict[str, float]
) -> Mistake:
    """Add both numbers to `mistake`, and a cause if `value` is a copy of one of `sources`."""
    opening = "It" if mistake.step == 1 else "Following your earlier steps, it"
    claim = f"{mistake.claim} {precision.format_number(value)}."
    correction = f"{opening} should be {precision.format_number(exact)}."
    mistake = replace(mistake, claim=claim, correction=correction)
    if precision.is_imprecise(value, exact):
        return replace(mistake, kind="rounding", advice=precision.describe_imprecision())
    if 1 <= value < 1000 and precision.is_right(1000 * value, exact):
        claim += " A comma is read as a decimal mark."
        advice = "Write thousands without one."
        return replace(mistake, kind="unreadable", claim=claim, advice=advice)
    for description, source in sources.items():
        if precision.is_right(value, source):
            return replace(mistake, kind="stale-or-miscopied", cause=f"That is {description}.")
    return mistake


@dataclass(frozen=True)
class MarkScheme:
    """The steps of an answer by number, and the task that they answer."""

    steps: Mapping[int, ParsedStep]
    object_count: int
    precision: Precision
    height_rule: str  # the sentence that defines a height

    def find_better_choices[T](self, costs: dict[T, float], choice: T, ignored: set[T]) -> list[T]:
        """Return the candidates of lowest cost outside `ignored`, unless `choice` is as good."""
        candidates = [c for c in costs if c == choice or c not in ignored]
        candidates.sort(key=costs.__getitem__)
        best = [c for c in candidates if self.precision.is_tied(costs[c], costs[candidates[0]])]
        return [] if choice in best else best

    def compute_marks(self, mistakes: list[Mistake], entry_cost: float = 0) -> Marks:
        """Charge each mistake, and each part that is not written, to its step."""
        shares = {n: 1.0 if n == self.object_count - 1 else 0.5 for n in self.steps}  # of heights
        step_credits = {
            n: step.has_pair * (1 - shares[n]) + (step.height is not None) * shares[n]
            for n, step in self.steps.items()
        }
        scale_counts = Counter(s for m in mistakes if m.kind != "rounding" for s in m.scales)
        scale = max(scale_counts, key=scale_counts.__getitem__, default="")
        single_costs = {scale: 0.5, "rounding": 0.25}  # each is removed when it is charged
        reported = []
        for mistake in mistakes:
            n = mistake.step
            costs = {"name": 1 - shares[n], "pair": step_credits[n], "height": shares[n]}
            cost = (costs | {"entry": entry_cost}).get(mistake.part, 0)
            if scale not in mistake.scales:
                is_imprecise = mistake.kind == "rounding" and cost > 0
                step_credits[n] -= single_costs.pop("rounding", 0) if is_imprecise else cost
                reported.append(mistake)
            elif scale in single_costs:
                step_credits[n] -= single_costs.pop(scale)
                kind = SCALE_KINDS.get(scale, "height-scale")
                cause = f"That is {SCALE_DESCRIPTIONS[scale]}."
                reported.append(replace(mistake, kind=kind, cause=cause, advice=self.height_rule))
        return list(step_credits.values()), reported
