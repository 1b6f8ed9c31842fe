"""Reads points, distances and similarities from text files and workbooks."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from hctrace.data.points import Labels, Points, SourceRows
from hctrace.data.table import DistanceTable, ProximityTable, SimilarityTable
from hctrace.errors import InputError
from hctrace.readers.body import Body, read_body
from hctrace.readers.cells import LineNumbers, Source, read_cells
from hctrace.readers.features import Dataset
from hctrace.readers.point_files import find_point_columns
from hctrace.readers.tables import detect_table, read_table
from hctrace.validation import MAX_POINTS

POINT_CHOICES = ("labels", "columns", "missing", "summary_rows")


def read_points(
    source: Source,
    *,
    labels: Labels = None,
    columns: str | Sequence[str] | None = None,
    missing: str = "refuse",
    summary_rows: str = "refuse",
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_lines: LineNumbers = None,
) -> Points:
    """Read one point from each row of a text file or a workbook.

    An ordinary file needs only `source`. The result's `notes` say how it was read.

    Parameters
    ----------
    source : path, open file, bytes or ipywidgets.FileUpload
        CSV, TSV, text split at spaces, a Markdown table, .xlsx, .xls or .ods.
    labels : str or False, optional
        The column that names the rows, or False for none.
    columns : sequence of str, optional
        The columns to use. By default, every numeric or true/false column but identifiers.
    missing : {"refuse", "drop", "mean", "median"}
        Whether empty cells raise an error, drop their rows or are filled from their column.
    summary_rows : {"refuse", "drop", "keep"}
        What to do with rows that are the sum, mean or deviation of other rows.
    header : bool, optional
        Whether the first row below any title names the columns.
    separator : str, optional
        One character, or "tab". " " is any run of whitespace.
    decimal : {".", ","}, optional
        The decimal mark of numbers written as text.
    encoding : str, optional
        A Python codec, such as "cp1250" or "shift_jis".
    sheet : str, optional
        The name of a workbook's sheet.
    skip_lines : int or sequence of int, optional
        Lines to ignore, counted from 1. An empty list keeps every line, even a summary row.

    Raises
    ------
    InputError
        If the file is invalid or ambiguous. Its `suggestions` are arguments that settle it.

    Examples
    --------
    >>> points = hctrace.read_points(b"tree;height\\nOak;2,5\\nElm;4")
    >>> points.labels, points.values.tolist()
    (('Oak', 'Elm'), [[2.5], [4.0]])
    """
    return open_points(**locals()).select_points()  # Every argument, by name.


def open_points(source: Source, **options: Any) -> Dataset:
    """Parse a file for `read_points`, whose `options` it takes, without selecting its points."""
    body = _open_body(source, options)
    header = options.get("header")
    labels = options.get("labels")
    if options.get("columns") is None and (error := detect_table(body, header)):
        with suppress(InputError):  # A ragged triangle has no columns to suggest.
            table = find_point_columns(body, header)[0]
            if names := [name for name in table if table[name].is_feature and name != labels]:
                error.suggestions = ({"columns": names},)
        raise error
    table, body = find_point_columns(body, header)
    cells = body.cells
    rows: Any = [(cells.sheet_rows or cells.lines)[index] for index in body.indices]
    source_rows = SourceRows(rows, np.arange(len(rows)), cells.separator, body.header)
    if isinstance(labels, str) and labels in table and not table[labels].is_integer:
        typed = source_rows.to_frame().iloc[:, list(table).index(labels)]  # 1.10 is not 1.1.
        table[labels].texts = list(map(str.strip, typed))
    choices = {name: options[name] for name in POINT_CHOICES if name in options}
    keeps_every_line = options.get("skip_lines") is not None and not cells.skipped_lines
    if keeps_every_line and choices.get("summary_rows", "refuse") == "refuse":
        choices["summary_rows"] = "keep"
    return Dataset(table, source_rows, body=body, **choices)


def read_distances(
    source: Source,
    *,
    asymmetry: str = "refuse",
    diagonal: str | None = None,
    labels: str | bool | None = None,
    value_column: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_lines: LineNumbers = None,
    max_points: int = MAX_POINTS,
) -> DistanceTable:
    """Read a table of distances from a text file or a workbook.

    Parameters
    ----------
    source : path, open file, bytes or ipywidgets.FileUpload
        A square or either triangle, with or without the diagonal and the names; a PHYLIP
        file; or a list of pairs (name, name, distance).
    asymmetry : {"refuse", "mean"}
        Whether two directions that differ raise an error or are averaged.
    diagonal : {"ignore", "absent"}, optional
        "ignore" discards the diagonal. "absent" declares that a triangle has none.
    labels : str or False, optional
        The column that names the rows, or False if no column of numbers does.
    value_column : str, optional
        In a list of pairs with several columns of numbers, the one that holds the entries.
    header : bool, optional
        Whether the first row below any title names the objects.
    separator, decimal, encoding, sheet : str, optional
        For example ";", ",", "cp1250" and "Sheet2". Each is detected by default.
    skip_lines : int or sequence of int, optional
        Lines to ignore, counted from 1.
    max_points : int
        The largest number of objects to accept.

    Examples
    --------
    >>> hctrace.read_distances(b"Oak,Elm,2\\nOak,Ash,6\\nElm,Ash,5")["Ash", "Oak"]
    6.0
    """
    options = locals()  # Every argument, by name.
    return read_table(DistanceTable, _open_body(source, options), options)


def read_similarities(
    source: Source,
    *,
    asymmetry: str = "refuse",
    diagonal: str | None = None,
    labels: str | bool | None = None,
    value_column: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_lines: LineNumbers = None,
    max_points: int = MAX_POINTS,
) -> SimilarityTable:
    """Read a table of similarities from a text file or a workbook.

    Parameters
    ----------
    source : path, open file, bytes or ipywidgets.FileUpload
        A square or either triangle, with or without the diagonal and the names, or a list of
        pairs (name, name, similarity).
    asymmetry : {"refuse", "mean"}
        Whether two directions that differ raise an error or are averaged.
    diagonal : {"ignore", "absent"}, optional
        "ignore" discards the diagonal. "absent" declares that a triangle has none.
    labels : str or False, optional
        The column that names the rows, or False if no column of numbers does.
    value_column : str, optional
        In a list of pairs with several columns of numbers, the one that holds the entries.
    header : bool, optional
        Whether the first row below any title names the objects.
    separator, decimal, encoding, sheet : str, optional
        For example ";", ",", "cp1250" and "Sheet2". Each is detected by default.
    skip_lines : int or sequence of int, optional
        Lines to ignore, counted from 1.
    max_points : int
        The largest number of objects to accept.

    Examples
    --------
    >>> hctrace.read_similarities(b"tea,1\\ncocoa,0.8,1\\nsoda,0.1,0.2,1")["tea", "cocoa"]
    0.8
    """
    options = locals()  # Every argument, by name.
    return read_table(SimilarityTable, _open_body(source, options), options)


READERS: Mapping[str, Callable[..., Points | ProximityTable]] = {
    "points": read_points,
    "distances": read_distances,
    "similarities": read_similarities,
}


def _open_body(source: Source, options: Mapping[str, Any]) -> Body:
    """Read and parse `source` under the options that every reader takes."""
    cells = read_cells(source, *map(options.get, ("separator", "encoding", "sheet", "skip_lines")))
    return read_body(cells, options.get("header"), options.get("decimal"))
