import numpy as np
import pytest
from synthetic import activity

import doae
from doae.labeller.scores import NO_SCORE, Scores


def score_of(styles, origins=None):
    """One recording, with the middle of each run labelled."""
    recording = activity(0, styles)
    is_middle = abs(np.arange(len(recording)) % 200 - 100) < 50
    labels = np.where(is_middle, recording.labels, None)
    recording = recording.replace(labels=labels, origins=origins and np.repeat(origins, 200))
    scores = Scores()
    scores.update(doae.FrameClassifier(quick=True, random_state=0), {0: recording}, True, 1)
    return scores.report


@pytest.mark.parametrize("origins", [None, ["drawn"] * 2 + ["accepted"] * 2])
def test_one_label_of_each_class_is_not_scored_against_itself(origins):
    report = score_of(["walking", "running"] * (2 if origins else 1), origins)
    assert (report["accuracy"], report["basis"]) == (None, NO_SCORE)


def test_in_one_recording_whole_labels_are_held_out_and_accepted_ones_are_not_scored():
    report = score_of(["walking", "running"] * 3, ["drawn"] * 4 + ["accepted"] * 2)
    assert report["basis"] == "Held out by label, on 4 labels."
    assert all(x["too_few"] for x in report["classes"])
    assert any("too few" in note for note in report["notes"])
