import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from sklearn.datasets import load_iris

import doae
from doae.workflows.demo import read_trials

FIXTURES = Path(__file__).parents[1] / "saved_models"


def exported(model, folder):
    doae.export(model, folder / "m.onnx")
    onnx.checker.check_model(folder / "m.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "m.onnx")
    return lambda values: session.run(None, {"frames": values.astype(np.float32)})[0]


def assert_matches(graph, model, values):
    values = values.astype(np.float32)
    expected = model.predict_proba([doae.Recording(values, model.model_.intake.channels)])[0]
    np.testing.assert_allclose(graph(values), np.atleast_2d(expected), atol=1e-4, rtol=0)


def test_any_length_with_missing_values(model, unseen, tmp_path):
    graph, values = exported(model, tmp_path), np.tile(unseen.values, (30, 1))
    values[:3, 0] = values[100:300, 1] = values[16_350:16_400] = np.nan
    values[50, 2] = np.inf
    for length in (1, 2, 3, 17, 333, len(values)):
        assert_matches(graph, model, values[:length])


def test_channels_far_apart_in_range_after_a_million_frames(train, unseen, tmp_path):
    def in_units(values):
        return values * [1e-4, 1, 1e3] + [0, 9.81, 1e5]

    train = [recording.replace(values=in_units(recording.values)) for recording in train]
    model = doae.FrameClassifier(random_state=0).fit(train)
    assert_matches(exported(model, tmp_path), model, np.tile(in_units(unseen.values), (840, 1)))


@pytest.mark.parametrize(
    "estimator",
    [
        doae.FrameClassifier(max_delay=0),
        doae.FrameClassifier(max_delay=np.inf),
        doae.FrameClassifier(method="ppca", join_input=True, epochs=2),
    ],
)
def test_other_settings(estimator, train, unseen, tmp_path):
    model = estimator.set_params(random_state=0).fit(train)
    assert_matches(exported(model, tmp_path), model, unseen.values)


@pytest.mark.parametrize("name", ["default", "paper", "whole"])
def test_files_of_format_1(name, unseen, tmp_path):
    model = doae.load(FIXTURES / f"{name}.doae")
    assert_matches(exported(model, tmp_path), model, unseen.values)


def test_a_classifier_of_tables(tmp_path):
    model, rows = doae.load(FIXTURES / "stack.doae"), load_iris().data
    np.testing.assert_allclose(
        exported(model, tmp_path)(rows), model.predict_proba(rows), atol=1e-4
    )


def test_angles_and_ground_speed_are_inside(tmp_path):
    trials = read_trials()[:24]
    model, trial = doae.FrameClassifier(random_state=0).fit(trials), trials[-1]
    values, turning = trial.values[::4].copy(), trial.channels.index(trial.motion.angles[1])
    values[:, turning] = (20 * np.arange(len(values)) + 180) % 360 - 180
    values[8:11, turning] = np.nan
    graph = exported(model, tmp_path)
    for length in (1, 2, len(values)):
        assert_matches(graph, model, values[:length])


def test_the_command_puts_the_facts_inside(run):
    run("fit data -o m.doae --no-report --no-hold-out --max-delay 1")
    assert run("export m.doae -o m.onnx").out == "Wrote m.onnx.\n"
    facts = {x.key: json.loads(x.value) for x in onnx.load("m.onnx").metadata_props}
    assert 0.4 < facts.pop("min_confidence") < 0.9
    assert 0.9 < facts.pop("delay") == doae.load("m.doae").delay_ <= 1
    classes = ["01A", "running", "walking"]
    assert facts == {"channels": ["x", "y", "z"], "classes": classes, "rate": 50}
    assert "is an input" in run("export m.doae -o m.doae", 2).err


def test_the_default_graph_has_no_loop(default_model, tmp_path):
    doae.export(default_model, tmp_path / "m.onnx")
    kinds = {node.op_type for node in onnx.load(tmp_path / "m.onnx").graph.node}
    assert "Conv" in kinds
    assert not kinds & {"Loop", "Scan", "If"}
