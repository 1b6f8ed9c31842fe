"""The base class of the widgets: fallback outputs, error display and cleanup."""

from base64 import b64encode
from collections.abc import Callable
from functools import wraps

import ipywidgets
from IPython import get_ipython
from IPython.core.interactiveshell import ExecutionInfo
from IPython.display import publish_display_data

from hctrace.errors import InputError
from hctrace.formatting.escaping import escape_html
from hctrace.widgets.snapshot import render_png

WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
ERROR_STYLE = "border-left:4px solid #D55E00;background:#D55E001F;padding:4px 8px;line-height:1.4"
SNAPSHOT_NOTE = "This is a still. Run the cell to use the widget."
# A panel is displayed as two outputs: its view, then its snapshot. This rule hides the snapshot
# while the view is live, and otherwise hides the view, which then reads "model not found".
# JupyterLab's saveState setting is no substitute: it saves only the models of a live kernel.
# Child combinators keep :has() from slowing each repaint of the viewer.
LIVE_SELECTOR = ":has(> .jp-OutputArea-output > .hctrace-panel)"
SNAPSHOT_SELECTOR = "> .jp-OutputArea-output > .hctrace-snapshot"
SNAPSHOT_STYLE = (
    f"<style>.jp-OutputArea-child{LIVE_SELECTOR} + .jp-OutputArea-child:has({SNAPSHOT_SELECTOR}),"
    f".jp-OutputArea-child:has(+ .jp-OutputArea-child {SNAPSHOT_SELECTOR}):not({LIVE_SELECTOR})"
    "{display:none !important}</style>"
)


class Panel(ipywidgets.VBox):
    """A subclass calls `__init__` first, builds its child widgets and calls `set_children`."""

    def __init__(self) -> None:
        super().__init__(_dom_classes=["hctrace-panel"])
        self.alert = ipywidgets.HTML(layout={"display": "none"})
        shell = get_ipython()
        request = shell.get_parent() if hasattr(shell, "get_parent") else {}
        self._cell_id = request.get("metadata", {}).get("cellId")
        if self._cell_id:
            shell.events.register("pre_run_cell", self._close_on_rerun)
        self._base_attributes = {*vars(self), "_base_attributes"}

    def format_text(self) -> str:
        """Return the widget's state as text, for `repr` and nbval."""
        raise NotImplementedError

    def render_snapshot(self) -> str:
        """Return the HTML that replaces the widget where no kernel is running."""
        raise NotImplementedError

    def set_children(self, *children: ipywidgets.Widget) -> None:
        """Stack `children` under the error message."""
        self.children = [self.alert, *children]

    def show_error(self, message: str) -> None:
        """Show `message` as an alert, or hide the alert if `message` is empty."""
        html = f'<div role="alert" style="{ERROR_STYLE}">{escape_html(message)}</div>'
        self.alert.value = html if message else ""
        self.alert.layout.display = None if message else "none"

    def guard_callback[**P](self, callback: Callable[P, object]) -> Callable[P, None]:
        """Wrap `callback` to show its exception. All but InputError are also raised again."""

        @wraps(callback)
        def run_callback(*args: P.args, **kwargs: P.kwargs) -> None:
            self.show_error("")
            try:
                callback(*args, **kwargs)
            except InputError as error:
                self.show_error(error.message)
            except Exception as error:
                self.show_error(f"Internal error. {type(error).__name__}: {error}")
                raise

        return run_callback

    def close(self) -> None:
        """Remove the widget from the page and release its data."""
        if self.comm is None or not hasattr(self, "_base_attributes"):
            return
        if self._cell_id:
            get_ipython().events.unregister("pre_run_cell", self._close_on_rerun)
        super().close()
        for child in {self.alert, self.layout, *self.children}:
            close_widget(child)
        self.unobserve_all()
        self.children = []
        # IPython's output history keeps the panel itself alive.
        for name in vars(self).keys() - self._base_attributes:
            delattr(self, name)
        for name in self._trait_values.keys() - Panel.class_trait_names():
            del self._trait_values[name]

    def __repr__(self) -> str:
        return "A closed widget." if self.comm is None else self.format_text()

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        if self.comm is None:
            return {"text/plain": repr(self)}
        content = f"{self.render_snapshot()}<p><i>{SNAPSHOT_NOTE}</i></p>"
        html = f'{SNAPSHOT_STYLE}<div class="hctrace-snapshot">{content}</div>'
        bundle = {"text/plain": repr(self), "text/html": html}
        if png := render_png(content):  # for nbconvert's LaTeX export
            bundle["image/png"] = b64encode(png).decode()
        return bundle

    def _ipython_display_(self) -> None:
        if self.comm is not None:
            view = {"model_id": self.model_id, "version_major": 2, "version_minor": 0}
            publish_display_data({WIDGET_VIEW_MIME_TYPE: view, "text/plain": ""})
        publish_display_data(self._repr_mimebundle_())

    def _close_on_rerun(self, execution: ExecutionInfo) -> None:
        # Otherwise each run of a cell would leave a whole trace in the kernel's memory.
        if execution.cell_id == self._cell_id:
            self.close()


def close_widget(widget: ipywidgets.Widget) -> None:
    """Close `widget` and its descendants, which ipywidgets otherwise keeps alive."""
    widget.close()
    widget.unobserve_all()
    helpers = (getattr(widget, name, None) for name in ("layout", "style"))
    for child in (*getattr(widget, "children", ()), *helpers):
        if isinstance(child, ipywidgets.Widget):
            close_widget(child)
