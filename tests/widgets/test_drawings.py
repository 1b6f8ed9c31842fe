"""What each viewer and still draws, read back from its SVG and compared with SciPy."""

import re
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.decomposition import PCA

from hctrace import Points, SimilarityTable, agglomerate, divide, play
from hctrace.views.colors import PALETTE, SINGLETON_COLOR
from hctrace.widgets import compare, explore_cuts, playground
from tests.support.drawings import (
    PIXEL_TOLERANCE,
    fit_scale,
    is_near,
    read_axis,
    read_leaf_labels,
    read_links,
    read_shapes,
    read_stills,
    select_shapes,
)
from tests.support.jupyterlab import create_page
from tests.support.mouse import open_saved_page, send_request, wait_for_step
from tests.support.naive import run_diana

# No two distances tie, and centroid linkage has an inversion.
SMALL = Points(
    np.column_stack(
        [(13, 21, 10, 29, 23.5, 12, 31, 19.9, 22), (-4, 3.5, -3, -6, 6, 1.2, -2.2, 7.2, -4)]
    ),
    list("ABCDEFGHI"),
)
LARGE = Points(
    np.random.default_rng(5).normal(size=(45, 4)) * (4, 3, 1, 1), [f"p{row}" for row in range(45)]
)
# The second has other coordinates, another row order and another tree.
COMPARED = [(SMALL, "single"), (Points(SMALL.values[::-1] * (1, 1.5), SMALL.labels[::-1]), "ward")]


class Tree(NamedTuple):
    """An expected clustering: the members and height of each merge, or of each split, in order."""

    labels: tuple[str, ...]
    heights: dict[frozenset[str], float]
    is_top_down: bool = False

    def get_merged(self, step):
        """Return the clusters that are whole after `step` steps, and their descendants."""
        clusters = list(self.heights)
        return clusters[step:] if self.is_top_down else clusters[:step]

    def get_clusters(self, step):
        """Return the partition after `step` steps."""
        nodes = self.get_merged(step) + [frozenset([label]) for label in self.labels]
        return [node for node in nodes if not any(node < other for other in nodes)]

    def get_unsplit(self, step):
        """Return the clusters that are drawn as triangles after `step` steps."""
        clusters = self.get_clusters(step) if self.is_top_down else []
        return [cluster for cluster in clusters if len(cluster) > 1]


def compute_tree(points, method):
    labels = points.labels
    if method == "diana":
        splits = run_diana(squareform(pdist(points.values)))
        heights = {frozenset(labels[row] for row in rows): height for rows, height, _ in splits}
        return Tree(labels, heights, is_top_down=True)
    nodes, heights = [frozenset([label]) for label in labels], {}
    for first, second, height, _ in linkage(points.values, method):
        nodes.append(nodes[int(first)] | nodes[int(second)])
        heights[nodes[-1]] = height
    return Tree(labels, heights)


def create_trace(points, method):
    return divide(points) if method == "diana" else agglomerate(points, method)


@pytest.fixture(scope="module")
def page(chromium):
    with closing(create_page(chromium)) as shared_page:
        yield shared_page


def go_to_step(root, step):
    root.get_by_role("slider").fill(str(step))
    wait_for_step(root, step)


def assert_color_groups(colors, clusters):
    """Check that a singleton is gray, and that each other cluster has one color of its own."""
    used = []
    for cluster in clusters:
        (color, *others) = {colors[label] for label in cluster}
        assert not others, f"{set(cluster)} has several colors"
        assert color in (PALETTE if len(cluster) > 1 else [SINGLETON_COLOR])
        used += [color] if len(cluster) > 1 else []
    if len(clusters) <= len(PALETTE):
        assert len(set(used)) == len(used), "two clusters have one color"


def assert_points(shapes, markers, xy, labels, scales):
    """Check that `markers` are at `xy`, undistorted and upright. Return each label's color."""
    x_scale, y_scale = scales
    assert x_scale.slope > 0
    assert y_scale.slope == pytest.approx(-x_scale.slope, rel=0.01)
    pixels = np.column_stack([x_scale.to_pixel(xy[:, 0]), y_scale.to_pixel(xy[:, 1])])
    distances = cdist(pixels, [marker.vertices[0] for marker in markers])
    assert distances.shape == (len(xy), len(xy))
    assert distances.min(axis=1).max() <= PIXEL_TOLERANCE
    for text in select_shapes(shapes, "text"):
        if text.text in labels:
            offsets = np.linalg.norm(pixels - text.vertices[0], axis=1)
            assert labels[offsets.argmin()] == text.text, "a label is nearest to another point"
    rows = zip(labels, distances.argmin(axis=1), strict=True)
    return {label: markers[index].color for label, index in rows}


def measure_extents(pixels):
    """Return how far `pixels` reach in each of 60 directions, which only their hull determines."""
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    return (pixels @ [np.cos(angles), np.sin(angles)]).max(axis=0)


