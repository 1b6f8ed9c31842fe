"""`hctrace grade`, on sheets that simulated students fill in."""

import json
import shutil
import subprocess
import sys

import openpyxl
import pytest

from hctrace import InputError
from hctrace.cli.main import main
from hctrace.practice import METHODS
from hctrace.practice.homework import grade, make_worksheets, read_homework
from tests.support.classroom import fill_sheet, read_marks, save_sheet, solve_worksheet
from tests.support.paths import FIXTURES

# Never regenerate these files: they represent homework that has already been handed out.
VERSION_1 = FIXTURES / "homework_v1"
VERSION_2 = FIXTURES / "homework_v2"
BLANK = VERSION_1 / "blank.csv"
CORRECT = [["B", "E", 5], ["A", "D", 6], ["BE", "C", 7.5], ["AD", "BCE", 11.5]]
LOCALES = [
    (",", ".", "utf-8-sig"), (";", ",", "cp1252"), (";", ",", "cp1251"), (",", ",", "cp1250"),
    ("\t", ",", "utf-16"), (",", ".", "cp932"), (";", ".", "mac_roman"), (",", ".", "gbk"),
]  # fmt: skip
CLUSTER_FORMATS = [
    "".join,
    ",".join,
    lambda members: "{" + ", ".join(members).lower() + "}",
    lambda members: "(" + " ".join(reversed(members)) + ")",
]


def replace_step(number, *cells):
    return fill_sheet(BLANK, [*CORRECT[: number - 1], list(cells), *CORRECT[number:]])


@pytest.fixture
def grade_files(tmp_path):
    """Grade files, each given as rows or as bytes, against the version 1 homework."""

    def get_results(files):
        for name, content in files.items():
            save_sheet([] if isinstance(content, bytes) else content, tmp_path / "returned" / name)
            if isinstance(content, bytes):
                (tmp_path / "returned" / name).write_bytes(content)
        return grade(VERSION_1, tmp_path / "returned", tmp_path / "marks")

    return get_results


@pytest.mark.parametrize("size_options", [[], ["--points", "--objects", "7"]])
@pytest.mark.parametrize("method", METHODS)
def test_correct_answers_get_full_marks_in_every_locale(tmp_path, method, size_options):
    names, out, returned = (tmp_path / name for name in ("class.txt", "out", "returned"))
    names.write_text("".join(f"{name} 1\n" for name in ("Élève", "Студент", "学生") * 3), "utf-8")
    options = ["--linkage", method, "--seed", "5", "--out", str(out), *size_options]
    assert main(["worksheet", str(names), *options]) == 0
    for index, blank in enumerate(sorted(out.glob("students/*.csv"))):
        steps = solve_worksheet(blank.with_suffix(".html"), method)
        rows = fill_sheet(
            blank, [[*map(CLUSTER_FORMATS[index % 4], (b, a)), h] for a, b, h in steps]
        )
        if index < len(LOCALES):
            save_sheet(rows, returned / f"submission {index}" / "my answers.CSV", *LOCALES[index])
        else:
            save_sheet(rows, returned / "late.xlsx")
    assert main(["grade", str(out), str(returned), "--out", str(tmp_path / "marks")]) == 0
    assert [row["mark"] for row in read_marks(tmp_path / "marks")] == ["100"] * 9


