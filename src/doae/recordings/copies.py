"""Recordings that hold the same frames: copies of a file, excerpts, and exports that overlap.

They are told by their values alone. Each recording gives one short probe from near its start,
which is looked for in all the others. Where it is found, the two are laid side by side, and they
overlap if they agree for as long as both have frames.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doae.recordings.names import channel_key
from doae.recordings.recording import Recording

# A probe spans this many changes of value. A sensor at rest reads the same in any recording.
PROBE_CHANGES = 8
# It is the first that does not recur among this many, since a square wave would fit anywhere.
CANDIDATE_PROBES = 4096
# A part of a recording counts from this many different frames, which chance does not repeat.
FEWEST_DIFFERENT_FRAMES = 16
# Odd and with well-mixed bits: 2⁶⁴ over the golden ratio.
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Overlap(NamedTuple):
    """Two recordings, by their positions in a list, and the frames of each that they share."""

    first: int
    second: int
    in_first: slice
    in_second: slice


def find_overlaps(recordings: Sequence[Recording]) -> list[Overlap]:
    """
    >>> whole = Recording(np.sqrt(np.arange(100)))
    >>> find_overlaps([whole.cut(0, 60), whole.cut(30, 100)])
    [Overlap(first=0, second=1, in_first=slice(30, 60, None), in_second=slice(0, 30, None))]
    """
    if len(recordings) < 2:
        return []
    hashes = [_frame_hashes(recording) for recording in recordings]
    owners = defaultdict(list)
    for number, own in enumerate(hashes):
        frames, probes = _probes(own)
        _, firsts, counts = np.unique(
            probes[:CANDIDATE_PROBES], return_index=True, return_counts=True
        )
        if (counts == 1).any():
            at = firsts[counts == 1].min()
            owners[probes[at]].append((number, int(frames[at])))
    if not owners:
        return []
    wanted = np.array(sorted(owners))
    overlaps = {}
    for number, own in enumerate(hashes):
        frames, probes = _probes(own)
        is_found = wanted[np.searchsorted(wanted, probes) % len(wanted)] == probes
        for frame, probe in zip(frames[is_found].tolist(), probes[is_found], strict=True):
            for owner, its_frame in owners[probe]:
                (first, in_first), (second, in_second) = sorted(
                    [(number, frame), (owner, its_frame)]
                )
                if first == second or (first, second) in overlaps:
                    continue
                if shared := _shared(hashes[first], hashes[second], in_first - in_second):
                    overlaps[first, second] = Overlap(first, second, *shared)
    return [overlaps[pair] for pair in sorted(overlaps)]


def copy_groups(recordings: Sequence[Recording]) -> list[int]:
    """For each recording, the position of the first that a chain of overlaps ties it to."""
    groups = np.arange(len(recordings))
    for overlap in find_overlaps(recordings):
        earlier, later = sorted(groups[[overlap.first, overlap.second]])
        groups[groups == later] = earlier
    return groups.tolist()


def repeated_frames(recordings: Sequence[Recording]) -> list[list[slice]]:
    """For each recording, the frames that an earlier one has too."""
    repeated: list[list[slice]] = [[] for _ in recordings]
    for overlap in find_overlaps(recordings):
        repeated[overlap.second].append(overlap.in_second)
    return repeated


def _frame_hashes(recording: Recording) -> np.ndarray:
    """A number for each frame, whatever the order of its channels and the size of its floats."""
    ranks = np.argsort(np.argsort([channel_key(name) for name in recording.channels]))
    weights = _powers(len(ranks))[ranks]
    hashes = []
    for _, part in recording.in_parts():
        # NaN and zero each have several patterns of bits.
        values = np.nan_to_num(part.values.astype(np.float32), nan=np.inf) + np.float32(0)
        hashes.append(values.view(np.uint32) @ weights)
    return np.concatenate(hashes)


def _probes(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frames at which a probe could start, and a number for the changes that follow each."""
    changes = np.flatnonzero(hashes[1:] != hashes[:-1]) + 1
    if len(changes) < PROBE_CHANGES:
        return changes[:0], hashes[:0]
    windows = np.lib.stride_tricks.sliding_window_view(hashes[changes], PROBE_CHANGES)
    return changes[: len(windows)], windows @ _powers(PROBE_CHANGES)


def _powers(count: int) -> np.ndarray:
    return np.cumprod(np.full(count, MULTIPLIER))


def _shared(first: np.ndarray, second: np.ndarray, offset: int) -> tuple[slice, slice] | None:
    """The frames of each that agree, if all do when `second` starts `offset` frames later."""
    start = max(offset, 0)
    stop = min(len(first), offset + len(second))
    in_first = slice(start, stop)
    in_second = slice(start - offset, stop - offset)
    if not np.array_equal(first[in_first], second[in_second]):
        return None
    is_whole = stop - start == len(first) == len(second)
    if is_whole or len(np.unique(first[in_first])) >= FEWEST_DIFFERENT_FRAMES:
        return in_first, in_second
    return None
