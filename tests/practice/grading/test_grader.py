"""`check`, on answers that were worked out independently."""

from random import Random

import numpy as np
import pytest

from hctrace import (
    DistanceTable,
    InputError,
    Points,
    SimilarityTable,
    agglomerate,
    datasets,
    divide,
)
from hctrace.practice import KINDS, METHODS, Problem, check, check_merge, check_row, make_problem
from hctrace.practice.grading.answers import parse_answer
from tests.support.paths import ROOT

TABLE = datasets.five_point_table()
SINGLE = [("4", "5", 1), ("1", "2", 2), ("12", "3", 4), ("123", "45", 7)]
SIMILARITIES = SimilarityTable([[0.9], [0.3, 0.6], [-0.2, 0.1, 0.5]], list("ABCD"))


def get_kinds(report):
    return [(mistake.step, mistake.kind) for mistake in report.mistakes]


def get_answer(trace):
    return [(step.left, step.right, step.height) for step in trace.steps]


@pytest.mark.parametrize("method", METHODS)
def test_traces_of_tied_and_scaled_data_get_full_marks(method):
    random = np.random.default_rng(0)
    for scale in (1e-6, 1, 1e7):
        for values in (random.integers(0, 3, (9, 2)), random.normal(size=(9, 2))):
            points = Points(values * scale)
            answer = get_answer(
                divide(points) if method == "diana" else agglomerate(points, method)
            )
            assert check(points, method, answer).correct
            root = 0 if method == "diana" else -1
            answer[root] = (*answer[root][:2], answer[root][2] * 1.15)
            assert check(points, method, answer).score < 1


@pytest.mark.parametrize(
    ("height", "kind", "last_credit"),
    [
        *((height, None, 1) for height in (8.7, 8.67, 8.64, 8.69, "26/3", "8,667", "8⅔")),
        (8.6, "rounding", 0.75),
        (8.8, "rounding", 0.75),
        (9, "rounding", 0.75),
        (8.63, "arithmetic", 0),
        (8.9, "arithmetic", 0),
        (8, "arithmetic", 0),
        (-8.67, "arithmetic", 0),
        (9.5, "stale-or-miscopied", 0),
        (75.1, "squared-distance", 0.5),
        (4.33, "height-scale", 0.5),
        ("lots", "unreadable", 0),
        ("15-Feb", "unreadable", 0),
        (float("nan"), "unreadable", 0),
        (None, "missing", 0),
    ],
)
def test_last_height_of_average_linkage(height, kind, last_credit):
    report = check(TABLE, "average", [*SINGLE[:3], ("45", "123", height)])
    assert get_kinds(report) == ([(4, kind)] if kind else [])
    assert report.credits == (1, 1, 1, last_credit)
    assert len(report.unreadable) == len(report.review_reasons) == (kind == "unreadable")


@pytest.mark.parametrize(("height", "kind"), [(8.25, "unweighted-average"), (11, "other-linkage")])
def test_another_linkage_throughout_gets_half_marks(height, kind):
    answer = [*SINGLE[:3], ("123", "45", height)]
    report = check(TABLE, "average", answer)
    assert (get_kinds(report), report.percent) == ([(4, kind)], 50)
    answer[0] = ("4", "5", None)
    assert check(TABLE, "average", answer).credits == (0.25, 0.5, 0.5, 0.5)


def test_one_wrong_height_gets_half_marks_only_if_no_row_contradicts_the_other_linkage():
    # Average linkage gives 8.67, and weighted linkage 8.25.
    explanation = "The whole answer fits a wrong rule, so it gets half marks."
    report = check(TABLE, "average", [*SINGLE[:3], ("123", "45", 8.25)])
    assert report.percent == 50
    assert explanation in " ".join(repr(report).split())
    report = check(TABLE, "average", [*SINGLE[:2], ("12", "3", 4, [8.67]), ("123", "45", 8.25)])
    assert (get_kinds(report), report.credits) == ([(4, "arithmetic")], (1, 1, 1, 0))
    assert "half marks" not in repr(report)


def test_imprecise_numbers_cost_a_quarter_of_a_step_once():
    table = DistanceTable([[2.34], [6.46, 9.6]])
    report = check(table, "single", [(1, 2, 2), ("12", 3, 6.4)])
    assert (get_kinds(report), report.credits) == ([(1, "rounding"), (2, "rounding")], (0.75, 1))


