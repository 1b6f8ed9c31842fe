"""How traces, steps, tables, cuts and points show as a cell's last line."""

import re
import subprocess
from html import unescape

import numpy as np
import pandas as pd
import pytest

from hctrace import DistanceTable, InputError, Points, agglomerate, datasets, divide
from hctrace.formatting.blocks import Heading, Paragraph
from hctrace.formatting.document import Document
from hctrace.formatting.numbers import format_number
from hctrace.views.documents import Solution
from tests.support.traces import MARKUP_LABELS, METHODS, run_method


def list_views(trace):
    n = len(trace.labels)
    steps = [trace.steps[i] for i in {0, (n - 1) // 2, max(n - 14, 0), n - 2}]
    cuts = [trace.cut(k=k) for k in (1, 2, n)]
    tables = [] if trace.top_down else [view for s in steps for view in (s.before, s.after)]
    return [trace, trace.data, trace.steps, *steps, *(s.explain() for s in steps), *cuts, *tables]


def test_a_step_marks_the_minimum_the_merging_rows_and_the_new_row():
    assert repr(agglomerate(datasets.five_point_table(), "single").steps[1]).splitlines() == [
        "Step 2 of 4: merge 1 and 2 at height 2",
        "--------------------------------------",
        "",
        "Before: find the closest pair",
        "         1  2  3  {4,5}",
        "  > 1    0",
        "  > 2  [2]  0",
        "    3    4  4  0",
        "{4,5}   10  8  7      0",
        "",
        "After: one new row replaces their two",
        "         {1,2}  3  {4,5}",
        "* {1,2}      0",
        "      3      4  0",
        "  {4,5}      8  7      0",
        "",
        "Key: [x] the smallest distance; > about to merge; * the new cluster",
    ]


def test_a_new_row_that_merges_again_has_both_marks():
    assert "> * {1,2}" in repr(agglomerate(datasets.five_point_table(), "single").table(2))


def test_a_table_on_its_own_marks_its_minimum_and_ties_but_no_merge():
    text = repr(DistanceTable([[0, 3, 3], [3, 0, 5], [3, 5, 0]]))
    assert ("[3]" in text, "(3)" in text, "merge" in text) == (True, True, False)


def test_html_without_its_styles_holds_the_right_table():
    table = agglomerate(datasets.five_point_table(), "complete").table(1)
    rows = re.findall("<tr.*?</tr>", table._repr_html_())
    assert [re.sub("<[^>]+>", " ", row).split() for row in rows] == [
        ["1", "2", "3", "{4,5}"],
        ["►", "1", "0"],
        ["►", "2", "2", "0"],
        ["3", "4", "4", "0"],
        ["★", "{4,5}", "11", "9", "7", "0"],
    ]
    assert "<u>2</u>" in rows[2]


def test_large_displays_show_an_excerpt_and_say_what_is_omitted():
    trace = agglomerate(datasets.state_crime(), "average")
    step = trace.steps[20]
    assert "Steps 4 to 43 and the tables are left out" in repr(trace)
    assert "Showing 8 of 31 rows" in repr(step.before)
    assert "(7 of 31 clusters)" in repr(step)
    for displayed in (step, step.before):
        assert f"[{format_number(step.height)}]" in repr(displayed)
    assert "the 12 largest" in repr(trace.cut(k=20))
    assert "first 5 rows" in repr(trace.data)


def test_a_trace_says_how_a_frame_was_read():
    frame = pd.DataFrame({"name": [*"abc"], "kind": [*"xxy"], "mass": [1.5, 2.5, 9]})
    text = " ".join(repr(agglomerate(frame, "single")).split())
    assert 'The labels come from "name"' in text
    assert 'Left out (text): "kind"' in text


def test_a_narrow_gap_is_shown_with_enough_digits():
    cut = agglomerate([0, 1 / 3, 2 / 3 + 1e-6], "single").cut(k=2)
    assert "between heights 0.333333 and 0.333334" in repr(cut)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "data",
    [
        Points([3, 5]),
        Points(np.ones((5, 2))),
        Points(np.ones((300, 2))),
        Points(
            np.random.default_rng(0).normal(size=(12, 40)), [f"{i}<$>" * 9000 for i in range(12)]
        ),
    ],
    ids=["two", "equal", "all tied", "long labels"],
)
def test_every_view_is_small_and_holds_only_real_numbers(data, method):
    for view in list_views(run_method(data, method)):
        text, html = repr(view), view._repr_html_()
        assert 0 < len(text.encode()) + len(html.encode()) < 200_000
        assert not re.search(r"\b(nan|inf|None)\b(?!\))", text)


@pytest.mark.parametrize("method", ["single", "diana"])
def test_a_chain_deeper_than_the_recursion_limit_displays(method):
    points = np.arange(1200) ** 2 if method == "single" else np.ones(1200)
    trace = run_method(points, method)
    assert trace.tree.depth.max() == 1199
    assert max(len(view._repr_html_()) for view in list_views(trace)) < 200_000


@pytest.mark.parametrize("method", METHODS)
def test_labels_stay_text_in_html(method):
    trace = run_method(Points([2**i for i in range(12)], MARKUP_LABELS, ["<i>x"]), method)
    for view in list_views(trace):
        assert not re.search(r"<b>R|<i>x|\$5|\\\(", view._repr_html_())
    displayed = unescape(re.sub("<[^>]+>", "", trace._repr_html_()))
    assert [label for label in MARKUP_LABELS if label not in displayed] == []


def test_labels_stay_text_in_jupyterlab(lab):
    points = f"hctrace.Points([2**i for i in range(12)], {MARKUP_LABELS!r})"
    lab.create_notebook(
        [f"import hctrace\nhctrace.agglomerate({points}, 'average').solution()"]
    ).run_all_cells()
    displayed = lab.get_output().inner_text()
    assert [label for label in MARKUP_LABELS if label not in displayed] == []
    assert lab.get_output().locator("mjx-container").count() == 0


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.1 + 0.2, "0.3"),
        (2 / 3, "0.6667"),
        (1500, "1500"),
        (1.70004, "1.70004"),
        (1e-7 / 3, "3.333e-08"),
        (9.999999, "10.000"),
    ],
)
def test_numbers_are_exact_if_short_and_otherwise_rounded(value, text):
    assert format_number(value) == text


