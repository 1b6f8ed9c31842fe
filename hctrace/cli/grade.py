"""`hctrace grade`: marks and feedback from answer sheets."""

import argparse

lazy from hctrace.practice.homework import grade


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    """Register the `grade` subcommand."""
    parser = subparsers.add_parser(
        "grade",
        help="grade the answer sheets of a class",
        description="Write marks, feedback and a summary. A sheet that is not understood is held.",
    )
    add = parser.add_argument
    add("homework", metavar="HOMEWORK", help="the directory that hctrace worksheet created")
    add("returned", metavar="RETURNED", help="a directory of answer sheets, under any names")
    add("--out", required=True, metavar="DIR", help="a new or empty directory")
    add("--overrides", metavar="FILE", help="an earlier marks.csv, with its overrides filled in")
    add("--gradebook", metavar="FILE", help="a fresh Canvas, Moodle or Blackboard export to fill")
    add("--column", default="", metavar="NAME", help="the gradebook's column for this homework")
    add("--points", type=float, metavar="P", help="for full marks (default: the gradebook's)")
    parser.set_defaults(run=run_grade)


def run_grade(args: argparse.Namespace) -> int:
    """Grade the class, and print the summary."""
    options = {name: vars(args)[name] for name in ("overrides", "gradebook", "column", "points")}
    print(grade(args.homework, args.returned, args.out, **options))
    print(f'\nWrote the marks, summary.html and the feedback pages in "{args.out}".')
    return 0
