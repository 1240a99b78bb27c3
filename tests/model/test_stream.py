import io
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic import CHANNELS, QUICK, RATE, activity, write_folder

import doae
from doae import DoaeError
from doae.io.objects import as_recordings
from doae.workflows.demo import read_trials


@pytest.fixture(scope="module")
def models(train, default_model):
    """By their longest delay."""
    limited = {x: doae.FrameClassifier(max_delay=x, random_state=0).fit(train) for x in (0, 0.5)}
    return limited | {None: default_model}


def fed(stream, recording, sizes, timed=False):
    """The probabilities, and the most frames that any had to wait."""
    rows, start, wait = [], 0, 0
    while start < len(recording):
        frames = slice(start, start + sizes[len(rows) % len(sizes)])
        times = recording.times[frames] if timed else None
        rows.append(stream.feed(recording.values[frames], times).probabilities)
        start = min(frames.stop, len(recording))
        wait = max(wait, start - sum(map(len, rows)))
    return np.vstack([*rows, stream.finish().probabilities]), wait


def test_frame_by_frame_it_is_predict_after_the_stated_delay(model, unseen):
    rows, wait = fed(model.stream(), unseen, [1])
    np.testing.assert_allclose(rows, model.predict_proba(unseen)[0], atol=1e-4)
    assert wait == round(model.delay_ * RATE) <= 200


@settings(max_examples=20)
@given(
    st.lists(st.integers(1, 400), min_size=1, max_size=4),
    st.integers(1, 1200),
    st.sampled_from([0, 0.5, None]),
)
def test_any_chunking_of_any_length_with_gaps(models, unseen, sizes, length, delay):
    values = unseen.values.copy()
    values[30:40, 0] = values[500:700, 1] = np.nan
    times = unseen.times + 60 * (np.arange(len(unseen)) >= 800)
    recording = unseen.replace(values=values, times=times, boundaries=[800]).cut(0, length)
    rows, _ = fed(models[delay].stream(), recording, sizes, timed=True)
    np.testing.assert_allclose(rows, models[delay].predict_proba(recording)[0], atol=1e-4)


@pytest.mark.parametrize("delay", [0, 0.5])
def test_no_label_looks_further_than_max_delay(models, unseen, delay):
    model = models[delay]
    assert model.delay_ == delay
    assert model.score(unseen) > 0.9
    changed = unseen.replace(values=np.where(unseen.times[:, None] > 9.99, 9, unseen.values))
    before, after = model.predict_proba([unseen, changed])
    known = 500 - int(delay * RATE)
    np.testing.assert_allclose(before[:known], after[:known], atol=1e-6)


@pytest.mark.parametrize("rate", [20, 120])
@pytest.mark.parametrize("timed", [False, True])
def test_other_rates(models, unseen, rate, timed):
    times, model = np.arange(20 * rate) / rate, models[None]
    values = np.column_stack([np.interp(times, unseen.times, x) for x in unseen.values.T])
    recording = doae.Recording(values, CHANNELS, rate)
    stream = model.stream(rate=None if timed else rate)
    rows, wait = fed(stream, recording, [1, 2, 3], timed)
    np.testing.assert_allclose(rows, model.predict_proba(recording)[0], atol=1e-3)
    assert wait / rate <= model.stream(rate=rate).delay


