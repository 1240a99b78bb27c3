"""Recordings that repeat one another: copies of a file, and exports that overlap.

They are found as plagiarism is. Every window of frames is hashed, and a few are kept as
fingerprints, chosen by the hash itself so that each copy keeps the same ones. Fingerprints that
two recordings share at one offset show how they lie on each other.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.parallel import on_workers
from doae.recordings.labels import label_counts
from doae.recordings.names import channel_key
from doae.recordings.recording import Recording, name_of

# A window spans this many changes of value, which even a coarse sensor does not repeat by chance.
WINDOW_CHANGES = 24
# About this many are kept in all, which bounds memory.
MAX_FINGERPRINTS = 2**19
# An overlap needs this many shared fingerprints.
LEAST_SHARED = 4
# In seconds. Clocks that overlap by less are those of files that follow one another.
LEAST_CLOCK_OVERLAP = 1.0


class Repeat(NamedTuple):
    """Frames `start` to `stop` of one recording, which another holds too. Both are positions."""

    number: int
    start: int
    stop: int
    original: int
    offset: int
    """What to add to these frames' numbers for the original's."""


def find_repeats(recordings: Sequence[Recording]) -> list[Repeat]:
    """Of recordings that share frames, the original is the most labelled, and then the longest."""
    if len(recordings) < 2:
        return []
    spacing = 1 + sum(map(len, recordings)) // MAX_FINGERPRINTS
    tables = list(on_workers(partial(window_hashes, spacing), recordings, "Looking for copies"))
    # Of "a.csv" and "a - Copy.csv", the shorter name is the original's.
    merits = [(label_counts(r).total(), len(r), -len(r.name or "")) for r in recordings]
    order = sorted(range(len(recordings)), key=merits.__getitem__, reverse=True)
    prints = pd.concat([tables[at].assign(number=at) for at in order], ignore_index=True)
    first = prints.groupby("hash")[["number", "frame"]].transform("first")
    prints = prints.assign(original=first["number"], offset=first["frame"] - prints["frame"])
    repeated = prints[prints["original"] != prints["number"]]
    repeats = []
    for _, own in repeated.groupby("number"):
        votes = own[["number", "original", "offset"]].value_counts().reset_index()
        for number, original, offset, _ in (
            votes[votes["count"] >= LEAST_SHARED].to_numpy().tolist()
        ):
            start = max(-offset, 0)
            stop = min(len(recordings[number]), len(recordings[original]) - offset)
            # Where they overlap most must be shared, and not just a device's opening pattern.
            if _count_within(own, start, stop) > _count_within(tables[number], start, stop) / 2:
                repeats.append(Repeat(number, start, stop, original, offset))
    return repeats


def repeat_remarks(recordings: Sequence[Recording], repeats: Sequence[Repeat]) -> list[str]:
    remarks = []
    for number, start, stop, original, _ in repeats:
        name, other = (name_of(recordings[at], at) for at in (number, original))
        if stop - start == len(recordings[number]) == len(recordings[original]):
            remarks.append(f"{name} is a copy of {other}.")
        else:
            remarks.append(f"{name} repeats {stop - start:,} frames of {other}.")
    return remarks


def new_frames(number: int, frames: slice, repeats: Sequence[Repeat]) -> list[slice]:
    """The stretches of these frames of a recording that are in none of `repeats`."""
    stretches = []
    start = frames.start
    for repeat in sorted(repeat for repeat in repeats if repeat.number == number):
        stretches.append(slice(start, min(repeat.start, frames.stop)))
        start = max(start, repeat.stop)
    stretches.append(slice(start, frames.stop))
    return [stretch for stretch in stretches if stretch.start < stretch.stop]


def simultaneous(recordings: Sequence[Recording]) -> list[tuple[int, int]]:
    """Pairs that link all the recordings of one subject whose dates overlap."""
    by_subject = defaultdict(list)
    for number, recording in enumerate(recordings):
        clock = recording.calendar
        if recording.subject and clock and clock.dated:
            start, end = clock.zero + np.array(recording.extent)
            by_subject[recording.subject].append((start, end, number))
    pairs = []
    for spans in by_subject.values():
        latest_end, latest = -np.inf, 0
        for start, end, number in sorted(spans):
            if start + LEAST_CLOCK_OVERLAP < latest_end:
                pairs.append((latest, number))
            if end > latest_end:
                latest_end, latest = end, number
    return pairs


def window_hashes(spacing: int, recording: Recording) -> pd.DataFrame:
    """The hash, first frame and last of some windows. One that recurs tells nothing."""
    columns = np.argsort([channel_key(name) for name in recording.channels])
    # These hashes are kept in model files, so to change them is to change the format.
    multipliers = pd.util.hash_array(np.arange(1, len(columns) + 1)) | 1
    tables = []
    for frames, part in recording.in_parts():
        # In single precision, a copy in another format has the same bits. Adding 0 unsigns -0.
        values = np.nan_to_num(part.values[:, columns].astype(np.float32)) + 0
        rows = values.view(np.uint32) @ multipliers
        changes = np.flatnonzero(rows[1:] != rows[:-1]) + 1
        # Each change is hashed with the frame before it, so that their order counts in the sum.
        totals = np.cumsum(pd.util.hash_array(rows[changes] + 3 * rows[changes - 1]))
        hashes = totals[WINDOW_CHANGES:] - totals[:-WINDOW_CHANGES]
        kept = np.flatnonzero(hashes % spacing == 0)
        first, last = frames.start + changes[np.stack([kept, kept + WINDOW_CHANGES])]
        tables.append(pd.DataFrame({"hash": hashes[kept], "frame": first, "last": last}))
    return pd.concat(tables).drop_duplicates("hash", keep=False)


def _count_within(prints: pd.DataFrame, start: int, stop: int) -> int:
    return int(np.count_nonzero((prints["frame"] >= start) & (prints["last"] < stop)))
