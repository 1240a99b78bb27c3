"""Filling gaps: short ones by the signals' own recent dynamics, long ones from other signals.

Every gap starts as a straight line, the *rough* filling, which each step then improves.
"""

from collections.abc import Callable

import numpy as np
import scipy  # Its parts load on first use, which labelling never comes to.

from doae.faults.autoregression import complete_windows, fill_by_small_vars, fill_by_var
from doae.faults.regimes import Regimes
from doae.parallel import in_threads
from doae.recordings.chunks import Chunk, chunks
from doae.recordings.resample import interpolated
from doae.recordings.runs import find_runs

# A gap of this many frames is long: it is filled from the other signals alone.
LONG_GAP_FRAMES = 300
# Each chunk gets an autoregression of its own, since dynamics change with the activity.
CHUNK_FRAMES = 1200
# Brief gaps may be everywhere, so their autoregressions share work over longer chunks.
BRIEF_CHUNK_FRAMES = 15_000
# A chunk's context on each side, which holds all of any short gap that the chunk touches.
MARGIN_FRAMES = LONG_GAP_FRAMES
# With fewer complete windows than this, an autoregression is averaged with the regimes' guess.
FEW_WINDOWS = 300
# A signal that stands still for this many frames on both sides of a gap stood still in it.
FLAT_FRAMES = 8
# A guess's offset at the edge of a gap is averaged over this many frames, if it is noisy.
OFFSET_FRAMES = 51
# A guess is judged by its changes over this many frames, which neither noise nor offset decides.
CHANGE_FRAMES = 10
# A guess is not used if it explains less than this share of the observed changes' variance.
LEAST_EXPLAINED = 0.2


def fill(regimes: Regimes, rows: np.ndarray) -> np.ndarray:
    """`rows` are one segment's, scaled, with NaN where missing."""
    missing = np.isnan(rows)
    if not missing.any():
        return rows
    rough = np.nan_to_num(interpolated(rows), copy=False)
    long, short, brief = _kinds_of_gap(missing, rough, regimes.brief_gap)
    if long.any():
        _fill_long(regimes, rows, rough, long)
    if brief.any():
        unsure = brief | short

        def fill_brief(seen: slice) -> np.ndarray:
            return fill_by_small_vars(regimes, rough[seen], unsure[seen])

        rough = np.where(brief, _by_chunk(fill_brief, rough, brief, BRIEF_CHUNK_FRAMES), rough)
    if not short.any():
        return rough

    def fill_short(seen: slice) -> np.ndarray:
        return _with_short_gaps_filled(regimes, rough[seen], short[seen])

    return _by_chunk(fill_short, rough, short, CHUNK_FRAMES)


def _kinds_of_gap(missing: np.ndarray, rough: np.ndarray, brief_gap: int) -> np.ndarray:
    """(3, frames, signals): the values in long, in short and in brief gaps.

    A gap in which its signal stood still needs no more than the rough filling, unless it is long.
    """
    kinds = np.zeros((3, *missing.shape), dtype=bool)
    for signal in np.flatnonzero(missing.any(axis=0)):
        starts, stops, is_gap = find_runs(np.ascontiguousarray(missing[:, signal]))
        starts, stops = starts[is_gap], stops[is_gap]
        lengths = stops - starts
        # A gap over the whole of a short segment counts as long too.
        is_long = lengths >= min(LONG_GAP_FRAMES, len(missing))
        moves = ~is_long & ~_is_flat(rough[:, signal], starts, stops)
        is_brief = lengths <= brief_gap
        own = np.array([is_long, moves & ~is_brief, moves & is_brief])
        kinds[:, np.flatnonzero(missing[:, signal]), signal] = own.repeat(lengths, axis=1)
    return kinds


