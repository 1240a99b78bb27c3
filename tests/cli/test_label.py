import socket
import webbrowser
from queue import Queue

import pytest
from labelling import Client

import doae
from doae.labeller import server
from doae.labeller.learning import Learning


@pytest.fixture
def visit(monkeypatch):
    """Have a function use the page in place of a browser, and then press Ctrl+C."""
    monkeypatch.setattr(Learning, "start", lambda _: None)
    opened = Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)

    def visit(use):
        def while_serving(_):
            use(Client(opened.get(timeout=30)))
            raise KeyboardInterrupt

        monkeypatch.setattr(server, "sleep", while_serving)

    return visit


def test_label_prints_its_address_first_and_opens_it(run, visit, tmp_path):
    pages = []
    visit(lambda page: pages.append((page, page.label(0, 1, "mine"), page.send("GET", ""))))
    printed = run("label data -o out --exclude z")
    [(page, _, index)] = pages
    assert printed.out == f"{page.address.geturl()}\n"
    assert index.getheader("Content-Type").startswith("text/html")
    assert "r0.csv,0,1,mine" in (tmp_path / "out/labels.csv").read_text()


def test_the_demo_has_a_figure_and_no_labels(run, visit):
    seen = {}

    def look(page):
        seen.update(page.get("recording", recording=0), classes=page.get("state")["classes"])
        seen.update(page.get("pose", recording=0, start=0, end=1))

    visit(look)
    run("demo --label -o demo")
    heights = {
        name: z for name, (_, _, z) in zip(seen["pose"]["points"], seen["points"][0], strict=True)
    }
    assert heights["left_toe"] < heights["left_knee"] < heights["pelvis"] < heights["head"] < 2
    assert seen["classes"] == []


def test_python_opens_the_same_page(run, visit):
    channels = []
    visit(lambda page: channels.extend(page.get("recording", recording=0)["channels"]))
    doae.label("data", doae.FrameClassifier(quick=True), channels=["x"])
    assert [channel["name"] for channel in channels] == ["x"]


def test_mistakes_end_it_with_one_message(run, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "does not exist" in run("label absent", status=2).err
    assert "holds no recording" in run("label empty --no-browser", status=2).err
    assert "nonsense" in run("label data --set nonsense=1", status=2).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} cannot be used" in run(f"label data --port {port}", status=2).err
