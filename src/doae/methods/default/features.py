"""Choosing the default method's filters: which signals each sees, and at which time scale.

Filters are fixed or random, and not principal components, which would keep only what is loud.
α sets how many of them a signal gets, and η up to which time scale.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from doae.methods.signals.windows import WindowSampler
from doae.recordings.pieces import Piece
from doae.stages.batch import advance
from doae.stages.features import Departure
from doae.stages.pyramid import Octave, Pyramid
from doae.stages.stage import Stage

# The groups of filters at all scales together: this many a signal, within these bounds.
GROUPS_A_SIGNAL = 28
MIN_GROUPS = 64
MAX_GROUPS = 400
# The slowest scale, in blocks. What is slower is left to the heads.
SLOWEST_BLOCKS = 4
# At a scale slower than its η, a signal keeps this much of its claim on the filters.
BEYOND_ETA = 0.25
# A signal's first group at each scale measures its slope and its curvature.
PLAIN_FILTERS = np.array([[0, 0, -1, 0, 1, 0, 0], [0, 0, -1, 2, -1, 0, 0]], dtype=np.float32)
UNITS, TAPS = PLAIN_FILTERS.shape
# At most this share of the groups is plain. The others have random filters.
PLAIN_SHARE = 0.75
# Those others take turns to mix this many signals, which shows how the signals move together.
MIX_SIZES = (2, 1, 3)
# An energy below this share of its median is treated as rest, so that its logarithm is steady.
ENERGY_FLOOR = 0.2
# A count rises between two quantiles of the response, this far to either side of its threshold.
RAMP = 0.06
LEVEL_RAMP = 0.15
# A count that spans nearly all quantiles is the response itself, without its outliers.
WHOLE_RAMP = 0.495
# Thresholds keep this far from the extreme quantiles, where a count would hardly ever change.
EXTREME = 0.1
# Ramps are widened by this many energy floors at each end, in case their quantiles are equal.
RAMP_MARGIN = 0.05
# The moments at which responses are sampled, for their quantiles.
N_WINDOWS = 2048
# How many features are also given as departures from their mean over how many past blocks.
N_DEPARTURES = 64
PAST_BLOCKS = 256
# Its multiples spread evenly between 0 and 1, however many are taken.
GOLDEN = (5**0.5 - 1) / 2


class Features(NamedTuple):
    stages: tuple[Stage, ...]
    pieces: list[Piece]
    """The training data after those stages."""
    signals: np.ndarray
    """(features, signals): whether each feature rests on each signal."""
    families: np.ndarray
    """For each feature, a number that it shares with those of its kind and scale."""
    energies: np.ndarray
    """The columns that are the energy of one signal alone."""


def fit_features(
    pieces: Sequence[Piece],
    alpha: np.ndarray,
    eta: np.ndarray,
    block: int,
    ahead: int,
    rng: np.random.Generator,
    slowest_blocks: int = SLOWEST_BLOCKS,
    with_departures: bool = True,
) -> Features:
    """`pieces` are standardised frames, and `ahead` is in frames."""
    scales = [2**power for power in range((slowest_blocks * block).bit_length())]
    total = int(np.clip(GROUPS_A_SIGNAL * alpha.sum(), MIN_GROUPS, MAX_GROUPS))
    n_groups = total // (len(scales) + 1)
    sampler = WindowSampler([piece.values for piece in pieces], N_WINDOWS, rng)

    octaves = [_level_octave(sampler, alpha, n_groups, max(block // 4, 1), rng)]
    for scale in scales:
        claims = alpha * np.where(2 * scale <= eta, 1, BEYOND_ETA)
        octaves.append(_shape_octave(sampler, claims, n_groups, scale, 2 * scale >= block, rng))
    octaves.sort(key=lambda octave: octave.scale)
    pyramid = Pyramid(tuple(octaves), block, ahead)
    # It need not wait for more than its filters see.
    pyramid = replace(pyramid, ahead=min(ahead, pyramid.padding[1]))
    pyramid, pieces = _centred(pyramid, pieces)

    signals = np.vstack([octave.uses for octave in octaves])
    families = np.arange(2 * len(octaves)).repeat(n_groups * UNITS)
    is_shape = np.array([octave.filters.shape[-1] > 1 for octave in octaves])
    is_energy = (families % 2 == 0) & is_shape[families // 2]
    energies = np.flatnonzero(is_energy & (signals.sum(axis=1) == 1))
    if not with_departures:
        return Features((pyramid,), pieces, signals, families, energies)
    departure = Departure(_departing(octaves), PAST_BLOCKS)
    return Features(
        stages=(pyramid, departure),
        pieces=advance([departure], pieces),
        signals=np.vstack([signals, signals[departure.columns]]),
        families=np.append(families, np.full(len(departure.columns), families[-1] + 1)),
        energies=energies,
    )


def _shape_octave(
    sampler: WindowSampler,
    claims: np.ndarray,
    n_groups: int,
    scale: int,
    is_slow: bool,
    rng: np.random.Generator,
) -> Octave:
    """Filters that are blind to a signal's level."""
    n_plain = min(round(claims.sum() / claims.max()), round(PLAIN_SHARE * n_groups))
    mixes = _mixes(claims, n_plain, n_groups, rng)
    filters = rng.standard_normal((n_groups, UNITS, TAPS), dtype=np.float32)
    filters -= filters.mean(axis=-1, keepdims=True)
    filters[:n_plain] = PLAIN_FILTERS
    ramps = np.full((n_groups, UNITS), RAMP)
    if is_slow:
        # A block holds only a response or two, so their sign and size are worth keeping.
        ramps[:n_plain] = WHOLE_RAMP
    return _scaled(sampler, scale, mixes, filters, ramps, rng)


