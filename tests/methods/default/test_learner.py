import subprocess
import sys
from pathlib import Path

import numpy as np
from synthetic import activity

import doae
from doae import Recording
from doae.recordings.pieces import Piece, sample_pieces
from doae.stages import batch as running


def test_a_few_labels_are_enough(train, unseen):
    first = train[0].replace(
        labels=np.where(np.arange(1200) % 200 // 60 == 1, train[0].labels, None)
    )
    model = doae.FrameClassifier(random_state=0).fit(
        [first, *(r.replace(labels=None) for r in train[1:])]
    )
    assert model.score(unseen) > 0.9


def test_rare_events_are_found_in_background():
    day = (["01A"] * 12 + ["running"] + ["walking"] * 7) * 2
    recordings = [activity(seed, day, run=60) for seed in range(3)]
    events = [r.replace(labels=np.where(r.labels == "running", "burst", None)) for r in recordings]
    result = doae.evaluate(doae.FrameClassifier(background="none", random_state=0), events)
    assert result.events.to_dict("index") == {"burst": {"found": 6, "missed": 0, "invented": 0}}


def test_chunk_size_changes_nothing(model, unseen, monkeypatch):
    values = np.tile(unseen.values, (3, 1))
    values[500:700, 1] = np.nan
    long = Recording(values, unseen.channels)
    whole = model.predict_proba(long)[0]
    monkeypatch.setattr(running, "CHUNK_FRAMES", 1)
    monkeypatch.setattr(running, "CHUNK_ROWS", 37)
    np.testing.assert_allclose(model.predict_proba(long)[0], whole, atol=1e-4)


def test_a_sample_of_large_data_keeps_rare_classes():
    labels = np.zeros(100_000, dtype=int)
    labels[[5, 70_000]] = 1, 2
    sample = sample_pieces([Piece(labels, labels, None, 0)], 1000, 100, np.random.default_rng(0))
    kept = np.concatenate([piece.labels for piece in sample])
    assert len(kept) == 1000
    assert set(kept) == {0, 1, 2}


def test_a_quick_fit_is_accurate_and_imports_no_jax():
    program = """
import sys, doae
from synthetic import activity
model = doae.FrameClassifier(quick=True).fit([activity(0), activity(1)])
assert model.score(activity(2)) > 0.9 and "jax" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], check=True)
