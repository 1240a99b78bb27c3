"""Fitting what fills gaps and scores anomalies. Linear auto-encoders are solved, not descended."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import eigh
from scipy.ndimage import maximum_filter1d

from doae.faults.detector import FALSE_ALARM_RATES, N_TRAITS, POOL_FRAMES, AnomalyDetector, traits
from doae.faults.fault_model import FaultModel
from doae.faults.regimes import Regimes, windows
from doae.parallel import in_threads
from doae.progress import working
from doae.recordings.labels import UNLABELLED
from doae.recordings.pieces import Piece, sample_pieces
from doae.recordings.resample import interpolated

MAX_VALUES, MAX_FRAMES, PIECE_FRAMES = 2**22, 2**17, 512
# Faults in the training data are taken to be rarer than this.
SUSPECT, GROSS = 0.05, 3.5
FOLDS, LEAST_VARIANCE = 5, 1e-4
WANDER, TIED, WILD = 85, 0.9, 15
WINDOW_VALUES, WINDOW_FRAMES = 230, (3, 33)
MAX_REGIMES, REGIME_ROWS, MAX_ROWS, CODE_SIZE = 32, 50, 2**15, 48


def fault_sample(pieces: Sequence[Piece], rng: np.random.Generator) -> list[np.ndarray]:
    """The segments to fit a fault model to. They are copies, so the pieces can be let go."""
    width = pieces[0].values.shape[1]
    # Here the classes take no turns: what is usual must stay usual.
    pieces = [x._replace(labels=np.full_like(x.labels, UNLABELLED)) for x in pieces]
    budget = min(max(MAX_VALUES // width, 16 * width), MAX_FRAMES)
    return [x.values.copy("K") for x in sample_pieces(pieces, budget, PIECE_FRAMES, rng)]


def fit_fault_model(segments: Sequence[np.ndarray], rng: np.random.Generator) -> FaultModel:
    with working("Learning how the signals go together"):
        mean, deviation = _robust_scale(np.concatenate(segments).astype(np.float64))
        segments = [np.nan_to_num(interpolated((x - mean) / deviation)) for x in segments]
        columns = np.hstack([traits(segment)[0] for segment in segments])
        regimes = _fit_regimes(
            [x.clip(-WILD, WILD) for x in segments], columns.clip(-WILD, WILD), rng
        )
        watch = _fit_watch(columns[:, _sound_frames(columns)])
    return FaultModel(mean, deviation, regimes, watch)


def _robust_scale(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without the extremes, unless only they vary. A constant's unit is a thousandth of itself."""
    values = np.where(np.isnan(values).all(axis=0), 0, values)
    clipped = values.clip(
        *np.nanquantile(values[:: 1 + len(values) // 2**13], [0.025, 0.975], axis=0)
    )
    mean = np.nanmean(clipped, axis=0)
    sizes = np.array([np.nanstd(clipped, axis=0), np.nanstd(values, axis=0)])
    varies = sizes > 1e-6 * abs(mean) + 1e-30
    return mean, np.select(list(varies), list(sizes), 1e-3 * np.maximum(abs(mean), 1e-3))


def _sound_frames(columns: np.ndarray) -> np.ndarray:
    """Fit without the oddest frames, and let back in all that are not far from the rest."""
    sound = np.ones(columns.shape[1], dtype=bool)
    if len(sound) < 20 * POOL_FRAMES:
        return sound
    scores = np.zeros(len(sound))
    for _ in range(3):
        scores = _gaussian(_moments(columns[:, sound]), 0.0).scores(columns).max(axis=1)
        sound = scores <= np.quantile(scores, 1 - SUSPECT)
    gross = maximum_filter1d(scores > GROSS * np.quantile(scores, 1 - SUSPECT), POOL_FRAMES)
    return ~gross if gross.mean() < 0.5 else np.ones(len(sound), dtype=bool)


def _moments(columns: np.ndarray) -> np.ndarray:
    """Sums of products, with a last row and column for the sums and the count."""
    extended = np.vstack([columns, np.ones((1, columns.shape[1]))])
    return extended @ extended.T


def _gaussian(moments: np.ndarray, wander: np.ndarray | float) -> AnomalyDetector:
    count, width = moments[-1, -1], len(moments) // N_TRAITS
    mean = moments[-1, :-1] / count
    covariance = moments[:-1, :-1] / count - np.outer(mean, mean)
    shrinkage = np.clip(len(mean) / count, 0.002, 1)
    covariance += np.diag(shrinkage * np.diag(covariance) + LEAST_VARIANCE)
    # A signal that wanders moves its value and its level alike.
    covariance += np.kron(np.outer([1, 1, 0], [1, 1, 0]), wander * np.eye(width))
    return AnomalyDetector(
        mean.astype("f4"), np.linalg.inv(covariance), np.ones(width, "f4"), np.empty(0)
    )


def _fit_watch(columns: np.ndarray) -> AnomalyDetector:
    """α and the thresholds come from blocks of time, each scored by a model of the others."""
    blocks = [x for x in np.array_split(columns, FOLDS, axis=1) if x.size]
    moments, wander = np.array([_moments(block) for block in blocks]), _wander(blocks)
    total = moments.sum(axis=0)
    scores = np.vstack(
        [
            _gaussian(total - own * (len(blocks) > 1), wander).scores(block)
            for block, own in zip(blocks, moments, strict=True)
        ]
    )
    tails = np.maximum(np.quantile(scores, 0.995, axis=0), 1)
    alpha = np.minimum(2 * max(np.median(tails), 3) / tails, 1).astype(np.float32)
    return replace(
        _gaussian(total, wander), alpha=alpha, thresholds=_thresholds((scores * alpha).max(axis=1))
    )


def _wander(blocks: Sequence[np.ndarray]) -> np.ndarray:
    """The variance to allow each signal beyond what training showed.

    One that took much of the training time to change has not shown its range, unless the other
    signals account for it. Time to change is judged by its steps, and by its blocks' means.
    """
    width = len(blocks[0]) // N_TRAITS
    values, levels = (
        [x[at * width : (at + 1) * width].astype(float) for x in blocks] for at in (0, 1)
    )
    whole = np.hstack(values)
    variance = whole.var(axis=1) + LEAST_VARIANCE
    if len(blocks) < FOLDS:
        return np.zeros(width)
    by_steps = 4 * variance / (np.mean(np.diff(whole) ** 2, axis=1) + LEAST_VARIANCE) - 1
    by_blocks = np.var([x.mean(axis=1) for x in values], axis=0) / variance / (FOLDS - 2)
    share = np.minimum(by_steps / whole.shape[1], by_blocks)
    errors, moments = np.zeros(width), np.array([_moments(x) for x in levels])
    for own in moments:
        others = moments.sum(axis=0) - own
        precision = np.linalg.inv(others + 1e-3 * others[-1, -1] * np.eye(len(others)))
        errors += (
            np.einsum("ab,bc,ac->a", precision[:-1], own, precision[:-1], optimize=True)
            / np.diag(precision)[:-1] ** 2
        )
    tied = errors < (1 - TIED) * whole.shape[1] * np.hstack(levels).var(axis=1)
    return np.where(tied, 0, variance * np.minimum((WANDER * share) ** 4, 1e4))


def _thresholds(scores: np.ndarray) -> np.ndarray:
    """Past what so few independent frames can show, the tail is taken to be exponential."""
    known = min(10 * POOL_FRAMES / len(scores), 0.5)
    start = np.quantile(scores, 1 - known)
    tail = start + np.mean(scores[scores >= start] - start) * np.log(known / FALSE_ALARM_RATES)
    return np.maximum(
        np.where(known > FALSE_ALARM_RATES, tail, 0), np.quantile(scores, 1 - FALSE_ALARM_RATES)
    ).clip(1)


def _fit_regimes(
    segments: Sequence[np.ndarray], columns: np.ndarray, rng: np.random.Generator
) -> Regimes:
    """Regimes are clusters of the signals' levels and energies."""
    from sklearn.cluster import KMeans  # Classifiers do without this slow import.

    width = segments[0].shape[1]
    length = int(np.clip(WINDOW_VALUES // width, *WINDOW_FRAMES) - 1) | 1
    chosen = np.arange(columns.shape[1]) % (1 + columns.shape[1] // MAX_ROWS) == 0
    marks = np.split(chosen, np.cumsum([len(segment) for segment in segments])[:-1])
    rows = np.vstack(
        [
            windows(x.astype(np.float32), length, np.flatnonzero(m))
            for x, m in zip(segments, marks, strict=True)
        ]
    )
    keys = columns[width:, chosen].T * np.repeat([1, 2], width).astype(np.float32)
    count = int(
        np.clip(len(rows) // REGIME_ROWS, 1, min(MAX_REGIMES, 2**25 // rows.shape[1] ** 2 + 1))
    )
    with warnings.catch_warnings(action="ignore"):  # Steady data has fewer clusters than that.
        clusters = KMeans(count, max_iter=20, random_state=int(rng.integers(2**31)))
        numbers = clusters.fit(keys[:: 1 + len(keys) // 4096]).predict(keys)
    parts = in_threads(_factors, [rows[numbers == number] for number in np.unique(numbers)])
    centred = rows - rows.mean(axis=0)
    means, loadings, noise = (np.array(x, np.float32) for x in zip(*parts, strict=True))
    return Regimes(length, means, loadings, noise, centred.T @ centred / len(rows))


def _factors(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    mean = rows.mean(axis=0)
    covariance = (rows - mean).T @ (rows - mean) / len(rows)
    size = min(CODE_SIZE, len(mean))
    variances, directions = eigh(covariance, subset_by_index=(len(mean) - size, len(mean) - 1))
    loadings = (directions * np.sqrt(variances.clip(0))).T
    return mean, loadings, (np.diag(covariance) - np.sum(loadings**2, axis=0)).clip(0)
