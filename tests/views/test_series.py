"""A pandas Series is matched to the objects by its index."""

import pandas as pd
import pytest

from hctrace import InputError, Points, agglomerate, plots, quality

FRAME = pd.DataFrame({"name": list("pqrs"), "x": [0, 9, 1, 12], "kind": list("abab")})
NAMED = FRAME.set_index("name")


@pytest.mark.parametrize(
    ("data", "classes"),
    [
        (NAMED[["x"]], NAMED["kind"].sort_values()),
        (Points([0, 9, 1, 12], list("pqrs")), NAMED["kind"].sort_values()),
        (FRAME[["x"]], FRAME["kind"].sort_values()),
        (FRAME[["name", "x"]], FRAME["kind"].sort_values()),
        (FRAME[["x"]].sort_values("x"), FRAME["kind"]),
        (Points(FRAME[["x"]]).standardized(), FRAME["kind"].sort_values()),
        (NAMED[["x"]].iloc[1:], NAMED["kind"].sort_values()),
        ([0, 9, 1, 12], pd.Series(list("aabb"), ["1", "3", "2", "4"])),
        ([0, 9, 1, 12], FRAME["kind"]),  # by row order: its index holds no labels
        (FRAME.sort_values("x")["x"].to_numpy(), FRAME.sort_values("x")["kind"]),
    ],
)
def test_a_series_gives_each_object_its_own_class(data, classes):
    trace = agglomerate(data, "single")
    cut = trace.cut(k=2)
    assert quality.agreement(cut, classes) == quality.agreement(classes, cut) == 1
    expected = ["a" if x < 5 else "b" for x in trace.data.values[:, 0] - trace.data.values.min()]
    if trace.data.is_standardized:
        expected = list("abab")
    figures = [plots.heatmap(trace, color_by=value).figure for value in (classes, expected)]
    strips = [figure.axes[0].child_axes[-1].collections for figure in figures]
    for drawn, reference in zip(*strips, strict=True):
        assert (drawn.get_paths()[0].vertices == reference.get_paths()[0].vertices).all()


def test_two_series_are_matched_by_label():
    assert quality.agreement(NAMED["kind"], NAMED["kind"].sort_values()) == 1


def test_an_index_that_lacks_a_label_is_refused():
    cut = agglomerate(NAMED[["x"]], "single").cut(k=2)
    with pytest.raises(InputError, match='index of `b` lacks the labels "s"'):
        quality.agreement(cut, NAMED["kind"].rename({"s": "S"}))


def test_row_numbers_are_not_taken_for_default_labels():
    cut = agglomerate([0, 9, 1], "single").cut(k=2)
    with pytest.raises(InputError, match="`a` has 3 objects and `b` has 4"):
        quality.agreement(cut, FRAME["kind"])