def assert_scatter(svg, xy, tree, step):
    """Check the ticks, points, colors and hulls of a scatter plot. Return each label's color."""
    shapes = read_shapes(svg)
    scales = read_axis(shapes, 0), read_axis(shapes, 1)
    colors = assert_points(shapes, select_shapes(shapes, "disc", "marker"), xy, tree.labels, scales)
    clusters = tree.get_clusters(step)
    assert_color_groups(colors, clusters)

    pixels = np.column_stack([scale.to_pixel(xy[:, axis]) for axis, scale in enumerate(scales)])
    hulls = select_shapes(shapes, "hull")
    outlined = [cluster for cluster in clusters if len(cluster) > 1]
    assert len(hulls) == len(outlined)
    for cluster in outlined:
        members = pixels[[label in cluster for label in tree.labels]]
        (hull,) = (
            h for h in hulls if is_near(measure_extents(h.vertices), measure_extents(members))
        )
        assert hull.color == colors[min(cluster)]
    return colors


def assert_links(links, scale, expected_heights, colors, merged):
    """Check the members and height of each link, and that only `merged` ones have a color."""
    assert links.keys() == expected_heights.keys()
    for members, link in links.items():
        assert is_near(scale.to_pixel(link.height), scale.to_pixel(expected_heights[members]))
        if members in merged:
            assert link.color == colors[min(members)]
        elif colors:
            assert link.color not in PALETTE


def assert_dendrogram(svg, tree, step, colors, *, leaf_order=None, is_whole=False):
    """Check a dendrogram against `tree` after `step` steps. Return its shapes and height scale."""
    shapes = read_shapes(svg)
    scale = read_axis(shapes, 1)
    assert scale.slope < 0
    leaf_x = read_leaf_labels(shapes, tree.labels)
    if leaf_order and leaf_x:
        assert tuple(sorted(leaf_x, key=leaf_x.get)) == leaf_order
    elif leaf_order:  # there is no room for labels
        dots = sorted(dot.vertices[0, 0] for dot in select_shapes(shapes, "leaf"))
        leaf_x = dict(zip(leaf_order, dots, strict=True))
    assert leaf_x.keys() == set(tree.labels)
    fit_scale(range(len(leaf_x)), sorted(leaf_x.values()))  # leaves are evenly spaced
    for dot in select_shapes(shapes, "leaf"):
        (label,) = (label for label, x in leaf_x.items() if is_near(x, dot.vertices[0, 0]))
        assert dot.color == colors[label]

    clusters = list(tree.heights)
    unsplit = tree.get_unsplit(step)
    drawn = clusters if is_whole else clusters[:step] + unsplit
    links = read_links(shapes, leaf_x, scale)
    rank = {label: index for index, label in enumerate(sorted(leaf_x, key=leaf_x.get))}
    for members in links:
        assert np.ptp([rank[label] for label in members]) == len(members) - 1, "links cross"
    assert {members for members, link in links.items() if link.is_triangle} == set(
        [] if is_whole else unsplit
    )
    if tree.is_top_down and step and not is_whole:  # the current split keeps its cluster's color
        links[clusters[step - 1]] = links[clusters[step - 1]]._replace(color="emphasized")
    assert_links(links, scale, {c: tree.heights[c] for c in drawn}, colors, tree.get_merged(step))
    ticks = [line.vertices[0, 1] for line in select_shapes(shapes, "grid")]
    if len(tree.labels) <= 12:  # a large DIANA trace zooms in on its low splits
        tops = scale.to_pixel([tree.heights[cluster] for cluster in drawn])
        assert np.all(tops > max(0, min(ticks) - np.ptp(ticks) / (len(ticks) - 1)))
    return shapes, scale


def assert_pictures(root, xy, tree, step, index=0, **options):
    """Check one scatter plot and its dendrogram. Return each label's color."""
    colors = assert_scatter(root.locator("svg.scatter").nth(index), xy, tree, step)
    assert_dendrogram(root.locator("svg.tree").nth(index), tree, step, colors, **options)
    return colors


def read_cut_height(root):
    """Return the height of the cut line and its handle, and the height of one pixel."""
    shapes = read_shapes(root.locator("svg.tree"))
    scale = read_axis(shapes, 1)
    line, handle = select_shapes(shapes, "cut-line", "handle")
    assert is_near(line.vertices[:, 1], handle.vertices[0, 1])
    return scale.to_value(handle.vertices[0, 1]), abs(1 / scale.slope)


