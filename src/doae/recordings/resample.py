"""Moving frames onto an even grid at another rate."""

import numpy as np

from doae.recordings.timing import SAME_TIME, packet_times

# Clocks of one nominal rate disagree by about this much.
RATE_TOLERANCE = 0.01
# The filter reaches this many frames of the lower rate each way.
FILTER_ROWS = 4
# Interpolating and choosing the nearest row can each reach one more.
RESAMPLING_ROWS = FILTER_ROWS + 2
# Nearly every channel shows within this many frames that it is no switch.
FIRST_LOOK = 64


def is_other_rate(rate: float | None, wanted: float | None) -> bool:
    return bool(rate and wanted and abs(rate / wanted - 1) > RATE_TOLERANCE)


def filter_reach(factor: float) -> int:
    """The frames each way that are filtered together before `factor` of them become one."""
    return round(FILTER_ROWS * factor) if factor > 1 + RATE_TOLERANCE else 0


def hold_last(values: np.ndarray, limit: int) -> np.ndarray:
    """Replace NaN by the channel's last value, if that is at most `limit` frames old.

    >>> hold_last(np.array([[1.0], [np.nan], [np.nan]]), 1).ravel()
    array([ 1.,  1., nan])
    """
    frames = np.arange(len(values))[:, None]
    seen = np.maximum.accumulate(np.where(np.isnan(values), 0, frames), axis=0)
    return np.where(frames - seen <= limit, np.take_along_axis(values, seen, axis=0), np.nan)


def interpolated(values: np.ndarray) -> np.ndarray:
    """Replace NaN by straight lines, and at the ends by the nearest value.

    >>> interpolated(np.array([[1.0], [np.nan], [2.0], [np.nan]])).ravel()
    array([1. , 1.5, 2. , 2. ])
    """
    result = values.copy()
    missing = np.isnan(values)
    for at in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)):
        gaps = np.flatnonzero(missing[:, at])
        seen = np.flatnonzero(~missing[:, at])
        result[gaps, at] = np.interp(gaps, seen, values[seen, at])
    return result


def is_switch(column: np.ndarray) -> bool:
    """Whether it is only ever on or off."""
    return all(np.all((x == 0) | (x == 1) | np.isnan(x)) for x in (column[:FIRST_LOOK], column))


def nearest(grid: np.ndarray, times: np.ndarray) -> np.ndarray:
    """For each of `times`, the position of the closest of the rising `grid`."""
    return np.searchsorted((grid[1:] + grid[:-1]) / 2, times)


def spread(times: np.ndarray) -> np.ndarray:
    """Frames that share a stamp or a packet, spaced evenly up to the next one.

    >>> spread(np.array([0, 0, 1, 1])).tolist()
    [0.0, 0.5, 1.0, 1.5]
    """
    times = packet_times(times)
    firsts = np.flatnonzero(np.diff(times, prepend=-np.inf))
    if len(firsts) in (1, len(times)):
        return times
    # The frames of the last stamp have no next one, and go on at the mean step.
    mean_step = (times[-1] - times[0]) / firsts[-1]
    end = times[-1] + mean_step * (len(times) - firsts[-1])
    return np.interp(
        np.arange(len(times)), np.append(firsts, len(times)), np.append(times[firsts], end)
    )


def resample(
    values: np.ndarray,
    times: np.ndarray,
    grid: np.ndarray,
    factor: float | None = None,
    switches: np.ndarray | None = None,
) -> np.ndarray:
    """Values at the times of `grid`, filtered first where that is the slower rate.

    A switch is neither filtered nor interpolated. Where `values` are only a part, `factor` and
    `switches` say how many frames make a step of the grid, and which columns are switches.
    """
    missing = np.isnan(values)
    columns = interpolated(values).T
    step = grid[1] - grid[0] if len(grid) > 1 else 0
    factor = factor or float((len(times) - 1) * step / (np.ptp(times) or 1))
    if reach := min(filter_reach(factor), len(times)):
        # A windowed sinc, which cuts off at half the grid's rate.
        taps = np.sinc(np.arange(-reach, reach + 1) / factor) * np.hamming(2 * reach + 1)
        # An odd reflection keeps the slope at the ends.
        padded = np.pad(columns, ((0, 0), (reach, reach)), "reflect", reflect_type="odd")
        columns = [np.convolve(column, taps / taps.sum(), "valid") for column in padded]
    result = np.stack([np.interp(grid, times, column) for column in columns], axis=1)
    result[missing[nearest(times, grid)]] = np.nan
    if switches is None:
        switches = np.array([is_switch(column) for column in values.T])
    if switches.any():
        latest = np.searchsorted(times, grid + SAME_TIME, "right").clip(1) - 1
        result[:, switches] = values[np.ix_(latest, switches)]
    return result.astype(values.dtype)
