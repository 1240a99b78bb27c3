"""Judging each signal: its α, its η, its relevance to the labels, and a verdict."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doae.methods.signals.features import N_FEATURES, POOL_BLOCKS, signal_features
from doae.methods.signals.memory import choose_memory, longest_memory, variogram
from doae.methods.signals.ranking import rank_signals
from doae.methods.signals.redundancy import explained_by_peers, find_duplicates
from doae.methods.signals.relevance import label_relevance
from doae.methods.signals.time_scale import ENERGY_FLOOR, persistence
from doae.methods.signals.windows import WindowSampler
from doae.methods.training.focus import alpha_step
from doae.recordings.pieces import Piece

# This many moments give a correlation to within about 0.02.
N_WINDOWS = 2**12
# The paper's γ, which pulls α towards 1.
GAMMA = 0.5
# The p-value below which labels vouch for a signal. It is low, since many signals are tested.
SIGNIFICANCE = 0.001
# A reconstruction that explains less than this share of variance explains nothing.
SLIGHT = 0.1
# Signals that explain this much of each other clearly go together.
CLEAR = 3 * SLIGHT
# A signal that goes with others is irrelevant only if the labels explain less than this.
LEAST_RELEVANCE = SLIGHT / 2
# Keeps α finite for a signal of which nothing is explained.
LEAST_EXPLAINED = 1e-4
# What a signal's own past counts for, beside its peers and the labels. Any drift has a
# predictable waveform, so that counts least.
WAVEFORM_WEIGHT = 0.02
ENERGY_WEIGHT = 0.15
# A signal whose claim is this share of the best one's gets a full share of the features.
FULL_CLAIM = 0.5
# In the ranking, puts signals that are not useful last, yet keeps their order.
USELESS_WEIGHT = 1e-6


class SignalScores(NamedTuple):
    focus: np.ndarray
    memory: np.ndarray
    relevance: np.ndarray
    verdict: tuple[str, ...]
    share: np.ndarray
    """Each signal's claim on the features, from 0 to 1."""
    ranking: tuple[int, ...]


class Evidence(NamedTuple):
    """For each signal, the share of its variance that is explained in each way."""

    waveform: np.ndarray
    """Its values, by its own past."""
    energy: np.ndarray
    """Its energy, by its own past."""
    peers: np.ndarray
    """Its level or energy, by the other signals."""
    relevance: np.ndarray
    """Its level or energy, by the labels; NaN if they are too few to tell."""
    p_value: np.ndarray
    """That of `relevance`."""

    @property
    def label_alpha(self) -> np.ndarray:
        """α by the labels, or 0 where they prove nothing."""
        return np.where(self.p_value < SIGNIFICANCE, _alpha(self.relevance), 0)


def score_signals(pieces: Sequence[Piece], block: int, rng: np.random.Generator) -> SignalScores:
    """Reconstruct each standardised signal in three ways, and test it against any labels.

    The three are its waveform from its past, its energy from its past, and its level and
    energy from the other signals. Noise fails all three, and drift passes only the first.
    """
    sampler = WindowSampler([piece.values for piece in pieces], N_WINDOWS, rng)
    varies = np.any([np.any(piece.values != 0, axis=0) for piece in pieces], axis=0)
    distinct = varies & ~find_duplicates(sampler)
    memory, waveform = choose_memory(sampler, longest_memory(pieces, block))

    features = signal_features(pieces, block)
    segments = [piece.values for piece in features]
    labels = np.concatenate([piece.labels for piece in features])
    rows = np.concatenate(segments).astype(np.float64)
    rows = (rows - rows.mean(axis=0)) / np.sqrt(rows.var(axis=0) + ENERGY_FLOOR)
    # A copy would explain its original.
    rows *= distinct.repeat(N_FEATURES)

    # At this lag, two rows pool no block in common.
    lasting = persistence(segments, POOL_BLOCKS + 1).reshape(-1, N_FEATURES) ** 2
    relevance, p_value = label_relevance(features)
    evidence = Evidence(
        waveform=np.maximum(waveform, lasting[:, 0]),
        energy=lasting[:, 1:].max(axis=1),
        peers=explained_by_peers(rows),
        relevance=relevance,
        p_value=p_value,
    )
    alphas = _alpha(np.array([evidence.waveform, evidence.energy, evidence.peers]))
    share = _shares(alphas, evidence.label_alpha, distinct)
    verdict = _verdicts(evidence, varies, distinct)
    weights = share * np.where(verdict == "useful", 1, USELESS_WEIGHT)
    return SignalScores(
        focus=np.where(varies, alphas.mean(axis=0), 0),
        memory=np.where(varies, memory, 1),
        relevance=relevance,
        verdict=tuple(verdict.tolist()),
        share=share,
        ranking=rank_signals(rows, labels, weights),
    )


def alpha_by_lag(segments: Sequence[np.ndarray], lags: np.ndarray) -> np.ndarray:
    """(lags, signals): α for reconstructing each standardised signal from itself that long ago."""
    _, explained = variogram(WindowSampler(segments, N_WINDOWS, np.random.default_rng(0)), lags)
    return _alpha(explained)


def _alpha(explained: np.ndarray) -> np.ndarray:
    """Equation 7, for a unit scaled so that the part of it that is explained has variance 1."""
    explained = np.clip(explained, LEAST_EXPLAINED, 1)
    return alpha_step(0.5 * (1 - explained) / explained, GAMMA)


def _shares(alphas: np.ndarray, label_alpha: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    """A signal's claim on the features is the best of its four αs."""
    waveform, energy, peers = alphas
    claims = [WAVEFORM_WEIGHT * waveform, ENERGY_WEIGHT * energy, peers, label_alpha]
    claim = np.where(distinct, np.max(claims, axis=0), 0)
    if not claim.any():
        return np.ones(len(claim))
    return np.minimum(claim / (FULL_CLAIM * claim.max()), 1)


def _verdicts(evidence: Evidence, varies: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    alone = evidence.peers < SLIGHT
    unproven = evidence.label_alpha < SLIGHT
    noisy = alone & unproven & (np.maximum(evidence.waveform, evidence.energy) < SLIGHT)
    if np.isnan(evidence.p_value).all():
        # Without labels, standing alone is a fault only where others clearly go together.
        others_agree = np.sum(evidence.peers > CLEAR) > 1
        irrelevant = alone & (evidence.energy < SLIGHT) & others_agree
    else:
        irrelevant = unproven & (alone | (evidence.relevance < LEAST_RELEVANCE))
    return np.select(
        [~varies, ~distinct, noisy, irrelevant],
        ["constant", "duplicate", "noisy", "irrelevant"],
        "useful",
    )
