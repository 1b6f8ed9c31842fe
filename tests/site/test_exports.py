"""The saved lessons, exported by nbconvert with no configuration."""

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter, LatexExporter

from tools.execute_notebooks import LESSON_PATHS, get_outputs

pytestmark = pytest.mark.parametrize("path", LESSON_PATHS, ids=lambda path: path.stem)
SENTINEL = "SecretAnswer"
# Markdown holds no figure or check, so it is not converted. That would need pandoc.
HTML_EXPORTER = HTMLExporter(exclude_markdown=True)
LATEX_EXPORTER = LatexExporter(
    exclude_markdown=True, filters={"convert_pandoc": lambda text, *_: text}
)


def read_marked_lesson(path):
    """Return the lesson, with SENTINEL in the source of each check cell."""
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if "check" in cell.metadata.get("tags", ()):
            cell.source += f"\n{SENTINEL}"
    return notebook


def has_figure(data):
    """Return whether an output shows an image. A drill's folded solution must not be printed."""
    page = BeautifulSoup(data.get("text/html", ""), "html.parser")
    return "image/png" in data or bool(page.select("img:not(details img)"))


def count_figures(notebook):
    return sum(has_figure(output.get("data", {})) for output in get_outputs(notebook))


def test_html_has_every_figure_and_no_check(path):
    notebook = read_marked_lesson(path)
    page, _ = HTML_EXPORTER.from_notebook_node(notebook)
    assert page.count("<img") >= count_figures(notebook) > 0
    assert SENTINEL not in page


def test_latex_has_every_figure_and_no_check(path):
    notebook = read_marked_lesson(path)
    document, resources = LATEX_EXPORTER.from_notebook_node(notebook)
    included_files = [name for name in resources["outputs"] if name in document]
    assert len(included_files) == count_figures(notebook)
    assert SENTINEL not in document
