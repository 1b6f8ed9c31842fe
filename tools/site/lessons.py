"""A lesson as the web site shows it. docs/architecture.md describes the metadata that it obeys."""

import ast
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from tools.execute_notebooks import normalize_notebook
from tools.site.offline import ConversionError, execute_offline

RUN_LINK = "[download the course](../index.md#run-the-lessons-yourself)"


def convert_lesson(path: Path, binder_url: str | None) -> NotebookNode:
    """Return the lesson at `path`, executed and worded for a reader who has no kernel."""
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        cell.source = replace_text(cell.source, cell.metadata.get("web_text", {}))
    execute_offline(notebook)
    notebook.cells = [cell for cell in notebook.cells if not is_blank(cell)]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            # JupyterLab keeps the case of a heading in its anchor, and Sphinx does not.
            cell.source = re.sub(r"\]\(#.+?\)", lambda link: link[0].lower(), cell.source)
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata.tags = ["hide-input"]
        if "alt" in cell.metadata:
            cell.metadata.mystnb = {"image": {"alt": cell.metadata.alt}}
    links = f"[open this lesson on Binder]({binder_url}) or {RUN_LINK}" if binder_url else RUN_LINK
    notice = f"<small>To change the code and have your answers checked, {links}.</small>"
    title, _, introduction = notebook.cells[0].source.partition("\n")
    notebook.cells[0].source = f"{title}\n\n{notice}\n{introduction}"
    normalize_notebook(notebook)
    return notebook


def replace_text(source: str, replacements: dict[str, str]) -> str:
    """Apply `replacements` to `source`. A run of white space in a key matches any other run."""
    for old_text, new_text in replacements.items():
        parts = re.split(r"\s+".join(map(re.escape, old_text.split())), source)
        if len(parts) == 1:
            raise ConversionError(f'`web_text` replaces "{old_text}", which is not in:\n{source}')
        source = new_text.join(parts)
    return source


def is_blank(cell: NotebookNode) -> bool:
    """Return whether `cell` is empty, or is an exercise cell that only assigns None."""
    if "exercise" not in cell.metadata.get("tags", ()):
        return not cell.source.strip()
    return all(
        isinstance(statement, ast.Assign) and ast.unparse(statement.value) == "None"
        for statement in ast.parse(cell.source).body
    )
