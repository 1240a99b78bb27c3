"""Alarms against known faults: found, missed, false, and how late."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.faults.alarms import Alarms
from doae.faults.episodes import Episode
from doae.recordings.labels import find_classes
from doae.recordings.recording import Recording
from doae.recordings.runs import Runs
from doae.wording import percent
from doae.workflows.json_data import none_if_nan, table_as_json
from doae.workflows.run_times import interval_columns

# What logs and data sets call the time in which nothing is wrong.
NORMAL_LABELS = {"0", "false", "no", "none", "normal", "ok", "good", "healthy", "nominal"}
FAULT_COLUMNS = ["file", "start", "end", "label", "found", "delay", "blame"]
# The summary lists no more faults than fit on a screen.
MAX_PRINTED = 20

log = logging.getLogger("doae")


class Spans(NamedTuple):
    """What a recording's timeline marks. Each is (n, 2): starts and stops, in frames."""

    found: np.ndarray
    missed: np.ndarray
    false: np.ndarray
    false_chronic: np.ndarray


@dataclass(frozen=True)
class AlarmCheck:
    """How alarms agree with known faults, each of which is a run of one label."""

    faults: pd.DataFrame
    """A row for each: file, start, end, label, found, delay and the blame of its first alarm.

    `delay` is in seconds from the fault's start, or in frames if the recording has no rate.
    """
    is_false: Sequence[bool] = field(repr=False)
    """For each row of the episodes' table, whether it finds no known fault."""
    masked: int
    """The missed faults that were in alarm, but only because a chronic channel always was."""
    recall: float
    """The share of the faults' time that is in alarm."""
    false_alarm_rate: float
    """The share of the other time that is in alarm."""
    f1: float
    always_on_f1: float
    """The F1 of an alarm that never stops."""
    delay_unit: str
    spans: Sequence[Spans] = field(repr=False)
    """For each recording."""

    @property
    def false(self) -> int:
        """The episodes that find no known fault."""
        return sum(self.is_false)

    @property
    def found(self) -> int:
        return int(self.faults.found.sum())

    @property
    def missed(self) -> int:
        return len(self.faults) - self.found

    @property
    def median_delay(self) -> float:
        """Over the faults that were found."""
        return float(self.faults.delay[self.faults.found].median())

    def headline(self) -> str:
        return (
            f"Known faults: {len(self.faults):,}. Found: {self.found:,}. Missed: {self.missed:,}. "
            f"False episodes: {self.false:,}."
        )

    def remarks(self) -> list[str]:
        remarks = []
        if self.found:
            remarks.append(
                f"The first alarm came a median of {self.median_delay:g} {self.delay_unit} late, "
                f"and at most {self.faults.delay.max():g} {self.delay_unit}."
            )
        if self.masked:
            remarks.append(
                f"In {self.masked:,} of the missed faults, the only alarm was a chronic channel's. "
                "That is on with or without a fault, so it finds none and is a false episode, "
                "though it counts as time in alarm."
            )
        if len(self.faults) and not np.isnan(self.false_alarm_rate):
            remarks.append(
                f"In alarm: {percent(self.recall)} of the faults' time, and "
                f"{percent(self.false_alarm_rate)} of the rest. F1 is {self.f1:.2f}, where an "
                f"alarm that is always on has {self.always_on_f1:.2f}."
            )
        return remarks

    def as_dict(self) -> dict[str, Any]:
        """With None for what is undefined, as JSON has no NaN."""
        names = ["median_delay", "recall", "false_alarm_rate", "f1", "always_on_f1"]
        return {
            "found": self.found,
            "missed": self.missed,
            "masked": self.masked,
            "false": self.false,
            **{name: none_if_nan(getattr(self, name)) for name in names},
            "faults": table_as_json(self.faults),
        }

    def shown_faults(self) -> pd.DataFrame:
        """For reading: the missed ones first."""
        table = self.faults.sort_values("found", kind="stable")
        return table.assign(found=np.where(table.found, "found", "missed"))

    def __str__(self) -> str:
        lines = [self.headline(), *self.remarks()]
        if len(self.faults):
            lines.append(self.shown_faults().head(MAX_PRINTED).to_string(index=False, na_rep=""))
        if len(self.faults) > MAX_PRINTED:
            lines.append(f"And {len(self.faults) - MAX_PRINTED:,} more.")
        return "\n".join(lines)


