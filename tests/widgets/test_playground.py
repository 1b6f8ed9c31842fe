"""The playground's edits, the claims of its presets, and its behavior in JupyterLab."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.cluster.hierarchy import linkage

import hctrace
from hctrace import InputError, Points
from hctrace.widgets import playground
from tests.support.drawings import read_axis, read_shapes
from tests.support.forms import wait_for_replies
from tests.support.mouse import (
    drag_with_mouse,
    drag_with_touch,
    get_center,
    get_detail,
    send_request,
)

IS_RING_AT = """([x, y]) => {
    const box = document.querySelector("circle.selected").getBoundingClientRect();
    return Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y) < 4;
}"""


def share_cluster(widget, *labels):
    return any(set(labels) <= set(cluster) for cluster in widget.cut.clusters)


def test_groups_point_3_changes_cluster_near_point_4():
    widget = playground()
    assert share_cluster(widget, "1", "3")
    send_request(widget, "move", [4.5, 6])
    assert share_cluster(widget, "3", "4")


@pytest.mark.parametrize("edit", [("remove",), ("linkage", "complete")])
def test_chaining_ends_when_point_9_goes_or_the_linkage_changes(edit):
    widget = playground(preset="chaining")
    assert share_cluster(widget, "1", "4")
    send_request(widget, *edit)
    assert not share_cluster(widget, "1", "4")
    send_request(widget, "reset", "")
    assert share_cluster(widget, "1", "4")


def test_the_outlier_is_a_cluster_of_its_own():
    assert ("7",) in playground(preset="outlier").cut.clusters


def test_the_tie_resolves_the_other_way_after_a_nudge():
    widget = playground(preset="tie")
    assert share_cluster(widget, "1", "2")
    assert "A tie" in get_detail(widget)["html"]
    send_request(widget, "nudge", [1, 0])
    assert share_cluster(widget, "2", "3")


def test_the_inversion_ends_when_point_3_rises():
    widget = playground(preset="inversion")
    assert "An inversion" in get_detail(widget)["html"]
    send_request(widget, "y", "7.5")
    assert widget.trace.inversions == ()


def test_edits_keep_labels_snap_to_the_board_and_match_scipy():
    widget = playground(preset="outlier")
    for edit in [
        ("add", [3.04, 6.96]),
        ("point", 1),
        ("remove",),
        ("move", [50, 4.26]),
        ("add", ""),
    ]:
        send_request(widget, *edit)
    assert widget.points.labels == ("1", "3", "4", "5", "6", "7", "8", "9")
    assert widget.points.values[[1, 6]].tolist() == [[12, 4.3], [3, 7]]
    assert widget.trace.heights == pytest.approx(linkage(widget.points.values, "average")[:, 2])


def test_the_first_point_can_be_selected_and_removed():
    widget = playground(preset="tie")
    send_request(widget, "point", 0)
    send_request(widget, "remove")
    assert widget.points.labels == ("2", "3")


def test_a_rejected_edit_changes_nothing_and_shows_the_reason():
    widget = playground([[0, 0], [1, 2]])
    trace = widget.trace
    for edit, message in [
        (("metric", "cosine"), "osine"),
        (("remove",), "two points"),
        (("x", ""), "x must be"),
    ]:
        send_request(widget, *edit)
        assert widget.trace is trace
        assert message in get_detail(widget)["readout"]
    assert widget.viewer.scene["controls"]["metric"] == "euclidean"


def test_a_dragged_line_keeps_its_height_until_k_is_set():
    widget = playground([0, 1, 5, 12])
    send_request(widget, "height", 2.5)
    assert (widget.cut.k, widget.viewer.line_height) == (3, 2.5)
    widget.points = [0, 1, 3, 12]
    assert (widget.viewer.scene["controls"]["k"], widget.viewer.line_height) == (2, 2.5)
    send_request(widget, "k", "3")
    assert 1 < widget.viewer.line_height < 2


def test_points_is_a_trait_whose_observers_see_the_new_trace():
    widget, observed = playground(), []
    widget.observe(lambda change: observed.append(widget.trace.heights.tolist()), "points")
    widget.points = [0, 100, 400]
    send_request(widget, "remove")
    assert observed[0] == [100, 300]
    assert observed[-1] == [100]


@pytest.mark.parametrize(
    "values", [[[1e6, 2e6], [3e6, 1e6]], [[1e-6, 0], [2e-6, 5e-6]], [[3, 3], [3, 3]]]
)
def test_own_points_start_unchanged_and_on_the_board(values):
    widget = playground(Points(values))
    picture = widget.viewer.scene["pictures"][0]
    assert widget.points.values.tolist() == values
    assert np.all(
        (np.array(picture["points"]) > 0) & (np.array(picture["points"]) < picture["extent"])
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"points": [0, 1], "preset": "tie"}, "not both"),
        ({"preset": "chain"}, "chaining"),
        ({"points": np.eye(3) + np.arange(3)}, "one or two columns"),
        ({"points": Points(np.arange(101))}, "holds 100 points"),
        ({"points": hctrace.DistanceTable([[1]])}, "got a table"),
    ],
)
def test_playground_rejects_invalid_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        playground(**arguments)


def test_points_drag_by_mouse_and_touch_in_jupyterlab(lab):
    lab.create_notebook(
        ["import hctrace\nboard = hctrace.widgets.playground()\nboard"]
    ).run_all_cells()
    root = lab.get_output(0).locator(".hctrace-player")
    for drag, label, sizes in [
        (drag_with_mouse, "4", "2 + 3 + 3"),
        (drag_with_touch, "6", "2 + 4 + 2"),
    ]:
        target = get_center(root.locator(".scatter .label", has_text=label))
        drag(lab.page, get_center(root.locator("circle.selected")), target - (22, 0))
        lab.page.wait_for_function(IS_RING_AT, arg=(target - (22, 0)).tolist())
        expect(root.locator(".title")).to_contain_text(sizes)
    lab.page.mouse.click(*get_center(root.locator(".board")))
    expect(root.locator(".scatter .label")).to_have_count(9)
    lab.page.mouse.click(*get_center(root.locator(".scatter .label", has_text="1")), button="right")
    expect(root.locator(".scatter .label")).to_have_count(8)
    root.get_by_role("combobox", name="Linkage").select_option("ward")
    expect(root.get_by_label("Metric")).to_be_disabled()
    assert lab.run_code("print(board.trace.method, *board.points.labels)") == "ward 2 3 4 5 6 7 8 9"

    root.get_by_role("button", name="Start again").click()
    for drag, height, k in [(drag_with_mouse, 1.43, 6), (drag_with_touch, 4.8, 2)]:
        expect(root.get_by_label("Metric")).to_be_enabled()
        handle = get_center(root.locator(".handle"))
        top = root.locator("svg.tree").bounding_box()["y"]
        y = top + read_axis(read_shapes(root.locator("svg.tree")), 1).to_pixel(height)
        drag(lab.page, handle, (handle[0], y))
        expect(root.get_by_label("Clusters, k")).to_have_value(str(k))
        wait_for_replies(lab.get_output(0))
        assert float(lab.run_code("board.cut.height")) == pytest.approx(height, abs=0.05)

    # On a full board, neither a press on empty space nor an unsteady click moves any point.
    lab.run_code(
        "import numpy\nboard.points = X = numpy.random.default_rng(0).random((100, 2)) * 4"
    )
    expect(root.locator("[name=point] option")).to_have_count(100)
    empty = get_center(root.locator(".board")) + np.array([40, -40])
    lab.page.mouse.move(*empty)
    lab.page.mouse.down()
    expect(root.get_by_role("alert")).to_contain_text("holds 100 points")
    lab.page.mouse.move(*empty + 10)
    lab.page.mouse.up()
    selected = get_center(root.locator("circle.selected"))
    drag_with_mouse(lab.page, selected, selected + 1)
    wait_for_replies(lab.get_output(0))
    assert lab.run_code("print((board.points.values == X).all())") == "True"
