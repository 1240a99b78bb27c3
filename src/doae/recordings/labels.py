"""Labels as classes and their numbers."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.recordings.marks import DRAWN, NONE, PERSON_MADE, SKIP, unless_blank
from doae.recordings.names import CACHED_NAMES
from doae.recordings.recording import Recording
from doae.recordings.runs import Runs, aligned

UNLABELLED = -1
UNKNOWN = "unknown"
UNSURE = "(unsure)"
# How R, pandas, SQL, spreadsheets and people write "no label". "None" is often a class.
NO_LABEL = {"na", "n/a", "<na>", "#n/a", "nan", "null", "?", "-"}
# More than this points to a column of measurements.
MAX_CLASSES = 1000


def unknown_label(classes: Iterable[Any]) -> str:
    """What a frame of low confidence is called, apart from any class of the user's."""
    return UNSURE if UNKNOWN in (str(label).casefold() for label in classes) else UNKNOWN


@lru_cache(CACHED_NAMES)
def subject_key(subject: str) -> str:
    """A subject's name without case, and without the zeros that a spreadsheet drops from a number.

    >>> subject_key("01"), subject_key("P007"), subject_key("100"), subject_key("1.05")
    ('1', 'p7', '100', '1.05')
    """
    return re.sub(r"(?<![\d.])0+(?=\d)", "", subject.casefold())


def find_classes(recordings: Sequence[Recording]) -> np.ndarray:
    """The sorted labels in use: an array of numbers, or of text objects."""
    found = {
        label.item() if isinstance(label, np.generic) else label
        for recording in recordings
        for label in set(recording.runs.values)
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


def class_runs(recording: Recording, classes: np.ndarray) -> Runs:
    """The runs of its labels, as positions in `classes` or UNLABELLED."""
    runs = recording.runs
    positions = {label: at for at, label in enumerate(classes.tolist())}
    numbers = [positions.get(label, UNLABELLED) for label in runs.values]
    return runs._replace(values=np.array(numbers, dtype=np.int16))


def class_numbers(recording: Recording, classes: np.ndarray) -> np.ndarray:
    """Each frame's position in `classes`, or UNLABELLED."""
    return class_runs(recording, classes).expanded()


def label_counts(recording: Recording) -> Counter[Any]:
    """Frames by label."""
    counts = Counter()
    runs = recording.runs
    for label, length in zip(runs.values, runs.lengths.tolist(), strict=True):
        counts[label] += length
    del counts[None]
    return counts


def relabelled(recording: Recording, change: Callable[[Any], Any]) -> Recording:
    """With each label changed, and None too."""
    runs = recording.runs
    changed = np.array([change(label) for label in runs.values], dtype=object)
    return recording.replace(labels=runs._replace(values=changed))


def unlabelled_between(recording: Recording, start: int, stop: int) -> Recording:
    """Without the labels of frames `start` to `stop`."""
    return recording.replace(labels=recording.runs.overlaid(start, stop, None))


def labels_and_answers(recording: Recording) -> Runs:
    """Each frame's class, or else its answer, or else None."""
    if not unless_blank(recording.answers):
        return recording.runs
    labels, answers = aligned(recording.runs, recording.answers)
    return labels._replace(values=np.where(pd.isna(labels.values), answers.values, labels.values))


def scorable(recording: Recording, origins: Collection[str] = PERSON_MADE) -> Recording:
    """With only the labels of these origins: by default, all that no model made.

    A label of no stated origin is "drawn". The others become "(skip)", which no background fills.
    """
    said, stated = aligned(labels_and_answers(recording), recording.origins)
    is_wanted = np.array([(origin or DRAWN) in origins for origin in stated.values])
    is_dropped = pd.notna(said.values) & ~is_wanted
    if not is_dropped.any():
        return recording
    said.values[is_dropped] = SKIP
    return recording.replace(labels=said)


def with_background(recordings: Sequence[Recording], name: Any) -> list[Recording]:
    """Give `name` to "(none)", and to the unanswered frames of recordings that have labels."""
    if name is None:
        return list(recordings)
    filled = []
    for recording in recordings:
        said = labels_and_answers(recording)
        background = (NONE, None) if label_counts(recording) else (NONE,)
        is_background = np.array([label in background for label in said.values])
        if is_background.any():
            values = said.values.copy()
            values[is_background] = name
            recording = recording.replace(labels=said._replace(values=values))
        filled.append(recording)
    return filled
