"""`hctrace lessons` and `hctrace lab`. Set HCTRACE_COMMAND to try another installation's."""

import os
import subprocess
import sys

import nbformat
import pytest
from nbformat.sign import NotebookNotary
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

from hctrace.cli import course
from hctrace.cli.main import main
from tests.support.jupyterlab import start_server
from tests.support.paths import ROOT
from tools.lesson_checksums import format_checksums

INSTALLED = os.environ.get("HCTRACE_COMMAND")
HCTRACE = [INSTALLED] if INSTALLED else [sys.executable, "-m", "hctrace"]
NOTEBOOKS = ROOT / "notebooks"
FIRST = "00-start-here.ipynb"
GAME_CODE = """from hctrace import datasets, widgets
widgets.be_the_algorithm(datasets.five_point_table(), "single")"""


@pytest.fixture(autouse=True)
def isolate_signatures(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path_factory.mktemp("jupyter")))


@pytest.fixture
def checkout(tmp_path_factory, monkeypatch):
    """The notebooks directory of a checkout that has two lessons, with their checksums."""
    root = tmp_path_factory.mktemp("checkout")
    for name in ("notebooks/instructors", "docs"):
        (root / name).mkdir(parents=True)
    (root / "docs/summary.md").write_text("# Summary")
    for name in (FIRST, "01-next.ipynb", "lecture.ipynb", "instructors/01-solutions.ipynb"):
        output = new_output("display_data", {"text/html": "<b>stored output</b>"})
        cells = [
            new_markdown_cell(f"{name}: [summary](../docs/summary.md)"),
            new_code_cell(GAME_CODE),
            new_code_cell("pass", outputs=[output]),
        ]
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(new_notebook(cells=cells, metadata=metadata), root / "notebooks" / name)
    monkeypatch.setattr(course, "__file__", str(root / "hctrace/cli/course.py"))
    monkeypatch.setattr(course, "CHECKSUM_FILE", root / "lessons.sha256")
    course.CHECKSUM_FILE.write_text(format_checksums())
    return root / "notebooks"


def list_trusted(directory):
    with NotebookNotary() as notary:
        paths = sorted(directory.rglob("*.ipynb"))
        return [path.name for path in paths if notary.check_signature(nbformat.read(path, 4))]


def edit_output(path):
    path.write_text(path.read_text().replace("stored output", "edited output"))


def run_command(*arguments, cwd):
    command = [*HCTRACE, *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=60, check=False)


def read_files(paths):
    return {path.name: path.read_bytes() for path in paths}


def test_lessons_copies_the_whole_course_and_nothing_else(tmp_path):
    assert run_command("lessons", "term 1/course", cwd=tmp_path).returncode == 0
    copied = read_files((tmp_path / "term 1/course").iterdir())
    assert copied.pop("summary.md") == (NOTEBOOKS.parent / "docs/summary.md").read_bytes()
    assert b"](summary.md)" in copied[FIRST]
    assert not any(b"](../" in lesson for lesson in copied.values()), "a link leaves the copy"
    restored = {
        name: text.replace(b"](summary.md", b"](../docs/summary.md")
        for name, text in copied.items()
    }
    assert restored == read_files(NOTEBOOKS.glob("[0-9][0-9]-*.ipynb"))


def test_a_second_copy_keeps_edits_and_restores_what_is_missing(checkout, tmp_path, capsys):
    main(["lessons", str(tmp_path)])
    edited, deleted, *_ = sorted(tmp_path.iterdir())
    edited.write_text("my answers")
    fresh = deleted.read_bytes()
    deleted.unlink()
    main(["lessons", str(tmp_path)])
    assert "Copied 1 of" in capsys.readouterr().out
    assert edited.read_text() == "my answers"
    assert deleted.read_bytes() == fresh


