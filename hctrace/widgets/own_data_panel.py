"""The own-data widget: from a file to labeled rows, without writing code."""

import os
import warnings
from base64 import b64encode
from collections.abc import Sequence
from itertools import count, filterfalse
from pathlib import Path
from typing import Any

import traitlets

from hctrace.algorithm.linkages import LINKAGES
from hctrace.clustering import Data, agglomerate
from hctrace.data.metrics import validate_metric_input
from hctrace.data.points import Points, coerce_data
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError, format_arguments
from hctrace.files import FilePath, expand_path, is_same_file, write_file
from hctrace.formatting.blocks import Block, Paragraph, Table
from hctrace.formatting.document import Document
from hctrace.formatting.numbers import format_count
from hctrace.readers.cells import MAX_BYTES
from hctrace.readers.reading import READERS
from hctrace.trace import Cut, MergeTrace
from hctrace.validation import MAX_POINTS, validate_size
from hctrace.views.arithmetic import describe_geometry
from hctrace.views.saving import labelled_csv
from hctrace.widgets.cut_explorer import CutExplorer
from hctrace.widgets.form import FormPanel
from hctrace.widgets.sources import Content, DataSource, list_columns
from hctrace.widgets.suggestions import build_choices

INTRODUCTION = "Upload a CSV, text or Excel file of points, distances or similarities."
METRICS = ("euclidean", "manhattan", "chebyshev", "cosine", "correlation", "hamming", "jaccard")

type Summary = tuple[str, Sequence[Block], Sequence[Block]]  # a sentence, a preview and notes


def own_data(source: FilePath | Data | None = None) -> OwnData:
    """Read a file, choose how to cluster it, cut the tree and save the labels.

    Parameters
    ----------
    source : path, Points, DistanceTable, SimilarityTable, DataFrame or array-like, optional
        Up to 12,000 objects. Without it, upload a file or type a path in the widget.

    Returns
    -------
    OwnData
        The widget. `points`, `trace`, `cut` and `code` follow the choices made in it.

    Examples
    --------
    >>> widget = hctrace.widgets.own_data(hctrace.datasets.iris())
    >>> widget.trace.method, widget.cut.k
    ('ward', 2)
    """
    if source is None:
        return OwnData(None)
    if isinstance(source, str | os.PathLike):
        return OwnData(DataSource(Path(source).name, os.fspath(source)))
    data = coerce_data(source)
    validate_size(len(data))
    return OwnData(DataSource("your data", data))


