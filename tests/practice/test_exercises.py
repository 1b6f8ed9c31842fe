"""The exercise checks: `exercises` and `step_checks`."""

import numpy as np
import pytest

from hctrace import (
    DistanceTable,
    InputError,
    SimilarityTable,
    agglomerate,
    datasets,
    divide,
    practice,
)

TABLE = datasets.five_point_table()
SINGLE, AVERAGE = agglomerate(TABLE, "single"), agglomerate(TABLE, "average")
LETTERS = agglomerate(DistanceTable([[7], [9, 6], [5, 2, 8]], list("ABCD")), "single")
STEPS = [("4", "5", 1), ("1", "2", 2), ("12", "3", 4), ("123", "45", 7)]
CHECKS = {
    "number": lambda x: practice.check_number(x, 26 / 3, {8.25: "No sizes."}, why="Why."),
    "row": lambda x: practice.check_row(x, AVERAGE.steps[0], why="Why."),
    "later row": lambda x: practice.check_row(x, AVERAGE.steps[2], why="Why."),
    "table": lambda x: practice.check_table(x, SINGLE.table(2), why="Why."),
    "merge": lambda x: practice.check_merge(x, SINGLE.steps[1], why="Why."),
    "letters": lambda x: practice.check_merge(x, LETTERS.steps[0], why="Why."),
    "later letters": lambda x: practice.check_merge(x, LETTERS.steps[1], why="Why."),
    "split": lambda x: practice.check_merge(x, divide(TABLE).steps[0], why="Why."),
    "later split": lambda x: practice.check_merge(x, divide(TABLE).steps[1], why="Why."),
    "steps": lambda x: practice.check_steps(x, TABLE, "single", why="Why."),
    "partition": lambda x: practice.check_partition(x, SINGLE.cut(k=3), why="Why."),
    "function": lambda x: practice.check_function(x, "average", why="Why."),
    "choice": lambda x: practice.check_choice(x, "ward", {"single": "It chains."}, why="Why."),
    "that": lambda x: practice.check_that(x, (lambda xs: sum(xs) == 10, "Make ten."), why="Why."),
}
CORRECT_ANSWERS = {
    "number": [8.67, "26/3", "8⅔"],
    "row": [np.array([10.5, 8.5, 7]), {1: 10.5, "2": "8,5", ("3",): 7}, "10½, 8.5, 7"],
    "later row": [8.7],
    "table": [[[4], [8, 7]], SINGLE.table(2).to_frame(), SINGLE.table(2)],
    "merge": [(2, 1), (["1"], ["2"], 2), "1 and 2"],
    "letters": ["BD", "db", "B, D", "B D", "{B,D}", {"b", "d"}, ["BD"], ("BD", 2), "B | D"],
    "later letters": ["ABD", "BD | A", ("a", "bd", 5)],
    "split": [("45", "123"), "123 | 45"],
    "later split": [("12", "3", 4)],
    "steps": [STEPS],
    "partition": [
        *([[4, 5], [3], [2, 1]], ["12", "3", "45"], "12 | 3 | 45", [[1, 2], 3, [4, 5]]),
        *(np.array([7, 7, 0, 2, 2]), {1: "x", 2: "x", 3: "y", 4: "z", 5: "z"}, SINGLE.cut(k=3)),
    ],
    "choice": [" Ward", "(ward)", "ward."],
    "that": [[4, 6]],
}


@pytest.mark.parametrize(
    ("name", "answer"), [(name, a) for name, answers in CORRECT_ANSWERS.items() for a in answers]
)
def test_correct_answers_are_accepted(name, answer):
    verdict = CHECKS[name](answer)
    assert repr(verdict) == "Correct. Why."
    assert verdict


@pytest.mark.parametrize(
    ("name", "answer", "included", "excluded"),
    [
        ("number", 8.25, "No sizes.", "8.6"),
        ("number", 9, "too few decimal places", "8.6"),
        ("row", [10, 8, 7], "d({4,5}, 1) is not 10", "10.5"),
        ("row", [10.5, 8.5], "3 numbers, for 1, 2, 3", "7"),
        ("row", {1: 10.5}, "3 in all", "7"),
        ("later row", [8.25], "counted equally", "8.6"),
        ("table", [[4], [9, 7]], "d({1,2}, {4,5}) is not 9", "8"),
        ("table", [[4], [8, 6]], "copy it", "7"),
        ("table", [[16], [64, 49]], "squared", "7"),
        ("table", TABLE.values, "a table for {1,2}, 3, {4,5}", "7"),
        ("merge", (1, 3), "not the closest", "2"),
        ("merge", (1, 2, 3), "height 3", "height 2"),
        ("merge", (3, 4), "which are 1, 2, 3, {4,5}", "closest"),
        ("letters", "AB", "not the closest", "D"),
        ("letters", "ABC", "Give two clusters", "D"),
        ("split", ("5", "1234", 11), "too soon", "{4,5}"),
        ("steps", [*STEPS[:3], ("123", "45", 11)], "Step 4", "7"),
        ("partition", [0, 0, 0, 1, 1], "You have 2 clusters", "3"),
        ("partition", [[1], [2, 3], [4, 5]], "2 and 3 are not in one", "1"),
        ("partition", [[1, 2], [4, 5]], "3 is in none", "4"),
        ("choice", "single", "It chains.", "ward"),
        ("that", [1, 2], "Make ten.", "Why"),
    ],
)
def test_wrong_answers_are_explained_without_the_expected_value(name, answer, included, excluded):
    text = repr(CHECKS[name](answer))
    assert text.startswith("Not quite. ")
    assert included in text
    assert excluded not in text


