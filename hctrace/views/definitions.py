"""One table entry, worked from the linkage's definition over the original objects."""

import numpy as np

from hctrace.algorithm.merge_records import MergeTraceRecord
from hctrace.algorithm.splitters import compute_sum_of_squares
from hctrace.data.points import Points
from hctrace.data.table import DistanceTable
from hctrace.formatting.expressions import (
    PRODUCT,
    Expression,
    abbreviate_list,
    build_call,
    build_difference,
    build_equation,
    build_sum,
    to_expression,
)
from hctrace.formatting.numbers import format_integers

MAX_PAIR_TERMS = 25  # every pair between the two halves of a ten-object problem
MAX_POINT_TERMS = 8
MAX_COORDINATE_TERMS = 6


def build_entry_symbol(trace: MergeTraceRecord, a: int, b: int) -> Expression:
    """Build `d(4,1)` or `d({4,5}, 1)`, with `s` in place of `d` for similarities."""
    names = [trace.get_name(a), trace.get_name(b)]
    separator = "," if all(name.isalnum() for name in names) else ", "
    symbol = build_call("s" if trace.is_similarity else "d", names, separator)
    return symbol**2 if trace.height_scale == "squared" else symbol


def has_definition(trace: MergeTraceRecord) -> bool:
    """Return whether the data support the definition: centers need points, and sums of squares
    need Euclidean distances."""
    if not trace.linkage.squared or not isinstance(trace.data, DistanceTable):
        return True
    return trace.linkage.basis == "variance" and bool(trace.data.is_euclidean)


def build_definition_equation(trace: MergeTraceRecord, a: int, b: int, entry: float) -> Expression:
    """Build the equation for `entry`, the entry between nodes `a` and `b`."""
    match trace.linkage.basis:
        case "variance":
            stages = _build_ward_stages(trace, a, b)
        case "centers":
            stages = _build_center_stages(trace, a, b)
        case "function":
            stages = [_build_function_call(trace, a, b)]
        case _:
            stages = [_build_pair_aggregate(trace, a, b, entry)]
    return build_equation(build_entry_symbol(trace, a, b), *stages, entry)


def build_center_equation(trace: MergeTraceRecord, node: int) -> Expression:
    """Build the equation for the centroid of `node`, or for its center under median linkage."""
    if trace.linkage.equal_halves:
        children = trace.tree.children[node - trace.tree.n]
        noun = "center"
        points = np.array([_compute_center(trace, child) for child in children])
    else:
        noun = "centroid"
        points = trace.data.values[trace.tree.get_members(node)]
    center = build_point(_compute_center(trace, node))
    return build_equation(f"{noun} of {trace.get_name(node)}", build_mean_point(points), center)


def build_sum_of_squares_equation(trace: MergeTraceRecord, node: int) -> Expression:
    """Build the equation for the sum of squares of `node`, from points or from distances."""
    members = trace.tree.get_members(node)
    if isinstance(trace.data, Points):
        offsets = trace.data.values[members[:MAX_POINT_TERMS]] - _compute_center(trace, node)
        total = build_sum(np.square(offsets).sum(axis=1), len(members), "members")
    else:
        distances = trace.get_distances(members, members)[np.triu_indices(len(members), 1)]
        squares = [to_expression(distance) ** 2 for distance in distances[:MAX_PAIR_TERMS]]
        total = build_sum(squares, len(distances), "pairs") / len(members)
    symbol = build_call("SS", [trace.get_name(node)])
    return build_equation(symbol, total, compute_cluster_sum_of_squares(trace, members))


def compute_cluster_sum_of_squares(trace: MergeTraceRecord, members: np.ndarray) -> float:
    """Return the sum of squares of the rows `members`, from points or from distances."""
    if isinstance(trace.data, Points):
        return compute_sum_of_squares(trace.data.values[members])
    return float(np.square(trace.get_distances(members, members)).sum() / (2 * len(members)))


def scale_increase(increase: Expression, height_scale: str) -> Expression:
    """Build Ward's height on `height_scale` from an increase in the sum of squares."""
    if height_scale == "increase":
        return increase
    doubled = to_expression(2) * increase
    return doubled.take_root() if height_scale == "distance" else doubled


