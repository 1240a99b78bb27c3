"""Pages, as headless Chromium shows them."""

import shutil
from contextlib import closing, contextmanager
from typing import NamedTuple

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
# For a test that is about the browser alone, so that nothing else goes unchecked without one.
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

LAPTOP = {"width": 1366, "height": 768}
CHECKS = """[
  [...document.images].filter(x => !x.naturalWidth).length + " broken",
  performance.getEntriesByType("resource").length + " fetched",
  document.documentElement.scrollWidth <= innerWidth ? "fits" : "overflows"]"""
SOUND = ["0 broken", "0 fetched", "fits"]


class Shown(NamedTuple):
    checks: list[str]
    """`SOUND`, if every picture shows, nothing is fetched and the page fits the window."""
    title: str
    text: str


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        with closing(browser):
            yield browser


def in_chromium(file):
    """A report, in a small window. Its own policy is lifted, so that any fetch would be seen."""
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 800, "height": 600}, bypass_csp=True)
        page.goto(file.as_uri())
        return Shown(page.evaluate(CHECKS), page.title(), page.text_content("body"))
