import numpy as np
import pytest

from doae.recordings.frames import ArrayFrames
from doae.recordings.stored import Origin, Stored

EVEN = np.round(np.arange(300) / 30, 4)


def stored(times, reads):
    frames = ArrayFrames(np.zeros((len(times), 1)), times)

    def read():
        reads.append(times)
        return [frames]

    return Stored.of(frames, np.array([0, len(times) - 1]), Origin(read), 0, "a")


@pytest.mark.parametrize("times", [EVEN, EVEN + 1.7e9, EVEN**2, np.zeros(3)])
def test_times_find_the_frames_that_they_would_in_memory(times):
    frames = stored(times, [])
    for time in [*times, *(times - 0.002), -np.inf, np.inf]:
        assert frames.frames_at(np.array([time])) == np.searchsorted(times, time)


def test_evenly_spaced_frames_are_found_without_reading():
    reads = []
    assert stored(EVEN, reads).frames_at(np.array([0.998, 5.01])).tolist() == [30, 151]
    assert not reads
