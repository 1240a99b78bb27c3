import numpy as np
from synthetic import with_channels

from doae.recordings.fingerprint import find_trained_on, take_fingerprint
from doae.recordings.intake import Intake


def test_training_data_is_known_again_by_its_values_alone(train, unseen):
    intake = Intake.of(train)
    fingerprint = take_fingerprint(intake, [*train, train[0]])
    assert fingerprint.nbytes <= 4096
    recordings = [
        train[0].replace(name="renamed", subject="other", labels=None),
        train[1].cut(700, 900),
        train[2].replace(values=train[2].values[:, ::-1].astype(np.float32), channels="zyx"),
        with_channels(train[3], extra=np.arange(1200)),
        unseen.replace(name=train[0].name, subject=train[0].subject),
        train[0].replace(values=0 * train[0].values),
    ]
    assert find_trained_on(fingerprint, intake, recordings) == [0, 1, 2, 3]


def test_data_that_hardly_changes_leaves_no_fingerprint(train):
    brief = [train[0].cut(0, 10)]
    fingerprint = take_fingerprint(Intake.of(brief), brief)
    assert find_trained_on(fingerprint, Intake.of(brief), brief) == []
