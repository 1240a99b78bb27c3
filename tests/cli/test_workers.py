import json
import os
import signal
import socket
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from joblib import parallel_config
from sklearn.model_selection import cross_val_score
from synthetic import QUICK, write_folder

import doae
from doae.methods.training.loop import device_name
from doae.recordings.stored import Stored

LINES = [
    "fit data -o m.doae --json --no-report",
    "predict m.doae data",
    "embed m.doae data",
    f"evaluate data --json --no-report --folds 2 {QUICK}",
    f"search data --json --trials 2 --folds 2 {QUICK}",
]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client


def results(run, option=""):
    Path("settings.json").unlink(missing_ok=True)
    return [*(run(f"{line} {option}").out for line in LINES), Path("m.doae").read_bytes()]


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_results_match_one_process(run, client):
    alone = results(run)
    assert results(run, "--jobs 2") == alone
    assert results(run, f"--scheduler {client.scheduler.address}") == alone
    assert tasks_done(client) > 20
    assert json.loads(alone[0])["accuracy"] > 0.9
    assert json.loads(alone[0])["device"] == device_name()


def test_workers_read_their_own_files(client, default_model, train, tmp_path):
    with parallel_config("dask"):
        recordings = doae.read(write_folder(tmp_path, train))
        before, found = tasks_done(client), default_model.predict_proba(recordings)
    assert tasks_done(client) > before
    assert all(isinstance(recording.frames, Stored) for recording in recordings)
    np.testing.assert_array_equal(found, default_model.predict_proba(doae.read(tmp_path)))


def test_within_scikit_learns_own_tasks(client, train):
    with parallel_config("dask"):
        scores = cross_val_score(doae.FrameClassifier(quick=True), train, cv=2, n_jobs=-1)
    assert scores.min() > 0.9


def test_a_killed_worker_costs_only_time(run, client, quick_model, tmp_path):
    class Killer(WorkerPlugin):
        """The first worker to start a second task dies, with the result of its first."""

        started = 0

        def transition(self, key, start, finish, **_):
            self.started += finish == "executing"
            with suppress(FileNotFoundError):
                if self.started == 2:
                    (tmp_path / "ticket").unlink()
                    os.kill(os.getpid(), signal.SIGKILL)

    quick_model.save("m.doae")
    Path("ticket").touch()
    client.register_plugin(Killer())
    found = run(f"predict m.doae data --scheduler {client.scheduler.address}").out
    client.wait_for_workers(2)
    assert not Path("ticket").exists()
    assert found == run("predict m.doae data").out


def test_a_workers_error_is_one_message(run, client):
    Path("data/bad.csv").write_text("time,x\n0,1\n1,2\n2,oops\n3,4\n4,5\n")
    failed = run(f"inspect data --scheduler {client.scheduler.address}", 2)
    assert 'bad.csv, line 4: "oops" in the column "x"' in failed.err


def test_no_port_is_opened(run, client, monkeypatch):
    def listening():
        return {x.laddr for x in psutil.Process().net_connections() if x.status == "LISTEN"}

    before, during = listening(), []
    monkeypatch.setattr(os, "fsync", lambda _: during.append(listening()))
    for option in ("--jobs 2", f"--scheduler {client.scheduler.address}"):
        run(f"{LINES[0]} --no-hold-out {QUICK} {option}")
    assert during == [before] * 2


def test_mistakes(run, monkeypatch):
    monkeypatch.setattr("doae.cli.workers.CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        address = f"tcp://127.0.0.1:{mute.getsockname()[1]}"
        assert "No Dask scheduler answers at" in run(f"inspect data --scheduler {address}", 2).err
    assert "Give one" in run(f"inspect data --jobs 2 --scheduler {address}", 2).err
    assert "--jobs is 0" in run("inspect data --jobs 0", 2).err
