"""The stages that turn codes into probabilities. Their fields are part of the file format."""

from dataclasses import dataclass

import numpy as np

from doae.stages.base import Reach, softmax


@dataclass(frozen=True)
class Head:
    """Each class's linear score, then each class's support.

    Support is how much the row resembles the class's training rows. It falls as the scores
    stray from the class's own, and as the code strays from the class's centre.
    """

    weights: np.ndarray  # (features, classes)
    bias: np.ndarray
    whitening: np.ndarray  # (features, features)
    centres: np.ndarray  # (classes, features), whitened
    spreads: np.ndarray  # (classes,): the usual squared distance from the centre
    distance_weight: float

    @property
    def reach(self) -> Reach:
        return Reach()

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        scores = rows @ self.weights + self.bias
        strays = squared_distances(scores, np.eye(len(self.bias), dtype=np.float32))
        distances = squared_distances(rows @ self.whitening, self.centres) / self.spreads
        support = self.distance_weight * (1 - np.sqrt(distances)) - np.sqrt(strays)
        return np.hstack([scores, support])


@dataclass(frozen=True)
class Smooth:
    """A hidden Markov smoother over `lag` rows back and `ahead` rows on, then calibration.

    The posterior is sharpened or flattened by exp(slope · support + offset). That leaves the
    likeliest class as it is, but gives low confidence to what resembles no class.
    """

    transitions: np.ndarray  # (from, to)
    lag: int
    sharpness: float
    """Turns a head's scores into log-probabilities."""
    evidence: float
    """The worth of one row's opinion: below 1, since neighbouring rows share most frames."""
    floor: float
    """Keeps any one row from ruling a class out."""
    slope: float = 0.0
    offset: float = 0.0
    ahead: int | None = None
    """None for as many as `lag`."""

    @property
    def reach(self) -> Reach:
        return Reach(self.lag, self.lag if self.ahead is None else self.ahead)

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
        power = np.exp(np.clip(self.slope * support + self.offset, -8, 8))
        return softmax(power * np.log(belief + self.floor))


def posterior(likelihoods: np.ndarray, transitions: np.ndarray, reach: Reach) -> np.ndarray:
    """Each row's class probabilities, given only the rows within `reach` of it.

    Every row runs its own forward and backward pass, from no knowledge, all in step.
    """
    seen = np.ascontiguousarray(likelihoods.T)
    past = _carried(seen, np.ascontiguousarray(transitions.T), reach.back)
    future = _carried(np.ascontiguousarray(seen[:, ::-1]), transitions, reach.ahead)[:, ::-1]
    joint = past * seen * future
    return (joint / joint.sum(axis=0)).T


def _carried(seen: np.ndarray, step: np.ndarray, lag: int) -> np.ndarray:
    """(classes, rows): what the `lag` rows before each one say of it."""
    beliefs = np.ones_like(seen)
    for shift in range(min(lag, seen.shape[1] - 1), 0, -1):
        earlier = beliefs[:, shift:] * seen[:, :-shift]
        if shift % 4 == 1:  # So few rows cannot underflow.
            earlier /= earlier.sum(axis=0)
        beliefs[:, shift:] = step.dot(earlier)
    return beliefs


def squared_distances(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    squares = np.vecdot(rows, rows)[:, None] + np.vecdot(centres, centres)
    return np.maximum(squares - 2 * rows @ centres.T, 0)
