"""Parses cells as people type them: `2.5`, `2,5`, `1 234,5`, `$5`, `TRUE`, `NA`."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import numpy as np

from hctrace.errors import InputError

MISSING_MARKER = re.compile(r"(?i)\s*(|--?|[–—?]|\.\.?|#?n/a|nan?|null|none)\s*")
CURRENCY = (
    r"(?:[¢-¥\u0e3f\u20a0-\u20c0元円원]|[A-Z]{0,2}\$|R[sp]\.?|kr\.?|zł|Kč|CHF|EUR|GBP|INR|USD)"
)
BOOLEAN_PAIRS = (
    "true/false t/f yes/no y/n wahr/falsch ja/nein vrai/faux oui/non verdadero/falso sí/no si/no "
    "vero/falso verdadeiro/falso sim/não waar/onwaar prawda/fałsz истина/ложь да/нет "
    "present/absent +/-"
)


def _compile_number_pattern(decimal_mark: str, group_mark: str) -> re.Pattern[str]:
    """Return a pattern whose groups are two signs, the mantissa, the exponent and a % sign."""
    integer = (
        rf"(?:\d+|[1-9]\d{{0,2}}(?:(?:{re.escape(group_mark)}\d\d)*[{group_mark}'’\s]\d{{3}})+)"
    )
    mantissa = rf"{integer}(?:[{decimal_mark}]\d*)?|[{decimal_mark}]\d+"
    prefix = rf"([+−-]?)(?:{CURRENCY}\s*([−-]?))?"
    suffix = rf"(?:\s*(?:{CURRENCY}|(%)))?"
    return re.compile(rf"\s*{prefix}({mantissa})(?:[eE]([+-]?\d{{1,4}}))?{suffix}\s*")


NUMBER_PATTERNS = {".": _compile_number_pattern(".", ","), ",": _compile_number_pattern(",", ".")}
NUMBER = re.compile("|".join(pattern.pattern for pattern in NUMBER_PATTERNS.values()))
NON_DIGITS = {mark: re.compile(rf"[^\d{mark}]") for mark in ".,"}


class NumericCell(str):
    """A number from a workbook, written with a decimal point whatever the other cells use."""

    __slots__ = ()


def is_empty(cell: str) -> bool:
    """Return whether a cell is blank or a usual marker of a missing value."""
    return bool(MISSING_MARKER.fullmatch(cell))


def is_number(cell: str) -> bool:
    """Return whether a cell is a number under either decimal mark."""
    return bool(NUMBER.fullmatch(cell))


def is_text(cell: str) -> bool:
    """Return whether a cell is neither empty nor a number."""
    return not is_empty(cell) and not is_number(cell)


def infer_decimal_mark(columns: Sequence[Collection[str]], separator: str | None) -> str | None:
    """Return the decimal mark that the cells show, or None if no number has a point or a comma.

    `separator` is None for the text in a DataFrame.
    """
    evidence: dict[str, str] = {}  # a cell that is a number under only this mark
    ambiguous: dict[int, str] = {}  # by column, a cell such as 1.234 that is one under both
    for index, cells in enumerate(columns):
        for symbol in ".,":
            for cell in (c for c in cells if symbol in c and not isinstance(c, NumericCell)):
                marks = [mark for mark in ".," if NUMBER_PATTERNS[mark].fullmatch(cell)]
                if len(marks) == 1:
                    evidence.setdefault(marks[0], cell.strip())
                    break
                if marks:
                    ambiguous[index] = cell.strip()
    if len(evidence) == 2:
        raise InputError(
            f'The numbers mix decimal points ("{evidence["."]}") and decimal commas '
            f'("{evidence[","]}"). Make them agree.'
        )
    if evidence or not ambiguous:
        return next(iter(evidence), None)
    integers = (cell for index in ambiguous for cell in columns[index] if cell.strip().isdecimal())
    if separator in (",", None) and "," not in "".join(ambiguous.values()) and not any(integers):
        return "."  # Beside 950, 1.200 could be a number of thousands.
    raise InputError(
        f'"{ambiguous.popitem()[1]}" could be a decimal fraction or a number of thousands.',
        [] if separator is None else [{"decimal": "."}, {"decimal": ","}],
    )


def parse_numbers(cells: Sequence[str], decimal_marks: str) -> tuple[np.ndarray, list[int]]:
    """Return the values under the first decimal mark that fits, and the indices of text cells."""
    if decimal_marks[0] == "." and "_" not in "".join(cells):  # float() reads 1_2 as 12.
        with suppress(ValueError):
            return np.array(cells, dtype=float), []
    values = [np.nan] * len(cells)
    text_indices = []
    for index, cell in enumerate(cells):
        for mark in "." if isinstance(cell, NumericCell) else decimal_marks:
            if match := NUMBER_PATTERNS[mark].fullmatch(cell):
                sign, second_sign, mantissa, exponent, percent = match.groups("")
                digits = NON_DIGITS[mark].sub("", mantissa).replace(",", ".")
                value = float(f"{digits}e{int(exponent or 0) - (2 if percent else 0)}")
                values[index] = -value if (second_sign or sign) in ("-", "−") else value
                break
        else:
            if not is_empty(cell):
                text_indices.append(index)
    return np.array(values), text_indices


def find_boolean_words(counts: Mapping[str, int]) -> dict[str, float]:
    """Return the value of each word of a pair such as yes/no, given the counts of some cells."""
    present = set(map(str.lower, counts))
    for true_word, false_word in (pair.split("/") for pair in BOOLEAN_PAIRS.split()):
        words = {true_word: 1.0, false_word: 0.0}
        # One of the words is not enough: "F" may be a sex, and "NO" a country.
        if words.keys() <= present or (true_word == "true" and words.keys() & present):
            others = sum(n for c, n in counts.items() if c.lower() not in words and not is_empty(c))
            # A few other cells are typing errors, unless the words are single letters.
            if not others or (len(true_word) > 1 and 4 * others < sum(counts.values())):
                return words
    return {}
