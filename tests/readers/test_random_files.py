"""Seeded properties: random data in a random layout is read back, or raises InputError."""

import csv
import io
import random
import re

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from hctrace.errors import InputError
from hctrace.readers.reading import READERS, read_distances, read_points
from tests.support.paths import FIXTURES

FILE_COUNT = 300
SHARED_OPTIONS = {"header", "separator", "decimal", "encoding", "sheet", "skip_lines"}
NAMES = ["Oslo", "New York", "Kraków", "Lima", "Rome", "St Ives", "Bern", "Accra", "Hanoi", "Ufa"]
SAMPLE_PATHS = sorted([*FIXTURES.glob("ambiguous_files/[!.]*"), *FIXTURES.glob("files/[!.]*")])
SAMPLE_PATHS = [path for path in SAMPLE_PATHS if path.suffix != ".json"]
HEADINGS = ["width", "height", "mass (g)", "age", "pH", "depth", "cost"]


def call_reader(kind, content, options):
    try:
        return READERS[kind](content, **options)
    except InputError as error:
        return error


def follow_suggestions(content, kind, switches_kind=True):
    """Yield every path of (kind, options) that the advice leads along, with its outcome."""
    pending = [[(kind, {})]]
    while pending:
        path = pending.pop()
        kind, options = path[-1]
        result = call_reader(kind, content, options)
        yield path, result
        steps = [(kind, options | option) for option in getattr(result, "suggestions", ())]
        if switches_kind:
            shared = {name: options[name] for name in options.keys() & SHARED_OPTIONS}
            steps += [(other, shared) for other in getattr(result, "kinds", ())]
        for step in steps:
            assert step not in path, (content, path, result)
            pending.append([*path, step])


def generate_values(generator):
    shape = generator.choice([3, 4, 5, 8, 10, 40]), generator.randint(1, 7)
    numbers = np.random.default_rng(generator.getrandbits(32))
    return generator.choice(
        [
            numbers.integers(0, 10, shape),
            numbers.integers(0, 100, shape),
            numbers.integers(0, 2, shape),
            numbers.poisson(3, shape),
            numbers.normal(5, 3, shape).round(1),
            numbers.normal(0, 1, shape).round(6),
            numbers.lognormal(3, 2, shape).round(2),
        ]
    )


def generate_labels(generator, count):
    options = [[f"S{index}" for index in range(count)], [f"plot_{3 * i + 8}" for i in range(count)]]
    if count <= len(NAMES):
        options += [generator.sample(NAMES, count), list("ABCDEFGHIJ"[:count])]
    return generator.choice(options)


def format_file(generator, rows, separators=",;\t| "):
    separator = generator.choice(separators)
    mark = "," if separator == ";" and len(rows[-1]) > 1 and generator.random() < 0.5 else "."
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=generator.choice(["\n", "\r\n"]))
    for row in rows:
        writer.writerow(c if isinstance(c, str) else f"{c:.12g}".replace(".", mark) for c in row)
    return text.getvalue().encode(generator.choice(["utf-8", "utf-8-sig", "utf-16"]))


def generate_point_file(generator, values, extra_rows=()):
    rows = [*values.tolist(), *(row for _, row in extra_rows)]
    headings = HEADINGS[: values.shape[1]]
    if extra_rows or generator.random() < 0.6:
        labels = [*generate_labels(generator, len(values)), *(label for label, _ in extra_rows)]
        rows = [[label, *row] for label, row in zip(labels, rows, strict=True)]
        headings = ["site", *headings]
    has_header = len(rows[0]) == 1 or generator.random() < 0.6
    separators = ",;\t| " if len(rows[0]) > 1 else ","
    return format_file(generator, [headings, *rows] if has_header else rows, separators)


def test_clean_point_files_are_read_back_and_rarely_raise_if_they_have_a_header():
    generator = random.Random(0)
    errors = []
    for _ in range(FILE_COUNT):
        values = generate_values(generator)
        content = generate_point_file(generator, values)
        points = call_reader("points", content, {})
        if isinstance(points, InputError):
            errors += [] if "header or data" in points.message else [points]
            outcomes = [result for _, result in follow_suggestions(content, "points", False)]
            results = [r.values.tolist() for r in outcomes if not isinstance(r, InputError)]
            assert values.tolist() in results, content
        else:
            assert points.values.tolist() == values.tolist(), content
    # A few tiny files are ambiguous by chance, such as a symmetric square of small integers.
    assert len(errors) <= FILE_COUNT / 50, errors


