import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.sparse import eye
from sklearn.preprocessing import StandardScaler

from hctrace.data.points import Points, coerce_data
from hctrace.data.table import DistanceTable
from hctrace.errors import InputError

SQUARE = np.array([[0, 1, 2, 3], [1, 0, 5, 9], [2, 5, 0, 4], [3, 9, 4, 0]])


def test_a_flat_list_is_points_on_a_line():
    points = coerce_data([1, 2, 4, 8, 16, 32])
    assert points.values.shape == (6, 1)
    assert (points.labels, points.columns) == (tuple("123456"), ("x",))
    assert Points(np.ones((2, 3))).columns == ("x1", "x2", "x3")


def test_points_own_their_values_and_cannot_change():
    source = np.asfortranarray([[1.0, 2.0], [3.0, 4.0]])
    points = Points(source)
    source[0, 0] = 9
    assert points.values[0, 0] == 1
    assert points.values.flags.c_contiguous
    with pytest.raises(ValueError, match="read-only"):
        points.values[0, 0] = 9
    with pytest.raises(AttributeError, match="labels"):
        points.labels = ("a", "b")
    assert pickle.loads(pickle.dumps(points)).labels == points.labels


def test_scipy_accepts_points_and_small_integers_do_not_wrap():
    points = Points(np.array([(10, 200), (250, 20)], dtype=np.uint8))
    assert linkage(points)[0, 2] == 300


def test_labels_are_taken_by_position_and_made_unique():
    frame = pd.DataFrame({"name": list("abc"), "size": [3, 1, 2]}).sort_values("size")
    assert Points(frame[["size"]], labels=frame["name"]).labels == ("b", "c", "a")
    assert Points([1, 2, 3], ["a", "a", "a (2)"]).labels == ("a", "a (3)", "a (2)")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[1, 2], [np.nan, 3], [4, 4]], r'Row "2", column "x" is empty.*Points\(..., missing='),
        ([[1, 2], [3, None], [4, 4]], 'Row "2", column "y" is empty'),
        ([[1, 2], [3, np.inf]], 'Row "2", column "y" is infinite'),
        ([[1, 2], [3, "tall"]], "Row 2, column 2 holds 'tall'"),
        (np.ma.masked_equal([[1, 2], [3, 4]], 3), "Row 2, column 1 is masked"),
        (list(np.ma.masked_equal([[1, 2], [3, 4]], 3)), "Row 2, column 1 is masked"),
        (list(np.ma.masked_equal([1, 2, 3], 2)), "Row 2 is masked"),
        (np.corrcoef(SQUARE), "SimilarityTable"),
        (pd.DataFrame(SQUARE + np.tri(4), list("abcd"), list("abcd")), "DistanceTable"),
        (pl.DataFrame({"w": [1, None, 3]}), 'Row "2", column "w" is empty'),
        (pd.DataFrame({"w": ["1,234", "2"]}), "number of thousands.$"),
        ([1j, 2], "complex"),
        (pd.DataFrame({"z": [1j, 2]}), "complex"),
        ([[1, 2], [3]], "Row 2 has 1 values"),
        (np.ones((2, 2, 2)), "3 dimensions"),
        ([], "empty"),
        (pd.DataFrame(), "empty"),
        ([[1, 2]], "at least two"),
        (None, "list, array or DataFrame"),
        (eye(3), "toarray"),
        ("data.csv", "read_points"),
        (Path("data.csv"), "read_points"),
        (pd.DataFrame({"a": [1, "7 cm", 3]}), 'Row "2", column "a" holds "7 cm"'),
        (pd.DataFrame({"a": pd.array([1, None, 3])}, list("pqr")), 'Row "q", column "a" is empty'),
        (pd.DataFrame({"year": range(2000, 2005), "rain": 3.0}), "labels='year'"),
    ],
)
def test_invalid_data_raises_an_error_that_names_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        coerce_data(data)


@pytest.mark.parametrize("labels", [["a"], "ab", 7, {"a", "b"}])
def test_wrong_labels_are_refused(labels):
    with pytest.raises(InputError, match="labels"):
        Points([1, 2], labels)


@pytest.mark.parametrize(
    "table",
    [
        SQUARE,
        np.tril(SQUARE),
        np.triu(SQUARE),
        np.where(np.tri(4), SQUARE, np.nan),
        pd.DataFrame(SQUARE, list("abcd"), list("abcd")),
        pd.DataFrame(SQUARE, list("abcd"), list("abcd")).reset_index(),
    ],
)
def test_a_bare_distance_table_is_not_taken_for_points(table):
    with pytest.raises(InputError, match=r"DistanceTable\(...\).*Points\(...\)"):
        coerce_data(table)


def test_explicit_points_and_tables_pass_through():
    for data in (Points(SQUARE), DistanceTable(SQUARE)):
        assert coerce_data(data) is data
    assert len(coerce_data(np.zeros((3, 3)))) == 3


def test_standardizing_agrees_with_scikit_learn_and_spares_constant_columns():
    values = np.column_stack([np.random.default_rng(0).normal(5, 3, (7, 2)), np.full(7, 0.1)])
    scaled = Points(values).standardized()
    np.testing.assert_allclose(scaled.values, StandardScaler().fit_transform(values), atol=1e-12)
    assert not scaled.values[:, 2].any()
    assert '"x3"' in scaled.notes[-1]
    assert (Points(values).is_standardized, scaled.select("x1").is_standardized) == (False, True)


