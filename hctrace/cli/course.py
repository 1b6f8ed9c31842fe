"""`hctrace lessons` and `hctrace lab`: copy the course, and open the copy in JupyterLab."""

import argparse
import hashlib
import os
import sqlite3
import sys
from pathlib import Path
from typing import Any

lazy import nbformat
lazy from jupyterlab.labapp import LabApp
lazy from nbformat.sign import NotebookNotary

from hctrace.errors import InputError
from hctrace.files import expand_path, write_file

SUMMARY_LINK = "../docs/summary.md"
CHECKSUM_FILE = Path(__file__).with_name("lessons.sha256")  # written by tools.lesson_checksums
FIRST_LESSON = "00-start-here.ipynb"
DEFAULT_DIRECTORY = "hctrace-lessons"
# Declared so that the value in `hctrace lab --port 9999` is not parsed as the directory.
JUPYTER_OPTIONS = ("port", "ip", "browser")


def add_commands(subparsers: Any) -> None:
    """Add `lessons` and `lab` to the command line."""
    lessons = subparsers.add_parser(
        "lessons",
        help="copy the course into a directory",
        description="Copy the lessons into DIR. Existing files are not changed.",
    )
    lessons.add_argument("directory", metavar="DIR", type=expand_path, help="created if missing")
    lessons.set_defaults(run=run_lessons)

    lab = subparsers.add_parser(
        "lab",
        help="open the course in JupyterLab",
        description="Copy any missing lessons into DIR and open the first in JupyterLab.",
        epilog="Other options go to JupyterLab: write them as --no-browser or --name=value.",
        allow_abbrev=False,
    )
    default = f"default: the working directory if it holds the lessons, else {DEFAULT_DIRECTORY}"
    lab.add_argument("directory", metavar="DIR", type=expand_path, nargs="?", help=default)
    for option in JUPYTER_OPTIONS:
        lab.add_argument(f"--{option}", help="passed to JupyterLab")
    lab.set_defaults(run=run_lab, accepts_unknown_options=True)


def find_course_files() -> tuple[list[Path], Path]:
    """Return the lessons in order, and the summary page, from the wheel or from the checkout."""
    package = Path(__file__).resolve().parent.parent
    locations = {package / "lessons": "summary.md", package.parent / "notebooks": SUMMARY_LINK}
    for directory, summary in locations.items():
        if lessons := sorted(directory.glob("[0-9][0-9]-*.ipynb")):
            return lessons, directory / summary
    raise InputError("This installation of hctrace has no lessons. Install it again.")


def rewrite_links(text: str) -> str:
    """Return `text` as it is in a copy of the course, where the summary is beside the lessons."""
    return text.replace(SUMMARY_LINK, "summary.md")


def compute_checksum(text: str) -> str:
    """Return the SHA-256 digest of `text`."""
    return hashlib.sha256(text.encode()).hexdigest()


def trust_lessons() -> None:
    """Sign each lesson that matches its checksum, so that a reload keeps its widgets live.

    Jupyter stores a signature of the content, not of the path. So this trusts every unmodified
    copy of a lesson, and no other notebook. A checkout's lessons may have been edited in place,
    which is what the checksums detect.
    """
    checksums = CHECKSUM_FILE.read_text("utf-8").split()
    try:
        with NotebookNotary() as notary:
            for lesson in find_course_files()[0]:
                text = lesson.read_text("utf-8", errors="replace")
                if compute_checksum(text) in checksums:
                    for variant in {text, rewrite_links(text)}:
                        notary.sign(nbformat.reads(variant, as_version=4))
    except (OSError, sqlite3.Error) as error:
        print(f"Cannot mark the lessons as trusted: {error}", file=sys.stderr)


def copy_lessons(directory: Path) -> str:
    """Copy the files that `directory` lacks, trust the unmodified lessons, and return a report."""
    lessons, summary = find_course_files()
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f'Cannot create the directory "{directory}": {error.strerror}.') from None
    missing = [file for file in (*lessons, summary) if not os.path.lexists(directory / file.name)]
    for file in missing:
        write_file(directory / file.name, rewrite_links(file.read_text("utf-8")))
    trust_lessons()
    kept_count = len(set(lessons) - set(missing))
    report = f'Copied {len(lessons) - kept_count} of {len(lessons)} lessons to "{directory}".'
    if kept_count:
        report += f" Kept your own {kept_count}; rename one and run this again for a fresh copy."
    return report


def run_lessons(args: argparse.Namespace) -> int:
    """Copy the course, and print the command that opens it."""
    print(copy_lessons(args.directory))
    print(f'Open them with: hctrace lab "{args.directory}"')
    return 0


def run_lab(args: argparse.Namespace) -> int:
    """Serve a copy of the course until JupyterLab is stopped."""
    directory = args.directory or Path("." if Path(FIRST_LESSON).exists() else DEFAULT_DIRECTORY)
    print(copy_lessons(directory), flush=True)
    os.chdir(directory)
    # Prefer the kernel of this environment to another one named python3.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    options = [f"--{name}={value}" for name in JUPYTER_OPTIONS if (value := getattr(args, name))]
    default_url = f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}"
    LabApp.launch_instance([default_url, *options, *args.unknown_options])
    return 0