def uneven(kind):
    """When frames were taken, and their stamps."""
    even, fast = np.arange(24 * RATE) / RATE, np.arange(48 * RATE) / (2 * RATE)
    is_lost = np.random.default_rng(0).random(len(even)) < 0.2
    k = np.arange(len(fast))
    taken = {
        "lost": even[~is_lost],
        "lost later": even[~is_lost | (even < 8)],
        "faster later": np.append(even[even < 8], fast[fast >= 8]),
        "slower later": np.append(even[even < 8], even[even >= 8][::2]),
    }.get(kind, fast)
    stamps = {"packets": k // 20 * 20 / (2 * RATE) + k % 20 * 1e-4, "whole seconds": fast // 1}
    return taken, stamps.get(kind, taken)


@pytest.mark.parametrize(
    "kind", ["lost", "lost later", "faster later", "slower later", "packets", "whole seconds"]
)
@pytest.mark.parametrize("sizes", [[1, 2, 3], [5000]])
def test_uneven_frames_are_labelled_as_predict_does(models, unseen, kind, sizes):
    taken, stamps = uneven(kind)
    values = np.column_stack([np.interp(taken, unseen.times, x) for x in unseen.values.T])
    [recording] = as_recordings(pd.DataFrame(values, columns=CHANNELS).assign(time=stamps))
    rows, _ = fed(models[None].stream(), recording, sizes, timed=True)
    [expected] = models[None].predict_proba(recording)
    assert np.mean(rows.argmax(axis=1) == expected.argmax(axis=1)) > 0.97


def test_motion_capture_that_turns_round():
    trials = read_trials()[:24]
    model, trial = doae.FrameClassifier(quick=True, random_state=0).fit(trials), trials[-1]
    values, turning = trial.values.copy(), trial.channels.index(trial.motion.angles[1])
    values[:, turning] = (5 * np.arange(len(trial)) + 180) % 360 - 180
    trial, stream = trial.replace(values=values), model.stream()
    rows = [stream.feed(trial.cut(at, at + 7)).probabilities for at in range(0, len(trial), 7)]
    rows = np.vstack([*rows, stream.finish().probabilities])
    np.testing.assert_allclose(rows, model.predict_proba(trial)[0], atol=1e-3)


def test_tables_named_columns_and_a_reused_buffer(models, unseen):
    model, buffer = models[0.5], np.zeros(4)
    stream, labels = model.stream(channels=["spare", "z", "y", "x"]), []
    for frame in unseen.values:
        buffer[1:] = frame[::-1]
        labels += stream.feed(buffer).labels.tolist()
    assert labels + stream.finish().labels.tolist() == model.predict(unseen)[0].tolist()
    table = pd.DataFrame(unseen.values, columns=CHANNELS).assign(time=unseen.times + 5)
    due = stream.feed(table[["z", "time", "x", "y"]])
    assert (due.times[0], due.labels.tolist()) == (5, labels)


def test_bad_input_changes_nothing(models, unseen):
    stream, values, times = models[0].stream(), unseen.values, unseen.times
    first = stream.feed(values[:300], times[:300])
    with pytest.raises(DoaeError, match=r"shape \(5, 2\). Give \(frames, 3\), with the channels x"):
        stream.feed(values[:5, :2])
    with pytest.raises(DoaeError, match="times do not fit"):
        stream.feed(values[:5], times[:5])
    with pytest.raises(DoaeError, match="must be numbers"):
        stream.feed(["a", "b", "c"])
    labels = np.append(first.labels, stream.feed(values[300:], times[300:]).labels)
    np.testing.assert_array_equal(labels, models[0].predict(unseen)[0])
    with pytest.raises(DoaeError, match="longest delay is -1"):
        doae.FrameClassifier(max_delay=-1).fit(unseen)


def test_memory_is_constant(models, unseen):
    stream, held = models[None].stream(), []
    tracemalloc.start()
    for turn in range(40):
        stream.feed(unseen.values, unseen.times + turn * unseen.duration)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] - held[9] < 100_000  # The frames alone are 900,000 bytes.


class Trickle(io.BytesIO):
    def read1(self, _=-1):
        return super().read1(997)


@pytest.fixture
def stream(run, models, unseen, monkeypatch, tmp_path):
    """What `doae stream` prints for some text, and `doae predict` for the clean file."""
    models[None].save("m.doae")
    write_folder(tmp_path / "new", [unseen])

    def stream(text, options="", encoding="utf-8", status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Trickle(text.encode(encoding))))
        return run(f"stream m.doae {options}", status)

    stream.text = (tmp_path / "new" / unseen.name).read_text()
    stream.expected = pd.read_csv(io.StringIO(run("predict m.doae new").out)).drop(columns="file")
    return stream


def assert_same(printed, expected):
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed.out)), expected, atol=2e-4)


@pytest.mark.parametrize(
    ("change", "options", "encoding"),
    [
        (lambda x: x, "", "utf-8"),
        (lambda x: x.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), "", "utf-8-sig"),
        (lambda x: "Prüfstand 3\nRate\t50\n\n" + x.upper().replace(",", "\t"), "", "utf-16"),
        (lambda x: x.replace("subject\n", "subject\ns,µV,µV,µV\n\n").rstrip(), "", "cp1252"),
        (lambda x: x.replace("time,x", "when,old"), "--rename old=x --time-column when", "utf-8"),
        (lambda x: "\n".join(y.partition(",")[2] for y in x.split("\n")), "--rate 50", "utf-8"),
    ],
)
def test_the_command_prints_what_predict_does(stream, change, options, encoding):
    printed = stream(change(stream.text), options, encoding)
    assert_same(printed, stream.expected)
    [line] = printed.err.splitlines()
    assert line.startswith("A label looks up to 3.34 s ahead")


