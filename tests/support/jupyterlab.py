"""Real JupyterLab in real Chromium, for tests, benchmarks and screenshots.

with open_lab() as lab:
    lab.create_notebook(["import hctrace", "1 + 1"]).run_all_cells()
    lab.save_screenshot(1, "sum.png")
"""

import asyncio
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.request import ProxyHandler, Request, build_opener

import nbformat
from playwright.sync_api import Browser, Locator, Page, ViewportSize, expect, sync_playwright

CHROMIUM_PATH = shutil.which("chromium") or shutil.which("chromium-browser")
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
VIEWPORT: ViewportSize = {"width": 1280, "height": 900}
TIMEOUT_SECONDS = 180  # long enough for a heavily loaded machine
LAB_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
    "notebook-extension/tracker": {"windowingMode": "none", "scrollPastEnd": False},
}
NOTEBOOK_PANEL = "jupyterapp.shell.currentWidget"
EXECUTE_SCRIPT = """async code => {
    const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
    const request = kernel.requestExecute({code, store_history: false});
    let text = "";
    request.onIOPub = ({content}) => {
        text += content.text ?? (content.execution_count !== undefined
            && content.data?.["text/plain"] || "");
    };
    const {content} = await request.done;
    if (content.status !== "ok") throw new Error(`${content.ename}: ${content.evalue}`);
    return text;
}"""
# Disposing of a document, unlike closing it, does not ask whether to save it.
CLOSE_DOCUMENTS_SCRIPT = """() => {
    for (const widget of [...window.jupyterapp?.shell.widgets("main") ?? []]) widget.dispose();
}"""
OPEN_DOCUMENT_SCRIPT = """async path => {
    const panel = await jupyterapp.commands.execute("docmanager:open", {path});
    await panel.revealed;
    jupyterapp.shell.activateById(panel.id);
}"""
WAIT_FOR_LAYOUT_SCRIPT = """async () => {
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
}"""


@dataclass(frozen=True)
class Server:
    """A running Jupyter server and the temporary directory that holds its settings and files."""

    url: str
    token: str
    root_directory: Path

    def _send_request(self, path: str, method: str = "GET") -> Any:
        headers = {"Authorization": f"token {self.token}"}
        request = Request(f"{self.url}/{path}", headers=headers, method=method)
        return build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT_SECONDS)

    def call_api(self, path: str, method: str = "GET") -> Any:
        """Call the REST endpoint /api/`path` and return its decoded response."""
        with self._send_request(f"api/{path}", method) as response:
            return json.loads(response.read() or "null")

    def get_default_path(self) -> str:
        """Return the path to which the server redirects its root URL."""
        with self._send_request("") as response:
            return str(response.url).removeprefix(self.url).rstrip("?")


def find_free_port() -> int:
    """Return a loopback port that is not in use."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def start_server(command: Sequence[str] = (sys.executable, "-m", "jupyterlab")) -> Iterator[Server]:
    """Run a command that starts JupyterLab, on loopback and with isolated settings."""
    port = find_free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        root_directory = Path(temporary_directory)
        server = Server(f"http://127.0.0.1:{port}", secrets.token_hex(16), root_directory)
        (root_directory / "files").mkdir()
        variables = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
        variables += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
        environment = os.environ | {name: str(root_directory / name) for name in variables}
        options = [
            "--no-browser",
            "--allow-root",
            "--expose-app-in-browser",
            "--ip=127.0.0.1",
            f"--port={port}",
            "--ServerApp.port_retries=0",
            f"--IdentityProvider.token={server.token}",
            "--LabApp.extension_manager=readonly",
        ]
        log_path = root_directory / "server.log"
        with log_path.open("wb") as log_file:
            process = subprocess.Popen(
                [*command, *options],
                cwd=root_directory / "files",
                env=environment,
                stdout=log_file,
                stderr=log_file,
            )
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while not is_responding(server):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"JupyterLab did not start:\n{log_path.read_text('utf-8')}")
                time.sleep(0.1)
            yield server
        finally:
            # Unlike a signal, the request reaches a server that is a child process of `command`.
            with suppress(OSError):
                server.call_api("shutdown", "POST")
            with suppress(subprocess.TimeoutExpired):
                process.wait(20)
            process.kill()


def is_responding(server: Server) -> bool:
    """Return whether the server answers a status request."""
    with suppress(OSError):
        return bool(server.call_api("status"))
    return False


@contextmanager
def open_browser() -> Iterator[Browser]:
    """Start the Chromium that is on PATH, headless."""
    with sync_playwright() as playwright:
        event_loop = asyncio.get_running_loop()
        try:
            yield playwright.chromium.launch(executable_path=CHROMIUM_PATH, args=CHROMIUM_FLAGS)
        finally:
            asyncio._set_running_loop(event_loop)  # in case this runs inside hide_event_loop


@contextmanager
def hide_event_loop() -> Iterator[None]:
    """Let a kernel client run an event loop, while Playwright's is suspended in this thread."""
    event_loop = asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        asyncio._set_running_loop(event_loop)


