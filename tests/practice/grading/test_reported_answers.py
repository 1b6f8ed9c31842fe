"""Answers that an earlier grader marked wrongly. Each stands for its kind."""

import math

import pytest

from hctrace import DistanceTable, Points, datasets
from hctrace.practice import Problem, check, make_problem

FIVE_POINT_TABLE = datasets.five_point_table()
SIX_OBJECT_TABLE = DistanceTable(
    [[5], [15, 13], [16, 19, 17], [12, 11, 14, 16], [12, 13, 13, 9, 8]], list("ABCDEF")
)
LINE = Points([0, 1, 4, 10, 12], list("ABCDE"))
LINE_ANSWER = [("A", "B", 1), ("D", "E", 2), ("AB", "C", 3), ("ABC", "DE", 6)]


def build_points(*rows):
    return Points(list(rows), list("ABCDE"[: len(rows)]))


def test_a_ward_height_that_is_off_by_three_tenths_is_wrong():
    problem = make_problem("ward", n=5, seed=2)
    *first, last = problem.steps
    assert last.height == pytest.approx(7.506, abs=5e-4)
    answer = [*((s.left, s.right, round(s.height, 1)) for s in first), (last.left, last.right, 7.2)]
    report = problem.check(answer)
    assert ([mistake.kind for mistake in report.mistakes], report.percent) == (["arithmetic"], 75)


def test_a_row_with_too_few_decimals_is_not_correct():
    report = check(FIVE_POINT_TABLE, "ward", [(4, 5, 1, [12, 9.7, 8])], k=4)
    assert [mistake.kind for mistake in report.mistakes] == ["rounding"] * 3


def test_a_small_slip_gets_no_cause():
    (mistake,) = check(FIVE_POINT_TABLE, "average", [(4, 5, 1, [10.5, 8.5, 7.1])], k=4).mistakes
    assert (mistake.kind, mistake.cause) == ("arithmetic", "")


def test_four_decimals_lose_nothing():
    points = build_points((0, 0), (1, 0), (4, 8))
    assert check(points, "average", [("A", "B", 1), ("AB", "C", 8.7442)]).correct


def test_pairs_that_tie_at_the_stated_precision_merge_in_either_order():
    points = build_points((0, 0), (3, 0), (10, 0), (12.9, 0.75))
    assert check(
        points, "single", [("A", "B", "3.00"), ("C", "D", "3.00"), ("AB", "CD", 7)]
    ).correct


@pytest.mark.parametrize("places", [3, 4])
def test_squares_that_are_kept_to_the_printed_precision_get_full_marks(places):
    problem = Problem("ward", build_points((0, 0), (0.13, 0.03), (0.9, 0.9)))
    assert "Keep 3 decimal places (4 in squares)" in problem.task
    ab, ac, bc = (round(square, places) for square in (0.0178, 1.62, 1.3498))
    heights = [math.sqrt(ab), math.sqrt(round((2 * ac + 2 * bc - ab) / 3, places))]
    answer = [("A", "B", round(heights[0], 3)), ("AB", "C", round(heights[1], 3))]
    assert problem.check(answer).correct


def test_one_slip_that_is_carried_through_costs_half_a_step():
    answer = [
        ("A", "B", 5, [14, 17.5, 12.5, 12.5]),  # 11.5 is the third entry
        ("E", "F", 8, [12.5, 13.5, 12.5]),
        ("D", "EF", 12.5, [14.17, 14.67]),
        ("AB", "C", 14, [14.33]),
        ("ABC", "DEF", 14.33),
    ]
    report = check(SIX_OBJECT_TABLE, "average", answer)
    assert ([mistake.step for mistake in report.mistakes], report.percent) == ([1], 90)


def test_weighted_linkage_for_average_gets_half_marks():
    steps = Problem("weighted", SIX_OBJECT_TABLE).steps
    report = check(SIX_OBJECT_TABLE, "average", [(s.left, s.right, s.height) for s in steps])
    assert (report.mistakes[0].kind, report.percent) == ("unweighted-average", 50)