def _level_octave(
    sampler: WindowSampler, alpha: np.ndarray, n_groups: int, scale: int, rng: np.random.Generator
) -> Octave:
    """Each signal's level, and soft thresholds on levels and their mixes, as a tree would set."""
    n_plain = min(round(alpha.sum() / alpha.max()), n_groups)
    ramps = np.full((n_groups, UNITS), LEVEL_RAMP)
    ramps[:n_plain, 0] = WHOLE_RAMP
    filters = np.ones((n_groups, UNITS, 1), dtype=np.float32)
    return _scaled(sampler, scale, _mixes(alpha, n_plain, n_groups, rng), filters, ramps, rng)


def _mixes(claims: np.ndarray, n_plain: int, n_groups: int, rng: np.random.Generator) -> np.ndarray:
    """(groups, signals). The plain groups come first, and have one signal each."""
    mixes = np.zeros((n_groups, len(claims)), dtype=np.float32)
    leads = [*_allot(claims, n_plain, rng), *_allot(claims, n_groups - n_plain, rng)]
    # A mix must not be filled up with noise.
    n_worthwhile = np.sum(claims >= claims.max() / 2)
    for group, lead in enumerate(leads):
        if group >= n_plain:
            size = min(MIX_SIZES[group % len(MIX_SIZES)], n_worthwhile)
            # Sampling without replacement, with the lead first.
            keys = claims**2 / rng.exponential(size=len(claims))
            keys[lead] = np.inf
            mixes[group, np.argsort(-keys)[:size]] = rng.choice([-1, 1], size)
        mixes[group, lead] = 1
    return mixes


def _allot(claims: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` signals, each as nearly in proportion to its claim as can be."""
    places = (np.arange(count) + rng.random()) * claims.sum() / max(count, 1)
    return np.searchsorted(np.cumsum(claims), places, side="right")


def _scaled(
    sampler: WindowSampler,
    scale: int,
    mixes: np.ndarray,
    filters: np.ndarray,
    ramps: np.ndarray,
    rng: np.random.Generator,
) -> Octave:
    """The octave, with its gains and thresholds set by a sample of its responses."""
    taps = sampler.means(scale, filters.shape[-1])
    if filters.shape[-1] > 1:
        # Signals are mixed by how much they move at this scale, or the liveliest would drown all.
        movement = np.abs(np.diff(taps, axis=1)).mean(axis=(1, 2))
        mixes = mixes / np.maximum(movement, 1e-6)[None]
        mixes /= np.abs(mixes).max(axis=1, keepdims=True)
    responses = np.sort(filters @ np.tensordot(mixes, taps, 1))
    sizes = np.abs(responses)
    # The mean keeps the floor above 0 for a signal that is mostly flat.
    floors = ENERGY_FLOOR * (np.median(sizes, axis=-1) + sizes.mean(axis=-1) / 50) + 1e-6
    responses /= floors[..., None]

    evenly = (rng.random() + GOLDEN * np.arange(ramps.size).reshape(ramps.shape)) % 1
    thresholds = np.where(ramps == WHOLE_RAMP, 0.5, EXTREME + (1 - 2 * EXTREME) * evenly)
    quantiles = np.stack([thresholds - ramps, thresholds + ramps], axis=-1)
    quantiles = quantiles.clip(0.5 - WHOLE_RAMP, 0.5 + WHOLE_RAMP)
    ends = np.take_along_axis(responses, (quantiles * N_WINDOWS).astype(int), axis=-1)
    low = ends[..., 0] - RAMP_MARGIN
    high = ends[..., 1] + RAMP_MARGIN
    centres = np.zeros((2, *ramps.shape), dtype=np.float32)
    return Octave(scale, mixes, filters / floors[..., None], low, high, centres)


def _centred(pyramid: Pyramid, pieces: Sequence[Piece]) -> tuple[Pyramid, list[Piece]]:
    """The pyramid with its features' means set, and the pieces after it."""
    pieces = advance([pyramid], pieces)
    # The features of a dead signal are 0, and must neither count nor move.
    totals = sum(piece.values.sum(axis=0, dtype=np.float64) for piece in pieces)
    counts = sum(np.count_nonzero(piece.values, axis=0) for piece in pieces)
    means = (totals / np.maximum(counts, 1)).astype(np.float32)
    for piece in pieces:
        np.subtract(piece.values, means, out=piece.values, where=piece.values != 0)
    octaves = [
        replace(octave, centres=centres.reshape(octave.centres.shape))
        for octave, centres in zip(
            pyramid.octaves, np.split(means, len(pyramid.octaves)), strict=True
        )
    ]
    return replace(pyramid, octaves=tuple(octaves)), pieces


def _departing(octaves: Sequence[Octave]) -> np.ndarray:
    """The columns of single signals' levels and of their energies of slope, or some of them."""
    levels = []
    energies = []
    for number, octave in enumerate(octaves):
        start = number * octave.centres.size
        alone = np.flatnonzero(np.count_nonzero(octave.mixes, axis=1) == 1)
        if octave.filters.shape[-1] == 1:
            _, firsts = np.unique(octave.mixes[alone].argmax(axis=1), return_index=True)
            levels += list(start + octave.low.size + UNITS * alone[firsts])
        else:
            energies += list(start + UNITS * alone[octave.filters[alone, 0, 0] == 0])
    levels = levels[: N_DEPARTURES // 2]
    count = min(len(energies), N_DEPARTURES - len(levels))
    chosen = np.linspace(0, len(energies) - 1, count).astype(int)
    return np.array([*levels, *np.array(energies, dtype=int)[chosen]])
