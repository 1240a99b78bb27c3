"""Recordings from what a Python caller has: arrays, DataFrames, recordings or a path."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.dtypes import plain_columns
from doae.io.folder import read
from doae.io.formats.compression import kind_of
from doae.io.formats.tracks import likelihood_of
from doae.io.options import Options
from doae.io.readers import READERS
from doae.io.table import Cells, Table
from doae.io.tables.recordings import from_table
from doae.recordings.details import Source
from doae.recordings.recording import Recording


def as_recordings(X: Any, y: Any = None, channels: Sequence[str] = ()) -> list[Recording]:
    """`y` has an entry for each recording, or is the labels of a lone one.

    `channels` name the columns of bare arrays that have as many.
    """
    if isinstance(X, str | PathLike):
        X = read(X)
    elif isinstance(X, list | tuple) and X and all(isinstance(x, str | PathLike) for x in X):
        raise DoaeError(
            "X is a list of paths. Give their folder, or read each: "
            "[recording for path in paths for recording in doae.read(path)]."
        )
    if _is_one_recording(X):
        X = [X]
        is_listed = _length(y) == 1 and _length(next(iter(y))) > 0
        if y is not None and not is_listed:
            y = [y]
    if not _length(X):
        raise DoaeError("There are no recordings. Give a list of recordings, arrays or DataFrames.")
    recordings = [
        _as_recording(item, f"Recording {number}", channels) for number, item in enumerate(X)
    ]
    if y is None:
        return recordings
    if _length(y) != len(recordings):
        raise DoaeError(
            f"y has {_length(y)} entries for {len(recordings)} recordings. "
            "Give each recording an array of labels, a single label, or None."
        )
    return [r.replace(labels=labels) for r, labels in zip(recordings, y, strict=True)]


def as_one_recording(X: Any, channels: Sequence[str] = ()) -> Recording:
    first, *others = as_recordings(X, channels=channels)
    if others:
        raise DoaeError(f"There are {1 + len(others)} recordings. Give one, such as recordings[0].")
    return first


def _length(value: Any) -> int:
    return len(value) if hasattr(value, "__len__") and not isinstance(value, str) else 0


def _is_one_recording(X: Any) -> bool:
    if isinstance(X, np.ndarray) and X.dtype != object:
        return X.ndim < 3
    if isinstance(X, list | tuple) and X and isinstance(X[0], list | tuple):
        return np.ndim(X[0]) == 1
    return isinstance(X, Recording | pd.DataFrame)


def _as_recording(item: Any, name: str, channels: Sequence[str]) -> Recording:
    if isinstance(item, Recording):
        return _with_likelihoods(item, channels)
    if not isinstance(item, pd.DataFrame):
        recording = Recording(item, name=name)
        if len(channels) == len(recording.channels):
            return recording.replace(channels=channels)
        return recording
    cells = Cells.of(plain_columns(item).rename(columns=str))
    return from_table(Table(cells), Source(name), Options())


def _with_likelihoods(recording: Recording, channels: Sequence[str]) -> Recording:
    """For a model that has a tracker's likelihoods among its channels: those, and every point.

    Reading sets them aside, so they are fetched from the file again.
    """
    path = recording.motion.tracker_file
    lacking = [name for name in channels if likelihood_of(name) and name not in recording.channels]
    if path is None or not lacking:
        return recording
    [whole] = READERS[kind_of(Path(path))](Path(path), Options(keep_columns=lacking))
    rows = whole.frames_at(np.round(recording.times / recording.period))
    values = pd.DataFrame(whole.values[rows], columns=whole.channels)
    values.update(pd.DataFrame(recording.values, columns=recording.channels))
    return recording.replace(values=values, channels=whole.channels, silent=())
