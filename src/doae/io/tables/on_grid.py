"""From the reports of a log's tags to evenly spaced frames."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.options import Options
from doae.io.tables.logs import Tag, steady_step
from doae.io.tables.sensors import align
from doae.io.tables.states import as_channels
from doae.io.text.time_units import duration
from doae.recordings.clock import DAY, Clock
from doae.recordings.details import Source
from doae.recordings.recording import Recording, check_size
from doae.recordings.resample import is_switch, resample
from doae.recordings.timing import SAME_TIME, find_timing

# Unless told how long a value holds, this much silence from every tag is a gap.
LONGEST_SILENCE = DAY
# A --max-gap of one frame may be written to three figures, and so fall just short of it.
SHORTEST_HOLD_FRAMES = 0.999
# A steady tag whose step is under this share of a frame is faster than jitter explains.
FASTER_STEP = 0.7


def on_grid(
    tags: Sequence[Tag], source: Source, clock: Clock | None, options: Options
) -> Recording:
    """Tags at steady rates are resampled. Others are held from one report to the next."""
    reporting = [tag for tag in tags if len(tag.times)]
    is_asked_to_hold = options.rate or options.max_gap is not None
    if is_asked_to_hold or not all(steady_step(tag.times) for tag in reporting):
        return _held(tags, source, clock, options)
    sensors = [_as_sensor(tag, source) for tag in reporting]
    return align(sensors, source, None).replace(clock=clock)


def _as_sensor(tag: Tag, source: Source) -> Recording:
    rate, gaps, _ = find_timing(tag.times)
    values, states = as_channels([tag.values])
    return Recording(
        pd.DataFrame(values),
        rate=rate,
        source=source,
        times=tag.times,
        boundaries=gaps,
        states=states,
    )


def _held(tags: Sequence[Tag], source: Source, clock: Clock | None, options: Options) -> Recording:
    moments = np.unique(np.concatenate([tag.times for tag in tags]))
    rate = options.rate or _own_rate(source, moments)
    hold = np.inf if options.max_gap is None else duration(options.max_gap, "--max-gap")
    if not hold >= SHORTEST_HOLD_FRAMES / rate:
        raise DoaeError(f"--max-gap is {options.max_gap}. Give at least a frame, {1 / rate:g} s.")

    # Frames fall on round clock times, so they are numbered from midnight.
    since_midnight = clock.zero % DAY if clock else 0
    starts, ends = _between_silences(moments, hold, rate)
    firsts = np.ceil((starts + since_midnight) * rate - SAME_TIME)
    lasts = np.floor((ends + since_midnight) * rate + SAME_TIME)
    counts = (lasts - firsts + 1).clip(1)
    channels = [as_channels([tag.values]) for tag in tags]
    check_size(source, counts.sum(), sum(len(own.values) for own in channels))
    numbers = [first + np.arange(count) for first, count in zip(firsts, counts, strict=True)]
    grid = np.concatenate(numbers) / rate - since_midnight

    columns = {}
    states = {}
    for tag, own in zip(tags, channels, strict=True):
        columns |= _held_channels(tag.times, own.values, grid, hold, rate)
        states |= own.states
    limit = "until the next" if hold == np.inf else f"for up to {hold:g} s"
    return Recording(
        pd.DataFrame(columns),
        rate=rate,
        source=source,
        times=grid,
        clock=clock,
        boundaries=np.cumsum(counts),
        states=states,
        max_gap=hold,
        notes=[f"read as a log on change at {rate:g} Hz, holding each value {limit}"],
    )


def _own_rate(source: Source, moments: np.ndarray) -> float:
    rate = find_timing(moments).rate if steady_step(moments) else None
    if not rate:
        raise DoaeError(
            f"{source}: its values come at irregular times, as in a log on change. Give the "
            "frames a second to read it at with --rate, such as 1, or 0.1 for one in ten seconds."
        )
    return rate


def _between_silences(
    moments: np.ndarray, hold: float, rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of the stretches in which some tag has a value."""
    if hold == np.inf:
        silence, held_into_it = LONGEST_SILENCE, 0
    else:
        silence, held_into_it = hold + 1 / rate, hold
    before_silence = np.flatnonzero(np.diff(moments) > silence)
    starts = moments[np.append(0, before_silence + 1)]
    ends = np.append(moments[before_silence] + held_into_it, moments[-1])
    return starts, ends


def _held_channels(
    times: np.ndarray, channels: dict[str, np.ndarray], grid: np.ndarray, hold: float, rate: float
) -> dict[str, np.ndarray]:
    """One tag's channels at the times of `grid`."""
    # Before the first report this is -1, which finds the NaN that is appended below.
    latest = np.searchsorted(times, grid + SAME_TIME, "right") - 1
    is_fresh = grid - np.append(times, np.nan)[latest] <= hold + SAME_TIME
    step = steady_step(times)
    is_faster = step is not None and step < FASTER_STEP / rate
    columns = {}
    for name, values in channels.items():
        held = np.append(values, np.nan)[latest]
        if is_faster and not is_switch(values):
            held = _filtered(times, values, grid, held)
        columns[name] = np.where(is_fresh, held, np.nan)
    return columns


def _filtered(
    times: np.ndarray, values: np.ndarray, grid: np.ndarray, held: np.ndarray
) -> np.ndarray:
    """A tag that is sampled faster than the grid would alias if it were only held."""
    result = held.copy()
    for start, stop in pairwise([0, *find_timing(times).gaps, len(values)]):
        own_times = times[start:stop]
        within = slice(*np.searchsorted(grid, own_times[[0, -1]]))
        if within.stop - within.start > 1:
            result[within] = resample(values[start:stop, None], own_times, grid[within])[:, 0]
    return result
