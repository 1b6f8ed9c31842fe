"""The result of an exercise check."""

from collections.abc import Mapping
from dataclasses import dataclass

from hctrace.formatting.escaping import escape_html
from hctrace.practice.grading.parsing import is_blank

TITLES = {None: "Not answered yet", True: "Correct", False: "Not quite"}
RGB_COLORS = {None: "128,128,128", True: "0,158,115", False: "213,94,0"}


@dataclass(frozen=True, repr=False)
class Verdict:
    """The result of an exercise check. It is true only if the answer is correct.

    Parameters
    ----------
    outcome : bool or None
        Whether the answer is correct; None if there is no answer yet.
    message : str, optional
        The explanation.

    Examples
    --------
    >>> hctrace.practice.Verdict(False, "Give four points.")
    Not quite. Give four points.
    """

    outcome: bool | None
    message: str = ""

    @property
    def correct(self) -> bool:
        """Whether `outcome` is true."""
        return bool(self.outcome)

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return f"{TITLES[self.outcome]}. {self.message}".strip()

    def _repr_html_(self) -> str:
        title = TITLES[self.outcome]
        color = RGB_COLORS[self.outcome]
        return (
            f'<div style="border-left:4px solid rgb({color});background-color:rgba({color},0.12);'
            f'padding:6px 10px;line-height:1.45"><b>{title}.</b> {escape_html(self.message)}</div>'
        )


def is_incomplete(answer: object, max_depth: int = 4) -> bool:
    """Return whether `answer` is blank or empty, or contains a blank within `max_depth` levels."""
    if isinstance(answer, Mapping):
        answer = list(answer.values())
    if isinstance(answer, list | tuple | set):
        items = (item for item in answer if not isinstance(item, list | tuple) or item)
        return not answer or (max_depth > 0 and any(is_incomplete(i, max_depth - 1) for i in items))
    return is_blank(answer)
