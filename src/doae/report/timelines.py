"""A recording's course in time, as a picture of bounded size however long it is."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator

from doae.recordings.clock import DAY
from doae.recordings.labels import class_runs
from doae.recordings.recording import Recording
from doae.report.palette import BAND, BLANK, COLOURS, band
from doae.workflows.evaluate import Guess

COLUMNS = 900
TRACE_ROWS, MAX_TRACES = 36, 6
ROUND_SECONDS = [x * unit for unit in (1, 60) for x in (1, 2, 5, 10, 15, 30)]
ROUND_SECONDS += [3600 * hours for hours in (1, 2, 3, 6, 12)]
WHITE, INK = 1.0, 0.15


class Strip(NamedTuple):
    title: str
    rows: Sequence[tuple[str, np.ndarray]]
    """Each band's name, and its (rows, columns, 3) pixels."""
    ticks: Sequence[tuple[float, str]]
    """Shares of the width, and the times there."""

    @property
    def pixels(self) -> np.ndarray:
        spaced = [np.pad(x, ((0, 1), (0, 0), (0, 0)), constant_values=WHITE) for _, x in self.rows]
        return np.vstack(spaced)


def timeline(
    recording: Recording, classes: np.ndarray, guess: Guess, title: str, columns: int = COLUMNS
) -> Strip:
    """Given labels, predicted labels and confidence. Gaps are white."""
    frames, present = _sampled(recording, columns)
    level = np.linspace(1 - 0.5 / BAND, 0.5 / BAND, BAND)[:, None, None]
    bands = {
        "given": _labels(recording, classes, frames),
        "predicted": band(guess.numbers[frames]),
        "confidence": np.where(guess.confidence[frames, None] > level, [0.45] * 3, BLANK),
    }
    rows = [(name, np.where(present[:, None], x, WHITE)) for name, x in bands.items()]
    return Strip(title, rows, ticks(recording))


def traces(recording: Recording, classes: np.ndarray, title: str) -> Strip:
    """Labels above some signals, each drawn as its range within every column of pixels."""
    frames, present = _sampled(recording, COLUMNS)
    rows = [("label", np.where(present[:, None], _labels(recording, classes, frames), WHITE))]
    tint = 1 - 0.3 * (1 - rows[0][1][0])
    count = min(MAX_TRACES, len(recording.channels))
    channels = np.linspace(0, len(recording.channels) - 1, count).round().astype(int)
    for channel, low, high in zip(channels, *_ranges(recording, channels, frames), strict=True):
        least, most = np.fmin.reduce(low), np.fmax.reduce(high)
        top, bottom = ((most - x) / (most - least or 1) * (TRACE_ROWS - 1) for x in (high, low))
        row = np.arange(TRACE_ROWS)[:, None]
        inked = (row >= top.round()) & (row <= bottom.round()) & present
        rows.append((recording.channels[channel], np.where(inked[..., None], INK, tint)))
    return Strip(title, rows, ticks(recording))


def score_strip(recording: Recording, ratios: np.ndarray, title: str) -> Strip:
    """Scores over their threshold, from a tenth of it to ten times."""
    frames, present = _sampled(recording, COLUMNS)
    heights = np.log10(np.maximum.reduceat(ratios, frames).clip(0.1, 10))
    rows = np.linspace(1, -1, 25)[:, None, None]
    ink = np.where(heights[:, None] > 0, to_rgb(COLOURS[5]), 0.6)
    pixels = np.where(heights[:, None] > rows - 1e-6, ink, BLANK)
    pixels[len(rows) // 2] = INK
    return Strip(title, [("score", np.where(present[:, None], pixels, WHITE))], ticks(recording))


def title_of(recording: Recording, number: int, *remarks: Any) -> str:
    subject = recording.subject and f"subject {recording.subject}"
    return " · ".join(filter(None, (recording.name or f"Recording {number}", subject, *remarks)))


def _sampled(recording: Recording, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """For each column of pixels, the frame at its left edge, and whether it has any."""
    ends = recording.ends
    times = recording.times_at(ends)
    edges = np.linspace(times[0, 0], times[-1, 1] + recording.period, columns + 1)
    # Within a segment, frames are even enough for a picture.
    frames = np.interp(edges[:-1] - recording.period / 2, times.ravel(), ends.ravel())
    segment = np.searchsorted(times[:, 0], edges[1:]).clip(1) - 1
    return np.ceil(frames - 0.5).astype(int), edges[:-1] < times[segment, 1] + recording.period


def _ranges(recording: Recording, channels: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """(2, channels, columns): the least and the most from each of `frames` to the next."""
    ranges = np.full((2, len(frames), len(channels)), np.nan)
    lasts = np.append(frames[1:], len(recording) - 1)
    for own, part in recording.in_parts():
        values = part.values[:, channels]
        columns = slice(np.searchsorted(lasts, own.start), np.searchsorted(frames, own.stop))
        starts, ends = ((x[columns] - own.start).clip(0, len(values) - 1) for x in (frames, lasts))
        for found, extreme in zip(ranges[:, columns], (np.fmin, np.fmax), strict=True):
            extreme(found, extreme(extreme.reduceat(values, starts), values[ends]), out=found)
    return ranges.mT


def _labels(recording: Recording, classes: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """A label that is narrower than a column still shows, where the column has no other."""
    _, stops, numbers = class_runs(recording, classes)
    runs = np.searchsorted(stops, frames, "right")
    return band(np.where(numbers[runs] >= 0, numbers[runs], np.maximum.reduceat(numbers, runs)))


def ticks(recording: Recording) -> list[tuple[float, str]]:
    first, span = recording.extent[0], recording.duration
    clock = recording.calendar
    if clock is None:
        times = np.array(MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(first, first + span))
        texts = [f"{time:g} {'s' if recording.rate else 'frames'}" for time in times]
    else:
        step = next((x for x in ROUND_SECONDS if span / x <= 8), DAY * np.ceil(span / DAY / 8))
        shown = clock.shown(first)
        times = clock.time_of(step * (shown // step + np.arange(10)))
        start = 0 if span > DAY / 2 or not clock.dated else len("1970-01-01T")
        stop = (len("1970-01-01T") if clock.dated else 0) + (8 if step < 60 else 5)
        texts = [text[start:stop].replace("T", " ") for text in clock.text(times)]
    shares = (times - first) / span
    return [(x, text) for x, text in zip(shares.tolist(), texts, strict=True) if 0 <= x < 0.93]
