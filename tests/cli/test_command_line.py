"""`hctrace trace`, and how the command ends."""

import csv
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tqdm
from scipy.cluster.hierarchy import linkage
from scipy.stats import zscore

import hctrace
from hctrace.cli.main import create_parser, main
from hctrace.cli.options import format_flags, get_reader_options
from tests.support.paths import FIXTURES, ROOT

COMMAND = [sys.executable, "-m", "hctrace"]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
POINTS, TABLE = "points_unnamed_index.csv", "table_lower.csv"


@pytest.fixture
def run_trace(tmp_path, monkeypatch, capsys):
    """Run `hctrace trace ...` among the sample files; return its status, output and errors."""
    monkeypatch.chdir(shutil.copytree(FIXTURES / "files", tmp_path / "files"))

    def run_line(line):
        try:
            status = main(["trace", *shlex.split(line)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run_line


def parse_heights(output):
    return [float(row["height"]) for row in csv.DictReader(io.StringIO(output))]


def write_random_points(n):
    np.savetxt("many.txt", np.random.default_rng(0).normal(size=(n, 2)), "%.5f")
    return "many.txt"


def test_output_has_the_worked_steps_and_the_cut(run_trace):
    status, out, err = run_trace(f"{TABLE} --distances --linkage single --height 4")
    assert (status, err) == (0, "")
    assert "Step 3 of 3: merge {Oak,Red elm} and {Ash,Yew} at height 5" in out
    assert "min(6, 5, 10, 9) = 5" in out
    assert "2 clusters at height 4" in out


def test_metric_and_scaling_agree_with_scipy(run_trace):
    out = run_trace(f"{POINTS} --linkage average --metric manhattan --standardise --format csv")[1]
    values = zscore([(1, 1), (2.5, 3), (5.5, 7), (11.5, 15)])
    assert parse_heights(out) == pytest.approx(linkage(values, "average", "cityblock")[:, 2])


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("x\n0\n1\n4\n12", "--divide diana", [12, 4, 1]),
        ("x\n0\n1\n4", "--linkage upgma --height-scale half", [0.5, 1.75]),
        ("x,y\n0,0\n1,7", "--linkage min --metric minkowski -p 1", [8]),
        ("x,y\n0,0\n1,7", "--divide diana --metric minkowski --p 1", [8]),
        ("a,1\nb,0.9,1\nc,0.2,0.4,1", "--linkage single --similarities", [0.9, 0.4]),
        ("n,x\na,1\nb,3\nTotal,4", "--linkage single --skip-lines", [1, 2]),
        ("x\n0\n2\n7", "--divide kmeans", [26, 2]),
        ("x\n0\n2\n7", "--linkage ward --height-scale increase", [2, 24]),
        ("x\n0.5\n1.5\n2.5\n4", "--linkage complete --choose 1 2 3", [1, 2, 3.5]),
        ("n,x\n1,0\n2,0\n3,5", "--linkage single --labels n", [0, 5]),
        ("n,x\n1,0\n2,0\n3,0", "--linkage single --no-labels", [1, 1]),
        ("a b,c\n1,9\n4,0", "--columns 'a b' --linkage single", [3]),
        ("n,x\na,1\nb,\nc,5", "--linkage single --missing mean", [2, 2]),
        ("2020\t2021\n0\t0\n3\t4", "--linkage single --header --separator tab", [5]),
        ("n;x\na;1,000\nb;3,500", "--linkage single --decimal ,", [2.5]),
        ("n,x\na,1\nb,3\nTotal,4", "--linkage single --skip-lines 4", [2]),
        ("名,x\n東,1\n京,3", "--linkage single --encoding shift_jis", [2]),
    ],
)
def test_options_reach_the_reader_and_the_method(run_trace, content, options, expected):
    Path("data.csv").write_bytes(content.encode("shift_jis"))
    status, out, err = run_trace(f"data.csv {options} --format csv")
    assert (status, parse_heights(out)) == (0, expected), err


