"""Tables, paragraphs and equations drawn with matplotlib, for formats without HTML.

Axes coordinates are in ems from the top left, so that one font size scales the whole layout.
"""

import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from hctrace.formatting.blocks import Block, Equations, Paragraph, Table, TableGroup
from hctrace.layout.labels import CHARACTER_WIDTH
from hctrace.plots.axes import get_axes_size
from hctrace.plots.figures import TEXT_COLOR

LINE_HEIGHT = 1.4
MAX_LINE_LENGTH = 135
MAX_TEXT_SIZE = 11
MARK_COLORS = {"chosen": "#F6CE74", "tied": "#FBEFD6", "merging": "#FBEFD6", "new": "#CCECE3"}


def draw_blocks(ax: Axes, blocks: Sequence[Block]) -> None:
    """Stack `blocks` vertically, at the largest font size at which they all fit."""
    width = 1.0
    top = 0.0
    for block in blocks:
        if isinstance(block, TableGroup):
            left = 0.0
            for table in block.tables:
                left = _draw_table(ax, table, left, top) + 2
            width = max(width, left - 2)
            top += LINE_HEIGHT * (2.5 + max(len(table.rows) for table in block.tables))
        elif isinstance(block, Paragraph | Equations):
            for item in block.lines if isinstance(block, Equations) else [block]:
                for line in textwrap.wrap(item.text, MAX_LINE_LENGTH, subsequent_indent="    "):
                    _draw_text(ax, 0, top, line)
                    width = max(width, 0.56 * len(line))
                    top = top + LINE_HEIGHT
    size = get_axes_size(ax)
    font_size = min(MAX_TEXT_SIZE, *(size / (width, top or 1)))
    ax.set(xlim=(0, size[0] / font_size), ylim=(size[1] / font_size, 0))
    for text in ax.texts:
        text.set_fontsize(font_size)


def _draw_table(ax: Axes, table: Table, left: float, top: float) -> float:
    """Draw `table` under its caption, and return the x of its right edge."""
    rows = [table.header, *table.rows]
    lengths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    edges = left + np.cumsum([0, *(CHARACTER_WIDTH * length + 1.2 for length in lengths)])
    _draw_text(ax, left, top, table.caption, style="italic")
    ax.plot([left, edges[-1]], [top + 2 * LINE_HEIGHT] * 2, color=TEXT_COLOR, linewidth=0.5)
    for row_index, row in enumerate(rows, -1):
        y = top + LINE_HEIGHT * (row_index + 2)
        for column, cell in enumerate(row):
            mark = table.marks.get((row_index, column))
            is_header = row_index < 0 or column == 0
            if mark in MARK_COLORS:
                corner = (edges[column], y)
                width = edges[column + 1] - edges[column]
                ax.add_artist(Rectangle(corner, width, LINE_HEIGHT, fc=MARK_COLORS[mark]))
            weight = "bold" if is_header or mark == "chosen" else "normal"
            color = table.colors.get(cell, TEXT_COLOR) if is_header else TEXT_COLOR
            _draw_text(ax, edges[column + 1] - 0.4, y, cell, ha="right", weight=weight, color=color)
    return max(float(edges[-1]), left + 0.56 * len(table.caption))


def _draw_text(ax: Axes, x: float, top: float, text: str, **style: Any) -> None:
    ax.text(x, top + 1.05, text, **{"color": TEXT_COLOR, "parse_math": False, **style})