def test_the_commands_report_the_mistakes_of_a_class(tmp_path, capsys):
    def run_command(*arguments):
        assert main(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    names, out, returned = (tmp_path / name for name in ("class.txt", "out", "returned"))
    names.write_text("".join(f"Student {number}\n" for number in range(1, 8)))
    run_command("worksheet", names, "--linkage", "average", "--seed", 1, "--out", out)
    methods = ["average", "weighted", "complete", "weighted", "average", "weighted"]
    for blank, method in zip(sorted(out.glob("students/*.csv")), methods, strict=False):
        steps = solve_worksheet(blank.with_suffix(".html"), method)
        save_sheet(fill_sheet(blank, steps), returned / blank.name)
    output = run_command("grade", out, returned, "--out", tmp_path / "marks")

    marks = read_marks(tmp_path / "marks")
    expected = {"average": "", "weighted": "unweighted-average", "complete": "other-linkage"}
    assert [row["mistakes"] for row in marks[:6]] == [expected[method] for method in methods]
    assert [row["mark"] == "100" for row in marks[:6]] == [name == "average" for name in methods]
    assert (marks[6]["status"], marks[6]["mark"]) == ("missing", "")
    assert "Marked 6 of 7" in output
    pages = [path.read_text("utf-8") for path in sorted(tmp_path.glob("marks/feedback/*.html"))]
    assert ["full marks" in page for page in pages] == [row["mark"] == "100" for row in marks]
    assert f"{marks[1]['mark']}%" in pages[1]
    # A student who has not submitted yet must not be shown the answer.
    assert ['alt="Dendrogram' in page for page in pages] == [True] * 6 + [False]
    assert "<table" not in pages[6]


def test_a_wrong_linkage_gets_half_marks_even_with_its_rows(grade_files):
    single = [["B", "E", 5], ["A", "D", 6], ["BE", "C", 7], ["AD", "BCE", 10]]
    rows = [[11, "", 7, 10], ["", 10, 10], [10], []]
    with_rows = fill_sheet(BLANK, [step + row for step, row in zip(single, rows, strict=True)])
    (result, *_) = grade_files({"a.csv": with_rows}).students
    assert (result.mark, result.kinds) == (50, ["other-linkage"])


@pytest.mark.parametrize("has_rows", [False, True])
@pytest.mark.parametrize("last_height", ["", 99])
def test_a_carried_slip_scores_no_less_than_a_blank_or_a_guess(tmp_path, has_rows, last_height):
    # The distance from AD to BE is 12. It is miscalculated as 13.5, which gives a root at 12.5.
    rows = [[12.5, "", 7.5, 11.5], ["", 13.5, 10.5], [12.5], []] if has_rows else [[]] * 4
    marks = []
    for height in (12.5, last_height):
        steps = [*CORRECT[:3], ["AD", "BCE", height]]
        sheet = fill_sheet(BLANK, [step + row for step, row in zip(steps, rows, strict=True)])
        save_sheet(sheet, tmp_path / f"returned{height}" / "a.csv")
        results = grade(VERSION_1, tmp_path / f"returned{height}", tmp_path / f"marks{height}")
        marks.append(results.students[0].mark)
    assert 100 > marks[0] >= marks[1]


def test_version_1_homework_and_sheets_are_graded(tmp_path):
    results = grade(VERSION_1, VERSION_1 / "returned", tmp_path / "marks")
    marks = read_marks(tmp_path / "marks")
    assert list(marks[0])[:8] == [
        "name",
        "id",
        "code",
        "status",
        "mark",
        "mistakes",
        "notes",
        "files",
    ]
    assert [(row["id"], row["status"], row["mistakes"]) for row in marks] == [
        ("0041", "marked", ""),
        ("0042", "marked", "unweighted-average"),
        ("0043", "marked", ""),
        ("0044", "marked", ""),
    ]
    assert [result.mark == 100 for result in results.students] == [True, False, True, True]


@pytest.mark.parametrize(
    ("name", "slip_mark"), [("ward", 75), ("diana", 75), ("similarities", 75), ("rounded", 67)]
)
def test_version_2_homework_and_sheets_are_graded(tmp_path, name, slip_mark):
    # The second sheet's last height is wrong. "rounded" printed 139.6917 as 139.7.
    results = grade(VERSION_2 / name, VERSION_2 / name / "returned", tmp_path / "marks")
    assert [result.mark for result in results.students] == [100, slip_mark, None]
    assert [row["Group"] for row in read_marks(tmp_path / "marks", ";")] == ["Tue", "Wed", "Tue"]


def test_version_2_data_are_rounded_as_their_worksheets_printed_them():
    problem = read_homework(VERSION_2 / "rounded").assignments[0].problem
    assert problem.points.values[0].tolist() == [139.7, 35.6895]


def edit_marks(directory, changes):
    """Save `marks.csv` with semicolons, and with `changes` in the first rows."""
    rows = read_marks(directory)
    for row, change in zip(rows, changes, strict=False):
        row.update(change)
    save_sheet([list(rows[0]), *map(dict.values, rows)], directory / "edited.csv", ";")
    return directory / "edited.csv"


def test_overrides_settle_a_held_sheet_and_replace_any_mark(grade_files, tmp_path):
    slip = (VERSION_1 / "returned" / "slip.xlsx").read_bytes()
    results = grade_files({"a.csv": replace_step(3, "BE", "C", "15-Feb"), "b.xlsx": slip})
    assert [result.status for result in results.students[:2]] == ["held", "marked"]
    changes = [{"override": "100"}, {"override": "0", "comment": "Late <b>"}, {"override": "85%"}]
    path = edit_marks(tmp_path / "marks", changes)
    for name in ("second", "third"):  # The new marks.csv repeats the overrides.
        arguments = [VERSION_1, tmp_path / "returned", "--out", tmp_path / name]
        assert main(["grade", *map(str, arguments), "--overrides", str(path)]) == 0
        marks = [(row["status"], row["mark"]) for row in read_marks(tmp_path / name)]
        assert marks == [*(("overridden", mark) for mark in ("100", "0", "85")), ("missing", "")]
        path = tmp_path / name / "marks.csv"
    feedback = next(tmp_path.glob("third/feedback/*DBRD*.html")).read_text("utf-8")
    assert "set the mark to 0%" in feedback
    assert "Late &lt;b&gt;" in feedback
    assert "By the rule alone:" in feedback


@pytest.mark.parametrize(("override", "kinds"), [("75", ["not-closest"]), ("100", [])])
def test_a_held_sheet_s_mistakes_are_shown_if_the_override_confirms_its_mark(
    grade_files, tmp_path, override, kinds
):
    swapped = fill_sheet(BLANK, [CORRECT[1], CORRECT[0], *CORRECT[2:]])
    held = grade_files({"a.csv": swapped}).students[0]
    assert (held.status, held.report.percent, held.kinds) == ("held", 75, [])
    path = edit_marks(tmp_path / "marks", [{"override": override}])
    results = grade(VERSION_1, tmp_path / "returned", tmp_path / "second", overrides=path)
    assert results.students[0].kinds == kinds
    feedback = next(tmp_path.glob(f"second/feedback/*{held.assignment.code}*.html"))
    assert ("are not the closest pair" in feedback.read_text("utf-8")) == bool(kinds)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"override": "101"}, 'Line 2 .* write "101" as a percentage'),
        ({"override": "0.85"}, 'write "0.85" as a percentage'),
        ({"code": "BCDF-GHJK"}, "Line 2 .* unknown or repeated"),
        ({"code": "DBRD-RKJG"}, "Line 3 .* unknown or repeated"),
    ],
)
def test_an_invalid_override_is_rejected(grade_files, tmp_path, change, message):
    grade_files({"a.csv": fill_sheet(BLANK, CORRECT)})
    path = edit_marks(tmp_path / "marks", [change])
    with pytest.raises(InputError, match=message):
        grade(VERSION_1, tmp_path / "returned", tmp_path / "second", overrides=path)
    assert not (tmp_path / "second").exists()


