"""Tables, divisive clustering, cuts, exports, readers and grading, called as functions."""

import contextlib
import io
import shutil
import subprocess
from functools import partial
from operator import ne

import hclust_teach
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import BisectingKMeans

import hctrace
from hctrace import agglomerate, divide, practice
from tools.benchmark.inputs import generate_values
from tools.benchmark.timing import Report, Timing, measure_once

R_DIANA_SCRIPT = "x <- read.csv(file('stdin')); cat(system.time(cluster::diana(x))[['elapsed']])"


def run_section(report: Report) -> None:
    """Time the functions on a small and a large input."""
    for row_count in (150, 2000):
        time_trace_methods(report, row_count)
        time_input_kinds(report, row_count)
        time_divide(report, row_count)
    time_worked_solutions(report)
    for method in ("average", "ward", "diana"):
        name = f"make and check 20 problems of 8 objects, {method}"
        report.compare(name, partial(check_problems, method))
    check_scipy = partial(practice.check_function, lambda d: linkage(squareform(d)), "single")
    report.compare("`check_function`", check_scipy)


def time_trace_methods(report: Report, row_count: int) -> None:
    """Time cuts, tables and exports."""
    trace, size = agglomerate(generate_values(row_count), "ward"), f"{row_count:,} points"
    scipy_cut = partial(fcluster, trace.to_linkage(), 5, "maxclust")
    report.compare(f"cut, {size}", lambda: trace.cut(k=5).assignments, {"SciPy": scipy_cut})
    report.compare(f"`table(1)`, {size}", lambda: trace.table(1))
    report.compare(f"`to_frame`, {size}", trace.to_frame)
    report.compare(f"`to_newick`, {size}", trace.to_newick)
    report.compare(f"to JSON and back, {size}", lambda: hctrace.from_json(trace.to_json()))


def time_input_kinds(report: Report, row_count: int) -> None:
    """Time similarities, half heights, other metrics and a distance function."""
    values, size = generate_values(row_count), f"{row_count:,} objects"
    similarities = 1 / (1 + squareform(pdist(values)))
    report.compare(
        f"similarity table to trace, {size}",
        lambda: agglomerate(hctrace.SimilarityTable(similarities), "average"),
        {"SciPy": lambda: linkage(squareform(1 - similarities), "average")},
    )
    report.compare(
        f"UPGMA with half heights, Minkowski p = 3, {size}",
        lambda: agglomerate(values, "upgma", metric="minkowski", p=3, height_scale="half"),
        {"SciPy": lambda: linkage(pdist(values, "minkowski", p=3), "average")},
    )
    words = [f"{index * 7919:08}" for index in range(min(row_count, 500))]
    report.compare(
        f"`DistanceTable.from_function`, {len(words)} strings",
        lambda: hctrace.DistanceTable.from_function(words, count_mismatches),
        {
            "a loop": lambda: [
                count_mismatches(a, b) for i, a in enumerate(words) for b in words[:i]
            ]
        },
    )


def count_mismatches(first: str, second: str) -> int:
    """Return the Hamming distance between two strings."""
    return sum(map(ne, first, second, strict=True))


def time_divide(report: Report, row_count: int) -> None:
    """Time both divisive methods. DIANA is compared with R if Rscript is on PATH."""
    values, size = generate_values(row_count), f"{row_count:,} points"
    report.compare(
        f"bisecting k-means, {size}",
        lambda: divide(values, "kmeans"),
        {"scikit-learn": lambda: BisectingKMeans(row_count, random_state=0).fit(values)},
        min_run_count=1,
    )
    peers = {}
    if shutil.which("Rscript"):
        text = pd.DataFrame(values).to_csv(index=False)
        output = subprocess.check_output(["Rscript", "-e", R_DIANA_SCRIPT], input=text, text=True)
        peers["R"] = Timing(float(output))
    report.print_timing(f"DIANA, {size}", measure_once(lambda: divide(values)), peers)


def time_worked_solutions(report: Report) -> None:
    """Time the text and the arithmetic of every step, and the enumeration of ties."""
    values = generate_values(150)

    def print_peer_tables() -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            hclust_teach.hclust_average(values, plot=False)

    report.compare(
        "every table as text, 150 points",
        lambda: agglomerate(values, "average").solution("none").to_text(),
        {"hclust-teach": print_peer_tables},
        min_run_count=1,
    )
    trace, points = agglomerate(values[:12], "average"), hctrace.Points(values)
    report.compare("`to_markdown`, 12 points", trace.to_markdown)
    report.compare("`to_latex`, 12 points", trace.to_latex)
    report.compare("`explain_distance`", lambda: repr(hctrace.explain_distance(points, "1", "2")))
    report.compare("`tied_trees`, 9 points on a line", lambda: hctrace.tied_trees(range(9), "ward"))


def check_problems(method: str) -> None:
    """Make 20 problems, and check an answer with one wrong height for each."""
    for seed in range(20):
        problem = practice.make_problem(method, n=8, seed=seed)
        steps = problem.trace.steps
        problem.check([(step.left, step.right, step.height + (step.number == 3)) for step in steps])
