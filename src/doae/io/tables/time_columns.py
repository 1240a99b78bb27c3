"""Finding the columns of a table that tell time."""

import re
from collections.abc import Collection
from enum import IntEnum, auto
from functools import lru_cache
from itertools import compress

import numpy as np
import pandas as pd

from doae.io.table import Cells
from doae.io.tables.counters import names_a_quantity
from doae.io.tables.signals import Signals
from doae.io.text.spellings import compact_dates
from doae.io.text.stamps import DATE, TIME_OF_DAY, is_stamp
from doae.io.text.time_units import DOUBTFUL_STEP, UNIX_YEARS, per_second, unix_unit, without_wraps
from doae.recordings.clock import DAY, HOUR
from doae.recordings.names import CACHED_NAMES, words_of
from doae.recordings.timing import median_step, usual_step

TIME_NAMES = ("time", "timestamp", "time stamp", "datetime", "date time")
TIME_WORDS = re.compile(
    r"(date|up)?times?\d*|timestamps?\d*|date|elapsed|ticks?|clock|unix|utc|"
    r"zeit(stempel)?|temps|tiempo|tempo|tijd|tid|czas|aika|время|时间|時間|時刻|시간"
)
SHORT_NAMES = ("t", "ts")
# These could as well be a temperature, a height, a distance or a minimum.
UNCLEAR_NAMES = ("t", "ts", "h", "s", "min")
BRACKETED = re.compile(r"[(\[]\s*(\w+)\s*[)\]]")
# The columns into which some tables take a date apart, and the seconds in those of the day.
DATE_PARTS = ("year", "month", "day")
DAY_PARTS = {"hour": HOUR, "minute": 60, "second": 1, "millisecond": 1e-3}

# Values are judged by this many first rows.
JUDGED_ROWS = 2000
# Stamps may repeat, but with more frames than this to a value, only even steps make a clock.
FRAMES_A_STAMP = 10
# With no name to go by, fewer rows could rise evenly by chance.
FEWEST_NAMELESS_ROWS = 20
# Steps are even if this share of them is within this fraction of the median, as with jitter.
EVEN_SHARE = 0.75
EVEN_TOLERANCE = 0.3
# A first column under any name must be more even: rounded, but with no jitter.
EXACT_TOLERANCE = 0.05
# What a second clock may count in a second: days, hours, minutes, s, ms, 0.1 ms, µs, 0.1 µs, ns.
PACES = np.array([1 / DAY, 1 / HOUR, 1 / 60, 1, 1e3, 1e4, 1e6, 1e7, 1e9])
# It stays within this many steps of the first. An odometer soon strays further.
PACE_STEPS = 2
# Unix times of arrival stray too, but their whole length agrees to within this share.
UNIX_PACE_TOLERANCE = 0.1


class Evidence(IntEnum):
    """Why a column is taken to tell time, the surest first."""

    GIVEN = auto()
    NAMED_NUMBERS = auto()
    NAMED_TEXT = auto()
    RISING_NUMBERS = auto()
    TIMES_OF_DAY = auto()
    UNKNOWN_UNIT = auto()
    LIKELY_NUMBERS = auto()
    FIRST_COLUMN = auto()
    DATES = auto()
    CALENDAR_PART = auto()
    STANDING_DATE = auto()
    """Such as a session's start on every row. It is no signal, but cannot time the frames."""

    @property
    def may_be_signal(self) -> bool:
        return self in (Evidence.LIKELY_NUMBERS, Evidence.FIRST_COLUMN)


def time_columns(
    table: Cells | pd.DataFrame,
    given: str | None,
    signals: Collection[str] = (),
    is_unit_given: bool = False,
) -> dict[str, Evidence]:
    """Every column that seems to tell time, the one to use first. `signals` are known not to."""
    cells = Cells.of(table)
    found = {}
    parts = []
    for name in cells.names:
        if name == given:
            found[name] = Evidence.GIVEN
        elif name not in signals:
            if _part_named(name) and cells.kind(name) in "fiu":
                parts.append(name)
            if evidence := _evidence(cells, name, is_unit_given):
                found[name] = evidence
    if len(parts) > 1 or Evidence.DATES in found.values():
        found |= dict.fromkeys(parts, Evidence.CALENDAR_PART)
    return dict(sorted(found.items(), key=lambda item: item[1]))


