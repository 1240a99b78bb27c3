"""Floors and ceilings that signals rest on, as power does at 0. No gap is filled beyond them."""

import numpy as np

# A signal rests on its least value if it has that in this share of its frames, and in this many.
RESTING_SHARE = 0.01
RESTING_FRAMES = 5


def find_bounds(values: np.ndarray) -> np.ndarray:
    """(2, signals): each one's floor and ceiling, or NaN where it has none.

    >>> find_bounds(np.array([[0.0, 0, 0, 0, 0, 2, 7, np.nan]]).T).ravel()
    array([ 0., nan])
    """
    extremes = np.stack([np.fmin.reduce(values), np.fmax.reduce(values)])
    counts = np.stack([np.sum(values == extreme, axis=0) for extreme in extremes])
    enough = np.maximum(RESTING_SHARE * np.sum(~np.isnan(values), axis=0), RESTING_FRAMES)
    # A signal that never moved shows nothing of where it can go.
    return np.where((counts >= enough) & (extremes[0] < extremes[1]), extremes, np.nan)


def within_bounds(filled: np.ndarray, observed: np.ndarray, learned: np.ndarray) -> np.ndarray:
    """One channel, within the `learned` bounds or else its own, unless it was seen beyond them."""
    own = find_bounds(observed[:, None])[:, 0]
    floor, ceiling = np.where(np.isnan(learned), own, learned)
    if not np.isnan(floor):
        filled = np.maximum(filled, np.fmin(floor, np.fmin.reduce(observed)))
    if not np.isnan(ceiling):
        filled = np.minimum(filled, np.fmax(ceiling, np.fmax.reduce(observed)))
    return filled
