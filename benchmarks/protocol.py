"""The data sets, splits and label draws that every accuracy benchmark shares.

This file and `measures.py` take only public names from doae, so that they can judge any release.
"""

import argparse
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import doae


class Problem(NamedTuple):
    """The window and step, in frames, are for the peers and label draws; doae sees neither."""

    window: int
    step: int
    credit: str
    test_subjects: tuple[int, ...] = ()
    """If empty, every third of the sorted subjects, from the second."""


PROBLEMS = {
    "hapt": Problem(
        128, 32, "Reyes-Ortiz, Anguita, Oneto, Parra (UCI)", (2, 4, 9, 10, 12, 13, 18, 20, 24)
    ),
    "daily_sports": Problem(64, 16, "Barshan, Altun (UCI)", (2, 5, 8)),
    "emg_gestures": Problem(
        64, 16, "Lobov, Krilova, Kastalskiy, Kazantsev, Makarov (UCI)", tuple(range(3, 37, 3))
    ),
    "daphnet": Problem(128, 32, "Bächlin, Plotnik, Roggen et al. (UCI)"),
    "ludb_ecg": Problem(64, 4, "Kalyakulina et al., LUDB (PhysioNet)"),
    "lund_gaze": Problem(64, 4, "Andersson, Larsson, Holmqvist, Stridh, Nyström"),
    "sleep_edf_bands": Problem(
        12, 1, "Kemp et al., Sleep-EDF (PhysioNet); measures from matteo-omizzolo/sleep-EDF"
    ),
    "force_lithology": Problem(16, 2, "Bormann, Aursand, Dilib, FORCE 2020"),
    "wrist_stress": Problem(240, 60, "Birjandtalab et al., Non-EEG (PhysioNet)"),
    "oil_wells_3w": Problem(64, 16, "Vargas et al., Petrobras 3W"),
    "utkinect": Problem(16, 2, "Xia, Chen, Aggarwal"),
}
# The sets in which everyone follows one script, each with the label of its rests.
RESTS = {"emg_gestures": None, "wrist_stress": "relax"}
VALIDATION_FOLDS = 3
DRAWS = 5
RUNS_A_CLASS = 3


def argument_parser(description):
    """The options that choose the data."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of .npz files")
    parser.add_argument("--sets", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    add_fold_option(parser)
    return parser


def add_fold_option(parser):
    parser.add_argument(
        "--fold",
        type=int,
        choices=range(VALIDATION_FOLDS),
        help="score this third of the training subjects, and spare the test subjects",
    )


def print_credits(names):
    print("\nData:", "; ".join(f"{name}: {PROBLEMS[name].credit}" for name in names))


def runs(values):
    """(start, stop, value) of each unbroken run of one value."""
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    edges = [0, *changes.tolist(), len(values)]
    return [(start, stop, values[start]) for start, stop in pairwise(edges)]


def load(folder, name):
    data = dict(np.load(folder / f"{name}.npz"))
    return [
        doae.Recording(
            data["x"][start:stop].astype(np.float32),
            channels=data["channels"],
            rate=float(data["rate"]),
            labels=pd.Categorical.from_codes(data["y"][start:stop], data["classes"]),
            subject=int(data["subject"][start]),
            name=str(number),
        )
        for start, stop, number in runs(data["recording"])
    ]


def subjects(recordings):
    return sorted({int(r.subject) for r in recordings})


def hold_out(recordings, held_subjects):
    kept = [r for r in recordings if int(r.subject) not in held_subjects]
    held = [r for r in recordings if int(r.subject) in held_subjects]
    return kept, held


def split(folder, name, fold=None):
    """Training and test recordings; with `fold`, a validation split of the training subjects."""
    recordings = load(folder, name)
    test_subjects = PROBLEMS[name].test_subjects or subjects(recordings)[1::3]
    train, test = hold_out(recordings, test_subjects)
    if fold is None:
        return train, test
    return hold_out(train, subjects(train)[fold::VALIDATION_FOLDS])


def find_classes(recordings):
    return sorted({label for r in recordings for _, _, label in runs(r.labels)} - {None})


def keep_labels(recordings, stretches):
    """The recordings, labelled only on (recording index, start, stop) stretches."""
    labels = [np.full(len(r), None, dtype=object) for r in recordings]
    for index, start, stop in stretches:
        labels[index][start:stop] = recordings[index].labels[start:stop]
    return [r.replace(labels=kept) for r, kept in zip(recordings, labels, strict=True)]


def few_labels(recordings, window, draw):
    """Three runs of each class, with at most two windows of each labelled."""
    rng = np.random.default_rng(draw)
    table = pd.DataFrame(
        [(index, *run) for index, r in enumerate(recordings) for run in runs(r.labels)],
        columns=["recording", "start", "stop", "label"],
    )
    stretches = []
    for _, candidates in table.groupby("label"):
        lengths = candidates.stop - candidates.start
        candidates = candidates[lengths >= min(window / 2, lengths.median())]
        count = min(RUNS_A_CLASS, len(candidates))
        for run in candidates.iloc[rng.choice(len(candidates), count, replace=False)].itertuples():
            length = min(run.stop - run.start, 2 * window)
            start = rng.integers(run.start, run.stop - length + 1)
            stretches.append((run.recording, start, start + length))
    return keep_labels(recordings, stretches)


def with_labels(train, name, labels, draw):
    """The training recordings with "all" of their labels, or with one draw of "few"."""
    if labels == "all":
        return train
    return few_labels(train, PROBLEMS[name].window, draw)


def reordered(recordings, rest):
    """Each recording, cut in the middle of every run of the label `rest`, and shuffled."""
    rng = np.random.default_rng(0)
    shuffled = []
    for r in recordings:
        cuts = [(start + stop) // 2 for start, stop, label in runs(r.labels) if label == rest]
        parts = np.split(np.arange(len(r)), cuts)
        frames = np.concatenate([parts[index] for index in rng.permutation(len(parts))])
        shuffled.append(r.replace(values=r.values[frames], labels=r.labels[frames]))
    return shuffled
