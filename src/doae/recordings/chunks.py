"""The one way that long stretches of frames are cut up."""

from collections.abc import Iterator
from typing import NamedTuple


class Chunk(NamedTuple):
    own: slice
    """The chunk's frames, without its overlap."""
    seen: slice
    """Those frames with the overlap on each side."""

    @property
    def inner(self) -> slice:
        """Where its own frames lie among those seen."""
        return slice(self.own.start - self.seen.start, self.own.stop - self.seen.start)


def chunks(n_frames: int, size: int, look_back: int = 0, look_ahead: int = 0) -> Iterator[Chunk]:
    """Cover `n_frames` with chunks of `size`.

    >>> [(chunk.seen.start, chunk.seen.stop) for chunk in chunks(10, 4, look_back=1)]
    [(0, 4), (3, 8), (7, 10)]
    """
    for start in range(0, n_frames, size):
        stop = min(start + size, n_frames)
        seen = slice(max(start - look_back, 0), min(stop + look_ahead, n_frames))
        yield Chunk(slice(start, stop), seen)
