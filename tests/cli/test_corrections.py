"""Predictions that a person may have corrected, and labels that doae did not find."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import doae
from doae.recordings.clock import Clock


@pytest.fixture(scope="module")
def quick(train):
    return doae.FrameClassifier(quick=True, random_state=0).fit(train[:2])


@pytest.fixture
def bare(run, quick, unseen):
    quick.save("m.doae")
    Path("bare").mkdir()
    table = pd.DataFrame(unseen.values, columns=unseen.channels).assign(time=unseen.times)
    for name in "ab":
        table.to_csv(f"bare/{name}.csv", index=False)
    return table


@pytest.mark.parametrize(
    ("options", "file"),
    [
        ("--format elan -o out", "out/b_predicted.eaf"),
        ("--format audacity -o out", "out/b_predicted.txt"),
        ("-o p.boris", "p.boris"),
    ],
)
def test_only_files_that_are_as_doae_wrote_them_are_replaced(run, bare, options, file):
    run(f"predict m.doae bare {options}")
    run(f"predict m.doae bare {options} --min-bout 1s")
    Path(file).write_text(Path(file).read_text().replace("walking", "running"))
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    error = run(f"predict m.doae bare {options} --min-bout 9s", status=2).err
    assert f"{Path(file)} is not as doae wrote it" in error
    assert before == {path: path.read_bytes() for path in before}


def test_latency_leaves_out_the_day_between_two_nights(quick, unseen):
    by_class = {x: np.flatnonzero(unseen.labels == x)[20:180] for x in ("walking", "running")}
    nights = [
        doae.Recording(
            unseen.values[frames], unseen.channels, 50, subject="ann", clock=Clock(zero, True)
        )
        for frames, zero in zip(by_class.values(), (1.7e9, 1.7e9 + 86400), strict=True)
    ]
    table = doae.summarise(quick, nights, "all", min_confidence=0).set_index("label")
    assert table.latency["running"] == pytest.approx(160 / 50)


@pytest.mark.parametrize("codes", [False, True])
def test_a_column_that_could_be_the_labels_is_named(run, bare, unseen, codes):
    stages = pd.factorize(unseen.labels)[0] if codes else unseen.labels
    bare.assign(stage=stages).to_csv("night.csv", index=False)
    hint = 'If the column "stage" holds the labels, give --label-column stage.'
    assert hint in run("inspect night.csv").out
    assert hint in run("fit night.csv -o e.doae --set quick=true --no-report").out
    error = run("evaluate night.csv", status=2).err
    assert hint in error
    assert "`doae label`" in error
    assert "--label-column" not in run("inspect bare").out
