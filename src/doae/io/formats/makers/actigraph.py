"""ActiLife's CSV: ten lines with the start and the rate, then perhaps a header and times."""

from itertools import takewhile

import pandas as pd

from doae.errors import DoaeError
from doae.io.formats.makers.export import Export, numbered
from doae.io.text.numbers import is_number
from doae.io.text.stamps import is_stamp
from doae.recordings.clock import Clock
from doae.recordings.recording import Recording

RAW = ["Accelerometer X", "Accelerometer Y", "Accelerometer Z"]
# Without a header, each bit of the mode says that some columns follow Axis1, in this order.
COLUMNS_BY_BIT = {
    4: ["Axis2"],
    8: ["Axis3"],
    1: ["Steps"],
    2: ["HR"],
    16: ["Lux"],
    32: [f"Inclinometer {posture}" for posture in ("Off", "Standing", "Sitting", "Lying")],
}


def read_actigraph(file: Export) -> list[Recording]:
    at = file.find("-{10,}") + 1
    date_format = file.stated(r"date format (\S+)") or "M/d/yyyy"
    raw_rate = file.stated(r" at (\d+) Hz")
    first = file.cells(at)
    if any(map(is_number, first)):
        n_stamps = len(list(takewhile(is_stamp, first)))
        stamps = ["Date", "Time"] if n_stamps == 2 else ["Timestamp"] * n_stamps
        signals = RAW if raw_rate else _counts(file, len(first) - n_stamps)
        names = numbered([*stamps, *signals], len(first))
    else:
        names = first
        at += 1
    table = file.table(names, at, ["g" if name in RAW else "" for name in names])
    if any(map(is_stamp, file.cells(at))):
        return file.stamped(table, day_first=date_format.startswith("d"))
    rate = file.positive(raw_rate, "the rate") if raw_rate else 1 / _epoch_seconds(file)
    return file.timed(table, file.row_numbers(table, at) / rate, rate, _start(file, date_format))


def _counts(file: Export, width: int) -> list[str]:
    mode = int(file.stated(r"Mode = (\d+)") or 0)
    names = ["Axis1", *(name for bit, own in COLUMNS_BY_BIT.items() if mode & bit for name in own)]
    if width < len(names):  # Older versions give the posture as one code.
        names = [name.removesuffix(" Off") for name in names]
    return names


def _epoch_seconds(file: Export) -> float:
    seconds = pd.to_timedelta(file.stated(r"Epoch Period.* (\d+:\d\d:\d\d)") or 0).total_seconds()
    if not seconds:
        raise DoaeError(
            f"{file.source}: its header gives neither a rate nor an epoch. "
            "Export it again with timestamps."
        )
    return seconds


def _start(file: Export, date_format: str) -> Clock:
    """The date is written as on the computer that exported it, in a format such as d.M.yyyy."""
    stamp = " ".join(file.stated(rf"Start {part} ([^,;\t\n]+)") for part in ("Date", "Time"))
    try:
        start = pd.to_datetime(stamp, dayfirst=date_format.startswith("d"))
        return Clock(start.timestamp())
    except ValueError:
        raise DoaeError(f'{file.source}: its start, "{stamp}", is no date. Correct it.') from None
