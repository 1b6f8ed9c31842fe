"""The round trip: an export is the class list, and comes back with one column filled in.

The layouts follow the exporters of Canvas and Moodle, and Blackboard's Grade Center download.
"""

import csv
import io

import openpyxl
import pytest

from hctrace import DistanceTable, InputError
from hctrace.cli.main import main
from hctrace.practice.homework import grade, make_worksheets
from tests.support.classroom import fill_sheet, read_marks, save_sheet

TABLE = DistanceTable([[2], [6, 5]], labels=["A", "B", "C"])
ANSWERS = [[["A", "B", 2], ["AB", "C", 5]], [["A", "B", 2.4], ["AB", "C", 5]]]  # 100% and 75%
# In each export, the three {} are the cells of the homework. The third student submits nothing.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW1 (55),HW10 (56),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,20.00,(read only)
"One, Zoé",71,001001,u1,S1,{},19.00,95.00
"Two, Student",72,001002,u2,S1,{},EX,
"Three, Student",73,001003,u3,S1,{},,
"Student, Test",99,,5f0c1e,S1,,,
"""
CANVAS_EUROPE = """\
LastName;FirstName;ID;SIS Login ID;Section;HW1 (55)
    Points Possible;;;;;10,00
One;Zoé;71;u1;S1;{}
Two;Student;72;u2;S1;{}
Three;Student;73;u3;S1;{}
"""
MOODLE = """\
First name,Last name,ID number,Institution,Department,Email address,\
Assignment: HW1 (Real),Course total (Real),Last downloaded from this course
Zoé,One,1001,,,s1@x.invalid,{},-,1799400000
Student,Two,,,,s2@x.invalid,{},-,1799400000
Student,Three,1003,,,s3@x.invalid,{},-,1799400000
"""
MOODLE_WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)
Participant 501,Zoé One,s1@x.invalid,Submitted for grading,{},30.00,-
Participant 502,Student Two,s2@x.invalid,Submitted for grading,{},30.00,-
Participant 503,Student Three,s3@x.invalid,No submission,{},30.00,-
"""
BLACKBOARD = """\
Last Name\tFirst Name\tUsername\tStudent ID\tLast Access\tAvailability\t\
Total [Total Pts: up to 5 Score] |801\tHW1 [Total Pts: 5 Score] |802
One\tZoé\tu1\t\t2027-01-08 09:30:00\tYes\t\t{}
Two\tStudent\tu2\t\t2027-01-08 09:31:00\tYes\t\t{}
Three\tStudent\tu3\t\t\tYes\t\t{}
"""


@pytest.fixture
def set_homework(tmp_path):
    """Set homework for a class list, and return the sheets of its first two students."""

    def get_students(class_list):
        homework = make_worksheets(class_list, "single", tmp_path / "out", data=TABLE)
        for assignment, answer in zip(homework.assignments, ANSWERS, strict=False):
            rows = fill_sheet(tmp_path / f"out/students/{assignment.stem}.csv", answer)
            save_sheet(rows, tmp_path / "in" / f"{assignment.code}.csv")
        return [assignment.student for assignment in homework.assignments]

    return get_students


@pytest.fixture
def fill_export(tmp_path):
    def get_results(text, **options):
        (tmp_path / "export.csv").write_text(text, "utf-8")
        directories = (tmp_path / name for name in ("out", "in", "marks"))
        return grade(*directories, gradebook=tmp_path / "export.csv", **options)

    return get_results


@pytest.mark.parametrize(
    ("template", "encoding", "options", "first_id", "marks"),
    [
        (CANVAS, "utf-8", ["HW1"], "001001", ["10", "7.5"]),
        (CANVAS, "utf-8-sig", ["HW1 (55)", "--points", "1"], "001001", ["1", "0.75"]),
        (CANVAS_EUROPE, "utf-8-sig", ["hw1"], "71", ["10", "7,5"]),
        (MOODLE, "utf-8", ["HW1", "--points", "20"], "s1@x.invalid", ["20", "15"]),
        (MOODLE_WORKSHEET, "utf-8-sig", ["Grade"], "s1@x.invalid", ["30", "22.5"]),
        (BLACKBOARD, "utf-16", ["HW1"], "u1", ["5", "3.75"]),
    ],
    ids=["canvas", "points", "canvas-europe", "moodle", "moodle-worksheet", "blackboard"],
)
def test_only_the_marks_change(
    tmp_path, set_homework, template, encoding, options, first_id, marks
):
    export = tmp_path / ("export.xls" if encoding == "utf-16" else "export.csv")
    export.write_text(template.format("", "Needs Grading", "3"), encoding)
    students = set_homework(export)
    assert (len(students), students[0].id) == (3, first_id)
    assert students[0].name in ("Zoé One", "One, Zoé")
    arguments = [tmp_path / "out", tmp_path / "in", "--out", tmp_path / "marks"]
    arguments += ["--gradebook", export, "--column", *options]
    assert main(["grade", *map(str, arguments)]) == 0
    expected = template.format(*marks, "3").replace("\n", "\r\n").encode(encoding)
    assert (tmp_path / "marks" / f"gradebook{export.suffix}").read_bytes() == expected


