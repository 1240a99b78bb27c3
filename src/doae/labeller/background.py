"""Work that goes on behind the page, and how far it has got."""

import logging
from collections.abc import Callable
from threading import Condition, Thread
from typing import Any

from rich.progress import Progress, TaskID

from doae.errors import DoaeError
from doae.progress import reporting_to

log = logging.getLogger("doae")


class _Stopped(BaseException):
    """Ends a job from within its work."""


class _Steps(Progress):
    """Progress that is not drawn. Long work reports each of its steps, and can be held there."""

    def __init__(self, before_step: Callable[[], None]) -> None:
        super().__init__(disable=True)
        self._before_step = before_step

    def add_task(self, *arguments: Any, **options: Any) -> TaskID:
        self._before_step()
        return super().add_task(*arguments, **options)


class Job:
    """Runs `work` in a thread whenever it is asked to. Requests made meanwhile count as one.

    The thread never keeps the program from ending.
    """

    def __init__(
        self, work: Callable[[], object], delay: float = 0.0, gives_way_to: "Job | None" = None
    ) -> None:
        """`work` starts `delay` seconds after a request.

        Before each of its steps, it waits while the job that it `gives_way_to` is busy.
        """
        self.error: str | None = None
        """Why the last run failed, if it did."""
        self._work = work
        self._delay = delay
        self._gives_way_to = gives_way_to
        self._bars = _Steps(self._before_step)
        self._changed = Condition()
        self._is_requested = False
        self._is_running = False
        self._is_stopped = False

    @property
    def is_busy(self) -> bool:
        return self._is_running

    @property
    def progress(self) -> dict[str, Any] | None:
        return progress_of(self._bars)

    def request(self) -> None:
        with self._changed:
            self._is_requested = True
            if not self._is_running:
                self._is_running = True
                Thread(target=self._run, daemon=True).start()

    def wait(self, timeout: float | None = None) -> bool:
        """Whether it became idle in time."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._is_running, timeout)

    def stop(self) -> None:
        """End the run at its next step, and start no other."""
        with self._changed:
            self._is_stopped = True
            self._changed.notify_all()

    def _run(self) -> None:
        while self._take_request():
            try:
                with reporting_to(self._bars):
                    self._work()
                self.error = None
            except _Stopped:
                pass
            except Exception as error:
                # As the program ends, work in progress fails for want of threads.
                if not self._is_stopped:
                    self.error = explained(error)

    def _before_step(self) -> None:
        if self._gives_way_to:
            self._gives_way_to.wait()
        if self._is_stopped:
            raise _Stopped

    def _take_request(self) -> bool:
        with self._changed:
            if self._is_requested:
                self._changed.wait_for(lambda: self._is_stopped, self._delay)
            self._is_running = self._is_requested and not self._is_stopped
            self._is_requested = False
            self._changed.notify_all()
            return self._is_running


def progress_of(bars: Progress) -> dict[str, Any] | None:
    """The outermost step that is under way."""
    for task in bars.tasks:
        fraction = task.completed / task.total if task.total else None
        return {"name": task.description, "fraction": fraction}
    return None


def explained(error: Exception) -> str:
    """A sentence for the page. An error that is not the user's is logged in full."""
    if isinstance(error, DoaeError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The memory is full."
    log.error("The labelling page met a fault in doae: %r", error, exc_info=error)
    return f"This is a fault in doae: {error!r}. Your saved labels are safe."
