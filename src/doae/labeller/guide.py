"""Where to go next: a stretch worth labelling, a random one, or a label that looks wrong."""

from collections import deque
from threading import Lock
from typing import Literal

import numpy as np

from doae.labeller.scores import Doubt
from doae.labeller.tiles import guess_between
from doae.labeller.workspace import Json, Workspace
from doae.recordings.excerpts import Place
from doae.recordings.marks import DRAWN
from doae.workflows.answered import Suggestion, at_random

# The length of a random stretch, until the features show the data's time scale.
RANDOM_FRAMES = 128
# A stretch that was passed over comes back after this many others.
REMEMBERED = 200


class Guide:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._shown: deque[Suggestion] = deque(maxlen=REMEMBERED)
        self._visited: set[tuple[int, float]] = set()
        self._rng = np.random.default_rng()
        self._lock = Lock()

    def next(self, kind: Literal["suggested", "random", "doubtful"] = "suggested") -> Json:
        choices = {"suggested": self._suggested, "random": self._random, "doubtful": self._doubtful}
        with self._lock:
            return choices[kind]()

    def _suggested(self) -> Json:
        learning = self._space.learning
        if learning.suggester is None:
            return _nothing(learning.unsupervised.error or "Features are still being learned.")
        model = learning.predictions.model
        picks = learning.suggester.suggest(self._space.labels.recordings, 1, model, self._shown)
        answer = self._first_of(picks)
        if picks and model:
            number, start, stop, *_ = picks[0]
            guess = guess_between(model, self._space.traces(number).recording, start, stop)
            answer["label"] = model.class_labels[np.bincount(guess.numbers).argmax()]
        return answer

    def _random(self) -> Json:
        recordings = self._space.labels.recordings
        suggester = self._space.learning.suggester
        seconds = suggester.seconds if suggester else RANDOM_FRAMES * recordings[0].period
        seed = int(self._rng.integers(2**32))
        return self._first_of(at_random(recordings, seconds, 1, self._shown, seed))

    def _first_of(self, picks: list[Suggestion]) -> Json:
        if not picks:
            self._shown.clear()
            return _nothing("Every stretch has a label, or has been shown.")
        number, start, stop, why, origin = picks[0]
        self._shown.append(picks[0])
        stretch = self._space.stretch(Place(number, start, stop))
        return {"stretch": stretch, "reason": f"{why}.", "origin": origin, "label": None}

    def _doubtful(self) -> Json:
        scores = self._space.learning.scores
        for doubt in scores.doubts:
            key = doubt.recording, doubt.start
            if key not in self._visited and (where := self._if_unchanged(doubt)):
                self._visited.add(key)
                reason = (
                    f'Labelled "{doubt.given}", but a model that had not seen it says '
                    f'"{doubt.predicted}", {doubt.confidence:.0%} sure.'
                )
                stretch = self._space.stretch(where)
                return {
                    "stretch": stretch,
                    "reason": reason,
                    "origin": DRAWN,
                    "label": doubt.predicted,
                }
        if scores.report["accuracy"] is None:
            return _nothing("Labels are checked once there is a held-out score.")
        if not self._visited:
            return _nothing("No label looks wrong.")
        self._visited.clear()
        return _nothing("No more labels look wrong.")

    def _if_unchanged(self, doubt: Doubt) -> Place | None:
        """The doubted frames, unless their label has been changed since."""
        where = self._space.place(doubt.recording, doubt.start, doubt.end)
        runs = self._space.labels.recordings[doubt.recording].runs
        return where if set(runs.cut(where.start, where.stop).values) == {doubt.given} else None


def _nothing(why: str) -> Json:
    return {"stretch": None, "reason": why, "origin": DRAWN, "label": None}
