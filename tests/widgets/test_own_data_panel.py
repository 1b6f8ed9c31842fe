"""The own-data widget, from Python and in JupyterLab."""

import re
from base64 import b64decode
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.cluster.hierarchy import linkage
from scipy.stats import zscore

from hctrace import InputError, datasets
from hctrace.readers import reading
from hctrace.readers.cells import MAX_BYTES
from hctrace.readers.reading import READERS
from hctrace.widgets import own_data, sources
from hctrace.widgets.suggestions import build_choices
from tests.support.forms import (
    assert_fits_window,
    find_control,
    get_text,
    parse_forms,
    press_button,
    send_event,
    set_control,
)
from tests.support.paths import FIXTURES

TREES = "tree,soil,width,height\nOak,clay,1,1\nElm,clay,2,3\nAsh,sand,9,7\nYew,sand,13,15\n"
GAPS = "n,a,b\np,1,\nq,2,3\nr,5,9\n"
YEARS = "2001,2002\n1.5,2\n3,4.5\n"
COMMAS = "n;a\np;1,234\nq;2,345\n"
TOTALS = "n,a,b\np,1,7\nq,2,4\nr,6,9\nTotal,9,20\n"


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def upload_file(widget, content, name="trees.csv"):
    content = content.encode() if isinstance(content, str) else content
    Path(name).write_bytes(content)  # for the code that the widget shows
    send_event(widget, "upload_start", len(content))
    send_event(widget, "upload_chunk", buffers=[memoryview(content)])
    send_event(widget, "upload_end", name)
    return widget


def assert_code_reproduces_cut(widget, **namespace):
    exec(widget.code, namespace)
    assert namespace["trace"].heights.tolist() == widget.trace.heights.tolist()
    assert namespace["cut"].clusters == widget.cut.clusters


def test_choices_reach_the_trace_and_the_code():
    crime = datasets.state_crime()
    widget = own_data(crime)
    assert '"violent" holds 98.5% of the variance' in get_text(widget)
    widget.explorer.cut = widget.trace.cut(k=4)
    set_control(widget, "poverty", False)
    set_control(widget, "Scaling", "standardized")
    set_control(widget, "Linkage", "average")
    set_control(widget, "Metric", "manhattan")
    expected = linkage(zscore(crime.to_frame().drop(columns="poverty")), "average", "cityblock")
    assert widget.trace.heights == pytest.approx(expected[:, 2])
    assert widget.cut.k == 4
    assert "of the variance" not in get_text(widget)
    assert_code_reproduces_cut(widget, source=crime)
    widget.cut = widget.trace.cut(height=4.0)
    assert widget.explorer.cut is widget.cut
    assert "height=4.0" in get_text(widget)
    assert_code_reproduces_cut(widget, source=crime)


def test_cut_of_another_trace_is_rejected():
    widget = own_data([0, 1, 5])
    cut = widget.cut
    with pytest.raises(InputError, match="trace"):
        widget.cut = own_data([0, 2, 9]).cut
    assert widget.cut is cut


def test_cut_and_points_are_observable():
    widget, changed_names = own_data(), []
    widget.observe(lambda change: changed_names.append(change.name), ["cut", "points"])
    upload_file(widget, TREES)
    assert sorted(changed_names) == ["cut", "points"]


def list_choices(widget):
    return [button.text for button in parse_forms(widget).select("button[name=choice]")]


@pytest.mark.parametrize(
    ("content", "label", "values"),
    [
        (GAPS, "Leave out the rows with empty cells", [[2, 3], [5, 9]]),
        (GAPS, "Fill each empty cell with its column's mean", [[1, 6], [2, 3], [5, 9]]),
        (YEARS, "Read the first row as names", [[1.5, 2], [3, 4.5]]),
        (YEARS, "Read the first row as data", [[2001, 2002], [1.5, 2], [3, 4.5]]),
        (COMMAS, "Take the comma as the decimal mark", [[1.234], [2.345]]),
        (COMMAS, "Take the point as the decimal mark", [[1234], [2345]]),
        (TOTALS, "Leave out line 5", [[1, 7], [2, 4], [6, 9]]),
        (TOTALS, "Keep every row", [[1, 7], [2, 4], [6, 9], [9, 20]]),
        (TREES.replace("9,7", "9,7 m"), 'Leave out "height"', [[1], [2], [9], [13]]),
    ],
)
def test_suggestion_does_what_its_button_says(content, label, values):
    widget = upload_file(own_data(), content)
    press_button(widget, label)
    assert widget.points.values.tolist() == values
    assert_code_reproduces_cut(widget)


