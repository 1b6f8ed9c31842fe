"""Distance and similarity matrices, with a label for each row."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
lazy import pandas as pd

from hctrace.data.arrays import make_read_only, validate_names
from hctrace.data.symmetry import get_rounding_error, symmetrize
from hctrace.data.tolerance import get_tie_threshold
from hctrace.errors import InputError
from hctrace.formatting.blocks import Paragraph
from hctrace.formatting.document import Displayable, Document
from hctrace.formatting.names import format_cluster, format_names
from hctrace.formatting.triangles import MAX_FULL_TABLE_SIZE, build_legend, build_triangle
from hctrace.progress import track_progress
from hctrace.validation import MAX_POINTS, validate_choice, validate_size
lazy from hctrace.readers.frames import unpack_objects, unpack_table

EXCERPT_SIZE = 8
CONTAINER_MEMORY_LIMIT = Path("/sys/fs/cgroup/memory.max")
INTERPRETER_BYTES = 300_000_000  # JupyterLab, a kernel and their libraries
EUCLIDEAN_SAMPLE_SIZE = 400  # eigenvalues take cubic time, so a larger table is sampled
NUMBER_TYPES = (float, int, np.bool, Real)  # the first two are the quickest to test

type TableValues = ArrayLike | Sequence[Sequence[float | None]]


class ProximityTable(Displayable):
    """An immutable symmetric table: the base of `DistanceTable` and `SimilarityTable`."""

    is_similarity: ClassVar[bool]
    values: np.ndarray
    clusters: tuple[tuple[str, ...], ...]  # the labels in each row
    notes: tuple[str, ...] = ()
    next_pair: tuple[int, ...] = ()  # in a trace's table, the two rows that merge next
    new_row: int | None = None  # in a trace's table, the row that the last merge created

    def __init__(
        self,
        values: TableValues,
        labels: Iterable[object] | None = None,
        *,
        asymmetry: str = "refuse",
        diagonal: str | None = None,
        notes: Iterable[str] = (),
        max_points: int = MAX_POINTS,
    ) -> None:
        asymmetry = validate_choice(asymmetry, ("refuse", "mean"), "choice for asymmetry")
        if diagonal is not None:
            diagonal = validate_choice(diagonal, ("ignore", "absent"), "choice for the diagonal")
        square, names, tolerance = unpack_table(
            values, labels, diagonal, self.is_similarity, max_points
        )
        if diagonal == "ignore":
            np.fill_diagonal(square, np.nan)
            notes = (*notes, "The diagonal was ignored.")
        self.clusters = tuple((name,) for name in names)
        self_value = self._validate_diagonal(square, tolerance)
        self.notes = (*notes, *symmetrize(square, names, tolerance, asymmetry, self.is_similarity))
        if self.is_similarity:
            self._fill_self_similarity(square, self_value, tolerance)
        self.values = make_read_only(square)

    def __setattr__(self, name: str, value: object) -> None:
        if "values" in vars(self):  # assigned last by both constructors
            raise AttributeError(f"A {type(self).__name__} is immutable: cannot set {name}.")
        super().__setattr__(name, value)

    def _validate_diagonal(self, square: np.ndarray, tolerance: float) -> float | None:
        """Return the one value on the diagonal, 0 for distances, or None if it is blank."""
        diagonal = square.diagonal()
        given = diagonal[np.isfinite(diagonal)]
        expected = float(np.median(given)) if self.is_similarity and given.size else 0
        max_error = tolerance * abs(expected) or get_rounding_error(square, tolerance)
        if not (is_invalid := abs(diagonal - expected) > max_error).any():
            return expected if given.size else None
        value = diagonal[is_invalid][0]
        subject = "similarity of" if self.is_similarity else "distance from"
        label = self.labels[is_invalid.argmax()]
        message = f'The {subject} "{label}" to itself is {value:g}, not {expected:g}.'
        advice = "If each row is a point, use Points(...) or read_points(...)."
        if np.allclose(diagonal, value) and value >= np.nanmax(square) - tolerance:
            message += " These look like similarities or correlations."
            advice = f"Use SimilarityTable(...), or convert them with {value:g} - similarity."
        raise _create_diagonal_error(message, advice)

    def _fill_self_similarity(self, square: np.ndarray, value: float | None, error: float) -> None:
        """Write `value` on the diagonal. No entry may exceed it by more than a relative `error`."""
        np.fill_diagonal(square, -np.inf)
        largest = float(square.max())
        if value is None and largest > 1:
            self.notes += (f"No diagonal was given, so it is the largest similarity, {largest:g}.",)
        value = max(1.0, largest) if value is None else value
        if largest > value + error * abs(value):
            first, second = (self.labels[i] for i in divmod(int(square.argmax()), len(square)))
            raise _create_diagonal_error(
                f'The similarity between "{first}" and "{second}" is {largest:g}, '
                f"above the {value:g} on the diagonal.",
                "If these are distances, use DistanceTable(...) or read_distances(...).",
            )
        np.minimum(square, value, out=square)
        np.fill_diagonal(square, value)

    @classmethod
    def from_clusters(
        cls,
        values: np.ndarray,
        clusters: Sequence[tuple[str, ...]],
        next_pair: Sequence[int] = (),
        new_row: int | None = None,
    ) -> Self:
        """Wrap a square that is known to be valid, without checking or copying it."""
        table = cls.__new__(cls)
        table.clusters = tuple(clusters)
        table.next_pair = tuple(next_pair)
        table.new_row = new_row
        table.values = make_read_only(values.view())
        return table

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The name of each row."""
        return tuple(format_cluster(names) if names[1:] else names[0] for names in self.clusters)

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __getitem__(self, pair: tuple[object, object]) -> float:
        """Look up one entry: `table["4", "5"]` or `table[("1", "2"), "3"]`."""
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError('Name two rows, as in table["1", "2"]; table.values is the array.')
        return float(self.values[self._find_row(pair[0]), self._find_row(pair[1])])

    @cached_property
    def _row_indices(self) -> dict[frozenset[str], int]:
        by_name = {frozenset([name]): row for row, name in enumerate(self.labels)}
        return by_name | {frozenset(members): row for row, members in enumerate(self.clusters)}

    def _find_row(self, key: object) -> int:
        members = list(map(str, key if isinstance(key, tuple | list | set) else [key]))
        if frozenset(members) not in self._row_indices:
            rows = f"Its rows are {format_names(self.labels)}."
            raise InputError(f'The table has no row "{format_cluster(members)}". {rows}')
        return self._row_indices[frozenset(members)]

    def condensed(self) -> np.ndarray:
        """Return the upper triangle row by row, the form that SciPy's `linkage` takes.

        Examples
        --------
        >>> DistanceTable([[2], [6, 5]]).condensed()
        array([2., 6., 5.])
        """
        return np.concatenate([row[i + 1 :] for i, row in enumerate(self.values)])

    def to_frame(self) -> pd.DataFrame:
        """Return the square as a new DataFrame, with labeled rows and columns.

        Examples
        --------
        >>> DistanceTable([[2], [6, 5]], labels=["a", "b", "c"]).to_frame()["c"].tolist()
        [6.0, 5.0, 0.0]
        """
        return pd.DataFrame(self.values, list(self.labels), list(self.labels), copy=True)

    def to_document(self) -> Document:
        """Build the display: the lower triangle or, if it is large, the rows around the marks."""
        sign = -1 if self.is_similarity else 1
        closest = list(self.next_pair) or _find_closest_pair(self.values, sign)
        rows = list(range(len(self)))
        notes = self.notes
        if len(self) > MAX_FULL_TABLE_SIZE:
            marked = closest if self.new_row is None else [*closest, self.new_row]
            distances = (sign * self.values[marked]).min(axis=0)
            distances[marked] = -np.inf
            rows = sorted(np.argsort(distances, kind="stable")[:EXCERPT_SIZE].tolist())
            omission = f"Showing {len(rows)} of {len(self):,} rows, around the marked ones"
            notes = (f"{omission}; to_frame() has them all.", *notes)
        excerpt = self.values[np.ix_(rows, rows)]
        closest = [rows.index(row) for row in closest]
        table = build_triangle(
            [format_cluster(self.clusters[row]) for row in rows],
            excerpt,
            closest=closest,
            tied=find_tied_cells(sign * excerpt, closest),
            new=None if self.new_row is None else rows.index(self.new_row),
        )
        if not self.next_pair:  # outside a trace, nothing is about to merge
            marks = {cell: mark for cell, mark in table.marks.items() if mark != "merging"}
            table = replace(table, marks=marks)
        legend = [build_legend([table], self.is_similarity)] if table.marks else []
        return Document([table, *legend, *(Paragraph(note, muted=True) for note in notes)])


