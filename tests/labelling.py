"""Using the labelling page's server as its front end does."""

import http.client
import json
from contextlib import contextmanager
from unittest.mock import DEFAULT, patch
from urllib.parse import urlencode, urlsplit

import numpy as np

import doae
from doae.io.options import Options
from doae.labeller.learning import Learning
from doae.labeller.server import serving
from doae.labeller.session import Session
from doae.recordings.labels import labels_and_answers


class Client:
    def __init__(self, address, session=None):
        self.address = urlsplit(address)
        self.session = session

    def send(self, method, path, body=None, headers=None):
        """The response, with its `content` read. A path that starts with / has no token."""
        connection = http.client.HTTPConnection(self.address.netloc, timeout=60)
        whole = path if path.startswith("/") else self.address.path + path
        connection.request(method, whole, body, headers or {})
        response = connection.getresponse()
        response.content = response.read()
        connection.close()
        return response

    def get(self, name, status=200, **query):
        return self._json(self.send("GET", f"api/{name}?{urlencode(query, doseq=True)}"), status)

    def post(self, name, /, status=200, **body):
        return self._json(self.send("POST", f"api/{name}", json.dumps(body)), status)

    def label(self, start, end, label, recording=0, **more):
        return self.post("label", recording=recording, start=start, end=end, label=label, **more)

    def labels(self, recording=0):
        """As (start, end, label), over the whole recording."""
        self.get("state")
        extent = self.get("recordings")["recordings"][recording]
        view = {"start": extent["start"], "end": extent["end"], "width": 4000}
        rows = self.get("rows", recording=recording, only="labels", **view)["labels"]
        return [(round(x["start"], 3), round(x["end"], 3), x["label"]) for x in rows]

    def _json(self, response, status):
        assert response.status == status, response.content
        return json.loads(response.content)


@contextmanager
def opened(data, output=None, videos=(), **options):
    """A server that learns nothing."""
    with patch.multiple(Learning, _refit=DEFAULT, _learn_without_labels=DEFAULT):
        session = Session(data, Options(**options), output, videos)
        session.reading.wait()
    with serving(session) as address:
        yield Client(address, session)


def write_wave(path, frames=1000, rate=50, start=0.0, **columns):
    """A recording of two channels. `columns` are more of them, or labels."""
    path.parent.mkdir(parents=True, exist_ok=True)
    steps = np.arange(frames)
    table = {"time": start + steps / rate, "x": np.sin(steps / 5), "y": np.cos(steps / 7)} | columns
    lines = [",".join(map(str, row)) for row in zip(*table.values(), strict=True)]
    path.write_text("\n".join([",".join(table), *lines, ""]))
    return path.parent


def said(recordings):
    """Every frame's label or answer, its origin, and its recording's subject."""
    return [
        (
            labels_and_answers(recording).expanded().tolist(),
            [origin or "drawn" for origin in recording.origins.expanded()],
            recording.subject,
        )
        for recording in recordings
    ]


def assert_reads_as_shown(client, **options):
    """What the page shows is what any command would read."""
    session = client.session
    assert said(session.space.labels.recordings) == said(doae.read(session.data, **options))
