"""Filling gaps: short ones by the signals' own recent dynamics, long ones from other signals."""

import numpy as np
import scipy  # Its parts load on first use, which labelling never comes to.

from doae.faults.regimes import Regimes, windows
from doae.parallel import in_threads
from doae.recordings.chunks import Chunk, chunks
from doae.recordings.resample import interpolated
from doae.recordings.runs import find_runs

BLOCK_FRAMES, MARGIN_FRAMES, LONG_GAP = 1200, 300, 300
# The training data counts for this many of a block's own windows.
PRIOR_WINDOWS = 100
SHRINKAGES = (0.003, 0.03, 0.2, 1.0)
STEP_FLOOR, LEAST_SKILL, FEWEST_WINDOWS = 1e-10, 0.03, 40
MAX_BAND_VALUES = 2**24
OFFSET_FRAMES, FLAT_FRAMES, LEAST_TRUST = 51, 8, 0.2


def fill(regimes: Regimes, rows: np.ndarray) -> np.ndarray:
    """`rows` are one segment's, scaled."""
    missing = np.isnan(rows)
    if not missing.any():
        return rows
    long = np.column_stack([_long_runs(column) for column in missing.T])
    rough, guesses = np.nan_to_num(interpolated(rows)), np.full(rows.shape, np.nan)
    missing &= long | ~np.column_stack(
        [_flat_runs(*pair) for pair in zip(missing.T, rough.T, strict=True)]
    )
    blocks = list(chunks(len(rows), BLOCK_FRAMES, MARGIN_FRAMES, MARGIN_FRAMES))

    def guess_long(block: Chunk) -> None:
        lost = np.asarray(long[block.seen].any(axis=0))
        if lost.any() and not lost.all():
            guesses[block.own, lost] = regimes.guess(rough[block.seen], lost)[block.inner]

    in_threads(guess_long, blocks)
    for signal in np.flatnonzero(long.any(axis=0)):
        anchored = _anchored(rows[:, signal], guesses[:, signal])
        rough[:, signal] = np.where(long[:, signal], anchored, rough[:, signal])

    def fill_short(block: Chunk) -> np.ndarray:
        short = missing[block.seen] & ~long[block.seen]
        if not short[block.inner].any():
            return rough[block.own]
        return _bridged(regimes, rough[block.seen], short)[block.inner]

    return np.concatenate(in_threads(fill_short, blocks))


def _long_runs(missing: np.ndarray) -> np.ndarray:
    starts, stops, values = find_runs(missing)
    return np.repeat(values & (stops - starts >= min(LONG_GAP, len(missing))), stops - starts)


def _flat_runs(missing: np.ndarray, rough: np.ndarray) -> np.ndarray:
    """A signal that stands still on both sides of a gap is taken to have stood still in it."""
    starts, stops, _ = find_runs(missing)
    moves = np.cumsum(np.diff(rough, prepend=rough[0]) != 0)
    before, after = (
        moves[x.clip(0, len(rough) - 1)] for x in (starts - FLAT_FRAMES, stops + FLAT_FRAMES)
    )
    return np.repeat(before == after, stops - starts)


