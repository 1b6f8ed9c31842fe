"""Distance matrices against SciPy, and the inputs that a metric rejects."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from hctrace import DistanceTable, InputError, Points
from hctrace.data import metrics
from hctrace.data.metrics import BINARY_METRICS, METRICS, compute_distance_matrix, resolve_metric


def compute_distances(values, metric, p=None):
    points = Points(values)
    return compute_distance_matrix(points, resolve_metric(points, metric, p))


@pytest.mark.parametrize("metric", METRICS)
def test_tiled_matrix_matches_scipy(metric, monkeypatch):
    monkeypatch.setattr(metrics, "TILE_SIZE", 8)
    values = np.random.default_rng(0).uniform(size=(25, 12))
    if metric in BINARY_METRICS:
        values = values.round()
    expected = squareform(pdist(values, metric.replace("manhattan", "cityblock")))
    assert compute_distances(values, metric) == pytest.approx(expected)


@pytest.mark.parametrize("p", [0.5, 1, 3, 2.5, 100])
def test_minkowski_exponent_is_applied_and_survives_resolving_again(p):
    points = Points([(0, 0), (3, 4), (3, 4)])
    metric = resolve_metric(points, "Minkowski", p)
    assert metric == f"minkowski(p={p})" == resolve_metric(points, metric)
    expected = (3**p + 4**p) ** (1 / p)
    assert compute_distance_matrix(points, metric)[1] == pytest.approx([expected, 0, 0])


@pytest.mark.parametrize("metric", ["jensenshannon", "cosine", "correlation"])
def test_proportional_rows_are_at_distance_zero(metric):
    generator = np.random.default_rng(0)
    rows = np.outer([1, 0.7, *generator.uniform(0.01, 100, 40)], [2, 8, 3])
    assert not compute_distances(rows, metric).any()


def test_jensen_shannon_keeps_a_small_nonzero_distance():
    rows = [(2, 8, 3), (2, 8, 3.0001)]
    assert compute_distances(rows, "jensenshannon")[0, 1] == pdist(rows, "jensenshannon")[0] > 0


@pytest.mark.parametrize(
    ("values", "metric", "p", "message"),
    [
        ([0, 1], "euclidean", 3, "metric='minkowski'"),
        ([0, 1], "minkowski", 0, "p must be"),
        ([0, 1], "minkowski", np.inf, "chebyshev"),
        ([0, 1], "minkowski", "3", "p must be"),
        ([0, 0.001], "minkowski", 200, 'rows "1" and "2"'),  # underflow
        ([0, 1000], "minkowski", 200, 'rows "1" and "2"'),  # overflow
        ([(1, 2), (0, 0)], "jensenshannon", None, 'Row "2" is zero'),
        ([(1, 2), (1, -1)], "jensenshannon", None, 'Row "2", column "y" is -1'),
        ([(1, 2), (3, 3)], "correlation", None, 'Row "2" is the same'),
        ([(1, 0), (0, 2)], "jaccard", None, 'Row "2", column "y" is 2'),
        ([(1, 2), (2, 4), (4, 8)], "mahalanobis", None, "singular"),
        (np.eye(3, 60_000), "mahalanobis", None, "60,000 columns"),
        ([0, 1e200], "euclidean", None, "supported range"),
        ([0, 1e-200], "euclidean", None, "supported range"),
        ([0, 1], lambda a, b: -1, None, "not a distance"),
    ],
)
def test_invalid_input_is_rejected(values, metric, p, message):
    with pytest.raises(InputError, match=message):
        compute_distances(values, metric, p)


@pytest.mark.parametrize("options", [{"metric": "cosine"}, {"metric": None, "p": 3}])
def test_metric_for_a_table_is_rejected(options):
    with pytest.raises(InputError, match="not to a table"):
        resolve_metric(DistanceTable([1, 2, 3]), **options)
