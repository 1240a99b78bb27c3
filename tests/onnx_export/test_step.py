from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from animals import group
from runtimes import Exported, every_runtime

import doae
from doae.model.stream import Stream
from doae.onnx_export.writing import export_model
from doae.stages.layers import Dense
from doae.stages.stage import delay_frames

FIXTURES = Path(__file__).parents[1] / "saved_models"


def saved(name):
    return doae.load(FIXTURES / f"{name}.doae").fitted()


def exported(model, folder, runtime="onnxruntime"):
    export_model(model, folder / "m.onnx", step=True)
    return Exported(folder / "m.onnx", runtime)


def assert_matches_stream(graph, model, values):
    values = values.astype(np.float32)
    stream = Stream(model)
    expected = np.vstack([stream.feed(values).probabilities, stream.finish().probabilities])
    np.testing.assert_allclose(graph(values)["probabilities"], expected, atol=1e-4, rtol=0)


def with_holes(values):
    values = values.copy()
    values[:3, 0] = values[100:190, 1] = values[210:215] = np.nan
    values[50, 2] = np.inf
    return values


@every_runtime
@pytest.mark.parametrize("name", ["network", "default", "paper"])
def test_steps_match_a_stream_from_start_to_end(name, runtime, unseen, tmp_path):
    model = saved(name)
    graph = exported(model, tmp_path, runtime)
    for length in (1, 16, 403):
        assert_matches_stream(graph, model, with_holes(unseen.values)[:length])


def test_every_shape_is_fixed(tmp_path):
    graph = onnx.shape_inference.infer_shapes(exported(saved("network"), tmp_path).proto).graph
    values = [*graph.input, *graph.value_info, *graph.output]
    assert len(values) == len(graph.input) + len(graph.node)
    assert all(x.type.tensor_type.HasField("shape") for x in values)
    assert all(size.dim_value for x in values for size in x.type.tensor_type.shape.dim)


def test_a_label_comes_with_the_block_that_makes_it_due(unseen, tmp_path):
    model = saved("network")
    graph = exported(model, tmp_path)
    size = graph.facts["block"]
    stream = Stream(model)
    values = unseen.values[: 50 * size]
    for block, step in zip(values.reshape(50, size, -1), graph.steps(values), strict=False):
        labels = model.classes[step["label"].repeat(step["n_due"])]
        assert labels.tolist() == stream.feed(block).labels.tolist()
    assert graph.facts["wait"] == delay_frames(model.stages) // size


def test_the_counts_stop_growing(monkeypatch, unseen, tmp_path):
    model = saved("default")
    monkeypatch.setattr("doae.onnx_export.step.MAX_COUNT", 1500)
    graph = exported(model, tmp_path)
    values = np.tile(unseen.values, (2, 1))
    assert_matches_stream(graph, model, values)
    assert max(step["next_state"][1] for step in graph.steps(values)) <= 1500


def test_a_short_block_ends_the_recording(tmp_path):
    graph = exported(saved("network"), tmp_path)
    frames = np.ones((graph.facts["block"], 3), np.float32)
    state = np.zeros(graph.facts["state_size"], np.float32)
    n_labelled = 0
    for n_frames in [len(frames), 3] + [len(frames)] * 40:
        step = graph.run(frames=frames, n_frames=np.array([n_frames]), state=state)
        state = step["next_state"]
        n_labelled += step["n_due"].item()
    assert n_labelled == len(frames) + 3


def fit(recordings, **options):
    return doae.FrameClassifier(quick=True, random_state=0, **options).fit(recordings).fitted()


def motion_capture(train):
    """A place on the floor, and an angle that jumps by whole turns and is lost for a while."""
    model = saved("network")
    channels = ("east", "north", "y", "z")
    intake = replace(model.intake, channels=channels, ground=channels[:2], angle_centres={"z": 1})
    x, y, z = train[0].values[:250].T
    place = np.cumsum(x) / intake.rate
    turns = np.random.default_rng(0).integers(-1, 2, len(z))
    values = np.column_stack([place, -place, y, z + 360 * turns])
    values[8:30, 3] = values[100, 0] = np.nan
    return replace(model, intake=intake), values


def ground_speed_frame_by_frame(train):
    weights = np.float32([[9, 0], [0, 1]])
    head = (Dense(weights, np.zeros(2, np.float32), "softmax"),)
    intake = replace(saved("paper").intake, ground=("x", "y"), rate=1.0)
    model = replace(saved("paper"), intake=intake, encoder=(), head=head, class_labels=("a", "b"))
    return model, train[0].values[:30] / 10


def poses(train):
    return fit([group(0, 2, hidden=0.1)]), group(5, 2, hidden=0.1).values[:400] + 500


def worn_sensor(train):
    model = fit(train[:2], any_orientation=True, inertial=["x", "y", "z"])
    return model, with_holes(train[2].values[:400])


def states(train):
    model = doae.StateFinder(n_states=3, random_state=0).fit(train[:1]).fitted()
    return model, with_holes(train[2].values[:250])


@pytest.mark.parametrize(
    "make", [motion_capture, ground_speed_frame_by_frame, poses, worn_sensor, states]
)
def test_each_kind_of_model_in_both_forms_and_runtimes(make, train, tmp_path):
    model, values = make(train)
    for step in (False, True):
        export_model(model, tmp_path / "m.onnx", step=step)
        for runtime in ("onnxruntime", "tract"):
            graph = Exported(tmp_path / "m.onnx", runtime)
            for length in (1, len(values)):
                assert_matches_stream(graph, model, values[:length])


def test_the_command_writes_the_step_form_or_says_why_not(run):
    run(f"export {FIXTURES / 'network.doae'} -o m.onnx --step")
    graph = onnx.load("m.onnx").graph
    assert [x.name for x in graph.input] == ["frames", "n_frames", "state"]
    assert [x.name for x in graph.output] == ["probabilities", "label", "n_due", "next_state"]
    for name, cause in [("whole", "labels whole recordings"), ("stack", "each row on its own")]:
        assert cause in run(f"export {FIXTURES / name}.doae -o other.onnx --step", 2).err
    assert not Path("other.onnx").exists()
