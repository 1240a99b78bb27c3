import numpy as np
import onnxruntime
import pytest
from animals import animal, filmed, group, reordered
from synthetic import with_channels

import doae
from doae.stages.stage import through

SCENES = {
    "2-D": lambda seed: animal(seed, hidden=0.1),
    "3-D": lambda seed: animal(seed, 3, hidden=0.1),
    "pair": lambda seed: group(seed, 2, hidden=0.1),
}


def fit(recordings, **options):
    return doae.FrameClassifier(quick=True, random_state=0, **options).fit(recordings)


def derived(model, recording):
    """The signals before scaling, by name."""
    fitted = model.fitted()
    rows = through(fitted.scaling[:-1], fitted.intake.values(recording))
    return dict(zip(fitted.prepared.signals, rows.T, strict=True))


@pytest.fixture(scope="module")
def models():
    return {kind: fit([scene(0), scene(1)]) for kind, scene in SCENES.items()}


@pytest.mark.parametrize("kind", SCENES)
def test_labels_do_not_depend_on_the_camera_or_the_order_of_columns(models, kind, caplog):
    model, unseen = models[kind], SCENES[kind](5)
    [labels] = model.predict(unseen)
    assert np.mean(labels == unseen.labels) > 0.9
    others = [
        filmed(unseen, angle=2),
        filmed(unseen, scale=0.01),
        filmed(unseen, shift=5e6),
        reordered(filmed(unseen, -1, 40, -300)),
    ]
    for other in model.predict(others):
        assert np.mean(other == labels) >= 0.99
    assert not caplog.records


def test_the_order_of_columns_in_training_changes_no_label(models):
    scene = SCENES["2-D"]
    model = fit([reordered(scene(0)), reordered(scene(1))])
    np.testing.assert_array_equal(model.predict(scene(5)), models["2-D"].predict(scene(5)))


