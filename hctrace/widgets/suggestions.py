"""Words each suggestion of a reader as its effect, for the buttons of the own-data widget."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.readers.kinds import DataKindError
from hctrace.widgets.sources import DataSource

EFFECTS: dict[tuple[str, object], str] = {
    ("header", True): "Read the first row as names",
    ("header", False): "Read the first row as data",
    ("separator", " "): "Split each line at spaces",
    ("separator", "\t"): "Split each line at tabs",
    ("separator", ";"): "Split each line at semicolons",
    ("decimal", "."): "Take the point as the decimal mark",
    ("decimal", ","): "Take the comma as the decimal mark",
    ("encoding", "cp1252"): "Read it as Western European text",
    ("summary_rows", "keep"): "Keep every row",
    ("summary_rows", "drop"): "Leave out the summary rows",
    ("missing", "drop"): "Leave out the rows with empty cells",
    ("missing", "mean"): "Fill each empty cell with its column's mean",
    ("labels", False): "Number the rows",
    ("asymmetry", "mean"): "Average the two directions",
    ("diagonal", "ignore"): "Ignore the diagonal",
    ("diagonal", "absent"): "Read it as having no diagonal",
}
EFFECT_TEMPLATES = {
    "sheet": 'Read the sheet "{}"',
    "labels": 'Name the rows by "{}"',
    "value_column": 'Take the entries from "{}"',
}


def build_choices(
    error: InputError, source: DataSource, columns: list[str]
) -> dict[str, DataSource]:
    """Map the effect of each way to resolve `error` to the source that results.

    `columns` are the columns that are selected now.
    """
    kinds = error.kinds if isinstance(error, DataKindError) else ()
    choices = {f"Read as {kind}": source.change_kind(kind) for kind in kinds}
    suggestions: Sequence[dict[str, Any]] = error.suggestions
    selections = [options["columns"] for options in suggestions if "columns" in options]
    for options in suggestions:
        ((name, value),) = options.items()
        if name == "columns":
            effect = "Read as points" if kinds else describe_columns(value, [columns, *selections])
        else:
            effect = describe_option(name, value, source)
        if name != "max_points":  # the widget's limit is fixed
            choices[effect] = source.add_options(**options)
    return choices


def describe_option(name: str, value: Any, source: DataSource) -> str:
    """Return the effect of adding the reader argument `name`=`value` to `source`."""
    if name == "skip_lines":
        skipped = source.options.get("skip_lines", [])
        numbers = [str(n) for n in value if n not in np.atleast_1d(skipped)]
        lines = f"line{'s' * (len(numbers) > 1)} {format_names(numbers).replace('"', '')}"
        return f"Leave out {lines}" if numbers else "Keep every row"
    template = EFFECT_TEMPLATES.get(name, f"Use {{}} as the {name.replace('_', ' ')}")
    return EFFECTS.get((name, value)) or template.format(value)


def describe_columns(selection: list[str], alternatives: list[list[str]]) -> str:
    """Return the effect of using the columns `selection`, as its difference from `alternatives`."""
    offered = dict.fromkeys(name for names in alternatives for name in names)
    if omitted := offered.keys() - selection:
        return f"Leave out {format_names([name for name in offered if name in omitted])}"
    shared = set(selection).intersection(*alternatives)
    added = [name for name in selection if name not in shared]
    return f"Cluster on {format_names(added or selection)}{' too' if added and shared else ''}"
