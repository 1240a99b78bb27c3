"""The bouts of each subject or recording, laid on lines of time and cut into periods."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from doae.recordings.bout_floor import ROUNDING, floored
from doae.recordings.clock import HOUR, Clock
from doae.recordings.overlaps import Repeat, find_repeats, new_frames, repeat_remarks
from doae.recordings.recording import Recording
from doae.recordings.runs import find_runs
from doae.workflows.tables import NO_VALUES, Intervals

# A long absence is cut into its first period, its last, and all those between as one.
MAX_MISSING_PIECES = 3

log = logging.getLogger("doae")


class Timeline(NamedTuple):
    """Bouts that follow one another with no time between. Gaps are bouts of NO_VALUES."""

    edges: np.ndarray
    """In seconds: each bout's start, and then the last one's end."""
    numbers: np.ndarray


class Group(NamedTuple):
    """What is summed up together."""

    names: dict[str, str | None]
    """Its subject, and its file if it is one recording."""
    clock: Clock | None
    timelines: list[Timeline]
    """One if the recordings have dates, or else one for each."""


def group_timelines(
    found: Iterable[Intervals], by: str, repeats: Sequence[Repeat] = (), min_bout: float = 0.0
) -> list[Group]:
    """`by` is "subject" or "recording". The frames in `repeats` are left out."""
    names = {}
    stretches = defaultdict(list)
    clocks = defaultdict(list)
    for number, own in enumerate(found):
        recording = own.recording
        clock = recording.calendar
        zero = clock.zero if clock else -recording.extent[0]
        dated = clock.dated if clock else None
        if by == "recording":
            key = number, dated
            names[key] = {"file": recording.name, "subject": recording.subject}
        else:
            key = recording.subject or recording.name, dated
            names[key] = {"subject": key[0]}
        for frames in new_frames(number, slice(0, len(recording)), repeats):
            first, last = recording.times_at(np.array([frames.start, frames.stop - 1]))
            times = zero + own.times.clip(first, last + recording.period)
            stretches[key].append(own._replace(times=times))
            clocks[key].append(clock)
    groups = []
    for key, own in stretches.items():
        _, dated = key
        lines = [own] if dated else [[stretch] for stretch in own]
        clock = None if dated is None else _one_clock(clocks[key])
        groups.append(Group(names[key], clock, [_timeline(line, min_bout) for line in lines]))
    return groups


def pieces_of(group: Group, period: float) -> dict[str, np.ndarray]:
    """Columns with a row for each part of a bout that lies in one period.

    `start` and `end` are the period's. `length`, `latency` and the `previous` label are the whole
    bout's, and are given only on its first piece. An infinite period covers the whole group.
    """
    whole = [
        min(timeline.edges[0] for timeline in group.timelines),
        max(timeline.edges[-1] for timeline in group.timelines),
    ]
    parts = []
    for timeline in group.timelines:
        if np.isfinite(period):
            bouts, periods = _periods(timeline, period, group.clock)
        else:
            bouts = np.arange(len(timeline.numbers))
            periods = np.repeat(np.array(whole)[:, None], len(bouts), axis=1)
        parts.append(_pieces(timeline, bouts, periods))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def subject_repeats(recordings: Sequence[Recording]) -> list[Repeat]:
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


def _timeline(stretches: Sequence[Intervals], min_bout: float) -> Timeline:
    """Where stretches overlap, the one that starts first gives the label."""
    edges = np.unique(np.concatenate([stretch.times.ravel() for stretch in stretches]))
    edges = edges[np.diff(edges, prepend=-np.inf) > ROUNDING]
    middles = (edges[:-1] + edges[1:]) / 2
    numbers = np.full(len(middles), NO_VALUES)
    for stretch in sorted(stretches, key=lambda stretch: -stretch.times.min()):
        places = np.searchsorted(middles, stretch.times.T).tolist()
        for (first, stop), number in zip(places, stretch.numbers.tolist(), strict=True):
            if number != NO_VALUES:
                numbers[first:stop] = number
    # Where one recording takes over from another, a bout may have been cut short.
    gap_edges = find_runs(numbers == NO_VALUES).starts[1:].tolist()
    numbers = floored(numbers, np.stack([edges[:-1], edges[1:]]), min_bout, gap_edges)
    starts, _, numbers = find_runs(numbers)
    return Timeline(np.append(edges[starts], edges[-1]), numbers)


def _periods(
    timeline: Timeline, period: float, clock: Clock | None
) -> tuple[np.ndarray, np.ndarray]:
    """For each piece, its bout's position, and (2, pieces) its period's start and end."""
    # Where the clock is put forward or back, hours keep their length, and days follow it.
    if clock and period <= HOUR:
        clock = clock._replace(offsets=clock.offsets[:1], set_back=())
    times = np.stack([timeline.edges[:-1] + ROUNDING, timeline.edges[1:] - ROUNDING])
    first, last = (clock.shown(times) if clock else times) // period
    last = np.maximum(first, last)
    counts = (last - first + 1).astype(int)
    is_missing = timeline.numbers == NO_VALUES
    counts[is_missing] = np.minimum(counts[is_missing], MAX_MISSING_PIECES)

    bouts = np.repeat(np.arange(len(counts)), counts)
    stops = np.cumsum(counts)
    lower = first[bouts] + np.arange(len(bouts)) - (stops - counts)[bouts]
    lower[stops - 1] = last
    upper = np.roll(lower, -1)
    upper[stops - 1] = last + 1
    periods = period * np.stack([lower, upper])
    return bouts, clock.time_of(periods) if clock else periods


def _pieces(timeline: Timeline, bouts: np.ndarray, periods: np.ndarray) -> dict[str, np.ndarray]:
    edges, numbers = timeline
    start, end = periods.clip(edges[bouts], edges[bouts + 1])
    is_first = np.diff(bouts, prepend=-1) > 0
    # Latency counts the period's recorded time, and so not the day between two nights.
    recorded = np.where(numbers[bouts] == NO_VALUES, 0, end - start)
    before = np.append(0, np.cumsum(recorded)[:-1])
    runs = find_runs(periods[0])
    latency = before - np.repeat(before[runs.starts], runs.lengths)
    return {
        "start": periods[0],
        "end": periods[1],
        "number": numbers[bouts],
        "seconds": end - start,
        "length": np.where(is_first, np.diff(edges)[bouts], np.nan),
        "latency": np.where(is_first, latency, np.nan),
        "previous": np.where(is_first, np.append(NO_VALUES, numbers)[bouts], NO_VALUES),
    }
