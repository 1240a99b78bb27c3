"""Episodes: alarms that are close together, and the channel that most of them blame.

One channel that stays in alarm would swallow every other episode. So its time is scored again
without it, and what is then found is listed too.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from doae.faults.alarms import Alarms
from doae.recordings.runs import find_runs

# Lengths are in the model's frames.
# Alarms this close are one episode: a few of a score's windows.
EPISODE_GAP_FRAMES = 30
# An episode this long has room to hide others.
LONG_FRAMES = 1000
# A channel is chronic if its episodes cover this share of a recording,
CHRONIC_SHARE = 0.8
# most of their frames are in alarm, and they last this long: more than a passing fault in a clip.
LEAST_CHRONIC_FRAMES = 200
# Each channel that is set aside costs another scoring. With more than these, the model is outdated.
MAX_SET_ASIDE = 6
# Beside the blamed signal, an episode's picture shows any that this share of its alarms blame.
SHOWN_SHARE = 0.2


class Episode(NamedTuple):
    starts: np.ndarray
    """The first frame of each unbroken run of alarms."""
    stops: np.ndarray
    score: float
    """The highest."""
    severity: float
    """The excess over the threshold, times seconds."""
    blame: str
    signals: tuple[int, ...]
    """The positions of the signals worth showing, the blamed one first."""
    set_aside: tuple[str, ...]
    """The channels without which it was found."""
    is_chronic: bool = False

    @property
    def first(self) -> int:
        return int(self.starts[0])

    @property
    def stop(self) -> int:
        return int(self.stops[-1])


def find_episodes(alarms: Alarms, set_aside: tuple[str, ...] = ()) -> list[Episode]:
    """One recording's. They overlap where one was found beneath another."""
    episodes = [_episode(alarms, *runs, set_aside) for runs in _close_runs(alarms)]
    if not episodes or len(set_aside) == MAX_SET_ASIDE:
        return episodes
    if chronic := _chronic(alarms, episodes):
        return [chronic, *_beneath(alarms, chronic, 0, len(alarms.score))]
    found = list(episodes)
    for episode in episodes:
        if episode.stop - episode.first >= alarms.own_frames(LONG_FRAMES):
            found += _beneath(alarms, episode, episode.first, episode.stop)
    return found


def _close_runs(alarms: Alarms) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The starts and stops of each episode's runs of alarms."""
    boundaries = alarms.recording.boundaries
    starts, stops, is_alarm = find_runs(alarms.raised, boundaries)
    starts = starts[is_alarm]
    stops = stops[is_alarm]
    if not len(starts):
        return
    segment = np.searchsorted(boundaries, starts, "right")
    is_far = starts[1:] - stops[:-1] > alarms.own_frames(EPISODE_GAP_FRAMES)
    edges = np.flatnonzero(is_far | (np.diff(segment) > 0)) + 1
    yield from zip(np.split(starts, edges), np.split(stops, edges), strict=True)


def _episode(
    alarms: Alarms, starts: np.ndarray, stops: np.ndarray, set_aside: tuple[str, ...]
) -> Episode:
    span = slice(starts[0], stops[-1])
    is_alarm = alarms.score[span] > alarms.threshold
    scores = alarms.score[span][is_alarm]
    counts = np.bincount(alarms.signal[span][is_alarm])
    names = {
        signal: alarms.intake.column_of(alarms.intake.signals[signal])
        for signal in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    }
    by_name = Counter()  # The states of one column count together.
    for signal, name in names.items():
        by_name[name] += int(counts[signal])
    [(blame, _)] = by_name.most_common(1)
    main = next(signal for signal, name in names.items() if name == blame)
    others = [x for x in names if x != main and counts[x] >= SHOWN_SHARE * len(scores)]
    severity = float(np.sum(scores - alarms.threshold, dtype=float)) * alarms.recording.period
    return Episode(starts, stops, float(scores.max()), severity, blame, (main, *others), set_aside)


def _chronic(alarms: Alarms, episodes: Sequence[Episode]) -> Episode | None:
    """All of one channel's episodes as one, if they fill nearly all of the recording."""
    covered = Counter()
    for episode in episodes:
        covered[episode.blame] += episode.stop - episode.first
    [(blame, length)] = covered.most_common(1)
    if length < max(CHRONIC_SHARE * len(alarms.score), alarms.own_frames(LEAST_CHRONIC_FRAMES)):
        return None
    own = [episode for episode in episodes if episode.blame == blame]
    starts = np.concatenate([episode.starts for episode in own])
    stops = np.concatenate([episode.stops for episode in own])
    if np.sum(stops - starts) < length / 2:
        return None
    return max(own, key=lambda episode: episode.severity)._replace(
        starts=starts,
        stops=stops,
        score=max(episode.score for episode in own),
        severity=sum(episode.severity for episode in own),
        is_chronic=True,
    )


def _beneath(alarms: Alarms, episode: Episode, start: int, stop: int) -> list[Episode]:
    """The episodes of frames `start` to `stop`, when the channel that this one blames is gone."""
    part = alarms.recording.cut(start, stop)
    fault_model = alarms.fault_model.without(alarms.names == episode.blame)
    [scores] = fault_model.scores(alarms.intake, [part])
    again = Alarms(fault_model, alarms.intake, part, *scores, alarms.threshold)
    return [
        found._replace(starts=found.starts + start, stops=found.stops + start)
        for found in find_episodes(again, (*episode.set_aside, episode.blame))
    ]
