"""run.py, in a project that has nothing to download."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.paths import ROOT

# A stub of JupyterLab and pytest, which prints its environment and arguments.
ECHO_SCRIPT = (
    "import json, sys; print(json.dumps([sys.prefix, *sys.argv])); sys.exit('--fail' in sys.argv)"
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("my course")
    shutil.copy(ROOT / "run.py", directory)
    (directory / "pyproject.toml").write_text('[dependency-groups]\ntest = ["pip"]\n')
    (directory / "requirements.txt").write_text("--no-index\n")
    for name in ("jupyterlab.py", "pytest.py"):
        (directory / name).write_text(ECHO_SCRIPT)
    (directory / "hctrace/cli").mkdir(parents=True)
    (directory / "hctrace/__init__.py").touch()
    (directory / "hctrace/cli/course.py").write_text("def trust_lessons(): print('Trusted')")
    return directory


def run_python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


def parse_launch(result):
    prefix, program, *arguments = json.loads(result.stdout.splitlines()[-1])
    return Path(prefix), Path(program).stem, arguments


def test_it_opens_lesson_0_from_the_venv_and_passes_arguments_on(project):
    result = run_python(project / "run.py", "--port", "9999")
    prefix, program, (lesson, *rest) = parse_launch(result)
    assert prefix.samefile(project / ".venv")
    assert (program, rest) == ("jupyterlab", ["--port", "9999"])
    assert lesson.endswith("/lab/tree/notebooks/00-start-here.ipynb")
    assert "Trusted" in result.stdout
    assert "test tools" not in result.stdout


def test_test_runs_strict_nbval_and_reports_failure(project):
    result = run_python(project / "run.py", "test", "--fail")
    _, program, arguments = parse_launch(result)
    assert "Installing the test tools" in result.stdout
    assert (program, result.returncode) == ("pytest", 1)
    assert "--nbval" in arguments


def test_it_installs_again_only_after_a_change_or_an_unfinished_install(project):
    def try_install(requirements):
        (project / "requirements.txt").write_text(requirements)
        result = run_python(project / "run.py")
        return "Installing the course" in result.stdout, result.returncode

    assert try_install("--no-index\n# changed\n") == (True, 0)
    assert try_install("--no-index\n# changed\n") == (False, 0)
    assert try_install("--no-index\n./no-such-directory\n") == (True, 1)
    assert try_install("--no-index\n# changed\n") == (True, 0)


def test_an_old_python_gets_a_plain_message(project):
    source = (ROOT / "run.py").read_text("utf-8")
    ast.parse(source, feature_version=(3, 4))
    result = run_python("-c", f"import sys; sys.version_info = (3, 14)\n{source}")
    assert result.returncode == 1
    assert result.stderr.startswith("The course needs Python 3.15 or newer")


def test_a_venv_of_an_older_python_is_rebuilt_with_a_message(project):
    run_python(project / "run.py")
    (site_packages,) = project.glob(".venv/**/site-packages")
    (site_packages / "older.pth").write_text("import sys; sys.version_info = (3, 11)\n")
    result = run_python(project / "run.py")
    assert "Rebuilding .venv: it was made by an older Python" in result.stdout
    assert parse_launch(result)[1] == "jupyterlab"
    assert "Rebuilding" not in run_python(project / "run.py").stdout
