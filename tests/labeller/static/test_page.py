"""Real use of the page in Chromium. One file, so that one browser serves it all."""

import errno
import os

import av
import numpy as np
import pandas as pd
import pytest
from labelling import Client, opened, write_wave
from playwright.sync_api import expect
from synthetic import activity, write_folder

import doae
from doae.labeller import learning
from doae.labeller.plan import Plan
from doae.labeller.server import serving
from doae.labeller.session import Session
from doae.report.palette import colour

MARKUP = "<img src=x onerror=alert(1)>"
STYLES = ["walking", "running", "01A"] * 2
RUN = 4  # Seconds.
VIDEO_RATE = 10
GREY_STEP = 4


@pytest.fixture
def server(tmp_path):
    """Two recordings of 20 s, with no labels. Nothing is learned."""
    write_wave(tmp_path / "data" / "a.csv")
    with opened(write_wave(tmp_path / "data" / "b.csv")) as client:
        yield client


def on_disk(server):
    """The rows of labels.csv, to the nearest second."""
    path = server.session.labels_path
    rows = pd.read_csv(path).itertuples() if path.exists() else []
    return sorted((round(row.start), round(row.end), row.label) for row in rows)


def assert_saves(user, server, *rows):
    user.until(lambda: on_disk(server) == list(rows))
    user.sees("#saved", "Saved")
    user.until(lambda: not user.stored("unsaved"))


def test_a_newcomer_labels_corrects_and_undoes(server, visit):
    user = visit(server)
    user.sees("#prompt", "Start here")
    user.drag(2, 5)
    user.press(*"walk", "Enter")  # Three of these letters are commands at other times.
    assert_saves(user, server, (2, 5, "walk"))
    user.sees("#prompt", "Now a second class")
    user.sees("#recordings", "15%")
    user.label(8, 10, MARKUP)
    user.drag(12, 14)
    user.press("1")
    assert_saves(user, server, (2, 5, "walk"), (8, 10, MARKUP), (12, 14, "walk"))
    user.sees("#classes", MARKUP)
    user.until(lambda: user.colour(9.9, "labels") == colour(1))

    user.drag(5, 4, "labels")
    user.click(13, "labels")
    user.press("2")
    user.click(9, "labels")
    user.press("Delete")
    assert_saves(user, server, (2, 4, "walk"), (12, 14, MARKUP))
    user.press("Control+z", "Control+z")
    assert_saves(user, server, (2, 4, "walk"), (8, 10, MARKUP), (12, 14, "walk"))
    user.press("Control+Shift+Z")
    assert_saves(user, server, (2, 4, "walk"), (8, 10, MARKUP), (12, 14, MARKUP))

    user.button("Rename or merge walk")
    user.enter("run")
    user.sees("#classes", "run")
    user.button("Rename or merge <img")
    user.page.keyboard.insert_text("run")
    user.sees("#name-dialog", "Its 2 labels will join run")
    user.press("Enter")
    assert_saves(user, server, (2, 4, "run"), (8, 10, "run"), (12, 14, "run"))

    # From the last label to the cursor.
    user.click(17)
    user.press("o", "x")
    assert_saves(user, server, (2, 4, "run"), (8, 10, "run"), (12, 14, "run"), (14, 17, "(none)"))
    user.press("?")
    user.sees("#help-dialog", "Accept the predicted bout")


def test_a_spike_of_one_frame_shows_at_every_zoom(tmp_path, visit):
    spike = np.zeros(20_000)
    spike[12_345] = 1
    moment = 12_345 / 50
    with opened(write_wave(tmp_path / "a.csv", len(spike), spike=spike)) as client:
        user = visit(client)
        user.button("Hide x")
        user.button("Hide y")
        user.sees("#signal-count", "1 signal")

        def has_ink_at_the_top():
            view = user.stored("view")
            pixel = (view["end"] - view["start"]) / user.stored("plotWidth")
            near = [user.column("#signals", moment + step * pixel)[:40] for step in (-1, 0, 1)]
            return any(red < 100 and opacity > 60 for x in near for red, _, _, opacity in x)

        for _ in range(4):
            user.until(has_ink_at_the_top)
            user.page.mouse.move(*user.point(moment))
            for _ in range(3):
                user.page.mouse.wheel(0, -330)
        user.until(has_ink_at_the_top)
        view = user.stored("view")
        assert view["end"] - view["start"] == pytest.approx(8 / 50)

        user.press("ArrowRight")
        assert user.stored("view.start") > view["start"]
        user.page.mouse.wheel(-400, 0)
        user.until(lambda: user.stored("view.start") < view["start"])
        user.press("f")
        assert user.stored("view") == {"start": 0, "end": 400}

        user.page.get_by_label("Show a hidden signal").select_option("x")
        user.button("Spectrogram of x")
        # A slow wave: bright at the lane's foot, and dark above.
        user.until(lambda: (x := user.column("#signals", 200))[20][3] and x[20][0] < x[205][0] - 99)


