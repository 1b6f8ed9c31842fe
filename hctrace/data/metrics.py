"""Compute the square matrix of distances between points. SciPy implements the metrics."""

import os
import re
from collections.abc import Callable
from numbers import Real
from typing import Any
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np
lazy from scipy.spatial.distance import cdist, pdist, squareform

from hctrace.data.points import Points, locate_cell
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError
from hctrace.progress import track_progress
from hctrace.validation import validate_choice

BINARY_METRICS = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
METRICS = (
    *("euclidean", "manhattan", "cityblock", "chebyshev", "cosine", "correlation", "sqeuclidean"),
    *("seuclidean", "mahalanobis", "minkowski", "braycurtis", "canberra", "jensenshannon"),
    *("hamming", *BINARY_METRICS),
)
type Metric = str | Callable[[np.ndarray, np.ndarray], float]

# The square of a number outside this range can overflow or underflow.
MIN_MAGNITUDE = 1e-140
MAX_MAGNITUDE = 1e140
RANGE_ADVICE = f"outside the supported range {MIN_MAGNITUDE:g} to {MAX_MAGNITUDE:g}. Change units."
# A smaller distance is rounding error, and is set to 0 so that it ties with exact zeros.
ZERO_THRESHOLDS = frozendict(cosine=1e-15, correlation=1e-15, jensenshannon=5e-8)
TILE_SIZE = 384  # a tile with this many rows and columns stays in the CPU cache while transposed


def parse_metric(metric: Metric) -> tuple[Metric, float | None]:
    """Split a metric such as "minkowski(p=3)" into its name and its exponent, if it has one."""
    if isinstance(metric, str) and (match := re.fullmatch(r"(\w+)\(p=(\d+\.?\d*)\)", metric)):
        return match[1], float(match[2])
    return metric, None


def resolve_metric(
    data: Points | ProximityTable, metric: Metric | None, p: float | None = None
) -> Metric | None:
    """Return the validated metric, with `p` written into its name, or None for a table."""
    if not isinstance(data, Points):
        if metric is not None or p is not None:
            raise InputError("A metric and its p apply to points, not to a table. Omit them.")
        return None
    name, exponent = parse_metric(metric or "euclidean")
    name = name if callable(name) else validate_choice(name, METRICS, "metric")
    p = exponent if p is None else p
    if p is None:
        return name
    if name != "minkowski":
        raise InputError("p is the exponent of the Minkowski metric.", [{"metric": "minkowski"}])
    if isinstance(p, bool) or not isinstance(p, Real) or not 0 < p < np.inf:
        raise InputError(f'p must be finite and above 0, got {p!r}. Infinity is "chebyshev".')
    return f"minkowski(p={np.format_float_positional(float(p), trim='-')})"


def compute_distance_matrix(
    data: Points | ProximityTable, metric: Metric | None, squared: bool = False
) -> np.ndarray:
    """Return a new n x n array of distances, squared distances or negated similarities."""
    if isinstance(data, Points):
        assert metric is not None
        validate_metric_input(data, metric)
        return _compute_tiles(data, "sqeuclidean" if squared else metric)
    values = data.values
    underflows = squared and any(((row > 0) & (row <= MIN_MAGNITUDE)).any() for row in values)
    if underflows or max(values.max(), -values.min()) > MAX_MAGNITUDE:
        raise InputError(f"The table has entries {RANGE_ADVICE}")
    if data.is_similarity:
        return -values
    return np.square(values) if squared else values.copy()


def _compute_tiles(points: Points, metric: Metric) -> np.ndarray:
    """Compute the lower triangle tile by tile, and copy each tile to the upper triangle."""
    values, options = _get_scipy_arguments(points, metric)
    name, p = parse_metric(metric)
    distances = np.empty((len(values), len(values)))

    @np.errstate(all="ignore")
    def fill_band(top: int) -> None:
        rows = slice(top, top + TILE_SIZE)
        for left in range(0, top + 1, TILE_SIZE):
            columns = slice(left, left + TILE_SIZE)
            if left == top:
                tile = squareform(pdist(values[rows], **options))
            else:
                tile = cdist(values[rows], values[columns], **options)
            if isinstance(name, str) and name in ZERO_THRESHOLDS:
                # Jensen-Shannon is NaN where rounding makes a zero divergence negative.
                tile[~(tile >= ZERO_THRESHOLDS[name])] = 0
            if p and p > 1 and (underflows := tile**p < 1e-300).any():
                tile[underflows & (cdist(values[rows], values[columns], "chebyshev") > 0)] = np.nan
            if name not in ("euclidean", "sqeuclidean"):
                _validate_tile(tile, points.labels[rows], points.labels[columns])
            distances[rows, columns] = tile
            if left < top:
                distances[columns, rows] = tile.T

    band_tops = range(0, len(values), TILE_SIZE)[::-1]  # widest first, to balance the threads
    if len(band_tops) == 1:
        fill_band(0)
    else:
        with ThreadPoolExecutor(min(4, os.process_cpu_count() or 1)) as pool:
            list(track_progress(pool.map(fill_band, band_tops), "Distances", len(band_tops)))
    return distances


