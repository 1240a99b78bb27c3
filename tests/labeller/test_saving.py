import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock
from labelling import Client, assert_reads_as_shown, opened, write_wave

import doae
from doae.labeller import saving


@pytest.fixture
def folder(tmp_path):
    return write_wave(tmp_path / "data/a.csv")


def test_a_killed_server_has_lost_nothing(folder):
    script = "from doae.cli.main import main; main()"
    command = [sys.executable, "-c", script, "label", folder, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            Client(server.stdout.readline().strip()).label(1, 2, "walk")
        finally:
            server.kill()
    with opened(folder) as page:
        page.label(3, 4, "run")
        assert page.labels() == [(1, 2, "walk"), (3, 4, "run")]


@pytest.mark.parametrize(
    ("failing", "error", "advice"),
    [
        ("os.fsync", OSError(errno.ENOSPC, "No space left on device"), "Make room"),
        ("pathlib.Path.replace", PermissionError(errno.EACCES, "Access denied"), "Close any"),
    ],
    ids=["a full disk", "open in Excel on Windows"],
)
def test_a_failure_to_save_is_said_and_changes_nothing(failing, error, advice, folder, monkeypatch):
    def fail(*_):
        raise error

    with opened(folder) as page:
        page.label(1, 2, "walk")
        saved = (folder / "labels.csv").read_bytes()
        with monkeypatch.context() as patch:
            patch.setattr(failing, fail)
            message = page.label(3, 4, "run", status=507)["error"]
            page.post("undo", status=507)
        assert message.startswith("Not saved") and error.strerror in message and advice in message
        assert (folder / "labels.csv").read_bytes() == saved
        assert not list(folder.glob(".*.part"))
        assert page.labels() == [(1, 2, "walk")]
        page.label(3, 4, "run")
        page.post("undo")
        page.post("undo")
        assert page.labels() == []


def test_two_tabs_and_a_second_server_lose_none_of_each_others_labels(folder):
    with opened(folder) as first, opened(folder) as second, ThreadPoolExecutor(3) as pool:
        pages = [first, first, second]
        list(pool.map(lambda at: pages[at % 3].label(at, at + 0.5, f"by {at % 3}"), range(12)))
        assert first.labels() == second.labels()
        assert len(first.labels()) == 12
        assert_reads_as_shown(first)


def test_an_edit_waits_for_the_lock_and_says_if_it_cannot_get_it(folder, monkeypatch):
    monkeypatch.setattr(saving, "LOCK_SECONDS", 0.05)
    with opened(folder) as page:
        page.label(1, 2, "walk")
        with FileLock(folder / ".doae/lock"):
            assert "another page" in page.label(3, 4, "run", status=507)["error"]


def test_a_stale_tab_does_not_erase_what_has_taken_a_labels_place(folder):
    with opened(folder) as page:
        page.label(1, 5, "walk")
        page.label(4, 5, "run")
        page.label(1, 3, "walk", replaces={"start": 1, "end": 5})
        assert page.labels() == [(1, 3, "walk"), (4, 5, "run")]


def test_edits_by_hand_are_taken_in_and_undo_leaves_them(folder):
    labels = folder / "labels.csv"
    with opened(folder) as page:
        page.label(1, 2, "walk")
        page.label(3, 4, "walk")
        labels.write_text(labels.read_text().replace("1,2,walk", "1,2,sit") + "a.csv,8,9,run\n")
        page.label(5, 6, "walk")
        page.post("undo")
        page.post("undo")
        assert "changed elsewhere" in page.post("undo", status=400)["error"]
        assert page.labels() == [(1, 2, "sit"), (8, 9, "run")]


def test_an_edit_by_hand_during_a_save_is_not_overwritten(folder, monkeypatch):
    labels = folder / "labels.csv"
    real = saving.read_if_there

    def edited_meanwhile(path):
        labels.write_text("file,start,end,label\na.csv,8,9,run\n")
        return real(path)

    with opened(folder) as page:
        with monkeypatch.context() as patch:
            patch.setattr(saving, "read_if_there", edited_meanwhile)
            page.label(1, 2, "walk", status=507)
        page.label(1, 2, "walk")
        assert page.labels() == [(1, 2, "walk"), (8, 9, "run")]


def test_labels_that_a_stale_spreadsheet_drops_can_be_brought_back(folder):
    labels = folder / "labels.csv"
    with opened(folder) as page:
        page.label(1, 2, "walk")
        in_spreadsheet = labels.read_text()
        page.label(3, 4, "walk")
        labels.write_text(in_spreadsheet + "a.csv,8.0,9.0,run,\n")
        assert "lost 1 of this page's labels" in page.get("state")["warnings"][0]
        page.post("undo")
        assert page.labels() == [(1, 2, "walk"), (3, 4, "walk"), (8, 9, "run")]
        assert page.get("state")["warnings"] == []


def test_a_file_that_is_broken_by_hand_is_left_alone_until_it_is_mended(folder):
    labels = folder / "labels.csv"
    with opened(folder) as page:
        page.label(1, 2, "walk")
        broken = labels.read_text() + "a.csv,9,8,run,\n"
        labels.write_text(broken)
        assert "line 3: it ends before it starts" in page.get("state")["labels_error"]
        assert "line 3" in page.label(3, 4, "walk", status=507)["error"]
        assert labels.read_text() == broken
        labels.write_text(broken.replace("9,8", "8,9"))
        assert page.label(3, 4, "walk")["state"]["labels_error"] is None
        assert len(page.labels()) == 3


def test_a_read_only_folder_works_with_an_output_folder(folder, tmp_path, monkeypatch):
    write_wave(folder / "again/a.csv")
    (folder / "labels.csv").write_text("file,start,end,label,origin\na.csv,1,9,walk,drawn\n")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    # Permissions would not stop tests that are run as root.
    monkeypatch.setattr(os, "access", lambda path, _: not Path(path).is_relative_to(folder))
    with pytest.raises(doae.DoaeError, match=r"cannot be written.* with -o FOLDER"), opened(folder):
        pass
    with opened(folder, output=tmp_path / "out") as page:
        page.label(2, 3, "run")
        page.post("erase", recording=0, start=8, end=9)
        assert page.labels() == [(1, 2, "walk"), (2, 3, "run"), (3, 8, "walk")]
        assert_reads_as_shown(page, labels=tmp_path / "out/labels.csv")
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before
    assert not (folder / ".doae").exists()
