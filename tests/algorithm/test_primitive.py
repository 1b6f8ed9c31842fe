"""The primitive algorithm against the fast loop, and the tracing of a user's linkage function."""

import io
import math
from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
from Bio import Phylo
from numpy.testing import assert_allclose

from hctrace import (
    DistanceTable,
    InputError,
    Points,
    SimilarityTable,
    agglomerate,
    datasets,
    plots,
    quality,
    tied_trees,
)
from hctrace.algorithm import primitive
from tests.support import naive


def build_definition(name, points):
    """Return the built-in linkage `name` as a function of two clusters, with no recurrence."""
    if hasattr(primitive, f"{name}_linkage"):
        return getattr(primitive, f"{name}_linkage")
    # Weighted and median linkage depend on the merge order, which the calls reveal: a cluster
    # that is passed for the first time is the union of the two that hold its members.
    cluster_by_row = {row: row for row in range(len(points))}

    def get_nested_cluster(rows):
        parts = tuple(dict.fromkeys(cluster_by_row[row] for row in rows))
        if len(parts) == 2:
            cluster_by_row.update(dict.fromkeys(rows, parts))
        return cluster_by_row[rows[0]]

    def compute_distance(distances, a, b):
        clusters = get_nested_cluster(a.tolist()), get_nested_cluster(b.tolist())
        return naive.compute_distance(name, *clusters, distances, points)

    return compute_distance


@pytest.mark.parametrize("name", naive.LINKAGES)
def test_the_fast_loop_gives_the_primitive_merges_tables_and_ties(name):
    tied_step_count = 0
    for points in map(naive.generate_points, range(60)):
        fast = agglomerate(Points(points), name)
        slow = agglomerate(Points(points), build_definition(name, points))
        assert np.array_equal(fast.tree.children, slow.tree.children)
        assert fast.inversions == slow.inversions
        for fast_step, slow_step in zip(fast.steps, slow.steps, strict=True):
            assert_allclose(fast_step.before.values, slow_step.before.values, atol=1e-12)
            assert fast_step.ties == slow_step.ties
            tied_step_count += fast_step.tied
    assert tied_step_count > 60


def test_the_primitive_loop_yields_the_five_point_example():
    steps = primitive.merge_clusters(datasets.five_point_table().values, primitive.single_linkage)
    merges = [([*clusters[i]], [*clusters[j]], table[i, j]) for clusters, table, i, j in [*steps]]
    assert merges == [([3], [4], 1), ([0], [1], 2), ([0, 1], [2], 4), ([0, 1, 2], [3, 4], 7)]


def find_clustroid(distances, rows):
    return min(rows, key=lambda row: round(sum(distances[row][other] for other in rows), 9))


def clustroid(distances, a, b):
    return distances[find_clustroid(distances, a)][find_clustroid(distances, b)]


def radius(distances, a, b):
    """The farthest member from the union's centroid, by the identity for Euclidean distances."""
    squares = np.asarray(distances)[np.ix_([*a, *b], [*a, *b])] ** 2
    return math.sqrt((squares.mean(axis=1) - squares.mean() / 2).max())


def diameter(distances, a, b):
    return max(distances[i][j] for i, j in combinations([*a, *b], 2))


def minimax(distances, a, b):
    return min(max(distances[i][j] for j in [*a, *b]) for i in [*a, *b])


def union_mean(distances, a, b):
    return fmean(distances[i][j] for i, j in combinations([*a, *b], 2))


@pytest.mark.parametrize(
    ("function", "expected_heights"),
    [
        (clustroid, [1, 4, 11]),  # the clustroids are 0, then 1
        (radius, [0.5, 7 / 3, 7.75]),  # the centroids are 0.5, 5/3 and 4.25
        (diameter, [1, 4, 12]),
        (minimax, [1, 3, 8]),  # the prototypes are 0, 1 and 4
        (union_mean, [1, 8 / 3, 6.5]),
    ],
)
def test_a_linkage_function_gives_heights_worked_by_hand_and_a_brute_force_search(
    function, expected_heights
):
    assert_allclose(agglomerate([0, 1, 4, 12], function).heights, expected_heights)
    for points in map(naive.generate_points, range(30)):
        table = naive.compute_euclidean_table(points)
        trace = agglomerate(Points(points), function)
        clusters = [[row] for row in range(len(points))]
        for step in trace.steps:
            values = np.array(
                [[(a != b) * function(table, a, b) for a in clusters] for b in clusters]
            )
            (i, j), *ties = naive.find_closest_pairs(values)
            assert_allclose(step.before.values, values)
            assert len(step.ties) == len(ties)
            clusters[i] = sorted(clusters[i] + clusters.pop(j))
            assert step.cluster == tuple(str(row + 1) for row in clusters[i])


