import logging
import os
from pathlib import Path

import pytest
from hypothesis import settings
from synthetic import SMALL_PAPER, activity, write_folder

import doae
from doae.cli.main import main

# For the processes that run the tests side by side, whose idle threads would spin.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", PJRT_NPROC="1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--samples", type=Path, help="a folder of device files, for test_samples.py")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch, train):
    """Run a command line in a folder that holds `data`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JAX_COMPILATION_CACHE_DIR", str(tmp_path / "cache"))
    write_folder(tmp_path / "data", train)

    def run(line, status=0):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed

    yield run
    logging.getLogger("doae").handlers.clear()


@pytest.fixture(scope="session")
def train():
    return [activity(seed) for seed in range(4)]


@pytest.fixture(scope="session")
def unseen():
    return activity(9)


@pytest.fixture(scope="session")
def default_model(train):
    return doae.FrameClassifier(random_state=0).fit(train)


@pytest.fixture(scope="session", params=[{}, SMALL_PAPER], ids=["default", "paper"])
def settings_of_method(request):
    return request.param | {"random_state": 0}


@pytest.fixture(scope="session")
def model(train, settings_of_method):
    return doae.FrameClassifier(**settings_of_method).fit(train)
