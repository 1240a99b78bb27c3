"""Scores of predicted against true labels. Only labelled frames count.

`truth` and `guess` are class numbers, one a frame, with the recordings end to end.
"""

import numpy as np
import pandas as pd
from protocol import runs
from sklearn.metrics import f1_score

UNLABELLED = -1
CALIBRATION_BINS = 15


def class_numbers(labels, classes):
    """The position in `classes` of each label, from an array of labels for each recording."""
    return pd.Index(classes).get_indexer(np.concatenate(labels))


def true_numbers(recordings, classes):
    return class_numbers([r.labels for r in recordings], classes)


def by_recording(rows, lengths):
    return np.split(rows, np.cumsum(lengths)[:-1])


def frame_scores(truth, guess):
    """In percent. Macro-F1 is the mean over the classes that occur in `truth`."""
    labelled = truth != UNLABELLED
    truth, guess = truth[labelled], guess[labelled]
    return {
        "macro_f1": 100 * f1_score(truth, guess, labels=np.unique(truth), average="macro"),
        "accuracy": 100 * np.mean(truth == guess),
    }


def calibration_error(truth, guess, confidence):
    """The expected gap between confidence and accuracy, over bins of equal width."""
    labelled = truth != UNLABELLED
    excess = confidence[labelled] - (truth == guess)[labelled]
    bins = np.minimum(confidence[labelled] * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return np.abs(np.bincount(bins, excess)).sum() / len(excess)


def bouts(numbers, other, lengths):
    """A row for each run of `numbers`: its class, and the share on which `other` agrees.

    A run ends with its recording, and wherever either sequence is unlabelled.
    """
    numbers = np.where(other == UNLABELLED, UNLABELLED, numbers)
    pairs = zip(by_recording(numbers, lengths), by_recording(other, lengths), strict=True)
    rows = [
        (number, np.mean(theirs[start:stop] == number))
        for ours, theirs in pairs
        for start, stop, number in runs(ours)
        if number != UNLABELLED
    ]
    return pd.DataFrame(rows, columns=["number", "agreement"])


def bout_counts(table, names):
    return dict(zip(names, np.bincount(table.number, minlength=len(names)).tolist(), strict=True))


def event_f1(true_bouts, predicted_bouts):
    """The mean over the true classes, in percent.

    A true bout is found if at least half of it is right, and otherwise missed. A predicted bout
    is invented if none of it is right.
    """
    scores = []
    for number, events in true_bouts.groupby("number"):
        found = np.sum(events.agreement >= 0.5)
        missed = len(events) - found
        invented = np.sum((predicted_bouts.number == number) & (predicted_bouts.agreement == 0))
        scores.append(2 * found / (2 * found + missed + invented))
    return 100 * np.mean(scores)
