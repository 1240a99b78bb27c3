"""The stretches that may be suggested, and the features by which they are compared.

A stretch is made of a few cells, each with features of its own. One in which something changes
can then stand for what comes before, for the change, and for what follows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from doae.errors import DoaeError
from doae.model.model import Model
from doae.recordings.excerpts import Place, sampled_parts
from doae.recordings.labels import class_runs, find_classes
from doae.recordings.recording import Recording
from doae.recordings.runs import end_to_end
from doae.seeds import make_rng
from doae.stages.batch import run
from doae.stages.features import Pool
from doae.stages.layers import Concat
from doae.stages.stage import Reach, Stage
from doae.workflows.answered import frame_offsets

# Unless given, a stretch lasts this many of the model's blocks, or this many frames if more.
STRETCH_BLOCKS = 12
STRETCH_FRAMES = 32
# Enough to place a change within a stretch. There are fewer if the model's blocks are too long.
CELLS_A_STRETCH = 8
# A stretch starts every quarter of its length.
STEPS_A_STRETCH = 4
# The features of this many cells take 80 MB.
MAX_CELLS = 2**18
# A cell's features are the leading components of the code, averaged over this share of a stretch,
DIMENSIONS = 64
AVERAGED_SHARE = 3 / 8
# and how the first few differ a quarter of a stretch either way, so that changes stand apart.
CHANGE_DIMENSIONS = 16
# Below 1, so that what a cell holds counts for more than how it changes.
CHANGE_WEIGHT = 0.7


class CellMeans(NamedTuple):
    """A stage that gives the mean of the first columns over every few rows."""

    n_rows: int
    width: int | None = None

    @property
    def reach(self) -> Reach:
        return Reach(stride=self.n_rows)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        starts = np.arange(0, len(rows), self.n_rows)
        sums = np.add.reduceat(rows[:, : self.width], starts)
        return sums / np.diff(starts, append=len(rows))[:, None].astype(rows.dtype)


@dataclass(frozen=True)
class Stretches:
    """Overlapping stretches of one length, in random order.

    Frames are counted through all the recordings, laid end to end.
    """

    given: Sequence[Recording]
    recordings: dict[Place, Recording]
    """What they were drawn from: all that were given, or else parts of much data."""
    seconds: float
    offsets: np.ndarray
    """The frame at which each recording starts, and the last one ends."""
    frames: np.ndarray
    """(stretches, 2): where each starts and stops."""
    cells: np.ndarray
    """(stretches, cells a stretch): rows of the arrays below."""
    labels: np.ndarray
    """The class in the middle of each, as a position among the recordings' classes; or negative."""
    cell_frames: np.ndarray
    """(cells, 2): where each starts and stops, in order."""
    features: np.ndarray
    """(cells, features), with variances that sum to 1."""
    probabilities: np.ndarray
    """(cells, classes or states), by the model. An encoder gives no column."""

    @property
    def codes(self) -> np.ndarray:
        """(stretches, features): the mean of each one's cells."""
        totals = reduce(np.add, (self.features[cells] for cells in self.cells.T))
        return totals / self.cells.shape[1]

    def place(self, number: int) -> Place:
        start, stop = self.frames[number]
        recording = int(np.searchsorted(self.offsets, start, "right") - 1)
        offset = self.offsets[recording]
        return Place(recording, int(start - offset), int(stop - offset))


def stretch_seconds(model: Model, seconds: float | None) -> float:
    """How long a stretch lasts, which by default follows from the model's time scale."""
    if seconds is None:
        block = model.block
        return max(STRETCH_BLOCKS * block, STRETCH_FRAMES) / (model.intake.rate or 1)
    if not 0 < seconds < np.inf:
        raise DoaeError(f"The stretches would last {seconds} s. Give a positive length.")
    return seconds


