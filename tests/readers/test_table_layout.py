from itertools import product

import numpy as np
import pytest

from hctrace.errors import InputError
from hctrace.readers.kinds import DataKindError
from hctrace.readers.reading import read_distances, read_points, read_similarities

SQUARE = [[0, 2, 6, 10], [2, 0, 5, 9], [6, 5, 0, 4], [10, 9, 4, 0]]
SIMILARITIES = [[1, 0.8, 0.3], [0.8, 1, -0.25], [0.3, -0.25, 1]]
TREES = ("Oak", "Red elm", "Ash", "Yew")
NUMBERS = tuple("1234")


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("half", [0, 1, -1], ids=["square", "lower", "upper"])
def test_every_layout_gives_the_same_table(separator, half):
    names = ("Oak", "Elm", "Ash", "Yew")
    options = product(["0", "-", ""], [None, "", "tree"], [True, False], ["", "Tree distances\n"])
    for diagonal, corner, has_row_names, title in options:
        if separator == " " and not diagonal and not half:
            continue  # Whitespace cannot mark an empty cell.
        if (
            corner is not None
            and not has_row_names
            and (corner or separator == " " or not diagonal)
        ):
            continue
        rows = [] if corner is None else [[corner, *names] if has_row_names else names]
        for i, row in enumerate(SQUARE):
            cells = [f"{value}.5" if half * (i - j) >= 0 else "" for j, value in enumerate(row)]
            cells[i] = diagonal
            rows.append([names[i], *cells] if has_row_names else cells)
        content = title + "\n".join(map(separator.join, rows))
        content = content.replace(".", ",") if separator == ";" else content
        is_ambiguous = corner is None and not (has_row_names or half or diagonal)
        table = read_distances(content.encode(), header=False if is_ambiguous else None)
        assert np.array_equal(table.values, np.array(SQUARE) + 0.5 - np.eye(4) / 2), content
        assert table.labels == (names if has_row_names or corner is not None else NUMBERS), content


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        (",Oak,Red elm,Ash,Yew\nOak,0,,,\nRed elm,2,0,,\nAsh,6,5,0,\nYew,10,9,4,0", TREES),
        (",,Oak,Red.elm,Ash,Yew\n,Oak,0\n,Red elm,2,0\n,Ash,6,5,0\n,Yew,10,9,4,0", TREES),
        ("  4\nOak\nRed elm  2.0\nAsh  6.0 5.0\nYew  10.0 9.0\n  4.0\n", TREES),
        ("4\nOak 0 2 6 10\nRed elm 2 0 5 9\nAsh 6 5 0 4\nYew 10 9 4 0", TREES),
        ("4\nS 1 0\nS 2 2 0\nS 3 6 5 0\nS 4 10 9 4 0", ("S 1", "S 2", "S 3", "S 4")),
        ("4\n5 0 2 6 10\n6 2 0 5 9\n7 6 5 0 4\n8 10 9 4 0", tuple("5678")),
        ("4\n0\n2 0\n6 5 0\n10 9 4 0", NUMBERS),
        (",Oak,Red elm,Ash\nRed elm,2\nAsh,6,5\nYew,10,9,4\nSource: a survey", TREES),
        (",Red elm,Ash,Yew\nOak,2,6,10\nRed elm,,5,9\nAsh,,,4", TREES),
        ("    Oak Red elm Ash\nRed elm 2\nAsh 6 5\nYew 10 9 4", TREES),
        (",d,a,b,c\na,10,0,2,6\nb,9,2,0,5\nc,4,6,5,0\nd,0,10,9,4", tuple("abcd")),
        (",5,6,7,8\n5,0,2,6,10\n6,2,0,5,9\n7,6,5,0,4\n8,10,9,4,0", tuple("5678")),
        ("5 6 7 8\n5 0 2 6 10\n6 2 0 5 9\n7 6 5 0 4\n8 10 9 4 0", tuple("5678")),
        ("0,1,2,3\n0,2,6,10\n2,0,5,9\n6,5,0,4\n10,9,4,0", tuple("0123")),
        ("   1  2  3\n2  2\n3  6  5\n4 10  9  4", NUMBERS),
        ("2\n6 5\n10 9 4", NUMBERS),
        (",a,b,c,d\n0,0,2,6,10\n1,2,0,5,9\n2,6,5,0,4\n3,10,9,4,0", tuple("abcd")),
        ("n,soil,a,b,c,d\na,wet,0\nb,wet,2,0\nc,dry,6,5,0\nd,dry,10,9,4,0", tuple("abcd")),
        (",a,b,c,d,note\na,0,2,6,10,ok\nb,2,0,5,9,ok\nc,6,5,0,4,\nd,10,9,4,0,new", tuple("abcd")),
        ("a,b,c,d,\n0,2,6,10,a\n2,0,5,9,b\n6,5,0,4,c\n10,9,4,0,d", tuple("abcd")),
        ("2,a,b\n6,a,c\n5,b,c\n10,a,d\n9,b,d\n4,c,d", tuple("abcd")),
        ("a b 2\na c 6\nb c 5\na é 10\nb e\u0301 9\nc é 4", tuple("abcé")),
        (",,0\na,b,2\na,c,6\nb,c,5\na,d,10\nb,d,9\nc,d,4", tuple("abcd")),
        ("|**a**|0|\n|**b**|2|0|\n|**c**|6|5|0|\n|**d**|10|9|4|0|", tuple("abcd")),
        ("5 6 7 8\n0\n2 0\n6 5 0\n10 9 4 0", tuple("5678")),
        ("1,0\n2,2,0\n3,6,5,0\n4,10,9,4,0", NUMBERS),
        ("1,0,2,6,10\n2,2,0,5,9\n3,6,5,0,4\n4,10,9,4,0", NUMBERS),
        ("9,0,2,6,10\n7,2,0,5,9\n3,6,5,0,4\n5,10,9,4,0", tuple("9735")),
        (",a,b,c,d\na,x\nb,2,x\nc,6,5,x\nd,10,9,4,x", tuple("abcd")),
        ("a 0\nb 2\t0\nc 6\t5\t0\nd 10\t9\t4\t0", tuple("abcd")),
        (
            "| |a|b|c|d|\n|---|---|---|---|---|\n|a|0|\n|b|2|0|\n|c|6|5|0|\n|d|10|9|4|0|",
            tuple("abcd"),
        ),
        ("no,name,a,b,c,d\n1,a,0\n2,b,2,0\n3,c,6,5,0\n4,d,10,9,4,0", tuple("abcd")),
        ("from;to;km\na;b;2,0\nc;a;6\nb;c;5\na;d;10\nd;b;9\nc;d;4\nb;a;2\na;a;0", tuple("abcd")),
        (",u,v,d\n0,a,b,2\n1,a,c,6\n2,b,c,5\n3,a,d,10\n4,b,d,9\n5,c,d,4", tuple("abcd")),
    ],
)
def test_table_is_read_as_distances_and_refused_as_points(content, labels):
    table = read_distances(content.encode())
    assert (table.values.tolist(), table.labels) == (SQUARE, labels)
    with pytest.raises(DataKindError, match="read_distances"):
        read_points(content.encode())


