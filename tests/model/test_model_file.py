import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import doae
from doae import DoaeError
from doae.files import replacing
from doae.model import file as model_file
from doae.workflows.demo import read_trials

FIXTURES = Path(__file__).parents[1] / "saved_models"


def test_a_saved_model_is_whole(model, unseen, tmp_path):
    model.save(tmp_path / "m.doae")
    loaded = doae.load(tmp_path / "m.doae")
    assert loaded.get_params() == model.get_params()
    np.testing.assert_array_equal(loaded.classes_, model.classes_)
    pd.testing.assert_frame_equal(loaded.signals_, model.signals_)
    np.testing.assert_equal([vars(p) for p in loaded.history_], [vars(p) for p in model.history_])
    np.testing.assert_array_equal(loaded.predict_proba(unseen), model.predict_proba(unseen))


def test_a_new_process_predicts_without_jax(model, tmp_path):
    model.save(tmp_path / "m.doae")
    script = (
        "import doae, sys\n"
        "rest = doae.Recording([[0, 0, 0.2]] * 9, channels='xyz')\n"
        "print(doae.load(sys.argv[1]).predict(rest)[0][0], 'jax' in sys.modules)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "m.doae"], text=True
    )
    assert printed.split() == ["01A", "False"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"time,x\n0,1\n",
        lambda data: data[:-9],
        lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
        lambda data: data.replace(b"walking", b"talking"),
    ],
)
def test_damage_is_noticed(model, damage, tmp_path):
    path = tmp_path / "m.doae"
    model.save(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(DoaeError, match=r"m.doae is damaged, or is not a doae model. Copy it"):
        doae.load(path)


def test_a_newer_file_asks_for_an_upgrade(model, tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(model_file, "FORMAT_VERSION", model_file.FORMAT_VERSION + 1)
        model.save(tmp_path / "m.doae")
    with pytest.raises(DoaeError, match=r"m.doae was saved by a newer doae. Upgrade"):
        doae.load(tmp_path / "m.doae")


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["default", "paper", "encoder", "whole"])
def test_files_of_format_1_predict_as_they_did(name):
    expected, estimator = np.load(FIXTURES / "expected.npz"), doae.load(FIXTURES / f"{name}.doae")
    apply = estimator.transform if name == "encoder" else estimator.predict_proba
    result = apply([doae.Recording(expected["values"], channels="xyz", rate=50)])
    np.testing.assert_allclose(result, expected[name], atol=1e-3)


@pytest.mark.parametrize("name", ["variational", "gsn", "dbn", "crbm", "stack"])
def test_table_files_of_format_1_answer_as_they_did(name):
    model, rows = doae.load(FIXTURES / f"{name}.doae"), load_iris().data[::30]
    if name == "stack":
        result = model.predict_proba(rows)
    else:
        result = np.hstack(
            [model.inverse_transform(model.transform(rows)), model.sample(5, steps=2)]
        )
    np.testing.assert_allclose(result, np.load(FIXTURES / "expected.npz")[name], atol=1e-3)


def test_a_file_of_format_1_fills_and_scores_as_it_did():
    expected, model = np.load(FIXTURES / "expected.npz"), doae.load(FIXTURES / "across.doae")
    recording = doae.Recording(expected["values"], channels="xyz", rate=50)
    recording.values[20:30, 0] = np.nan
    result = np.column_stack([*model.impute(recording), *model.anomaly_score(recording)])
    np.testing.assert_allclose(result, expected["across"], rtol=0.01, atol=0.01)


def test_a_file_of_format_2_labels_motion_as_it_did():
    model, trial = doae.load(FIXTURES / "live.doae"), read_trials()[-1]
    assert model.delay_ == pytest.approx(0.8)
    [result] = model.predict_proba(trial)
    np.testing.assert_allclose(result, np.load(FIXTURES / "live.npy"), atol=1e-3)