class OwnData(FormPanel):
    """The widget that `own_data` returns. Rejected input leaves the last clustering unchanged.

    The traits `cut` and `points` (the chosen columns after any scaling, or the table) are None
    until something is clustered.
    """

    MENUS = frozendict(kind=READERS, linkage=LINKAGES, metric=METRICS)
    cut: Any = traitlets.Instance(Cut, allow_none=True)
    points = traitlets.Any(read_only=True)

    def __init__(self, source: DataSource | None) -> None:
        super().__init__("own_data.html", "own_data_export.html")
        self.add_class("hctrace-own-data")
        self.source = self.applied_source = DataSource("", "")
        self.settings = {"linkage": "ward", "metric": "euclidean", "scaling": "as measured"}
        self.explorer: CutExplorer | None = None
        self.data: Points | ProximityTable | None = None
        self.columns: dict[str, bool] = {}
        self.summary: Summary = (INTRODUCTION, [], [])
        self.choices: dict[str, DataSource] = {}  # the buttons under an error, by label
        self.path = self.options_text = self.column_filter = self.output_name = ""
        self.error_message = self.save_status = ""
        if source:
            self._load_source(source)
        self.render_forms()

    @property
    def trace(self) -> MergeTrace:
        """The trace that is shown."""
        if self.cut is None:
            raise InputError("Nothing is clustered yet. Choose a file in the widget first.")
        return self.cut.trace

    @property
    def code(self) -> str:
        """Python code that repeats the choices."""
        trace = self.trace
        cut = self.cut
        is_standardized = trace.metric and self._applied_settings["scaling"] == "standardized"
        data = "data.standardized()" if is_standardized else "data"
        metric = "" if trace.metric in (None, "euclidean") else f", metric={trace.metric!r}"
        level = f"k={cut.k}" if cut.requested_height is None else f"height={cut.requested_height!r}"
        call = f"hctrace.agglomerate({data}, {trace.method!r}{metric})"
        reading = self.applied_source.format_code()
        return f"import hctrace\n\n{reading}\ntrace = {call}\ncut = trace.cut({level})"

    def handle_event(self, name: str, value: Any) -> None:
        source = self.source
        match name.split(" ", 1):
            case ["upload_start"]:
                self._upload = bytearray()
                if value > MAX_BYTES:
                    raise InputError(f"The file has {value:,} bytes. The limit is {MAX_BYTES:,}.")
            case ["upload_chunk"]:
                self._upload += value
            case ["upload_end"]:
                content = bytes(self._upload)
                self._upload.clear()
                self._load_source(DataSource(value, content))
            case ["path" | "options_text" | "column_filter"]:
                setattr(self, name, value)
            case ["output_name"] if value != self.output_name:
                self.output_name = value
                self.save_status = ""
            case ["submit"] if value == "output_name":
                self._save_labels()
            case ["save_as"]:
                self.output_name = value
                self._save_labels()
            case ["replace"] if value == self.output_name:
                self._save_labels(overwrite=True)
            case ["submit"] if (path := self.path.strip().strip('"')) and path != source.content:
                self._load_source(DataSource(Path(path).name, path))
            case ["submit"] if source.name:
                self._load_source(source.parse_options(self.options_text))
            case ["kind"]:
                self._load_source(source.change_kind(value))
            case ["choice"] if value in self.choices:
                self._load_source(self.choices[value])
            case ["column", column] if column in self.columns:
                self._select_columns({column: value})
            case ["all_columns"]:
                self._select_columns(dict.fromkeys(self.find_columns(), value == "select"))
            case ["linkage" | "metric" | "scaling"] if self.data is not None:
                self.settings = self.settings | {name: value}
                self._update_clustering(self.data)
            case ["revert"]:
                self.settings = self._applied_settings
                self._load_source(self.applied_source)

    def find_columns(self) -> list[str]:
        """Return the columns whose names contain `column_filter`, with an exact match first."""
        text = self.column_filter.strip().casefold()
        matches = (name for name in self.columns if text in name.casefold())
        return sorted(matches, key=lambda name: name.casefold() != text)

    def get_output_path(self) -> Path:
        """Return `output_name` as the path of a CSV file."""
        name = self.output_name.strip() or "clusters"
        return expand_path(name if name.lower().endswith(".csv") else f"{name}.csv")

    def format_text(self) -> str:
        results = [self.explorer.format_text(), self.code] if self.explorer else []
        return "\n\n".join([self._build_report().to_text(), *results])

    def render_snapshot(self) -> str:
        picture = self.explorer.render_snapshot() if self.explorer else ""
        return self._build_report().to_html() + picture

    def _build_report(self) -> Document:
        summary, preview, notes = self.summary
        blocks = [Paragraph(summary), *preview, *notes]
        return Document([Paragraph(self.error_message)] if self.error_message else blocks)

    def _load_source(self, source: DataSource, content: Content | None = None) -> None:
        """Read and cluster `source`. With `content`, its file is not parsed again."""
        if source.name != self.source.name:
            self.column_filter = ""
        self.source = source
        self.path = source.content if isinstance(source.content, str) else ""
        self.options_text = format_arguments(source.options)
        self.columns = {}
        self.choices = {}
        self.data = None
        try:
            self._content = source.open_content() if content is None else content
            self.columns = list_columns(self._content)
            self.data = source.select_data(self._content)
        except InputError as error:
            self.error_message = f"{source.name}: {error.message}"
            if isinstance(columns := source.options.get("columns"), list):
                self.columns = {name: name in columns for name in self.columns}
            self.choices = build_choices(error, source, self._get_selected_columns())
            return
        if isinstance(self.data, Points):
            used = set(self.data.columns)
            self.columns = {name: name in used for name in self.columns}
        self._update_clustering(self.data)

    def _get_selected_columns(self) -> list[str]:
        return [name for name, is_selected in self.columns.items() if is_selected]

    def _select_columns(self, changes: dict[str, bool]) -> None:
        self.columns |= changes
        if columns := self._get_selected_columns():
            self._load_source(self.source.add_options(columns=columns), self._content)
        else:
            self.data = None
            self.choices = {}
            self.error_message = "Select at least one column."

    def _update_clustering(self, data: Points | ProximityTable) -> None:
        try:
            self._cluster_data(data)
        except InputError as error:
            self.error_message = f"{self.source.name}: {error.message}"
        else:
            self.error_message = ""
            self.summary = build_summary(self.source.name, data, self.trace)

    def _cluster_data(self, data: Points | ProximityTable) -> None:
        validate_size(len(data))
        settings = self.settings = dict(self.settings)
        if type(data) is not (Points if self.points is None else type(self.points)):
            # Ward linkage assumes Euclidean distances, which few tables hold.
            settings["linkage"] = "ward" if isinstance(data, Points) else "average"
        if LINKAGES[settings["linkage"]].squared:
            settings["metric"] = "euclidean"
        metric = None
        if isinstance(data, Points):
            metric = settings["metric"]
            data = data.standardized() if settings["scaling"] == "standardized" else data
            validate_metric_input(data, metric)
        k = 2
        height = old_heights = None
        if self.cut and self.applied_source.name == self.source.name:
            k = min(self.cut.k, len(data))
            height = self.cut.requested_height
            old_heights = self.trace.heights.tolist()
        else:
            stem = Path(self.source.name).stem if self.source.is_file else "data"
            self.output_name = f"{stem}-clusters.csv"
        if self.explorer and len(self.points) ** 2 + len(data) ** 2 > MAX_POINTS**2:
            self.explorer.close()  # two distance stores of this size would exceed 2 GB
            self._set_explorer(None)
        trace = agglomerate(data, settings["linkage"], metric=metric)
        self.applied_source = self.source
        self._applied_settings = settings
        keeps_height = height is not None and trace.heights.tolist() == old_heights
        cut = trace.cut(height=height) if keeps_height else trace.cut(k=k)
        if self.explorer:
            self.explorer.show_cut(cut)
        else:
            self._set_explorer(CutExplorer(cut))

    def _set_explorer(self, explorer: CutExplorer | None) -> None:
        self.explorer = explorer
        input_form, export_form = self.forms.values()
        self.set_children(*filter(None, (input_form, explorer, export_form)))
        self.cut = explorer.cut if explorer else None
        if explorer:
            explorer.observe(lambda change: setattr(self, "cut", change.new), "cut")

    @traitlets.validate("cut")
    def _validate_cut(self, proposal: traitlets.Bunch) -> object:
        if self.explorer:
            self.explorer.cut = proposal.value
        return proposal.value

    @traitlets.observe("cut")
    def _apply_cut(self, _: object) -> None:
        self.set_trait("points", self.cut.trace.data if self.cut else None)
        self.save_status = ""  # its download link holds the labels of the previous cut
        self.render_forms()

    def _save_labels(self, *, overwrite: bool = False) -> None:
        path = self.get_output_path()
        with warnings.catch_warnings(record=True, action="always") as notices:
            content = labelled_csv(self.points, self.cut.assignments)
        self.save_notice = " ".join(str(notice.message) for notice in notices)
        self.encoded_csv = b64encode(content).decode()
        self.unused_path = None
        self.is_input = is_same_file(path, self.applied_source.path)
        try:
            if not (path.is_file() and path.read_bytes() == content):
                write_file(path, content, overwrite=overwrite and not self.is_input)
            self.save_status = f'Saved your rows, with a cluster column, as "{path}".'
        except InputError as error:
            self.save_status = f"Not saved. {error.message}"
            if error.suggestions:  # the file exists
                paths = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
                self.unused_path = next(filterfalse(os.path.lexists, paths))


