"""The step player."""

import re
from typing import Any

from hctrace.formatting.blocks import Paragraph
from hctrace.formatting.document import Document
from hctrace.formatting.triangles import MAX_FULL_TABLE_SIZE
from hctrace.progress import track_progress
from hctrace.trace import Merge, MergeTrace, Split, Trace, validate_trace
from hctrace.validation import validate_choice
from hctrace.views.arithmetic import FORMS, describe_geometry
from hctrace.views.documents import build_step_list
from hctrace.views.splits import SPLIT_DESCRIPTIONS
from hctrace.views.titles import format_start_title, format_step_title, get_method_name
from hctrace.widgets import tables
from hctrace.widgets.merge_details import (
    CELL_HINT,
    build_merge_detail,
    build_saved_table,
    explain_entry,
)
from hctrace.widgets.scene import Json
from hctrace.widgets.snapshot import render_picture
from hctrace.widgets.split_details import build_split_detail, explain_width
from hctrace.widgets.viewer import SteppedPanel, TracePanel, build_scene
lazy from hctrace.plots.steps import render_steps


def play(trace: Trace, *, form: str | None = None) -> Player:
    """Animate a trace, with its scatter plot, tree, tables and arithmetic linked.

    Parameters
    ----------
    trace : Trace
        The result of `agglomerate` or `divide`.
    form : {"definition", "shortcut", "both"}, optional
        How a cell of a merge's table is worked: from the original objects, from the previous
        table, or both. The default is "both" up to 6 objects, and "shortcut" above.

    Returns
    -------
    Player
        Has the writable traits `step` (0 is the start), `trace`, `highlight` and `leaf_order`,
        and the methods `save` and `to_html`.

    Examples
    --------
    >>> player = hctrace.play(hctrace.agglomerate([0, 1, 5, 7], "average"))
    >>> player.step = 2
    """
    return Player(trace, form and validate_choice(form, FORMS, "form"))


class Player(SteppedPanel, TracePanel):
    """The widget that `play` returns."""

    def __init__(self, trace: Trace, form: str | None) -> None:
        validate_trace(trace)
        super().__init__()
        self.requested_form = form
        self.trace = trace

    def show_trace(self, previous: Trace | None) -> None:
        """Keep the step number. A player at its last step goes to the last step of `trace`."""
        trace = self.trace
        n = trace.tree.n
        self.form = self.requested_form or ("both" if n <= 6 else "shortcut")
        self.name = f"Step player: {get_method_name(trace)}, {n:,} objects"
        was_finished = previous is not None and self.step == previous.tree.n - 1
        self.step = n - 1 if was_finished else min(self.step, n - 1)
        variables = {"row_count": tables.count_table_rows(trace), "is_top_down": trace.top_down}
        self.show_steps(build_scene("player", self.name, [self.picture.serialize()], **variables))

    def build_detail(self, step: int) -> Json:
        """Return the title, tables and arithmetic of `step`."""
        if step == 0:
            return self._build_start_detail()
        record = self.trace.step(step)
        title = {"title": format_step_title(record)}
        if isinstance(record, Merge):
            return title | build_merge_detail(self.picture, record, self.form)
        assert isinstance(record, Split)
        return title | build_split_detail(self.picture, record)

    def explain_cell(self, cell_id: str) -> Json:
        """Return the explanation of the entry between two nodes, or of one node's width."""
        nodes = [int(node) for node in cell_id.split("-")]
        if len(nodes) == 1:
            return explain_width(self.picture, nodes[0])
        return explain_entry(self.picture, nodes[0], nodes[1], self.form)

    def handle_request(self, request_type: str, value: Any) -> object:
        """Return a block of the full table, the explanation of a cell, or a detail."""
        if request_type == "entries":
            return tables.format_entries(self.trace, *value)
        if request_type == "cell":
            return self.explain_cell(value)
        return super().handle_request(request_type, value)

    def build_offline_scene(self) -> Json:
        """Add the explanation of each cell in the steps' tables, and the full table."""
        scene = super().build_offline_scene()
        html = "".join(detail["html"] for detail in scene["details"].values())
        cell_ids = sorted(set(re.findall(r'<td data-cell="(\d+(?:-\d+)?)"', html)))
        progress = track_progress(cell_ids, "Writing the arithmetic")
        cells = {cell_id: self.explain_cell(cell_id) for cell_id in progress}
        return scene | {"cells": cells, "savedTable": build_saved_table(self.trace)}

    def render_file(self, suffix: str) -> str | bytes:
        """Return the content of a .html, .gif or .pdf file."""
        if suffix in (".gif", ".pdf"):
            return render_steps(self.trace, suffix.removeprefix("."), self.form)
        return super().render_file(suffix)

    def format_text(self) -> str:
        """Return the list of steps and, for a small trace, their arithmetic."""
        blocks = [Paragraph(f"{self.name}."), *build_step_list(self.trace)]
        if self.trace.tree.n <= MAX_FULL_TABLE_SIZE:
            for step in self.trace.steps:
                blocks += step.explain(self.form).blocks
        return Document(blocks).to_text()

    def render_snapshot(self) -> str:
        """Return a picture of the current step or, at the start, of a step with few clusters."""
        n = self.trace.tree.n
        step = self.step or (min(2, n - 1) if self.trace.top_down else max(n - 2, 1))
        return render_picture(self.picture, step, f"{self.name}. Points and tree at step {step}.")

    def _build_start_detail(self) -> Json:
        trace = self.trace
        if isinstance(trace, MergeTrace):
            closest = "most similar" if trace.is_similarity else "closest"
            notes = [f"Each step merges the two {closest} clusters.", describe_geometry(trace)]
        else:
            notes = [SPLIT_DESCRIPTIONS[trace.method]]
        leaves = list(range(tables.count_table_rows(trace)))
        return {
            "title": format_start_title(trace),
            "html": tables.render_triangle(trace, "start", leaves, trace.tree.n),
            "readout": f"{tables.render_paragraphs(map(Paragraph, notes))}<p>{CELL_HINT}</p>",
        }
