"""Labels from other programs. Recordings have a frame a second, and a letter shows each label."""

import pandas as pd
import pytest

import doae
from doae import DoaeError

RIGHT = ".wwsss.."


@pytest.fixture
def label(tmp_path):
    """Attach `text` to anna's monday.csv, which starts at 09:00, and any `others`."""
    folder = tmp_path / "data"
    folder.mkdir()

    def label(text, name="notes.csv", others=(), zone="", **options):
        for file, subject, start in [("monday", "anna", "2024-05-13 09:00"), *others]:
            times = pd.date_range(start + zone, periods=8, freq="s")
            table = pd.DataFrame({"time": times, "x": [1.5, 2.5] * 4, "subject": subject})
            table.to_csv(folder / f"{file}.csv", index=False)
        (tmp_path / name).write_text(text)
        found = doae.read(folder, labels=tmp_path / name, **options)
        marks = ([None] * 8 if r.labels is None else r.labels for r in found)
        return " ".join("".join((x or ".")[0] for x in labels) for labels in marks)

    return label


ELAN_ROWS = "Behavior\t\t1.0\t3.0\t2.0\twalk\nBehavior\t\t3.0\t6.0\t3.0\tstate\n"
TABLES = {
    "BORIS variables": (
        "Observation id,FPS,Stage,Start time,Time,Status,Subject,Behavior,Behavioral category,"
        "Modifier #1,Behavior type,Time\n"
        + "".join(
            f"obs,25,adult,9,noon,well,,{row}\n"
            for row in [
                "walk,,slow,START,1",
                "walk,,fast,START,1.5",
                "walk,,slow,STOP,2",
                "walk,,fast,STOP,3",
                "sit,,,START,3",
                "sit,,,STOP,6",
            ]
        )
    ),
    "binary": "time\twalk\tsit\n0\t0\t0\n1\t1\t0\n2\t1\t0\n3\t0\t1\n4\t0\t1\n5\t0\t1\n",
    "Audacity spectral": "1.000000\t3.000000\twalk\n\\\t80.0\t90.0\n3.000000\t6.000000\tstage\n",
    "Audacity, short numbers": "1.0\t3.0\twalk\n\\\t80.0\t90.0\n3.0\t6.0\tsit\n",
    "Audacity, whole numbers": "1\t3\twalk\n3\t6\tsit\n\\\t-1\t90\n",
    "ELAN names like headings": ELAN_ROWS,
    "ELAN comments": ELAN_ROWS + 'notes\t\t0.0\t7.0\t7.0\t"rain\n',
    "ELAN as CSV": ELAN_ROWS.replace("\t", ",") + "notes,,0.0,7.0,7.0,rain\n",
    "ELAN ms": "act\tann\t1000\t3000\t2000\tw\ta.eaf\nact\tann\t3000\t6000\t3000\ts\ta.eaf\n",
    "ELAN durations": "act\t\t1.0\t2.0\tw\nact\t\t3.0\t2.0\ts\nact\t\t5.0\t1.0\ts\n",
    "ELAN ends": "act\t\t1.0\t3.0\tw\nact\t\t3.0\t6.0\ts\n",
    "ELAN tiers as behaviours": "walk\t\t1.0\t3.0\t2.0\t\nsit\t\t3.0\t6.0\t3.0\t\n",
    "frames": "start_frame,end_frame,label\n1,3,walk\n3,6,sit\n",
    "last frames": "StartFrame,EndFrame,label\n1,2,walk\n3,5,sit\n",
    "each frame": "frame,label\n0,NA\n1,w\n2,w\n3,s\n4,s\n5,s\n6,-\n",
    "plain": "start,end,label\n1,3,walk\n3,6,sit\n",
    "duration": "Study 7\n\nOnset;Duration;Trial type\n1,0;2,0;walk\n3;3;sit\n",
    "milliseconds": "activity,start (ms),stop (ms)\nwalk,1000,3000\nsit,3000,6000\n",
    "no header": "1.000000\t3.000000\twalk\n3.000000\t6.000000\tsit down\n",
    "spaces": "1 3 walk\n3 6 sit\n",
    "BORIS": (
        "Observation id,Observation date,Time offset (s),Subject,Behavior,Behavior type,"
        "Start (s),Stop (s),Duration (s),Media file name,Comment start\n"
        "obs 1,2025-01-01 12:00:00,0,No focal subject,walk,STATE,1.000,3.000,2.000,cam.mp4,\n"
        "obs 1,2025-01-01 12:00:00,0,No focal subject,cough,POINT,2.000,2.000,NA,cam.mp4,\n"
        "obs 1,2025-01-01 12:00:00,0,No focal subject,sit,STATE,3.000,6.000,3.000,cam.mp4,\n"
    ),
    "BORIS events": (
        "Observation id,obs 1\nMedia file(s),cam.mp4\n\nTime,Subject,Behavior,Status\n"
        "1.0,Anna,walk,START\n3.0,Anna,sit,START\n3.0,Anna,walk,STOP\n6.0,Anna,sit,STOP\n"
    ),
    "ELAN": (
        "moves\t\t00:00:01.000\t1.0\t00:00:03.000\t3.0\t00:00:02.000\t2.0\twalk\n"
        "moves\t\t00:00:03.000\t3.0\t00:00:06.000\t6.0\t00:00:03.000\t3.0\tsit\n"
    ),
    "ELAN tiers": (
        "Begin Time - ss.msec\tEnd Time - ss.msec\tDuration - ss.msec\tMoves\n"
        "1.0\t3.0\t2.0\twalk\n3.0\t6.0\t3.0\tsit\n"
    ),
    "time of day": "from,to,label\n09:00:01,09:00:03,walk\n9:00:03 AM,9:00:06 AM,sit\n",
    "dates": "start,duration,label\n13.05.2024 09:00:01,2,walk\n13.05.2024 09:00:03,0:03,sit\n",
    "date column": (
        "date,start,end,label\n13/05/2024,9:00:01,9:00:03,walk\n13/05/2024,9:00:03,9:00:06,sit"
    ),
    "even stamps": "time,stage\n09:00:01,walk\n09:00:02,walk\n09:00:03,s\n09:00:04,s\n09:00:05,s\n",
}


