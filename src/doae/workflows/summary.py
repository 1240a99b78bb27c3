"""How long each subject spent on each class, period by period."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from doae.model.model import Model
from doae.recordings.clock import Clock
from doae.recordings.labels import UNKNOWN
from doae.recordings.recording import Recording
from doae.workflows.tables import Labeller, check_period, find_bouts

MISSING = "(missing)"
COLUMNS = ["subject", "start", "end", "label", "seconds", "bouts"]
HOUR = 3600
# In seconds. Anything less is rounding error in times since 1970.
SHORTEST_GAP = 1e-4
ROUNDING = 1e-5


def summary_tables(
    model: Model, labeller: Labeller, recordings: Sequence[Recording], period: float
) -> Iterator[pd.DataFrame]:
    """With dates, periods follow the clock. Without, they count from each recording's start."""
    for recording in recordings:
        check_period(recording, period)
    bouts = defaultdict(list)
    clocks = defaultdict(list)
    # A bout's number is negative if it has no values or is unsure, and so counts from the end.
    names = np.array([*model.class_labels, MISSING, UNKNOWN], dtype=object)
    for recording, found, times in find_bouts(model, labeller, recordings, mark_empty=True):
        clock = recording.calendar
        start, end = times + (clock.zero if clock else -recording.extent[0])
        dated = clock.dated if clock else None
        key = recording.subject or recording.name, dated
        bouts[key].append(pd.DataFrame({"start": start, "end": end, "label": names[found.numbers]}))
        clocks[key].append(clock)
    for (subject, dated), tables in bouts.items():
        if dated:
            # By the calendar, the time between a subject's recordings is missing too.
            tables = [pd.concat(tables)]
        table = pd.concat(map(_with_gaps, tables))
        clock = None if dated is None else _one_clock(clocks[subject, dated])
        yield _by_period(table, period, clock).assign(subject=subject)[COLUMNS]


def _one_clock(clocks: Sequence[Clock]) -> Clock:
    offsets = sorted((x.zero + time, offset) for x in clocks for time, offset in x.offsets)
    return Clock(0, clocks[0].dated, tuple(offsets))


def _with_gaps(bouts: pd.DataFrame) -> pd.DataFrame:
    bouts = bouts.sort_values("start", ignore_index=True)
    gaps = pd.DataFrame({"start": bouts.end.cummax().shift(), "end": bouts.start, "label": MISSING})
    return pd.concat([bouts, gaps[gaps.end - gaps.start > SHORTEST_GAP]])


def _by_period(bouts: pd.DataFrame, period: float, clock: Clock | None) -> pd.DataFrame:
    """A bout counts in the period where it starts. Wholly missing periods share one row."""
    times = bouts[["start", "end"]].to_numpy()
    # Where the clock is put forward or back, hours keep their length, and days follow it.
    wall_clock = clock
    if clock and period <= HOUR:
        wall_clock = clock._replace(offsets=clock.offsets[:1])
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