def test_100_percent_in_a_workbook_is_not_read_as_1_percent(tmp_path):
    book = openpyxl.Workbook()
    for row in [("code", "override"), ("DBRD-RKJG", 85), ("GNRZ-VBSN", 1)]:
        book.active.append(row)
    book.active["B3"].number_format = "0%"
    book.save(tmp_path / "marks.xlsx")
    with pytest.raises(InputError, match='Line 3 .* write "1" as a percentage'):
        grade(
            VERSION_1, VERSION_1 / "returned", tmp_path / "out", overrides=tmp_path / "marks.xlsx"
        )


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.filterwarnings("ignore:The CSV has an apostrophe")
def test_marks_keep_the_columns_and_separator_of_the_class_list(tmp_path, separator):
    rows = [
        ["Last name", "First name", "id", "Group", "mark"],
        ["Lee", "Zoé", "0041", "Tue, 9:00; room 2", "=1+1"],
        ["Ray", "Bob", "0042", "", "7"],
    ]
    save_sheet(rows, tmp_path / "class.csv", separator)
    homework = make_worksheets(tmp_path / "class.csv", "single", tmp_path / "out", seed=1)
    (tmp_path / "class.csv").unlink()
    blank = tmp_path / f"out/students/{homework.assignments[0].stem}.csv"
    steps = solve_worksheet(blank.with_suffix(".html"), "single")
    save_sheet(fill_sheet(blank, steps), tmp_path / "returned" / "a.csv")
    grade(tmp_path / "out", tmp_path / "returned", tmp_path / "marks")
    first, second = read_marks(tmp_path / "marks", separator)
    assert list(first)[:9] == [*rows[0], "name", "code", "status", "mark (2)"]
    assert list(first.values())[:6] == [*rows[1][:4], "'=1+1", "Zoé Lee"]
    assert list(second.values())[:5] == rows[2]
    assert (first["mark (2)"], second["status"]) == ("100", "missing")


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"ID": 41, "name": "St?dent ?", "code": " gnrz vbsn"}, None),
        ({"ID": 41, "name": "", "code": ""}, None),
        ({"ID": "", "code": ""}, None),
        ({"code": "#NAME?"}, None),
        ({"ID": "", "name": "Student 2", "code": ""}, "more than one student"),
        ({"ID": 42}, "more than one student"),
        ({"name": "Student 2"}, "more than one student"),
        ({"code": "BCDF-GHJK"}, "not from this homework"),
        ({"code": "bcdf ghjk"}, "not from this homework"),
        ({"ID": "", "name": "Student 9", "code": ""}, "no known code, ID or name"),
    ],
)
def test_a_sheet_is_matched_by_code_id_or_name(grade_files, fields, reason):
    rows = [
        [row[0], fields[row[0]]] if row[0] in fields else row for row in fill_sheet(BLANK, CORRECT)
    ]
    results = grade_files({"a.csv": rows})
    assert [result.mark for result in results.students] == [
        None if reason else 100,
        None,
        None,
        None,
    ]
    assert [reason in message for _, message in results.strays] == ([True] if reason else [])