def test_every_view_shows_a_linkage_function(pdflatex):
    trace = agglomerate(Points([0, 1, 4, 12], list("abcd")), union_mean)
    assert "Your linkage (union_mean) on 4 points" in str(trace)
    for form in ("both", "definition", "shortcut"):
        line = "d({a,b}, c) = union_mean(distances, [0, 1], [2]) = 2.667"
        assert line in str(trace.steps[0].explain(form))
    assert trace.cut(height=3).clusters == (("a", "b", "c"), ("d",))
    assert Phylo.read(io.StringIO(trace.to_newick()), "newick").distance("d") == 6.5
    assert "Your linkage (union_mean)" in plots.dendrogram(trace).get_title()
    figure = plots.side_by_side(trace.data, ["single", union_mean], k=2).figure
    assert "Your linkage (union_mean), sizes 3, 1" in figure.alt
    assert pdflatex(trace.to_latex()).exists()


def test_measures_use_the_original_distances_and_the_function():
    points = [0, 1, 3, 20, 22, 25]
    trace = agglomerate(points, radius)
    builtin = agglomerate(points, "single")
    assert_allclose(trace.get_distances(np.array([0]), np.arange(6)), [points])
    assert quality.silhouette(trace.cut(k=2)) == quality.silhouette(builtin.cut(k=2))
    options = {"k": 3, "repeats": 5}
    expected = quality.stability(agglomerate(points, "complete"), **options)
    assert quality.stability(agglomerate(points, diameter), **options).equals(expected)


def test_a_function_named_like_a_built_in_linkage_is_not_taken_for_it():
    def single(distances, a, b):
        return diameter(distances, a, b)

    with pytest.raises(InputError, match=r"single-linkage trace, got Your linkage \(single\)"):
        plots.spanning_tree(agglomerate([0, 1, 4], single))


@pytest.mark.parametrize(
    ("operation", "message"),
    [
        (lambda: agglomerate([0, 1, 4], minimax).to_json(), "to_json cannot store"),
        (lambda: tied_trees([0, 1, 2], minimax), "tied_trees need a built-in"),
        (lambda: agglomerate(SimilarityTable([[0.5]]), minimax), "function needs points or dist"),
        (lambda: agglomerate(np.arange(501), minimax), "up to 500 objects, got 501"),
        (lambda: plots.linkage_geometry(agglomerate([0, 1], minimax).step(1)), "cannot draw"),
    ],
)
def test_what_a_function_cannot_do_is_refused_by_name(operation, message):
    with pytest.raises(InputError, match=message):
        operation()


@pytest.mark.parametrize("value", [math.nan, math.inf, -1.0, None, "3", np.ones(2)])
def test_an_invalid_result_names_the_step_and_both_clusters(value):
    def faulty(distances, a, b):
        return value if len(a) + len(b) == 4 else distances[a[0], b[0]]

    with pytest.raises(InputError, match=r"step 2, for the clusters \{a,b,c\} and d, faulty"):
        agglomerate(Points([0, 1, 4, 12], list("abcd")), faulty)


def test_an_asymmetric_function_is_refused():
    def directed_hausdorff(distances, a, b):
        return distances[np.ix_(a, b)].min(axis=1).max()

    with pytest.raises(InputError, match="gave 10, but 9 with a and b exchanged"):
        agglomerate([0, 1, 10, 14], directed_hausdorff)


def test_the_half_scale_halves_the_heights_of_a_function():
    trace = agglomerate([0, 2, 3, 9], primitive.average_linkage, height_scale="half")
    assert_allclose(trace.heights, [0.5, 1.25, 11 / 3])
    assert trace.steps[0].entry == 1


def test_an_exception_names_the_clusters_and_keeps_its_cause():
    with pytest.raises(InputError, match="table for step 1, for the clusters 1 and 2") as caught:
        agglomerate([0, 1, 4], lambda distances, a, b: 1 / (len(a) - 1))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_function_cannot_change_the_distances_or_the_clusters():
    def overwrite_members(distances, a, b):
        result = distances[np.ix_(a, b)].max()
        a[:] = 0
        return result

    table = DistanceTable([[1], [4, 3]])
    assert agglomerate(table, overwrite_members).heights.tolist() == [1, 4]
    with pytest.raises(InputError, match="read-only"):
        agglomerate(table, lambda distances, a, b: distances.fill(0))
