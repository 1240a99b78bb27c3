"""Given labels that a model confidently disagrees with."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from doae.recordings.labels import class_numbers, find_runs
from doae.recordings.recording import Recording
from doae.workflows.evaluate import Guess
from doae.workflows.tables import interval_columns

# The mean, over a labelled run, of the confidence in one other class.
LEAST_DOUBT = 0.5
COLUMNS = ["file", "start", "end", "given", "predicted", "confidence"]


def doubtful_labels(
    recordings: Sequence[Recording], guesses: Sequence[Guess], classes: np.ndarray
) -> pd.DataFrame:
    """The labelled runs that mostly look like one other class, the likeliest mistake first."""
    rows = []
    for number, (recording, guess) in enumerate(zip(recordings, guesses, strict=True)):
        runs = find_runs(class_numbers(recording, classes), recording.boundaries)
        for start, stop, given in np.transpose(runs)[runs.values >= 0]:
            votes = np.bincount(guess.numbers[start:stop], guess.confidence[start:stop])
            other, doubt = votes.argmax(), votes.max() / (stop - start)
            if other != given and doubt >= LEAST_DOUBT:
                times = interval_columns(recording, np.array([start]), np.array([stop]))
                where = recording.name or number, times["start"][0], times["end"][0]
                rows.append([*where, classes[given], classes[other], float(doubt)])
    return pd.DataFrame(rows, columns=COLUMNS).sort_values("confidence", ascending=False)
