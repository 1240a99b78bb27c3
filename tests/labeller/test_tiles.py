from dataclasses import replace
from threading import Event

import numpy as np
import pytest

import doae
from doae.labeller import tiles
from doae.labeller.tiles import TiledPredictions, visible
from doae.labeller.traces import Traces


@pytest.fixture(scope="module")
def classifier(train):
    return doae.FrameClassifier(quick=True, random_state=0).fit(train[:2])


def test_tiles_give_the_bouts_of_predict_and_only_for_the_view(classifier, unseen, monkeypatch):
    monkeypatch.setattr(tiles, "TILE_FRAMES", 250)
    predictions = TiledPredictions(lambda _: Traces(unseen))
    predictions.use(classifier.fitted())
    predictions.row(0, 0, 4, 100)
    predictions.job.wait()
    assert list(predictions._tiles) == [(0, 0)]
    predictions.row(0, 0, 24, 100)
    predictions.job.wait()
    row = predictions.row(0, 0, 24, 100)
    bouts = doae.label_segments(classifier, [unseen], min_confidence=0)
    assert [x["label"] for x in row.bouts] == bouts["label"].tolist()
    for column in ("start", "end", "confidence"):
        assert [x[column] for x in row.bouts] == pytest.approx(bouts[column].tolist(), abs=0.002)


def test_a_view_does_not_wait_for_a_new_model(classifier, unseen, monkeypatch):
    predictions = TiledPredictions(lambda _: Traces(unseen))
    predictions.row(0, 0, 24, 100)
    predictions.use(classifier.fitted())
    predictions.job.wait()
    before = predictions.row(0, 0, 24, 100)
    may_go_on, predict = Event(), tiles._predict
    monkeypatch.setattr(tiles, "_predict", lambda *x: may_go_on.wait() and predict(*x))
    predictions.use(replace(classifier.fitted()))
    meanwhile = predictions.row(0, 0, 24, 100)
    may_go_on.set()
    predictions.job.wait()
    assert meanwhile.is_pending and meanwhile.bouts == before.bouts
    assert not predictions.row(0, 0, 24, 100).is_pending


def test_runs_are_thinned_to_one_a_pixel_and_the_long_ones_stay():
    starts = np.append(np.arange(5000), 9000)
    shown = visible(starts, np.append(starts[1:], 10_000), 0, 10_000, width=100)
    assert len(shown) == 51 and shown[-2:].tolist() == [4999, 5000]
