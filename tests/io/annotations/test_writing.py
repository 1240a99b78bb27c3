"""Predictions that are written for other programs, and read back."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import edfio
import numpy as np
import pandas as pd
import pytest
from synthetic import activity

import doae
from doae.recordings.names import tidy_name

FORMATS = ["boris", "elan", "audacity", "edf"]
ODD_NAMES = ('=sit, "still" <&>', "läuft|走\tschnell", "+1")
# Summer time begins 10 s in.
START = pd.Timestamp("2024-03-31 01:59:50.25", tz="Europe/Berlin")
CLOCKS = {
    "seconds.csv": lambda times: times,
    "late.csv": lambda times: times + 3,
    "early.csv": lambda times: times - 2,
    "unix.csv": lambda times: times + 1.7e9,
    "day 2/dates.csv": lambda times: START + pd.to_timedelta(times, "s").round("us"),
    "midnight.csv": lambda times: (
        pd.Timestamp("2024-01-01 23:59:55") + pd.to_timedelta(times, "s")
    ).strftime("%H:%M:%S.%f"),
}


@pytest.fixture(scope="module")
def odd(train):
    estimator = doae.FrameClassifier(quick=True, random_state=0).fit(train)
    estimator.model_ = replace(estimator.fitted(), class_labels=ODD_NAMES)
    return estimator


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Recordings at 128 Hz, where frames fall between milliseconds. Each has a gap."""
    folder = tmp_path_factory.mktemp("recordings")
    (folder / "day 2").mkdir()
    times = np.arange(1536) / 128
    for seed, (name, clock) in enumerate(CLOCKS.items()):
        source = activity(seed, run=100)
        table = pd.DataFrame({"time": clock(times + 30 * (times >= 7)), "subject": f"s{seed % 4}"})
        for channel, values in zip(source.channels, source.values.T, strict=True):
            table[channel] = np.interp(times, source.times, values).round(3)
        table.to_csv(folder / name, index=False)
    return folder


@pytest.fixture(scope="module")
def recordings(folder):
    return doae.read(folder)


@pytest.mark.parametrize("name", FORMATS)
def test_every_frame_reads_back_with_its_label(odd, folder, recordings, tmp_path, name, caplog):
    files = doae.write_annotations(odd, recordings, tmp_path, format=name, min_confidence=0.9)
    assert len(files) == (1 if name == "boris" else len(CLOCKS))
    frames = doae.label_frames(odd, recordings, min_confidence=0.9)
    assert set(frames.label) == {*ODD_NAMES, "unknown"}
    for recording in doae.read(folder, labels=tmp_path):
        expected = frames.label[frames.file == recording.name].map(tidy_name).tolist()
        assert [label or "unknown" for label in recording.labels] == expected, recording.name
    assert "matched no" not in caplog.text


@pytest.mark.parametrize("name", FORMATS)
def test_a_recording_that_is_all_unknown_stays_unlabelled(odd, folder, recordings, tmp_path, name):
    doae.write_annotations(odd, recordings, tmp_path, format=name)
    unsure = doae.FrameClassifier()
    unsure.model_ = replace(odd.fitted(), min_confidence=2)
    if name != "boris":
        doae.write_annotations(unsure, recordings[:1], tmp_path, format=name)
        assert not doae.read(folder, labels=tmp_path)[0].has_labels
    else:
        [file] = doae.write_annotations(unsure, recordings[:1], tmp_path, format=name)
        assert [x["events"] for x in json.loads(file.read_text())["observations"].values()] == [[]]


def test_a_boris_project_defines_all_that_it_uses(odd, recordings, tmp_path):
    [file] = doae.write_annotations(odd, recordings, tmp_path / "all.boris")
    project = json.loads(file.read_text("ascii"))
    codes = {x["code"] for x in project["behaviors_conf"].values()}
    subjects = {x["name"] for x in project["subjects_conf"].values()}
    assert "|" not in "".join(codes)
    assert set(project["observations"]) == set(CLOCKS)
    for observation in project["observations"].values():
        times, own_subjects, own_codes, _, _ = zip(*observation["events"], strict=True)
        assert list(times) == sorted(times)
        assert own_codes[::2] == own_codes[1::2]
        assert set(own_codes) <= codes
        assert set(own_subjects) <= subjects


def test_a_damaged_project_is_named(folder, tmp_path):
    (tmp_path / "a.boris").write_text('{"observations": {}}')
    with pytest.raises(doae.DoaeError, match=r"a\.boris is damaged, or is no BORIS project"):
        doae.read(folder / "late.csv", labels=tmp_path / "a.boris")


def test_an_elan_document_has_no_negative_time(odd, folder, tmp_path):
    [file] = doae.write_annotations(odd, folder / "early.csv", tmp_path / "a.eaf", min_confidence=0)
    root = ElementTree.parse(file).getroot()
    times = [int(slot.get("TIME_VALUE")) for slot in root.iter("TIME_SLOT")]
    assert (times[0], times[-1]) == (0, 42_000)
    assert len(root.findall("CONTROLLED_VOCABULARY/CV_ENTRY_ML")) == len(ODD_NAMES)


def test_an_edf_starts_with_its_recording_and_joins_epochs(odd, folder, tmp_path):
    data = folder / "day 2/dates.csv"
    [file] = doae.write_annotations(odd, data, tmp_path / "a.edf", every=1, min_confidence=0)
    edf = edfio.read_edf(file)
    assert (edf.reserved, edf.num_signals, edf.data_record_duration) == ("EDF+C", 0, 0)
    assert edf.startdatetime == START.tz_localize(None)
    assert sum(x.duration for x in edf.annotations) == pytest.approx(12)
    assert len(edf.annotations) < 12


def test_an_edf_with_signals_is_not_replaced(odd, unseen, tmp_path):
    edfio.Edf([edfio.EdfSignal(np.arange(10.0), 10)]).write(tmp_path / "night.edf")
    with pytest.raises(doae.DoaeError, match=r"night\.edf holds signals"):
        doae.write_annotations(odd, unseen, tmp_path / "night.edf")


def test_each_file_has_its_own_name_within_the_folder(odd, unseen, tmp_path):
    names = ["a.csv", "a.npy", "../b.csv.gz", "/c:1.5"]
    recordings = [unseen.replace(name=name) for name in names]
    files = doae.write_annotations(odd, recordings, tmp_path / "out", format="audacity")
    stems = ["a.csv", "a.npy", "b", "c_1.5"]
    assert files == [tmp_path / f"out/{stem}_predicted.txt" for stem in stems]
