"""A labels.csv as rows of cells, so that what a person wrote in it outlasts the page's edits."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.io.annotations.entry import Entry, TimeBase
from doae.io.annotations.layout import annotation_table
from doae.io.annotations.spans import FRAMES
from doae.io.options import Options
from doae.io.text.decoding import as_text
from doae.io.text.dialect import find_delimiter, split_rows
from doae.io.text.time_units import per_second
from doae.io.text.writer import as_csv
from doae.recordings.details import Source
from doae.recordings.marks import ORIGINS
from doae.recordings.names import distinct, plain_cell, unescape

# The columns that the page fills in.
ROLES = ("file", "start", "end", "label", "origin")
# With any of these, a row does not stand by itself.
OTHER_LAYOUTS = {"tier", "epoch", "edge"}
# The ways in which the reader may take plain seconds.
IN_SECONDS: tuple[TimeBase, ...] = (TimeBase.RECORDING, TimeBase.FIRST_FRAME)


class Row(NamedTuple):
    cells: dict[str, str]
    """By column. Empty ones may be left out."""
    entry: Entry | None = None
    """What the reader makes of it; None for a comment, or a row that the options pass over."""
    recordings: frozenset[int] = frozenset()
    """Those that it is about."""

    @property
    def meaning(self) -> tuple[object, ...]:
        """What stays the same when a spreadsheet saves it again."""
        if self.entry is None:
            return tuple(self.cells.items())
        span = self.entry.spans.get(TimeBase.RECORDING)
        return self.recordings, self.entry.label.casefold(), span, self.entry.origin


class Layout(NamedTuple):
    columns: tuple[str, ...] = ROLES
    headings: dict[str, str] = {role: role for role in ROLES}  # noqa: RUF012
    """The column that has each role."""
    title: str = ""
    """Any lines above the header."""

    def cells(self, **by_role: str) -> dict[str, str]:
        return {self.headings[role]: cell for role, cell in by_role.items()}

    def text(self, rows: Sequence[Row]) -> str:
        columns = {
            name: np.array([row.cells.get(name, "") for row in rows], dtype=object)
            for name in self.columns
        }
        header, lines, _ = as_csv(columns)
        return self.title + header + lines


class Sheet(NamedTuple):
    layout: Layout
    cells: dict[int, dict[str, str]]
    """By line."""
    is_plain: bool
    """Whether rows in seconds can be added to it as it is."""


def read_sheet(path: Path, content: bytes, entries: Iterable[Entry], options: Options) -> Sheet:
    """`entries` are what the reader made of it. A table in another layout gives no cells."""
    text = as_text(path, content)
    rows = list(split_rows(path, text, find_delimiter(text, [",", ";", "\t", "|"])))
    unlike_ours = Sheet(Layout(), {}, is_plain=False)
    try:
        table = annotation_table(Source(str(path)), rows, options)
    except DoaeError:  # Only the reader of the program that wrote it makes sense of it.
        return unlike_ours
    headings = {role: table.headings[role] for role in (*ROLES, "subject") if role in table.rows}
    if "file" not in headings or OTHER_LAYOUTS & set(table.rows):
        return unlike_ours
    if "origin" in headings and not set(table.rows["origin"].map(plain_cell)) <= {"", *ORIGINS}:
        return unlike_ours
    first = next(at for at, row in enumerate(rows) if headings["file"] in row.cells)
    names = distinct(rows[first].cells)
    times = {role: headings[role] for role in ("start", "end") if role in headings}
    if len(set(times.values())) == 1 or not set(headings.values()) <= set(names):
        return unlike_ours
    is_plain = all(per_second(x) in (None, 1) and not FRAMES.search(x) for x in times.values())
    is_plain &= all(not x.spans or x.spans.keys() == set(IN_SECONDS) for x in entries)
    if not is_plain:  # Its times will be rewritten, and their headings may name another unit.
        renamed = {heading: role for role, heading in times.items()}
        names = distinct(renamed.get(name, name) for name in names)
        headings |= {role: role for role in times}

    cells = {}
    for line, texts in rows[first + 1 :]:
        own = dict(zip(names, map(unescape, texts), strict=False))
        # The file is written with commas between its cells, so none may mark decimals.
        for column in own.keys() & {headings[role] for role in times}:
            own[column] = own[column].replace(",", ".")
        cells[line] = own
    absent = [role for role in ROLES if role not in headings]
    title = "".join(f"{line}\n" for line in text.split("\n")[: rows[first].line - 1])
    layout = Layout((*names, *absent), headings | {role: role for role in absent}, title)
    return Sheet(layout, cells, is_plain)
