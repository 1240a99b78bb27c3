"""Fitting doae's default method, and measuring one fitted model, through its public interface."""

import time

import numpy as np
from measures import (
    UNLABELLED,
    bout_counts,
    bouts,
    calibration_error,
    class_numbers,
    event_f1,
    frame_scores,
    true_numbers,
)
from protocol import RESTS, find_classes, reordered

import doae


def fit(train, seed=0, **settings):
    return doae.FrameClassifier(random_state=seed, **settings).fit(train)


def all_classes(model, test):
    """The model's classes in its own order, then those that only `test` has."""
    return list(dict.fromkeys([*model.classes_, *find_classes(test)]))


def macro_f1(model, test):
    classes = all_classes(model, test)
    guess = class_numbers(model.predict(test), classes)
    return frame_scores(true_numbers(test, classes), guess)["macro_f1"]


def confidences(model, test):
    return np.concatenate(model.predict_proba(test)).max(axis=1)


def measure_bouts(truth, guess, unknown, classes, lengths):
    """Bouts within labelled time: true, predicted, and shown once unsure frames are unknown."""
    true_bouts = bouts(truth, guess, lengths)
    predicted_bouts = bouts(guess, truth, lengths)
    shown_bouts = bouts(np.where(unknown, len(classes), guess), truth, lengths)
    return {
        "event_f1": event_f1(true_bouts, predicted_bouts),
        "true_bouts": bout_counts(true_bouts, classes),
        "predicted_bouts": bout_counts(predicted_bouts, classes),
        "shown_bouts": bout_counts(shown_bouts, [*classes, "unknown"]),
    }


def measure_fit(task, train, test, settings):
    """Everything that the tables need to know of one fit. Its times include compiling."""
    start = time.perf_counter()
    model = fit(train, task.draw, **settings)
    fitted = time.perf_counter()
    labels = model.predict(test)
    labelled = time.perf_counter()

    classes = all_classes(model, test)
    truth = true_numbers(test, classes)
    guess = class_numbers(labels, classes)
    confidence = confidences(model, test)
    unknown = confidence < model.min_confidence_
    measured = {
        **frame_scores(truth, guess),
        "fit_seconds": fitted - start,
        "label_seconds": labelled - fitted,
        "delay_seconds": float(model.delay_),
        "calibration_error": calibration_error(truth, guess, confidence),
        "unknown_share": np.mean(unknown[truth != UNLABELLED]),
        **measure_bouts(truth, guess, unknown, classes, [len(r) for r in test]),
    }
    if task.set in RESTS:
        measured["reordered_macro_f1"] = macro_f1(model, reordered(test, RESTS[task.set]))
    return measured