def test_a_sheet_is_chosen(run_trace):
    with pd.ExcelWriter("book.xlsx") as book:
        for name, last in (("old", 3), ("new", 8)):
            pd.DataFrame({"x": [0.5, last]}).to_excel(book, sheet_name=name, index=False)
    assert "--sheet old" in run_trace("book.xlsx --linkage single")[2]
    assert parse_heights(run_trace("book.xlsx --linkage single --sheet new --format csv")[1]) == [
        7.5
    ]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.txt", "Single linkage"),
        ("a.md", "## Single linkage"),
        ("a.tex", r"\documentclass"),
        ("a.HTML", "<!DOCTYPE html>"),
        ("a.json", '{\n"format": "hctrace"'),
        ("a.nwk", "(((RM:2.5,NA:2.5):2.5,'New York':5):5,TO:10);"),
        ("a.csv", "\ufeffstep,left,right"),
    ],
)
def test_the_suffix_sets_the_format(run_trace, name, start):
    assert run_trace(f"{POINTS} --linkage single -o {name}")[:2] == (0, "")
    assert Path(name).read_text("utf-8").startswith(start)


@pytest.mark.parametrize("option", ["--output", "--save-labels"])
def test_a_file_is_replaced_only_on_request(run_trace, option):
    Path("mine.txt").write_text("my work")
    line = f"{POINTS} --linkage single -k 2 {option} mine.txt"
    assert "--overwrite" in run_trace(line)[2]
    assert Path("mine.txt").read_text() == "my work"
    assert run_trace(f"{line} --overwrite")[0] == 0
    assert "New York" in Path("mine.txt").read_text("utf-8")


def test_labels_are_saved_beside_the_rows_and_a_dropped_row_is_reported(run_trace):
    line = (
        "bad_missing.csv --linkage single --missing drop -k 2 --save-labels out.csv --format json"
    )
    _, out, err = run_trace(line)
    assert hctrace.from_json(out).labels == ("a", "c", "d")
    assert 'Dropped 1 row with empty cells: "b"' in err
    rows = Path("out.csv").read_text("utf-8-sig").splitlines()
    assert rows == ["name,width,height,cluster", "a,1,1,0", "b,,3,", "c,5.5,7,0", "d,11.5,15,1"]


def test_large_input_is_listed_and_any_step_can_be_worked(run_trace):
    out = run_trace(f"{write_random_points(320)} --linkage ward --show working -k 40")[1]
    steps, cut = out.split("The cut")
    assert len(re.findall(r"^ *\d+  ", steps, re.MULTILINE)) == 319
    assert "--step N" in steps
    _, *clusters = re.split(r"Cluster \d+ \(\d+ members?\):", cut)
    assert len(clusters) == 40
    assert sorted(map(int, ",".join(clusters).split(","))) == list(range(1, 321))
    out = run_trace("many.txt --linkage ward --step 310")[1]
    assert re.findall("Step \\d+|Before|From the definition", out) == [
        "Step 310",
        "Before",
        "From the definition",
    ]


