"""Telling labels of whole events, with a background between them, from samples of each class."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from doae.recordings.labels import find_classes
from doae.recordings.marks import DRAWN
from doae.recordings.recording import Recording

# Labels look like events if a recording has this many stretches, over less than this share of it.
FEWEST_EVENTS = 2
EVENT_SHARE = 0.3
# Events vary in length. Stretches were cut to size if this share of them
USUAL_SHARE = 0.75
# is within this ratio of their median.
USUAL_RATIO = 1.25


def looks_like_events(recordings: Sequence[Recording]) -> bool:
    """Whether annotated recordings are mostly unlabelled, between several short, whole bouts."""
    # Any other origin says that doae picked the stretch, or that a model labelled it.
    if any(set(recording.origins.values) - {None, DRAWN} for recording in recordings):
        return False
    labelled = []
    frames_by_recording = []
    for recording in recordings:
        lengths = _labelled_lengths(recording)
        if len(lengths):
            labelled.append(recording)
            frames_by_recording.append(lengths)
    if not labelled:
        return False
    frames = np.concatenate(frames_by_recording)
    seconds = np.concatenate(
        [own * x.period for own, x in zip(frames_by_recording, labelled, strict=True)]
    )
    is_sparse = frames.sum() < EVENT_SHARE * sum(map(len, labelled))
    if len(frames) < FEWEST_EVENTS * len(labelled) or not is_sparse:
        return False
    # Samples are of several classes, and are no instants.
    if len(find_classes(recordings)) == 1 or np.median(frames) == 1:
        return True
    return not _are_cut_to_size(seconds)


def _labelled_lengths(recording: Recording) -> np.ndarray:
    """The frames in each unbroken stretch of labels, of whatever classes."""
    runs = recording.runs
    is_labelled = runs._replace(values=pd.notna(runs.values)).merged()
    return is_labelled.lengths[is_labelled.values]


def _are_cut_to_size(lengths: np.ndarray) -> bool:
    is_usual = abs(np.log(lengths / np.median(lengths))) <= np.log(USUAL_RATIO)
    return bool(is_usual.mean() >= USUAL_SHARE)
