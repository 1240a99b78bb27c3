import numpy as np
import pandas as pd
import pytest

from doae import DoaeError, Recording, read
from doae.io.objects import as_recordings
from doae.recordings.label_copies import find_label_copies, without_label_copies

RNG = np.random.default_rng(0)
CODES = np.repeat(np.tile([0, 1, 2, 1, 0, 2], 4), 100)
LABELS = np.array(["sit", "walk", "run"], dtype=object)[CODES]
NOISE = RNG.normal(size=len(CODES))


def recording(labels=LABELS, **columns):
    return Recording(pd.DataFrame({"x": NOISE} | columns), labels=labels)


def only(labels, is_kept):
    return np.where(is_kept, labels, None)


@pytest.mark.parametrize(
    "columns",
    [
        {"code": 10 - 2.5 * CODES},
        {"late": np.roll(CODES, 2)},
        {"gaps": np.where(NOISE > 1, np.nan, CODES)},
        {"finer": np.where(np.arange(len(CODES)) < 1200, CODES, CODES + 3)},
        {"slow": np.interp(np.arange(len(CODES)), np.arange(0, len(CODES), 50), CODES[::50])},
        {"a": CODES == 0, "b": CODES == 1},
        {"Hypnogram": np.convolve(CODES, np.ones(20) / 20, "same")},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_copies_are_kept_out_and_named(columns, caplog):
    [kept] = without_label_copies([recording(**columns)])
    assert kept.channels == ("x",)
    assert all(f'"{name}" copies the labels' in caplog.text for name in columns)


def test_a_copy_of_which_only_some_is_labelled():
    labels = only(LABELS, np.arange(len(CODES)) % 100 < 30)
    assert find_label_copies([recording(labels, code=CODES)]).copies == ["code"]


def test_a_column_of_text_goes_whole_and_need_not_be_in_every_file():
    table = pd.DataFrame({"x": NOISE, "mode": LABELS, "label": LABELS})
    kept = without_label_copies(as_recordings([table, table[["x"]]]))
    assert [r.channels for r in kept] == [("x",), ("x",)]


def test_a_code_for_each_file():
    files = [recording("abc"[n % 3], code=np.full(len(NOISE), n % 3)) for n in range(6)]
    assert find_label_copies(files).copies == ["code"]


@pytest.mark.parametrize(
    "sensor",
    [
        100 * CODES + NOISE / 100,
        100 * CODES + NOISE.round(),
        np.arange(len(CODES)) // 100,
        np.roll(CODES, 15),
        np.zeros(len(CODES)),
    ],
    ids=["separates well", "coarse", "odometer", "lagging", "constant"],
)
def test_real_sensors_stay_without_a_word(sensor):
    assert find_label_copies([recording(sensor=sensor)]) == ([], [])


def test_a_valve_that_matches_a_few_labels_stays():
    valve = np.arange(len(CODES)) // 150 % 2
    labels = only(np.array(["idle", "fill"])[valve], np.arange(len(CODES)) < 600)
    assert find_label_copies([recording(labels, valve=valve)]) == ([], ["valve"])
    assert find_label_copies([recording(valve=CODES == 1)]) == ([], ["valve"])


def test_chosen_channels_stay():
    [kept] = without_label_copies([recording(code=CODES).replace(chosen=["Code"])])
    assert kept.channels == ("x", "code")


@pytest.mark.parametrize("options", [{"channels": ["x", "code"]}, {"keep_columns": ["code"]}])
def test_an_option_keeps_a_copy(options, tmp_path):
    pd.DataFrame({"x": NOISE, "code": CODES / 2, "label": LABELS}).to_csv(
        tmp_path / "a.csv", index=False
    )
    assert find_label_copies(read(tmp_path)).copies == ["code"]
    assert find_label_copies(read(tmp_path, **options)).copies == []


def test_a_copy_alone_is_refused():
    with pytest.raises(DoaeError, match='its only signal, "code", copies the labels'):
        without_label_copies([Recording(CODES, ["code"], labels=LABELS)])


@pytest.mark.parametrize(
    "frames", [[50, 150], [50, 150, 550], np.r_[20:80, 120:180]], ids=["two", "three", "a run each"]
)
def test_too_few_labels_prove_nothing(frames):
    labels = only(LABELS, np.isin(np.arange(len(CODES)), frames))
    warmth = np.arange(len(CODES)) // 90 % 2
    assert find_label_copies([recording(labels, warmth=warmth)]) == ([], [])
