"""Hierarchical clustering that records every step, table and calculation.

Examples
--------
>>> import hctrace
>>> trace = hctrace.agglomerate(hctrace.datasets.five_point_table(), "single")
>>> trace.heights
array([1., 2., 4., 7.])
"""

from hctrace.algorithm.linkages import LINKAGES
from hctrace.clustering import agglomerate, divide
from hctrace.data.points import Points
from hctrace.data.table import DistanceTable, SimilarityTable
from hctrace.errors import InputError
from hctrace.version import __version__
lazy from hctrace import datasets, plots, practice, quality, widgets
lazy from hctrace.quality.ties import tied_trees
lazy from hctrace.readers.reading import read_distances, read_points, read_similarities
lazy from hctrace.readers.saved_traces import from_json
lazy from hctrace.views.distance_arithmetic import explain_distance
lazy from hctrace.widgets.player import play

__all__ = [
    "LINKAGES",
    "DistanceTable",
    "InputError",
    "Points",
    "SimilarityTable",
    "__version__",
    "agglomerate",
    "datasets",
    "divide",
    "explain_distance",
    "from_json",
    "play",
    "plots",
    "practice",
    "quality",
    "read_distances",
    "read_points",
    "read_similarities",
    "tied_trees",
    "widgets",
]
