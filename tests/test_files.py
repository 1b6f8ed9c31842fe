import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hctrace.errors import InputError
from hctrace.files import write_directory, write_file
from tests.support.paths import ROOT

FILES = [("top.txt", "é"), ("keys/one.pdf", b"%PDF")]
INTERRUPTED_SCRIPT = """
import signal, sys
from hctrace.files import write_directory

def generate_files():
    yield "keys/first.txt", "written"
    signal.raise_signal(int(sys.argv[2]))
    yield "second.txt", "never written"

# A background job inherits ignored signals.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)
write_directory(sys.argv[1], generate_files())
"""


def list_tree(directory):
    return sorted(path.relative_to(directory).as_posix() for path in directory.rglob("*"))


def test_file_is_replaced_only_on_request_and_keeps_its_mode(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    path = write_file("~/slides.pdf", b"old")
    path.chmod(0o600)
    with pytest.raises(InputError, match="already exists") as error:
        write_file(path, b"new")
    assert path.read_bytes() == b"old"
    write_file(path, b"new", **error.value.suggestions[0])
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)
    assert list_tree(tmp_path) == ["slides.pdf"]


@pytest.mark.parametrize("name", ["old.txt", "new.txt"])
def test_full_disk_changes_nothing(tmp_path, monkeypatch, name):
    def write_one_byte(path, content):
        path.write_text("n")
        raise OSError(28, "No space left on device")

    old_path = write_file(tmp_path / "old.txt", "old")
    monkeypatch.setattr(Path, "write_bytes", write_one_byte)
    with pytest.raises(InputError, match="No space"):
        write_file(tmp_path / name, "new", overwrite=True)
    assert (list_tree(tmp_path), old_path.read_text()) == (["old.txt"], "old")


@pytest.mark.parametrize("name", [".", "term/week"])
def test_directory_is_written_whole_and_only_once(tmp_path, name):
    directory = write_directory(tmp_path / name, FILES)
    assert list_tree(directory) == ["keys", "keys/one.pdf", "top.txt"]
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    with pytest.raises(InputError, match="in use"):
        write_directory(directory, FILES)


def interrupt_write(directory, signal_number):
    command = [sys.executable, "-c", INTERRUPTED_SCRIPT, directory, str(signal_number.value)]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    process = subprocess.run(command, env=environment, capture_output=True, check=False)
    assert process.returncode in (128 + signal_number, -signal_number)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot handle these signals")
@pytest.mark.parametrize(
    ("name", "signal_name"),
    [(".", "SIGTERM"), ("term/week", "SIGINT"), (".", "SIGHUP"), ("term/week", "SIGQUIT")],
)
def test_signal_leaves_no_partial_directory(tmp_path, name, signal_name):
    interrupt_write(tmp_path / name, signal.Signals[signal_name])
    assert list_tree(tmp_path) == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGKILL")
@pytest.mark.parametrize("name", [".", "week"])
def test_retry_after_sigkill_succeeds_and_removes_the_staging_directory(tmp_path, name):
    interrupt_write(tmp_path / name, signal.SIGKILL)
    assert len(list(tmp_path.glob(".hctrace-*"))) == 1
    directory = write_directory(tmp_path / name, FILES)
    assert list_tree(directory) == ["keys", "keys/one.pdf", "top.txt"]
    assert list(tmp_path.glob(".hctrace-*")) == []


@pytest.mark.parametrize("name", [".", "week"])
def test_the_slower_of_two_concurrent_writes_changes_nothing(tmp_path, name):
    def generate_files():
        yield "first.txt", "slower"
        write_directory(tmp_path / name, FILES)
        yield "top.txt", "slower"

    with pytest.raises(InputError, match="in use"):
        write_directory(tmp_path / name, generate_files())
    assert list_tree(tmp_path / name) == ["keys", "keys/one.pdf", "top.txt"]
    assert (tmp_path / name / "top.txt").read_text("utf-8") == "é"


def test_a_thread_can_write(tmp_path):
    with ThreadPoolExecutor() as executor:
        assert executor.submit(write_file, tmp_path / "a.txt", "a").result().read_text() == "a"
