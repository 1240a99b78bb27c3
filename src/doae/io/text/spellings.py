"""Bringing the many spellings of a date and time to those that pandas reads."""

import re
from typing import Any

import pandas as pd

# Only abbreviations with one meaning. CST and IST, say, have several, and count as local time.
ZONE_OFFSETS = {
    "GMT": "+00:00",
    "WET": "+00:00",
    "BST": "+01:00",
    "WEST": "+01:00",
    "CET": "+01:00",
    "CEST": "+02:00",
    "EET": "+02:00",
    "EEST": "+03:00",
    "JST": "+09:00",
    "AEST": "+10:00",
    "AEDT": "+11:00",
    "EDT": "-04:00",
    "EST": "-05:00",
    "MDT": "-06:00",
    "MST": "-07:00",
    "PDT": "-07:00",
    "PST": "-08:00",
}
ZONE_NAME = r" ([A-Z]{2,3}T)$"
# Dates written as one number, by its length.
COMPACT_FORMATS = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
COMPACT_START = re.compile(r"(19[5-9]|20[0-4])\d(0[1-9]|1[0-2])[0-3]\d")


def plain_stamps(text: pd.Series) -> pd.Series:
    """
    >>> plain_stamps(pd.Series(["2024-05-01 10:00:00:250+0100 [Europe/London]"])).tolist()
    ['2024-05-01 10:00:00.250+0100']
    >>> plain_stamps(pd.Series(["1.5.2024 23:59:59,5 CEST"])).tolist()
    ['1.5.2024 23:59:59.5+02:00']
    """
    text = text.str.strip().str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
    first = str(text.iloc[0])
    if re.search(r"\d:\d\d:\d\d:\d{3}", first):
        text = text.str.replace(r"(\d:\d\d:\d\d):", r"\1.", regex=True)
    if first.endswith("]"):
        text = text.str.replace(r" ?\[.*\]$", "", regex=True)
    if re.search(ZONE_NAME, first):
        offsets = text.str.extract(ZONE_NAME, expand=False).map(ZONE_OFFSETS)
        text = text.str.replace(ZONE_NAME, "", regex=True)
        if offsets.notna().all():
            text += offsets
    return text


def with_whole_times(text: pd.Series) -> pd.Series:
    """Many programs leave the fraction off whole seconds, and some the time off midnight.

    >>> with_whole_times(pd.Series(["3/14/2024 23:59:59", "3/15/2024"])).tolist()
    ['3/14/2024 23:59:59.0', '3/15/2024 00:00:00.0']
    """
    has_time = text.str.contains(":", regex=False, na=False)
    if has_time.any() and not has_time.all():
        example = str(text[has_time].iloc[0])
        midnight = " 12:00" if example.upper().endswith("M") else " 00:00"
        if example.count(":") > 1:
            midnight += ":00"
        if example.upper().endswith("M"):
            midnight += " AM"
        text = text.where(has_time, text + midnight)
    return text.str.replace(r"(\d:\d\d:\d\d)($|[^.\d])", r"\1.0\2", regex=True)


def compact_dates(column: pd.Series) -> pd.Series | None:
    """The dates, if all these numbers spell one, as 20240531143000 does."""
    cell: Any = column.values[0]
    first = f"{cell:.0f}" if pd.notna(cell) else ""
    layout = COMPACT_FORMATS.get(len(first))
    if not layout or not COMPACT_START.match(first):
        return None
    numbers = column.dropna()
    if not (numbers % 1 == 0).all():
        return None
    dates = pd.to_datetime(numbers.astype("int64").astype(str), format=layout, errors="coerce")
    if dates.hasnans:
        return None
    return dates.reindex(column.index) if column.hasnans else dates
