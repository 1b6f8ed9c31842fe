"""`read_points` and the recorded cases: each file is read correctly, or raises a useful error."""

import io
import json
import pickle

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from hctrace.errors import InputError
from hctrace.readers import reading
from hctrace.readers.reading import open_points, read_distances, read_points
from tests.support.paths import FIXTURES

CASE_DIRECTORY = FIXTURES / "ambiguous_files"
CASES = json.loads((CASE_DIRECTORY / "expected.json").read_text("utf-8"))
VALUES = [[1, 1], [2.5, 3], [5.5, 7], [11.5, 15]]
TREES = ("Oak", "Red elm", "Ash", "Yew")
CLEAN = "name,w,h\na,1,1\nb,2.5,3\nc,5.5,7\nd,11.5,15\n"
EUROPEAN = (
    "Données 2026;;\r\n;;\r\nLieu ;w;h\r\nKöln;1;1\r\nCádiz;2,5;3\r\n;;\r\nÅre;5,5;7\r\n"
    "Nîmes  ;11,5;15\r\n"
)
SAMPLE = "n,x,y\nA,1.2,3.4\nB,2.5,1.1\nC,4.1,7.7\nD,3.3,2.0\n"
SAMPLE_VALUES = [[1.2, 3.4], [2.5, 1.1], [4.1, 7.7], [3.3, 2]]
SQUARE_CORNERS = [[0, 0], [0, 10], [10, 0], [10, 10]]
# The content, a part of the message, the suggestion to take, and the values that result.
AMBIGUOUS_FILES = [
    ("salt,0.5,5,50\nkelp,3,1,2\ncress,2,8,1", "header", {"header": True}, [[3, 1, 2], [2, 8, 1]]),
    ("mix,100,10,1\nkelp,3,1,2\ncress,2,8,1", "header", {"header": True}, [[3, 1, 2], [2, 8, 1]]),
    ("a,1,2\nb,4,3", "header", {"header": False}, [[1, 2], [4, 3]]),
    ("n,2021,2019\na,4,3\nb,1,2", "header", {"header": True}, [[4, 3], [1, 2]]),
    ("x,y\n0,0\n0,10\n10,0\n10,10\n5,5", "mean", {"skip_lines": [6]}, SQUARE_CORNERS),
    ("n,p,h\na,~4,1\nb,~6,2", 'holds "~4"', {"columns": ["h"]}, [[1], [2]]),
    ("n,p,h\na,Rp4.5,1\nb,Bs6.5,2", 'holds "Bs6.5"', {"columns": ["h"]}, [[1], [2]]),
    ("n,p,h\na,SEK 40,1\nb,SEK 65,2", 'holds "SEK 40"', {"columns": ["h"]}, [[1], [2]]),
    ("n,p,h\na,1 200 sq ft,1\nb,4 ± 1,2", 'holds "1 200', {"columns": ["h"]}, [[1], [2]]),
    ("n,p,h\na,R15,1\nb,R20,2", 'holds "R15"', {"columns": ["h"]}, [[1], [2]]),
    ("h,p\n1,RM4\n2,NA\n4,RM9", 'holds "RM4"', {"columns": ["h"]}, [[1], [2], [4]]),
    ("land,2019\na,1.5\nb,4", "header", {"header": True}, [[1.5], [4]]),
    ("Unit,kg\ngene,3,1\na,1,5\nb,4,2", "header or", {"header": True}, [[1, 5], [4, 2]]),
    ("n,p,h\na,40m2,1\nb,65m2,2", 'holds "40m2"', {"columns": ["h"]}, [[1], [2]]),
    ("n,p,h\na,3 yrs,1\nb,12yrs,2", 'holds "3 yrs"', {"columns": ["h"]}, [[1], [2]]),
    ("w,h\n1.250,1\n950,2", "thousands", {"decimal": ","}, [[1250, 1], [950, 2]]),
    ("w\th\n1.250\t1\n2.500\t2", "thousands", {"decimal": ","}, [[1250, 1], [2500, 2]]),
    (SAMPLE + "Total,11.1,4.0", "equals the sum", {"skip_lines": [6]}, SAMPLE_VALUES),
    (SAMPLE + "SD,1.23,2.92", "named as", {"skip_lines": [6]}, SAMPLE_VALUES),
    (SAMPLE + "Hajonta,1.24,2.92", "deviation", {"skip_lines": [6]}, SAMPLE_VALUES),
    (SAMPLE + "EU average,3.1,4.4", "named as", {"skip_lines": [6]}, SAMPLE_VALUES),
    (
        SAMPLE.replace("\n", ",,,\n").replace("3.4,,,", "3.4,,,9"),
        "is empty",
        {"columns": ["x", "y"]},
        SAMPLE_VALUES,
    ),
    ("n,x,,stat,v\na,1,,p,5\nb,4,,q,3", '"v" may belong', {"columns": ["x"]}, [[1], [4]]),
    ("w,h\n50%,1\n0.4,2\n25%,4", "no %", {"columns": ["h"]}, [[1], [2], [4]]),
    ("w,Gruppe\n5,1\n3,1\n8,2", "classify", {"columns": ["w"]}, [[5], [3], [8]]),
    ("w,labels\n5,1\n3,1\n8,2", "classify", {"columns": ["w"]}, [[5], [3], [8]]),
    ('w,h\n"1,234",1\n2,2', "thousands", {"decimal": "."}, [[1234, 1], [2, 2]]),
    ("w;h\n1,234;1\n2;2", "thousands", {"decimal": ","}, [[1.234, 1], [2, 2]]),
    ("w;h\n1.234;1\n2;2", "thousands", {"decimal": ","}, [[1234, 1], [2, 2]]),
    ("w|h\n3.417|1\n880|2", "thousands", {"decimal": ","}, [[3417, 1], [880, 2]]),
    ("w\n1,5\n2,5\n3,5", "decimal comma", {"separator": ";"}, [[1.5], [2.5], [3.5]]),
    ("w\n1,5\n1,5\n3,5", "decimal comma", {"header": False}, [[1, 5], [1, 5], [3, 5]]),
    (
        "w,h\na,1,5\nb,2,7",
        "header has 2.*only if it omits the row names",
        {"header": True},
        [[1, 5], [2, 7]],
    ),
    ("land,2019,2020\na,1,5\nb,3,4", "header or data", {"header": True}, [[1, 5], [3, 4]]),
    ("2019,2020\n1,5", "header or data", {"header": False}, [[2019, 2020], [1, 5]]),
    ("t,0,15,60\na,1.5,2,3\nb,2,1,1", "header", {"header": True}, [[1.5, 2, 3], [2, 1, 1]]),
    ("Dose;0,1;1;10\nm1;4;2;3\nm2;2;1;1", "header", {"header": True}, [[4, 2, 3], [2, 1, 1]]),
    ("line,5,10,20\nwild,4,2,3\nmutant,2,1,1", "header", {"header": True}, [[4, 2, 3], [2, 1, 1]]),
    ("case,w\n1,5\n2,3\n3,8\n4,1", "counts up", {"labels": "case"}, [[5], [3], [8], [1]]),
    ("X,tree,w\n1,a,5\n2,b,3\n3,c,8", '"X" may', {"columns": ["w"]}, [[5], [3], [8]]),
    (",X,w\n1,1,5\n2,2,3\n3,3,8", '"X" may', {"columns": ["w"]}, [[5], [3], [8]]),
    ("w,Kundennummer\n5,48211\n3,10377", "identify", {"columns": ["w"]}, [[5], [3]]),
    ("userid,w\n7,5\n93,3", "identify", {"columns": ["w"]}, [[5], [3]]),
    ("site,Index,w\na,2,5\nb,1,3\nc,3,8", "identify", {"columns": ["w"]}, [[5], [3], [8]]),
    ("w,target\n5,0\n3,0\n8,1", "classify", {"columns": ["w"]}, [[5], [3], [8]]),
    (CLEAN.replace("a,1,1", "Total,20.5,26\na,1,1"), "sum", {"skip_lines": [2]}, VALUES),
    (CLEAN + "Razem,20.5,26", '"Razem" equals the sum', {"skip_lines": [6]}, VALUES),
    (CLEAN + "Total,20.5,26", "sum", {"skip_lines": []}, [*VALUES, [20.5, 26]]),
    (CLEAN + "Total,20.4,", "sum", {"skip_lines": [6]}, VALUES),
    (CLEAN + "Keskiarvo,5.125,6.5\nHajonta,4.64,6.19", "mean", {"skip_lines": [6, 7]}, VALUES),
    (CLEAN + "Mean,5.1,6.5", "named as", {"skip_lines": [6]}, VALUES),
    (
        "plant,h,m\nrose,12,4\nlily,9,2\niris,21,9\nfern,5,3\nśrednia,11.75,4.5\nodch,6.8,3.11",
        "equals the mean",
        {"skip_lines": [6, 7]},
        [[12, 4], [9, 2], [21, 9], [5, 3]],
    ),
    ("Stamm,0,6,12,24\nWild,1,2,1,4", "header", {"header": True}, [[1, 2, 1, 4]]),
    (CLEAN + "Min,1,1\nMax,11.5,15", "named as", {"skip_lines": [6, 7]}, VALUES),
    (CLEAN.replace("c,", "Osasumma,3.5,4\nc,"), "sum", {"skip_lines": [4]}, VALUES),
    (
        CLEAN.replace("c,", "Subtotal,3.5,4\nc,") + "Subtotal,17,22\nAll,20.5,26",
        "sum",
        {"skip_lines": [4, 7, 8]},
        VALUES,
    ),
    ("w,h\n1,1\n2.5,3\n5.5,7\n11.5,15\n20.5,26", "sum", {"skip_lines": [6]}, VALUES),
    (CLEAN.replace("a,", "unit,[mm],(kg)\na,"), r"\[mm\]", {"skip_lines": [2]}, VALUES),
    (CLEAN.replace("c,", "name,w,h\nc,"), 'holds "w"', {"skip_lines": [4]}, VALUES),
    ("Rows,3\nname,w\na,1\nb,4\nc,9", 'holds "w"', {"skip_lines": [1]}, [[1], [4], [9]]),
    ("Smith, J,4,2\n" + CLEAN[9:], "Line 1 has 4 cells", {"skip_lines": [1]}, VALUES),
    (CLEAN + "e,1,2,3", "Line 6 has 4 cells", {"skip_lines": [6]}, VALUES),
    ("1\t\t1\n2.5\t3\n5.5\t\t7\n11.5\t\t15", "tabs", {"separator": " "}, VALUES),
    ("a 1\t1\nb 2.5\t3\nc 5.5\t7\nd 11.5\t15", "tabs", {"separator": " "}, VALUES),
    ("Apollo 11\t1\nGemini 4\t3", "tabs", {"separator": "\t"}, [[1], [3]]),
    (CLEAN + "e,,4", 'Row "e", column "w" is empty', {"missing": "drop"}, VALUES),
    ("a,NA,NA\n" + CLEAN[9:], 'column "column 2" is empty', {"missing": "drop"}, VALUES),
    (CLEAN + "Saint Kitts and Nevis,,", 'Nevis", column "w"', {"missing": "drop"}, VALUES),
    ("n,w\na,1\nb,NA\nc,4", "empty", {"missing": "mean"}, [[1], [2.5], [4]]),
    ("w,h\n1,2 cm\n3,4 cm", 'column "h" holds "2 cm"', {"columns": ["w"]}, [[1], [3]]),
    ("w,h\n5°C,2\n7°C,3", 'column "w" holds "5°C"', {"columns": ["h"]}, [[2], [3]]),
    ("w,h\n#WERT!,2\n#DIV/0!,3\n4,1", 'holds "#WERT!"', {"columns": ["h"]}, [[2], [3], [1]]),
    (
        "a,b,c\n0,1,2\n1,0,3\n2,3,0",
        "read_distances",
        {"columns": ["a", "b", "c"]},
        [[0, 1, 2], [1, 0, 3], [2, 3, 0]],
    ),
]


