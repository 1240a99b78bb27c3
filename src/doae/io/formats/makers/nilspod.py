"""NilsPod's CSV: the rate on the first line, stamps that count samples, the start in the name."""

import re
from pathlib import PurePath

import pandas as pd

from doae.io.formats.makers.export import Export
from doae.recordings.clock import Clock
from doae.recordings.recording import Recording

COUNTER = "timestamp"


def read_nilspod(file: Export) -> list[Recording]:
    rate = file.positive(file.cells(0)[-1], "the rate")
    table = file.table(file.cells(1), at=2)
    samples = file.numbers(table, COUNTER) - file.number(2, 0)
    return file.timed(table, samples / rate, rate, _start(file), clocks=[COUNTER])


def _start(file: Export) -> Clock | None:
    stamp = re.search(r"\d{8}_\d{6}", PurePath(file.source.file).name)
    start = pd.to_datetime(stamp[0] if stamp else "", format="%Y%m%d_%H%M%S", errors="coerce")
    return None if pd.isna(start) else Clock(start.timestamp())