@pytest.mark.parametrize("method", ["single", "ward", "centroid", "diana"])
def test_player_draws_every_step(page, method):
    tree = compute_tree(SMALL, method)
    root = open_saved_page(page, play(create_trace(SMALL, method)))
    colors_by_cluster = {}
    for step in range(len(SMALL)):
        go_to_step(root, step)
        colors = assert_pictures(root, SMALL.values, tree, step)
        colors_by_cluster |= {cluster: colors[min(cluster)] for cluster in tree.get_clusters(step)}
    for cluster in tree.heights:
        larger = max((other for other in colors_by_cluster if other < cluster), key=len)
        if 2 * len(larger) > len(cluster) and len(larger) > 1:
            assert colors_by_cluster[cluster] == colors_by_cluster[larger]


def test_the_centroid_example_has_an_inversion():
    assert np.diff(linkage(SMALL.values, "centroid")[:, 2]).min() < 0


@pytest.mark.parametrize("method", ["average", "diana"])
def test_transitions_end_at_the_drawing_of_their_step(page, method):
    root = open_saved_page(page, play(create_trace(SMALL, method)))
    go_to_step(root, 4)
    for name, step in [("Next", 5), ("Back", 4)]:
        root.get_by_role("button", name=name, exact=True).click()
        wait_for_step(root, step)
        assert_pictures(root, SMALL.values, compute_tree(SMALL, method), step)


@pytest.mark.parametrize("method", ["complete", "diana"])
def test_player_draws_a_large_trace_in_its_principal_components(page, method):
    player = play(create_trace(LARGE, method))
    root = open_saved_page(page, player)
    xy = PCA(2).fit_transform(LARGE.values)
    tree = compute_tree(LARGE, method)
    for step in (0, 4, 20, 40, 44):
        go_to_step(root, step)
        assert_pictures(root, xy, tree, step, leaf_order=player.leaf_order)


def test_player_draws_its_leaf_order_and_its_highlight(page):
    player = play(agglomerate(SMALL, "ward"))
    player.step = len(SMALL) - 1
    player.leaf_order = player.leaf_order[::-1]
    root = open_saved_page(page, player)
    tree = compute_tree(SMALL, "ward")
    assert_pictures(root, SMALL.values, tree, player.step, leaf_order=player.leaf_order)

    player.highlight = ("B", "E", "H")
    root = open_saved_page(page, player)
    assert sorted(root.locator("svg.scatter .lit .label").all_text_contents()) == ["B", "E", "H"]
    shapes = read_shapes(root.locator("svg.tree"))
    leaf_x = read_leaf_labels(shapes, SMALL.labels)
    highlighted = read_shapes(root.locator("svg.tree"), ".lit")
    links = read_links(highlighted, leaf_x, read_axis(shapes, 1))
    assert links.keys() == {cluster for cluster in tree.heights if cluster <= {"B", "E", "H"}}


def test_similarities_descend_from_the_leaves(page):
    table = SimilarityTable(1 - squareform(pdist(SMALL.values)) / 40, SMALL.labels)
    root = open_saved_page(page, play(agglomerate(table, "average")))
    go_to_step(root, len(SMALL) - 1)
    shapes = read_shapes(root.locator("svg.tree"))
    scale = read_axis(shapes, 1)
    links = read_links(shapes, read_leaf_labels(shapes, SMALL.labels), scale, baseline=1)
    heights = compute_tree(SMALL, "average").heights
    assert scale.slope > 0
    assert_links(links, scale, {key: 1 - heights[key] / 40 for key in heights}, {}, [])


@pytest.mark.parametrize("method", ["complete", "diana"])
def test_cut_explorer_colors_the_clusters_below_its_line(page, method):
    heights = sorted(compute_tree(SMALL, method).heights.items(), key=lambda item: item[1])
    tree = Tree(SMALL.labels, dict(heights))
    root = open_saved_page(page, explore_cuts(create_trace(SMALL, method)))
    for k in (2, 3, 5, 8):
        step = len(SMALL) - k
        root.get_by_role("slider").fill(str(k))
        wait_for_step(root, step)
        assert_pictures(root, SMALL.values, tree, step, is_whole=True)
        assert heights[step - 1][1] < read_cut_height(root)[0] < heights[step][1]
    root.get_by_role("textbox").fill("9")
    root.get_by_role("textbox").press("Enter")
    step = sum(height <= 9 for _, height in heights)
    wait_for_step(root, step)
    assert_pictures(root, SMALL.values, tree, step, is_whole=True)
    height, pixel_height = read_cut_height(root)
    assert height == pytest.approx(9, abs=pixel_height)


def test_comparison_draws_each_trace_in_its_own_pictures(page):
    widget = compare(*(agglomerate(*arguments) for arguments in COMPARED))
    root = open_saved_page(page, widget, height=800)
    for step in (0, widget.first_difference, 7):
        go_to_step(root, step)
        for index, (points, method) in enumerate(COMPARED):
            assert_pictures(root, points.values, compute_tree(points, method), step, index)