def call_reader(reader, source, options):
    try:
        return reader(source, **options)
    except InputError as error:
        return error


def has_result(data, expected):
    if isinstance(data, InputError):
        return False
    heights = linkage(data.condensed() if hasattr(data, "condensed") else data.values)[:, 2]
    for key, value in expected.items():
        actual = heights if key == "heights" else np.array(getattr(data, key))
        if actual.shape != np.shape(value):
            return False
        if not (actual.tolist() == value or (actual.dtype == float and np.allclose(actual, value))):
            return False
    return True


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['reader']}-{case['file']}")
def test_recorded_file_has_its_expected_outcome(case):
    reader, path = getattr(reading, case["reader"]), CASE_DIRECTORY / case["file"]
    options = case.get("options", {})
    result = call_reader(reader, path, options)
    if not isinstance(result, InputError):
        assert case["outcome"] != "refuse"
        assert has_result(result, case["result"])
    elif case["outcome"] == "read_or_suggest":
        retries = [call_reader(reader, path, options | option) for option in result.suggestions]
        assert any(has_result(retry, case["result"]) for retry in retries)
    else:
        assert case["outcome"] != "read"
        assert all(word.lower() in str(result).lower() for word in case["words"])


@pytest.mark.parametrize(("content", "message", "suggestion", "values"), AMBIGUOUS_FILES)
def test_ambiguous_file_raises_with_the_suggestion_that_reads_it(
    content, message, suggestion, values
):
    with pytest.raises(InputError, match=message) as error:
        read_points(content.encode())
    assert suggestion in error.value.suggestions
    assert read_points(content.encode(), **suggestion).values.tolist() == values


