import numpy as np
import pytest

import doae
from doae.recordings.body_options import BodyOptions
from doae.recordings.inertial import Device, find_devices, inertial_remarks

NOISE = 0.05 * np.random.default_rng(0).standard_normal((1000, 3))
UP = np.array([0.6, 0, -0.8])
GRAVITY = UP + NOISE


def axes(*stems):
    return [stem + axis for stem in stems for axis in "xyz"]


def found(channels, *triads, inertial=None, name="walk.csv"):
    recording = doae.Recording(np.hstack(triads), channels, 50, name=name)
    options = BodyOptions(inertial=inertial)
    return find_devices(channels, [recording.values], 50, options, [recording])


def test_the_triad_that_feels_gravity_comes_first():
    devices = found(axes("gyro_", "linear_acc_", "acc_"), NOISE, NOISE, 3 * GRAVITY)
    assert devices == [Device(((6, 7, 8), (3, 4, 5), (0, 1, 2)), feels_gravity=True)]


def test_the_name_of_a_file_may_say_what_its_axes_are():
    assert found(axes(""), NOISE) == []
    assert found(axes(""), NOISE, name="s1/Gyroscope.csv") == [Device(((0, 1, 2),), False)]


def test_a_body_a_metre_from_the_camera_is_no_set_of_sensors():
    sway = 0.03 * np.sin(np.arange(1000)[:, None] / [50, 70, 110])
    points = [UP + sway + offset for offset in 0.04 * np.eye(3)]
    assert found(axes("thumb_", "index_", "wrist_"), *points) == []


def test_a_bias_is_not_gravity():
    assert found(axes("FreeAcc_"), GRAVITY / 20) == [Device(((0, 1, 2),), feels_gravity=False)]


@pytest.mark.parametrize("values", [GRAVITY, 9.8 * GRAVITY, np.round(64 * GRAVITY)])
def test_unnamed_axes_are_inertial_if_their_length_is_one_g(values):
    assert found(axes("", "g"), values, NOISE) == [Device(((0, 1, 2), (3, 4, 5)), True)]


@pytest.mark.parametrize(
    ("channels", "triads"),
    [
        (axes(""), [2.4 * GRAVITY]),
        (axes("F", "M"), [700 * GRAVITY, NOISE]),
        (axes("foot_", "knee_", "head_"), [GRAVITY, GRAVITY / 2, -0.7 * GRAVITY]),
        (axes("acc_"), [np.round(400 + 100 * GRAVITY)]),
        (axes(""), [np.nan * NOISE]),
    ],
    ids=["a position", "a force plate", "a skeleton", "counts with an offset", "no readings"],
)
def test_other_readings_stay_raw(channels, triads):
    assert found(channels, *triads) == []


def test_the_option_settles_doubt():
    assert found(axes("acc_"), GRAVITY, inertial="none") == []
    devices = found(list("abcdef"), GRAVITY, NOISE, inertial=[list("cba"), list("def")])
    assert devices == [Device(((2, 1, 0),), True), Device(((3, 4, 5),), False)]


@pytest.mark.parametrize(
    ("inertial", "message"),
    [
        ("x,y,z", 'Give "none" or a list'),
        (["x", "y"], "names 2 channels for one device"),
        (["x", "y", "y"], 'names "y" more than once'),
        (["x", "y", "q"], '"q", which is no channel. Choose from: x, y, z'),
    ],
)
def test_a_wrong_option_is_explained(inertial, message):
    with pytest.raises(doae.DoaeError, match=message):
        found(axes(""), GRAVITY, inertial=inertial)


def test_inspect_says_what_turns_together():
    recording = doae.Recording(np.hstack([GRAVITY, NOISE]), axes("a", "g"), 50)
    assert inertial_remarks([recording], BodyOptions()) == [
        'Inertial axes that turn together: "ax", "ay", "az" (with gravity); "gx", "gy", "gz". '
        "If that is wrong, give --inertial."
    ]
