import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from runtimes import Exported, every_runtime
from sklearn.datasets import load_iris
from synthetic import QUICK

import doae

FIXTURES = Path(__file__).parents[1] / "saved_models"


def exported(model, folder, runtime="onnxruntime"):
    doae.export(model, folder / "m.onnx")
    graph = Exported(folder / "m.onnx", runtime)
    return lambda values: graph(values)["probabilities"]


def assert_matches(graph, model, values):
    values = values.astype(np.float32)
    expected = model.predict_proba([doae.Recording(values, model.model_.intake.channels)])[0]
    np.testing.assert_allclose(graph(values), np.atleast_2d(expected), atol=1e-4, rtol=0)


@every_runtime
def test_any_length_with_missing_values(model, runtime, unseen, tmp_path):
    graph, values = exported(model, tmp_path, runtime), np.tile(unseen.values, (15, 1))
    values[:3, 0] = values[100:300, 1] = values[16_350:16_400] = np.nan
    values[50, 2] = np.inf
    for length in (1, 2, 3, 17, 333, len(values)):
        assert_matches(graph, model, values[:length])


def test_channels_far_apart_in_range_after_a_million_frames(train, unseen, tmp_path):
    def in_units(values):
        return values * [1e-4, 1, 1e3] + [0, 9.81, 1e5]

    train = [recording.replace(values=in_units(recording.values)) for recording in train]
    model = doae.FrameClassifier(quick=True, random_state=0).fit(train)
    assert_matches(exported(model, tmp_path), model, np.tile(in_units(unseen.values), (840, 1)))


@pytest.mark.parametrize(
    "estimator",
    [
        doae.FrameClassifier(quick=True, max_delay=0),
        doae.FrameClassifier(quick=True, max_delay=np.inf),
        doae.FrameClassifier(method="ppca", join_input=True, epochs=2),
    ],
)
def test_other_settings(estimator, train, unseen, tmp_path):
    model = estimator.set_params(random_state=0).fit(train)
    assert_matches(exported(model, tmp_path), model, unseen.values)


@every_runtime
@pytest.mark.parametrize("name", ["default", "paper", "whole"])
def test_files_of_format_1(name, runtime, unseen, tmp_path):
    model = doae.load(FIXTURES / f"{name}.doae")
    assert_matches(exported(model, tmp_path, runtime), model, unseen.values)


@every_runtime
def test_a_classifier_of_tables(runtime, tmp_path):
    model, rows = doae.load(FIXTURES / "stack.doae"), load_iris().data
    np.testing.assert_allclose(
        exported(model, tmp_path, runtime)(rows), model.predict_proba(rows), atol=1e-4
    )


def test_the_command_puts_the_facts_inside(run):
    run(f"fit data -o m.doae --no-report --no-hold-out --max-delay 1 {QUICK}")
    printed = run("export m.doae -o m.onnx").out
    assert printed == f"Wrote m.onnx ({Path('m.onnx').stat().st_size / 1000:.1f} kB).\n"
    facts = {x.key: json.loads(x.value) for x in onnx.load("m.onnx").metadata_props}
    assert 0.4 < facts.pop("min_confidence") < 0.9
    assert 0.9 < facts.pop("delay") == doae.load("m.doae").delay_ <= 1
    classes = ["01A", "running", "walking"]
    assert facts == {"channels": ["x", "y", "z"], "classes": classes, "rate": 50}
    assert "is an input" in run("export m.doae -o m.doae", 2).err


@pytest.mark.parametrize("name", ["default", "network"])
def test_a_classifier_has_no_loop_and_no_float64(name, tmp_path):
    doae.export(doae.load(FIXTURES / f"{name}.doae"), tmp_path / "m.onnx")
    graph = onnx.shape_inference.infer_shapes(onnx.load(tmp_path / "m.onnx")).graph
    assert not {node.op_type for node in graph.node} & {"Loop", "Scan", "If", "Compress"}
    types = {value.type.tensor_type.elem_type for value in graph.value_info}
    assert onnx.TensorProto.FLOAT in types
    assert onnx.TensorProto.DOUBLE not in types
