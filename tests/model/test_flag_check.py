import numpy as np
import pandas as pd
import pytest
from synthetic import pump

import doae


def day(seed, fault=np.s_[:0]):
    recording = pump(seed, 600)
    table = pd.DataFrame(recording.values, columns=recording.channels).assign(anomaly=0, spare=0)
    table.loc[table.index[fault], "anomaly"] = 1
    return table


@pytest.fixture(scope="module")
def encoder():
    return doae.SignalEncoder(quick=True, random_state=0).fit(day(0))


def test_fitting_names_a_constant_flag_and_no_other_constant(caplog):
    doae.SignalEncoder(quick=True, random_state=0).fit(day(0))
    [message] = caplog.messages
    assert message.endswith("fit with --exclude anomaly.")
    caplog.clear()
    doae.SignalEncoder(quick=True, random_state=0).fit(day(0).drop(columns="anomaly"))
    assert not caplog.messages


def test_blaming_it_warns_once(encoder, caplog):
    doae.find_faults(encoder, day(1))
    assert not caplog.messages
    faulty = day(1, np.s_[200:400])
    assert doae.find_faults(encoder, faulty).episodes.blame[0] == "anomaly"
    stream = doae.alarm_stream(encoder)
    for part in np.split(faulty.to_numpy(), 6):
        stream.feed(part)
    assert len(caplog.messages) == 2
    assert all(x.endswith("fit again with --exclude anomaly.") for x in caplog.messages)


def test_taking_it_for_labels_advises_fitting_again(encoder, run):
    encoder.save("m.doae")
    day(1, np.s_[200:400]).to_csv("day.csv", index=False)
    advice = "Fit again with --exclude anomaly."
    assert advice in run("score m.doae day.csv --label-column anomaly", 2).err
    with pytest.raises(doae.DoaeError, match=advice):
        doae.find_faults(encoder, doae.read("day.csv", label_column="anomaly"), check_labels=True)
