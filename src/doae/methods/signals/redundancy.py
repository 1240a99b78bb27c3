"""What the signals say of each other."""

import numpy as np

from doae.faults.conditional import leave_one_out_residuals
from doae.methods.signals.features import MAX_ROWS, N_FEATURES, best_feature
from doae.methods.signals.windows import WindowSampler

# Short of 1, since a copy in another unit has been rounded differently.
DUPLICATE_CORRELATION = 0.999
# Folds are long stretches of time, across which two unrelated drifts no longer agree.
FOLDS = 4
# Beside features of unit variance. It keeps the covariance of many signals invertible.
PENALTY = 0.1


def find_duplicates(sampler: WindowSampler) -> np.ndarray:
    """Which signals repeat an earlier one, in any unit. Steps must agree too, or trends would."""
    now = sampler.frames(0)
    steps = now - sampler.frames(1)
    alike = _collinear(now - now.mean(axis=0)) & _collinear(steps)
    return np.asarray(np.triu(alike, 1).any(axis=0))


def explained_by_peers(rows: np.ndarray) -> np.ndarray:
    """For each signal, the most variance of one feature that the other signals explain.

    `rows` are standardised features in the order of time. The regression is cross-validated.
    """
    rows = rows[:: 1 + len(rows) // MAX_ROWS]
    folds = np.arange(len(rows)) * FOLDS // len(rows)
    columns = np.arange(rows.shape[1]).reshape(-1, N_FEATURES)
    errors = np.zeros(rows.shape[1])
    for fold in np.unique(folds):
        train = rows[folds != fold]
        test = rows[folds == fold]
        covariance = train.T @ train / max(len(train), 1)
        precision = np.linalg.inv(covariance + PENALTY * np.eye(len(covariance)))
        residuals = leave_one_out_residuals(precision, (test @ precision).T, columns)
        errors += np.sum(residuals**2, axis=-1).ravel()
    explained = (np.sum(rows**2, axis=0) - errors) / len(rows)
    return best_feature(explained).clip(0, 1)


def _collinear(columns: np.ndarray) -> np.ndarray:
    unit = columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-20)
    return np.abs(unit.T @ unit) > DUPLICATE_CORRELATION
