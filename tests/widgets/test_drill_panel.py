"""The drill, from Python and in JupyterLab."""

import pytest
from playwright.sync_api import expect
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from hctrace import datasets
from hctrace.practice import METHODS, Problem, make_problem
from hctrace.widgets import drill
from tests.support.forms import (
    assert_fits_window,
    find_control,
    get_text,
    press_button,
    set_control,
    type_values,
)


def format_answer(problem, heights=None):
    heights = [step.height for step in problem.steps] if heights is None else heights
    return [
        ["".join(step.left), "".join(step.right), f"{height:.4f}"]
        for step, height in zip(problem.steps, heights, strict=True)
    ]


@pytest.mark.parametrize("method", METHODS)
def test_hints_are_for_the_first_wrong_step(method):
    widget = drill(method, 4, seed=3)
    widget.answer = [format_answer(widget.problem)[0], *widget.answer[1:]]
    for count in (1, 2, 3, 3):
        press_button(widget, "Hint")
        assert f"Hint {count} of 3 for step 2" in get_text(widget)
        assert ("Step 2 of 3" in get_text(widget)) == (count == 3)


def test_problem_counts_once_and_not_after_its_solution_is_shown():
    widget = drill()
    for buttons in (["Check", "Check"], ["Solution", "Check"]):
        widget.answer = format_answer(widget.problem)
        for button in buttons:
            press_button(widget, button)
        assert (widget.verdict.correct, widget.solved_count) == (True, 1)
        press_button(widget, "New problem")
        assert (widget.verdict, widget.answer) == (None, [["", "", ""]] * 4)
    assert repr(widget) == repr(drill(seed=3))


def test_editing_a_cluster_replaces_the_verdict():
    widget = drill()
    widget.answer = format_answer(widget.problem)
    press_button(widget, "Check")
    set_control(widget, "Step 1, one cluster", "ABC")
    assert widget.verdict is None
    set_control(widget, "Step 1, one cluster", "ABC", press_enter=True)
    assert widget.verdict.outcome is False


@pytest.mark.parametrize(
    ("label", "option", "convert_heights"),
    [("Given", "similarities", lambda d: 1 - d / 100), ("Heights", "half", lambda d: d / 2)],
)
def test_similarities_and_half_heights_are_graded_in_their_units(label, option, convert_heights):
    widget = drill("average", 5, seed=1)
    set_control(widget, label, option)
    distances = linkage(squareform(make_problem("average", 5, 2).table.values), "average")[:, 2]
    for heights, is_correct in ((distances, False), (convert_heights(distances), True)):
        widget.answer = format_answer(widget.problem, heights)
        press_button(widget, "Check")
        assert widget.verdict.correct == is_correct


def get_options(widget, label):
    return [option.text for option in find_control(widget, label).select("option")]


def test_every_offered_combination_gives_a_problem_that_can_be_solved():
    widget = drill(n=4)
    combinations = set()
    for method in get_options(widget, "Method"):
        set_control(widget, "Method", method)
        for kind in get_options(widget, "Given"):
            set_control(widget, "Given", kind)
            for scale in get_options(widget, "Heights"):
                set_control(widget, "Heights", scale)
                widget.answer = format_answer(widget.problem)
                press_button(widget, "Check")
                assert (widget.problem.method, widget.problem.height_scale) == (method, scale)
                combinations.add((method, kind, scale))
    assert widget.solved_count == len(combinations) == 36


def test_a_setting_that_the_new_method_rules_out_is_reset():
    widget = drill("average", kind="similarities")
    set_control(widget, "Method", "ward")
    assert (widget.problem.method, widget.problem.is_similarity) == ("ward", False)
    assert get_options(widget, "Given") == ["table", "points"]


def test_own_problem_has_one_row_for_each_required_step():
    widget = drill(Problem("single", datasets.five_point_table(), k=3))
    widget.answer = [["4", "5", "1"], ["1", "2", "2"]]
    press_button(widget, "Check")
    assert widget.verdict.correct


def test_drill_in_jupyterlab(lab):
    lab.create_notebook(["import hctrace\nhctrace.widgets.drill('average', 4, seed=5)"])
    panel = lab.run_all_cells().get_output().locator(".hctrace-panel")
    panel.get_by_role("button", name="Hint").press("Enter")
    expect(panel).to_contain_text("Hint 1 of 3 for step 1")
    answer = format_answer(make_problem("average", 4, seed=5))
    first_box = panel.get_by_label("Step 1, one cluster")
    first_box.focus()
    type_values(lab.page, [text for step in answer for text in step])
    expect(panel).to_contain_text("Solved: 1")
    first_box.focus()
    type_values(lab.page, ["ABC"])
    expect(panel).to_contain_text("Not quite")
    expect(first_box).to_be_focused()

    panel.get_by_label("Method").press("ArrowUp")
    expect(panel).to_contain_text("Complete linkage on 4 objects")
    expect(first_box).to_have_value("")
    panel.get_by_label("Objects").select_option("10")
    expect(panel.get_by_role("textbox")).to_have_count(27)
    assert_fits_window(lab, -1, panel)
    panel.get_by_role("button", name="Solution").click()
    expect(panel).to_contain_text("Worked solution")
    first_box.press("Shift+Enter")
    expect(panel).to_contain_text("Average linkage on 4 objects")
