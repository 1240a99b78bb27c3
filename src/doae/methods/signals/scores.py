"""Judging each signal: its α, its η, its relevance to the labels, and a verdict."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from doae.methods.signals.time_scale import ENERGY_FLOOR, persistence
from doae.methods.signals.windows import WindowSampler
from doae.methods.training.focus import alpha_step
from doae.recordings.chunks import Piece
from doae.recordings.runs import find_runs
from doae.stages.base import SCALED_LIMIT, Bank, Pool
from doae.stages.batch import advance

POOL_BLOCKS = 5
N_TRAITS = 3  # A signal's level, its fast energy and its slower energy.
MAX_ROWS, N_WINDOWS = 2**13, 2**12
GAMMA = 0.5
MEMORY_SPANS = 4
RANKING_RIDGE = 1.0
DUPLICATE_CORRELATION = 0.999
SIGNIFICANCE = 0.001
# A reconstruction that explains less than this explains nothing.
SLIGHT = 0.1


class SignalScores(NamedTuple):
    focus: np.ndarray
    memory: np.ndarray
    relevance: np.ndarray
    verdict: tuple[str, ...]
    share: np.ndarray
    """Each signal's claim on the features, from 0 to 1."""
    ranking: tuple[int, ...]


def score_signals(pieces: Sequence[Piece], block: int, rng: np.random.Generator) -> SignalScores:
    """Reconstruct each standardised signal in three ways, and test it against any labels.

    The three are its waveform from its past, its energy from its past, and its level and
    energy from the other signals. Noise fails all three, and drift passes only the first.
    """
    sampler = WindowSampler([piece.values for piece in pieces], N_WINDOWS, rng)
    varies = np.any([np.any(piece.values != 0, axis=0) for piece in pieces], axis=0)
    distinct = varies & ~_duplicates(sampler)
    memory, waveform = _memory(sampler, longest_memory(pieces, block))
    traits = _traits(pieces, block)
    lasting = persistence([t.values for t in traits], POOL_BLOCKS + 1, ENERGY_FLOOR) ** 2
    lasting = lasting.reshape(-1, N_TRAITS)
    waveform, energy = np.maximum(waveform, lasting[:, 0]), lasting[:, 1:].max(axis=1)
    rows = np.concatenate([t.values for t in traits]).astype(np.float64)
    rows = (rows - rows.mean(axis=0)) / np.sqrt(rows.var(axis=0) + ENERGY_FLOOR)
    rows *= distinct.repeat(N_TRAITS)
    peers = _explained_by_peers(rows[:: 1 + len(rows) // MAX_ROWS])
    relevance, chance = _relevance(traits)

    alphas = _alpha(np.array([waveform, energy, peers]))
    proven = np.where(chance < SIGNIFICANCE, _alpha(relevance), 0)
    claim = np.max([0.02 * alphas[0], 0.15 * alphas[1], alphas[2], proven], axis=0) * distinct
    share = np.minimum(2 * claim / claim.max(), 1) if claim.any() else np.ones(len(claim))

    alone = peers < SLIGHT
    if np.isnan(chance).all():
        irrelevant = alone & (energy < SLIGHT) & (np.sum(peers > 3 * SLIGHT) > 1)
    else:
        irrelevant = (proven < SLIGHT) & (alone | (relevance < SLIGHT / 2))
    noisy = alone & (np.maximum(waveform, energy) < SLIGHT) & (proven < SLIGHT)
    verdict = np.select(
        [~varies, ~distinct, noisy, irrelevant],
        ["constant", "duplicate", "noisy", "irrelevant"],
        "useful",
    )
    labels = np.concatenate([t.labels for t in traits])
    return SignalScores(
        focus=alphas.mean(axis=0) * varies,
        memory=np.where(varies, memory, 1),
        relevance=relevance,
        verdict=tuple(verdict.tolist()),
        share=share,
        ranking=_ranking(rows, labels, share * np.where(verdict == "useful", 1, 1e-6)),
    )


def alpha_by_lag(segments: Sequence[np.ndarray], lags: np.ndarray) -> np.ndarray:
    """(lags, signals): α for reconstructing each standardised signal from itself that long ago."""
    return _alpha(_changes(WindowSampler(segments, N_WINDOWS, np.random.default_rng(0)), lags)[1])


def longest_memory(pieces: Sequence[Piece], block: int) -> int:
    """The most frames that any signal may be given."""
    typical = np.median([len(piece.values) for piece in pieces])
    return int(max(min(max(8 * block, 64), typical), 2))


def _alpha(explained: np.ndarray) -> np.ndarray:
    """Equation 7, for a unit scaled so that the part of it that is explained has variance 1."""
    explained = np.clip(explained, 1e-4, 1)
    return alpha_step(0.5 * (1 - explained) / explained, GAMMA)


def _duplicates(sampler: WindowSampler) -> np.ndarray:
    """Signals that repeat an earlier one, in any unit. Steps must agree too, or trends would."""
    now, before = sampler.frames(0), sampler.frames(1)
    alike = True
    for view in (now - now.mean(axis=0), now - before):
        unit = view / np.maximum(np.linalg.norm(view, axis=0), 1e-20)
        alike &= np.abs(unit.T @ unit) > DUPLICATE_CORRELATION
    return np.triu(alike, 1).any(axis=0)


def _memory(sampler: WindowSampler, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """Each signal's η, and how much of its variance one earlier frame can explain.

    η is a few times the lag at which the signal has moved most of the way that it ever does.
    """
    lags = np.unique(np.geomspace(1, longest, 24).round().astype(int))
    steps, explained = _changes(sampler, lags)
    reached = lags[np.argmax(steps >= 0.8 * steps.max(axis=0), axis=0)]
    return np.minimum(MEMORY_SPANS * reached, longest), explained[:8].max(axis=0)


def _changes(sampler: WindowSampler, lags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(lags, signals): the mean squared change, and the share of variance that the lag explains."""
    now = sampler.frames(0).clip(-4, 4)  # A few spikes would otherwise decide the estimate.
    steps = np.array([np.mean((now - sampler.frames(x).clip(-4, 4)) ** 2, axis=0) for x in lags])
    return steps, (1 - steps / (2 * now.var(axis=0) + 1e-12)).clip(-1, 1) ** 2


def _traits(pieces: Sequence[Piece], block: int) -> list[Piece]:
    """Each signal's traits, block by block. Second differences give smooth drift no energy."""
    width, far = pieces[0].values.shape[1], max(block // 2, 2)
    weights = np.array([[0, 0, 1, 0, 0], [0, 1, -2, 1, 0], [1, 0, -2, 0, 1]], dtype=np.float32)
    limit = np.full((width, N_TRAITS), SCALED_LIMIT, dtype=np.float32)
    bank = Bank(
        signals=np.arange(width).repeat(5).reshape(width, 5),
        lags=np.tile([far, 1, 0, -1, -far], (width, 1)),
        weights=np.tile(weights, (width, 1, 1)),
        low=-limit,
        high=limit,
        block=block,
    )
    traits = []
    for piece in advance([bank, Pool.mean(POOL_BLOCKS, 2 * limit.size)], pieces):
        energies, levels = np.hsplit(piece.values, 2)
        values = np.log(energies + ENERGY_FLOOR)
        values[:, ::N_TRAITS] = levels[:, ::N_TRAITS]
        traits.append(piece._replace(values=values))
    return traits


def _explained_by_peers(rows: np.ndarray) -> np.ndarray:
    """For each signal, the most variance of one trait that the other signals explain.

    It is measured on held-out quarters of the time, where two drifts no longer agree.
    """
    width = rows.shape[1] // N_TRAITS
    quarter = np.arange(len(rows)) * 4 // len(rows)
    errors = np.zeros(rows.shape[1])
    for part in np.unique(quarter):
        train, test = rows[quarter != part], rows[quarter == part]
        covariance = train.T @ train / max(len(train), 1)
        precision = np.linalg.inv(covariance + 0.1 * np.eye(len(covariance)))
        # One inverse gives every signal's residual given all the others.
        own = np.einsum("sisj->sij", precision.reshape(width, N_TRAITS, width, N_TRAITS))
        scaled = (test @ precision).reshape(len(test), width, N_TRAITS).transpose(1, 2, 0)
        errors += np.sum((np.linalg.inv(own) @ scaled) ** 2, axis=-1).ravel()
    explained = (np.sum(rows**2, axis=0) - errors) / len(rows)
    return explained.reshape(width, N_TRAITS).max(axis=1).clip(0, 1)


def _relevance(traits: Sequence[Piece]) -> tuple[np.ndarray, np.ndarray]:
    """The most variance of one trait that the classes explain, and its chance under no effect.

    A labelled run is one observation: counted by frames, any drift would seem to matter.
    Both are NaN until some class has been labelled more than once.
    """
    runs = [
        (label, piece.values[start:stop].mean(axis=0, dtype=np.float64))
        for piece in traits
        for start, stop, label in zip(*find_runs(piece.labels), strict=True)
        if label >= 0
    ]
    classes, labels = np.unique([label for label, _ in runs], return_inverse=True)
    if not 1 < len(classes) < len(runs):
        unknown = np.full(traits[0].values.shape[1] // N_TRAITS, np.nan)
        return unknown, unknown
    means = np.array([mean for _, mean in runs])
    centres = np.array([means[labels == k].mean(axis=0) for k in range(len(classes))])
    between_freedom, within_freedom = len(classes) - 1, len(runs) - len(classes)
    floor = ENERGY_FLOOR / 10
    within = np.sum((means - centres[labels]) ** 2, axis=0) / within_freedom + floor
    between = np.sum((centres[labels] - means.mean(axis=0)) ** 2, axis=0) / between_freedom
    explained = 1 - within / (means.var(axis=0, ddof=1) + floor)
    ratio = (between / within).reshape(-1, N_TRAITS).max(axis=1)
    chance = fdtrc(between_freedom, within_freedom, ratio)
    return explained.reshape(-1, N_TRAITS).max(axis=1).clip(0, 1), chance


def _ranking(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[int, ...]:
    """Signals in the order in which each adds most to those before it.

    What they are to explain is the labels or, with none, the traits of all signals.
    """
    width, labelled = len(weights), labels >= 0
    rows = rows[labelled] if labelled.any() else rows
    step = 1 + len(rows) // MAX_ROWS
    rows = rows[::step] - rows[::step].mean(axis=0)
    covariance = rows.T @ rows / len(rows)
    if labelled.any():
        members = labels[labelled][::step, None] == np.unique(labels[labelled][::step])
        cross = rows.T @ (members / np.sqrt(members.mean(axis=0))) / len(rows)
    else:
        cross = covariance * weights.repeat(N_TRAITS)
    order: list[int] = []
    ridge = RANKING_RIDGE * np.eye(N_TRAITS)
    for _ in range(min(width, 128)):
        own = np.einsum("sisj->sij", covariance.reshape(width, N_TRAITS, width, N_TRAITS)) + ridge
        parts = cross.reshape(width, N_TRAITS, -1)
        gains = weights * np.sum(parts * (np.linalg.inv(own) @ parts), axis=(1, 2))
        gains[order] = -1
        order.append(int(gains.argmax()))
        chosen = slice(N_TRAITS * order[-1], N_TRAITS * (order[-1] + 1))
        regression = covariance[:, chosen] @ np.linalg.inv(own[order[-1]])
        cross = cross - regression @ cross[chosen]
        covariance = covariance - regression @ covariance[chosen]
    return tuple(dict.fromkeys([*order, *np.argsort(-weights, kind="stable").tolist()]))