@pytest.mark.parametrize(("digits", "printed"), [(6, "139.6917"), (4, "139.7")])
def test_an_answer_that_is_exact_for_the_printed_coordinates_is_correct(digits, printed):
    problem = Problem("single", build_points(139.6917, 139.2, 135.5), digits=digits)
    assert problem.build_given_table().rows[0][1] == printed
    assert problem.check([("A", "B", f"{printed} - 139.2"), ("AB", "C", 3.7)]).correct


def test_the_running_total_of_ward_s_increases_is_named_and_charged_once():
    answer = [("C", "D", 0.5), ("A", "B", 2.5), ("AB", "CD", 22.75), ("ABCD", "E", 247.2)]
    report = check(build_points(0, 2, 5, 6, 20), "ward", answer)
    (mistake,) = report.mistakes
    assert (mistake.kind, report.score) == ("height-scale", 0.875)
    assert "running total" in mistake.cause


@pytest.mark.parametrize(
    ("method", "height"),
    [
        ("single", "min(9, 7) = 7"),
        ("average", "d(x₁x₂x₃,x₄x₅)=8.67"),
        ("average", "d(AB,C)=8.67"),
        ("average", "8.666..."),
        ("average", "h = 26/3 ≈ 8.666…"),
    ],
)
def test_textbook_notation_is_read(method, height):
    table = DistanceTable(FIVE_POINT_TABLE.values, [f"x{i}" for i in range(1, 6)])
    answer = [("x₄", "x₅", 1), ("x₁", "X₂", 2), ("{x₁, x₂}", "x₃", 4), ("x₁x₂x₃", "x₄+x₅", height)]
    assert check(table, method, answer).correct


@pytest.mark.parametrize(
    "closing_row", [("ABCDE", "", ""), ("ABCDE", "ABCDE", 0), ("all", "-", "-")]
)
def test_a_closing_row_costs_nothing(closing_row):
    report = check(LINE, "single", [*LINE_ANSWER, closing_row])
    assert (report.percent, report.review_reasons) == (100, ())


def test_two_tied_merges_on_one_line_are_held_for_review():
    answer = [("AB", "CD", 1), ("AB", "CD", 4), ("ABCD", "E", 14)]
    assert check(build_points(0, 1, 5, 6, 20), "single", answer).review_reasons


@pytest.mark.parametrize(
    "answer",
    [
        LINE_ANSWER[::-1],
        [*LINE_ANSWER[:2], ("A", "C", 3), ("A", "D", 6)],
        [*LINE_ANSWER[:2], ("A", "C", 3), ("A", "D", 6.5)],
        [*LINE_ANSWER[:2], ("G6", "C", 3), ("G8", "G7", 6)],
        [*LINE_ANSWER[:2], ("u", "C", 3), ("w", "v", 6)],
        [*LINE_ANSWER[:2], ("u = AB", "C", 3), ("w (ABC)", "v (DE)", 6)],
        [("A, B", "", 1), ("D, E", "", 2), ("AB, C", "", 3), ("ABC, DE", "", 6)],
        [(0, 1, 1), (10, 12, 2), ("0, 1", 4, 3), ("0, 1, 4", "10, 12", 6)],
        [LINE_ANSWER[1], LINE_ANSWER[0], *LINE_ANSWER[2:]],
        LINE_ANSWER[1:],
    ],
)
def test_an_answer_in_another_notation_or_order_is_held_for_review(answer):
    report = check(LINE, "single", answer)
    assert report.score < 1
    assert report.review_reasons


@pytest.mark.parametrize(
    "answer", [LINE_ANSWER, LINE_ANSWER[:2], [*LINE_ANSWER[:3], ("ABC", "DE", 12)], None]
)
def test_an_answer_that_is_understood_is_not_held(answer):
    assert check(LINE, "single", answer).review_reasons == ()