class DistanceTable(ProximityTable):
    """The distance, or dissimilarity, between every two objects.

    Parameters
    ----------
    values : array-like or DataFrame
        A square, either triangle with or without its diagonal, or SciPy's condensed vector.
        Entries must be finite, non-negative and symmetric, with zeros on the diagonal.
    labels : sequence, optional
        One name per object. The default is a DataFrame's names, or else "1" to "n".
    asymmetry : {"refuse", "mean"}
        Whether two directions that differ raise an error or are averaged.
    diagonal : {"ignore", "absent"}, optional
        "ignore" discards the diagonal. "absent" declares that a triangle has none.
    notes : iterable of str, optional
        Remarks to display under the table.
    max_points : int
        The most objects to accept.

    Examples
    --------
    >>> table = DistanceTable([[2], [6, 5]], labels=["oak", "elm", "ash"])
    >>> table["ash", "elm"], table.is_euclidean
    (5.0, True)
    """

    is_similarity = False

    @classmethod
    def from_function[T](
        cls,
        objects: Iterable[T] | Mapping[Any, T],
        distance_function: Callable[[T, T], float],
        labels: Iterable[object] | None = None,
        *,
        max_points: int = MAX_POINTS,
    ) -> Self:
        """Measure every pair of objects of any type, such as strings, sets or mixed records.

        Parameters
        ----------
        objects : iterable, dict or DataFrame
            The objects. A dict's values are measured, and a DataFrame's rows, each as a dict.
        distance_function : callable
            Takes two objects and returns a non-negative number. It is called on both orders of
            each pair, which must agree, and on each object with itself, which must give 0.
        labels : sequence, optional
            One name per object. The default is a dict's keys, a DataFrame's named rows, the
            objects if they are strings, or else "1" to "n".
        max_points : int
            The most objects to accept.

        Examples
        --------
        >>> def count_mismatches(a, b):
        ...     return sum(x != y for x, y in zip(a, b))
        >>> DistanceTable.from_function(["GATT", "GACT", "CACA"], count_mismatches)["GATT", "CACA"]
        3.0
        """
        items, own_labels = unpack_objects(objects)
        validate_memory(len(items), max_points, 8 * len(items) ** 2)
        names = validate_names(len(items), own_labels if labels is None else labels)
        values = np.empty((len(items), len(items)))
        for i, first in enumerate(track_progress(items, "Measuring distances")):
            row = [distance_function(first, second) for second in items]
            for name, distance in zip(names, row, strict=True):
                if not isinstance(distance, NUMBER_TYPES) or math.isnan(distance):
                    raise InputError(
                        f"distance_function must return a number, got {distance!r} for "
                        f'"{names[i]}" and "{name}".'
                    )
            values[i] = row
        try:
            table = cls(values, names, max_points=max_points)
        except InputError as error:  # the constructor's suggestions do not apply to this call
            raise InputError(f"distance_function is invalid. {error.message}") from None
        if table.notes:  # the constructor took a triangle of zeros for a blank one
            raise InputError("distance_function must be symmetric, but it always gives 0 one way.")
        return table

    @cached_property
    def is_euclidean(self) -> bool | None:
        """Whether some set of points has these distances; None if a sample of a large table does.

        One does exactly when the double-centered squared table has no negative eigenvalue.
        """
        n = len(self)
        sample = np.linspace(0, n - 1, min(n, EUCLIDEAN_SAMPLE_SIZE)).round().astype(int)
        distances = self.values[np.ix_(sample, sample)]
        squared = (distances / (distances.max() or 1)) ** 2
        centered = squared - squared.mean(axis=0)
        centered -= centered.mean(axis=1, keepdims=True)
        eigenvalues = np.linalg.eigvalsh(-centered / 2)
        if eigenvalues[0] < -1e-9 * eigenvalues[-1]:
            return False
        return True if n <= EUCLIDEAN_SAMPLE_SIZE else None


