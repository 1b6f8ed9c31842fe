"""Widgets made of HTML forms: Python renders the markup, and form.js reports the user's input."""

from typing import Any

import anywidget
import traitlets

from hctrace.formatting.document import Document
from hctrace.formatting.numbers import format_number
from hctrace.formatting.templating import render_template
from hctrace.widgets.panel import Panel
from hctrace.widgets.viewer import STATIC_DIRECTORY

TEMPLATE_GLOBALS = frozendict(Document=Document, format_number=format_number)


class FormView(anywidget.AnyWidget):
    """One <form> element. It sends `{"name": ..., "value": ...}` for each input event."""

    _esm = (STATIC_DIRECTORY / "form.js").read_text("utf-8")
    _css = (STATIC_DIRECTORY / "form.css").read_text("utf-8")
    html = traitlets.Unicode().tag(sync=True)


class FormPanel(Panel):
    """A panel with one form for each of `template_names`. Templates see it as `widget`."""

    def __init__(self, *template_names: str) -> None:
        super().__init__()
        self.forms = {name: FormView() for name in template_names}
        for form in self.forms.values():
            form.on_msg(self.guard_callback(self._handle_message))
        self.set_children(*self.forms.values())

    def handle_event(self, name: str, value: Any) -> None:
        """Apply the event of the control called `name`. Enter in a text box sends "submit"."""
        raise NotImplementedError

    def render_forms(self) -> None:
        """Render each form from the widget's current state."""
        for name, form in self.forms.items():
            form.html = render_template(name, "hctrace.widgets", widget=self, **TEMPLATE_GLOBALS)

    def _handle_message(self, form: FormView, event: dict[str, Any], buffers: list[bytes]) -> None:
        try:
            self.handle_event(event["name"], buffers[0] if buffers else event["value"])
        finally:
            self.render_forms()
            form.send("handled")
