"""Clusters and numbers as students type them."""

import pytest

from hctrace import InputError
from hctrace.practice import read_cluster, read_labels, read_number


@pytest.mark.parametrize(
    "text", ["AB", "ba", "A,B", "{a, b}", "(A B)", "A+B", "A and B", {"A", "B"}]
)
def test_notations_for_one_cluster_agree(text):
    assert read_cluster(text, "ABCD") == ("A", "B")


@pytest.mark.parametrize("text", ["D, C, B", "dcb", ["d", "C", "B"]])
def test_read_labels_keeps_the_typed_order(text):
    assert read_labels(text, "ABCD") == ("D", "C", "B")


def test_whole_labels_are_not_split():
    numbers = [str(i) for i in range(1, 13)]
    assert read_cluster("12", numbers) == read_cluster(12.0, numbers) == ("12",)
    assert read_cluster("310", numbers) == ("3", "10")
    assert read_cluster("{new york, york}", ["York", "New York"]) == ("York", "New York")
    assert read_cluster("a", ["A", "a"]) == ("a",)
    with pytest.raises(InputError, match="could mean"):
        read_cluster("123", numbers)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("AA", "twice"),
        ("AX", "not made of"),
        ("{}", "No cluster"),
        ([], "No cluster"),
        ("A" * 2001, "longer than"),
    ],
)
def test_invalid_clusters_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_cluster(text, "ABCD")


@pytest.mark.parametrize(
    "text",
    [
        *("1,5", " 1.50 ", "3/2", "1 1/2", "√2.25", "SQRT(9)/2", "=(1+2)/2", "1½", "1 ½", "2-½"),
        *("1.5 (3/2)", "3/2 = 1.5", "3/2 (=1.5)", "√2.3 ≈ 1.5", "sqrt(2.25) (1.5)", "1.5 (√(9/4))"),
    ],
)
def test_notations_for_one_number_agree(text):
    assert read_number(text) == 1.5


@pytest.mark.parametrize(
    "text", ["", "1/0", "√-1", "1,2,3", "1 2", "9^9^9", "inf", True, "6 or 7", None]
)
def test_invalid_numbers_are_refused(text):
    with pytest.raises(InputError, match="is not a number"):
        read_number(text)


@pytest.mark.parametrize("text", ["17.6 (88/4)", "2(3+4)", "6 = 7"])
def test_forms_that_disagree_are_refused(text):
    with pytest.raises(InputError, match="has different values"):
        read_number(text)


@pytest.mark.parametrize(
    "text",
    ["26/3/2027", "2027-02-15", "15-Feb", "15. Feb", "07.05.2027", "15-02", "2027-02-15 00:00:00"],
)
def test_dates_are_refused(text):
    with pytest.raises(InputError, match="is not a number"):
        read_number(text)


def test_punctuation_inside_a_label_is_optional():
    labels = ["H. sapiens", "Orang-utan"]
    assert read_cluster("{h sapiens, Orangutan}", labels) == tuple(labels)


def test_a_name_before_a_number_and_a_percent_sign_are_read():
    assert [read_number(text) for text in ("d=17", "H = 17", "98%")] == [17, 17, 0.98]


@pytest.mark.parametrize("text", ["12.5 km", "12,5m", "d = 25/2 units", "\uff11\uff12\uff0e\uff15"])
def test_units_and_full_width_digits_are_read(text):
    assert read_number(text) == 12.5


@pytest.mark.parametrize("text", ["15 Feb", "2 pi", "3 million", "5k", "km"])
def test_a_word_that_is_not_a_unit_is_refused(text):
    with pytest.raises(InputError, match="is not a number"):
        read_number(text)


@pytest.mark.parametrize("text", ["2,5", "2 5", "{2, p5}", [2, 5], "\uff12\uff0c\uff15"])
def test_the_number_of_a_label_is_enough(text):
    assert read_cluster(text, [f"p{i}" for i in range(1, 26)]) == ("p2", "p5")


def test_only_a_unique_first_word_names_a_label():
    labels = ["H. sapiens", "Pan troglodytes"]
    assert read_cluster("Pan, H sapiens", labels) == tuple(labels)
    for text, known in (
        ("Pan", [*labels, "Pan paniscus"]),
        ("Pan paniscus", labels),
        ("2", ["a2", "b2"]),
    ):
        with pytest.raises(InputError, match="not made of the labels"):
            read_cluster(text, known)
