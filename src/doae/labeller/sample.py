"""As much of a folder as a quick model can learn from between two edits."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np

from doae.labeller.copies import copied
from doae.progress import track
from doae.recordings.chunks import chunks
from doae.recordings.excerpts import Place
from doae.recordings.frames import ArrayFrames
from doae.recordings.labels import labels_and_answers
from doae.recordings.recording import Recording
from doae.recordings.runs import end_to_end

# Labels may take up this share of a sample. Unlabelled time shows what else there is.
LABELLED_SHARE = 0.8
# Long labels are cut up, so that each class can come from about this many places,
PLACES_A_CLASS = 8
# but into no fewer frames than this.
MIN_PLACE_FRAMES = 256
# A label brings its own length of context on each side, within these numbers of frames.
MIN_CONTEXT_FRAMES = 64
MAX_CONTEXT_FRAMES = 256
# Unlabelled time is taken in stretches of this many frames.
UNLABELLED_FRAMES = 2048


class Sampler:
    """Takes much the same stretches each time, so that few have to be read from their files."""

    def __init__(self, quick: Callable[[int], Recording | None]) -> None:
        """`quick` gives a recording if it happens to be at hand in a form that is quick to read."""
        self._quick = quick
        self._read: dict[Place, ArrayFrames] = {}

    def sample(
        self, recordings: Sequence[Recording], budget: int, recent: Sequence[Place] = ()
    ) -> dict[int, Recording]:
        """By position: about `budget` frames, at their own times.

        The classes take turns, and each starts with its labels among those `recent` edits.
        """
        labelled = _within(_labelled_places(recordings, budget, recent), LABELLED_SHARE * budget)
        return self._filled_up(recordings, labelled, budget)

    def regardless_of_labels(
        self, recordings: Sequence[Recording], budget: int
    ) -> dict[int, Recording]:
        return self._filled_up(recordings, [], budget)

    def _filled_up(
        self, recordings: Sequence[Recording], places: Sequence[Place], budget: int
    ) -> dict[int, Recording]:
        if sum(map(len, recordings)) <= budget:
            return {number: recording.loaded() for number, recording in enumerate(recordings)}
        spare = budget - sum(place.stop - place.start for place in places)
        places = sorted({*places, *_within(_any_places(recordings), spare)})
        frames = {x: self._frames(recordings, x) for x in track(places, "Reading a sample")}
        self._read = {x: own for x, own in frames.items() if not recordings[x.number].in_memory}
        return {
            number: _joined(recordings[number], {place: frames[place] for place in own})
            for number, own in groupby(places, key=lambda place: place.number)
        }

    def _frames(self, recordings: Sequence[Recording], place: Place) -> ArrayFrames:
        if place in self._read:
            return self._read[place]
        recording = self._quick(place.number) or recordings[place.number]
        return copied(recording.frames.cut(place.start, place.stop).read())


def _labelled_places(
    recordings: Sequence[Recording], budget: int, recent: Sequence[Place]
) -> list[Place]:
    """Stretches that hold every label, the most wanted first."""
    runs = defaultdict(list)
    for number, recording in enumerate(recordings):
        own = recording.runs
        for start, stop, label in zip(*(column.tolist() for column in own), strict=True):
            if label is not None:
                runs[label].append(Place(number, start, stop))
    share = max(budget // (PLACES_A_CLASS * max(len(runs), 1)), MIN_PLACE_FRAMES)
    # A power of two, so that a small change of budget cuts the labels as before.
    size = 2 ** int(np.log2(share))
    turns = []
    for of_class in runs.values():
        taken = 0
        for number, start, stop in _in_order(of_class, size, recent):
            margin = min(max(stop - start, MIN_CONTEXT_FRAMES), MAX_CONTEXT_FRAMES)
            first, last = max(start - margin, 0), min(stop + margin, len(recordings[number]))
            turns.append((taken, Place(number, first, last)))
            taken += last - first
    return [place for _, place in sorted(turns)]


def _in_order(labels: Sequence[Place], size: int, recent: Sequence[Place]) -> list[Place]:
    """One class's labels in parts. Every label gives a part before any gives a second."""
    edited = {edit.number for edit in recent}
    ranked = []
    for number, start, stop in labels:
        parts = _cut_up(Place(number, start, stop), size)
        is_recent = number in edited and any(
            edit.number == number and edit.start < stop and start < edit.stop for edit in recent
        )
        # The hash of whole numbers is arbitrary, but the same each time.
        for turn, part in enumerate(sorted(parts, key=hash)):
            ranked.append((turn, not is_recent, hash(part), part))
    return [part for *_, part in sorted(ranked)]


def _any_places(recordings: Sequence[Recording]) -> list[Place]:
    """Stretches that cover everything, in an order that is arbitrary but always the same."""
    places = []
    for number, recording in enumerate(recordings):
        places += _cut_up(Place(number, 0, len(recording)), UNLABELLED_FRAMES)
    return [places[at] for at in np.random.default_rng(0).permutation(len(places))]


def _cut_up(place: Place, size: int) -> list[Place]:
    number, start, stop = place
    return [
        Place(number, start + own.start, start + own.stop) for own, _ in chunks(stop - start, size)
    ]


def _within(places: Sequence[Place], budget: float) -> Sequence[Place]:
    """The first of them, up to the one that fills the budget."""
    totals = np.cumsum([place.stop - place.start for place in places])
    return places[: int(np.searchsorted(totals, budget)) + 1]


def _joined(recording: Recording, parts: dict[Place, ArrayFrames]) -> Recording:
    """The parts are in order, and may overlap. Wherever frames are skipped is a boundary."""
    all_labels = labels_and_answers(recording)
    all_origins = recording.origins
    gaps = np.array(recording.boundaries, dtype=int)
    values, times, labels, origins, boundaries = [], [], [], [], []
    length = 0
    reached = 0
    for (_, first, stop), frames in parts.items():
        start = max(first, reached)
        if start >= stop:
            continue
        if start > reached:
            boundaries.append(length)
        boundaries += (gaps[(gaps >= start) & (gaps < stop)] - start + length).tolist()
        values.append(frames.values[start - first :])
        times.append(frames.all_times()[start - first :])
        labels.append(all_labels.cut(start, stop))
        origins.append(all_origins.cut(start, stop))
        length += stop - start
        reached = stop
    return recording.replace(
        values=ArrayFrames(np.concatenate(values), np.concatenate(times)),
        labels=end_to_end(labels),
        origins=end_to_end(origins),
        boundaries=boundaries,
    )
