"""As much of some recordings as learning looks at, in memory."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from doae.parallel import batches, on_workers
from doae.recordings.chunks import chunks
from doae.recordings.pieces import taking_turns
from doae.recordings.recording import Recording
from doae.recordings.runs import end_to_end

MAX_VALUES, MIN_FRAMES, MAX_FRAMES = 2**25, 2**17, 2**22
N_EXCERPTS, EXCERPTS_A_CLASS = 256, 4


def excerpts(recordings: Sequence[Recording], seed: int | None) -> dict[int, Recording]:
    """By position: everything if it fits, or else stretches in which the classes take turns.

    The stretches of one recording keep their times, and have boundaries between them.
    """
    widest = max(len(recording.channels) for recording in recordings)
    budget = min(max(MAX_VALUES // widest, MIN_FRAMES), MAX_FRAMES)
    chosen = list(enumerate(recordings))
    if sum(map(len, recordings)) > budget:
        places = _places(recordings, budget, np.random.default_rng(seed))
        chosen = [(number, recordings[number].cut(start, stop)) for number, start, stop in places]
    numbers, parts = zip(*chosen, strict=True)
    if not all(part.in_memory for part in parts):
        tasks = batches(parts, [len(part) for part in parts], budget // 16)
        parts = chain.from_iterable(on_workers(_copies, tasks, "Reading what to learn from"))
    found = defaultdict(list)
    for number, part in zip(numbers, parts, strict=True):
        found[number].append(part)
    return {number: _joined(found.pop(number)) for number in list(found)}


def _places(
    recordings: Sequence[Recording], budget: int, rng: np.random.Generator
) -> list[list[int]]:
    """The recording, start and stop of each stretch."""
    labels = {label for recording in recordings for label in recording.runs.values}
    places, present, size = [], [], budget // max(N_EXCERPTS, EXCERPTS_A_CLASS * len(labels)) or 1
    for number, recording in enumerate(recordings):
        runs = recording.runs
        for own, _ in chunks(len(recording), size):
            places.append([number, own.start, own.stop])
            present.append(set(runs.cut(own.start, own.stop).values))
    order = taking_turns(present, rng)
    totals = np.cumsum([places[at][2] - places[at][1] for at in order])
    merged: list[list[int]] = []
    for number, start, stop in (places[at] for at in np.sort(order[totals <= budget])):
        if merged and merged[-1][::2] == [number, start]:
            start = merged.pop()[1]
        merged.append([number, start, stop])
    return merged


def _copies(parts: Sequence[Recording]) -> list[Recording]:
    """A view would keep the whole of its slab in memory."""
    return [x.replace(values=x.values.copy("K"), lines=None) for x in map(Recording.loaded, parts)]


def _joined(parts: Sequence[Recording]) -> Recording:
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *map(len, parts)])
    return parts[0].replace(
        values=np.concatenate([part.values for part in parts]),
        times=np.concatenate([part.times for part in parts]),
        labels=end_to_end([part.runs for part in parts]),
        boundaries=[
            x + at for x, part in zip(starts, parts, strict=False) for at in part.ends[:, 0]
        ],
        lines=None,
    )
