"""The rows under the signals: a model's bouts, computed only for what is in view."""

from collections import OrderedDict
from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from doae.labeller.background import Job
from doae.labeller.traces import Traces
from doae.model.model import Model
from doae.recordings.recording import Recording
from doae.recordings.runs import Runs, find_runs
from doae.stages.stage import total_reach
from doae.workflows.guesses import Guess, guess_frames
from doae.workflows.run_times import run_times

# A tile is the frames that are predicted at once: long beside their context, and still quick.
TILE_FRAMES = 2**16
# Besides those in view, this many are remembered, in about 32 MB.
SPARE_TILES = 256


class Tile(NamedTuple):
    model: Model
    bouts: Runs
    """In the recording's frames. The values are the model's classes."""
    sums: np.ndarray
    """Each bout's confidence, summed over its frames."""
    confidence: np.ndarray
    """Each frame's."""


class Row(NamedTuple):
    bouts: list[dict[str, Any]]
    confidence: list[float]
    """By pixel."""
    is_pending: bool
    """Whether some of it is missing, or is still that of an earlier model."""


class TiledPredictions:
    """One model's labels. Those of the model before are shown until they are replaced."""

    def __init__(self, traces: Callable[[int], Traces]) -> None:
        self.model: Model | None = None
        self.version = 0
        self.job = Job(self._fill_view)
        self._traces = traces
        self._tiles: OrderedDict[tuple[int, int], Tile] = OrderedDict()
        self._in_view: list[tuple[int, int]] = []

    def use(self, model: Model | None) -> None:
        if model is not self.model:
            self.model = model
            self.version += 1
            self.job.request()

    def row(self, number: int, start: float, end: float, width: int) -> Row:
        """What is known now. Whatever is missing is asked for."""
        traces = self._traces(number)
        first, stop = traces.frames_between(start, end)
        self._in_view = [(number, at) for at in _tiles_over(first, stop)]
        model = self.model
        if model is None:
            return Row([], [], is_pending=False)
        tiles = {key[1]: tile for key in self._in_view if (tile := self._tiles.get(key))}
        is_pending = sum(tile.model is model for tile in tiles.values()) < len(self._in_view)
        if is_pending:
            self.job.request()
        frames = traces.frames_shown_at(start + (np.arange(width) + 0.5) * (end - start) / width)
        confidence = np.full(width, np.nan)
        for at, tile in tiles.items():
            is_own = frames // TILE_FRAMES == at
            confidence[is_own] = tile.confidence[frames[is_own] % TILE_FRAMES]
        bouts = _bouts_in_view(traces.recording, list(tiles.values()), first, stop, width)
        return Row(bouts, confidence.round(2).tolist(), is_pending and not self.job.error)

    def _fill_view(self) -> None:
        while (model := self.model) and (key := self._next_missing(model)):
            number, at = key
            self._tiles[key] = _predict(model, self._traces(number).recording, at)
            self._tiles.move_to_end(key)
            in_view = set(self._in_view)
            spare = [key for key in list(self._tiles) if key not in in_view]
            for old in spare[:-SPARE_TILES]:
                del self._tiles[old]

    def _next_missing(self, model: Model) -> tuple[int, int] | None:
        """Absent tiles first, and then the oldest, so that quick edits leave none behind."""
        in_view = self._in_view
        absent = (key for key in in_view if key not in self._tiles)
        stale = (key for key, tile in self._tiles.items() if tile.model is not model)
        wanted = set(in_view)
        return next((key for key in chain(absent, stale) if key in wanted), None)


def guess_between(model: Model, recording: Recording, start: int, stop: int) -> Guess:
    """Each of these frames' class number and confidence, with the context that the model sees."""
    back, ahead, stride = total_reach(model.stages)
    frames_a_row = 1.0
    if recording.rate and model.intake.rate:
        frames_a_row = recording.rate / model.intake.rate
    # Blocks are counted from the start of a segment, so the context starts at one of them.
    segment = max((at for at in recording.boundaries if at <= start), default=0)
    n_blocks = max(((start - segment) / frames_a_row - back) // stride, 0)
    first = segment + round(n_blocks * stride * frames_a_row)
    context = recording.cut(first, stop + round((ahead + stride) * frames_a_row))
    [guess] = guess_frames(model, [context])
    return guess.cut(slice(start - first, stop - first))


def visible(starts: np.ndarray, stops: np.ndarray, first: int, stop: int, width: int) -> np.ndarray:
    """Which runs to draw over these frames: of those that start in one pixel, the longest.

    >>> visible(np.array([0, 1, 9, 20]), np.array([1, 9, 20, 30]), 0, 20, width=2)
    array([2])
    """
    inside = np.flatnonzero((stops > first) & (starts < stop))
    if len(inside) <= width:
        return inside
    pixels = (starts[inside] - first) * width // (stop - first)
    lengths = stops[inside] - starts[inside]
    by_pixel = find_runs(pixels)
    longest = np.repeat(np.maximum.reduceat(lengths, by_pixel.starts), by_pixel.lengths)
    candidates = np.flatnonzero(lengths == longest)
    return inside[candidates[find_runs(pixels[candidates]).starts]]


def _tiles_over(first: int, stop: int) -> range:
    return range(first // TILE_FRAMES, (stop - 1) // TILE_FRAMES + 1)


def _predict(model: Model, recording: Recording, at: int) -> Tile:
    start = at * TILE_FRAMES
    stop = min(start + TILE_FRAMES, len(recording))
    numbers, confidence, *_ = guess_between(model, recording, start, stop)
    breaks = [frame - start for frame in recording.boundaries if start < frame < stop]
    starts, stops, found = find_runs(numbers, breaks)
    bouts = Runs(starts + start, stops + start, np.array(model.class_labels, dtype=object)[found])
    return Tile(model, bouts, np.add.reduceat(confidence, starts, dtype=float), confidence)


def _bouts_in_view(
    recording: Recording, tiles: list[Tile], first: int, stop: int, width: int
) -> list[dict[str, Any]]:
    if not tiles:
        return []
    starts, stops, labels = map(np.concatenate, zip(*(tile.bouts for tile in tiles), strict=True))
    sums = np.concatenate([tile.sums for tile in tiles])
    # A bout may go on into the next tile, but not over a gap or a tile that is missing.
    is_apart = np.isin(starts[1:], recording.boundaries) | (starts[1:] != stops[:-1])
    firsts, lasts, labels = find_runs(labels, (np.flatnonzero(is_apart) + 1).tolist())
    starts, stops, sums = starts[firsts], stops[lasts - 1], np.add.reduceat(sums, firsts)
    shown = visible(starts, stops, first, stop, width)
    times = run_times(recording, starts[shown], stops[shown]).T.tolist()
    means = (sums / (stops - starts))[shown].round(3).tolist()
    return [
        {"start": start, "end": end, "label": label, "confidence": mean}
        for (start, end), label, mean in zip(times, labels[shown], means, strict=True)
    ]
