"""The worked arithmetic of one distance between two points."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from hctrace.data.metrics import compute_distance_matrix
from hctrace.data.points import Points, coerce_data
from hctrace.errors import InputError
from hctrace.formatting import expressions
from hctrace.formatting.blocks import Block, Equations, Heading, Paragraph, Table
from hctrace.formatting.document import Document
from hctrace.formatting.expressions import Expression, build_call, build_equation, to_expression
from hctrace.formatting.names import format_names, truncate_label
from hctrace.formatting.numbers import format_number
from hctrace.validation import validate_choice
from hctrace.views.definitions import zero_rounding_errors

MAX_TERMS = 12
METRIC_DEFINITIONS = frozendict(
    euclidean="the square root of the sum of the squared differences",
    manhattan="the sum of the absolute differences",
    cosine="1 minus the cosine of the angle between the two rows",
    correlation="1 minus Pearson's r, the cosine of the two rows after each is centered",
    jaccard="the fraction of columns that differ, among those where either row has a 1",
    hamming="the fraction of columns that differ; some books use their count",
)


def explain_distance(
    points: Points | ArrayLike, a: str | int, b: str | int, metric: str = "euclidean"
) -> Document:
    """Work the distance between two points, which is one entry of the starting table.

    Parameters
    ----------
    points : Points, DataFrame or array-like
        One row per object.
    a, b : str or int
        The labels of the two rows. Unlabeled rows are 1 to n.
    metric : {"euclidean", "manhattan", "cosine", "correlation", "jaccard", "hamming"}
        "jaccard" needs values of 0 and 1.

    Returns
    -------
    Document
        It displays in a cell, and has `to_text`, `to_markdown`, `to_html` and `to_latex`.

    Examples
    --------
    >>> explain_distance([[1, 2], [4, 6]], 1, 2)
    Euclidean distance between 1 and 2
    ...
      d(1, 2) = √((1 − 4)² + (2 − 6)²) = √25 = 5
    """
    metric = "manhattan" if metric == "cityblock" else metric
    metric = validate_choice(metric, METRIC_DEFINITIONS, "worked metric")
    data = coerce_data(points)
    if not isinstance(data, Points):
        raise InputError(f"points must be rows of features, got a {type(data).__name__}.")
    labels = [str(a), str(b)]
    if unknown := [label for label in labels if label not in data.labels]:
        known = format_names(data.labels)
        raise InputError(f'There is no row "{unknown[0]}". The rows are {known}.')
    values = data.values[[data.labels.index(label) for label in labels]]
    distance = compute_distance_matrix(Points(values, labels, data.columns), metric)[1, 0]
    names = [truncate_label(label) for label in labels]
    *lines, result = _build_equations(metric, values, names)
    header = ["", *map(truncate_label, data.columns[:MAX_TERMS])]
    rows = [[names[i], *map(format_number, values[i, :MAX_TERMS])] for i in (0, 1)]
    width = len(data.columns)
    caption = f"The first {MAX_TERMS} of {width:,} columns" if width > MAX_TERMS else ""
    blocks: list[Block] = [
        Heading(f"{metric.title()} distance between {names[0]} and {names[1]}"),
        Paragraph(f"It is {METRIC_DEFINITIONS[metric]}."),
        Table(header, rows, caption),
        Equations([*lines, build_equation(build_call("d", names), result, distance)]),
    ]
    return Document(blocks)


def _build_equations(metric: str, values: np.ndarray, names: list[str]) -> Iterator[Expression]:
    """Yield the intermediate equations, and last the expression for the distance."""
    u, v = values
    differences = [to_expression(x) - y for x, y in values.T[:MAX_TERMS]]
    if metric == "euclidean":
        total = _build_column_sum([difference**2 for difference in differences], len(u))
        radicand = to_expression(np.square(u - v).sum())
        yield build_equation(total.take_root(), radicand.take_root(), bold=False)
    elif metric == "manhattan":
        total = _build_column_sum([term.take_absolute_value() for term in differences], len(u))
        yield build_equation(total, _build_column_sum(abs(u - v), len(u)), bold=False)
    elif metric in ("jaccard", "hamming"):
        mismatch_count = int((u != v).sum())
        total_count = int((u + v > 0).sum()) if metric == "jaccard" else len(u)
        yield build_equation("columns that differ", mismatch_count)
        yield build_equation("columns with a 1" if metric == "jaccard" else "columns", total_count)
        yield to_expression(mismatch_count) / total_count if total_count else to_expression(0)
    else:
        yield from _build_cosine_equations(values, names, is_centered=metric == "correlation")


def _build_cosine_equations(
    values: np.ndarray, names: list[str], is_centered: bool
) -> Iterator[Expression]:
    width = values.shape[1]
    prefix = "centered " if is_centered else ""
    if is_centered:
        for name, row in zip(names, values, strict=True):
            mean = _build_column_sum(row, width) / width
            yield build_equation(f"mean of {name}", mean, row.mean())
        values = zero_rounding_errors(values - values.mean(axis=1, keepdims=True))
    products = [to_expression(x) * y for x, y in values.T[:MAX_TERMS]]
    lengths = np.linalg.norm(values, axis=1)
    dot_product = zero_rounding_errors(np.array([values[0] @ values[1], lengths.prod()]))[0]
    yield build_equation(f"{prefix}dot product", _build_column_sum(products, width), dot_product)
    for name, row, length in zip(names, values, lengths, strict=True):
        squares = _build_column_sum([to_expression(x) ** 2 for x in row[:MAX_TERMS]], width)
        yield build_equation(f"{prefix}length of {name}", squares.take_root(), length)
    # Subtracting the cosine from 1 cancels digits, so its operands get extra ones.
    numerator, first, second = (to_expression(value, 6) for value in (dot_product, *lengths))
    yield to_expression(1) - numerator / (first * second)


def _build_column_sum(terms: Sequence[Expression] | np.ndarray, column_count: int) -> Expression:
    return expressions.build_sum(terms[:MAX_TERMS], column_count, "columns")
