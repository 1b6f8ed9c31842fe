"""The player's numbers, its saved page, and its behavior in JupyterLab."""

import gc
import io
import re
import subprocess
import sys
import weakref
from base64 import b64decode

import ipywidgets
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import cdist

import hctrace
from hctrace import InputError
from tests.support.drawings import read_shapes, select_shapes
from tests.support.mouse import (
    drag_with_touch,
    get_center,
    get_detail,
    open_saved_page,
    wait_for_step,
)

SIMILARITIES = [
    [1, 0.1, 0.41, 0.55],
    [0.1, 1, 0.64, 0.47],
    [0.41, 0.64, 1, 0.44],
    [0.55, 0.47, 0.44, 1],
]
# Visits every step, and returns the steps at which something overflows or moves.
FIND_LAYOUT_FAULTS = """async root => {
    const slider = root.querySelector("[name=step]"), faults = [], layouts = new Set();
    for (let step = 0; step <= slider.max; step++) {
        slider.value = step;
        slider.dispatchEvent(new Event("input", {bubbles: true}));
        while (root.dataset.detailStep !== `${step}`) await new Promise(requestAnimationFrame);
        for (const pane of [root, ...root.querySelectorAll(".title, .detail > div, .readout")]) {
            if (Math.max(pane.scrollHeight - pane.clientHeight,
                    pane.scrollWidth - pane.clientWidth) > 1)
                faults.push(`step ${step}: ${pane.className} overflows`);
        }
        const parts = root.querySelectorAll("button, .pictures > div, .tables, .readout");
        layouts.add(JSON.stringify([...parts].map(part => part.getBoundingClientRect())));
    }
    return layouts.size > 1 ? [...faults, "the layout moves"] : faults;
}"""
# Points at every cell, and returns its text with the readout.
READ_EXPLANATIONS = """async root => {
    const explanations = [];
    for (const cell of root.querySelectorAll("td[data-cell]")) {
        cell.dispatchEvent(new PointerEvent("pointermove", {bubbles: true}));
        await new Promise(requestAnimationFrame);
        explanations.push([cell.textContent, root.querySelector(".readout").textContent]);
    }
    return explanations;
}"""
READ_TEXT_BOX = """text => {
    const {e, f} = text.transform.baseVal.consolidate().matrix;
    const half = [text.getBBox().width / 2, parseFloat(getComputedStyle(text).fontSize) / 2];
    return {center: [e, f], half};
}"""


def create_player(method="single", **options):
    return hctrace.play(hctrace.agglomerate(hctrace.datasets.five_point_table(), method), **options)


def create_iris_player(method):
    return hctrace.play(hctrace.agglomerate(hctrace.datasets.iris(), method))


@pytest.mark.parametrize("method", [*hctrace.LINKAGES, "diana", "kmeans"])
@pytest.mark.parametrize(
    "values", [[0, 1], [[1, 1]] * 4, np.random.default_rng(0).normal(size=(14, 3))]
)
def test_every_step_has_its_own_detail_and_finite_coordinates(method, values):
    cluster = hctrace.agglomerate if method in hctrace.LINKAGES else hctrace.divide
    player = hctrace.play(cluster(values, method))
    assert len({player.build_detail(step)["title"] for step in range(len(values))}) == len(values)
    assert not re.search(r"[:,\[]-?(NaN|Infinity)|\bnan\b", player.to_html())
    assert player.render_snapshot().startswith('<img alt="Step player: ')


@pytest.mark.parametrize(
    ("method", "aggregate"), [("single", np.min), ("complete", np.max), ("average", np.mean)]
)
def test_each_cell_and_its_arithmetic_equal_the_linkage_definition(method, aggregate):
    values = np.random.default_rng(1).normal(size=(8, 2))
    trace = hctrace.agglomerate(values, method)
    player = hctrace.play(trace, form="both")
    for step in range(8):
        html = player.build_detail(step)["html"]
        for cell_id, text in re.findall(r'data-cell="([\d-]+)"[^>]*>([^<]+)', html):
            nodes = map(int, cell_id.split("-"))
            first, second = (values[trace.tree.get_members(node)] for node in nodes)
            expected = 0 if np.array_equal(first, second) else aggregate(cdist(first, second))
            results = re.findall(r"<b>([^<]+)</b>", player.explain_cell(cell_id)["html"])
            assert results or expected == 0
            assert [*map(float, [text, *results])] == pytest.approx(
                [expected] * (1 + len(results)), rel=1e-3
            )


