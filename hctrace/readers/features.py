"""Sorts the columns of a file or DataFrame into labels, features and the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

import numpy as np

from hctrace.data.arrays import deduplicate_names, validate_column_names, validate_names
from hctrace.data.points import Labels, Points, SourceRows
from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.readers.body import Body
from hctrace.readers.columns import COUNTER_HEADING, Column, Role, parse_columns
from hctrace.readers.summary_rows import find_summary_rows
from hctrace.validation import validate_choice

CLASS_HEADING = re.compile(
    r"(?i)([ck]lass?(es?|a)?|label|target|gr(ou|u|oe)pp?[aeo]?|species|[ck]ategor(y|i[ae]|ía)"
    r"|cultivar|класс|группа)s?"
)
KEY_HEADING = re.compile(r"(?i).*(key|code|nu[m]+b?er|nr|zip|[\W_]n(o|um))\.?|(id|cod).+")


@dataclass(frozen=True)
class Dataset:
    """The columns of a DataFrame or, if `body` is set, of a file, and the user's choices."""

    table: dict[str, Column]
    source_rows: SourceRows
    labels: Labels = None
    columns: object = None
    missing: str = "refuse"
    summary_rows: str = "refuse"
    body: Body | None = None
    index_labels: Sequence[str] = ()
    has_named_index: bool = False  # Otherwise a column of names takes precedence over the index.

    def list_columns(self) -> dict[str, bool]:
        """Return whether each column could be a feature."""
        return {name: c.is_feature and name != self.labels for name, c in self.table.items()}

    def select_points(self) -> Points:
        """Return the points, with a note of each choice."""
        table = self.table
        is_column_name = type(self.labels) in (str, int)
        label_column = validate_column_names(self.labels, [*table])[0] if is_column_name else None
        if self.columns is None:
            features = _choose_features(table, label_column, self.labels is False)
        else:
            features = validate_column_names(self.columns, list(table))
        used = set(features)
        unused = [name for name in table if name not in used and table[name].role != Role.EMPTY]
        if self.labels is None and not self.has_named_index:
            label_column = _choose_label_column(table, unused)

        notes = list(self.body.list_notes() if self.body else ())
        if self.body and self.body.header_index is None:
            notes.append("There is no header: the first row is data.")
        row_count = len(self.source_rows.indices)
        texts: Sequence[str] = ()
        if label_column is not None:
            texts = table[label_column].texts
            notes.append(f'The labels come from "{label_column}".')
        elif self.labels is None and (texts := self.index_labels):
            notes.append("The labels come from the index.")
        elif self.labels is not None and self.labels is not False:
            texts = validate_names(row_count, self.labels)
        given = [text or str(number) for number, text in enumerate(texts or [""] * row_count, 1)]
        row_names = deduplicate_names(given)
        if renamed := [name for name, text in zip(row_names, given, strict=True) if name != text]:
            notes.append(f"Repeated labels were numbered: {format_names(renamed, 3)}.")

        values, mark = parse_columns({name: table[name] for name in features}, row_names, self.body)
        notes.append(f"Columns used: {format_names(features, 12)}.")
        if booleans := [name for name in features if table[name].role == Role.BOOLEAN]:
            notes.append(f"Read as 1 for true and 0 for false: {format_names(booleans)}.")
        left_out = {
            name: column.convert_cells(mark)
            for name, column in table.items()
            if name not in used and name != label_column and (column.heading or name in unused)
        }
        for role in dict.fromkeys(table[name].role for name in left_out):
            names = [name for name in left_out if table[name].role == role]
            notes.append(f"Left out ({role}): {format_names(names)}.")
        texts = texts or (table[unused[0]].texts if unused else ())
        summaries = self._resolve_summary_rows(values, texts, row_names)
        fields: Any = {"left_out": left_out, "notes": notes, "source_rows": self.source_rows}
        return Points.from_fields(values, row_names, features, self.missing, summaries, **fields)

    def _resolve_summary_rows(
        self, values: np.ndarray, texts: Sequence[str], row_names: Sequence[str]
    ) -> list[int]:
        """Return the indices of the summary rows to drop, or raise if they are refused."""
        choices = ("refuse", "drop", "keep")
        policy = validate_choice(self.summary_rows, choices, "choice for summary rows")
        found = {} if policy == "keep" else find_summary_rows(values, texts, not self.body)
        if policy == "drop" or not found:
            return list(found)
        suggestions: list[Any] = [{"summary_rows": "drop"}, {"summary_rows": "keep"}]
        if self.body:
            suggestions[0] = self.body.cells.suggest_skipping(self.body.indices[i] for i in found)
            suggestions[1] = suggestions[1] if self.body.cells.skipped_lines else {"skip_lines": []}
        rows = [f"Row {format_names([row_names[i]])} {found[i]} of other rows." for i in found]
        raise InputError(" ".join(rows[:4]), suggestions)


