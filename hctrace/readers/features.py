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
from hctrace.readers.columns import Column, Role
from hctrace.readers.numerals import infer_decimal_mark
from hctrace.readers.summary_rows import find_summary_rows
from hctrace.validation import validate_choice
lazy from hctrace.readers.body import Body

COUNTER_HEADING = re.compile(r"(?i)index|row|(s[lr]?[\W_]*)?n[or]\.?|n°|№")
CLASS_HEADING = re.compile(
    r"(?i)([ck]lass?(es?|a)?|label|target|gr(ou|u|oe)pp?[aeo]?|species|[ck]ategor(y|i[ae]|ía)"
    r"|cultivar|класс|группа)s?"
)
KEY_HEADING = re.compile(r"(?i).*(id|key|code|nu[m]+b?er|nr|zip|[\W_]n(o|um))\.?|(id|cod).+")


@dataclass(frozen=True)
class Dataset:
    """The columns of a DataFrame or, if `body` is set, of a file."""

    table: dict[str, Column]
    source_rows: SourceRows
    notes: tuple[str, ...] = ()
    body: Body | None = None
    index_labels: Sequence[str] = ()
    has_named_index: bool = False  # Otherwise a column of names takes precedence over the index.


def select_points(
    dataset: Dataset, labels: Labels, columns: object, missing: str, summary_rows: str
) -> Points:
    """Return the points in `dataset`, with a note of each choice."""
    table = dataset.table
    row_count = len(dataset.source_rows.indices)
    is_column_name = type(labels) in (str, int)
    label_column = validate_column_names(labels, list(table))[0] if is_column_name else None
    if columns is None:
        features = _choose_features(table, label_column, labels is False)
    else:
        features = validate_column_names(columns, list(table))
    used = set(features)
    unused = [name for name in table if name not in used and table[name].role != Role.EMPTY]
    if labels is None and not dataset.has_named_index:
        label_column = _choose_label_column(table, unused)

    notes = list(dataset.notes)
    texts: Sequence[str] = ()
    if label_column is not None:
        texts = table[label_column].texts
        notes.append(f'The labels come from "{label_column}".')
    elif labels is None and dataset.index_labels:
        texts = dataset.index_labels
        notes.append("The labels come from the index.")
    elif labels is not None and labels is not False:
        texts = validate_names(row_count, labels)
    given = [text or str(number) for number, text in enumerate(texts or [""] * row_count, 1)]
    row_names = deduplicate_names(given)
    if renamed := [name for name, text in zip(row_names, given, strict=True) if name != text]:
        notes.append(f"Repeated labels were numbered: {format_names(renamed, 3)}.")

    values, mark = _parse_features(dataset, features, row_names)
    notes.append(f"Columns used: {format_names(features, 12)}.")
    if booleans := [name for name in features if table[name].role == Role.BOOLEAN]:
        notes.append(f"Read as 1 for true and 0 for false: {format_names(booleans)}.")
    left_out = {
        name: _convert_unused_column(column, mark)
        for name, column in table.items()
        if name not in used and name != label_column and (column.heading or name in unused)
    }
    for role in dict.fromkeys(table[name].role for name in left_out):
        names = [name for name in left_out if table[name].role == role]
        notes.append(f"Left out ({role}): {format_names(names)}.")
    row_texts = texts or (table[unused[0]].texts if unused else ())
    return Points.from_fields(
        values,
        row_names,
        features,
        missing=missing,
        summary_indices=_resolve_summary_rows(dataset, values, row_texts, summary_rows),
        left_out=left_out,
        notes=notes,
        source_rows=dataset.source_rows,
    )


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
    if features[0] == names[0] and features[1:] and not is_unlabeled and _is_counter(first):
        if COUNTER_HEADING.fullmatch(names[0]) and "yes" not in map(str.lower, names):
            first.role = Role.ROW_NUMBERS
            del features[0]
        elif names[0] != "x" and (np.diff(first.numbers) == 1).all() and len(first.cells) > 3:
            as_labels = {"columns": features[1:]} if label_column else {"labels": names[0]}
            message = f'Column "{names[0]}" counts up, so it may number the rows, not measure them.'
            if names[:2] != ["X", "Y"]:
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


