"""Channels that merely spell out the labels, such as an activity's code or a hypnogram.

A model would read its answers from them, and score nearly 100% whatever the sensors show. A copy
takes one exact value for each class. A sensor does not, however well it separates them.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.recordings.channels import select_channels
from doae.recordings.excerpts import excerpts
from doae.recordings.labels import class_numbers, find_classes
from doae.recordings.names import channel_key, plain_name
from doae.recordings.recording import Recording
from doae.recordings.runs import find_runs

# A copy agrees with the labels on this share of each class's frames, on average. That leaves room
# for edges that are a frame or two apart.
AGREEMENT = 0.97
# Under a name such as these, it may be a second opinion or an earlier version of the labels.
LABEL_NAME = re.compile(
    r"(\w+ )?(labels?|class|activity|behaviou?r|annotation|stages?|hypnogram|truth|gesture)"
    r"( (id|code|number|index))?"
)
AGREEMENT_IF_NAMED = 0.75
# Where classes were merged, a copy has several values for one.
VALUES_A_CLASS = 3
# A channel that changes in more than this share of the steps within labelled runs is a sensor.
MOST_CHANGES = 0.25
# A line is straight if its slope changes by less than this share, which rounding may bring.
STRAIGHT = 0.01
# A switch may match a few labelled runs by luck. Odds of 2 to this power against rule that out.
EVIDENCE_BITS = 16
# So does matching nearly all of the time that was recorded.
NEARLY_ALL = 0.9
# Any sensor may hold its value for fewer frames of a class than this.
FEWEST_FRAMES = 10

log = logging.getLogger("doae")


class LabelCopies(NamedTuple):
    """Names of columns. That of a column of text stands for all its states."""

    copies: list[str]
    suspects: list[str]
    """Those that match too few runs, or too few of the classes, to be sure."""

    def remarks(self) -> list[str]:
        copies = [
            f'"{name}" copies the labels, so it is kept out of the model. '
            "If it is a sensor, name it in --keep-columns or --channels."
            for name in self.copies
        ]
        suspects = [
            f'"{name}" follows some labels exactly, and is kept. If it was made from them, '
            "scores are too high: leave it out with --exclude."
            for name in self.suspects
        ]
        return copies + suspects


class Match(NamedTuple):
    """How a column agrees with the labels."""

    usual: tuple[float, ...]
    """Its commonest value in each class."""
    is_sure: bool
    """Whether chance is ruled out."""
    tells_all: bool
    """Whether it alone gives every class away."""


def without_label_copies(recordings: Sequence[Recording]) -> list[Recording]:
    """The recordings less any copies, which are named, and with the rest chosen for good."""
    found = find_label_copies(recordings)
    for remark in found.remarks():
        log.warning("%s", remark)
    kept = [_without(recording, found.copies) for recording in recordings]
    return [recording.replace(chosen=recording.channels) for recording in kept]


def find_label_copies(recordings: Sequence[Recording]) -> LabelCopies:
    labelled = [r for r in recordings if pd.notna(r.runs.values).any()]
    classes = find_classes(labelled)
    if len(classes) < 2 or all(r.chosen.issuperset(r.channels) for r in labelled):
        return LabelCopies([], [])
    chosen = {channel_key(name) for recording in labelled for name in recording.chosen}
    matches = {}
    for name, (values, labels, runs) in _steady_columns(labelled, classes).items():
        match = _match(name, values, labels, runs, len(classes))
        if match and channel_key(name) not in chosen:
            matches[name] = match
    copies = [name for name, match in matches.items() if match.is_sure and match.tells_all]
    # A column for each class gives them all away together.
    partial = {name: x.usual for name, x in matches.items() if x.is_sure and not x.tells_all}
    if len(set(zip(*partial.values(), strict=True))) == len(classes):
        copies += partial
    return LabelCopies(copies, [name for name in matches if name not in copies])


def _steady_columns(recordings: Sequence[Recording], classes: np.ndarray) -> dict[str, np.ndarray]:
    """For each column that seldom changes: its values, and each one's class and run of labels."""
    parts = defaultdict(list)
    lively = set()
    state_codes: dict[str, int] = {}
    n_runs = 0
    for recording in excerpts(recordings, 0).values():
        labels = class_numbers(recording, classes)
        lengths = find_runs(labels).lengths
        runs = np.repeat(n_runs + np.arange(len(lengths)), lengths)
        n_runs += len(lengths)
        is_within = (np.diff(runs) == 0) & (labels[1:] >= 0)
        for name, values in _columns(recording, state_codes).items():
            n_changes = np.count_nonzero(is_within & (abs(np.diff(values)) > 0))
            if n_changes > MOST_CHANGES * is_within.sum():
                lively.add(name)
            elif name not in lively:
                parts[name].append(np.stack([values, labels, runs])[:, ~np.isnan(values)])
    return {name: np.hstack(own) for name, own in parts.items() if name not in lively}


