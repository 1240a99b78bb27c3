"""What a number of time counts: as a name states it, or as its size and steps suggest."""

import re
from functools import lru_cache

import numpy as np

from doae.errors import DoaeError
from doae.recordings.clock import DAY
from doae.recordings.details import Assumption
from doae.recordings.names import CACHED_NAMES, words_of
from doae.recordings.timing import GAP_STEPS, median_step, short_step, usual_step

# Each unit's spellings, and how many of it make a second.
UNITS = {
    "ns|nanos|nanoseconds?": 1e9,
    "[uµμ]s|usec|micros|microseconds?": 1e6,
    "ms|msecs?|millis|milliseconds?": 1e3,
    "ss?|secs?|seconds?": 1.0,
    "mins?|minutes?": 1 / 60,
    "h|hours?": 1 / 3600,
    "days?": 1 / DAY,
}
# What devices count in: s, ms, µs and ns.
DEVICE_UNITS = (1.0, 1e3, 1e6, 1e9)
# Only in a length of time, since in a column's name they could mean anything.
SHORT_UNITS = {"": "s", "m": "min", "d": "day"}

FRAME_WORDS = {"frame", "sample", "index", "idx"}
NUMBER_WORDS = {"number", "num", "no", "nr", "id", "count", "counter"}
# Besides at a power of two, clocks start again each day or, as GPS does, each week; in s or ms.
CALENDAR_WRAPS = (DAY, 1e3 * DAY, 7 * DAY, 7e3 * DAY)
# No clock has fewer bits than 16, and a trial's times may well end at 255 or 1023.
SHORTEST_CLOCK_WRAP = 2**16

# The years 1990 to 2049, in Unix time.
UNIX_YEARS = (6.3e8, 2.5e9)
# Spreadsheets count days from 1900. These are the years 1982 to 2064, and the start of 1970.
SPREADSHEET_DAYS = (30_000, 60_000)
SPREADSHEET_1970 = 25_569
# A device is within this share of the rate that it is sold with.
NOMINAL_TOLERANCE = 0.05
# Units differ a thousandfold, so a step within this factor of the given rate's shows its unit.
RATE_FACTOR = 3
# A step this long is likelier a count of ms or µs than of seconds, unless it is a round time.
LONG_STEP = 1000
# Seconds are assumed without a word for shorter steps, at which ms would mean over 500 Hz.
DOUBTFUL_STEP = 2
# In seconds. Spreadsheets round their days, so that a whole second is only nearly one.
SPREADSHEET_ROUNDING = 0.02
# The longer steps, in minutes, that loggers are commonly set to.
USUAL_MINUTES = (2, 5, 10, 15, 30, 60)


@lru_cache(CACHED_NAMES)
def per_second(text: str) -> float | None:
    """How many make a second, of the first unit of time that `text` names.

    >>> per_second("Time (ms)"), per_second("Begin - ss.msec"), per_second("Time")
    (1000.0, 1.0, None)
    """
    for word in words_of(text):
        for spellings, count in UNITS.items():
            if re.fullmatch(spellings, word):
                return count
    return None


def unix_unit(number: float) -> float | None:
    """How many a second, if `number` is as large as only a Unix time is."""
    earliest, latest = UNIX_YEARS
    if number <= earliest:
        return None
    return next((count for count in DEVICE_UNITS if earliest < number / count < latest), None)


def is_spreadsheet_date(number: float) -> bool:
    earliest, latest = SPREADSHEET_DAYS
    return earliest < number < latest


def duration(text: str | float, what: str) -> float:
    """Seconds, from a number with or without a unit.

    >>> duration("1.5h", "x"), duration(-2, "x")
    (5400.0, -2.0)
    """
    match = re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?) *(\w*)", str(text).strip())
    if match:
        number, unit = match.groups()
        if count := per_second(SHORT_UNITS.get(unit, unit)):
            return float(number) / count
    raise DoaeError(f'{what} is "{text}". Give a length of time, such as 30s, 5min or 1h.')


def counts_frames(name: str) -> bool:
    """Whether it is a name like "Frame No", and not like "frame timestamp"."""
    words = set(words_of(name)) - NUMBER_WORDS
    return bool(words) and words <= FRAME_WORDS


def is_near_rate(rate: float, nominal: float) -> bool:
    return abs(rate / nominal - 1) <= NOMINAL_TOLERANCE


