"""Files that earlier releases saved answer as they did then."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris

import doae
from doae.model.file import load_model, save_model
from doae.model.migrations import FORMAT_VERSION, MIGRATIONS, migrate
from doae.workflows.demo import read_trials

FIXTURES = Path(__file__).parents[1] / "saved_models"


def test_every_older_format_has_a_migration():
    assert list(MIGRATIONS) == list(range(1, FORMAT_VERSION))


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.doae")), ids=lambda path: path.stem)
def test_an_old_file_can_be_saved_again(path, tmp_path):
    save_model(load_model(path), tmp_path / "once.doae")
    save_model(load_model(tmp_path / "once.doae"), tmp_path / "twice.doae")
    assert (tmp_path / "once.doae").read_bytes() == (tmp_path / "twice.doae").read_bytes()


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


def test_a_file_of_format_3_predicts_as_it_did():
    values = np.load(FIXTURES / "expected.npz")["values"]
    [result] = doae.load(FIXTURES / "network.doae").predict_proba(values)
    np.testing.assert_allclose(result, np.load(FIXTURES / "network.npy"), atol=1e-3)


def test_states_of_format_2_are_known_by_their_names():
    fields = {"channels": ("flow", "mode = a = b")}
    assert migrate(2, "Intake", fields) == "Intake"
    assert fields["states"] == {"mode = a = b": ("mode", "a = b")}


@pytest.mark.parametrize(
    ("name", "frames", "recordings"),
    [("default", True, False), ("whole", False, True), ("encoder", False, False)],
)
def test_an_old_model_knows_what_it_labels(name, frames, recordings):
    model = load_model(FIXTURES / f"{name}.doae")
    assert (model.labels_frames, model.labels_recordings) == (frames, recordings)
