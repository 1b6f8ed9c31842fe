"""`hctrace worksheet`: what is handed out, what is kept private, and what is rejected."""

import csv
import json
import re
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from bs4 import BeautifulSoup

from hctrace import DistanceTable, InputError, Points, SimilarityTable, read_points
from hctrace.cli.main import main
from hctrace.practice.homework import grade, make_worksheets, read_homework
from tests.support.classroom import fill_sheet, read_printed_rows, save_sheet, solve_worksheet
from tests.support.paths import FIXTURES

SPECIAL_NAMES = [
    "CON", "nul.txt", "..1", "../up", "a\\b:c", "Student", "STUDENT", "Student", "=1+1", "@x",
    "<b>x</b> &amp;", r"\input{x} 50% $_#^~", "[x]", "学生" * 70, "Студент", "طالب", "छात्र", "😀 x",
]  # fmt: skip
TABLE = DistanceTable([[2], [6, 5]], labels=["A", "B", "C"])
TIMEOUT_SECONDS = 120


def read_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory): path.read_bytes() for path in paths}


@pytest.fixture
def class_list(tmp_path):
    path = tmp_path / "class.txt"
    path.write_text("Student 1\nStudent 2\nStudent 3\n")
    return path


@pytest.fixture(scope="module")
def special_homework(tmp_path_factory):
    """The tallest generated worksheets, for names that need escaping."""
    directory = tmp_path_factory.mktemp("special")
    (directory / "class.txt").write_text("\n".join(["Name", *SPECIAL_NAMES]), "utf-8")
    options = {"objects": 10, "seed": 1, "skip_lines": []}
    with pytest.warns(UserWarning, match="apostrophe"):
        make_worksheets(directory / "class.txt", "ward", directory / "out", **options)
    return directory / "out"


@pytest.mark.parametrize("k", [None, 2])
def test_no_two_students_have_the_same_answer(tmp_path, k):
    (tmp_path / "class.txt").write_text("Student 1\n" * 80)
    make_worksheets(tmp_path / "class.txt", "single", tmp_path / "out", objects=4, seed=1, k=k)
    worksheets = (tmp_path / "out").glob("students/*.html")
    assert len({str(solve_worksheet(path, "single")[: 4 - (k or 1)]) for path in worksheets}) == 80


def test_only_a_seed_repeats_a_run(tmp_path, class_list):
    first = make_worksheets(class_list, "average", tmp_path / "a")
    make_worksheets(class_list, "average", tmp_path / "b", seed=first.seed)
    make_worksheets(class_list, "average", tmp_path / "c")
    assert read_files(tmp_path / "a") == read_files(tmp_path / "b") != read_files(tmp_path / "c")


def test_handouts_differ_only_in_name_code_given_numbers_and_axes(tmp_path, class_list):
    make_worksheets(class_list, "average", tmp_path / "out", seed=987654321)
    skeletons = {".html": set(), ".tex": set(), ".csv": set()}
    for path in (tmp_path / "out" / "students").iterdir():
        text = path.read_text("utf-16" if path.suffix == ".csv" else "utf-8")
        assert "987654321" not in text
        text, axes_count = re.subn(r'(?s)src="[^"]*"|\\begin{picture}.*\\end{picture}', "", text)
        assert axes_count == (path.suffix != ".csv")
        text = re.sub(r"Student \d|[A-Z]{4}-[A-Z]{4}", "", text)
        skeletons[path.suffix].add(re.sub(r"(?<=& )\d+|(?<=>)\d+(?=</td>)", "", text))
    assert list(map(len, skeletons.values())) == [1, 1, 1]


def test_a_key_solves_its_own_worksheet(tmp_path, class_list):
    for assignment in make_worksheets(class_list, "complete", tmp_path / "out", seed=2).assignments:
        steps = solve_worksheet(tmp_path / f"out/students/{assignment.stem}.html", "complete")
        for suffix, figure in (("html", 'alt="Dendrogram'), ("tex", r"\begin{picture}")):
            key = (tmp_path / f"out/keys/{assignment.stem}_key.{suffix}").read_text("utf-8")
            assert list(map(float, re.findall(r"at height (\d+)", key))) == [s[2] for s in steps]
            assert figure in key


