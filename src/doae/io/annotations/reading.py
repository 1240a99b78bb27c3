"""From a file of annotations to entries: intervals, fixed epochs, or an EDF's own."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from doae.io.annotations import choosing
from doae.io.annotations.audacity import audacity_table
from doae.io.annotations.authorship import is_predicted_edf, is_predicted_table
from doae.io.annotations.boris import NO_SUBJECT, boris_table
from doae.io.annotations.boris_project import BORIS, project_table
from doae.io.annotations.elan import EAF, eaf_table
from doae.io.annotations.elan_text import elan_table
from doae.io.annotations.entry import Entry, TimeBase
from doae.io.annotations.intervals import from_edges, has_edges
from doae.io.annotations.layout import annotation_table
from doae.io.annotations.spans import is_in_seconds, read_spans
from doae.io.annotations.table import AnnotationTable, as_floats, tab_rows
from doae.io.annotations.writing import PREDICTED
from doae.io.formats.edf import EDF_SUFFIXES, read_annotations
from doae.io.formats.spreadsheets import SPREADSHEET_SUFFIXES, sheet_texts
from doae.io.options import Options
from doae.io.text.decoding import read_text
from doae.io.text.dialect import DELIMITERS, find_delimiter, line_error, split_rows
from doae.recordings.details import Event, Source
from doae.recordings.labels import NO_LABEL, UNKNOWN, UNSURE
from doae.recordings.marks import DRAWN, ORIGINS, RANDOM, SUGGESTED, as_answer
from doae.recordings.names import plain_cell, plain_name, tidy_name, unescape

# What the name of a recording's annotations may add to its own, at either end.
WORDS = "(labels?|annotations?|events?|hypnogram|scoring|stages)"
ADDITION = re.compile(rf"[-_. ]*{WORDS}$|^{WORDS}[-_. ]+", re.I)
# A last line of two numbers and a label, with only spaces between.
SPACED = re.compile(r"(?m)^[\d.]+ +[\d.]+ +\S[^,;\t]*\Z")
# The header of a labels.csv, which shows its commas whatever the labels hold.
OWN_HEADER = re.compile(r"file,(.*,)?label\b")


class Annotations(NamedTuple):
    entries: list[Entry]
    remarks: list[str]
    used_options: set[str]
    """Which of the options label_column and label_subject found something here."""


def read_entries(path: Path, options: Options) -> Annotations:
    hints = _hints(path)
    if path.suffix.lower() in EDF_SUFFIXES:
        return Annotations(_edf_entries(path, hints), [], set())
    found = Annotations([], [], set())
    for table in _tables(path, options):
        table = choosing.of_subject(table, options)
        table = choosing.named(choosing.of_tier(table, options), options)
        table = _with_origins(table)
        if has_edges(table):
            table = from_edges(table)
        entries, notes = _table_entries(table, (*table.source.part, *hints), options)
        if is_predicted_table(path, table):
            entries = [entry._replace(is_predicted=True) for entry in entries]
        found.entries.extend(entries)
        found.remarks.extend([*table.remarks, *notes, *_bracket_remarks(entries)])
        if plain_name(table.headings.get("label", "")) == plain_name(options.label_column or ""):
            found.used_options.add("label_column")
        if entries and table.headings.keys() & {"subject", "participant"}:
            found.used_options.add("label_subject")
    return found


def event_entries(source: Source, events: Sequence[Event]) -> list[Entry]:
    """A recording's own annotations, numbered in place of lines."""
    return [
        Entry(source, number, tidy_name(text), {TimeBase.RECORDING: (start, end)})
        for number, (start, end, text) in enumerate(events, 1)
    ]


def _hints(path: Path) -> tuple[str, ...]:
    """What its recording may be called, with the most folders first."""
    names = dict.fromkeys(
        [path.stem, path.stem.removesuffix(PREDICTED), ADDITION.sub("", path.stem)]
    )
    folders = path.parent.parts
    tails = [folders[at:] for at in range(len(folders) + 1)]
    return tuple("/".join([*tail, name]) for tail in tails for name in names)


