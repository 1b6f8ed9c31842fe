"""Time the readers beside pandas.read_csv, on files of several shapes."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

import hctrace
from tools.benchmark.timing import Report

type Case = tuple[str, pd.DataFrame, dict[str, Any], dict[str, Any]]

EUROPEAN = {"sep": ";", "decimal": ","}


def create_frame(values: np.ndarray) -> pd.DataFrame:
    """Return `values` with a name for each row and column."""
    row_count, column_count = values.shape
    index = pd.Index([f"plot {number} north" for number in range(row_count)], name="site")
    return pd.DataFrame(values, index, [f"v{number}" for number in range(column_count)])


def iterate_point_cases() -> Iterator[Case]:
    """Yield a description, the data, its CSV dialect and the arguments of `read_points`."""
    generator = np.random.default_rng(0)
    values = generator.normal(size=(9000, 40)).round(3)
    with_gaps = np.where(generator.random(values.shape) < 0.01, np.nan, values)
    yield "plain", create_frame(values), {}, {}
    yield "decimal commas", create_frame(values), EUROPEAN, {}
    yield "1% empty cells", create_frame(with_gaps), {}, {"missing": "mean"}
    yield "integers", create_frame(generator.integers(0, 1000, values.shape)), {}, {}
    yield "wide", create_frame(generator.normal(size=(60, 5000)).round(3)), {}, {}


def run_section(report: Report) -> None:
    """Compare each reader with pandas, which is told the dialect."""
    for description, frame, dialect, options in iterate_point_cases():
        content = frame.to_csv(**dialect).encode()
        report.compare(
            f"`read_points`, {len(frame):,} × {frame.shape[1]:,}, {description}",
            partial(hctrace.read_points, content, **options),
            {"pandas": partial(read_with_pandas, content, dialect)},
        )
    distances = squareform(pdist(np.random.default_rng(0).normal(size=(900, 5)))).round(4)
    frame = create_frame(distances)
    content = frame.set_axis(frame.index, axis="columns").to_csv().encode()
    report.compare(
        f"`read_distances`, {len(frame):,} objects",
        partial(hctrace.read_distances, content),
        {"pandas": partial(read_with_pandas, content, {})},
    )


def read_with_pandas(content: bytes, dialect: dict[str, Any]) -> pd.DataFrame:
    """Return the frame in `content`."""
    return pd.read_csv(io.BytesIO(content), index_col=0, **dialect)