class SimilarityTable(ProximityTable):
    """The similarity between every two objects: the larger, the closer.

    It suits single, complete, average and weighted linkage. The tables, arithmetic and heights
    of its traces are similarities, so the largest entry merges first.

    Parameters
    ----------
    values : array-like or DataFrame
        A square, either triangle or a condensed vector. Entries must be finite and symmetric, and
        may be negative. A diagonal must be constant, and no entry may exceed it. Without one it
        is 1, or the largest entry if that is greater.
    labels : sequence, optional
        One name per object. The default is a DataFrame's names, or else "1" to "n".
    asymmetry : {"refuse", "mean"}
        Whether two directions that differ raise an error or are averaged.
    diagonal : {"ignore", "absent"}, optional
        "ignore" discards the diagonal. "absent" declares that a triangle has none.
    notes : iterable of str, optional
        Remarks to display under the table.
    max_points : int
        The most objects to accept.

    Examples
    --------
    >>> table = SimilarityTable([[1], [0.9, 1], [0.2, 0.4, 1]], labels=["a", "b", "c"])
    >>> hctrace.agglomerate(table, "single").heights
    array([0.9, 0.4])
    """

    is_similarity = True

    @property
    def self_similarity(self) -> float:
        """The value on the diagonal, which is the height of the leaves."""
        return float(self.values[0, 0])