def test_skipping_a_line_does_not_hide_a_total():
    content = (CLEAN.replace("a,", ",mm,kg\na,") + "Total,20.5,26").encode()
    with pytest.raises(InputError, match="sum") as error:
        read_points(content, skip_lines=[2])
    assert error.value.suggestions == ({"skip_lines": [2, 7]}, {"summary_rows": "keep"})
    assert read_points(content, skip_lines=2, summary_rows="drop").values.tolist() == VALUES


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " ").replace(".", ","),
        CLEAN.replace("name,", ""),
        CLEAN.replace("name,", "").replace(",", " "),
        CLEAN.replace("2.5", '"$2.50"').replace("15", "1.5E+01"),
        CLEAN.replace("2.5", "₩2.5").replace("5.5", "5.5 zł").replace(",3", ",HK$ 3"),
        CLEAN.replace("h\n", "h" + "," * 16_000 + "\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Survey 2026\nYear,2026,\nExported,today\n\n" + CLEAN + "\nSource: our own survey\n",
        "Tree survey of 2026\n" + CLEAN.replace(",", " "),
        CLEAN.replace("c,", "Note: measured twice,,\nc,"),
        "# made by hand, twice\n" + CLEAN.replace("c,", "# half-way\nc,"),
        CLEAN.replace("h\n", "h\n:---|---:|---:\n").replace(",", " | "),
    ],
    ids=lambda content: content[:50],
)
def test_ordinary_variations_give_the_same_points(content):
    points = read_points(content.encode())
    assert points.values.tolist() == VALUES
    assert (points.labels, points.columns) == (tuple("abcd"), ("w", "h"))


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        (EUROPEAN, ("Köln", "Cádiz", "Åre", "Nîmes")),
        (
            '"","w","h"\n"EU",1,1\n"NA",2.5,3\n"S, A",5.5,7\n"AF",11.5,15',
            ("EU", "NA", "S, A", "AF"),
        ),
        (" 1.0  1.0\n 2.5  3.0\n 5.5  7.0\n11.5 15.0\n", tuple("1234")),
        ("# w h\n1 1\n2.5 3\n5.5 7\n11.5 15\n", tuple("1234")),
        ("My data\n1,1\n2.5,3\n5.5,7\n11.5,15\n", tuple("1234")),
        (",0,1\n0,1,1\n1,2.5,3\n2,5.5,7\n3,11.5,15\n", tuple("0123")),
        ("No.,w,h\n2,1,1\n1,2.5,3\n3,5.5,7\n4,11.5,15\n", tuple("2134")),
        ("tree w h\nOak 1 1\nRed elm 2.5 3\nAsh 5.5 7\nYew 11.5 15\n", TREES),
        (",tree,w,h\n1,Oak,1,1\n2,Red elm,2.5,3\n3,Ash,5.5,7\n4,Yew,11.5,15\n", TREES),
        ("k,w,h\n1_1,1,1\n1_2,2.5,3\n2_1,5.5,7\n2_2,11.5,15\n", ("1_1", "1_2", "2_1", "2_2")),
        ('w,h,name\n1,1,a\n2.5,3,b\n5.5,7,c\n11.5,15,"d\ne"', ("a", "b", "c", "d\ne")),
    ],
)
def test_labels_are_found(content, labels):
    points = read_points(io.StringIO(content))
    assert (points.values.tolist(), points.labels) == (VALUES, labels)


