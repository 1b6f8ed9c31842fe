"""Generated problems, and problems that hold an instructor's own data."""

from dataclasses import replace
from hashlib import sha256
from itertools import permutations, product
from random import Random

import numpy as np
import pytest
from scipy.cluster import hierarchy

from hctrace import DistanceTable, InputError, Points, SimilarityTable, tied_trees
from hctrace.formatting.blocks import Figure
from hctrace.formatting.document import Document
from hctrace.practice import METHODS, Problem, make_problem, problems
from hctrace.practice.hints import build_hints
from tests.support.students import LINKAGES, SQUARED_LINKAGES, Page, Student

METHODS_AND_KINDS = list(product(METHODS, ("table", "points")))
TABLE = DistanceTable([[4], [10, 12], [15, 17, 7]], ["oak", "elm", "ash", "fir"])


@pytest.mark.parametrize(("method", "kind"), METHODS_AND_KINDS)
def test_given_numbers_are_integers_and_there_is_no_tie_or_inversion(method, kind):
    for n in (4, 7, 10):
        problem = make_problem(method, n, seed=n, kind=kind)
        table, trace = problem.table, problem.trace
        assert table.labels == tuple("ABCDEFGHIJ"[:n])
        assert not any(step.tied for step in trace.steps)
        assert not trace.inversions
        assert all(cell.isdigit() for row in problem.build_given_table().rows for cell in row[1:])
        d = table.values
        if kind == "points":
            values = problem.points.values
            assert np.allclose(d, np.linalg.norm(values[:, None] - values, axis=2))
        assert all(d[i, j] <= d[i, k] + d[k, j] + 1e-9 for i, j, k in permutations(range(n), 3))
        assert table.is_euclidean or method not in SQUARED_LINKAGES
        if method != "diana":
            assert np.allclose(trace.to_linkage(), hierarchy.linkage(table.condensed(), method))


@pytest.mark.parametrize(("method", "kind"), METHODS_AND_KINDS)
def test_rounding_to_one_decimal_place_changes_no_step(method, kind):
    for seed in range(6):
        problem = make_problem(method, 4 + seed, seed, kind=kind)
        steps = Student(Page(problem), Random(seed), extra_decimals=-1).solve_problem()
        clusters = [{problem.labels[i] for i in step.left + step.right} for step in steps]
        assert clusters == [set(step.cluster) for step in problem.steps]


@pytest.mark.parametrize("method", LINKAGES)
def test_every_other_linkage_changes_a_height_or_a_merge(method):
    for seed in range(6):
        problem = make_problem(method, 4 + seed, seed)
        for other in set(LINKAGES) - {method}:
            matrix = hierarchy.linkage(problem.table.condensed(), other)
            assert abs(matrix - problem.trace.to_linkage()).max() >= 0.15
        assert problem.find_indistinguishable_linkages() == []


@pytest.mark.parametrize(
    ("method", "data", "options", "names"),
    [
        ("upgma", TABLE, {}, ["weighted"]),
        ("upgma", TABLE, {"k": 2, "height_scale": "half"}, ["single", "complete", "weighted"]),
        ("single", SimilarityTable([[0.9], [0.4, 0.4]]), {}, ["complete", "average", "weighted"]),
        ("diana", TABLE, {}, []),
    ],
)
def test_linkages_that_own_data_cannot_distinguish_are_listed(method, data, options, names):
    assert Problem(method, data, **options).find_indistinguishable_linkages() == names


@pytest.mark.parametrize(
    "data", [Points([0, 1 / 3, 139.6917]), DistanceTable([[1 / 3], [7, 139.6917]])]
)
def test_the_printed_numbers_are_the_graded_ones(data):
    for digits, expected in ((6, {0.333333, 139.6917}), (4, {0.3333, 139.7})):
        problem = Problem("single", data, digits=digits)
        printed = {float(cell) for row in problem.build_given_table().rows for cell in row[1:]}
        assert expected < printed == set(problem.data.values.flat)
        assert problem.trace.data is problem.data
        assert replace(problem, k=2).data is problem.data


def test_a_seed_gives_the_released_problem():
    digest = sha256()
    for (method, kind), n, ties in product(METHODS_AND_KINDS, (4, 6, 9), (False, True)):
        problem = make_problem(method, n, seed=n, kind=kind, ties=ties)
        digest.update(repr((problem.table.values**2).round().tolist()).encode())
    assert digest.hexdigest()[:16] == "2f65774d65014816"


@pytest.mark.parametrize(("method", "kind"), METHODS_AND_KINDS)
def test_ties_gives_a_tied_step(method, kind):
    for n in (4, 7):
        assert any(step.tied for step in make_problem(method, n, 2, kind=kind, ties=True).steps)


