"""The estimator that finds states without labels."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from doae.estimators.frames import FramePredictor
from doae.io.objects import as_recordings
from doae.methods.prepare import prepare
from doae.methods.settings import Number
from doae.methods.states.learner import LEARNER, find_states

MAX_STATES = 64


@dataclass(eq=False, repr=False, kw_only=True)
class StateFinder(FramePredictor):
    """Finds the states that recur, with no labels, and gives each frame its state."""

    saved_as = "StateFinder"

    n_states: int | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        count = self.n_states
        if count is not None:
            count = Number(2, MAX_STATES).checked("n_states", count)
        prepared = prepare(
            as_recordings(X), np.array([]), LEARNER, self.random_state, self._body_options()
        )
        learned = find_states(prepared.data, count)
        self._keep(prepared, learned)
        states = tuple(range(len(learned.head[-1].transitions)))
        self.model_ = replace(self.model_, class_labels=states, finds_states=True)
        return self
