"""Whole commands, including Python's startup."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from uuid import uuid4

from hctrace import Points
from hctrace.practice.homework import make_worksheets
from tools.benchmark.inputs import generate_values
from tools.benchmark.timing import Report

PEER_SCRIPT = """
import sys, pandas, scipy.cluster.hierarchy
print(scipy.cluster.hierarchy.linkage(pandas.read_csv(sys.argv[1]), "average").tolist())
"""


def run_python(*arguments: str | Path) -> None:
    """Run Python in a new process and discard its standard output."""
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def run_section(report: Report) -> None:
    """Time the import and each subcommand."""
    numpy_import = {"`import numpy`": partial(run_python, "-c", "import numpy")}
    report.compare("`import hctrace`", partial(run_python, "-c", "import hctrace"), numpy_import)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "points.csv")
        for row_count in (12, 10_000):
            Points(generate_values(row_count)).to_frame().to_csv(path, index=False)
            report.compare(
                f"`hctrace trace`, {row_count:,} points",
                partial(run_python, "-m", "hctrace", "trace", path, "--linkage", "average"),
                {"pandas and SciPy": partial(run_python, "-c", PEER_SCRIPT, path)},
            )
        for method, student_count in (("average", 20), ("ward", 300), ("diana", 300)):
            time_homework(report, Path(directory, method), method, student_count)


def time_homework(report: Report, directory: Path, method: str, student_count: int) -> None:
    """Time writing worksheets, and grading submissions with a wrong height into a gradebook."""
    class_list = directory / "class.csv"
    submissions = directory / "submissions"
    submissions.mkdir(parents=True)
    rows = [f"Student {index + 1},{1000 + index},\n" for index in range(student_count)]
    class_list.write_text("".join(["Student,ID,HW1 (1)\nPoints Possible,,10\n", *rows]))
    for assignment in make_worksheets(class_list, method, directory / "homework").assignments:
        lines = [f"code,{assignment.code}", "step,first cluster,second cluster,height"]
        for step in assignment.problem.trace.steps:
            height = step.height + (step.number == 3)
            lines.append(f"{step.number},{''.join(step.left)},{''.join(step.right)},{height:.2f}")
        (submissions / f"{assignment.code}.csv").write_text("\n".join(lines))

    def run_subcommand(*arguments: str | Path) -> None:
        run_python("-m", "hctrace", *arguments, "--out", directory / uuid4().hex)

    for arguments in (
        ("worksheet", class_list, "--linkage", method),
        ("grade", directory / "homework", submissions, "--gradebook", class_list, "--column=HW1"),
    ):
        name = f"`hctrace {arguments[0]}`, {student_count} students, {method}"
        report.compare(name, partial(run_subcommand, *arguments), min_run_count=1)
