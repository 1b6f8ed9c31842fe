"""The static image that a saved notebook shows in place of a viewer."""

import io
import re
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape, unescape
from importlib.util import find_spec
from pathlib import Path

import numpy as np
lazy from PIL import Image, ImageDraw, ImageFont

from hctrace.formatting.names import truncate_label
from hctrace.formatting.numbers import format_number
from hctrace.layout.dendrogram import DendrogramLayout
from hctrace.layout.labels import compute_point_labels
from hctrace.views.colors import get_color
from hctrace.views.titles import get_height_name
from hctrace.widgets.scene import MAX_LEAF_LABEL_LENGTH, Picture

WIDTH, HEIGHT = 800, 305
FONT_SIZE = 12
PLOT_BOUNDS = np.array([[35, 25], [370, 250]])  # of the scatter plot, in pixels
TREE_LEFT, TREE_RIGHT, TREE_TOP, TREE_BOTTOM = 450, 790, 35, 215
SOURCE_PREFIX = 'class="still" src="data:image/svg+xml;base64,'  # marks what render_png can read
PNG_SCALE = 2


class Drawing:
    """Lines and centered texts, in pixels. A line whose two vertices coincide is a dot."""

    def __init__(self) -> None:
        self.paths = defaultdict[tuple[str, float], str](str)  # by color and stroke width
        self.texts = ""

    def add_line(self, vertices: Iterable[Sequence[float]], color: str, width: float = 1) -> None:
        """Add a line through `vertices`."""
        self.paths[color, width] += "M" + " ".join(f"{x:.0f},{y:.0f}" for x, y in vertices)

    def add_text(self, text: str, x: float, y: float, angle: int = 0) -> None:
        """Add `text`, centered on (x, y) and turned clockwise by `angle` degrees."""
        transform = f"translate({x:.0f} {y:.0f}) rotate({angle})"
        self.texts += f'<text y="4" transform="{transform}">{escape(text)}</text>'

    def render_image(self, alt: str) -> str:
        """Return an <img> with alternative text `alt`."""
        paths = "".join(
            f'<path d="{data}" stroke="{color}" stroke-width="{width}" fill="none"/>'
            for (color, width), data in self.paths.items()
        )
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
            f'font-size="{FONT_SIZE}" font-family="sans-serif" text-anchor="middle" '
            f'stroke-linecap="round"><rect width="100%" height="100%" fill="white"/>'
            f"{paths}{self.texts}</svg>"
        )
        source = f'{SOURCE_PREFIX}{b64encode(svg.encode()).decode()}"'
        return f'<img alt="{escape(alt)}" width="{WIDTH}" style="max-width:100%" {source}>'


def render_picture(
    picture: Picture, step: int, alt: str, is_whole: bool = False, line_height: float | None = None
) -> str:
    """Return an <img> of `picture` after `step` steps. If `is_whole`, `step` counts merges."""
    trace = picture.trace
    tree = trace.tree
    clusters = tree.get_nodes(tree.n - step if is_whole else trace.get_cluster_count(step))
    owners = clusters[tree.get_assignments(clusters)]
    drawing = Drawing()
    _draw_points(drawing, picture, owners)

    layout = DendrogramLayout(trace, order=picture.leaf_order)
    links = layout.links if is_whole else layout.get_visible_links(step)
    unsplit = clusters[(clusters >= tree.n) & ~np.isin(clusters, links)]
    heights = layout.y[[*links, *unsplit]].tolist() + ([] if line_height is None else [line_height])
    top = max(heights, key=lambda height: abs(height - layout.baseline), default=layout.baseline)
    spacing = (TREE_RIGHT - TREE_LEFT) / tree.n
    scale = np.array([spacing, (TREE_TOP - TREE_BOTTOM) / (top - layout.baseline or 1)])
    offset = np.array([TREE_LEFT + spacing / 2, TREE_BOTTOM - scale[1] * layout.baseline])
    for node, vertices in zip(links, layout.get_link_vertices(links) * scale + offset, strict=True):
        owner = owners[tree.first_member[node]]
        drawing.add_line(vertices, get_color(tree, owner) if node <= owner else "#444", 1.5)
    for node, vertices in zip(
        unsplit, layout.get_wedge_vertices(unsplit) * scale + offset, strict=True
    ):
        drawing.add_line([*vertices, *vertices[:2]], get_color(tree, node), 1.5)
    drawing.add_line([(TREE_LEFT, TREE_TOP), (TREE_LEFT, TREE_BOTTOM)], "#999")
    for height in (layout.baseline, top if line_height is None else line_height):
        y = scale[1] * height + offset[1]
        drawing.add_text(format_number(height), TREE_LEFT - 24, y)
    if line_height is not None:
        drawing.add_line([(TREE_LEFT, y), (TREE_RIGHT, y)], "#C00")
    drawing.add_text(picture.title, (TREE_LEFT + TREE_RIGHT) / 2, 12)
    drawing.add_text(get_height_name(trace), 392, 125, -90)
    labels = [truncate_label(label, MAX_LEAF_LABEL_LENGTH) for label in trace.labels]
    is_upright = 9 * max(map(len, labels)) > spacing
    for leaf, label in enumerate(labels if spacing >= FONT_SIZE - 1 else ()):
        y = TREE_BOTTOM + (7 + 3.4 * len(label) if is_upright else 12)
        drawing.add_text(label, spacing * layout.x[leaf] + offset[0], y, -90 * is_upright)
    return drawing.render_image(alt)


