"""A trace as a DataFrame, as CSV, as Newick and as JSON."""

import json
import re

import numpy as np
lazy import pandas as pd

from hctrace.algorithm.merge_records import MergeTraceRecord
from hctrace.algorithm.records import TraceRecord
from hctrace.data.points import Points
from hctrace.errors import InputError
from hctrace.formatting.names import CONTROLS_TO_SPACES
from hctrace.progress import track_progress
from hctrace.views.saving import format_csv

JSON_FORMAT = "hctrace"  # docs/traces.md describes the fields
JSON_VERSION = 2
CUSTOM_METRIC = "own"  # a function cannot be stored, so its distances are
MAX_NAME_WIDTH = 200  # naming every member at every step of a chain would take n² / 2 labels


def build_steps_frame(trace: TraceRecord) -> pd.DataFrame:
    """Build one row per step. The node numbers are SciPy's, and suit `trace.members`."""
    return pd.DataFrame(_build_step_rows(trace)).set_index("step")


def format_steps_csv(trace: TraceRecord) -> str:
    """Format the rows of `build_steps_frame` as CSV that is safe to open in a spreadsheet."""
    rows = _build_step_rows(trace)
    return format_csv([rows[0].keys(), *(row.values() for row in rows)], end="\n")


def format_newick(trace: TraceRecord) -> str:
    """Format the tree as Newick. A branch length is the difference in height of its ends."""
    tree = trace.tree
    heights = trace.sign * trace.node_heights
    root = 2 * tree.n - 2
    lengths = heights[tree.parent[:root]] - heights[:root]
    suffixes = [*(f":{length:.15g}" for length in lengths), ";"]
    tokens: list[str] = []
    stack: list[int | str] = [root]  # nodes to expand, and text to emit
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            tokens.append(item)
        elif item < tree.n:
            tokens.append(_quote_label(trace.labels[item]) + suffixes[item])
        else:
            left, right = tree.children[item - tree.n].tolist()
            stack += [")" + suffixes[item], right, ",", left, "("]
    return "".join(tokens)


def format_json(trace: TraceRecord) -> str:
    """Format the input and the tree, with one field per line."""
    if trace.method == "custom":
        raise InputError(
            "to_json cannot store a linkage function, from which the tables are recomputed. "
            "Save the tree with to_newick, to_linkage or to_frame."
        )
    data = trace.data
    tree = trace.tree
    fields: dict[str, object] = {
        "format": JSON_FORMAT,
        "version": JSON_VERSION,
        "method": trace.method,
        "metric": CUSTOM_METRIC if callable(trace.metric) else trace.metric,
        "height_scale": trace.height_scale if isinstance(trace, MergeTraceRecord) else None,
        "labels": data.labels,
        "notes": data.notes,
    }
    if isinstance(data, Points):
        left_out = {name: _encode_column(cells) for name, cells in data.left_out.items()}
        fields |= {"columns": data.columns, "points": data.values.tolist(), "left_out": left_out}
        fields["is_standardized"] = data.is_standardized
    if trace.is_similarity:
        fields["similarities"] = [row[: i + 1].tolist() for i, row in enumerate(data.values)]
    elif fields["metric"] in (None, CUSTOM_METRIC):
        rows = np.arange(tree.n)
        fields["distances"] = [trace.get_distances(rows[[i]], rows[:i])[0].tolist() for i in rows]
    fields |= {"merges": tree.children.tolist(), "heights": trace.node_heights[tree.n :].tolist()}
    lines = (f'"{name}": {json.dumps(value, allow_nan=False)}' for name, value in fields.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _encode_column(cells: np.ndarray) -> list[object]:
    """JSON has only finite numbers, so the others become null."""
    return [cell if isinstance(cell, str) or np.isfinite(cell) else None for cell in cells.tolist()]


def _build_step_rows(trace: TraceRecord) -> list[dict[str, object]]:
    inversions = set(trace.inversions)
    return [
        {
            "step": step.number,
            "left": trace.get_name(step.children[0], MAX_NAME_WIDTH),
            "right": trace.get_name(step.children[1], MAX_NAME_WIDTH),
            "height": step.height,
            "size": trace.tree.size[step.node],
            "tie": step.tied,
            "inversion": step.number in inversions,
            "left_node": step.children[0],
            "right_node": step.children[1],
        }
        for step in track_progress(trace.iterate_steps(), "Listing the steps", trace.tree.n - 1)
    ]


def _quote_label(label: str) -> str:
    """Outside quotation marks, Newick reads punctuation as structure and `_` as a space."""
    if re.fullmatch(r"[A-Za-z0-9.-]+", label):
        return label
    return "'" + label.translate(CONTROLS_TO_SPACES).replace("'", "''") + "'"
