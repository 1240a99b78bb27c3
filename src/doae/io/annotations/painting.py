"""Which entry labels each frame, where several claim it.

A file that is given later corrects those before it. Within one, an event inside a longer bout
wins its frames. Any other frames that two labels claim are left unlabelled. A skip only says
that nobody answered, so it takes no frame from a label. An erasure is no rival to a label:
where neither is inside the other, the later row corrects the earlier.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from doae.io.annotations.entry import Entry
from doae.recordings.marks import ERASE, SKIP, as_answer
from doae.recordings.runs import Runs, aligned

# In place of the number of the entry that labels some frames.
FREE = -1
# An event is inside a bout if this share of it is, since both were marked by eye.
INSIDE_SHARE = 0.9


class Painted(NamedTuple):
    labels: Runs
    """Answers such as "(skip)" are among them."""
    origins: Runs
    overlaps: list[tuple[Entry, Entry]]
    """Pairs that run side by side. If they are of two files, the second wins."""
    hidden: dict[str, str]
    """Labels that lose most of their frames to events, each with one such event."""


def paint(background: Runs, origins: Runs, entries: Sequence[Entry], frames: np.ndarray) -> Painted:
    """`origins` are the background's. `frames` is (entries, 2): where each starts and stops."""
    background, origins = aligned(background, origins)
    length = int(background.stops[-1])
    # Between these frames, nothing changes.
    edges = np.union1d(background.starts, frames[frames < length])
    sizes = np.diff(edges, append=length)
    owners = np.full(len(edges), FREE)
    is_contested = np.zeros(len(edges), dtype=bool)
    overlaps = []
    events = {}
    given = Counter()
    lost = Counter()
    lengths = frames[:, 1] - frames[:, 0]
    places = np.searchsorted(edges, frames)
    undone = _undone(entries, frames)
    # Bouts are painted before the events within them.
    claims = [at for at, entry in enumerate(entries) if entry.label != SKIP and at not in undone]
    for number in sorted(claims, key=lambda at: (entries[at].rank, -lengths[at])):
        entry = entries[number]
        own = slice(*places[number])
        before = owners[own].copy()
        owners[own] = number
        given[entry.label] += int(lengths[number])
        for rival_number in set(before.tolist()) - {FREE}:
            rival = entries[rival_number]
            shared = before == rival_number
            if rival.rank < entry.rank:
                is_contested[own][shared] = False
            elif rival.label.casefold() == entry.label.casefold():
                continue
            elif _is_inside(frames[number], frames[rival_number]):
                is_contested[own][shared] = False
                if not as_answer(rival.label) and entry.label != ERASE:
                    lost[rival.label] += sizes[own][shared].sum()
                    events[rival.label] = entry.label
            elif ERASE in (rival.label, entry.label):
                is_rival_later = rival.line > entry.line
                if rival.source != entry.source:
                    is_rival_later = rival_number > number
                owners[own][shared] = rival_number if is_rival_later else number
            else:
                earlier, later = sorted([number, rival_number])
                overlaps.append((entries[earlier], entries[later]))
                owners[own][shared] = later
                is_contested[own][shared] = rival.source.file == entry.source.file
    labels = background.at(edges)
    is_owned = owners != FREE
    labels[is_owned] = [entries[owner].label or None for owner in owners[is_owned]]
    labels[is_contested | (labels == ERASE)] = None
    own_origins = origins.at(edges)
    own_origins[is_owned] = [entries[owner].origin or None for owner in owners[is_owned]]
    is_unanswered = pd.isna(labels)
    own_origins[is_unanswered] = None
    for at, (start, stop) in enumerate(places):
        if entries[at].label == SKIP and at not in undone:
            labels[start:stop][is_unanswered[start:stop]] = SKIP
    hidden = {label: event for label, event in events.items() if lost[label] > given[label] / 2}
    return Painted(
        Runs.starting(edges, labels, length),
        Runs.starting(edges, own_origins, length),
        overlaps,
        hidden,
    )


def _undone(entries: Sequence[Entry], frames: np.ndarray) -> set[int]:
    """The positions of the entries whose very frames a later row of their file erases."""
    stretches = [
        (entry.source, *span) for entry, span in zip(entries, frames.tolist(), strict=True)
    ]
    last_erasures = {}
    for entry, stretch in zip(entries, stretches, strict=True):
        if entry.label == ERASE:
            last_erasures[stretch] = max(entry.line, last_erasures.get(stretch, 0))
    return {at for at, x in enumerate(stretches) if entries[at].line < last_erasures.get(x, 0)}


def _is_inside(event: np.ndarray, bout: np.ndarray) -> bool:
    length = event[1] - event[0]
    shared = min(event[1], bout[1]) - max(event[0], bout[0])
    return length < INSIDE_SHARE * (bout[1] - bout[0]) and shared >= INSIDE_SHARE * length
