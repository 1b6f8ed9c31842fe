"""The flags of the file readers, and the translation of keyword arguments into flags."""

import argparse
import shlex
from collections.abc import Mapping
from typing import Any

from hctrace.errors import InputError

COMMON_OPTIONS = ("labels", "header", "separator", "decimal", "encoding", "sheet", "skip_lines")
POINT_OPTIONS = ("columns", "missing", "summary_rows")
TABLE_OPTIONS = ("asymmetry", "diagonal", "value_column")
CHARACTER_NAMES: dict[object, str] = {"\t": "tab", " ": "space"}


class StoreOnce(argparse.Action):
    """Stores a value, and rejects a second occurrence of the option."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, value: Any, *_: Any
    ) -> None:
        if getattr(namespace, self.dest) is not None:
            raise argparse.ArgumentError(self, "may be given only once")
        setattr(namespace, self.dest, value)


def add_reader_options(group: argparse._ActionsContainer, prefix: str = "") -> None:
    """Add a flag for each argument of the readers. `prefix` is, for example, "data-"."""

    def add_option(name: str, **settings: Any) -> None:
        group.add_argument(f"--{prefix}{name}", **settings)

    add_option("labels", metavar="NAME", help="the column that names the rows")
    labels_key = f"{prefix}labels".replace("-", "_")
    group.add_argument(
        f"--no-{prefix}labels", dest=labels_key, action="store_const", const=False, help="none does"
    )
    add_option("columns", metavar="NAME", nargs="+", help="use only these columns")
    add_option("missing", metavar="HOW", help="for empty cells: refuse, drop, mean or median")
    add_option("summary-rows", metavar="HOW", help="for totals and means: refuse, drop or keep")
    add_option("asymmetry", metavar="HOW", help="if two directions differ: refuse or mean")
    add_option("diagonal", metavar="HOW", help="a table's diagonal: ignore, or absent")
    add_option("value-column", metavar="NAME", help="the entries in a list of pairs")
    add_option("header", action=argparse.BooleanOptionalAction, help="whether row 1 holds names")
    add_option("separator", metavar="CHAR", help='such as ";", tab or space')
    add_option("decimal", metavar="CHAR", help='"." or ","')
    add_option("encoding", metavar="NAME", help="such as cp1250 or shift_jis")
    add_option("sheet", metavar="NAME", help="the sheet of a workbook")
    add_option("skip-lines", metavar="N", nargs="*", type=int, help="from 1; no N keeps every line")


def get_reader_options(args: argparse.Namespace, prefix: str = "") -> dict[str, Any]:
    """Return the keyword arguments for the flags of `add_reader_options` that were given."""
    key_prefix = prefix.replace("-", "_")
    names = COMMON_OPTIONS + POINT_OPTIONS + TABLE_OPTIONS
    values = {name: getattr(args, key_prefix + name) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def validate_reader_options(kind: str, options: Mapping[str, object], prefix: str = "") -> None:
    """Reject `options` that the reader of `kind` does not take."""
    for name in TABLE_OPTIONS if kind == "points" else POINT_OPTIONS:
        if name in options:
            audience = "tables" if kind == "points" else "points"
            raise InputError(f"--{prefix}{name.replace('_', '-')} is for {audience} only.")


def format_flags(arguments: Mapping[str, object]) -> str:
    """Format keyword arguments as they are typed in a shell.

    >>> format_flags({"header": False, "columns": ["a b", "c"], "skip_lines": []})
    "--no-header --columns 'a b' c --skip-lines"
    """
    words = []
    for name, value in arguments.items():
        words.append(("--no-" if value is False else "--") + name.replace("_", "-"))
        if isinstance(value, list | tuple):
            words.extend(map(str, value))
        elif not isinstance(value, bool):
            words.append(CHARACTER_NAMES.get(value, str(value)))
    return shlex.join(words)
