"""NumPy's files: a bare array, or an archive of named ones."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from doae.errors import DoaeError, NotARecording
from doae.io.formats.extras import parsing
from doae.io.formats.sheets import from_frame
from doae.io.options import Options
from doae.recordings.recording import Recording, check_size

KINDS = "a NumPy file of numbers or text"
VALUES, LABELS = ("x", "values", "data", "signals"), ("y", "labels", "label")


def open_npy(path: Path) -> np.ndarray:
    with parsing(path, KINDS):
        return np.load(path, mmap_mode="r")


def read_npy(path: Path, options: Options, rows: Any = ...) -> list[Recording]:
    return _recordings(path, {"x": open_npy(path)[rows]}, options)


def read_npz(path: Path, options: Options) -> list[Recording]:
    with parsing(path, KINDS), np.load(path) as archive:
        for member in archive.zip.infolist():
            check_size(path, member.file_size / 8, 1)
        arrays = {name.lower(): archive[name] for name in archive}
    tables = [name for name, array in arrays.items() if array.ndim > 1]
    name = next((name for name in VALUES if name in arrays), None)
    if name not in tables and len(tables) == 1:
        name = tables[0]
    elif name is None and len(arrays) != 1:
        raise DoaeError(f'{path} holds the arrays {", ".join(arrays)}. Name the signals "x".')
    values = arrays.pop(name or next(iter(arrays)))
    return _recordings(path, arrays | {"x": values}, options)


def _recordings(path: Path, arrays: dict[str, np.ndarray], options: Options) -> list[Recording]:
    values = arrays.pop("x")
    if values.dtype.names and values.ndim == 1:
        return from_frame(pd.DataFrame(values), str(path), options)
    if values.dtype.kind not in "fiub" or not 0 < values.ndim <= 3 or not values.size:
        raise NotARecording(path, f"it holds {values.dtype} of shape {values.shape}")
    with parsing(path, "an archive whose rate, channels, classes and labels fit its signals"):
        rate = options.rate or (arrays.pop("rate").item() if "rate" in arrays else None)
        channels = arrays.pop("channels").astype(str) if "channels" in arrays else None
        labels = next((arrays.pop(name) for name in LABELS if name in arrays), None)
        if labels is not None and "classes" in arrays:
            labels = np.where(labels < 0, "", arrays.pop("classes").astype(str)[labels])
        columns = {"label": labels} if labels is not None else {}
        columns |= {k: arrays[k] for k in ("time", "subject", "recording") if k in arrays}
        extras = pd.DataFrame(columns, pd.RangeIndex(len(values)))
    if values.ndim == 3:
        names = extras.reindex(columns=["label", "subject"]).astype("str").replace({np.nan: None})
        return [
            Recording(np.array(case.T), channels, rate, label, subject, f"{path}#{at + 1}")
            for at, (case, (label, subject)) in enumerate(
                zip(values, names.to_numpy(), strict=True)
            )
        ]
    plain = Recording(values, channels, rate, name=str(path))
    if extras.empty:
        return [plain.replace(values=np.array(plain.values))]
    split = options.split_column or ("recording" if "recording" in extras else None)
    table = pd.concat([extras, pd.DataFrame(plain.values, columns=plain.channels)], axis=1)
    return from_frame(table, str(path), replace(options, rate=rate, split_column=split))
