"""Tables whose columns are not all filled at once: logs on change, and mixed rates."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.options import Options
from doae.io.tables.sensors import align
from doae.io.tables.states import as_channels, has_states
from doae.io.text.numbers import numbers_of
from doae.io.text.stamps import duration
from doae.recordings.clock import DAY, Clock
from doae.recordings.recording import Recording, check_size
from doae.recordings.resample import is_switch, resample
from doae.recordings.timing import find_timing

# Unless told how long a value holds, this much silence from every tag is a gap.
LONGEST_SILENCE = DAY


class Tag(NamedTuple):
    """One signal's reports, in order of time."""

    times: np.ndarray
    values: pd.Series


def steady_step(times: np.ndarray) -> float | None:
    """The time between reports, if they come at a steady rate."""
    steps = np.diff(times)
    usual = float(np.median(steps)) if len(steps) > 3 else 0
    return usual if usual and np.mean(np.abs(steps / usual - 1) < 0.3) > 0.9 else None


def is_sparse(seen: np.ndarray) -> bool:
    """Whether a column is mostly empty, between values that mostly stand alone."""
    count = np.count_nonzero(seen)
    return bool(0 < count < 0.55 * len(seen) and np.sum(seen[1:] & seen[:-1]) <= 0.7 * count - 1)


def is_irregular(times: np.ndarray) -> bool:
    steps = np.diff(times)
    if len(steps) < 4 or np.mean(steps == 0) > 0.1:
        return False
    return bool(np.quantile(steps, 0.95) > 2.5 * np.median(steps))


def wide_tags(table: pd.DataFrame, times: np.ndarray) -> list[Tag]:
    return [Tag(times[column.notna()], column.dropna()) for _, column in table.items()]


def between_reports(
    table: pd.DataFrame, sparse: Sequence[str], times: np.ndarray, notes: list[str]
) -> pd.DataFrame:
    """Columns that have a steady rate of their own, lower than the rows', are filled in."""
    for name, tag in zip(sparse, wide_tags(table[list(sparse)], times), strict=True):
        if step := steady_step(tag.times):
            latest = np.searchsorted(tag.times, times, "right").clip(1) - 1
            filled = pd.Series(tag.values.to_numpy()[latest], table.index)
            if filled.dtype.kind == "f" and not is_switch(filled.to_numpy()):
                filled[:] = np.interp(times, tag.times, tag.values)
            table = table.assign(**{name: filled.where(abs(times - tag.times[latest]) < 2 * step)})
            notes.append(f'"{name}" comes at {1 / step:.4g} Hz, and is filled in between')
    return table


def long_tags(names: pd.Series, cells: pd.Series, times: np.ndarray, notes: list[str]) -> list[Tag]:
    """From a column of tags and one of values. A word in a tag of numbers is a bad reading."""
    order = np.argsort(times, kind="stable")
    names, cells, times = names.iloc[order], cells.iloc[order], times[order]
    text = cells.astype("str").str.strip().str.lower()
    numbers, words = numbers_of(cells, cells.attrs.get("decimal", "."))
    # Each tag may come from its own instrument, with its own decimal mark.
    numbers[words], words[words] = numbers_of(cells[words], ".")
    numbers = pd.Series(numbers, cells.index)
    tags, trimmed = [], names.astype("str").str.normalize("NFKC").str.strip()
    groups = trimmed.groupby(trimmed.str.lower()).indices
    check_size("The log", 1, len(groups))
    for _, rows in sorted(groups.items()):
        name, is_text = trimmed.iloc[rows[0]], 2 * words[rows].sum() > len(rows)
        if is_text and not has_states(text.iloc[rows]):
            notes.append(f'"{name}" is text, set aside')
            continue
        if not is_text and words[rows].any():
            first = rows[int(words[rows].argmax())]
            notes.append(
                f'assumed that {words[rows].sum()} words among the numbers of "{name}" are bad '
                f'readings, such as "{cells.iloc[first]}" on line {cells.index[first]}'
            )
        tags.append(Tag(times[rows], (text if is_text else numbers).iloc[rows].rename(name)))
    return tags


