"""The generated pages of the web site: the home page with its navigation, and the API reference."""

import importlib
import inspect
import re
from pathlib import Path

import nbformat
from jinja2 import Template

import hctrace
from tools.execute_notebooks import LESSON_PATHS
from tools.site.distribution import ARCHIVE_NAME, write_archive
from tools.site.kernel_setup import render_frame

HOME_TEMPLATE_PATH = Path(__file__).parent / "templates" / "home.md"
API_MODULES = {
    "hctrace": None,
    "hctrace.trace": ["Trace", "MergeTrace", "Step", "Merge", "Split", "Cut"],
    "hctrace.datasets": None,
    "hctrace.plots": None,
    "hctrace.widgets": None,
    "hctrace.quality": None,
    "hctrace.practice": None,
    "hctrace.practice.homework": None,
}


def write_api_pages(api_directory: Path) -> None:
    """Write one page per module, for the listed names or else for its `__all__`."""
    api_directory.mkdir()
    for module_name, names in API_MODULES.items():
        module = importlib.import_module(module_name)
        sections = [f"{module_name}\n{'=' * len(module_name)}", f".. currentmodule:: {module_name}"]
        for name in names or module.__all__:
            value = getattr(module, name)
            if inspect.isclass(value):
                options = "   :members:\n   :inherited-members: ValueError, tuple"
                sections.append(f".. autoclass:: {name}\n{options}")
            elif inspect.isfunction(value):
                sections.append(f".. autofunction:: {name}")
        (api_directory / f"{module_name}.rst").write_text("\n\n".join(sections) + "\n", "utf-8")


def write_home_page(source_directory: Path, binder_url: str | None) -> None:
    """Write the home page, its navigation and the archive that it links to."""
    write_archive(source_directory / ARCHIVE_NAME)
    lessons = [(f"notebooks/{path.name}", read_title(path)) for path in LESSON_PATHS]
    player = hctrace.play(hctrace.agglomerate(hctrace.datasets.five_points(), "single"))
    template = Template(HOME_TEMPLATE_PATH.read_text("utf-8"), trim_blocks=True)
    page = template.render(
        player=render_frame(player),
        lessons=lessons,
        first_lesson=lessons[0][0],
        archive_name=ARCHIVE_NAME,
        binder_url=binder_url,
    )
    navigation = build_navigation((source_directory / "README.md").read_text("utf-8"))
    (source_directory / "index.md").write_text(f"{page}\n\n{navigation}\n", "utf-8")


def read_title(lesson_path: Path) -> str:
    """Return the first heading of a lesson."""
    first_cell = nbformat.read(lesson_path, as_version=4).cells[0]
    return first_cell.source.splitlines()[0].removeprefix("# ")


def build_navigation(readme: str) -> str:
    """Return the sidebar's entries, with the manual in the order in which `readme` lists it."""
    manual = dict.fromkeys(
        re.findall(r"\]\((docs/[\w-]+)\.md\)", readme.partition("## The manual")[2])
    )
    entries = {
        "Lessons": ["notebooks/*"],
        "Manual": ["Overview <README>", *manual, "hctrace/datasets/SOURCES", "CHANGELOG"],
        "API reference": [f"api/{module_name}" for module_name in API_MODULES],
    }
    return "\n\n".join(
        "\n".join(["```{toctree}", f":caption: {caption}", ":hidden:", ":glob:", "", *pages, "```"])
        for caption, pages in entries.items()
    )
