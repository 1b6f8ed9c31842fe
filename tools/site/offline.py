"""Execute a notebook so that its outputs need no kernel, for the web site and the slides."""

from html import escape
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output

from tools.execute_notebooks import WIDGET_VIEW_MIME_TYPE, execute_notebook
from tools.site.kernel_setup import CONTROL_MIME_TYPE

SETUP_PATH = Path(__file__).with_name("kernel_setup.py")
SETUP_CODE = f"__import__('runpy').run_path({str(SETUP_PATH)!r})['replace_widget_displays']()"


class ConversionError(Exception):
    """A cell has no form that works without a kernel."""


def execute_offline(notebook: NotebookNode) -> None:
    """Execute `notebook` in place, and remove its cells tagged `kernel-only` or `check`.

    The output of a cell with `web_states` metadata is one tab for each [caption, code] pair.
    """
    cells = notebook.cells
    state_cells = [
        {
            caption: new_code_cell(code)
            for caption, code in dict(cell.metadata.get("web_states", ())).items()
        }
        for cell in cells
    ]
    notebook.cells = [new_code_cell(SETUP_CODE)]
    for cell, states in zip(cells, state_cells, strict=True):
        notebook.cells += [cell, *states.values()]
    execute_notebook(notebook)

    notebook.cells = []
    for index, (cell, states) in enumerate(zip(cells, state_cells, strict=True)):
        if {"kernel-only", "check"} & set(cell.metadata.get("tags", ())):
            continue
        if states:
            html = render_states(states, group_name=f"states-{index}")
            cell.outputs = [new_output("display_data", {"text/html": html})]
        if any(map(needs_kernel, cell.get("outputs", ()))):
            raise ConversionError(
                "This cell shows a widget that needs a kernel. Give it `web_states` metadata or "
                f"the tag `kernel-only`:\n{cell.source}"
            )
        notebook.cells.append(cell)


def needs_kernel(output: NotebookNode) -> bool:
    """Return whether `output` is a control, or the view of a live widget."""
    return bool({CONTROL_MIME_TYPE, WIDGET_VIEW_MIME_TYPE} & output.get("data", {}).keys())


def render_states(states: dict[str, NotebookNode], group_name: str) -> str:
    """Return the outputs of `states` as tabs, with radio buttons named `group_name`."""
    buttons, panels = "", ""
    for index, (caption, cell) in enumerate(states.items()):
        outputs = [item for item in cell.outputs if CONTROL_MIME_TYPE not in item.get("data", {})]
        if not outputs or any(map(needs_kernel, outputs)):
            raise ConversionError(
                f'The state "{caption}" shows nothing that works without a kernel:\n{cell.source}'
            )
        content = "".join(render_output(output, caption) for output in outputs)
        checked, inert = (" checked", "") if index == 0 else ("", " inert")
        button = f'<input type="radio" name="{group_name}" value="{index}"{checked}>'
        buttons += f"<label>{button}{escape(caption)}</label>"
        panels += f"<div{inert}>{content}</div>"
    if len(states) == 1:
        return panels
    return (
        f'<div class="states"><div class="state-tabs" role="radiogroup">{buttons}</div>'
        f'<div class="state-panels">{panels}</div></div>'
    )


def render_output(output: NotebookNode, alt: str) -> str:
    """Return `output` as HTML. `alt` describes an image that has no HTML form."""
    data = output.get("data", {})
    if "text/html" in data:
        return f"<div>{data['text/html']}</div>"
    if "image/png" in data:
        return f'<img alt="{escape(alt)}" src="data:image/png;base64,{data["image/png"]}">'
    return f"<pre>{escape(data['text/plain'] if data else output.text)}</pre>"
