"""The display of a cut."""

from collections.abc import Iterator

import numpy as np

from hctrace.algorithm.cut import CutRecord
from hctrace.formatting.blocks import Block, Paragraph, Table
from hctrace.formatting.names import truncate_label
from hctrace.formatting.numbers import format_count, format_distinct, format_number
from hctrace.formatting.triangles import MAX_FULL_TABLE_SIZE
from hctrace.views.colors import get_color


def build_cut_blocks(cut: CutRecord, whole: bool = False) -> Iterator[Block]:
    """Yield the clusters of `cut`; unless `whole`, only the largest, with their first members."""
    trace = cut.trace
    summary = format_count(cut.k, "cluster")
    if cut.requested_height is not None:
        summary += f" at height {format_number(cut.requested_height)}"
    yield Paragraph(f"{summary}. {describe_interval(cut)}")
    if cut.tied:
        yield Paragraph("Because of a tie, this is one of several equally good cuts.")
    if whole:  # as paragraphs, which wrap where a table cell would not
        for index, members in enumerate(cut.clusters):
            size = format_count(len(members), "member")
            yield Paragraph(f"Cluster {index} ({size}): {', '.join(map(truncate_label, members))}")
        return
    largest = np.sort(np.argsort(-cut.sizes, kind="stable")[:MAX_FULL_TABLE_SIZE])
    nodes = {str(index): cut.nodes[index] for index in largest}
    rows = [
        [name, f"{trace.tree.size[node]:,}", trace.get_name(node, 84)]
        for name, node in nodes.items()
    ]
    colors = {name: get_color(trace.tree, node) for name, node in nodes.items()}
    yield Table(["cluster", "size", "members"], rows, colors=colors, text_columns=(2,))
    if len(nodes) < cut.k:
        note = f"Showing the {len(nodes)} largest; clusters lists all {cut.k:,}."
        yield Paragraph(note, muted=True)


def describe_interval(cut: CutRecord) -> str:
    """Return a sentence on the heights at which a line gives `cut`."""
    if cut.interval is None:
        return "No horizontal line gives this cut, because of a tie or an inversion."
    start, end = cut.interval
    if cut.k == 1:
        side = "at a similarity below" if cut.trace.is_similarity else "above"
        return f"Any line {side} {format_number(start)} gives this cut."
    quantity = "similarities" if cut.trace.is_similarity else "heights"
    ends = " and ".join(format_distinct(start, end))
    return f"Any line between {quantity} {ends} gives this cut."
