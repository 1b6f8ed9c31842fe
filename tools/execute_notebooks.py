"""Execute the lessons and save their outputs in place. An unchanged notebook is not rewritten.

python tools/execute_notebooks.py              every lesson
python tools/execute_notebooks.py 02 ward      lessons whose file name contains one of these
python tools/execute_notebooks.py FILE.ipynb   any notebook
"""

import argparse
import hashlib
import os
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from traitlets.config import Config

LESSON_DIRECTORY = Path(__file__).resolve().parents[1] / "notebooks"
LESSON_PATHS = sorted(LESSON_DIRECTORY.glob("[0-9][0-9]-*.ipynb"))
NOTEBOOK_METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
CONTROL_PLACEHOLDER = "*Run the cell to get its controls.*"
CELL_TIMEOUT_SECONDS = 300
MEMORY_POLL_SECONDS = 0.05


def execute_notebook(notebook: NotebookNode) -> None:
    """Execute `notebook` in place, in a new kernel and a temporary working directory."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as working_directory:
        client = NotebookClient(
            notebook,
            kernel_name="python3",
            timeout=CELL_TIMEOUT_SECONDS,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            config=Config(KernelManager={"transport_encryption": "auto"}),
        )
        client.execute(cwd=working_directory, env=os.environ | {"TQDM_DISABLE": "1"})


def get_outputs(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the outputs of all cells, in order."""
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def find_errors(notebook: NotebookNode) -> list[str]:
    """List exceptions, stderr output, and trailing semicolons, which nbval does not honor."""
    errors = [
        f"nbval ignores a trailing semicolon; end with plt.show() or an assignment:\n{cell.source}"
        for cell in notebook.cells
        if cell.cell_type == "code" and cell.source.rstrip().endswith(";")
    ]
    for output in get_outputs(notebook):
        if output.output_type == "error":
            errors.append(f"{output.ename}: {output.evalue}")
        elif output.get("name") == "stderr":
            errors.append(output.text)
    return errors


def normalize_notebook(notebook: NotebookNode) -> None:
    """Derive cell ids from the sources, and keep only what is valid without the kernel."""
    notebook.metadata = nbformat.from_dict(NOTEBOOK_METADATA)
    notebook.nbformat_minor = 5
    source_counts: Counter[str] = Counter()
    for cell in notebook.cells:
        source_counts[cell.source] += 1
        digest = hashlib.sha256(f"{source_counts[cell.source]} {cell.source}".encode())
        cell.id = digest.hexdigest()[:8]
        for key in ("execution", "collapsed", "scrolled", "trusted"):
            cell.metadata.pop(key, None)
        if "check" in cell.metadata.get("tags", ()):  # nbconvert ignores `source_hidden`
            cell.metadata["transient"] = {"remove_source": True}
    for output in get_outputs(notebook):
        data = output.get("data", {})
        view = data.pop(WIDGET_VIEW_MIME_TYPE, None)  # refers to a model in the exited kernel
        if view and data.get("text/plain"):  # a plain ipywidgets control, which has no snapshot
            data["text/markdown"] = CONTROL_PLACEHOLDER


def execute_and_measure_memory(notebook: NotebookNode) -> int:
    """Execute `notebook` and return the kernel's peak sampled resident memory, in bytes."""
    samples = [0]
    finished = threading.Event()

    def sample_memory() -> None:
        while not finished.wait(MEMORY_POLL_SECONDS):
            with suppress(psutil.Error):
                processes = psutil.Process().children(recursive=True)
                samples.append(sum(process.memory_info().rss for process in processes))

    threading.Thread(target=sample_memory).start()
    try:
        execute_notebook(notebook)
    finally:
        finished.set()
    return max(samples)


def update_notebook(path: Path) -> bool:
    """Execute the notebook at `path`, save it unless it has errors, and return whether it ran."""
    notebook = nbformat.read(path, as_version=4)
    start_time = time.perf_counter()
    try:
        peak_bytes = execute_and_measure_memory(notebook)
        errors = find_errors(notebook)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        errors = [str(error)]
    if errors:
        print(f"{path.name} failed and was not saved:", *errors, sep="\n", file=sys.stderr)
        return False
    seconds = time.perf_counter() - start_time
    normalize_notebook(notebook)
    content = (nbformat.writes(notebook) + "\n").encode()
    is_changed = content != path.read_bytes()
    if is_changed:
        path.write_bytes(content)
    usage = f"{seconds:5.1f} s {peak_bytes / 1e6:5.0f} MB peak {len(content) / 1e3:5.0f} KB"
    print(f"{path.name:42} {usage}  {'saved' if is_changed else 'unchanged'}", flush=True)
    return True


def main() -> int:
    """Update the notebooks named on the command line, and return 1 if any failed."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", default=[""])
    paths: list[Path] = []
    for name in parser.parse_args().names:
        if Path(name).is_file():
            paths.append(Path(name))
        elif matches := [path for path in LESSON_PATHS if name in path.name]:
            paths += matches
        else:
            parser.error(f'no lesson has "{name}" in its file name')
    results = [update_notebook(path) for path in dict.fromkeys(paths)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
