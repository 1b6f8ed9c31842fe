"""Distance and similarity tables: layouts, validation and look-up."""

import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import pdist, squareform

from hctrace.data.table import DistanceTable, SimilarityTable
from hctrace.errors import InputError
from hctrace.validation import validate_size

SQUARE = np.array([[0, 2, 6, 10], [2, 0, 5, 9], [6, 5, 0, 4], [10, 9, 4, 0]])
FRAME = pd.DataFrame(SQUARE, list("abcd"), list("abcd"))
POINTS = np.random.default_rng(0).normal(size=(600, 3))


def generate_layouts(square):
    n = len(square)
    yield from (square, np.tril(square), np.triu(square), squareform(square))
    for offset in (0, 1):
        padded = np.where(np.tri(n, k=-offset), square, np.nan)
        yield from (padded, padded.T)
        yield [row[: i + 1 - offset] for i, row in enumerate(square)]
        yield [row[i + offset :] for i, row in enumerate(square)]
    yield [row[:i] for i, row in enumerate(square)][1:]
    yield [row[i + 1 :] for i, row in enumerate(square)][:-1]
    yield padded[1:, :-1]


@pytest.mark.parametrize("square", [SQUARE, squareform(pdist(POINTS))], ids=["small", "tiled"])
def test_every_layout_gives_the_same_table(square):
    for layout in generate_layouts(square):
        assert np.array_equal(DistanceTable(layout).values, square)


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        pl.DataFrame(FRAME.to_dict("list")),
        pl.DataFrame(FRAME.reset_index().to_dict("list")),
        FRAME[list("dbca")],
        FRAME.reset_index(),
        FRAME.reset_index(drop=True),
        FRAME.rename(columns=str.upper),
        FRAME.astype("Int64").where(np.tri(4) > 0),
        FRAME.where(np.tri(4, k=-1) > 0).iloc[1:, :-1],
    ],
)
def test_a_frame_is_aligned_by_its_names(frame):
    pd.testing.assert_frame_equal(DistanceTable(frame).to_frame(), FRAME.astype(float))


def test_rounding_error_is_removed():
    rows = np.random.default_rng(1).normal(size=(30, 5))
    inexact = 1 - np.corrcoef(np.vstack([rows, 3 * rows]))
    inexact[0, 30], inexact[1, 1] = -2e-16, 2e-16
    values = DistanceTable(inexact).values
    assert np.array_equal(values, values.T)
    assert values.min() == 0 == values.diagonal().max()
    np.testing.assert_allclose(values, inexact, atol=1e-15)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([[0, 1, 7], [9, 0, 5], [7, 5, 0]], '"1" and "2" is 1 one way and 9 the other'),
        ([[0, 1e-200], [9e-200, 0]], "one way"),
        ([[1, 0.5], [0.5, 1]], "similarities"),
        ([[1], [0.5, 1], [0.2, 0.3, 1]], "similarities"),
        ([[0, 1], [1, 3]], '"2" to itself is 3'),
        ([[2], [-1, 5]], '"1" and "3" is -1'),
        ([[2], [None, 5]], '"1" and "3" is missing'),
        ([[2], [np.inf, 5]], '"1" and "3" is infinite'),
        ([[2], [6, 5], [1, 2]], "Row 3 has 2 values"),
        ([1, 2, 3, 4], "3 for 3 objects, 6 for 4"),
        (np.ones((3, 2)), "square"),
        ([], "empty"),
        ("table.csv", "read_distances"),
        (FRAME.rename(columns={"b": "z"}), 'rows: "b". Only in the columns: "z"'),
    ],
)
def test_invalid_distances_are_refused_by_cell(values, message):
    with pytest.raises(InputError, match=message):
        DistanceTable(values)


def test_an_extra_label_does_not_turn_a_diagonal_into_distances():
    with pytest.raises(InputError, match="needs 3 labels"):
        DistanceTable([[0], [2, 0], [6, 5, 0]], list("abcd"))


def test_a_missing_label_does_not_turn_distances_into_a_diagonal():
    with pytest.raises(InputError, match="a name may be missing.*'absent'"):
        DistanceTable([[2], [6, 5], [10, 9, 4]], list("bcd"))


def test_an_asymmetry_in_a_later_tile_is_named():
    square = squareform(pdist(POINTS))
    square[300, 550] += 1
    with pytest.raises(InputError, match='"551" and "301"'):
        DistanceTable(square)


def test_entries_are_looked_up_by_label_or_members():
    table = DistanceTable(SQUARE)
    assert table["2", "4"] == table[4, 2] == 9
    assert np.array_equal(table.condensed(), squareform(SQUARE))
    assert not table.values.flags.writeable
    merged = DistanceTable.from_clusters(SQUARE[1:, 1:], [("1", "2"), ("3",), ("4",)], (1, 2), 0)
    assert merged.labels == ("{1,2}", "3", "4")
    assert merged[("2", "1"), "3"] == merged["{1,2}", "3"] == 5
    assert np.shares_memory(merged.values, SQUARE)
    with pytest.raises(InputError, match='no row "1"'):
        merged["1", "3"]


@pytest.mark.parametrize(
    ("count", "metric", "expected"),
    [
        (50, "euclidean", True),
        (50, "cityblock", False),
        (600, "euclidean", None),
        (600, "cityblock", False),
    ],
)
def test_is_euclidean_detects_other_metrics(count, metric, expected):
    assert DistanceTable(1e200 * pdist(POINTS[:count], metric)).is_euclidean is expected


