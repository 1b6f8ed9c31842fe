"""Parses the command line, dispatches the subcommand and maps exceptions to exit codes."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from hctrace.cli import course, grade, trace, worksheet
from hctrace.cli.options import format_flags
from hctrace.errors import InputError
from hctrace.version import __version__


class Parser(argparse.ArgumentParser):
    """Reports a usage error in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def create_parser() -> Parser:
    """Return the parser. Each subcommand sets `run` to the function that implements it."""
    parser = Parser(prog="hctrace", description="Hierarchical clustering that shows every step.")
    parser.add_argument("--version", action="version", version=f"hctrace {__version__}")
    parser.set_defaults(run=None, accepts_unknown_options=False)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (course, trace, worksheet, grade):
        module.add_commands(subparsers)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command in `arguments`, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output on Windows defaults to a code page that cannot encode √.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = create_parser()
    args, unknown_options = parser.parse_known_args(arguments)
    args.unknown_options = unknown_options
    if unknown_options and not args.accepts_unknown_options:
        parser.error(f"unrecognized arguments: {' '.join(unknown_options)}")
    if args.run is None:
        parser.print_help()
        return 0
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _report_warning
            exit_code = int(args.run(args))
        sys.stdout.flush()
    except InputError as error:
        flags = ", or ".join(map(format_flags, error.suggestions))
        return _report_error(f"{error.message} Add {flags}" if flags else error.message)
    except MemoryError:
        return _report_error("There is not enough memory. Use fewer objects, such as a sample.")
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # Redirect stdout so that the flush at exit does not raise again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return exit_code


def _report_warning(message: Warning | str, *_: object, **__: object) -> None:
    """Print a warning on one line, without the source code that raised it."""
    _report_error(str(message))


def _report_error(message: str) -> int:
    """Print `message` on one line of standard error, and return the exit code."""
    print("hctrace:", *message.splitlines(), file=sys.stderr)
    return 1
