"""The player's numbers, its saved page, and its behavior in JupyterLab."""

import gc
import re
import subprocess
import sys
import weakref

import ipywidgets
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import cdist

import hctrace
from hctrace import InputError
from tests.support.mouse import drag_with_touch, get_center, open_saved_page, wait_for_step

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