def test_notes_report_each_decision():
    points = read_points(
        b"Shop\nMemberID,Tier,w,paid,cluster (2)\n"
        b"0001,a,1,TRUE,0\n0002,b,2.5,FALSE,1\n0002,a,5,TRUE,1"
    )
    assert points.notes == (
        'Skipped as a title or remark: "Shop".',
        'The labels come from "MemberID".',
        'Repeated labels were numbered: "0002 (2)".',
        'Columns used: "w", "paid".',
        'Read as 1 for true and 0 for false: "paid".',
        'Left out (text): "Tier".',
        'Left out (cluster numbers): "cluster (2)".',
    )
    assert pickle.loads(pickle.dumps(points)).left_out["cluster (2)"].tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    "pair",
    ["True/False", "WAHR/FALSCH", "vrai/faux", "Yes/No", "T/F", "y/n", "present/absent", "+/-"],
)
@pytest.mark.parametrize("header", ["", "animal,fur,wings\n"])
def test_boolean_columns_are_ones_and_zeros(pair, header):
    yes, no = pair.split("/")
    content = f"{header}bat,{yes},{yes}\ncat,{yes},{no}\nowl,{no},{yes}\neel,{no},{no}"
    assert read_points(content.encode()).values.tolist() == [[1, 1], [1, 0], [0, 1], [0, 0]]