def create_page(browser: Browser) -> Page:
    """Create a page with a 1280 x 900 viewport."""
    page = browser.new_page(viewport=VIEWPORT)
    page.set_default_timeout(45_000)
    expect.set_options(timeout=20_000)
    return page


class Lab:
    """One notebook at a time, open in JupyterLab. `page` is Playwright's page.

    Loading JupyterLab takes seconds, so each notebook opens in the page that is already loaded.
    """

    def __init__(self, server: Server, browser: Browser) -> None:
        self.server = server
        self.page = create_page(browser)
        self._create_directory()
        for plugin, values in LAB_SETTINGS.items():
            self._save_settings(plugin, values)
        self._save_settings("apputils-extension/themes", {"theme": "JupyterLab Light"})

    def _create_directory(self) -> None:
        """Create the working directory of the next kernel."""
        parent = self.server.root_directory / "files"
        self.directory = Path(tempfile.mkdtemp(prefix="nb", dir=parent))

    def _save_settings(self, plugin: str, values: Any) -> None:
        directory = self.server.root_directory / "JUPYTERLAB_SETTINGS_DIR" / "@jupyterlab"
        file = directory / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values), "utf-8")

    def open_notebook(self, path: str | Path) -> Self:
        """Open a copy of a notebook file, without signing or running it."""
        return self._load_notebook(nbformat.read(path, as_version=4), Path(path).name)

    def create_notebook(self, sources: Sequence[str]) -> Self:
        """Open a new notebook with these code cells."""
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        return self._load_notebook(notebook, "scratch.ipynb")

    def _load_notebook(self, notebook: nbformat.NotebookNode, name: str) -> Self:
        self.stop_kernel()
        self.sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        self.notebook_path = self.directory / name
        nbformat.write(notebook, self.notebook_path)
        if not self.page.evaluate("Boolean(window.jupyterapp)"):
            return self.reload_notebook()
        self.page.evaluate(OPEN_DOCUMENT_SCRIPT, f"{self.directory.name}/{name}")
        return self._wait_for_kernel()

    def reload_notebook(self) -> Self:
        """Load the notebook's file in a fresh page. A kernel that is running is reused."""
        path = f"{self.directory.name}/{self.notebook_path.name}"
        # A new workspace, so that JupyterLab does not restore the previous tabs.
        url_path = f"lab/workspaces/{secrets.token_hex(4)}/tree/{path}"
        self.page.goto(f"{self.server.url}/{url_path}?token={self.server.token}")
        return self._wait_for_kernel()

    def restart_kernel(self) -> Self:
        """Restart the kernel, and leave the outputs on the page."""
        self.page.evaluate(f"{NOTEBOOK_PANEL}.sessionContext.restartKernel()")
        return self._wait_for_kernel()

    def _wait_for_kernel(self) -> Self:
        self.page.wait_for_function(
            f"window.{NOTEBOOK_PANEL.replace('.', '?.')}?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        self.page.evaluate("jupyterapp.shell.collapseLeft()")
        return self

    def run_all_cells(self) -> Self:
        """Run every cell and wait until the widgets are drawn. A failing cell is an error."""
        return self._run_cells("notebook:run-all-cells")

    def run_cell(self, cell: int | str) -> Self:
        """Run one code cell, given as for `get_output`."""
        self.get_output(cell).evaluate(
            f"""node => {{
                const notebook = {NOTEBOOK_PANEL}.content;
                notebook.activeCellIndex = notebook.widgets.findIndex(c => c.node.contains(node));
            }}"""
        )
        return self._run_cells("notebook:run-cell")

    def _run_cells(self, command: str) -> Self:
        self.page.evaluate(
            f"window.finished = false; void jupyterapp.commands.execute('{command}')"
            ".finally(() => window.finished = true)"
        )
        self.page.wait_for_function("window.finished", timeout=TIMEOUT_SECONDS * 1000)
        self.page.get_by_text("Loading widget...").first.wait_for(state="detached")
        errors = self.page.evaluate(
            f"{NOTEBOOK_PANEL}.model.toJSON().cells.flatMap(cell => cell.outputs ?? [])"
            ".filter(output => output.ename).map(error => `${error.ename}: ${error.evalue}`)"
        )
        if errors:
            raise RuntimeError(f"A cell failed: {errors[0]}")
        return self

    def save_notebook(self) -> Self:
        """Save the notebook to `notebook_path`."""
        self.page.evaluate(f"{NOTEBOOK_PANEL}.context.save()")
        return self

    def set_viewport(self, width: int, height: int, *, file_browser: bool = False) -> Self:
        """Resize the window, and open or close the file browser."""
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.evaluate(f"jupyterapp.shell.{'expand' if file_browser else 'collapse'}Left()")
        self.page.evaluate(WAIT_FOR_LAYOUT_SCRIPT)
        return self

    def has_horizontal_overflow(self, cell: int | str = -1) -> bool:
        """Return whether the output of a code cell scrolls horizontally."""
        outputs = self.get_output(cell).locator(".jp-OutputArea-output")
        script = "nodes => nodes.some(node => node.scrollWidth > node.clientWidth + 1)"
        return bool(outputs.evaluate_all(script))

    def get_output(self, cell: int | str = -1) -> Locator:
        """Locate the output of a code cell, given its index or a substring of its source."""
        if isinstance(cell, str):
            matches = [index for index, source in enumerate(self.sources) if cell in source]
            if not matches:
                raise LookupError(f"No code cell contains {cell!r}.")
            cell = matches[0]
        outputs = self.page.locator(".jp-CodeCell .jp-Cell-outputArea")
        return outputs.nth(range(len(self.sources))[cell])

    def run_code(self, code: str) -> str:
        """Run more code in the notebook's kernel; return what it prints and its last value."""
        return str(self.page.evaluate(EXECUTE_SCRIPT, code)).strip()

    def set_theme(self, name: str) -> Self:
        """Switch to the "light" or the "dark" theme."""
        theme = f"JupyterLab {name.title()}"
        self.page.evaluate(
            "theme => jupyterapp.commands.execute('apputils:change-theme', {theme})", theme
        )
        self.page.locator(f'body[data-jp-theme-name="{theme}"]').wait_for(state="attached")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        return self

    def save_screenshot(self, cell: int | str, path: str | Path) -> Path:
        """Save a screenshot of one output, at its full height."""
        output, viewport = self.get_output(cell), self.page.viewport_size
        assert viewport is not None
        height = output.evaluate("node => node.offsetHeight") + 250  # room for menus and toolbars
        self.page.set_viewport_size(viewport | {"height": max(viewport["height"], height)})
        output.screenshot(path=path)
        self.page.set_viewport_size(viewport)
        return Path(path)

    def save_notebook_screenshots(self, prefix: str | Path) -> list[Path]:
        """Save the whole notebook, a screen at a time, as PREFIX-01.png, PREFIX-02.png, ..."""
        scroller = self.page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer")
        scroll_height, client_height = scroller.evaluate(
            "node => [node.scrollHeight, node.clientHeight]"
        )
        paths = []
        for number, top in enumerate(range(0, max(scroll_height - 40, 1), client_height - 40), 1):
            scroller.evaluate("(node, top) => node.scrollTop = top", top)
            paths.append(Path(f"{prefix}-{number:02}.png"))
            scroller.screenshot(path=paths[-1])
        return paths

    def stop_kernel(self) -> None:
        """Close the notebook without saving, and shut down its kernel."""
        self.page.evaluate(CLOSE_DOCUMENTS_SCRIPT)
        for session in self.server.call_api("sessions"):
            if session["path"].startswith(self.directory.name):
                self.server.call_api(f"sessions/{session['id']}", "DELETE")
        self.page.evaluate("window.jupyterapp?.serviceManager.sessions.refreshRunning()")

    def reset(self) -> None:
        """Undo what a test changed, so that the next test can use the loaded page."""
        self.page.mouse.up()
        self.page.unroute_all()
        self.page.evaluate("document.fullscreenElement && document.exitFullscreen()")
        self.stop_kernel()
        self.page.set_viewport_size(VIEWPORT)
        self._create_directory()
        if self.page.locator('.jp-Dialog, .lm-Menu, [data-jp-theme-light="false"]').count():
            self.page.goto("about:blank")
            self._save_settings("apputils-extension/themes", {"theme": "JupyterLab Light"})

    def close(self) -> None:
        """Shut down the kernel and close the page."""
        self.stop_kernel()
        self.page.close()


@contextmanager
def open_lab() -> Iterator[Lab]:
    """Start a server and a browser for a script, and stop both afterwards."""
    with start_server() as server, open_browser() as browser:
        yield Lab(server, browser)
