"""When each row of a table of annotations starts and ends."""

import re

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.annotations.entry import TimeBase
from doae.io.annotations.table import FRACTION, AnnotationTable, as_floats
from doae.io.options import Options
from doae.io.text.dialect import line_error
from doae.io.text.stamps import DATE, from_dates, require_times, sexagesimal
from doae.io.text.time_units import duration, per_second, unix_unit
from doae.recordings.clock import DAY
from doae.recordings.labels import NO_LABEL

FRAMES = re.compile("frame|sample", re.I)
# Starts are evenly spaced if this share of their steps is within this fraction of the median.
EVEN_SHARE = 0.9
EVEN_TOLERANCE = 0.01

Seconds = dict[TimeBase, np.ndarray]


def read_spans(table: AnnotationTable, options: Options) -> tuple[Seconds, list[str]]:
    """(rows, 2) starts and ends on each base, and notes of what had to be assumed."""
    rows = table.rows
    epoch = None if options.epoch is None else duration(options.epoch, "The epoch")
    if epoch is not None and epoch <= 0:
        raise DoaeError(f"The epoch is {options.epoch}. Give a positive length.")
    edges = [role for role in ("start", "end") if role in rows]
    if rows.empty or not edges:
        return _epochs(table, epoch), []
    moments, notes = _moments(table, edges, options)
    if edges == ["end"]:
        return {base: np.insert(x, 0, -np.inf, axis=1) for base, x in moments.items()}, notes
    spans = {}
    for base, times in moments.items():
        start = times[:, 0]
        if "end" in rows:
            end = times[:, 1]
            if base is TimeBase.FRAME and _has_last_frames(table, start, end):
                end = end + 1
            # By the clock, an end before its start is on the next day.
            if base is TimeBase.MIDNIGHT or "date" in rows:
                end = np.where(end < start, end + DAY, end)
        elif "duration" in rows:
            end = start + _durations(table, options)
        elif base is TimeBase.FRAME:
            end = start + 1
        else:
            end = start + (epoch or _even_step(table, start))
        spans[base] = np.column_stack([np.where(start == np.inf, -np.inf, start), end])
    return spans, notes


def is_in_seconds(table: AnnotationTable, options: Options) -> bool:
    """Whether a unit, a colon or a fraction shows that its times are no numbers of frames."""
    if _counts_frames(table):
        return False
    if isinstance(options.epoch, str) and re.search("[a-z]$", options.epoch):
        return True
    return any(
        per_second(table.headings[role]) or table.rows[role].str.contains(f":|{FRACTION}").any()
        for role in ("start", "end", "duration")
        if role in table.rows
    )


def _counts_frames(table: AnnotationTable) -> bool:
    roles = [role for role in ("start", "end", "duration") if role in table.rows]
    # A duration is not used where there is an end.
    headings = [table.headings[role] for role in roles[:2]]
    in_frames = [heading for heading in headings if FRAMES.search(heading)]
    if in_frames and (seconds := [x for x in headings if per_second(x) or "time" in x.lower()]):
        raise DoaeError(
            f'{table.source}: "{in_frames[0]}" counts frames, but "{seconds[0]}" does not. '
            "Give both in one unit."
        )
    return bool(in_frames)


def _has_last_frames(table: AnnotationTable, starts: np.ndarray, ends: np.ndarray) -> bool:
    """Whether an end is a stretch's last frame: so named, or always short of the next start."""
    heading = table.headings["end"]
    if heading == table.headings["start"]:  # Both are rows of one column.
        return False
    steps = starts[1:] - ends[:-1]
    return "last" in heading.lower() or bool((steps == 1).any() and not (steps == 0).any())


def _durations(table: AnnotationTable, options: Options) -> np.ndarray:
    """Zero where a cell is blank."""
    undated = table._replace(rows=table.rows.drop(columns="date", errors="ignore"))
    lengths, _ = _moments(undated, ["duration"], options)
    base = TimeBase.FRAME if TimeBase.FRAME in lengths else TimeBase.RECORDING
    return np.nan_to_num(lengths[base][:, 0], posinf=0)