@pytest.mark.parametrize("content", [b"1\n2 9\n3 3 7\n4 6 5 9", b"0\n1 .9\n2 .3 .7\n3 .6 .5 .9"])
def test_triangle_that_may_have_row_numbers_is_read_either_way(content):
    with pytest.raises(InputError, match="first column counts up") as error:
        read_distances(content)
    assert [len(read_distances(content, **option)) for option in error.value.suggestions] == [4, 5]


def test_first_column_may_count_up_if_the_diagonal_is_zero():
    assert read_distances(b"0\n1 0\n2 9 0\n3 1 7 0").values[0].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("content", "suggestion"),
    [
        (",a,b,c\na,0,1,6\nb,3,0,4.5\nc,6,5.5,0", {"asymmetry": "mean"}),
        ("a,b,1\nb,a,3\na,c,6\nb,c,5", {"asymmetry": "mean"}),
        (",a,b,c\na,0.01\nb,2,0.03\nc,6,5,0.02", {"diagonal": "ignore"}),
        ("999 2 6\n2 999 5\n6 5 999", {"diagonal": "ignore"}),
        ("a b 2 70\na c 6 71\nb c 5 75", {"value_column": "column 3"}),
        ("u,v,n,km\na,b,70,2\na,c,71,6\nb,c,75,5", {"value_column": "km"}),
    ],
)
def test_flawed_or_ambiguous_table_offers_the_argument_that_reads_it(content, suggestion):
    with pytest.raises(InputError, match=next(iter(suggestion))) as error:
        read_distances(content.encode())
    assert suggestion in error.value.suggestions
    assert read_distances(content.encode(), **suggestion).condensed().tolist() == [2, 6, 5]