def _get_scipy_arguments(points: Points, metric: Metric) -> tuple[np.ndarray, dict[str, Any]]:
    """Return the values and options for `cdist`. Variances come from all rows, not from a tile."""
    name, p = parse_metric(metric)
    if name == "seuclidean":
        return points.standardized().values * np.sqrt(1 - 1 / len(points)), {"metric": "euclidean"}
    if name == "mahalanobis":
        values = points.standardized().values
        row_count, column_count = values.shape
        if row_count > column_count:
            covariance = np.atleast_2d(np.cov(values.T))
            if np.linalg.matrix_rank(covariance) == column_count:
                return values, {"metric": name, "VI": np.linalg.inv(covariance)}
        raise InputError(
            f"The covariance matrix of these {row_count:,} rows and {column_count:,} columns is "
            "singular. Mahalanobis distance needs more rows than columns, and no column that is "
            "constant or a linear combination of the others."
        )
    if p is not None:
        return points.values, {"metric": name, "p": p}
    return points.values, {"metric": "cityblock" if name == "manhattan" else name}


def find_undefined_rows(values: np.ndarray, metric: Metric | None) -> np.ndarray:
    """Flag the rows that have no distance under `metric`: zero or, for correlation, constant."""
    if metric not in ("cosine", "jensenshannon", "correlation"):
        return np.zeros(len(values), bool)
    magnitudes = abs(values).max(axis=1)
    if metric == "correlation":
        return np.ptp(values, axis=1) <= 1e-14 * magnitudes + MIN_MAGNITUDE
    return magnitudes < MIN_MAGNITUDE


def validate_metric_input(points: Points, metric: Metric) -> None:
    """Raise InputError for points between which `metric` is undefined or cannot be computed."""
    values = points.values
    magnitudes = abs(values)

    def reject_cells(is_invalid: np.ndarray, problem: str) -> None:
        if is_invalid.any():
            cell = locate_cell(points, is_invalid)
            raise InputError(f"{cell} is {values[is_invalid][0]:g}, {problem}")

    reject_cells(magnitudes > MAX_MAGNITUDE, RANGE_ADVICE)
    is_tiny = (magnitudes < MIN_MAGNITUDE) & (values != 0)
    if is_tiny.any() and len(np.unique(values * ~is_tiny, axis=0)) < len(np.unique(values, axis=0)):
        raise InputError(f"Some rows differ only by amounts {RANGE_ADVICE}")
    if (is_undefined := find_undefined_rows(values, metric)).any():
        raise InputError(
            f'Row "{points.labels[is_undefined.argmax()]}" is '
            f"{'the same' if metric == 'correlation' else 'zero'} in every column "
            f'("{points.columns[0]}" to "{points.columns[-1]}"), so its {metric} distance '
            "to other rows is undefined. Remove the row, or choose another metric."
        )
    if metric == "jensenshannon":
        reject_cells(values < 0, f"but {metric} distance needs values of 0 or more.")
    if metric in BINARY_METRICS:
        reject_cells((values != 0) & (values != 1), f"but {metric} distance needs 0 or 1.")


def _validate_tile(tile: np.ndarray, rows: tuple[str, ...], columns: tuple[str, ...]) -> None:
    """Raise InputError for a distance that is negative, infinite or NaN."""
    if not 0 <= tile.min() <= tile.max() < np.inf:
        row, column = np.argwhere(~np.isfinite(tile) | (tile < 0))[0]
        raise InputError(
            f'The metric gives {tile[row, column]:g} between rows "{rows[row]}" and '
            f'"{columns[column]}", which is not a distance. Choose another metric, or change units.'
        )
