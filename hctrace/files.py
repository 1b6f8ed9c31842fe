"""Atomic writes of files and directories. Nothing is overwritten unless the caller asks."""

import os
import shutil
import signal
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hctrace.errors import InputError

type FilePath = str | os.PathLike[str]

STAGING_PREFIX = ".hctrace-"


def expand_path(path: FilePath) -> Path:
    """Expand a leading `~`. Unlike `Path.expanduser`, accept names such as `~$book.xlsx`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_same_file(first: FilePath, second: FilePath) -> bool:
    """Return whether two paths name one file, after expanding `~` and following links."""
    first, second = expand_path(first).resolve(), expand_path(second).resolve()
    return first.samefile(second) if first.exists() and second.exists() else first == second


def validate_output_file(
    path: FilePath, *, overwrite: bool = False, inputs: Iterable[FilePath] = ()
) -> Path:
    """Return the expanded `path` if it can be written and is none of the `inputs`."""
    path = expand_path(path)
    if any(is_same_file(path, input_path) for input_path in inputs):
        raise InputError(f'"{path}" is also an input. Input and output must be different files.')
    if not path.parent.is_dir():
        raise InputError(f'Cannot write "{path}": its directory does not exist.')
    if path.exists() and not path.is_file():
        raise InputError(f'Cannot write "{path}": it is not a regular file.')
    if os.path.lexists(path) and not overwrite:
        raise InputError(f'"{path}" already exists.', [{"overwrite": True}])
    return path


def validate_output_directory(path: FilePath) -> Path:
    """Return the expanded `path` if it does not exist, or holds only staging directories."""
    path = expand_path(path)
    entries = (entry for entry in path.glob("*") if not entry.name.startswith(STAGING_PREFIX))
    if os.path.lexists(path) and (not path.is_dir() or any(entries)):
        raise InputError(f'"{path}" is in use. Name a new or empty directory.')
    return path


def write_file(path: FilePath, content: str | bytes, *, overwrite: bool = False) -> Path:
    """Write all of `content` (text as UTF-8) or nothing, and return the expanded `path`."""
    path = validate_output_file(path, overwrite=overwrite)
    target = path.resolve()
    with _stage_output(path, target.parent) as staging_directory:
        staged_file = staging_directory / "output"
        staged_file.write_bytes(content.encode() if isinstance(content, str) else content)
        if overwrite and target.exists():
            shutil.copymode(target, staged_file)
        else:
            target.touch(exist_ok=False)  # Fails if another process has created it meanwhile.
        staged_file.replace(target)
    return path


def write_directory(path: FilePath, files: Iterable[tuple[str, str | bytes]]) -> Path:
    """Write every (relative path, content) into a new or empty directory, or write nothing."""
    path = validate_output_directory(path)
    target = path.resolve()
    ancestor = next(filter(os.path.exists, (target, *target.parents)))
    with _stage_output(path, ancestor) as staging_directory:
        for name, content in files:
            staged_file = staging_directory / target.relative_to(ancestor) / name
            staged_file.parent.mkdir(parents=True, exist_ok=True)
            with staged_file.open("xb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
        validate_output_directory(path)  # Another process may have written it meanwhile.
        # An existing directory is kept, since it may be a shell's working directory.
        with ExitStack() as rollback:
            for entry in list(staging_directory.iterdir()):
                rollback.callback(entry.rename(ancestor / entry.name).rename, entry)
            rollback.pop_all()
    return path


@contextmanager
def _stage_output(path: Path, parent: Path) -> Iterator[Path]:
    """Yield a temporary directory in `parent`, and report an OSError as a failure to write `path`.

    The directory is removed on exit and on a termination signal. SIGKILL leaves it behind, so a
    successful write also removes the directories of earlier writes to `path`.
    """
    prefix = f"{STAGING_PREFIX}{zlib.crc32(bytes(path.resolve())):08x}-"
    with ExitStack() as stack:
        for number in (s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP", "SIGQUIT")):
            if signal.getsignal(number) == signal.SIG_DFL:
                with suppress(ValueError):  # Only the main thread can set a handler.
                    signal.signal(number, lambda received, _: sys.exit(128 + received))
                    stack.callback(signal.signal, number, signal.SIG_DFL)
        try:
            yield Path(stack.enter_context(TemporaryDirectory(prefix=prefix, dir=parent)))
        except OSError as error:
            raise InputError(f'Cannot write "{path}": {error.strerror}.') from None
    for stale_directory in parent.glob(f"{prefix}*"):
        shutil.rmtree(stale_directory, ignore_errors=True)
