"""`hctrace trace`: clusters a file and writes the worked steps."""

import argparse
import sys
from pathlib import Path
from typing import Any

from hctrace.algorithm.linkages import HEIGHT_SCALES, LINKAGE_SYNONYMS, LINKAGES, get_linkage
from hctrace.cli.options import (
    StoreOnce,
    add_reader_options,
    get_reader_options,
    validate_reader_options,
)
from hctrace.clustering import SPLIT_METHODS, agglomerate, divide
from hctrace.data.points import Points
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError
from hctrace.files import is_same_file, validate_output_file, write_file
from hctrace.formatting.blocks import Block, Heading, Paragraph
from hctrace.formatting.document import Document
from hctrace.formatting.html import wrap_html_page
from hctrace.readers.kinds import DataKindError
from hctrace.readers.reading import READERS, read_points
from hctrace.trace import Cut, Trace
from hctrace.validation import MAX_POINTS, validate_integer
from hctrace.views import documents, exports
from hctrace.views.saving import validate_text_suffix
from hctrace.views.summaries import build_cut_blocks
from hctrace.views.titles import get_method_name

DOCUMENT_FORMATS = {".txt": "text", ".md": "markdown", ".tex": "latex", ".html": "html"}
FORMATS = DOCUMENT_FORMATS | {".json": "json", ".nwk": "newick", ".csv": "csv"}
FORMS = {"working": "both", "definition": "definition", "shortcut": "shortcut", "tables": "none"}
MAX_DEFAULT_SOLUTION_SIZE = 20


def add_commands(subparsers: Any) -> None:
    """Add `trace` to the command line."""
    parser = subparsers.add_parser(
        "trace",
        help="cluster a file and print the worked steps",
        usage="%(prog)s FILE (--linkage L | --divide METHOD) [options]",
        description="Cluster the points, distances or similarities in FILE, and show every step.",
        epilog="example: hctrace trace trees.csv --linkage average --standardize -k 3",
    )
    parser.add_argument("file", metavar="FILE", help="text or a workbook; - for standard input")
    parser.set_defaults(run=run_trace, kind="points")
    add = parser.add_mutually_exclusive_group().add_argument
    for kind in READERS:
        add(f"--{kind}", dest="kind", action="store_const", const=kind, help=f"FILE holds {kind}")

    group = parser.add_argument_group("method")
    add = group.add_mutually_exclusive_group(required=True).add_argument
    add("--linkage", metavar="L", action=StoreOnce, help=", ".join([*LINKAGES, *LINKAGE_SYNONYMS]))
    add("--divide", action=StoreOnce, choices=SPLIT_METHODS, help="split top-down")
    add = group.add_argument
    add("--metric", metavar="NAME", help="euclidean (the default), manhattan, cosine...")
    add("-p", "--p", type=float, help="the exponent of --metric minkowski")
    add("--standardize", "--standardise", action="store_true", help="scale each column first")
    add("--height-scale", choices=HEIGHT_SCALES, help="half is for UPGMA trees, others for ward")
    add("--choose", nargs=3, action="append", metavar=("STEP", "A", "B"), help="take a tied pair")
    add("--max-points", metavar="N", type=int, default=MAX_POINTS, help="default: %(default)s")

    group = parser.add_argument_group("cut")
    add = group.add_mutually_exclusive_group().add_argument
    add("-k", "--k", type=int, help="cut into K clusters")
    add("--height", metavar="H", type=float, help="cut at this height")
    group.add_argument("--save-labels", metavar="CSV", help="save your rows with their clusters")

    add = parser.add_argument_group("output").add_argument
    add("--show", choices=[*FORMS, "list"], help="how much of each step to show")
    add("--step", metavar="N", type=int, help="show this step alone")
    add("--format", choices=FORMATS.values(), help="default: text")
    add("-o", "--output", metavar="OUT", help="write to this file; its suffix sets the format")
    add("--overwrite", action="store_true", help="allow existing files to be replaced")
    add_reader_options(parser.add_argument_group("reading FILE (an error says which to use)"))


def run_trace(args: argparse.Namespace) -> int:
    """Read, cluster and write."""
    args.format = args.format or FORMATS.get(Path(args.output or "").suffix.lower(), "text")
    _validate_options(args)
    trace = _cluster_data(_read_data(args), args)
    cut_options = _get_options(args, "k", "height")
    cut = trace.cut(**cut_options) if cut_options else None
    text = _format_output(trace, cut, args).rstrip("\n") + "\n"
    if cut and args.save_labels:
        path = cut.save(args.save_labels, overwrite=args.overwrite)
        print(f'Saved the clusters in "{path}".', file=sys.stderr)
    if args.output:
        content = text.encode("utf-8-sig" if args.format == "csv" else "utf-8")  # For Excel.
        path = write_file(args.output, content, overwrite=args.overwrite)
        print(f'Wrote "{path}".', file=sys.stderr)
    else:
        sys.stdout.writelines(text.splitlines(keepends=True))
    return 0


