"""The lessons' structure, saved outputs, exercises, interactions and links; nbval's sensitivity.

An exercise is three consecutive cells:
- code tagged `exercise`, whose metadata holds a plausible `wrong` answer and, optionally, a list
  of `accepted` answers in other notations and `feedback`, which maps an answer to a substring
  of its verdict;
- code tagged `check`, whose last expression is the verdict;
- Markdown with a folded hint and a folded "Solution", whose Python block replaces the first cell.

A cell that connects widgets has the metadata `responses`, which maps a statement that operates
a control to a condition that then holds. nbformat sorts keys, so their order is arbitrary.
"""

import ast
import os
import re
import shutil
import subprocess
import symtable
import sys
import warnings
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import mistune
import nbformat
import pytest
from bs4 import BeautifulSoup
from IPython.core.interactiveshell import InteractiveShell
from playwright.sync_api import expect
from traitlets.config import Config

from tests.support.jupyterlab import WAIT_FOR_LAYOUT_SCRIPT
from tests.support.paths import ROOT
from tools.execute_notebooks import LESSON_PATHS, WIDGET_VIEW_MIME_TYPE, find_errors, get_outputs

PAGE_PATHS = [*LESSON_PATHS, *sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
MAX_LESSON_BYTES = 700_000
CORE_LESSON_PATHS = LESSON_PATHS[:7]
# By lesson number. To add to a lesson that is at its limit, cut something else.
MAX_WORD_COUNTS = [
    1206, 1726, 1732, 1990, 2191, 2364, 1891, 1718, 1840,
    1754, 1750, 1613, 2609, 2331, 1960, 2142, 2208,
]  # fmt: skip
STANDARD_TERMS = [
    "distance matrix", "dissimilarity", "proximity matrix", "observation", "feature",
    "unsupervised learning", "agglomerative", "AGNES", "divisive", "DIANA", "MIN", "MAX", "UPGMA",
    "WPGMA", "Lance–Williams formula", "within-cluster sum of squares", "SSE", "z-score",
    "principal component", "triangle inequality", "ultrametric", "elbow", "gap statistic",
    "null hypothesis", "contingency table", "core point", "HDBSCAN",
]  # fmt: skip

convert_markdown = mistune.create_markdown(escape=False, plugins=["table", "math"])
parametrize_lessons = pytest.mark.parametrize("path", LESSON_PATHS, ids=lambda path: path.stem)


@cache
def read_notebook(path):
    return nbformat.read(path, as_version=4)


def render_markdown(markdown):
    return BeautifulSoup(convert_markdown(markdown), "html.parser")


@cache
def render_page(path):
    if path.suffix == ".md":
        return render_markdown(path.read_text("utf-8"))
    sources = [cell.source for cell in read_notebook(path).cells if cell.cell_type == "markdown"]
    return render_markdown("\n\n".join(sources))


def find_tagged_indices(notebook, tag):
    cells = enumerate(notebook.cells)
    return [index for index, cell in cells if tag in cell.metadata.get("tags", [])]


def get_verdict(check_cell):
    return check_cell.outputs[-1].data["text/plain"]


def count_words(cells):
    return sum(len(cell.source.split()) for cell in cells if cell.cell_type == "markdown")


def find_widget_indices(notebook):
    return [
        index
        for index, cell in enumerate(notebook.cells)
        if "responses" in cell.metadata or "hctrace-snapshot" in str(cell.get("outputs"))
    ]


def extract_solution(cell):
    details = render_markdown(cell.source).select("details")
    titles = [element.summary.get_text().strip() for element in details]
    assert "Solution" in titles[1:], "expected a folded hint, then a folded solution"
    return details[titles.index("Solution")].select_one("code.language-python").get_text()


def find_assigned_names(source):
    symbols = symtable.symtable(source, "<cell>", "exec").get_symbols()
    return {
        symbol.get_name()
        for symbol in symbols
        if symbol.is_assigned() and not symbol.is_comp_iter() and not symbol.is_imported()
    }


def find_anchors(path):
    """Return the element ids, and the heading anchors that JupyterLab or GitHub generates."""
    page = render_page(path)
    titles = [heading.get_text().replace(" ", "-") for heading in page.select("h1, h2, h3, h4")]
    if path.suffix == ".md":
        titles = [re.sub(r"[^\w-]", "", title.lower()) for title in titles]
    return {*titles, *(element["id"] for element in page.select("[id]"))}


@pytest.fixture
def run_cell(tmp_path, monkeypatch):
    """A function that runs a cell in this process and returns its last expression, undisplayed.

    Starting a kernel and drawing the figures take most of a lesson's time, and nbval does both.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    # The lessons' display handles need a shell. These are the globals that creating one changes.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setattr("builtins.__IPYTHON__", True, raising=False)
    config = Config(HistoryManager={"enabled": False})
    namespace = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path)).user_ns

    def run_source(source):
        module = ast.parse(source)
        has_value = module.body and isinstance(module.body[-1], ast.Expr)
        expression = ast.unparse(module.body.pop()) if has_value else "None"
        with warnings.catch_warnings(record=True) as caught_warnings:
            exec(compile(module, "<cell>", "exec"), namespace)
            value = eval(expression, namespace)
        assert [str(warning.message) for warning in caught_warnings] == [], source
        return value

    yield run_source
    namespace.clear()
    InteractiveShell.clear_instance()


def test_lessons_are_numbered_from_0_and_each_links_to_the_next():
    assert LESSON_PATHS[0].name == "00-start-here.ipynb"
    assert [int(path.name[:2]) for path in LESSON_PATHS] == list(range(len(LESSON_PATHS)))
    for path, next_path in pairwise(LESSON_PATHS):
        assert render_page(path).select(f'a[href="{next_path.name}"]'), path.name


def test_lesson_0_links_to_every_other_lesson():
    targets = {link["href"] for link in render_page(LESSON_PATHS[0]).select("a[href]")}
    assert targets >= {path.name for path in LESSON_PATHS[1:]}


def test_standard_terms_are_introduced_in_bold_and_appear_in_the_summary():
    elements = [element for path in LESSON_PATHS for element in render_page(path).select("strong")]
    bold_terms = {" ".join(element.get_text().split()) for element in elements}
    summary = render_page(ROOT / "docs/summary.md").get_text()
    assert [term for term in STANDARD_TERMS if term not in bold_terms] == []
    assert [term for term in STANDARD_TERMS if term not in summary] == []


@parametrize_lessons
def test_lesson_ends_with_a_quiz_and_sources(path):
    quiz, sources = (render_markdown(cell.source) for cell in read_notebook(path).cells[-2:])
    assert (quiz.h2.get_text(), sources.h2.get_text()) == ("Quiz", "Sources")
    numbers = [tag for tag in quiz.select("p > strong") if re.fullmatch(r"\d+\.", tag.get_text())]
    assert len(numbers) == len(quiz.select("details")) >= 3
    assert len(sources.select('li a[href^="https://"]')) >= 2


@parametrize_lessons
def test_saved_lesson_is_executed_without_errors_or_widget_state(path):
    notebook = read_notebook(path)
    nbformat.validate(notebook)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1)), "run tools/execute_notebooks.py"
    assert find_errors(notebook) == []
    assert "widgets" not in notebook.metadata
    for output in get_outputs(notebook):
        assert WIDGET_VIEW_MIME_TYPE not in output.get("data", {})


@parametrize_lessons
def test_saved_lesson_is_within_the_size_limit(path):
    assert path.stat().st_size < MAX_LESSON_BYTES


@parametrize_lessons
def test_images_have_alt_text(path):
    for cell in read_notebook(path).cells:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "<img" in data.get("text/html", ""):
                images = BeautifulSoup(data["text/html"], "html.parser").select("img")
                assert all(image.get("alt") for image in images), cell.source
            elif "image/png" in data:
                candidates = [output.metadata.get("image/png", {}), output.metadata, cell.metadata]
                assert any(metadata.get("alt") for metadata in candidates), cell.source


@parametrize_lessons
def test_widgets_are_assigned_to_names(path):
    unassigned_calls = [
        ast.unparse(statement)
        for cell in read_notebook(path).cells
        if cell.cell_type == "code"
        for statement in ast.parse(cell.source).body
        if re.match(r"(hctrace\.)?(play\(|widgets\.)", ast.unparse(statement))
    ]
    assert unassigned_calls == []


@parametrize_lessons
def test_lesson_is_within_its_word_limit(path):
    assert count_words(read_notebook(path).cells) <= MAX_WORD_COUNTS[LESSON_PATHS.index(path)]


@parametrize_lessons
def test_first_widget_comes_early(path):
    notebook = read_notebook(path)
    widget_indices = find_widget_indices(notebook)
    assert widget_indices
    max_word_count = 400 if path in CORE_LESSON_PATHS else 900
    assert count_words(notebook.cells[: widget_indices[0]]) <= max_word_count


@parametrize_lessons
def test_each_widget_has_an_emphasized_question_in_the_nearest_text(path):
    notebook = read_notebook(path)
    for index in find_widget_indices(notebook):
        sources = [
            next(cell.source for cell in cells if cell.cell_type == "markdown")
            for cells in (reversed(notebook.cells[:index]), notebook.cells[index:])
        ]
        emphases = render_markdown("\n\n".join(sources)).select("em, strong")
        assert any("?" in element.get_text() for element in emphases), notebook.cells[index].source


@parametrize_lessons
def test_cells_that_connect_widgets_declare_responses(path):
    for cell in read_notebook(path).cells:
        if cell.cell_type == "code" and re.search(r"\b(observe|d?link|interact\w*)\(", cell.source):
            assert cell.metadata.get("responses"), cell.source


@parametrize_lessons
def test_exercises_are_saved_unanswered(path):
    notebook = read_notebook(path)
    exercise_indices = find_tagged_indices(notebook, "exercise")
    assert path == LESSON_PATHS[0] or 2 <= len(exercise_indices) <= 4
    assert find_tagged_indices(notebook, "check") == [index + 1 for index in exercise_indices]
    for index in exercise_indices:
        assert get_verdict(notebook.cells[index + 1]).startswith("Not answered yet")


@parametrize_lessons
def test_exercise_variables_are_assigned_by_no_other_cell(path):
    notebook = read_notebook(path)
    names_by_index = {
        index: find_assigned_names(cell.source)
        for index, cell in enumerate(notebook.cells)
        if cell.cell_type == "code"
    }
    exercise_indices = find_tagged_indices(notebook, "exercise")
    for index in exercise_indices:
        names_by_index[index] |= find_assigned_names(extract_solution(notebook.cells[index + 2]))
    for index in exercise_indices:
        other_names = [names for other, names in names_by_index.items() if other != index]
        assert names_by_index[index] & set().union(*other_names) == set()


def assert_exercise_verdicts(run_cell, exercise, check, solution):
    """Run `check` on each answer that `exercise` lists, and last on the solution."""

    def check_answer(answer):
        run_cell(answer)
        return repr(run_cell(check.source))

    assert check_answer(exercise.metadata.wrong).startswith("Not quite"), exercise.metadata.wrong
    for answer, expected_text in exercise.metadata.get("feedback", {}).items():
        assert expected_text in check_answer(answer), answer
    for answer in [*exercise.metadata.get("accepted", []), extract_solution(solution)]:
        assert check_answer(answer).startswith("Correct"), answer


@parametrize_lessons
def test_interactions_respond_and_checks_grade_answers_even_after_the_last_cell(path, run_cell):
    notebook = read_notebook(path)
    cells = notebook.cells
    exercise_indices = find_tagged_indices(notebook, "exercise")
    for index, cell in enumerate(cells):
        if index in exercise_indices:
            assert_exercise_verdicts(run_cell, *cells[index : index + 3])
        elif cell.cell_type == "code" and index - 1 not in exercise_indices:
            run_cell(cell.source)
        if responses := cell.metadata.get("responses"):
            assert not all(map(run_cell, responses.values())), "every condition holds already"
            for statement, condition in responses.items():
                run_cell(statement)
                assert run_cell(condition), f"{condition} does not hold after {statement}"
    for index in exercise_indices:
        assert repr(run_cell(cells[index + 1].source)).startswith("Correct"), cells[index].source


@pytest.mark.parametrize("path", PAGE_PATHS, ids=lambda path: path.name)
def test_relative_links_resolve(path):
    for element in render_page(path).select("a[href], img[src]"):
        link = urlsplit(element.get("href") or element["src"])
        if not link.scheme:
            target = path.parent / unquote(link.path) if link.path else path
            assert target.exists(), link.geturl()
            if link.fragment and target.suffix in {".md", ".ipynb"}:
                assert unquote(link.fragment) in find_anchors(target), link.geturl()


def test_nbval_fails_when_a_linkage_rule_is_mutated(tmp_path):
    shutil.copytree(
        ROOT / "hctrace", tmp_path / "hctrace", ignore=shutil.ignore_patterns("__pycache__")
    )
    lesson_path = shutil.copy(ROOT / "notebooks/02-five-points-by-hand.ipynb", tmp_path)
    for name in ("conftest.py", "nbval_sanitize.cfg"):
        shutil.copy(ROOT / "notebooks" / name, tmp_path)
    linkages_path = tmp_path / "hctrace/algorithm/linkages.py"
    source = linkages_path.read_bytes()
    assert b"np.minimum(" in source
    linkages_path.write_bytes(source.replace(b"np.minimum(", b"np.maximum("))

    command = [sys.executable, "-m", "pytest", "-x", "--nbval", "--nbval-current-env", lesson_path]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    result = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, check=False
    )

    # The first cell only shows the matrix, so it passes unless the copy itself is broken.
    assert b"1 failed, 1 passed" in result.stdout, result.stdout.decode(errors="replace")
    assert b"Cell outputs differ" in result.stdout


def test_lesson_0_shows_snapshots_until_run_and_shift_enter_keeps_play_in_view(lab):
    lab.open_notebook(LESSON_PATHS[0]).set_viewport(1366, 650)
    lab.get_output("hctrace.play(").locator("img").first.wait_for()
    assert lab.get_output("hctrace.play(").get_by_text("Error displaying widget").count() == 0
    for index in range(2):
        cell = lab.page.locator(".jp-CodeCell").nth(index)
        editor = cell.locator(".cm-content")
        editor.evaluate("node => node.scrollIntoView({block: 'center'})")
        editor.click()
        lab.page.keyboard.press("Shift+Enter")
        cell.locator("svg.tree").wait_for()
        lab.page.evaluate(WAIT_FOR_LAYOUT_SCRIPT)
        expect(cell.get_by_role("button", name="Play", exact=True)).to_be_in_viewport(ratio=1)