def test_rows_are_matched_by_id_after_the_class_has_changed(tmp_path, set_homework, fill_export):
    (tmp_path / "class.csv").write_text("Name,ID\nStudent 1,123\nStudent 2,1002.0\n")
    set_homework(tmp_path / "class.csv")
    text = "Name,Row,Number,HW1\nNew Student,123,7,\nRenamed,2,00123,4\nStudent 2,3,1002.0,\n"
    fill_export(text, column="HW1", points=10)
    lines = (tmp_path / "marks/gradebook.csv").read_text("utf-8").splitlines()
    assert lines[1:] == ["New Student,123,7,", "Renamed,2,00123,10", "Student 2,3,1002,7.5"]


@pytest.mark.parametrize("extra_rows", ["", "Student 2,\nStudent 2,\n"])
def test_a_student_without_exactly_one_row_is_listed(
    tmp_path, set_homework, fill_export, extra_rows
):
    (tmp_path / "class.txt").write_text("Student 1\nStudent 2\n")
    set_homework(tmp_path / "class.txt")
    results = fill_export(f"Name,HW1\nStudent 1,\n{extra_rows}", column="HW1", points=10)
    assert "Not matched to one row: Student 2, 75%." in str(results)
    expected = f"Name,HW1\nStudent 1,10\n{extra_rows}"
    assert (tmp_path / "marks/gradebook.csv").read_text("utf-8") == expected


def test_the_displayed_zeros_of_a_workbook_id_are_written_back(tmp_path, set_homework):
    book = openpyxl.Workbook()
    for row in [("Name", "ID", "HW1"), ("Student 1", 123), ("Student 2", 45678)]:
        book.active.append(row)
    book.active["B2"].number_format = book.active["B3"].number_format = "00000"
    book.save(path := tmp_path / "class.xlsx")
    assert [student.id for student in set_homework(path)] == ["00123", "45678"]
    directories = (tmp_path / name for name in ("out", "in", "marks"))
    grade(*directories, gradebook=path, column="HW1", points=4)
    assert read_marks(tmp_path / "marks")[0]["ID"] == "00123"
    rows = csv.reader(io.StringIO((tmp_path / "marks/gradebook.csv").read_text("utf-8")))
    assert list(rows)[1:] == [["Student 1", "00123", "4"], ["Student 2", "45678", "3"]]


@pytest.mark.parametrize(
    ("template", "options", "message"),
    [
        (CANVAS, {}, "both the gradebook and the column"),
        (CANVAS, {"column": "HW2"}, r'must name one of .*"HW1 \(55\)"'),
        (CANVAS.replace("HW10", "HW1"), {"column": "HW1"}, r'one of "HW1 \(55\)", "HW1 \(56\)"'),
        (CANVAS, {"column": "Current Score"}, "Give the points"),
        (CANVAS, {"column": "HW1", "points": 0}, "Give the points"),
        (CANVAS, {"column": "HW1", "points": float("nan")}, "Give the points"),
        (MOODLE, {"column": "HW1"}, "Give the points"),
        (BLACKBOARD.replace("5 Score] |802", "5 Letter] |802"), {"column": "HW1"}, "the points"),
        (BLACKBOARD, {"column": "HW1"}, "has the IDs of the class list"),
    ],
    ids=range(9),
)
def test_an_unusable_gradebook_is_rejected(
    tmp_path, set_homework, fill_export, template, options, message
):
    (tmp_path / "class.csv").write_text(CANVAS, "utf-8")
    set_homework(tmp_path / "class.csv")
    with pytest.raises(InputError, match=message):
        fill_export(template.format("", "", ""), **options)
    assert not (tmp_path / "marks").exists()
