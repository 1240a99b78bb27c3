"""The order in which signals are worth keeping, by greedy forward selection."""

import numpy as np

from doae.methods.signals.features import MAX_ROWS, N_FEATURES

# As large as a feature's variance, so that what is left of a near copy gains little.
PENALTY = 1.0
# Each choice updates the whole covariance. Signals after these follow by weight alone.
MAX_CHOICES = 128


def rank_signals(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[int, ...]:
    """Positions of signals, in the order in which each adds most to those before it.

    `rows` are standardised features. What they are to explain is the labels or, with none, the
    features of all signals. `weights` scale each signal's gain.
    """
    n_signals = len(weights)
    covariance, cross = _covariances(rows, labels, weights)
    order: list[int] = []
    for _ in range(min(n_signals, MAX_CHOICES)):
        inverses = np.linalg.inv(_own_blocks(covariance) + PENALTY * np.eye(N_FEATURES))
        by_signal = cross.reshape(n_signals, N_FEATURES, -1)
        gains = weights * np.sum(by_signal * (inverses @ by_signal), axis=(1, 2))
        gains[order] = -1
        best = int(gains.argmax())
        order.append(best)
        # Take out of everything what the chosen signal explains.
        chosen = slice(N_FEATURES * best, N_FEATURES * (best + 1))
        regression = covariance[:, chosen] @ inverses[best]
        cross = cross - regression @ cross[chosen]
        covariance = covariance - regression @ covariance[chosen]
    by_weight = np.argsort(-weights, kind="stable").tolist()
    return tuple(order + [signal for signal in by_weight if signal not in order])


def _covariances(
    rows: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of the features with each other, and with what they are to explain."""
    labelled = labels >= 0
    if labelled.any():
        rows = rows[labelled]
        labels = labels[labelled]
    step = 1 + len(rows) // MAX_ROWS
    rows = rows[::step] - rows[::step].mean(axis=0)
    labels = labels[::step]
    covariance = rows.T @ rows / len(rows)
    if not labelled.any():
        return covariance, covariance * weights.repeat(N_FEATURES)
    members = labels[:, None] == np.unique(labels)
    # Scaled so that a rare class counts as much as a common one.
    targets = members / np.sqrt(members.mean(axis=0))
    return covariance, rows.T @ targets / len(rows)


def _own_blocks(matrix: np.ndarray) -> np.ndarray:
    """(signals, 3, 3): the part of a matrix over all features that is each signal's own."""
    n_signals = len(matrix) // N_FEATURES
    return np.einsum("sisj->sij", matrix.reshape(n_signals, N_FEATURES, n_signals, N_FEATURES))
