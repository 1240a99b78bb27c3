"""What the alarms of many recordings come to: time in alarm, episodes and chronic channels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.faults.alarms import Alarms
from doae.faults.episodes import CHRONIC_SHARE, Episode, find_episodes
from doae.model.flag_check import check_flags_are_read, flags_of, warn_of_blamed_flags
from doae.model.model import Model
from doae.recordings.recording import Recording
from doae.wording import percent
from doae.workflows.alarm_check import AlarmCheck, check_alarms
from doae.workflows.run_times import interval_columns

COLUMNS = ["file", "start", "end", "score", "severity", "blame"]


class NumberedEpisode(NamedTuple):
    number: int
    """The recording's position among those scored."""
    episode: Episode


@dataclass(frozen=True)
class Faults:
    """What `doae score` finds. `doae.find_faults` makes one, and `print` gives its summary.

    Attributes
    ----------
    share_in_alarm : float
        Of the recorded time, from 0 to 1.
    episodes : DataFrame
        The worst first: file, start, end, score, severity and blame.
    chronic : dict
        For each channel that deviates nearly all the time, the recordings in which it does.
    check : AlarmCheck or None
        How the alarms agree with known faults, if labels were to be checked.
    """

    model: Model = field(repr=False)
    false_alarms: float
    alarms: Sequence[Alarms] = field(repr=False)
    by_recording: Sequence[Sequence[Episode]] = field(repr=False)
    check: AlarmCheck | None

    @property
    def share_in_alarm(self) -> float:
        in_alarm = sum(alarms.raised.sum() * alarms.recording.period for alarms in self.alarms)
        return float(in_alarm / sum(_seconds(alarms.recording) for alarms in self.alarms))

    @cached_property
    def chronic(self) -> dict[str, list[str]]:
        return {
            blame: [self._recording(entry).name or "" for entry in entries]
            for blame, entries in self._chronic_episodes.items()
        }

    @cached_property
    def episodes(self) -> pd.DataFrame:
        return _table(self.alarms, self.ranked)

    @cached_property
    def ranked(self) -> list[NumberedEpisode]:
        """The episode that each row of the table shows."""
        return [row[0] for row in self.listed]

    @cached_property
    def listed(self) -> list[list[NumberedEpisode]]:
        """The episodes that each row stands for. Both the rows and those are the worst first.

        A channel that is chronic in nearly all the data has one row for all its recordings.
        """
        rows = [[entry] for entry in self._all_episodes if not entry.episode.is_chronic]
        total = sum(_seconds(alarms.recording) for alarms in self.alarms)
        for entries in self._chronic_episodes.values():
            if sum(_seconds(self._recording(entry)) for entry in entries) >= CHRONIC_SHARE * total:
                rows.append(sorted(entries, key=_severity, reverse=True))
            else:
                rows += [[entry] for entry in entries]
        return sorted(rows, key=lambda row: _severity(row[0]), reverse=True)

    def headline(self) -> str:
        return (
            f"In alarm: {percent(self.share_in_alarm)} of the time. Episodes: {len(self.ranked):,}."
        )

    def chronic_remarks(self) -> list[str]:
        remarks = []
        for blame, files in self.chronic.items():
            where = files[0]
            if len(files) > 1:
                where = f"{len(files)} of the {len(self.alarms)} recordings"
            remarks.append(
                f'"{blame}" deviates nearly all the time in {where}, so the other episodes there '
                "were found without it. Check that sensor, or fit again on recent data."
            )
        return remarks

    def as_dict(self) -> dict[str, Any]:
        """The summary, as `doae score --json` prints it."""
        summary: dict[str, Any] = {
            "share_in_alarm": self.share_in_alarm,
            "episodes": len(self.ranked),
            "chronic": self.chronic,
            "threshold": self.alarms[0].threshold,
        }
        if self.check:
            summary |= self.check.as_dict()
        return summary

    def __str__(self) -> str:
        lines = [self.headline(), *self.chronic_remarks()]
        if self.check:
            lines.append(str(self.check))
        return "\n".join(lines)

    @property
    def _all_episodes(self) -> list[NumberedEpisode]:
        return [
            NumberedEpisode(number, x) for number, own in enumerate(self.by_recording) for x in own
        ]

    @cached_property
    def _chronic_episodes(self) -> dict[str, list[NumberedEpisode]]:
        by_blame = defaultdict(list)
        for entry in self._all_episodes:
            if entry.episode.is_chronic:
                by_blame[entry.episode.blame].append(entry)
        return by_blame

    def _recording(self, entry: NumberedEpisode) -> Recording:
        return self.alarms[entry.number].recording


def score_faults(
    model: Model,
    recordings: Sequence[Recording],
    false_alarms: float,
    check_labels: bool = False,
    normal: Sequence[Any] | None = None,
) -> Faults:
    """`normal` lists the labels that are no fault."""
    check_flags_are_read(model, recordings)
    alarms = model.alarms(recordings, false_alarms)
    if flags := flags_of(model):
        blamed = {name for own in alarms for name in own.names[np.unique(own.signal[own.raised])]}
        warn_of_blamed_flags(flags, blamed)
    faults = Faults(model, false_alarms, alarms, [find_episodes(own) for own in alarms], None)
    if not check_labels:
        return faults
    return replace(faults, check=check_alarms(alarms, faults.listed, normal))


def _table(found: Sequence[Alarms], ranked: Sequence[NumberedEpisode]) -> pd.DataFrame:
    rows = [
        (number, x.first, x.stop, round(x.score, 3), round(x.severity, 3), x.blame)
        for number, x in ranked
    ]
    table = pd.DataFrame(rows, columns=["number", "first", "stop", "score", "severity", "blame"])
    parts = []
    for _, own in table.groupby("number"):
        recording = found[own.number.iloc[0]].recording
        times = interval_columns(recording, own["first"].to_numpy(), own["stop"].to_numpy())
        parts.append(own.assign(**times))
    return pd.concat(parts).sort_index()[COLUMNS] if parts else pd.DataFrame(columns=COLUMNS)


def _severity(entry: NumberedEpisode) -> float:
    return entry.episode.severity


def _seconds(recording: Recording) -> float:
    """Recorded time, without any gaps."""
    return len(recording) * recording.period
