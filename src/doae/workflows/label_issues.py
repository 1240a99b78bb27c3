"""Given labels that a model confidently disagrees with."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from doae.recordings.labels import class_runs
from doae.recordings.recording import Recording
from doae.workflows.evaluate import Guess
from doae.workflows.tables import interval_columns

# The mean, over a labelled run, of the confidence in one other class.
LEAST_DOUBT = 0.5
MOST_VOTERS = 2**16
COLUMNS = ["file", "start", "end", "given", "predicted", "confidence"]


def find_label_issues(
    recordings: Sequence[Recording], guesses: Sequence[Guess], classes: np.ndarray, count: int
) -> tuple[pd.DataFrame, int]:
    """The `count` labelled runs that look most like one other class, and how many do in all."""
    doubts = []
    for number, (recording, guess) in enumerate(zip(recordings, guesses, strict=True)):
        runs = class_runs(recording, classes).merged(recording.boundaries)
        for start, stop, given in np.transpose(runs)[runs.values >= 0]:
            voters = slice(start, stop, 1 + (stop - start) // MOST_VOTERS)
            votes = np.bincount(guess.numbers[voters], guess.confidence[voters])
            other, doubt = votes.argmax(), votes.max() / len(guess.numbers[voters])
            if other != given and doubt >= LEAST_DOUBT:
                doubts.append((float(doubt), number, start, stop, given, other))
    rows = []
    for doubt, number, start, stop, given, other in sorted(doubts, reverse=True)[:count]:
        times = interval_columns(recordings[number], np.array([start]), np.array([stop]))
        where = times["file"] or number, times["start"][0], times["end"][0]
        rows.append([*where, classes[given], classes[other], doubt])
    return pd.DataFrame(rows, columns=COLUMNS), len(doubts)
