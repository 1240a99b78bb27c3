import numpy as np
import pytest
from small_files import CLEAN, read_text
from synthetic import write_folder

import doae
from doae import DoaeError


def test_zero_columns_are_set_aside_but_still_serve_a_model(tmp_path, model, unseen):
    dead = unseen.replace(values=unseen.values * [1, 0, 1])
    [recording] = doae.read(write_folder(tmp_path / "new", [dead]))
    assert recording.channels == ("x", "z")
    np.testing.assert_allclose(*model.predict_proba([recording, dead]), atol=0.01)


def test_channels_are_renamed_then_chosen(tmp_path):
    recording = read_text(tmp_path, CLEAN, rename={"Y": "acc_y"}, channels=["Acc Y"])
    assert (recording.channels, recording.values[0].tolist()) == (("acc_y",), [-2])


def test_exclude_drops_channels_and_refuses_a_misspelling(tmp_path):
    text = "time,acc_x,y,mode,note\n0,1.5,2,on foot,a\n1,2.5,3,by car,b\n"
    recording = read_text(tmp_path, text, exclude=["Acc X", "mode", "note"])
    assert recording.channels == ("y",)
    with pytest.raises(DoaeError, match=r'"ac_x", to exclude. Is it "acc_x"'):
        read_text(tmp_path, text, exclude=["ac_x"])


def test_zero_columns_share_one_note(tmp_path):
    recording = read_text(tmp_path, "time,x,a,b\n0,1.5,0,0\n1,0.5,0,0\n")
    assert '"a", "b" are always zero, set aside' in recording.notes


def test_excluding_what_is_no_channel_is_remarked_on(tmp_path, caplog):
    assert read_text(tmp_path, CLEAN, exclude=["time", "x"]).channels == ("y",)
    assert caplog.messages == ['"time" is no channel, so excluding it changes nothing.']
