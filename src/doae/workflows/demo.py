"""The main job, on the bundled motion capture."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from doae.datasets.cmu import unpack_trials
from doae.errors import DoaeError
from doae.estimators.frames import FrameClassifier
from doae.io.folder import read
from doae.io.formats.amc import USUAL_RATE
from doae.recordings.labels import class_numbers, find_classes
from doae.recordings.recording import Recording
from doae.seeds import make_rng
from doae.workflows.evaluate import score_model
from doae.workflows.metrics import Evaluation
from doae.written import changed_files, record_written

# As in the paper.
TEST_SHARE = 0.3
TRIALS_FOLDER = "recordings"
OUTPUTS = (TRIALS_FOLDER, "model.doae", "predicted.csv", "model.html")
# It lists the checksums of the files that the demo wrote, which a later run may replace.
RECORD = ".doae-demo"


class Demo(NamedTuple):
    classifier: FrameClassifier
    train: list[Recording]
    test: list[Recording]
    evaluation: Evaluation


def check_folder(folder: Path) -> None:
    """Refuse a folder in which the demo would replace a file of the user's, or mix with theirs."""
    if folder.exists() and not folder.is_dir():
        raise DoaeError(f"{folder} is a file. Name a folder for the demo.")
    if changed := changed_files(_outputs(folder), folder / RECORD):
        raise DoaeError(f"{changed[0]} is not the demo's own. Choose another folder.")


def record_outputs(folder: Path) -> None:
    record_written(_outputs(folder), folder / RECORD)


def _outputs(folder: Path) -> list[Path]:
    paths = [folder / name for name in OUTPUTS] + sorted((folder / TRIALS_FOLDER).rglob("*"))
    return [path for path in paths if path.is_file() and not path.name.startswith(".")]


def read_trials() -> list[Recording]:
    with TemporaryDirectory() as folder:
        unpack_trials(Path(folder))
        return read(folder, rate=USUAL_RATE)


def split_trials(
    trials: Sequence[Recording], seed: int | None
) -> tuple[list[Recording], list[Recording]]:
    """70% of each style's trials to train on, and the others to test."""
    rng = make_rng(seed)
    classes = find_classes(trials)
    styles = np.array([class_numbers(trial, classes)[0] for trial in trials])
    held_out = set()
    for style in range(len(classes)):
        members = rng.permutation(np.flatnonzero(styles == style))
        held_out.update(members[: round(TEST_SHARE * len(members))])
    train = [trial for number, trial in enumerate(trials) if number not in held_out]
    return train, [trials[number] for number in sorted(held_out)]


def run_demo(estimator: FrameClassifier, trials: Sequence[Recording]) -> Demo:
    train, test = split_trials(trials, estimator.random_state)
    classifier = estimator.clone().fit(train)
    result = score_model(classifier.fitted(), test)
    return Demo(classifier, train, test, replace(result, split="recording"))