@pytest.mark.parametrize("reader", [read_distances, read_similarities])
@pytest.mark.parametrize(
    ("content", "labels"),
    [
        (b"b,2\nc,6,5\nd,10,9,4", ("unnamed", "b", "c", "d")),
        (b"a,2,6,10\nb,,5,9\nc,,,4", ("a", "b", "c", "unnamed")),
        (b"a,b,c\n2\n6,5\n10,9,4", ("a", "b", "c", "unnamed")),
        (b"b,c,d\n2,6,10\n,5,9\n,,4", ("unnamed", "b", "c", "d")),
    ],
)
def test_triangle_without_its_diagonal_and_one_name_is_read_whole(reader, content, labels):
    with pytest.raises(InputError, match="a name may be missing") as error:
        reader(content)
    table = reader(content, **error.value.suggestions[0])
    assert (table.condensed().tolist(), table.labels) == ([2, 6, 10, 5, 9, 4], labels)


@pytest.mark.parametrize("content", [b"5\n3 5", b"b,5\nc,3,5", b"a\nb,5\nc,3,5"])
def test_constant_edge_is_a_diagonal_unless_it_is_declared_absent(content):
    with pytest.raises(DataKindError, match="diagonal='absent'"):
        read_distances(content)
    assert read_distances(content, diagonal="absent").condensed().tolist() == [5, 3, 5]


def test_triangle_without_a_diagonal_may_be_of_either_kind():
    with pytest.raises(DataKindError, match="read_distances.* or read_similarities"):
        read_points(b"0.4\n0.9 0.3\n0.2 0.6 0.8")


@pytest.mark.parametrize("heading", ["similarity", "r", "Correlation", "Ähnlichkeit"])
def test_heading_of_pairs_shows_that_they_are_similarities(heading):
    content = f"u,v,{heading}\na,b,.8\na,c,.3\nb,c,.25".encode()
    with pytest.raises(DataKindError, match="read_similarities") as error:
        read_distances(content)
    with pytest.raises(DataKindError, match="read_similarities"):
        read_points(content)
    assert read_similarities(content)["a", "b"] == 0.8
    assert read_distances(content, **error.value.suggestions[0])["a", "b"] == 0.8


@pytest.mark.parametrize("heading", ["dissimilarity", "correlation distance", "1 - correlation"])
def test_heading_of_pairs_shows_that_they_are_distances(heading):
    content = f"u,v,{heading}\na,b,.8\na,c,.3\nb,c,.25".encode()
    assert read_distances(content)["a", "b"] == 0.8
    with pytest.raises(DataKindError, match="read_distances"):
        read_similarities(content)


def test_pairs_and_triangles_may_be_named_by_numbers():
    assert read_distances(b"7 8\n8 2\n9 6 5").labels == ("7", "8", "9")
    assert read_distances(b"1,2,2\n1,3,6\n2,3,5").condensed().tolist() == [2, 6, 5]
    table = read_distances(b"1 2 2\n1 3 6\n1 4 10\n2 3 5\n2 4 9\n3 4 4")
    assert (table.values.tolist(), table.labels) == (SQUARE, NUMBERS)


@pytest.mark.parametrize(
    "content",
    [
        ",a,b,c\na,1,0.8,0.3\nb,0.8,1,-0.25\nc,0.3,-0.25,1",
        "1 0.8 0.3\n0.8 1 -0.25\n0.3 -0.25 1",
        "1\n0,8;1\n0,3;-0,25;1",
        "a\t1\nb\t0.8\t1\nc\t0.3\t-0.25\t1",
        "Correlations\na,1\nb,0.8,1\nc,0.3,-0.25,1",
    ],
)
def test_similarities_are_read_and_refused_by_the_other_readers(content):
    assert read_similarities(content.encode()).values.tolist() == SIMILARITIES
    for reader in (read_points, read_distances):
        with pytest.raises(DataKindError, match="read_similarities"):
            reader(content.encode())