def _create_diagonal_error(message: str, python_advice: str) -> InputError:
    """Return an error whose note appears in a traceback, but not on the command line."""
    error = InputError(message, [{"diagonal": "ignore"}])
    error.add_note(python_advice)
    return error


def validate_memory(n: int, max_points: int, input_bytes: int) -> None:
    """Refuse `n` objects if this process cannot hold both their table and a trace of it."""
    validate_size(n, max_points)
    byte_count = 16 * n * n
    try:
        if byte_count > INTERPRETER_BYTES:
            np.empty(byte_count, np.uint8)  # reserves addresses, and touches no page
            # A container, as on Binder, kills the process instead. Its limit may be "max".
            with suppress(OSError, ValueError):
                limit = int(CONTAINER_MEMORY_LIMIT.read_text())
                if byte_count + input_bytes + INTERPRETER_BYTES > limit:
                    raise MemoryError
    except MemoryError:
        raise InputError(
            f"A table of {n:,} objects and its trace need {byte_count / 1e9:.1f} GB of memory, "
            "more than is available. Cluster a sample, or the points, which need half as much."
        ) from None


def _find_closest_pair(values: np.ndarray, sign: int) -> list[int]:
    """Return the row and column of the first off-diagonal minimum of `sign * values`."""
    if len(values) < 2:
        return []
    minima = np.array([(sign * row[i + 1 :]).min() for i, row in enumerate(values[:-1])])
    threshold = get_tie_threshold(minima.min())
    row = int(np.argmax(minima <= threshold))
    return [row, row + 1 + int(np.argmax(sign * values[row, row + 1 :] <= threshold))]


def find_tied_cells(dissimilarities: np.ndarray, closest: Sequence[int]) -> list[list[int]]:
    """Return the cells below the diagonal that are tied with the cell `closest`."""
    if not closest:
        return []
    threshold = get_tie_threshold(dissimilarities[tuple(closest)])
    return list(np.argwhere(np.tril(dissimilarities <= threshold, -1)).tolist())