def test_class_column_can_be_left_out_or_used():
    frame = datasets.iris().to_frame().assign(target=np.repeat([0, 1, 2], 50))
    for label, column_count in [('Leave out "target"', 4), ('Cluster on "target" too', 5)]:
        widget = upload_file(own_data(), frame.to_csv(index=False))
        assert len(list_choices(widget)) == 2
        press_button(widget, label)
        assert widget.points.columns == tuple(frame.columns[:column_count])


@pytest.mark.parametrize("kind", READERS)
def test_every_suggestion_for_the_sample_files_has_its_own_wording(kind):
    button_count = 0
    for path in sorted((FIXTURES / "files").iterdir()):
        source = sources.DataSource(path.name, str(path), kind)
        try:
            source.select_data(source.open_content())
        except InputError as error:
            choices = build_choices(error, source, [])
            expected_count = len(error.suggestions) + len(getattr(error, "kinds", ()))
            assert len(choices) == expected_count, path.name
            assert not [label for label in choices if re.search(r"^Use |[=\[]", label)]
            button_count += len(choices)
    assert button_count > 0


def test_file_is_parsed_once(monkeypatch):
    read_cells = Mock(wraps=reading.read_cells)
    monkeypatch.setattr(reading, "read_cells", read_cells)
    widget = upload_file(own_data(), TREES)
    explorer = widget.explorer
    set_control(widget, "width", False)
    set_control(widget, "width", True)
    for label, value in [
        ("Linkage", "single"),
        ("Metric", "manhattan"),
        ("Scaling", "standardized"),
    ]:
        set_control(widget, label, value)
    expected = linkage(zscore([(1, 1), (2, 3), (9, 7), (13, 15)]), "single", "cityblock")
    assert widget.trace.heights == pytest.approx(expected[:, 2])
    assert widget.explorer is explorer
    assert explorer.trace is widget.trace
    assert read_cells.call_count == 1


def test_code_gives_the_same_labels_after_a_column_is_deselected():
    widget = upload_file(own_data(), "index,a,b\n5,1,1\n6,2,3\n7,9,7\n8,13,15\n")
    set_control(widget, "b", False)
    assert_code_reproduces_cut(widget)
    set_control(widget, "index", True)
    assert widget.points.columns == ("index", "a")
    assert_code_reproduces_cut(widget)


@pytest.mark.parametrize(
    ("content", "kind", "heights"),
    [
        (",a,b,c\na,0,2,6\nb,2,0,5\nc,6,5,0\n", "distances", [2, 5.5]),
        (",a,b,c\na,1,.2,.6\nb,.2,1,.5\nc,.6,.5,1\n", "similarities", [0.6, 0.35]),
    ],
)
def test_table_is_offered_to_its_own_reader(content, kind, heights):
    widget = upload_file(own_data(), content)
    press_button(widget, f"Read as {kind}")
    assert widget.trace.heights == pytest.approx(heights)
    assert f"the {kind} of 3 objects" in get_text(widget)
    assert_code_reproduces_cut(widget)


def test_sheet_is_chosen_by_button_and_changed_in_the_options():
    content = (FIXTURES / "files" / "two_sheets.xlsx").read_bytes()
    widget = upload_file(own_data(), content, "book.xlsx")
    press_button(widget, 'Read the sheet "Trees"')
    assert widget.points.columns == ("width", "height")
    set_control(widget, "Options", "sheet='Distances'", press_enter=True)
    set_control(widget, "It holds", "distances")
    assert widget.points["Oak", "Yew"] == 10
    assert_code_reproduces_cut(widget)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("header", "Options must look like"),
        ("header=open('x', 'w')", "Options must look like"),
        ("header=True)(", "Options must look like"),
        ("heder=True", "Unknown option heder"),
        ("kind='rows'", "Unknown option kind"),
    ],
)
def test_invalid_options_are_reported_and_not_run(text, message):
    widget = upload_file(own_data(), TREES)
    set_control(widget, "Options", text, press_enter=True)
    assert message in widget.alert.value
    assert not Path("x").exists()


