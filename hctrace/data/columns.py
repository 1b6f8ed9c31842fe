"""Decides which columns of a file or DataFrame are labels, features or neither."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile

import numpy as np
lazy import pandas as pd

from hctrace.data.arrays import to_float_array
from hctrace.data.labels import deduplicate_names, validate_names
from hctrace.data.numerals import NumericCell, infer_decimal_mark, parse_booleans, parse_numbers
from hctrace.data.summary_rows import find_summary_rows
from hctrace.errors import InputError
from hctrace.formatting.names import format_names

type Frame = pd.DataFrame
type Labels = str | bool | Iterable[object] | None

ID_HEADING = re.compile(r"(?i:(.*[\W_])?id|id[\W_].*)|.*[a-z]I[Dd]")
ROW_NUMBER_HEADING = re.compile(r"(?i)|#|rownames|unnamed: 0(\.\d)?")
COUNTER_HEADING = re.compile(r"(?i)index|row|(s[lr]?[\W_]*)?n[or]\.?|n°|№")
CLASS_HEADING = re.compile(
    r"(?i)([ck]lass?(es?|a)?|label|target|gr(ou|u|oe)pp?[aeo]?|species|[ck]ategor(y|i[ae]|ía)"
    r"|cultivar|класс|группа)s?"
)
KEY_HEADING = re.compile(r"(?i).*(id|key|code|nu[m]+b?er|nr|zip|[\W_]n(o|um))\.?|(id|cod).+")
CLUSTER_HEADING = re.compile(  # SPSS saves clusters as CLU3_1 or QCL_1.
    r"(?i)(.*[\W_])?(cl[uú]ster|klaster|кластер|k.?means|clu\d+_|qcl_)[\W_]*(\d+\)?|labels?|number)?"
)
# A number with a unit or a mark, or a spreadsheet's error value.
FAULTY_NUMBER = re.compile(
    r"\s*([<>~≤≥(]?\s*-?\d[\d.,]*(\s+[^\d\s]+|[*)]|[ckm]?[gml]|°[CF]?)?|#[A-Z/0]+[!?]|Err:\d+)\s*"
)
NUMERIC, BOOLEAN = "not chosen", "true or false"


@dataclass(frozen=True)
class SourceRows:
    """The user's rows as given, so that cluster numbers can be saved beside them."""

    load_frame: Callable[[], Frame]
    indices: np.ndarray  # The row of the frame for each point.
    separator: str = ","

    def to_frame(self) -> Frame:
        """Return the rows as a new DataFrame."""
        return self.load_frame()


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The parts of `Points`, before summary rows and missing values are resolved."""

    values: np.ndarray
    labels: tuple[str, ...]
    columns: tuple[str, ...]
    left_out: Mapping[str, np.ndarray] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    source_rows: SourceRows | None = None
    row_statistics: dict[int, str] = field(default_factory=dict)  # For each summary row.
    is_standardized: bool = False


class Column:
    """One column: its `cells` as given, their `numbers`, and its `kind`."""

    def __init__(self, heading: object, cells: np.ndarray) -> None:
        self.heading, self.cells = " ".join(str(heading).split()), cells
        self.numbers, self.text_rows = self.parse_cells(".,")
        booleans = parse_booleans(cells.tolist()) if self.text_rows else None
        if booleans:
            self.numbers, self.text_rows = booleans
        self.is_integer = not (self.numbers > np.floor(self.numbers)).any()
        self.kind = BOOLEAN if booleans else self._classify(int((~np.isnan(self.numbers)).sum()))

    @property
    def is_key(self) -> bool:
        """Whether the cells are distinct integers."""
        return self.is_integer and np.isfinite(np.unique(self.numbers)).sum() == len(self.cells)

    @property
    def is_feature(self) -> bool:
        """Whether the column is clustered by default."""
        return self.kind in (NUMERIC, BOOLEAN)

    def parse_cells(self, decimal_marks: str) -> tuple[np.ndarray, list[int]]:
        """Return the cells as numbers, and the indices of those that are text."""
        if self.cells.dtype == object:
            return parse_numbers(self.cells.tolist(), decimal_marks)
        return self.cells.astype(float, copy=False), []

    def format_cells(self) -> list[str]:
        """Return the cells as stripped text."""
        return [str(cell).strip() for cell in self.cells.tolist()]

    def _classify(self, number_count: int) -> str:
        """Return NUMERIC, or the reason why the column is not a feature."""
        if not number_count and not self.text_rows:
            return "empty"
        if self.is_integer and ID_HEADING.fullmatch(self.heading):
            return "an identifier"
        if self.is_integer and CLUSTER_HEADING.fullmatch(self.heading) and not self.text_rows:
            return "cluster numbers"
        if ROW_NUMBER_HEADING.fullmatch(self.heading) and self.is_key:
            return "row numbers"
        if self.text_rows:  # Numbers with faults among them are refused, not left out.
            faults = sum(bool(FAULTY_NUMBER.fullmatch(self.cells[i])) for i in self.text_rows)
            return NUMERIC if number_count + 2 * faults >= len(self.text_rows) else "text"
        if self.is_integer and self.cells.dtype == object:
            texts = self.format_cells()
            if len(set(map(len, texts))) == 1 and re.fullmatch(r"0\d\d+", min(texts)):
                return "a code with leading zeros"
        return NUMERIC


def name_columns(columns: Sequence[Column]) -> dict[str, Column]:
    """Return the columns under unique names."""
    headings = (column.heading or f"column {j}" for j, column in enumerate(columns, 1))
    return dict(zip(deduplicate_names(headings), columns, strict=True))


def validate_column_names(requested: object, names: Sequence[str]) -> tuple[str, ...]:
    """Return the one or more `requested` names, if each is among `names`."""
    if isinstance(requested, str) or not isinstance(requested, Iterable):
        requested = [requested]
    chosen = tuple(dict.fromkeys(" ".join(str(name).split()) for name in requested))
    if not chosen or (unknown := [name for name in chosen if name not in names]):
        problem = f'There is no column "{unknown[0]}"' if chosen else "Choose at least one column"
        raise InputError(f"{problem}. The columns are {format_names(names, 30)}.")
    return chosen


def select_frame_columns(frame: Frame, labels: Labels, columns: object) -> Selection:
    """Apply `select_columns` to a DataFrame. An index other than the default gives the labels."""
    if frame.empty:
        raise InputError("The data is empty. Give at least two rows of numbers.")
    table = name_columns([Column(name, _convert_series(cells)) for name, cells in frame.items()])
    for column, dtype in zip(table.values(), frame.dtypes, strict=True):
        if column.kind == NUMERIC and dtype.name == "category" and not dtype.ordered:
            column.kind = "categorical"
    index = frame.index
    if labels is None and (index.name is not None or index.dtype.kind not in "iu"):
        labels = index
    index_labels = index if labels is index or list(index) != list(range(len(index))) else None
    source_rows = SourceRows(frame.copy().copy, np.arange(len(frame)))
    return select_columns(table, labels, columns, None, source_rows, index_labels)


def _convert_series(series: pd.Series) -> np.ndarray:
    """Return an array of numbers if that is the type of `series`, and otherwise of text."""
    if series.dtype.kind in "iu" and not series.hasnans:
        return np.array(series.tolist())
    if series.dtype.kind in "biuf":
        return np.array(series.to_numpy(float, na_value=np.nan))
    if series.dtype.kind == "c":
        return to_float_array(series)
    cells = series.astype(object).where(series.notna(), "")
    return np.array([(NumericCell if isinstance(c, float) else str)(c) for c in cells], object)


def select_columns(
    table: dict[str, Column],
    labels: Labels,
    columns: object,
    decimal: str | None,
    source_rows: SourceRows,
    index_labels: Iterable[object] | None = None,
) -> Selection:
    """Sort the columns into labels, features and the rest, with a note of each choice."""
    is_column_name = type(labels) in (str, int)
    label_column = validate_column_names(labels, list(table))[0] if is_column_name else None
    if columns is None:
        features = _choose_features(table, label_column, labels is False)
    else:
        features = validate_column_names(columns, list(table))
    unused = [name for name in table if name not in features and table[name].kind != "empty"]
    if labels is None:
        label_column = _choose_label_column(table, unused)

    notes, texts = [], []
    if label_column is not None:
        texts = table[label_column].format_cells()
        notes.append(f'The labels come from "{label_column}".')
    elif index_labels is not None and (labels is None or labels is index_labels):
        texts = list(map(str, index_labels))
        notes.append("The labels come from the index.")
    elif labels is not None and labels is not False:
        texts = list(validate_names(len(source_rows.indices), labels))
    given_labels = [t or str(i) for i, t in enumerate(texts or [""] * len(source_rows.indices), 1)]
    row_names = deduplicate_names(given_labels)
    if renamed := [new for new, old in zip(row_names, given_labels, strict=True) if new != old]:
        notes.append(f"Repeated labels were numbered: {format_names(renamed, 3)}.")

    text_columns = [table[name].cells for name in features if table[name].cells.dtype == object]
    mark = infer_decimal_mark(map(list, text_columns), decimal, source_rows.separator)
    values = _parse_features({name: table[name] for name in features}, mark, row_names)
    notes.append(f"Columns used: {format_names(features, 12)}.")
    if booleans := [name for name in features if table[name].kind == BOOLEAN]:
        notes.append(f"Read as 1 for true and 0 for false: {format_names(booleans)}.")
    left_out = {
        name: _convert_unused_column(column, mark)
        for name, column in table.items()
        if name not in features and name != label_column and (column.heading or name in unused)
    }
    for kind in dict.fromkeys(table[name].kind for name in left_out):
        names = [name for name in left_out if table[name].kind == kind]
        notes.append(f"Left out ({kind}): {format_names(names)}.")
    row_texts = texts or (table[unused[0]].format_cells() if unused else [])
    summary_rows = find_summary_rows(values, row_texts)
    return Selection(values, row_names, features, left_out, tuple(notes), source_rows, summary_rows)


def _choose_features(
    table: dict[str, Column], label_column: str | None, is_unlabeled: bool
) -> tuple[str, ...]:
    """Return the numeric columns. Raise if one of them may identify or classify the rows."""
    names = [name for name in table if table[name].kind != "empty"]
    features = [n for n in names if table[n].is_feature and n != label_column]
    if not features:
        message = f"None of the columns {format_names(list(table))} is numeric."
        raise InputError(f"{message} Check the separator, and that the cells are plain numbers.")
    first = table[names[0]]
    is_counter = first.is_key and np.ptp(first.numbers) == len(first.numbers) - 1
    if is_counter and features[0] == names[0] and len(features) > 1 and not is_unlabeled:
        # A coordinate x may count up, and so may the first column of a square table.
        counts_up = (np.diff(first.numbers) == 1).all() and names[0].lower() != "x"
        if COUNTER_HEADING.fullmatch(names[0]) and "yes" not in map(str.lower, names):
            first.kind = "row numbers"
            del features[0]
        elif counts_up and 3 < len(first.numbers) != len(features):
            use_as_labels = {"columns": features[1:]} if label_column else {"labels": names[0]}
            message = f'Column "{names[0]}" counts up, so it may number the rows, not measure them.'
            raise InputError(message, [use_as_labels, {"columns": features}])
    # A second table follows an empty column, and has a text column of its own.
    columns = dropwhile(lambda name: name != features[0], table)
    side = list(dropwhile(lambda name: table[name].heading or name in names, columns))
    side = side if any(table[name].kind == "text" for name in side) else []
    suspects = [name for name in features if name in side or _may_be_code(table[name], names)]
    if suspects and (others := [name for name in features if name not in suspects]):
        role = "belong to a second table" if suspects[0] in side else "identify or classify rows"
        message = f"{format_names(suspects)} may {role}."
        raise InputError(message, [{"columns": others}, {"columns": features}])
    return tuple(features)


def _may_be_code(column: Column, names: list[str]) -> bool:
    """Return whether both the heading and the values are those of an identifier or a class."""
    heading, numbers = column.heading, column.numbers
    if CLASS_HEADING.fullmatch(heading):
        return column.is_integer and not column.is_key
    if heading == "X" and "Y" not in names:  # R's name for a column of row numbers.
        return numbers.tolist() == list(range(1, len(numbers) + 1))
    has_key_heading = KEY_HEADING.fullmatch(heading) or COUNTER_HEADING.fullmatch(heading)
    if not has_key_heading or not column.is_key:
        return False
    is_fixed_width = numbers.min() >= 1000 and np.ptp(np.log10(numbers).astype(int)) == 0
    is_first = heading == names[0] and heading not in ("No", "NO")
    return bool(is_first or is_fixed_width or np.ptp(numbers) < len(numbers))


def _choose_label_column(table: dict[str, Column], unused: list[str]) -> str | None:
    """Return the first unused column whose cells mostly differ. Row numbers come last."""
    first = next(name for name in table if table[name].kind != "empty" or not unused)
    for name in sorted(unused, key=lambda name: table[name].kind == "row numbers"):
        if not table[name].is_feature and table[name].kind != "cluster numbers":
            texts = table[name].format_cells()
            if len(set(texts) - {""}) > len(texts) * (0.5 if name == first else 0.9):
                return name
    return None


def _parse_features(features: dict[str, Column], mark: str, row_names: Sequence[str]) -> np.ndarray:
    """Return the features as a matrix, or raise for the first cell that is not a number."""
    for column in features.values():
        if column.kind != BOOLEAN:
            column.numbers, column.text_rows = column.parse_cells(mark)
    for name, column in features.items():
        rows, problem = column.text_rows, "which is not a number"
        if not rows and column.cells.dtype == object:
            is_percent = np.array(["%" in cell for cell in column.cells])
            if np.nan_to_num(column.numbers[~is_percent]).any():
                rows, problem = np.flatnonzero(is_percent).tolist(), "but other cells have no %"
        if rows:
            others = [n for n in features if n != name and not features[n].text_rows]
            cell = format_names([column.cells[rows[0]]])
            message = f'Row "{row_names[rows[0]]}", column "{name}" holds {cell}, {problem}.'
            raise InputError(message, [{"columns": others}] if others else [])
    return np.column_stack([column.numbers for column in features.values()])


def _convert_unused_column(column: Column, mark: str) -> np.ndarray:
    """Return a column for `left_out`: numbers if it holds only numbers, and otherwise text."""
    if column.cells.dtype != object:
        return column.cells
    if column.kind in (NUMERIC, "cluster numbers"):
        numbers, text_rows = column.parse_cells(mark)
        if not text_rows:
            is_integer = (numbers == numbers.round()).all() and (np.abs(numbers) < 2**53).all()
            return numbers.astype(int) if is_integer else numbers
    return np.array(column.format_cells(), dtype=object)
