"""Writes text files, and the user's rows with their cluster numbers."""

import csv
import io
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
lazy import pandas as pd
lazy from numpy.typing import ArrayLike

from hctrace.data.arrays import deduplicate_names
from hctrace.data.points import Points
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError
from hctrace.files import FilePath, write_file
from hctrace.formatting.names import format_names
from hctrace.views.series import align_series

# A sign, then digits with no operator or function: -1.5e-3, -€5, +44 (0)20 7946 0001.
SIGNED_DIGITS = re.compile(r"[-+\s]*[$€£¥₹]?[\d\s.,'()]*([eE][-+]?\d+)?\s*[%€]?")


def escape_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula, such as `=1+1`."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula and not SIGNED_DIGITS.fullmatch(text) else text


def format_csv(rows: Iterable[Iterable[object]], separator: str = ",", end: str = "\r\n") -> str:
    """Return `rows` as CSV. Formulas are escaped, with a UserWarning that lists them."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=end)
    formulas = []
    for row in rows:
        cells = list(map(str, row))
        escaped_cells = list(map(escape_formula, cells))
        writer.writerow(escaped_cells)
        if escaped_cells != cells:
            formulas += [cell for cell in cells if escape_formula(cell) != cell]
    if formulas:
        warnings.warn(
            f"The CSV has an apostrophe before {format_names([*dict.fromkeys(formulas)], 3)}, "
            "which a spreadsheet would otherwise run as a formula.",
            stacklevel=4,
        )
    return text.getvalue()


def validate_text_suffix(path: Path) -> None:
    """Reject a suffix under which a text file would not open."""
    if path.suffix.lower() in (".pdf", ".png", ".docx", ".xlsx", ".xls", ".ods"):
        raise InputError(
            f"{path.suffix} files are not written. Use a text format, such as .csv for a table."
        )


def write_new(path: FilePath, content: str | bytes, *, overwrite: bool = False) -> Path:
    """Write a whole text file or nothing, and return its path.

    Parameters
    ----------
    path : str or path
        The file to write. `~` is expanded.
    content : str or bytes
        A str is encoded as UTF-8.
    overwrite : bool
        Whether an existing file may be replaced.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     write_new(f"{directory}/tree.nwk", "(a,b);").read_text()
    '(a,b);'
    """
    validate_text_suffix(Path(path))
    return write_file(path, content, overwrite=overwrite)


def build_labelled_frame(data: Points | ProximityTable, assignments: ArrayLike) -> pd.DataFrame:
    """Return the user's rows as given, plus a `cluster` column that is empty for dropped rows."""
    assignments = align_series(assignments, data, "assignments")
    if np.shape(assignments) != (len(data),):
        raise InputError(
            f"There are {len(data)} objects but {np.size(assignments)} cluster assignments. "
            "Use a cut of a trace made from this data."
        )
    indices = np.arange(len(data))
    if isinstance(data, ProximityTable):
        frame = pd.DataFrame({"label": data.labels})
    elif data.source_rows is None:
        frame = _reset_index(data.to_frame())
        for name, cells in data.left_out.items():
            frame[_get_unused_name(name, frame)] = cells
    else:
        frame = data.source_rows.to_frame()
        indices = data.source_rows.indices
        if frame.index.names != [None] or not frame.index.equals(pd.RangeIndex(len(frame))):
            frame = _reset_index(frame)
    clusters = pd.Series(pd.array(np.asarray(assignments)), indices).reindex(range(len(frame)))
    return frame.assign(**{_get_unused_name("cluster", frame): clusters})


def _reset_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Move the index into columns."""
    names = [_get_unused_name(name or "label", frame) for name in frame.index.names]
    return frame.reset_index(names=names, allow_duplicates=True)


def _get_unused_name(name: str, frame: pd.DataFrame) -> str:
    """Return `name`, numbered if `frame` has such a column."""
    return deduplicate_names([*frame.columns, name])[-1]


def labelled_csv(data: Points | ProximityTable, assignments: ArrayLike) -> bytes:
    """Return the rows of `data` as they were typed, with a `cluster` column, as a CSV file.

    The file keeps the separator of the input, and starts with the byte order mark that Excel
    needs. A dropped row has no cluster.

    Parameters
    ----------
    data : Points, DistanceTable or SimilarityTable
        The data that was clustered.
    assignments : array-like
        The cluster of each object, such as `cut.assignments`.

    Examples
    --------
    >>> labelled_csv(hctrace.Points([5, 7]), [0, 1]).decode("utf-8-sig").split()
    ['label,x,cluster', '1,5.0,0', '2,7.0,1']
    """
    source_rows = data.source_rows if isinstance(data, Points) else None
    separator = source_rows.separator.strip(" ") if source_rows else ""
    frame = build_labelled_frame(data, assignments)
    cells = frame.astype(object).where(frame.notna(), "").to_numpy()
    return format_csv([frame.columns, *cells], separator or ",").encode("utf-8-sig")
