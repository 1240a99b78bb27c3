"""Frames that are left in their files, but wait in memory for their first use."""

import pickle

import numpy as np
import pytest

import doae
from doae.io import readers

N_FILES = 4
N_FRAMES = 100
# Each frame has a value, a time and a line.
FILE_FRAME_BYTES = 3 * 8 * N_FRAMES


@pytest.fixture
def parsed(tmp_path, monkeypatch):
    """The names of the files in `tmp_path`, each time that one is parsed."""
    for number in range(N_FILES):
        rows = "".join(f"{at / 50:.9f},{np.sin(at + number):.9f}\n" for at in range(N_FRAMES))
        (tmp_path / f"{number}.csv").write_text(f"time,x\n{rows}")
    names = []

    def read_csv(path, options):
        names.append(path.name)
        return readers.read_csv(path, options)

    monkeypatch.setitem(readers.READERS, ".csv", read_csv)
    return names


def test_only_files_past_the_allowance_are_parsed_again(parsed, tmp_path, monkeypatch):
    expected = [recording.values for recording in doae.read(tmp_path)]
    monkeypatch.setattr(readers, "LARGE", 3 * FILE_FRAME_BYTES // readers.KEPT_LARGES)
    recordings = doae.read(tmp_path)
    assert not any(recording.in_memory for recording in recordings)
    parsed.clear()
    np.testing.assert_array_equal([recording.values for recording in recordings], expected)
    assert parsed == ["3.csv"]
    np.testing.assert_array_equal(recordings[0].values, expected[0])
    assert parsed == ["3.csv", "0.csv"]


def test_nothing_is_kept_of_huge_data(parsed, tmp_path, monkeypatch):
    size = sum(file.stat().st_size for file in tmp_path.iterdir())
    monkeypatch.setattr(readers, "LARGE", size - 1)
    monkeypatch.setattr(readers, "HUGE_LARGES", 1)
    recordings = doae.read(tmp_path)
    parsed.clear()
    assert recordings[0].values.shape == (N_FRAMES, 1)
    assert parsed == ["0.csv"]


def test_kept_frames_are_not_sent_to_other_processes(tmp_path, monkeypatch):
    values = np.random.default_rng(0).standard_normal((5000, 2))
    np.save(tmp_path / "a.npy", values)
    np.save(tmp_path / "b.npy", values)
    monkeypatch.setattr(readers, "LARGE", int(1.5 * values.nbytes))
    sent = pickle.dumps(doae.read(tmp_path)[0])
    assert len(sent) < values.nbytes / 10
    np.testing.assert_array_equal(pickle.loads(sent).values, values)