@pytest.mark.parametrize(
    ("exact", "decimals", "right", "wrong"),
    [
        (4.567, None, [4.54, 4.59, 4.6], [4.53, 4.61]),
        (4.567, 4, [4.5673, 4.567, 4.57], [4.5674, 4.56]),
        (0.04567, None, [0.0454, 0.046], [0.0453, 0.05, 0]),
        (123456.789, None, [123456.76, 123456.8, 123457, 123500, 123000], [123456.75, 120000]),
    ],
)
def test_the_tolerance_follows_the_decimals(exact, decimals, right, wrong):
    table = DistanceTable([[exact]])
    reports = [check(table, "single", [(1, 2, h)], decimals=decimals) for h in right + wrong]
    assert [report.score == 1 for report in reports] == [True] * len(right) + [False] * len(wrong)


@pytest.mark.parametrize(
    ("row", "kind"),
    [
        ([28.83, 22.83, 14.17], None),
        ([28.8, 22.8, 14.2], None),
        ([29, 23, 14.33], "omitted-term"),
        ([29, 23, 14.3], "omitted-term"),
        ([29.17, 23.17, 14.5], "wrong-sign"),
        ([29.33, 23.33, 14.67], "merged-sum"),
    ],
)
@pytest.mark.parametrize("height_scale", ["distance", "increase"])
def test_first_row_of_ward_increases(row, kind, height_scale):
    height = 1 if height_scale == "distance" else 0.5
    answer = [(4, 5, height, row)]
    report = check(datasets.five_points(), "ward", answer, height_scale=height_scale, k=4)
    assert get_kinds(report) == ([(1, kind)] if kind else [])


@pytest.mark.parametrize("decimals", [1, 2, 3])
def test_a_ward_height_that_is_one_percent_off_is_wrong(decimals):
    problem = make_problem("ward", 5, seed=3)
    answer = [(a, b, round(height, decimals)) for a, b, height in get_answer(problem.trace)]
    assert problem.check(answer).correct
    index = problem.trace.heights.round(3).tolist().index(9.883)
    answer[index] = (*answer[index][:2], 9.99)
    assert get_kinds(problem.check(answer)) == [(index + 1, "arithmetic")]


def test_a_wrong_copy_is_named():
    villages = DistanceTable([[3], [9, 5], [12, 10, 6]], list("PQRS"))
    answer = [("P", "Q", 3, [9, 10]), ("R", "S", 6, [9]), ("PQ", "RS", 9)]
    report = check(villages, "single", answer)
    assert (get_kinds(report), report.credits) == ([(1, "stale-or-miscopied")], (0.5, 1, 1))
    assert report.mistakes[0].cause == "That is the larger old entry."


def test_another_linkage_is_not_named_if_it_fits_only_part_of_the_answer():
    answer = [("4", "5", 1, [11, 9, 7]), *SINGLE[1:]]
    assert "complete" not in repr(check(TABLE, "single", answer))


def test_a_wrong_entry_costs_half_a_step_if_it_is_shown():
    # (7 + 7) / 2 is written as 5, so the last height is (2 × 9.5 + 5) / 3 = 8.
    answer = [
        ("4", "5", 1, [10.5, 8.5, 5]),
        ("1", "2", 2, {"3": 4, "45": 9.5}),
        ("12", "3", 4, [8]),
        ("123", "45", 8),
    ]
    report = check(TABLE, "average", answer)
    assert (get_kinds(report), report.credits) == ([(1, "arithmetic")], (0.5, 1, 1, 1))
    assert "d({4,5}, 3) is not 5" in report.mistakes[0].message
    assert check(TABLE, "average", [step[:3] for step in answer]).credits == (1, 1, 1, 0)


def test_wrong_rows_never_lower_a_mark():
    report = check(TABLE, "single", [("4", "5", 1, [0, 0, 99]), *SINGLE[1:]])
    assert (report.percent, report.correct) == (100, False)


