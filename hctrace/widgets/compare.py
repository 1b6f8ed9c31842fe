"""Two clusterings of the same objects, stepped together."""

from hctrace.formatting.blocks import Paragraph, Table
from hctrace.formatting.document import Document
from hctrace.formatting.triangles import MAX_FULL_TABLE_SIZE
from hctrace.trace import Trace, validate_trace
from hctrace.views.titles import describe_step
from hctrace.widgets.scene import Json, Picture
from hctrace.widgets.snapshot import render_picture
from hctrace.widgets.tables import render_paragraphs
from hctrace.widgets.trace_comparison import TraceComparison
from hctrace.widgets.viewer import SteppedPanel, build_scene


def compare(trace_a: Trace, trace_b: Trace) -> Comparison:
    """Step through two traces together, and see where and why they first differ.

    Parameters
    ----------
    trace_a, trace_b : Trace
        Traces of the same objects, in any row order. Both must merge, or both must split.

    Returns
    -------
    Comparison
        Has the trait `step`, `first_difference` (a step number, or None if every step makes the
        same clusters) and the methods `save` and `to_html`.

    Examples
    --------
    >>> single = hctrace.agglomerate([0, 2, 5, 9], "single")
    >>> complete = hctrace.agglomerate([0, 2, 5, 9], "complete")
    >>> hctrace.widgets.compare(single, complete).first_difference
    2
    """
    validate_trace(trace_a, trace_b)
    return Comparison(TraceComparison(trace_a, trace_b))


class Comparison(SteppedPanel):
    """The widget that `compare` returns."""

    def __init__(self, comparison: TraceComparison) -> None:
        pictures = list(map(Picture, comparison.traces, comparison.names, strict=True))
        super().__init__()
        self.trace = comparison.traces[0]
        self.comparison = comparison
        self.pictures = pictures
        self.first_difference = comparison.first_difference
        self.name = f"Comparison of {' and '.join(comparison.names)}"
        # `ids` gives each object's row in trace A, so that a highlight crosses between pictures.
        row_ids = (list(range(self.trace.tree.n)), comparison.rows_in_other[1].tolist())
        serialized = [
            picture.serialize() | {"ids": ids}
            for picture, ids in zip(pictures, row_ids, strict=True)
        ]
        scene = build_scene("compare", self.name, serialized, has_difference=self.first_difference)
        self.viewer.leaf_orders = [picture["leafOrder"] for picture in serialized]
        self.show_steps(scene | {"partingStep": self.first_difference})

    def build_detail(self, step: int) -> Json:
        """Return what each trace does at `step` and, where they first differ, the reason."""
        lines = []
        geometry = []
        for letter, picture in zip("AB", self.pictures if step else (), strict=False):
            record = picture.trace.step(step)
            lines.append(Paragraph(f"{letter}: {describe_step(record)}."))
            geometry.append(picture.draw_linkage(*record.children))
        summary = self.comparison.format_summary()
        if self.first_difference and step > self.first_difference:
            summary += " ★ marks that step's links."
        table = ""
        readout = [Paragraph(summary)]
        if step == self.first_difference:
            reason = self.comparison.explain_difference()
            paragraphs = [block for block in reason if isinstance(block, Paragraph)]
            table = Document(reason[:1]).to_html() if isinstance(reason[0], Table) else ""
            readout = paragraphs[1:] or lines
            lines = paragraphs[:1]
        return {
            "title": self.comparison.format_title(step),
            "html": f'{table}<div class="notes">{render_paragraphs(lines)}</div>',
            "readout": render_paragraphs(readout),
            "geometry": geometry,
        }

    def format_text(self) -> str:
        """Return the reason for the first difference, and the steps (or only the last three)."""
        comparison = self.comparison
        n = self.trace.tree.n
        rows = [
            [f"{number:,}", *(describe_step(trace.step(number)) for trace in comparison.traces)]
            for number in range(1 if n <= MAX_FULL_TABLE_SIZE else n - 3, n)
        ]
        title = Paragraph(f"{self.name}. {comparison.format_summary()}")
        steps = Table(["step", "A", "B"], rows, text_columns=(1, 2))
        return Document([title, *comparison.explain_difference(), steps]).to_text()

    def render_snapshot(self) -> str:
        """Return both pictures at the first difference, or else at the last step."""
        step = self.first_difference or self.trace.tree.n - 1
        images = (
            render_picture(picture, step, f"{picture.title}. Points and tree at step {step}.")
            for picture in self.pictures
        )
        return "<br>".join(images)