@pytest.mark.parametrize("show_formula", [True, False])
def test_the_update_formula_is_optional(tmp_path, class_list, show_formula):
    make_worksheets(class_list, "average", tmp_path / "out", show_formula=show_formula)
    for suffix in ("html", "tex"):
        text = (tmp_path / f"out/all-worksheets.{suffix}").read_text("utf-8")
        assert ("<sub>X</sub>" in text or "n_X" in text) == show_formula


@pytest.mark.parametrize(
    ("linkage", "options"),
    [
        ("diana", {"k": 3, "decimals": 3}),
        ("ward", {"points": True, "height_scale": "increase"}),
        ("wpgma", {"height_scale": "half", "show_formula": False}),
        ("single", {"data": SimilarityTable([[10, 7, 2], [7, 10, 4], [2, 4, 10]])}),
        (
            "average",
            {
                "data": Points([[0, 1], [2, 5], [9, 3]], columns=["u", "v"]),
                "metric": "minkowski(p=3)",
            },
        ),
    ],
)
def test_stored_problems_equal_the_ones_that_were_set(tmp_path, class_list, linkage, options):
    homework = make_worksheets(class_list, linkage, tmp_path / "out", seed=1, **options)
    assert json.loads((tmp_path / "out/homework.json").read_bytes())["version"] == 3
    stored = read_homework(tmp_path / "out")
    for expected, actual in zip(homework.assignments, stored.assignments, strict=True):
        assert (actual.student, actual.code) == (expected.student, expected.code)
        assert actual.title == expected.title
        assert repr(actual.problem) == repr(expected.problem)
        assert repr(actual.problem.solution()) == repr(expected.problem.solution())


@pytest.mark.parametrize(("value", "note_count"), [(139.6917, 0), (2 / 3, 1)])
def test_values_that_print_rounded_are_noted(tmp_path, class_list, value, note_count):
    table = DistanceTable([[value], [6, 5]])
    notes = make_worksheets(class_list, "single", tmp_path / "out", data=table).notes
    assert sum("were rounded" in note for note in notes) == note_count


def read_page_text(path):
    return " ".join(BeautifulSoup(path.read_text("utf-8"), "html.parser").get_text().split())


def test_the_printed_numbers_are_the_graded_numbers(tmp_path, class_list):
    points = Points([139.6917, 100_000 / 3, 271_828.182_845], labels=["A", "B", "C"])
    make_worksheets(class_list, "single", tmp_path / "out", data=points)
    blank = min(tmp_path.glob("out/students/*.csv"))
    stored = read_homework(tmp_path / "out").assignments[0].problem.points.values
    assert read_printed_rows(blank.with_suffix(".html")) == stored.T.tolist()
    assert stored[0, 0] == 139.6917


@pytest.mark.parametrize(
    ("options", "tolerance", "mark"), [([], "0.03", 100), (["--decimals", "3"], "0.003", 50)]
)
def test_decimals_set_the_printed_rule_and_the_mark(tmp_path, class_list, options, tolerance, mark):
    (tmp_path / "data.csv").write_text("name,x\nA,0\nB,2\nC,7\n")
    options = [*options, "--data", str(tmp_path / "data.csv"), "--out", str(tmp_path / "out")]
    assert main(["worksheet", str(class_list), "--linkage", "ward", *options]) == 0
    blank = min(tmp_path.glob("out/students/*.csv"))
    for suffix in (".html", ".tex"):
        assert f"within {tolerance} of" in blank.with_suffix(suffix).read_text("utf-8")
    steps = [["A", "B", 2], ["AB", "C", 6.952]]  # for 6.928
    save_sheet(fill_sheet(blank, steps), tmp_path / "in/a.csv")
    assert grade(tmp_path / "out", tmp_path / "in", tmp_path / "marks").students[0].mark == mark


@pytest.mark.parametrize(
    ("linkage", "title"), [("MIN", "MIN (single linkage)"), ("upgma", "UPGMA (average linkage)")]
)
def test_every_page_has_the_name_that_was_typed(tmp_path, class_list, linkage, title):
    make_worksheets(class_list, linkage, tmp_path / "out", seed=1)
    grade(tmp_path / "out", tmp_path / "out/students", tmp_path / "marks")
    pages = [*tmp_path.rglob("*.html"), *tmp_path.rglob("*.tex")]
    assert all(title in path.read_text("utf-8") for path in pages)
    assert title in min(tmp_path.glob("out/students/*.csv")).read_text("utf-16")