def test_the_report_shows_the_arithmetic_of_the_first_wrong_step_only():
    answer = [("4", "5", 1, [10.5, 8.9, 7]), *SINGLE[1:3], ("123", "45", 8.97)]
    text = repr(check(TABLE, "average", answer))
    assert "d({4,5}, 2) = (1 × 8 + 1 × 9) / (1 + 1) = 8.5" in text
    assert "Step 4" in text
    assert text.count(" × ") == 2
    assert text.endswith("Credit for each step: 1, 1, 1, 0. That is 3 out of 4.")


@pytest.mark.parametrize(
    ("method", "scale", "equation"),
    [
        ("ward", "distance", "√(((1 + 1) × 49 + (1 + 1) × 25 − 1 × 4) / (1 + 1 + 1)) = 6.928"),
        ("ward", "increase", "((1 + 1) × 24.5 + (1 + 1) × 12.5 − 1 × 2) / (1 + 1 + 1) = 24"),
        ("median", "squared", "(49 + 25) / 2 − 4 / 4 = 36"),
        ("weighted", "half", "d({1,2}, 3) / 2 = (3.5 + 2.5) / 2 = 3"),
        ("diana", "distance", "d(1, 3) = 7"),
    ],
)
def test_the_arithmetic_is_on_the_scale_of_the_task(method, scale, equation):
    answer = get_answer(Problem(method, Points([0, 2, 7]), height_scale=scale).trace)
    answer = [(left, right, 99 if len(left + right) == 3 else h) for left, right, h in answer]
    assert equation in repr(check([0, 2, 7], method, answer, height_scale=scale))


def test_a_wrong_pair_loses_its_step_and_later_steps_follow_it():
    report = check(TABLE, "single", [SINGLE[0], ("2", "3", 4), ("1", "23", 2), SINGLE[3]])
    assert (get_kinds(report), report.credits) == ([(2, "not-closest")], (1, 0, 1, 1))


def test_an_entry_that_is_overlooked_for_two_steps_is_charged_once():
    report = check(TABLE, "single", [*SINGLE[1:3], SINGLE[0], SINGLE[3]])
    assert (get_kinds(report), report.credits) == ([(1, "not-closest")], (0, 1, 1, 1))


@pytest.mark.parametrize(("entry", "is_correct"), [(4.15, True), (4.16, False)])
def test_a_pair_is_right_within_the_tolerance(entry, is_correct):
    table = DistanceTable([[4.12], [9, entry]], list("ABC"))
    assert check(table, "single", [("B", "C", entry), ("A", "BC", 4.12)]).correct == is_correct


def test_ward_s_merged_sum_is_named_when_it_changes_a_merge():
    answer = [("A", "B", 0.5), ("C", "D", 4.5), ("AB", "CD", 21)]
    report = check(Points([0, 1, 3, 6], list("ABCD")), "ward", answer)
    assert get_kinds(report) == [(1, "merged-sum")]


def test_squared_heights_are_charged_once():
    problem = make_problem("ward", 8, seed=0)
    report = problem.check([(a, b, height**2) for a, b, height in get_answer(problem.trace)])
    assert (get_kinds(report), report.score) == ([(1, "squared-distance")], 6.5 / 7)


@pytest.mark.parametrize(
    ("method", "answer", "kinds"),
    [
        ("min", [("A", "B", 0.9, [0.6, 0.1]), ("AB", "C", 0.6), ("ABC", "D", 0.5)], []),
        ("max", [("A", "B", 0.9), ("C", "D", 0.5), ("AB", "CD", -0.2)], []),
        ("average", [("A", "B", 0.9, [0.45, "−0.05"]), ("C", "D", 0.5), ("AB", "CD", 0.2)], []),
        ("single", [("A", "B", 0.9), ("C", "D", 0.5), ("AB", "CD", -0.2)], [(2, "other-linkage")]),
        ("single", [("A", "D", -0.2), ("AD", "B", 0.9), ("ABD", "C", 0.6)], [(1, "not-closest")]),
    ],
)
def test_similarities_merge_the_largest_entry_first(method, answer, kinds):
    assert get_kinds(check(SIMILARITIES, method, answer)) == kinds


def test_one_minus_the_similarity_is_a_height_on_another_scale():
    report = check(SIMILARITIES, "average", [("A", "B", 0.1), ("C", "D", 0.5), ("AB", "CD", 0.8)])
    assert (get_kinds(report), report.credits) == ([(1, "height-scale")], (0.5, 1, 1))


