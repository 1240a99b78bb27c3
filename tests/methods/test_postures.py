import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import doae
from doae.recordings.body_options import BodyOptions
from doae.recordings.inertial import inertial_remarks

AXES = ["acc_x", "acc_y", "acc_z"]
UPS = {"lie": [1, 0, 0], "sit": [0, 0, 1], "walk": [0, 0, 1]}


def worn(*classes):
    labels = np.repeat(classes * 2, 200)
    size = 1 + 0.4 * (labels == "walk") * np.sin(0.6 * np.arange(len(labels)))
    values = size[:, None] * np.array([UPS[label] for label in labels])
    values += 0.01 * np.random.default_rng(0).standard_normal(values.shape)
    return doae.Recording(values, channels=AXES, rate=20, labels=labels)


@pytest.mark.parametrize(
    ("classes", "any_orientation", "n_warnings"),
    [(("lie", "sit", "walk"), True, 1), (("sit", "walk"), True, 0), (("lie", "sit"), False, 0)],
)
def test_any_orientation_names_the_classes_at_rest(classes, any_orientation, n_warnings, caplog):
    doae.FrameClassifier(quick=True, any_orientation=any_orientation).fit(worn(*classes))
    assert caplog.text.count('The classes "lie", "sit" are at rest') == n_warnings
    assert len(caplog.messages) == n_warnings


def test_the_warning_of_new_gravity_says_what_its_remedy_costs(caplog):
    recording = worn("sit", "walk")
    model = doae.FrameClassifier(quick=True).fit(recording)
    model.predict(recording.replace(values=recording.values[:, [0, 2, 1]]))
    assert "--any-orientation, which cannot tell apart postures at rest" in caplog.text


@pytest.mark.parametrize(("length", "feels_gravity"), [(1, True), (9.81, True), (3, False)])
def test_a_device_that_keeps_turning_still_feels_gravity(length, feels_gravity):
    turns = Rotation.from_rotvec(np.outer(np.arange(1000) / 30, [1, 0, 0]))
    recording = doae.Recording(turns.apply([0, 0, length]), channels=AXES, rate=100)
    [remark] = inertial_remarks([recording], BodyOptions())
    assert ("with gravity" in remark) == feels_gravity
