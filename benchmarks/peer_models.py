"""The peers: MiniRocket with ridge, and rolling features under extra trees or LightGBM.

A peer sees standardised channels, and gives class scores once a step. Its features depend on no
label, so one table of them serves every draw.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numba
import numpy as np
from aeon.transformations.collection.convolution_based import MiniRocket
from lightgbm import LGBMClassifier
from measures import UNLABELLED, by_recording, class_numbers
from rolling import count_blocks, rolling_features
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

MAX_WINDOWS = 5000
MAX_TREE_ROWS = 20_000
# A row weighs its class's count to this power: most of the way to balanced classes.
WEIGHT_POWER = -0.75
# Scoring in batches keeps the scaled copy of MiniRocket's 10,000 columns small.
BATCH_ROWS = 2000


def step_centres(recording, step):
    return np.arange(count_blocks(len(recording), step)) * step + step // 2


def step_truth(recordings, classes, step):
    """The class number at the centre of each step, with the recordings end to end."""
    return class_numbers([r.labels[step_centres(r, step)] for r in recordings], classes)


def steps_by_recording(rows, recordings, step):
    return by_recording(rows, [count_blocks(len(r), step) for r in recordings])


def frame_guesses(step_scores, recordings, step):
    """Each frame takes the best class of the nearest step. Scores are an array a recording."""
    guesses = [
        scores.argmax(axis=1).take(np.arange(len(r)) // step, mode="clip")
        for scores, r in zip(step_scores, recordings, strict=True)
    ]
    return np.concatenate(guesses)


class Standardiser:
    def __init__(self, train):
        values = np.concatenate([r.values for r in train])
        deviation = values.std(axis=0, dtype=float)
        self.mean = values.mean(axis=0, dtype=float).astype(np.float32)
        self.scale = np.where(deviation > 0, deviation, 1).astype(np.float32)

    def __call__(self, recording):
        return (recording.values - self.mean) / self.scale


class RollingFeatures:
    def __init__(self, train, problem):
        self.standardise = Standardiser(train)
        self.step = problem.step

    def table(self, recordings):
        """A row for each step, with the recordings end to end."""
        return np.vstack([rolling_features(self.standardise(r), self.step) for r in recordings])


class Windows:
    """The window around each step. A recording's first and last frames stand in past its ends."""

    def __init__(self, recordings, standardise, problem):
        padding = ((problem.window // 2, problem.window // 2), (0, 0))
        padded = [np.pad(standardise(r), padding, mode="edge") for r in recordings]
        offsets = np.cumsum([0, *map(len, padded[:-1])])
        centres = [step_centres(r, problem.step) for r in recordings]
        self.starts = np.concatenate([c + at for c, at in zip(centres, offsets, strict=True)])
        self.view = np.lib.stride_tricks.sliding_window_view(np.vstack(padded), problem.window, 0)

    def __len__(self):
        return len(self.starts)

    def __getitem__(self, rows):
        return np.ascontiguousarray(self.view[self.starts[rows]])


@dataclass
class RocketTable:
    """Indexed like an array, it transforms only the windows that are asked for."""

    rocket: MiniRocket
    windows: Windows

    def __getitem__(self, rows):
        return self.rocket.transform(self.windows[rows])


class RocketFeatures:
    def __init__(self, train, problem):
        self.standardise = Standardiser(train)
        self.problem = problem
        windows = Windows(train, self.standardise, problem)
        sample = windows[sample_rows(np.arange(len(windows)), MAX_WINDOWS)]
        self.rocket = MiniRocket(n_jobs=numba.get_num_threads(), random_state=0).fit(sample)

    def table(self, recordings):
        return RocketTable(self.rocket, Windows(recordings, self.standardise, self.problem))


def sample_rows(rows, limit):
    return np.random.default_rng(0).permutation(rows)[:limit]


def fit_scaled(ridge, x, y):
    return make_pipeline(StandardScaler(copy=False), ridge).fit(x, y)


def fit_ridge(x, y, class_weight=None):
    ridge = RidgeClassifierCV(alphas=np.logspace(-3, 5, 9), class_weight=class_weight)
    return fit_scaled(ridge, x, y)


def row_weights(y):
    weights = np.bincount(y)[y] ** WEIGHT_POWER
    return weights / weights.mean()


def fit_extra_trees(x, y):
    trees = ExtraTreesClassifier(200, n_jobs=-1, random_state=0)
    return trees.fit(x, y, sample_weight=row_weights(y))


def fit_lightgbm(x, y):
    trees = LGBMClassifier(
        n_estimators=100,
        num_leaves=15,
        colsample_bytree=0.15,
        n_jobs=-1,
        random_state=0,
        verbose=-1,
    )
    return trees.fit(x, y, sample_weight=row_weights(y))


class Peer(NamedTuple):
    features: type
    fit_classifier: Callable
    max_rows: int

    def fit(self, table, truth):
        """A classifier of the table's rows, from a sample of those that are labelled."""
        rows = sample_rows(np.flatnonzero(truth != UNLABELLED), self.max_rows)
        return self.fit_classifier(table[rows], truth[rows])


PEERS = {
    "minirocket": Peer(RocketFeatures, fit_ridge, MAX_WINDOWS),
    "minirocket_balanced": Peer(
        RocketFeatures, partial(fit_ridge, class_weight="balanced"), MAX_WINDOWS
    ),
    "extra_trees": Peer(RollingFeatures, fit_extra_trees, MAX_TREE_ROWS),
    "lightgbm": Peer(RollingFeatures, fit_lightgbm, MAX_TREE_ROWS),
}


def class_scores(classifier, rows, n_classes):
    """(rows, classes): the trees' probabilities or ridge's margins. Untrained classes come last."""
    if hasattr(classifier, "predict_proba"):
        known = classifier.predict_proba(rows)
    else:
        batches = np.split(rows, range(BATCH_ROWS, len(rows), BATCH_ROWS))
        known = np.concatenate([classifier.decision_function(batch.copy()) for batch in batches])
    if known.ndim == 1:  # Ridge gives one margin for two classes.
        known = np.column_stack([-known, known])
    scores = np.full((len(rows), n_classes), known.min())
    scores[:, classifier.classes_] = known
    return scores
