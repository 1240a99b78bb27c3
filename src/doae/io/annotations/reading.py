"""From a file of annotations to entries: intervals, fixed epochs, or an EDF's own."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.annotations.entry import Entry
from doae.io.annotations.layout import annotation_table
from doae.io.formats.edf import EDF_SUFFIXES, read_annotations
from doae.io.formats.sheets import SPREADSHEETS, sheet_texts
from doae.io.options import Options
from doae.io.text.dialect import DELIMITERS, find_delimiter, line_error, read_text, split_rows
from doae.io.text.header import Row
from doae.io.text.stamps import (
    DATE,
    duration,
    from_dates,
    per_second,
    require_times,
    sexagesimal,
    unix_unit,
)
from doae.io.text.writer import tidy_name, unescape
from doae.recordings.clock import DAY
from doae.recordings.labels import UNKNOWN
from doae.recordings.recording import Event

ENDING = re.compile(r"[-_. ]*(labels?|annotations?|events?|hypnogram|scoring|stages)$", re.I)
Readings = dict[str, np.ndarray]


def read_entries(path: Path, options: Options, notes: list[str]) -> list[Entry]:
    """`notes` gains what had to be assumed."""
    named = (path.stem, ENDING.sub("", path.stem))
    hints = (*(f"{path.parent.name}/{name}" for name in named), *named)
    if path.suffix.lower() in EDF_SUFFIXES:
        events, clock = read_annotations(path)
        reckoning = "shown" if clock.dated else "day"
        return [
            entry._replace(
                readings={reckoning: (x.start + clock.zero, x.end + clock.zero), "first": x[:2]},
                hints=(*hints, f"@{clock.zero}"),
            )
            for x, entry in zip(events, own_entries(str(path), events), strict=True)
        ]
    if path.suffix.lower() in SPREADSHEETS:
        sheets = {name: (text, ",") for name, text in sheet_texts(path).items()}
    else:
        text = read_text(path)
        # A label may hold spaces, so they part columns only between numbers.
        spaced = re.search(r"(?m)^[\d.]+ +[\d.]+ +\S[^,;\t]*\Z", text.rstrip())
        sheets = {path.stem: (text, " " if spaced else find_delimiter(text, DELIMITERS[:-1]))}
    entries = []
    for name, (text, delimiter) in sheets.items():
        source = f"{path}#{name}" if len(sheets) > 1 else str(path)
        rows = list(split_rows(source, text, delimiter))
        entries += _table_entries(source, rows, (name, *hints), options, notes)
    return entries


def own_entries(source: str, events: Sequence[Event]) -> list[Entry]:
    return [
        Entry(source, number, tidy_name(text), {"own": (start, end)})
        for number, (start, end, text) in enumerate(events, 1)
    ]


def _table_entries(
    source: str, rows: list[Row], hints: tuple[str, ...], options: Options, notes: list[str]
) -> list[Entry]:
    table = annotation_table(source, rows, options)
    if "edge" in table and "end" not in table and table["edge"].str.upper().eq("START").any():
        table = _paired(source, table)
    readings = _readings(source, table, options, notes)
    entries = []
    for at, (line, row) in enumerate(zip(table.index, table.to_dict("records"), strict=True)):
        if "file" in row and not row["file"]:
            raise line_error(source, line, "the file is blank. Name the recording on every row.")
        label, subject = tidy_name(row.get("label", "")), tidy_name(row.get("subject", ""))
        spans = {name: tuple(x[at].tolist()) for name, x in readings.items()}
        spans = {name: x for name, x in spans.items() if not np.isnan(x).any()}
        if spans and all(end < start for start, end in spans.values()):
            raise line_error(source, line, "it ends before it starts. Correct it.")
        entry = Entry(
            source,
            line,
            # In a prediction that is read back, "unknown" is the lack of a label.
            label="" if label == UNKNOWN and "confidence" in row else label,
            readings={} if (-np.inf, np.inf) in spans.values() else spans,
            file=unescape(row.get("file", "")),
            hints=(*(x for key, x in row.items() if str(key).startswith("hint") and x), *hints),
            subject="" if subject == "No focal subject" else subject,
        )
        entries.append(entry)
    return entries


def _paired(source: str, table: pd.DataFrame) -> pd.DataFrame:
    """From a row for each START and STOP to one for each interval."""
    ends, opened = table["start"].copy(), {}
    keys = table.filter(regex="file|subject|label|hint 0").itertuples(index=False)
    edges = table["edge"].str.upper()
    for line, key, edge in zip(table.index, keys, edges, strict=True):
        if edge == "START" and key not in opened:
            opened[key] = line
        elif edge == "STOP" and key in opened:
            ends[opened.pop(key)] = table["start"][line]
        elif edge in ("START", "STOP"):
            raise line_error(source, line, f"this {edge} has no partner. Add it, or remove this.")
    for line in opened.values():
        raise line_error(source, line, "this START has no STOP. Add it, or remove this row.")
    paired = table.assign(end=ends)[edges != "STOP"]
    paired.attrs["names"] = table.attrs["names"] | {"end": table.attrs["names"]["start"]}
    return paired


def _readings(source: str, table: pd.DataFrame, options: Options, notes: list[str]) -> Readings:
    """(rows, 2) starts and ends under each reckoning."""
    epoch = None if options.epoch is None else duration(options.epoch, "The epoch")
    if epoch is not None and epoch <= 0:
        raise DoaeError(f"The epoch is {options.epoch}. Give a positive length.")
    if table.empty or not {"start", "end"} & set(table):
        return _epochs(source, table, epoch)
    edges = [role for role in ("start", "end") if role in table]
    moments = _moments(source, table, edges, options, notes)
    if edges == ["end"]:
        return {name: np.insert(x, 0, -np.inf, axis=1) for name, x in moments.items()}
    readings = {}
    for name, times in moments.items():
        start = times[:, 0]
        if "end" in table:
            end = times[:, 1]
            # By the clock, an end before its start is on the next day.
            end = end + DAY * ((end < start) & (name == "day" or "date" in table))
        elif "duration" in table:
            lengths = _moments(
                source, table.drop(columns="date", errors="ignore"), ["duration"], options, notes
            )
            end = start + np.nan_to_num(lengths["own"][:, 0], posinf=0)
        else:
            end = start + (epoch or _even_step(source, table, start))
        readings[name] = np.column_stack([np.where(start == np.inf, -np.inf, start), end])
    return readings


def _moments(
    source: str, table: pd.DataFrame, roles: list[str], options: Options, notes: list[str]
) -> Readings:
    """(rows, roles) times under each reckoning; infinite where a cell is blank."""
    cells = pd.concat([table[role] for role in roles]).rename(table.attrs["names"][roles[0]])
    if re.search("(?i)frame|sample", str(cells.name)):
        raise DoaeError(f'{source}: "{cells.name}" counts frames, at no stated rate. Give seconds.')
    given = ~cells.str.lower().isin(["", "na", "n/a"]).to_numpy()
    text = cells[given].str.replace("−", "-")
    if "date" in table and not text.str.match(DATE).any() and text.str.contains(":").all():
        text = (pd.concat([table["date"]] * len(roles))[given] + " " + text).rename(str(text.name))
    if len(text) and re.match(f"(?:{DATE})", text.iloc[0]):
        seconds, clock = from_dates(text, options.day_first, notes)
        require_times(source, text, seconds)
        assert clock
        found = {"utc": clock.zero + seconds} if clock.offsets else {}
        found["shown"] = clock.shown(seconds)
    else:
        units = [per_second(table.attrs["names"][role]) or 0 for role in roles]
        found = _from_numbers(source, text, np.repeat(units, len(table))[given])
    result = {}
    for name, seconds in found.items():
        result[name] = np.full((len(roles), len(table)), np.inf)
        result[name][given.reshape(len(roles), -1)] = seconds
    return {name: times.T for name, times in result.items()}


def _from_numbers(source: str, text: pd.Series, units: np.ndarray) -> Readings:
    numbers = pd.Series(pd.to_numeric(text.str.replace(",", "."), errors="coerce")).to_numpy(float)
    colons = text.str.count(":").to_numpy()
    unix = unix_unit(numbers[0]) if len(numbers) else None
    seconds = np.where(colons, sexagesimal(text), numbers / np.where(units, units, unix or 1))
    require_times(source, text, seconds)
    if unix and unix_unit(seconds[0]):
        return {"utc": seconds, "shown": seconds}
    found = {"own": seconds, "first": seconds}
    if len(colons) and colons.all():
        # On a clock, 14:30 is hours and minutes.
        short = (colons == 1) & ~text.str.lower().str.endswith("m").to_numpy()
        of_day = seconds * np.where(short, 60, 1)
        found = {"day": of_day} | found if of_day.max() <= DAY else found
    return found


def _even_step(source: str, table: pd.DataFrame, starts: np.ndarray) -> float:
    steps = np.diff(starts)
    steps = steps[steps > 0]
    if not len(steps) or np.mean(np.isclose(steps, np.median(steps), rtol=0.01)) < 0.9:
        raise DoaeError(
            f'{source}: the column "{table.attrs["names"]["start"]}" says when labels start, but '
            "not for how long. Add an end or duration column, or give a fixed length with --epoch."
        )
    return float(np.median(steps))


def _epochs(source: str, table: pd.DataFrame, epoch: float | None) -> Readings:
    """Without times, rows are whole recordings if each names its own, or else epochs in order."""
    names = table.filter(["file", "subject"])
    if table.empty or (names.size and "epoch" not in table and epoch is None):
        return {}
    if epoch is None:
        raise DoaeError(
            f"{source} lists labels without times. Give each one's length with --epoch."
        )
    if "epoch" in table:
        numbers = pd.Series(pd.to_numeric(table["epoch"], errors="coerce")).to_numpy(float)
        require_times(source, table["epoch"], numbers)
        numbers = numbers - min(numbers.min(), 1)
    elif names.size:
        numbers = table.groupby(list(names)).cumcount().to_numpy()
    else:
        numbers = np.arange(len(table))
        for line in table.index[:-1][np.diff(table.index) > 1]:
            raise line_error(
                source,
                line + 1,
                "an empty line may be an epoch without a label, or nothing. "
                "Remove it, or number the rows in a column epoch.",
            )
    return {"first": epoch * np.column_stack([numbers, numbers + 1])}