def test_the_notes_of_the_reader_go_only_to_the_instructor(tmp_path, class_list):
    points = read_points(b"name,x,y,remark\nA,1,2,easy\nB,3,4,hard\nC,7,1,easy\n")
    homework = make_worksheets(class_list, "single", tmp_path / "out", data=points)
    assert any("remark" in note for note in homework.notes)
    assert not any(b"remark" in content for content in read_files(tmp_path / "out").values())


def test_data_that_cannot_tell_two_linkages_apart_give_a_warning(tmp_path, class_list):
    notes = make_worksheets(class_list, "average", tmp_path / "a", data=TABLE).notes
    assert "Warning: on these data, weighted linkage also gets full marks." in notes
    notes = make_worksheets(class_list, "single", tmp_path / "b", data=TABLE).notes
    assert not any("Warning" in note for note in notes)


def test_a_centroid_key_shows_each_centroid(tmp_path, class_list):
    points = Points([[0, 0], [2, 0], [1, 6], [13, 2]], labels=list("ABCD"))
    make_worksheets(class_list, "centroid", tmp_path / "out", data=points)
    key = read_page_text(min(tmp_path.glob("out/keys/*.html")))
    centroids = re.findall(r"centroid of (\S+) = [^=]+= (\(.*?\))", key)
    assert centroids[:3] == [("{A,B}", "(1, 0)"), ("{A,B,C}", "(1, 2)"), ("{A,B,C,D}", "(4, 2)")]


def test_a_centroid_key_for_a_generated_table_shows_centroids(tmp_path, class_list):
    make_worksheets(class_list, "centroid", tmp_path / "out", seed=1)
    keys = map(read_page_text, tmp_path.glob("out/keys/*.html"))
    for key in keys:
        assert key.count("centroid of {") == 5
        assert re.search(r"d\(\(−?\d+, −?\d+\), \(−?\d+, −?\d+\)\)", key)


@pytest.mark.parametrize("height_scale", ["distance", "half"])
def test_a_upgma_key_has_the_published_branch_lengths(tmp_path, class_list, height_scale):
    # The 5S ribosomal RNA example of Wikipedia's article "UPGMA".
    table = DistanceTable([[17], [21, 30], [31, 34, 28], [23, 21, 39, 43]], labels=list("abcde"))
    make_worksheets(class_list, "upgma", tmp_path / "out", data=table, height_scale=height_scale)
    key = read_page_text(min(tmp_path.glob("out/keys/*.html")))
    lengths = dict(re.findall(r"branch to (\S+) = [^=]+= ([\d.]+)", key))
    clusters = {"{a,b}": "2.5", "{a,b,e}": "5.5", "{c,d}": "2.5"}
    assert lengths == {"a": "8.5", "b": "8.5", "c": "14", "d": "14", "e": "11", **clusters}


def test_the_mail_merge_file_keeps_the_columns_of_the_class_list(tmp_path):
    (tmp_path / "class.csv").write_text("Name;Email;Group\nStudent 1;s1@x.invalid;Tue\n")
    homework = make_worksheets(tmp_path / "class.csv", "single", tmp_path / "out")
    lines = (tmp_path / "out/class.csv").read_text("utf-8-sig").splitlines()
    (row,) = csv.DictReader(lines, delimiter=";")
    assert list(row) == ["Name", "Email", "Group", "name", "id", "code", "files"]
    assert (row["Group"], row["code"]) == ("Tue", homework.assignments[0].code)
    assert (tmp_path / "out" / f"{row['files']}.html").is_file()


def test_namesakes_with_the_same_data_get_different_codes(tmp_path):
    (tmp_path / "class.txt").write_text("Ann Lee\nAnn Lee\n")
    homework = make_worksheets(tmp_path / "class.txt", "single", tmp_path / "out", data=TABLE)
    assert len({assignment.code for assignment in homework.assignments}) == 2


