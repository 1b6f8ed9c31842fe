"""Reads a viewer's SVG, or a still, back into data units.

Scales come from the drawn ticks, and a link's members from the lines that it stands on. Nothing
is taken from the scene that Python sent.
"""

import re
from base64 import b64decode
from typing import NamedTuple

import numpy as np
from bs4 import BeautifulSoup

PIXEL_TOLERANCE = 1.1  # stills round coordinates to whole pixels
READ_SCRIPT = """(svg, group) => [...svg.querySelectorAll(`${group} :is(path, circle, text)`)]
    .filter(node => node.checkVisibility({opacityProperty: true, visibilityProperty: true}))
    .map(node => {
        const {a, b, c, d, e, f} = svg.getScreenCTM().inverse().multiply(node.getScreenCTM());
        const style = getComputedStyle(node);
        const [x, y] = ["x", "y"].map(
            axis => node.getAttribute(axis) ?? node.getAttribute(`c${axis}`) ?? 0);
        const paint = style.stroke === "none" ? style.fill : style.stroke;
        const isPartial = node.hasAttribute("pathLength") && parseFloat(style.strokeDasharray) < 1;
        return {
            names: [node.tagName, ...node.classList],
            data: node.getAttribute("d") ?? `M${x},${y}`,
            matrix: [[a, b], [c, d], [e, f]],
            color: isPartial ? "none" : paint,
            text: node.textContent,
        };
    }).filter(shape => shape.color !== "none")"""


class Shape(NamedTuple):
    """One subpath, circle or text. `names` has its tag and classes; `vertices` are in pixels."""

    names: set[str]
    vertices: np.ndarray
    color: str
    text: str


class Scale(NamedTuple):
    """A linear map from data units to pixels."""

    slope: float
    intercept: float

    def to_pixel(self, value):
        return self.slope * np.asarray(value) + self.intercept

    def to_value(self, pixel):
        return (np.asarray(pixel) - self.intercept) / self.slope


class Link(NamedTuple):
    """A drawn link, or the triangle of a cluster that is not split yet."""

    height: float
    color: str
    is_triangle: bool


def parse_path(data):
    """Return the vertices of each subpath that starts with an absolute M, omitting curves."""
    subpaths = []
    for command, text in re.findall(r"([A-DF-Za-df-z])([^A-DF-Za-df-z]*)", data):
        numbers = [float(number) for number in re.findall(r"-?\d*\.?\d+(?:e[-+]?\d+)?", text)]
        if command == "M":
            subpaths.append([])
        x, y = subpaths[-1][-1] if subpaths[-1] else (0, 0)
        match command:
            case "M" | "L":
                subpaths[-1] += zip(numbers[::2], numbers[1::2], strict=True)
            case "H" | "h":
                subpaths[-1].append((numbers[0] + x * command.islower(), y))
            case "V" | "v":
                subpaths[-1].append((x, numbers[0] + y * command.islower()))
    return [np.array(vertices) for vertices in subpaths]


def read_shapes(svg, group=""):
    """Return the visible shapes of the <svg> locator `svg`, inside the selector `group`."""
    shapes = []
    for element in svg.evaluate(READ_SCRIPT, group):
        matrix = np.array(element["matrix"])
        channels = re.findall(r"\d+", element["color"])[:3]
        color = "#" + "".join(f"{int(channel):02X}" for channel in channels)
        for vertices in parse_path(element["data"]):
            pixels = vertices @ matrix[:2] + matrix[2]
            shapes.append(Shape(set(element["names"]), pixels, color, element["text"]))
    return shapes


def read_stills(page, html):
    """Return the shapes of each SVG image in `html`."""
    stills = []
    for image in BeautifulSoup(html, "html.parser").select('img[src^="data:image/svg"]'):
        page.set_content(b64decode(image["src"].partition(",")[2]).decode())
        stills.append(read_shapes(page.locator("svg").first))
    return stills


