"""Creation, measurement and tick labels of Axes. Lengths are in points unless stated."""

from collections.abc import Sequence
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection

from hctrace.formatting.names import truncate_label
from hctrace.layout.labels import CHARACTER_WIDTH, MAX_LABEL_LENGTH
from hctrace.plots.figures import TEXT_COLOR, panels

MIN_FONT_SIZE = 5.5
MAX_FONT_SIZE = 10


def ensure_axes(ax: Axes | None, size: tuple[float, float] = (6, 3.6)) -> Axes:
    """Return `ax`, or the Axes of a new figure of `size` inches if it is None."""
    if ax is None:
        return panels(size=size)[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def add_panel(frame: Axes, left: float, bottom: float, width: float, height: float) -> Axes:
    """Add child Axes, positioned in fractions of `frame`, and hide the decorations of `frame`."""
    frame.set(xticks=[], yticks=[], frame_on=False)
    return ensure_axes(frame.inset_axes((left, bottom, width, height)))


def get_axes_size(ax: Axes) -> np.ndarray:
    """Return the width and height of `ax`."""
    return np.asarray(ax.bbox.size) * 72 / ax.figure.dpi


def compute_figure_height(row_count: int) -> float:
    """Return the inches needed to label up to 80 rows, or a fixed height for more rows."""
    return float(np.interp(row_count, [5, 15, 80], [3.2, 4.4, 10.5])) if row_count <= 80 else 5.5


def escape_label(text: object) -> str:
    """Shorten a user's text to one line, and prevent mathtext parsing."""
    return truncate_label(str(text), MAX_LABEL_LENGTH).replace("$", r"\$")


def count_columns(text: str) -> int:
    """Return the width of `text` in narrow characters. An East Asian one counts as two."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def set_tick_names(axis: Axis, names: Sequence[str], noun: str) -> None:
    """Label positions 0, 1, ... with `names`, or give only their count if they would collide."""
    is_vertical = axis is axis.axes.yaxis
    spacing = get_axes_size(axis.axes)[int(is_vertical)] / len(names)
    axis.set_tick_params(length=0)
    if spacing < MIN_FONT_SIZE:
        axis.set_ticks([])
        axis.set_label_text(f"{len(names):,} {noun}, too many to label")
        return
    labels = [escape_label(name) for name in names]
    label_width = CHARACTER_WIDTH * max(map(count_columns, labels)) + 0.3  # in font sizes
    upright_size = spacing if is_vertical else spacing / label_width
    rotation = 0 if is_vertical or upright_size >= 8 else 90
    font_size = min(8.5, spacing) if rotation else min(MAX_FONT_SIZE, upright_size)
    axis.set_ticks(range(len(labels)), labels, fontsize=font_size, rotation=rotation)


def expand_limits(axis: Axis, start: float, end: float) -> None:
    """Set the limits of `axis`, keeping visible what Axes that share it have drawn."""
    ax = axis.axes
    name = "x" if axis is axis.axes.xaxis else "y"
    limits = [start, end]
    if not getattr(ax, f"get_autoscale{name}_on")():
        limits.extend(axis.get_view_interval())
    limits.sort(reverse=bool(end < start))
    ax.set(**{f"{name}lim": (limits[0], limits[-1])})


def annotate_point(ax: Axes, text: str, xy: Any, offset: tuple[float, float], **style: Any) -> None:
    """Write `text` at `offset` from the data coordinates `xy`."""
    style = {"ha": "center", "size": 9, "color": TEXT_COLOR, **style}
    ax.annotate(text, tuple(xy), offset, textcoords="offset points", **style)


def draw_segments(ax: Axes, segments: np.ndarray, **style: Any) -> None:
    """Draw polylines, given with shape (m, vertex_count, 2), without changing the limits."""
    collection = LineCollection(list(segments), **{"color": TEXT_COLOR, **style})
    ax.add_collection(collection, autolim=False)
