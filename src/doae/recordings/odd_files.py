"""Recordings that are unlike the others: in another unit or rate, or with a channel lacking."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

import numpy as np

from doae import wording
from doae.recordings.labels import label_counts
from doae.recordings.names import channel_key, plain_name
from doae.recordings.recording import Recording

# The sizes of files in one unit lie close together. A step this large between them is a change of
# unit: it is below the 9.8 between g and m/s² by as much as people differ.
SIZE_STEP = 4.0
# A lone channel with no level of its own may be still in one file and lively in the next.
LONE_SIZE_STEP = 30.0
# A rate this many times off the usual is named. Clocks that drift are far closer.
RATE_RATIO = 1.5
# A message names this many files or channels, and counts the rest.
LISTED = 100
OTHER_CHANNELS = (
    "If the files are sensors of one recording, give --join. "
    "Otherwise match their channels with --rename or --exclude."
)

log = logging.getLogger("doae")


class Oddity(NamedTuple):
    numbers: list[int]
    """The positions of the recordings."""
    problem: str

    def remark(self, recordings: Sequence[Recording]) -> str:
        names = [recordings[at].name or "Recording" for at in self.numbers]
        return f"{listed(names)}: {self.problem}"


class Sizes(NamedTuple):
    """Each is (recordings, channels), and NaN for a channel that is absent or has no value."""

    levels: np.ndarray
    """The mean."""
    powers: np.ndarray
    """The mean square."""

    @classmethod
    def of(cls, recordings: Sequence[Recording], channels: Sequence[str]) -> "Sizes":
        places = {channel_key(name): at for at, name in enumerate(channels)}
        places |= {name: at for at, name in enumerate(channels)}
        # One more column takes the channels that are not asked for.
        totals = np.zeros((3, len(recordings), len(channels) + 1))
        for number, recording in enumerate(recordings):
            names = recording.channels + recording.silent
            columns = [places.get(name, places.get(channel_key(name), -1)) for name in names]
            silent = np.outer([len(recording), 0, 0], np.ones(len(recording.silent)))
            totals[:, number, columns] = np.hstack([recording.totals(), silent])
        counts, sums, squares = totals[:, :, :-1]
        counts = np.where(counts > 0, counts, np.nan)
        return cls(sums / counts, squares / counts)

    def joint(self, axes: Sequence[int]) -> np.ndarray:
        """For each recording, the root mean square length of the vector of these channels."""
        return np.sqrt(self.powers[:, axes].sum(axis=1))

    def is_steady(self, axes: Sequence[int]) -> bool:
        """Whether that is always mostly a level, which neither rest nor effort changes much."""
        level = np.sum(self.levels[:, axes] ** 2, axis=1)
        return not np.any(level < self.joint(axes) ** 2 / 2)


def listed(names: Sequence[str]) -> str:
    return wording.listed(names, LISTED)


def quoted(names: Sequence[str]) -> str:
    return listed([f'"{name}"' for name in names])


def sensors(channels: Sequence[str]) -> list[list[int]]:
    """The positions of each sensor's axes. Their joint size does not change as the sensor turns.

    >>> sensors(["acc_x", "acc_y", "heart rate", "acc_z"])
    [[0, 1, 3], [2]]
    """
    axes = defaultdict(list)
    for at, name in enumerate(channels):
        stem = re.sub(r"\b[xyz]|[xyz]\b", "", plain_name(name))
        axes[stem].append(at)
    return list(axes.values())


def warn_of_odd_files(recordings: Sequence[Recording]) -> None:
    for oddity in find_odd_files(recordings):
        log.warning("%s", oddity.remark(recordings))


def find_odd_files(recordings: Sequence[Recording]) -> list[Oddity]:
    if len(recordings) < 2:
        return []
    layouts = [frozenset(map(channel_key, r.channels + r.silent)) for r in recordings]
    [(usual, _)] = Counter(layouts).most_common(1)
    unrelated = [at for at, layout in enumerate(layouts) if layout.isdisjoint(usual)]
    if unrelated:  # Until that is settled, it is not known which channels to compare.
        example = recordings[layouts.index(usual)].name or "the others"
        return [Oddity(unrelated, f"no channel is shared with {example}. {OTHER_CHANNELS}")]
    channels = list(dict.fromkeys(x for r in recordings for x in r.channels if x not in r.states))
    sizes = Sizes.of(recordings, channels)
    keys = list(map(channel_key, channels))
    is_absent = np.array([[key not in layout for key in keys] for layout in layouts], dtype=bool)
    return [
        *by_files(is_absent, channels, "there is no column {}. " + OTHER_CHANNELS),
        *_odd_sizes(recordings, channels, sizes),
        *_odd_rates(recordings),
        *by_files(np.isnan(sizes.levels) & ~is_absent, channels, "there is no value of {}."),
    ]


def by_files(is_odd: np.ndarray, channels: Sequence[str], problem: str) -> list[Oddity]:
    """From (recordings, channels), an oddity for each set of channels. `problem` takes them."""
    numbers: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for number in np.flatnonzero(is_odd.any(axis=1)).tolist():
        numbers[tuple(np.flatnonzero(is_odd[number]).tolist())].append(number)
    return [
        Oddity(own, problem.format(quoted([channels[at] for at in columns])))
        for columns, own in numbers.items()
    ]


def size_groups(sizes: np.ndarray, step: float = SIZE_STEP) -> list[np.ndarray]:
    """Positions among `sizes`, parted where one is `step` times the next. Zero and NaN are in none.

    >>> size_groups(np.array([1.0, 9.8, 0.0, 1.1]))
    [array([0, 3]), array([1])]
    """
    known = np.flatnonzero(sizes > 0)
    order = known[np.argsort(sizes[known])]
    starts = np.flatnonzero(sizes[order[1:]] > step * sizes[order[:-1]]) + 1
    return [np.sort(group) for group in np.split(order, starts) if len(group)]


def _odd_sizes(
    recordings: Sequence[Recording], channels: Sequence[str], sizes: Sizes
) -> list[Oddity]:
    motion = recordings[0].motion
    labels = [set(label_counts(recording)) for recording in recordings]
    found = defaultdict(list)
    for axes in sensors(channels):
        names = [channels[at] for at in axes]
        if any(name in motion.angles or name in motion.ground for name in names):
            continue
        is_steady = sizes.is_steady(axes)
        size = sizes.joint(axes)
        groups = size_groups(size, SIZE_STEP if is_steady or len(axes) > 1 else LONE_SIZE_STEP)
        usual = max(groups, key=len, default=[])
        usual_labels = set().union(*(labels[at] for at in usual))
        for group in groups:
            # Other activities are a reason for other sizes.
            is_alike = any(labels[at] and labels[at] <= usual_labels for at in group)
            if group is not usual and (is_steady or is_alike or not any(labels)):
                ratio = np.median(size[group]) / np.median(size[usual])
                found[tuple(group.tolist())].append((names, ratio))
    oddities = []
    for numbers, own in found.items():
        names = [name for names, _ in own for name in names]
        problem = (
            f"the size of {quoted(names)} is {own[0][1]:.4g} times that in the other files. "
            "If the units differ, convert them."
        )
        oddities.append(Oddity(list(numbers), problem))
    return oddities


def _odd_rates(recordings: Sequence[Recording]) -> list[Oddity]:
    rates = {at: recording.rate for at, recording in enumerate(recordings) if recording.rate}
    if not rates:
        return []
    usual = median_low(rates.values())
    numbers = defaultdict(list)
    for at, rate in rates.items():
        if not 1 / RATE_RATIO < rate / usual < RATE_RATIO:
            numbers[f"{rate:.3g}"].append(at)
    return [
        Oddity(own, f"the rate is {float(rate):g} Hz, where the usual one is {usual:.4g} Hz.")
        for rate, own in numbers.items()
    ]
