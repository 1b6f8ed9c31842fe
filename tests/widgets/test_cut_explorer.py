"""The cut explorer's state, its saved page, and its behavior in JupyterLab."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score

import hctrace
from hctrace import InputError
from hctrace.widgets import explore_cuts
from tests.support.mouse import (
    drag_with_mouse,
    drag_with_touch,
    get_center,
    get_detail,
    open_saved_page,
    wait_for_step,
)


@pytest.fixture
def trace():
    return hctrace.agglomerate(hctrace.datasets.five_point_table(), "single")


def test_cut_is_a_trait_that_follows_the_browser_and_python(trace):
    explorer = explore_cuts(trace)
    observed = []
    explorer.observe(lambda change: observed.append(change.new.k), "cut")
    explorer.viewer.set_state({"step": 2, "line_height": 3.0})
    assert explorer.cut.clusters == (("1", "2"), ("3",), ("4", "5"))
    explorer.cut = cut = trace.cut(k=4)
    assert explorer.cut is cut
    assert (explorer.viewer.step, explorer.viewer.line_height) == (1, None)
    assert observed == [3, 4]


def test_the_headline_has_scipys_sizes_and_scikit_learns_silhouette():
    values = np.random.default_rng(0).normal(size=(40, 3))
    labels = fcluster(linkage(values, "ward"), 3, "maxclust")
    sizes = " + ".join(str((labels == label).sum()) for label in dict.fromkeys(labels))
    detail = get_detail(explore_cuts(hctrace.agglomerate(values, "ward"), k=3))
    assert (
        detail["title"]
        == f"3 clusters: {sizes} objects; silhouette {silhouette_score(values, labels):.3f}"
    )
    assert "cluster 0" in detail["html"]


def test_a_tie_and_an_inversion_are_reported():
    tied = explore_cuts(hctrace.agglomerate([0, 1, 2], "single"))
    assert tied.viewer.scene["lineHeights"][1] is None
    assert "No horizontal line" in get_detail(tied)["html"]
    inverted = hctrace.agglomerate([[0, 0], [5, 0], [2.4, 4.5]], "centroid")
    assert "An inversion" in get_detail(explore_cuts(inverted, height=4.8))["html"]


@pytest.mark.parametrize("method", ["single", "centroid", "diana", "similarity"])
def test_each_line_height_is_that_of_the_cut(method):
    values = np.random.default_rng(1).integers(6, size=(25, 2))  # with ties and inversions
    if method == "similarity":
        trace = hctrace.agglomerate(
            hctrace.SimilarityTable(1 - cdist(values, values) / 8), "average"
        )
    else:
        trace = hctrace.divide(values) if method == "diana" else hctrace.agglomerate(values, method)
    expected = [trace.cut(k=k).height for k in range(25, 0, -1)]
    assert explore_cuts(trace).viewer.scene["lineHeights"] == pytest.approx(expected)


def test_a_new_trace_keeps_the_number_of_clusters(trace):
    explorer = explore_cuts(trace, height=3)
    observed = []
    explorer.observe(lambda change: observed.append(change.new.clusters), "cut")
    explorer.trace = hctrace.agglomerate([0, 10, 11, 30, 31, 32], "ward")
    assert get_detail(explorer)["title"].startswith("3 clusters: 1 + 2 + 3 objects")
    explorer.trace = hctrace.agglomerate([0, 1], "ward")
    assert observed == [(("1",), ("2", "3"), ("4", "5", "6")), (("1",), ("2",))]
    assert (explorer.viewer.step, explorer.viewer.line_height) == (0, None)


def test_invalid_cuts_are_rejected(trace):
    with pytest.raises(InputError, match="either k"):
        explore_cuts(trace, k=2, height=1)
    with pytest.raises(InputError, match="same trace"):
        explore_cuts(trace).cut = hctrace.agglomerate([0, 1], "single").cut(k=1)


@pytest.mark.parametrize("drag", [drag_with_mouse, drag_with_touch])
def test_dragging_the_line_of_a_saved_page_changes_the_cut(browser_page, trace, drag):
    root = open_saved_page(browser_page, explore_cuts(trace))
    start = get_center(root.locator(".cut-line"))
    tick = get_center(root.locator(".tree text.end", has_text="2"))
    drag(browser_page, start, (start[0], tick[1] - 10))
    wait_for_step(root, 2)
    expect(root.locator(".title")).to_contain_text("3 clusters: 2 + 1 + 2 objects")


def test_a_height_typed_as_displayed_includes_that_merge(browser_page):
    trace = hctrace.agglomerate([0, 306.6312, 1000], "single")
    root = open_saved_page(browser_page, explore_cuts(trace, k=1))
    height = root.get_by_label("Height", exact=True)
    for text, step in [("306.6", 1), ("306.5", 0), ("700,5", 2), ("0,500", 0), ("1,000.5", 2)]:
        height.fill(text)
        height.press("Enter")
        wait_for_step(root, step)
    height.fill("1,000")
    height.press("Enter")
    expect(root.get_by_role("alert")).to_contain_text("can mean 1000 or 1.000")
    height.fill("high")
    height.press("Enter")
    expect(root.get_by_role("alert")).to_contain_text('not "high"')
    root.get_by_role("button", name="More").click()
    expect(root.get_by_label("Clusters, k")).to_have_value("2")
    expect(root.get_by_role("alert")).to_have_count(0)


def test_any_cell_of_a_row_highlights_its_cluster_and_lists_its_members(browser_page):
    root = open_saved_page(
        browser_page, explore_cuts(hctrace.agglomerate([*range(40), 99], "single"))
    )
    for cell in root.locator(".members tr").nth(1).locator("th, td").all():
        cell.hover()
        expect(root.locator(".scatter .name")).to_have_text("{1 & 39 more}")
        expect(root.locator(".readout")).to_contain_text(", ".join(map(str, range(1, 41))))
        browser_page.mouse.move(0, 0)
        expect(root.locator(".scatter .name")).to_have_count(0)


def test_a_click_on_a_crossbar_flips_it_and_keeps_the_cut(browser_page, trace):
    browser_page.emulate_media(reduced_motion="reduce")
    root = open_saved_page(browser_page, explore_cuts(trace, k=4))
    first, last = (root.locator(".tree text", has_text=label).last for label in "15")
    tick = get_center(root.locator(".tree text.end", has_text="2"))  # the height of {1,2}
    left = get_center(first)[0]
    spacing = (get_center(last)[0] - left) / 4
    browser_page.mouse.click(left + spacing / 2, tick[1])
    expect(root.locator(".tree .name")).to_have_text("{1,2}")
    browser_page.mouse.move(0, 0)
    expect(root.locator(".tree .name")).to_have_count(0)
    wait_for_step(root, 1)
    assert get_center(first)[0] == pytest.approx(left + spacing, abs=1)


def test_on_a_phone_a_swipe_scrolls_and_a_tap_on_a_leaf_keeps_the_cut(browser_page, trace):
    root = open_saved_page(browser_page, explore_cuts(trace), 390, 560)
    leaf = get_center(root.locator(".tree text", has_text="3"))
    drag_with_touch(browser_page, leaf, leaf)
    expect(root.locator(".tree .name")).to_have_text("3")
    start = leaf - (30, 35)
    drag_with_touch(browser_page, start, start - (0, 120))
    browser_page.wait_for_function("scrollY > 0")
    wait_for_step(root, 3)


def test_a_similarity_tree_is_cut_in_similarities(browser_page):
    table = hctrace.SimilarityTable([[1, 0.8, 0.1], [0.8, 1, 0.3], [0.1, 0.3, 1]])
    root = open_saved_page(browser_page, explore_cuts(hctrace.agglomerate(table, "single"), k=1))
    height = root.get_by_label("Height", exact=True)
    for text, step in [("0.8", 1), ("0.9", 0), ("-0.5", 2)]:
        height.fill(text)
        height.press("Enter")
        wait_for_step(root, step)


def test_after_a_drag_jupyterlab_still_saves_and_runs(lab):
    source = (
        "import hctrace\ntrace = hctrace.agglomerate([0, 1, 5, 20], 'single')\n"
        "explorer = hctrace.widgets.explore_cuts(trace)\nexplorer"
    )
    lab.create_notebook([source]).run_all_cells()
    root = lab.get_output(0).locator(".hctrace-player")
    wait_for_step(root, 2)
    drag_with_mouse(
        lab.page,
        get_center(root.locator(".cut-line")),
        get_center(root.locator(".tree .leaf").first),
    )
    wait_for_step(root, 0)
    assert lab.run_code("explorer.cut.k") == "4"
    with lab.page.expect_response(
        lambda response: response.request.method == "PUT" and ".ipynb" in response.url
    ):
        lab.page.keyboard.press("Control+s")
    lab.page.keyboard.press("Shift+Enter")
    wait_for_step(root, 2)
