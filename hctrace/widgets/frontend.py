"""The link to the browser: the script that a widget sends, and the requests that it answers."""

import json
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import ipywidgets

from hctrace.widgets.panel import Panel

STATIC_DIRECTORY = Path(__file__).parent / "static"
IMPORT_PATTERN = re.compile(r' from "\./(\w+\.js)";')


@cache
def link_modules(entry_name: str) -> str:
    """Return one script whose default export, `widget`, is that of the module `entry_name`."""
    sources: dict[str, str] = {}

    def add_module(name: str) -> None:
        source = (STATIC_DIRECTORY / name).read_text("utf-8")
        for imported_name in IMPORT_PATTERN.findall(source):
            if imported_name not in sources:
                add_module(imported_name)
        sources[name] = source

    add_module(entry_name)
    literal = format_script_json(sources)
    loader = (STATIC_DIRECTORY / "loader.js").read_text("utf-8")
    return f"{loader}const widget = loadWidget({literal});\nexport default widget;\n"


def format_script_json(value: object) -> str:
    """Return `value` as a JavaScript literal that is safe inside a <script> element."""
    literal = json.dumps(value, separators=(",", ":"))
    # Without these two escapes, a label could end the script element or comment out its end.
    return literal.replace("</", r"<\/").replace("<!", r"<\u0021")


def serve_requests(
    widget: ipywidgets.Widget, handler: Callable[[str, Any], object], panel: Panel
) -> None:
    """Answer each request of requests.js with `handler(type, value)`.

    The value of a request that has a buffer is that buffer. `panel` shows any exception.
    """

    def send_reply(_widget: object, request: dict[str, Any], buffers: list[bytes]) -> None:
        result = None
        try:
            result = handler(request["type"], buffers[0] if buffers else request.get("value"))
        finally:  # the browser waits for every reply
            widget.send({"id": request["id"], "result": result})

    widget.on_msg(panel.guard_callback(send_reply))
