"""The one CSV writer. It keeps a spreadsheet from running text as a formula."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO
from unicodedata import normalize

import pandas as pd

from doae.files import replacing
from doae.progress import clear_progress

FORMULA = re.compile(r"'*[=+\-@\t\r]")
PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")


def escape(text: str) -> str:
    """Put an apostrophe before a formula, never before a number.

    >>> escape("=1+1"), escape("-1")
    ("'=1+1", '-1')
    """
    return f"'{text}" if FORMULA.match(text) and not PLAIN_NUMBER.fullmatch(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and escape(text[1:]) == text else text


def tidy_name(cell: str) -> str:
    """A label or subject as typed, less stray spaces and a spreadsheet's marks.

    >>> tidy_name(" sit  down "), tidy_name("3.0")
    ('sit down', '3')
    """
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", unescape(" ".join(normalize("NFC", cell).split())))


@contextmanager
def writing(path: Path | None, newline: str | None = None) -> Iterator[TextIO]:
    """A text file that becomes `path` once it is whole, or else stdout."""
    if path is None:
        clear_progress()
        yield sys.stdout
        return
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline=newline) as file:
        yield file


def write_csv(tables: Iterable[pd.DataFrame], path: Path | None) -> None:
    """Write tables with the same columns one below another, to `path` or else to stdout."""
    with writing(path, newline="") as file:
        for number, table in enumerate(tables):
            safe = table.rename(columns=escape)
            for name in safe.select_dtypes(exclude=["number", "bool"]):
                safe[name] = safe[name].astype("category").map(lambda cell: escape(str(cell)))
            safe.to_csv(file, header=not number, index=False, lineterminator="\n")