def test_dates_and_milliseconds(stream):
    table = pd.read_csv(io.StringIO(stream.text))
    in_ms = table.assign(time=(1000 * table.time).round()).to_csv(index=False)
    assert_same(stream(in_ms, "--rate 50"), stream.expected)
    dates = pd.Timestamp("2024-03-31 23:59:50") + pd.to_timedelta(table.time, "s").dt.round("ms")
    for layout, shown in (("%d.%m.%Y %H:%M:%S.%f", "%Y-%m-%dT%H:%M:%S.%f"), ("%H:%M:%S.%f",) * 2):
        printed = stream(table.assign(time=dates.dt.strftime(layout)).to_csv(index=False))
        assert_same(printed, stream.expected.assign(time=dates.dt.strftime(shown).str[:-3]))


def test_bad_lines_are_reported_and_passed_over(stream):
    lines = stream.text.split("\n")
    bad = {
        "1.0,1,1,1,,,7": "it has 7 cells, and the header has 6",
        "2.0,1,oops,1,,": '"oops" in the column "y" is not a number',
        "soon,1,1,1,,": '"soon" in the column "time" is not a time',
        "0.5,1,1,1,,": "time goes back",
        '\0"' + "9" * 200_000: "it is past the limit of 131,072 characters",
    }
    for at, line in enumerate(bad, 1):
        lines.insert(100 * at, line)
    printed = stream("\n".join(lines))
    assert_same(printed, stream.expected)
    for at, problem in enumerate(bad.values(), 1):
        assert f"stdin, line {100 * at + 1}: {problem}. The line is skipped." in printed.err


def test_a_short_stream_is_warned_of_other_units(stream):
    table = pd.read_csv(io.StringIO(stream.text))
    table[list(CHANNELS)] *= 100
    assert "far from training" in stream(table.to_csv(index=False)).err


def test_a_clock_that_starts_again_is_a_new_recording(stream):
    printed = stream(stream.text + stream.text.partition("\n")[2])
    assert_same(printed, pd.concat([stream.expected] * 2, ignore_index=True))
    assert "line 1202: time starts again" in printed.err


def test_a_header_without_the_channels_is_refused(stream):
    renamed = stream(stream.text.replace(",y,", ",w,"), status=2)
    assert 'stdin: the channel "y" is missing' in renamed.err
    assert "no header that names the model's channels" in stream("1,2,3\n" * 9, status=2).err


def test_text_states(run, tmp_path, monkeypatch):
    table = pd.read_csv(write_folder(tmp_path / "plant", [activity(1)]) / "r1.csv")
    table["mode"] = np.where(table.label == "walking", "Auto", "Manual run")
    table.to_csv("plant/r1.csv", index=False)
    run(f"fit plant -o m.doae --no-report --no-hold-out --max-delay 200ms {QUICK}")
    assert doae.load("m.doae").delay_ == 0.2
    expected = pd.read_csv(io.StringIO(run("predict m.doae plant").out)).drop(columns="file")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Trickle(table.to_csv().encode())))
    assert_same(run("stream m.doae"), expected)


def test_labels_come_while_the_pipe_is_open_without_jax_or_scikit_learn(models, unseen, tmp_path):
    models[0].save(tmp_path / "m.doae")
    script = (
        "import sys; sys.modules.update(jax=None, sklearn=None)\n"
        "from doae.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, "stream", tmp_path / "m.doae"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as doae:
        print("time,x,y,z", file=doae.stdin)
        for at in range(40):
            print(at / RATE, *unseen.values[at], sep=",", file=doae.stdin, flush=True)
            assert at or doae.stdout.readline() == "time,label,confidence\n"
            assert float(doae.stdout.readline().split(",")[0]) == at / RATE
    assert doae.returncode == 0


@pytest.mark.parametrize("names", [CHANNELS, list(range(len(CHANNELS)))])
def test_a_dataframes_rows_are_matched_by_name(train, unseen, names):
    named = [recording.replace(channels=list(map(str, names))) for recording in train]
    model = doae.FrameClassifier(quick=True, random_state=0).fit(named)
    table = pd.DataFrame(unseen.values[:300], columns=names)
    [expected] = model.predict_proba(unseen.values[:300])
    times = 100 + unseen.times[:300]
    for rows in table[names[::-1]], table[names[::-1]].assign(time=times, subject="ann"):
        stream = model.stream()
        parts = [stream.feed(row) for _, row in rows.iterrows()] + [stream.finish()]
        np.testing.assert_allclose(np.vstack([x.probabilities for x in parts]), expected, atol=1e-3)
    np.testing.assert_allclose(np.concatenate([x.times for x in parts]), times)
