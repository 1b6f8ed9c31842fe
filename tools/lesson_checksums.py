"""Record the lessons' checksums: `python -m tools.lesson_checksums`. Run it after any change.

The launchers mark a lesson as trusted only if it matches its checksum.
"""

from hctrace.cli.course import CHECKSUM_FILE, compute_checksum, find_course_files


def format_checksums() -> str:
    """Return one line for each lesson, in the format of sha256sum."""
    lessons, _ = find_course_files()
    return "".join(
        f"{compute_checksum(lesson.read_text('utf-8'))}  {lesson.name}\n" for lesson in lessons
    )


if __name__ == "__main__":
    CHECKSUM_FILE.write_text(format_checksums(), "utf-8", newline="\n")
