import subprocess
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import doae
from doae import DoaeError
from doae.model import file as model_file
from doae.stages.layers import Dense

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


def test_an_unknown_stage_asks_for_an_upgrade(model, tmp_path, monkeypatch):
    model.save(tmp_path / "m.doae")
    monkeypatch.delitem(model_file.RECORDS, "Dense")
    with pytest.raises(DoaeError, match=r"m.doae was saved by a newer doae. Upgrade"):
        doae.load(tmp_path / "m.doae")


class Untagged(Dense):
    pass


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"head": (Untagged(np.eye(2), np.ones(2)),)}, r"head\[0\] is of the type Untagged"),
        ({"class_labels": (date(2020, 1, 1),)}, r"class_labels\[0\] is of the type date"),
        ({"settings": {"sizes": {1: 2}}}, r"settings.sizes is of the type dict"),
        ({"settings": {"names": np.array(["a"])}}, r"settings.names is of the type ndarray"),
    ],
)
def test_what_would_not_load_is_not_saved(change, problem, tmp_path):
    model = replace(model_file.load_model(FIXTURES / "paper.doae"), **change)
    (tmp_path / "m.doae").write_text("old")
    with pytest.raises(DoaeError, match=rf"m.doae was not written, since .* model.{problem}"):
        model_file.save_model(model, tmp_path / "m.doae")
    assert (tmp_path / "m.doae").read_text() == "old"