def select_shapes(shapes, *names):
    """Return the shapes that have any of the tags or classes `names`."""
    return [shape for shape in shapes if shape.names.intersection(names)]


def is_near(first, second):
    return bool(np.all(np.abs(np.subtract(first, second)) <= PIXEL_TOLERANCE))


def fit_scale(values, pixels):
    """Return the scale through the pairs, which must lie on one line."""
    assert len(set(values)) >= 2, f"an axis needs two ticks, got {values}"
    scale = Scale(*np.polyfit(values, pixels, 1))
    assert is_near(scale.to_pixel(values), pixels), f"{values} are not linear in {pixels}"
    return scale


def read_axis(shapes, axis):
    """Return the scale of the x (0) or y (1) axis, from the number at the end of each grid line."""
    numbers = [s for s in select_shapes(shapes, "text") if re.fullmatch(r"[-\d.e+]+", s.text)]
    values, pixels = [], []
    for line in select_shapes(shapes, "grid"):
        if np.ptp(line.vertices[:, axis]) == 0:
            pixel = line.vertices[0, axis]
            aligned = [text for text in numbers if is_near(text.vertices[0, axis], pixel)]
            assert aligned, f"the grid line at {pixel} has no label"
            # The label is below a vertical line, and to the left of a horizontal one.
            label = max(aligned, key=lambda s: -s.vertices[0, 0] if axis else s.vertices[0, 1])
            values.append(float(label.text))
            pixels.append(pixel)
    return fit_scale(values, pixels)


def read_leaf_labels(shapes, labels):
    """Return the x of each of `labels`, which is the lowest text that reads so."""
    texts = sorted(select_shapes(shapes, "text"), key=lambda shape: shape.vertices[0, 1])
    return {text.text: text.vertices[0, 0] for text in texts if text.text in labels}


def join_halves(halves):
    """Return the link made of the current step's two paths, which meet at its center."""
    if not halves:
        return []
    first, second = (half.vertices for half in halves)
    if is_near(first[0], second[0]):  # a split grows outward from the center
        first, second = first[::-1], second[::-1]
    assert is_near(first[-1], second[-1]), "the halves of the current link do not meet"
    return [halves[0]._replace(vertices=np.array([*first[:2], *second[1::-1]]))]


def read_links(shapes, leaf_x, scale, baseline=0):
    """Return each link and triangle, keyed by the set of leaf labels that it connects."""
    anchors = {frozenset([label]): (x, scale.to_pixel(baseline)) for label, x in leaf_x.items()}
    links = {}

    def find_members(point):
        return next((members for members, xy in anchors.items() if is_near(xy, point)), None)

    def add_link(members, top, shape):
        assert members not in links, f"{set(members)} is drawn twice"
        anchors[members] = top
        links[members] = Link(scale.to_value(top[1]), shape.color, "triangle" in shape.names)

    for triangle in select_shapes(shapes, "triangle"):
        apex, *base = sorted(triangle.vertices[:3], key=lambda vertex: vertex[1])
        assert all(map(find_members, base)), f"the triangle {base} does not stand on leaves"
        left, right = sorted(x for x, _ in base)
        members = frozenset(label for label, x in leaf_x.items() if left - 1 < x < right + 1)
        add_link(members, apex, triangle)
    pending = select_shapes(shapes, "link") + join_halves(select_shapes(shapes, "active"))
    while pending:
        ends = [[find_members(point) for point in link.vertices[[0, -1]]] for link in pending]
        index = next((index for index, pair in enumerate(ends) if all(pair)), None)
        assert index is not None, f"a stem ends on nothing: {pending[0].vertices.tolist()}"
        link = pending.pop(index)
        (x0, _), (x1, y1), (x2, y2), (x3, _) = link.vertices
        assert is_near((x0, y1, x2), (x1, y2, x3)), f"{link.vertices.tolist()} is not rectangular"
        add_link(ends[index][0] | ends[index][1], ((x1 + x2) / 2, y1), link)
    return links
