"""What to advise when nothing is labelled, and the columns that may be the labels."""

import re
import shlex
from collections.abc import Iterator, Sequence

import numpy as np

from doae.io.annotations.layout import ROLES
from doae.io.tables.columns import Role
from doae.recordings.names import plain_name
from doae.recordings.recording import Recording

# The search is only for a hint, so it looks at the start of a few recordings.
SEARCHED_RECORDINGS = 3
SEARCHED_FRAMES = 100_000
# A column of numbers may be classes if it has no more values than this,
MAX_CODES = 20
# and each lasts this many frames on average.
SHORTEST_MEAN_RUN = 5
LISTED_COLUMNS = 3
LABEL_NAME = re.compile(rf"\b({'|'.join(ROLES['label'])})\b")


def how_to_label(recordings: Sequence[Recording]) -> str:
    advice = label_column_hint(recordings)
    advice = advice or "Add a label column or a labels.csv, or in Python give labels or y."
    return f"{advice} `doae label` opens a page to make labels, and `doae states` needs none."


def label_column_hint(recordings: Sequence[Recording]) -> str:
    """Names the columns of text or of few values, the likeliest first. Empty if there is none."""
    found = dict.fromkeys(name for x in recordings[:SEARCHED_RECORDINGS] for name in _candidates(x))
    if not found:
        return ""
    first, *others = sorted(found, key=lambda name: not LABEL_NAME.search(plain_name(name)))
    hint = f'If the column "{first}" holds the labels, give --label-column {shlex.quote(first)}'
    if names := ", ".join(f'"{name}"' for name in others[: LISTED_COLUMNS - 1]):
        hint += f" (or else {names})"
    return f"{hint}."


def _candidates(recording: Recording) -> Iterator[str]:
    for note in recording.notes:
        name = note.rpartition('" is ')[0].removeprefix('"')
        if note in (Role.TEXT.note(name), Role.MARKER.note(name)):
            yield name
    yield from (state.column for state in recording.states.values())
    if not recording.source.file:  # An array has no column to name.
        return
    values = recording.cut(0, SEARCHED_FRAMES).values
    for name, column in zip(recording.channels, values.T, strict=True):
        if name not in recording.states and _looks_like_codes(column[~np.isnan(column)]):
            yield name


def _looks_like_codes(values: np.ndarray) -> bool:
    n_changes = np.count_nonzero(np.diff(values))
    if not 0 < n_changes < len(values) / SHORTEST_MEAN_RUN:
        return False
    return bool(np.all(values % 1 == 0)) and len(np.unique(values)) <= MAX_CODES
