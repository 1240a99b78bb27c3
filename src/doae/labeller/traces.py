"""A recording's signals at any zoom: extremes by pixel, or single frames."""

from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np
from rich.progress import Progress

from doae.labeller.copies import quick_to_read
from doae.progress import reporting_to
from doae.recordings.chunks import chunks
from doae.recordings.frames import ArrayFrames
from doae.recordings.recording import PART_FRAMES, Recording

# A wide view is drawn from the extremes of bins. Each has at least this many frames,
BIN_FRAMES = 64
# and more where the bins would hold over this many values (32 MB, lows and highs together).
MAX_BIN_VALUES = 2**21
# With this many bins a pixel, no pixel is left without one.
BINS_A_PIXEL = 2
# This share of the bins may reach past a channel's range, so that a few jolts do not flatten it.
OUTLYING_SHARE = 0.03
# What is read of a scratch file stays in memory until the read ends, so reads are kept this short.
ROWS_AT_ONCE = 32
# This many recordings are kept ready to draw.
MAX_OPEN = 8


class Traces:
    """What is needed to draw one recording quickly."""

    def __init__(self, recording: Recording) -> None:
        self.recording = quick_to_read(recording)
        self._boundaries = np.array(recording.boundaries, dtype=int)
        n_frames, n_channels = recording.frames.shape
        self._bin_frames = max(BIN_FRAMES, n_frames * n_channels // MAX_BIN_VALUES)
        times, lows, highs = [], [], []
        for own, _ in chunks(n_frames, PART_FRAMES):
            part = self._frames(own.start, own.stop)
            # No bin lies across a gap.
            starts = np.union1d(
                np.arange(0, part.shape[0], self._bin_frames), self._breaks(own.start, own.stop)
            )
            times.append(part.times_at(starts))
            lows.append(np.fmin.reduceat(part.values, starts))
            highs.append(np.fmax.reduceat(part.values, starts))
        self._bin_times = np.concatenate(times)
        self._lows = np.concatenate(lows)
        self._highs = np.concatenate(highs)
        self.ranges = [_range(*pair) for pair in zip(self._lows.T, self._highs.T, strict=True)]

    def frames_between(self, start: float, end: float) -> tuple[int, int]:
        """The first frame that is seen from `start` on, and the stop. There is always one."""
        first, stop = self.recording.frames_at(np.array([start, end])).tolist()
        return max(first - 1, 0), max(stop, 1)

    def signals(self, start: float, end: float, width: int, names: Sequence[str]) -> dict[str, Any]:
        columns = [self.column(name) for name in names]
        first, stop = self.frames_between(start, end)
        pixel = (end - start) / width
        if stop - first <= width and pixel <= self.recording.period:
            return self._single_frames(first, min(stop + 1, len(self.recording)), names, columns)
        if pixel >= BINS_A_PIXEL * self._bin_frames * self.recording.period:
            times, lows, highs = self._bin_times, self._lows, self._highs
        else:
            frames = self._frames(first, stop)
            times, lows, highs = frames.all_times(), frames.values, frames.values
        edges = np.searchsorted(times, np.linspace(start, end, width + 1))
        lows = _by_pixel(np.fmin, lows, columns, edges)
        highs = _by_pixel(np.fmax, highs, columns, edges)
        channels = [
            {"name": name, "low": low.tolist(), "high": high.tolist()}
            for name, low, high in zip(names, lows, highs, strict=True)
        ]
        return {"kind": "envelope", "start": start, "end": end, "channels": channels}

    def frames_shown_at(self, times: np.ndarray) -> np.ndarray:
        """For each time, the frame that lasts over it; -1 in a gap, or outside the recording."""
        recording = self.recording
        frames = recording.frames_at(np.nextafter(times, np.inf)) - 1
        is_last = np.isin(frames + 1, [*recording.boundaries, len(recording)])
        is_over = times >= recording.times_at(frames.clip(0)) + recording.period
        return np.where(is_last & is_over, -1, frames)

    def values_at(self, frames: np.ndarray, columns: Any) -> np.ndarray:
        """The values of `columns`, for an array of frames of any shape."""
        parts = [frames[own] for own, _ in chunks(len(frames), ROWS_AT_ONCE)]
        return np.concatenate([self.recording.frames.read().values[x, columns] for x in parts])

    def column(self, name: str) -> int:
        if name not in self.recording.channels:
            raise self.recording.error(f'no channel is called "{name}".')
        return self.recording.channels.index(name)

    def _single_frames(
        self, first: int, stop: int, names: Sequence[str], columns: Sequence[int]
    ) -> dict[str, Any]:
        frames = self._frames(first, stop)
        return {
            "kind": "frames",
            "times": frames.all_times().tolist(),
            "breaks": self._breaks(first, stop).tolist(),
            "channels": [
                {"name": name, "values": frames.values[:, column].tolist()}
                for name, column in zip(names, columns, strict=True)
            ],
        }

    def _frames(self, start: int, stop: int) -> ArrayFrames:
        return self.recording.frames.read().cut(start, stop)

    def _breaks(self, start: int, stop: int) -> np.ndarray:
        """The frames that follow a gap, counted from `start`."""
        return self._boundaries[(self._boundaries > start) & (self._boundaries < stop)] - start


class OpenTraces:
    """Those of the recordings that were last looked at."""

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self.bars = Progress(disable=True)
        self._recordings = recordings
        self._open: dict[int, Traces] = {}
        self._locks = [Lock() for _ in recordings]
        self._bookkeeping = Lock()

    def of(self, number: int) -> Traces:
        """A large recording takes a while to open, but holds up no other."""
        with self._locks[number], reporting_to(self.bars):
            traces = self._open.get(number) or Traces(self._recordings[number])
            with self._bookkeeping:
                others = [item for item in self._open.items() if item[0] != number]
                self._open = dict([*others, (number, traces)][-MAX_OPEN:])
        return traces

    def if_open(self, number: int) -> Recording | None:
        traces = self._open.get(number)
        return traces.recording if traces else None


def _by_pixel(
    extreme: np.ufunc, values: np.ndarray, columns: Sequence[int], edges: np.ndarray
) -> np.ndarray:
    """(columns, pixels): the extreme of the rows between each two edges; NaN if there are none."""
    result = np.full((len(columns), len(edges) - 1), np.nan)
    has_rows = np.diff(edges) > 0
    if has_rows.any():
        rows = values[edges[0] : edges[-1]]
        starts = edges[:-1][has_rows] - edges[0]
        result[:, has_rows] = extreme.reduceat(rows.T[columns], starts, axis=1)
    return result


def _range(lows: np.ndarray, highs: np.ndarray) -> tuple[float, float]:
    """The values between which to draw a channel."""
    if np.isnan(lows).all():
        return 0.0, 1.0
    low = np.nanquantile(lows, OUTLYING_SHARE, method="lower")
    high = np.nanquantile(highs, 1 - OUTLYING_SHARE, method="higher")
    if low == high:  # It is flat but for rare events, which are then all there is to see.
        low, high = np.nanmin(lows), np.nanmax(highs)
    if low == high:
        return float(low) - 1, float(high) + 1
    return float(low), float(high)