def without_wraps(numbers: np.ndarray, shortest: float = SHORTEST_CLOCK_WRAP) -> np.ndarray:
    """A count that goes on where its register overflows. Any other fall stays.

    >>> without_wraps(np.array([65_520.0, 65_530, 4, 14, 0])).tolist()
    [65520.0, 65530.0, 65540.0, 65550.0, 65536.0]
    """
    steps = np.diff(numbers)
    falls = np.flatnonzero(steps < -shortest / 2)
    if not len(falls) or not np.any(steps > 0) or np.isinf(steps[falls]).any():
        return numbers
    longest = GAP_STEPS * usual_step(steps)
    for period in (2 ** np.round(np.log2(-steps[falls].min())), *CALENDAR_WRAPS):
        onward = steps[falls] + period
        wraps = falls[(onward > 0) & (onward <= longest)]
        if len(wraps) and period >= shortest:
            return numbers + period * np.searchsorted(wraps, np.arange(len(numbers)))
    return numbers


def guess_unit(
    source: object, name: str, numbers: np.ndarray, rate: float | None
) -> tuple[float, list[str]]:
    """How many of the column `name` make a second, and a note if that is doubtful."""
    all_steps = np.diff(numbers)
    steps = all_steps[all_steps > 0]
    if not len(steps):
        return unix_unit(numbers[0]) or 1.0, []
    step = median_step(steps)
    is_whole = step.is_integer() and bool(np.all(steps % 1 == 0))
    if counts_frames(name) and is_whole:
        if not rate:
            raise DoaeError(f'{source}: the column "{name}" counts frames. Give their --rate.')
        return rate, []
    if rate:
        # Lost frames lengthen the median step, and packets make all but the mean misleading.
        periods = (step, short_step(steps), float(np.nanmean(all_steps)))
        for count in DEVICE_UNITS:
            if any(is_near_rate(count, rate * period) for period in periods if period > 0):
                return count, []
    # A device's own count can be as large as a Unix time, but then its steps make no sense.
    count = unix_unit(numbers[0])
    if count and not _is_odd_step(step / count):
        return count, []
    if rate and (count := _count_at_rate(all_steps, step, is_whole, rate)):
        return count, []
    if _is_odd_step(step):
        raise DoaeError(
            f'{source}: the column "{name}" rises in steps of {step:g}, and does not say of what. '
            "Give --time-unit (s, ms, us or ns), or the frames a second with --rate."
        )
    may_be_days = is_spreadsheet_date(numbers[0]) and step < 1
    if may_be_days and _is_usual_step(step * DAY):
        return 1 / DAY, []
    if may_be_days and any(abs(step * DAY - 60 * x) < SPREADSHEET_ROUNDING for x in USUAL_MINUTES):
        note = f'assumed a spreadsheet\'s days in "{name}"; if not, give --time-unit'
        return 1 / DAY, [Assumption(note)]
    if may_be_days or step >= DOUBTFUL_STEP:
        return 1.0, [Assumption(f'assumed seconds in "{name}"; if not, give --time-unit')]
    if step == 1 and "timestamp" in words_of(name) and np.all(all_steps == 1):
        return 1.0, [Assumption(f'assumed seconds in "{name}"; if it counts frames, give --rate')]
    return 1.0, []


def _count_at_rate(steps: np.ndarray, step: float, is_whole: bool, rate: float) -> float | None:
    """How many make a second if frames come at about `rate`: of a usual unit, or else of ticks."""
    is_single = np.abs(steps / step - 1) < 0.5
    # Below 1 Hz, whole numbers are likelier seconds, of which fewer frames are wanted.
    are_ticks = is_whole and rate > 1 and is_single.mean() > 0.5
    if not (are_ticks and step == 1):
        for count in DEVICE_UNITS:
            if 1 / RATE_FACTOR < step / count * rate < RATE_FACTOR:
                return count
    return float(steps[is_single].mean() * rate) if are_ticks else None


def _is_odd_step(seconds: float) -> bool:
    """Nobody who logs this seldom chooses anything but whole minutes, or whole days."""
    if seconds < LONG_STEP:
        return False
    return seconds % (DAY if seconds > DAY else 60) != 0


def _is_usual_step(seconds: float) -> bool:
    """Under a second, or whole seconds up to a minute.

    Were such steps in days taken for seconds, they would be rates of 1,440 Hz and more.
    """
    is_whole = abs(seconds - round(seconds)) < SPREADSHEET_ROUNDING
    return seconds < 1 or (is_whole and round(seconds) <= 60)
