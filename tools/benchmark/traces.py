"""Build complete traces: time and peak memory."""

import subprocess
import sys
from functools import partial

import fastcluster
from scipy.cluster.hierarchy import linkage

from hctrace import LINKAGES, agglomerate
from hctrace.algorithm.primitive import complete_linkage
from tools.benchmark.inputs import KINDS, generate_input
from tools.benchmark.timing import Report

PEAK_MEMORY_SCRIPT = """
import resource, sys, numpy, hctrace
hctrace.agglomerate(numpy.random.default_rng(0).normal(size=(10_000, 4)), "ward")
unit = 1 if sys.platform == "darwin" else 1024
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)
"""


def run_section(report: Report) -> None:
    """Compare `agglomerate` with SciPy and fastcluster."""
    # First, because a child process inherits its parent's peak.
    peak_bytes = int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY_SCRIPT]))
    report.print_row("peak memory, Ward, 10,000 points", f"{peak_bytes / 1e9:.2f} GB")
    for row_count in (12, 150, 2000):
        compare_linkages(report, row_count, "clustered", ["average"])
    for row_count in (12, 150, 500):
        data, _ = generate_input(row_count, "clustered")
        name = f"a linkage function, {row_count} points"
        report.compare(name, partial(agglomerate, data, complete_linkage), min_run_count=1)
    compare_linkages(report, 10_000, "clustered", list(LINKAGES))
    for kind in KINDS[1:]:
        compare_linkages(report, 10_000, kind, ["single", "average"])


def compare_linkages(report: Report, row_count: int, kind: str, methods: list[str]) -> None:
    """Time each of `methods` on one input."""
    data, array = generate_input(row_count, kind)
    for method in methods:
        peers = {
            "SciPy": partial(linkage, array, method),
            "fastcluster": partial(fastcluster.linkage, array, method),
        }
        name = f"{method} linkage, {row_count:,} points, {kind}"
        report.compare(name, partial(agglomerate, data, method), peers, min_run_count=1)
