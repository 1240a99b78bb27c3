"""A model's likeliest class for every frame, in little memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doae.model.model import Model
from doae.recordings.recording import Recording
from doae.stages.windows import WindowResult


class Guess(NamedTuple):
    """For each frame of a recording, its likeliest class and that class's probability."""

    numbers: np.ndarray
    """Positions among the classes; negative where no guess was made."""
    confidence: np.ndarray

    @classmethod
    def none(cls, n_frames: int) -> "Guess":
        return cls(np.full(n_frames, -1, np.int16), np.zeros(n_frames, np.float16))

    def cut(self, frames: slice) -> "Guess":
        """A view."""
        return Guess(self.numbers[frames], self.confidence[frames])


def fill_guesses(
    model: Model, recordings: Sequence[Recording], guesses: Sequence[Guess], classes: np.ndarray
) -> None:
    """Put the model's guesses, as positions in `classes`, wherever there are none."""
    positions = np.searchsorted(classes, model.classes).astype(np.int16)
    for guess, parts in zip(guesses, model.predict_in_windows(recordings, _guess), strict=True):
        for start, (numbers, confidence) in parts:
            own = guess.cut(slice(start, start + len(numbers)))
            np.copyto(own.confidence, confidence, where=own.numbers < 0)
            np.copyto(own.numbers, positions[numbers], where=own.numbers < 0)


def guess_frames(model: Model, recordings: Sequence[Recording]) -> list[Guess]:
    guesses = [Guess.none(len(recording)) for recording in recordings]
    fill_guesses(model, recordings, guesses, model.classes)
    return guesses


def _guess(output: WindowResult) -> tuple[int, Guess]:
    numbers = output.rows.argmax(axis=1).astype(np.int16)
    confidence = output.rows.max(axis=1).astype(np.float16)
    return output.start, Guess(numbers[output.of_frame], confidence[output.of_frame])
