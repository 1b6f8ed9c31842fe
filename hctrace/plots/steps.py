"""One frame for each step of a trace, as an animated GIF or as PDF slides."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_pdf import PdfPages

from hctrace.errors import InputError
from hctrace.formatting.blocks import Block, Paragraph, TableGroup
from hctrace.formatting.triangles import MAX_FULL_TABLE_SIZE, build_triangle
from hctrace.layout.dendrogram import DendrogramLayout
from hctrace.plots.blocks import draw_blocks
from hctrace.plots.figures import CSS_PIXELS_PER_INCH, capture_image, panels
from hctrace.plots.fonts import add_fallback_fonts
from hctrace.plots.point_plot import PointPlot
from hctrace.plots.tree_plot import TreePlot
from hctrace.progress import track_progress
from hctrace.trace import Merge, MergeTrace, Split, Trace
from hctrace.validation import validate_choice
from hctrace.views.arithmetic import build_merge_arithmetic
from hctrace.views.merges import build_merge_tables, build_merge_warnings, find_other_clusters
from hctrace.views.splits import SPLIT_DESCRIPTIONS, build_split_blocks
from hctrace.views.titles import format_start_title, format_step_title, get_method_name

MAX_FRAME_COUNT = 500
MAX_ROUND_COUNT = 4  # tables of a split that fit side by side
MAX_EQUATION_COUNT = 4  # more would make the text too small to project
SLIDE_SIZE = (10, 5.625)  # inches, 16:9


def render_steps(trace: Trace, file_format: str, form: str | None = None) -> bytes:
    """Render the start and every step as "gif" or "pdf", with arithmetic in the given `form`.

    Frames have tables and arithmetic for up to 12 objects. Only one form fits, so "both" and
    None give the shortcut.
    """
    file_format = validate_choice(file_format.removeprefix("."), ("gif", "pdf"), "file format")
    n = trace.tree.n
    if n > MAX_FRAME_COUNT:
        raise InputError(
            f"A {file_format.upper()} of the steps is limited to {MAX_FRAME_COUNT} objects, "
            f"got {n:,}. Cluster a sample, or save one figure from hctrace.plots."
        )
    frames = StepFrames(trace, form)
    buffer = io.BytesIO()
    figure = frames.figure
    steps = track_progress(range(n), "Drawing the steps")
    if file_format == "pdf":
        with PdfPages(buffer, metadata={"Title": f"{get_method_name(trace)}, step by step"}) as pdf:
            for step in steps:
                with frames.show_step(step):
                    pdf.savefig(figure)
        return buffer.getvalue()

    # The static parts are rendered once, and each frame is drawn over a copy of them.
    figure.set_dpi(CSS_PIXELS_PER_INCH * (1.6 if frames.has_tables else 1))
    redrawn = [frames.tree_plot.ax.yaxis, frames.point_plot.names, frames.title]
    for artist in redrawn:
        artist.set_animated(True)
    figure.canvas.draw()
    background = figure.canvas.copy_from_bbox(figure.bbox)
    images = []
    for step in steps:
        with frames.show_step(step) as artists:
            figure.canvas.restore_region(background)
            for artist in sorted(artists + redrawn, key=Artist.get_zorder):
                figure.draw_artist(artist)
            images.append(capture_image(figure))
    milliseconds = [2500 if frames.has_tables else 200] * (n - 1) + [4000]
    images[0].save(buffer, "gif", append_images=images[1:], duration=milliseconds, loop=0)
    return buffer.getvalue()


class StepFrames:
    """A figure with a fixed layout, on which any step can be drawn."""

    def __init__(self, trace: Trace, form: str | None = None) -> None:
        self.trace = trace
        self.has_tables = trace.tree.n <= MAX_FULL_TABLE_SIZE
        self.form = "definition" if form == "definition" else "shortcut"
        self.figure, (left, right) = panels(2, size=SLIDE_SIZE, width_ratios=(4, 5))
        bottom = float(np.interp(trace.tree.n, [5, 10], [0.47, 0.56])) if self.has_tables else 0
        self.figure.set_layout_engine("constrained", rect=(0.01, bottom, 0.97, 0.92 - bottom))
        # PointPlot scales its outlines to the Axes, so the layout first runs with placeholders.
        left.set(title="title", xlabel="x", ylabel="y")
        self.figure.draw_without_rendering()
        self.point_plot = PointPlot(left, trace.data)
        self.tree_plot = TreePlot(right, DendrogramLayout(trace))
        right.set_title(get_method_name(trace), fontsize=10)
        right.yaxis.set_label_coords(-0.135, 0.5)  # independent of the changing tick labels
        add_fallback_fonts(self.figure)
        self.figure.draw_without_rendering()
        self.figure.set_layout_engine("none")
        self.title = self.figure.text(0.02, 0.945, "", weight="bold", parse_math=False)
        self.text_axes = self.figure.add_axes((0.02, 0.015, 0.96, max(0, bottom - 0.02)))
        self.text_axes.set_axis_off()

    def _draw_step(self, step: int) -> None:
        """Add the artists of `step`, and fit the height axis to the links drawn so far."""
        trace = self.trace
        layout = self.tree_plot.layout
        k = trace.get_cluster_count(step)
        self.tree_plot.ax.set_ylim(layout.baseline, layout.height_limits[step])
        self.tree_plot.draw_step(step)
        self.point_plot.draw_clusters(trace.tree, k)
        self.point_plot.draw_outlines(trace.tree, k)
        if step:
            self.point_plot.draw_highlight(trace.tree, trace.step(step).node)
        title = format_step_title(trace.step(step)) if step else format_start_title(trace)
        self.title.set(text=title, size=min(12, 100 * SLIDE_SIZE[0] / len(title)))
        if self.has_tables:
            draw_blocks(self.text_axes, self._build_blocks(step))

    @contextmanager
    def show_step(self, step: int) -> Iterator[list[Artist]]:
        """Draw `step`, yield its artists, and remove them on exit."""
        static = {child for ax in self.figure.axes for child in ax.get_children()}
        self._draw_step(step)
        children = [child for ax in self.figure.axes for child in ax.get_children()]
        artists = [child for child in children if child not in static]
        for artist in [*artists, self.title]:
            add_fallback_fonts(artist)
        yield artists
        for artist in artists:
            artist.remove()

    def _build_blocks(self, number: int) -> list[Block]:
        """Return the tables and the arithmetic of step `number`, or the first table for 0."""
        trace = self.trace
        rows = np.arange(self.trace.tree.n)
        step = trace.step(number) if number else None
        if isinstance(step, Split):
            return list(build_split_blocks(step, MAX_ROUND_COUNT, None, False))
        if isinstance(step, Merge):
            tables = build_merge_tables(step, find_other_clusters(step, None))
            nearest = find_other_clusters(step, MAX_EQUATION_COUNT)
            arithmetic = build_merge_arithmetic(step, nearest, self.form)
            return [*tables, *build_merge_warnings(step), *arithmetic]
        if isinstance(trace, MergeTrace):
            values = trace.get_entries(rows, rows)
            note = "Each step merges the closest pair."
        else:
            values = trace.get_distances(rows, rows)
            note = SPLIT_DESCRIPTIONS[trace.method]
        table = build_triangle(trace.labels, values, caption="The starting table")
        return [TableGroup([table]), Paragraph(note)]