def _is_counter(column: Column) -> bool:
    """Return whether the cells are consecutive integers, in any order."""
    return column.is_key and np.ptp(column.numbers) == len(column.cells) - 1


def _may_be_code(column: Column, table: dict[str, Column]) -> bool:
    """Return whether both the heading and the values are those of an identifier or a class."""
    if CLASS_HEADING.fullmatch(column.heading):
        return column.is_integer and not column.is_key
    # R names a column of row numbers X.
    if COUNTER_HEADING.fullmatch(column.heading) or (column.heading == "X" and "Y" not in table):
        return _is_counter(column)
    if not KEY_HEADING.fullmatch(column.heading) or not column.is_key:
        return False
    is_word_ending = column.heading.lower().endswith("id")  # As in both userid and lipid.
    is_sorted = (np.diff(column.numbers) > 0).all()
    return not is_word_ending or is_sorted or min(map(len, column.texts)) >= 4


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


def _parse_features(
    dataset: Dataset, features: Sequence[str], row_names: Sequence[str]
) -> tuple[np.ndarray, str]:
    """Return the features as a matrix and their decimal mark, or raise for an invalid cell."""
    body = dataset.body
    columns = {name: dataset.table[name] for name in features}
    text_columns = (column.cells for column in columns.values() if column.has_text_cells)
    separator = body.cells.separator if body else ","
    mark = (body and body.decimal_mark) or infer_decimal_mark(text_columns, separator) or "."
    parsed = {name: column.parse_cells(mark) for name, column in columns.items()}
    for name, (numbers, text_rows) in parsed.items():
        rows = text_rows
        problem = "which is not a number"
        if not rows and columns[name].has_text_cells:
            is_percent = np.array(["%" in cell for cell in columns[name].cells])
            if np.nan_to_num(numbers[~is_percent]).any():
                rows = np.flatnonzero(is_percent).tolist()
                problem = "but other cells have no %"
        if rows:
            cell = columns[name].texts[rows[0]]
            others = [other for other in features if other != name and not parsed[other][1]]
            suggestions: list[dict[str, object]] = [{"columns": others}] if others else []
            encoding = body and body.cells.detected_encoding
            if encoding and not cell.isascii() and not re.search("1252|UTF", encoding):
                suggestions.insert(0, {"encoding": "cp1252"})
            position = f'Row "{row_names[rows[0]]}", column "{name}"'
            raise InputError(f"{position} holds {format_names([cell])}, {problem}.", suggestions)
    return np.array([numbers for numbers, _ in parsed.values()]).T, mark


def _convert_unused_column(column: Column, mark: str) -> np.ndarray:
    """Return a column for `left_out`: numbers if it holds only numbers, and otherwise text."""
    if column.role in (Role.NUMERIC, Role.CLUSTERS, Role.CATEGORICAL):
        numbers, text_rows = column.parse_cells(mark)
        if not text_rows:
            is_integer = (numbers == numbers.round()).all() and (np.abs(numbers) < 2**53).all()
            return numbers.astype(int if is_integer else float)
    return np.array(column.texts, dtype=object)


def _resolve_summary_rows(
    dataset: Dataset, values: np.ndarray, texts: Sequence[str], policy: str
) -> list[int]:
    """Return the indices of the summary rows that `policy` drops, or raise if it refuses them."""
    policy = validate_choice(policy, ("refuse", "drop", "keep"), "choice for summary rows")
    relations = {} if policy == "keep" else find_summary_rows(values, texts)
    if policy == "drop" or not relations:
        return list(relations)
    suggestions: list[Any] = [{"summary_rows": "drop"}, {"summary_rows": "keep"}]
    if body := dataset.body:
        suggestions[0] = body.cells.suggest_skipping(body.indices[row] for row in relations)
        if not body.cells.skipped_lines:
            suggestions[1] = {"skip_lines": []}
    sentences = [
        f"Row {format_names([(texts and texts[row]) or row + 1])} {relation} of other rows."
        for row, relation in relations.items()
    ]
    raise InputError(" ".join(sentences[:4]), suggestions)
