"""The built slides, in a browser that is offline.

Its name keeps it out of the default run, which has no reveal.js:

pytest tests/instructors/check_lecture.py
"""

import re
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from tests.support.paths import ROOT
from tools.lecture.__main__ import LECTURE_PATH, typeset_math

CELLS = nbformat.read(LECTURE_PATH, as_version=4).cells
SLIDE_HEIGHT = 675


def list_sources(slide_type):
    return [cell.source for cell in CELLS if cell.metadata.slideshow.slide_type == slide_type]


def build_lecture(path):
    command = [sys.executable, "-m", "tools.lecture", "--out", path]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def slides_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("lecture") / "lecture.html"
    result = build_lecture(path)
    assert result.returncode == 0, result.stderr
    return path


@pytest.fixture
def slides(slides_path, browser_page):
    """The open slides. A script error or a request for any other resource fails the test."""
    urls = []
    errors = []
    browser_page.context.set_offline(True)
    browser_page.on("request", lambda request: urls.append(request.url))
    browser_page.on("pageerror", errors.append)
    browser_page.goto(slides_path.as_uri())
    browser_page.wait_for_function("Reveal.isReady()")
    yield browser_page
    assert {url for url in urls if not url.startswith(("data:", "blob:"))} == {slides_path.as_uri()}
    assert errors == []


def test_the_notes_give_each_slide_a_share_of_50_minutes():
    minutes = [int(re.match(r"\*(\d+) min\.\*", source)[1]) for source in list_sources("notes")]
    assert len(minutes) == len(list_sources("slide"))
    assert sum(minutes) == 50


def test_every_slide_fits_and_every_widget_responds(slides):
    assert slides.evaluate("Reveal.getTotalSlides()") == len(list_sources("slide"))
    widget_count = 0
    for index in range(len(list_sources("slide"))):
        slides.evaluate("index => Reveal.slide(index, 0, 99)", index)
        slide = slides.locator("section.present section.present")
        assert slide.evaluate("slide => slide.scrollHeight") <= SLIDE_HEIGHT, index
        assert "$" not in slide.inner_text()
        for frame in slide.locator("iframe").all():
            widget = frame.content_frame.locator(".hctrace-player")
            assert widget.evaluate("widget => widget.offsetHeight <= innerHeight")
            step = widget.get_attribute("data-step")
            widget.locator("button[name=next], button[name=more]").click()
            expect(widget).not_to_have_attribute("data-step", step)
            widget_count += 1
    assert widget_count == 5


def test_a_clicker_leaves_a_focused_player(slides):
    slides.evaluate("Reveal.slide(5)")
    slides.frame_locator("section.present iframe").locator("button[name=next]").click()
    slides.keyboard.press("PageDown")
    assert slides.evaluate("Reveal.getIndices().h") == 6


def test_the_speaker_view_shows_the_notes(slides):
    with slides.expect_popup() as popup:
        slides.keyboard.press("s")
    expect(popup.value.locator(".speaker-controls-notes")).to_contain_text("need a pencil")


def test_an_existing_file_is_not_replaced(tmp_path):
    path = tmp_path / "mine.html"
    path.write_text("mine")
    assert "exists" in build_lecture(path).stderr
    assert path.read_text() == "mine"


def test_a_dollar_sign_in_code_stays_text():
    markup = typeset_math("<code>$a $b</code> $x &lt; 1$")
    assert markup.startswith("<code>$a $b</code> <math")