@pytest.mark.parametrize("kind", ["3-D", "pair"])
def test_the_file_a_stream_and_onnx_take_raw_points_and_agree(models, kind, tmp_path):
    models[kind].save(tmp_path / "model.doae")
    model = doae.load(tmp_path / "model.doae")
    values = filmed(SCENES[kind](5), 1, 30, 500).values.astype(np.float32)
    values[200:230] = np.nan
    [expected] = models[kind].predict_proba(values)
    np.testing.assert_array_equal(model.predict_proba(values)[0], expected)

    doae.export(model, tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    np.testing.assert_allclose(session.run(None, {"frames": values})[0], expected, atol=2e-3)

    stream = model.stream()
    parts = [*map(stream.feed, np.array_split(values, 9)), stream.finish()]
    live = np.concatenate([part.probabilities for part in parts])
    np.testing.assert_allclose(live, expected, atol=2e-3)


def test_speed_is_forward_and_in_body_sizes(models):
    unseen = animal(5)
    signals = derived(models["2-D"], filmed(unseen, 1, 50))
    walks = unseen.labels == "walk"
    # It walks 0.2 a frame, and its points lie about 1.4 from their centre.
    assert np.nanmedian(signals["body forward speed"][walks]) == pytest.approx(0.14, abs=0.02)
    assert np.nanmedian(signals["body turning"][walks]) == pytest.approx(0.02, abs=0.01)
    assert np.median(signals["nose forward"]) > 1 > -1 > np.median(signals["tail forward"])


def test_the_frame_survives_the_loss_of_all_but_two_points(models):
    whole = animal(5)
    is_kept = [name.startswith(("nose", "back")) for name in whole.channels]
    before = derived(models["2-D"], whole)
    after = derived(models["2-D"], whole.replace(values=np.where(is_kept, whole.values, np.nan)))
    is_rigid = whole.labels == "rest"
    for name in ("nose forward", "back sideways", "body speed"):
        np.testing.assert_allclose(after[name][is_rigid], before[name][is_rigid], atol=0.08)
    assert np.isnan(after["tail forward"]).all()


def test_another_animals_nearness_and_bearing(models):
    first = animal(5, prefix="m0 ")
    nose, tail = first.values[:, :2], first.values[:, -2:]
    ahead = first.values + np.tile(2 * (nose - tail), 7)
    pair = with_channels(first, **dict(zip(animal(5, prefix="m1 ").channels, ahead.T, strict=True)))
    signals = {name: np.median(x) for name, x in derived(models["pair"], pair).items()}
    assert signals["m1 forward of m0"] > 0.9 > -0.9 > signals["m0 forward of m1"]
    assert signals["m0 nose near m1 tail"] > 3 * signals["m0 nose near m1 nose"]


def test_in_a_crowd_each_animal_is_told_of_its_nearest():
    model = doae.SignalEncoder(random_state=0).fit(group(0, 5))
    assert [x for x in derived(model, group(1, 5)) if x.startswith("m0 near")] == [
        "m0 near nearest"
    ]


def test_signals_gaps_and_alarms_speak_of_the_inputs_channels():
    def with_light(seed):
        return with_channels(animal(seed), light=np.random.default_rng(99 + seed).normal(size=600))

    model = fit([with_light(seed) for seed in range(3)])
    unseen = with_light(5)
    assert tuple(model.signals_.index) == unseen.channels
    assert sorted(model.ranking_) == sorted(unseen.channels)
    assert model.ranking_[:2] == ["tail x", "tail y"]
    assert model.signals_.verdict["light"] == "noisy"

    holed = unseen.values.copy()
    holed[300:305, 0] = np.nan
    np.testing.assert_allclose(model.impute(holed)[0], unseen.values, atol=0.5)
    assert set(model.alarms(unseen)[0].blame.dropna()) <= {*unseen.channels, ""}


def test_a_rigid_bodys_rounding_is_no_signal():
    def rigid(seed):
        one = animal(seed)
        place = one.values[:, 6:8]
        values = np.hstack([place, place + np.array([1, 0]), place + np.array([0, 2])])
        return one.replace(values=values.astype(np.float32), channels=one.channels[:6])

    model = fit([rigid(0), rigid(1)]).fitted()
    assert not model.scale.gain[:6].any()


def test_keeping_place_learns_zones_and_warns_of_another_camera(caplog):
    def in_zones(seed):
        walker = animal(seed)
        shift = np.repeat([[-80.0, 0.0], [80.0, 0.0]] * 2, 150, axis=0)
        labels = np.where(shift[:, 0] < 0, "west", "east")
        values = walker.values + np.tile(shift, 7)
        return walker.replace(values=values, labels=labels, boundaries=[150, 300, 450])

    model = fit([in_zones(seed) for seed in range(3)], keep_place=True)
    assert model.score(in_zones(5)) > 0.95
    assert not caplog.records
    model.predict(filmed(in_zones(5), scale=0.5))
    assert "the body is 0.5 times its size in training" in caplog.text


def test_a_view_from_the_side_keeps_its_axes():
    model = doae.SignalEncoder(up="-y", random_state=0).fit(animal(0))
    upright = derived(model, animal(1))["nose vertical"]
    zoomed = derived(model, filmed(animal(1), scale=3, shift=9))["nose vertical"]
    upside_down = derived(model, filmed(animal(1), np.pi))["nose vertical"]
    np.testing.assert_allclose(zoomed, upright, atol=1e-4)
    np.testing.assert_allclose(upside_down, -upright, atol=1e-4)


def test_another_vertical_is_warned_of(models, caplog):
    unseen = animal(5, 3)
    swapped = unseen.values.reshape(-1, 3)[:, [1, 2, 0]].reshape(len(unseen), -1)
    models["3-D"].predict(unseen.replace(values=swapped))
    assert "r5.csv: in training z was up, and here the body does not stand that way" in caplog.text


def test_raw_points_on_request_and_a_word_for_options_that_do_nothing(caplog):
    model = fit([animal(0)], points="none", keep_place=True)
    assert model.fitted().prepared.signals == animal(0).channels
    assert "No points are taken for a body" in caplog.text