@pytest.mark.parametrize("statistic", [np.sum, np.mean])
def test_summary_row_is_found_by_its_values_under_any_label(statistic):
    generator = random.Random(1)
    for seed in range(25):
        shape = generator.randint(3, 30), generator.randint(2, 7)
        values = np.random.default_rng(seed).normal(50, 20, shape).round(1)
        summary = [("Yhteensä", statistic(values, axis=0).round(2))]
        content = generate_point_file(generator, values, summary)
        has_header = b"site" in content.replace(b"\0", b"")
        with pytest.raises(InputError, match="Yhteensä") as error:
            read_points(content, header=has_header)
        points = read_points(content, header=has_header, **error.value.suggestions[0])
        assert points.values.tolist() == values.tolist()


def test_clean_tables_are_read_back_and_never_as_points():
    generator = random.Random(2)
    for seed in range(FILE_COUNT // 2):
        size = generator.randint(3, 9)
        points = np.random.default_rng(seed).normal(0, 30, (size, 3))
        square = squareform((pdist(points) + 1).round(generator.choice([0, 2])))
        labels = generate_labels(generator, size)
        is_lower, has_labels, has_header = (generator.random() < 0.5 for _ in range(3))
        rows = [row[: i + 1] if is_lower else row for i, row in enumerate(square.tolist())]
        if has_labels:
            rows = [[label, *row] for label, row in zip(labels, rows, strict=True)]
        header = [["", *labels] if has_labels else labels] if has_header else []
        content = format_file(generator, header + rows)
        table = read_distances(content)
        assert table.values.tolist() == square.tolist(), content
        assert list(table.labels) == labels or not (has_labels or has_header), content
        with pytest.raises(InputError, match="read_distances"):
            read_points(content)


def generate_damaged_files(count):
    """Yield random cells, and sample files with a few cells replaced or a line removed."""
    generator = random.Random(3)
    tokens = ["0", "1", "3", "2.5", "1,5", "1.000", "5%", "7 cm", "inf", "true", "NA", "-", ""]
    tokens += ["a", "b", "c d", "x", '"', "#", "Total"]
    samples = [path.read_text("latin-1") for path in SAMPLE_PATHS if path.suffix != ".xlsx"]
    for _ in range(count):
        rows = [generator.choices(tokens, k=generator.randint(1, 4)) for _ in range(5)]
        separator = generator.choice(",;\t ")
        yield "\n".join(map(separator.join, rows[: generator.randint(1, 5)])).encode()
        lines = generator.choice(samples).splitlines()
        if generator.random() < 0.3:
            del lines[generator.randrange(len(lines))]
        parts = re.split(r"([,;\s])", "\n".join(lines))
        for _ in range(generator.randint(1, 2)):
            parts[generator.randrange(0, len(parts), 2)] = generator.choice(tokens)
        yield "".join(parts).encode()


@pytest.mark.parametrize("kind", READERS)
def test_advice_never_goes_in_a_circle_and_no_message_holds_python(kind):
    sources = [*(path.read_bytes() for path in SAMPLE_PATHS), *generate_damaged_files(50)]
    followed_count = 0
    for content in sources:
        for path, result in follow_suggestions(content, kind):
            followed_count += len(path) > 1
            assert len(path) < 10, (content, path)
            if isinstance(result, InputError):
                assert not re.search(r"\w=\S|\w\(\.\.\.\)", re.sub('".*"', "", result.message))
    assert followed_count > 30


@pytest.mark.parametrize(
    "last_line",
    [
        "",
        "Source: a survey",
        "z,1,,2",
        "z,1,7 cm,2",
        "z,1,2,3,4",
        "z,1,2",
        "z,1.200,2,3",
        "z,$4,2,3",
    ],
)
@pytest.mark.parametrize("is_integer", [False, True])
def test_line_outside_the_sample_is_read_like_one_inside_it(last_line, is_integer):
    values = np.random.default_rng(0).normal(0, 50, (600, 3))
    values = values.astype(int) if is_integer else values
    lines = [f"s{index},{a},{b},{c}" for index, (a, b, c) in enumerate(values.tolist())]
    outcomes = []
    for position in (300, 600):
        content = "\n".join(["name,a,b,c", *lines[:position], last_line, *lines[position:]])
        result = call_reader("points", content.encode(), {})
        if isinstance(result, InputError):
            outcomes.append(re.sub(r"Line \d+", "", result.message))
        else:
            outcomes.append(result.to_frame().T.to_dict("list"))
            assert outcomes[-1]["s7"] == values[7].tolist()
    assert outcomes[0] == outcomes[1]
