"""Reading the cells of an answer sheet, against the version 1 homework."""

import datetime as dt

import pytest

from hctrace import DistanceTable, Points
from hctrace.practice import Problem
from hctrace.practice.homework import grade, make_worksheets
from tests.support.classroom import fill_sheet, read_marks, save_sheet, solve_worksheet
from tests.support.paths import FIXTURES

VERSION_1 = FIXTURES / "homework_v1"
BLANK = VERSION_1 / "blank.csv"
CORRECT = [["B", "E", 5], ["A", "D", 6], ["BE", "C", 7.5], ["AD", "BCE", 11.5]]


def replace_step(number, *cells):
    return fill_sheet(BLANK, [*CORRECT[: number - 1], list(cells), *CORRECT[number:]])


@pytest.fixture
def grade_rows(tmp_path):
    def get_result(rows, name="a.csv", homework=VERSION_1, index=0):
        save_sheet(rows, tmp_path / "returned" / name)
        return grade(homework, tmp_path / "returned", tmp_path / "marks").students[index]

    return get_result


@pytest.mark.parametrize(
    "cell", ["15/2", "=15/2", "'15/2", "7 1/2", "7½", "7.5 (15/2)", "7,5", " 7.50 "]
)
def test_a_correct_number_is_read_in_any_form(grade_rows, cell):
    result = grade_rows(replace_step(3, "BE", "C", cell))
    assert (result.mark, result.report.steps[2].height) == (100, 7.5)


@pytest.mark.parametrize(
    "cell",
    [
        "15-Feb", "15. Feb", "07. Mai", "15-févr", "15-02", "2月15日", "2/15/2027", "07.05.2027",
        "Jul-05", "7-May", dt.date(2027, 2, 15), 46433, 7500, "seven", "#VALUE!",
    ],
)  # fmt: skip
def test_a_converted_or_unreadable_height_is_held(grade_rows, tmp_path, cell):
    name = "a.csv" if isinstance(cell, str) else "a.xlsx"
    result = grade_rows(replace_step(3, "BE", "C", cell), name)
    (row, *_) = read_marks(tmp_path / "marks")
    assert (result.status, result.mark, row["mark"], row["provisional"]) == ("held", None, "", "88")
    assert "Step 3" in row["notes"]
    summary = (tmp_path / "marks" / "summary.html").read_text("utf-8")
    assert all(text in summary for text in (name, "Step 3", "Provisional mark: 88%"))
    feedback = next(tmp_path.glob("marks/feedback/Student-1*.html")).read_text("utf-8")
    assert "to review" in feedback
    assert "<table" not in feedback


def test_a_sheet_of_dates_is_graded_once(grade_rows, monkeypatch):
    answers = []
    check = Problem.check
    monkeypatch.setattr(Problem, "check", lambda self, a: answers.append(a) or check(self, a))
    result = grade_rows(fill_sheet(BLANK, [[*step[:2], "15-Feb"] for step in CORRECT]))
    assert (result.status, len(answers)) == ("held", 1)


@pytest.mark.parametrize(
    ("cells", "kinds", "mark"),
    [
        (["A", "D", 6, "", 12, 10.5], [], 100),
        (["A", "D", 6, 0, 12, 10.5, "-", 12], [], 100),
        (["A", "D", 6, "", "", 10.5, "", 12], [], 100),
        (["A", "D", 6, "", 12.9, 10.5], ["arithmetic"], 100),
        (["A", "D", 6, "", "12.0", "10. Mai"], ["unreadable"], 100),
        (["A", "D"], ["missing"], 88),
    ],
)
def test_the_optional_columns_never_lower_the_mark(grade_rows, cells, kinds, mark):
    result = grade_rows(replace_step(2, *cells))
    assert (result.kinds, result.mark) == (kinds, mark)


