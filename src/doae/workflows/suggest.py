"""Choosing what to label next: stretches that stand for what no label yet resembles."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.objects import as_recordings
from doae.model.model import Model
from doae.recordings.excerpts import excerpts
from doae.recordings.labels import find_classes
from doae.recordings.recording import Recording
from doae.seeds import make_rng
from doae.stages.batch import advance
from doae.stages.decision import squared_distances
from doae.stages.stage import Reach, total_reach
from doae.workflows.tables import interval_columns

# Unless given, a stretch lasts this many of the model's blocks, or this many frames if more.
STRETCH_BLOCKS = 12
STRETCH_FRAMES = 32
# Every pair of candidates is compared, so their number and their codes' width are limited.
MAX_CANDIDATES = 4000
DIMENSIONS = 64
# A candidate starts every quarter of a stretch.
STEPS_A_STRETCH = 4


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


class FirstColumns(NamedTuple):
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
    # `doae suggest` needs no estimator, and is spared the import of scikit-learn.
    from doae.estimators.base import require
    from doae.estimators.frames import FrameClassifier, SignalEncoder

    require(estimator, FrameClassifier, SignalEncoder)
    model = estimator.fitted()
    recordings = as_recordings(X, channels=model.intake.channels)
    stretches = sample_stretches(model, recordings, seconds, random_state)
    return pick_stretches(model, stretches, count)


def pick_stretches(model: Model, stretches: Stretches, count: int) -> pd.DataFrame:
    """The rows for labels.csv. Each stretch is moved to lie within its segment."""
    recordings, _, places, codes, labels = stretches
    rows = []
    for choice in _cover(places, codes, labels >= 0, count):
        number, start, stop = frames_of(model, stretches, choice)
        recording = recordings[number]
        times = interval_columns(recording, np.array([start]), np.array([stop]))
        rows.append([recording.name or int(number), times["start"][0], times["end"][0], ""])
    return pd.DataFrame(rows, columns=["file", "start", "end", "label"])


def frames_of(model: Model, stretches: Stretches, at: int) -> tuple[int, int, int]:
    number, segment, middle, _ = stretches.places[at]
    recording = stretches.recordings[int(number)]
    span = recording.segments[int(segment)]
    rate = recording.rate or model.intake.rate or 1
    length = np.clip(round(stretches.seconds * rate), 1, span.stop - span.start)
    start = np.clip(round(span.start + middle - length / 2), span.start, span.stop - length)
    return int(number), int(start), int(start + length)


def sample_stretches(
    model: Model, recordings: Sequence[Recording], seconds: float | None, seed: int
) -> Stretches:
    if seconds is not None and not 0 < seconds < np.inf:
        raise DoaeError(f"The stretches would last {seconds} s. Give a positive length.")
    rate = model.intake.rate or 1
    stride = total_reach(model.encoder).stride
    seconds = seconds or max(STRETCH_BLOCKS * stride, STRETCH_FRAMES) / rate
    length = seconds * rate / stride
    rng = make_rng(seed)
    sample = excerpts(recordings, seed)
    pieces = model.intake.pieces(list(sample.values()), find_classes(recordings))
    pieces = advance([*model.encoder, FirstColumns(DIMENSIONS)], pieces)
    spans = [
        (number, segment, span)
        for number, recording in sample.items()
        for segment, span in enumerate(recording.segments)
    ]
    places = []
    codes = []
    labels = []
    for piece, (number, segment, span) in zip(pieces, spans, strict=True):
        size = int(np.clip(np.ceil(length), 1, len(piece.values)))
        frames_a_row = (span.stop - span.start) / len(piece.values)
        for start in range(0, len(piece.values) - size + 1, max(size // STEPS_A_STRETCH, 1)):
            middle = (start + size / 2) * frames_a_row
            places.append((number, segment, middle, (size + 1) * frames_a_row))
            codes.append(piece.values[start : start + size].mean(axis=0))
            own = piece.labels[start + size // 2]
            near = piece.labels[max(start - 1, 0) : start + size + 1]
            labels.append(own if own >= 0 else near.max())
    order = rng.permutation(len(codes))
    is_labelled = np.array(labels)[order] >= 0
    kept = np.append(order[~is_labelled][:MAX_CANDIDATES], order[is_labelled][:MAX_CANDIDATES])
    return Stretches(sample, seconds, *(np.array(x)[kept] for x in (places, codes, labels)))


def _cover(places: np.ndarray, codes: np.ndarray, labelled: np.ndarray, count: int) -> list[int]:
    """Greedy k-medoids: each choice most shortens the distances to the nearest labelled stretch."""
    free = np.flatnonzero(~labelled)
    recording, segment, middle, length = places[free].T
    distances = squared_distances(codes[free], codes[free]) ** 0.5
    if labelled.any():
        nearest = squared_distances(codes[free], codes[labelled]).min(axis=1) ** 0.5
    else:
        nearest = np.full(len(free), distances.max(initial=0), dtype=np.float32)
    chosen = []
    available = np.ones(len(free), dtype=bool)
    while len(chosen) < count and available.any():
        totals = np.minimum(distances, nearest).sum(axis=1)
        best = np.where(available, totals, np.inf).argmin()
        chosen.append(int(free[best]))
        nearest = np.minimum(nearest, distances[best])
        same_segment = (recording == recording[best]) & (segment == segment[best])
        overlaps = same_segment & (abs(middle - middle[best]) < length)
        available &= ~overlaps
    return chosen
