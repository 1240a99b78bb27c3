import pytest
from hypothesis import settings
from synthetic import SMALL_PAPER, activity

import doae

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def train():
    return [activity(seed) for seed in range(4)]


@pytest.fixture(scope="session")
def unseen():
    return activity(9)


@pytest.fixture(scope="session", params=[{}, SMALL_PAPER], ids=["default", "paper"])
def settings_of_method(request):
    return request.param | {"random_state": 0}


@pytest.fixture(scope="session")
def model(train, settings_of_method):
    return doae.FrameClassifier(**settings_of_method).fit(train)
