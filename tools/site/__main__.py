"""Build the web site from notebooks/, docs/ and the docstrings."""

import argparse
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError
from sphinx.cmd.build import build_main

from tools.execute_notebooks import LESSON_PATHS
from tools.site.distribution import ROOT, build_binder_url, parse_repository
from tools.site.lessons import convert_lesson
from tools.site.offline import ConversionError
from tools.site.pages import write_api_pages, write_home_page

KERNEL_COUNT = 2
COPIED_PAGES = ("README.md", "CHANGELOG.md", "hctrace/datasets/SOURCES.md")


def parse_arguments() -> argparse.Namespace:
    """Return the arguments, and refuse an output directory that holds anything but a site."""
    parser = argparse.ArgumentParser(prog="python -m tools.site", description=__doc__)
    parser.add_argument("output_directory", nargs="?", type=Path, default=ROOT / "build" / "site")
    parser.add_argument(
        "--repository", type=parse_repository, help="a public GitHub repository, for Binder links"
    )
    parser.add_argument("--ref", default="HEAD", help="its branch or tag (default: HEAD)")
    args = parser.parse_args()
    is_earlier_site = (args.output_directory / ".buildinfo").exists()
    if not is_earlier_site and any(args.output_directory.glob("*")):
        parser.error(f"{args.output_directory} holds other files. Choose a new or empty directory.")
    return args


def write_sources(source_directory: Path, repository: str | None, ref: str) -> list[str]:
    """Write the input of Sphinx, and return the error of each lesson that cannot be converted."""

    def write_lesson(path: Path) -> str | None:
        try:
            notebook = convert_lesson(path, build_binder_url(repository, ref, path))
        except (CellExecutionError, ConversionError) as error:
            return f"{path.name}: {error}"
        nbformat.write(notebook, source_directory / "notebooks" / path.name)
        return None

    shutil.copytree(ROOT / "docs", source_directory / "docs")
    for name in COPIED_PAGES:
        (source_directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source_directory / name)
    write_api_pages(source_directory / "api")
    write_home_page(source_directory, build_binder_url(repository, ref, LESSON_PATHS[0]))
    (source_directory / "notebooks").mkdir()
    with ThreadPoolExecutor(KERNEL_COUNT) as pool:
        return [error for error in pool.map(write_lesson, LESSON_PATHS) if error]


def main() -> int:
    """Build the site, and return the exit code."""
    args = parse_arguments()
    with tempfile.TemporaryDirectory() as temporary_directory:
        source_directory = Path(temporary_directory, "source")
        if errors := write_sources(source_directory, args.repository, args.ref):
            print(*errors, sep="\n\n", file=sys.stderr)
            return 1
        options = ["--conf-dir", str(Path(__file__).parent), "--fail-on-warning", "--quiet"]
        options += ["--doctree-dir", str(Path(temporary_directory, "doctrees"))]
        exit_code = build_main([*options, str(source_directory), str(args.output_directory)])
    if exit_code == 0:
        print(f"The site is in {args.output_directory}. Open index.html, or publish the directory.")
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
