"""Traces, steps and cuts as users see them: the algorithm's records, with display and export."""

import os
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import overload

import numpy as np
lazy import pandas as pd

from hctrace.algorithm.cut import CutRecord, count_clusters_at
from hctrace.algorithm.merge_records import MergeRecord, MergeTraceRecord
from hctrace.algorithm.records import StepRecord, TraceRecord
from hctrace.algorithm.split_records import SplitRecord, SplitTraceRecord
from hctrace.errors import InputError
from hctrace.formatting.document import Displayable, Document
from hctrace.validation import validate_integer
lazy from hctrace.views import documents, exports, saving, summaries


class Trace(TraceRecord, Displayable):
    """The immutable record of one clustering, as `agglomerate` and `divide` return it.

    Attributes
    ----------
    steps : sequence of Step
        The steps in order; `steps[0]` is step 1.
    heights : ndarray
        The height of each step.
    inversions : tuple of int
        The numbers of the steps that are lower than one of their children.
    data, labels, method, metric
        What was clustered, and how.

    Examples
    --------
    >>> trace = hctrace.agglomerate([0, 1, 4], "single")
    >>> trace.method, trace.heights
    ('single', array([1., 3.]))
    """

    @abstractmethod
    def step(self, number: int) -> Step:
        """Return one step.

        Parameters
        ----------
        number : int
            From 1 to n - 1, as the displays count.

        Examples
        --------
        >>> hctrace.agglomerate([0, 1, 4], "single").step(1).cluster
        ('1', '2')
        """

    @property
    def steps(self) -> Steps[Step]:
        """The steps in the order in which they were taken; `steps[0]` is step 1."""
        return Steps(self)

    def cut(self, *, k: int | None = None, height: float | None = None) -> Cut:
        """Cut the tree into flat clusters. Give either `k` or `height`.

        Parameters
        ----------
        k : int, optional
            The number of clusters, from 1 to n. The result has exactly k, even under ties.
        height : float, optional
            Keep the merges at or below this height; for similarities, at or above it.

        Examples
        --------
        >>> hctrace.agglomerate([0, 1, 4], "single").cut(height=2).clusters
        (('1', '2'), ('3',))
        """
        n = self.tree.n
        if (k is None) == (height is None):
            raise InputError(f"Give either k (from 1 to {n}) or height, and not both.")
        if height is not None:
            return Cut(self, count_clusters_at(self, height), float(height))
        return Cut(self, validate_integer(k, 1, n, "k"))

    def solution(self, form: str = "both") -> Document:
        """Work every step, with its whole table, and draw the dendrogram. Up to 300 objects.

        Parameters
        ----------
        form : {"both", "definition", "shortcut", "none"}
            Work each entry from the original objects, from the previous table, both ways or
            not at all.

        Returns
        -------
        Document
            It has `to_text`, `to_markdown`, `to_latex` and, for up to 150 objects, `to_html`.
            A cell displays it whole for up to 50 objects.

        Examples
        --------
        >>> "min(4, 3) = 3" in hctrace.agglomerate([0, 1, 4], "single").solution().to_text()
        True
        """
        return documents.Solution(self, form)

    def to_markdown(self, form: str = "both") -> str:
        """Return the worked solution as Markdown.

        Parameters
        ----------
        form : {"both", "definition", "shortcut", "none"}
            The arithmetic to include, as for `solution`.

        Examples
        --------
        >>> print(hctrace.agglomerate([0, 1, 4], "single").to_markdown("none"))
        ## Single linkage on 3 points, with Euclidean distance
        ...
        """
        return self.solution(form).to_markdown()

    def to_latex(self, form: str = "both") -> str:
        """Return the worked solution as a complete LaTeX document.

        Parameters
        ----------
        form : {"both", "definition", "shortcut", "none"}
            The arithmetic to include, as for `solution`.

        Examples
        --------
        >>> hctrace.agglomerate([0, 1, 4], "single").to_latex().splitlines()[-1]
        '\\\\end{document}'
        """
        return self.solution(form).to_latex()

    def to_linkage(self) -> np.ndarray:
        """Return SciPy's linkage matrix: two nodes, a height and a size in each row.

        SciPy needs increasing heights, so a similarity s becomes the self-similarity minus s.

        Examples
        --------
        >>> hctrace.agglomerate([0, 1, 4], "single").to_linkage()
        array([[0., 1., 1., 2.],
               [2., 3., 3., 3.]])
        """
        tree = self.tree
        heights = abs(self.node_heights[tree.n :] - self.node_heights[0])
        return np.column_stack((np.sort(tree.children), heights, tree.size[tree.n :]))

    def to_frame(self) -> pd.DataFrame:
        """Return one row per step, with its clusters, height, size, flags and SciPy node numbers.

        Examples
        --------
        >>> hctrace.agglomerate([0, 1, 4], "single").to_frame()["left"].tolist()
        ['1', '{1,2}']
        """
        return exports.build_steps_frame(self)

    def to_newick(self) -> str:
        """Return the tree in Newick format. A branch length is the difference of two heights.

        Examples
        --------
        >>> hctrace.agglomerate([0, 1, 4], "single").to_newick()
        '((1:1,2:1):2,3:3);'
        """
        return exports.format_newick(self)

    def to_json(self) -> str:
        """Return the input and the tree as text that `hctrace.from_json` reads.

        Examples
        --------
        >>> hctrace.from_json(hctrace.agglomerate([0, 1, 4], "single").to_json()).heights
        array([1., 3.])
        """
        return exports.format_json(self)

    def to_document(self) -> Document:
        """Build the display: every table of a small trace, or a list of steps."""
        return documents.build_overview(self)


