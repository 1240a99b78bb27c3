"""The estimator that finds states without labels."""

import logging
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from doae.estimators import parameters
from doae.estimators.frames import FramePredictor
from doae.io.objects import as_recordings
from doae.methods.delay import allowed_delay, checked_delay
from doae.methods.prepare import prepare
from doae.methods.settings import Number
from doae.methods.states.learner import LEARNER, find_states
from doae.methods.states.time_scale import choose_state_block
from doae.stages.decision import Smooth

log = logging.getLogger("doae")

# Far more than anyone could name, and few enough for the smoother, whose cost goes by the square.
MAX_STATES = 100


@parameters.describe_settings({})
@dataclass(eq=False, repr=False, kw_only=True)
class StateFinder(FramePredictor):
    """Finds the states that recur, with no labels, and gives each frame its state.

    It takes the same `X` as `FrameClassifier`, and ignores any labels. Once fitted it is used like
    one. Its classes are the numbers 0, 1, ..., from the commonest state to the rarest.

    Parameters
    ----------
    n_states : int, optional
        How many states; by default, as many as the data shows. With the same seed, asking for
        more splits the states, and asking for fewer joins them.
    max_delay : float, optional
        The seconds that a state may look ahead; by default, what accuracy needs.
    random_state : int, optional
        The same seed gives the same model.

    Attributes
    ----------
    n_states_ : int
        How many states there are.
    classes_ : ndarray of shape (n_states_,)
        The states' numbers, which are also the columns of `predict_proba`.
    delay_ : float
        The seconds that must follow a frame before it has its state; frames, without a rate.
    min_confidence_ : float
        0, so that by default no frame's state is unknown.
    signals_ : DataFrame
        Each signal's focus, memory and verdict.
    ranking_ : list of str
        The signals' names, the most needed first.
    history_ : tuple of Phase
        Empty, since states are found without gradient descent.
    model_ : Model
        The fitted stages.

    Examples
    --------
    >>> time = np.arange(4000)
    >>> wave = np.where(time % 1000 < 700, np.sin(time / 2), np.sin(time / 6))
    >>> finder = StateFinder(random_state=0).fit([wave])
    >>> finder.n_states_, finder.predict([wave])[0][[300, 850, 1300]]
    (2, array([0, 1, 0]))
    """

    saved_as = "StateFinder"

    n_states: int | None = None
    max_delay: float | None = None

    @property
    def n_states_(self) -> int:
        return len(self.fitted().class_labels)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the states in the recordings `X`. Their labels and `y` are ignored."""
        wanted = self.n_states
        if wanted is not None:
            wanted = Number(1, MAX_STATES).checked("n_states", wanted)
        max_delay = checked_delay(self.max_delay)
        prepared = prepare(
            as_recordings(X),
            np.array([]),
            LEARNER,
            self.random_state,
            self._body_options(),
            choose_state_block,
        )
        learned = find_states(prepared.data, wanted, allowed_delay(max_delay, prepared))
        smoother = learned.head[-1]
        assert isinstance(smoother, Smooth)
        found = len(smoother.transitions)
        if wanted and found < wanted:
            log.warning(
                "The data is too short or too even for %d states. It has %d.", wanted, found
            )
        self._keep(prepared, learned)
        self.model_ = replace(self.model_, class_labels=tuple(range(found)), finds_states=True)
        return self

    def fit_predict(self, X: Any, y: Any = None) -> list[np.ndarray]:
        """`fit` and then `predict`, on the same recordings."""
        recordings = as_recordings(X)
        return self.fit(recordings).predict(recordings)