def test_a_tie_can_change_the_tree():
    tables = (make_problem("complete", 6, seed, ties=True).table for seed in range(20))
    assert any(len(tied_trees(table, "complete")) > 1 for table in tables)


def test_seeds_give_different_problems_with_equally_many_leaf_pairs():
    generated = [make_problem("average", 6, seed) for seed in range(40)]
    assert len({problem.table.values.tobytes() for problem in generated}) == 40
    assert {sum(len(step.cluster) == 2 for step in p.steps) for p in generated} == {2}


def test_a_seed_reproduces_its_problem():
    problem = make_problem("ward")
    assert repr(make_problem("ward", seed=problem.seed)) == repr(problem)
    expected = [11, 10, 12, 16, 16, 8, 16, 18, 11, 17]  # from the first release
    assert make_problem("upgma", 5, seed=7).table.condensed().tolist() == expected


def test_the_question_marks_no_cell():
    assert make_problem("single", 5, seed=1).build_given_table().marks == {}


@pytest.mark.parametrize("method", SQUARED_LINKAGES)
def test_a_solution_uses_the_squares_of_the_question_and_gives_plain_heights(method):
    problem = make_problem(method, 5, seed=1)
    solution, height = problem.solution(), problem.steps[0].height
    table = next(block for block in solution.blocks if hasattr(block, "rows"))
    assert table.rows == problem.build_given_table().rows
    assert f"height 1 = √{round(height**2)} = " in solution.to_text()
    assert "squared" not in solution.blocks[-1].svg


@pytest.mark.parametrize(
    ("method", "data", "options", "answer", "phrase"),
    [
        ("max", TABLE, {"k": 2}, [("oak", "elm", 4), ("ash", "fir", 7)], "there are 2 clusters"),
        ("diana", TABLE, {"k": 2}, [("oak elm", "ash fir", 17)], "there are 2 clusters"),
        ("upgma", TABLE, {"k": 3, "height_scale": "half"}, [("oak", "elm", 2)], "half of"),
        ("ward", DistanceTable([[2.5]]), {}, [(1, 2, 2.5)], "Ward's height"),
        (
            "min",
            SimilarityTable([[0.9], [0.2, 0.4]]),
            {},
            [(1, 2, 0.9), (12, 3, 0.4)],
            "similarity",
        ),
        (
            "single",
            Points([[1, 1, 0], [1, 0, 1]]),
            {"metric": "jaccard"},
            [(1, 2, 0.67)],
            "Jaccard",
        ),
        ("single", DistanceTable([[0.034]]), {}, [(1, 2, 0.034)], "Keep 4 decimal places"),
    ],
)
def test_an_instructor_s_problem_is_stated_solved_and_graded(method, data, options, answer, phrase):
    problem = Problem(method, data, **options)
    assert problem.method in METHODS
    assert phrase in problem.task
    assert problem.check(answer).correct
    assert len(problem.steps) == len(answer)
    assert f"Step {len(answer) + 1} " not in problem.solution().to_text()
    assert isinstance(problem.solution().blocks[-1], Figure)


def test_an_instructor_s_table_is_printed_as_given():
    assert Problem("ward", TABLE).build_given_table().caption == "Distances"


def test_show_formula_controls_the_update_formula():
    problem = make_problem("average", 5, seed=1)
    texts = [
        Document(replace(problem, show_formula=flag).build_rule_blocks()).to_text()
        for flag in (True, False)
    ]
    assert ["d(X+Y, Z)" in text for text in texts] == [True, False]
    assert all("mean distance" in text for text in texts)


@pytest.mark.parametrize("method", ["ward", "diana"])
def test_only_the_last_hint_gives_the_step(method):
    hints = build_hints(make_problem(method, 5, seed=1).steps[1])
    assert ["Step 2 of 4" in Document(hint).to_text() for hint in hints] == [False, False, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 3}, "from 4 to 10"),
        ({"n": 11}, "from 4 to 10"),
        ({"method": "kmeans"}, "method"),
        ({"kind": "x"}, "kind"),
        ({"seed": 1.5}, "seed"),
        ({"ties": "no"}, "ties"),
    ],
)
def test_invalid_arguments_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        make_problem(**{"method": "single", **options})


def test_the_search_stops_after_the_maximum_attempt_count(monkeypatch):
    monkeypatch.setattr(problems, "MAX_ATTEMPT_COUNT", 0)
    with pytest.raises(InputError, match="No fair single problem"):
        make_problem("single", 4)
