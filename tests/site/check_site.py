"""Checks of a built web site. Its name keeps it out of the default run, which builds no site.

HCTRACE_SITE_DIRECTORY=build/site pytest tests/site/check_site.py
"""

import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tools.execute_notebooks import LESSON_PATHS

SITE = Path(os.environ["HCTRACE_SITE_DIRECTORY"]).resolve()
PAGES = [path for path in SITE.rglob("*.html") if "_static" not in path.parts]
LESSONS = [SITE / "notebooks" / f"{path.stem}.html" for path in LESSON_PATHS]
PHONE = {"width": 390, "height": 800}
KERNEL_INSTRUCTION = re.compile(
    r"shift\+enter|\b(?:re)?run (?:the|this|every|that) cell", re.IGNORECASE
)


@cache
def parse_page(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def test_every_internal_link_and_anchor_exists_and_nothing_loads_from_another_host():
    broken = []
    for path in PAGES:
        for element in parse_page(path).select("a[href], link[href], [src]"):
            url = urlsplit(element.get("href") or element.get("src", ""))
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            if url.scheme:
                is_valid = element.name == "a" or url.scheme == "data"
            else:
                is_valid = target.exists() and (
                    not url.fragment or parse_page(target).find(id=url.fragment) is not None
                )
            if not is_valid:
                broken.append((path.name, url.geturl()))
    assert len(PAGES) > len(LESSONS) > 0
    assert broken == []


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_folds_its_answers_and_has_no_check_or_instruction_for_a_kernel(path):
    article = parse_page(path).select_one("article")
    assert article.select("details")
    assert not article.select("details[open]")
    assert not article.select(".tag_check")
    assert KERNEL_INSTRUCTION.findall(" ".join(article.text.split())) == []
    assert [
        image["src"][:40] for image in article.select("img") if len(image.get("alt", "")) < 20
    ] == []


def test_every_lesson_fits_a_phone_and_every_widget_fits_its_frame(browser_page):
    errors = []
    browser_page.on("pageerror", errors.append)
    for path in [SITE / "index.html", *LESSONS]:
        browser_page.goto(path.as_uri())
        for frame in browser_page.locator("iframe").all():
            frame.content_frame.locator(".hctrace-player").wait_for(state="attached")
        for width in (1280, PHONE["width"]):
            browser_page.set_viewport_size({"width": width, "height": 800})
            assert browser_page.evaluate("document.documentElement.scrollWidth") <= width, path.name
            overflows = browser_page.locator("iframe").evaluate_all(
                """frames => frames.map(frame => frame.contentDocument
                    .querySelector(".hctrace-player").offsetHeight - frame.offsetHeight)"""
            )
            assert max(map(abs, overflows), default=0) <= 1, (path.name, width)
    assert errors == []


@pytest.mark.parametrize("width", [340, 390, 600, 1280])
def test_a_frame_has_its_final_height_before_any_script_runs(chromium, width):
    heights = []
    for has_scripts in (False, True):
        viewport = {"width": width, "height": 800}
        page = chromium.new_page(viewport=viewport, java_script_enabled=has_scripts)
        page.goto(LESSONS[0].as_uri())
        heights.append([frame.bounding_box()["height"] for frame in page.locator("iframe").all()])
    assert heights[0] == heights[1] != []


@pytest.mark.parametrize("path", [SITE / "index.html", LESSONS[0]], ids=lambda path: path.stem)
def test_a_player_steps_without_a_kernel_and_follows_the_theme_switch(path, browser_page):
    browser_page.goto(path.as_uri())
    player = browser_page.frame_locator("iframe").first.locator(".hctrace-player")
    expect(player).to_have_attribute("data-step", "0")
    player.locator("button[name=next]").click()
    expect(player).to_have_attribute("data-step", "1")
    expect(player).to_have_css("color", "rgb(0, 0, 0)")
    browser_page.locator(".theme-switch-button:visible").click()
    browser_page.locator("button[data-mode=dark]:visible").click()
    expect(player).to_have_css("color", "rgb(255, 255, 255)")


def test_a_tab_shows_its_state(browser_page):
    path = next(path for path in LESSONS if parse_page(path).select(".states"))
    browser_page.goto(path.as_uri())
    states = browser_page.locator(".states").first
    first, second, *_ = states.locator(".state-panels > div").all()
    expect(second).to_have_css("opacity", "0")
    states.get_by_role("radio").nth(1).check()
    expect(first).to_have_css("opacity", "0")
    expect(second).to_have_css("opacity", "1")


def test_on_a_phone_a_figure_opens_larger_and_both_menus_work(browser_page):
    browser_page.set_viewport_size(PHONE)
    browser_page.goto(LESSONS[4].as_uri())
    browser_page.locator(".cell_output img").first.click()
    assert browser_page.locator("dialog[open] img").bounding_box()["width"] > PHONE["width"]
    browser_page.get_by_role("button", name="Close").click()
    browser_page.locator(".secondary-toggle").click()
    browser_page.locator("dialog[open]").get_by_role("link", name="Quiz").click()
    expect(browser_page.locator("dialog[open]")).to_have_count(0)
    expect(browser_page.locator("#quiz > h2")).to_be_in_viewport()
    browser_page.locator(".primary-toggle").click()
    browser_page.locator("dialog[open]").get_by_role("link", name="5. Ward").click()
    expect(browser_page).to_have_url(LESSONS[5].as_uri())


def test_the_downloaded_course_runs_its_first_lesson(tmp_path):
    link = parse_page(SITE / "index.html").select_one("a[download]")
    with ZipFile(SITE / link["href"]) as archive:
        archive.extractall(tmp_path)
    course = tmp_path / "hctrace-course"
    command = [sys.executable, "-m", "jupyter", "execute", f"notebooks/{LESSON_PATHS[0].name}"]
    subprocess.run(command, cwd=course, env=os.environ | {"PYTHONPATH": str(course)}, check=True)


def test_github_pages_keeps_the_static_directory():
    assert (SITE / ".nojekyll").is_file()


def test_mathematics_is_typeset():
    article = parse_page(SITE / "notebooks/05-ward.html").select_one("article")
    assert article.select("math mfrac")
    assert not [paragraph for paragraph in article.select("p") if "$" in paragraph.text]


def test_search_finds_a_lesson_and_a_function(browser_page):
    browser_page.goto((SITE / "search.html").as_uri() + "?q=agglomerate")
    expect(browser_page.locator("#search-results")).to_contain_text("hctrace.agglomerate")
    expect(browser_page.locator("#search-results")).to_contain_text("Five points by hand")
