"""The paper's Tables 1 and 2, on the bundled trials."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import t as student
from sklearn.linear_model import LogisticRegression

from doae.errors import Unsuitable
from doae.estimators.frames import FrameClassifier
from doae.methods.dense.memory import wire
from doae.methods.signals.scaling import fit_scale
from doae.progress import track
from doae.recordings.intake import Intake
from doae.recordings.labels import find_classes
from doae.recordings.recording import Recording
from doae.stages.layers import Lags
from doae.workflows.demo import TEST_SHARE, split_trials
from doae.workflows.search import candidates

LOGISTIC = "logistic regression"
PUBLISHED = {
    "sparse": "89.1 ± 5.4",
    "crbm": "88.7 ± 5.3",
    "denoising": "89.7 ± 4.8",
    "paper": "90.2 ± 3.5",
    LOGISTIC: None,
    "default": None,
}
PUBLISHED_ROUNDS = {1: "88.6 ± 5.5", 2: "89.6 ± 4.9", 3: "90.2 ± 3.5"}
# In frames, as the auto-encoders' `order`.
WINDOW = 5
# The customary level of a test.
SIGNIFICANCE = 0.05

Trials = Sequence[Recording]


def accuracy_tables(
    trials: Trials, n_splits: int, budget: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By method and by round of η. Each method tries `budget` settings within each training set."""
    by_method: dict[Any, list[float]] = {method: [] for method in PUBLISHED}
    by_round: dict[Any, list[float]] = {number: [] for number in PUBLISHED_ROUNDS}
    for seed, method in track([(s, m) for s in range(n_splits) for m in PUBLISHED], "Table 1"):
        train, test = split_trials(trials, seed)
        settings = _best_settings(method, train, budget, seed)
        by_method[method].append(_accuracy(settings, train, test))
        if method == "paper":
            for number, found in by_round.items():
                rounds = {"rounds": number, "all_rounds": True}
                found.append(_accuracy(settings | rounds, train, test))
    return (
        _table("method", by_method, PUBLISHED, "paper"),
        _table("round", by_round, PUBLISHED_ROUNDS, 1),
    )


def p_value_of(differences: np.ndarray) -> float:
    """The two-sided p of paired differences, allowing for splits that share data.

    This is Nadeau and Bengio's (2003) corrected resampled t-test.

    >>> round(p_value_of(np.array([1.0, 2.0, 3.0])), 3)
    0.149
    """
    count = len(differences)
    variance = differences.var(ddof=1) * (1 / count + TEST_SHARE / (1 - TEST_SHARE))
    return float(2 * student.sf(abs(differences.mean()) / np.sqrt(variance + 1e-12), count - 1))


def _best_settings(method: str, train: Trials, budget: int, seed: int) -> dict[str, Any]:
    fixed = {"method": method, "random_state": seed}
    if method == LOGISTIC:
        others = 10 ** np.random.default_rng(seed).uniform(-3, 2, budget - 1)
        options = [fixed | {"C": strength} for strength in (1.0, *others)]
    else:
        options = [fixed | changes for changes in candidates(fixed, budget)]
    if len(options) == 1:
        return options[0]
    inner_train, validation = split_trials(train, seed)
    return max(options, key=lambda settings: _accuracy(settings, inner_train, validation))


def _accuracy(settings: dict[str, Any], train: Trials, test: Trials) -> float:
    if settings["method"] == LOGISTIC:
        guesses = _logistic_labels(settings["C"], train, test)
    else:
        try:
            model = FrameClassifier(**settings).fit(train).fitted()
        except Unsuitable:
            return 0.0
        guesses = [model.classes[rows.argmax(axis=1)] for rows in model.probabilities(test)]
    truth = np.concatenate([np.asarray(trial.labels) for trial in test])
    return 100 * float(np.mean(np.concatenate(guesses) == truth))


def _logistic_labels(strength: float, train: Trials, test: Trials) -> list[np.ndarray]:
    """On the same windows as the auto-encoders see."""
    intake = Intake.of(train)
    classes = find_classes(train)
    pieces = intake.pieces(train, classes)
    scale = fit_scale(pieces)
    width = len(intake.signals)
    wiring = wire(np.full(width, WINDOW), WINDOW * width)
    lags = Lags(wiring.signals, wiring.lags)
    model = LogisticRegression(C=strength, max_iter=2000).fit(
        np.vstack([lags(scale(piece.values)) for piece in pieces]),
        np.concatenate([piece.labels for piece in pieces]),
    )
    segments = [segment for trial in test for segment in intake.segments(trial)]
    return [classes[model.predict(lags(scale(s.values)))][s.rows] for s in segments]


def _table(
    index: str, found: dict[Any, list[float]], published: dict[Any, Any], reference: Any
) -> pd.DataFrame:
    rows = {}
    for name, accuracies in found.items():
        row = {
            "here": f"{np.mean(accuracies):.1f} ± {np.std(accuracies, ddof=1):.1f}",
            "in the paper": published[name],
            "difference": None,
            "beyond noise": None,
        }
        if name != reference:
            differences = np.subtract(accuracies, found[reference])
            p_value = p_value_of(differences)
            row["difference"] = f"{differences.mean():+.1f}"
            verdict = "yes" if p_value < SIGNIFICANCE else "no"
            row["beyond noise"] = f"{verdict} (p = {p_value:.2f})"
        rows[name] = row
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(index)
