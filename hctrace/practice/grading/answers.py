"""Parses an answer into steps, without grading it. An unreadable part becomes a `Mistake`."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from hctrace.errors import InputError
from hctrace.practice.grading.parsing import (
    is_blank,
    is_unanswered,
    read_cluster,
    read_number,
    to_list,
)
from hctrace.practice.grading.report import Mistake, ParsedStep


def parse_answer(answer: object, labels: Sequence[str]) -> tuple[list[ParsedStep], list[Mistake]]:
    """Return the steps of `answer` without repeats, and its missing and unreadable parts."""
    items = to_list(answer) or ([] if is_unanswered(answer) else [answer])
    while items and is_unanswered(items[-1]):
        items.pop()
    steps: list[ParsedStep] = []
    mistakes = []
    for item in items[: 2 * len(labels)]:
        step, step_mistakes = parse_step(len(steps) + 1, item, labels)
        repeats = (step[:3], (step.right, step.left, step.height))
        if step.left and any(earlier[:3] in repeats for earlier in steps):
            message = "An earlier step is repeated here. It counts once."
            mistakes.append(Mistake(len(steps) + 1, "extra-steps", message))
        else:
            steps.append(step)
            mistakes += step_mistakes
    return steps, mistakes


def parse_step(number: int, item: Any, labels: Sequence[str]) -> tuple[ParsedStep, list[Mistake]]:
    """Parse `(left, right)`, followed by an optional height and row."""
    if is_unanswered(item):
        return ParsedStep(), [Mistake(number, "missing", "Nothing is written for this step.")]
    parts = to_list(item) or []
    if not 2 <= len(parts) <= 4:
        advice = "Give a list of steps, each as (one cluster, the other cluster, height)."
        return ParsedStep(), [Mistake(number, "unreadable", "It cannot be read.", advice=advice)]
    mistakes = []

    def parse_part[T](name: str, value: object, parser: Callable[[Any], T]) -> T | None:
        try:
            if not is_unanswered(value):
                return parser(value)
            mistakes.append(Mistake(number, "missing", f"{name} is missing."))
        except InputError as error:
            # The parsers' advice starts with "Write". An instructor's summary shows only the claim.
            claim, verb, advice = f"{name} cannot be read. {error.message}".partition(" Write ")
            mistakes.append(Mistake(number, "unreadable", claim, advice=(verb + advice).strip()))
        return None

    def parse_entry(cell: object) -> float | None:
        is_absent = is_blank(cell) or str(cell).strip() == "-"
        return None if is_absent else parse_part("An entry of the new row", cell, read_number)

    def parse_row(row: Any) -> Any:
        if hasattr(row, "items"):
            entries = {parse_cluster(key): parse_entry(cell) for key, cell in row.items()}
            return {key: entry for key, entry in entries.items() if entry is not None}
        if isinstance(row, str):
            row = re.split(";" if ";" in row else r",?\s+", row.strip().strip(";[]"))
        return list(map(parse_entry, to_list(row) or [row]))

    parse_cluster = partial(read_cluster, labels=labels)
    left, right, height, row = [*parts, None, None][:4]
    step = ParsedStep(
        parse_part("The first cluster", left, parse_cluster) or (),
        parse_part("The second cluster", right, parse_cluster) or (),
        parse_part("The height", height, read_number),
        None if is_unanswered(row) else parse_part("The new row", row, parse_row),
    )
    return step, mistakes
