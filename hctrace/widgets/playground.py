"""The playground: edit the points, and the tree follows."""

import math
from itertools import count
from typing import Any

import numpy as np
import traitlets
from numpy.typing import ArrayLike

from hctrace.algorithm.linkages import LINKAGES, get_linkage
from hctrace.clustering import agglomerate
from hctrace.data.points import Points, coerce_data
from hctrace.errors import InputError
from hctrace.formatting.blocks import Block, Paragraph
from hctrace.formatting.document import Document
from hctrace.trace import Cut, MergeTrace
from hctrace.validation import validate_choice
from hctrace.views.documents import build_step_list
from hctrace.views.merges import build_merge_warnings
from hctrace.views.summaries import build_cut_blocks
from hctrace.views.titles import get_method_name, get_metric_name
from hctrace.widgets.cut_explorer import format_sizes, render_cut
from hctrace.widgets.frontend import serve_requests
from hctrace.widgets.panel import Panel
from hctrace.widgets.presets import BOARD, PRESETS, Preset
from hctrace.widgets.scene import Picture
from hctrace.widgets.tables import render_paragraphs
from hctrace.widgets.viewer import Viewer, build_scene

MAX_POINT_COUNT = 100
METRICS = ("euclidean", "manhattan", "chebyshev", "cosine")
OWN_PRESET = "your points"
CAPTION = "Drag a point. Click to add, right-click to remove."
HINT = "Drag the line to cut the tree. The arrow keys move the ringed point; Delete removes it."


def playground(
    points: Points | ArrayLike | None = None, linkage: str | None = None, preset: str | None = None
) -> Playground:
    """Drag, add and remove points, and watch the tree change.

    Parameters
    ----------
    points : Points or array-like, optional
        From 2 to 100 points in one or two columns, in place of a preset.
    linkage : str, optional
        A name in `hctrace.LINKAGES`. The default is the preset's, or "single" for `points`.
    preset : {"groups", "chaining", "outlier", "tie", "inversion"}, optional
        A prepared arrangement with something to try. The default is "groups".

    Returns
    -------
    Playground
        Has the trait `points`, which can be assigned, and the read-only traits `trace` and `cut`.

    Examples
    --------
    >>> hctrace.widgets.playground(preset="inversion").trace.inversions
    (2,)
    """
    if points is not None and preset is not None:
        raise InputError("Give either points or preset, not both.")
    presets = dict(PRESETS)
    if points is None:
        name = validate_choice(preset or "groups", PRESETS, "preset")
    else:
        name = OWN_PRESET
        presets = {name: Preset(validate_planar_points(points), "single", 2, 1, "")} | presets
    if linkage is not None:
        presets[name] = presets[name]._replace(linkage=get_linkage(linkage).name)
    return Playground(presets, name)


