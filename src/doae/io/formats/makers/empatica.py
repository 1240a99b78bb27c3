"""The Empatica E4's CSV: no names, but a row with the start in UTC and one with the rate."""

from pathlib import PurePath

import pandas as pd

from doae.io.formats.makers.export import Export, numbered
from doae.io.text.numbers import is_number
from doae.recordings.clock import UNIX
from doae.recordings.names import words_of
from doae.recordings.recording import Recording

AXES = ["x", "y", "z"]
# A file of one column is named for its sensor.
UNITS = {"BVP": "", "EDA": "µS", "HR": "bpm", "TEMP": "°C"}


def read_empatica(file: Export) -> list[Recording]:
    starts = file.cells(0)
    stamp = starts[-1]
    start = float(stamp) if is_number(stamp) else pd.Timestamp(stamp).timestamp()
    rate = file.positive(file.cells(1)[-1], "the rate")
    words = words_of(PurePath(file.source.file).name)
    sensors = AXES if len(starts) > 1 else [name for name in UNITS if name.lower() in words]
    names = numbered(sensors, len(starts))
    table = file.table(names, at=2, units=[UNITS.get(name, "") for name in names])
    return file.timed(table, file.row_numbers(table, at=2) / rate, rate, UNIX._replace(zero=start))
