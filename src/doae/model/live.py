"""Running stages on a segment whose frames are still arriving, each row once."""

import numpy as np

from doae.model.live_intake import LiveIntake
from doae.model.model import Model
from doae.stages.base import Stage
from doae.stages.batch import delay_frames, total_reach


class BufferedStage:
    """A stage, and those of its input rows that it will need again."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.reach = stage, stage.reach
        self.held: list[np.ndarray] = []
        self.first = self.done = 0
        """In output rows: where `held` starts, and how many have been given."""

    def push(self, rows: list[np.ndarray], is_over: bool) -> list[np.ndarray]:
        """The new output, if there is any."""
        back, ahead, stride = self.reach
        self.held += rows
        count = self.first * stride + sum(map(len, self.held))
        ready = -(-count // stride) if is_over else (count - ahead) // stride
        if ready <= self.done:
            return []
        seen = np.concatenate(self.held)
        output = self.stage(seen)[self.done - self.first : ready - self.first]
        first = max(ready + -back // stride, 0)
        self.held, self.first, self.done = [seen[(first - self.first) * stride :]], first, ready
        return [output]


class LiveSegment:
    """From frames to their probabilities, as soon as those are known."""

    def __init__(self, model: Model, rate: float | None) -> None:
        stages = model.encoder + model.head
        self.intake, self.stages = LiveIntake(model.intake, rate), list(map(BufferedStage, stages))
        self.stride, self.delay = total_reach(stages).stride, delay_frames(stages)
        self.times, self.blocks = np.empty(0), np.empty(0, dtype=int)
        """Of the frames that wait."""
        self.outputs, self.done = np.empty((0, len(model.class_labels)), np.float32), 0
        """The latest blocks' probabilities, and how many blocks there have been."""

    def add(self, values: np.ndarray, times: np.ndarray) -> None:
        self.times = np.concatenate([self.times, times])
        self.blocks = np.concatenate([self.blocks, self.intake.add(values, times) // self.stride])

    def due(self, is_over: bool) -> tuple[np.ndarray, np.ndarray]:
        """The times and probabilities of the frames that have become known."""
        known = self.intake.known_rows(is_over)
        if known > self.done * self.stride + self.delay or (is_over and known):
            rows = [self.intake.take(known)]
            for stage in self.stages:
                rows = stage.push(rows, is_over)
            self.outputs = np.concatenate([self.outputs, *rows])
            self.done += sum(map(len, rows))
        count = len(self.blocks) if is_over else self.blocks.searchsorted(self.done)
        places = np.minimum(self.blocks[:count] - self.done, -1)
        found = self.times[:count], self.outputs[places]
        self.times, self.blocks = self.times[count:], self.blocks[count:]
        self.outputs = self.outputs[-1:]
        return found
