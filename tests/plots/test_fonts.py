"""Labels in scripts that matplotlib's default font lacks."""

import shutil
import subprocess

import pytest

from hctrace import Points, agglomerate, plots
from hctrace.plots.steps import render_steps
from tests.conftest import require_program

LABELS = ["東京", "서울", "おおさか", "北京"]
TRACE = agglomerate(Points([(0, 1), (1, 5), (4, 2), (9, 9)], LABELS, ["経度", "위도"]), "single")


# matplotlib warns of each glyph that it draws as a box.
pytestmark = pytest.mark.filterwarnings("error:Glyph")


@pytest.fixture(autouse=True)
def require_font():
    fonts = shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=ja:lang=ko"])
    require_program(fonts, "An East Asian font")


@pytest.mark.parametrize(
    "create_plot",
    [
        lambda: plots.dendrogram(TRACE, color_by=list("甲甲乙乙")),
        lambda: plots.points(TRACE, color_by=list("甲甲乙乙")),
        lambda: plots.heatmap(TRACE),
        lambda: plots.tanglegram(TRACE, TRACE),
        lambda: plots.silhouette_samples(TRACE.cut(k=2)),
    ],
)
def test_east_asian_labels_use_an_installed_font(create_plot):
    create_plot().figure.canvas.draw()


def test_east_asian_labels_in_slides_use_an_installed_font():
    assert render_steps(TRACE, "pdf").startswith(b"%PDF")
