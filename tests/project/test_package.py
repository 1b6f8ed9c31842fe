"""The package as a dependency: its imports, declared requirements, types and docstrings."""

import ast
import importlib
import inspect
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import hctrace
from tests.support.paths import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
DEPENDENCIES = [Requirement(line) for line in PROJECT["dependencies"]]
PUBLIC_MODULES = [
    "",
    ".datasets",
    ".plots",
    ".practice",
    ".practice.homework",
    ".quality",
    ".widgets",
]


def run_python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def list_new_libraries(statement):
    script = (
        f"import sys, numpy; old = {{*sys.modules}}; {statement}; print(*{{*sys.modules}} - old)"
    )
    modules = run_python("-c", script).stdout.split()
    return {name.partition(".")[0] for name in modules} & packages_distributions().keys()


def list_public_callables():
    for suffix in PUBLIC_MODULES:
        module = importlib.import_module("hctrace" + suffix)
        for name in module.__all__:
            if callable(value := getattr(module, name)):
                yield pytest.param(value, id=f"{module.__name__}.{name}")


def test_importing_hctrace_loads_no_library_but_numpy():
    assert list_new_libraries("import hctrace, tqdm") - {"hctrace", "numpy"} == {"tqdm"}


def test_the_player_loads_no_plotting_or_analysis_library():
    libraries = list_new_libraries(
        "import hctrace; hctrace.play(hctrace.agglomerate([0, 1, 4], 'ward'))"
    )
    assert libraries & {"ipywidgets", "matplotlib", "pandas", "sklearn"} == {"ipywidgets"}


def test_plots_do_not_change_matplotlibs_backend():
    script = "import matplotlib as m; m.use('pdf'); import hctrace.plots; print(m.get_backend())"
    assert run_python("-c", script).stdout.strip() == "pdf"


def test_the_declared_dependencies_are_exactly_those_imported_or_launched():
    modules = set()
    for path in (ROOT / "hctrace").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module)
    libraries = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names - {"hctrace"}
    distributions = packages_distributions()
    imported = {canonicalize_name(distributions[name][0]) for name in libraries}
    assert {dependency.name for dependency in DEPENDENCIES} == imported | {"jupyterlab", "pygments"}


def test_every_direct_and_indirect_dependency_is_locked_within_its_range():
    text = (ROOT / "requirements.txt").read_text("utf-8")
    pins = dict(re.findall(r"^([\w-]+)==(\S+)", text, re.MULTILINE))
    assert "://" not in text
    assert {"appnope", "pywinpty", "nbval"} <= pins.keys()  # macOS and Windows are covered
    pending, visited = list(DEPENDENCIES), set()
    for requirement in pending:
        name = canonicalize_name(requirement.name)
        assert pins[name] in requirement.specifier
        if name not in visited:
            visited.add(name)
            indirect = map(Requirement, requires(name) or ())
            pending += [item for item in indirect if not item.marker or item.marker.evaluate()]


def test_a_traceback_shows_the_source_line_without_escape_codes(tmp_path):
    command = [sys.executable, "-m", "IPython", f"--ipython-dir={tmp_path}", "--colors=neutral"]
    result = subprocess.run(
        [*command, "-c", "count = 5\npair = [B, 5]"], capture_output=True, text=True, check=False
    )
    visible_text = re.sub(r"\x1b\[[\d;]*m", "", result.stdout)
    assert "----> 2 pair = [B, 5]" in visible_text
    assert "^[" not in visible_text


def test_mypy_knows_the_public_names_and_their_types(tmp_path):
    program = """
import hctrace
trace = hctrace.agglomerate([0, 1, 4], "single")
reveal_type(trace.steps[0])
reveal_type(hctrace.play(trace))
hctrace.agglomerat
"""
    (tmp_path / "program.py").write_text(program)
    output = run_python("-m", "mypy", "--follow-imports=silent", tmp_path / "program.py").stdout
    assert 'Revealed type is "hctrace.trace.Merge"' in output
    assert 'Revealed type is "hctrace.widgets.player.Player"' in output
    assert 'Module has no attribute "agglomerat"' in output


@pytest.mark.parametrize("function", list(list_public_callables()))
def test_a_public_docstring_names_each_parameter_and_has_an_example(function):
    docstring = inspect.getdoc(function)
    definitions = [line.partition(" : ")[0] for line in docstring.splitlines() if line[:1].strip()]
    documented = {name.strip("* ") for line in definitions for name in line.split(",")}
    assert inspect.signature(function).parameters.keys() - documented == set()
    assert "Examples\n--------\n" in docstring


def test_an_overridden_method_shows_the_full_docstring():
    assert "number : int" in inspect.getdoc(hctrace.agglomerate([0, 1], "single").step)