@pytest.mark.parametrize(
    "content",
    [
        "x\n1\n2\n3",
        "x\n0\n9\n1\n10",
        "x,y\n0,0\n0,10\n10,0\n10,10",
        "name,x,y\nA,1,2\nB,2,4\nC,3,6\nD,9,1",
        "x,y\n0,0\n0,10\n5,5\n10,0\n10,10",
        "state,x,y\nRI,4,8\nSD,3,1\nTX,9,9\nUT,5,2",
        "acid,lipid\n31,1207\n8,95\n20,640",
        "item,I1,I2,I3\ni1,1,0,0\ni2,0,1,1\ni3,1,0,1\ni4,1,1,0",
        "firm,sales,staff\nEni,77,31\nShell,249,24\nTotal,176,107",
        "site,NO,Index,lipid\nOslo,12,310,55\nRome,7,95,41\nLima,31,120,38\nBern,9,88,72",
        "x,y,z\n" + "".join(f"{x},{y},{x * y + 3}\n" for x in range(3) for y in range(3)),
        "name,math,art\nAnn,71,64\nBob,55,90\nMax,83,61\nZoe,83,58",
        "n,x,,y\na,1,,5\nb,4,,3",
        "n,share\na,50%\nb,0\nc,25%",
        "name\tw\nBoeing 747\t3\nAirbus 320\t5",
    ],
)
def test_regular_data_and_misleading_names_are_read_whole(content):
    points = read_points(content.encode())
    assert (len(points), dict(points.left_out)) == (content.strip().count("\n"), {})


@pytest.mark.parametrize("heading", ["Кластер", "CLU3_1", "QCL_1", "kmeans", "ward_cluster"])
def test_cluster_column_is_left_out(heading):
    points = read_points(f"w,{heading}\n5,1\n3,1\n8,2\n9,2".encode())
    assert (points.columns, list(points.left_out)) == (("w",), [heading])


@pytest.mark.parametrize("years", [("2019", "2020", "2021"), ("1990", "2000", "2010")])
def test_evenly_spaced_years_are_a_header(years):
    points = read_points(f"country,{','.join(years)}\nA,1.5,2,1\nB,2,3,1".encode())
    assert (points.columns, points.values.tolist()) == (years, [[1.5, 2, 1], [2, 3, 1]])


