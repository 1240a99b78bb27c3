from pathlib import Path

import numpy as np
import onnx
import pytest
from pumps import changed, pump_encoder, rounded
from runtimes import Exported, every_runtime
from sklearn.datasets import load_iris
from synthetic import pump

import doae

FIXTURES = Path(__file__).parents[1] / "saved_models"


both_forms = pytest.mark.parametrize("step", [False, True], ids=["whole", "step"])


def exported(model, folder, part=None, runtime="onnxruntime", **options):
    doae.export(model, folder / "m.onnx", part, **options)
    return Exported(folder / "m.onnx", runtime)


def assert_same_alarms(model, graph, values, false_alarms=0.002):
    values = values.astype(np.float32)
    facts = graph.facts
    score, alarm, blame = map(graph(values).get, ["score", "alarm", "blame"])
    [table] = model.alarms(doae.Recording(values, facts["channels"]), false_alarms)
    np.testing.assert_allclose(score, table.score, atol=0.01, rtol=0.002)
    is_clear = abs(score - facts["threshold"]) > 0.05
    np.testing.assert_array_equal(alarm[is_clear], table.alarm[is_clear])
    np.testing.assert_array_equal(
        np.array([*facts["blame"], ""])[blame][is_clear], table.blame[is_clear]
    )


@every_runtime
@both_forms
def test_the_detector_matches_with_faults_gaps_and_rounding(runtime, step, tmp_path):
    values = rounded(changed(pump(1, 750), np.s_[100:150], 1, 5), 2, 1).values
    values[:7, 0] = values[300:500, :2] = values[450:600, 3] = values[700:720] = np.nan
    values[::37, 4] = np.inf
    graph = exported(pump_encoder(), tmp_path, "detector", runtime, false_alarms=0.05, step=step)
    for length in (1, 2, 9, len(values)):
        assert_same_alarms(pump_encoder(), graph, values[:length], 0.05)


def test_the_detector_of_signals_in_groups(monkeypatch, tmp_path):
    monkeypatch.setattr("doae.faults.fitting.MAX_GROUP", 4)
    model = doae.SignalEncoder(random_state=0).fit(pump(0, 500))
    values = changed(pump(1, 300), np.s_[100:150], 4, 9).values
    assert_same_alarms(model, exported(model, tmp_path, "detector"), values)


def test_the_detector_of_an_old_file(tmp_path):
    model, values = (
        doae.load(FIXTURES / "across.doae"),
        np.load(FIXTURES / "expected.npz")["values"],
    )
    values[20:50, 0] = np.nan
    assert_same_alarms(model, exported(model, tmp_path, "detector"), values)


@every_runtime
@both_forms
def test_the_encoder_of_frames(runtime, step, tmp_path):
    graph = exported(pump_encoder(), tmp_path, None, runtime, step=step)
    values = changed(pump(1, 300), np.s_[100:150], 1, np.nan).values.astype(np.float32)
    [expected] = pump_encoder().transform(doae.Recording(values, graph.facts["channels"]))
    np.testing.assert_allclose(graph(values)["codes"], expected, atol=1e-4)


def test_the_encoder_of_a_classifier(unseen, tmp_path):
    model = doae.load(FIXTURES / "network.doae")
    graph = exported(model, tmp_path, "encoder")
    np.testing.assert_allclose(graph(unseen.values)["codes"], model.transform(unseen)[0], atol=1e-4)


@pytest.mark.parametrize("name", ["variational", "dbn"])
def test_the_encoder_of_tables(name, tmp_path):
    model, rows = doae.load(FIXTURES / f"{name}.doae"), load_iris().data
    graph = exported(model, tmp_path)
    np.testing.assert_allclose(graph(rows)["codes"], model.transform(rows), atol=1e-4)


def test_the_command_writes_a_part_or_says_why_not(run, tmp_path):
    pump_encoder().save(tmp_path / "m.doae")
    assert "this is its encoder" in run("export m.doae -o m.onnx").err
    run("export m.doae -o m.onnx --part detector --false-alarms 0.01")
    assert [x.name for x in onnx.load("m.onnx").graph.output] == ["score", "alarm", "blame"]
    assert "has no classifier" in run("export m.doae -o m.onnx --part classifier", 2).err
    assert "Choose from classifier," in run("export m.doae -o m.onnx --part head", 2).err
    assert "no false-alarm rate" in run("export m.doae -o m.onnx --false-alarms 0.01", 2).err
    line = f"export {FIXTURES / 'dbn.doae'} -o m.onnx --part detector"
    assert "has no detector" in run(line, 2).err