def test_special_labels_stay_text_and_are_graded(tmp_path, class_list, pdflatex):
    labels = ["<b>R&D</b>", "=1+1 a_b% $5", "NA"]
    table = DistanceTable([[2], [6, 5]], labels=labels)
    make_worksheets(class_list, "single", tmp_path / "out", data=table)
    assert "<b>R" not in (tmp_path / "out/all-worksheets.html").read_text("utf-8")
    assert pdflatex((tmp_path / "out/all-worksheets.tex").read_text("utf-8")).exists()
    steps = [[*labels[:2], 2, "", "", 5], [" + ".join(labels[:2]), labels[2], 5]]
    save_sheet(fill_sheet(min(tmp_path.glob("out/students/*.csv")), steps), tmp_path / "in/a.csv")
    report = grade(tmp_path / "out", tmp_path / "in", tmp_path / "marks").students[0].report
    assert (report.correct, report.steps[0].row) == (True, {(labels[2],): 5})


def test_file_names_are_portable(special_homework):
    names = [path.name for path in (special_homework / "students").iterdir()]
    assert len({name.casefold() for name in names}) == 3 * len(SPECIAL_NAMES)
    for name in names:
        assert re.fullmatch(r'[^<>:"/\\|?*.\s]+_[A-Z-]{9}\.(html|tex|csv)', name)
        assert len(name.encode()) < 200
    assert sorted(path.name for path in special_homework.parent.iterdir()) == ["class.txt", "out"]


def test_names_are_stored_unchanged_and_are_never_formulas(special_homework):
    document = json.loads((special_homework / "homework.json").read_bytes())
    assert [record["name"] for record in document["problems"]] == SPECIAL_NAMES
    rows = list(csv.reader((special_homework / "class.csv").read_text("utf-8-sig").splitlines()))
    for sheet in special_homework.glob("students/*.csv"):
        rows += csv.reader(sheet.read_text("utf-16").splitlines(), delimiter="\t")
    cells = [cell for row in rows for cell in row]
    assert cells.count("'=1+1") == 3
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+", "-"))]


def test_html_prints_one_page_per_student(special_homework, browser_page):
    browser_page.goto((special_homework / "all-worksheets.html").as_uri())
    assert browser_page.locator("header bdi").all_text_contents() == SPECIAL_NAMES
    for paper in ("A4", "Letter"):
        page_count = len(re.findall(rb"/Type /Page\b", browser_page.pdf(format=paper)))
        assert page_count == len(SPECIAL_NAMES)


def test_latex_prints_one_page_per_student(special_homework, pdflatex):
    log = pdflatex((special_homework / "all-worksheets.tex").read_text("utf-8")).with_suffix(".log")
    assert f"({len(SPECIAL_NAMES)} pages".encode() in log.read_bytes()
    assert b"Overfull" not in log.read_bytes()
    assert pdflatex(next(special_homework.glob("keys/input*.tex")).read_text("utf-8")).exists()


def test_pages_fit_a_phone(special_homework, tmp_path, browser_page):
    grade(FIXTURES / "homework_v1", FIXTURES / "homework_v1/returned", tmp_path / "marks")
    browser_page.set_viewport_size({"width": 360, "height": 740})
    paths = [*special_homework.glob("*/CON*.html"), *tmp_path.glob("marks/feedback/*.html")]
    assert len(paths) == 6
    for path in [*paths, tmp_path / "marks/summary.html"]:
        browser_page.goto(path.as_uri())
        assert browser_page.evaluate("document.documentElement.scrollWidth") <= 360, path.name
        assert all(name.bounding_box()["height"] < 25 for name in browser_page.locator("bdi").all())


