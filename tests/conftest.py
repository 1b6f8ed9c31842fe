"""Fixtures for the tests that need Chromium or LaTeX."""

import os
import shutil
import subprocess
from contextlib import closing, nullcontext

import pytest

from tests.support.jupyterlab import (
    CHROMIUM_PATH,
    Lab,
    create_page,
    hide_event_loop,
    open_browser,
    start_server,
)


def require_program(path, name):
    """Skip the test if the program is missing, or fail it where CI requires every program."""
    if not path:
        stop_test = pytest.fail if os.environ.get("HCTRACE_REQUIRE_TOOLS") == "1" else pytest.skip
        stop_test(f"{name} is not on PATH")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in getattr(item, "fixturenames", ()):
            item.add_marker("browser")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with nullcontext() if item.get_closest_marker("browser") else hide_event_loop():
        return (yield)


@pytest.fixture(scope="session")
def jupyter_server():
    require_program(CHROMIUM_PATH, "chromium")
    with start_server() as server:
        yield server


@pytest.fixture(scope="session")
def chromium():
    require_program(CHROMIUM_PATH, "chromium")
    with open_browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def shared_lab(jupyter_server, chromium):
    return Lab(jupyter_server, chromium)


@pytest.fixture
def lab(shared_lab):
    """JupyterLab in a browser: see `Lab`."""
    yield shared_lab
    shared_lab.reset()


@pytest.fixture
def browser_page(chromium):
    """A plain page, for HTML that must work with no server."""
    with closing(create_page(chromium)) as page:
        yield page


@pytest.fixture
def soffice():
    """The path of LibreOffice."""
    path = shutil.which("soffice")
    require_program(path, "soffice")
    return path


@pytest.fixture
def pdflatex(tmp_path_factory):
    """A function that compiles a LaTeX document and returns the path of the PDF."""
    require_program(shutil.which("pdflatex"), "pdflatex")

    def compile_document(text):
        directory = tmp_path_factory.mktemp("latex")
        (directory / "document.tex").write_text(text, "utf-8")
        options = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
        command = ["pdflatex", *options, "document.tex"]
        result = subprocess.run(
            command, cwd=directory, capture_output=True, timeout=120, check=False
        )
        assert result.returncode == 0, result.stdout.decode(errors="replace")[-2000:]
        return directory / "document.pdf"

    return compile_document
