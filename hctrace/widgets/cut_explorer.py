"""The cut explorer."""

from html import escape

import numpy as np
import traitlets

from hctrace.data.tolerance import TOLERANCE, get_tie_threshold
from hctrace.formatting.blocks import Paragraph
from hctrace.formatting.document import Document
from hctrace.formatting.numbers import format_count
from hctrace.trace import Cut, Trace, validate_cut, validate_trace
from hctrace.views.summaries import build_cut_blocks
from hctrace.views.titles import get_method_name
from hctrace.widgets.scene import Json
from hctrace.widgets.tables import render_paragraphs, render_row_header, render_table
from hctrace.widgets.viewer import TracePanel, build_scene
lazy from hctrace.quality import silhouette

MAX_LISTED_CLUSTER_COUNT = 40
# Above this many objects, silhouettes are computed only up to MAX_LISTED_CLUSTER_COUNT clusters.
MAX_SILHOUETTE_OBJECT_COUNT = 2000
HINT = "Drag the line, or click where it should go. Point at a row or a link for its members."


def explore_cuts(trace: Trace, k: int | None = None, height: float | None = None) -> CutExplorer:
    """Drag a line through the tree, and see the clusters, sizes and silhouette of that cut.

    Parameters
    ----------
    trace : Trace
        The result of `agglomerate` or `divide`.
    k : int, optional
        The initial number of clusters, from 1 to the number of objects. The default is 2.
    height : float, optional
        The initial height of the line, in place of `k`.

    Returns
    -------
    CutExplorer
        Has the writable traits `cut`, `trace`, `highlight` and `leaf_order`, and the methods
        `save` and `to_html`.

    Examples
    --------
    >>> trace = hctrace.agglomerate([0, 1, 5, 7], "single")
    >>> hctrace.widgets.explore_cuts(trace, height=1.5).cut.k
    3
    """
    validate_trace(trace)
    return CutExplorer(trace.cut(k=2 if k is None and height is None else k, height=height))


class CutExplorer(TracePanel):
    """The widget that `explore_cuts` returns. Assign a cut of the same trace to `cut`."""

    module_name = "cut_explorer.js"
    cut = traitlets.Any()

    def __init__(self, cut: Cut) -> None:
        super().__init__()
        self.viewer.observe(self.guard_callback(self._read_viewer), ["step", "line_height"])
        self.show_cut(cut)

    def show_cut(self, cut: Cut) -> None:
        """Replace `trace` and `cut` in one update."""
        with self.viewer.hold_sync(), self.hold_trait_notifications():
            self.trace = cut.trace
            self.cut = cut

    def show_trace(self, previous: Trace | None) -> None:
        """Keep the number of clusters."""
        trace = self.trace
        n = trace.tree.n
        self.name = f"Cut explorer: {get_method_name(trace)}, {n:,} objects"
        if self.cut.trace is not trace:
            self.cut = trace.cut(k=min(self.cut.k, n))
        keys = trace.sign * trace.node_heights[n:]
        scene = build_scene("cuts", self.name, [self.picture.serialize(is_whole=True)]) | {
            "sign": trace.sign,
            "thresholds": (keys - TOLERANCE * abs(keys)).tolist(),
            "lineHeights": compute_line_heights(trace),
        }
        self.show_scene(scene, [n - self.cut.k])

    def build_detail(self, step: int) -> Json:
        """Return the sizes, the silhouette and the members of the cut after `step` merges."""
        cut = self.trace.cut(k=self.trace.tree.n - step)
        return {"title": format_headline(cut), "html": render_cut(cut), "readout": f"<p>{HINT}</p>"}

    def format_text(self) -> str:
        """Return the sizes, the silhouette and the members of the current cut."""
        title = Paragraph(f"{self.name}. {format_headline(self.cut)}.")
        return Document([title, *build_cut_blocks(self.cut)]).to_text()

    def render_snapshot(self) -> str:
        """Return a picture of the current cut."""
        return self.viewer.render_snapshot(f"{self.name}. {format_sizes(self.cut)}.")

    @traitlets.validate("cut")
    def _validate_cut(self, proposal: traitlets.Bunch) -> Cut:
        return validate_cut(proposal.value, self.trace)

    @traitlets.observe("cut")
    def _write_viewer(self, _change: traitlets.Bunch) -> None:
        with self.viewer.hold_sync(), self.viewer.hold_trait_notifications():
            self.viewer.step, self.viewer.line_height = self._get_viewer_state()

    def _read_viewer(self, _change: traitlets.Bunch) -> None:
        step = self.viewer.step
        height = self.viewer.line_height
        if (step, height) != self._get_viewer_state():
            k = self.trace.tree.n - step if height is None else None
            self.cut = self.trace.cut(k=k, height=height)

    def _get_viewer_state(self) -> tuple[int, float | None]:
        height = self.cut.requested_height
        return self.trace.tree.n - self.cut.k, height if np.isfinite(height or 0) else None


