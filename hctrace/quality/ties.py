"""Breadth-first search for every tree that the ties allow."""

from hctrace.algorithm.records import Cluster
from hctrace.clustering import Data, agglomerate
from hctrace.data.metrics import Metric
from hctrace.data.points import coerce_data
from hctrace.errors import InputError
from hctrace.trace import MergeTrace

MAX_TIED_TREE_SIZE = 30
MAX_CHOICE_SEQUENCES = 2000


def tied_trees(data: Data, linkage: str, *, metric: Metric | None = None) -> list[MergeTrace]:
    """List one trace for each distinct tree that the ties allow, the default one first.

    Two trees are the same if every cut by height gives the same clusters in both.

    Parameters
    ----------
    data : Points, DistanceTable, SimilarityTable, DataFrame or array-like
        Up to 30 objects, whose ties can be broken in up to 2,000 ways.
    linkage : str
        The name of a built-in linkage, as for `agglomerate`.
    metric : str or callable, optional
        For points, as in `agglomerate`.

    Examples
    --------
    >>> [trace.cut(k=2).clusters for trace in tied_trees([0, 1, 2], "complete")]
    [(('1', '2'), ('3',)), (('1',), ('2', '3'))]
    >>> len(tied_trees([0, 1, 2], "single"))
    1
    """
    data = coerce_data(data)
    if len(data) > MAX_TIED_TREE_SIZE:
        raise InputError(
            f"Tied trees are listed for up to {MAX_TIED_TREE_SIZE} objects, got {len(data):,}. "
            "To try one tied pair, pass choices= to agglomerate."
        )
    traces: dict[frozenset[tuple[Cluster, str]], MergeTrace] = {}
    visited = set()
    queue: list[dict[int, tuple[Cluster, Cluster]]] = [{}]
    for choices in queue:  # the queue grows as ties are found
        trace = agglomerate(data, linkage, metric=metric, choices=choices)
        if trace.method == "single":
            return [trace]  # every choice gives the heights of a minimum spanning tree
        traces.setdefault(_build_tree_key(trace), trace)
        clusters: frozenset[frozenset[str]] = frozenset()
        for number, step in enumerate(trace.steps, 1):
            for left, right in step.ties if number > max(choices, default=0) else ():
                state = clusters | {frozenset(left + right)}
                if state not in visited:  # the same merges in another order give the same state
                    visited.add(state)
                    queue.append(choices | {number: (left, right)})
            clusters |= {frozenset(step.cluster)}
        if len(queue) > MAX_CHOICE_SEQUENCES:
            raise InputError(
                f"These ties can be broken in more than {MAX_CHOICE_SEQUENCES:,} ways, too many to "
                "list. Use fewer objects, or pass choices= to agglomerate to try one."
            )
    return list(traces.values())


def _build_tree_key(trace: MergeTrace) -> frozenset[tuple[Cluster, str]]:
    """Return the clusters with their heights, omitting those that merge again at that height."""
    tree = trace.tree
    heights = [f"{height:.8e}" for height in tree.height] + [""]
    return frozenset(
        (trace.members(node), heights[node])
        for node in range(tree.n, 2 * tree.n - 1)
        if heights[node] != heights[tree.parent[node]]
    )
