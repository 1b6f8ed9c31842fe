"""Parses clusters and numbers as students type them."""

import ast
import math
import operator
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from numbers import Real
from typing import Any

from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.practice.grading.precision import Precision

MAX_ITEM_COUNT = 20_000
MAX_CLUSTER_LENGTH = 2000  # characters
MAX_NUMBER_LENGTH = 120
SEPARATORS = r"""\s,;+&|/{}()\[\]"'“”‘’∪.\-–，、"""  # allowed between and around labels
OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
SYMBOLS = str.maketrans({",": ".", "−": "-", "×": "*", "÷": "/", "⁄": "/", "^": "**", "²": "**2"})
FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
# Only known units are dropped, because the word in "15 Feb" or "2 pi" changes the meaning.
SUFFIX_PATTERN = re.compile(r"([kcm]?[mg]|mi|min|mya|(mile|unit|year)s?|\.\.\.|…)$")
ARITHMETIC_PATTERN = re.compile(r"[\s(√+-]*[\d.][\d\s.e+\-*/()√]*")
# 26/3/2027, 2027-02-15 and 15-02. The other forms of a date are no valid arithmetic.
DATE_PATTERN = re.compile(r"\d+([/-])\d+\1\d+|\d+-0\d|0\d-\d+")


def is_blank(value: object) -> bool:
    """Return whether `value` is None, `...` or a string of whitespace."""
    return value is None or value is ... or (isinstance(value, str) and not value.strip())


def is_unanswered(value: object) -> bool:
    """Return whether `value` is blank, or a container of nothing but blanks."""
    if isinstance(value, list | tuple | dict):
        return all(map(is_unanswered, value.values() if isinstance(value, dict) else value))
    return is_blank(value)


def to_list(value: Any) -> list[Any] | None:
    """Return the items of a sequence, set, array or DataFrame, or None for anything else."""
    is_scalar = isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0
    if is_scalar or not isinstance(value, Iterable):
        return None
    return list(islice(value.to_numpy() if hasattr(value, "to_numpy") else value, MAX_ITEM_COUNT))


def quote_answer(value: object) -> str:
    """Quote `value` on one line of at most 40 characters."""
    text = " ".join(str(value).split())
    return f'"{text if len(text) <= 40 else text[:39] + "…"}"'


def read_labels(text: object, labels: Sequence[str]) -> tuple[str, ...]:
    """Parse a sequence of labels, keeping the order in which they were typed.

    Parameters
    ----------
    text : str or collection
        Labels in any case, with or without separators and brackets. A whole label is never
        split: among objects 1 to 12, "12" is the twelfth. A label's first word or its number
        (2 for p2) is enough, if no other label has it.
    labels : sequence of str
        The valid labels.

    Raises
    ------
    InputError
        If `text` is empty, ambiguous, or has an unknown or repeated label.

    Examples
    --------
    >>> hctrace.practice.read_labels("d, C, B", "ABCD")
    ('D', 'C', 'B')
    """
    parts = to_list(text)
    found = [label for part in parts or [text] for label in _split_words(part, tuple(labels))]
    if not found:
        raise InputError(f"No cluster is named. Write its members, from {format_names(labels)}.")
    if repeated := [label for label in labels if found.count(label) > 1]:
        raise InputError(f'{quote_answer(text)} names "{repeated[0]}" twice. Write it once.')
    return tuple(found)


def read_cluster(text: object, labels: Sequence[str]) -> tuple[str, ...]:
    """Parse the members of a cluster, and return them in the order of `labels`.

    Parameters
    ----------
    text : str or collection
        The members, in any form that `read_labels` accepts.
    labels : sequence of str
        The valid labels.

    Examples
    --------
    >>> {hctrace.practice.read_cluster(text, "ABC") for text in ("BA", "{a, b}", ["A", "B"])}
    {('A', 'B')}
    """
    return tuple(sorted(read_labels(text, labels), key=labels.index))


def _split_words(part: object, labels: tuple[str, ...]) -> list[str]:
    """Return the labels in one string or number."""
    if is_blank(part):
        return []
    text = str(int(part) if isinstance(part, float) and part.is_integer() else part)
    if text in labels:
        return [text]
    if len(text) > MAX_CLUSTER_LENGTH:
        raise InputError(f"{quote_answer(text)} is longer than {MAX_CLUSTER_LENGTH} characters.")
    pattern = "|".join(map(re.escape, sorted(filter(None, labels), key=len, reverse=True)))
    words = re.findall(rf"(?:{pattern})(?![^{SEPARATORS}])|[^{SEPARATORS}]+", text, re.IGNORECASE)
    conjunctions = {"and"} - {label.lower() for label in labels}
    words = [word for word in words if word.lower() not in conjunctions]
    try:
        return [label for word in words for label in _segment_word(word, labels)]
    except InputError:
        aliases = _build_aliases(labels)
        keys = map(_normalize_label, re.split(r"[,;+]|(?<=\d)\W+(?=\d)", text))
        with suppress(InputError):
            return [aliases[alias] for key in keys for alias in _segment_word(key, tuple(aliases))]
        raise


