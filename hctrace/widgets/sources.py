"""The own-data widget's input, and the Python code that reads it again."""

import ast
import inspect
from dataclasses import dataclass, field, replace
from typing import Any, Self

from hctrace.data.points import Points
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError, format_arguments
from hctrace.readers.features import Dataset
from hctrace.readers.reading import READERS, open_points

FILE_OPTIONS = ("header", "separator", "decimal", "encoding", "sheet")

type Content = Dataset | Points | ProximityTable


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

    def open_content(self) -> Content:
        """Parse the file, if any. A path is read on every call, as it may have been corrected."""
        if not isinstance(self.content, str | bytes):
            return self.content
        reader = open_points if self.kind == "points" else READERS[self.kind]
        return reader(self.content, **self.options)

    def select_data(self, content: Content) -> Points | ProximityTable:
        """Return the chosen columns of `content`, the result of `open_content`."""
        columns = self.options.get("columns")
        if isinstance(content, Dataset):
            return replace(content, columns=columns).select_points()
        return content.select(columns) if columns and isinstance(content, Points) else content

    def format_code(self) -> str:
        """Return Python code that assigns the selected data to `data`."""
        if not self.is_file:
            select = f".select({self.options['columns']!r})" if self.options else ""
            return f"data = source{select}  # source: your {type(self.content).__name__}"
        is_upload = isinstance(self.content, bytes)
        arguments = [repr(self.path), format_arguments(self.options)]
        code = f"data = hctrace.read_{self.kind}({', '.join(filter(None, arguments))})"
        return f"# First put the file in the notebook's directory.\n{code}" if is_upload else code


def list_columns(content: Content) -> dict[str, bool]:
    """Map each column name to whether it is numeric. A table has no columns."""
    if isinstance(content, Dataset):
        return content.list_columns()
    return dict.fromkeys(content.columns if isinstance(content, Points) else (), True)