@pytest.mark.parametrize("zone", ["", "+02:00"])
@pytest.mark.parametrize("kind", TABLES)
def test_tables_as_programs_export_them(kind, zone, label):
    assert label(TABLES[kind], zone=zone) == RIGHT


def test_a_spreadsheet_and_another_time_zone(label, tmp_path):
    rows = {"start": ["2024-05-13T07:00:01Z"], "end": ["2024-05-13T07:00:03Z"], "label": ["walk"]}
    assert label(pd.DataFrame(rows).to_csv(index=False), zone="+02:00") == ".ww....."
    pd.DataFrame(rows).to_excel(tmp_path / "notes.xlsx", index=False)
    assert doae.read(tmp_path / "data", labels=tmp_path / "notes.xlsx")[0].labels[1] == "walk"


@pytest.mark.parametrize(
    "text", ["Wake state\nN1\nN1\n", "Stage\nW\nN1\nN1\n", "epoch,stage\n1,W\n3,N1\n2,N1\n"]
)
def test_epochs(text, label):
    assert label(text, epoch="2s") == "WWNNNN.."
    with pytest.raises(DoaeError, match="Give each one's length with --epoch"):
        label(text)


OTHERS = [("tuesday", "anna", "2024-05-14 09:00"), ("visit", "ben", "2024-05-13 09:00")]


@pytest.mark.parametrize(
    ("text", "name", "marks"),
    [
        ("file,start,end,label\nTuesday,0,2,a\n", "x.csv", "........ aa...... ........"),
        ("start,end,label\n0,2,a\n", "tuesday_labels.txt", "........ aa...... ........"),
        (
            "media file,start,end,label\nC:\\v\\visit.mp4,0,2,a",
            "x.csv",
            "........ ........ aa......",
        ),
        ("subject,start,end,label\nBen,0,2,a\n", "x.csv", "........ ........ aa......"),
        ("subject,label\nanna,a\n", "x.csv", "aaaaaaaa aaaaaaaa ........"),
        ("start,duration,label\n2024-05-14 09:00,2,a\n", "x.csv", "........ aa...... ........"),
        (
            "subject,start,end,label\nanna,2024-05-13 09:00:06,2024-05-14 09:00:01,a\n",
            "x.csv",
            "......aa a....... ........",
        ),
    ],
)
def test_rows_find_their_recordings(text, name, marks, label):
    assert label(text, name, OTHERS) == marks


