"""Labels as class numbers and as runs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.recordings.recording import Recording

UNLABELLED = -1
UNKNOWN = "unknown"
MAX_CLASSES = 1000


class Runs(NamedTuple):
    """Unbroken stretches of one value."""

    starts: np.ndarray
    stops: np.ndarray
    values: np.ndarray


def find_runs(values: np.ndarray, boundaries: Sequence[int] = ()) -> Runs:
    """Split where the value changes, and at `boundaries`.

    >>> find_runs(np.array([7, 7, 2])).stops
    array([2, 3])
    """
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    starts = np.union1d(changes, [0, *boundaries])
    return Runs(starts, np.append(starts[1:], len(values)), values[starts])


def find_classes(recordings: Sequence[Recording]) -> np.ndarray:
    """The sorted labels in use: an array of numbers, or of text objects."""
    found = {
        label.item() if isinstance(label, np.generic) else label
        for recording in recordings
        if recording.labels is not None
        for label in pd.unique(recording.labels)
    } - {None}
    check_classes(len(found))
    if all(isinstance(label, str) for label in found):
        return np.array(sorted(found), dtype=object)
    if all(isinstance(label, int | float) for label in found):
        return np.array(sorted(found))
    raise DoaeError("The labels mix types. Use text for all of them, or numbers for all.")


def check_classes(count: int) -> None:
    if count > MAX_CLASSES:
        raise DoaeError(
            f"The labels hold {count} classes, past the limit of {MAX_CLASSES}. "
            "Check that the label column holds class names, not measurements."
        )


def class_numbers(recording: Recording, classes: np.ndarray) -> np.ndarray:
    """Each frame's position in `classes`, or UNLABELLED."""
    if recording.labels is None:
        return np.full(len(recording), UNLABELLED, dtype=np.int16)
    numbers = pd.Index(classes, dtype=object).get_indexer(pd.Index(recording.labels, dtype=object))
    return numbers.astype(np.int16)


def with_background(recordings: Sequence[Recording], name: Any) -> list[Recording]:
    """Give `name` to the unlabelled frames of every recording that has some labels."""
    if name is None:
        return list(recordings)
    result = []
    for recording in recordings:
        blank = pd.isna(np.atleast_1d(np.asarray(recording.labels)))
        if not blank.all():
            labels = np.where(blank, np.array(name, dtype=object), np.asarray(recording.labels))
            recording = recording.replace(labels=labels)
        result.append(recording)
    return result


def looks_like_events(recordings: Sequence[Recording]) -> bool:
    """Whether annotated recordings are mostly unlabelled, between several short stretches."""
    marks = [~pd.isna(r.labels) for r in recordings if r.labels is not None]
    marks = [mark for mark in marks if mark.any()]
    stretches = sum(find_runs(mark).values.sum() for mark in marks)
    return bool(marks) and stretches >= 2 * len(marks) and np.concatenate(marks).mean() < 0.3
