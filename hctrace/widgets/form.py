"""Widgets made of HTML forms: Python renders the markup, and form.js reports the user's input."""

from typing import Any

import anywidget
import traitlets

from hctrace.formatting.document import Document
from hctrace.formatting.numbers import format_number
from hctrace.formatting.templating import render_template
from hctrace.widgets.frontend import STATIC_DIRECTORY, link_modules, serve_requests
from hctrace.widgets.panel import Panel

TEMPLATE_GLOBALS = frozendict(Document=Document, format_number=format_number)


class FormView(anywidget.AnyWidget):
    """One <form> element. Each input event is a request whose type is the control's name."""

    _esm = link_modules("form.js")
    _css = (STATIC_DIRECTORY / "form.css").read_text("utf-8")
    html = traitlets.Unicode().tag(sync=True)


class FormPanel(Panel):
    """A panel with one form for each of `template_names`. Templates see it as `widget`."""

    def __init__(self, *template_names: str) -> None:
        super().__init__()
        self.forms = {name: FormView() for name in template_names}
        for form in self.forms.values():
            serve_requests(form, self._handle_request, self)
        self.set_children(*self.forms.values())

    def handle_event(self, name: str, value: Any) -> None:
        """Apply the event of the control called `name`. Enter in a text box sends "submit"."""
        raise NotImplementedError

    def render_forms(self) -> None:
        """Render each form from the widget's current state."""
        for name, form in self.forms.items():
            form.html = render_template(name, "hctrace.widgets", widget=self, **TEMPLATE_GLOBALS)

    def _handle_request(self, name: str, value: Any) -> bool:
        """Return True, which the browser does not receive if the event is rejected."""
        try:
            self.handle_event(name, value)
        finally:
            self.render_forms()
        return True