def stamp_column(table: Cells | pd.DataFrame, clocks: list[str]) -> pd.Series | None:
    """The first clock, joined with any date or time of day that has columns of its own.

    None if there are only parts of a date, too few to tell the time.
    """
    columns = [_dates_if_compact(table[name]) for name in clocks]
    column = columns[0]
    if len(columns) == 1:
        return column
    date = next((x for x in columns if _is_bare_date(x)), None)
    time = next((x for x in columns if re.fullmatch(TIME_OF_DAY, _first(x))), None)
    if date is not None and time is not None and (column is date or column is time):
        day = date.astype(str).str.replace(r"[ T]00:00(:00)?$", "", regex=True)
        return (day + " " + time.astype(str)).rename(str(time.name))
    parts = {part: table[name] for name in clocks if (part := _part_named(name))}
    is_from_parts = len(parts) > 1 and _part_named(clocks[0])
    if is_from_parts or (column is date and "hour" in parts):
        return _from_parts(parts, date)
    return column


def other_clocks(signals: Signals, seconds: np.ndarray) -> list[str]:
    """The columns that keep pace with `seconds` in some unit of time, whatever their names."""
    seconds = seconds[:JUDGED_ROWS]
    if len(seconds) < FEWEST_NAMELESS_ROWS or seconds[-1] <= seconds[0]:
        return []
    values = signals.values[:JUDGED_ROWS]
    with np.errstate(invalid="ignore"):
        steps = np.diff(values, axis=0)
    mostly_rises = (steps > 0).sum(axis=0) > FRAMES_A_STAMP * (steps < 0).sum(axis=0)
    return [
        name
        for at, name in compress(enumerate(signals.names), mostly_rises.tolist())
        if not names_a_quantity(name) and _keeps_pace(without_wraps(values[:, at]), seconds)
    ]


def _evidence(cells: Cells, name: str, is_unit_given: bool) -> Evidence | None:
    without_unit = _without_unit(name)
    if cells.kind(name) not in "fiub":
        if without_unit in TIME_NAMES:
            return Evidence.NAMED_TEXT
        if not is_stamp(_first(cells[name])):
            return None
        return Evidence.DATES if _is_bare_date(cells[name]) else Evidence.TIMES_OF_DAY
    numbers = cells.numbers(name, JUDGED_ROWS)
    is_first = name == cells.names[0]
    if not is_first and not _hints_at_time(name) and -np.inf < numbers[0] <= UNIX_YEARS[0]:
        return None  # As for most signals, which are spared a closer look.
    numbers = numbers[np.isfinite(numbers)]
    if without_unit in TIME_NAMES:
        evidence = Evidence.NAMED_NUMBERS
    elif len(numbers):
        evidence = _evidence_in_numbers(name, cells[name], numbers, is_first)
    else:
        return None
    is_sure = evidence in (Evidence.NAMED_NUMBERS, Evidence.RISING_NUMBERS)
    if is_sure and not is_unit_given and not per_second(name) and _has_unclear_unit(numbers):
        return Evidence.UNKNOWN_UNIT
    return evidence


def _evidence_in_numbers(
    name: str, column: pd.Series, numbers: np.ndarray, is_first: bool
) -> Evidence | None:
    words = words_of(name)
    without_unit = _without_unit(name)
    is_unix = unix_unit(numbers[0]) is not None
    is_unclear = name.lower() in UNCLEAR_NAMES and name not in SHORT_NAMES
    has_time_word = any(map(TIME_WORDS.fullmatch, words)) or (is_unix and "epoch" in words)
    is_short = bool(words) and without_unit in ("", *SHORT_NAMES) and not is_unclear
    if (has_time_word or is_first) and (dates := compact_dates(column)) is not None:
        return Evidence.DATES if _is_bare_date(dates) else Evidence.TIMES_OF_DAY
    if has_time_word or is_short or (is_unix and name.isdigit()):
        if _runs_like_a_clock(numbers) and _never_falls(column):
            return Evidence.RISING_NUMBERS
        return Evidence.STANDING_DATE if is_unix and has_time_word else None
    if names_a_quantity(name):
        return None
    units = BRACKETED.findall(name)
    if is_unix:
        has_rows = len(numbers) == 1 or len(numbers) >= FEWEST_NAMELESS_ROWS
        is_likely = has_rows and _runs_like_a_clock(numbers)
    else:
        is_hinted = is_unclear or any(map(per_second, units)) or words[:1] == ("t",)
        is_likely = is_hinted and _runs_like_a_clock(numbers) and _is_even(numbers)
    if is_likely:
        return Evidence.LIKELY_NUMBERS
    if is_first and not units and len(numbers) >= FEWEST_NAMELESS_ROWS:
        steps = np.diff(numbers)
        if steps.min() > 0 and np.median(steps) < 1 and _is_even(numbers, EXACT_TOLERANCE):
            return Evidence.FIRST_COLUMN
    return None


