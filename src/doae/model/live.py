"""Labelling one segment whose frames are still arriving."""

import numpy as np

from doae.model.live_intake import LiveIntake
from doae.model.live_timing import LiveTiming
from doae.model.model import Model
from doae.stages.live import BufferedChain
from doae.stages.stage import delay_frames, total_reach


class LiveSegment:
    """From frames to their probabilities, as soon as those are known."""

    def __init__(self, model: Model, timing: LiveTiming) -> None:
        self.intake = LiveIntake(model.intake, timing)
        self.chain = BufferedChain(model.stages)
        self.stride = total_reach(model.stages).stride
        self.delay = delay_frames(model.stages)
        self.times = np.empty(0)
        """The time of each frame that waits for its label."""
        self.blocks = np.empty(0, dtype=int)
        """The block of each frame that waits. A block is one output row."""
        self.outputs = np.empty((0, len(model.class_labels)), np.float32)
        """The latest blocks' probabilities."""
        self.done = 0
        """How many blocks have been computed."""

    def add(self, values: np.ndarray, times: np.ndarray) -> None:
        rows = self.intake.add(values, times)
        self.times = np.concatenate([self.times, times])
        self.blocks = np.concatenate([self.blocks, rows // self.stride])

    def due(self, is_over: bool) -> tuple[np.ndarray, np.ndarray]:
        """The times and probabilities of the frames that have become known."""
        known = self.intake.known_rows(is_over)
        if known > self.done * self.stride + self.delay or (is_over and known):
            rows = self.chain.push([self.intake.take(known)], is_over)
            self.outputs = np.concatenate([self.outputs, *rows])
            self.done += sum(map(len, rows))
        count = len(self.blocks) if is_over else self.blocks.searchsorted(self.done)
        # Counted from the end. Resampling may leave the last frames past the last block.
        places = np.minimum(self.blocks[:count] - self.done, -1)
        times = self.times[:count]
        probabilities = self.outputs[places]
        self.times = self.times[count:]
        self.blocks = self.blocks[count:]
        self.outputs = self.outputs[-1:]
        return times, probabilities
