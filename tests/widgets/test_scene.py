"""What Python sends has the fields that static/scene.d.ts declares, and no others."""

import re

import pytest

import hctrace
from hctrace.widgets import compare, explore_cuts
from hctrace.widgets.frontend import STATIC_DIRECTORY

DECLARATIONS = (STATIC_DIRECTORY / "scene.d.ts").read_text("utf-8")
VALUES = [0, 2, 5, 9, 20]


def assert_fields(value, interface):
    body = re.search(
        rf"^export interface {interface} {{$(.+?)^}}", DECLARATIONS, re.MULTILINE | re.DOTALL
    )[1]
    fields = dict(re.findall(r"^  (\w+)(\??):", body, re.MULTILINE))
    assert {name for name, mark in fields.items() if not mark} <= value.keys() <= fields.keys()


@pytest.mark.parametrize(
    "create_widget",
    [
        hctrace.play,
        explore_cuts,
        lambda trace: hctrace.play(hctrace.divide(trace.data)),
        lambda trace: compare(trace, hctrace.agglomerate(VALUES, "complete")),
    ],
)
def test_a_scene_matches_its_declaration(create_widget):
    widget = create_widget(hctrace.agglomerate(VALUES, "single"))
    scene = widget.build_offline_scene()
    assert_fields(scene, "Scene")
    for picture in scene["pictures"]:
        assert_fields(picture, "Picture")
    cells = list(scene.get("cells", {}).values())
    for detail in scene["details"].values():
        assert_fields(detail, "Detail")
        cells += detail.get("cells", {}).values()
    for cell in cells:
        assert_fields(cell, "Cell")
        for geometry in filter(None, cell.get("geometry", [])):
            assert_fields(geometry, "Geometry")
    if "savedTable" in scene:
        assert_fields(scene["savedTable"], "SavedTable")
