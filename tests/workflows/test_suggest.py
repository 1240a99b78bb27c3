import re
from itertools import combinations

import numpy as np
import pytest

import doae
from doae.recordings import excerpts
from doae.workflows import doubt
from doae.workflows import suggester as suggester_module
from doae.workflows.answered import at_random
from doae.workflows.suggester import Suggester

CLASSES = {"01A", "walking", "running"}


@pytest.fixture(scope="module")
def blank(train):
    return [r.replace(labels=None) for r in train]


@pytest.fixture(scope="module")
def encoder(blank):
    return doae.SignalEncoder(quick=True, random_state=0).fit(blank)


@pytest.fixture(scope="module")
def confused(train):
    """A classifier that has seen each run under two names."""
    renamed = [r.replace(labels=np.where(r.labels == "running", "jog", r.labels)) for r in train]
    return doae.FrameClassifier(quick=True, random_state=0).fit(train + renamed).fitted()


@pytest.fixture(scope="module")
def suggester(encoder, blank):
    return Suggester(encoder.fitted(), blank, seconds=1)


def classes_in(picks, train):
    return [label for x in picks for label in set(train[x.recording].labels[x.start : x.stop])]


def n_running(picks, train):
    return sum(np.sum(train[x.recording].labels[x.start : x.stop] == "running") for x in picks)


def answering(recordings, picks, answer):
    labels = [np.full(len(r), None) for r in recordings]
    for pick in picks:
        labels[pick.recording][pick.start : pick.stop] = answer
    return [r.replace(labels=own) for r, own in zip(recordings, labels, strict=True)]


def overlap(first, second):
    is_same = first.recording == second.recording
    return is_same and first.start < second.stop and second.start < first.stop


def test_the_table_has_the_columns_of_labels_csv_and_reasons(encoder, blank):
    table = doae.suggest(encoder, blank, count=4, seconds=1)
    assert table.columns.tolist() == ["file", "start", "end", "label", "origin", "why"]
    np.testing.assert_allclose(table.end - table.start, 1)
    assert set(table.origin) == {"suggested"}
    assert "of the time" in table.why[1]


def test_suggestions_cover_the_classes_and_avoid_what_is_labelled(suggester, blank, train):
    assert set(classes_in(suggester.suggest(blank, 3), train)) == CLASSES
    partly = [r.replace(labels=np.where(r.labels == "running", None, r.labels)) for r in train]
    assert set(classes_in(suggester.suggest(partly, 3), train)) == {"running"}
    assert suggester.suggest(train, 3) == []


def test_large_states_come_first_and_only_once(blank, train):
    finder = doae.StateFinder(n_states=3, random_state=0).fit(blank)
    states = finder.predict(blank)
    picks = Suggester(finder.fitted(), blank, seconds=1).suggest(blank, 4)
    met = [np.bincount(states[x.recording][x.start : x.stop]).argmax() for x in picks[:3]]
    assert sorted(met) == [0, 1, 2]
    assert all(f"state {state} " in pick.why for state, pick in zip(met, picks, strict=False))
    assert "state" not in picks[3].why


def test_a_stretch_that_holds_two_states_is_not_called_typical(blank):
    finder = doae.StateFinder(n_states=3, random_state=0).fit(blank)
    [first] = Suggester(finder.fitted(), blank, seconds=6).suggest(blank)
    states = finder.predict(blank)[first.recording][first.start : first.stop]
    named = {int(x) for x in re.findall(r"state (\d)", first.why)}
    assert first.why.startswith("A change")
    assert len(named) == 2
    assert named <= set(states)


def test_the_rivals_include_the_class_that_most_of_a_stretch_is_given(confused):
    probabilities = np.array([[0.99, 0.01, 0, 0]] * 5 + [[0, 0, 0.51, 0.49]] * 3)
    rivals = doubt.Opinion(confused, probabilities).rivals(np.arange(8))
    assert rivals == (confused.class_labels[0], confused.class_labels[2])


