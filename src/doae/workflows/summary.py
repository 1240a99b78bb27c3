"""Time budgets and transitions, for each subject or recording and each period."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.text.time_units import duration
from doae.model.model import Model
from doae.recordings.clock import stamps
from doae.recordings.labels import unknown_label
from doae.recordings.recording import Recording
from doae.workflows.run_times import timed
from doae.workflows.tables import NO_VALUES, UNSURE, Labeller, find_intervals
from doae.workflows.timelines import Group, group_timelines, pieces_of, subject_repeats

MISSING = "(missing)"
WHOLE = "all"
GROUPINGS = ("subject", "recording")
# What tells one period of one group from the others.
PERIOD = ["group", "start", "end"]
BOUT_COLUMNS = ["mean_bout", "median_bout", "longest_bout", "latency"]


def period_seconds(given: float | str, name: str) -> float:
    """What the user gave as the option `name`. All the time is one infinite period."""
    if given == WHOLE:
        return np.inf
    try:
        return duration(given, name)
    except DoaeError as error:
        raise DoaeError(f'{error} For one period that covers everything, give "{WHOLE}".') from None


def check_grouping(by: str, name: str) -> None:
    if by not in GROUPINGS:
        raise DoaeError(f'{name} is "{by}". Give {" or ".join(GROUPINGS)}.')


def predicted_groups(
    model: Model,
    labeller: Labeller,
    recordings: Sequence[Recording],
    period: float,
    by: str,
    epoch: float | None,
) -> list[Group]:
    """The model's bouts, made of epochs of so many seconds or else of frames."""
    recordings = timed(model, recordings, period)
    repeats = subject_repeats(recordings) if by == "subject" else []
    found = find_intervals(model, labeller, recordings, epoch, mark_empty=True)
    return group_timelines(found, by, repeats, labeller.min_bout)


def time_budget(groups: Sequence[Group], classes: Sequence[Any], period: float) -> pd.DataFrame:
    """A row for each group, period and class. A bout counts, whole, where it starts."""
    pieces = _pieces(groups, period)
    table = pieces.groupby([*PERIOD, "number"], as_index=False).agg(
        seconds=("seconds", "sum"),
        bouts=("length", "count"),
        mean_bout=("length", "mean"),
        median_bout=("length", "median"),
        longest_bout=("length", "max"),
        latency=("latency", "min"),
    )
    every_class = pd.DataFrame({"number": range(len(classes))})
    table = _with_all(table, pieces, every_class)
    table = table.fillna({"seconds": 0, "bouts": 0}).astype({"bouts": int})

    is_missing = table["number"] == NO_VALUES
    table["recorded"] = table["seconds"].mask(is_missing)
    table["share"] = table["recorded"] / table.groupby(PERIOD)["recorded"].transform("sum")
    table.loc[is_missing, "latency"] = np.nan
    table = _named(table, groups, classes, {"label": "number"})
    table = table.round(dict.fromkeys(["seconds", *BOUT_COLUMNS], 3) | {"share": 6})
    columns = ["start", "end", "label", "seconds", "bouts", "share", *BOUT_COLUMNS]
    return table[[*groups[0].names, *columns]]


def transitions(groups: Sequence[Group], classes: Sequence[Any], period: float) -> pd.DataFrame:
    """A row for each group, period and pair of classes: how often one bout followed the other."""
    pieces = _pieces(groups, period)
    changes = pieces[(pieces["previous"] != NO_VALUES) & (pieces["number"] != NO_VALUES)]
    table = changes.groupby([*PERIOD, "previous", "number"]).size().reset_index(name="count")
    previous, number = np.nonzero(~np.eye(len(classes), dtype=bool))
    table = _with_all(table, pieces, pd.DataFrame({"previous": previous, "number": number}))
    table = table.fillna({"count": 0}).astype({"count": int})

    totals = table.groupby([*PERIOD, "previous"])["count"].transform("sum")
    table["share"] = (table["count"] / totals).round(6)
    table = _named(table, groups, classes, {"from": "previous", "to": "number"})
    return table[[*groups[0].names, "start", "end", "from", "to", "count", "share"]]


def _pieces(groups: Sequence[Group], period: float) -> pd.DataFrame:
    parts = [pieces_of(group, period) for group in groups]
    table = pd.DataFrame({name: np.concatenate([x[name] for x in parts]) for name in parts[0]})
    table["group"] = np.repeat(np.arange(len(parts)), [len(part["start"]) for part in parts])
    return table


def _with_all(table: pd.DataFrame, pieces: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """With a row for each of `labels` in each period that has recorded time."""
    periods = pieces.loc[pieces["number"] != NO_VALUES, PERIOD].drop_duplicates()
    return table.merge(periods.merge(labels, how="cross"), how="outer")


def _named(
    table: pd.DataFrame, groups: Sequence[Group], classes: Sequence[Any], labels: dict[str, str]
) -> pd.DataFrame:
    """In order, with names and clock times. `labels` gives the numbers for each label column."""
    names = np.array([*classes, unknown_label(classes), MISSING], dtype=object)
    places = {UNSURE: len(classes), NO_VALUES: len(classes) + 1}
    table = table.replace(dict.fromkeys(labels.values(), places))
    table = table.sort_values([*PERIOD, *labels.values()], ignore_index=True)
    for column, numbers in labels.items():
        table[column] = names[table[numbers].to_numpy(int)]

    of_row = table["group"].to_numpy(int)
    for column in groups[0].names:
        table[column] = np.array([group.names[column] for group in groups], dtype=object)[of_row]
    times = table[["start", "end"]].to_numpy()
    by_group = np.split(times, np.searchsorted(of_row, np.arange(1, len(groups))))
    stamped = [
        stamps(group.clock, own.ravel()) if len(own) else own.ravel()
        for group, own in zip(groups, by_group, strict=True)
    ]
    table["start"], table["end"] = np.concatenate(stamped).reshape(-1, 2).T
    return table