class Playground(Panel):
    """The widget that `playground` returns."""

    points = traitlets.Any()
    trace = traitlets.Instance(MergeTrace, read_only=True)
    cut = traitlets.Instance(Cut, read_only=True)

    def __init__(self, presets: dict[str, Preset], name: str) -> None:
        super().__init__()
        self.presets = presets
        self.viewer = Viewer("playground.js")
        self.controls: dict[str, Any] = {}  # the value of each control, by name
        self._line_height: float | None = None  # once dragged; until then, k places the line
        self._revisions = count()
        self._load_preset(name)
        serve_requests(self.viewer, self.handle_request, self)
        self.set_children(self.viewer)

    def handle_request(self, request_type: str, value: Any) -> bool:
        """Apply one edit from the browser, or else show why not. Return whether it was applied."""
        position = self.points.values[self.controls["point"]].copy()
        try:
            match request_type:
                case "preset" | "reset":
                    self._load_preset(value or self.controls["preset"])
                case "linkage" | "metric":
                    self._update(self.points, **{request_type: value})
                case "k" | "point":
                    self._update(self.points, **{request_type: int(float(value or 0))})
                case "height":
                    self._line_height = float(value)
                    self._update(self.points)
                case "x" | "y" if value == "":
                    raise InputError(f"{request_type} must be a number.")
                case "x" | "y":
                    position["xy".index(request_type)] = float(value)
                    self._move_point(position)
                case "move":
                    self._move_point(np.round(value, self.digits))
                case "nudge":
                    position += np.multiply(value, 10.0**-self.digits)
                    self._move_point(position.round(self.digits))
                case "add":
                    self._add_point(np.round(value or self._find_empty_position(), self.digits))
                case "remove":
                    self._remove_point()
        except InputError as error:
            message = render_paragraphs([Paragraph(error.message)])
            self._send_scene(f'<div role="alert">{message}</div>')
            return False
        return True

    def format_text(self) -> str:
        """Return the current cut and steps."""
        title = Paragraph(f"Playground: {self.controls['preset']}. {self._format_headline()}.")
        blocks = [title, *self._build_warnings(), *build_cut_blocks(self.cut)]
        return Document([*blocks, *build_step_list(self.trace)]).to_text()

    def render_snapshot(self) -> str:
        """Return a picture of the current points and tree."""
        return self.viewer.render_snapshot(f"Playground. {self._format_headline()}.")

    @traitlets.validate("points")
    def _validate_points(self, proposal: traitlets.Bunch) -> Points:
        if proposal.value is self.trace.data:
            return self.trace.data
        points = validate_planar_points(proposal.value)
        agglomerate(points, self.controls["linkage"], metric=self.controls["metric"])
        return points

    @traitlets.observe("points")
    def _apply_points(self, _change: traitlets.Bunch) -> None:
        if self.points is not self.trace.data:
            if (self.points.values != self.points.values.clip(*self.bounds)).any():
                self._set_bounds(compute_board(self.points))
            self._update(self.points)

    def _load_preset(self, name: str) -> None:
        points, linkage, k, point_number, _ = self.presets[name]
        self._set_bounds(compute_board(points) if name == OWN_PRESET else np.array(BOARD, float))
        self.controls = {"preset": name, "linkage": linkage, "metric": "euclidean", "k": k}
        self._update(points, point=point_number - 1, linkage=linkage)

    def _set_bounds(self, bounds: np.ndarray) -> None:
        # Points snap to a grid of this many decimals, so that exact ties can be made.
        self.digits = -math.floor(math.log10(np.ptp(bounds[:, 0]) / 100))
        self.bounds = bounds

    def _move_point(self, position: np.ndarray) -> None:
        values = self.points.values.copy()
        values[self.controls["point"]] = position.clip(*self.bounds) + 0.0
        self._update(Points(values, self.points.labels, self.points.columns))

    def _add_point(self, position: np.ndarray) -> None:
        labels = self.points.labels
        if len(labels) == MAX_POINT_COUNT:
            raise InputError(f"The playground holds {MAX_POINT_COUNT} points. Remove one first.")
        label = next(name for name in map(str, count(len(labels) + 1)) if name not in labels)
        values = [*self.points.values, position.clip(*self.bounds)]
        self._update(Points(values, [*labels, label], self.points.columns), point=len(labels))

    def _remove_point(self) -> None:
        if len(self.points) == 2:
            raise InputError("Clustering needs two points. Add one before you remove another.")
        labels = list(self.points.labels)
        del labels[self.controls["point"]]
        values = np.delete(self.points.values, self.controls["point"], axis=0)
        self._update(Points(values, labels, self.points.columns))

    def _find_empty_position(self) -> np.ndarray:
        fractions = np.mgrid[2:9, 2:9].reshape(2, -1).T / 10
        candidates = self.bounds[0] + fractions * np.ptp(self.bounds, axis=0)
        distances = np.linalg.norm(candidates[:, None] - self.points.values, axis=2)
        return np.asarray(candidates[distances.min(axis=1).argmax()])

    def _update(self, points: Points, **changes: Any) -> None:
        """Cluster `points` with `changes` to the controls, and commit both if that succeeds."""
        controls = self.controls | changes
        if LINKAGES[controls["linkage"]].squared:
            controls["metric"] = "euclidean"
        trace = agglomerate(points, controls["linkage"], metric=controls["metric"])
        if changes.keys() & {"k", "linkage", "metric"}:
            self._line_height = None
        if self._line_height is None:
            cut = trace.cut(k=min(max(controls["k"], 1), len(points)))
        else:
            cut = trace.cut(height=self._line_height)
        controls["k"] = cut.k
        controls["point"] = min(controls["point"], len(points) - 1)
        self.controls = controls
        # The height axis changes only when it must, so that links visibly rise and fall.
        tallest = float(trace.heights.max()) or 1
        if changes.keys() & {"linkage", "metric"} or not 0.3 < tallest / self.height_limit < 0.94:
            self.height_limit: float = 1.3 * tallest
        with self.hold_trait_notifications():
            self.set_trait("trace", trace)
            self.set_trait("cut", cut)
            self.points = trace.data
        self._send_scene()

    def _send_scene(self, alert: str = "") -> None:
        controls = self.controls
        viewer = self.viewer
        cut = self.cut
        viewer.picture = Picture(self.trace, bounds=self.bounds)
        picture = viewer.picture.serialize(is_whole=True)
        picture.update(limits=[self.height_limit], selected=controls["point"], caption=CAPTION)
        experiment = self.presets[controls["preset"]].advice
        advice = [Paragraph(f"From the preset's start: {experiment}" if experiment else HINT)]
        detail = {
            "title": self._format_headline(),
            "html": render_cut(cut, render_paragraphs(self._build_warnings())),
            "readout": alert or render_paragraphs(advice),
        }
        menus = {"presets": self.presets, "linkages": LINKAGES, "metrics": METRICS}
        x, y = self.points.values[controls["point"]].round(self.digits + 2).tolist()
        step = len(self.points) - cut.k
        with viewer.hold_sync():
            viewer.step = step
            viewer.line_height = cut.height
            viewer.scene = build_scene("playground", "Playground", [picture], **menus) | {
                "details": {str(step): detail},
                "controls": controls | {"x": x, "y": y},
                "isMetricFixed": self.trace.linkage.squared,
                "gridSpacing": 10.0**-self.digits,
                "revision": next(self._revisions),  # so that a refused edit resets its control
            }

    def _format_headline(self) -> str:
        method = f"{get_method_name(self.trace)}, {get_metric_name(self.trace)} distance"
        return f"{method}. {format_sizes(self.cut)}"

    def _build_warnings(self) -> list[Block]:
        """Describe the first tie and the first inversion, if there are any."""
        first_tie = next(([step.number] for step in self.trace.steps if step.tied), [])
        return [
            Paragraph(f"Step {number}. {block.text}")
            for number in sorted({*first_tie, *self.trace.inversions[:1]})
            for block in build_merge_warnings(self.trace.step(number))
        ]


