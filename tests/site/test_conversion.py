"""The parts of the site's build that need no Sphinx."""

import argparse
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.execute_notebooks import LESSON_PATHS
from tools.site.distribution import build_binder_url, parse_repository, write_archive
from tools.site.lessons import is_blank, replace_text
from tools.site.offline import ConversionError, execute_offline


def test_web_text_matches_across_lines_and_is_literal():
    assert replace_text("Drag\nthe (x) bar.", {"Drag the (x)": r"Read \1"}) == r"Read \1 bar."


def test_web_text_that_is_not_in_the_cell_is_an_error():
    with pytest.raises(ConversionError, match='replaces "Drag it", which is not in'):
        replace_text("Slide it.", {"Drag it": ""})


@pytest.mark.parametrize(
    ("source", "expected"),
    [("a = None  # a list\nb = None", True), ("def f(x):\n    return None", False)],
)
def test_an_exercise_is_blank_unless_it_has_starter_code(source, expected):
    assert is_blank(new_code_cell(source, metadata={"tags": ["exercise"]})) == expected


def test_states_replace_a_slider_and_a_slider_without_states_is_an_error():
    states = [["<One>", "display(slider, slider.value)"], ["Two", "slider.value = 2\nslider.value"]]
    cells = [
        new_code_cell("import ipywidgets", metadata={"tags": ["kernel-only"]}),
        new_code_cell("slider = ipywidgets.IntSlider(1)\nslider", metadata={"web_states": states}),
        new_markdown_cell("Text"),
        new_code_cell("ipywidgets.VBox([slider])"),
    ]
    notebook = new_notebook(cells=cells)
    with pytest.raises(ConversionError, match=r"needs a kernel.*\nipywidgets.VBox"):
        execute_offline(notebook)
    assert notebook.cells == cells[1:3]
    [output] = notebook.cells[0].outputs
    page = BeautifulSoup(output.data["text/html"], "html.parser")
    assert [label.text for label in page.select("label")] == ["<One>", "Two"]
    assert [panel.text for panel in page.select(".state-panels > div")] == ["1", "2"]


def test_the_archive_has_the_lessons_and_no_other_notebook_or_test(tmp_path):
    write_archive(tmp_path / "course.zip")
    with ZipFile(tmp_path / "course.zip") as archive:
        names = archive.namelist()
    expected = [f"course/notebooks/{path.name}" for path in LESSON_PATHS]
    assert [name for name in names if name.endswith(".ipynb")] == expected
    assert {"course/run.py", "course/hctrace/__init__.py", "course/docs/summary.md"} <= set(names)
    assert [name for name in names if "/tests/" in name or name.endswith(".pyc")] == []


@pytest.mark.parametrize("text", ["OWNER/a.b", "https://github.com/OWNER/a.b.git/"])
def test_a_binder_link_opens_the_lesson(text):
    assert build_binder_url(parse_repository(text), "term/1", LESSON_PATHS[0]) == (
        "https://mybinder.org/v2/gh/OWNER/a.b/term%2F1"
        "?urlpath=lab/tree/notebooks/00-start-here.ipynb"
    )


def test_there_is_no_binder_link_without_a_repository():
    assert build_binder_url(None, "HEAD", LESSON_PATHS[0]) is None
    with pytest.raises(argparse.ArgumentTypeError, match="expected OWNER/NAME"):
        parse_repository("https://example.org/OWNER/NAME")