def test_a_split_shows_the_published_differences():
    # Kaufman and Rousseeuw's five objects: a is the seed, then b follows it.
    table = hctrace.DistanceTable([[2], [6, 5], [10, 9, 4], [9, 8, 5, 3]], list("abcde"))
    detail = hctrace.play(hctrace.divide(table)).build_detail(1)
    assert detail["movers"] == [0, 1]
    assert re.findall(r'class="chosen">([^<]+)', detail["html"]) == ["10", "6.75", "5.333"]


def test_a_similarity_trace_merges_the_largest_entry_on_a_decreasing_axis():
    player = hctrace.play(hctrace.agglomerate(hctrace.SimilarityTable(SIMILARITIES), "single"))
    detail, picture = player.build_detail(1), player.viewer.scene["pictures"][0]
    assert "largest entry" in detail["prompts"][0]
    assert "max(0.1, 0.41)" in detail["readout"]
    assert picture["heights"] == pytest.approx([1, 1, 1, 1, 0.64, 0.55, 0.47])
    assert picture["limits"][-1] < 0.47


def test_half_heights_leave_the_table_in_distances():
    player = hctrace.play(hctrace.agglomerate([0, 4, 20], "average", height_scale="half"))
    assert player.viewer.scene["pictures"][0]["heights"][3:] == [2, 9]
    assert "<b>18</b>" in player.build_detail(2)["readout"]


def test_step_is_a_validated_trait_that_links():
    player, slider = create_player(), ipywidgets.IntSlider(max=4)
    ipywidgets.link((slider, "value"), (player, "step"))
    slider.value = 3
    assert player.viewer.step == 3
    player.viewer.set_state({"step": 1})
    assert slider.value == 1
    with pytest.raises(InputError, match="step"):
        player.step = 5


def test_a_new_trace_keeps_the_step_and_the_highlight_and_resets_the_leaf_order():
    player = hctrace.play(hctrace.agglomerate(hctrace.Points([0, 1, 5, 7], list("abcd")), "single"))
    player.step = 2
    player.highlight = ["a", "d"]
    player.leaf_order = list("dcab")
    assert player.viewer.leaf_orders == [[3, 2, 0, 1]]
    player.trace = hctrace.divide(hctrace.Points([0, 9, 1, 7, 20], list("xbayz")))
    assert (player.step, player.highlight, player.viewer.highlighted_rows) == (2, ("a",), [2])
    assert player.leaf_order == tuple("xabyz")
    assert "split {x,b,a,y}" in get_detail(player)["title"]
    player.step = 4
    player.trace = hctrace.agglomerate(np.arange(20) ** 2, "ward")
    assert get_detail(player)["title"].startswith("Step 19 of 19")
    player.trace = hctrace.agglomerate([0, 1], "ward")
    assert (player.step, player.viewer.step) == (1, 1)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("trace", [0, 1], "must be a Trace"),
        ("highlight", ["1", "six"], 'got "six"'),
        ("leaf_order", list("13245"), "separates {1,2}"),
        ("leaf_order", list("123"), "each of the 5 labels"),
    ],
)
def test_an_invalid_trait_is_rejected_and_changes_nothing(name, value, message):
    player = create_player()
    previous = getattr(player, name)
    with pytest.raises(InputError, match=re.escape(message)):
        setattr(player, name, value)
    assert getattr(player, name) == previous


def evaluate_arithmetic(text):
    """Compute a printed expression such as `√((2 × 3² − 1) / 4)`."""
    source = text.translate(str.maketrans({"×": "*", "−": "-", "²": "**2", "√": "sqrt"}))
    return eval(source, {"sqrt": np.sqrt})


@pytest.mark.parametrize("method", hctrace.LINKAGES)
def test_each_line_of_fold_computes_its_cell_from_its_operands(method):
    player = hctrace.play(
        hctrace.agglomerate(np.random.default_rng(4).normal(size=(15, 2)), method)
    )
    for step in range(1, 14):
        detail = player.build_detail(step)
        cells = dict(re.findall(r'data-cell="([\d-]+)"[^>]*>([^<]+)', detail["html"]))
        lines = re.findall(r'"line">.+? = (.+?) = <b>(.+?)</b>', detail["readout"])
        assert len(lines) == min(4, 14 - step)
        for fold, (work, result) in zip(detail["folds"], lines, strict=True):
            assert result == cells[fold["cell"]]
            assert evaluate_arithmetic(work) == pytest.approx(float(result), rel=3e-3)
            assert all(cells[operand] in work for operand in fold["operands"])


