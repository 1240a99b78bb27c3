"""Heads and smoothers: the stages that turn codes into probabilities.

A head that is followed by `Smooth` gives two columns for each class: all the classes' scores,
then all their supports. A head with no notion of support gives zeros for those.
"""

from dataclasses import dataclass

import numpy as np

from doae.stages.activations import softmax
from doae.stages.stage import Reach

# Calibration raises probabilities to a power within exp(±this), so that it cannot overflow.
MAX_LOG_POWER = 8
# The smoother's messages are normalised this often, in rows. So few rows cannot underflow.
NORMALISE_EVERY = 4


@dataclass(frozen=True)
class Head:
    """Each class's linear score, then each class's support.

    s = x W + b
    support_k = distance_weight (1 - d_k) - |s - e_k|

    Support is how much the row resembles the class's training rows. d_k is the row's Mahalanobis
    distance from the class's centre, in units of the usual one, and e_k is the one-hot target.
    """

    weights: np.ndarray  # (features, classes)
    bias: np.ndarray
    whitening: np.ndarray  # Square. Distances are measured in as many of the first features.
    centres: np.ndarray  # (classes, features), whitened
    spreads: np.ndarray  # (classes,): the usual squared distance from the centre
    distance_weight: float

    @property
    def reach(self) -> Reach:
        return Reach()

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        scores = rows @ self.weights + self.bias
        targets = np.eye(len(self.bias), dtype=np.float32)
        score_distance = np.sqrt(squared_distances(scores, targets))
        whitened = rows[:, : len(self.whitening)] @ self.whitening
        code_distance = np.sqrt(squared_distances(whitened, self.centres) / self.spreads)
        support = self.distance_weight * (1 - code_distance) - score_distance
        return np.hstack([scores, support])


@dataclass(frozen=True)
class Smooth:
    """A hidden Markov smoother over `lag` rows back and `ahead` rows on, then calibration.

    The posterior is raised to the power exp(slope · support + offset), and normalised. That leaves
    the likeliest class as it is, but gives low confidence to what resembles no class.
    """

    transitions: np.ndarray  # (from, to)
    lag: int
    sharpness: float
    """Turns a head's scores into log-probabilities."""
    evidence: float
    """The power of each row's likelihood: below 1, since neighbouring rows share most frames."""
    floor: float
    """Keeps any one row from ruling a class out."""
    ahead: int
    slope: float = 0.0
    offset: float = 0.0

    @property
    def reach(self) -> Reach:
        return Reach(self.lag, self.ahead)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self.calibrate(*self.beliefs(rows))

    def likelihoods(self, scores: np.ndarray) -> np.ndarray:
        return (softmax(self.sharpness * scores) + self.floor) ** self.evidence

    def beliefs(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The uncalibrated posterior, and the support that it expects."""
        scores, support = np.hsplit(rows, 2)
        belief = posterior(self.likelihoods(scores), self.transitions, self.reach)
        return belief, np.sum(belief * support, axis=1, keepdims=True)

    def calibrate(self, belief: np.ndarray, support: np.ndarray) -> np.ndarray:
        log_power = np.clip(self.slope * support + self.offset, -MAX_LOG_POWER, MAX_LOG_POWER)
        return softmax(np.exp(log_power) * np.log(belief + self.floor))


def posterior(likelihoods: np.ndarray, transitions: np.ndarray, reach: Reach) -> np.ndarray:
    """Each row's class probabilities, given only the rows within `reach` of it.

    Every row runs its own forward and backward pass, from no knowledge, all in step.
    """
    seen = np.ascontiguousarray(likelihoods.T)
    past = _messages(seen, np.ascontiguousarray(transitions.T), reach.back)
    backwards = np.ascontiguousarray(seen[:, ::-1])
    future = _messages(backwards, transitions, reach.ahead)[:, ::-1]
    joint = past * seen * future
    return (joint / joint.sum(axis=0)).T


def _messages(seen: np.ndarray, step: np.ndarray, lag: int) -> np.ndarray:
    """(classes, rows): for each row, the forward message from the `lag` rows before it."""
    beliefs = np.ones_like(seen)
    for shift in range(min(lag, seen.shape[1] - 1), 0, -1):
        earlier = beliefs[:, shift:] * seen[:, :-shift]
        if shift % NORMALISE_EVERY == 1:
            earlier /= earlier.sum(axis=0)
        beliefs[:, shift:] = step.dot(earlier)
    return beliefs


def squared_distances(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(rows, centres)."""
    squares = np.vecdot(rows, rows)[:, None] + np.vecdot(centres, centres)
    return np.maximum(squares - 2 * rows @ centres.T, 0)


# Each stage's tag in model files. A tag never changes, whatever its class comes to be called.
TAGS = {
    "Head": Head,
    "Smooth": Smooth,
}
