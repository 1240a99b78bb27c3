"""Sentinels in a stream, told by the frames that have come so far."""

from collections.abc import Sequence

import numpy as np

from doae.io.live.layout import Warnings
from doae.io.options import Options
from doae.io.tables.sentinels import (
    NO_GUESSES,
    SUSPECTS,
    given_numbers,
    is_among,
    is_sentinel,
    sentinel_note,
)


class Sentinels:
    def __init__(self, channels: Sequence[str], options: Options) -> None:
        self._channels = channels
        self._given = given_numbers(options)
        self._may_guess = NO_GUESSES not in options.missing_words
        self._low = np.full(len(channels), np.nan)
        self._high = np.full(len(channels), np.nan)

    def removed(self, values: np.ndarray, warnings: Warnings) -> np.ndarray:
        """The next frames, with NaN for the numbers that stand for a missing value."""
        if self._given:
            values = np.where(is_among(values, self._given), np.nan, values)
        if not self._may_guess:
            return values
        is_suspect = is_among(values, SUSPECTS)
        readings = np.where(is_suspect | np.isinf(values), np.nan, values)
        lows = np.fmin.accumulate(np.vstack([self._low, readings]))
        highs = np.fmax.accumulate(np.vstack([self._high, readings]))
        self._low, self._high = lows[-1], highs[-1]
        for frame, at in np.argwhere(is_suspect).tolist():
            if is_sentinel(values[frame, at], lows[frame, at], highs[frame, at]):
                warnings.give(sentinel_note(self._channels[at], values[frame, at]))
                values[frame, at] = np.nan
        return values