def on_grid(tags: Sequence[Tag], source: str, clock: Clock | None, options: Options) -> Recording:
    """Tags at steady rates are resampled. Others are held from one report to the next."""
    reporting = [tag for tag in tags if len(tag.times)]
    steady = (steady_step(tag.times) for tag in reporting)
    if options.rate or options.max_gap is not None or not all(steady):
        return _held(tags, source, clock, options)
    sensors = []
    for tag in reporting:
        rate, gaps, _ = find_timing(tag.times)
        values = pd.DataFrame(as_channels(tag.values))
        sensors.append(Recording(values, rate=rate, name=source, times=tag.times, boundaries=gaps))
    return align(sensors, source, None).replace(clock=clock)


def _held(tags: Sequence[Tag], source: str, clock: Clock | None, options: Options) -> Recording:
    moments = np.unique(np.concatenate([tag.times for tag in tags]))
    rate = options.rate or (steady_step(moments) and find_timing(moments).rate)
    if not rate:
        raise DoaeError(
            f"{source}: its values come at irregular times, as in a log on change. Give the "
            "frames a second to read it at with --rate, such as 1, or 0.1 for one in ten seconds."
        )
    hold = np.inf if options.max_gap is None else duration(options.max_gap, "--max-gap")
    if not hold >= 1 / rate * 0.999:
        raise DoaeError(f"--max-gap is {options.max_gap}. Give at least a frame, {1 / rate:g} s.")
    channels = [as_channels(tag.values) for tag in tags]
    # Frames fall on round clock times, from each report that ends a silence until the next silence.
    zero = clock.zero % DAY if clock else 0
    breaks = np.flatnonzero(
        np.diff(moments) > (LONGEST_SILENCE if hold == np.inf else hold + 1 / rate)
    )
    ends = np.append(moments[breaks] + (0 if hold == np.inf else hold), moments[-1])
    firsts = np.ceil((moments[np.append(0, breaks + 1)] + zero) * rate - 1e-6)
    counts = (np.floor((ends + zero) * rate + 1e-6) - firsts + 1).clip(1)
    check_size(source, counts.sum(), sum(map(len, channels)))
    grid = (
        np.concatenate([x + np.arange(n) for x, n in zip(firsts, counts, strict=True)]) / rate
        - zero
    )
    columns = {}
    for tag, own in zip(tags, channels, strict=True):
        latest = np.searchsorted(tag.times, grid + 1e-6, "right") - 1
        fresh = (latest >= 0) & (grid - np.append(tag.times, 0)[latest] <= hold + 1e-6)
        is_faster = (steady_step(tag.times) or np.inf) < 0.7 / rate
        for name, values in own.items():
            held = np.append(values, np.nan)[latest]
            if is_faster and not is_switch(values):
                held = _filtered(tag, values, grid, held, rate)
            columns[name] = np.where(fresh, held, np.nan)
    limit = "until the next" if hold == np.inf else f"for up to {hold:g} s"
    return Recording(
        pd.DataFrame(columns),
        rate=rate,
        name=source,
        times=grid,
        clock=clock,
        boundaries=np.cumsum(counts),
        max_gap=hold,
        notes=[f"read as a log on change at {rate:g} Hz, holding each value {limit}"],
    )


def _filtered(
    tag: Tag, values: np.ndarray, grid: np.ndarray, held: np.ndarray, rate: float
) -> np.ndarray:
    """A tag that is sampled faster than the grid would alias if it were only held."""
    result, edges = held.copy(), [0, *find_timing(tag.times).gaps, len(values)]
    for start, stop in pairwise(edges):
        times = tag.times[start:stop]
        if (within := slice(*np.searchsorted(grid, times[[0, -1]]))).stop - within.start > 1:
            result[within] = resample(values[start:stop, None], times, grid[within])[:, 0]
    return result