@pytest.mark.parametrize(
    "content", [b"a b 0.8\na c 0.3\nb c -0.25", b"0.8\n0.3 -0.25", b",a,b\nb,0.8\nc,0.3,-0.25"]
)
def test_self_similarity_defaults_to_one(content):
    assert read_similarities(content).values.tolist() == SIMILARITIES


@pytest.mark.parametrize(
    "content",
    [
        "0,2,6,10\n2,0,5,9\n6,5,0,4\n10,8,4,0",
        "0,2,6,10\n2,0,5,9\n6,5,1,4\n10,9,4,0",
        "p .1 2.1 6 9.8\nq 2 .2 5 9\nr 6.2 5.1 .1 4\ns 10 9 4.3 .3",
        ",Red.elm,OAK,Ash\nRed elm,0,3,4\nOak,3.1,0,5\nAsh,4.2,5.5,0",
        ",1,2,3\n1,0,3,4\n2,3.1,0,5\n3,4.2,5.5,0",
        "0,21,62,100\n20,0,55,93\n60,51,0,44\n104,90,41,0",
        "no,a,b,c,d\n1,0,2,6,10\n2,2,0,5,9\n3,6,5,0,4\n4,10,9,4,0",
        "to,a,b,c\na,0,3,far\nb,7,0,2\nc,1,9,0",
        ",a,b,c\nc,6,5,0\na,0,2,\nb,2,0,-5",
    ],
)
def test_flawed_table_is_refused_as_points(content):
    with pytest.raises(DataKindError, match="table of distances"):
        read_points(content.encode())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",a,b,c\na,0\nb,2,0", '"c" must name both'),
        (",a,b,Total\na,0,2,2\nb,2,0,2", '"Total" must name both'),
        (",a,b\na,0,2\nb,2,0\nTotal,2,2", r"skip_lines=\[4\]"),
        (",a,b,c\na,0\nb,2,0\nc,,5,0", '"a" and "c" is missing'),
        (",a,b,c\na,0\nb,2,0\nc,far,5,0", 'Row "c", column "1" holds "far"'),
        (",a,b\n,km,km\na,0,2\nb,2,0", "km|no name"),
        (",1,2,3\n1,,2,6\n2,2,,5\n3,6,5,", "header=True"),
        ("5\na\nb 2\nc 6 5", "declares 5"),
        ("100000\na\nb 2\nc 6 5", "declares 100000"),
        ("a b 1\na c 2\nb c 3\na b 4", "two different values"),
        ("a b 1\na c 2\nb c 3\na d 4\nb d 2", '"c" and "d" is missing'),
        ("from,to,km\na,b,far\na,c,2\nb,c,3", 'Row "a b", column "km" holds "far"'),
        ("from,to,km\na,b,\na,c,2\nb,c,3", '"a" and "b" is missing'),
        ("a b 1\nb c 2\nc d 3\nd e 4", "complete list of pairs"),
        (",".join(map("h{}".format, range(60))) + "\n1,2" * 60, "60 rows of 2 values"),
        (",a,b,z\na,0,2,6\nb,2,0,5\nc,6,5,0", "must name the same objects"),
        ("#NEXUS\nbegin distances;", "NEXUS"),
        ("  a b\nb 1\nc 2 3\nd 4 5\ne 6 7\n  c d\nb\nc\nd 8\ne 9 1", "CSV"),
        ("name,w,h\na,1,1\nb,2.5,3\nc,5.5,7\nd,11.5,15", "read_points"),
    ],
)
def test_invalid_table_raises_an_error_that_names_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_distances(content.encode())


def test_distances_are_refused_as_similarities():
    with pytest.raises(DataKindError, match="read_distances"):
        read_similarities(b"a,0\nb,2,0\nc,6,5,0")