def _columns(recording: Recording, state_codes: dict[str, int]) -> dict[str, np.ndarray]:
    """The channels, with the states of a column of text as one column of `state_codes`."""
    columns: dict[str, np.ndarray] = {}
    for name, values in zip(recording.channels, recording.values.T, strict=True):
        if state := recording.states.get(name):
            code = state_codes.setdefault(name, len(state_codes))
            columns[state.column] = columns.get(state.column, 0) + code * values
        else:
            columns[name] = _as_steps(values)
    return columns


def _as_steps(values: np.ndarray) -> np.ndarray:
    """A slow channel's own samples, each held, in place of the lines that resampling drew.

    >>> _as_steps(np.array([0.0, 0, 1, 2, 3, 3]))
    array([0., 0., 0., 0., 3., 3.])
    """
    slopes = np.diff(values)
    is_drawn = np.zeros(len(values), dtype=bool)
    is_drawn[1:-1] = abs(np.diff(slopes)) < STRAIGHT * abs(slopes[1:])
    return values[np.maximum.accumulate(np.where(is_drawn, 0, np.arange(len(values))))]


def _match(
    name: str, values: np.ndarray, labels: np.ndarray, runs: np.ndarray, n_classes: int
) -> Match | None:
    is_labelled = labels >= 0
    # (classes, values): the share of each class's frames that have each value.
    frames = pd.DataFrame({"label": labels[is_labelled], "value": values[is_labelled]})
    commonest = frames.value_counts().groupby("label").head(VALUES_A_CLASS)
    shares = commonest.unstack(fill_value=0).div(frames["label"].value_counts(), axis=0)
    if min(shares.shape) < 2:
        return None
    is_named = bool(LABEL_NAME.fullmatch(plain_name(name)))
    enough = AGREEMENT_IF_NAMED if is_named else AGREEMENT
    usual = shares.idxmax(axis=1)
    is_function = shares.max(axis=1).mean() >= enough and usual.nunique() > 1

    changes = np.flatnonzero(np.diff(values))
    edges = np.flatnonzero(np.diff(runs))
    n_runs = len(np.unique(runs[is_labelled]))
    is_calm = np.count_nonzero(is_labelled[changes]) <= 2 * n_runs
    # A value that is new in each run, such as a trial's number, stands for no class.
    is_finer = is_calm and shares.shape[1] <= n_runs / 2
    is_finer = is_finer and shares.max(axis=0).sum() / len(shares) >= enough
    if not is_function and not is_finer:
        return None

    bits = (n_runs - len(shares)) * np.log2(len(shares))
    is_in_step = np.isin(changes, [edges - 1, edges, edges + 1]).all()
    is_sure = is_named or bits >= EVIDENCE_BITS or is_labelled.mean() >= NEARLY_ALL or is_in_step
    # With one run of each class, any slow channel matches; and with a few frames, any at all.
    n_ample_classes = np.count_nonzero(frames["label"].value_counts() >= FEWEST_FRAMES)
    if not is_sure and (n_runs == len(shares) or n_ample_classes < 2):
        return None
    tells_all = is_finer or is_named or usual.nunique() == n_classes
    by_class = tuple(usual.reindex(range(n_classes), fill_value=np.inf))
    return Match(by_class, bool(is_sure), bool(tells_all))


def _without(recording: Recording, columns: Sequence[str]) -> Recording:
    kept = []
    for name in recording.channels:
        state = recording.states.get(name)
        if (state.column if state else name) not in columns:
            kept.append(name)
    if not kept:
        raise DoaeError(
            f'{recording.name or "Recording"}: its only signal, "{columns[0]}", copies the labels. '
            "Add a sensor, or if this is one, name it in --channels."
        )
    return recording if len(kept) == len(recording.channels) else select_channels(recording, kept)
