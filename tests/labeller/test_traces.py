from base64 import b64decode

import numpy as np
import pytest
from labelling import opened

import doae
from doae import Recording
from doae.io import readers
from doae.labeller import copies, traces
from doae.labeller.spectrogram import channel_spectrogram
from doae.labeller.traces import Traces

RATE = 100
SPIKE = 123_457


@pytest.fixture(scope="module")
def long():
    """A tone of 10 Hz with one spike, and a gap of 500 s after 2,000 s."""
    steps = np.arange(300_000)
    values = np.column_stack([np.sin(2 * np.pi * 10 * steps / RATE), np.full(len(steps), np.nan)])
    values[SPIKE, 0] = 50
    times = steps / RATE + 500 * (steps >= 200_000)
    return Traces(Recording(values, ["tone", "dead"], RATE, times=times, boundaries=[200_000]))


@pytest.mark.parametrize("span", [0.05, 7, 90, 1100, 1300, 7000, 1e7])
def test_a_spike_of_one_frame_shows_at_every_zoom_in_its_place(long, span):
    start = SPIKE / RATE - 0.3 * span
    view = long.signals(start, start + span, 900, ["tone"])
    [channel] = view["channels"]
    if view["kind"] == "frames":
        assert view["times"][np.argmax(channel["values"])] == SPIKE / RATE
    else:
        assert np.nanmax(channel["high"]) == 50
        assert abs(np.nanargmax(channel["high"]) - 0.3 * 900) <= 1


def test_each_pixel_has_the_extremes_of_its_frames(long):
    [channel] = long.signals(10.005, 19.005, 300, ["tone"])["channels"]
    frames = long.recording.values[1001:1901, 0].reshape(300, 3)
    assert channel["low"] == frames.min(axis=1).tolist()
    assert channel["high"] == frames.max(axis=1).tolist()


def test_gaps_and_missing_values_are_empty(long):
    tone, dead = long.signals(-500, 4000, 9, ["tone", "dead"])["channels"]
    assert np.isnan(tone["low"]).tolist() == [at in (0, 5, 8) for at in range(9)]
    assert np.isnan(dead["low"]).all()
    assert long.signals(2499.99, 2500.02, 900, ["tone"])["breaks"] == [1]
    assert long.signals(-9, -8, 900, ["tone"])["times"][0] == 0


def test_one_spike_does_not_flatten_the_range(long):
    assert long.ranges == [pytest.approx((-0.95, 0.95), abs=0.01), (0, 1)]


def test_a_spectrogram_shows_a_tone_at_its_frequency(long):
    view = channel_spectrogram(long, 1900, 2100, 20, "tone")
    levels = np.frombuffer(b64decode(view["levels"]), np.uint8).reshape(view["rows"], 20)
    frequencies = view["top"] * (1 - levels[:, :10].argmax(axis=0) / view["rows"])
    assert frequencies == pytest.approx(10, abs=0.5)
    assert not levels[:, 10:].any()


def test_a_recording_left_in_its_file_is_viewed_and_labelled_from_a_copy(tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(readers, "LARGE", 2**14)
    monkeypatch.setattr(copies, "PART_FRAMES", 700)
    monkeypatch.setattr(traces, "PART_FRAMES", 700)
    values = np.random.default_rng(0).standard_normal((3000, 2))
    np.save(tmp_path / "a.npy", values)
    whole = Traces(Recording(values, rate=RATE))
    with opened(tmp_path / "a.npy", rate=RATE) as page:
        channels = [x["name"] for x in page.get("recording", recording=0)["channels"]]
        assert isinstance(page.session.space.traces(0).recording.frames, copies.Copied)
        for start, end in [(6.505, 7.505), (0.005, 30.005)]:
            view = page.get(
                "signals", recording=0, start=start, end=end, width=50, channel=channels
            )
            assert (
                view["channels"][1]["high"]
                == whole.signals(start, end, 50, ["1"])["channels"][0]["high"]
            )
        page.label(6, 8, "walk")
    assert doae.read(tmp_path / "a.npy", rate=RATE)[0].runs.starts.tolist() == [0, 600, 800]
