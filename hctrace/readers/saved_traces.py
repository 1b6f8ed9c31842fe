"""Open a trace from its JSON, which holds the input and the tree, by recomputing its tables."""

import json
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from hctrace.algorithm.dividing import SPLIT_METHODS, prepare_splitter
from hctrace.algorithm.tree import Tree
from hctrace.clustering import agglomerate
from hctrace.data.arrays import to_float_array, validate_names
from hctrace.data.metrics import Metric
from hctrace.data.points import Points
from hctrace.data.table import DistanceTable, ProximityTable, SimilarityTable
from hctrace.errors import InputError
from hctrace.trace import MergeTrace, SplitTrace, Trace
from hctrace.validation import MAX_POINTS, validate_size
from hctrace.views.exports import CUSTOM_METRIC, JSON_FORMAT, JSON_VERSION


class StoredTrace(NamedTuple):
    """The validated contents of a file."""

    data: Points | ProximityTable
    method: str
    metric: Metric | None
    height_scale: str
    tree: Tree
    custom_metric_points: Points | None  # if set, `data` holds the distances between them


def from_json(
    source: str | os.PathLike[str] | IO[str] | IO[bytes], *, max_points: int = MAX_POINTS
) -> Trace:
    """Open a trace that `trace.to_json()` wrote, in this release or an earlier one.

    The tree and its heights are restored exactly. The tables are recomputed.

    Parameters
    ----------
    source : str, path-like or file object
        The JSON text, its path or an open file.
    max_points : int
        The most objects to accept.

    Raises
    ------
    InputError
        If the tree does not fit the data, or the format is newer than this release.

    Examples
    --------
    >>> from_json(agglomerate([0, 1, 4], "single").to_json()).heights
    array([1., 3.])
    """
    fields = _read_fields(source, max_points)
    try:
        stored = _parse_fields(fields, max_points)
        trace = _replay_splits(stored) if stored.method in SPLIT_METHODS else _replay_merges(stored)
    except KeyError as error:
        raise _create_damage_error(f"It has no {error} field.") from None
    except InputError as error:
        raise _create_damage_error(error.message) from None
    except AttributeError, OverflowError, TypeError, ValueError:
        raise _create_damage_error("A field holds the wrong kind of value.") from None
    if stored.custom_metric_points is None:
        return trace
    return replace(trace, data=stored.custom_metric_points, metric=_raise_missing_metric)


def _read_fields(source: Any, max_points: int) -> dict[str, Any]:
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
    if not isinstance(fields, dict) or fields.get("format") != JSON_FORMAT:
        raise InputError("This JSON is not a saved trace. Open one that trace.to_json() wrote.")
    if isinstance(version := fields.get("version"), int) and version > JSON_VERSION:
        raise InputError(
            f"This trace is in format version {version}, and this hctrace reads up to version "
            f"{JSON_VERSION}. Upgrade hctrace."
        )
    if isinstance(fields.get("labels"), list):
        validate_size(len(fields["labels"]), max_points)
    return fields


def _parse_fields(fields: dict[str, Any], max_points: int) -> StoredTrace:
    """Build the data and the tree. Version 2 only adds to version 1, so this reads both."""
    if fields["version"] not in range(1, JSON_VERSION + 1):
        raise InputError(f"There is no format version {fields['version']!r}.")
    metric = fields["metric"]
    labels = fields["labels"]
    notes = tuple(map(str, fields["notes"]))
    points = None if metric is None else _parse_points(fields, notes)
    data: Points | ProximityTable
    if points is not None and metric != CUSTOM_METRIC:
        data = points
        points = None
    elif "similarities" in fields:
        data = SimilarityTable(fields["similarities"], labels, notes=notes, max_points=max_points)
    else:
        data = DistanceTable(fields["distances"], labels, notes=notes, max_points=max_points)
        metric = None
    pairs = to_float_array(fields["merges"])
    heights = to_float_array(fields["heights"])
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


def _raise_missing_metric(u: np.ndarray, v: np.ndarray) -> float:
    """Stand in for the custom metric of a trace that was opened from JSON."""
    raise InputError(
        "A saved trace keeps your metric's distances, not the function. Pass it again."
    )


def _replay_merges(stored: StoredTrace) -> MergeTrace:
    """Merge as the stored tree did, however its ties were broken, and keep its heights."""
    data = stored.data
    tree = stored.tree
    replay = partial(agglomerate, metric=stored.metric, height_scale=stored.height_scale)
    trace = replay(data, stored.method, max_points=tree.n)
    differs = (trace.tree.children != tree.children).any(axis=1)
    if differs.any():
        del trace  # free the first store before the second is allocated
        pairs = [[data.labels[row] for row in pair] for pair in tree.first_member[tree.children]]
        choices = {index + 1: pairs[index] for index in range(differs.argmax(), tree.n - 1)}
        try:
            trace = replay(data, stored.method, choices=choices, max_points=tree.n)
        except InputError:
            raise InputError("Its merges are not those of its data.") from None
    _validate_heights(tree.height[tree.n :], trace.tree.height[tree.n :])
    return replace(trace, tree=tree)


def _replay_splits(stored: StoredTrace) -> SplitTrace:
    """Adopt the stored splits, provided that each cluster has its stored height."""
    data = stored.data
    tree = stored.tree
    metric, distances, splitter = prepare_splitter(data, stored.method, stored.metric)
    trace = SplitTrace(data, stored.method, metric, tree, distances)
    heights = [splitter.compute_height(tree.get_members(step.node)) for step in trace.steps]
    _validate_heights(trace.heights, np.array(heights))
    return trace


def _validate_heights(stored: np.ndarray, computed: np.ndarray) -> None:
    if not np.allclose(stored, computed, rtol=1e-6, atol=1e-9 * abs(computed).max()):
        raise InputError("Its heights are not those of its data.")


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


def _decode_column(cells: list[object]) -> np.ndarray:
    types = set(map(type, cells))
    return np.array(cells, object if str in types else int if types == {int} else float)
