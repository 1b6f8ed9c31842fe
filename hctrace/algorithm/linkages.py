"""The seven linkage rules, and the scales on which their heights are reported.

When clusters A and B merge, a rule gives the distance from the new cluster to each other
cluster C from the previous table alone (the Lance-Williams recurrence). The merge loop calls a
rule with arrays. The worked arithmetic calls the same rule with printable expressions, so what
is shown is what was computed.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from hctrace.algorithm.primitive import LinkageFunction
from hctrace.errors import InputError
from hctrace.validation import validate_choice

# "squared" suits the rules that update squared distances, and "increase" (in the sum of squares)
# only Ward. "half" puts a node at half its distance, as UPGMA trees in biology do.
HEIGHT_SCALES = ("distance", "squared", "increase", "half")


class Known(NamedTuple):
    """The operands of a rule: the distances `ac`, `bc`, `ab`, and the sizes `a`, `b`, `c`.

    Each is a number, an array or a printable expression.

    Examples
    --------
    >>> hctrace.LINKAGES["average"].update(Known(ac=4, bc=10, ab=1, a=2, b=1, c=1))
    6.0
    """

    ac: Any
    bc: Any
    ab: Any
    a: Any
    b: Any
    c: Any


def single(known: Known) -> Any:
    return np.minimum(known.ac, known.bc)


def complete(known: Known) -> Any:
    return np.maximum(known.ac, known.bc)


def average(known: Known) -> Any:
    ac, bc, _, a, b, _ = known
    return (a * ac + b * bc) / (a + b)


def weighted(known: Known) -> Any:
    return (known.ac + known.bc) / 2


def centroid(known: Known) -> Any:
    _, _, ab, a, b, _ = known
    return average(known) - a * b * ab / (a + b) ** 2


def median(known: Known) -> Any:
    return weighted(known) - known.ab / 4


def ward(known: Known) -> Any:
    ac, bc, ab, a, b, c = known
    return ((a + c) * ac + (b + c) * bc - c * ab) / (a + b + c)


@dataclass(frozen=True)
class Linkage:
    """A rule for the distance between two clusters."""

    name: str
    update: Callable[[Known], Any]
    basis: Literal["min", "max", "mean", "centers", "variance", "function"]  # of its definition
    equal_halves: bool = False  # whether a cluster's two children have equal weight
    is_similarity: bool = False
    function: LinkageFunction | None = None  # a user's own linkage, which has no update rule

    @property
    def function_name(self) -> str:
        """The name of `function`, or "linkage" if it has none, like a lambda."""
        name = getattr(self.function, "__name__", "")
        return name if name.isidentifier() else "linkage"

    @property
    def squared(self) -> bool:
        """Whether the rule assumes Euclidean geometry, and so updates squared distances."""
        return self.basis in ("centers", "variance")

    @property
    def meaning(self) -> str:
        """The definition, as the end of "The distance between two clusters is ..."."""
        quantity = "similarity" if self.is_similarity else "distance"
        match self.name:
            case "custom":
                return f"what your function {self.function_name}(distances, a, b) returns for them"
            case "weighted":
                return "a mean over pairs of members, in which each merge halves a member's weight"
            case "centroid":
                return "the distance between their centroids (mean points)"
            case "median":
                return "the distance between their centers, each midway between those of its parts"
            case "ward":
                return "set by how much merging them would increase the sum of squares (SS)"
        statistic = {"min": "smallest", "max": "largest", "mean": "mean"}[self.basis]
        return f"the {statistic} {quantity} between a member of one and a member of the other"


LINKAGES = {
    linkage.name: linkage
    for linkage in (
        Linkage("single", single, "min"),
        Linkage("complete", complete, "max"),
        Linkage("average", average, "mean"),
        Linkage("weighted", weighted, "mean", equal_halves=True),
        Linkage("centroid", centroid, "centers"),
        Linkage("median", median, "centers", equal_halves=True),
        Linkage("ward", ward, "variance"),
    )
}
LINKAGE_SYNONYMS = frozendict(
    min="single",
    max="complete",
    upgma="average",
    wpgma="weighted",
    upgmc="centroid",
    wpgmc="median",
)


def get_linkage(name: str | LinkageFunction, is_similarity: bool = False) -> Linkage:
    """Return the rule with this name, synonym or function, for distances or for similarities.

    The rule for similarities serves explanations and grading, which work in similarities. The
    merge loop does not use it: it applies the rule for distances to the negated similarities.
    """
    if callable(name):
        return Linkage("custom", _refuse_update, "function", function=name)
    name = validate_choice(name, [*LINKAGES, *LINKAGE_SYNONYMS], "linkage")
    linkage = LINKAGES[LINKAGE_SYNONYMS.get(name, name)]
    if not is_similarity:
        return linkage
    if linkage.squared:
        raise InputError(
            f"{linkage.name.title()} linkage needs Euclidean distances, got similarities. "
            "Use single, complete, average or weighted linkage."
        )
    # The closest pair has the largest similarity, so min and max are exchanged.
    opposite = {"single": "complete", "complete": "single"}.get(linkage.name, linkage.name)
    return replace(LINKAGES[opposite], name=linkage.name, is_similarity=True)


def _refuse_update(known: Known) -> Any:
    raise InputError("A linkage function has no rule that works from the previous table.")


def rescale_entries(entries: np.ndarray, linkage: Linkage, height_scale: str) -> np.ndarray:
    """Convert the loop's entries, which are squared for some rules, to table entries in place."""
    if linkage.squared and height_scale == "distance":
        np.sqrt(entries, out=entries)
    if height_scale == "increase":
        entries /= 2
    return entries


def compute_heights(entries: list[float], linkage: Linkage, height_scale: str) -> np.ndarray:
    """Convert the loop's entries for the merged pairs to the heights of their nodes."""
    heights = rescale_entries(np.array(entries), linkage, height_scale)
    return heights / 2 if height_scale == "half" else heights