def sample_stretches(
    model: Model, recordings: Sequence[Recording], seconds: float | None, seed: int
) -> Stretches:
    seconds = stretch_seconds(model, seconds)
    rate = model.intake.rate or 1
    block = model.block
    blocks_a_cell = max(round(seconds * rate / block / CELLS_A_STRETCH), 1)
    cell_length = blocks_a_cell * block
    n_cells = max(round(seconds * rate / cell_length), 1)
    stages = _cell_stages(model, blocks_a_cell)
    parts = sampled_parts(recordings, seed, MAX_CELLS * cell_length)
    offsets = frame_offsets(recordings)

    inputs = []
    cell_frames = []
    cells = []
    frames = []
    n_earlier = 0
    for place, part in parts.items():
        length = max(round(seconds * (part.rate or rate)), 1)
        offset = offsets[place.number] + place.start
        for span, segment in zip(part.segments, model.intake.segments(part), strict=True):
            edges = offset + np.append(segment.frames[::cell_length], span.stop)
            own_cells, own_frames = _stretches_in(edges, n_cells, length)
            inputs.append(segment.values)
            cell_frames.append(np.column_stack([edges[:-1], edges[1:]]))
            cells.append(n_earlier + own_cells)
            frames.append(own_frames)
            n_earlier += len(edges) - 1

    outputs = run(stages, inputs)
    width = outputs[0].shape[1] - len(model.class_labels)
    features = np.concatenate([_cell_features(rows[:, :width], n_cells) for rows in outputs])
    features -= features.mean(axis=0)
    features /= np.sqrt(features.var(axis=0).sum()) or 1

    order = make_rng(seed).permutation(sum(map(len, frames)))
    frames = np.concatenate(frames)[order]
    classes = find_classes(recordings)
    labels = end_to_end([class_runs(recording, classes) for recording in recordings])
    return Stretches(
        given=recordings,
        recordings=parts,
        seconds=seconds,
        offsets=offsets,
        frames=frames,
        cells=np.concatenate(cells)[order],
        labels=labels.at(frames.sum(axis=1) // 2),
        cell_frames=np.concatenate(cell_frames),
        features=features,
        probabilities=np.concatenate([rows[:, width:] for rows in outputs]),
    )


def _cell_stages(model: Model, blocks_a_cell: int) -> list[Stage]:
    """From the intake's rows to each cell's code, followed by any probabilities."""
    encoder = model.encoder
    head = model.head
    # An encoder ends in a moving average, which may be longer than a whole stretch.
    if isinstance(encoder[-1], Pool):
        encoder, head = encoder[:-1], (encoder[-1], *head)
    code = CellMeans(blocks_a_cell, DIMENSIONS)
    if not model.head:
        return [*encoder, code]
    return [*encoder, Concat(((code,), (*head, CellMeans(blocks_a_cell))))]


def _stretches_in(edges: np.ndarray, n_cells: int, length: int) -> tuple[np.ndarray, np.ndarray]:
    """The cells and frames of a segment's stretches. A segment that is too short makes one."""
    n_own = len(edges) - 1
    step = max(n_cells // STEPS_A_STRETCH, 1)
    firsts = np.arange(0, max(n_own - n_cells, 0) + 1, step)
    cells = np.minimum(firsts[:, None] + np.arange(n_cells), n_own - 1)
    length = min(length, edges[-1] - edges[0])
    starts = (edges[firsts] + edges[cells[:, -1] + 1] - length) // 2
    starts = starts.clip(edges[0], edges[-1] - length)
    return cells, np.column_stack([starts, starts + length])


def _cell_features(codes: np.ndarray, n_cells: int) -> np.ndarray:
    reach = int(AVERAGED_SHARE * n_cells / 2)
    means = uniform_filter1d(codes, 2 * reach + 1, axis=0)
    step = max(n_cells // STEPS_A_STRETCH, 1)
    padded = np.pad(means[:, :CHANGE_DIMENSIONS], ((step, step), (0, 0)), "edge")
    change = padded[2 * step :] - padded[: -2 * step]
    return np.hstack([means, CHANGE_WEIGHT * change])