def _tables(path: Path, options: Options) -> list[AnnotationTable]:
    """Each sheet as the program that wrote it meant it, or else by the names of its columns."""
    source = Source(str(path))
    if path.suffix.lower() == EAF:
        return [eaf_table(path)]
    if path.suffix.lower() == BORIS:
        return [project_table(path)]
    if path.suffix.lower() in SPREADSHEET_SUFFIXES:
        sheets = sheet_texts(path)
        texts = {source.within(x) if len(sheets) > 1 else source: sheets[x] for x in sheets}
        delimiter = ","
    else:
        text = read_text(path)
        if table := audacity_table(source, text) or elan_table(source, tab_rows(text)):
            return [table]
        texts = {source: text}
        delimiter = _delimiter(text)
    tables = []
    for source, text in texts.items():
        rows = list(split_rows(source, text, delimiter))
        table = boris_table(source, rows) or elan_table(source, rows)
        tables.append(table or annotation_table(source, rows, options))
    return tables


def _delimiter(text: str) -> str:
    """A label may hold spaces, so they part columns only between numbers."""
    if OWN_HEADER.match(text):
        return ","
    if SPACED.search(text.rstrip()):
        return " "
    return find_delimiter(text, [delimiter for delimiter in DELIMITERS if delimiter != " "])


def _edf_entries(path: Path, hints: tuple[str, ...]) -> list[Entry]:
    events, clock = read_annotations(path)
    base = TimeBase.LOCAL if clock.dated else TimeBase.MIDNIGHT
    is_predicted = is_predicted_edf(path)
    entries = []
    for entry in event_entries(Source(str(path)), events):
        start, end = entry.spans[TimeBase.RECORDING]
        spans = {base: (start + clock.zero, end + clock.zero), TimeBase.FIRST_FRAME: (start, end)}
        entries.append(
            entry._replace(
                spans=spans, hints=hints, clock_zero=clock.zero, is_predicted=is_predicted
            )
        )
    return entries


def _table_entries(
    table: AnnotationTable, hints: tuple[str, ...], options: Options
) -> tuple[list[Entry], list[str]]:
    all_spans, notes = read_spans(table, options)
    source, rows, *_ = table
    in_seconds = is_in_seconds(table, options)
    # With several videos, BORIS lists a rate for each.
    rates = as_floats(rows["rate"].str.split(";").str[0]).tolist() if "rate" in rows else None
    unsure = _unsure_label(table)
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
        label = as_answer(label) or label
        subject = tidy_name(row.get("subject", ""))
        if subject.casefold() in (*NO_LABEL, NO_SUBJECT):
            subject = ""
        own_hints = [row[role] for role in hint_roles if row[role]]
        entry = Entry(
            source=source,
            line=line,
            label="" if label == unsure else label,
            spans=spans,
            file=unescape(row.get("file", "")),
            hints=(*own_hints, *hints),
            subject=subject,
            rate=rates[at] if rates and 0 < rates[at] < np.inf else None,
            in_seconds=in_seconds,
            erases=label.casefold() in NO_LABEL,
            origin=row.get("origin", ""),
            in_own_layout=table.in_own_layout,
        )
        entries.append(entry)
    return entries, notes


def _bracket_remarks(entries: Sequence[Entry]) -> list[str]:
    """One for each reply to a suggestion that would be an answer if it had brackets."""
    meant_as_classes = {entry.label.casefold() for entry in entries if entry.origin == DRAWN}
    remarks = {}
    for entry in entries:
        if entry.origin not in (SUGGESTED, RANDOM) or entry.label.casefold() in meant_as_classes:
            continue
        if answer := as_answer(f"({entry.label})"):
            problem = (
                f'"{entry.label}" is taken for a class. If you mean the answer, write {answer}, '
                f"with the brackets. If it is a class, give one of its rows the origin {DRAWN}."
            )
            remarks.setdefault(answer, str(entry.error(problem)))
    return list(remarks.values())


def _with_origins(table: AnnotationTable) -> AnnotationTable:
    """With each origin in its one spelling. A column that holds none is about something else."""
    source, rows, *_ = table
    if "origin" not in rows:
        return table
    origins = rows["origin"].map(plain_cell)
    unknown = rows["origin"][~origins.isin(["", *ORIGINS])]
    if unknown.empty:
        return table._replace(rows=rows.assign(origin=origins))
    choices = ", ".join(ORIGINS)
    if origins.isin(ORIGINS).any():
        problem = f'the origin is "{unknown.iloc[0]}". Leave it blank, or give one of: {choices}.'
        raise line_error(source, unknown.index[0], problem)
    table = table.with_remark(f"the column origin is passed over, since it has none of: {choices}")
    return table._replace(rows=rows.drop(columns="origin"))


def _unsure_label(table: AnnotationTable) -> str | None:
    """What stands for low confidence, if these are predictions that are read back."""
    rows = table.rows
    if "confidence" not in rows or "label" not in rows:
        return None
    return UNSURE if rows["label"].eq(UNSURE).any() else UNKNOWN
