"""The same recordings with a share of their labels, for a learning curve."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from doae.recordings.recording import Recording
from doae.recordings.runs import Runs


def with_share_of_labels(
    recordings: Sequence[Recording], share: float, rng: np.random.Generator
) -> list[Recording]:
    """Keep that share of each class's frames, in whole runs but for the last.

    Someone who labels less labels fewer runs, and not every other frame. From one state of `rng`,
    a larger share keeps all that a smaller one does.
    """
    all_runs = [recording.runs for recording in recordings]
    table = pd.DataFrame(
        {
            "label": pd.factorize(np.concatenate([runs.values for runs in all_runs]))[0],
            "length": np.concatenate([runs.lengths for runs in all_runs]),
        }
    )
    by_class = table.sample(frac=1, random_state=rng).groupby("label")["length"]
    wanted = np.ceil(share * by_class.transform("sum"))
    still_wanted = (wanted - by_class.cumsum()).sort_index() + table["length"]
    kept = still_wanted.clip(0, table["length"]).to_numpy(dtype=int)
    own_kept = np.split(kept, np.cumsum([len(runs.starts) for runs in all_runs])[:-1])
    return [
        recording.replace(labels=_shortened(runs, own)) if recording.has_labels else recording
        for recording, runs, own in zip(recordings, all_runs, own_kept, strict=True)
    ]


def _shortened(runs: Runs, lengths: np.ndarray) -> Runs:
    """Each run keeps its label for its first `lengths` frames."""
    ends = runs.starts + lengths
    starts = np.union1d(runs.starts, ends[ends < runs.stops])
    labels = runs.at(starts)
    labels[starts >= runs._replace(values=ends).at(starts)] = None
    return Runs.starting(starts, labels, runs.stops[-1])
