"""NumPy's files: a bare array, or an archive of named ones."""

from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from doae.errors import DoaeError, NotARecording
from doae.io.formats.extras import parsing
from doae.io.options import Options
from doae.io.slabs import Read
from doae.io.tables.recordings import split_table
from doae.io.tables.typed import typed_table
from doae.recordings.chunks import chunks
from doae.recordings.details import Source
from doae.recordings.recording import Recording, check_size

KINDS = "a NumPy file of numbers or text"
# The names that an archive's arrays may have, the surest first.
VALUES = ("x", "values", "data", "signals")
LABELS = ("y", "labels", "label")
OTHER_COLUMNS = ("time", "subject", "recording")
BYTES_A_VALUE = 8

Arrays = dict[str, np.ndarray]


def read_npy(path: Path, options: Options, rows: Any = ...) -> list[Recording]:
    return _recordings(path, _open_npy(path)[rows], {}, options)


def npy_slabs(path: Path, count: int, options: Options) -> list[Read]:
    """Cases, in three dimensions, are only read whole."""
    array = _open_npy(path)
    if array.ndim not in (1, 2):
        return []
    size = ceil(len(array) / count)
    return [partial(read_npy, path, options, chunk.own) for chunk in chunks(len(array), size)]


def read_npz(path: Path, options: Options) -> list[Recording]:
    with parsing(path, KINDS), np.load(path) as archive:
        for member in archive.zip.infolist():
            check_size(path, member.file_size / BYTES_A_VALUE, 1)
        arrays = {name.lower(): archive[name] for name in archive}
    values = arrays.pop(_name_of_values(path, arrays))
    return _recordings(path, values, arrays, options)


def _open_npy(path: Path) -> np.ndarray:
    with parsing(path, KINDS):
        return np.load(path, mmap_mode="r")


def _name_of_values(path: Path, arrays: Arrays) -> str:
    """The only table, else the array with a usual name, else the only array."""
    tables = [name for name, array in arrays.items() if array.ndim > 1]
    if len(tables) == 1:
        return tables[0]
    for name in VALUES:
        if name in arrays:
            return name
    if len(arrays) != 1:
        raise DoaeError(f'{path} holds the arrays {", ".join(arrays)}. Name the signals "x".')
    return next(iter(arrays))


def _recordings(
    path: Path, values: np.ndarray, others: Arrays, options: Options
) -> list[Recording]:
    source = Source(str(path))
    if values.dtype.names and values.ndim == 1:
        return split_table(typed_table(pd.DataFrame(values), options), source, options)
    if values.dtype.kind not in "fiub" or not 0 < values.ndim <= 3 or not values.size:
        raise NotARecording(path, f"it holds {values.dtype} of shape {values.shape}")
    with parsing(path, "an archive whose rate, channels, classes and labels fit its signals"):
        rate = options.rate or (others["rate"].item() if "rate" in others else None)
        channels = others["channels"].astype(str) if "channels" in others else None
        columns = pd.DataFrame(_columns(others), pd.RangeIndex(len(values)))
    if values.ndim == 3:
        names = columns.reindex(columns=["label", "subject"]).astype("str").replace({np.nan: None})
        cases = enumerate(zip(values, names.to_numpy(), strict=True), start=1)
        return [
            Recording(
                np.array(case.T), channels, rate, label, subject, source=source.within(number)
            )
            for number, (case, (label, subject)) in cases
        ]
    plain = Recording(values, channels, rate, source=source)
    if columns.empty:
        return [plain.replace(values=np.array(plain.values))]  # A copy lets go of the file.
    split = options.split_column or ("recording" if "recording" in columns else None)
    options = replace(options, rate=rate, split_column=split)
    rows = pd.concat([columns, pd.DataFrame(plain.values, columns=plain.channels)], axis=1)
    return split_table(typed_table(rows, options), source, options)


def _columns(arrays: Arrays) -> Arrays:
    """The arrays that have an entry for each frame, or for each case."""
    columns = {}
    labels = next((arrays[name] for name in LABELS if name in arrays), None)
    if labels is not None:
        if "classes" in arrays:
            labels = np.where(labels < 0, "", arrays["classes"].astype(str)[labels])
        columns["label"] = labels
    return columns | {name: arrays[name] for name in OTHER_COLUMNS if name in arrays}