def build_mean_point(points: np.ndarray) -> Expression:
    """Build the sum of `points` divided by their number."""
    if len(points) == 1:
        return build_point(points[0])
    terms = [build_point(point) for point in points[:MAX_POINT_TERMS]]
    return build_sum(terms, len(points), "points") / len(points)


def build_point(coordinates: np.ndarray) -> Expression:
    """Build `(4, 5)`, or a bare number for a point on a line."""
    if len(coordinates) == 1:
        return to_expression(coordinates[0]).parenthesize(PRODUCT)
    prefix = zero_rounding_errors(coordinates)[:MAX_COORDINATE_TERMS]
    return build_call("", abbreviate_list(prefix, len(coordinates), "columns"))


def zero_rounding_errors(values: np.ndarray) -> np.ndarray:
    """Replace by 0 each value that is only rounding error beside the largest."""
    return np.where(abs(values) < 1e-13 * abs(values).max(), 0, values)


def _build_function_call(trace: MergeTraceRecord, a: int, b: int) -> Expression:
    """Build the call of the user's linkage function, such as `radius(distances, [0, 1], [4])`."""
    members = (trace.tree.get_members(node).tolist() for node in (a, b))
    arguments = ", ".join(f"[{format_integers(rows, MAX_POINT_TERMS)}]" for rows in members)
    return to_expression(f"{trace.linkage.function_name}(distances, {arguments})")


def _build_pair_aggregate(trace: MergeTraceRecord, a: int, b: int, entry: float) -> Expression:
    """Build the minimum, maximum or mean, `entry`, over the pairs of members of `a` and `b`."""
    pair_count = int(trace.tree.size[a] * trace.tree.size[b])
    rows, columns = (trace.tree.get_members(node)[:MAX_PAIR_TERMS] for node in (a, b))
    values = trace.get_entries(rows, columns).ravel()[:MAX_PAIR_TERMS]
    if trace.linkage.equal_halves:
        depths = np.add.outer(_get_depths(trace, a, rows), _get_depths(trace, b, columns))
        terms = [
            to_expression(value) / (2**depth if depth < 14 else to_expression(2) ** depth)
            for value, depth in zip(values, depths.ravel().tolist(), strict=False)
        ]
        return build_sum(terms, pair_count, "pairs")
    if trace.linkage.basis == "mean":
        return build_sum(values, pair_count, "pairs") / pair_count
    operands = abbreviate_list(values, pair_count, "pairs")
    if entry not in operands:  # an abbreviated list still shows the pair that gives the result
        operands[-2] = entry
    return build_call(trace.linkage.basis, operands)


def _build_center_stages(trace: MergeTraceRecord, a: int, b: int) -> list[Expression]:
    centers = [_compute_center(trace, a), _compute_center(trace, b)]
    differences = abs(zero_rounding_errors(centers[0] - centers[1]))
    squares = [to_expression(difference) ** 2 for difference in differences[:MAX_COORDINATE_TERMS]]
    total = build_sum(squares, len(differences), "columns")
    distance = build_call("d", map(build_point, centers))
    if trace.height_scale == "squared":
        return [distance**2, total]
    return [distance, total.take_root()]


def _build_ward_stages(trace: MergeTraceRecord, a: int, b: int) -> list[Expression]:
    parts = [trace.tree.get_members(a), trace.tree.get_members(b)]
    sums = [compute_cluster_sum_of_squares(trace, rows) for rows in (np.concatenate(parts), *parts)]
    increase = trace.store.get_block(np.array([a]), np.array([b]))[0, 0] / 2
    stages = (build_difference(*sums), to_expression(increase))
    return [scale_increase(stage, trace.height_scale) for stage in stages]


def _get_depths(trace: MergeTraceRecord, node: int, members: np.ndarray) -> np.ndarray:
    """Return the number of merges between each of `members` and their ancestor `node`."""
    return np.asarray(trace.tree.depth[members] - trace.tree.depth[node])


def _compute_center(trace: MergeTraceRecord, node: int) -> np.ndarray:
    members = trace.tree.get_members(node)
    weights = 0.5 ** _get_depths(trace, node, members) if trace.linkage.equal_halves else None
    return np.asarray(np.average(trace.data.values[members], axis=0, weights=weights))
