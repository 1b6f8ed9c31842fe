"""The records of a divisive clustering and of its splits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hctrace.algorithm import splitters
from hctrace.algorithm.records import StepRecord, TraceRecord
from hctrace.data.tolerance import get_tie_threshold
from hctrace.errors import InputError

type Round = splitters.SplinterRound | splitters.MeansRound


@dataclass(frozen=True, eq=False, repr=False)
class SplitTraceRecord(TraceRecord):
    """A tree whose steps run from the root down, with the distance matrix that it divides."""

    distances: np.ndarray

    top_down = True

    def get_distances(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the original dissimilarities between two arrays of row indices."""
        return self.distances[np.ix_(rows, columns)]


class SplitRecord(StepRecord):
    """One split: `cluster`, whose diameter or sum of squares is `height`, becomes two."""

    trace: SplitTraceRecord

    @property
    def tied(self) -> bool:
        """Whether another cluster had the same height."""
        tree = self.trace.tree
        nodes = tree.get_nodes(self.number)
        others = nodes[(nodes >= tree.n) & (nodes != self.node)]
        return bool((get_tie_threshold(tree.height[others]) >= self.height).any())

    @property
    def rounds(self) -> tuple[Round, ...]:
        """The numbers that decided each move: a `SplinterRound`, or `MeansRound`, per round."""
        return tuple(self.iterate_rounds())

    @property
    def splinter(self) -> tuple[str, ...]:
        """DIANA's splinter group, in the order in which its members moved."""
        if self.trace.method != "diana":
            raise InputError("Only DIANA has a seed and a splinter group. See `left` and `right`.")
        movers = (split_round.mover for split_round in self._iterate_splinter_rounds())
        return tuple(self.trace.labels[mover] for mover in movers if mover is not None)

    @property
    def seed(self) -> str:
        """The object that started DIANA's splinter group."""
        return self.splinter[0]

    def iterate_rounds(self) -> Iterator[Round]:
        """Recompute the rounds one at a time: storing them all would take cubic memory."""
        if self.trace.method == "diana":
            return self._iterate_splinter_rounds()
        members = self.trace.tree.get_members(self.node)
        return splitters.iterate_means_rounds(self.trace.data.values[members])

    def _iterate_splinter_rounds(self) -> Iterator[splitters.SplinterRound]:
        distances = self.trace.distances
        members = self.trace.tree.get_members(self.node)
        if len(members) > len(distances) // 4:  # one product is faster than gathering a large block
            totals = (distances @ np.bincount(members, minlength=len(distances)))[members]
        else:
            totals = self.trace.get_distances(members, members).sum(axis=1)
        return splitters.iterate_splinter_rounds(distances, members, totals)
