"""How long the signals stay alike: a first time scale for states, and what never changes."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from doae.methods.signals.time_scale import MAX_BLOCK
from doae.recordings.pieces import Piece, sample_pieces
from doae.stages.batch import advance
from doae.stages.layers import Scale

# States are compared over windows of this many blocks.
WINDOW_BLOCKS = 7
# A window's share of the length at which persistence has halved. That length is about half a bout.
WINDOW_SHARE = 0.5
# States need this many windows in all to be told apart, and a usual piece needs room for these.
MIN_WINDOWS = 32
MIN_WINDOWS_A_PIECE = 2.5
# The sample in which persistence is measured. A piece holds several of the longest windows.
SAMPLE_VALUES = 2**21
SAMPLE_PIECE = 2**16
# Short lengths have many more rows than an estimate needs, and long ones need this many.
MAX_ROWS = 2**11
MIN_ROWS = 24
# Of standardised signals. A deviation or a mean step below these is rest.
DEVIATION_FLOOR = 0.02
STEP_FLOOR = 0.005
# With less lasting variance of energy than this, the states must differ by level.
LEAST_ENERGY = 0.02
# That is judged on windows of 8 to 64 frames: shorter ones are too noisy, and longer ones too few.
RELIABLE = slice(2, 6)
# Recordings hold several states each if this share of what lasts changes within them. Windows
# shorter than 2 to this power are left out, since any smooth signal lasts that long.
SEVERAL_STATES = 0.25
LASTING_POWER = 4


Grouping = Callable[[Piece], str]


def choose_state_block(pieces: Sequence[Piece], scale: Scale, rng: np.random.Generator) -> int:
    """A power of two, such that a window spans the cycles within a state, but seldom a change."""
    sample = advance([scale], _sample(pieces, rng))
    curves = _persistence(sample, choose_grouping(sample, rng))
    if not len(curves):
        return 1
    levels, energies = curves.T
    curve = energies if np.any(energies[RELIABLE] > LEAST_ENERGY) else levels
    window = WINDOW_SHARE * _halving_length(curve)
    return min(_nearest_block(window), longest_block(pieces))


def longest_block(pieces: Sequence[Piece]) -> int:
    sizes = np.array([len(piece.values) for piece in pieces])
    usual_size = np.average(sizes, weights=sizes)
    return _nearest_block(min(sizes.sum() / MIN_WINDOWS, usual_size / MIN_WINDOWS_A_PIECE))


def choose_grouping(pieces: Sequence[Piece], rng: np.random.Generator) -> Grouping:
    """What tells apart the groups whose differences are no states. `pieces` are standardised.

    Days differ as subjects do, so each recording is a group. But if a recording is all one state,
    its differences from the others are what is sought, and only subjects are groups.
    """
    sample = _sample(pieces, rng)
    within = _persistence(sample, by_recording)[LASTING_POWER - 1 :]
    lasting = _persistence(sample, by_subject)[LASTING_POWER - 1 :]
    if np.any(within > SEVERAL_STATES * np.maximum(lasting, LEAST_ENERGY)):
        return by_recording
    return by_subject


def by_recording(piece: Piece) -> str:
    return str(piece.source)


def by_subject(piece: Piece) -> str:
    return piece.subject or ""


def group_numbers(pieces: Sequence[Piece], grouping: Grouping) -> np.ndarray:
    return np.unique([grouping(piece) for piece in pieces], return_inverse=True)[1]


def _sample(pieces: Sequence[Piece], rng: np.random.Generator) -> list[Piece]:
    budget = max(SAMPLE_VALUES // pieces[0].values.shape[1], SAMPLE_PIECE)
    return sample_pieces(pieces, budget, SAMPLE_PIECE, rng)


def _nearest_block(window: float) -> int:
    return int(np.clip(2 ** np.round(np.log2(window / WINDOW_BLOCKS)), 1, MAX_BLOCK))


def _persistence(pieces: Sequence[Piece], grouping: Grouping) -> np.ndarray:
    """For windows of 2, 4, 8, ... frames: the covariance with the next of levels and of energies.

    Each group's mean is taken out, since that persists for ever.
    """
    pieces = [piece for piece in pieces if len(piece.values) > 1]
    moments = [_moments(piece.values) for piece in pieces]
    groups = group_numbers(pieces, grouping)
    curves = []
    while True:
        # Each window overlaps the next by half, so the second next is the first to share nothing.
        windows = [(x[:, :-1] + x[:, 1:]) / 2 for x in moments]
        moments = [x[:, ::2] for x in windows]
        parts = [_level_and_energies(x[:, :MAX_ROWS]) for x in windows]
        sizes = [len(part) for part in parts]
        if sum(max(size - 2, 0) for size in sizes) < MIN_ROWS:
            return np.reshape(curves, (-1, 2))
        rows = pd.DataFrame(np.concatenate(parts))
        rows -= rows.groupby(groups.repeat(sizes)).transform("mean")
        sources = np.arange(len(parts)).repeat(sizes)
        products = (rows.values[:-2] * rows.values[2:])[sources[:-2] == sources[2:]]
        level, deviation, step = products.mean(axis=0).reshape(3, -1).mean(axis=1)
        curves.append((level, (deviation + step) / 2))


def _moments(values: np.ndarray) -> np.ndarray:
    """(3, frames, signals): the values, their squares, and the sizes of their steps."""
    return np.stack([values, values**2, np.abs(np.gradient(values, axis=0))])


def _level_and_energies(moments: np.ndarray) -> np.ndarray:
    mean, square, step = moments
    deviation = np.sqrt(np.maximum(square - mean**2, 0))
    return np.hstack([mean, np.log(deviation + DEVIATION_FLOOR), np.log(step + STEP_FLOOR)])


def _halving_length(curve: np.ndarray) -> float:
    """The frames at which `curve`, given for 2, 4, 8, ..., has fallen to half of its peak.

    >>> _halving_length(np.array([0.2, 0.6, 1.0, 0.8, 0.5, 0.1]))
    32.0
    """
    first = min(RELIABLE.start, len(curve) - 1)
    peak = first + curve[first:].argmax()
    falling = np.minimum.accumulate(curve[peak:])
    return float(2 ** (1 + peak + np.interp(-falling[0] / 2, -falling, np.arange(len(falling)))))