def test_upgma_heights_are_half_of_the_published_distances():
    # The 5S ribosomal RNA example of Wikipedia's article on UPGMA.
    table = DistanceTable([[17], [21, 30], [31, 34, 28], [23, 21, 39, 43]], list("abcde"))
    answer = [
        ("a", "b", 8.5, [25.5, 32.5, 22]),
        ("ab", "e", 11),
        ("c", "d", 14),
        ("abe", "cd", 16.5),
    ]
    assert check(table, "upgma", answer, height_scale="half").correct
    assert get_kinds(check(table, "upgma", answer)) == [(1, "height-scale")]
    doubled = [(left, right, 2 * height) for left, right, height, *_ in answer]
    report = check(table, "upgma", doubled, height_scale="half")
    assert (get_kinds(report), report.score) == ([(1, "height-scale")], 0.875)


def test_binary_data_is_graded_with_its_metric():
    points = Points([[1, 1, 0, 0], [1, 1, 1, 0], [0, 0, 1, 1]], list("ABC"))
    answer = [("A", "B", "1/3", [0.88]), ("AB", "C", "7/8")]
    assert check(points, "average", answer, metric="jaccard").correct
    assert check(points, "average", answer, metric="hamming").score < 1


def test_parallel_vectors_have_cosine_distance_zero():
    points = Points([[0.1, 0.7, 0.3], [0.3, 2.1, 0.9], [1, 0, 0]])
    assert check(points, "single", [(1, 2, 0)], metric="cosine", k=2).correct


def test_k_sets_the_number_of_required_steps():
    assert check(TABLE, "single", SINGLE[:3], k=2).correct
    assert get_kinds(check(TABLE, "single", SINGLE[:2], k=2)) == [(3, "missing")]
    report = check(TABLE, "single", SINGLE, k=2)
    assert (get_kinds(report), report.percent) == ([(4, "extra-steps")], 100)
    assert check(TABLE, "diana", [("123", "45", 11)], k=2).correct


def test_diana_on_kaufman_and_rousseeuw_s_five_objects():
    table = DistanceTable([[2], [6, 5], [10, 9, 4], [9, 8, 5, 3]], list("abcde"))
    answer = [("ab", "cde", 10), ("c", "de", 5), ("d", "e", 3), ("a", "b", 2)]
    assert check(table, "diana", answer).correct
    reordered = check(table, "diana", [answer[0], answer[3], answer[1], answer[2]])
    assert (get_kinds(reordered), reordered.credits) == ([(2, "not-widest")], (1, 0, 1, 1))
    stopped = [("a", "bcde", 10), ("b", "cde", 9), *answer[1:3]]
    assert get_kinds(check(table, "diana", stopped)) == [(1, "stopped-early")]
    halved = check(table, "diana", [(left, right, height / 2) for left, right, height in answer])
    assert (get_kinds(halved), halved.credits) == ([(1, "height-scale")], (0.5, 1, 1, 1))


@pytest.mark.parametrize(("gap", "is_correct"), [(0.02, True), (0.2, False)])
def test_diana_accepts_a_seed_within_the_tolerance(gap, is_correct):
    answer = [("1", "23", 10 + gap), ("2", "3", 5 + gap)]
    assert check([0, 5, 10 + gap], "diana", answer).correct == is_correct


def test_another_entry_is_not_a_truncation_of_the_diameter():
    table = DistanceTable([[100], [1230, 1236]])
    assert check(table, "diana", [("12", 3, 1230)], k=2).score == 0.5


def test_any_seed_is_correct_among_equidistant_objects():
    answer = [([i], list(range(1, i)), 1) for i in range(30, 1, -1)]
    assert check(DistanceTable(1 - np.eye(30)), "diana", answer).correct