def compute_board(points: Points) -> np.ndarray:
    """Return the two corners of a board that has BOARD's shape and a margin around `points`."""
    low, high = points.values.min(axis=0), points.values.max(axis=0)
    shape = np.array(BOARD[1])
    scale = ((high - low) / shape).max() or abs(high).max() / 10 or 1
    return np.asarray((low + high) / 2 + np.outer([-0.7, 0.7], shape * scale))


def validate_planar_points(data: Any) -> Points:
    """Return `data` as at most MAX_POINT_COUNT points in two columns."""
    points = coerce_data(data)
    if not isinstance(points, Points):
        raise InputError("points must have coordinates in one or two columns, got a table.")
    if len(points.columns) > 2:
        raise InputError(
            f"points must have one or two columns, got {len(points.columns)}. "
            f"Choose two, as in points.select({list(points.columns[:2])})."
        )
    if len(points) > MAX_POINT_COUNT:
        raise InputError(
            f"The playground holds {MAX_POINT_COUNT} points, got {len(points):,}. Pass a sample."
        )
    agglomerate(points, "ward")  # raises for values that are too large to draw
    if len(points.columns) == 2:
        return points
    columns = [points.columns[0], "x" if points.columns[0] == "y" else "y"]
    return Points(np.pad(points.values, ((0, 0), (0, 1))), points.labels, columns)