def test_a_skipped_stretch_is_not_offered_again_but_its_look_alikes_are(suggester, blank, train):
    before = suggester.suggest(blank, 3)
    after = suggester.suggest(answering(blank, before, "(skip)"), 20)
    assert not any(overlap(first, second) for first in before for second in after)
    assert set(classes_in(after[:3], train)) == CLASSES
    assert suggester.suggest(blank, 3) == before


def test_look_alikes_of_none_come_later_than_those_of_a_label(suggester, blank, train):
    draws = at_random(blank, seconds=1, count=20)
    runs = [x for x in draws if classes_in([x], train) == ["running"]][:2]
    after_none = suggester.suggest(answering(blank, runs, "(none)"), 15)
    after_label = suggester.suggest(answering(blank, runs, "running"), 15)
    assert n_running(after_none, train) < n_running(after_label, train)


def test_those_shown_are_left_out(suggester, blank):
    [first] = suggester.suggest(blank)
    assert not any(overlap(first, x) for x in suggester.suggest(blank, 20, shown=[first]))


def test_labels_from_naming_states_are_offered_for_checking(suggester, blank, train):
    named = [r.replace(origins="state") for r in train]
    assert suggester.suggest(named, 3) == suggester.suggest(blank, 3)


@pytest.mark.parametrize("judged", [2**21, 6000], ids=["run on all", "run on a sample"])
def test_a_classifiers_doubt_draws_the_picks_and_is_named(
    encoder, blank, train, confused, monkeypatch, judged
):
    monkeypatch.setattr(doubt, "JUDGED_VALUES", judged)
    monkeypatch.setattr(doubt, "JUDGED_PARTS", 8)
    monkeypatch.setattr(suggester_module, "TRUSTED_STRETCHES", 20)
    suggester = Suggester(encoder.fitted(), blank, seconds=1)
    partly = [train[0], *blank[1:]]
    picks = suggester.suggest(partly, 10, confused)
    assert n_running(picks, train) > 1.5 * n_running(suggester.suggest(partly, 10), train)
    assert any("torn" in x.why and "jog" in x.why and "running" in x.why for x in picks)


def test_picks_from_parts_of_much_data_lie_in_the_whole(encoder, blank, train, monkeypatch):
    monkeypatch.setattr(excerpts, "MAX_FRAMES", 2400)
    monkeypatch.setattr(excerpts, "N_EXCERPTS", 12)
    picks = Suggester(encoder.fitted(), blank, seconds=1).suggest(blank, 4)
    table = doae.suggest(encoder, blank, count=4, seconds=1)
    assert set(classes_in(picks, train)) == CLASSES
    np.testing.assert_allclose(table.start, [x.start / 50 for x in picks])


def test_no_stretch_crosses_a_gap_or_another_at_any_rate(encoder, blank):
    slow = doae.Recording(blank[0].values[::2], blank[0].channels, 25, boundaries=[10, 300])
    suggested = Suggester(encoder.fitted(), [slow], seconds=1).suggest([slow], 100)
    for picks in (suggested, at_random([slow], 1, 100)):
        assert max(x.stop - x.start for x in picks) == 25
        assert not any(x.start < gap < x.stop for x in picks for gap in slow.boundaries)
        assert not any(overlap(*pair) for pair in combinations(picks, 2))


def test_random_draws_follow_the_time_that_has_no_answer():
    labels = np.repeat(["walk", "(skip)", "(none)", None], 3000)
    recordings = [doae.Recording(np.zeros(12_000), labels=labels), doae.Recording(np.zeros(9000))]
    picks = at_random(recordings, seconds=2, count=200)
    assert all(x.start >= 9000 for x in picks if x.recording == 0)
    assert np.mean([x.recording for x in picks]) == pytest.approx(0.75, abs=0.1)


def test_constant_signals_and_a_few_frames_still_give_stretches(encoder):
    flat = [doae.Recording(np.zeros((n, 3)), ["x", "y", "z"], 50) for n in (1, 400)]
    picks = Suggester(encoder.fitted(), flat, seconds=1).suggest(flat, 100)
    assert {x.stop - x.start for x in picks} == {1, 50}