def test_playground_draws_the_tree_of_its_edited_points(lab):
    points = f"hctrace.Points({SMALL.values.tolist()}, {SMALL.labels})"
    lab.create_notebook([f"import hctrace\nhctrace.widgets.playground({points}, 'average')"])
    lab.run_all_cells()
    root = lab.get_output().locator(".hctrace-player")
    values = SMALL.values.copy()
    for x, sizes in [(13, "3 + 6"), (27, "7 + 2")]:
        values[0, 0] = x
        root.get_by_label("x", exact=True).fill(str(x))
        root.get_by_label("x", exact=True).press("Enter")
        expect(root.locator(".title")).to_contain_text(sizes)
        tree = compute_tree(Points(values, SMALL.labels), "average")
        assert_pictures(root, values, tree, len(SMALL) - 2, is_whole=True)
        low, high = list(tree.heights.values())[-2:]
        assert low < read_cut_height(root)[0] < high


def assert_still(shapes, points, tree, step, *, is_whole=False):
    """Check a still, whose shapes have no classes."""
    dots = [s for s in select_shapes(shapes, "path") if not np.ptp(s.vertices, axis=0).any()]
    dot_pixels = np.array([dot.vertices[0] for dot in dots])
    right_edge = dot_pixels[:, 0].max() + 20
    scatter = [shape for shape in shapes if shape.vertices[:, 0].max() < right_edge]
    dendrogram = [shape for shape in shapes if shape.vertices[:, 0].min() > right_edge]
    scales = [
        fit_scale(np.sort(points.values[:, 0]), np.sort(dot_pixels[:, 0])),
        fit_scale(np.sort(points.values[:, 1]), np.sort(dot_pixels[:, 1])[::-1]),
    ]
    numbers = [s for s in select_shapes(scatter, "text") if re.fullmatch(r"-?[\d.]+", s.text)]
    left_edge = dot_pixels[:, 0].min() - 10
    axes = [int(number.vertices[0, 0] < left_edge) for number in numbers]
    assert set(axes) == {0, 1}
    for number, axis in zip(numbers, axes, strict=True):
        assert is_near(scales[axis].to_pixel(float(number.text)), number.vertices[0, axis])
    colors = assert_points(scatter, dots, points.values, tree.labels, scales)
    assert_color_groups(colors, tree.get_clusters(step))

    leaf_x = read_leaf_labels(dendrogram, tree.labels)
    ticks = [
        text
        for text in select_shapes(dendrogram, "text")
        if text.text.replace(".", "").isdigit() and text.vertices[0, 0] < min(leaf_x.values())
    ]
    # A text's y is its baseline, 4 pixels below its middle.
    scale = fit_scale([float(t.text) for t in ticks], [t.vertices[0, 1] - 4 for t in ticks])
    assert scale.slope < 0
    names = {5: "triangle", 4: "link"}  # by vertex count
    paths = [shape._replace(names={names.get(len(shape.vertices))}) for shape in dendrogram]
    drawn = list(tree.heights) if is_whole else list(tree.heights)[:step] + tree.get_unsplit(step)
    links = read_links(paths, leaf_x, scale)
    assert_links(links, scale, {c: tree.heights[c] for c in drawn}, colors, tree.get_merged(step))
    lines = [s.vertices for s in dendrogram if len(s.vertices) == 2]
    return [scale.to_value(line[0, 1]) for line in lines if not np.ptp(line[:, 1])]


@pytest.mark.parametrize("method", ["average", "diana"])
def test_still_of_the_player(page, method):
    html = play(create_trace(SMALL, method)).render_snapshot()
    (shapes,) = read_stills(page, html)
    step = int(re.search(r"at step (\d+)", html)[1])  # in the alternative text
    assert assert_still(shapes, SMALL, compute_tree(SMALL, method), step) == []


def test_still_of_the_cut_explorer(page):
    explorer = explore_cuts(agglomerate(SMALL, "complete"), height=9)
    (shapes,) = read_stills(page, explorer.render_snapshot())
    tree = compute_tree(SMALL, "complete")
    step = sum(height <= 9 for height in tree.heights.values())
    assert assert_still(shapes, SMALL, tree, step, is_whole=True) == [pytest.approx(9, abs=0.2)]


def test_stills_of_the_comparison(page):
    widget = compare(*(agglomerate(*arguments) for arguments in COMPARED))
    stills = read_stills(page, widget.render_snapshot())
    for shapes, (points, method) in zip(stills, COMPARED, strict=True):
        assert_still(shapes, points, compute_tree(points, method), widget.first_difference)


def test_still_of_the_playground(page):
    widget = playground(SMALL, "average")
    send_request(widget, "k", "3")
    (shapes,) = read_stills(page, widget.render_snapshot())
    assert_still(shapes, SMALL, compute_tree(SMALL, "average"), len(SMALL) - 3, is_whole=True)
