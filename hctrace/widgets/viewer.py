"""The anywidget that draws a scene, and the panels that own one."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from hctrace.errors import InputError
from hctrace.files import FilePath, validate_output_file, write_file
from hctrace.formatting.html import wrap_html_page
from hctrace.formatting.names import format_names
from hctrace.formatting.templating import render_template
from hctrace.formatting.triangles import MAX_FULL_TABLE_SIZE
from hctrace.layout.leaf_order import compute_leaf_order
from hctrace.progress import track_progress
from hctrace.trace import Trace, validate_trace
from hctrace.validation import validate_integer
from hctrace.widgets.frontend import (
    STATIC_DIRECTORY,
    format_script_json,
    link_modules,
    serve_requests,
)
from hctrace.widgets.panel import Panel
from hctrace.widgets.scene import Json, Picture
from hctrace.widgets.snapshot import render_picture

STYLE = (STATIC_DIRECTORY / "viewer.css").read_text("utf-8")
PAGE_STYLE = ":root { color-scheme: light dark; background: Canvas; } body { margin: 0 8px; }\n"
# A saved page has no kernel, and a Map is all of the model that it needs.
PAGE_SCRIPT = """
const model = Object.assign(new Map(Object.entries(STATE)), { on() {}, save_changes() {} });
widget.render({ model, el: document.querySelector("main") });
"""
MAX_SAVED_OBJECT_COUNT = 500


def build_scene(kind: str, name: str, pictures: list[Json], **variables: object) -> Json:
    """Return a scene of `kind` with accessible name `name`. `variables` go to the template."""
    n = len(pictures[0]["points"])
    variables |= {"kind": kind, "n": n, "is_small": n <= MAX_FULL_TABLE_SIZE}
    markup = render_template("viewer.html", "hctrace.widgets", **variables)
    return {"kind": kind, "name": name, "markup": markup, "pictures": pictures}


class Viewer(anywidget.AnyWidget):
    """Draws `scene` at `step`, with the controls of the JavaScript module `module_name`."""

    _css = STYLE
    # As text, a scene skips the recursive checks that ipywidgets and the kernel apply to a dict.
    scene = traitlets.Dict().tag(sync=True, to_json=lambda scene, _: json.dumps(scene))
    step = traitlets.Int().tag(sync=True)
    line_height = traitlets.Float(None, allow_none=True).tag(sync=True)
    highlighted_rows = traitlets.List[int]().tag(sync=True)
    leaf_orders = traitlets.List[list[int]]().tag(sync=True)  # one per picture whose links flip
    picture: Picture | None = None

    def __init__(self, module_name: str = "viewer.js") -> None:
        super().__init__(_esm=link_modules(module_name))

    def show_tree(self, trace: Trace, step: int) -> None:
        """Show only the tree after `step` steps, with no names on leaves that have not merged."""
        with self.hold_sync():
            if self.picture is None or self.picture.trace is not trace:
                self.picture = Picture(trace)
                self.scene = build_scene(
                    "tree", "Tree", [self.picture.serialize(has_growing_axis=True)]
                )
            self.step = step

    def render_snapshot(self, alt: str) -> str:
        """Return the current picture as an <img> with alternative text `alt`."""
        assert self.picture is not None
        is_whole = self.scene["pictures"][0]["isWhole"]
        line_height = self.line_height
        if line_height is None and "lineHeights" in self.scene:
            line_height = self.scene["lineHeights"][self.step]
        return render_picture(self.picture, self.step, alt, is_whole, line_height)


class ViewerPanel(Panel):
    """A viewer whose title, tables and arithmetic `build_detail` supplies for each step."""

    module_name: str
    trace: Any
    highlight = traitlets.Any(())

    def __init__(self) -> None:
        super().__init__()
        self.viewer = Viewer(self.module_name)
        serve_requests(self.viewer, self.handle_request, self)
        self.viewer.observe(self._read_highlight, "highlighted_rows")
        self.set_children(self.viewer)

    def build_detail(self, step: int) -> Json:
        """Return the `title`, `html` and `readout` of `step`."""
        raise NotImplementedError

    def show_scene(self, scene: Json, steps: Iterable[int]) -> None:
        """Send `scene` to the browser, with the details of `steps`."""
        self.viewer.scene = scene | {"details": {str(i): self.build_detail(i) for i in steps}}

    def handle_request(self, request_type: str, value: object) -> object:
        """Return the result of a request from the browser."""
        return self.build_detail(validate_integer(value, 0, self.trace.tree.n - 1, "step"))

    def build_offline_scene(self) -> Json:
        """Return the scene with everything that a live viewer would request."""
        steps = track_progress(range(self.trace.tree.n), "Writing the steps")
        return self.viewer.scene | {"details": {step: self.build_detail(step) for step in steps}}

    def to_html(self) -> str:
        """Return the widget as one interactive web page that needs no kernel and no network.

        Raises
        ------
        InputError
            If there are more than 500 objects.

        Examples
        --------
        >>> hctrace.play(hctrace.agglomerate([0, 1, 5], "single")).to_html()[:15]
        '<!DOCTYPE html>'
        """
        if self.trace.tree.n > MAX_SAVED_OBJECT_COUNT:
            raise InputError(
                f"A saved page holds up to {MAX_SAVED_OBJECT_COUNT} objects, got "
                f"{self.trace.tree.n:,}. Cluster a sample, or save a figure from hctrace.plots."
            )
        state = self.viewer.get_state(["step", "line_height", "highlighted_rows", "leaf_orders"])
        state["scene"] = json.dumps(self.build_offline_scene(), separators=(",", ":"))
        script = link_modules(self.module_name) + PAGE_SCRIPT.replace(
            "STATE", format_script_json(state)
        )
        body = f'<main class="hctrace-page"></main><script type="module">{script}</script>'
        return wrap_html_page(body, self.viewer.scene["name"], PAGE_STYLE + STYLE)

    def save(self, path: FilePath, *, overwrite: bool = False) -> Path:
        """Write the widget to a file, and return its path.

        Parameters
        ----------
        path : str or Path
            Ends in ".html", for the page of `to_html`. A player also writes ".gif" (an
            animation) and ".pdf" (one page a step). Up to 500 objects.
        overwrite : bool
            Whether to replace an existing file.

        Examples
        --------
        >>> hctrace.play(hctrace.agglomerate([0, 1, 5], "single")).save("steps.html").name
        'steps.html'
        """
        path = validate_output_file(path, overwrite=overwrite)
        return write_file(path, self.render_file(path.suffix.lower()), overwrite=overwrite)

    def render_file(self, suffix: str) -> str | bytes:
        """Return the content of a file with this suffix."""
        if suffix != ".html":
            raise InputError(
                f'path must end in .html (for a player, also .gif or .pdf), got "{suffix}".'
            )
        return self.to_html()

    def get_labels(self, rows: Iterable[int]) -> tuple[str, ...]:
        """Return the label of each row index."""
        labels = self.trace.labels
        return tuple(labels[row] for row in rows)

    def get_rows(self, labels: Iterable[str]) -> list[int]:
        """Return the row index of each label."""
        row_by_label = {label: row for row, label in enumerate(self.trace.labels)}
        return [row_by_label[label] for label in labels]

    @traitlets.validate("highlight")
    def _validate_highlight(self, proposal: traitlets.Bunch) -> tuple[str, ...]:
        is_collection = isinstance(proposal.value, Iterable) and not isinstance(proposal.value, str)
        labels = tuple(map(str, proposal.value if is_collection else [proposal.value]))
        if unknown := sorted(set(labels).difference(self.trace.labels)):
            raise InputError(
                f"highlight must hold labels of the trace, or be () for none; "
                f"got {format_names(unknown)}."
            )
        return labels

    @traitlets.observe("highlight")
    def _write_highlight(self, _change: object = None) -> None:
        self.viewer.highlighted_rows = self.get_rows(self.highlight)

    def _read_highlight(self, change: traitlets.Bunch) -> None:
        self.highlight = self.get_labels(change.new)


class TracePanel(ViewerPanel):
    """A viewer of one trace, which can be replaced, and whose leaves can be reordered."""

    trace = traitlets.Any()
    leaf_order = traitlets.Any(())

    def __init__(self) -> None:
        super().__init__()
        self.viewer.observe(self.guard_callback(self._read_leaf_order), "leaf_orders")

    def show_trace(self, previous: Trace | None) -> None:
        """Send the scene of `trace`, which replaces the trace `previous`."""
        raise NotImplementedError

    @traitlets.validate("trace")
    def _validate_trace(self, proposal: traitlets.Bunch) -> Any:
        validate_trace(proposal.value)
        return proposal.value

    @traitlets.observe("trace")
    def _apply_trace(self, change: traitlets.Bunch) -> None:
        self.picture = self.viewer.picture = Picture(self.trace)
        with self.viewer.hold_sync():
            self.show_trace(change.old or None)
            self.leaf_order = "earliest"
            labels = set(self.trace.labels)
            self.highlight = [label for label in self.highlight if label in labels]
            # Equal labels notify no observer, but may now be in other rows.
            self._write_leaf_order()
            self._write_highlight()

    @traitlets.validate("leaf_order")
    def _validate_leaf_order(self, proposal: traitlets.Bunch) -> tuple[str, ...]:
        return self.get_labels(compute_leaf_order(self.trace, proposal.value).tolist())

    @traitlets.observe("leaf_order")
    def _write_leaf_order(self, _change: object = None) -> None:
        self.picture.leaf_order = self.leaf_order
        self.viewer.leaf_orders = [self.get_rows(self.leaf_order)]

    def _read_leaf_order(self, change: traitlets.Bunch) -> None:
        if (labels := self.get_labels(change.new[0])) != self.leaf_order:
            self.leaf_order = labels


class SteppedPanel(ViewerPanel):
    """A viewer with transport controls. The `step` trait runs from 0 (the start) to n - 1."""

    module_name = "player.js"
    step = traitlets.Any(0)

    def __init__(self) -> None:
        super().__init__()
        traitlets.link((self, "step"), (self.viewer, "step"))

    def show_steps(self, scene: Json) -> None:
        """Send `scene` with every detail of a small trace, or else that of the current step."""
        n = self.trace.tree.n
        self.show_scene(scene, range(n) if n <= MAX_FULL_TABLE_SIZE else [self.step])

    @traitlets.validate("step")
    def _validate_step(self, proposal: traitlets.Bunch) -> int:
        return validate_integer(proposal.value, 0, self.trace.tree.n - 1, "step")