def _build_aliases(labels: tuple[str, ...]) -> dict[str, str]:
    """Map each normalized label, first word and number (2 for p2) to its label, if it is unique."""
    owners = defaultdict(set)
    for label in labels:
        for alias in (label, label.partition(" ")[0], re.sub(r"^\D+0*(?=\d+$)", "", label)):
            owners[_normalize_label(alias)].add(label)
    return {alias: found.pop() for alias, found in owners.items() if alias and len(found) == 1}


def _normalize_label(text: str) -> str:
    """Return the letters and digits of `text`, case-folded."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _segment_word(word: str, labels: tuple[str, ...]) -> list[str]:
    """Return the labels that are concatenated in `word`, ignoring case only if necessary."""
    quoted = quote_answer(word)
    names = format_names(labels, 12)
    for fold in (str, str.casefold):
        text = fold(word)
        prefixes: dict[int, list[list[str]]] = {0: [[]]}  # the parses of text[:index]
        for index in range(len(text)):
            for prefix in prefixes.pop(index, [])[:8]:  # enough to detect an ambiguity
                for label in labels:
                    if label and text.startswith(fold(label), index):
                        prefixes.setdefault(index + len(fold(label)), []).append([*prefix, label])
        found = prefixes.get(len(text), [])
        distinct = [parse for parse in found if len(set(parse)) == len(parse)]
        parses = [[label] for label in labels if fold(label) == text] or distinct or found[:1]
        if len(parses) == 1:
            return parses[0]
        if parses:
            options = " or ".join(quote_answer(", ".join(parse)) for parse in parses[:2])
            raise InputError(f"{quoted} could mean {options}. Write commas and exact case.")
    raise InputError(f"{quoted} is not made of the labels, which are {names}.")


def read_number(text: object) -> float:
    """Parse a number or a short arithmetic expression.

    Parameters
    ----------
    text : str or number
        A comma is a decimal mark. Two forms of one value, such as "17.6 (88/5)" or
        "88/5 = 17.6", are accepted if they agree. A common unit, as in "22 km", is ignored,
        and so is anything but arithmetic before an equals sign, as in "d(AB,C) = 8.67".

    Raises
    ------
    InputError
        If `text` is not one finite number.

    Examples
    --------
    >>> [hctrace.practice.read_number(text) for text in ("6,5", "13/2", "6½", "√42.25")]
    [6.5, 6.5, 6.5, 6.5]
    """
    try:
        if isinstance(text, Real | Decimal) and not isinstance(text, bool):
            values = [float(text)]
        else:
            values = [_evaluate(ast.parse(form, mode="eval").body) for form in _split_forms(text)]
    except ArithmeticError, SyntaxError, ValueError:
        values = []
    if not values or not all(map(math.isfinite, values)):
        raise InputError(f"{quote_answer(text)} is not a number. Write it like 8.67, 26/3 or √2.")
    shortest = min(values, key=lambda value: len(f"{value:.12g}"))
    if not all(Precision.from_values(values).is_right(shortest, value) for value in values):
        raise InputError(f"{quote_answer(text)} has different values. Write one.")
    return shortest


def _split_forms(value: object) -> list[str]:
    """Return each form of the number in `value` as a Python expression."""
    text = re.sub("[¼-¾⅐-⅞]", lambda m: " " + unicodedata.normalize("NFKC", m[0]), str(value))
    text = SUFFIX_PATTERN.sub("", text.translate(FULL_WIDTH_TO_ASCII).lower().strip())
    text = text.strip().lstrip("~").translate(SYMBOLS).replace("sqrt", "√").replace("%", "/100")
    *sides, result = re.split("[=≈]", re.sub(r"\(\s*[=≈]", "(", text))
    is_date = DATE_PATTERN.fullmatch(text)
    if len(text) > MAX_NUMBER_LENGTH or is_date or not ARITHMETIC_PATTERN.fullmatch(result):
        raise ValueError(text)
    text = "=".join([*filter(ARITHMETIC_PATTERN.fullmatch, sides), result])
    text = re.sub(r"(?<=[\d)])\s*\((.+)\)$", r"=\1", text)  # 17.6 (88/5)
    text = re.sub(r"(?<![\d.])0+(?=\d)", "", text)  # 08 is a syntax error
    text = re.sub(r"(?<![\d.])(\d+) +(\d+/\d+)", r"(\1+\2)", text)  # 8 2/3
    text = re.sub(r"√\s*([\d.]+)", r"√(\1)", text)
    text = re.sub(r"(?<=[\d)])\s*√", "*√", text).replace("√", "sqrt")
    return [form.strip() for form in text.split("=")]


def _evaluate(node: ast.expr) -> float:
    """Evaluate a tree of numbers, `OPERATORS` and square roots."""
    match node:
        case ast.Constant(int() | float() as value):
            return float(value)
        case ast.UnaryOp(ast.USub(), operand):
            return -_evaluate(operand)
        case ast.BinOp(left, symbol, right) if type(symbol) in OPERATORS:
            return OPERATORS[type(symbol)](_evaluate(left), _evaluate(right))
        case ast.Call(ast.Name("sqrt"), [argument], []):
            return math.sqrt(_evaluate(argument))
    raise ValueError(node)
