"""The UEA problems with one label a recording, in their official splits."""

import argparse
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
from aeon.datasets import load_from_ts_file
from timing import print_table

import doae

SEEDS = range(3)


def load_problems(folder):
    """For each problem, (X, y) of its training and its test cases."""
    with TemporaryDirectory() as scratch, tarfile.open(folder / "uea.tar.xz") as archive:
        archive.extractall(scratch, filter="data")
        return {
            path.name: [
                load_from_ts_file(str(path / f"{path.name}_{part}.ts"))
                for part in ("TRAIN", "TEST")
            ]
            for path in sorted(Path(scratch, "uea").iterdir())
        }


def zero_padded(cases, length):
    return np.array([np.pad(case, ((0, 0), (0, length - case.shape[1]))) for case in cases])


def accuracy_rows(folder):
    rows = []
    for name, ((x, y), (x_test, y_test)) in load_problems(folder).items():
        length = max(case.shape[1] for case in [*x, *x_test])
        ours = [
            doae.RecordingClassifier(random_state=seed).fit(x, y).score(x_test, y_test)
            for seed in SEEDS
        ]
        theirs = [
            MiniRocketClassifier(random_state=seed)
            .fit(zero_padded(x, length), y)
            .score(zero_padded(x_test, length), y_test)
            for seed in SEEDS
        ]
        rows.append(
            {"Problem": name, "doae": 100 * np.mean(ours), "MiniRocket": 100 * np.mean(theirs)}
        )
    means = {key: np.mean([row[key] for row in rows]) for key in ("doae", "MiniRocket")}
    return [*rows, {"Problem": "Mean", **means}]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds uea.tar.xz")
    print_table("UEA accuracy, %", accuracy_rows(parser.parse_args().data))
    print("\nData: UEA archive, Bagnall et al. 2018")
