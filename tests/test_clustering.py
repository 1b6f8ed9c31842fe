"""Similarities, half heights and the textbook names of the linkages."""

import io
import json

import numpy as np
import pytest
from Bio import Phylo
from scipy.cluster import hierarchy

from hctrace import (
    DistanceTable,
    InputError,
    SimilarityTable,
    agglomerate,
    datasets,
    divide,
    tied_trees,
)
from tests.support.paths import FIXTURES

DEFINITIONS = {"single": np.max, "complete": np.min, "average": np.mean}
SIMILARITIES = SimilarityTable([[0.9], [0.2, 0.4], [0.1, 0.3, 0.7]], list("abcd"))


@pytest.mark.parametrize("linkage", DEFINITIONS)
@pytest.mark.parametrize("seed", range(10))
def test_every_similarity_table_follows_the_definition(linkage, seed):
    table = SimilarityTable(np.random.default_rng(seed).integers(-3, 6, 28) / 10)  # with ties
    for step in agglomerate(table, linkage).steps:
        rows = [[int(label) - 1 for label in cluster] for cluster in step.before.clusters]
        expected = {
            (i, j): DEFINITIONS[linkage](table.values[np.ix_(rows[i], rows[j])])
            for i in range(len(rows))
            for j in range(i + 1, len(rows))
        }
        assert step.before.condensed() == pytest.approx(list(expected.values()), abs=1e-12)
        assert step.height == pytest.approx(max(expected.values()), abs=1e-12)
        assert step.before[step.left, step.right] == pytest.approx(step.height, abs=1e-12)
        assert not step.inverted


@pytest.mark.parametrize("linkage", ["single", "complete", "average", "weighted"])
def test_similarities_give_scipys_tree_of_one_minus_them(linkage):
    similarities = np.random.default_rng(0).uniform(-1, 1, 45)
    trace = agglomerate(SimilarityTable(similarities), linkage)
    assert trace.to_linkage() == pytest.approx(hierarchy.linkage(1 - similarities, linkage))


def test_tiny_similarities_keep_their_order_and_value():
    trace = agglomerate(SimilarityTable([1e-30, 1e-20, 1e-25]), "single")
    assert (trace.steps[0].cluster, trace.heights.tolist()) == (("1", "3"), [1e-20, 1e-25])


def test_tied_similarities_merge_the_first_pair_and_report_the_others():
    table = SimilarityTable([0.3, 0.1, 0.1 + 0.2])
    step = agglomerate(table, "complete").steps[0]
    assert (step.cluster, step.ties) == (("1", "2"), ((("2",), ("3",)),))
    assert len(tied_trees(table, "complete")) == 2


def test_a_similarity_cut_keeps_the_merges_at_or_above_it():
    trace = agglomerate(SIMILARITIES, "single")
    assert [trace.cut(height=height).k for height in (1, 0.9, 0.8, 0.7, 0.4, -1)] == [
        4,
        3,
        3,
        2,
        1,
        1,
    ]
    assert trace.cut(k=2).interval == (0.7, 0.4)
    assert [trace.cut(height=trace.cut(k=k).height).k for k in range(1, 5)] == [1, 2, 3, 4]
    assert trace.to_newick() == "((a:0.1,b:0.1):0.5,(c:0.3,d:0.3):0.3);"


def test_similarities_are_displayed_as_similarities():
    step = agglomerate(SIMILARITIES, "min").steps[0]
    assert "s({a,b}, c) = max(s(a,c), s(b,c)) = max(0.2, 0.4) = 0.4" in repr(step.explain())
    assert "merge a and b at similarity 0.9" in repr(step)
    for view in (step, step.before, SIMILARITIES):
        assert "[0.9]" in repr(view)
        assert "the largest similarity" in repr(view)


def test_half_heights_match_the_published_upgma_tree():
    example = json.loads((FIXTURES / "published/wikipedia_5s_rrna.json").read_text("utf-8"))
    table = DistanceTable(example["distances"], example["labels"])
    trace = agglomerate(table, "upgma", height_scale="half")
    assert trace.heights.tolist() == [8.5, 11, 14, 16.5]
    assert [step.before[step.left, step.right] for step in trace.steps] == [17, 22, 28, 33]
    assert [step.entry for step in trace.steps] == [17, 22, 28, 33]
    assert trace.cut(height=12).k == 3
    tree = Phylo.read(io.StringIO(trace.to_newick()), "newick")
    assert [tree.distance(leaf) for leaf in tree.get_terminals()] == [16.5] * 5


@pytest.mark.parametrize(
    ("synonym", "name"),
    [
        ("min", "single"),
        ("MAX", "complete"),
        ("UPGMA", "average"),
        ("wpgma", "weighted"),
        ("upgmc", "centroid"),
        ("wpgmc", "median"),
    ],
)
def test_a_textbook_name_gives_scipys_linkage(synonym, name):
    points = np.random.default_rng(1).normal(size=(9, 2))
    trace = agglomerate(points, synonym)
    assert trace.method == name
    assert trace.to_linkage() == pytest.approx(hierarchy.linkage(points, name))


@pytest.mark.parametrize(
    ("data", "linkage", "height_scale", "message"),
    [
        (SIMILARITIES, "ward", "distance", "got similarities"),
        (SIMILARITIES, "average", "half", "is for distances"),
        (datasets.five_points(), "ward", "half", "single, complete, average or weighted"),
        (datasets.five_points(), "single", "squared", "Ward, centroid and median"),
        (datasets.five_points(), "centroid", "increase", "Ward linkage only"),
    ],
)
def test_meaningless_combinations_are_refused(data, linkage, height_scale, message):
    with pytest.raises(InputError, match=message):
        agglomerate(data, linkage, height_scale=height_scale)


def test_divide_refuses_similarities():
    with pytest.raises(InputError, match="got similarities"):
        divide(SIMILARITIES)
