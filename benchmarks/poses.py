"""Prepared poses against raw coordinates, and against a forest on hand-picked features."""

import argparse
import logging
import time
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from default_model import fit, macro_f1
from protocol import add_fold_option, print_credits, split, with_labels
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from timing import print_table

import doae
from doae.recordings.intake import Intake
from doae.recordings.labels import with_background
from doae.workflows.partitions import partitions

MODELS = {"raw": {"points": "none"}, "prepared": {}}
BACKGROUND = "other"
N_FOLDS = 5
# The forest also sees each feature's mean and deviation over this many frames.
FOREST_WINDOWS = (15, 61)
TIMED_FRAMES = 50_000


def filmed(recording, level_axes, n_axes):
    """The scene turned by 2 radians about the vertical, halved and moved."""
    turn = np.eye(n_axes)
    turn[np.ix_(level_axes, level_axes)] = [[np.cos(2), np.sin(2)], [-np.sin(2), np.cos(2)]]
    points = recording.values.reshape(len(recording), -1, n_axes) @ turn / 2 + 100
    return recording.replace(values=points.reshape(len(recording), -1))


def unchanged(model, recordings, others):
    before, after = (np.concatenate(model.predict(x)) for x in (recordings, others))
    return 100 * np.mean(before == after)


def microseconds_a_frame(model, recordings):
    """The least processor time of three turns at labelling one long recording."""
    values = np.concatenate([recording.values for recording in recordings])
    long = np.resize(values, (TIMED_FRAMES, values.shape[1]))
    seconds = []
    for _ in range(3):
        start = time.process_time()
        model.predict(long)
        seconds.append(time.process_time() - start)
    return 1e6 * min(seconds) / TIMED_FRAMES


def utkinect_rows(folder, fold, seeds, settings):
    train, test = split(folder, "utkinect", fold)
    others = [filmed(recording, [0, 2], 3) for recording in test]
    for name, options in MODELS.items():
        row = {"points": name}
        for labels in ("few", "all"):
            models = [
                fit(with_labels(train, "utkinect", labels, seed), seed, **options, **settings)
                for seed in seeds
            ]
            row[f"macro-F1, {labels} labels"] = np.mean([macro_f1(x, test) for x in models])
        row["unchanged by another camera, %"] = unchanged(models[0], test, others)
        row["µs a frame"] = microseconds_a_frame(models[0], test)
        yield row


def hand_picked(recording):
    """Each point's speed and each pair's distance, with their rolling means and deviations."""
    points = (
        pd.DataFrame(recording.values).ffill().bfill().to_numpy().reshape(len(recording), -1, 2)
    )
    speeds = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=2)
    first, second = np.array(list(combinations(range(points.shape[1]), 2))).T
    distances = np.linalg.norm(points[:, first] - points[:, second], axis=2)
    table = pd.DataFrame(np.hstack([speeds, distances]))
    windows = [table.rolling(size, min_periods=1, center=True) for size in FOREST_WINDOWS]
    return np.hstack([table, *(x.mean() for x in windows), *(x.std() for x in windows)])


def forest_f1(recording, behaviour, seed):
    """On the blocks of time that `doae.evaluate` holds out."""
    [recording] = with_background([recording], BACKGROUND)
    pieces = Intake.of([recording]).pieces([recording], np.array([behaviour, BACKGROUND], object))
    features, truth = hand_picked(recording), recording.labels == behaviour
    guess = np.zeros_like(truth)
    for fold in partitions(doae.FrameClassifier(), [recording], N_FOLDS).folds:
        train, test = fold.masks(pieces)
        forest = RandomForestClassifier(50, class_weight="balanced", random_state=seed)
        # Neighbouring frames are nearly the same, so every third is enough.
        guess[test] = forest.fit(features[train][::3], truth[train][::3]).predict(features[test])
    return f1_score(truth, guess)


def mice_rows(folder, behaviour, seeds, settings):
    [mice] = doae.read(folder, labels=folder)

    def row(name, scores, same="-", microseconds="-"):
        return {
            "model": name,
            f"F1 of {behaviour}": 100 * np.mean(scores),
            "by seed": ", ".join(f"{100 * score:.0f}" for score in scores),
            "unchanged by another camera, %": same,
            "µs a frame": microseconds,
        }

    yield row("forest", [forest_f1(mice, behaviour, seed) for seed in seeds])
    for name, options in MODELS.items():
        models = [
            doae.FrameClassifier(background=BACKGROUND, random_state=seed, **options, **settings)
            for seed in seeds
        ]
        scores = [doae.evaluate(x, [mice], folds=N_FOLDS).f1[behaviour] for x in models]
        model = models[0].fit([mice])
        same = unchanged(model, [mice], [filmed(mice, [0, 1], 2)])
        yield row(name, scores, same, microseconds_a_frame(model, [mice]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds utkinect.npz")
    parser.add_argument("--mice", type=Path, help="a folder with 2-D tracks and a BORIS table")
    parser.add_argument("--behaviour", default="interact")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="fit no network")
    add_fold_option(parser)
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # Raw coordinates warn of the other camera.
    seeds, settings = range(options.seeds), {"quick": options.quick}
    if options.data:
        print_table("utkinect", list(utkinect_rows(options.data, options.fold, seeds, settings)))
        print_credits(["utkinect"])
    if options.mice:
        print_table("Two mice", list(mice_rows(options.mice, options.behaviour, seeds, settings)))