def test_size_is_refused_before_anything_is_allocated():
    with pytest.raises(InputError, match=r"80\.0 GB.*sample.*BIRCH.*max_points=100000"):
        validate_size(100_000)
    for shape in [(100_000, 100_000), (4_999_950_000,)]:
        with pytest.raises(InputError, match="100,000 points"):
            DistanceTable(np.broadcast_to(1.0, shape))
    with pytest.raises(InputError, match="max_points=4"):
        DistanceTable([[2], [6, 5], [10, 9, 4]], max_points=3)


def test_validation_does_not_copy_the_table_twice():
    square = np.tril(squareform(pdist(np.arange(2000.0)[:, None])))
    tracemalloc.start()
    DistanceTable(square)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.12 * square.nbytes


def test_suggestions_average_two_directions_and_ignore_the_diagonal():
    values = [[0.1, 1, 7], [9, 0.2, 5], [7, 5, 0]]
    with pytest.raises(InputError, match="diagonal='ignore'"):
        DistanceTable(values)
    with pytest.raises(InputError, match="asymmetry='mean'"):
        DistanceTable(values, diagonal="ignore")
    table = DistanceTable(values, diagonal="ignore", asymmetry="mean")
    assert table.condensed().tolist() == [5, 7, 5]
    assert len(table.notes) == 2
    with pytest.raises(InputError, match="is -1. A distance cannot be negative"):
        DistanceTable([[0, -1], [3, 0]], asymmetry="mean")
    edge = [[5], [1, 5], [2, 3, 5]]
    assert [len(SimilarityTable(edge, diagonal=d)) for d in ("ignore", "absent")] == [3, 4]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
@pytest.mark.parametrize("class_name", ["DistanceTable", "SimilarityTable"])
def test_table_whose_trace_cannot_fit_in_two_gigabytes_is_refused(class_name):
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))\n"
        f"import numpy, hctrace; hctrace.{class_name}(numpy.broadcast_to(1.0, (11_000, 11_000)))"
    )
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", script]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert "InputError: A table of 11,000 objects and its trace need 1.9 GB" in result.stderr


def test_table_is_refused_over_the_memory_limit_of_a_container(tmp_path, monkeypatch):
    (limit_path := tmp_path / "memory.max").write_text(f"{2**31}\n")
    monkeypatch.setattr("hctrace.data.table.CONTAINER_MEMORY_LIMIT", limit_path)
    with pytest.raises(InputError, match="more than is available"):
        DistanceTable(np.broadcast_to(1.0, (11_000, 11_000)))


def test_a_table_is_immutable():
    with pytest.raises(AttributeError, match="immutable"):
        DistanceTable(SQUARE).values = SQUARE


def test_every_layout_gives_the_same_similarities():
    square = 1 - SQUARE / 8  # with negative entries
    layouts = [square, np.tril(square), np.triu(square), squareform(square, checks=False)]
    for offset in (0, 1):
        padded = np.where(np.tri(4, k=-offset), square, np.nan)
        layouts += [padded, padded.T, [row[: i + 1 - offset] for i, row in enumerate(square)]]
    for layout in layouts:
        assert np.array_equal(SimilarityTable(layout).values, square)


def test_percentages_keep_their_diagonal():
    table = SimilarityTable([[100], [90, 100], [20, 40, 100]])
    assert (len(table), table.self_similarity) == (3, 100)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (SQUARE, '"1" and "4" is 10, above the 0 on the diagonal.*\n.*DistanceTable'),
        ([[1], [0.5, 0.1], [0.2, 0.3, 1]], '"2" to itself is 0.1'),
        ([[1, 0.2], [0.3, 1]], 'similarity between "1" and "2" is 0.2 one way'),
        ([[1], [9, 1], [0.2, 0.3, 1]], '"1" and "2" is 9, above the 1'),
        ([[5], [1, 5], [2, 3, 5]], "could be its diagonal.*'ignore'.*'absent'"),
        ([[0.5], [None, 0.2]], '"1" and "3" is missing'),
    ],
)
def test_invalid_similarities_are_refused_by_cell(values, message):
    with pytest.raises(InputError, match=message):
        SimilarityTable(values)


def test_from_function_measures_strings_sets_and_records():
    words = DistanceTable.from_function(["a", "abc", "abcdef"], lambda a, b: abs(len(a) - len(b)))
    assert (words.labels, words.condensed().tolist()) == (("a", "abc", "abcdef"), [2, 5, 3])
    sets = DistanceTable.from_function({"x": {1, 2}, "y": {2, 3, 4}}, lambda a, b: len(a ^ b))
    assert sets["x", "y"] == 3
    records = {"color": ["red", "red", "blue"], "mass": [1, 2, 4]}
    for frame in (pd.DataFrame(records), pl.DataFrame(records)):
        table = DistanceTable.from_function(
            frame, lambda a, b: (a["color"] != b["color"]) + abs(a["mass"] - b["mass"]), list("pqr")
        )
        assert (table["p", "q"], table["p", "r"]) == (1, 4)


@pytest.mark.parametrize(
    ("distance_function", "message"),
    [
        (lambda a, b: max(a - b, 2 * (b - a)), "one way"),
        (lambda a, b: max(a - b, 0), "one way"),
        (lambda a, b: 1 / (1 + abs(a - b)), "similarities"),
        (lambda a, b: None, 'got None for "1" and "1"'),
        (lambda a, b: np.nan, "got nan"),
    ],
)
def test_from_function_refuses_what_is_not_a_distance(distance_function, message):
    with pytest.raises(InputError, match=message):
        DistanceTable.from_function([0, 1, 4], distance_function)
