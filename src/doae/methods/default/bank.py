"""The default method's encoder: a bank of small linear auto-encoders, and one over them all.

A linear auto-encoder is at its optimum when it spans the principal components of its
(α-weighted) input, so both layers are solved for rather than descended to.
"""

from collections.abc import Sequence

import numpy as np

from doae.methods.default.delay import Ahead
from doae.methods.signals.features import POOL_BLOCKS
from doae.methods.signals.time_scale import ENERGY_FLOOR
from doae.methods.signals.windows import WindowSampler
from doae.stages.features import Bank, Log, Pool
from doae.stages.layers import Dense
from doae.stages.stage import Stage

SHAPE_GROUPS, LEVEL_GROUPS, TAPS, UNITS = 128, 48, 18, 4
SIGNALS_PER_GROUP = (1, 2, 3, 6)
N_WINDOWS = 2048
SHAPE_RAMP, LEVEL_RAMP = 0.06, 0.15
CODE_SIZE, CODE_ROWS = 256, 6000
WHITENING = 0.2
GOLDEN = (5**0.5 - 1) / 2


def fit_bank(
    segments: Sequence[np.ndarray],
    share: np.ndarray,
    memory: np.ndarray,
    block: int,
    ahead: Ahead,
    learn_filters: bool,
    rng: np.random.Generator,
) -> tuple[list[Stage], np.ndarray]:
    """The stages from standardised frames to pooled features, and each feature's α.

    Signals are seen by groups in proportion to `share`, over spans of up to `memory` frames.
    """
    signals, lags, centring = _shape_groups(share, memory, rng)
    level_signals = rng.choice(len(share), (LEVEL_GROUPS, TAPS), p=share / share.sum())
    level_signals[:, :UNITS] = _allot(share, LEVEL_GROUPS * UNITS).reshape(-1, UNITS)
    signals = np.vstack([signals, level_signals])
    lags = np.vstack([lags, np.zeros_like(level_signals)])
    # A group that would look too far ahead is moved into the past.
    lags += np.maximum(-ahead.bank - lags.min(axis=1, keepdims=True), 0)
    windows = WindowSampler(segments, N_WINDOWS, rng).windows(signals, lags)

    if learn_filters:
        shapes = centring @ windows[:SHAPE_GROUPS]
        filters = np.linalg.eigh(shapes @ shapes.mT).eigenvectors[..., -UNITS:].mT
        # An eigenvector's sign is arbitrary; fixing it keeps rounding from changing the model.
        filters *= np.sign(filters @ rng.standard_normal((TAPS, 1)))
    else:
        filters = rng.standard_normal((SHAPE_GROUPS, UNITS, TAPS))
    weights = np.vstack([filters @ centring, _level_units(rng)]).astype(np.float32)
    responses = weights @ windows
    size = np.maximum(np.abs(responses).mean(axis=-1, keepdims=True), 1e-3)
    low, high = _ramps(responses / size)
    bank = Bank(signals, lags, weights / size, low, high, block, min(ahead.bank, int(lags.max())))

    alpha = np.min(np.where(weights != 0, share[signals][:, None], 1), axis=-1)
    energy_alpha = alpha.copy()
    energy_alpha[SHAPE_GROUPS:] = 0  # The size of a level says nothing that its thresholds do not.
    pool = Pool.mean(POOL_BLOCKS // 2 + 1 + ahead.pool, 2 * low.size, ahead.pool)
    return [bank, pool, Log(low.size, ENERGY_FLOOR)], np.append(energy_alpha, alpha)


def fit_code(features: Sequence[np.ndarray], alpha: np.ndarray, rng: np.random.Generator) -> Dense:
    """The linear auto-encoder of the features, each weighted by its α. Codes have unit energy."""
    step = 1 + sum(map(len, features)) // CODE_ROWS
    rows = np.concatenate([rows[index % step :: step] for index, rows in enumerate(features)])
    mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    rows -= mean
    gain = np.sqrt(alpha, dtype=np.float32) / (rows.std(axis=0) + 1e-3)
    used = gain > 0
    rows = rows[:, used] * gain[used]
    variances, directions = _leading_components(rows.T @ rows / len(rows), rng)
    variances = np.maximum(variances, 1e-4 * variances[0] + 1e-12)
    directions = directions * np.sign(directions.sum(axis=0)) / variances ** (WHITENING / 2)
    weights = np.zeros((len(gain), CODE_SIZE), dtype=np.float32)
    weights[used] = gain[used, None] * directions / np.sqrt(np.sum(variances ** (1 - WHITENING)))
    return Dense(weights, -mean @ weights)


def context(ahead: int) -> Pool:
    """The code now, its change from before to after, and its longer mean.

    Each is cut short `ahead` blocks on. "Now" then also reaches less far back, so as not to lag.
    """

    def mean(length: int) -> np.ndarray:
        return np.full(length, 1 / length)

    on = min(ahead, 12)
    after = max(on - 3, 3)
    change = np.concatenate([-mean(9), np.zeros(4 + on - after), mean(after)])
    now = mean(min(ahead + 1, 4) + 1 + min(ahead, 4))
    kernels = now, 0.4 * change, 0.5 * mean(17 + min(ahead, 16))
    return Pool(tuple(x.astype(np.float32) for x in kernels), (CODE_SIZE, 32, 64), ahead)


def _leading_components(
    covariance: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Variances and directions by subspace iteration, which is far quicker than finding all."""
    basis = rng.standard_normal((len(covariance), CODE_SIZE + 64), dtype=np.float32)
    for _ in range(2):
        basis = (covariance @ basis + 1e-3 * basis).astype(np.float64)
        basis = (basis @ np.linalg.inv(np.linalg.cholesky(basis.T @ basis)).T).astype(np.float32)
    variances, turns = np.linalg.eigh(basis.T @ covariance @ basis)
    return variances[::-1][:CODE_SIZE], (basis @ turns)[:, ::-1][:, :CODE_SIZE]


def _allot(share: np.ndarray, count: int) -> np.ndarray:
    """`count` signals in rising order, each as nearly in proportion to its share as can be."""
    return np.searchsorted(np.cumsum(share), (np.arange(count) + 0.5) * share.sum() / count)


def _shape_groups(
    share: np.ndarray, memory: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each group's signals and lags, and the matrix that takes each signal's level out of them."""
    # A wide group must not be filled up with noise.
    worthwhile = np.sum(share >= share.max() / 2)
    signals, lags, centring = [], [], []
    for group, lead in enumerate(_allot(share, SHAPE_GROUPS)):
        wanted = SIGNALS_PER_GROUP[group % len(SIGNALS_PER_GROUP)]
        count = max(size for size in SIGNALS_PER_GROUP if size <= min(wanted, worthwhile))
        # Sampling without replacement, with the lead first.
        keys = share**2 / rng.exponential(size=len(share))
        keys[lead] = np.inf
        taps = TAPS // count
        widest = max(memory[lead] / (taps - 1), 1)
        dilation = int((widest + 1) ** (group * GOLDEN % 1))
        signals.append(np.argsort(-keys)[:count].repeat(taps))
        lags.append(np.tile((taps // 2 - np.arange(taps)) * dilation, count))
        centring.append(np.kron(np.eye(count), np.eye(taps) - 1 / taps))
    return np.array(signals), np.array(lags), np.array(centring, dtype=np.float32)


def _level_units(rng: np.random.Generator) -> np.ndarray:
    """Weights for units that watch one signal's level, or a random mix of two."""
    weights = np.tile(np.eye(UNITS, TAPS), (LEVEL_GROUPS, 1, 1))
    for unit in range(1, UNITS, 2):
        weights[:, unit, UNITS + unit] = rng.standard_cauchy(LEVEL_GROUPS)
    return weights


def _ramps(responses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each unit, two nearby quantiles of its response."""
    middle = 0.1 + 0.8 * (np.arange(responses[..., 0].size) * GOLDEN % 1)
    ramp = np.repeat([SHAPE_RAMP, LEVEL_RAMP], [SHAPE_GROUPS * UNITS, LEVEL_GROUPS * UNITS])
    places = (
        np.stack([middle - ramp, middle + ramp], axis=1).clip(0.01, 0.99) * (N_WINDOWS - 1)
    ).astype(int)
    ends = np.take_along_axis(np.sort(responses), places.reshape(-1, UNITS, 2), axis=-1)
    return ends[..., 0] - 0.01, ends[..., 1] + 0.01