def _is_flat(rough: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """For each gap, whether the signal never moves within `FLAT_FRAMES` of it."""
    moves = np.flatnonzero(rough[1:] != rough[:-1]) + 1
    before, after = np.searchsorted(moves, [starts - FLAT_FRAMES, stops + FLAT_FRAMES], "right")
    return before == after


def _by_chunk(
    work: Callable[[slice], np.ndarray], rough: np.ndarray, gaps: np.ndarray, size: int
) -> np.ndarray:
    """`rough`, but with what `work` makes of each chunk that has `gaps`, given its context."""

    def own_rows(chunk: Chunk) -> np.ndarray:
        return work(chunk.seen)[chunk.inner] if gaps[chunk.own].any() else rough[chunk.own]

    parts = list(chunks(len(rough), size, MARGIN_FRAMES, MARGIN_FRAMES))
    return np.concatenate(in_threads(own_rows, parts))


def _fill_long(regimes: Regimes, rows: np.ndarray, rough: np.ndarray, long: np.ndarray) -> None:
    """Improve the `long` gaps of `rough`, in place."""

    def guess(seen: slice) -> np.ndarray:
        lost = np.asarray(long[seen].any(axis=0))
        guesses = np.full(rough[seen].shape, np.nan)
        if lost.any() and not lost.all():
            guesses[:, lost] = regimes.guess(rough[seen], lost)
        return guesses

    # Guesses are wanted beside the gaps too, to be judged by.
    guesses = _by_chunk(guess, rough, np.ones(len(rough), dtype=bool), CHUNK_FRAMES)
    for signal in np.flatnonzero(long.any(axis=0)):
        anchored = _anchored(rows[:, signal], guesses[:, signal])
        rough[:, signal] = np.where(long[:, signal], anchored, rough[:, signal])


def _anchored(signal: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """As much of the guess as was right beside the gaps, moved to meet the signal there."""
    guess = np.nan_to_num(interpolated(guess[:, None])[:, 0])
    seen = ~np.isnan(signal)
    if not seen.any():
        return guess
    if seen.sum() < 2 * OFFSET_FRAMES:  # Too few to judge more than the offset.
        return guess + np.mean((signal - guess)[seen])
    trusted = _trust(signal, guess) * guess
    residual = signal - trusted
    known = residual[seen]
    # This is 1 for white noise, and near 0 for a residual that wanders.
    noisiness = min(np.var(np.diff(known)) / (np.var(_changes(known)) + 1e-12), 1) ** 2
    counts = scipy.ndimage.uniform_filter1d(seen.astype(float), OFFSET_FRAMES)
    sums = scipy.ndimage.uniform_filter1d(np.nan_to_num(residual), OFFSET_FRAMES)
    local_mean = sums / np.maximum(counts, 1e-9)
    # A noisy residual's last value says less about the gap than its recent mean does.
    offset = residual + noisiness * (local_mean - residual)
    return trusted + interpolated(offset[:, None])[:, 0]


def _changes(signal: np.ndarray) -> np.ndarray:
    return signal[CHANGE_FRAMES:] - signal[:-CHANGE_FRAMES]


def _trust(signal: np.ndarray, guess: np.ndarray) -> float:
    """From 0 to 1: the least-squares slope of the observed changes on the guessed ones."""
    changes = np.array([_changes(signal), _changes(guess)])
    true, guessed = changes[:, ~np.isnan(changes[0])]
    slope = true @ guessed / (guessed @ guessed + 1e-12)
    explained = slope * (true @ guessed)
    if explained <= LEAST_EXPLAINED * (true @ true):
        return 0.0
    return float(np.clip(slope, 0, 1))


def _with_short_gaps_filled(regimes: Regimes, rough: np.ndarray, missing: np.ndarray) -> np.ndarray:
    filled = fill_by_var(regimes, rough, missing)
    complete, _ = complete_windows(missing, regimes.length)
    lost = np.asarray(missing.any(axis=0))
    # The regimes guess from the signals that have no gap, so at least half must have none.
    if len(complete) >= FEW_WINDOWS or lost.sum() > len(lost) / 2:
        return filled
    gaps = missing[:, lost]
    seen = np.where(gaps, np.nan, filled[:, lost])
    guess = regimes.guess(filled, lost)
    is_trusted = np.array([_trust(*pair) > 0 for pair in zip(seen.T, guess.T, strict=True)])
    guess += np.nan_to_num(interpolated(seen - guess))
    filled[:, lost] += np.where(gaps & is_trusted, (guess - filled[:, lost]) / 2, 0)
    return filled
