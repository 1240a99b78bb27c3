"""The bundled motion capture, and the main job on it."""

import tarfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.files import replacing
from doae.io.folder import read
from doae.io.formats.amc import USUAL_RATE
from doae.methods.fit import fit_model, make_rng
from doae.model.model import Model
from doae.recordings.labels import class_numbers, find_classes
from doae.recordings.recording import Recording
from doae.workflows.evaluate import Evaluation, guess_frames, summarise

CREDIT = (
    "Data: CMU Graphics Lab Motion Capture Database, mocap.cs.cmu.edu, funded by NSF EIA-0196217."
)
TEST_SHARE = 0.3


class Demo(NamedTuple):
    model: Model
    train: list[Recording]
    test: list[Recording]
    evaluation: Evaluation


def unpack_trials(folder: Path) -> None:
    """Write subject 16's AMC trials, their skeleton and labels.csv into `folder`."""
    with files("doae").joinpath("datasets/cmu.tar.xz").open("rb") as packed:
        archive = tarfile.open(fileobj=packed)  # noqa: SIM115
        contents = {m.name: file.read() for m in archive if (file := archive.extractfile(m))}
    for name, content in contents.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise DoaeError(f"{folder / name} is not the demo's own. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)


def read_trials() -> list[Recording]:
    with TemporaryDirectory() as folder:
        unpack_trials(Path(folder))
        return read(folder, rate=USUAL_RATE)


def split_trials(trials: Sequence[Recording], seed: int) -> tuple[list[Recording], list[Recording]]:
    """70% of each style's trials to train on, and the others to test."""
    rng, classes = make_rng(seed), find_classes(trials)
    styles = np.array([class_numbers(trial, classes)[0] for trial in trials])
    held_out = set()
    for style in range(len(classes)):
        members = rng.permutation(np.flatnonzero(styles == style))
        held_out.update(members[: round(TEST_SHARE * len(members))])
    train = [trial for number, trial in enumerate(trials) if number not in held_out]
    return train, [trials[number] for number in sorted(held_out)]


def run_demo(
    trials: Sequence[Recording], settings: Mapping[str, Any], across: bool = False
) -> Demo:
    train, test = split_trials(trials, settings["random_state"])
    model = fit_model(train, "FrameClassifier", settings, across)
    guesses = guess_frames(model, test)
    result = summarise("recording", model.classes, [(test, [x.numbers for x in guesses])])
    return Demo(model, train, test, replace(result, guesses=dict(enumerate(guesses))))