@pytest.mark.parametrize("command", ["lessons", "lab"])
@pytest.mark.parametrize("directory", ["notes.txt", "notes.txt/course"])
def test_a_file_as_the_directory_is_refused_in_one_line(tmp_path, command, directory):
    (tmp_path / "notes.txt").write_text("mine")
    done = run_command(command, directory, cwd=tmp_path)
    assert done.returncode != 0
    (line,) = done.stderr.splitlines()
    assert "notes.txt" in line
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_lab_serves_the_learners_own_copy(tmp_path):
    mine = (NOTEBOOKS / FIRST).read_bytes() + b"\n\n"
    (tmp_path / FIRST).write_bytes(mine)
    with start_server([*HCTRACE, "lab", str(tmp_path)]) as server:
        assert server.get_default_path() == f"/lab/tree/{FIRST}"
        served = {entry["name"] for entry in server.call_api("contents")["content"]}
    assert served == {"summary.md", *(path.name for path in NOTEBOOKS.glob("[0-9][0-9]-*.ipynb"))}
    assert (tmp_path / FIRST).read_bytes() == mine


def test_lab_does_not_take_an_options_value_for_the_directory():
    with start_server([*HCTRACE, "lab", "--ip", "127.0.0.1"]) as server:
        assert [path.name for path in (server.root_directory / "files").iterdir()] == [
            "hctrace-lessons"
        ]
        assert server.call_api(f"contents/{FIRST}")["type"] == "notebook"


def test_lab_inside_a_copy_of_the_course_makes_no_second_copy(tmp_path):
    main(["lessons", str(tmp_path)])
    assert "Copied 0 of" in run_command("lab", "--version", cwd=tmp_path).stdout
    assert not (tmp_path / "hctrace-lessons").exists()


def test_instructors_notebooks_are_not_copied(checkout, tmp_path):
    main(["lessons", str(tmp_path)])
    assert {path.name for path in tmp_path.rglob("*")} == {FIRST, "01-next.ipynb", "summary.md"}


def test_checksums_are_current(tmp_path):
    assert course.CHECKSUM_FILE.read_text() == format_checksums(), (
        "A lesson has changed. Run: python -m tools.lesson_checksums"
    )
    run_command("lessons", ".", cwd=tmp_path)
    assert list_trusted(tmp_path) == sorted(path.name for path in tmp_path.glob("*.ipynb"))


def test_edited_and_received_notebooks_in_a_copy_are_not_trusted(checkout, tmp_path):
    (tmp_path / FIRST).write_bytes((checkout / FIRST).read_bytes())
    edit_output(tmp_path / FIRST)
    (tmp_path / "02-received.ipynb").write_bytes((checkout / "lecture.ipynb").read_bytes())
    main(["lessons", str(tmp_path)])
    assert list_trusted(tmp_path) == ["01-next.ipynb"]


def test_edited_and_received_notebooks_in_a_checkout_are_not_trusted(checkout, tmp_path):
    edit_output(checkout / FIRST)
    (checkout / "02-received.ipynb").write_bytes((checkout / "lecture.ipynb").read_bytes())
    main(["lessons", str(tmp_path)])
    assert list_trusted(checkout) == list_trusted(tmp_path) == ["01-next.ipynb"]


def test_lesson_with_windows_line_endings_is_trusted(checkout):
    (checkout / FIRST).write_text((checkout / FIRST).read_text(), newline="\r\n")
    course.trust_lessons()
    assert list_trusted(checkout) == [FIRST, "01-next.ipynb"]


def test_lessons_are_copied_if_signatures_cannot_be_stored(checkout, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(checkout / FIRST / "directory"))
    assert main(["lessons", str(tmp_path)]) == 0
    assert "Cannot mark the lessons as trusted" in capsys.readouterr().err
    assert (tmp_path / FIRST).exists()


def test_work_survives_saving_and_reloading_a_partly_run_lesson(checkout, lab, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(lab.server.root_directory / "JUPYTER_DATA_DIR"))
    main(["lessons", str(lab.directory)])
    output = lab.open_notebook(lab.directory / FIRST).run_cell(0).get_output(0)
    output.get_by_label("4 and 5: 1").click()
    output.get_by_label("to 1").press_sequentially("10")  # the focus stays in the box
    lab.save_notebook().reload_notebook()
    expect(output.get_by_label("to 1")).to_have_value("10")
    expect(output.get_by_text("This is a still")).to_be_hidden()
    output.get_by_role("button", name="Show me").click()
    expect(output.get_by_label("{4,5}: 10")).to_be_visible()
