"""Figures that display themselves with alt text, without pyplot."""

import io
from base64 import b64encode
from html import escape
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
lazy from IPython.display import publish_display_data

from hctrace.plots.fonts import add_fallback_fonts
from hctrace.validation import validate_integer

TEXT_COLOR = "#333333"
HIGHLIGHT_COLOR = "#FFD966"
CSS_PIXELS_PER_INCH = 96
FIGURE_DPI = 1.5 * CSS_PIXELS_PER_INCH
MAX_PANEL_COUNT = 20  # in each direction


class DescribedFigure(Figure):
    """A Figure with alt text, which is also its plain-text output."""

    alt = ""
    canvas: FigureCanvasAgg

    def __repr__(self) -> str:
        return self.alt or "A figure."

    def _ipython_display_(self) -> None:
        publish_display_data(build_mime_bundle(self))


class DescribedAxes(Axes):
    """Axes that display their whole figure as the result of a notebook cell."""

    def _ipython_display_(self) -> None:
        self.get_figure(root=True)._ipython_display_()  # type: ignore[union-attr]


def panels(
    columns: int = 1,
    rows: int = 1,
    *,
    size: tuple[float, float] | None = None,
    alt: str = "",
    **options: Any,
) -> tuple[DescribedFigure, Any]:
    """Create a figure with a grid of Axes. End a notebook cell with the figure to display it.

    Parameters
    ----------
    columns, rows : int, default 1
        Shape of the grid, each from 1 to 20.
    size : (float, float), optional
        Width and height in inches. The default depends on the grid.
    alt : str, optional
        Start of the alt text. Each plot appends its own description.
    **options
        Passed to `matplotlib.figure.Figure.subplots`, such as ``sharey=True``.

    Returns
    -------
    figure : Figure
    axes : Axes or array of Axes
        As from `matplotlib.pyplot.subplots`.

    Examples
    --------
    >>> figure, (left, right) = hctrace.plots.panels(2, alt="Two views.")
    >>> _ = hctrace.plots.points(hctrace.datasets.five_points(), left)
    >>> figure
    Two views. Scatter plot of 5 objects.
    """
    columns = validate_integer(columns, 1, MAX_PANEL_COUNT, "columns")
    rows = validate_integer(rows, 1, MAX_PANEL_COUNT, "rows")
    size = size or (min(9, 2.5 + 3.25 * columns), 0.6 + 3 * rows)
    # An opaque white background is legible in light and dark themes.
    figure = DescribedFigure(size, dpi=FIGURE_DPI, layout="constrained", facecolor="white")
    FigureCanvasAgg(figure)
    figure.alt = alt
    subplot_options = {"axes_class": DescribedAxes, "facecolor": "white"}
    subplot_options |= options.pop("subplot_kw", {})
    axes = figure.subplots(rows, columns, subplot_kw=subplot_options, **options)
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def finish_plot(ax: Axes, text: str) -> None:
    """Give the labels of `ax` fonts that have their characters, and append `text` as alt text."""
    add_fallback_fonts(ax)
    figure = ax.get_figure(root=True)
    if isinstance(figure, DescribedFigure):
        figure.alt = f"{figure.alt} {text}".strip()


def capture_image(figure: DescribedFigure) -> Image.Image:
    """Return the canvas as drawn so far in 256 colors, which cuts the file size to a third."""
    image = Image.fromarray(np.asarray(figure.canvas.buffer_rgba())).convert("RGB")
    image = image.quantize(method=Image.Quantize.FASTOCTREE)
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    palette[palette.min(axis=1) >= 252] = 255  # quantization turns white into light gray
    image.putpalette(palette.ravel().tolist())
    return image


def render_png(figure: DescribedFigure) -> bytes:
    """Draw `figure` and encode it as PNG."""
    figure.canvas.draw()
    buffer = io.BytesIO()
    capture_image(figure).save(buffer, "png", compress_level=9)
    return buffer.getvalue()


def build_mime_bundle(figure: DescribedFigure) -> dict[str, str]:
    """Return `figure` as notebook output.

    JupyterLab drops the alt text of a PNG output, but keeps that of an HTML image. Export through
    LaTeX ignores HTML, and uses the PNG.
    """
    png = b64encode(render_png(figure)).decode()
    html = (
        f'<img alt="{escape(repr(figure))}" '
        f'width="{round(figure.get_figwidth() * CSS_PIXELS_PER_INCH)}" '
        f'style="max-width:100%;height:auto" src="data:image/png;base64,{png}">'
    )
    return {"text/html": html, "image/png": png, "text/plain": repr(figure)}
