"""Run the primitive algorithm with a user's linkage function, and record its tables."""

import math
import reprlib
from numbers import Real

import numpy as np

from hctrace.algorithm.distance_store import NodeStore
from hctrace.algorithm.linkages import Linkage, compute_heights
from hctrace.algorithm.merging import MergeResult
from hctrace.algorithm.primitive import merge_clusters
from hctrace.algorithm.tree import Tree
from hctrace.data.metrics import Metric, compute_distance_matrix
from hctrace.data.points import Points
from hctrace.data.table import ProximityTable
from hctrace.data.tolerance import TOLERANCE, get_tie_threshold
from hctrace.errors import InputError
from hctrace.formatting.names import format_cluster
from hctrace.progress import track_progress

MAX_CUSTOM_POINTS = 500


def merge_by_function(
    data: Points | ProximityTable, linkage: Linkage, metric: Metric | None, height_scale: str
) -> MergeResult:
    """Merge by `linkage.function` until one cluster remains."""
    n = len(data)
    if n > MAX_CUSTOM_POINTS:
        raise InputError(
            f"A linkage function is traced for up to {MAX_CUSTOM_POINTS} objects, got {n:,}. "
            "Cluster a sample, or use a built-in linkage."
        )
    distances = compute_distance_matrix(data, metric)
    distances.flags.writeable = False
    rounding_error = TOLERANCE * distances.max()
    pairs: list[tuple[int, int]] = []

    def compute_entry(_: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
        entry = call_function(a, b)
        # Once clusters have several members, an asymmetric function would depend on the row order.
        swapped = call_function(b, a) if pairs else entry
        if not math.isclose(entry, swapped, rel_tol=1e-6, abs_tol=100 * rounding_error):
            raise create_error(a, b, f"gave {entry:g}, but {swapped:g} with a and b exchanged")
        return entry

    def call_function(a: np.ndarray, b: np.ndarray) -> float:
        assert linkage.function is not None
        try:
            value = linkage.function(distances, a.copy(), b.copy())
        except Exception as error:
            raise create_error(a, b, f"raised {error!r}") from error
        if not isinstance(value, Real) or not -rounding_error <= float(value) < math.inf:
            raise create_error(a, b, f"returned {reprlib.repr(value)}")
        return max(float(value), 0.0)

    def create_error(a: np.ndarray, b: np.ndarray, problem: str) -> InputError:
        stage = f"the new row of step {len(pairs)}" if pairs else "the table for step 1"
        names = " and ".join(format_cluster(np.take(data.labels, rows), 60) for rows in (a, b))
        return InputError(
            f"In {stage}, for the clusters {names}, {linkage.function_name} {problem}. A linkage "
            "takes (distances, a, b) and must return one finite number, 0 or more, for either "
            "order of a and b. For example: return distances[np.ix_(a, b)].min()"
        )

    store = NodeStore(distances)
    node_by_first_member = np.arange(n)
    entries = []
    tie_candidates = []
    for step in track_progress(merge_clusters(distances, compute_entry), "Merging", n - 1):
        first_members = np.array([cluster[0] for cluster in step.clusters])
        nodes = node_by_first_member[first_members]
        store.matrix[np.ix_(nodes, nodes)] = step.table
        entries.append(step.table[step.i, step.j])
        is_candidate = np.zeros(n, dtype=bool)
        is_candidate[first_members] = step.table.min(axis=1) <= get_tie_threshold(entries[-1])
        tie_candidates.append(np.packbits(is_candidate))
        node_by_first_member[first_members[step.i]] = n + len(pairs)
        pairs.append((int(nodes[step.i]), int(nodes[step.j])))
    np.fill_diagonal(store.matrix, 0)
    tree = Tree.from_merges(pairs, compute_heights(entries, linkage, height_scale))
    return MergeResult(tree, store, tie_candidates)
