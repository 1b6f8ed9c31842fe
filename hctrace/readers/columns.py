"""One column of a file or DataFrame, and the rules that give it a role."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property

import numpy as np

from hctrace.data.arrays import deduplicate_names
from hctrace.readers.numerals import find_boolean_words, is_empty, is_number, parse_numbers

ID_HEADING = re.compile(r"(?i:(.*[\W_])?id|id[\W_].*)|.*[a-z]I[Dd]")
INDEX_HEADING = re.compile(r"(?i)|#|rownames|unnamed: 0(\.\d)?")
CLUSTER_HEADING = re.compile(  # SPSS saves clusters as CLU3_1 or QCL_1.
    r"(?i)(.*[\W_])?(cl[uú]ster|klaster|кластер|k.?means|clu\d+_|qcl_)[\W_]*(\d+\)?|labels?|number)?"
)
# A number with a prefix or suffix, or a spreadsheet's error value. Letters before an integer make
# a name, such as S1, except for one non-ASCII letter, which may be a misdecoded currency sign.
AFFIXED_NUMBER = re.compile(
    r"""(?xi) (?: [^\w\s]{0,2} | [^\x00-\x7f] ) \s* \d+ (?:[.,]\d+)* \s* [^\d\s]* (?:(?<=m)[23])?
    | [^\d\s]{1,3} \s* \d+ [.,] \d+ | \#[A-Z/0]+[!?] | Err:\d+"""
)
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
    def is_key(self) -> bool:
        """Whether the cells are distinct integers."""
        return self.is_integer and np.isfinite(np.unique(self.numbers)).sum() == len(self.cells)

    @property
    def is_feature(self) -> bool:
        """Whether the column is clustered by default."""
        return self.role in (Role.NUMERIC, Role.BOOLEAN)

    @cached_property
    def role(self) -> Role:
        """What the heading and the cells show that the column holds."""
        counts = {cell: count for cell, count in self._cell_counts.items() if not is_empty(cell)}
        if find_boolean_words(self._cell_counts) if self.has_text_cells else False:
            return Role.BOOLEAN
        if not counts if self.has_text_cells else np.isnan(self.cells).all():
            return Role.EMPTY
        if ID_HEADING.fullmatch(self.heading) and self.is_integer:
            return Role.IDENTIFIER
        numeric = [cell for cell in counts if is_number(cell) or AFFIXED_NUMBER.fullmatch(cell)]
        if 2 * sum(counts[cell] for cell in numeric) < sum(counts.values()):
            return Role.TEXT
        if CLUSTER_HEADING.fullmatch(self.heading) and self.is_integer:
            return Role.CLUSTERS
        if INDEX_HEADING.fullmatch(self.heading) and self.is_key:
            return Role.ROW_NUMBERS
        if len(set(map(len, counts))) == 1 and re.fullmatch(
            r"0\d\d+", min(filter(None, self.texts))
        ):
            return Role.CODE
        return Role.NUMERIC

    @cached_property
    def _cell_counts(self) -> dict[str, int]:
        counts = Counter(map(str.lower, self.texts) if self.has_text_cells else ())
        return dict(counts.most_common(MAX_DISTINCT_CELLS))

    def parse_cells(self, decimal_marks: str) -> tuple[np.ndarray, list[int]]:
        """Return the cells as numbers, and the indices of those that are neither one nor empty."""
        if not self.has_text_cells:
            return self.cells.astype(float, copy=False), []
        if words := find_boolean_words(self._cell_counts):
            values = np.array([words.get(text.lower(), np.nan) for text in self.texts])
            return values, [
                i for i in np.flatnonzero(np.isnan(values)) if not is_empty(self.texts[i])
            ]
        return parse_numbers(self.cells.tolist(), decimal_marks)


def name_columns(columns: Iterable[Column]) -> dict[str, Column]:
    """Return the columns under unique names."""
    columns = list(columns)
    headings = (column.heading or f"column {j}" for j, column in enumerate(columns, 1))
    return dict(zip(deduplicate_names(headings), columns, strict=True))
