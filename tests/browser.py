"""A page, as headless Chromium shows it."""

import re
import shutil
import subprocess

import pytest

# Added to a copy of the page, in place of the policy that forbids scripts.
PROBE = """<script>onload = () => document.body.textContent = [
  [...document.images].filter(x => !x.naturalWidth).length + " broken",
  performance.getEntriesByType("resource").length + " fetched",
  document.documentElement.scrollWidth <= innerWidth ? "fits" : "overflows",
  document.title, document.body.textContent].join("|")</script>"""


def in_chromium(page):
    browser = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    copy = page.with_name("probe.html")
    text = re.sub(
        '<meta http-equiv="Content-Security-Policy"[^>]*>', PROBE, page.read_text("utf-8")
    )
    copy.write_text(text, "utf-8")
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    command = [browser, *options, f"--user-data-dir={page.parent / 'profile'}", "--dump-dom"]
    dom = subprocess.run([*command, copy.as_uri()], capture_output=True, check=True, timeout=120)
    return dom.stdout.decode().partition("<body>")[2].split("|", 4)