def _anchored(signal: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """As much of the guess as was right beside the gaps, moved to meet the signal there."""
    guess = np.nan_to_num(interpolated(guess[:, None])[:, 0])
    seen = ~np.isnan(signal)
    if seen.sum() < 2 * OFFSET_FRAMES:
        return guess + (np.mean((signal - guess)[seen]) if seen.any() else 0)
    trusted = _trust(signal, guess) * guess
    residual = signal - trusted
    known = residual[seen]
    # A noisy residual's last value says less about the gap than its recent mean does.
    noisiness = min(np.var(np.diff(known)) / (np.var(known[10:] - known[:-10]) + 1e-12), 1) ** 2
    counts, sums = (
        scipy.ndimage.uniform_filter1d(x, OFFSET_FRAMES)
        for x in (seen * 1.0, np.nan_to_num(residual))
    )
    steady = residual + noisiness * (sums / np.maximum(counts, 1e-9) - residual)
    return trusted + interpolated(steady[:, None])[:, 0]


def _trust(signal: np.ndarray, guess: np.ndarray) -> float:
    """How much of the guess's changes to believe, from 0 to 1, going by the observed frames."""
    changes = np.array([x[10:] - x[:-10] for x in (signal, guess)])
    true, guessed = changes[:, ~np.isnan(changes[0])]
    slope = true @ guessed / (guessed @ guessed + 1e-12)
    return float(np.clip(slope, 0, 1) * (slope * (true @ guessed) > LEAST_TRUST * (true @ true)))


def _bridged(regimes: Regimes, rough: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """The likeliest values under an autoregression of the block, with the regimes as its prior."""
    length, width = regimes.length, rough.shape[1]
    inner = np.arange(length // 2, len(rough) - length // 2)
    whole = inner[~windows(missing.sum(axis=1)[:, None], length, inner).any(axis=1)]
    prior = regimes.covariance(regimes.weights(rough))
    prior = _as_steps(_as_steps(prior, width).T, width)
    # Where gaps are everywhere, a first filling stands in for the lack of whole windows.
    for moments in [whole] if 3 * len(whole) > len(inner) else [whole, inner, inner]:
        centre = rough.mean(axis=0)
        steps = _as_steps(windows(rough - centre, length, moments), width)
        rough = centre + _solve(_innovations(steps, prior, width), rough - centre, missing)
    lost = np.asarray(missing.any(axis=0))
    if len(whole) < MARGIN_FRAMES and 0 < lost.sum() <= width / 2:
        # So little says little of its own dynamics, and the regimes get an equal voice.
        guess, gaps = regimes.guess(rough, lost), missing[:, lost]
        seen = np.where(gaps, np.nan, rough[:, lost])
        weight = 0.5 * np.array([_trust(*pair) > 0 for pair in zip(seen.T, guess.T, strict=True)])
        guess += np.nan_to_num(interpolated(seen - guess))
        rough[:, lost] += weight * gaps * (guess - rough[:, lost])
    return rough


def _as_steps(rows: np.ndarray, width: int) -> np.ndarray:
    """Windows as their first frame and then their steps."""
    return np.hstack([rows[:, :width], rows[:, width:] - rows[:, :-width]])


def _innovations(steps: np.ndarray, prior: np.ndarray, width: int) -> np.ndarray:
    """(signals, window): the rows of the precision that belong to the last step.

    Shrinking the covariance to its diagonal makes each signal a random walk of its own, which
    is linear interpolation. The block's halves check each other for how far to go that way.
    """

    def precision(part: np.ndarray, gram: np.ndarray, kept: np.ndarray) -> np.ndarray:
        covariance = (gram + PRIOR_WINDOWS * prior) / (len(part) + PRIOR_WINDOWS)
        sizes = np.sqrt(np.diag(covariance) + STEP_FLOOR)
        roots = np.tile(np.sqrt(kept), len(sizes) // width) / sizes
        correlation = covariance * roots * roots[:, None]
        np.fill_diagonal(correlation, 1)
        last = np.linalg.solve(correlation, np.eye(len(sizes))[:, -width:]).T
        return last / sizes / sizes[-width:, None]

    halves = np.array_split(steps, 2)
    grams, kept = [half.T @ half for half in halves], np.full(width, 1 - SHRINKAGES[1])
    if len(steps) >= FEWEST_WINDOWS:
        errors = np.zeros((len(SHRINKAGES), width))
        for error, shrinkage in zip(errors, SHRINKAGES, strict=True):
            for half, gram, other in zip(halves, grams, halves[::-1], strict=True):
                rows = precision(half, gram, np.full(width, 1 - shrinkage))
                error += np.mean((other @ rows.T / np.diag(rows[:, -width:])) ** 2, axis=0)
        ratios = (errors + STEP_FLOOR) / (errors[-1] + STEP_FLOOR)
        helped = ratios.min(axis=0) < 1 - LEAST_SKILL
        kept = helped * (1 - SHRINKAGES[np.log(ratios[:, helped]).sum(axis=1).argmin()])
    return precision(steps, grams[0] + grams[1], kept)


def _solve(last: np.ndarray, rough: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """Move the missing values to where the sum of squared innovations is least."""
    width, length = len(last), last.shape[1] // len(last)
    on_frames = last - np.pad(last[:, width:], ((0, 0), (0, width)))
    energy = on_frames.T @ np.linalg.solve(last[:, -width:], on_frames)
    energy = energy.reshape(length, width, length, width)
    # couplings[k][a, b] ties signal a to signal b, k frames later.
    couplings = np.array([np.trace(energy, lag, 0, 2) for lag in range(length + 1)])
    # In a mirror, a gap at either end has observed frames beyond it.
    mirrors = [MARGIN_FRAMES * missing[end].any() for end in (0, -1)]
    mirrored = np.pad(rough, (mirrors, (0, 0)), "symmetric")
    padded = np.pad(mirrored, ((length, length), (0, 0)), "edge")
    frames, signals = np.nonzero(np.pad(missing, (mirrors, (0, 0)), "symmetric"))
    size = max(MAX_BAND_VALUES // (length * width), 1)
    for part, _ in chunks(len(frames), size):
        frame, signal = frames[part], signals[part]
        moments, row = np.unique(frame + length, return_inverse=True)
        pulls = padded[moments] @ couplings[0]
        for lag in range(1, length):
            pulls += (
                padded[moments + lag] @ couplings[lag].T + padded[moments - lag] @ couplings[lag]
            )
        order = np.arange(len(frame))
        reach = (np.searchsorted(frame, frame + length) - order).max()
        later = np.minimum(order + np.arange(reach)[:, None], len(frame) - 1)
        band = couplings[np.minimum(frame[later] - frame, length), signal, signal[later]]
        band[0] *= 1 + 1e-10
        padded[frame + length, signal] -= scipy.linalg.solveh_banded(
            band, pulls[row, signal], lower=True
        )
    return padded[length + mirrors[0] :][: len(rough)]
