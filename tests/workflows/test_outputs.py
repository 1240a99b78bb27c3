"""The tables of `predict`: clock times, epochs and summaries."""

import io

import numpy as np
import pandas as pd
import pytest
from synthetic import activity

import doae
from doae.recordings.clock import Clock
from doae.workflows.tables import Labeller


@pytest.fixture(scope="module")
def fitted(train):
    return doae.FrameClassifier(quick=True, random_state=0).fit(train)


@pytest.fixture
def predict(run, fitted, tmp_path):
    """20 s each of walking and running, as summer time begins. The last 5 s are empty."""
    fitted.save(tmp_path / "m.doae")
    day = activity(9, ["walking", "running"], run=1000)
    table = pd.DataFrame(day.values, columns=day.channels)
    table[-250:] = np.nan
    start = pd.Timestamp("2024-03-31 01:59:50", tz="Europe/Berlin")
    (tmp_path / "new").mkdir()
    for name, later in (("a", 0), ("b", 100)):
        stamps = start + pd.to_timedelta(later + day.times, "s")
        table.assign(time=stamps, subject="eve").to_csv(tmp_path / f"new/{name}.csv", index=False)
    return lambda options: pd.read_csv(io.StringIO(run(f"predict m.doae {options}").out))


def test_clock_times_are_kept_and_read_back(predict, run):
    frames = predict("new")
    assert frames.time[[499, 500]].tolist() == [
        "2024-03-31T01:59:59.980+01:00",
        "2024-03-31T03:00:00.000+02:00",
    ]
    run("predict m.doae new --segments -o new/labels.csv")
    labels = np.concatenate([recording.labels for recording in doae.read("new")])
    assert [label or "unknown" for label in labels] == frames.label.tolist()


def test_epochs(predict):
    epochs = predict("new/a.csv --every 10s")
    assert epochs.label[:3].tolist() == ["walking", "walking", "running"]
    assert epochs.loc[0, ["start", "end"]].str[11:].tolist() == ["01:59:50+01:00", "03:00:00+02:00"]
    assert len(epochs) == 4


def test_a_summary_keeps_missing_time_apart(predict):
    hours = predict("new --summary 1h --min-confidence 0")
    assert set(hours.subject) == {"eve"}
    assert hours.start.unique().tolist() == [
        "2024-03-31T01:00:00+01:00",
        "2024-03-31T03:00:00+02:00",
    ]
    totals = hours.groupby("label")[["seconds", "bouts"]].sum()
    assert totals.seconds.sum() == pytest.approx(140)
    assert totals.seconds["(missing)"] == pytest.approx(70)
    assert totals.seconds["walking"] == pytest.approx(40, abs=2)
    assert totals.bouts["running"] == 2
    steps = predict("new --summary 1s")
    assert steps.seconds.sum() == pytest.approx(140)
    assert steps.seconds.max() == pytest.approx(58, abs=5)


def test_a_summary_without_clocks_counts_from_each_start(predict):
    summary = predict("data --summary 10s")
    assert summary.groupby(["subject", "start"]).seconds.sum().round()["s1"].tolist() == [10, 10, 4]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--every soon", '--every is "soon". Give a length of time'),
        ("--summary 1ms", "a frame lasts 0.02 s, longer than a period of 0.001 s"),
        ("--every 1s --segments", "each make their own table"),
    ],
)
def test_mistakes(predict, run, options, message):
    assert message in run(f"predict m.doae new {options}", status=2).err


@pytest.mark.parametrize(("gain", "shift"), [(9.81, 0), (1 / 9.81, 0), (1, 273)])
def test_other_units_get_a_warning(fitted, unseen, gain, shift, caplog):
    fitted.predict([unseen, activity(1, ["01A"]), activity(2, ["running"])])
    fitted.predict(unseen.replace(values=unseen.values / 50 + [0, 0, 1]))  # At rest.
    assert not caplog.text
    fitted.predict(unseen.replace(values=unseen.values * [1, gain, 1] + [0, shift, 0]))
    assert 'r9.csv: the scale of "y" is far from training' in caplog.text


def test_unnamed_recordings_are_kept_apart(fitted, unseen):
    nameless = doae.Recording(unseen.values, unseen.channels, unseen.rate)
    summary = doae.summarise(fitted, [nameless, nameless], "1h")
    seconds = summary.groupby("subject").seconds.sum().to_dict()
    assert seconds == pytest.approx({"Recording 0": 24, "Recording 1": 24})


def test_a_confidence_in_percent_is_refused(fitted, unseen):
    with pytest.raises(doae.DoaeError, match=r"min_confidence is 80. Give a number from 0 to 1"):
        doae.label_frames(fitted, unseen, min_confidence=80)


@pytest.mark.parametrize(
    ("changes", "gain"),
    [({}, 1), ({"subject": None}, 1), ({"clock": Clock(1.7e9)}, 1), ({"clock": Clock(1.7e9)}, 1.1)],
    ids=["undated", "no subject", "dated", "dated, with other values"],
)
def test_exports_that_overlap_count_once(changes, gain, fitted, unseen):
    whole = unseen.replace(**changes)
    later = whole.replace(values=gain * whole.values, name="b.csv").cut(400, 1200)
    assert doae.summarise(fitted, [whole.cut(0, 800), later], "1h").seconds.sum() == pytest.approx(
        24
    )


def test_frames_with_no_rate_are_summed_at_the_models(fitted, unseen):
    assert doae.summarise(fitted, unseen.replace(rate=None), "1h").seconds.sum() == pytest.approx(
        24
    )


def test_a_class_called_unknown_stays_apart_from_low_confidence():
    columns = Labeller(("unknown", "walk"), 0.8).row_columns(np.array([[0.9, 0.1], [0.6, 0.4]]))
    assert columns["label"].tolist() == ["unknown", "(unsure)"]


def test_every_odd_recording_is_named(fitted, unseen, caplog):
    fitted.predict(
        [
            unseen,
            unseen.replace(values=unseen.values * 20, name="a"),
            unseen.replace(values=unseen.values * 20, name="b"),
            unseen.replace(values=unseen.values * [1, np.nan, 1], name="c"),
            unseen.replace(rate=2, name="d"),
        ]
    )
    empty, slow, large = caplog.messages
    assert empty.startswith('c: there is no value of "y"')
    assert slow.startswith("d: the rate is as low as 2 Hz, and the model's is 50 Hz")
    assert large.startswith('a, b: the scale of "x", "y", "z" is far')