def test_a_linkage_function_is_worked_by_its_call_in_every_viewer():
    def diameter(distances, a, b):
        return distances[np.ix_([*a, *b], [*a, *b])].max()

    trace = hctrace.agglomerate([0, 2, 5, 9], diameter)
    player = hctrace.play(trace)
    assert "diameter(distances, [0, 1], [2]) = <b>5</b>" in player.build_detail(1)["readout"]
    assert player.build_detail(1)["folds"][0]["operands"] == []
    assert "diameter(distances, [0], [3])" in player.explain_cell("0-3")["html"]
    comparison = hctrace.widgets.compare(trace, hctrace.agglomerate([0, 2, 5, 9], "single"))
    assert "your function diameter" in comparison.build_detail(2)["readout"]
    for widget in (player, comparison, hctrace.widgets.explore_cuts(trace)):
        assert "Your linkage (diameter)" in widget.to_html()


def test_only_a_large_trace_rescales_its_height_axis():
    small, large = (hctrace.agglomerate(np.arange(n) ** 2, "single") for n in (12, 13))
    assert len(hctrace.play(small).viewer.scene["pictures"][0]["limits"]) == 1
    assert len(set(hctrace.play(large).viewer.scene["pictures"][0]["limits"])) == 12


def test_the_still_has_a_png_with_the_clusters_colors():
    png = b64decode(create_player()._repr_mimebundle_()["image/png"])
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), dtype=int)
    for half in np.hsplit(pixels, 2):  # the scatter plot, and the tree
        for color in ([0x00, 0x72, 0xB2], [0xD5, 0x5E, 0x00]):
            assert (abs(half - color).max(axis=2) < 12).sum() > 200


def test_play_rejects_invalid_arguments():
    with pytest.raises(InputError, match="must be a Trace"):
        hctrace.play([1, 2])
    with pytest.raises(InputError, match="shortcut"):
        create_player(form="short")


def test_the_text_form_has_every_steps_arithmetic():
    text = repr(create_player())
    assert re.findall(r"Step (\d) of 4", text) == list("1234")
    assert "min(10, 11)" in text


