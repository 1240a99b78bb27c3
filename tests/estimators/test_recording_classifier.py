import numpy as np
import pytest
from synthetic import activity

import doae


def test_whole_recordings_are_told_apart_by_the_order_of_their_parts(settings_of_method):
    orders = {"up": ["walking", "running"], "down": ["running", "walking"]}
    y = np.array(list(orders) * 10)
    X = [activity(seed, orders[label], 30 + seed).values.T for seed, label in enumerate(y)]
    model = doae.RecordingClassifier(**settings_of_method).fit(X[:14], y[:14])
    assert model.score(X[14:], y[14:]) == 1
    assert model.predict(X[-1:]).tolist() == ["down"]


def test_a_recording_with_several_labels_is_refused(train):
    with pytest.raises(doae.DoaeError, match=r"r0.csv: it has several labels. To label frames"):
        doae.RecordingClassifier().fit(train)
