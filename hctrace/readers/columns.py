"""One column of a file or DataFrame, and the rules that give it a role."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from hctrace.data.arrays import deduplicate_names
from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.readers import numerals
from hctrace.readers.body import Body

ID_HEADING = re.compile(r"(?i:(.*[\W_])?id|id[\W_].*)|.*[a-z]I[Dd]")
INDEX_HEADING = re.compile(r"(?i)|#|rownames|unnamed: 0(\.\d)?")
COUNTER_HEADING = re.compile(r"(?i)index|row|(s[lr]?[\W_]*)?n[or]\.?|n°|№")
CLUSTER_HEADING = re.compile(  # SPSS saves clusters as CLU3_1 or QCL_1.
    r"(?i)(.*[\W_])?(cl[uú]ster|klaster|кластер|k.?means|clu\d+_|qcl_)[\W_]*(\d+\)?|labels?|number)?"
)
LABEL_HEADING = re.compile("(?i)id|name|label|sample|gene|country|city|state")
PREFIXED_INTEGER = re.compile(r"(?:#|[A-Za-z]{1,3}(?:\. )?)(\d{1,18})")
# A number with a prefix or suffix, or a spreadsheet's error value. A longer word before an integer
# makes a name, such as Site 1, but one non-ASCII letter may be a misdecoded currency sign.
AFFIXED_NUMBER = re.compile(
    r"(\W{0,3}|[^\x00-\x7f]|[A-Z]{1,3} |\w+\. |\D+(?=\d+[.,]\d)|[A-Za-z]{1,3}(?=\d+$))"
    r"\d+([., ]\d+)*(\D{0,12}|\D*m[23]|\s*±.*)|#[A-Z/0]+[!?]|Err:\d+"
)
DIAGONAL_MARKS = frozenset("xX×*")
EXPORT_ADVICE = " If a program printed this table, export it as a CSV file instead."
MAX_DISTINCT_CELLS = 200  # The role depends on this many of the most common cells.


class Role(StrEnum):
    """What a column holds. The value is the reason that a note gives for leaving it out."""

    NUMERIC = "not chosen"
    BOOLEAN = "true or false"
    EMPTY = "empty"
    TEXT = "text"
    CATEGORICAL = "categorical"
    IDENTIFIER = "an identifier"
    CODE = "a code with leading zeros"
    ROW_NUMBERS = "row numbers"
    CLUSTERS = "cluster numbers"


class Column:
    """A heading, and `cells`: an array of numbers, or an object array of text."""

    def __init__(self, heading: object, cells: np.ndarray) -> None:
        self.heading = " ".join(str(heading).split())
        self.cells = cells
        self.has_text_cells = cells.dtype == object
        self.may_be_labels = bool(LABEL_HEADING.fullmatch(self.heading))

    @cached_property
    def texts(self) -> list[str]:
        """The cells as stripped text."""
        if self.has_text_cells:
            return list(map(str.strip, self.cells))
        return [str(cell).removesuffix(".0").replace("nan", "") for cell in self.cells.tolist()]

    @cached_property
    def numbers(self) -> np.ndarray:
        """The cells as numbers under either decimal mark, with NaN for the others."""
        return self.parse_cells(".,")[0]

    @property
    def has_numbers(self) -> bool:
        """Whether any cell is a number, with no unknown prefix or suffix."""
        return not np.isnan(self.numbers).all()

    @property
    def is_integer(self) -> bool:
        """Whether no number has a fraction."""
        return not (self.numbers > np.floor(self.numbers)).any()

    @property
    def is_distinct(self) -> bool:
        """Whether the cells are distinct names or integers."""
        return self.is_integer and len(set(self.texts) - {""}) == len(self.cells)

    @property
    def is_key(self) -> bool:
        """Whether the cells are distinct integers."""
        return self.is_integer and np.isfinite(np.unique(self.numbers)).sum() == len(self.cells) > 0

    @property
    def is_counter(self) -> bool:
        """Whether the cells are consecutive integers, in any order."""
        return self.is_key and np.ptp(self.numbers) == len(self.cells) - 1

    @property
    def is_increasing(self) -> bool:
        """Whether each number is above the one before it."""
        return bool((np.diff(self.numbers) > 0).all())

    @property
    def is_feature(self) -> bool:
        """Whether the column is clustered by default."""
        return self.role in (Role.NUMERIC, Role.BOOLEAN)

    @cached_property
    def role(self) -> Role:
        """What the heading and the cells show that the column holds."""
        counts = {cell: n for cell, n in self._cell_counts.items() if not numerals.is_empty(cell)}
        if counts and numerals.find_boolean_words(self._cell_counts):
            return Role.BOOLEAN
        if not counts and not self.has_numbers:
            return Role.EMPTY
        if ID_HEADING.fullmatch(self.heading) and self.is_integer:
            return Role.IDENTIFIER
        numeric = [c for c in counts if numerals.is_number(c) or AFFIXED_NUMBER.fullmatch(c)]
        if 2 * sum(counts[c] for c in numeric) < sum(counts.values()) or self._are_names(numeric):
            return Role.TEXT
        if CLUSTER_HEADING.fullmatch(self.heading) and self.is_integer:
            return Role.CLUSTERS
        if INDEX_HEADING.fullmatch(self.heading) and self.is_key:
            return Role.ROW_NUMBERS
        is_fixed_width = len(set(map(len, counts))) == 1
        is_code = is_fixed_width and re.fullmatch(r"0\d\d+", min(filter(None, self.texts)))
        return Role.CODE if is_code else Role.NUMERIC

    def _are_names(self, cells: list[str]) -> bool:
        """Return whether numeric-looking `cells` are names, as 1a is, or amounts, as R15 is."""
        if not cells or any(map(numerals.is_number, cells)):
            return False
        affixes = {re.sub(r"\d+", "0", cell.lower()) for cell in cells}
        if not all(map(PREFIXED_INTEGER.fullmatch, cells)):
            return {"0a", "0b"} <= affixes
        numbers = {int(m[1]) for m in map(PREFIXED_INTEGER.fullmatch, set(self.texts)) if m}
        return self.may_be_labels or len(affixes) > 1 or max(numbers) - min(numbers) < len(numbers)

    @cached_property
    def _cell_counts(self) -> dict[str, int]:
        counts = Counter(self.texts if self.has_text_cells else ())
        return dict(counts.most_common(MAX_DISTINCT_CELLS))

    def parse_cells(self, decimal_marks: str) -> tuple[np.ndarray, list[int]]:
        """Return the cells as numbers, and the indices of those that are neither one nor empty."""
        if not self.has_text_cells:
            return self.cells.astype(float, copy=False), []
        if not (words := numerals.find_boolean_words(self._cell_counts)):
            return numerals.parse_numbers(self.cells.tolist(), decimal_marks)
        texts = list(map(str.lower, self.texts))
        others = [
            i for i, text in enumerate(texts) if not (text in words or numerals.is_empty(text))
        ]
        return np.array([words.get(text, np.nan) for text in texts]), others

    def convert_cells(self, decimal_mark: str) -> np.ndarray:
        """Return the cells as numbers if they are all measurements or classes, or else as text."""
        if self.role in (Role.NUMERIC, Role.CLUSTERS, Role.CATEGORICAL) or not self.has_text_cells:
            numbers, text_rows = self.parse_cells(decimal_mark)
            if not text_rows:
                is_integer = self.is_integer and (np.abs(numbers) < 2**53).all()
                return numbers.astype(int if is_integer else float)
        return np.array(self.texts, dtype=object)


def name_columns(columns: Iterable[Column]) -> dict[str, Column]:
    """Return the columns under unique names. A first column such as `No.` numbers the rows."""
    columns = list(columns)
    columns[0].may_be_labels = True
    is_vote = any(column.heading.lower() == "yes" for column in columns)  # Then No is no number.
    if columns[1:] and COUNTER_HEADING.fullmatch(columns[0].heading) and not is_vote:
        columns[0].role = Role.ROW_NUMBERS if columns[0].is_counter else columns[0].role
    headings = (column.heading or f"column {j}" for j, column in enumerate(columns, 1))
    return dict(zip(deduplicate_names(headings), columns, strict=True))


def parse_columns(
    columns: dict[str, Column], row_names: Sequence[str], body: Body | None, is_table: bool = False
) -> tuple[np.ndarray, str]:
    """Return `columns` as a matrix, and their decimal mark. Raise for a cell that is no number."""
    mark = body and body.decimal_mark
    text_columns = [column.cells for column in columns.values() if column.has_text_cells]
    separator = body.cells.separator if body else None
    mark = mark or numerals.infer_decimal_mark(text_columns, separator) or "."
    parsed = {name: column.parse_cells(mark) for name, column in columns.items()}
    values = np.array([numbers for numbers, _ in parsed.values()]).T
    for name, (numbers, text_rows) in parsed.items():
        if not columns[name].has_text_cells:
            continue
        texts = columns[name].texts
        rows = [row for row in text_rows if not (is_table and texts[row] in DIAGONAL_MARKS)]
        problem = "which is not a number"
        is_percent = np.array(["%" in text for text in texts])
        if not rows and np.nan_to_num(numbers[~is_percent]).any():
            rows = np.flatnonzero(is_percent).tolist()
            problem = "but other cells have no %"
        if not rows:
            continue
        suggestions: list[Any] = []
        if body and body.cells.may_be_misdecoded and not texts[rows[0]].isascii():
            suggestions.append({"encoding": "cp1252"})
        is_valueless = np.isnan(values).all(axis=1)  # As a row of units is.
        if body and is_valueless[rows[0]] and not is_valueless.all():
            if body.header_index is None and rows[0]:  # It may be the header, under a title.
                suggestions.append(body.cells.suggest_skipping(body.indices[: rows[0]]))
            suggestions.append(body.cells.suggest_skipping(compress(body.indices, is_valueless)))
        if not is_table and (others := [n for n in columns if n != name and not parsed[n][1]]):
            suggestions.append({"columns": others})
        cell = f'Row "{row_names[rows[0]]}", column "{name}" holds {format_names([texts[rows[0]]])}'
        raise InputError(f"{cell}, {problem}.{EXPORT_ADVICE if is_table else ''}", suggestions)
    return values, mark
