"""The default method's code: a linear auto-encoder of the features, each weighted by its α.

A linear auto-encoder is at its optimum when it spans the principal components of its weighted
input, so it is solved for rather than descended to.
"""

import numpy as np

from doae.methods.default.features import Features
from doae.methods.signals.relevance import run_means, run_variances
from doae.stages.layers import Dense

# The rows that are enough for the leading components.
MAX_ROWS = 6000
# Each component's variance v becomes v^(1 - this), so that the loudest does not rule alone.
WHITENING = 0.2
# The weight of a feature that the classes do not explain at all, beside up to 2 for one they do.
LEAST_RELEVANCE = 0.1
# Keeps a feature that happens to agree within each class from taking all the weight.
LEAST_VARIANCE = 0.2
# With this many directions to spare, so few iterations find the wanted ones.
SPARE_DIRECTIONS = 64
ITERATIONS = 2


def fit_code(
    features: Features, alpha: np.ndarray | None, size: int, rng: np.random.Generator
) -> Dense:
    """Codes whose variances sum to 1. `alpha` is the signals', or None for equal weights."""
    step = 1 + sum(len(piece.values) for piece in features.pieces) // MAX_ROWS
    rows = np.concatenate([piece.values[::step] for piece in features.pieces])
    shapes = _spectral_shapes(features)
    rows = _with_shapes(rows, features, shapes)
    # A feature that hardly ever moves must not be blown up.
    gain = 1 / (rows.std(axis=0) + 0.01)
    if alpha is not None:
        weakest = np.where(features.signals, alpha, 1).min(axis=1)
        weakest = np.append(weakest, weakest[features.energies])
        gain *= np.sqrt(weakest * _relevance(features, shapes, gain), dtype=np.float32)
    rows *= gain
    variances, directions = _leading_components(rows.T @ rows / len(rows), size, rng)
    variances = np.maximum(variances, 1e-4 * variances[0] + 1e-12)
    # A component's sign is arbitrary; fixing it keeps rounding from changing the model.
    directions = directions * np.sign(directions.sum(axis=0)) / variances ** (WHITENING / 2)
    weights = np.zeros((len(gain), size), dtype=np.float32)
    total = np.sum(variances ** (1 - WHITENING))
    weights[:, : len(variances)] = gain[:, None] * directions / np.sqrt(total)

    # The shapes are linear in the energies, so applying the code need not compute them.
    weights, of_shapes = np.split(weights, [len(features.families)])
    weights[features.energies] += shapes @ of_shapes
    return Dense(weights, np.zeros(size, dtype=np.float32))


def _spectral_shapes(features: Features) -> np.ndarray:
    """The matrix that takes from each log energy the mean of its signal's.

    What is left is the shape of the spectrum, which is the same however vigorous a subject is.
    """
    signals = features.signals[features.energies].argmax(axis=1)
    same = signals[:, None] == signals
    return (np.eye(len(signals)) - same / same.sum(axis=0)).astype(np.float32)


def _with_shapes(rows: np.ndarray, features: Features, shapes: np.ndarray) -> np.ndarray:
    return np.hstack([rows, rows[:, features.energies] @ shapes])


def _relevance(features: Features, shapes: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """Each feature's weight by the labels: high if it is alike in all runs of a class.

    A few runs say little of one feature, so each is also judged by its family.
    """
    labels, means = run_means(features.pieces)
    variances = run_variances(labels, _with_shapes(means, features, shapes))
    if variances is None:
        return np.ones(len(gain))
    of_shapes = features.families[features.energies] + features.families.max() + 1
    families = np.append(features.families, of_shapes)

    def with_family(values: np.ndarray) -> np.ndarray:
        return values + np.bincount(families, values)[families] / np.bincount(families)[families]

    within = variances.within * gain**2
    explained = 1 - within / (variances.total * gain**2 + 1e-3)
    explained[variances.total == 0] = 0
    relevance = with_family(explained).clip(0) + LEAST_RELEVANCE
    return relevance / (with_family(within) + LEAST_VARIANCE)


def _leading_components(
    covariance: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Variances and directions by subspace iteration, which is far quicker than finding all."""
    width = min(size + SPARE_DIRECTIONS, len(covariance))
    basis = rng.standard_normal((len(covariance), width), np.float32)
    for _ in range(ITERATIONS):
        basis = np.linalg.qr(covariance @ basis).Q
    variances, turns = np.linalg.eigh(basis.T @ covariance @ basis)
    return variances[::-1][:size], (basis @ turns)[:, ::-1][:, :size]
