import pytest
from synthetic import RATE, activity

import doae


def test_the_usual_delay_does_not_grow_with_a_labelled_run(default_model):
    long_runs = doae.FrameClassifier(quick=True).fit([activity(0, run=4000)])
    assert long_runs.delay_ <= 21 * 16 / RATE
    assert default_model.delay_ <= 21 * 16 / RATE


@pytest.mark.parametrize("seconds", [0, 0.1, 0.9, 3])
def test_a_limit_is_kept_and_used(seconds, train, unseen):
    model = doae.FrameClassifier(quick=True, max_delay=seconds, random_state=0).fit(train)
    assert 0.9 * seconds <= model.delay_ <= seconds
    assert model.score(unseen) > 0.85