def test_column_with_stray_text_can_be_deselected():
    widget = upload_file(own_data(), TREES.replace("9,7", "9,7 m"))
    set_control(widget, "height", False)
    assert (widget.points.columns, widget.points.labels[0]) == (("width",), "Oak")
    set_control(widget, "width", False)
    assert "at least one column" in parse_forms(widget).select_one("[role=alert]").text


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "empty"), ("n,a\np,\nq,2\n", "empty"), ("a,b\n" + "1.5,2\n3,7\n" * 6001, "12,002")],
    ids=["empty file", "empty cell", "too many rows"],
)
def test_rejected_file_keeps_the_last_clustering(content, message):
    widget = upload_file(own_data(), TREES)
    set_control(widget, "height", False)
    widget.cut = widget.trace.cut(height=2.0)
    cut, code = widget.cut, widget.code
    upload_file(widget, content, "bad.csv")
    assert message in parse_forms(widget).select_one("[role=alert]").text
    assert "Still showing the last clustering of trees.csv" in get_text(widget)
    assert (widget.cut, widget.code) == (cut, code)
    press_button(widget, "Go back to it")
    assert (parse_forms(widget).select("[role=alert]"), widget.code) == ([], code)
    assert not find_control(widget, "height").has_attr("checked")


def test_rejected_metric_keeps_the_tree():
    widget = own_data([(0, 0), (1, 2), (5, 1)])
    set_control(widget, "Linkage", "single")
    set_control(widget, "Metric", "cosine")
    assert "zero" in widget.error_message
    assert widget.trace.metric == "euclidean"
    set_control(widget, "Metric", "chebyshev")
    assert (widget.error_message, widget.trace.metric) == ("", "chebyshev")


def test_path_is_read_again_after_the_file_is_corrected():
    widget = own_data("trees.csv")
    assert "Cannot read" in get_text(widget)
    with pytest.raises(InputError, match="Nothing is clustered yet"):
        _ = widget.trace
    Path("trees.csv").write_text(TREES)
    press_button(widget, "Read")
    assert widget.points.labels == ("Oak", "Elm", "Ash", "Yew")
    assert_code_reproduces_cut(widget)


def test_oversized_input_is_rejected_before_it_is_read():
    with pytest.raises(InputError, match="12,001"):
        own_data(np.zeros((12_001, 2)))
    widget = own_data()
    send_event(widget, "upload_start", MAX_BYTES + 1)
    assert f"The limit is {MAX_BYTES:,}" in widget.alert.value


def test_any_column_of_a_wide_table_can_be_selected():
    widget = own_data(np.random.default_rng(0).random((5, 2000)))
    set_control(widget, "x1", False)
    assert len(widget.points.columns) == 1999
    press_button(widget, "Clear 2000")
    set_control(widget, "Find columns", "X1987")
    set_control(widget, "x1987", True)
    assert widget.points.columns == ("x1987",)
    set_control(widget, "Find columns", "x150")
    press_button(widget, "Select 11")
    assert widget.points.columns == ("x150", *(f"x150{digit}" for digit in range(10)), "x1987")


def test_save_is_idempotent_and_never_overwrites():
    widget = upload_file(own_data(), TREES)
    press_button(widget, "Save")
    press_button(widget, "Save")
    assert "Saved your rows" in get_text(widget)
    content = Path("trees-clusters.csv").read_bytes()
    rows = zip(TREES.splitlines(), ["cluster", 0, 0, 1, 1], strict=True)
    assert content.decode("utf-8-sig").splitlines() == [f"{row},{label}" for row, label in rows]
    assert b64decode(parse_forms(widget).a["href"].partition(",")[2]) == content

    widget.cut = widget.trace.cut(k=3)
    assert parse_forms(widget).a is None
    for name in ("trees-clusters.csv", "trees"):
        set_control(widget, "Save the labels as", name, press_enter=True)
        assert "Not saved." in get_text(widget)
    assert Path("trees-clusters.csv").read_bytes() == content
    assert Path("trees.csv").read_text() == TREES