def test_the_page_title_escapes_the_name(tmp_path):
    (tmp_path / "class.txt").write_text("Student $1 <b>")
    make_worksheets(tmp_path / "class.txt", "single", tmp_path / "out")
    page = next(tmp_path.glob("out/students/*.html")).read_text("utf-8")
    assert "Student $1 &lt;b&gt;</title>" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--linkage avrage", 'Did you mean "average"'),
        ("--linkage ward --objects 11", "from 4 to 10"),
        ("--linkage ward --seed -1", "seed"),
        ("--linkage ward -k 6", "from 1 to 5"),
        ("--linkage ward --height-scale half", "half"),
        ("--linkage single --metric cosine", "your own points"),
        ("--linkage single --similarities", "need --data FILE"),
        ("--linkage single --data table.csv", "Add --distances"),
        ("--linkage single --data table.csv --distances --ties", "only to generated problems"),
        ("--linkage single --data table.csv --distances --data-columns x", "for points only"),
        ("--linkage single --data gap.csv", "--data-missing drop"),
    ],
)
def test_a_rejected_run_writes_nothing(tmp_path, class_list, monkeypatch, capsys, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text(",A,B,C\nA,0,2,6\nB,2,0,5\nC,6,5,0\n")
    (tmp_path / "gap.csv").write_text("name,x,y\nA,1,2\nB,,4\nC,7,1\nD,2,9\n")
    assert main(["worksheet", str(class_list), *options.split(), "--out", "a/b"]) == 1
    assert message in capsys.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} == {"class.txt", "table.csv", "gap.csv"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": Points(np.arange(13.0) ** 2)}, "number of objects"),
        ({"data": Points(np.arange(39.0).reshape(3, 13) ** 2)}, "number of features"),
        ({"data": DistanceTable([[2], [6, 5]], labels=["A+", "A-", "B"])}, '"A\\+", "A-" differ'),
        ({"data": Points([0, 1, 5]), "metric": lambda a, b: 1}, "must be a name"),
    ],
)
def test_data_that_do_not_fit_the_sheets_are_rejected(tmp_path, class_list, options, message):
    with pytest.raises(InputError, match=message):
        make_worksheets(class_list, "single", tmp_path / "out", **options)


def test_a_repeated_linkage_is_rejected(tmp_path, class_list, capsys):
    options = ["--linkage", "single", "--linkage", "ward", "--out", str(tmp_path / "out")]
    with pytest.raises(SystemExit, match="2"):
        main(["worksheet", str(class_list), *options])
    assert "--linkage: may be given only once" in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    [
        "Opiskelija,Numero\nAnn,s101\nBob,s102",
        "Ann Lee,Law\nBob Ray,Art",
        "Maths 1\nAnn\nBob",
        "Name\nA, B\nC, D",
    ],
)
def test_suggested_flags_read_the_class_list(tmp_path, monkeypatch, capsys, text):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class.csv").write_text(text)
    command = ["worksheet", "class.csv", "--linkage", "single", "--out"]
    assert main([*command, "out"]) == 1
    for index, flags in enumerate(capsys.readouterr().err.split(" Add ")[-1].split(", or ")):
        assert main([*command, f"out{index}", *flags.split()]) == 0


def test_nothing_is_overwritten(tmp_path, class_list):
    (tmp_path / "out").mkdir()
    make_worksheets(class_list, "single", tmp_path / "out")
    expected = read_files(tmp_path)
    cases = [(tmp_path / "out", "in use"), (class_list, "in use"), (class_list / "x", "Cannot")]
    for output_directory, message in cases:
        with pytest.raises(InputError, match=message):
            make_worksheets(class_list, "single", output_directory)
    assert read_files(tmp_path) == expected


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot handle these signals")
def test_a_signal_during_writing_leaves_no_files(tmp_path):
    (tmp_path / "class.txt").write_text("Student 1\n" * 2000)
    (tmp_path / "data.csv").write_text("name,x,y\nA,1,2\nB,3,4\nC,7,1\nD,2,9\n")
    options = ["--linkage", "ward", "--data", tmp_path / "data.csv", "--out", tmp_path / "a" / "b"]
    # A background job inherits an ignored SIGINT, so restore Python's handler.
    program = (
        "import runpy, signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "runpy.run_module('hctrace', run_name='__main__')"
    )
    command = [sys.executable, "-c", program, "worksheet", tmp_path / "class.txt", *options]
    with subprocess.Popen(command, cwd=FIXTURES.parent.parent) as process:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not any(tmp_path.rglob("*.html")) and process.poll() is None:
            assert time.monotonic() < deadline
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 128 + signal.SIGINT
    assert {path.name for path in tmp_path.iterdir()} == {"class.txt", "data.csv"}
