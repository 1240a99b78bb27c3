"""The commands that use a model, and that Python makes the same model and the same results."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from synthetic import write_folder

import doae


@pytest.fixture
def faulty(run, unseen, tmp_path):
    """The folder `new`, whose recording has a gap and a fault."""
    values = unseen.values.copy()
    values[300:320, 0] = np.nan
    values[700:760, 1] += 20
    return doae.read(write_folder(tmp_path / "new", [unseen.replace(values=values)], False))


@pytest.fixture
def loaded(run):
    """A classifier fitted in Python, from its file m.doae."""
    doae.FrameClassifier(quick=True, random_state=0).fit("data").save("m.doae")
    return doae.load("m.doae")


@pytest.fixture
def model_file(run, quick_model):
    quick_model.save("m.doae")


def assert_same(table, printed):
    blanks = dict.fromkeys(table.select_dtypes("number"), "")  # Text may be truly empty.
    read = pd.read_csv(io.StringIO(printed.out), keep_default_na=False, na_values=blanks)
    pd.testing.assert_frame_equal(table, read, check_dtype=False)


def test_python_and_the_command_write_the_same_file(run):
    doae.FrameClassifier(random_state=0).fit("data").save("m.doae")
    run("fit data -o command.doae --no-hold-out --no-report")
    assert Path("command.doae").read_bytes() == Path("m.doae").read_bytes()


def test_python_gives_the_tables_of_predict(run, loaded, faulty):
    frames = doae.label_frames(loaded, faulty)
    assert_same(frames, run("predict m.doae new"))
    unknown = loaded.predict_proba(faulty)[0].max(axis=1) < loaded.min_confidence_
    assert unknown.any()
    np.testing.assert_array_equal(frames.label == "unknown", unknown)
    assert_same(
        doae.label_segments(loaded, faulty, min_confidence=0),
        run("predict m.doae new --segments --min-confidence 0"),
    )
    assert_same(doae.label_epochs(loaded, faulty, 2), run("predict m.doae new --every 2s"))
    assert_same(doae.summarise(loaded, "data", "10s"), run("predict m.doae data --summary 10s"))


def test_python_gives_the_features_ranking_faults_and_fillings(run, loaded, faulty):
    assert json.loads(run("signals m.doae --keep 3 --json").out)["keep"] == loaded.ranking_
    codes = pd.read_csv(io.StringIO(run("embed m.doae new").out)).filter(like="z")
    np.testing.assert_allclose(loaded.transform(faulty)[0], codes, atol=1e-6)

    [alarms] = loaded.alarms(faulty)
    assert_same(alarms, run("score m.doae new"))
    np.testing.assert_allclose(loaded.anomaly_score(faulty)[0], alarms.score, atol=1e-3)
    episodes = doae.find_episodes(loaded, faulty)
    assert_same(episodes, run("score m.doae new --segments"))
    assert episodes.blame[0] == "y"

    run("impute m.doae new/r9.csv -o filled.csv")
    [filled] = loaded.impute(faulty)
    assert np.isfinite(filled).all()
    np.testing.assert_allclose(filled, doae.read("filled.csv")[0].values, atol=1e-3)


def test_a_model_of_whole_recordings_serves_only_signals(run, train):
    doae.RecordingClassifier(random_state=0).fit(train, ["a", "b"] * 2).save("m.doae")
    assert "verdict" in run("signals m.doae").out
    for command in ("predict", "embed"):
        message = run(f"{command} m.doae data", status=2).err
        assert "m.doae is a doae.RecordingClassifier. Use it from Python" in message


def test_impute_changes_only_the_missing_cells(run, loaded, faulty):
    data = b"\xef\xbb\xbf" + Path("new/r9.csv").read_bytes().replace(b"\n", b"\r\n")
    Path("new/r9.csv").write_bytes(data)
    Path("new/labels.csv").write_text("file,label\nr9.csv,walking\n")
    run("impute m.doae new -o filled")
    pairs = zip(data.split(b"\n"), Path("filled/r9.csv").read_bytes().split(b"\n"), strict=True)
    assert sum(old != new for old, new in pairs) == 20
    assert doae.read("filled")[0].labels[0] == "walking"
    run("impute m.doae new/r9.csv -o filled.parquet")
    assert pd.read_parquet("filled.parquet")["x"].notna().all()


@pytest.mark.parametrize(
    ("mark", "style"), [(",", '"{}"'), (",", " {}"), (";", "{}"), (" ", "{:>12}"), ("\t", '"{}"')]
)
def test_impute_keeps_the_quotes_and_spaces_of_other_cells(run, loaded, unseen, mark, style):
    rows = [["time", *unseen.channels]]
    rows += np.column_stack([unseen.times, unseen.values]).round(3).astype(str).tolist()
    rows[100][2] = "NaN"
    text = "\n".join(mark.join(map(style.format, row)) for row in rows)
    Path("a.csv").write_text(text)
    run("impute m.doae a.csv -o b.csv")
    before, after = text.split("NaN")
    filled = Path("b.csv").read_text()
    assert filled.startswith(before) and filled.endswith(after)
    assert float(filled[len(before) : -len(after)]) == pytest.approx(unseen.values[99, 1], abs=1)


def test_any_name_prints_on_any_console(run, tmp_path, unseen, monkeypatch):
    write_folder(tmp_path / "new", [unseen.replace(name="α.csv")])
    console = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr("sys.stdout", console)
    run("inspect new")
    assert rb"\u03b1.csv" in console.buffer.getvalue()


def test_an_option_that_takes_a_needed_channel_away_is_named(run, model_file, unseen):
    first, second, *_ = unseen.channels
    refusal = run(f"predict m.doae data --exclude {first}", status=2).err
    assert f'needs "{first}". Take it out of --exclude' in refusal
    refusal = run(f"predict m.doae data --channels {first}", status=2).err
    assert f'needs "{second}". Add it to --channels' in refusal


def test_score_says_that_it_wrote_a_page(run, model_file):
    assert "Wrote alarms.html." in run("score m.doae data -o alarms.csv").err
