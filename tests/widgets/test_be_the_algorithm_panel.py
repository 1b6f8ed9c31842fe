"""Be the algorithm, from Python and in JupyterLab."""

import pytest
from playwright.sync_api import expect

from hctrace import InputError, SimilarityTable, agglomerate, datasets, divide
from hctrace.algorithm.linkages import LINKAGES
from hctrace.widgets import be_the_algorithm
from tests.support.forms import (
    assert_fits_window,
    find_control,
    get_text,
    parse_forms,
    press_button,
    send_event,
    type_values,
)

TABLE = datasets.five_point_table()


def submit_row(widget, values):
    for box, value in zip(parse_forms(widget).select("input"), values, strict=True):
        send_event(widget, box["name"], str(value))
    press_button(widget, "Check the row")


def test_either_tied_pair_is_accepted_and_followed():
    widget = be_the_algorithm([0, 1, 2, 3, 9], "complete")
    press_button(widget, "2 and 3: 1")
    assert "It was a tie" in get_text(widget)
    submit_row(widget, [2, 2, 8])
    press_button(widget, "{2,3} and 4: 2")
    submit_row(widget, [3, 8])
    assert widget.trace.table(widget.merge_count).clusters == (("1",), ("2", "3", "4"), ("5",))
    assert widget.mistake_count == 0
    press_button(widget, "Start again")
    assert (widget.merge_count, widget.trace.steps[0].cluster) == (0, ("1", "2"))


def test_a_pair_within_the_tolerance_is_no_wrong_try():
    widget = be_the_algorithm([0, 3.02, 10, 13], "single")
    press_button(widget, "1 and 2: 3.02")
    assert "a little closer: 3 and 4 merge at height 3" in widget.verdict.message
    assert (widget.verdict.correct, widget.mistake_count) == (True, 0)


def test_a_row_that_is_exact_for_the_displayed_entries_is_correct():
    widget = be_the_algorithm([[0, 0], [300, 110], [9000, 8700]], "average")
    press_button(widget, "1 and 2: 319.53")
    entries = [float(button.text) for button in parse_forms(widget).select("button.merging")]
    submit_row(widget, [sum(entries) / 2 + 0.02])
    assert widget.verdict.correct


@pytest.mark.parametrize("linkage", LINKAGES)
def test_show_me_reaches_the_end(linkage):
    widget = be_the_algorithm(agglomerate(datasets.five_points(), linkage))
    for _ in range(7):
        press_button(widget, "Show me")
    assert "Wrong tries: 0. Times you were shown: 7." in get_text(widget)


def test_correcting_boxes_one_at_a_time_is_one_wrong_try():
    widget = be_the_algorithm(TABLE, "single")
    press_button(widget, "4 and 5: 1")
    for row in ([11, 9, 8], [11, 9, 8], [10, 9, 8], [10, 8, 8]):
        submit_row(widget, row)
        assert (widget.verdict.outcome, widget.mistake_count) == (False, 1)
    submit_row(widget, [10, 8, 30])
    submit_row(widget, [10, 8, 7])
    assert (widget.merge_count, widget.mistake_count) == (1, 2)


def test_show_me_sent_for_a_finished_task_reveals_nothing():
    widget = be_the_algorithm(TABLE, "single")
    press_button(widget, "4 and 5: 1")
    button = find_control(widget, "Show me")
    submit_row(widget, [10, 8, 7])
    send_event(widget, button["name"], button["value"])
    assert (widget.merge_count, widget.row, widget.reveal_count) == (1, [], 0)


def test_largest_similarity_merges_first():
    table = SimilarityTable([[1, 0.9, 0.2], [0.9, 1, 0.4], [0.2, 0.4, 1]], ["a", "b", "c"])
    widget = be_the_algorithm(table, "single")
    press_button(widget, "a and c: 0.2")
    assert "another entry is larger" in widget.verdict.message
    press_button(widget, "a and b: 0.9")
    submit_row(widget, [0.2])
    assert widget.verdict.outcome is False
    submit_row(widget, [0.4])
    assert widget.verdict.correct


def test_half_scale_halves_the_height_but_not_the_row():
    widget = be_the_algorithm(agglomerate(TABLE, "upgma", height_scale="half"))
    press_button(widget, "4 and 5: 1")
    assert "merge at height 0.5, half their distance of 1" in widget.verdict.message
    submit_row(widget, (TABLE.values[3, :3] + TABLE.values[4, :3]) / 2)
    assert widget.verdict.correct


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((TABLE,), "`linkage` is required"),
        ((divide(TABLE),), "See drill"),
        ((list(range(13)), "single"), "at most 12 objects, got 13"),
        ((TABLE, lambda distances, a, b: 1), "cannot be graded for the linkage function"),
    ],
)
def test_unsupported_data_is_rejected(arguments, message):
    with pytest.raises(InputError, match=message):
        be_the_algorithm(*arguments)


def test_be_the_algorithm_in_jupyterlab(lab):
    lab.create_notebook(
        [
            "from hctrace import Points, datasets\nfrom hctrace.widgets import be_the_algorithm",
            "be_the_algorithm(datasets.five_point_table(), 'single')",
            (
                "names = [f'Wolverhampton {letter}' for letter in 'ABCDEFGHIJKL']\n"
                "be_the_algorithm(Points([1.37 * x * x for x in range(12)], names), 'ward')"
            ),
        ]
    ).run_all_cells()
    page, panel = lab.page, lab.get_output(1).locator(".hctrace-panel")
    panel.get_by_label("1 and 2: 2").press("Enter")
    expect(panel).to_contain_text("another entry is smaller")
    panel.get_by_label("4 and 5: 1").press("Enter")
    expect(panel.get_by_label("to 1")).to_be_focused()
    type_values(page, [11, 8, 7])
    expect(panel).to_contain_text("Not quite")
    panel.get_by_label("to 1").focus()
    type_values(page, [10])
    expect(panel).to_contain_text("step 2 of 4")
    page.keyboard.press("Enter")  # a second Enter presses no entry
    page.keyboard.press("Tab")
    expect(panel.get_by_label("1 and 2: 2")).to_be_focused()
    page.keyboard.press("Enter")
    expect(panel.get_by_label("to 3")).to_be_focused()

    # A correct row that has not been checked, then a double click: only that row is revealed.
    page.keyboard.type("4\t8")
    panel.get_by_role("button", name="Show me").dblclick(delay=150)
    panel.get_by_label("{1,2} and 3: 4").click()
    expect(panel.get_by_role("textbox")).to_be_focused()
    type_values(page, [7])
    panel.get_by_label("{1,2,3} and {4,5}: 7").click()
    expect(panel).to_contain_text("finished")
    page.keyboard.press("Enter")  # nor does it start again
    expect(panel.locator("form")).to_have_attribute("aria-busy", "false")
    expect(panel).to_contain_text("Wrong tries: 2. Times you were shown: 1.")

    panel = lab.get_output(2).locator(".hctrace-panel")
    panel.get_by_role("button", name="Show me").click()
    expect(panel.get_by_role("textbox")).to_have_count(10)
    assert panel.get_by_role("textbox").first.bounding_box()["width"] >= 70
    assert_fits_window(lab, 2, panel)
