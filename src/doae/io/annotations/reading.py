"""From a file of annotations to entries: intervals, fixed epochs, or an EDF's own."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from doae.io.annotations.entry import Entry, TimeBase
from doae.io.annotations.layout import AnnotationTable, annotation_table
from doae.io.annotations.spans import read_spans
from doae.io.formats.edf import EDF_SUFFIXES, read_annotations
from doae.io.formats.spreadsheets import SPREADSHEET_SUFFIXES, sheet_texts
from doae.io.options import Options
from doae.io.text.decoding import read_text
from doae.io.text.dialect import DELIMITERS, find_delimiter, line_error, split_rows
from doae.recordings.details import Event, Source
from doae.recordings.labels import UNKNOWN
from doae.recordings.names import tidy_name, unescape

# What the name of a recording's annotations may add to its own.
ENDING = re.compile(r"[-_. ]*(labels?|annotations?|events?|hypnogram|scoring|stages)$", re.I)
# A last line of two numbers and a label, with only spaces between.
SPACED = re.compile(r"(?m)^[\d.]+ +[\d.]+ +\S[^,;\t]*\Z")
BORIS_NO_SUBJECT = "No focal subject"


def read_entries(path: Path, options: Options) -> tuple[list[Entry], list[str]]:
    """The entries, and notes of what had to be assumed."""
    names = (path.stem, ENDING.sub("", path.stem))
    hints = (*(f"{path.parent.name}/{name}" for name in names), *names)
    if path.suffix.lower() in EDF_SUFFIXES:
        return _edf_entries(path, hints), []
    if path.suffix.lower() in SPREADSHEET_SUFFIXES:
        sheets = sheet_texts(path)
        delimiter = ","
    else:
        sheets = {path.stem: read_text(path)}
        delimiter = _delimiter(sheets[path.stem])
    entries = []
    notes = []
    for name, text in sheets.items():
        source = Source(str(path), (name,) if len(sheets) > 1 else ())
        table = annotation_table(source, list(split_rows(source, text, delimiter)), options)
        own_entries, own_notes = _table_entries(table, (name, *hints), options)
        entries += own_entries
        notes += own_notes
    return entries, notes


def event_entries(source: Source, events: Sequence[Event]) -> list[Entry]:
    """A recording's own annotations, numbered in place of lines."""
    return [
        Entry(source, number, tidy_name(text), {TimeBase.RECORDING: (start, end)})
        for number, (start, end, text) in enumerate(events, 1)
    ]


def _delimiter(text: str) -> str:
    """A label may hold spaces, so they part columns only between numbers."""
    if SPACED.search(text.rstrip()):
        return " "
    return find_delimiter(text, [delimiter for delimiter in DELIMITERS if delimiter != " "])


def _edf_entries(path: Path, hints: tuple[str, ...]) -> list[Entry]:
    events, clock = read_annotations(path)
    base = TimeBase.LOCAL if clock.dated else TimeBase.MIDNIGHT
    entries = []
    for entry in event_entries(Source(str(path)), events):
        start, end = entry.spans[TimeBase.RECORDING]
        spans = {base: (start + clock.zero, end + clock.zero), TimeBase.FIRST_FRAME: (start, end)}
        entries.append(entry._replace(spans=spans, hints=hints, clock_zero=clock.zero))
    return entries


def _table_entries(
    table: AnnotationTable, hints: tuple[str, ...], options: Options
) -> tuple[list[Entry], list[str]]:
    if _has_starts_and_stops(table):
        table = _paired(table)
    all_spans, notes = read_spans(table, options)
    source, rows, _ = table
    hint_roles = table.hint_roles
    entries = []
    for at, (line, row) in enumerate(zip(rows.index, rows.to_dict("records"), strict=True)):
        if "file" in row and not row["file"]:
            raise line_error(source, line, "the file is blank. Name the recording on every row.")
        spans = {base: tuple(x[at].tolist()) for base, x in all_spans.items()}
        spans = {base: span for base, span in spans.items() if not np.isnan(span).any()}
        if spans and all(end < start for start, end in spans.values()):
            raise line_error(source, line, "it ends before it starts. Correct it.")
        if (-np.inf, np.inf) in spans.values():  # With neither start nor end, it is the whole.
            spans = {}
        label = tidy_name(row.get("label", ""))
        if label == UNKNOWN and "confidence" in row:  # A prediction that is read back.
            label = ""
        subject = tidy_name(row.get("subject", ""))
        if subject == BORIS_NO_SUBJECT:
            subject = ""
        file = unescape(row.get("file", ""))
        own_hints = [row[role] for role in hint_roles if row[role]]
        entries.append(Entry(source, line, label, spans, file, (*own_hints, *hints), subject))
    return entries, notes


def _has_starts_and_stops(table: AnnotationTable) -> bool:
    rows = table.rows
    return "edge" in rows and "end" not in rows and bool(rows["edge"].str.upper().eq("START").any())


def _paired(table: AnnotationTable) -> AnnotationTable:
    """From a row for each START and STOP to one for each interval."""
    source, rows, headings = table
    # A STOP closes the START of the same behaviour, subject and observation.
    keys = rows.filter(["file", "subject", "label", *table.hint_roles[:1]]).itertuples(index=False)
    edges = rows["edge"].str.upper()
    ends = rows["start"].copy()
    open_lines = {}
    for line, key, edge in zip(rows.index, keys, edges, strict=True):
        if edge == "START" and key not in open_lines:
            open_lines[key] = line
        elif edge == "STOP" and key in open_lines:
            ends[open_lines.pop(key)] = rows["start"][line]
        elif edge in ("START", "STOP"):
            raise line_error(source, line, f"this {edge} has no partner. Add it, or remove this.")
    if open_lines:
        line = min(open_lines.values())
        raise line_error(source, line, "this START has no STOP. Add it, or remove this row.")
    intervals = rows.assign(end=ends)[edges != "STOP"]
    return AnnotationTable(source, intervals, headings | {"end": headings["start"]})
