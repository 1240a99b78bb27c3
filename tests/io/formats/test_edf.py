import datetime

import edfio
import numpy as np
import pytest

import doae
from doae import DoaeError


def write_edf(path, signals, annotations=()):
    recording = edfio.Recording(startdate=datetime.date(2024, 5, 1))
    edf = edfio.Edf(
        signals, recording=recording, starttime=datetime.time(22), annotations=annotations
    )
    edf.write(path)
    return path


def sine(hertz, rate, label):
    wave = np.sin(2 * np.pi * hertz * np.arange(4 * rate) / rate)
    return edfio.EdfSignal(wave, rate, label=label, physical_range=(-1, 1))


def test_edf_rates_names_and_annotations(tmp_path, caplog):
    signals = [sine(1, 100, "EEG"), sine(45, 100, "EEG"), sine(1, 50, "Resp"), sine(1, 1, "Status")]
    marks = [(1, 2, "Sleep"), (0.5, None, "Lights off"), (9, 1, "Awake")]
    path = write_edf(tmp_path / "a.edf", signals, [edfio.EdfAnnotation(*mark) for mark in marks])
    [recording] = doae.read(path)
    assert (recording.channels, len(recording)) == (("EEG", "EEG (2)", "Resp"), 400)
    np.testing.assert_allclose(recording.values[:-1, 0], recording.values[:-1, 2], atol=0.01)
    assert recording.labels.tolist() == [None] * 100 + ["Sleep"] * 200 + [None] * 100
    assert (
        '1 annotations lie past its frames and are left out, starting with "Awake"' in caplog.text
    )
    assert recording.stamps(np.zeros(1)) == ["2024-05-01T22:00:00"]
    [slow] = doae.read(path, rate=10)
    assert abs(slow.values[5:-5, 1]).max() < 0.01 < 0.9 < slow.values[:, 0].max()


def test_a_pause_in_an_edf_is_a_boundary(tmp_path):
    path = write_edf(tmp_path / "a.edf", [sine(1, 10, "EEG")])
    paused = path.read_bytes().replace(b"EDF+C", b"EDF+D")
    path.write_bytes(
        paused.replace(b"+2\x14\x14", b"+7\x14\x14").replace(b"+3\x14\x14", b"+8\x14\x14")
    )
    [recording] = doae.read(path)
    assert (recording.boundaries, recording.times[20], len(recording)) == ((20,), 7, 40)


def test_an_edf_of_annotations_labels_the_recording_beside_it(tmp_path):
    write_edf(tmp_path / "A0-PSG.edf", [sine(1, 10, "EEG")])
    stages = [edfio.EdfAnnotation(0, 1, "W"), edfio.EdfAnnotation(1, 3, "N1")]
    scoring = write_edf(tmp_path / "AC-Hypnogram.edf", [], stages)
    with pytest.raises(DoaeError, match="is no recording: it has 2 annotations and no signal"):
        doae.read(scoring)
    for labels in (scoring, tmp_path):
        assert doae.read(tmp_path, labels=labels)[0].labels.tolist() == ["W"] * 10 + ["N1"] * 30


def test_decimal_commas_and_latin_1_annotations(tmp_path):
    signal = edfio.EdfSignal(np.full(40, 21.7), 10, label="EEG", physical_range=(-50.5, 50.5))
    path = write_edf(tmp_path / "a.edf", [signal], [edfio.EdfAnnotation(0, 4, "Eveil")])
    path.write_bytes(path.read_bytes().replace(b"50.5", b"50,5").replace(b"Eveil", b"\xc9veil"))
    [recording] = doae.read(path)
    assert (recording.values[0, 0], recording.labels[0]) == (pytest.approx(21.7, abs=0.01), "Éveil")


def test_microvolts_and_millivolts_become_one_unit(tmp_path):
    for name, unit, value in (("a", "uV", 250.0), ("b", "mV", 0.25)):
        signal = edfio.EdfSignal(value * np.arange(10), 10, label="EEG", physical_dimension=unit)
        write_edf(tmp_path / f"{name}.edf", [signal])
    first, second = doae.read(tmp_path)
    np.testing.assert_allclose(second.values, first.values, atol=0.1)
