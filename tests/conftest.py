import logging
import os
from importlib.metadata import version
from pathlib import Path

import pytest
from hypothesis import settings
from synthetic import SMALL_PAPER, activity, write_folder

import doae
from doae.cli.main import main

# For the processes that run the tests side by side, whose idle threads would spin.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", PJRT_NPROC="1")
os.environ["JAX_CPU_ENABLE_ASYNC_DISPATCH"] = "false"

# Most networks here take longer to compile than to train, and these flags halve that time.
QUICK_COMPILING = (
    "--xla_cpu_use_fusion_emitters=false",
    "--xla_cpu_parallel_codegen_split_count=1",
    "--xla_llvm_disable_expensive_passes=true",
)
# XLA aborts on a flag that it does not know, and its flags come and go.
if version("jaxlib").startswith("0.10."):
    os.environ.setdefault("XLA_FLAGS", " ".join(QUICK_COMPILING))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--samples", type=Path, help="a folder of device files, for test_samples.py")


def pytest_configure(config):
    """Let all processes, and later runs, share what JAX has compiled."""
    os.environ["JAX_COMPILATION_CACHE_DIR"] = str(config.rootpath / ".pytest_cache/jax")
    os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch, train):
    """Run a command line in a folder that holds `data`."""
    monkeypatch.chdir(tmp_path)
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


@pytest.fixture(scope="session")
def quick_model(train):
    return doae.FrameClassifier(quick=True, random_state=0).fit(train)


@pytest.fixture(scope="session")
def paper_model(train):
    return doae.FrameClassifier(**SMALL_PAPER, random_state=0).fit(train)


@pytest.fixture(params=[{}, SMALL_PAPER], ids=["default", "paper"])
def settings_of_method(request):
    return request.param | {"random_state": 0}


@pytest.fixture
def model(request, settings_of_method):
    """The session's model of each method."""
    return request.getfixturevalue(f"{settings_of_method.get('method', 'default')}_model")
