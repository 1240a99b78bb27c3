import socket

import pytest
from labelling import opened, write_wave

from doae.labeller.server import _listening

EDIT = '{"recording": 0, "start": 1, "end": 2, "label": "walk"}'


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = write_wave(tmp_path_factory.mktemp("guard") / "data/a.csv")
    write_wave(folder / "b.csv")
    (folder / "a.mp4").write_bytes(bytes(range(256)))
    (folder / "other.mp4").write_bytes(b"private")
    (folder.parent / "secret.txt").write_text("private")
    (folder / "b.mp4").symlink_to(folder.parent / "secret.txt")
    with opened(folder) as page:
        yield page
        assert not (folder / "labels.csv").exists()


def test_it_listens_on_loopback_only(page):
    assert page.address.hostname == "127.0.0.1"
    with _listening(0) as listener:
        assert (listener.family, listener.getsockname()[0]) == (socket.AF_INET, "127.0.0.1")


def test_every_path_needs_the_token(page, tmp_path):
    token = page.address.path.strip("/")
    assert len(token) >= 32
    with opened(write_wave(tmp_path / "a.csv")) as other:
        assert other.address.path != page.address.path
    for prefix in ("", f"/{token[:-1]}", f"/{token}x", "/%C3%A9", other.address.path[:-1]):
        for path in ("/", "/api/state", "/video/0", "/static/main.js"):
            response = page.send("GET", prefix + path)
            assert response.status == 403
            assert token.encode() not in response.content
        assert page.send("POST", f"{prefix}/api/label", EDIT).status == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Host": "localhost:80@example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(page, headers):
    assert page.send("GET", "api/state", headers=headers).status == 403
    assert page.send("POST", "api/label", EDIT, headers).status == 403


def test_a_tunnel_may_end_on_another_port(page):
    headers = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert page.send("GET", "api/state", headers=headers).status == 200


def test_only_its_own_files_and_matched_videos_are_served(page):
    assert page.send("GET", "video/0").content == bytes(range(256))
    paths = ["video/1", "video/2", "video/other.mp4", "a.csv", "static/../api.py", "static/"]
    paths += ["static/..%2fapi.py", "static/..\\api.py", f"static/{page.session.data}/a.csv"]
    assert {page.send("GET", path).status for path in paths} == {404}


def test_answers_cannot_be_run_framed_or_kept(page):
    response = page.send("GET", "api/recordings")
    assert response.getheader("Content-Type") == "application/json"
    assert response.getheader("X-Content-Type-Options") == "nosniff"
    assert response.getheader("Referrer-Policy") == "same-origin"
    assert response.getheader("Cache-Control") == "no-store"
    assert "default-src 'self'" in response.getheader("Content-Security-Policy")
    assert response.getheader("Access-Control-Allow-Origin") is None


@pytest.mark.parametrize(
    "body",
    [
        "[]",
        "{",
        EDIT.replace("1", "NaN"),
        EDIT.replace("0", "-1"),
        EDIT.replace("2", "0"),
        EDIT.replace("}", ', "origin": "elsewhere"}'),
        EDIT.replace("}", ', "space": 1}'),
    ],
)
def test_a_bad_request_is_refused_in_words(page, body):
    response = page.send("POST", "api/label", body)
    assert response.status == 400
    assert response.content.startswith(b'{"error":')


def test_a_link_cannot_make_an_edit(page):
    assert page.send("GET", "api/label?recording=0&start=1&end=2&label=walk").status == 405
