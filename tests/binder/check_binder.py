"""The environment that binder/postBuild created, started by binder/start. .ci/run calls this."""

import json
import secrets
import subprocess
import time
from contextlib import closing, suppress

import nbformat
from jupyter_client.session import Session
from playwright.sync_api import expect
from websocket import create_connection

from tests.support.jupyterlab import (
    TIMEOUT_SECONDS,
    Lab,
    Server,
    find_free_port,
    is_responding,
    start_server,
)
from tests.support.paths import ROOT

START = str(ROOT / "binder" / "start")
HUB_CONFIGURATION = """
from jupyterhub.proxy import Proxy

class DirectProxy(Proxy):
    "The test connects to the hub and to the user's server at their own ports."
    should_start = False
    async def add_route(self, routespec, target, data): pass
    async def delete_route(self, routespec): pass
    async def get_all_routes(self): return {{}}

c.JupyterHub.proxy_class = DirectProxy
c.JupyterHub.ip = "127.0.0.1"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{hub_port}"
c.JupyterHub.authenticator_class = "null"
c.JupyterHub.spawner_class = "simple"
c.JupyterHub.api_tokens = {{"{token}": "student"}}
c.Authenticator.allowed_users = {{"student"}}
c.Spawner.cmd = ["{start}", "jupyterhub-singleuser", "--allow-root"]
c.Spawner.port = {user_port}
c.Spawner.http_timeout = {timeout}
c.Spawner.env_keep = ["PATH", "CONDA_DIR"]
c.SimpleLocalProcessSpawner.home_dir_template = "{home}"
"""


def run_in_new_kernel(server, code):
    """Return the content of the first output or error of `code`."""
    kernel = server.call_api("kernels", "POST")["id"]
    url = f"{server.url.replace('http', 'ws')}/api/kernels/{kernel}/channels"
    request = Session().msg("execute_request", {"code": code, "silent": False})
    header = {"Authorization": f"token {server.token}"}
    with closing(create_connection(url, TIMEOUT_SECONDS, header=header)) as connection:
        connection.send(json.dumps(request | {"channel": "shell"}, default=str))
        while (message := json.loads(connection.recv()))["msg_type"] not in ("stream", "error"):
            pass
    return message["content"]


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError):
            if condition():
                return
        time.sleep(0.2)
    raise TimeoutError(f"No response in {TIMEOUT_SECONDS} s")


def test_work_is_downloaded_and_restored_after_the_server_has_stopped(chromium, monkeypatch):
    monkeypatch.setenv("BINDER_REPO_URL", "course")  # Binder sets this, the key of the storage
    with start_server([START, "jupyter-lab"]) as server:
        lab = Lab(server, chromium).create_notebook(["answer = None"])
        editor = lab.page.locator(".jp-CodeCell .cm-content")
        editor.fill("answer = 8.667")
        lab.page.get_by_title("Save to browser storage").click()
        lab.page.get_by_role("button", name="OK").click()
        editor.fill("answer = None")
        lab.page.get_by_title("Restore from browser storage").click()
        lab.page.get_by_role("button", name="OK").click()
        expect(editor).to_have_text("answer = 8.667")
        editor.fill("answer = 8.25")
    # JupyterLab may now report the lost connection in a dialog that covers the toolbar.
    with lab.page.expect_download() as download:
        lab.page.get_by_title("Download visible").dispatch_event("click")
    assert nbformat.read(download.value.path(), 4).cells[0].source == "answer = 8.25"


def test_a_kernel_under_jupyterhub_imports_hctrace(tmp_path):
    hub_port = find_free_port()
    user_port = find_free_port()
    token = secrets.token_hex(16)
    configuration = HUB_CONFIGURATION.format(
        hub_port=hub_port,
        user_port=user_port,
        token=token,
        start=START,
        home=tmp_path,
        timeout=TIMEOUT_SECONDS,
    )
    (tmp_path / "jupyterhub_config.py").write_text(configuration)
    hub = Server(f"http://127.0.0.1:{hub_port}/hub", token, tmp_path)
    server = Server(f"http://127.0.0.1:{user_port}/user/student", token, tmp_path)
    with subprocess.Popen([START, "jupyterhub"], cwd=tmp_path) as process:
        try:
            wait_until(lambda: hub.call_api("user"))
            hub.call_api("users/student/server", "POST")
            wait_until(lambda: is_responding(server))
            code = "import hctrace; print(hctrace.agglomerate([0, 1, 4], 'single').heights)"
            assert run_in_new_kernel(server, code)["text"].strip() == "[1. 3.]"
        finally:
            process.terminate()
