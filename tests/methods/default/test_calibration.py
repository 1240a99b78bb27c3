import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from synthetic import activity

import doae
from doae import Recording
from doae.recordings.runs import find_runs


def test_an_activity_never_seen_gets_low_confidence(default_model):
    new = activity(9, ["walking", "shaking", "running", "01A"], run=400)
    confidence = default_model.predict_proba(new)[0].max(axis=1)
    assert roc_auc_score(new.labels != "shaking", confidence) > 0.9
    unknown = confidence < default_model.min_confidence_
    assert unknown[new.labels == "shaking"].mean() > 0.7
    assert unknown[new.labels != "shaking"].mean() < 0.05


def test_bouts_are_whole_and_their_edges_are_not_unknown(default_model):
    new = activity(9, ["walking", "01A", "running"] * 5)
    labels = doae.label_frames(default_model, new)["label"].to_numpy()
    assert find_runs(labels).values.tolist() == find_runs(new.labels).values.tolist()


@pytest.mark.parametrize("labelled_frames", [4000, 400])
def test_confidence_is_low_where_the_signals_say_little(labelled_frames):
    def recording(seed):
        """Runs are clearly unlike each other, but only loosely by their class."""
        rng = np.random.default_rng(seed)
        labels = np.tile([0, 1], 20)
        levels = 0.6 * labels + rng.standard_normal(40)
        values = levels.repeat(100) + 0.3 * rng.standard_normal(4000)
        return Recording(values, labels=labels.repeat(100), subject=seed)

    train = [recording(seed) for seed in range(6)]
    is_labelled = np.arange(4000) < labelled_frames
    train = [r.replace(labels=np.where(is_labelled, r.labels, None)) for r in train]
    model, test = doae.FrameClassifier(random_state=0).fit(train), recording(9)
    assert model.predict_proba(test)[0].max(axis=1).mean() < model.score(test) + 0.15
