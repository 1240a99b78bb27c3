import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score, homogeneity_score
from synthetic import STYLES, activity

import doae

SCRIPT = ["walking", "01A", "walking", "running", "01A", "walking", "running", "walking"]


@pytest.fixture(scope="module")
def recordings():
    return [activity(seed, SCRIPT[seed:] + SCRIPT[:seed], run=300) for seed in range(3)]


@pytest.fixture(scope="module")
def finder(recordings):
    return doae.StateFinder(random_state=0).fit([r.replace(labels=None) for r in recordings])


def states_of(finder, recordings):
    return np.concatenate(finder.predict(recordings))


def labels_of(recordings):
    return np.concatenate([r.labels for r in recordings])


def test_it_finds_how_many_states_there_are_and_knows_them_again(finder):
    new = [activity(9, run=300)]
    assert finder.n_states_ == len(STYLES)
    assert adjusted_rand_score(labels_of(new), states_of(finder, new)) > 0.9


def test_states_are_numbered_by_share_and_do_not_flicker(finder, recordings):
    states = states_of(finder, recordings)
    assert np.all(np.diff(np.bincount(states)) <= 0)
    assert np.count_nonzero(np.diff(finder.predict(recordings)[0])) == len(SCRIPT) - 1


def test_labels_have_no_part_in_it(finder, recordings):
    with_labels = clone(finder).fit(recordings)
    np.testing.assert_array_equal(states_of(with_labels, recordings), states_of(finder, recordings))


@pytest.mark.parametrize("count", [2, 6])
def test_another_count_splits_or_joins_the_states(finder, recordings, count):
    other = states_of(finder.clone(n_states=count).fit(recordings), recordings)
    own = states_of(finder, recordings)
    fewer, more = sorted([own, other], key=np.max)
    assert len(np.unique(other)) == count
    assert homogeneity_score(fewer, more) > 0.93


@pytest.mark.parametrize("named", [True, False], ids=["subjects", "days"])
def test_offsets_and_gains_make_no_states(recordings, named):
    rng = np.random.default_rng(0)
    worn = [
        r.replace(
            values=r.values * rng.uniform(0.8, 1.25, 3) + rng.normal(0, 2, 3),
            subject=f"s{number}" if named else None,
        )
        for number, r in enumerate(2 * recordings)
    ]
    states = np.concatenate(doae.StateFinder(random_state=0).fit_predict(worn))
    assert adjusted_rand_score(labels_of(worn), states) > 0.9


def test_what_only_one_subject_does_is_still_a_state():
    scripts = [4 * ["01A", "walking"], 4 * ["walking", "running"]]
    recordings = [activity(seed, script, run=400) for seed, script in enumerate(scripts)]
    states = np.concatenate(doae.StateFinder(random_state=0).fit_predict(recordings))
    assert adjusted_rand_score(labels_of(recordings), states) > 0.9


def test_the_blur_at_a_step_is_no_state():
    rng = np.random.default_rng(0)
    truth = np.repeat(np.cumsum(rng.integers(1, 4, 30)) % 4, 250)
    values = rng.normal(size=(4, 3))[truth] + 0.05 * rng.normal(size=(len(truth), 3))
    finder = doae.StateFinder(random_state=0).fit(values)
    assert finder.n_states_ == 4
    assert adjusted_rand_score(truth, finder.predict(values)[0]) > 0.93


def test_noise_is_one_state():
    noise = np.random.default_rng(0).normal(size=(3, 4000, 2))
    finder = doae.StateFinder(random_state=0).fit(list(noise))
    assert finder.n_states_ == 1
    assert not finder.predict(noise[0])[0].any()


@pytest.mark.parametrize("n_frames", [2, 9, 60])
def test_any_length_gets_a_state_for_every_frame(n_frames, caplog):
    values = np.random.default_rng(0).normal(size=(n_frames, 2))
    [states] = doae.StateFinder(n_states=80, random_state=0).fit_predict(values)
    assert states.shape == (n_frames,)
    assert "too short or too even for 80 states" in caplog.text


def test_recordings_of_one_frame_get_states():
    frames = list(np.random.default_rng(0).normal(size=(30, 1, 2)))
    assert [len(x) for x in doae.StateFinder(random_state=0).fit_predict(frames)] == [1] * 30


@pytest.mark.parametrize("count", [0, 2.5, 101])
def test_a_wrong_count_is_refused(recordings, count):
    with pytest.raises(doae.DoaeError, match="n_states"):
        doae.StateFinder(n_states=count).fit(recordings)


def test_a_saved_model_streams_and_exports_the_same_states(finder, recordings, tmp_path):
    import onnxruntime

    finder.save(tmp_path / "states.doae")
    loaded = doae.load(tmp_path / "states.doae")
    [expected] = finder.predict_proba(recordings[0])
    np.testing.assert_array_equal(loaded.predict_proba(recordings[0])[0], expected)

    stream = doae.label_stream(loaded)
    parts = [*map(stream.feed, np.array_split(recordings[0].values, 7)), stream.finish()]
    assert np.concatenate([x["label"] for x in parts]).tolist() == expected.argmax(1).tolist()

    doae.export(loaded, tmp_path / "states.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "states.onnx")
    frames = {session.get_inputs()[0].name: recordings[0].values.astype(np.float32)}
    np.testing.assert_allclose(session.run(None, frames)[0], expected, atol=2e-3)


def test_the_delay_can_be_limited(recordings):
    assert doae.StateFinder(max_delay=0.5, random_state=0).fit(recordings).delay_ <= 0.5


def test_states_are_described_and_matched_to_classes(finder, recordings):
    table = doae.describe_states(finder, recordings)
    assert table.matches[0] == "walking"
    assert set(table.matches) == set(STYLES)
    assert table.share[0] == pytest.approx(0.5, abs=0.03)
    assert table.median_bout[1] == pytest.approx(6, abs=0.5)
    assert "calm" in table.signals[table.matches == "01A"].item()
    assert table.subject.isna().all()


def test_a_state_of_one_subject_and_one_with_no_label_are_named(finder):
    scripts = [["walking", "01A"] * 2] * 2 + [["walking", "running"]]
    recordings = [activity(seed, script, run=300) for seed, script in enumerate(scripts)]
    recordings[2] = recordings[2].replace(labels=None)
    table = doae.describe_states(finder, recordings)
    [running] = finder.predict(recordings[2])[0][-1:]
    assert table.subject.dropna().to_dict() == {running: "s2"}
    assert table.index[table.matches.isna()].tolist() == [running]


def test_naming_leaves_labels_alone_and_knows_its_states(finder, recordings):
    first, second = recordings[0], recordings[1].replace(labels=None)
    rows = doae.name_states(finder, [first, second], {1: "other", 2: "other"})
    assert rows[["file", "label", "origin"]].drop_duplicates().to_numpy().tolist() == [
        [second.name, "other", "state"]
    ]
    with pytest.raises(doae.DoaeError, match=r'no state "3"\. The states are 0 to 2'):
        doae.name_states(finder, second, {3: "x"})
