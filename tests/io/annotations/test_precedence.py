"""What a labels.csv can say, and what it corrects."""

import pytest

import doae
from doae.errors import DoaeError
from doae.io import readers
from doae.io.annotations.attach import LabelFile, attach_labels
from doae.io.options import Options
from doae.recordings.details import Event
from doae.recordings.labels import labels_and_answers

HEADER = "file,start,end,label"
S = "(skip)"
N = "(none)"


@pytest.fixture
def read(tmp_path):
    """Reads six frames at 1 Hz, of which a column labels the last three, with these tables."""

    def read(*lines, others=(), **options):
        folder = tmp_path / "data"
        folder.mkdir(exist_ok=True)
        rows = [f"{at},{at * at % 5}.5,{'old' if at > 2 else ''}" for at in range(6)]
        (folder / "a.csv").write_text("\n".join(["time,x,label", *rows]))
        (folder / "labels.csv").write_text("\n".join(lines) + "\n")
        paths = [tmp_path / f"a{number}.txt" for number in range(len(others))]
        for path, text in zip(paths, others, strict=True):
            path.write_text(text)
        [recording] = doae.read(folder, labels=paths or None, **options)
        return recording

    return read


def said(recording):
    return labels_and_answers(recording).expanded().tolist()


@pytest.mark.parametrize(
    "rows, expected",
    [
        ([], [None, None, None, "old", "old", "old"]),
        (["a,1,4, (Skip) "], [None, S, S, "old", "old", "old"]),
        (["a,,,(skip)"], [S, S, S, "old", "old", "old"]),
        (["a,0,2,(skip)", "a,1,3,skip"], [S, "skip", "skip", "old", "old", "old"]),
        (["a,2,4,( NONE )"], [None, None, N, N, "old", "old"]),
        (["a,,,(none)", "a,1,2,walk"], [N, "walk", N, N, N, N]),
        (["a,0,5,(none)", "a,1,5,walk"], [N, "walk", "walk", "walk", "walk", "old"]),
        (["a,4,5,(unlabelled)"], [None, None, None, "old", None, "old"]),
        (["a,,,(unlabeled)"], [None] * 6),
    ],
)
def test_answers(read, caplog, rows, expected):
    assert said(read(HEADER, *rows)) == expected
    assert not caplog.messages


def test_an_answer_that_matches_nothing_is_named(read, caplog):
    read(HEADER, "b,0,2,(skip)")
    assert 'starting with "(skip)" in b' in caplog.text


def test_origins_are_kept_and_why_is_not_read(read):
    recording = read(f"{HEADER},origin,why", "a,0,1,sit, Accepted,", 'a,1,2,sit,,"far, new"')
    assert recording.origins.expanded().tolist() == ["accepted", None, None, None, None, None]
    assert read(f"{HEADER},origin", "a,,,sit,state").origins.values.tolist() == ["state"]


def test_a_misspelt_origin_is_not_taken_for_a_persons(read, caplog):
    with pytest.raises(DoaeError, match=r'line 3: the origin is "acepted". Leave it blank'):
        read(f"{HEADER},origin", "a,0,1,sit,drawn", "a,1,2,sit,acepted")
    assert said(read(f"{HEADER},origin", "a,0,1,sit,Norway"))[0] == "sit"
    assert "the column origin is passed over" in caplog.text


def test_it_corrects_another_programs_file(read):
    audacity = "0.000000\t3.000000\tsing\n"
    recording = read(HEADER, "a,0,1,(unlabelled)", "a,1,2,sit", others=[audacity])
    assert said(recording)[:3] == [None, "sit", "sing"]
    assert said(read(HEADER, "a,,,sit", others=[audacity]))[2:4] == ["sing", "sit"]


def test_a_table_in_its_own_layout_corrects_it_but_for_rows_with_an_origin(read):
    fixes = [f"{HEADER}\na,0,2,fixed\n"]
    assert said(read(HEADER, "a,1,3,sit", others=fixes))[:3] == ["fixed", "fixed", "sit"]
    assert said(read(f"{HEADER},origin", "a,1,3,sit,drawn", others=fixes))[1] == "sit"


def test_the_offset_moves_no_row_that_was_placed_on_the_signals(read):
    recording = read(f"{HEADER},origin", "a,0,1,sit,drawn", "a,1,2,walk,", label_offset=1)
    assert said(recording)[:3] == ["sit", None, "walk"]


@pytest.mark.parametrize("header", [HEADER, f"{HEADER},origin", "file,label,start,end,subject"])
def test_suggested_rows_can_be_pasted_under_a_shorter_header(read, header):
    recording = read(
        header, f"{HEADER},origin,why", "a,0,1,sit,suggested,new", "a,1,2,,random,fair"
    )
    assert said(recording)[:2] == ["sit", None]
    assert recording.subject is None


def test_labels_may_hold_other_delimiters(read):
    rows = [f"a,{at},{at + 1},a;b;c;d;e;f" for at in range(6)]
    assert said(read(HEADER, *rows, *rows)) == ["a;b;c;d;e;f"] * 6


def test_an_edit_corrects_the_labels_csv_of_a_subfolder(read, tmp_path):
    read(HEADER, "a,1,2,sit")
    (tmp_path / "labels.csv").write_text(f"{HEADER},origin\ndata/a.csv,0,3,walk,drawn\n")
    assert said(doae.read(tmp_path)[0])[:3] == ["walk"] * 3


def test_answers_outlast_the_choice_of_behaviours(read):
    assert said(read(HEADER, "a,0,1,(none)", behaviours=["old"]))[0] == N


def test_edits_lie_over_a_recordings_own_annotations_and_a_table_replaces_them(tmp_path):
    recording = doae.Recording(range(4), rate=1, name="a.edf", events=[Event(0, 4, "sleep")])
    path = tmp_path / "labels.csv"

    def after(*rows):
        path.write_text("\n".join([f"{HEADER},origin", *rows]))
        [result], _ = attach_labels([recording], tmp_path, [LabelFile(path, tmp_path)], Options())
        return said(result)

    assert after("a,0,1,wake,drawn", "a,3,4,(unlabelled),") == ["wake", "sleep", "sleep", None]
    assert after("a,0,1,wake,") == ["wake", None, None, None]


def test_a_labels_csv_that_is_named_may_be_empty(read, tmp_path):
    read(HEADER)
    (tmp_path / "labels.csv").write_text(f"{HEADER},origin\n")
    [recording] = doae.read(tmp_path / "data", labels=tmp_path / "labels.csv")
    assert said(recording)[-1] == "old"


def test_marks_reach_a_recording_that_is_left_in_its_file(read, monkeypatch):
    monkeypatch.setattr(readers, "LARGE", 50)
    recording = read(f"{HEADER},origin", "a,0,1,sit,state", "a,1,3,(none),")
    assert not recording.in_memory
    part = recording.cut(0, 2).loaded()
    assert said(part) == ["sit", N]
    assert part.origins.expanded().tolist() == ["state", None]
