"""Stability and branch support, against their definitions."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage, to_tree
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from hctrace import DistanceTable, InputError, Points, agglomerate, datasets, divide, quality

FIVE = agglomerate(datasets.five_point_table(), "single")
LINE = agglomerate(np.arange(20) ** 2, "single")


@pytest.mark.parametrize("is_table", [False, True])
def test_stability_follows_its_definition(cloud, is_table):
    trace = agglomerate(DistanceTable(pdist(cloud[:30])) if is_table else cloud[:30], "average")
    generator, indices, overlaps = np.random.default_rng(5), [], [[], [], [], []]
    for _ in range(8):
        rows = generator.choice(30, 15, replace=False)
        new = fcluster(linkage(cloud[rows], "average"), 4, "maxclust")
        old = trace.cut(k=4).assignments[rows]
        indices.append(adjusted_rand_score(old, new))
        candidates = [set(rows[new == cluster]) for cluster in set(new)]
        for cluster in set(old):
            members = set(rows[old == cluster])
            overlaps[cluster].append(max(len(members & c) / len(members | c) for c in candidates))
    assert min(map(len, overlaps)) < 8  # some samples miss a small cluster
    result = quality.stability(trace, 4, repeats=8, fraction=0.5, seed=5)
    assert result.loc[4].tolist() == pytest.approx([np.mean(indices), *map(np.mean, overlaps)])


@pytest.mark.parametrize("method", ["ward", "centroid", "diana", "kmeans"])
def test_separated_groups_are_stable_and_supported(three_groups, method):
    trace = (divide if method in ("diana", "kmeans") else agglomerate)(three_groups, method)
    table = quality.stability(trace, [6, 3], repeats=10)
    assert table.loc[3].dropna().tolist() == [1, 1, 1, 1]
    assert table.loc[6, "adjusted_rand"] < 1
    support = quality.branch_support(trace, "rows", repeats=10)
    assert support.query("size == 15")["support"].tolist() == [1, 1, 1]
    assert support["height"].tolist() == [trace.step(number).height for number in support.index]


@pytest.mark.parametrize("method", ["single", "average", "ward", "diana"])
def test_ties_do_not_pass_for_stability(method):
    trace = (divide if method == "diana" else agglomerate)(np.ones((20, 2)), method)
    assert abs(quality.stability(trace, 2, repeats=200).loc[2, "adjusted_rand"]) < 0.3


def test_a_replicate_with_constant_rows_does_not_abort_branch_support():
    trace = agglomerate(datasets.iris(), "average", metric="correlation")
    support = quality.branch_support(trace)["support"]
    assert support.between(0, 1).all()


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("resample", ["columns", "rows"])
def test_branch_support_follows_its_definition(resample, is_sparse):
    values = np.random.default_rng(0).normal(size=(10, 12))
    if is_sparse:  # a third of the column samples leave row 0 all zero
        values[0, 1:] = 0
    trace = agglomerate(values, "average", metric="correlation")
    generator, outcomes = np.random.default_rng(3), {number: [] for number in range(1, 9)}
    for _ in range(15):
        rows = generator.permutation(10)[: 8 if resample == "rows" else 10]
        replicate = values if resample == "rows" else generator.choice(values, 12, axis=1)
        rows = rows[replicate[rows].any(axis=1)]
        _, nodes = to_tree(linkage(replicate[rows], "average", "correlation"), rd=True)
        clusters = [set(rows[node.pre_order()]) for node in nodes]
        for number, found in outcomes.items():
            members = {int(label) - 1 for label in trace.step(number).cluster} & set(rows)
            if 1 < len(members) < len(rows):
                found.append(members in clusters)
    expected = {number: np.mean(found) for number, found in outcomes.items()}
    table = quality.branch_support(trace, resample, repeats=15, seed=3)
    assert table["support"].to_dict() == pytest.approx(expected)
    assert min(expected.values()) < 1


def test_branch_that_only_the_tie_rule_forms_has_partial_support():
    trace = agglomerate(Points([(0, 0), (0, 0), (0, 0), (5, 7)]), "average")
    pair_support, triple_support = quality.branch_support(trace)["support"]
    assert 0.2 < pair_support < 0.5
    assert triple_support == 1


def test_seed_determines_the_result(cloud):
    trace = agglomerate(cloud[:20], "ward")
    measures = quality.stability, quality.against_noise, quality.gap_statistic
    for measure in measures:
        first, same, other = (measure(trace, 3, repeats=3, seed=seed) for seed in (0, 0, 1))
        assert first.equals(same)
        assert not first.equals(other)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: quality.stability(FIVE, 4), "samples of 4 objects, k.* must be"),
        (lambda: quality.stability(LINE, 3, fraction=80), "`fraction` must be"),
        (lambda: quality.stability(FIVE, 2, fraction=0.2), "too small"),
        (lambda: quality.stability(LINE, 3, repeats=0), "repeats.* must be"),
        (lambda: quality.stability(LINE, 3, max_points=10), "max_points=16"),
        (lambda: quality.branch_support(FIVE), "resample='rows'"),
        (lambda: quality.branch_support(LINE), "fewer than two columns"),
    ],
)
def test_undefined_request_is_rejected(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_divisive_replicates_of_a_table_match_those_of_its_points(cloud):
    from_points, from_table = divide(cloud[:15]), divide(DistanceTable(pdist(cloud[:15])))
    expected = quality.stability(from_points, 3, repeats=4)
    assert quality.stability(from_table, 3, repeats=4).equals(expected)