def _choose_features(
    table: dict[str, Column], label_column: str | None, is_unlabeled: bool
) -> tuple[str, ...]:
    """Return the numeric columns. Raise if one of them may identify or classify the rows."""
    names = [name for name in table if table[name].role != Role.EMPTY]
    features = [name for name in names if table[name].is_feature and name != label_column]
    if not features:
        message = f"None of the columns {format_names(list(table))} is numeric."
        raise InputError(f"{message} Check the separator, and that the cells are plain numbers.")
    first = table[names[0]]
    is_coordinate = names[0] == "x" or names[:2] == ["X", "Y"]
    may_label = features[0] == names[0] and features[1:] and not (is_unlabeled or is_coordinate)
    if may_label and len(first.cells) > 3 and first.is_counter and first.is_increasing:
        as_labels = {"columns": features[1:]} if label_column else {"labels": names[0]}
        message = f'Column "{names[0]}" counts up, so it may number the rows, not measure them.'
        raise InputError(message, [as_labels, {"columns": features}])
    # A second table follows an empty column, and has a text column of its own.
    from_first_feature = dropwhile(lambda name: name != features[0], table)
    side = list(dropwhile(lambda name: table[name].heading or name in names, from_first_feature))
    side = side if any(table[name].role == Role.TEXT for name in side) else []
    suspects = [name for name in features if name in side or _may_be_code(table[name], table)]
    if suspects and (others := [name for name in features if name not in suspects]):
        role = "belong to a second table" if suspects[0] in side else "identify or classify rows"
        message = f"{format_names(suspects)} may {role}."
        raise InputError(message, [{"columns": others}, {"columns": features}])
    return tuple(features)


def _may_be_code(column: Column, table: dict[str, Column]) -> bool:
    """Return whether both the heading and the values are those of an identifier or a class."""
    if CLASS_HEADING.fullmatch(column.heading):
        return column.is_integer and not column.is_key
    if COUNTER_HEADING.fullmatch(column.heading) or (column.heading == "X" and "Y" not in table):
        return column.is_counter  # R names a column of row numbers X.
    if column.heading.lower().endswith("id"):  # Both userid and lipid.
        return column.is_key and (column.is_increasing or column.numbers.min() >= 1000)
    return bool(KEY_HEADING.fullmatch(column.heading)) and column.is_key


def _choose_label_column(table: dict[str, Column], unused: list[str]) -> str | None:
    """Return the first unused column whose cells mostly differ. Row numbers come last."""
    first = next((name for name in table if table[name].role != Role.EMPTY), None)
    for name in sorted(unused, key=lambda name: table[name].role == Role.ROW_NUMBERS):
        column = table[name]
        is_measurement = column.role == Role.CLUSTERS or (column.is_feature and column.has_numbers)
        min_count = len(column.cells) * (0.5 if name == first else 0.9)
        if not is_measurement and len(set(column.texts) - {""}) > min_count:
            return name
    return None
