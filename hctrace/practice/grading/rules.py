"""A table that is merged in any order, by the right rule or by a common wrong one."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations

from hctrace.algorithm.linkages import LINKAGES, Known, Linkage, get_linkage
from hctrace.algorithm.records import Cluster
from hctrace.data.metrics import MAX_MAGNITUDE

type Pair = frozenset[Cluster]
type Distances = Mapping[str, Mapping[str, float]]  # between single objects, by label

RULE_DESCRIPTIONS = frozendict(
    min="keeps the smaller of the two old entries",
    max="keeps the larger of the two old entries",
    average="weights each old entry by the size of its cluster",
    weighted="takes the plain mean of the two old entries, whatever the sizes",
    centroid="measures from the mean of all of a cluster's points",
    median="measures from the midpoint of the two old centers",
    ward="measures by the increase in the sum of squares that a merge would cause",
)
# The exponent and the factor that convert an entry to each scale.
SCALES = frozendict(
    distance=(1, 1), half=(1, 0.5), squared=(2, 1), increase=(2, 0.5), root=(1, 0.5**0.5)
)
SCALE_DESCRIPTIONS = frozendict(
    distance="the distance between the two clusters",
    half="half of the distance between the two clusters",
    radius="half of the diameter",
    squared="the squared distance",
    increase="the increase in the sum of squares",
    root="the square root of the increase, without the factor 2",
    total="the running total of the increases",
    complement="1 minus the similarity",
)


def rescale_entry(entry: float, scale: str) -> float:
    """Convert a plain distance or a similarity to one of `SCALES`."""
    exponent, factor = SCALES[scale]
    return factor * entry**exponent


def describe_rule(linkage: Linkage) -> str:
    """Return the rule of `linkage` in one sentence."""
    description = RULE_DESCRIPTIONS.get(linkage.name) or RULE_DESCRIPTIONS[linkage.basis]
    return f"{linkage.name.title()} linkage {description}."


def describe_height(linkage: Linkage, height_scale: str) -> str:
    """Return the definition of a height in one sentence."""
    if linkage.is_similarity:
        return "The height is the similarity between the two clusters."
    if linkage.name == "ward" and height_scale == "distance":
        return "Ward's height is √(2 × the increase in the sum of squares)."
    return f"The height is {SCALE_DESCRIPTIONS[height_scale]}."


@dataclass(frozen=True)
class Rule:
    """A way to compute rows and heights. A wrong rule has a `kind` of mistake and a `cause`."""

    linkage: Linkage
    height_scale: str
    update: Callable[[Known], float]
    is_squared: bool  # whether `update` takes squared distances
    kind: str = ""
    cause: str = ""

    @classmethod
    def from_linkage(cls, linkage: Linkage, height_scale: str = "distance") -> Rule:
        """Return the right rule of `linkage`."""
        return cls(linkage, height_scale, linkage.update, linkage.squared)

    @property
    def table_scale(self) -> str:
        """The scale of the task's tables. They hold whole distances even if heights are halved."""
        return "distance" if self.height_scale == "half" else self.height_scale

    @property
    def row_scales(self) -> list[str]:
        """The scales on which rows may be written, that of the task first."""
        scales = ["distance", "squared"] if self.is_squared else ["distance"]
        scales += ["increase"] if self.linkage.name == "ward" else []
        return sorted(scales, key=self.table_scale.__ne__)

    def list_heights(self, entry: float, total_increase: float) -> dict[str, float]:
        """Return the height of a merge on each scale that a student may use."""
        if self.linkage.is_similarity:
            return {"complement": 1 - entry}
        if self.linkage.name != "ward":
            return {scale: rescale_entry(entry, scale) for scale in ("distance", "half", "squared")}
        return {scale: rescale_entry(entry, scale) for scale in SCALES} | {"total": total_increase}


@cache
def list_wrong_rules(rule: Rule) -> list[Rule]:
    """Return the rules that a student may apply in place of `rule`, the most common first."""
    linkage = rule.linkage
    reminder = describe_rule(rule.linkage)
    rules: list[Rule] = []
    for name, other in LINKAGES.items():
        if name == linkage.name or (linkage.is_similarity and other.squared):
            continue
        wrong = Rule.from_linkage(get_linkage(name, linkage.is_similarity), rule.height_scale)
        cause = f"That is what {name.replace('ward', 'Ward')} linkage gives"
        if other.equal_halves and other.basis == linkage.basis:
            cause += f": the two parts counted equally, whatever their sizes. {reminder}"
            rules.insert(0, replace(wrong, kind="unweighted-average", cause=cause))
        else:
            rules.append(replace(wrong, kind="other-linkage", cause=f"{cause}. {reminder}"))
    return [*rules, *_iterate_wrong_formulas(rule)]


