"""Make nbval ignore style sheets, and image data, which varies with the platform and its fonts."""

from pathlib import Path


def pytest_configure(config):
    config.option.nbval_sanitize_with = str(Path(__file__).with_name("nbval_sanitize.cfg"))


def pytest_collectstart(collector):
    # The placeholder that tools/execute_notebooks.py saves for a control is not kernel output.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/markdown",)
