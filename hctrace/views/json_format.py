"""A trace as JSON, and the parts of a trace from JSON. docs/traces.md describes the fields.

The file holds the input and the tree. `hctrace.from_json` recomputes the tables from them.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hctrace.algorithm.merge_records import MergeTraceRecord
from hctrace.algorithm.records import TraceRecord
from hctrace.algorithm.tree import Tree
from hctrace.data.arrays import to_float_array, validate_names
from hctrace.data.metrics import Metric
from hctrace.data.points import Points
from hctrace.data.table import DistanceTable, ProximityTable, SimilarityTable
from hctrace.errors import InputError
from hctrace.validation import validate_size

FORMAT, VERSION = "hctrace", 2  # version 2 only adds to version 1, so one parser reads both
CUSTOM_METRIC = "own"  # a function cannot be stored, so its distances are


class StoredTrace(NamedTuple):
    """The validated contents of a file."""

    data: Points | ProximityTable
    method: str
    metric: Metric | None
    height_scale: str
    tree: Tree
    custom_metric_points: Points | None  # if set, `data` holds the distances between them


def format_json(trace: TraceRecord) -> str:
    """Format the input and the tree, with one field per line."""
    if trace.method == "custom":
        raise InputError(
            "to_json cannot store a linkage function, from which the tables are recomputed. "
            "Save the tree with to_newick, to_linkage or to_frame."
        )
    data, tree = trace.data, trace.tree
    fields: dict[str, object] = {
        "format": FORMAT,
        "version": VERSION,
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


def read_fields(source: Any, max_points: int) -> dict[str, Any]:
    """Read JSON from text, a path or an open file, and check its format, version and size."""
    if isinstance(source, str):
        source = source.removeprefix("\ufeff")
        source = source if source.lstrip()[:1] in "{[" else Path(source)
    try:
        if isinstance(source, os.PathLike):
            source = Path(source).expanduser().read_bytes()
        fields = json.loads(source.read() if hasattr(source, "read") else source)
    except OSError as error:
        raise InputError(f'Cannot read "{str(source)[:200]}": {error.strerror}.') from None
    except TypeError:
        raise InputError("source must be JSON text, a path or an open file.") from None
    except (ValueError, RecursionError) as error:
        raise _create_damage_error(f"It is not JSON ({error}).") from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise InputError("This JSON is not a saved trace. Open one that trace.to_json() wrote.")
    if isinstance(version := fields.get("version"), int) and version > VERSION:
        raise InputError(
            f"This trace is in format version {version}, and this hctrace reads up to version "
            f"{VERSION}. Upgrade hctrace."
        )
    if isinstance(fields.get("labels"), list):
        validate_size(len(fields["labels"]), max_points)
    return fields


def parse_fields(fields: dict[str, Any], max_points: int) -> StoredTrace:
    """Build the data and the tree. Call this under `report_damage`."""
    if fields["version"] not in range(1, VERSION + 1):
        raise InputError(f"There is no format version {fields['version']!r}.")
    metric, labels, notes = fields["metric"], fields["labels"], tuple(map(str, fields["notes"]))
    points = None if metric is None else _parse_points(fields, notes)
    data: Points | ProximityTable
    if points is not None and metric != CUSTOM_METRIC:
        data, points = points, None
    elif "similarities" in fields:
        data = SimilarityTable(fields["similarities"], labels, notes=notes, max_points=max_points)
    else:
        data = DistanceTable(fields["distances"], labels, notes=notes, max_points=max_points)
        metric = None
    pairs, heights = to_float_array(fields["merges"]), to_float_array(fields["heights"])
    n = len(data)
    if (
        (pairs.shape, heights.shape) != ((n - 1, 2), (n - 1,))
        or sorted(pairs.ravel()) != list(range(2 * n - 2))
        or (pairs.max(axis=1) >= np.arange(n, 2 * n - 1)).any()
    ):
        raise InputError(f"Its merges and heights do not make a tree of {n:,} objects.")
    sign = -1 if isinstance(data, SimilarityTable) else 1
    tree = Tree.from_merges(pairs.astype(int).tolist(), sign * heights)
    return StoredTrace(data, fields["method"], metric, fields["height_scale"], tree, points)


@contextmanager
def report_damage() -> Iterator[None]:
    """Convert the exceptions that malformed fields cause to one InputError."""
    try:
        yield
    except KeyError as error:
        raise _create_damage_error(f"It has no {error} field.") from None
    except InputError as error:
        raise _create_damage_error(error.message) from None
    except AttributeError, OverflowError, TypeError, ValueError:
        raise _create_damage_error("A field holds the wrong kind of value.") from None


def raise_missing_metric(u: np.ndarray, v: np.ndarray) -> float:
    """Stand in for the custom metric of a trace that was opened from JSON."""
    raise InputError(
        "A saved trace keeps your metric's distances, not the function. Pass it again."
    )


def _create_damage_error(reason: str) -> InputError:
    return InputError(f"This saved trace is damaged; save it again from the data. {reason}")


def _parse_points(fields: dict[str, Any], notes: tuple[str, ...]) -> Points:
    values = to_float_array(fields["points"])
    n, width = values.shape
    left_out = {
        name: _decode_column(cells).reshape(n) for name, cells in fields["left_out"].items()
    }
    names = validate_names(n, fields["labels"]), validate_names(width, fields["columns"], "columns")
    is_standardized = fields.get("is_standardized") is True
    return Points.from_fields(
        values, *names, left_out=left_out, notes=notes, is_standardized=is_standardized
    )


def _encode_column(cells: np.ndarray) -> list[object]:
    """JSON has only finite numbers, so the others become null."""
    return [cell if isinstance(cell, str) or np.isfinite(cell) else None for cell in cells.tolist()]


def _decode_column(cells: list[object]) -> np.ndarray:
    types = set(map(type, cells))
    return np.array(cells, object if str in types else int if types == {int} else float)