@pytest.mark.parametrize("line", [[0, 2e200], [0, 2e-200], [1.7e9, 1.7e9 + 1]])
def test_standardizing_extreme_values(line):
    assert Points(line).standardized().values.ravel() == pytest.approx([-1, 1])


def test_a_frame_is_sorted_into_labels_measurements_and_the_rest():
    frame = pd.DataFrame(
        {
            "user_id": [7, 3, 9],
            "plan": pd.Categorical([1, 1, 2]).rename_categories(["basic", "plus"]),
            "joined": pd.to_datetime(["2020-01-01"] * 3),
            "visits": [1, 5, 2],
            "spend": [0.5, None, 2.5],
        }
    )
    points = Points(frame, missing="drop").standardized()
    assert (points.labels, points.columns) == (("7", "9"), ("visits", "spend"))
    assert list(points.left_out["plan"]) == ["basic", "plus"]
    assert 'Dropped 1 row with empty cells: "3".' in points.notes
    assert Points(frame, missing="median").values[1, 1] == 1.5
    assert Points(frame.set_index("plan"), columns="visits").labels[1] == "basic (2)"


def test_select_keeps_the_other_columns_for_coloring():
    points = Points([[1, 2, 3], [4, 5, 6]], ["p", "q"], list("abc")).select(["c", "a"])
    assert points.to_frame().to_dict("list") == {"c": [3, 6], "a": [1, 4]}
    assert list(points.left_out["b"]) == [2, 5]
    with pytest.raises(InputError, match='no column "z"'):
        points.select("z")


@pytest.mark.parametrize("frame_class", [pd.DataFrame, pl.DataFrame])
def test_frames_get_the_same_inference_as_files(frame_class):
    columns = {
        "tree": ["oak", "elm", "ash", "Total"],
        "height": [3.5, 1.0, 8.0, 12.5],
        "age": [40, 12, 90, 142],
        "cluster": [0, 0, 1, None],
    }
    frame = frame_class(columns)
    with pytest.raises(InputError, match=r"Points\(..., summary_rows='drop'\)"):
        coerce_data(frame)
    with pytest.raises(InputError, match='"Total" equals the sum') as error:
        Points(frame)
    dropped, kept = (Points(frame, **options) for options in error.value.suggestions)
    assert (dropped.labels, dropped.columns) == (("oak", "elm", "ash"), ("height", "age"))
    assert len(kept) == 4
    assert Points(frame_class({"fur": [True, False]})).values.tolist() == [[1], [0]]


@pytest.mark.parametrize(
    "names",
    ["1a,1b,2a,2b", "#1,#2,#3,#4", "St. 1,St. 2,St. 3,St. 4", "G1,G1,G2,G2", "TP53,CD4,IL6,CD8"],
)
def test_numbered_names_are_text_in_any_column(names):
    frame = pd.DataFrame({"x": [1, 2, 4, 9], "tag": names.split(",")})
    assert coerce_data(frame).columns == coerce_data(frame[["tag", "x"]]).columns == ("x",)


def test_prefixed_integers_in_the_first_column_are_labels():
    assert coerce_data(pd.DataFrame({"tag": ["S3", "S17"], "x": [1, 5]})).labels == ("S3", "S17")


@pytest.mark.parametrize(
    ("rows", "index"),
    [
        ([[0, 0], [0, 10], [10, 0], [10, 10], [5, 5]], None),
        ([[0, 0], [0, 1], [1, 0], [1, 1], [0.5, 0.5]], list("ABCDE")),
        ([[1, 1], [2, 3], [4, 2], [7, 6]], list("ABCD")),
        ([[1.2, 4], [2.7, 7], [4.1, 1], [9.3, 2]], ["CA", "NY", "TX", "SD"]),
    ],
)
def test_frame_of_an_exercise_has_no_summary_row(rows, index):
    assert coerce_data(pd.DataFrame(rows, index, ["x", "y"])).values.tolist() == rows


def test_summary_rows_of_a_frame_are_found_by_two_labels_or_by_their_values():
    frame = pd.DataFrame({"x": [120, 45, 310], "y": [18, 77, 5]})
    for summary in (frame.agg(["min", "max"]), frame.agg(["sum"]).set_axis([3])):
        assert len(Points(pd.concat([frame, summary]), summary_rows="drop")) == 3


def test_integer_categories_are_features_only_if_they_are_ordered():
    frame = pd.DataFrame({"w": [1.5, 2, 7], "kind": pd.Categorical([1, 1, 2])})
    points = Points(frame.assign(grade=pd.Categorical([3, 1, 1], ordered=True)))
    assert (points.columns, list(points.left_out)) == (("w", "grade"), ["kind"])


def test_floats_in_a_text_column_keep_their_decimal_point():
    frame = pd.DataFrame({"w": [1.234, "2,5"]})
    assert Points(frame).values.tolist() == [[1.234], [2.5]]


def test_display_shows_the_first_rows_and_the_notes():
    text = repr(Points(np.arange(40).reshape(20, 2)).standardized())
    assert text.startswith("20 points in 2 columns.")
    assert "Showing the first 5 rows;" in text
    assert "standardized" in text
