"""Choosing what to label next, from features that are computed once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doae.model.model import Model
from doae.recordings.labels import labels_and_answers
from doae.recordings.marks import RANDOM, SUGGESTED
from doae.recordings.recording import Recording
from doae.seeds import make_rng
from doae.workflows.suggest import _cover, frames_of, sample_stretches


class Suggestion(NamedTuple):
    recording: int
    """Its position among the recordings."""
    start: int
    stop: int
    """In frames."""
    why: str
    origin: str
    """For labels.csv: "suggested" or "random"."""


class Suggester:
    """Making one computes the features. It then answers quickly, and keeps no labels."""

    def __init__(
        self,
        model: Model,
        recordings: Sequence[Recording],
        seconds: float | None = None,
        seed: int = 0,
    ) -> None:
        self._seed = seed
        blank = [recording.replace(labels=None) for recording in recordings]
        self._stretches = sample_stretches(model, blank, seconds, seed)
        self.seconds = self._stretches.seconds
        frames = []
        for at in range(len(self._stretches.places)):
            number, start, stop = frames_of(model, self._stretches, at)
            time = self._stretches.recordings[number].times_at(np.array([start]))
            first = int(recordings[number].frames_at(time)[0])
            frames.append((number, first, first + stop - start))
        self._frames = np.array(frames)

    def suggest(
        self,
        recordings: Sequence[Recording],
        count: int = 1,
        classifier: Model | None = None,
        shown: Sequence[Suggestion] = (),
    ) -> list[Suggestion]:
        """The best first. `recordings` are the same as at first, with today's labels."""
        _, _, places, codes, _ = self._stretches
        why = "Like much that has no label yet"
        picks = _cover(places, codes, self._is_answered(recordings, shown), count)
        return [Suggestion(*self._frames[at].tolist(), why, SUGGESTED) for at in picks]

    def _is_answered(
        self, recordings: Sequence[Recording], shown: Sequence[Suggestion]
    ) -> np.ndarray:
        said = [labels_and_answers(recording) for recording in recordings]
        return np.array(
            [
                any(label is not None for label in said[number].cut(start, stop).values)
                or _overlaps(shown, number, start, stop)
                for number, start, stop in self._frames
            ]
        )


def at_random(
    recordings: Sequence[Recording],
    seconds: float,
    count: int = 1,
    shown: Sequence[Suggestion] = (),
    seed: int = 0,
) -> list[Suggestion]:
    """Stretches drawn by chance from the time that has no answer yet. It needs no model."""
    rng = make_rng(seed)
    gaps = []
    for number, recording in enumerate(recordings):
        said = labels_and_answers(recording).merged(recording.boundaries)
        gaps += [(number, start, stop) for start, stop, x in zip(*said, strict=True) if x is None]
    for taken in shown:
        gaps = _without(gaps, taken)
    picks = []
    while gaps and len(picks) < count:
        durations = np.array([(stop - start) * recordings[at].period for at, start, stop in gaps])
        number, first, last = gaps[rng.choice(len(gaps), p=durations / durations.sum())]
        length = np.clip(round(seconds / recordings[number].period), 1, last - first)
        start = int(rng.integers(first, last - length + 1))
        why = "Drawn at random, for a fair test"
        picks.append(Suggestion(number, start, start + int(length), why, RANDOM))
        gaps = _without(gaps, picks[-1])
    return picks


def _without(gaps: list[tuple[int, int, int]], taken: Suggestion) -> list[tuple[int, int, int]]:
    left = []
    for number, start, stop in gaps:
        if number == taken.recording:
            left += [
                (number, start, min(stop, taken.start)),
                (number, max(start, taken.stop), stop),
            ]
        else:
            left.append((number, start, stop))
    return [(number, start, stop) for number, start, stop in left if start < stop]


def _overlaps(shown: Sequence[Suggestion], number: int, start: int, stop: int) -> bool:
    return any(x.recording == number and x.start < stop and start < x.stop for x in shown)