def build_summary(name: str, data: Points | ProximityTable, trace: MergeTrace) -> Summary:
    """Build a sentence on the size of `data`, a preview of it, and its notes and warnings."""
    n = len(data)
    if isinstance(data, Points):
        size = f"{n:,} points in {format_count(len(data.columns), 'column')}"
    else:
        size = f"the {'similarities' if data.is_similarity else 'distances'} of {n:,} objects"
    preview = [block for block in data.to_document().blocks if isinstance(block, Table)]
    cautions = map(Paragraph, [describe_geometry(trace), describe_dominant_column(trace)])
    notes = [Paragraph(" ".join(data.notes), muted=True), *cautions]
    return f"Read from {name}: {size}.", preview, [note for note in notes if note.text]


def describe_dominant_column(trace: MergeTrace) -> str:
    """Return a warning if one column holds 90% of the variance under Euclidean distance."""
    if not isinstance(trace.data, Points) or trace.metric != "euclidean":
        return ""
    variances = trace.data.values.var(axis=0)
    if (variances > 0).sum() < 2 or (share := variances.max() / variances.sum()) < 0.9:
        return ""
    return (
        f'"{trace.data.columns[variances.argmax()]}" holds {share:.1%} of the variance, so it '
        "dominates the distances. If the columns are in different units, standardize them."
    )
