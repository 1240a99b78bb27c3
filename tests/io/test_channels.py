import numpy as np
from small_files import CLEAN, read_text
from synthetic import write_folder

import doae


def test_zero_columns_are_set_aside_but_still_serve_a_model(tmp_path, model, unseen):
    dead = unseen.replace(values=unseen.values * [1, 0, 1])
    [recording] = doae.read(write_folder(tmp_path / "new", [dead]))
    assert recording.channels == ("x", "z")
    np.testing.assert_allclose(*model.predict_proba([recording, dead]), atol=0.01)


def test_channels_are_renamed_then_chosen(tmp_path):
    recording = read_text(tmp_path, CLEAN, rename={"Y": "acc_y"}, channels=["Acc Y"])
    assert (recording.channels, recording.values[0].tolist()) == (("acc_y",), [-2])
