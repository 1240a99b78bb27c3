"""How long each subject spent on each class, period by period."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from doae.model.model import Model
from doae.recordings.clock import Clock
from doae.recordings.overlaps import Repeat, find_repeats, new_frames, repeat_remarks
from doae.recordings.recording import Recording
from doae.recordings.runs import find_runs
from doae.workflows.tables import Labeller, find_bouts, timed

MISSING = "(missing)"
COLUMNS = ["subject", "start", "end", "label", "seconds", "bouts"]
HOUR = 3600
# In seconds. Anything less is rounding error in times since 1970.
SHORTEST_GAP = 1e-5
ROUNDING = 1e-5

log = logging.getLogger("doae")


def summary_tables(
    model: Model, labeller: Labeller, recordings: Sequence[Recording], period: float
) -> Iterator[pd.DataFrame]:
    """With dates, periods follow the clock. Without, they count from each recording's start."""
    recordings = timed(model, recordings, period)
    repeats = _repeats(recordings)
    bouts = defaultdict(list)
    clocks = defaultdict(list)
    # A bout's number is negative if it has no values or is unsure, and so counts from the end.
    names = np.array([*model.class_labels, MISSING, labeller.unknown], dtype=object)
    found = find_bouts(model, labeller, recordings, mark_empty=True)
    for number, (recording, own, times) in enumerate(found):
        clock = recording.calendar
        zero = clock.zero if clock else -recording.extent[0]
        dated = clock.dated if clock else None
        key = recording.subject or recording.name, dated
        for frames in new_frames(number, slice(0, len(recording)), repeats):
            first, last = recording.times_at(np.array([frames.start, frames.stop - 1]))
            start, end = zero + times.clip(first, last + recording.period)
            bouts[key].append(
                pd.DataFrame({"start": start, "end": end, "label": names[own.numbers]})
            )
            clocks[key].append(clock)
    for (subject, dated), tables in bouts.items():
        # By the calendar, a subject's recordings lie on one line of time.
        lines = [tables] if dated else [[table] for table in tables]
        table = pd.concat(map(_timeline, lines))
        clock = None if dated is None else _one_clock(clocks[subject, dated])
        yield _by_period(table, period, clock).assign(subject=subject)[COLUMNS]


def _repeats(recordings: Sequence[Recording]) -> list[Repeat]:
    """Those that are of the same subject and, where the recordings say, of the same time."""
    repeats = []
    for repeat in find_repeats(recordings):
        copy, original = recordings[repeat.number], recordings[repeat.original]
        # Arrays that have neither a subject nor a file each stand for themselves.
        if copy.subject != original.subject or not (copy.subject or copy.source.file):
            continue
        if copy.calendar and original.calendar:
            own_time = copy.calendar.zero + copy.times_at(np.array([repeat.start]))
            frame = np.array([repeat.start + repeat.offset])
            if abs(original.calendar.zero + original.times_at(frame) - own_time) > copy.period:
                continue
        repeats.append(repeat)
    if repeats:
        log.warning("%s Their time counts once.", " ".join(repeat_remarks(recordings, repeats)))
    return repeats


def _one_clock(clocks: Sequence[Clock]) -> Clock:
    offsets = sorted((x.zero + time, offset) for x in clocks for time, offset in x.offsets)
    set_back = sorted({x.zero + time for x in clocks for time in x.set_back})
    return Clock(0, clocks[0].dated, tuple(offsets), tuple(set_back))


def _timeline(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Bouts that cover the tables' time once: the earliest table's, or else MISSING."""
    edges = np.unique(pd.concat(tables)[["start", "end"]])
    edges = edges[np.diff(edges, prepend=-np.inf) > SHORTEST_GAP]
    middles = (edges[:-1] + edges[1:]) / 2
    labels = np.full(len(middles), MISSING, dtype=object)
    for table in sorted(tables, key=lambda table: -table["start"].min()):
        known = table[table["label"] != MISSING]
        places = np.searchsorted(middles, known[["start", "end"]])
        for (first, stop), label in zip(places, known["label"], strict=True):
            labels[first:stop] = label
    starts, stops, labels = find_runs(labels)
    return pd.DataFrame({"start": edges[starts], "end": edges[stops], "label": labels})


def _by_period(bouts: pd.DataFrame, period: float, clock: Clock | None) -> pd.DataFrame:
    """A bout counts in the period where it starts. Wholly missing periods share one row."""
    times = bouts[["start", "end"]].to_numpy()
    # Where the clock is put forward or back, hours keep their length, and days follow it.
    wall_clock = clock
    if clock and period <= HOUR:
        wall_clock = clock._replace(offsets=clock.offsets[:1], set_back=())
    shown = times + wall_clock.offset(times) if wall_clock else times
    periods = (shown + np.array([ROUNDING, -ROUNDING])) // period
    rows = []
    for (start, end), (first, last), label in zip(times, periods, bouts.label, strict=True):
        if label == MISSING:
            edges = period * np.unique([first, first + 1, last, last + 1])
        else:
            edges = period * np.arange(first, max(first, last) + 2)
        if wall_clock:
            edges = wall_clock.time_of(edges)
        for number, seconds in enumerate(np.diff(edges.clip(start, end))):
            starts_here = number == 0
            rows.append((edges[number], edges[number + 1], label, seconds, starts_here))
    table = pd.DataFrame(rows, columns=["start", "end", "label", "seconds", "bouts"])
    table = table.groupby(["start", "end", "label"], as_index=False).sum()
    if clock:
        stamps = clock.text(table[["start", "end"]].to_numpy().ravel())
        table[["start", "end"]] = stamps.reshape(-1, 2)
    return table.round({"seconds": 3})
