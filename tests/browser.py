"""A page, as headless Chromium shows it."""

import re
import shutil
import subprocess
from typing import NamedTuple

import pytest

CHROMIUM = shutil.which("chromium")
# For a test that is about the browser alone, so that nothing else goes unchecked without one.
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

OPTIONS = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
POLICY = '<meta http-equiv="Content-Security-Policy"[^>]*>'
# Added to a copy of the page, in place of the policy that forbids scripts.
PROBE = """<script>onload = () => document.body.textContent = [
  [...document.images].filter(x => !x.naturalWidth).length + " broken",
  performance.getEntriesByType("resource").length + " fetched",
  document.documentElement.scrollWidth <= innerWidth ? "fits" : "overflows",
  document.title, document.body.textContent].join("|")</script>"""
SOUND = ["0 broken", "0 fetched", "fits"]


class Shown(NamedTuple):
    checks: list[str]
    """`SOUND`, if every picture shows, nothing is fetched and the page fits the window."""
    title: str
    text: str


def in_chromium(page):
    copy = page.with_name("probe.html")
    copy.write_text(re.sub(POLICY, PROBE, page.read_text("utf-8")), "utf-8")
    profile = f"--user-data-dir={page.parent / 'profile'}"
    command = [CHROMIUM, *OPTIONS, profile, "--dump-dom", copy.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    *checks, title, text = dom.partition("<body>")[2].split("|", 4)
    return Shown(checks, title, text)