def _iterate_wrong_formulas(rule: Rule) -> Iterator[Rule]:
    def scale_last_term(factor: int, known: Known) -> float:
        return rule.update(known._replace(ab=factor * known.ab))

    if rule.linkage.is_similarity:
        cause = "That is what merging the smallest similarity first gives. Take the largest."
        as_distances = LINKAGES[rule.linkage.name]
        for update in (rule.update, as_distances.update):
            yield Rule(as_distances, "distance", update, False, "reversed-order", cause)
    if rule.is_squared:
        prefix = "That is what the formula gives"
        cause = f"{prefix} on plain distances. Square them first, and take the root of the result."
        yield replace(rule, is_squared=False, kind="plain-distance", cause=cause)
        cause = f"{prefix} with its last term left out. Subtract that term."
        yield replace(rule, update=partial(scale_last_term, 0), kind="omitted-term", cause=cause)
        cause = f"{prefix} with the wrong sign on its last term. Subtract that term."
        yield replace(rule, update=partial(scale_last_term, -1), kind="wrong-sign", cause=cause)
    if rule.linkage.name == "ward":
        cause = (
            "That is what the merged cluster's whole sum of squares gives. Ward linkage uses the "
            "increase: subtract the sums of squares that the two parts already had."
        )
        for scale in (rule.height_scale, "increase"):
            yield replace(rule, height_scale=scale, kind="merged-sum", cause=cause)


def compute_merged_sum(distances: Distances, cluster: Cluster) -> float:
    """Return twice the sum of squares of `cluster`, which is mistaken for Ward's squared entry."""
    return 2 * sum(distances[a][b] ** 2 for a, b in combinations(cluster, 2)) / len(cluster)


@dataclass(frozen=True)
class WorkingTable:
    """The current clusters in table order, and the plain distance or similarity of each pair."""

    distances: Distances
    clusters: list[Cluster]
    entries: dict[Pair, float]
    operands: dict[Pair, Known]  # of each entry that a rule computed

    @classmethod
    def from_distances(cls, distances: Distances) -> WorkingTable:
        """Return the table of single objects."""
        clusters: list[Cluster] = [(label,) for label in distances]
        entries = {frozenset((a, b)): distances[a[0]][b[0]] for a, b in combinations(clusters, 2)}
        return cls(distances, clusters, entries, {})

    def find_cluster(self, members: Cluster) -> Cluster:
        """Return the cluster that holds all of `members`, or an empty tuple."""
        return next((c for c in self.clusters if members and {*members} <= {*c}), ())

    def sort_pair(self, pair: Pair) -> list[Cluster]:
        """Return the two clusters in table order."""
        return sorted(pair, key=self.clusters.index)

    def compute_costs(self, rule: Rule) -> dict[Pair, float]:
        """Return the entries on the task's scale, with the sign that makes the closest lowest."""
        sign = -1 if rule.linkage.is_similarity else 1
        scale = rule.table_scale
        return {pair: sign * rescale_entry(entry, scale) for pair, entry in self.entries.items()}

    def set_entry(self, pair: Pair, value: float, scale: str) -> None:
        """Replace an entry by a student's `value` on `scale`, bounded so that it can be squared."""
        exponent, factor = SCALES[scale]
        value = min(max(value, -MAX_MAGNITUDE if exponent == 1 else 0), MAX_MAGNITUDE)
        self.entries[pair] = (value / factor) ** (1 / exponent)
        del self.operands[pair]

    def merge_pair(self, pair: Pair, rule: Rule) -> WorkingTable:
        """Return a copy in which `pair` is one cluster, whose row `rule` computes."""
        a, b = self.sort_pair(pair)
        union = tuple(label for label in self.distances if label in a or label in b)
        entries = {key: entry for key, entry in self.entries.items() if pair.isdisjoint(key)}
        operands = dict(self.operands)
        for c in (cluster for cluster in self.clusters if cluster not in pair):
            ac, bc, ab = (self.entries[frozenset(key)] for key in ((a, c), (b, c), pair))
            known = operands[frozenset((union, c))] = Known(ac, bc, ab, len(a), len(b), len(c))
            if rule.is_squared:
                known = known._replace(ac=ac * ac, bc=bc * bc, ab=ab * ab)
            entry = float(rule.update(known))
            if rule.kind == "merged-sum":
                entry = compute_merged_sum(self.distances, union + c)
            entries[frozenset((union, c))] = math.sqrt(max(entry, 0)) if rule.is_squared else entry
        clusters = [union if cluster == a else cluster for cluster in self.clusters if cluster != b]
        return WorkingTable(self.distances, clusters, entries, operands)