def test_one_unambiguous_number_settles_the_decimal_mark():
    points = read_points("w;h\n1.234;2,5\n1 000,5;−3".encode())
    assert points.values.tolist() == [[1234, 2.5], [1000.5, -3]]
    assert read_points('w\n"₹1,20,000.5"\n-$3'.encode()).values.tolist() == [[120000.5], [-3]]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("w,h\n", {}, "no rows"),
        ("a,b\nx,y\nz,w", {}, "None of the columns"),
        ("w;h\n1,5;2.5\n1;1", {}, "mix decimal"),
        ("w h d\n1 2 3\n4 5\n6 7 9", {}, "Line 3 has 2 cells"),
        (CLEAN.replace("a,1,1", "a,one,two"), {}, 'Row "a", column "w" holds "one"'),
        ("name w h\nPlot 1 5 2\nPlot 2 3 4", {}, "quotation marks"),
        ("name,w,h\na,1,5,2\nb,2,7,5\nc,3,1,1", {}, "header has 3"),
        ("name,w\nA,1,5\nB,2\nC,9,75", {}, "decimal comma"),
        ('w,h,name\n1,2,a\n5,5,b\n2,3,"c\n4,1,d', {}, "quoted field on line 4"),
        ('n;w\n"3 in;1\nb;2\n4 in";3\nd;5', {}, "quoted field on line 2"),
        ("w,h\n1,inf\n2,3\n4,4", {}, "infinite"),
        (CLEAN, {"labels": "nom"}, 'no column "nom"'),
        (CLEAN, {"missing": "zero"}, "drop, mean, median"),
        (CLEAN, {"encoding": "klingon"}, "unknown encoding"),
        (CLEAN, {"separator": ";;"}, "one character"),
        (CLEAN, {"skip_lines": "x"}, "A line to skip"),
    ],
)
def test_invalid_file_raises_an_error_that_names_the_cause(content, options, message):
    with pytest.raises(InputError, match=message):
        read_points(content.encode(), **options)


@pytest.mark.parametrize("reader", [read_points, read_distances])
@pytest.mark.parametrize("header", [0, 1, "no"])
def test_header_is_not_a_line_number(reader, header):
    with pytest.raises(InputError, match="header must be True or False"):
        reader(b"id,2020,2021\na,1,2\nb,2,3\n", header=header)


def test_currency_sign_in_a_legacy_encoding_is_never_left_out():
    content = "good,cost,kg\nsoap,£2.40,3\nsalt,£0.85,1\nfigs,£6.15,2".encode("cp1252")
    with pytest.raises(InputError, match='column "cost"') as error:
        read_points(content, encoding="cp1250")
    assert error.value.suggestions == ({"columns": ["kg"]},)
    result = call_reader(read_points, content, {})
    points = (
        read_points(content, **result.suggestions[0]) if isinstance(result, InputError) else result
    )
    assert points.values.tolist() == [[2.4, 3], [0.85, 1], [6.15, 2]]


def test_currency_code_is_read_and_a_numbered_group_is_a_name():
    points = read_points(b"n,cost,group\na,EUR 15,Site 1\nb,EUR 2,Site 1")
    assert (points.values.tolist(), list(points.left_out)) == ([[15], [2]], ["group"])


@pytest.mark.parametrize("separator", [" ", ","])
def test_comment_that_numpy_writes_is_skipped(separator):
    np.savetxt(file := io.StringIO(), VALUES, delimiter=separator, header=f"w{separator}h")
    points = read_points(file.getvalue().encode())
    assert points.values.tolist() == VALUES


def test_row_numbers_label_the_rows_whichever_columns_are_chosen():
    for columns in (None, ["a"]):
        assert read_points(b"index,a,b\n5,1,1\n6,2,3", columns=columns).labels == ("5", "6")


def test_label_column_keeps_its_text():
    points = read_points(b"release,w\n1.1,5\n1.10,3\n2.0,8", labels="release")
    assert points.labels == ("1.1", "1.10", "2.0")


def test_columns_are_listed_even_if_a_cell_is_invalid():
    content = CLEAN.replace(",7", ",7 cm").encode()
    dataset = open_points(content, missing="drop")
    assert dataset.list_columns() == {"name": False, "w": True, "h": True}
    with pytest.raises(InputError, match="7 cm"):
        dataset.select_points()
