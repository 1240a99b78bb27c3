"""As much of some recordings as learning looks at, in memory."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from doae.parallel import batches, on_workers
from doae.recordings.chunks import chunks
from doae.recordings.labels import labels_and_answers
from doae.recordings.pieces import taking_turns
from doae.recordings.recording import Recording
from doae.recordings.runs import end_to_end

# What is held for learning: 256 MB in double precision, but within these numbers of frames,
# so that wide data still shows some time, and narrow data does not bring huge times and labels.
MAX_VALUES = 2**25
MIN_FRAMES = 2**17
MAX_FRAMES = 2**22
# Enough stretches to spread over the data, and for each class to have a few.
N_EXCERPTS = 256
EXCERPTS_A_CLASS = 4
# The reading is shared out in about this many tasks.
N_TASKS = 16


class Place(NamedTuple):
    """Where a stretch lies."""

    number: int
    """Its recording's position."""
    start: int
    stop: int


def excerpts(recordings: Sequence[Recording], seed: int | None) -> dict[int, Recording]:
    """By position: everything if it fits, or else stretches in which the classes take turns.

    The stretches of one recording keep their times, and have boundaries between them.
    """
    found = defaultdict(list)
    for place, part in sampled_parts(recordings, seed).items():
        found[place.number].append(part)
    # Each recording's parts are let go as soon as they are joined.
    return {number: _joined(found.pop(number)) for number in list(found)}


def sampled_parts(
    recordings: Sequence[Recording], seed: int | None, max_frames: int | None = None
) -> dict[Place, Recording]:
    """Those stretches, in order and apart from each other. `max_frames` may lower the limit."""
    widest = max(len(recording.channels) for recording in recordings)
    budget = min(max(MAX_VALUES // widest, MIN_FRAMES), MAX_FRAMES)
    budget = min(budget, max_frames or budget)
    if sum(map(len, recordings)) > budget:
        places = _places(recordings, budget, np.random.default_rng(seed))
        parts = [recordings[number].cut(start, stop) for number, start, stop in places]
    else:
        places = [Place(number, 0, len(recording)) for number, recording in enumerate(recordings)]
        parts = recordings
    if not all(part.in_memory for part in parts):
        tasks = batches(parts, [len(part) for part in parts], budget // N_TASKS)
        parts = chain.from_iterable(on_workers(_copies, tasks, "Reading what to learn from"))
    return dict(zip(places, parts, strict=True))


def _places(recordings: Sequence[Recording], budget: int, rng: np.random.Generator) -> list[Place]:
    """Stretches of at most `budget` frames in all, in order. Neighbours are one stretch."""
    # What is none of the classes takes its turn too, so that its look-alikes can be told.
    said = [labels_and_answers(recording) for recording in recordings]
    labels = {label for runs in said for label in runs.values}
    size = max(budget // max(N_EXCERPTS, EXCERPTS_A_CLASS * len(labels)), 1)
    places = []
    present = []
    for number, (recording, runs) in enumerate(zip(recordings, said, strict=True)):
        for own, _ in chunks(len(recording), size):
            places.append(Place(number, own.start, own.stop))
            present.append(set(runs.cut(own.start, own.stop).values))
    order = taking_turns(present, rng)
    totals = np.cumsum([places[at].stop - places[at].start for at in order])
    merged: list[Place] = []
    for at in np.sort(order[totals <= budget]):
        place = places[at]
        if merged and merged[-1].number == place.number and merged[-1].stop == place.start:
            place = place._replace(start=merged.pop().start)
        merged.append(place)
    return merged


def _copies(parts: Sequence[Recording]) -> list[Recording]:
    """A view would keep the whole of its slab in memory."""
    return [x.replace(values=x.values.copy("K"), lines=None) for x in map(Recording.loaded, parts)]


def _joined(parts: Sequence[Recording]) -> Recording:
    if len(parts) == 1:
        return parts[0]
    boundaries = []
    start = 0
    for part in parts:
        boundaries += [start + segment.start for segment in part.segments]
        start += len(part)
    return parts[0].replace(
        values=np.concatenate([part.values for part in parts]),
        times=np.concatenate([part.times for part in parts]),
        labels=end_to_end([part.runs for part in parts]),
        answers=end_to_end([part.answers for part in parts]),
        origins=end_to_end([part.origins for part in parts]),
        boundaries=boundaries,
        lines=None,
    )
