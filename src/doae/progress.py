"""Progress bars, shown only when a caller asks for them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

Item = TypeVar("Item")

_display: ContextVar[Progress | None] = ContextVar("display", default=None)


@contextmanager
def show_progress() -> Iterator[None]:
    """Draw progress bars on stderr, if it is a terminal, while the block runs."""
    console = Console(stderr=True)
    if not (console.is_terminal or console.is_jupyter):
        yield
        return
    bars = Progress(console=console, transient=True, redirect_stdout=False)
    with bars, reporting_to(bars):
        yield


@contextmanager
def reporting_to(bars: Progress) -> Iterator[None]:
    """Keep the progress of this thread's steps in `bars`, which need not be drawn."""
    token = _display.set(bars)
    try:
        yield
    finally:
        _display.reset(token)


def clear_progress() -> None:
    """Take the bars down for good, so that they do not draw over results on stdout."""
    if bars := _display.get():
        bars.stop()


@contextmanager
def working(description: str) -> Iterator[None]:
    """A bar for a step of unknown length."""
    for _ in track([None], description):
        yield


def track(items: Sequence[Item], description: str) -> Iterator[Item]:
    bars = _display.get()
    if bars is None:
        yield from items
        return
    task = bars.add_task(description, total=len(items) if len(items) > 1 else None)
    try:
        for item in items:
            yield item
            bars.advance(task)
    finally:
        bars.remove_task(task)
