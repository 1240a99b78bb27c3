import inspect

import numpy as np
import pytest

import doae
from doae.recordings import recording as module
from doae.recordings.clock import Clock
from doae.recordings.details import Event, Motion, Source, State
from doae.recordings.stored import Origin, Stored

VALUES = np.array([[0, 1], [2, np.nan], [4, 0], [6, 1], [8, 1]])
DETAILS = {
    "channels": ("x", "on"),
    "rate": 2,
    "subject": "ann",
    "name": "a",
    "source": Source("a.csv", ("1",)),
    "clock": Clock(60),
    "synced_start": 7.5,
    "units": {"x": "mm"},
    "chosen": frozenset(["x"]),
    "boundaries": (3,),
    "motion": Motion(("x",)),
    "states": {"on": State("mode", "on")},
    "silent": ("z",),
    "events": (Event(0, 1, "go"),),
    "max_gap": 9,
    "notes": ("a note",),
}


@pytest.fixture(params=["in memory", "stored"])
def recording(request):
    times = [0, 0.5, 1, 9, 9.5]
    own = doae.Recording(VALUES, labels=list("aabbb"), times=times, lines=np.arange(5), **DETAILS)
    if request.param == "in memory":
        return own
    origin = Origin(lambda: [own.frames])
    return own.replace(values=Stored.of(own.frames, own.ends.ravel(), origin, 0, "a"))


def test_a_copy_keeps_every_argument(recording):
    others = {"values", "labels", "answers", "origins", "times", "lines"}
    assert DETAILS.keys() | others == inspect.signature(doae.Recording).parameters.keys()
    for copy in (recording.replace(), recording.loaded(), recording.replace(values=VALUES)):
        assert {name: getattr(copy, name) for name in DETAILS} == DETAILS
        for name in others:
            np.testing.assert_array_equal(getattr(copy, name), getattr(recording, name))


def test_a_cut_keeps_its_times_wherever_the_frames_are(recording):
    part = recording.cut(1, 4)
    assert part.in_memory == recording.in_memory
    np.testing.assert_array_equal(part.values, VALUES[1:4])
    assert (part.times.tolist(), part.lines.tolist()) == ([0.5, 1, 9], [1, 2, 3])
    assert (part.labels.tolist(), part.boundaries) == (list("abb"), (2,))
    assert part.frames_at(np.array([0, 0.7, 99])).tolist() == [0, 1, 3]
    assert part.totals().tolist() == [[3, 2], [12, 1], [56, 1]]


def test_parts_cover_the_recording(recording, monkeypatch):
    monkeypatch.setattr(module, "PART_FRAMES", 2)
    places, parts = zip(*recording.in_parts(), strict=True)
    assert places == (slice(0, 2), slice(2, 4), slice(4, 5))
    np.testing.assert_array_equal(np.vstack([part.values for part in parts]), VALUES)


def test_times_follow_a_new_rate():
    recording = doae.Recording([1, 2, 3], rate=1)
    assert recording.replace(rate=2).times.tolist() == [0, 0.5, 1]
    recording.rate = 4
    assert recording.times.tolist() == [0, 0.25, 0.5]
