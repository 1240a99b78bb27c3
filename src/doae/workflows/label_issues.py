"""Given labels that a model confidently disagrees with."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.recordings.labels import class_runs
from doae.recordings.recording import Recording
from doae.workflows.guesses import Guess
from doae.workflows.run_times import interval_columns

# A run is an issue if its frames' mean confidence in one other class reaches this.
MIN_CONFIDENCE = 0.5
# A longer run is judged by an even sample of its frames, to bound memory.
MAX_FRAMES = 2**16
COLUMNS = ["file", "start", "end", "given", "predicted", "confidence"]


class Issue(NamedTuple):
    confidence: float
    recording: int
    start: int
    stop: int
    given: int
    predicted: int


def find_label_issues(
    recordings: Sequence[Recording], guesses: Sequence[Guess], classes: np.ndarray, count: int
) -> tuple[pd.DataFrame, int]:
    """The `count` labelled runs that look most like one other class, and how many do in all."""
    issues = doubtful_runs(recordings, guesses, classes)
    rows = []
    for confidence, number, start, stop, given, predicted in issues[:count]:
        times = interval_columns(recordings[number], np.array([start]), np.array([stop]))
        where = times["file"] or number, times["start"][0], times["end"][0]
        rows.append([*where, classes[given], classes[predicted], confidence])
    return pd.DataFrame(rows, columns=COLUMNS), len(issues)


def doubtful_runs(
    recordings: Sequence[Recording], guesses: Sequence[Guess], classes: np.ndarray
) -> list[Issue]:
    """The most doubtful first."""
    issues = []
    for number, (recording, guess) in enumerate(zip(recordings, guesses, strict=True)):
        runs = class_runs(recording, classes).merged(recording.boundaries)
        for start, stop, given in np.transpose(runs)[runs.values >= 0]:
            sample = guess.cut(slice(start, stop, 1 + (stop - start) // MAX_FRAMES))
            sample = sample.cut(sample.numbers >= 0)
            if not len(sample.numbers):  # No fold held it out.
                continue
            votes = np.bincount(sample.numbers, sample.confidence) / len(sample.numbers)
            predicted = int(votes.argmax())
            if predicted != given and votes.max() >= MIN_CONFIDENCE:
                issues.append(Issue(float(votes.max()), number, start, stop, given, predicted))
    return sorted(issues, reverse=True)
