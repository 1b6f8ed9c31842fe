"""`hctrace worksheet`: a problem for each student on a class list."""

import argparse
from pathlib import Path

from hctrace.algorithm.linkages import HEIGHT_SCALES, LINKAGES
from hctrace.cli import options as flags
from hctrace.data.points import Points
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError
from hctrace.formatting.names import format_names
from hctrace.formatting.numbers import format_count
lazy from hctrace.practice.homework import make_worksheets
lazy from hctrace.readers.kinds import DataKindError
lazy from hctrace.readers.reading import READERS

KEYWORDS = """objects ties seed metric height_scale k decimals show_formula name_columns id_column
    header separator encoding sheet skip_lines"""


def add_commands(subparsers: argparse._SubParsersAction) -> None:
    """Register the `worksheet` subcommand."""
    parser = subparsers.add_parser(
        "worksheet",
        help="set a problem for each student in a class",
        usage="%(prog)s CLASS_LIST --linkage L --out DIR [options]",
        description="Write a worksheet, a blank answer sheet and a worked key for each student.",
    )
    parser.set_defaults(run=run_worksheet)
    add = parser.add_argument
    add("class_list", metavar="CLASS_LIST", help="one name per line, CSV or a workbook")
    methods = f"{', '.join(LINKAGES)} or diana"
    add("--linkage", required=True, action=flags.StoreOnce, metavar="L", help=methods)
    add("--out", required=True, metavar="DIR", type=Path, help="a new or empty directory")
    add("--height-scale", metavar="SCALE", choices=HEIGHT_SCALES, help="%(choices)s")
    add("-k", "--k", type=int, help="stop at K clusters")
    add("--decimals", type=int, metavar="N", help="places to ask for (default: 2, more if small)")
    add("--no-formula", dest="show_formula", action="store_false", help="omit the update formula")
    add = parser.add_mutually_exclusive_group().add_argument
    for kind in READERS:
        add(
            f"--{kind}", dest="kind", action="store_const", const=kind, help=f"give students {kind}"
        )

    add = parser.add_argument_group("generated problems (distances by default)").add_argument
    add("--objects", type=int, metavar="N", help="from 4 to 10 (default: 6)")
    add("--ties", action="store_true", help="put a tie in every problem")
    add("--seed", type=int, metavar="S", help="to repeat a run (default: random)")

    group = parser.add_argument_group("your own problem (points by default)")
    add = group.add_argument
    add("--data", action=flags.StoreOnce, metavar="FILE", help="the same data for every student")
    add("--metric", metavar="NAME", help="euclidean (the default), jaccard...")
    flags.add_reader_options(group, "data-")

    add = parser.add_argument_group("reading CLASS_LIST (an error says which to use)").add_argument
    add("--name-columns", metavar="C", nargs="+", help="headings, or numbers from 1")
    add("--name-column", dest="name_columns", action="append", metavar="C", help="one of them")
    add("--id-column", metavar="C", help="a heading, or a number from 1")
    add("--header", action=argparse.BooleanOptionalAction, help="whether there is a header row")
    add("--separator", metavar="CHAR", help='such as ";" or tab')
    add("--encoding", metavar="NAME", help="such as cp1250 or shift_jis")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--skip-lines", metavar="N", nargs="*", type=int, help="from 1; no N keeps every line")


def run_worksheet(args: argparse.Namespace) -> int:
    """Write the homework, and print which students were found and what to hand out."""
    options = {key: value for key in KEYWORDS.split() if (value := getattr(args, key)) is not None}
    options |= {"data": _read_data(args), "points": args.kind == "points" and not args.data}
    homework = make_worksheets(args.class_list, args.linkage, args.out, **options)
    students = [assignment.student for assignment in homework.assignments]
    print(
        f"{homework.assignments[0].title}, for {format_count(len(students), 'student')}: "
        f"{format_names(students, 3)}.",
        *homework.notes,
        f'Hand out "{args.out / "students"}", or print "{args.out / "all-worksheets.html"}".',
        "Keep the keys and homework.json private. Grading needs homework.json.",
        sep="\n",
    )
    return 0


def _read_data(args: argparse.Namespace) -> Points | ProximityTable | None:
    """Read the file of `--data`, if there is one."""
    options = flags.get_reader_options(args, "data-")
    if args.data is None:
        if args.kind == "similarities" or options:
            raise InputError("--similarities and the --data-... options need --data FILE.")
        return None
    flags.validate_reader_options(args.kind or "points", options, "data-")
    try:
        return READERS[args.kind or "points"](args.data, **options)
    except InputError as error:
        suggestions = [{f"data_{key}": fix[key] for key in fix} for fix in error.suggestions]
        if isinstance(error, DataKindError):
            suggestions[:0] = [{kind: True} for kind in error.kinds]
        raise InputError(f"{args.data}: {error.message}", suggestions) from None
