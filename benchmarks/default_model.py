"""Measures of doae's default model alone, each on one split of one problem."""

import numpy as np
from disturbances import only_events, with_noise, without_class
from protocol import f1_and_accuracy, keep_labels, labelled_rows, unlabelled
from sklearn.metrics import roc_auc_score

import doae
from doae.recordings.channels import select_channels
from doae.recordings.labels import find_classes, with_background
from doae.recordings.runs import find_runs
from doae.workflows.metrics import score_folds

CALIBRATION_BINS = 15


def fit(train, seed=0, only_labelled=False, **settings):
    if only_labelled:
        marks = [find_runs(np.not_equal(r.labels, None)) for r in train]
        train = [
            r.cut(a, b)
            for r, runs in zip(train, marks, strict=True)
            for a, b, on in zip(*runs, strict=True)
            if on
        ]
    return doae.FrameClassifier(random_state=seed, **settings).fit(train)


def scores(model, test):
    """Macro-F1 and accuracy, also where training missed some classes."""
    classes = find_classes(test)
    spread = (model.classes_[:, None] == classes).astype(np.float32)
    return f1_and_accuracy(test, classes, [rows @ spread for rows in model.predict_proba(test)])


def calibration_error(model, test):
    truth, rows = labelled_rows(test, model.classes_, model.predict_proba(test))
    confidence, right = rows.max(axis=1), rows.argmax(axis=1) == truth
    bins = (confidence * CALIBRATION_BINS).astype(int)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(truth)


def withheld_activity(train, test):
    """Means over classes: AUC of confidence, and % called unknown of withheld and known frames."""
    classes, results = find_classes(train), []
    for number, label in enumerate(classes):
        model = fit(without_class(train, label))
        truth, rows = labelled_rows(test, classes, model.predict_proba(test))
        known, confidence = truth != number, rows.max(axis=1)
        unknown = 100 * (confidence < model.min_confidence_)
        results.append(
            [roc_auc_score(known, confidence), unknown[~known].mean(), unknown[known].mean()]
        )
    return np.mean(results, axis=0)


def rare_events(train, test):
    """Events found, missed and invented, when everything else is background."""
    model, test = (
        fit(only_events(train), background="none"),
        with_background(only_events(test), "none"),
    )
    guesses = [rows.argmax(axis=1) for rows in model.predict_proba(test)]
    return score_folds("subject", model.classes_, [(test, guesses)], "none").events.sum().to_dict()


def noise_ranking(train):
    """With no labels, the AUC of focus for real channels over white and spiky ones; verdicts."""
    noisy = with_noise(train, seed=0)
    signals = doae.SignalEncoder(random_state=0).fit(noisy).signals_
    drift, real = signals.index.str.startswith("drift"), signals.index.isin(train[0].channels)
    return {
        "AUC of focus": f"{roc_auc_score(real[~drift], signals.focus[~drift]):.3f}",
        "Noise named, %": 100 * (signals.verdict[~real & ~drift] == "noisy").mean(),
        "Drift named, %": 100 * (signals.verdict[drift] == "irrelevant").mean(),
        "Real called useful, %": 100 * (signals.verdict[real] == "useful").mean(),
    }


def quarter_of_channels(train, test):
    """Macro-F1 with all channels, and with the quarter that `--keep` names."""
    results = []
    for seed in range(3):
        model = fit(train, seed)
        names = model.ranking_[: len(model.signals_) // 4]
        smaller = fit([select_channels(r, names) for r in train], seed)
        results.append([scores(model, test)[0], scores(smaller, test)[0]])
    return np.mean(results, axis=0)


def suggested_and_random(train, test, window, seed):
    """Macro-F1 after labelling three stretches of two windows a class, chosen either way."""
    count, length, rate = 3 * len(find_classes(train)), 2 * window, train[0].rate
    blank = unlabelled(train)
    encoder = doae.SignalEncoder(random_state=seed).fit(blank)
    table = doae.suggest(encoder, blank, count=count, seconds=length / rate, random_state=seed)
    places = {recording.name: index for index, recording in enumerate(train)}
    suggested = [
        (places[x.file], round(x.start * rate), round(x.end * rate)) for x in table.itertuples()
    ]
    slots = [
        (i, at, at + length)
        for i, r in enumerate(train)
        for at in range(0, len(r) - length, length)
    ]
    drawn = np.random.default_rng(seed).permutation(slots)[:count]
    return [scores(fit(keep_labels(train, x), seed), test)[0] for x in (suggested, drawn)]