@pytest.mark.parametrize(
    ("index", "row"),
    [
        (6, [0, "A", "B", 0]),
        (6, [0, "A, B, C, D, E", "", 0]),
        (6, ["start", "{A} {B} {C} {D} {E}", "-", "-"]),
        (6, ["I used average linkage, and I rounded every height to two decimal places"]),
        (6, ["", "see my working on the second sheet"]),
        (6, ["(number)", "(members)", "(members)", "(distance)"]),
        (8, ["", "the next two steps were hard"]),
        (10, [5, "ABCDE", "", 11.5]),
        (10, [5, "ABCDE"]),
        (10, ["", "ABCDE", "-", "-"]),
        (10, [4, "AD", "BCE", 11.5]),
    ],
)
def test_an_extra_row_costs_nothing(grade_rows, index, row):
    rows = fill_sheet(BLANK, CORRECT)
    rows.insert(index, row)
    assert grade_rows(rows).mark == 100


STRUCTURES = {
    "root first": CORRECT[::-1],
    "two merges on a line": [["B, E", "A, D", "5, 6"], *CORRECT[2:]],
    "two merges at one height": [["BE", "AD", 5], *CORRECT[2:]],
    "first members": [*CORRECT[:2], ["B", "C", 7.5], ["A", "B", 11.5]],
    "new names": [*CORRECT[:2], ["G6", "C", 7.5], ["G7", "G8", 11.5]],
    "letters for clusters": [*CORRECT[:2], ["u", "C", 7.5], ["v", "w", 11.5]],
    "both in one cell": [[f"{a}+{b}", "", height] for a, b, height in CORRECT],
    "shifted left": [[a + b, height] for a, b, height in CORRECT],
    "shifted right": [[a, b, "", height] for a, b, height in CORRECT],
    "numbers for letters": [[2, 5, 5], [1, 4, 6], [25, 3, 7.5], [14, 235, 11.5]],
    "singletons first": [["A,B,C,D,E", "", 0], *CORRECT],
    "a split height": [*CORRECT[:2], ["BE", "C", 7, 5], CORRECT[3]],
}


@pytest.mark.parametrize("name", STRUCTURES)
def test_a_right_answer_in_another_structure_never_gets_a_low_mark(grade_rows, name):
    result = grade_rows(fill_sheet(BLANK, STRUCTURES[name]))
    assert (result.status, result.mark) in [("held", None), ("marked", 100)]
    assert result.notes or result.mark == 100


def test_points_named_by_their_values_are_held(grade_rows, tmp_path):
    (tmp_path / "class.txt").write_text("Student 1")
    make_worksheets(
        tmp_path / "class.txt", "single", tmp_path / "out", data=Points([2, 3, 1.5, 4.5])
    )
    steps = [["1.5", "2", 0.5], ["1.5+2", "3", 1], ["1.5+2+3", "4.5", 1.5]]
    rows = fill_sheet(next(tmp_path.glob("out/students/*.csv")), steps)
    assert grade_rows(rows, homework=tmp_path / "out").status == "held"


def test_steps_numbered_from_zero_are_held(grade_rows):
    rows = fill_sheet(BLANK, CORRECT)
    for number, row in enumerate(rows[6:10]):
        row[0] = number
    assert grade_rows(rows).status == "held"


def test_the_answer_of_another_student_is_held(grade_rows, tmp_path):
    steps = [["C", "E", 4], ["A", "CE", 5.5], ["B", "D", 6], ["ACE", "BD", 8.5]]
    result = grade_rows(fill_sheet(BLANK, steps))
    assert result.status == "held"
    assert "This is the answer to another student's problem (code DBRD-RKJG)." in result.notes
    feedback = next(tmp_path.glob("marks/feedback/Student-1*.html")).read_text("utf-8")
    assert "DBRD" not in feedback


def test_a_wrong_sheet_without_a_code_is_held(grade_rows):
    rows = replace_step(3, "BE", "C", 9)
    rows[3][1] = ""
    assert grade_rows(rows).status == "held"


@pytest.mark.parametrize(
    ("steps", "mark"),
    [([*CORRECT[:3], ["AD", "BCE", 12.3]], 75), (CORRECT[:2], 50), ([s[:2] for s in CORRECT], 38)],
)
def test_a_wrong_or_unfinished_answer_is_marked(grade_rows, steps, mark):
    assert grade_rows(fill_sheet(BLANK, steps)).mark == mark