def compute_line_heights(trace: Trace) -> list[float | None]:
    """Return `trace.cut(k=k).height` for each k from n down to 1, without making n cuts."""
    keys = trace.sign * trace.node_heights[trace.tree.n - 1 :]
    lows = np.maximum.accumulate(keys)[:-1]
    highs = keys[1:]
    middles = (trace.sign * (lows + highs) / 2).astype(object)
    middles[highs <= get_tie_threshold(lows)] = None
    return [*middles.tolist(), trace.cut(k=1).height]


def format_sizes(cut: Cut) -> str:
    """Return a line such as `3 clusters: 49 + 30 + 71 objects`."""
    if cut.k == cut.trace.tree.n:
        return f"{cut.k:,} clusters: every object is alone"
    if cut.k > 8:
        return f"{cut.k:,} clusters, the largest of {cut.sizes.max():,}"
    sizes = " + ".join(f"{size:,}" for size in cut.sizes)
    return f"{format_count(cut.k, 'cluster')}: {sizes} objects"


def format_headline(cut: Cut) -> str:
    """Return the sizes and the mean silhouette of `cut`."""
    n = cut.trace.tree.n
    sizes = format_sizes(cut)
    if cut.k in (1, n):
        return f"{sizes}; no silhouette"
    if n > MAX_SILHOUETTE_OBJECT_COUNT and cut.k > MAX_LISTED_CLUSTER_COUNT:
        return f"{sizes}; silhouettes are shown up to k = {MAX_LISTED_CLUSTER_COUNT}"
    return f"{sizes}; silhouette {silhouette(cut):.3f}"


def render_cut(cut: Cut, notes: str = "") -> str:
    """Return a table of the largest clusters of `cut`, beside `notes` and its own notes."""
    trace = cut.trace
    tree = trace.tree
    indices = np.sort(np.argsort(-cut.sizes, kind="stable")[:MAX_LISTED_CLUSTER_COUNT])
    rows = [
        render_row_header(trace, node, name=f"cluster {index}")
        + f'<td data-node="{node}">{tree.size[node]:,}</td>'
        f'<td data-node="{node}">{escape(trace.get_name(node, 84))}</td>'
        for index, node in zip(indices, cut.nodes[indices], strict=True)
    ]
    notes += render_paragraphs(
        block for block in build_cut_blocks(cut) if isinstance(block, Paragraph) and not block.muted
    )
    unmade = tree.height[2 * tree.n - cut.k :]
    if len(unmade) and unmade.min() < unmade[0]:
        notes += "<p>An inversion: a merge below the line is not made if it needs one above it.</p>"
    if len(rows) < cut.k:
        notes += f"<p>The {len(rows)} largest clusters are listed.</p>"
    table = render_table("members", "", ["size", "members"], rows)
    return f'{table}<div class="notes">{notes}</div>'
