"""The result of grading an answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from hctrace.algorithm.records import Cluster
from hctrace.formatting.blocks import Block, Heading, Paragraph
from hctrace.formatting.document import Displayable, Document

# The keys are stable, so that scripts can count them.
KINDS = {
    "other-linkage": "Used another linkage's rule",
    "unweighted-average": "Left out the cluster sizes when averaging",
    "not-closest": "Merged a pair that was not the closest",
    "reversed-order": "Merged the smallest similarity first",
    "stale-or-miscopied": "Kept an old entry, or copied the wrong one",
    "squared-distance": "Gave squared distances for plain ones",
    "plain-distance": "Used plain distances in a rule for squared ones",
    "omitted-term": "Left out the last term of the update formula",
    "wrong-sign": "Added the last term of the update formula",
    "merged-sum": "Used Ward's merged sum of squares for its increase",
    "increase-as-height": "Gave Ward's increase as the height",
    "height-scale": "Gave heights on another scale",
    "not-widest": "Split a cluster that was not the widest",
    "wrong-seed": "Started the splinter group from the wrong object",
    "stopped-early": "Stopped the splinter group too soon",
    "moved-too-many": "Moved an object that should have stayed",
    "wrong-split": "Split a cluster in some other way",
    "not-the-diameter": "Gave another distance for the diameter",
    "rounding": "Rounded too much",
    "arithmetic": "Wrong number, with no usual cause",
    "not-a-cluster": "Named a cluster that was not there",
    "unreadable": "Wrote something that could not be read",
    "missing": "Left something out",
    "extra-steps": "Gave too many steps",
}


@dataclass(frozen=True)
class Mistake:
    """One mistake in an answer.

    Attributes
    ----------
    step : int
        The step number, from 1.
    kind : str
        A key of `KINDS`.
    claim, cause, advice : str
        What is wrong; what gives that answer, if anything known does; and the rule to apply.
        `message` joins them.
    correction : str
        The expected value, if there is one. `message` withholds it.
    arithmetic : sequence of Block
        The calculation of the expected value.
    part : str
        What is charged: the "pair", the "height", an "entry" of the row, a "name" that is no
        cluster at this step, the "rule" of the whole answer, or nothing.
    scales : tuple of str
        The other scales on which a wrong height is right.

    Examples
    --------
    >>> print(hctrace.practice.check([0, 3], "single", [(1, 2, None)]).mistakes[0])
    Step 1: The height is missing.
    """

    step: int
    kind: str
    claim: str
    correction: str = ""
    cause: str = ""
    advice: str = ""
    arithmetic: Sequence[Block] = field(default=(), compare=False, repr=False)
    part: Literal["pair", "height", "entry", "name", "rule", ""] = ""
    scales: tuple[str, ...] = ()

    @property
    def message(self) -> str:
        """What is wrong and why, without the expected value."""
        return " ".join(filter(None, (self.claim, self.cause, self.advice)))

    def __str__(self) -> str:
        return f"Step {self.step}: {self.message} {self.correction}".strip()


class ParsedStep(NamedTuple):
    """One step as it was read. A blank or unreadable part is empty or None."""

    left: Cluster = ()
    right: Cluster = ()
    height: float | None = None
    row: dict[Cluster, float] | list[float | None] | None = None  # a list is in table order

    @property
    def has_pair(self) -> bool:
        """Whether both clusters were read."""
        return bool(self.left and self.right)


@dataclass(frozen=True, repr=False)
class Report(Displayable):
    """The result of `check`. It is true only if the answer is correct.

    Attributes
    ----------
    credits : tuple of float
        The credit for each step: 1, less the cost of its mistakes.
    mistakes : tuple of Mistake
        In step order. A wrong rule or another height scale is listed once.
    steps : tuple of ParsedStep
        The `left`, `right`, `height` and `row` of each step, as they were read.
    review_reasons : tuple of str
        Why the answer may have been misunderstood. If there is a reason, `score` is provisional.

    Examples
    --------
    >>> report = hctrace.practice.check([0, 1, 4], "single", [(1, 2, 1), ("12", 3, 5)])
    >>> report.correct, report.credits, report.percent
    (False, (1.0, 0.0), 50)
    """

    credits: tuple[float, ...]
    mistakes: tuple[Mistake, ...]
    steps: tuple[ParsedStep, ...]
    review_reasons: tuple[str, ...] = ()

    @property
    def correct(self) -> bool:
        """Whether there is no mistake, even in the optional rows."""
        return not self.mistakes

    def __bool__(self) -> bool:
        return self.correct

    @property
    def score(self) -> float:
        """The mean of `credits`, from 0 to 1."""
        return max(sum(self.credits), 0) / len(self.credits)

    @property
    def percent(self) -> int:
        """The score as an integer percentage. It is 100 only if no credit was lost."""
        return 100 if self.score == 1 else min(int(100 * self.score + 0.5), 99)

    @property
    def unreadable(self) -> tuple[Mistake, ...]:
        """The mistakes for cells that could not be read, and were graded as blank."""
        return tuple(mistake for mistake in self.mistakes if mistake.kind == "unreadable")

    def to_document(self) -> Document:
        """Return the mark, the mistakes and the arithmetic of the first wrong step."""
        if self.correct:
            return Document([Heading("Correct: full marks")])
        marks = "full marks, but see below" if self.score == 1 else f"{self.percent}% of the marks"
        blocks: list[Block] = [Heading(f"Not quite: {marks}")]
        first_step = next((mistake.step for mistake in self.mistakes if mistake.arithmetic), None)
        for mistake in self.mistakes:
            blocks.append(Paragraph(str(mistake)))
            blocks += mistake.arithmetic if mistake.step == first_step else ()
        terms = ", ".join(f"{credit:g}" for credit in self.credits)
        total = f"Credit for each step: {terms}. That is {sum(self.credits):g}"
        if any(mistake.part == "rule" for mistake in self.mistakes):
            total = f"The whole answer fits a wrong rule, so it gets half marks. {total}"
        return Document([*blocks, Paragraph(f"{total} out of {len(self.credits)}.", muted=True)])
