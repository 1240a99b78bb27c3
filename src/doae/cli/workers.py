"""The options that spread a command's work over processes or a cluster."""

from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from typer import Option

from doae.errors import DoaeError
from doae.extras import require

# More than this is a slip of the finger, and would fill the memory.
MAX_JOBS = 512
# The wait for the scheduler's answer, and the longer one for a worker that is still starting.
CONNECT_SECONDS = 10
WORKER_SECONDS = 60


@dataclass
class Workers:
    jobs: Annotated[
        int,
        Option(
            min=-1,
            max=MAX_JOBS,
            metavar="N",
            help="Use this many processes; -1 for one a core.",
            rich_help_panel="Workers",
        ),
    ] = 1
    scheduler: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="Use this Dask cluster, as in tcp://host:8786.",
            rich_help_panel="Workers",
        ),
    ] = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        if self.jobs == 0:
            raise DoaeError("--jobs is 0. Give 1 or more, or -1 for one process a core.")
        if self.scheduler and self.jobs != 1:
            raise DoaeError("--jobs and --scheduler each say where the work is done. Give one.")
        if self.scheduler:
            with _on_cluster(self.scheduler):
                yield
        elif self.jobs != 1:
            with _in_processes(self.jobs):
                yield
        else:
            yield


@contextmanager
def _in_processes(count: int) -> Iterator[None]:
    from joblib import parallel_config

    try:
        with parallel_config("loky", n_jobs=count):
            yield
    except BrokenExecutor as cause:
        raise OSError("A worker died, perhaps for lack of memory. Try fewer --jobs") from cause


@contextmanager
def _on_cluster(address: str) -> Iterator[None]:
    import asyncio

    from joblib import parallel_config

    distributed = require("distributed", "dask", "--scheduler")

    # A client would wait for ever on a port that is open but silent.
    async def greet() -> None:
        await (await distributed.comm.connect(address, CONNECT_SECONDS)).close()

    try:
        asyncio.run(asyncio.wait_for(greet(), CONNECT_SECONDS))
    except (OSError, ValueError) as cause:
        raise DoaeError(
            f"No Dask scheduler answers at {address}. Check the address, and that it is running."
        ) from cause
    lost = distributed.KilledWorker, distributed.comm.CommClosedError
    with distributed.Client(address, timeout=CONNECT_SECONDS) as client:
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
            with parallel_config("dask", n_jobs=-1):
                yield
        except (*lost, CancelledError, TimeoutError) as cause:
            raise OSError(
                f"The cluster at {address} did not do the work: {str(cause).rstrip('.')}. "
                "Check that its workers are up, and have doae and enough memory"
            ) from cause