@pytest.mark.parametrize(
    ("show", "has"),
    [("working", "tds"), ("definition", "td"), ("shortcut", "ts"), ("tables", "t"), ("list", "")],
)
def test_show_selects_the_parts_of_a_step(run_trace, show, has):
    out = run_trace(f"{POINTS} --linkage single --show {show}")[1]
    signs = {"t": "[2.5]", "d": "From the definition", "s": "From the previous table"}
    assert "".join(letter for letter, sign in signs.items() if sign in out) == has


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (POINTS, "--linkage --divide is required"),
        ("nowhere.csv --linkage single", "No such file"),
        (f"{POINTS} --linkage single --linkage ward", "only once"),
        (f"{TABLE} --linkage single --similarities", "Replace --similarities with --distances"),
        (f"{POINTS} --linkage avg", "Choose from: single"),
        (f"{POINTS} --linkage diana", "Use --divide diana"),
        (f"{POINTS} --linkage single --colour", "--colour"),
        ("bad_missing.csv --linkage single", "Add --missing drop, or --missing mean"),
        ("bad_stray_text.csv --linkage single", "Add --columns width"),
        (f"{TABLE} --linkage single", "Add --distances"),
        (f"{POINTS} --linkage single --distances", "Replace --distances with --points"),
        (f"{TABLE} --distances --linkage single --standardize", "for points only"),
        (f"{TABLE} --distances --divide kmeans", "diana"),
        (f"{TABLE} --distances --linkage single --missing drop", "--missing is for points only"),
        (f"{POINTS} --linkage single --diagonal ignore", "--diagonal is for tables only"),
        (f"{TABLE} --similarities --diagonal ignore --divide diana", "similarities"),
        (f"{POINTS} --linkage ward --height-scale half", "half"),
        (f"{POINTS} --linkage single --height-scale squared", "squared"),
        (f"{POINTS} --linkage single --height-scale increase", "increase"),
        (f"{TABLE} --distances --linkage single --max-points 3", "--max-points 4"),
        (f"{POINTS} --linkage single --max-points 0", "--max-points must"),
        (f"{POINTS} --linkage single -k 9", "from 1 to 4"),
        (f"{POINTS} --linkage single --height -1", "height"),
        (f"{POINTS} --linkage single --step 4", "--step must"),
        (f"{POINTS} --linkage single --choose x RM NA", "STEP of --choose"),
        (f"{POINTS} --linkage single --choose 1 RM TO", "not tied"),
        (f"{POINTS} --divide diana --choose 1 RM NA", "for --linkage"),
        (f"{POINTS} --linkage single --separator ab", "one character"),
        (f"{POINTS} --linkage single --save-labels a.csv", "needs a cut"),
        (f"{POINTS} --linkage single -k 2 --format newick", "holds no cut"),
        (f"{POINTS} --linkage single --step 2 --format json", "do not apply"),
        (f"{POINTS} --linkage single -o {POINTS} --overwrite", "different files"),
        (f"{POINTS} --linkage single -o absent/out.md", "Cannot write"),
    ],
)
def test_an_error_is_one_line_without_python_arguments(run_trace, line, message):
    status, out, err = run_trace(line)
    assert (status != 0, out, err.count("\n")) == (True, "", 1)
    assert message in err
    assert not re.search(r"\w=|\(\.\.\.\)", err)


def test_whole_solution_is_refused_as_html_when_it_is_too_large(run_trace):
    status, _, errors = run_trace(
        f"{write_random_points(151)} --linkage ward --show working -o a.html"
    )
    assert (status, "up to 150" in errors, Path("a.html").exists()) == (1, True, False)


def test_a_warning_is_one_plain_line(run_trace):
    Path("data.csv").write_text("n,x\n=1+1,0\nb,2")
    status, _, errors = run_trace("data.csv --linkage single -k 2 --save-labels out.csv")
    assert (status, errors.count("\n"), "Warning" in errors) == (0, 2, False)


def test_slow_work_shows_progress_apart_from_the_output(run_trace, monkeypatch):
    monkeypatch.setattr("hctrace.progress.DELAY_SECONDS", -1)
    monkeypatch.setattr("hctrace.progress.tqdm", partial(tqdm.tqdm, disable=False))
    _, out, err = run_trace(f"{POINTS} --linkage single")
    assert ("Merging" in err, "Merging" in out) == (True, False)


def test_an_interruption_is_quiet(run_trace, monkeypatch):
    def raise_interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("hctrace.cli.trace.agglomerate", raise_interrupt)
    assert run_trace(f"{POINTS} --linkage single -o out.md") == (130, "", "")
    assert not Path("out.md").exists()