@lru_cache(CACHED_NAMES)
def _hints_at_time(name: str) -> bool:
    """Whether any of its words could make a clock of a column."""
    return _without_unit(name) in TIME_NAMES or any(
        TIME_WORDS.fullmatch(word) or per_second(word) or word in UNCLEAR_NAMES
        for word in words_of(name)
    )


@lru_cache(CACHED_NAMES)
def _without_unit(name: str) -> str:
    return " ".join(word for word in words_of(name) if not per_second(word))


def _runs_like_a_clock(numbers: np.ndarray) -> bool:
    """A lone row, as a stream begins with, cannot show otherwise."""
    if len(numbers) == 1:
        return True
    numbers = without_wraps(numbers)
    steps = np.diff(numbers)
    n_moves = int(np.count_nonzero(steps))
    if not n_moves or steps.min() < 0:
        return False
    return n_moves > len(steps) / FRAMES_A_STAMP or (n_moves > 1 and _is_even(numbers))


def _never_falls(column: pd.Series) -> bool:
    numbers = column.dropna().to_numpy(dtype=float)
    return bool(np.all(np.diff(without_wraps(numbers)) >= 0))


def _is_even(numbers: np.ndarray, tolerance: float = EVEN_TOLERANCE) -> bool:
    steps = np.diff(numbers)
    steps = steps[steps > 0]
    if not len(steps):
        return True
    return bool(np.mean(np.abs(steps / np.median(steps) - 1) < tolerance) >= EVEN_SHARE)


def _has_unclear_unit(numbers: np.ndarray) -> bool:
    if len(numbers) < 2 or unix_unit(numbers[0]):
        return False
    return median_step(np.diff(numbers)) >= DOUBTFUL_STEP


def _keeps_pace(numbers: np.ndarray, seconds: np.ndarray) -> bool:
    if not np.isfinite(numbers).all() or numbers[-1] <= numbers[0]:
        return False
    elapsed = seconds - seconds[0]
    pace = (numbers[-1] - numbers[0]) / elapsed[-1]
    count = unix_unit(numbers[0])
    if count and abs(pace / count - 1) < UNIX_PACE_TOLERANCE:
        return True
    own = (numbers - numbers[0]) / PACES[np.abs(np.log(PACES / pace)).argmin()]
    # A coarse clock, such as one of whole seconds, is off by up to its own step.
    step = max(usual_step(np.diff(elapsed)), usual_step(np.diff(own)))
    is_long_enough = elapsed[-1] >= (FEWEST_NAMELESS_ROWS - 1) * step
    return bool(is_long_enough and np.abs(own - elapsed).max() <= PACE_STEPS * step)


def _first(column: pd.Series) -> str:
    return str(column.array[0]).strip()


def _is_bare_date(column: pd.Series) -> bool:
    """Spreadsheets and pandas put midnight after a date that has no time."""
    if re.fullmatch(DATE, _first(column)):
        return True
    bare = rf"({DATE})[ T]00:00(:00)?"
    ends = column.iloc[[0, min(1, len(column) - 1), -1]]
    return all(re.fullmatch(bare, str(cell).strip()) for cell in ends)


def _dates_if_compact(column: pd.Series) -> pd.Series:
    dates = compact_dates(column) if column.dtype.kind in "fiu" else None
    return column if dates is None else dates


def _part_named(name: str) -> str | None:
    part = name.strip().lower()
    return part if part in DATE_PARTS or part in DAY_PARTS else None


def _from_parts(parts: dict[str, pd.Series], date: pd.Series | None) -> pd.Series | None:
    """Dates, or else seconds since midnight."""
    of_day = [parts[part] * length for part, length in DAY_PARTS.items() if part in parts]
    seconds = sum(of_day, 0 * next(iter(parts.values())))
    if date is None and set(DATE_PARTS) <= set(parts):
        days = pd.DataFrame({part: parts[part] for part in DATE_PARTS})
        date = pd.to_datetime(days, errors="coerce")
    if date is None:
        return seconds.rename("seconds of the day") if len(of_day) > 1 else None
    if date.dtype.kind == "M":
        return (date + pd.to_timedelta(seconds, unit="s")).rename("date")
    # Text is left to be read as any date is, with its doubts about day and month.
    time = pd.to_datetime(seconds, unit="s").dt.strftime("%H:%M:%S.%f")
    return (date.str.split().str[0] + " " + time).rename(date.name)