class MergeTrace(Trace, MergeTraceRecord):
    """The trace of `agglomerate`. It adds `table(t)`, the full table after t merges."""

    def step(self, number: int) -> Merge:
        return Merge(self, number)

    @property
    def steps(self) -> Steps[Merge]:
        return Steps(self)


class SplitTrace(Trace, SplitTraceRecord):
    """The trace of `divide`. Its steps run from the root down."""

    def step(self, number: int) -> Split:
        return Split(self, number)

    @property
    def steps(self) -> Steps[Split]:
        return Steps(self)


class Step(StepRecord, Displayable):
    """One merge or one split.

    Attributes
    ----------
    number : int
        Its number, counted from 1.
    left, right, cluster : tuple of str
        The labels in the two children, and in their union.
    height : float
        Its height in the dendrogram.
    tied : bool
        Whether another step was equally good.

    Examples
    --------
    >>> step = hctrace.agglomerate([0, 1, 4], "single").steps[1]
    >>> step.left, step.right, step.height
    (('1', '2'), ('3',), 3.0)
    """

    trace: Trace

    def explain(self, form: str = "both", *, limit: int | None = 12) -> Document:
        """Work this step's arithmetic, with its numbers substituted.

        Parameters
        ----------
        form : {"both", "definition", "shortcut"}
            For a merge, work each new entry from the original objects, from the previous
            table, or both ways.
        limit : int or None
            The most entries, or rows of a split, to work. None works all of them.

        Examples
        --------
        >>> hctrace.agglomerate([0, 1, 4], "single").steps[0].explain("definition")
        Step 1 of 2: merge 1 and 2 at height 1
        ...
          d({1,2}, 3) = min(4, 3) = 3
        """
        return documents.build_explanation(self, form, limit)

    def to_document(self) -> Document:
        """Build the display: the step's title and tables."""
        return Document(documents.build_worked_step(self, "none"))


class Merge(MergeRecord, Step):
    """A `Step` of `agglomerate`.

    It adds `before`, `after`, `entry`, `ties`, `inverted` and, for Ward linkage, `increase`.

    Examples
    --------
    >>> merge = hctrace.agglomerate([0, 1, 2], "complete").steps[0]
    >>> merge.after.labels, merge.ties
    (('{1,2}', '3'), ((('2',), ('3',)),))
    """

    trace: MergeTrace


class Split(SplitRecord, Step):
    """A `Step` of `divide`. It adds `rounds` and, for DIANA, `seed` and `splinter`.

    Examples
    --------
    >>> hctrace.divide([0, 1, 9, 12]).steps[0].splinter
    ('4', '3')
    """

    trace: SplitTrace


class Steps[S: Step](Displayable, Sequence[S]):
    """A trace's steps. They are created on access, so that a trace has no reference cycle."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace

    def __len__(self) -> int:
        return self.trace.tree.n - 1

    @overload
    def __getitem__(self, index: int) -> S: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[S, ...]: ...
    def __getitem__(self, index: int | slice) -> Step | tuple[Step, ...]:
        numbers = range(1, len(self) + 1)
        if isinstance(index, slice):
            return tuple(map(self.trace.step, numbers[index]))
        if not -len(self) <= index < len(self):
            raise IndexError(f"There are {len(self)} steps: steps[0] to steps[{len(self) - 1}].")
        return self.trace.step(numbers[index])

    def to_document(self) -> Document:
        """Build the display: one line per step."""
        return Document(documents.build_step_list(self.trace))


class Cut(CutRecord, Displayable):
    """Flat clusters, numbered from 0 in order of their first members, as `trace.cut` returns them.

    Attributes
    ----------
    k, clusters, sizes
        The number of clusters, the labels in each, and their sizes.
    assignments : ndarray
        The cluster number of each input row.
    interval : tuple of float, or None
        The heights between which a line gives this cut; None if no line does.
    tied : bool
        Whether a tie made this one of several equally good cuts.

    Examples
    --------
    >>> cut = hctrace.agglomerate([0, 1, 4], "single").cut(k=2)
    >>> cut.assignments, cut.interval
    (array([0, 0, 1]), (1.0, 3.0))
    """

    trace: Trace

    def to_frame(self) -> pd.DataFrame:
        """Return the original rows, with a `cluster` column.

        Examples
        --------
        >>> hctrace.agglomerate([0, 1, 4], "single").cut(k=2).to_frame()["cluster"].tolist()
        [0, 0, 1]
        """
        return saving.build_labelled_frame(self.trace.data, self.assignments)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the original rows and their cluster numbers as a CSV file.

        Parameters
        ----------
        path : str or path-like
            The file to create.
        overwrite : bool
            Whether to replace an existing file.

        Examples
        --------
        >>> hctrace.agglomerate([0, 1, 4], "single").cut(k=2).save("clusters.csv").name
        'clusters.csv'
        """
        content = saving.labelled_csv(self.trace.data, self.assignments)
        return saving.write_new(path, content, overwrite=overwrite)

    def to_document(self) -> Document:
        """Build the display: the size and members of each cluster."""
        return Document(summaries.build_cut_blocks(self))


def validate_cut(cut: object, trace: Trace) -> Cut:
    """Return `cut`, provided that it is a Cut of `trace`."""
    if not isinstance(cut, Cut) or cut.trace is not trace:
        raise InputError("cut must be a Cut of the same trace, such as trace.cut(k=3).")
    return cut


def validate_trace(*traces: object) -> None:
    """Raise InputError unless every argument is a Trace."""
    for trace in traces:
        if not isinstance(trace, Trace):
            raise InputError(
                f"trace must be a Trace, got {type(trace).__name__}. "
                "hctrace.agglomerate(...) and hctrace.divide(...) return one."
            )
