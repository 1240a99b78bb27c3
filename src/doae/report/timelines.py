"""A recording's course in time, as a picture of bounded size however long it is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_rgb

from doae.recordings.labels import class_runs
from doae.recordings.recording import Recording, name_of
from doae.report.palette import BAND_ROWS, PALE, VERMILION, WHITE, band
from doae.report.ticks import Tick, ticks
from doae.workflows.guesses import Guess

# A strip's size, in pixels.
COLUMNS = 900
TRACE_ROWS = 36
SCORE_ROWS = 25  # Odd, so that the threshold has the middle row.
# More signals than this would push the next recording off the screen.
MAX_TRACES = 6
# Greys, from 0 for black to 1 for white.
INK = 0.15
CONFIDENCE_GREY = 0.45
SCORE_GREY = 0.6
# Behind a signal, its label's colour has this share of its strength.
TINT = 0.3


class Strip(NamedTuple):
    title: str
    rows: Sequence[tuple[str, np.ndarray]]
    """Each band's name, and its (rows, columns, 3) pixels."""
    ticks: Sequence[Tick]

    @property
    def pixels(self) -> np.ndarray:
        """The bands one above another, with a white line below each."""
        line = ((0, 1), (0, 0), (0, 0))
        return np.vstack([np.pad(band, line, constant_values=WHITE) for _, band in self.rows])


def timeline(
    recording: Recording, classes: np.ndarray, guess: Guess, title: str, columns: int = COLUMNS
) -> Strip:
    """Given labels, predicted labels and confidence. Gaps are white."""
    frames, present = _columns(recording, columns)
    half_row = 0.5 / BAND_ROWS
    heights = np.linspace(1 - half_row, half_row, BAND_ROWS)[:, None, None]
    is_in_bar = guess.confidence[frames, None] > heights
    rows = [
        ("given", _labels(recording, classes, frames)),
        ("predicted", band(guess.numbers[frames])),
        ("confidence", np.where(is_in_bar, [CONFIDENCE_GREY] * 3, PALE)),
    ]
    return Strip(title, [(name, _with_gaps(x, present)) for name, x in rows], ticks(recording))


def state_timeline(recording: Recording, guess: Guess, title: str, columns: int) -> Strip:
    """Like `timeline`, without the labels, whose colours would be taken for states'."""
    strip = timeline(recording.replace(labels=None), np.array([]), guess, title, columns)
    _, (_, states), confidence = strip.rows
    return strip._replace(rows=[("state", states), confidence])


def traces(recording: Recording, classes: np.ndarray, title: str) -> Strip:
    """Labels above some signals, each drawn as its range within every column of pixels."""
    frames, present = _columns(recording, COLUMNS)
    labels = _with_gaps(_labels(recording, classes, frames), present)
    background = WHITE - TINT * (WHITE - labels[0])
    count = min(MAX_TRACES, len(recording.channels))
    channels = np.linspace(0, len(recording.channels) - 1, count).round().astype(int)
    rows = [("label", labels)]
    for channel, low, high in zip(channels, *_ranges(recording, channels, frames), strict=True):
        is_ink = _trace(low, high) & present
        rows.append((recording.channels[channel], np.where(is_ink[..., None], INK, background)))
    return Strip(title, rows, ticks(recording))


def score_strip(recording: Recording, ratios: np.ndarray, title: str) -> Strip:
    """Scores over their threshold, from a tenth of it to ten times, on a logarithmic scale."""
    frames, present = _columns(recording, COLUMNS)
    scores = np.log10(np.maximum.reduceat(ratios, frames).clip(0.1, 10))[:, None]
    heights = np.linspace(1, -1, SCORE_ROWS)[:, None, None]
    ink = np.where(scores > 0, to_rgb(VERMILION), SCORE_GREY)
    pixels = np.where(scores > heights - 1e-6, ink, PALE)  # A score at the limit fills its row.
    pixels[SCORE_ROWS // 2] = INK
    return Strip(title, [("score", _with_gaps(pixels, present))], ticks(recording))


def span_band(recording: Recording, spans: np.ndarray, colour: str) -> np.ndarray:
    """A band that marks (n, 2) starts and stops, in frames, however brief they are."""
    frames, present = _columns(recording, COLUMNS)
    following = np.maximum(np.append(frames[1:], len(recording)), frames + 1)
    starts, stops = np.sort(spans, axis=0).T
    is_marked = np.searchsorted(starts, following) > np.searchsorted(stops, frames, "right")
    row = np.where(is_marked[:, None], to_rgb(colour), PALE)
    return _with_gaps(np.tile(row, (BAND_ROWS, 1, 1)), present)


def title_of(recording: Recording, number: int, *remarks: str) -> str:
    parts = [name_of(recording, number)]
    if recording.subject:
        parts.append(f"subject {recording.subject}")
    return " · ".join([*parts, *remarks])


def _with_gaps(pixels: np.ndarray, present: np.ndarray) -> np.ndarray:
    return np.where(present[:, None], pixels, WHITE)


def _trace(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """(TRACE_ROWS, columns): true from each column's highest value down to its lowest."""
    highest = np.fmax.reduce(high)
    extent = highest - np.fmin.reduce(low) or 1
    top = (highest - high) / extent * (TRACE_ROWS - 1)
    bottom = (highest - low) / extent * (TRACE_ROWS - 1)
    row = np.arange(TRACE_ROWS)[:, None]
    return (row >= top.round()) & (row <= bottom.round())


def _columns(recording: Recording, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each column of pixels, the frame at its left edge, and whether it has any frame."""
    ends = recording.ends
    times = recording.times_at(ends)
    edges = np.linspace(times[0, 0], times[-1, 1] + recording.period, count + 1)
    # Within a segment, frames are even enough for a picture.
    frames = np.interp(edges[:-1] - recording.period / 2, times.ravel(), ends.ravel())
    segment = np.searchsorted(times[:, 0], edges[1:]).clip(1) - 1
    present = edges[:-1] < times[segment, 1] + recording.period
    return np.ceil(frames - 0.5).astype(int), present


def _ranges(recording: Recording, channels: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """(2, channels, columns): the least and the most from each of `frames` to the next."""
    ranges = np.full((2, len(frames), len(channels)), np.nan)
    lasts = np.append(frames[1:], len(recording) - 1)
    for own, part in recording.in_parts():
        values = part.values[:, channels]
        columns = slice(np.searchsorted(lasts, own.start), np.searchsorted(frames, own.stop))
        starts = (frames[columns] - own.start).clip(0, len(values) - 1)
        ends = (lasts[columns] - own.start).clip(0, len(values) - 1)
        for so_far, extreme in zip(ranges[:, columns], (np.fmin, np.fmax), strict=True):
            # With the next column's first frame, so that neighbouring columns meet.
            in_part = extreme(extreme.reduceat(values, starts), values[ends])
            extreme(so_far, in_part, out=so_far)
    return ranges.mT


def _labels(recording: Recording, classes: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """A label that is narrower than a column still shows, where the column has no other."""
    _, stops, numbers = class_runs(recording, classes)
    runs = np.searchsorted(stops, frames, "right")
    at_edge = numbers[runs]
    return band(np.where(at_edge >= 0, at_edge, np.maximum.reduceat(numbers, runs)))
