"""What the three form widgets have in common."""

import gc
import weakref

import pytest
from ipywidgets.widgets.widget import _instances
from playwright.sync_api import expect

from hctrace import Points, datasets
from hctrace.practice import Problem
from hctrace.widgets import be_the_algorithm, drill, own_data
from tests.support.forms import parse_forms, press_button, wait_for_replies

TABLE = datasets.five_point_table()
FACTORIES = [drill, lambda: be_the_algorithm(TABLE, "single"), lambda: own_data(TABLE)]


@pytest.mark.parametrize("create_widget", FACTORIES)
def test_fallback_is_reproducible(create_widget):
    bundle = create_widget()._repr_mimebundle_()
    assert bundle == create_widget()._repr_mimebundle_()
    assert "This is a still" in bundle["text/html"]


@pytest.mark.parametrize("create_widget", FACTORIES)
def test_close_releases_every_model(create_widget):
    model_ids = set(_instances)
    widget = create_widget()
    reference = weakref.ref(widget)
    widget.close()
    del widget
    gc.collect()
    assert (set(_instances), reference()) == (model_ids, None)


def test_labels_are_rendered_as_text():
    points = Points([[0, 1], [1, 1], [5, 2]], ['"><s>a,b', "$b^$", "c"], ['"><s>x', "y"])
    game, practice = be_the_algorithm(points, "single"), drill(Problem("single", points))
    press_button(game, "Show me")
    press_button(practice, "Solution")
    for widget in (game, practice, own_data(points)):
        assert parse_forms(widget).select("s") == []
        assert '"><s>a,b' in parse_forms(widget).get_text()
        assert "<s>" not in widget.render_snapshot()


def test_keys_timeout_and_restart_in_jupyterlab(lab):
    imports = "from hctrace import datasets, widgets\ntable = datasets.five_point_table()"
    calls = ["own_data(table)", "be_the_algorithm(table, 'single')", "drill()"]
    lab.create_notebook([imports, *(f"widgets.{call}" for call in calls)]).run_all_cells()
    page = lab.page
    outputs = [lab.get_output(call) for call in calls]
    drill_output = outputs[-1]

    # Shortcuts that cut, insert, delete, merge and convert cells, and that move the selection.
    for output, name in zip(outputs, ["Save", "Start again", "Hint"], strict=True):
        button = output.get_by_role("button", name=name, exact=True)
        button.click()
        wait_for_replies(output)
        for key in ["x", "a", "d", "d", "Shift+M", "m", "Shift+ArrowUp", "ArrowUp"]:
            page.keyboard.press(key)
        expect(button).to_be_focused()
    expect(page.locator(".jp-CodeCell")).to_have_count(4)
    expect(page.locator(".jp-Cell")).to_have_count(4)
    page.keyboard.press("ControlOrMeta+s")
    page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")

    # A busy kernel is reported, and the notice goes when the reply arrives.
    page.evaluate(
        "code => void jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        ".requestExecute({code})",
        "import os, time\nwhile not os.path.exists('resume'): time.sleep(0.05)",
    )
    drill_output.get_by_role("button", name="Solution").click()
    expect(drill_output.get_by_role("alert")).to_contain_text("run this cell again")
    wait_for_replies(drill_output)
    (lab.directory / "resume").touch()
    expect(drill_output).to_contain_text("Worked solution")
    expect(drill_output.get_by_role("alert")).to_have_count(0)

    lab.restart_kernel()
    for output in outputs:
        expect(output.get_by_role("alert")).to_have_text(
            ["The kernel was restarted. Run this cell again."]
        )
        wait_for_replies(output)
    lab.run_all_cells()
    drill_output.get_by_role("button", name="Solution").click()
    expect(drill_output).to_contain_text("Worked solution")
    expect(drill_output.get_by_role("alert")).to_have_count(0)
