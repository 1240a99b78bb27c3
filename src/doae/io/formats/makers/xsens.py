"""Xsens's text files, from DOT sensors and from MT Manager. Both count packets and ticks."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from doae.io.formats.makers.export import Export, in_stated_zone
from doae.io.table import Table
from doae.recordings.clock import DAY, Clock
from doae.recordings.recording import Recording

TICKS = "SampleTimeFine"
DOT_TICKS_A_SECOND = 1_000_000
MT_TICKS_A_SECOND = 10_000
# A DOT gives at most 120 Hz, so its steps are longer than this many ticks.
SHORTEST_DOT_STEP = 8000
# Where counts start again: packets have 16 bits and ticks 32, but an MTi's may count a day.
WRAPS = (2**16, DAY * MT_TICKS_A_SECOND, 2**32)
CLOCK = re.compile(r"(Packet)?Counter|SampleTime\w+|UTC_\w+|Year|Month|Day|Second|StatusWord")


def read_xsens(file: Export) -> list[Recording]:
    at = file.find("(Packet)?Counter")
    table = file.table(file.cells(at), at + 1)
    # MT Manager heads the outputs that a sensor lacks, too.
    rows = table.rows.dropna(axis=1, how="all")
    empty = [f'"{name}" is empty, set aside' for name in table.rows if name not in rows]
    table = table.with_rows(rows)
    stated_rate = file.stated(r"(?i)(?:Output|Update|Sample) ?Rate:\W*([\d.]+)")
    rate = file.positive(stated_rate, "the rate") if stated_rate else None
    if TICKS in rows:
        seconds = _seconds(file, table)
    elif counted_rate := rate or file.options.rate:
        seconds = _unwrapped(file.numbers(table, file.cells(at)[0])) / counted_rate
    else:
        return file.stamped(table)
    clocks = [name for name in rows.columns if CLOCK.fullmatch(name)]
    recordings = file.timed(table, seconds - seconds[0], rate, _start(file), clocks)
    is_synced = file.stated(r"SyncStatus:\W*(\w+)") == "Synced" and not file.options.time_column
    synced_start = float(seconds[0]) if is_synced else None
    return [x.replace(synced_start=synced_start).with_notes(empty) for x in recordings]


def _seconds(file: Export, table: Table) -> np.ndarray:
    ticks = _unwrapped(file.numbers(table, TICKS))
    has_short_steps = len(ticks) > 1 and np.median(np.diff(ticks)) < SHORTEST_DOT_STEP
    is_mt = file.head.startswith("//") or has_short_steps
    return ticks / (MT_TICKS_A_SECOND if is_mt else DOT_TICKS_A_SECOND)


def _unwrapped(counts: np.ndarray) -> np.ndarray:
    """
    >>> _unwrapped(np.array([65534.0, 65535, 1])).tolist()
    [65534.0, 65535.0, 65537.0]
    """
    period = next((wrap for wrap in WRAPS if counts.max() < wrap), WRAPS[-1])
    wraps = np.cumsum(np.diff(counts, prepend=counts[0]) < -period / 2)
    return counts + period * wraps


def _start(file: Export) -> Clock | None:
    """A DOT writes it like 2021-08-20_20:21:13_835 GMT+8."""
    stated = file.stated(r"StartTime:\W*(.*)")
    with suppress(ValueError):
        start = pd.to_datetime(stated, format="%Y-%m-%d_%H:%M:%S_%f", exact=False)
        return in_stated_zone(Clock(start.timestamp()), stated)
    return None