def check_alarms(
    found: Sequence[Alarms],
    listed: Sequence[Sequence[tuple[int, Episode]]],
    normal: Sequence[Any] | None,
) -> AlarmCheck:
    """Every labelled run is a fault, unless its label is among `normal`.

    `listed` has the episodes that each row of the table stands for, with their recordings' numbers.
    """
    recordings = [alarms.recording for alarms in found]
    fault_labels = _fault_labels(recordings, normal)
    runs = [_fault_runs(recording, fault_labels) for recording in recordings]
    is_false = [
        all(np.isinf(_first_alarms(episode, runs[number])).all() for number, episode in row)
        for row in listed
    ]
    episodes = [[] for _ in found]
    false_episodes = [[] for _ in found]
    for row, row_is_false in zip(listed, is_false, strict=True):
        for number, episode in row:
            episodes[number].append(episode)
            if row_is_false:
                false_episodes[number].append(episode)

    tables = []
    spans = []
    n_masked = 0
    seconds = np.zeros((2, 2))  # By whether there is a fault, and whether there is an alarm.
    for alarms, faults, own, own_false in zip(found, runs, episodes, false_episodes, strict=True):
        recording = alarms.recording
        first_alarms = np.array([_first_alarms(episode, faults) for episode in own])
        first_alarms = first_alarms.reshape(len(own), len(faults.starts))
        spans.append(_spans(faults, first_alarms, own_false))
        raised = alarms.raised
        n_masked += sum(bool(raised[start:stop].any()) for start, stop in spans[-1].missed)
        if len(faults.starts):
            tables.append(_fault_table(recording, faults, own, first_alarms))
        seconds += _frame_counts(raised, faults) * recording.period
    (quiet, false), (missed, hit) = seconds
    faulty = hit + missed
    if faulty and not quiet + false:
        log.warning("Every frame is labelled as a fault. Name any label that is not with --normal.")
    return AlarmCheck(
        faults=pd.concat(tables, ignore_index=True) if tables else _no_faults(),
        is_false=is_false,
        masked=n_masked,
        recall=_ratio(hit, faulty),
        false_alarm_rate=_ratio(false, false + quiet),
        f1=_ratio(2 * hit, faulty + hit + false),
        always_on_f1=_ratio(2 * faulty, faulty + seconds.sum()),
        delay_unit="s" if all(recording.rate for recording in recordings) else "frames",
        spans=spans,
    )


def _fault_labels(recordings: Sequence[Recording], normal: Sequence[Any] | None) -> set[Any]:
    labels = find_classes(recordings).tolist()
    if not labels:
        raise DoaeError(
            "No frame has a label to check the alarms against. List the known faults in a file "
            "with file,start,end,label, or name a column that marks them."
        )
    keys = set(map(_key, labels))
    for name in normal or ():
        if _key(name) not in keys:
            raise DoaeError(
                f'There is no label "{name}" to count as normal. '
                f"Choose from {', '.join(map(str, labels))}."
            )
    normal_keys = NORMAL_LABELS if normal is None else set(map(_key, normal))
    return {label for label in labels if _key(label) not in normal_keys}


def _key(label: Any) -> str:
    """
    >>> _key("OK"), _key(0.0), _key(False)
    ('ok', '0', 'false')
    """
    return str(label).casefold().removesuffix(".0")


def _fault_runs(recording: Recording, fault_labels: Collection[Any]) -> Runs:
    runs = recording.runs.merged()
    is_fault = np.array([label in fault_labels for label in runs.values])
    return Runs(*(column[is_fault] for column in runs))


def _first_alarms(episode: Episode, faults: Runs) -> np.ndarray:
    """For each fault, the episode's first frame of alarm within it, or infinity."""
    following = np.searchsorted(episode.stops, faults.starts, "right")
    first = np.maximum(np.append(episode.starts, np.inf)[following], faults.starts)
    is_within = first < faults.stops
    if episode.is_chronic:  # It touches every fault, but finds only one that is as lasting.
        is_within &= 2 * faults.lengths >= episode.stop - episode.first
    return np.where(is_within, first, np.inf)


def _spans(faults: Runs, first_alarms: np.ndarray, false: Sequence[Episode]) -> Spans:
    def of_false(is_chronic: bool) -> np.ndarray:
        edges = [(x.first, x.stop) for x in false if x.is_chronic == is_chronic]
        return np.array(edges, dtype=int).reshape(-1, 2)

    is_found = np.isfinite(first_alarms).any(axis=0)
    edges = np.column_stack([faults.starts, faults.stops])
    return Spans(edges[is_found], edges[~is_found], of_false(False), of_false(True))


def _fault_table(
    recording: Recording, faults: Runs, episodes: Sequence[Episode], first_alarms: np.ndarray
) -> pd.DataFrame:
    """`first_alarms` is (episodes, faults)."""
    first = first_alarms.min(axis=0, initial=np.inf)
    is_found = np.isfinite(first)
    frames = np.where(is_found, first, faults.starts).astype(int)
    delay = (recording.times_at(frames) - recording.times_at(faults.starts)).round(6)
    blame = [
        episodes[own.argmin()].blame if found else ""
        for own, found in zip(first_alarms.T, is_found, strict=True)
    ]
    columns = {
        "label": faults.values,
        "found": is_found,
        "delay": np.where(is_found, delay, np.nan),
        "blame": blame,
    }
    return pd.DataFrame(interval_columns(recording, faults.starts, faults.stops) | columns)


def _no_faults() -> pd.DataFrame:
    return pd.DataFrame(columns=FAULT_COLUMNS).astype({"found": bool, "delay": float})


def _frame_counts(raised: np.ndarray, faults: Runs) -> np.ndarray:
    """[[quiet, false], [missed, hit]]."""
    spans = zip(faults.starts, faults.stops, strict=True)
    hit = sum(np.count_nonzero(raised[start:stop]) for start, stop in spans)
    false = np.count_nonzero(raised) - hit
    faulty = faults.lengths.sum()
    return np.array([[len(raised) - faulty - false, false], [faulty - hit, hit]])


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan
