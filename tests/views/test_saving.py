import io

import pandas as pd
import pytest

from hctrace.data.points import Points
from hctrace.data.table import DistanceTable
from hctrace.errors import InputError
from hctrace.readers.reading import read_points
from hctrace.views.saving import build_labelled_frame, escape_formula, labelled_csv, write_new


def test_formulas_stay_text_and_numbers_stay_numbers():
    for text in ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t=1", "+1-202-555", "-(1)*2"]:
        assert escape_formula(text) == "'" + text
    for text in ["-3", "-2,5", "-1e-3", "-", "a=b", "", "+44 20 7946 0001", "+44 (0)20", "-€5"]:
        assert escape_formula(text) == text


def test_a_file_is_replaced_only_on_request(tmp_path):
    path = write_new(tmp_path / "a.txt", "é")
    with pytest.raises(InputError, match="overwrite=True"):
        write_new(path, "new")
    assert path.read_bytes() == "é".encode()
    assert write_new(path, b"new", overwrite=True).read_bytes() == b"new"
    with pytest.raises(InputError, match="Cannot write"):
        write_new(tmp_path / "absent" / "a.txt", "new")
    assert list(tmp_path.iterdir()) == [path]


def test_the_original_rows_come_back_as_typed():
    text = "id;cluster;w\n0001;Köln;-1,50\n0002;=1+1;\n0003;x;2\n"
    points = read_points(io.BytesIO(text.encode("cp1252")), missing="drop").standardized()
    with pytest.warns(UserWarning, match='an apostrophe before "=1\\+1", which'):
        content = labelled_csv(points, [1, 2])
    assert content.decode().splitlines() == [
        "\ufeffid;cluster;w;cluster (2)",
        "0001;Köln;-1,50;1",
        "0002;'=1+1;;",
        "0003;x;2;2",
    ]


def test_rows_of_a_frame_an_array_and_a_table():
    frame = pd.DataFrame({"w": [3.0, 1.0]}, pd.Index(["p", "q"], name="town")).sort_values("w")
    expected = {"town": ["q", "p"], "w": [1, 3], "cluster": [0, 1]}
    assert build_labelled_frame(Points(frame), [0, 1]).to_dict("list") == expected
    assert list(frame) == ["w"]
    assert list(build_labelled_frame(Points([5, 7]), [0, 1])) == ["label", "x", "cluster"]
    table = DistanceTable([3], ["=a", "b"])
    with pytest.warns(UserWarning, match="apostrophe"):
        assert labelled_csv(table, ["A", "B"]).endswith(b"label,cluster\r\n'=a,A\r\nb,B\r\n")
    with pytest.raises(InputError, match="2 objects but 3"):
        build_labelled_frame(table, [0, 1, 2])


def test_text_is_not_saved_under_a_workbooks_name(tmp_path):
    with pytest.raises(InputError, match=".xlsx files are not written"):
        write_new(tmp_path / "clusters.xlsx", "a,b")
    assert not list(tmp_path.iterdir())