@pytest.mark.parametrize(
    ("answer", "kinds", "score"),
    [
        ([], [(1, "missing")], 0),
        (None, [(1, "missing")], 0),
        ("4 5 1", [(1, "unreadable"), (2, "missing")], 0),
        (SINGLE[:2], [(3, "missing")], 0.5),
        ([None, *SINGLE[1:]], [(1, "missing")], 0.75),
        ([*SINGLE, ("123", "45", 8)], [(5, "extra-steps")], 1),
        ([*SINGLE, SINGLE[3]], [(5, "extra-steps")], 1),
        ([SINGLE[0], ("5", "4", "1.0"), *SINGLE[1:]], [(2, "extra-steps")], 1),
        ([SINGLE[0], *SINGLE[:3]], [(2, "extra-steps"), (4, "missing")], 0.75),
        ([SINGLE[1]], [(1, "not-closest"), (2, "missing")], 0),
        ([*SINGLE, ("", "", "")], [], 1),
        ([*SINGLE[:2], ("1", "3", 4), SINGLE[3]], [(3, "not-a-cluster")], 0.875),
        ([("4", "4", 1), *SINGLE[1:]], [(1, "not-a-cluster")], 0.875),
        ([("4", "9", 1), *SINGLE[1:]], [(1, "unreadable")], 0.875),
        ([("4", "5", 1, [10, 8]), *SINGLE[1:]], [(1, "unreadable")], 1),
        ([("4", "5", 1, {1: 10, 2: 8, 3: ""}), *SINGLE[1:]], [], 1),
        ([("4", "5", 1, "10; 8; 7; 0"), *SINGLE[1:]], [], 1),
        ([SINGLE[0], ("1", "2", 2, {1: 0, 3: 4, 5: 8}), *SINGLE[2:]], [], 1),
        ([SINGLE[0], ("1", "2", 2, {4: 8, 5: 9}), *SINGLE[2:]], [(2, "unreadable")], 1),
    ],
)
def test_partial_and_malformed_answers(answer, kinds, score):
    report = check(TABLE, "single", answer)
    assert (get_kinds(report), report.score) == (kinds, pytest.approx(score))


def test_report_holds_the_steps_as_they_were_read():
    report = check(TABLE, "single", [("5", "4", "1,0", {1: "10", 2: "?"})])
    assert report.steps[:2] == ((("5",), ("4",), 1, {("1",): 10}), ((), (), None, None))


@pytest.mark.parametrize("method", METHODS)
def test_arbitrary_values_get_a_report(method):
    random, problem = Random(method), make_problem(method, 5, seed=0)
    values = [
        None,
        ...,
        "",
        "Z",
        "ABCDE",
        -1,
        0,
        1e308,
        1e-320,
        True,
        [],
        [[]],
        {1: 2},
        object(),
        1j,
    ]
    for _ in range(60):
        answer = [[*step, None] for step in get_answer(problem.trace)]
        for _ in range(3):
            random.choice(answer)[random.randrange(3)] = random.choice(values)
            random.choice(answer)[3] = random.choices(values, k=random.randrange(4))
        report = problem.check(answer)
        assert 0 <= report.score <= 1
        assert {mistake.kind for mistake in report.mistakes} <= KINDS.keys()
        assert repr(report).startswith("Not quite")


def test_typed_text_is_escaped_in_html():
    assert "&lt;img" in check(TABLE, "single", [("4", "5", "<img src=x>")])._repr_html_()


def test_a_thousands_separator_is_explained():
    report = check(DistanceTable([[1059]]), "single", [(1, 2, "1,059")])
    assert "decimal mark. Write thousands without one." in report.mistakes[0].message
    assert report.review_reasons[0].endswith("1.059. A comma is read as a decimal mark.")


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (
            [*SINGLE[:3], ("123", "45", "7-Feb")],
            'Step 4: The height cannot be read. "7-Feb" is not a number.',
        ),
        (
            [*SINGLE[:2], ("1", "3", 4), SINGLE[3]],
            "Step 3: The student wrote 1 and 3, which is not a possible pair.",
        ),
        (
            [SINGLE[0], ("2", "3", 4), ("1", "23", 2), SINGLE[3]],
            "Every height is right, in some order, but step 2 loses marks.",
        ),
    ],
)
def test_a_review_reason_names_its_step_and_has_no_advice_for_the_student(answer, reason):
    assert check(TABLE, "single", answer).review_reasons == (reason,)


