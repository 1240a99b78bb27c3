import numpy as np

from doae import Recording
from doae.labeller.sample import Sampler
from doae.recordings.excerpts import Place
from doae.recordings.labels import label_counts
from doae.recordings.runs import Runs

BUDGET = 2**14


def counting(labels):
    """Each frame's value is its number. `labels` has those of each 1,000 frames."""
    starts = 1000 * np.arange(len(labels))
    runs = Runs(starts, starts + 1000, np.array(labels, dtype=object))
    return Recording(np.arange(1000 * len(labels)), rate=10, labels=runs, boundaries=[1500])


def test_a_sample_is_bounded_and_keeps_rare_classes_times_and_gaps():
    recording = counting(["sit"] * 150 + ["fall"] + ["walk", None] * 100)
    [sample] = Sampler(lambda _: None).sample([recording], BUDGET).values()
    frames = sample.values[:, 0].astype(int)
    assert 0.7 * BUDGET < len(sample) < 1.3 * BUDGET
    assert label_counts(sample)["fall"] == 1000
    assert np.array_equal(sample.times, frames / 10)
    assert np.array_equal(sample.labels, recording.labels[frames])
    follows_gap = (np.diff(frames) > 1) | (frames[1:] == 1500)
    assert sample.boundaries == tuple(np.flatnonzero(follows_gap) + 1)


def test_a_recent_edit_is_in_the_sample_however_many_labels_there_are():
    recordings = [counting(["sit", "walk"] * 20) for _ in range(30)]
    sample = Sampler(lambda _: None).sample(recordings, BUDGET, [Place(17, 5000, 6000)])
    assert 5500 in sample[17].values
