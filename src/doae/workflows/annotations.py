"""A model's bouts as files for BORIS, ELAN, Audacity or an EDF viewer."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from doae.io.annotations.track import Track
from doae.io.annotations.writing import Format, plan_files, write_tracks
from doae.model.model import Model
from doae.recordings.bout_floor import ROUNDING
from doae.recordings.recording import Recording
from doae.recordings.runs import find_runs
from doae.workflows.run_times import timed
from doae.workflows.tables import Intervals, Labeller, find_intervals


def write_predictions(
    model: Model,
    labeller: Labeller,
    recordings: Sequence[Recording],
    epoch: float | None,
    chosen: Format,
    path: Path,
    inputs: Sequence[Path] = (),
) -> list[Path]:
    """The files that were written. None of `inputs` is replaced."""
    files = plan_files(chosen, path, recordings, inputs)
    found = find_intervals(model, labeller, timed(model, recordings), epoch)
    tracks = (_track(own, model.class_labels) for own in found)
    return write_tracks(chosen, path, files, tracks)


def _track(intervals: Intervals, classes: Sequence[object]) -> Track:
    """Epochs of one class are joined, and unknown time is left for a person to annotate."""
    starts, ends = intervals.times
    after_gaps = np.flatnonzero(starts[1:] > ends[:-1] + ROUNDING) + 1
    bouts = find_runs(intervals.numbers, after_gaps.tolist())
    times = np.stack([starts[bouts.starts], ends[bouts.stops - 1]])
    is_known = bouts.values >= 0
    return Track.of(intervals.recording, times[:, is_known], bouts.values[is_known], classes)
