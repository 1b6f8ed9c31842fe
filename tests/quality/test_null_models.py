"""Reference distributions, the comparison with noise, and the gap statistic."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import silhouette_score

from hctrace import InputError, Points, agglomerate, datasets, divide, quality
from hctrace.quality.null_models import build_reference_sampler

BINARY = Points([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0], [0, 1, 0]])


def draw_references(trace, reference, count):
    generator, draw = np.random.default_rng(0), build_reference_sampler(trace, reference, 5000)
    return [draw(generator) for _ in range(count)]


def cut_with_scipy(values, k):
    return fcluster(linkage(values, "ward"), k, "maxclust")


def compute_log_sum_of_squares(values, k):
    labels = cut_with_scipy(values, k)
    clusters = [values[labels == label] for label in set(labels)]
    return np.log(sum(((cluster - cluster.mean(axis=0)) ** 2).sum() for cluster in clusters))


def test_references_have_the_documented_distributions():
    rotation = np.array([[0.6, 0.8], [-0.8, 0.6]])
    corners = np.tile([(-5, -1), (-5, 1), (5, -1), (5, 1)], (25, 1)) @ rotation + 7
    trace = agglomerate(corners, "single", metric="manhattan")
    box = (np.vstack(draw_references(trace, "box", 80)) - 7) @ rotation.T
    assert abs(box).max(axis=0) == pytest.approx([5, 1], rel=0.01)
    assert box.var(axis=0) == pytest.approx([25 / 3, 1 / 3], rel=0.05)
    normal = np.vstack(draw_references(trace, "normal", 80))
    assert np.cov(normal.T) == pytest.approx(np.cov(corners.T), rel=0.05)
    assert normal.mean(axis=0) == pytest.approx([7, 7], rel=0.05)
    shuffled = draw_references(trace, "shuffled", 80)
    assert np.array_equal(np.sort(shuffled[0], axis=0), np.sort(corners, axis=0))
    assert abs(np.corrcoef(np.vstack(shuffled).T)[0, 1]) < 0.05


def test_noise_silhouettes_match_scikit_learn_in_the_original_coordinates(cloud):
    trace = agglomerate(cloud, "ward")
    references = draw_references(agglomerate(cloud, "single", metric="manhattan"), "box", 4)
    expected = [silhouette_score(values, cut_with_scipy(values, 3)) for values in references]
    row = quality.against_noise(trace, most=4, repeats=4).loc[3]
    assert row["noise_mean"] == pytest.approx(np.mean(expected))
    assert row["noise_best"] == pytest.approx(max(expected))


@pytest.mark.parametrize("reference", ["box", "normal", "shuffled"])
def test_gap_statistic_follows_its_definition(cloud, reference):
    trace = agglomerate(cloud, "ward")
    table = quality.gap_statistic(trace, 4, reference=reference, repeats=5)
    references = draw_references(trace, reference, 5)
    assert table.index.tolist() == [1, 2, 3, 4]
    for k in table.index:
        log_w = compute_log_sum_of_squares(cloud, k)
        null = [compute_log_sum_of_squares(values, k) for values in references]
        expected = [log_w, np.mean(null), np.mean(null) - log_w, np.std(null) * np.sqrt(1.2)]
        assert table.drop(columns="chosen").loc[k].tolist() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("method", ["ward", "diana", "kmeans"])
def test_separated_groups_are_detected(three_groups, method):
    trace = (agglomerate if method == "ward" else divide)(three_groups, method)
    row = quality.against_noise(trace, most=3, repeats=9).loc[3]
    assert row["noise_mean"] < row["noise_best"] < row["silhouette"]
    assert row["p_value"] == 0.1
    assert quality.gap_statistic(trace, 5, repeats=9).query("chosen").index.tolist() == [3]


def test_gap_statistic_chooses_no_k_if_the_gap_still_rises_at_most(three_groups):
    table = quality.gap_statistic(agglomerate(three_groups, "ward"), most=2)
    assert table["chosen"].tolist() == [False, False]


def test_gap_statistic_chooses_the_number_of_distinct_points_among_duplicates():
    table = quality.gap_statistic(agglomerate([0, 0, 0, 0, 9, 9, 9, 9], "ward"))
    assert table.query("chosen").index.tolist() == [2]


def test_one_normal_cloud_is_not_reported_as_clustered():
    traces = [agglomerate(x, "ward") for x in np.random.default_rng(3).normal(size=(12, 30, 2))]
    options = {"most": 2, "reference": "normal", "repeats": 9}
    p_values = [quality.against_noise(trace, **options).loc[2, "p_value"] for trace in traces]
    assert 0.3 < np.mean(p_values) < 0.8
    assert sum(quality.gap_statistic(trace, 2).loc[1, "chosen"] for trace in traces) >= 10


@pytest.mark.parametrize("measure", [quality.against_noise, quality.gap_statistic])
@pytest.mark.parametrize(
    ("trace", "options", "message"),
    [
        (divide(BINARY), {"max_points": 4}, "max_points=5"),
        (divide(BINARY), {"reference": "norml"}, 'Did you mean "normal"'),
        (divide(datasets.five_point_table()), {}, "a table has none"),
        (divide(BINARY, metric="jaccard"), {}, "reference='shuffled'"),
        (divide(BINARY, metric="cosine"), {"reference": "shuffled"}, "defined for only"),
        (divide([0, 1, 5]), {"reference": "shuffled"}, "one column"),
    ],
)
def test_undefined_request_is_rejected(measure, trace, options, message):
    with pytest.raises(InputError, match=message):
        measure(trace, **options)


def test_gap_statistic_of_identical_points_is_rejected():
    with pytest.raises(InputError, match="All distances are 0"):
        quality.gap_statistic(agglomerate([3, 3, 3], "single"))


def test_shuffling_sparse_counts_omits_the_rows_that_become_zero():
    counts = np.kron(np.eye(4), np.ones((8, 1))) * np.random.default_rng(0).integers(1, 9, (32, 4))
    trace = agglomerate(counts, "average", metric="cosine")
    table = quality.against_noise(trace, 4, reference="shuffled", repeats=9)
    assert table.loc[4, ["silhouette", "p_value"]].tolist() == [1, 0.1]
    assert quality.gap_statistic(trace, 3, reference="shuffled")["expected_log_w"].notna().all()