def test_second_save_offers_a_new_name_or_replacement():
    def count_clusters(name):
        return len({line[-1] for line in Path(name).read_text().splitlines()[1:]})

    widget = upload_file(own_data(), TREES)
    press_button(widget, "Save")
    Path("trees-clusters-2.csv").write_text("mine")
    widget.cut = widget.trace.cut(k=3)
    press_button(widget, "Save")
    press_button(widget, "Save as trees-clusters-3.csv")
    assert (count_clusters("trees-clusters.csv"), count_clusters("trees-clusters-3.csv")) == (2, 3)

    widget.cut = widget.trace.cut(k=4)
    press_button(widget, "Save")
    assert count_clusters("trees-clusters-3.csv") == 3
    press_button(widget, "Replace it")
    assert count_clusters("trees-clusters-3.csv") == 4

    # The name is edited, and the old button is pressed before the form is rendered again.
    set_control(widget, "Save the labels as", "trees-clusters-2.csv")
    send_event(widget, "replace", "trees-clusters-3.csv")
    assert Path("trees-clusters-2.csv").read_text() == "mine"


@pytest.mark.parametrize("is_upload", [True, False])
def test_input_file_cannot_be_replaced(is_upload):
    Path("trees.csv").write_text(TREES)
    widget = upload_file(own_data(), TREES) if is_upload else own_data("./trees.csv")
    set_control(widget, "Save the labels as", "trees.csv", press_enter=True)
    assert "Save as trees-2.csv" in get_text(widget)
    assert "Replace it" not in get_text(widget)
    send_event(widget, "replace", "trees.csv")
    assert Path("trees.csv").read_text() == TREES


def test_save_reports_a_cell_that_it_escaped():
    widget = upload_file(own_data(), TREES.replace("Elm", "=Elm"))
    press_button(widget, "Save")
    assert "'=Elm" in Path("trees-clusters.csv").read_text()
    assert "apostrophe" in get_text(widget)


def test_own_data_in_jupyterlab(lab, tmp_path):
    path = tmp_path / "trees.csv"
    path.write_text(TREES.replace("soil", "<i>$a$</i>").replace("Yew", "$b$") + "Fir,sand,,2\n")
    lab.create_notebook(["import hctrace\nwidget = hctrace.widgets.own_data()\nwidget"])
    page, panel = lab.page, lab.run_all_cells().get_output().locator(".hctrace-panel").first

    def choose_file():
        with page.expect_file_chooser() as chooser:
            panel.get_by_label("Upload a file").press("Enter")
        chooser.value.set_files(path)

    choose_file()
    expect(panel.get_by_role("alert")).to_contain_text('"Fir"')
    panel.get_by_role("button", name="Leave out the rows with empty cells").press("Enter")
    expect(panel.get_by_label("Options")).to_have_value("missing='drop'")
    expect(panel.get_by_label("<i>$a$</i>")).not_to_be_checked()
    panel.get_by_role("checkbox", name="height").press("Space")
    expect(panel).to_contain_text("4 points in 1 column")
    panel.get_by_role("button", name="More").click()
    expect(panel).to_contain_text("trace.cut(k=3)")
    panel.get_by_role("button", name="Save").dblclick(delay=150)
    with page.expect_download() as download:
        panel.get_by_role("link", name="Download a copy").press("Enter")
    expect(panel).to_contain_text("Saved your rows")
    content = (lab.directory / "trees-clusters.csv").read_bytes()
    assert Path(download.value.path()).read_bytes() == content
    assert content.decode().splitlines()[-2:] == ["$b$,sand,13,15,2", "Fir,sand,,2,"]
    assert panel.locator("mjx-container").count() == 0
    assert_fits_window(lab, -1, panel)

    # The same file name, with 12 MB of content: over Jupyter's default limit for one message.
    path.write_text(
        "name,x,note\n" + "".join(f"n{i},{i * i},{'z' * 100_000}\n" for i in range(120))
    )
    choose_file()
    expect(panel).to_contain_text("120 points in 1 column")
    assert lab.run_code("len(widget.source.content)") == str(path.stat().st_size)
