"""Build the lecture into one HTML file of slides that needs no kernel and no network."""

import argparse
import html
import re
import sys
from base64 import b64encode
from pathlib import Path

import nbformat
from latex2mathml.converter import convert
from nbclient.exceptions import CellExecutionError
from nbconvert import SlidesExporter

from tools.site.distribution import ROOT
from tools.site.offline import ConversionError, execute_offline

DIRECTORY = Path(__file__).resolve().parent
LECTURE_PATH = ROOT / "notebooks" / "instructors" / "lecture.ipynb"
REVEAL_DIRECTORY = DIRECTORY / "node_modules" / "reveal.js" / "dist"
SITE_STATIC_DIRECTORY = ROOT / "tools" / "site" / "static"
STYLE_PATHS = (
    REVEAL_DIRECTORY / "reveal.css",
    SITE_STATIC_DIRECTORY / "embeds.css",
    DIRECTORY / "slides.css",
)
SCRIPT_PATHS = (
    REVEAL_DIRECTORY / "reveal.js",
    REVEAL_DIRECTORY / "plugin" / "notes.js",
    SITE_STATIC_DIRECTORY / "embeds.js",
    DIRECTORY / "slides.js",
)
# Code is matched first, so that a dollar sign in it stays text.
CODE_OR_MATH = re.compile(r"<(pre|code)\b.*?</\1>|(\$\$?)([^$<]+)\2", re.DOTALL)


def typeset_math(markup: str) -> str:
    """Replace each `$...$` and `$$...$$` in the HTML `markup` with MathML."""

    def convert_match(match: re.Match[str]) -> str:
        if match[1]:
            return match[0]
        return convert(html.unescape(match[3]), display="block" if match[2] == "$$" else "inline")

    return CODE_OR_MATH.sub(convert_match, markup)


def build_slides(notebook_path: Path) -> str:
    """Execute the notebook at `notebook_path`, and return its slides as one page."""
    notebook = nbformat.read(notebook_path, as_version=4)
    execute_offline(notebook)
    exporter = SlidesExporter(
        template_file=str(DIRECTORY / "slides.html.j2"),
        filters={"typeset_math": typeset_math},
        exclude_input=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
    )
    resources = {
        "title": notebook.cells[0].source.partition("\n")[0].lstrip("# "),
        "styles": [path.read_text("utf-8") for path in STYLE_PATHS],
        # Encoded, because the notes plugin holds markup that would change where its element ends.
        "scripts": [b64encode(path.read_bytes()).decode() for path in SCRIPT_PATHS],
    }
    return exporter.from_notebook_node(notebook, resources)[0]


def main() -> int:
    """Write the slides, and return the exit code."""
    parser = argparse.ArgumentParser(prog="python -m tools.lecture", description=__doc__)
    parser.add_argument("notebook", nargs="?", type=Path, default=LECTURE_PATH)
    parser.add_argument("--out", type=Path, help="a new file (default: build/NOTEBOOK.html)")
    args = parser.parse_args()
    if not REVEAL_DIRECTORY.is_dir():
        parser.error("reveal.js is not installed. Run: npm ci --prefix tools/lecture")
    if not args.notebook.is_file():
        parser.error(f"{args.notebook} is not a file.")
    if args.out and args.out.exists():
        parser.error(f"{args.out} exists. Delete it, or choose another name.")
    output_path = args.out or ROOT / "build" / f"{args.notebook.stem}.html"
    try:
        page = build_slides(args.notebook)
    except (CellExecutionError, ConversionError) as error:
        print(error, file=sys.stderr)
        return 1
    output_path.parent.mkdir(parents=True, exist_ok=True)
    output_path.write_text(page, "utf-8")
    print(f"The slides are in {output_path}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
