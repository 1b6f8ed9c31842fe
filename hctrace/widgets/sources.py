"""The own-data widget's input, and the Python code that reads it again."""

import ast
import inspect
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

from hctrace.data.points import Points
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError, format_arguments
from hctrace.readers.reading import READERS, list_columns

FILE_OPTIONS = ("header", "separator", "decimal", "encoding", "sheet")


@dataclass(frozen=True)
class DataSource:
    """A path, an upload's bytes or data from Python, with a key of READERS and its arguments."""

    name: str
    content: str | bytes | Points | ProximityTable
    kind: str = "points"
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def is_file(self) -> bool:
        """Whether `content` needs a reader."""
        return isinstance(self.content, str | bytes)

    @property
    def path(self) -> str:
        """The path that `format_code` reads, which for an upload is its name."""
        return self.content if isinstance(self.content, str) else self.name

    def add_options(self, /, **options: Any) -> Self:
        """Return a copy with these arguments of its reader."""
        parameters = list(inspect.signature(READERS[self.kind]).parameters)[1:]
        if unknown := options.keys() - parameters:
            raise InputError(f"Unknown option {min(unknown)}. Options: {', '.join(parameters)}.")
        return replace(self, options=self.options | options)

    def change_kind(self, kind: str) -> Self:
        """Return a copy for the reader of `kind`, without the options that choose cells."""
        options = {name: value for name, value in self.options.items() if name in FILE_OPTIONS}
        return replace(self, kind=kind, options=options)

    def parse_options(self, text: str) -> Self:
        """Return a copy whose options are the Python keyword arguments in `text`."""
        try:
            call: Any = ast.parse(f"call(*(), {text})", mode="eval").body
            (_,) = call.args  # ValueError for a positional argument
            options = {str(item.arg): ast.literal_eval(item.value) for item in call.keywords}
        except SyntaxError, ValueError, AttributeError, TypeError:
            message = f'Options must look like sheet="A", header=False, got {text}'
            raise InputError(message) from None
        return replace(self, options={}).add_options(**options)

    def read_data(self) -> Points | ProximityTable:
        """Read the data. A path is read on every call, as the file may have been corrected."""
        if isinstance(self.content, str | bytes):
            return READERS[self.kind](self.content, **self.options)
        if isinstance(self.content, Points) and self.options:
            return self.content.select(self.options["columns"])
        return self.content

    def list_columns(self) -> dict[str, bool]:
        """Map each column name to whether it is numeric, even if `read_data` rejects a cell."""
        if isinstance(self.content, str | bytes) and self.kind == "points":
            with suppress(InputError):
                return list_columns(self.content, **self.options)
        return dict.fromkeys(self.content.columns if isinstance(self.content, Points) else (), True)

    def format_code(self) -> str:
        """Return Python code that assigns the result of `read_data` to `data`."""
        if not self.is_file:
            select = f".select({self.options['columns']!r})" if self.options else ""
            return f"data = source{select}  # source: your {type(self.content).__name__}"
        is_upload = isinstance(self.content, bytes)
        arguments = [repr(self.path), format_arguments(self.options)]
        code = f"data = hctrace.read_{self.kind}({', '.join(filter(None, arguments))})"
        return f"# First put the file in the notebook's directory.\n{code}" if is_upload else code