@pytest.mark.parametrize("name", CHECKS)
def test_placeholders_are_not_answered_yet(name):
    for answer in (None, ..., [None, None], [(..., ..., ...)], {"1": None}, "", []):
        assert repr(CHECKS[name](answer)).startswith("Not answered yet")


def test_the_first_missing_step_is_named():
    assert repr(CHECKS["steps"]([STEPS[0], ...])) == "Not answered yet. Step 2 is still to do."


@pytest.mark.parametrize("name", CHECKS)
def test_arbitrary_values_are_rejected_and_escaped(name):
    arrays = [np.zeros((2, 3, 4)), np.array(3), np.array([]), np.array(["a", "b"])]
    others = [object(), "<b>x", 1j, {"a": {}, "b": 1}, [[1, [9]], 3], print, b"x", np.nan, True]
    for answer in (*arrays, *others):
        verdict = CHECKS[name](answer)
        assert not verdict
        assert "<b>x" not in verdict._repr_html_()


def test_any_tied_pair_is_a_correct_merge():
    step = agglomerate([0, 1, 2, 9], "complete").steps[0]
    outcomes = [practice.check_merge(pair, step).outcome for pair in ((1, 2), (3, 2), (1, 3))]
    assert outcomes == [True, True, False]


@pytest.mark.parametrize(
    ("linkage", "scale"),
    [("ward", "distance"), ("ward", "squared"), ("ward", "increase"), ("average", "half")],
)
def test_steps_are_checked_on_the_height_scale_of_the_trace(linkage, scale):
    step = agglomerate(datasets.five_points(), linkage, height_scale=scale).steps[2]
    assert practice.check_merge((step.left, step.right, round(step.height, 2)), step)
    assert practice.check_row(step.after.values[step.after.new_row].round(2), step)
    assert not practice.check_merge((step.left, step.right, 2 * step.height), step)


@pytest.mark.parametrize(
    ("row", "message"), [([29, 23, 14.33], "left out"), ([29.17, 23.17, 14.5], "wrong sign")]
)
def test_errors_in_the_last_term_of_ward_s_formula_are_named(row, message):
    step = agglomerate(datasets.five_points(), "ward", height_scale="increase").steps[0]
    assert message in practice.check_row(row, step).message


@pytest.mark.parametrize(
    ("answer", "expected", "options", "text"),
    [
        (0.866, 0.75**0.5, {}, "Correct."),
        (0.87, 0.75**0.5, {}, "Correct."),
        (
            0.86,
            0.75**0.5,
            {},
            "Not quite. It is not 0.86. It has too few decimal places: the task asks for 3.",
        ),
        (0.86, 0.75**0.5, {"decimals": 2}, "Correct."),
        (3, 3.5, {}, "Not quite. 3 is too small."),
        (3.6, 3.5, {}, "Not quite. 3.6 is too large."),
        (19.01, 19, {}, "Not quite. 19.01 is too large."),
        (28.02, 28 + 4e-15, {}, "Not quite. 28.02 is too large."),
        (6.99, 7, {"decimals": 2}, "Correct."),
    ],
)
def test_a_number_is_judged_by_the_marking_rule(answer, expected, options, text):
    assert repr(practice.check_number(answer, expected, **options)) == text


def test_a_failed_assertion_on_a_verdict_shows_its_message():
    for answer, text in ((None, "Not answered yet"), (8.25, "No sizes")):
        verdict = CHECKS["number"](answer)
        with pytest.raises(AssertionError, match=text):
            assert verdict, verdict


def test_rows_and_tables_of_similarities_are_checked():
    trace = agglomerate(SimilarityTable([[0.9], [0.2, 0.4]], list("ABC")), "single")
    assert practice.check_row([0.4], trace.steps[0])
    assert practice.check_row([0.2], trace.steps[0]).message.startswith("s({A,B}, C) is not 0.2")
    assert practice.check_table([[0.4]], trace.table(1))


def test_a_bare_name_is_a_cluster_of_one():
    labels = ["Leeds", "York", "Norwich"]
    expected = (("Leeds", "York"), ("Norwich",))
    assert practice.read_partition([["york", "leeds"], "Norwich"], labels) == expected
    with pytest.raises(InputError, match="York is in more than one"):
        practice.read_partition([["York", "Leeds"], ["York", "Norwich"]], labels)


@pytest.mark.parametrize(("entry", "is_correct"), [(1240, True), (1230, False), (1200, False)])
def test_a_table_entry_may_be_rounded_to_three_significant_digits(entry, is_correct):
    table = agglomerate(DistanceTable([[1000], [1250, 1236]]), "single").table(1)
    assert practice.check_table([[entry]], table).correct == is_correct