def test_a_partial_row_is_not_a_split_height(grade_rows):
    result = grade_rows(replace_step(2, "A", "D", 6, "", 12))
    assert (result.report.correct, result.notes) == (True, [])


@pytest.mark.parametrize("power", [1, 2])
def test_ward_rows_may_be_plain_or_squared(grade_rows, power):
    # The points are A (2, 9), B (3, 8), C (1, 4) and D (8, 7).
    row = ["", "", *(round(square ** (power / 2), 2) for square in (30, 130 / 3))]
    steps = [["A", "B", 1.41, *row], ["AB", "C", 5.48], ["ABC", "D", 7.35]]
    rows = fill_sheet(VERSION_1 / "returned" / "points.csv", steps)
    assert grade_rows(rows, index=3).report.correct


def test_reordered_rows_and_rough_work_are_read(grade_rows):
    rows = fill_sheet(BLANK, CORRECT)
    rows[6:10] = rows[9:5:-1]
    rows = [["", *row] for row in [["My homework"], *rows, ["A", 0], [1, 11, 0, 4]]]
    assert grade_rows(rows, "a.xlsx").mark == 100


@pytest.mark.parametrize("step_cell", [1, "", "two", "#REF!"])
def test_a_row_with_an_invalid_step_number_is_read_by_position(grade_rows, step_cell):
    rows = fill_sheet(BLANK, CORRECT)
    rows[7][0] = step_cell
    result = grade_rows(rows)
    assert result.mark == 100
    assert result.notes == ["Row 8 has no valid step number, and was read as step 2."]


@pytest.mark.parametrize("heading", ["", "distance"])
@pytest.mark.parametrize("column", range(4))
def test_one_heading_may_be_overwritten(grade_rows, column, heading):
    rows = fill_sheet(BLANK, CORRECT)
    rows[5][column] = heading
    assert grade_rows(rows).mark == 100


@pytest.mark.parametrize("column", [1, 2])
def test_a_sheet_without_a_cluster_column_is_held(grade_rows, column):
    rows = fill_sheet(BLANK, CORRECT)
    for row in rows[5:]:
        del row[column]
    assert grade_rows(rows, "GNRZ-VBSN.csv").status == "held"


@pytest.mark.parametrize("heading", ["height", "step", "to A"])
def test_rough_work_to_the_right_may_repeat_a_heading(grade_rows, heading):
    rows = fill_sheet(BLANK, CORRECT)
    for row, cell in zip(rows[5:], [heading, 99, 98], strict=False):
        row += ["", cell]
    assert grade_rows(rows).report.correct


def test_rough_work_is_not_the_fraction_of_a_diameter(grade_rows, tmp_path):
    (tmp_path / "class.txt").write_text("Student 1")
    make_worksheets(tmp_path / "class.txt", "diana", tmp_path / "out", seed=1)
    blank = next(tmp_path.glob("out/students/*.csv"))
    steps = solve_worksheet(blank.with_suffix(".html"), "diana")
    rows = fill_sheet(blank, [[a, b, int(height), "", 7] for a, b, height in steps])
    assert grade_rows([[*row, "", ""][:6] for row in rows], homework=tmp_path / "out").mark == 100


@pytest.mark.parametrize(
    ("height", "status"), [(1236, "marked"), ("1,236", "held"), ("1.236", "held"), (1250, "marked")]
)
def test_a_thousands_separator_is_held(grade_rows, tmp_path, height, status):
    (tmp_path / "class.txt").write_text("Student 1")
    table = DistanceTable([[100], [1236, 1240]], labels=["A", "B", "C"])
    make_worksheets(tmp_path / "class.txt", "single", tmp_path / "out", data=table)
    rows = fill_sheet(
        next(tmp_path.glob("out/students/*.csv")), [["A", "B", 100], ["AB", "C", height]]
    )
    assert grade_rows(rows, homework=tmp_path / "out").status == status