@pytest.mark.parametrize("video", ["visit.MTS", "visit.webm", "visit.ogv"])
def test_rows_find_their_recording_by_any_video_that_the_page_takes(video, label):
    text = f"media file,start,end,label\n{video},0,2,a"
    assert label(text, "x.csv", OTHERS) == "........ ........ aa......"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start,end,label\n0,2,a\n", "line 2: it could be about monday.csv or tuesday.csv"),
        ("start,duration,label\n2024-05-13 09:00,2,a\n", "could be about monday.csv or"),
        ("subject,start,end,label\nanna,09:00:00,09:00:02,a\n", "could be about monday.csv or"),
        ("file,start,end,label\nmonday,500,900,a\n", "no row labels any frame. The first record"),
        ("file,start,end,label\nmonday,2,1,a\n", "line 2: it ends before it starts"),
        ("file,start,end,label\nmonday,soon,1,a\n", 'line 2: "soon" in the column "start"'),
        ("file,start frame,end (s),label\nmonday,0,2,a\n", "Give both in one unit"),
        ("onset,duration\n1,2\n3,3\n", "no labels. Add a column label, or name them all with"),
        ("1\t3\n3\t6\n", "its rows have no labels"),
        ("act\t\t00:00:01.000\t00:00:02.000\ta\n", "may be the end or the duration"),
        (ELAN_ROWS + "gaze\t\t1.0\t2.0\t1.0\tup\n", "--label-column, from: Behavior, gaze"),
        ("file,start,label\nmonday,0,a\nmonday,1,b\nmonday,5,a", "but not for how long"),
        ("start,end,hands,feet\n0,1,a,b\n", "--label-column, from: hands, feet"),
        ("tier\t\t1000\t3000\twalk\n", "may be seconds or milliseconds"),
        ("file,label\nmonday,a\nmonday,b\n", 'line 3: monday.csv already has the label "a"'),
        ("time,behavior,status\n1,walk,START\n", "line 2: this START has no STOP"),
    ],
)
def test_what_is_unclear_is_asked(text, message, label):
    with pytest.raises(DoaeError, match=message):
        label(text, others=OTHERS)


def test_overlaps_and_unused_rows_are_reported(label, caplog):
    rows = "file,start,end,label\nmonday,0,4,walk\nmonday,3,6,sit\nmonday,50,60,sit\nsunday,0,1,a\n"
    assert label(rows) == "www.ss.."
    assert 'line 3: "sit" overlaps "walk" of line 2 in monday.csv' in caplog.text
    assert "2 rows matched no recording's name or time" in caplog.text
    assert "(line 4, 5)" in caplog.text


def test_labels_are_moved_merged_and_ignored(label, caplog):
    rows = "start,end,label\n2,3,Walk\n3,4,walk \n4,6,STAND\n5,7,sit\n2,8,talk\n"
    changes = {"merge_labels": {"stand": "sit", "lie": "sit"}, "ignore_labels": ["Talk"]}
    assert label(rows, label_offset="-1s", **changes) == RIGHT
    assert [x.message for x in caplog.records] == ['No label is called "lie", to merge or ignore.']


def test_a_clock_that_passes_midnight(label):
    night = [("monday", "anna", "2024-05-13 23:59:57")]
    assert label("start,end,label\n23:59:58,00:00:00,w\n00:00:00,00:00:03,s", others=night) == RIGHT


def test_words_for_no_label_but_none(tmp_path):
    words = ["NA", "NaN", "null", "#N/A", "?", "-", "None"]
    pd.DataFrame({"x": [0.5] * 7, "label": words}).to_csv(tmp_path / "a.csv", index=False)
    assert doae.read(tmp_path)[0].labels.tolist() == [None] * 6 + ["None"]


def test_an_event_inside_a_bout_wins_its_frames(label, caplog):
    assert label("start,end,label\n3,4,trip\n0,8,walk\n") == "wwwtwwww"
    assert not caplog.text


def test_behaviours_that_run_side_by_side_are_named_and_picked(label, caplog):
    rows = "start,end,label\n0,8,stand\n1,7,chew\n"
    assert label(rows) == "sccccccs"
    assert 'most of "stand" gives way to "chew"' in caplog.text
    assert "--behaviours picks" in caplog.text
    assert label(rows, behaviours=["Stand"]) == "ssssssss"
    with pytest.raises(DoaeError, match=r'called "lie"\. The labels are: chew, stand'):
        label(rows, behaviours=["lie"])


def test_stretches_with_no_name_are_given_one(label):
    assert label("1.000000\t3.000000\t\n", behaviours=["walk"]) == ".ww....."


