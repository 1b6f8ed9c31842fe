"""How a reader gets a running course: the archive to download, and links to Binder."""

import argparse
import re
from pathlib import Path
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

ROOT = Path(__file__).resolve().parents[2]
ARCHIVE_NAME = "hctrace-course.zip"
# What `python run.py` needs. notebooks/instructors/ and tests/ hold the assignments' solutions.
ARCHIVE_PATTERNS = (
    "run.py",
    "pyproject.toml",
    "requirements.txt",
    "README.md",
    "CHANGELOG.md",
    "docs/*",
    "hctrace/**/*",
    "notebooks/[0-9][0-9]-*.ipynb",
)


def write_archive(path: Path) -> None:
    """Write the student's copy of the course to `path`, under one top-level directory."""
    files = [file for pattern in ARCHIVE_PATTERNS for file in sorted(ROOT.glob(pattern))]
    with ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in files:
            name = file.relative_to(ROOT)
            is_generated = any(part.startswith((".", "__pycache__")) for part in name.parts)
            if file.is_file() and not is_generated:
                archive.write(file, path.stem / name)


def parse_repository(text: str) -> str:
    """Return the OWNER/NAME of a GitHub repository, given that or its URL."""
    match = re.fullmatch(r"(?:https://github\.com/)?([\w-]+/[\w.-]+?)(?:\.git)?/?", text)
    if not match:
        raise argparse.ArgumentTypeError(f'expected OWNER/NAME or a GitHub URL, got "{text}"')
    return match[1]


def build_binder_url(repository: str | None, ref: str, lesson_path: Path) -> str | None:
    """Return the URL that opens a lesson on Binder, or None if there is no `repository`."""
    if repository is None:
        return None
    return (
        f"https://mybinder.org/v2/gh/{repository}/{quote(ref, safe='')}"
        f"?urlpath=lab/tree/notebooks/{lesson_path.name}"
    )
