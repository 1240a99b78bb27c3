"""Frames in a scratch file, from which any of them is read at once.

A large recording stays in its own file, where each read parses many megabytes. That is too slow
for a view that follows the mouse.
"""

import mmap
from collections.abc import Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from platformdirs import user_cache_path

from doae.progress import track
from doae.recordings.chunks import chunks
from doae.recordings.frames import ArrayFrames, Frames
from doae.recordings.recording import PART_FRAMES, Recording


@dataclass(frozen=True, eq=False)
class Copied(Frames):
    """The file holds every frame's time, and then every frame's values."""

    file: IO[bytes]
    n_frames: int
    n_channels: int
    dtype: np.dtype
    is_timed: bool

    @property
    def shape(self) -> tuple[int, int]:
        return self.n_frames, self.n_channels

    @property
    def has_times(self) -> bool:
        return self.is_timed

    @property
    def has_lines(self) -> bool:
        return False

    def read(self) -> ArrayFrames:
        """They are mapped anew each time, so that what was read does not stay in memory."""
        content = mmap.mmap(self.file.fileno(), 0, access=mmap.ACCESS_READ)
        times = np.frombuffer(content, np.float64, self.n_frames)
        values = np.frombuffer(content, self.dtype, offset=times.nbytes)
        return ArrayFrames(values.reshape(self.shape), times)

    def cut(self, start: int, stop: int) -> ArrayFrames:
        return self.read().cut(start, stop)

    def take(self, columns: Sequence[int]) -> ArrayFrames:
        return self.read().take(columns)

    def times_at(self, frames: np.ndarray) -> np.ndarray:
        return self.read().times_at(frames)

    def frames_at(self, times: np.ndarray) -> np.ndarray:
        return self.read().frames_at(times)

    def totals(self) -> np.ndarray:
        return self.read().totals()


def copied(frames: ArrayFrames) -> ArrayFrames:
    """Frames that hold on to nothing else. A view would keep the whole of its slab in memory."""
    return ArrayFrames(frames.values.copy(), frames.all_times().copy())


def quick_to_read(recording: Recording) -> Recording:
    """The recording with its frames in memory or, if they are many, in a scratch file."""
    if recording.in_memory:
        return recording
    if len(recording) <= PART_FRAMES:
        return recording.replace(values=copied(recording.frames.read()))
    # The usual folder for scratch files is often kept in memory.
    folder = user_cache_path("doae")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = TemporaryFile(dir=folder)  # noqa: SIM115  It is removed when the frames are let go.
    n_frames, n_channels = recording.frames.shape
    dtype = recording.frames.cut(0, 1).read().values.dtype
    time_bytes = np.dtype(np.float64).itemsize
    for own, _ in track(list(chunks(n_frames, PART_FRAMES)), f"Opening {recording.name}"):
        part = recording.frames.cut(own.start, own.stop).read()
        file.seek(own.start * time_bytes)
        file.write(part.all_times().astype(np.float64).tobytes())
        file.seek(n_frames * time_bytes + own.start * n_channels * dtype.itemsize)
        file.write(part.values.astype(dtype, copy=False).tobytes())
    file.flush()
    return recording.replace(values=Copied(file, n_frames, n_channels, dtype, recording.has_times))
