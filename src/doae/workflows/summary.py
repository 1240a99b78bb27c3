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


def summary_tables(
    model: Model, labeller: Labeller, recordings: Sequence[Recording], period: float
) -> Iterator[pd.DataFrame]:
    """With dates, periods follow the clock. Without, they count from each recording's start."""
    for recording in recordings:
        check_period(recording, period)
    bouts, clocks = defaultdict(list), defaultdict(list)
    names = np.array([*model.class_labels, MISSING, UNKNOWN], dtype=object)
    for recording, found, times in find_bouts(model, labeller, recordings, mark_empty=True):
        clock = recording.calendar
        start, end = times + (clock.zero if clock else -recording.extent[0])
        key = recording.subject or recording.name, clock and clock.dated
        bouts[key].append(pd.DataFrame({"start": start, "end": end, "label": names[found.numbers]}))
        clocks[key].append(clock)
    for (subject, dated), tables in bouts.items():
        # By the calendar, the time between a subject's recordings is missing too.
        table = pd.concat(map(_with_gaps, [pd.concat(tables)] if dated else tables))
        clock = None if dated is None else _one_clock(clocks[subject, dated])
        yield _by_period(table, period, clock).assign(subject=subject)[COLUMNS]


def _one_clock(clocks: Sequence[Clock]) -> Clock:
    offsets = sorted((x.zero + time, offset) for x in clocks for time, offset in x.offsets)
    return Clock(0, clocks[0].dated, tuple(offsets))


def _with_gaps(bouts: pd.DataFrame) -> pd.DataFrame:
    bouts = bouts.sort_values("start", ignore_index=True)
    gaps = pd.DataFrame({"start": bouts.end.cummax().shift(), "end": bouts.start, "label": MISSING})
    return pd.concat([bouts, gaps[gaps.end - gaps.start > 1e-4]])


def _by_period(bouts: pd.DataFrame, period: float, clock: Clock | None) -> pd.DataFrame:
    """A bout counts in the period where it starts. Wholly missing periods share one row."""
    times = bouts[["start", "end"]].to_numpy()
    # Where the clock is put forward or back, hours keep their length, and days follow it.
    face = clock and clock._replace(offsets=clock.offsets[: 1 if period <= 3600 else None])
    shown = times + (face.offset(times) if face else 0)
    rows = []
    for (start, end), (first, last), label in zip(
        times, (shown + np.array([1e-5, -1e-5])) // period, bouts.label, strict=True
    ):
        ends = [first, first + 1, last, last + 1]
        edges = np.unique(ends) if label == MISSING else np.arange(first, max(first, last) + 2)
        edges = face.time_of(edges * period) if face else edges * period
        seconds = np.diff(edges.clip(start, end))
        rows += zip(
            edges,
            edges[1:],
            [label] * len(seconds),
            seconds,
            np.arange(len(seconds)) == 0,
            strict=False,
        )
    table = pd.DataFrame(rows, columns=COLUMNS[1:]).groupby(COLUMNS[1:4], as_index=False).sum()
    if clock:
        table[["start", "end"]] = clock.text(table[["start", "end"]].to_numpy().ravel()).reshape(
            -1, 2
        )
    return table.round({"seconds": 3})
