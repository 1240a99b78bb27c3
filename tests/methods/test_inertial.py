"""Worn devices, from fitting to every way of applying a model."""

import numpy as np
import onnxruntime
import pytest
from scipy.spatial.transform import Rotation

import doae

CHANNELS = ["acc_x", "acc_y", "acc_z", "gyro_x", "gyro_y", "gyro_z", "skin"]
RATE = 20
BOUT = 200


def wearer(seed, script=("stand", "walk", "lie", "run") * 2):
    """Upright, gravity is along z. Lying, it is along x."""
    rng = np.random.default_rng(seed)
    time = np.arange(BOUT) / RATE
    bouts = []
    for activity in script:
        values = 0.02 * rng.standard_normal((BOUT, len(CHANNELS)))
        values[:, 0 if activity == "lie" else 2] += 1
        size, pace = {"walk": (0.3, 2), "run": (0.8, 3)}.get(activity, (0, 0))
        values[:, 2] += size * np.sin(2 * np.pi * pace * time)
        values[:, 4] += size * np.cos(np.pi * pace * time)
        bouts.append(values)
    labels = np.repeat(script, BOUT)
    return doae.Recording(np.vstack(bouts), CHANNELS, RATE, labels, subject=seed, name=f"s{seed}")


def turned(recording, degrees):
    matrix = Rotation.from_rotvec(degrees, degrees=True).as_matrix()
    values = recording.values.copy()
    values[:, :3] = values[:, :3] @ matrix.T
    values[:, 3:6] = values[:, 3:6] @ matrix.T
    return recording.replace(values=values)


def fit(**options):
    return doae.FrameClassifier(quick=True, random_state=0, **options).fit([wearer(0), wearer(1)])


@pytest.fixture(scope="module")
def usual():
    return fit()


@pytest.fixture(scope="module")
def free():
    return fit(any_orientation=True)


def test_a_tilt_changes_probabilities_less_than_if_the_axes_are_unknown(usual):
    def change(model):
        upright, tilted = model.predict_proba([wearer(2), turned(wearer(2), [14, 14, 0])])
        return abs(upright - tilted).mean()

    assert change(usual) < change(fit(inertial="none")) / 2


@pytest.mark.parametrize("degrees", [[90, 0, 0], [0, 90, 0], [0, 180, 0]])
def test_new_gravity_gives_a_warning(usual, degrees, caplog):
    usual.predict([wearer(2), turned(wearer(3), degrees)])
    [warning] = [text for text in caplog.messages if "--any-orientation" in text]
    assert warning.startswith('s3: gravity in "acc_x", "acc_y", "acc_z" points somewhere new')


def test_lying_down_and_a_tilt_give_none(usual, caplog):
    usual.predict([wearer(2, ["lie"] * 3), turned(wearer(3), [20, 0, 0])])
    assert "gravity" not in caplog.text


def test_a_saved_classifier_of_recordings_warns_too(tmp_path, caplog):
    cases = [wearer(seed, [activity]) for seed in (0, 1) for activity in ("walk", "run")]
    doae.RecordingClassifier(random_state=0).fit(cases).save(tmp_path / "model.doae")
    doae.load(tmp_path / "model.doae").predict([turned(cases[0], [90, 0, 0])])
    assert "up to 90° from training" in caplog.text


def test_any_orientation_gives_the_same_however_the_device_is_turned(free, caplog):
    upright, askew = free.predict_proba([wearer(2), turned(wearer(2), [100, -60, 40])])
    np.testing.assert_allclose(askew, upright, atol=1e-3)
    assert free.score([wearer(2)]) > 0.9
    assert list(free.signals_.index) == CHANNELS
    assert not caplog.messages


@pytest.mark.parametrize("gains", [[9.8] * 3 + [1] * 4, [1] * 3 + [1 / 57] * 3 + [1]])
def test_any_orientation_still_notices_other_units(free, gains, caplog):
    free.predict([wearer(2).replace(values=wearer(2).values * gains)])
    assert "If the units differ" in caplog.text


def test_stream_and_onnx_take_raw_axes_with_holes(free, tmp_path):
    values = turned(wearer(2), [70, 0, 0]).values.astype(np.float32)
    values[300:420, 1] = np.nan
    values[700:800, :3] = 0
    values[900, 4] = np.nan
    [expected] = free.predict_proba([values])

    free.save(tmp_path / "model.doae")
    loaded = doae.load(tmp_path / "model.doae")
    stream = loaded.stream()
    due = [*map(stream.feed, np.array_split(values, 20)), stream.finish()]
    np.testing.assert_allclose(np.vstack([x.probabilities for x in due]), expected, atol=1e-3)
    doae.export(loaded, tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    np.testing.assert_allclose(session.run(None, {"frames": values})[0], expected, atol=1e-3)


def test_a_lone_gyroscope_needs_no_gravity():
    options = {"any_orientation": True, "inertial": CHANNELS[3:6]}
    encoder = doae.SignalEncoder(random_state=0, **options).fit([wearer(0)])
    values = wearer(1).values.copy()
    values[:, 3:6] = values[:, [4, 5, 3]]
    upright, askew = encoder.transform([wearer(1).values, values])
    np.testing.assert_allclose(askew, upright, atol=1e-3)


def test_any_orientation_is_refused_with_no_sensors():
    with pytest.raises(doae.DoaeError, match="Name them with --inertial"):
        doae.SignalEncoder(any_orientation=True).fit([wearer(0).values])