def _draw_points(drawing: Drawing, picture: Picture, owners: np.ndarray) -> None:
    """Draw the scatter plot. `owners` has the cluster of each object."""
    trace = picture.trace
    (left, top), (right, bottom) = PLOT_BOUNDS.tolist()
    scale = ((np.ptp(PLOT_BOUNDS, axis=0) - 45) / picture.extent).min()
    pixels = (picture.xy - picture.extent / 2) * (scale, -scale) + PLOT_BOUNDS.mean(axis=0)
    diameter = 10 if trace.tree.n <= 30 else 5
    for pixel, owner in zip(pixels, owners, strict=True):
        drawing.add_line([pixel, pixel], get_color(trace.tree, owner), diameter)
    for label in compute_point_labels(pixels, trace.labels, FONT_SIZE, 5, PLOT_BOUNDS):
        pixel = pixels[label.rows[0]]
        drawing.add_text(label.text, *(pixel + label.offset))
        if label.has_leader:
            drawing.add_line([pixel, pixel + label.leader_end], "#999")
    drawing.add_line([(left, top), (left, bottom), (right, bottom)], "#999")
    xy = picture.projection.xy
    has_room = np.ptp(pixels, axis=0) > 4 * FONT_SIZE
    for x_row, y_row in (xy.argmin(axis=0), xy.argmax(axis=0)):  # a tick at each extreme
        if has_room[0]:
            drawing.add_text(format_number(xy[x_row, 0], 2), pixels[x_row, 0], bottom + 10)
        if has_room[1]:
            drawing.add_text(format_number(xy[y_row, 1], 2), left - 9, pixels[y_row, 1], -90)
    drawing.add_text(truncate_label(picture.projection.x_label), (left + right) / 2, bottom + 26)
    drawing.add_text(truncate_label(picture.projection.y_label), 10, (top + bottom) / 2, -90)
    drawing.add_text(picture.projection.caption, (left + right) / 2, 12)


def render_png(html: str) -> bytes | None:
    """Return the drawings in `html` as one PNG, which LaTeX needs, or None if there are none."""
    sources = re.findall(f'{re.escape(SOURCE_PREFIX)}([^"]+)', html)
    svgs = [b64decode(source).decode() for source in sources]
    if not svgs:
        return None
    image = Image.new("RGB", (PNG_SCALE * WIDTH, PNG_SCALE * HEIGHT * len(svgs)), "white")
    pen = ImageDraw.Draw(image)
    # Importing matplotlib to find its font would double the time that a widget takes to appear.
    directory = Path(getattr(find_spec("matplotlib"), "origin", "")).parent
    font = ImageFont.truetype(
        directory / "mpl-data/fonts/ttf/DejaVuSans.ttf", PNG_SCALE * FONT_SIZE
    )
    for index, svg in enumerate(svgs):
        for data, color, width in re.findall(
            r'd="M(.+?)" stroke="(.+?)" stroke-width="(.+?)"', svg
        ):
            for line in data.split("M"):
                vertices = np.array([vertex.split(",") for vertex in line.split()], dtype=int)
                vertices = (PNG_SCALE * (vertices + np.array([0, index * HEIGHT]))).tolist()
                pen.line(vertices, color, round(PNG_SCALE * float(width)))
                pen.circle(vertices[0], PNG_SCALE * float(width) // 2, color)
        for x, y, angle, text in re.findall(
            r'translate\((\S+) (\S+)\) rotate\((\S+)\)">([^<]+)', svg
        ):
            mask = Image.new("L", (int(font.getlength(unescape(text))) + 2, 3 * FONT_SIZE))
            ImageDraw.Draw(mask).text((1, mask.height / 2), unescape(text), 255, font, "lm")
            mask = mask.rotate(-int(angle), expand=True)
            center = PNG_SCALE * np.array([int(x), int(y) + index * HEIGHT])
            image.paste("black", tuple(center - np.floor_divide(mask.size, 2)), mask)
    buffer = io.BytesIO()
    image.quantize(32, Image.Quantize.FASTOCTREE).save(buffer, "PNG")
    return buffer.getvalue()