def test_showing_a_player_imports_no_heavy_library():
    code = (
        "import sys, hctrace\n"
        "hctrace.play(hctrace.agglomerate([0, 1, 5], 'ward'))._repr_mimebundle_()\n"
        "print({'pandas', 'sklearn', 'matplotlib'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_closing_releases_the_trace():
    player = create_player()
    reference = weakref.ref(player.trace)
    player.close()
    gc.collect()
    assert reference() is None


def test_save_writes_each_format_and_replaces_no_file(tmp_path):
    player = create_player()
    with Image.open(player.save(tmp_path / "steps.gif")) as animation:
        assert animation.n_frames == 5
    assert player.save(tmp_path / "steps.pdf").read_bytes().startswith(b"%PDF")
    assert player.save(tmp_path / "steps.html").read_text("utf-8") == player.to_html()
    with pytest.raises(InputError, match="already exists"):
        player.save(tmp_path / "steps.html")
    with pytest.raises(InputError, match="must end in"):
        player.save(tmp_path / "steps.mp4")
    with pytest.raises(InputError, match="up to 500 objects"):
        hctrace.play(hctrace.agglomerate(np.arange(501), "single")).to_html()


def test_labels_stay_text_in_a_saved_page(browser_page):
    labels = ["</script><b>", "<!--<script>", "<u>a</u> & b"]
    player = hctrace.play(hctrace.agglomerate(hctrace.Points([0, 1, 5], labels), "single"))
    player.step = 1
    root = open_saved_page(browser_page, player)
    root.locator(".before [scope=row]").last.hover()
    expect(root.locator(".readout")).to_have_text(labels[2])
    expect(root.locator(".before [scope=row]")).to_have_text(labels)
    expect(root.locator("u, script")).to_have_count(0)


def test_a_step_runs_three_phases_forward_and_backward(browser_page):
    root = open_saved_page(browser_page, create_player())
    browser_page.clock.install(time=0)
    browser_page.clock.pause_at(100)
    # A merge of five objects takes five ticks: one each to find and join, and three to fold.
    for button, interval, expected in [
        ("Next", 700, ["find", "join", "fold", "fold", "fold"]),
        ("Back", 175, ["fold", "fold", "fold", "join", "find"]),
    ]:
        root.get_by_role("button", name=button, exact=True).click()
        browser_page.clock.run_for(interval // 2)
        for phase in [*expected, "done"]:
            assert root.get_attribute("data-phase") == phase
            browser_page.clock.run_for(interval)
    assert root.get_attribute("data-step") == "0"
    browser_page.emulate_media(reduced_motion="reduce")
    root.get_by_role("button", name="Next").click()
    browser_page.clock.run_for(20)
    assert (root.get_attribute("data-step"), root.get_attribute("data-phase")) == ("1", "done")


def test_fold_works_one_cell_at_a_time_and_keeps_its_lines(browser_page):
    root = open_saved_page(browser_page, create_player())
    browser_page.clock.install(time=0)
    browser_page.clock.pause_at(100)
    root.get_by_role("button", name="Next").click()
    browser_page.clock.run_for(350)
    for prompt in ("Find the smallest entry: d(4,5) = 1", "Join 4 and 5"):
        assert root.locator(".readout").inner_text().startswith(prompt)
        browser_page.clock.run_for(700)
    expected = []
    for other, first, second in [(1, 10, 11), (2, 8, 9), (3, 7, 7)]:
        expected.append(f"d({{4,5}}, {other}) = min({first}, {second}) = {first}")
        assert root.locator(".line:visible").all_inner_texts() == expected
        assert root.locator(".operand").all_inner_texts() == [str(first), str(second)]
        assert root.locator(".unknown").count() == 4 - other
        browser_page.clock.run_for(700)
    assert root.locator(".line:visible").all_inner_texts() == expected
    assert root.locator(".operand, .unknown").count() == 0


def test_a_clicker_works_on_a_fresh_page_and_can_move_by_phase(browser_page):
    browser_page.emulate_media(reduced_motion="reduce")
    root = open_saved_page(browser_page, create_player())
    browser_page.keyboard.press("PageDown")
    wait_for_step(root, 1)
    root.get_by_role("button", name="By phase").click()
    states = [(1, "done"), (2, "find"), (2, "join"), (2, "done"), (3, "find")]
    for key, sequence in [("PageDown", states[1:]), ("PageUp", states[-2::-1])]:
        for step, phase in sequence:
            browser_page.keyboard.press(key)
            browser_page.wait_for_selector(f'[data-step="{step}"][data-phase={phase}]')


def test_present_fills_the_screen_with_large_type(browser_page):
    root = open_saved_page(browser_page, create_player(), 1920, 1080)
    root.get_by_role("button", name="Present").click()
    expect(root).to_have_css("height", "1080px")
    assert root.evaluate("root => parseFloat(getComputedStyle(root).fontSize)") >= 28
    assert root.evaluate(FIND_LAYOUT_FAULTS) == []
    root.get_by_role("button", name="Present").click()
    browser_page.wait_for_function("!document.fullscreenElement")


@pytest.mark.parametrize("method", ["ward", "diana"])
def test_every_cell_of_a_saved_page_explains_itself(browser_page, method):
    values = np.random.default_rng(5).normal(size=(30, 2))
    trace = hctrace.divide(values) if method == "diana" else hctrace.agglomerate(values, method)
    player = hctrace.play(trace)
    player.step = 9
    root = open_saved_page(browser_page, player)
    root.get_by_role("button", name="Full table").click()
    expect(root.locator(".full-table td").first).to_be_visible()
    explanations = root.evaluate(READ_EXPLANATIONS)
    assert len(explanations) > 60
    for entry, text in explanations:
        assert entry in text
        assert "undefined" not in text
        assert "Point at" not in text
        if work := re.fullmatch(r"Step \d+: [^;]+? = (√[^;]+) = \S+", text):
            assert evaluate_arithmetic(work[1]) == pytest.approx(float(entry), rel=3e-3)


@pytest.mark.parametrize("width", [390, 950])
@pytest.mark.parametrize("labels", [list("ABCDEF"), [f"Southampton {i}" for i in range(6)]])
def test_labels_hide_no_point(browser_page, labels, width):
    values = [[0, 0], [0.1, 0.15], [1.5, 0.2], [3, 0.1], [2, 1.2], [9, 9]]
    player = hctrace.play(hctrace.agglomerate(hctrace.Points(values, labels), "single"))
    root = open_saved_page(browser_page, player, width)
    expect(root.locator(".scatter .halo")).to_have_count(6)
    markers = select_shapes(read_shapes(root.locator(".scatter")), "marker")
    assert len(markers) == 6
    for text in root.locator(".scatter .halo").all():
        box = text.evaluate(READ_TEXT_BOX)
        for marker in markers:
            assert (abs(marker.vertices[0] - box["center"]) > np.add(box["half"], 2)).any()


def test_keys_and_buttons_step_and_interrupt_playback(browser_page):
    browser_page.emulate_media(reduced_motion="reduce")
    root = open_saved_page(browser_page, create_player())
    for key, step in [
        ("ArrowRight", 1),
        ("Space", 2),
        ("PageDown", 3),
        ("PageUp", 2),
        ("End", 4),
        ("ArrowLeft", 3),
        ("Home", 0),
    ]:
        root.press(key)
        wait_for_step(root, step)
    play = root.get_by_role("button", name="Play", exact=True)
    for button, step in [("Back", 0), ("First", 0), ("Last", 4)]:
        root.evaluate(
            "(root, label) => ['Play', label].forEach("
            "name => root.querySelector(`[aria-label=${name}]`).click())",
            button,
        )
        wait_for_step(root, step)
        expect(play).to_have_attribute("aria-pressed", "false")
    root.get_by_label("Speed").select_option("fastest")
    root.get_by_role("button", name="Play backward").click()
    wait_for_step(root, 0)
    root.get_by_role("button", name="1 Find").click()
    expect(root).to_have_attribute("data-phase", "find")


def test_a_new_cell_links_to_its_operands_arithmetic_and_geometry(browser_page):
    player = create_player()
    player.step = 1
    root = open_saved_page(browser_page, player)
    cell = root.locator('.after [data-cell="0-5"]')
    for point_at, leave in [(cell.hover, root.locator(".title").hover), (cell.focus, cell.blur)]:
        point_at()
        expect(root.locator(".operand")).to_have_text(["10", "11"])
        expect(root.locator(".readout")).to_contain_text("min(10, 11) = 10")
        expect(root.locator(".scatter")).to_contain_text("The nearest pair, 4 and 1")
        leave()
        expect(root.locator(".operand")).to_have_count(0)
    drag_with_touch(browser_page, get_center(cell), get_center(cell))
    expect(root.locator(".operand")).to_have_text(["10", "11"])


def test_an_observation_and_a_link_light_up_everywhere(browser_page):
    player = create_player()
    player.step = 2
    root = open_saved_page(browser_page, player)
    browser_page.mouse.move(*get_center(root.locator(".scatter .label", has_text="4")))
    expect(root.locator(".tree .name")).to_have_text("4")
    expect(root.locator(".after [scope=row].lit")).to_have_text("{4,5}")
    browser_page.mouse.move(0, 0)
    x, y = get_center(root.locator(".tree .name", has_text="2"))
    browser_page.mouse.move(x, y + 9)
    expect(root.locator(".scatter .name")).to_have_text("{1,2}")
    expect(root.locator(".scatter .lit .label")).to_have_text(["1", "2"])
    root.press("ArrowDown")
    expect(root.locator(".readout")).to_contain_text("{4,5} (2 objects, height 1)")


def test_the_full_table_scrolls_to_its_last_entry_offline(browser_page):
    values = np.random.default_rng(2).normal(size=(40, 2))
    player = hctrace.play(hctrace.agglomerate(values, "complete"))
    root = open_saved_page(browser_page, player)
    root.get_by_role("button", name="Full table").click()
    root.locator(".full-table").evaluate("pane => pane.scrollTo(0, 1e6)")
    entry = root.locator('.full-table [data-cell="0-39"]').inner_text()
    assert float(entry) == pytest.approx(np.linalg.norm(values[0] - values[39]), rel=1e-3)
    root.locator("[name=step]").fill("38")
    expect(root.locator(".full-table td")).to_have_count(4)
    entry = root.locator(".full-table td").nth(1).inner_text()
    assert float(entry) == pytest.approx(cophenet(linkage(values, "complete")).max(), rel=1e-3)


@pytest.mark.parametrize("method", ["ward", "single", "diana"])
def test_every_iris_step_fits_a_saved_page_on_a_phone(browser_page, method):
    iris = hctrace.datasets.iris()
    player = hctrace.play(hctrace.divide(iris)) if method == "diana" else create_iris_player(method)
    root = open_saved_page(browser_page, player, 390, 800)
    assert root.evaluate(FIND_LAYOUT_FAULTS) == []
    assert browser_page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_player_fits_a_laptop_and_syncs_with_the_kernel(lab):
    source = (
        "import hctrace\ntrace = hctrace.agglomerate(hctrace.datasets.iris(), 'ward')\n"
        "player = hctrace.play(trace)\nplayer"
    )
    lab.create_notebook([source]).run_all_cells()
    lab.set_viewport(1366, 650, file_browser=True)
    root = lab.get_output(0).locator(".hctrace-player")
    wait_for_step(root, 0)
    notebook_box = lab.page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer").bounding_box()
    assert root.bounding_box()["height"] <= notebook_box["height"]
    assert root.evaluate(FIND_LAYOUT_FAULTS) == []
    lab.run_code("player.step = 100")
    wait_for_step(root, 100)
    root.get_by_role("button", name="Full table").click()
    expect(root.locator(".full-table td").first).to_have_text("0")
    lab.page.keyboard.press("ArrowRight")
    wait_for_step(root, 101)
    assert lab.run_code("player.step") == "101"
    root.locator(".full-table td.new").first.or_(
        root.locator(".full-table td").nth(1)
    ).first.hover()
    expect(root.locator(".readout")).to_contain_text(re.compile(r"^Step \d+: d"))


def test_a_lesson_drives_the_player_and_reads_the_pointer(lab):
    source = (
        "import hctrace\npoints = hctrace.Points([0, 1, 5, 7], list('abcd'))\n"
        "player = hctrace.play(hctrace.agglomerate(points, 'single'))\nplayer.step = 3\nplayer"
    )
    lab.create_notebook([source]).run_all_cells()
    root = lab.get_output(0).locator(".hctrace-player")
    wait_for_step(root, 3)
    x, y = get_center(root.locator(".tree .name"))  # the root's height, just above its crossbar
    lab.page.mouse.click(x, y + 9)
    wait_for_leaf_order(root, "cdab")
    assert lab.run_code("''.join(player.leaf_order)") == "'cdab'"
    lab.page.mouse.click(*get_center(root.locator(".scatter .label", has_text="c").first))
    lab.page.mouse.move(0, 0)
    expect(root.locator(".scatter .lit .label")).to_have_text(["c"])
    assert lab.run_code("player.highlight") == "('c',)"
    lab.run_code(
        "player.trace = hctrace.agglomerate(hctrace.Points([0, 9, 1, 7], list('abcd')), 'ward')\n"
        "player.highlight = ('b', 'd')"
    )
    wait_for_leaf_order(root, "acbd")
    expect(root.locator(".scatter .name")).to_have_text("{b,d}")
    lab.run_code("player.trace = hctrace.divide(range(30))")
    wait_for_step(root, 29)
    expect(root.get_by_role("button", name="2 Separate")).to_be_visible()


def wait_for_leaf_order(root, labels):
    script = """([root, labels]) => root.dataset.phase === "done" && labels ===
        [...root.querySelectorAll(".tree text")].filter(text => labels.includes(text.textContent))
        .sort((a, b) => a.getCTM().e - b.getCTM().e).map(text => text.textContent).join("")"""
    root.page.wait_for_function(script, arg=[root.element_handle(), labels])


def test_the_player_keeps_its_keys_and_reports_a_silent_or_restarted_kernel(lab):
    source = (
        "import hctrace\nplayer = hctrace.play(hctrace.agglomerate(range(600), 'ward'))\nplayer"
    )
    lab.create_notebook([source, "1"]).run_all_cells()
    output = lab.get_output(0)
    root = output.locator(".hctrace-player")
    root.get_by_role("button", name="Next").click()
    for key in ("x", "a", "d", "d", "m", "Shift+M", "ArrowRight"):
        lab.page.keyboard.press(key)
    expect(root).to_have_attribute("data-step", "2")
    expect(lab.page.locator(".jp-Cell")).to_have_count(2)

    lab.run_code("held = []\nplayer.viewer.send = held.append")
    root.locator("[name=step]").fill("300")
    expect(output.get_by_role("alert")).to_contain_text("not answering")
    expect(root.locator(".title")).to_have_css("opacity", "0")
    lab.run_code("del player.viewer.send\nfor reply in held: player.viewer.send(reply)")
    wait_for_step(root, 300)
    expect(output.get_by_role("alert")).to_have_count(0)

    lab.restart_kernel()
    expect(output.get_by_role("alert")).to_have_text(
        "The kernel was restarted. Run this cell again."
    )
    expect(output.locator(".hctrace-frame")).to_have_attribute("inert", "")
