"""nbgrader generates each assignment and autogrades four submissions.

Its name keeps it out of the default run, which has no nbgrader:

pytest tests/instructors/check_assignments.py
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from types import SimpleNamespace

import nbformat
import pytest
from nbgrader.api import Gradebook

from tests.instructors import submissions
from tests.support.paths import ROOT

COURSE_DIRECTORY = ROOT / "notebooks/instructors/assignments"
# The marks of each part for the partly right submission, by the printed rule.
PARTIAL_MARKS = {
    "two-linkages": {
        "single": 3 * 4 / 5,  # the last step is all height
        "complete": 3,
        "single-cut": 1,
        "complete-cut": 0,
        "leaf-order": 0,
    },
    "similarities": {
        "single": 3,
        "complete": 3 / 2,  # another linkage throughout
        "complete-cut": 0,
        "last-similarity": 2,
    },
    "upgma": {
        "upgma": 4 * 3.5 / 4,  # another scale costs half a step
        "branch-lengths": 4 * 5 / 8,  # the three inner branches are wrong
        "path-length": 0,
    },
    "centroid-clustroid-diameter": {
        "centroid": 3 * 2 / 4,
        "diameter": 3,
        "clustroid-cut": 0,
        "clustroid-height": 2,
    },
    "jaccard": {
        "distances": 4 * 2 / 10,  # a similarity of 0.5 equals its distance
        "average": 4 * 3 / 4,
        "average-cut": 2,
    },
}


def run_nbgrader(directory, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    # nbgrader finds alembic, and the kernel's python, on PATH.
    environment = os.environ | {
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    }
    result = subprocess.run(
        command, cwd=directory, env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr


def fill_answers(notebook, answers):
    """Return a copy of `notebook` whose answer cells assign `answers`."""
    notebook = nbformat.from_dict(notebook)
    for cell in notebook.cells:
        if cell.metadata.nbgrader.solution:
            name = cell.source.split()[0]
            cell.source = f"{name} = {answers[name]!r}"
    return notebook


@pytest.fixture(scope="module", params=PARTIAL_MARKS)
def course(request, tmp_path_factory):
    """One assignment, generated and autograded."""
    name = request.param
    directory = tmp_path_factory.mktemp(name)
    shutil.copy(COURSE_DIRECTORY / "nbgrader_config.py", directory)
    shutil.copytree(COURSE_DIRECTORY / "source" / name, directory / "source" / name)
    run_nbgrader(directory, "generate_assignment", name)
    source, release = (
        nbformat.read(directory / stage / name / f"{name}.ipynb", as_version=4)
        for stage in ("source", "release")
    )
    constants = {"display": print}
    exec(release.cells[1].source, constants)
    solve = getattr(submissions, f"solve_{name.replace('-', '_')}")
    right, changes = solve(SimpleNamespace(**constants))
    notebooks = {
        "model": source,
        "right": fill_answers(release, right),
        "partial": fill_answers(release, right | changes),
        "empty": release,
    }
    for student, notebook in notebooks.items():
        (directory / "submitted" / student / name).mkdir(parents=True)
        nbformat.write(notebook, directory / "submitted" / student / name / f"{name}.ipynb")
    run_nbgrader(directory, "autograde", name)
    with Gradebook(f"sqlite:///{directory / 'gradebook.db'}", "hctrace") as gradebook:
        marks = {
            student: {
                grade.name: grade.score
                for grade in gradebook.find_submission_notebook(name, name, student).grades
            }
            for student in notebooks
        }
    return SimpleNamespace(name=name, directory=directory, release=release, marks=marks)


def list_outputs(course, student):
    path = course.directory / "autograded" / student / course.name / f"{course.name}.ipynb"
    cells = nbformat.read(path, as_version=4).cells
    return [output for cell in cells for output in cell.get("outputs", [])]


def test_every_assignment_is_checked():
    assert {path.name for path in (COURSE_DIRECTORY / "source").glob("[!.]*")} == set(PARTIAL_MARKS)


@pytest.mark.parametrize("student", ["right", "model"])
def test_a_right_submission_gets_full_marks(course, student):
    parts = [cell.metadata.nbgrader for cell in course.release.cells]
    assert course.marks[student] == {part.grade_id: part.points for part in parts if part.grade}
    assert sum(course.marks[student].values()) == 10


def test_a_partly_right_submission_gets_the_marks_of_the_rule(course):
    assert course.marks["partial"] == pytest.approx(PARTIAL_MARKS[course.name])


def test_an_empty_submission_gets_no_marks(course):
    assert course.marks["empty"] == dict.fromkeys(PARTIAL_MARKS[course.name], 0)


@pytest.mark.parametrize("student", ["model", "right", "partial", "empty"])
def test_no_mark_comes_from_an_exception(course, student):
    outputs = list_outputs(course, student)
    assert [output.evalue for output in outputs if output.output_type == "error"] == []


@pytest.mark.parametrize("student", ["right", "partial", "empty"])
def test_only_an_unreadable_answer_is_flagged_for_review(course, student):
    is_flagged = any(
        "Not understood: " in item.get("text", "") for item in list_outputs(course, student)
    )
    assert is_flagged == ((course.name, student) == ("jaccard", "partial"))


def test_the_students_copy_has_no_solution_test_or_output(course):
    for cell in course.release.cells:
        assert not cell.get("outputs")
        for text in ("agglomerate", "practice.check", "expected", "###"):
            assert text not in cell.source