def test_later_files_correct_earlier_ones(label, tmp_path, caplog):
    label(TABLES["plain"])
    (tmp_path / "fix.csv").write_text("start,end,label\n1,3,run\n5,6,NA\n3,4,\n")
    [recording] = doae.read(
        tmp_path / "data", labels=[tmp_path / "notes.csv", tmp_path / "fix.csv"]
    )
    assert recording.labels.tolist() == [None, "run", "run", "sit", "sit", None, None, None]
    assert not caplog.text
    (tmp_path / "fix.csv").write_text("start,end,label\n100,300,run\n")
    with pytest.raises(DoaeError, match=r"fix\.csv: no row labels any frame"):
        doae.read(tmp_path / "data", labels=[tmp_path / "notes.csv", tmp_path / "fix.csv"])


def test_a_subject_is_chosen(label):
    rows = "subject,start,end,label\nresident,1,3,walk\nintruder,0,8,flee\nresident,3,6,sit\n"
    assert label(rows, label_subject="Resident") == RIGHT
    with pytest.raises(DoaeError, match="subjects: resident, intruder"):
        label(rows, label_subject="pup")


def test_a_subject_is_one_with_or_without_zeros(label, tmp_path):
    others = [("p", "01", "2024-05-14 09:00"), ("q", "1", "2024-05-15 09:00")]
    assert label("subject,label\n001,a\n", others=others) == "........ aaaaaaaa aaaaaaaa"
    assert len({r.subject for r in doae.read(tmp_path / "data")}) == 2


def test_an_elan_document_with_a_dependent_tier(label):
    document = """<ANNOTATION_DOCUMENT><TIME_ORDER>
    <TIME_SLOT TIME_SLOT_ID="a" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="b" TIME_VALUE="5000"/>
    </TIME_ORDER><TIER TIER_ID="act"><ANNOTATION>
    <ALIGNABLE_ANNOTATION ANNOTATION_ID="1" TIME_SLOT_REF1="a" TIME_SLOT_REF2="b">
    <ANNOTATION_VALUE>walk</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
    <TIER TIER_ID="foot"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="2" ANNOTATION_REF="1">
    <ANNOTATION_VALUE>left</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>
    <ANNOTATION><REF_ANNOTATION ANNOTATION_ID="3" ANNOTATION_REF="1">
    <ANNOTATION_VALUE>right</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
    </ANNOTATION_DOCUMENT>"""
    assert label(document, "a.eaf", label_column="act") == ".wwww..."
    assert label(document, "a.eaf", label_column="foot") == ".llrr..."
    with pytest.raises(DoaeError, match="tiers: act, foot"):
        label(document, "a.eaf", label_column="hand")
    with pytest.raises(DoaeError, match=r"a\.eaf is damaged"):
        label(document[:200], "a.eaf")


def test_an_elan_export_of_several_documents(label):
    rows = (
        'Begin Time - msec\tEnd Time - msec\tact\n"#visit.eaf"\n0\t2000\ta\n"#x.eaf"\n4000\t5000\tb'
    )
    assert label(rows, others=OTHERS) == "........ ........ aa......"


@pytest.mark.parametrize(
    ("recording", "table"), [("night2", "Hypnogram_night2.txt"), ("V1DLC_resnet50", "V1.csv")]
)
def test_names_with_additions_pair(recording, table, label):
    others = [(recording, "ben", "2024-05-13 09:00")]
    assert sorted(label(TABLES["plain"], table, others).split()) == ["........", RIGHT]


def test_a_zone_settles_labels_in_utc(label, caplog):
    rows = "start,duration,label\n2024-05-13T07:00:01Z,2,w\n"
    assert label(rows, timezone="Europe/Paris") == ".ww....."
    assert not caplog.text
    assert label(rows.replace("07:", "09:")) == ".ww....."
    assert "the recording's clock is in the labels' zone; if not, give --timezone" in caplog.text


def test_seconds_need_a_rate_which_boris_may_state(tmp_path):
    (tmp_path / "a.csv").write_text("x\n" + "0.5\n0.7\n" * 4)
    marks = tmp_path / "marks.txt"
    marks.write_text("start,end,label\n0:00.5,0:01.5,walk\n")
    with pytest.raises(DoaeError, match=r"a\.csv has only frames\. Give --rate"):
        doae.read(tmp_path / "a.csv", labels=marks)
    marks.write_text("Observation id,FPS,Subject,Behavior,Start (s),Stop (s)\no,2,,walk,0.5,1.5\n")
    [recording] = doae.read(tmp_path / "a.csv", labels=marks)
    assert recording.rate == 2
    assert recording.labels.tolist()[:4] == [None, "walk", "walk", None]


def test_a_word_for_no_label_can_be_made_a_class(label):
    assert label("start,end,label\n1,3,NA\n3,6,sit\n", merge_labels={"NA": "walk"}) == RIGHT
