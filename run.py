"""Install the course into .venv if necessary, and start it.

python run.py [Jupyter's arguments]        open lesson 0 in JupyterLab
python run.py test [pytest's arguments]    run the tests, and every lesson against its saved output
"""

import sys

if sys.version_info < (3, 15):
    sys.exit("The course needs Python 3.15 or newer, and this is " + sys.version.split()[0] + ".")

import os
import shutil
import signal
import subprocess
from pathlib import Path

root = Path(__file__).resolve().parent
os.chdir(root)
venv = root / ".venv"
scripts = venv / ("Scripts" if os.name == "nt" else "bin")
python = str(scripts / ("python.exe" if os.name == "nt" else "python"))
is_testing = sys.argv[1:2] == ["test"]

version_check = [python, "-c", "import sys; sys.exit(sys.version_info < (3, 15))"]
is_usable = shutil.which(python) and any(scripts.glob("pip*"))
if not is_usable or subprocess.call(version_check):
    # Only a directory that is a virtual environment is cleared.
    clear = ["--clear"] if (venv / "pyvenv.cfg").exists() else []
    if clear:
        print("Rebuilding .venv: it was made by an older Python, or is incomplete.", flush=True)
    if subprocess.call([sys.executable, "-m", "venv"] + clear + [venv]):
        sys.exit("Could not create .venv. Fix the error above, delete .venv and try again.")

targets = {"course": ["-r", "requirements.txt"], "test tools": ["--group", "test"]}
specifications = [Path(name).read_bytes() for name in ("pyproject.toml", "requirements.txt")]
fingerprint = bytes(root) + b"".join(specifications)
for name in targets if is_testing else ["course"]:
    # The stamp is written after pip succeeds, so an interrupted install is repeated.
    stamp = venv / ("installed " + name)
    if not stamp.exists() or stamp.read_bytes() != fingerprint:
        stamp.unlink(missing_ok=True)
        print("Installing the " + name + " into .venv. This can take a minute.", flush=True)
        # Most installed modules are never imported, and compiling them doubles the install time.
        if subprocess.call([python, "-m", "pip", "install", "--no-compile"] + targets[name]):
            sys.exit("The install did not finish. Fix the error above and try again.")
        stamp.write_bytes(fingerprint)

# Kernels, and the commands that they run, must come from .venv.
os.environ["PATH"] = str(scripts) + os.pathsep + os.environ.get("PATH", "")
os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # pip left the compiling to the first import
if is_testing:
    os.environ["TQDM_DISABLE"] = "1"  # nbval would count a progress bar as a changed output
    parallel = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
    command = [python, "-m", "pytest", "--nbval", "--nbval-current-env"] + parallel + sys.argv[2:]
else:
    lesson = "--LabApp.default_url=/lab/tree/notebooks/00-start-here.ipynb"
    # JupyterLab restores live widgets after a reload only in a trusted notebook.
    program = (
        "from hctrace.cli.course import trust_lessons; trust_lessons(); "
        "import runpy; runpy.run_module('jupyterlab', run_name='__main__', alter_sys=True)"
    )
    command = [python, "-c", program, lesson] + sys.argv[1:]

if os.name != "nt":
    os.execv(python, command)
# Windows cannot replace a process: wait for the child, and let it handle Ctrl-C.
signal.signal(signal.SIGINT, lambda *_: None)
sys.exit(subprocess.call(command))
