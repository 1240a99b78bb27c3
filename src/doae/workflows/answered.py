"""The time that a person has dealt with, and fair draws from the rest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.recordings.labels import labels_and_answers
from doae.recordings.marks import NONE, RANDOM, SKIP, STATE
from doae.recordings.recording import Recording
from doae.recordings.runs import Runs, aligned, end_to_end
from doae.seeds import make_rng

# What is known of a frame.
OPEN = 0
LABELLED = 1
NO_CLASS = 2
SKIPPED = 3
SHOWN = 4

FAIR = "Drawn at random, for a fair test"


class Suggestion(NamedTuple):
    recording: int
    """Its position among the recordings."""
    start: int
    stop: int
    """In frames."""
    why: str
    origin: str
    """For labels.csv: "suggested" or "random"."""


def frame_offsets(recordings: Sequence[Recording]) -> np.ndarray:
    """Laid end to end, the frame at which each recording starts, and the last one ends."""
    return np.cumsum([0, *map(len, recordings)])


def answered(recordings: Sequence[Recording], shown: Sequence[Suggestion] = ()) -> Runs:
    """What is known of each frame of the recordings, laid end to end.

    Labels that come from naming a state leave their frames open, since nobody has looked at them.
    """
    labels, origins = aligned(
        end_to_end([labels_and_answers(recording) for recording in recordings]),
        end_to_end([recording.origins for recording in recordings]),
    )
    is_open = pd.isna(labels.values) | (origins.values == STATE)
    cases = [is_open, labels.values == NONE, labels.values == SKIP]
    known = labels._replace(values=np.select(cases, [OPEN, NO_CLASS, SKIPPED], LABELLED))
    offsets = frame_offsets(recordings)
    spans = [offsets[x.recording] + np.array([x.start, x.stop]) for x in shown]
    return _with_shown(known, np.array(spans, dtype=int).reshape(-1, 2))


def frames_within(known: Runs, kinds: Sequence[int], spans: np.ndarray) -> np.ndarray:
    """How many frames of each of the (start, stop) `spans` are of these kinds."""
    totals = np.cumsum(known.lengths * np.isin(known.values, kinds))
    before = np.interp(spans, np.append(0, known.stops), np.append(0, totals))
    return np.round(before[:, 1] - before[:, 0])


def at_random(
    recordings: Sequence[Recording],
    seconds: float,
    count: int = 1,
    shown: Sequence[Suggestion] = (),
    seed: int = 0,
) -> list[Suggestion]:
    """Stretches drawn by chance from the time that has no answer yet. It needs no model."""
    rng = make_rng(seed)
    offsets = frame_offsets(recordings)
    boundaries = [
        offset + segment.start
        for offset, recording in zip(offsets.tolist(), recordings, strict=False)
        for segment in recording.segments
    ]
    periods = np.array([recording.period for recording in recordings])
    known = answered(recordings, shown)
    picks = []
    while len(picks) < count and np.any(known.values == OPEN):
        gaps = known.merged(boundaries)
        numbers = np.searchsorted(offsets, gaps.starts, "right") - 1
        durations = gaps.lengths * periods[numbers] * (gaps.values == OPEN)
        gap = rng.choice(len(durations), p=durations / durations.sum())
        number = int(numbers[gap])
        length = int(np.clip(round(seconds / periods[number]), 1, gaps.lengths[gap]))
        start = rng.integers(gaps.starts[gap], gaps.stops[gap] - length + 1)
        known = _with_shown(known, np.array([[start, start + length]]))
        start = int(start - offsets[number])
        picks.append(Suggestion(number, start, start + length, FAIR, RANDOM))
    return picks


def _with_shown(known: Runs, spans: np.ndarray) -> Runs:
    known = known.merged(spans[spans < known.stops[-1]].tolist())
    for first, last in np.searchsorted(known.starts, spans):
        inside = known.values[first:last]
        inside[inside == OPEN] = SHOWN
    return known
