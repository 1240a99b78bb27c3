"""Choosing what to label next: stretches that stand for what no label yet resembles."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.objects import as_recordings
from doae.methods.fit import make_rng
from doae.model.model import Model
from doae.recordings.excerpts import excerpts
from doae.recordings.labels import find_classes
from doae.recordings.recording import Recording
from doae.stages.base import Reach
from doae.stages.batch import advance, total_reach
from doae.stages.decision import squared_distances
from doae.workflows.tables import interval_columns

STRETCH_BLOCKS, STRETCH_FRAMES = 12, 32
MAX_CANDIDATES, DIMENSIONS = 4000, 64


class Stretches(NamedTuple):
    """A sample of overlapping stretches of one length."""

    recordings: dict[int, Recording]
    """What they were drawn from, by position."""
    seconds: float
    places: np.ndarray
    """For each: its recording, its segment, its middle frame there, and its length in frames."""
    codes: np.ndarray
    labels: np.ndarray
    """A class that occurs in each, as a position among the recordings' classes; or negative."""


class Columns(NamedTuple):
    """A stage that keeps the first columns."""

    width: int
    reach: Reach = Reach()

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows[:, : self.width].copy()


def suggest(
    estimator: Any, X: Any, *, count: int = 20, seconds: float | None = None, random_state: int = 0
) -> pd.DataFrame:
    """The `count` unlabelled stretches most worth labelling, the best first.

    `estimator` is a fitted `SignalEncoder` or `FrameClassifier`. The columns are those of
    labels.csv: file (a recording's name, or else its position), start, end, and a blank label.
    """
    model = estimator.fitted()
    stretches = sample_stretches(model, as_recordings(X), seconds, random_state)
    return pick_stretches(model, stretches, count)


def pick_stretches(model: Model, stretches: Stretches, count: int) -> pd.DataFrame:
    (recordings, seconds, places, codes, labels), rate, rows = stretches, model.intake.rate or 1, []
    for choice in _cover(places, codes, labels >= 0, count):
        number, segment, middle, _ = places[choice]
        recording = recordings[int(number)]
        span = recording.segments[int(segment)]
        length = min(max(round(seconds * (recording.rate or rate)), 1), span.stop - span.start)
        start = min(max(round(span.start + middle - length / 2), span.start), span.stop - length)
        times = interval_columns(recording, np.array([start]), np.array([start + length]))
        rows.append([recording.name or int(number), times["start"][0], times["end"][0], ""])
    return pd.DataFrame(rows, columns=["file", "start", "end", "label"])


def sample_stretches(
    model: Model, recordings: Sequence[Recording], seconds: float | None, seed: int
) -> Stretches:
    if seconds is not None and not 0 < seconds < np.inf:
        raise DoaeError(f"The stretches would last {seconds} s. Give a positive length.")
    rate, stride = model.intake.rate or 1, total_reach(model.encoder).stride
    seconds = seconds or max(STRETCH_BLOCKS * stride, STRETCH_FRAMES) / rate
    length = seconds * rate / stride
    rng, sample = make_rng(seed), excerpts(recordings, seed)
    pieces = model.intake.pieces(list(sample.values()), find_classes(recordings))
    pieces = advance([*model.encoder, Columns(DIMENSIONS)], pieces)
    spans = [(n, *span) for n, r in sample.items() for span in enumerate(r.segments)]
    stretches, codes, labels = [], [], []
    for piece, (number, segment, span) in zip(pieces, spans, strict=True):
        size = int(np.clip(np.ceil(length), 1, len(piece.values)))
        frames_a_row = (span.stop - span.start) / len(piece.values)
        for start in range(0, len(piece.values) - size + 1, max(size // 4, 1)):
            middle = (start + size / 2) * frames_a_row
            stretches.append((number, segment, middle, (size + 1) * frames_a_row))
            codes.append(piece.values[start : start + size].mean(axis=0))
            own = piece.labels[start + size // 2]
            near = piece.labels[max(start - 1, 0) : start + size + 1]
            labels.append(own if own >= 0 else near.max())
    marks, order = np.array(labels) >= 0, rng.permutation(len(codes))
    kept = np.concatenate([order[marks[order] == mark][:MAX_CANDIDATES] for mark in (0, 1)])
    return Stretches(sample, seconds, *(np.array(x)[kept] for x in (stretches, codes, labels)))


def _cover(stretches: np.ndarray, codes: np.ndarray, labelled: np.ndarray, count: int) -> list[int]:
    """Greedily take the stretch that most shortens everyone's way to the nearest labelled one."""
    free = np.flatnonzero(~labelled)
    distances = squared_distances(codes[free], codes[free]) ** 0.5
    ways = np.full(len(free), distances.max(initial=0), dtype=np.float32)
    if labelled.any():
        ways = squared_distances(codes[free], codes[labelled]).min(axis=1) ** 0.5
    chosen, available = [], np.ones(len(free), dtype=bool)
    while len(chosen) < count and available.any():
        best = np.where(available, np.minimum(distances, ways).sum(axis=1), np.inf).argmin()
        chosen.append(int(free[best]))
        ways = np.minimum(ways, distances[best])
        offsets = np.abs(stretches[free] - stretches[free[best]])
        available &= offsets[:, :2].any(axis=1) | (offsets[:, 2] >= stretches[free, 3])
    return chosen