def _moments(
    table: AnnotationTable, roles: list[str], options: Options
) -> tuple[Seconds, list[str]]:
    """(rows, roles) times on each base, infinite where a cell is blank; and notes."""
    source, rows, headings, *_ = table
    heading = headings[roles[0]]
    # The columns are read as one, so that they agree on the order of day and month.
    cells = pd.concat([rows[role] for role in roles]).rename(heading)
    is_given = ~cells.str.lower().isin(["", *NO_LABEL]).to_numpy()
    text = cells[is_given].str.replace("−", "-")
    if "date" in rows and not text.str.match(DATE).any() and text.str.contains(":").all():
        dates = pd.concat([rows["date"]] * len(roles))[is_given]
        text = (dates + " " + text).rename(heading)

    notes = []
    if _counts_frames(table):
        found = {TimeBase.FRAME: as_floats(text).to_numpy()}
        require_times(source, text, found[TimeBase.FRAME])
    elif len(text) and re.match(DATE, text.iloc[0]):
        seconds, clock, notes = from_dates(text, options.day_first)
        require_times(source, text, seconds)
        assert clock
        found = {TimeBase.UTC: clock.zero + seconds} if clock.offsets else {}
        found[TimeBase.LOCAL] = clock.shown(seconds)
    else:
        units = [per_second(headings[role]) or np.nan for role in roles]
        found = _from_numbers(source, text, np.repeat(units, len(rows))[is_given])
    if options.timezone and TimeBase.LOCAL in found:
        found = _in_zone(found, options.timezone)

    moments = {}
    for base, seconds in found.items():
        times = np.full(len(cells), np.inf)
        times[is_given] = seconds
        moments[base] = times.reshape(len(roles), len(rows)).T
    return moments, list(notes)


def _in_zone(found: Seconds, zone: str) -> Seconds:
    """Dates both in UTC and as the zone's clocks show them."""
    if TimeBase.UTC in found:
        instants = pd.to_datetime(found[TimeBase.UTC], unit="s", utc=True).tz_convert(zone)
    else:
        shown = pd.to_datetime(found[TimeBase.LOCAL], unit="s")
        # An hour that the clocks repeat is taken the first time.
        instants = shown.tz_localize(zone, np.ones(len(shown), bool), "shift_forward")
    offsets = (instants.tz_localize(None) - instants.tz_convert(None)).total_seconds().to_numpy()
    utc = found.get(TimeBase.UTC, found[TimeBase.LOCAL] - offsets)
    return {TimeBase.UTC: utc, TimeBase.LOCAL: utc + offsets}


def _from_numbers(source: object, text: pd.Series, units: np.ndarray) -> Seconds:
    """From numbers and [h:]m:s. `units` has how many make a second, or NaN where none is stated."""
    numbers = as_floats(text).to_numpy()
    n_colons = text.str.count(":").to_numpy()
    unix = unix_unit(numbers[0]) if len(numbers) else None
    units = np.nan_to_num(units, nan=unix or 1)
    seconds = np.where(n_colons > 0, sexagesimal(text), numbers / units)
    require_times(source, text, seconds)
    if unix and unix_unit(seconds[0]):
        return {TimeBase.UTC: seconds, TimeBase.LOCAL: seconds}
    elapsed = {TimeBase.RECORDING: seconds, TimeBase.FIRST_FRAME: seconds}
    if not len(text) or not n_colons.all():
        return elapsed
    # On a clock, 14:30 is hours and minutes. With AM or PM, it has been read so already.
    has_half_day = text.str.lower().str.endswith("m").to_numpy()
    of_day = np.where((n_colons == 1) & ~has_half_day, 60 * seconds, seconds)
    if of_day.max() > DAY:
        return elapsed
    return {TimeBase.MIDNIGHT: of_day} | elapsed


def _even_step(table: AnnotationTable, starts: np.ndarray) -> float:
    steps = np.diff(starts)
    steps = steps[steps > 0]
    if len(steps):
        usual = float(np.median(steps))
        if np.mean(np.isclose(steps, usual, rtol=EVEN_TOLERANCE)) >= EVEN_SHARE:
            return usual
    raise DoaeError(
        f'{table.source}: the column "{table.headings["start"]}" says when labels start, but '
        "not for how long. Add an end or duration column, or give a fixed length with --epoch."
    )


def _epochs(table: AnnotationTable, epoch: float | None) -> Seconds:
    """Without times, rows are whole recordings if each names its own, or else epochs in order."""
    source, rows, *_ = table
    keys = [role for role in ("file", "subject") if role in rows]
    if rows.empty or (keys and "epoch" not in rows and epoch is None):
        return {}
    if epoch is None:
        raise DoaeError(
            f"{source} lists labels without times. Give each one's length with --epoch."
        )
    if "epoch" in rows:
        numbers = as_floats(rows["epoch"]).to_numpy()
        require_times(source, rows["epoch"], numbers)
        numbers = numbers - min(numbers.min(), 1)  # They count from 1, unless there is a 0.
    elif keys:
        numbers = rows.groupby(keys).cumcount().to_numpy()
    else:
        _refuse_empty_lines(table)
        numbers = np.arange(len(rows))
    return {TimeBase.FIRST_FRAME: epoch * np.column_stack([numbers, numbers + 1])}


def _refuse_empty_lines(table: AnnotationTable) -> None:
    lines = table.rows.index.to_numpy()
    before_empty = lines[:-1][np.diff(lines) > 1]
    if len(before_empty):
        raise line_error(
            table.source,
            before_empty[0] + 1,
            "an empty line may be an epoch without a label, or nothing. "
            "Remove it, or number the rows in a column epoch.",
        )
