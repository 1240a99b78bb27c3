"""The data sets, splits, label draws and scores that every accuracy benchmark shares."""

from typing import NamedTuple

import numpy as np
from sklearn.metrics import accuracy_score, f1_score

from doae.recordings.labels import class_numbers, find_classes
from doae.recordings.recording import Recording
from doae.recordings.runs import find_runs


class Problem(NamedTuple):
    test_subjects: tuple[int, ...]
    window: int  # For the peers and the label draws; doae never sees it.
    credit: str


PROBLEMS = {
    "hapt": Problem(
        (2, 4, 9, 10, 12, 13, 18, 20, 24), 128, "Reyes-Ortiz, Anguita, Oneto, Parra (UCI)"
    ),
    "daily_sports": Problem((2, 5, 8), 64, "Barshan, Altun (UCI)"),
    "emg_gestures": Problem(
        tuple(range(3, 37, 3)), 64, "Lobov, Krilova, Kastalskiy, Kazantsev, Makarov (UCI)"
    ),
}
VALIDATION_FOLDS = 3


def load(folder, name):
    data = dict(np.load(folder / f"{name}.npz"))
    names = np.array([*data["classes"].tolist(), None], dtype=object)
    return [
        Recording(
            data["x"][start:stop].astype(np.float32),
            channels=data["channels"],
            rate=float(data["rate"]),
            labels=names[data["y"][start:stop]],
            subject=int(data["subject"][start]),
            name=str(number),
        )
        for start, stop, number in zip(*find_runs(data["recording"]), strict=True)
    ]


def split(folder, name, fold=None):
    """Training and test recordings; with `fold`, a validation split of the training subjects."""

    def hold_out(recordings, subjects):
        kept = [r for r in recordings if int(r.subject) not in subjects]
        return kept, [r for r in recordings if int(r.subject) in subjects]

    train, test = hold_out(load(folder, name), PROBLEMS[name].test_subjects)
    if fold is None:
        return train, test
    return hold_out(train, sorted({int(r.subject) for r in train})[fold::VALIDATION_FOLDS])


def keep_labels(recordings, stretches):
    """The recordings, labelled only on (recording index, start, stop) stretches."""
    labels = [np.full(len(r), None, dtype=object) for r in recordings]
    for index, start, stop in stretches:
        labels[index][start:stop] = recordings[index].labels[start:stop]
    return [r.replace(labels=kept) for r, kept in zip(recordings, labels, strict=True)]


def few_labels(recordings, window, draw):
    """Three runs of each class, with at most two windows of each labelled."""
    rng = np.random.default_rng(draw)
    runs = [
        (index, start, stop, label)
        for index, recording in enumerate(recordings)
        for start, stop, label in zip(*find_runs(recording.labels), strict=True)
        if stop - start >= window // 2
    ]
    stretches = []
    for label in find_classes(recordings):
        candidates = [run for run in runs if run[3] == label]
        for choice in rng.choice(len(candidates), min(3, len(candidates)), replace=False):
            index, start, stop, _ = candidates[choice]
            start += rng.integers(max(stop - start - 2 * window, 0) + 1)
            stretches.append((index, start, min(stop, start + 2 * window)))
    return keep_labels(recordings, stretches)


def unlabelled(recordings):
    return [r.replace(labels=None) for r in recordings]


def labelled_rows(test, classes, scores):
    """Class numbers and rows of `scores`, for the labelled frames of `test`."""
    truth = np.concatenate([class_numbers(r, classes) for r in test])
    return truth[truth >= 0], np.concatenate(scores)[truth >= 0]


def f1_and_accuracy(test, classes, scores):
    """Macro-F1 and accuracy, in percent, of class scores for each frame of `test`."""
    truth, rows = labelled_rows(test, classes, scores)
    guess = rows.argmax(axis=1)
    return 100 * f1_score(truth, guess, average="macro"), 100 * accuracy_score(truth, guess)
