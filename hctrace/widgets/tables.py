"""HTML tables whose headers and cells name their nodes, so that the viewer can link them."""

import math
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from hctrace.formatting.blocks import Block, Paragraph
from hctrace.formatting.names import truncate_label
from hctrace.formatting.numbers import format_number
from hctrace.formatting.triangles import MAX_FULL_TABLE_SIZE
from hctrace.trace import Merge, MergeTrace, Trace
from hctrace.views.colors import get_color

EXCERPT_SIZE = 6  # rows of a table above MAX_FULL_TABLE_SIZE objects
HEADER_LENGTH = 38  # characters that the column headers of a table share
MAX_MARKED_TIE_COUNT = math.comb(MAX_FULL_TABLE_SIZE, 2)  # every pair of a full table


def count_table_rows(trace: Trace) -> int:
    """Return the most rows that a table of the player has."""
    return trace.tree.n if trace.tree.n <= MAX_FULL_TABLE_SIZE else EXCERPT_SIZE


def get_entries(trace: Trace, rows: Sequence[int], columns: Sequence[int]) -> np.ndarray:
    """Return the table's entries between nodes or, in a top-down trace, between objects."""
    get_block = trace.get_entries if isinstance(trace, MergeTrace) else trace.get_distances
    return get_block(np.array(rows), np.array(columns))


def format_entries(trace: Trace, rows: Sequence[int], columns: Sequence[int]) -> list[list[str]]:
    """Return the result of `get_entries` as text."""
    return [list(map(format_number, row)) for row in get_entries(trace, rows, columns).tolist()]


def render_paragraphs(blocks: Iterable[Block]) -> str:
    """Return the paragraphs among `blocks` as HTML."""
    paragraphs = (block for block in blocks if isinstance(block, Paragraph) and block.text)
    return "".join(
        f'<p class="{"muted" if block.muted else ""}">{escape(block.text)}</p>'
        for block in paragraphs
    )


def render_table(role: str, caption: str, headers: Sequence[str], rows: Iterable[str]) -> str:
    """Return a table from the HTML of its caption, its column headers and its rows' cells."""
    header = "".join(f'<th scope="col">{header}</th>' for header in headers)
    body = "".join(f"<tr>{row}</tr>" for row in [f"<td></td>{header}", *rows])
    caption = caption and f"<caption>{caption}</caption>"
    table = f'<table style="--count:{len(headers)}">{caption}{body}</table>'
    return f'<div class="{role}">{table}</div>'


def render_row_header(trace: Trace, node: int, mark: str = "", name: str = "") -> str:
    """Return a row header with the color and the name of `node`, and the class `mark`."""
    swatch = f'<i style="color:{get_color(trace.tree, node)}"></i>' if node >= trace.tree.n else ""
    label = f"<span>{swatch}{escape(name or trace.get_name(node))}</span>"
    return f'<th scope="row" data-node="{node}" tabindex="0" class="{mark}">{label}</th>'


def format_cell_id(first: int, second: int) -> str:
    """Return the id of the cell between two nodes."""
    return f"{min(first, second)}-{max(first, second)}"


def render_triangle(
    trace: Trace, role: str, nodes: list[int], total: int, step: Merge | None = None
) -> str:
    """Return the "start", "before" or "after" table between `nodes`, some of `total` clusters."""
    nodes = sorted(nodes, key=lambda node: trace.tree.first_member[node])
    entries = format_entries(trace, nodes, nodes)
    merging = step.children.tolist() if step else []
    marks = {}
    if step and role == "before":
        ties = step.find_tied_pairs(MAX_MARKED_TIE_COUNT)
        marks = {format_cell_id(*pair): "tied" for pair in ties}
        marks[format_cell_id(*merging)] = "chosen"

    def get_mark(row: int, column: int) -> str:
        if step and step.node in (row, column):
            return "new"
        band = "merging" if row in merging or column in merging else ""
        return f"{band} {marks.get(format_cell_id(row, column), '')}"

    rows = [
        render_row_header(trace, row, get_mark(row, row))
        + "".join(
            f'<td data-cell="{format_cell_id(row, column)}" data-nodes="{row} {column}" '
            f'tabindex="0" class="{get_mark(row, column)}">{entries[i][j]}</td>'
            for j, column in enumerate(nodes[: i + 1])
        )
        for i, row in enumerate(nodes)
    ]
    width = max(HEADER_LENGTH // (len(nodes) + (role == "after")), 5)  # the same in both tables
    headers = [_render_column_name(trace, node, width) for node in nodes]
    excerpt = f"{len(nodes)} of {total:,} clusters" if len(nodes) < total else ""
    return render_table(f"triangle {role}", f"<b>{role.title()}</b> {excerpt}", headers, rows)


def _render_column_name(trace: Trace, node: int, width: int) -> str:
    """Return a name of about `width` characters, underlined in a cluster's color."""
    name = trace.get_name(node)
    if node < trace.tree.n:
        return f'<span data-node="{node}">{escape(truncate_label(name, width))}</span>'
    if len(name) > width:
        name = f"{{{trace.labels[trace.tree.first_member[node]][: width - 2]}…}}"
    color = get_color(trace.tree, node)
    return f'<span data-node="{node}" style="--color:{color}">{escape(name)}</span>'
