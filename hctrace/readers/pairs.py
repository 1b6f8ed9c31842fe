"""Reads a table that is written as a list of pairs: name, name, value."""

import math
from dataclasses import dataclass

import numpy as np

from hctrace.data.arrays import validate_column_names
from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.readers.body import Body
from hctrace.readers.columns import Column, name_columns
from hctrace.readers.numerals import is_text


@dataclass(frozen=True)
class Pairs:
    """The two names in each row, and the columns after them."""

    pairs: list[tuple[str, str]]
    labels: list[str]  # In order of first appearance.
    columns: dict[str, Column]

    @property
    def is_mostly_complete(self) -> bool:
        """Whether at least half of the possible pairs are listed."""
        return 2 * len(set(self.pairs)) >= math.comb(len(self.labels), 2)

    def choose_column(self, value_column: str | None) -> Column:
        """Return the column that holds the entries."""
        if value_column is not None:
            return self.columns[validate_column_names(value_column, list(self.columns))[0]]
        names = [name for name, column in self.columns.items() if column.has_numbers]
        if len(names) > 1:
            message = f"Each pair has a number in the columns {format_names(names)}."
            raise InputError(message, [{"value_column": name} for name in names[:8]])
        return self.columns[next(iter(names or self.columns))]

    def to_square(self, values: np.ndarray) -> np.ndarray:
        """Return the square of `values`, which has one value for each pair."""
        size = len(self.labels)
        if not self.is_mostly_complete:
            message = (
                f"The file lists only {len(self.pairs):,} of the {math.comb(size, 2):,} pairs."
            )
            raise InputError(message)
        index_of = {label: index for index, label in enumerate(self.labels)}
        rows, columns = ([index_of[pair[side]] for pair in self.pairs] for side in (0, 1))
        square = np.full((size, size), np.nan)
        square[rows, columns] = values
        is_conflict = (square[rows, columns] != values) & ~np.isnan(values)
        if is_conflict.any():
            names = format_names(self.pairs[is_conflict.argmax()])
            raise InputError(f"The pair {names} is listed with two different values.")
        return np.where(np.isnan(square), square.T, square)


def find_pairs(body: Body, allows_numbers: bool) -> Pairs | None:
    """Return the pairs if two adjacent columns name the same objects, after at most an index.

    With `allows_numbers`, integers are names too, provided that every pair of them is listed.
    """
    for start in range(min(2, len(body.columns) - 2)):
        sides = [Column("", cells) for cells in body.columns[start : start + 2]]
        is_named = all(side.has_text_cells and is_text(side.texts[-1]) for side in sides)
        is_last = len(body.columns) == start + 3
        if not is_named and not (allows_numbers and is_last and all(s.is_integer for s in sides)):
            continue
        first = (
            0 if sides[0].texts[0] or sides[1].texts[0] else 1
        )  # pandas writes the header ",,0".
        left, right = (side.texts[first:] for side in sides)
        pairs = list(zip(left, right, strict=True))
        labels = list(dict.fromkeys(name for pair in pairs for name in pair))
        if set(left).isdisjoint(right) or len(labels) < 3 or len(pairs) > len(labels) ** 2:
            continue
        pair_count = math.comb(len(labels), 2)
        if is_named or len({frozenset(p) for p in pairs if p[0] != p[1] and all(p)}) == pair_count:
            headings = (body.header + [""] * len(body.columns))[: len(body.columns)]
            table = name_columns(
                map(Column, headings, (cells[first:] for cells in body.columns), strict=True)
            )
            return Pairs(pairs, labels, dict(list(table.items())[start + 2 :]))
    return None