def _get_options(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Return those of the named options that were given."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def _validate_options(args: argparse.Namespace) -> None:
    """Before any long work, reject options that would have no effect and unwritable outputs."""
    if args.linkage is not None:
        if args.linkage.lower() in SPLIT_METHODS:
            raise InputError(f"That is a top-down method. Use --divide {args.linkage.lower()}.")
        get_linkage(args.linkage)
    validate_integer(args.max_points, 2, sys.maxsize, "--max-points")
    is_document = args.format in DOCUMENT_FORMATS.values()
    has_cut = bool(_get_options(args, "k", "height"))
    validate_reader_options(args.kind, get_reader_options(args))
    if args.kind != "points" and args.standardize:
        raise InputError("--standardize is for points only.")
    if args.divide and _get_options(args, "height_scale", "choose"):
        raise InputError("--height-scale and --choose are for --linkage, not --divide.")
    if not all(step.isdecimal() for step, *_ in args.choose or ()):
        raise InputError("The STEP of --choose must be an integer.")
    if args.save_labels and not has_cut:
        raise InputError("--save-labels needs a cut. Add -k or --height.")
    if has_cut and not is_document and not args.save_labels:
        raise InputError(f"The {args.format} format holds no cut. Save it with --save-labels.")
    if not is_document and _get_options(args, "show", "step"):
        raise InputError(f"--show and --step do not apply to the {args.format} format.")
    if args.output and args.save_labels and is_same_file(args.output, args.save_labels):
        raise InputError("--output and --save-labels must be different files.")
    for path in filter(None, (args.output, args.save_labels)):
        validate_text_suffix(Path(path))
        inputs = ["/dev/stdin" if args.file == "-" else args.file]
        validate_output_file(path, overwrite=args.overwrite, inputs=inputs)


def _read_data(args: argparse.Namespace) -> Points | ProximityTable:
    """Read FILE as the kind of data that the flags name."""
    source = sys.stdin.buffer if args.file == "-" else args.file
    options = get_reader_options(args)
    try:
        if args.kind != "points":
            return READERS[args.kind](source, max_points=args.max_points, **options)
        points = read_points(source, **options)
    except DataKindError as error:
        if args.kind == "points":
            suggestions = [{kind: True} for kind in error.kinds]
            raise InputError(error.message, [*suggestions, *error.suggestions]) from None
        advice = f"Replace --{args.kind} with --{error.kinds[0]}."
        alternative = f" If it does hold {args.kind}:" if error.suggestions else ""
        raise InputError(f"{error.message} {advice}{alternative}", error.suggestions) from None
    return points.standardized() if args.standardize else points


def _cluster_data(data: Points | ProximityTable, args: argparse.Namespace) -> Trace:
    """Run the method that the flags name."""
    options = _get_options(args, "metric", "p", "height_scale", "max_points")
    if args.divide:
        return divide(data, args.divide, **options)
    choices = {int(step): pair for step, *pair in args.choose or ()}
    return agglomerate(data, args.linkage, choices=choices, **options)


def _format_output(trace: Trace, cut: Cut | None, args: argparse.Namespace) -> str:
    """Return the trace and the cut in `args.format`."""
    if args.format not in DOCUMENT_FORMATS.values():
        sys.stderr.writelines(f"{note}\n" for note in trace.data.notes)  # These formats omit notes.
        if args.format == "csv":
            return exports.format_steps_csv(trace)
        return trace.to_json() if args.format == "json" else trace.to_newick()
    if args.format == "html" and args.show in FORMS and args.step is None:
        documents.validate_html_solution_size(trace.tree.n)
    blocks = _build_step_blocks(trace, args.show, args.step)
    if cut:
        blocks += [Heading("The cut"), *build_cut_blocks(cut, whole=True)]
    if args.format == "html":
        return wrap_html_page(Document(blocks).to_html(), get_method_name(trace))
    return str(getattr(Document(blocks), f"to_{args.format}")())


def _build_step_blocks(trace: Trace, show: str | None, step_number: int | None) -> list[Block]:
    """Return one worked step, the worked solution or, for a large trace, a list of the steps."""
    size = trace.tree.n
    form = FORMS.get(show or "working")
    if step_number is not None:
        step = trace.step(validate_integer(step_number, 1, size - 1, "--step"))
        worked_step = documents.build_worked_step(step, form or "none")
        return [*documents.build_introduction(trace), *worked_step]
    if form and size <= (documents.MAX_SOLUTION_SIZE if show else MAX_DEFAULT_SOLUTION_SIZE):
        return list(trace.solution(form).blocks)
    blocks = [*documents.build_introduction(trace), *documents.build_step_list(trace, whole=True)]
    if form:
        hint = f"With {size:,} objects the steps are only listed. --step N works one"
        if size <= documents.MAX_SOLUTION_SIZE:
            hint += "; --show working works them all"
        blocks.append(Paragraph(f"{hint}."))
    return blocks
