import shlex

import pytest
from labelling import opened, write_wave

import doae
from doae.labeller.videos import find_videos


def names_of(folder, *given):
    recordings = doae.read(folder)
    found = find_videos(recordings, folder, list(map(str, given)), folder)
    return {
        recordings[at].name: video.path.relative_to(folder.parent).as_posix()
        for at, video in found.items()
    }


@pytest.fixture
def folder(tmp_path):
    for name in ("one/trial.csv", "two/trial.csv", "mouseDLC_resnet50.csv", "walk.csv"):
        write_wave(tmp_path / "data" / name, frames=20)
    (tmp_path / "camera").mkdir()
    return tmp_path / "data"


def test_videos_are_matched_by_name_and_the_playable_kind_wins(folder):
    for name in ("two/trial.MP4", "mouse.avi", "mouse.mp4", "stray.mp4"):
        (folder / name).touch()
    assert names_of(folder) == {
        "two/trial.csv": "data/two/trial.MP4",
        "mouseDLC_resnet50.csv": "data/mouse.mp4",
    }


def test_a_video_may_be_given(folder):
    camera = folder.parent / "camera"
    for name in ("walk.mov", "GX0100.mp4"):
        (camera / name).touch()
    assert names_of(folder, camera, f"one/trial={camera / 'GX0100.mp4'}") == {
        "walk.csv": "camera/walk.mov",
        "one/trial.csv": "camera/GX0100.mp4",
    }
    assert find_videos(
        doae.read(folder / "one"), folder / "one", [str(camera / "GX0100.mp4")], camera
    )
    with pytest.raises(doae.DoaeError, match="names no recording"):
        names_of(folder, camera / "GX0100.mp4")
    with pytest.raises(doae.DoaeError, match="is no video"):
        names_of(folder, folder / "walk.csv")


def test_a_video_is_served_in_ranges_and_its_offset_is_remembered(tmp_path):
    folder = write_wave(tmp_path / "my walk.csv")
    (folder / "my walk.avi").write_bytes(b"0123456789")
    with opened(folder) as page:
        response = page.send("GET", "video/0", headers={"Range": "bytes=2-4"})
        assert (response.status, response.content) == (206, b"234")
        assert (
            page.post("video-offset", recording=0, offset=-1.5, rate=25)["state"]["warnings"] == []
        )
    with opened(folder) as page:
        video = page.get("recording", recording=0)["video"]
        assert (video["offset"], video["rate"]) == (-1.5, 25)
        program, _, original, *_, converted = shlex.split(video["convert"])
        assert (program, original) == ("ffmpeg", str(folder / "my walk.avi"))
        (folder / converted).write_bytes(b"converted")
        response = page.send("GET", "video/0")
        assert (response.getheader("Content-Type"), response.content) == ("video/mp4", b"converted")
