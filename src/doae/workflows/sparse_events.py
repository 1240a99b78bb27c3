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
    marks = [r.runs._replace(values=pd.notna(r.runs.values)).merged() for r in recordings]
    labelled = [(r, mark) for r, mark in zip(recordings, marks, strict=True) if mark.values.any()]
    if not labelled:
        return False
    frames = np.concatenate([mark.lengths[mark.values] for _, mark in labelled])
    seconds = np.concatenate([mark.lengths[mark.values] * r.period for r, mark in labelled])
    is_sparse = frames.sum() < EVENT_SHARE * sum(len(recording) for recording, _ in labelled)
    if len(frames) < FEWEST_EVENTS * len(labelled) or not is_sparse:
        return False
    # Samples are of several classes, and are no instants.
    if len(find_classes(recordings)) == 1 or np.median(frames) == 1:
        return True
    return not _are_cut_to_size(seconds)


def _are_cut_to_size(lengths: np.ndarray) -> bool:
    is_usual = abs(np.log(lengths / np.median(lengths))) <= np.log(USUAL_RATIO)
    return bool(is_usual.mean() >= USUAL_SHARE)
