"""Tables whose columns are not all filled at once: logs on change, and mixed rates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.io.options import Options
from doae.io.tables.states import has_states
from doae.io.text.numbers import numbers_of
from doae.recordings.details import Assumption
from doae.recordings.recording import check_size
from doae.recordings.resample import is_switch

# Fewer steps show no rhythm.
FEWEST_STEPS = 4
# Reports are steady if this share of their steps is within this fraction of the median.
STEADY_SHARE = 0.9
STEADY_TOLERANCE = 0.3
# A column at half the rows' rate fills half its cells, and a little more if the table is short.
SPARSE_SHARE = 0.55
# In a sensor that only drops out, more than this share of the values follow another.
NEIGHBOUR_SHARE = 0.7
# Times are irregular if the longest twentieth of the steps outlast a lost frame, with jitter.
LONG_STEP_QUANTILE = 0.95
LONG_STEP_FACTOR = 2.5
# With more than this share of repeated stamps, long steps only part bursts of frames.
REPEATED_SHARE = 0.1
# A slow column is filled for this many of its own steps, which bridges one lost report.
FILLED_STEPS = 2


class Tag(NamedTuple):
    """One signal's reports, in order of time."""

    times: np.ndarray
    values: pd.Series


def steady_step(times: np.ndarray) -> float | None:
    """The time between reports, if they come at a steady rate."""
    steps = np.diff(times)
    if len(steps) < FEWEST_STEPS:
        return None
    usual = float(np.median(steps))
    if usual and np.mean(np.abs(steps / usual - 1) < STEADY_TOLERANCE) > STEADY_SHARE:
        return usual
    return None


def is_sparse(seen: np.ndarray) -> bool:
    """Whether a column is mostly empty, between values that mostly stand alone."""
    count = np.count_nonzero(seen)
    if not 0 < count < SPARSE_SHARE * len(seen):
        return False
    n_following = np.sum(seen[1:] & seen[:-1])
    return bool(n_following <= NEIGHBOUR_SHARE * count - 1)


def sparse_columns(signals: pd.DataFrame) -> list[str]:
    seen = signals.notna().to_numpy().T
    return [name for name, column in zip(signals.columns, seen, strict=True) if is_sparse(column)]


def is_irregular(times: np.ndarray) -> bool:
    steps = np.diff(times)
    if len(steps) < FEWEST_STEPS or np.mean(steps == 0) > REPEATED_SHARE:
        return False
    return bool(np.quantile(steps, LONG_STEP_QUANTILE) > LONG_STEP_FACTOR * np.median(steps))


def is_log(signals: pd.DataFrame, sparse: list[str], times: np.ndarray, options: Options) -> bool:
    """Whether a wide table's rows are reports of single signals, and not frames."""
    if options.max_gap is not None:
        return True
    if options.rate:
        return bool(sparse) or is_irregular(times)
    if not sparse or steady_step(times):
        return False
    if len(sparse) == signals.shape[1]:
        return True
    return not all(steady_step(tag.times) for tag in wide_tags(signals[sparse], times))


def wide_tags(signals: pd.DataFrame, times: np.ndarray) -> list[Tag]:
    return [Tag(times[column.notna()], column.dropna()) for _, column in signals.items()]


def between_reports(
    signals: pd.DataFrame, sparse: Sequence[str], times: np.ndarray
) -> tuple[pd.DataFrame, list[str]]:
    """Fill in the columns that have a steady rate of their own, with a note for each."""
    notes = []
    for name, tag in zip(sparse, wide_tags(signals[list(sparse)], times), strict=True):
        step = steady_step(tag.times)
        if not step:
            continue
        latest = np.searchsorted(tag.times, times, "right").clip(1) - 1
        filled = pd.Series(tag.values.to_numpy()[latest], signals.index)
        if filled.dtype.kind == "f" and not is_switch(filled.to_numpy()):
            filled[:] = np.interp(times, tag.times, tag.values)
        is_fresh = abs(times - tag.times[latest]) < FILLED_STEPS * step
        signals = signals.assign(**{name: filled.where(is_fresh)})
        notes.append(f'"{name}" comes at {1 / step:.4g} Hz, and is filled in between')
    return signals, notes


def long_tags(
    names: pd.Series, cells: pd.Series, times: np.ndarray, decimal: str
) -> tuple[list[Tag], list[str]]:
    """The tags in a column of names and one of values, and notes on them.

    A tag that is mostly words is a state. A word in a tag of numbers is a bad reading.
    """
    order = np.argsort(times, kind="stable")
    names = names.iloc[order].astype("str").str.normalize("NFKC").str.strip()
    cells = cells.iloc[order]
    times = times[order]
    words = cells.astype("str").str.strip().str.lower()
    numbers, is_word = numbers_of(cells, decimal)
    # Each tag may come from its own instrument, with its own decimal mark.
    numbers[is_word], is_word[is_word] = numbers_of(cells[is_word], ".")

    rows_by_tag = names.groupby(names.str.lower()).indices
    check_size("The log", 1, len(rows_by_tag))
    tags = []
    notes = []
    for _, rows in sorted(rows_by_tag.items()):
        name = names.iloc[rows[0]]
        n_words = is_word[rows].sum()
        if n_words > len(rows) / 2:
            if has_states(words.iloc[rows]):
                tags.append(Tag(times[rows], words.iloc[rows].rename(name)))
            else:
                notes.append(f'"{name}" is text, set aside')
            continue
        if n_words:
            first = rows[int(is_word[rows].argmax())]
            notes.append(
                Assumption(
                    f'assumed that {n_words} words among the numbers of "{name}" are bad '
                    f'readings, such as "{cells.iloc[first]}" on line {cells.index[first]}'
                )
            )
        tags.append(Tag(times[rows], pd.Series(numbers[rows], name=name)))
    return tags, notes