@pytest.mark.parametrize(
    ("second_sheet", "status"),
    [
        (replace_step(3, "{e, b}", "c", "7,5"), "marked"),
        (replace_step(3, "C", "BE", "15/2"), "marked"),
        (fill_sheet(BLANK, []), "marked"),
        (replace_step(3, "BE", "C", 8), "duplicate"),
        (replace_step(3, "BE", "C", "?!"), "duplicate"),
    ],
)
def test_two_sheets_are_graded_only_if_they_agree(grade_files, second_sheet, status):
    files = {"a.csv": fill_sheet(BLANK, CORRECT), "a (1).xlsx": second_sheet}
    result = grade_files(files).students[0]
    assert (result.status, result.mark) == (status, 100 if status == "marked" else None)


def test_a_blank_sheet_gets_no_mark(grade_files):
    result = grade_files({"a.csv": BLANK.read_bytes()}).students[0]
    assert (result.status, result.mark) == ("blank", None)


def test_hidden_files_are_ignored_and_damaged_files_are_listed(grade_files, tmp_path):
    ignored = ["~$a.xlsx", ".~lock.a.ods#", ".DS_Store", "__MACOSX/a.csv", "x/Thumbs.db"]
    ignored.append("HW1_u1_attempt_2027-01-08-09-30-00.txt")
    damaged = ["=cmd.pdf", "b.csv", "b.ods", "b.xls", "b.xlsx"]
    files = dict.fromkeys([*ignored, *damaged, "Student-2_DBRD-RKJG.xlsx"], b"PK\x03\x04\x81\x00x")
    results = grade_files(
        files
        | {
            "empty.csv": b"",
            "x/y/HW1_u1_attempt_2027-01-08-09-30-00_a.txt": fill_sheet(BLANK, CORRECT),
        }
    )
    assert [file for file, _ in results.strays] == [*damaged, "empty.csv"]
    assert [result.status for result in results.students[:3]] == ["marked", "unreadable", "missing"]
    assert "b.ods" in (tmp_path / "marks" / "summary.html").read_text("utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_AS is enforced only on Linux")