@pytest.mark.parametrize(
    ("data", "method", "options", "message"),
    [
        (list(range(61)), "single", {}, "up to 60 objects"),
        ([0, 1, 3], "ward", {"metric": "manhattan"}, "Euclidean"),
        (TABLE, "single", {"decimals": 1.5}, "decimals must be a whole number"),
        (TABLE, "single", {"k": 5}, "from 1 to 4"),
        (TABLE, "diana", {"k": 1}, "from 2 to 5"),
        (TABLE, "diana", {"height_scale": "half"}, "height_scale"),
        (SIMILARITIES, "ward", {}, "(?i)similarit"),
        (SIMILARITIES, "diana", {}, "(?i)similarit"),
    ],
)
def test_invalid_problems_are_refused(data, method, options, message):
    with pytest.raises(InputError, match=message):
        check(data, method, [], **options)


def test_a_linkage_function_is_refused_by_name():
    def measure_nearest(distances, a, b):
        return min(distances[i][j] for i in a for j in b)

    step = agglomerate(TABLE, measure_nearest).steps[0]
    for grade in (
        lambda: check(TABLE, measure_nearest, SINGLE),
        lambda: check_merge((4, 5), step),
        lambda: check_row([10, 8, 7], step),
    ):
        with pytest.raises(InputError, match="linkage function measure_nearest"):
            grade()
    with pytest.raises(InputError, match="kmeans"):
        check_merge(("12", 3), divide([0, 1, 5], "kmeans").steps[0])


def test_a_report_can_be_asserted_and_scaled():
    reports = [check(TABLE, "single", answer) for answer in (SINGLE, SINGLE[:2], None)]
    assert list(map(bool, reports)) == [True, False, False]
    assert [4 * report.score for report in reports] == [4, 2, 0]


def test_parsing_needs_no_data():
    steps, mistakes = parse_answer([("b", "a", "3/2"), ("AB", "X", None)], "ABC")
    assert steps == [(("B",), ("A",), 1.5, None), (("A", "B"), (), None, None)]
    assert [(m.step, m.kind) for m in mistakes] == [(2, "unreadable"), (2, "missing")]


def test_the_manual_prints_the_marking_rule():
    manual = " ".join((ROOT / "docs/practice.md").read_text("utf-8").replace(">", " ").split())
    rule = make_problem("single", 4, seed=0).marking_rule
    assert len(rule) == 3
    assert " ".join(rule) in manual


def test_a_row_that_is_rounded_to_integers_is_reported():
    report = check(datasets.five_points(), "ward", [(4, 5, 1, [29, 23, 14])], k=4)
    assert (1, "rounding") in get_kinds(report)


def test_ward_heights_without_the_factor_two_are_on_another_scale():
    answer = [("C", "D", 1.58), ("B", "CD", 2.86), ("A", "E", 3.54), ("AE", "BCD", 6.99)]
    report = make_problem("ward", 5, seed=3).check(answer)
    assert (get_kinds(report), report.score) == ([(1, "height-scale")], 0.875)


def test_a_height_may_be_the_root_of_a_rounded_square():
    # The distance is 0.7245, its square is 0.5249, and √0.525 is 0.725.
    assert check(Points([[0, 0], [0.68, 0.25]]), "centroid", [(1, 2, 0.725)]).correct


@pytest.mark.parametrize(
    ("method", "answer"),
    [
        ("single", [("A", "D", -0.2), ("AD", "B", 0.1), ("ABD", "C", 0.3)]),
        ("single", [("A", "D", -0.2), ("AD", "C", 0.5), ("ACD", "B", 0.9)]),
        ("average", [("A", "D", -0.2), ("AD", "C", 0.4), ("ACD", "B", 0.53)]),
    ],
)
def test_merging_the_smallest_similarity_first_is_named(method, answer):
    report = check(SIMILARITIES, method, answer)
    assert get_kinds(report) == [(1, "reversed-order")]
    assert report.score == 0.5


def test_each_wrong_pair_loses_its_step():
    answer = [("A", "B", 20), ("AB", "C", 17), ("ABC", "D", 14), ("ABCD", "E", 9.25)]
    table = DistanceTable([[20], [16, 18], [15, 13, 14], [12, 11, 10, 4]], list("ABCDE"))
    assert check(table, "average", answer).credits == (0, 0, 0, 1)