def test_a_solution_can_stop_at_k_clusters():
    text = Solution(agglomerate(datasets.five_point_table(), "single"), "both", k=3).to_text()
    assert re.findall(r"Step \d of \d", text) == ["Step 1 of 2", "Step 2 of 2"]
    assert "Cluster 2 (2 members): 4, 5" in text
    text = Solution(divide(datasets.five_point_table()), "none", k=2).to_text()
    assert re.findall(r"Step (\d)", text) == ["1"]


def test_a_large_solution_is_abbreviated_in_a_cell_and_refused_as_html():
    solution = agglomerate(np.arange(300) ** 2, "single").solution()
    assert "whole solution for up to 50 objects" in repr(solution)
    assert len(solution._repr_html_()) < 20_000
    with pytest.raises(InputError, match="as HTML for up to 150 objects, not 300"):
        solution.to_html()
    assert "blocks" not in vars(solution)  # neither built the tables
    assert "Step 50 of 50" in str(agglomerate(np.arange(51) ** 2, "single").solution("none"))


def test_pdflatex_typesets_every_greek_and_vietnamese_letter(pdflatex):
    greek = "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ αβγδεζηθικλμνξοπρςστυφχψω άέήίόύώϊΐΆ"
    vietnamese = "".join(map(chr, range(0x1EA0, 0x1EFA))) + " ĂăĐđĨĩŨũƠơƯư"
    document = Document([Heading("Nguyễn Thị Hương"), Paragraph(f"{greek} {vietnamese} 東")])
    command = ["pdftotext", pdflatex(document.to_latex()), "-"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert re.findall(r"U\+\w+", text) == ["U+6771"]
