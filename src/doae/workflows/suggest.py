"""Stretches to label next, as rows for labels.csv."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from doae.io.annotations.layout import SUGGESTED_COLUMNS
from doae.io.objects import as_recordings
from doae.model.model import Model
from doae.recordings.excerpts import Place
from doae.recordings.recording import Recording
from doae.workflows.answered import Suggestion, at_random
from doae.workflows.run_times import interval_columns
from doae.workflows.stretches import Stretches, sample_stretches, stretch_seconds
from doae.workflows.suggester import Suggester


def suggest(
    estimator: Any,
    X: Any,
    *,
    count: int = 20,
    seconds: float | None = None,
    random: bool = False,
    random_state: int = 0,
) -> pd.DataFrame:
    """The `count` unlabelled stretches most worth labelling, the best first.

    `estimator` is a fitted `StateFinder`, `SignalEncoder` or `FrameClassifier`, and `X` is
    recordings, as for `fit`. Each stretch lasts `seconds`, by default as suits the model's time
    scale. With `random`, they are drawn by chance, which makes them a fair test. The same
    `random_state` gives the same stretches.

    The columns are those of labels.csv: file (a recording's name, or else its position), start,
    end, a blank label and origin; and why each was picked.
    """
    # `doae suggest` needs no estimator, and is spared the import of scikit-learn.
    from doae.estimators.base import require
    from doae.estimators.frames import FrameClassifier, SignalEncoder
    from doae.estimators.states import StateFinder

    require(estimator, FrameClassifier, SignalEncoder, StateFinder)
    model = estimator.fitted()
    recordings = as_recordings(X, channels=model.intake.channels)
    return suggested_rows(model, recordings, count, seconds, random, random_state)


def suggested_rows(
    model: Model,
    recordings: Sequence[Recording],
    count: int,
    seconds: float | None,
    random: bool,
    seed: int,
) -> pd.DataFrame:
    if random:
        picks = at_random(recordings, stretch_seconds(model, seconds), count, seed=seed)
        return _table(picks, {Place(at, 0, len(x)): x for at, x in enumerate(recordings)})
    return pick_stretches(model, sample_stretches(model, recordings, seconds, seed), count, seed)


def pick_stretches(model: Model, stretches: Stretches, count: int, seed: int = 0) -> pd.DataFrame:
    recordings = stretches.given
    picks = Suggester(model, recordings, seed=seed, stretches=stretches).suggest(recordings, count)
    return _table(picks, stretches.recordings)


def _table(picks: Sequence[Suggestion], parts: dict[Place, Recording]) -> pd.DataFrame:
    """Times are taken from the parts, which spares reading a large file again."""
    rows = []
    for number, start, stop, why, origin in picks:
        place = next(x for x in parts if x.number == number and x.start <= start < x.stop)
        part = parts[place]
        starts, stops = np.array([[start], [stop]]) - place.start
        times = interval_columns(part, starts, stops)
        rows.append([part.name or number, times["start"][0], times["end"][0], "", origin, why])
    return pd.DataFrame(rows, columns=SUGGESTED_COLUMNS)