def test_a_stray_workbook_cell_does_not_stop_the_class(tmp_path):
    returned = shutil.copytree(VERSION_1 / "returned", tmp_path / "returned")
    for address in ("XFD5000", "Z1048576"):
        book = openpyxl.load_workbook(returned / "slip.xlsx")
        book.active[address] = "x"
        book.save(returned / f"{address}_DBRD-RKJG.xlsx")
    (returned / "slip.xlsx").unlink()
    program = (
        "import resource, runpy; resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31));"
        "runpy.run_module('hctrace', run_name='__main__')"
    )
    arguments = ["grade", VERSION_1, returned, "--out", tmp_path / "marks"]
    subprocess.run(
        [sys.executable, "-c", program, *arguments], check=True, cwd=FIXTURES.parent.parent
    )
    marks = read_marks(tmp_path / "marks")
    assert [marks[index]["mark"] for index in (0, 2, 3)] == ["100"] * 3
    assert marks[1]["status"] == "marked"
    assert marks[1]["notes"] == "Z1048576_DBRD-RKJG.xlsx is equivalent."


@pytest.mark.filterwarnings("ignore:The CSV has an apostrophe")
def test_typed_markup_and_formulas_stay_text(grade_files, tmp_path, pdflatex):
    grade_files({"=1+1.csv": replace_step(1, "B", "E", 5, r"<script> \bye %")})
    pages = "".join(path.read_text("utf-8") for path in tmp_path.glob("marks/**/*.html"))
    assert ("&lt;script" in pages, "<script" in pages) == (True, False)
    assert read_marks(tmp_path / "marks")[0]["files"] == "'=1+1.csv"
    feedback = next(tmp_path.glob("marks/feedback/Student-1*.tex")).read_text("utf-8")
    assert r"\begin{picture}" in feedback
    assert pdflatex(feedback).exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "Update hctrace"),
        ({"problems": []}, "damaged"),
        ({"problems": [{"code": "../x", "labels": []}]}, "damaged"),
        ({"problems": [{}]}, "lacks 'code'"),
        ({"problems": [3]}, "damaged"),
        ({"columns": ["Name"]}, "damaged"),
        ({"separator": ""}, "damaged"),
    ],
)
def test_an_invalid_homework_file_is_rejected(tmp_path, change, message):
    document = json.loads((VERSION_1 / "homework.json").read_bytes())
    (tmp_path / "homework.json").write_text(json.dumps(document | change))
    with pytest.raises(InputError, match=message):
        grade(tmp_path, VERSION_1 / "returned", tmp_path / "marks")
    assert not (tmp_path / "marks").exists()


def test_invalid_directories_are_rejected(tmp_path):
    shutil.copy(BLANK, tmp_path / "marks.csv")
    for directories, message in [
        ((VERSION_1 / "returned", VERSION_1, tmp_path / "new"), "Name the directory"),
        ((VERSION_1, BLANK, tmp_path / "new"), "not a directory"),
        ((VERSION_1, VERSION_1 / "returned", tmp_path), "in use"),
    ]:
        with pytest.raises(InputError, match=message):
            grade(*directories)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [BLANK.read_bytes()]