def test_standard_input_is_read_and_output_is_utf8():
    done = subprocess.run(
        [*COMMAND, "trace", "-", "--linkage", "ward"],
        input="name,x\n東京,0\nb,2\nc,7\n".encode(),
        env=ENVIRONMENT | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert "d({東京,b}, c) = √(2 × (26 − 2 − 0))" in done.stdout.decode()


@pytest.mark.usefixtures("run_trace")
def test_a_closed_pipe_is_quiet():
    command = [*COMMAND, "trace", write_random_points(40), "--linkage", "ward", "--show", "working"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as process:
        assert process.stdout.readline().startswith(b"Ward linkage")
        process.stdout.close()
        assert b"Error" not in process.stderr.read()


def test_help_and_version_load_no_heavy_library():
    for option, expected in (("--help", "trace"), ("--version", hctrace.__version__)):
        command = [sys.executable, "-X", "importtime", *COMMAND[1:], option]
        done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=True)
        assert expected in done.stdout
        assert not re.search(
            r"\| +(pandas|scipy|matplotlib|sklearn|ipywidgets)$", done.stderr, re.MULTILINE
        )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
@pytest.mark.usefixtures("run_trace")
@pytest.mark.parametrize(
    ("options", "message"),
    [([], "need.*80.0 GB.*--max-points 100000"), (["--max-points", "100000"], "not enough memory")],
)
def test_too_many_points_are_refused_within_two_gigabytes(options, message):
    capped = (
        "import resource as r; r.setrlimit(r.RLIMIT_AS, (2**31, 2**31)); import hctrace.__main__"
    )
    command = [
        sys.executable,
        "-c",
        capped,
        "trace",
        write_random_points(100_000),
        "--linkage",
        "ward",
    ]
    done = subprocess.run(
        command + options, env=ENVIRONMENT, capture_output=True, text=True, timeout=120, check=False
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert re.search(message, done.stderr)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--save-labels new.xlsx", ".xlsx files are not written"),
        ("--save-labels new.csv -o new.pdf", ".pdf files are not written"),
        ("--save-labels new.csv -o nowhere/new.md", "directory does not exist"),
    ],
)
def test_an_output_that_cannot_be_written_is_refused_before_any_is(run_trace, options, message):
    status, _, errors = run_trace(f"{POINTS} --linkage single -k 2 {options}")
    assert (status, message in errors, list(Path().glob("new.*"))) == (1, True, [])


@pytest.mark.parametrize(
    "suggestion",
    [
        {"skip_lines": []},
        {"skip_lines": [2, 7]},
        {"asymmetry": "mean", "diagonal": "ignore", "value_column": "column 3"},
        {"columns": ["mass (g)", "it's"]},
        {"labels": False, "header": False},
        {"labels": "site name", "header": True},
        {"summary_rows": "keep", "missing": "drop"},
        {"separator": ";", "decimal": ",", "sheet": "My data"},
    ],
)
def test_flags_parse_back_to_the_suggestion(suggestion):
    arguments = ["trace", "in.csv", "--linkage", "ward", *shlex.split(format_flags(suggestion))]
    assert get_reader_options(create_parser().parse_args(arguments)) == suggestion


@pytest.mark.parametrize("kind", ["--points", "--distances", "--similarities"])
def test_printed_flags_get_past_their_error_and_no_advice_is_python(run_trace, kind):
    Path("asymmetric.csv").write_text(",a,b,c\na,0.1,1,6\nb,3,0,4\nc,6,5,0")
    Path("diagonal.csv").write_text(",a,b,c\na,1,2,0.3\nb,2,1,0.1\nc,0.3,0.1,1")
    paths = [*(FIXTURES / "ambiguous_files").glob("[!.]*"), *Path().glob("[!.]*")]
    pending = [(shlex.quote(str(path)), kind, []) for path in paths]
    applied_count = 0
    while pending:
        line, kind, earlier_errors = pending.pop()
        status, _, errors = run_trace(f"{line} {kind} --linkage single --format csv")
        assert status != 2, (line, errors)
        if status == 0:
            continue
        assert errors not in earlier_errors, line
        assert not re.search(r"\w=\S|\(\.\.\.\)", re.sub('".*"', "", errors)), line
        history = [*earlier_errors, errors]
        for flags in re.findall(r"(?: Add|, or| with) (--.*?)(?=, or --|\.? If it|\.?$)", errors):
            is_kind = flags in ("--points", "--distances", "--similarities")
            pending.append(
                (line, flags, history) if is_kind else (f"{line} {flags}", kind, history)
            )
            applied_count += 1
    assert applied_count > 20


@pytest.mark.parametrize("output", ["~/data.csv", "symbolic.csv", "hard.csv"])
def test_the_input_is_never_replaced(run_trace, monkeypatch, output):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    Path("data.csv").write_text("x\n1\n5")
    Path("symbolic.csv").symlink_to("data.csv")
    Path("hard.csv").hardlink_to("data.csv")
    assert "different files" in run_trace(f"~/data.csv --linkage ward -o {output} --overwrite")[2]
    assert Path("data.csv").read_text() == "x\n1\n5"
