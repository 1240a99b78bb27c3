"""Numbers such as -9999 that loggers write where they have no reading."""

import numpy as np

from doae.io.options import Options
from doae.io.tables.signals import Signals
from doae.io.text.numbers import SWITCH_WORDS, number_of
from doae.recordings.details import Assumption

# These are seldom readings. -6999 and -7999 are Campbell Scientific's, and -999.25 well logs'.
LIKELY = (-999, -999.25, -999.9, -999.99, -6999, -7999, -9999, -9999.9, -9999.99, -99999, -999999)
# These are also a sensor's full scale, or a switch's high level.
POSSIBLE = (-99.9, -99.99, 999.9, 9999, 9999.9, 99999, 999999, -32768, -32767, 32767, 65535)
# A sentinel lies outside the channel's readings by more than this many times their range,
LIKELY_RANGES = 0.25
POSSIBLE_RANGES = 10
# and by more than this share of itself.
LIKELY_SHARE = 0.05
POSSIBLE_SHARE = 0.5
# Single precision matches them in files of either precision.
SUSPECTS = np.array(LIKELY + POSSIBLE, dtype=np.float32)
# No suspect is nearer to zero than this.
SMALL = 99
# Among --missing-values, this word says that every other number is a reading.
NO_GUESSES = "none"


def without_sentinels(signals: Signals, options: Options) -> tuple[Signals, list[str]]:
    """The signals with NaN for the numbers that stand for none, and a note for each guess."""
    given = given_numbers(options)
    if not given and _are_all_small(signals.values):
        return signals, []
    changed = {}
    notes = []
    for name, values in zip(signals.names, signals.values.T, strict=True):
        if name in signals.states:
            continue
        guessed = [] if NO_GUESSES in options.missing_words else _sentinels_in(values)
        notes += [sentinel_note(str(name), number) for number in guessed]
        if given or guessed:
            changed[name] = np.where(is_among(values, given + guessed), np.nan, values)
    return (Signals.of(signals.rows.assign(**changed)) if changed else signals), notes


def given_numbers(options: Options) -> list[float]:
    """As a word for a missing value, "off" is not every zero."""
    numbers = (number_of(word, ".") for word in options.missing_words if word not in SWITCH_WORDS)
    return [number for number in numbers if number is not None and np.isfinite(number)]


def is_among(values: np.ndarray, numbers: list[float] | np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.isin(values.astype(np.float32), np.array(numbers, dtype=np.float32))


def is_sentinel(suspect: float, low: float, high: float) -> bool:
    """`low` and `high` bound the channel's other readings; they are NaN if it has none.

    >>> is_sentinel(-9999, 0, 30), is_sentinel(-9999, -9990, -9000), is_sentinel(9999, 0, 0)
    (True, False, False)
    """
    distance = max(low - suspect, suspect - high)
    spread = high - low
    if is_among(np.array(suspect), np.array(LIKELY)):
        return np.isnan(low) or distance > max(LIKELY_RANGES * spread, -LIKELY_SHARE * suspect)
    return spread > 0 and distance > max(POSSIBLE_RANGES * spread, POSSIBLE_SHARE * abs(suspect))


def sentinel_note(channel: str, number: float) -> Assumption:
    return Assumption(
        f'assumed that {number:g} in "{channel}" stands for a missing value; if it is a reading, '
        f"give --missing-values {NO_GUESSES}"
    )


def _are_all_small(values: np.ndarray) -> bool:
    """One look at the whole table spares most files a look at each column."""
    if not values.size:
        return True
    return max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None)) < SMALL


def _sentinels_in(values: np.ndarray) -> list[float]:
    if not len(values):
        return []
    extremes = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    if not np.isinf(extremes).any() and not is_among(extremes, SUSPECTS).any():
        return []
    is_suspect = is_among(values, SUSPECTS)
    readings = values[~is_suspect & np.isfinite(values)]
    low, high = (readings.min(), readings.max()) if len(readings) else (np.nan, np.nan)
    return [x for x in np.unique(values[is_suspect]).tolist() if is_sentinel(x, low, high)]
