"""The warnings of a merge, and its tables: whole or around the merged pair."""

from collections.abc import Iterator

import numpy as np

from hctrace.algorithm.merge_records import MergeRecord
from hctrace.data.table import find_tied_cells
from hctrace.formatting.blocks import Legend, Paragraph, Table, TableGroup
from hctrace.formatting.numbers import format_number
from hctrace.formatting.triangles import build_legend, build_triangle
from hctrace.views.colors import get_color

MAX_LISTED_TIES = 3


def build_merge_warnings(step: MergeRecord) -> Iterator[Paragraph]:
    """Yield a paragraph for a tie, and one for an inversion, if `step` has them."""
    get_name = step.trace.get_name
    heights = step.trace.node_heights
    if ties := step.find_tied_pairs(MAX_LISTED_TIES + 1):
        pairs = [f"{get_name(left)} and {get_name(right)}" for left, right in ties]
        if len(pairs) > MAX_LISTED_TIES:
            pairs[-1] = "and more"
        yield Paragraph(f"A tie. Just as close: {'; '.join(pairs)}.")
    if step.inverted:
        higher_child = max(step.children, key=lambda child: heights[child])
        yield Paragraph(
            f"An inversion: this merge is lower than the one that made {get_name(higher_child)}, "
            f"at {format_number(heights[higher_child])}."
        )


def build_merge_tables(step: MergeRecord, others: np.ndarray) -> tuple[TableGroup, Legend]:
    """Build the tables before and after `step`, limited to the merge and the nodes `others`."""
    before = "Before: find the closest pair"
    after = "After: one new row replaces their two"
    cluster_count = step.trace.get_cluster_count(step.number)
    if len(others) + 1 < cluster_count:
        before += f" ({len(others) + 2} of {cluster_count + 1:,} clusters)"
        after += f" ({len(others) + 1} of {cluster_count:,} clusters)"
    after_table = _build_node_table(step, [step.node, *others], after, step.node)
    tables = build_table_before(step, others, before), after_table
    return TableGroup(tables), build_legend(tables, step.trace.is_similarity)


def find_other_clusters(step: MergeRecord, max_count: int | None) -> np.ndarray:
    """Return the nodes outside a merge: all, or the `max_count` closest to the new cluster."""
    trace = step.trace
    nodes = trace.tree.get_nodes(trace.get_cluster_count(step.number))
    others = nodes[nodes != step.node]
    if max_count is None or len(others) <= max_count:
        return others
    dissimilarities = trace.sign * trace.get_entries([step.node], others)[0]
    return others[np.sort(np.argsort(dissimilarities, kind="stable")[:max_count])]


def build_table_before(
    step: MergeRecord, others: np.ndarray, caption: str = "", mark_new: bool = False
) -> Table:
    """Build the table of the merging pair and `others`, optionally marking the previous merge."""
    new_node = step.node - 1 if mark_new and step.number > 1 else None
    return _build_node_table(step, [*step.children, *others], caption, new_node)


def _build_node_table(
    step: MergeRecord, nodes: list[int], caption: str, new_node: int | None
) -> Table:
    trace = step.trace
    tree = step.trace.tree
    nodes = sorted(nodes, key=lambda node: tree.first_member[node])
    values = trace.get_entries(nodes, nodes)
    closest = [nodes.index(child) for child in step.children if child in nodes]
    return build_triangle(
        [trace.get_name(node) for node in nodes],
        values,
        closest=closest,
        tied=find_tied_cells(trace.sign * values, closest),
        new=nodes.index(new_node) if new_node in nodes else None,
        caption=caption,
        colors={trace.get_name(node): get_color(tree, node) for node in nodes if node >= tree.n},
    )
