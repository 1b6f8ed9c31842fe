"""General checks for lesson exercises. Each says what is wrong, but not the expected value."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hctrace.errors import InputError
from hctrace.formatting.numbers import format_count, format_number
from hctrace.practice.grading.parsing import quote_answer, read_cluster, read_number, to_list
from hctrace.practice.grading.precision import Precision
from hctrace.practice.verdict import Verdict, is_incomplete
from hctrace.trace import Cut


def check_that(
    answer: object, *conditions: tuple[Callable[[Any], object], str], why: str = ""
) -> Verdict:
    """Check that an answer satisfies each condition, in order.

    Parameters
    ----------
    answer : object
        The learner's answer. None or `...`, at any depth, means not answered yet.
    *conditions : (callable, str)
        A predicate, and the message if it is false. An `InputError` that the predicate raises
        supplies its own message.
    why : str, optional
        Appended to "Correct".

    Examples
    --------
    >>> hctrace.practice.check_that([0, 1], (lambda points: len(points) == 4, "Give four."))
    Not quite. Give four.
    """
    if is_incomplete(answer):
        return Verdict(None)
    try:
        failures = (Verdict(False, message) for holds, message in conditions if not holds(answer))
        return next(failures, Verdict(True, why))
    except InputError as error:
        return Verdict(False, error.message)
    except Exception as error:  # noqa: BLE001 - `answer` can have any type
        return Verdict(False, f"That answer could not be tested ({type(error).__name__}: {error}).")


def check_number(
    answer: object,
    expected: float,
    mistakes: Mapping[float, str] | None = None,
    *,
    why: str = "",
    hint: str = "",
    decimals: int | None = None,
) -> Verdict:
    """Check a number. An integer, such as a count, must be exact unless `decimals` is given.

    Parameters
    ----------
    answer : str or number
        In any form that `read_number` accepts.
    expected : float
        The correct value.
    mistakes : dict, optional
        Maps a wrong value to its explanation. If several values match, the nearest applies.
    why : str, optional
        Appended to "Correct".
    hint : str, optional
        Appended to the message for any other wrong value.
    decimals : int, optional
        As for `check`. By default 2, or enough for three significant digits of `expected`.

    Examples
    --------
    >>> hctrace.practice.check_number(8.25, 26 / 3, {8.25: "That ignores the sizes."})
    Not quite. That ignores the sizes.
    """
    if not (verdict := check_that(answer, (lambda text: [read_number(text)], ""))):
        return verdict
    value = read_number(answer)
    mistakes = mistakes or {}

    def is_match(target: float) -> bool:
        if decimals is None and math.isclose(target, round(target)):
            return math.isclose(value, target, abs_tol=1e-12)
        return Precision.from_values([target], decimals).is_right(value, target)

    matches = filter(is_match, (expected, *mistakes))
    nearest = min(matches, key=lambda target: round(abs(target - value), 9), default=None)
    if nearest is not None:
        return Verdict(True, why) if nearest == expected else Verdict(False, mistakes[nearest])
    precision = Precision.from_values([expected], decimals)
    if precision.is_imprecise(value, expected):
        return Verdict(False, f"It is not {value:g}. {precision.describe_imprecision()}")
    direction = "large" if value > expected else "small"
    return Verdict(False, f"{format_number(value)} is too {direction}. {hint}".strip())


def check_choice(
    answer: object,
    right_option: object,
    explanations: Mapping[Any, str] | None = None,
    *,
    why: str = "",
) -> Verdict:
    """Check a multiple-choice answer, ignoring case and surrounding punctuation.

    Parameters
    ----------
    answer : str or int
        The learner's choice.
    right_option : str or int
        The correct option.
    explanations : dict, optional
        Maps each option to the message for choosing it.
    why : str, optional
        Appended to "Correct", in place of the correct option's explanation.

    Examples
    --------
    >>> hctrace.practice.check_choice("(A)", "b", {"a": "It uses only the nearest pair."})
    Not quite. It uses only the nearest pair.
    """
    if is_incomplete(answer):
        return Verdict(None)
    choice = _normalize_option(answer)
    explanations = explanations or {}
    messages = {_normalize_option(option): text for option, text in explanations.items()}
    if choice == _normalize_option(right_option):
        return Verdict(True, why or messages.get(choice, ""))
    options = ", ".join(sorted({str(option) for option in (right_option, *explanations)}))
    fallback = f"one of the options: {options}" if explanations else "the answer"
    return Verdict(False, messages.get(choice, f"{quote_answer(answer)} is not {fallback}."))


def _normalize_option(option: object) -> str:
    """Return `option` as case-folded text without surrounding punctuation."""
    is_integer = isinstance(option, float) and option.is_integer()
    return str(option).removesuffix(".0" if is_integer else "").strip(" .()[]\"'").casefold()


def check_partition(answer: object, cut: Cut, *, why: str = "") -> Verdict:
    """Check the clusters of a cut, in any order and with any numbering.

    Parameters
    ----------
    answer : object
        A `Cut`, or any form that `read_partition` accepts.
    cut : Cut
        The correct clusters.
    why : str, optional
        Appended to "Correct".

    Examples
    --------
    >>> cut = hctrace.agglomerate([0, 1, 5], "single").cut(k=2)
    >>> hctrace.practice.check_partition("1 | 2 3", cut)
    Not quite. 2 and 3 are not in one cluster at this cut.
    """
    labels = cut.trace.labels
    answer = answer.clusters if isinstance(answer, Cut) else answer
    if not (verdict := check_that(answer, (lambda text: read_partition(text, labels), ""))):
        return verdict
    clusters = read_partition(answer, labels)
    if len(clusters) != cut.k:
        count = format_count(len(clusters), "cluster")
        direction = "fewer" if cut.k < len(clusters) else "more"
        return Verdict(False, f"You have {count}, and this cut makes {direction}.")
    expected = dict(zip(labels, cut.assignments.tolist(), strict=True))
    for first, *others in clusters:
        if misplaced := [label for label in others if expected[label] != expected[first]]:
            return Verdict(False, f"{first} and {misplaced[0]} are not in one cluster at this cut.")
    return Verdict(True, why)


def read_partition(answer: object, labels: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """Parse a partition of `labels` into clusters.

    Parameters
    ----------
    answer : str, collection or dict
        A collection of clusters in the forms that `read_cluster` accepts, text such as
        "AB | C", or a cluster number for each object (a sequence, or a dict by label).
    labels : sequence of str
        The objects.

    Raises
    ------
    InputError
        If a label is unknown, repeated or missing.

    Examples
    --------
    >>> hctrace.practice.read_partition([["oak", "elm"], "Ash"], ["ash", "elm", "oak"])
    (('elm', 'oak'), ('ash',))
    """
    if isinstance(answer, Mapping):
        by_label = {str(key): value for key, value in answer.items()}
        is_by_label = set(by_label) == set(labels)
        answer = [by_label[label] for label in labels] if is_by_label else answer.values()
    items = answer.split("|") if isinstance(answer, str) and "|" in answer else to_list(answer)
    if items is None:
        raise InputError("Give a list of clusters, or a list with one cluster number per object.")
    if all(to_list(item) is None for item in items):
        if len(items) == len(labels):
            groups: dict[str, list[str]] = {}
            for label, item in zip(labels, items, strict=True):
                groups.setdefault(_normalize_option(item), []).append(label)
            return tuple(map(tuple, groups.values()))
        if not all(isinstance(item, str) for item in items):
            raise InputError(f"Give {len(labels):,} cluster numbers, or one list for each cluster.")
    clusters = tuple(read_cluster(item, labels) for item in items)
    counts = Counter(label for cluster in clusters for label in cluster)
    for label in labels:
        if counts[label] != 1:
            where = "more than one" if counts[label] else "none"
            raise InputError(f"{label} is in {where} of your clusters. It must be in exactly one.")
    return clusters
