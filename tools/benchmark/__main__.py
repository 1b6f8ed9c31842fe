"""Time every feature beside its peer, and print Markdown rows for docs/benchmark.md."""

import argparse
import os
import sys
from importlib import import_module

from tools.benchmark.timing import Report

SECTIONS = ("traces", "functions", "readers", "quality", "displays", "plots", "widgets", "commands")


def run_benchmark() -> int:
    """Run the sections named on the command line. Return 1 if any job failed."""
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", choices=SECTIONS, help="default: all")
    sections = parser.parse_args().sections or SECTIONS
    os.environ["TQDM_DISABLE"] = "1"
    report = Report()
    for section in sections:
        with report.open_section(section):
            import_module(f"tools.benchmark.{section}").run_section(report)
    return 1 if report.failure_count else 0


if __name__ == "__main__":
    sys.exit(run_benchmark())
