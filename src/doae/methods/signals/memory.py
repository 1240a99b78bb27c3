"""How much a signal's past says of it, and so how many frames of it to keep: its η."""

from collections.abc import Sequence

import numpy as np

from doae.methods.signals.windows import WindowSampler
from doae.recordings.pieces import Piece

# The lags tried, evenly spaced in their logarithm.
N_LAGS = 24
# Only the shortest of them count towards predicting the waveform.
N_SHORT_LAGS = 8
# A signal has forgotten its past once its mean squared change is this share of the greatest.
FORGOTTEN = 0.8
# η spans that lag this many times, so that a filter can see whole cycles.
SPANS = 4
# In deviations. A few spikes would otherwise decide the estimates.
CLIP = 4
# The limit of η: this many blocks, or this many frames if that is more.
LONGEST_BLOCKS = 8
LONGEST_FRAMES = 64


def longest_memory(pieces: Sequence[Piece], block: int) -> int:
    """The most frames that any signal may be given. It must fit within the usual piece."""
    usual_piece = np.median([len(piece.values) for piece in pieces])
    wanted = max(LONGEST_BLOCKS * block, LONGEST_FRAMES)
    return int(max(min(wanted, usual_piece), 2))


def choose_memory(sampler: WindowSampler, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """Each signal's η, and how much of its variance one recent frame can explain."""
    lags = np.unique(np.geomspace(1, longest, N_LAGS).round().astype(int))
    changes, explained = variogram(sampler, lags)
    forgotten_at = lags[np.argmax(changes >= FORGOTTEN * changes.max(axis=0), axis=0)]
    return np.minimum(SPANS * forgotten_at, longest), explained[:N_SHORT_LAGS].max(axis=0)


def variogram(sampler: WindowSampler, lags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(lags, signals): the mean squared change, and the share of variance that the lag explains.

    The change is 2 σ² (1 - ρ) for an autocorrelation ρ, and the share is ρ².
    """
    now = sampler.frames(0).clip(-CLIP, CLIP)
    changes = np.array(
        [np.mean((now - sampler.frames(lag).clip(-CLIP, CLIP)) ** 2, axis=0) for lag in lags]
    )
    correlation = 1 - changes / (2 * now.var(axis=0) + 1e-12)
    return changes, correlation.clip(-1, 1) ** 2