def test_an_edit_that_cannot_be_saved_is_kept_until_it_can(server, visit, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    user = visit(server)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        user.label(2, 5, "walk")
        user.sees("#saved", "Not saved")
        user.sees("#banner", os.strerror(errno.ENOSPC))
        user.page.reload()
        user.sees("#banner", "1 edit is not on disk")
        assert on_disk(server) == []
    user.button("Try now")
    assert_saves(user, server, (2, 5, "walk"))
    expect(user.page.locator("#banner")).to_be_hidden()

    user.label(8, 10, "x" * 10_000)
    user.sees("#banner", "That edit was not made")
    assert_saves(user, server, (2, 5, "walk"))


def test_a_second_tab_follows_and_a_lost_server_is_plain(tmp_path, visit):
    with opened(write_wave(tmp_path / "a.csv")) as client:
        first, second = visit(client), visit(client)
        second.label(2, 5, "walk")
        first.sees("#toast", "another tab")
        first.until(lambda: first.colour(4.9, "labels") == colour(0))
        second.page.close()
    first.sees("#banner", "All your edits are saved")
    first.drag(8, 10)
    first.press("1")
    first.sees("#banner", "1 edit is not on disk")
    first.page.get_by_text("Which").click()
    first.sees("#banner", "a.csv, 8.0")


def test_a_folder_that_cannot_be_read_says_why(tmp_path, visit):
    with opened(tmp_path) as client:
        visit(client).sees("#opening", str(client.session.reading.error))


def test_thousands_of_recordings_make_few_rows(server, visit):
    user = visit(server)
    listed = server.get("recordings")["recordings"]
    listed += [listed[0] | {"name": f"more{number}.csv"} for number in range(5000)]
    user.page.route("**/api/recordings?", lambda route: route.fulfill(json={"recordings": listed}))
    user.press("j")
    user.until(lambda: "#1," in user.page.url)
    user.page.reload()
    user.sees("#recording-name", "b.csv")
    user.sees("#recordings-count", "5,002")
    user.page.locator("#recordings").hover()
    user.page.mouse.wheel(0, 10**6)
    user.sees("#recordings", "more4999.csv")
    assert user.page.locator("#recordings button").count() < 40
    user.page.get_by_label("Filter").fill("more123")
    user.sees("#recordings-count", "11 of 5,002")


def write_video(path, frames=50):
    """Each frame is a lighter grey than the one before."""
    with av.open(path, "w") as file:
        stream = file.add_stream("libvpx", VIDEO_RATE, width=32, height=32)
        for number in range(frames):
            pixels = np.full((32, 32, 3), GREY_STEP * number, np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        file.mux(stream.encode())


def frame_shown(user):
    grey = user.page.locator("video").evaluate("""video => {
      const context = new OffscreenCanvas(1, 1).getContext("2d");
      context.drawImage(video, 0, 0, 1, 1);
      return context.getImageData(0, 0, 1, 1).data[1];
    }""")
    return round(grey / GREY_STEP)


def test_a_video_keeps_step_and_its_offset_is_remembered(tmp_path, visit):
    write_wave(tmp_path / "a.csv", frames=200, start=100)
    write_video(tmp_path / "a.webm")
    write_wave(tmp_path / "b.csv")
    (tmp_path / "b.avi").write_bytes(b"RIFF")
    with opened(tmp_path) as client:
        user = visit(client)
        user.click(102.05)
        user.until(lambda: frame_shown(user) == 20)
        user.page.get_by_label("Offset").fill("1")
        user.press("Enter")
        user.until(lambda: frame_shown(user) == 30)

        # At a tenth of the speed, so that a busy machine does not reach the end.
        user.press("<", "<", "<", "Space")
        user.until(lambda: frame_shown(user) > 30 and user.stored("cursor") > 102.1)
        user.press("Space")
        paused = user.stored("cursor")
        user.until(lambda: abs(frame_shown(user) + 0.5 - (paused - 99) * VIDEO_RATE) < 0.6)

        user.page.reload()
        expect(user.page.get_by_label("Offset")).to_have_value("1")
        user.press("j")
        user.sees("#video-problem", "ffmpeg -i")


def test_a_pose_file_with_no_rate_moves_its_figure_and_video_frame_by_frame(tmp_path, visit):
    angles = np.linspace(0, np.pi / 2, 50)
    lines = ["scorer" + ",net" * 9, "bodyparts" + ",nose" * 3 + ",back" * 3 + ",tail" * 3]
    lines.append("coords" + ",x,y,likelihood" * 3)
    for frame, angle in enumerate(angles):
        x, y = 30 * np.cos(angle), 30 * np.sin(angle)
        lines.append(f"{frame},{99 + x},{99 + y},1,{99 + x / 9},{99 + y / 9},1,{99 - x},{99 - y},1")
    (tmp_path / "mouse.csv").write_text("\n".join(lines))
    write_video(tmp_path / "mouse.webm")
    # The height of all that is drawn in the figure's blue.
    figure_height = """canvas => {
      const {width, height} = canvas;
      const {data} = canvas.getContext("2d").getImageData(0, 0, width, height);
      const rows = new Set();
      for (let at = 0; at < data.length; at += 4)
        if (data[at + 2] - data[at] > 150) rows.add(Math.floor(at / 4 / width));
      return rows.size;
    }"""
    with opened(tmp_path) as client:
        user = visit(client)
        figure = user.page.locator("#figure")
        user.until(lambda: 0 < figure.evaluate(figure_height) < 20)
        user.click(45)
        user.press(".")
        user.sees("#cursor-time", "frame 46")
        user.until(lambda: frame_shown(user) == 46)
        user.until(lambda: figure.evaluate(figure_height) > 100)


def test_the_whole_loop(tmp_path, visit, monkeypatch):
    """Label, see the rest fill in, accept, follow the guidance, name a state, and finish."""
    monkeypatch.setattr(learning, "SCORE_DELAY", 0)
    folder = write_folder(tmp_path / "data", [activity(x, STYLES) for x in range(3)], False)
    rows = [f"r1.csv,{RUN * at + 1},{RUN * at + 3},{style}" for at, style in enumerate(STYLES)]
    rows[3] = rows[3].replace("walking", "running")
    (folder / "labels.csv").write_text("\n".join(["file,start,end,label", *rows]))
    session = Session(folder, plan=Plan(lambda: doae.FrameClassifier(quick=True, random_state=0)))

    def origins():
        return list(pd.read_csv(folder / "labels.csv").get("origin", []))

    def key_for_selection():
        selection = user.until(lambda: user.stored("selection"))
        style = STYLES[int((selection["start"] + selection["end"]) / 2 // RUN)]
        return str(STYLES.index(style) + 1)

    with serving(session) as address:
        user = visit(Client(address, session))
        for at in range(4):
            user.drag(RUN * at + 0.5, RUN * at + 3.5)
            user.press(key_for_selection())
        user.until(lambda: not user.stored("unsaved"))
        session.wait()
        user.until(lambda: user.colour(18, "model") == colour(1))
        user.sees("#score", "of frames right")
        assert user.colour(18, "labels") is None

        user.click(18, "model")
        user.sees("#prompt", "The model says running")
        user.press("Enter")
        accepted = user.until(lambda: origins().count("accepted"))

        user.press("w")
        user.sees("#prompt", "Is this label right?")
        doubt = user.stored("visit")
        user.press("Enter")
        user.until(lambda: origins().count("accepted") > accepted)
        user.until(lambda: user.stored("visit") != doubt and not user.stored("seeking"))
        user.press("Control+z")
        user.until(lambda: user.stored("visit") == doubt)

        user.press("n")
        user.sees("#prompt", "What is this?")
        skipped = user.stored("visit.stretch")
        user.press("s")
        user.until(lambda: user.stored("visit?.stretch") != skipped and not user.stored("seeking"))
        user.press(key_for_selection())
        user.until(lambda: "suggested" in origins())
        user.until(lambda: user.stored("selection") and not user.stored("seeking"))
        user.button("None of my classes")
        user.until(lambda: "(none)" in (folder / "labels.csv").read_text("utf-8"))
        user.until(lambda: user.stored("selection") and not user.stored("seeking"))
        user.press("r")
        user.sees("#prompt", "fair test")
        middle = sum(user.stored("view").values()) / 2
        user.until(lambda: user.colour(middle, "confidence") is None)
        user.press(key_for_selection())
        user.until(lambda: "random" in origins())
        user.until(lambda: user.stored("selection") and not user.stored("seeking"))

        user.button("State 0")
        user.sees("#prompt", "typical stretch 1")
        user.press("Enter")
        user.enter("resting")
        user.until(lambda: "state" in origins())

        user.button("Finish")
        user.button("Fit and write")
        user.sees("#finish-dialog", "model.doae")
    assert "resting" in doae.load(session.results / "model.doae").classes_
