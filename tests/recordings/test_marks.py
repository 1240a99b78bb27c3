import numpy as np
import pytest

from doae import Recording
from doae.errors import DoaeError
from doae.recordings import excerpts
from doae.recordings.labels import find_classes, labels_and_answers, scorable, with_background

SAID = ["walk", "(skip)", "(none)", None, "skip", "walk"]
ORIGINS = ["accepted", None, "random", None, "random", None]


def said(recording):
    return labels_and_answers(recording).expanded().tolist()


@pytest.fixture
def marked():
    return Recording(np.arange(6), labels=SAID, origins=ORIGINS)


def test_answers_among_the_labels_are_no_classes():
    labels = [" (SKIP) ", "( none )", "(Unlabelled)", "skip"]
    recording = Recording(np.arange(4), labels=labels)
    assert recording.labels.tolist() == [None, None, None, "skip"]
    assert recording.answers.expanded().tolist() == ["(skip)", "(none)", None, None]


def test_answers_go_with_classes_that_are_numbers():
    assert find_classes([Recording(np.arange(3), labels=[1, "(none)", 2])]).tolist() == [1, 2]


def test_an_answer_written_into_the_labels_counts_until_it_is_taken_out():
    recording = Recording(np.arange(2), labels=["walk", None])
    recording.labels[1] = "(none)"
    assert find_classes([recording]).tolist() == ["walk"]
    assert said(recording.cut(1, 2)) == ["(none)"]
    recording.labels[1] = None
    assert said(recording) == ["walk", None]


def test_copies_and_cuts_keep_the_marks(marked):
    part = marked.replace(subject="a").cut(1, 5)
    assert said(part) == SAID[1:5]
    assert part.origins.expanded().tolist() == ORIGINS[1:5]
    assert said(marked.replace(labels="sit")) == ["sit"] * 6
    assert said(marked.replace(answers=None))[1:3] == [None, None]


def test_excerpts_keep_the_marks_and_a_rare_answer(monkeypatch):
    monkeypatch.setattr(excerpts, "MAX_FRAMES", 1024)
    labels = np.full(40_000, None)
    labels[30_000:30_004] = "(none)"
    origins = np.where(labels == "(none)", "random", None)
    [part] = excerpts.excerpts(
        [Recording(np.arange(40_000), labels=labels, origins=origins)], 0
    ).values()
    frames = part.values[:, 0].astype(int)
    assert "(none)" in said(part)
    assert said(part) == labels[frames].tolist()
    assert part.origins.expanded().tolist() == origins[frames].tolist()


def test_a_models_labels_are_not_scorable_even_as_background(marked):
    assert scorable(marked).labels.tolist() == [None, None, None, None, "skip", "walk"]
    assert scorable(marked, ["random"]).labels.tolist() == [None, None, None, None, "skip", None]
    [filled] = with_background([scorable(marked)], "rest")
    assert filled.labels.tolist() == [None, None, "rest", "rest", "skip", "walk"]


def test_none_is_background_in_a_recording_without_labels_too():
    [filled] = with_background([Recording(np.arange(2), labels=["(none)", None])], "rest")
    assert filled.labels.tolist() == ["rest", None]


def test_an_unknown_origin_is_refused():
    with pytest.raises(DoaeError, match=r'origins include "guess".*one of: drawn, suggested'):
        Recording(np.arange(2), labels="walk", origins="guess")
