"""Fitting the default method's classifier: ridge, self-training, smoothing and calibration."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from doae.parallel import in_threads
from doae.progress import track
from doae.recordings.chunks import Piece
from doae.recordings.runs import find_runs
from doae.recordings.splits import split
from doae.stages.decision import Head, Smooth, posterior, squared_distances

RIDGE, SEED_RIDGE = 7e-4, 5e-3
MAX_ROWS = 12_000
ROUNDS = 4
# With this many labelled runs a class, labels and guessed labels weigh the same.
EVEN_RUNS = 4.5
LAG, SHARPNESS, EVIDENCE, FLOOR = 32, 10.0, 0.25, 1e-3
FIRST_STAY, SURPRISE = 100, 0.1
DISTANCE_WEIGHT, DISTANCE_RIDGE = 1.5, 1e-3
CALIBRATION_FOLDS = 3
PRIOR_SLOPE, PRIOR_OFFSET, PRIOR_WEIGHT = 1.0, 0.7, 0.02
# The share of right answers on held-out groups that may be called unknown, and the highest
# confidence that may be.
FALSE_UNKNOWN, MAX_THRESHOLD = 0.05, 0.85


class HeadLearner:
    """Fits a head and a smoother to pieces whose rows are codes."""

    def __init__(self, pieces: Sequence[Piece], n_classes: int, rng: np.random.Generator) -> None:
        self.pieces, self.n_classes, self.rng = pieces, n_classes, rng
        self.rows = np.concatenate([piece.values for piece in pieces])
        self.labels = np.concatenate([piece.labels for piece in pieces])
        self.boundaries = np.cumsum([len(piece.labels) for piece in pieces])[:-1].tolist()
        self.lottery = rng.random(len(self.labels))

    def fit(
        self, hindsight: Callable[[], np.ndarray] | None, ahead: int
    ) -> tuple[tuple[Head, Smooth], float]:
        """The two stages, and the confidence below which a frame is best called unknown.

        `ahead` limits the smoother. Self-training, if wanted, is not limited: it guesses from
        what `hindsight` gives, a row for each row of the pieces.
        """
        targets, weights = self.labels, self._weights(self.labels)
        runs = np.sum(find_runs(targets, self.boundaries).values >= 0) / self.n_classes
        trust = runs / (runs + EVEN_RUNS)
        # With plenty of labels, guesses add nothing.
        if hindsight and trust < 0.8 and np.any(targets < 0):
            targets, weights = self._self_train(hindsight(), trust)
        smooth = self._smoother(self._transitions(targets))
        # With little to come, a change must be believed on fewer rows.
        smooth = replace(smooth, ahead=min(ahead, LAG), evidence=max(EVIDENCE, 4 / (2 + ahead)))
        smooth, threshold = self._calibrated(smooth, targets, weights)
        return (self._head(targets, weights), smooth), threshold

    def _self_train(self, rows: np.ndarray, trust: float) -> tuple[np.ndarray, np.ndarray]:
        """Guess every row's class from its neighbours in time, refit, and repeat."""
        known = self.labels >= 0
        targets = self.labels
        weights = given = self._weights(targets)
        identity = np.eye(self.n_classes, dtype=np.float32)
        transitions = identity + (1 - identity * self.n_classes) / (self.n_classes - 1) / FIRST_STAY
        for number in track(range(ROUNDS), "Learning from unlabelled frames"):
            matrix, bias, _ = self._ridge(rows, targets, weights, RIDGE if number else SEED_RIDGE)
            smooth = self._smoother(transitions)
            likelihoods = smooth.likelihoods(rows @ matrix + bias)
            likelihoods[known] = identity[self.labels[known]] + FLOOR
            beliefs = in_threads(
                lambda part, smooth=smooth: posterior(part, smooth.transitions, smooth.reach),
                np.split(likelihoods, self.boundaries),
            )
            targets = np.where(known, self.labels, np.concatenate(beliefs).argmax(axis=1))
            weights = trust * given + (1 - trust) * self._weights(targets)
            transitions = self._transitions(targets)
        return targets, weights

    def _weights(self, labels: np.ndarray) -> np.ndarray:
        """Row weights that sum to 1, with each class's total as the root of its size.

        Large classes are thinned, by zero weights, to keep the solve quick.
        """
        counts = np.bincount(labels[labels >= 0], minlength=self.n_classes).clip(1)
        totals = np.sqrt(counts) / np.sqrt(counts).sum()
        kept = np.minimum(MAX_ROWS * totals / counts, 1)
        weights = (totals / counts / kept)[labels] * (labels >= 0) * (self.lottery < kept[labels])
        return weights / weights.sum()

    def _ridge(
        self, rows: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Weighted least squares onto one-hot classes: matrix, bias, and the rows' covariance."""
        used = np.flatnonzero(weights)
        share = (weights[used] / weights.sum()).astype(np.float32)
        rows, wanted = rows[used], np.eye(self.n_classes, dtype=np.float32)[targets[used]]
        mean, prior = share @ rows, share @ wanted
        rows = (rows - mean) * np.sqrt(share)[:, None]
        covariance = (rows.T @ rows).astype(np.float64)
        cross = rows.T @ (wanted * np.sqrt(share)[:, None])
        matrix = np.linalg.solve(covariance + penalty * np.eye(len(mean)), cross).astype(np.float32)
        return matrix, prior - mean @ matrix, covariance

    def _head(self, targets: np.ndarray, weights: np.ndarray) -> Head:
        matrix, bias, covariance = self._ridge(self.rows, targets, weights, RIDGE)
        used = np.flatnonzero(weights)
        members = (targets[used] == np.arange(self.n_classes)[:, None]) * weights[used]
        prior = members.sum(axis=1) / weights.sum()
        members = (members / members.sum(axis=1, keepdims=True).clip(1e-30)).astype(np.float32)
        rows = self.rows[used]
        centres = members @ rows
        apart = centres - prior @ centres
        within = covariance - apart.T * prior @ apart + DISTANCE_RIDGE * np.eye(len(covariance))
        whitening = np.linalg.inv(np.linalg.cholesky(within)).T.astype(np.float32, order="C")
        centres = centres @ whitening
        spreads = np.vecdot(members, squared_distances(rows @ whitening, centres).T)
        spreads = ((spreads + prior @ spreads) / 2 + 1).astype(np.float32)
        return Head(matrix, bias, whitening, centres, spreads, DISTANCE_WEIGHT)

    def _transitions(self, labels: np.ndarray) -> np.ndarray:
        """How long each class stays and what follows it, with room for orders never seen."""
        size = self.n_classes
        starts, stops, classes = find_runs(labels, self.boundaries)
        follows = (classes[:-1] >= 0) & (classes[1:] >= 0) & ~np.isin(stops[:-1], self.boundaries)
        counts = np.zeros((size, size))
        np.add.at(counts, (classes[:-1][follows], classes[1:][follows]), 1)
        known = classes >= 0
        runs = np.bincount(classes[known], minlength=size).clip(1)
        stay = (np.bincount(classes[known], (stops - starts)[known], size) / runs).clip(4)
        unseen = (1 + SURPRISE) * runs + 1 - counts.sum(axis=1)
        counts += (1 - np.eye(size)) * unseen[:, None] / (size - 1)
        leaving = counts / counts.sum(axis=1, keepdims=True) / stay[:, None]
        return np.diag(1 - 1 / stay) + leaving

    def _smoother(self, transitions: np.ndarray) -> Smooth:
        return Smooth(transitions.astype(np.float32), LAG, SHARPNESS, EVIDENCE, FLOOR)

    def _calibrated(
        self, smooth: Smooth, targets: np.ndarray, weights: np.ndarray
    ) -> tuple[Smooth, float]:
        """Set the smoother's confidence by how heads do on groups that they did not see."""
        outputs = np.zeros((len(targets), 2 * self.n_classes), dtype=np.float32)
        scored = np.zeros(len(targets), dtype=bool)
        for fold in split(self.pieces, CALIBRATION_FOLDS, self.rng).folds:
            train, test = fold.masks(self.pieces)
            seen = np.unique(targets[train & (weights > 0)])
            if len(seen) > 1:
                outputs[test] = self._head(targets, weights * train)(self.rows[test])
                scored |= test & np.isin(self.labels, seen)
        parts = in_threads(smooth.beliefs, np.split(outputs, self.boundaries))
        chosen = np.flatnonzero(scored)[:: 1 + scored.sum() // 4000]
        belief, support = (
            np.concatenate(x)[chosen].astype(float) for x in zip(*parts, strict=True)
        )
        right = belief.argmax(axis=1) == self.labels[chosen]

        def cost(guess: np.ndarray) -> float:
            trial = replace(smooth, slope=guess[0], offset=guess[1])
            confidence = trial.calibrate(belief, support).max(axis=1).clip(1e-6, 1 - 1e-6)
            surprise = -np.log(np.where(right, confidence, 1 - confidence)).sum()
            # The prior decides where held-out groups are few or show no mistakes.
            prior = np.sum((guess - [PRIOR_SLOPE, PRIOR_OFFSET]) ** 2)
            return surprise / max(len(right), 1) + PRIOR_WEIGHT * prior

        slope, offset = minimize(cost, [PRIOR_SLOPE, PRIOR_OFFSET], method="BFGS", tol=1e-3).x
        smooth = replace(smooth, slope=float(slope), offset=float(offset))
        confidence = smooth.calibrate(belief, support).max(axis=1)[right]
        threshold = np.quantile(confidence, FALSE_UNKNOWN) if right.any() else 0
        return smooth, float(np.clip(threshold, 1 / self.n_classes + 0.1, MAX_THRESHOLD))
