"""Choosing what to label next: stretches that stand for much time that no label resembles.

A sample of cells, the targets, stands for all the time. Each pick most raises

    sum over targets t of  weight(t) × likeness of t to the nearest cell that has an answer,

which is greedy facility location. A target weighs more where a classifier is in doubt, and less
where it looks like "(none)". States with no answer yet go first.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from doae.model.model import Model
from doae.recordings.marks import SUGGESTED
from doae.recordings.recording import Recording
from doae.recordings.runs import Runs
from doae.seeds import make_rng
from doae.stages.decision import squared_distances
from doae.workflows.answered import (
    LABELLED,
    NO_CLASS,
    SHOWN,
    SKIPPED,
    Suggestion,
    answered,
    frames_within,
)
from doae.workflows.doubt import Opinion, sample_opinion
from doae.workflows.stretches import Stretches, sample_stretches

# Every candidate and every answered cell is compared with every target, so all are sampled.
MAX_CANDIDATES = 3000
MAX_TARGETS = 1500
MAX_ANSWERED = 4000
# Likeness is exp(-squared distance / this). Two cells at random are at a squared distance of 2.
BANDWIDTH = 1.5
# A target weighs (doubt + the least) to a power that grows to 1 over this many labelled stretches:
# a classifier that has seen few is sure of much that it has wrong.
LEAST_DOUBT = 0.05
TRUSTED_STRETCHES = 50
# What looks like "(none)" must be much nearer to it: this share of the squared distance
# within which a tenth of the targets lie.
NONE_BANDWIDTH = 0.15
NEIGHBOURHOOD = 0.1
# Keeps that distance from being 0 where the signals are constant.
LEAST_RADIUS = 1e-3
# As much likeness as this to no answer at all, so that a distant "(none)" counts for nothing.
NONE_PRIOR = 0.1
# What is left of the worth of a stretch beside a skipped one, which may be as hard to answer.
BESIDE_SKIP = 0.05
# What is left of the weight of a look-alike of "(none)". It may yet be a class that is not met.
NONE_WEIGHT = 0.2
# A stretch that adds nothing still comes before one that has an answer.
LEAST_GAIN = 1e-6
# A state that fills this share of the time gets a stretch before anything else does.
LARGE_STATE = 0.05
# The reason names the classifier's doubt from here on: its second guess is this nearly as likely.
NAMED_DOUBT = 0.3


class Suggester:
    """Making one computes the features. It then answers within a second, and keeps no labels.

    `model` is an encoder, a model of states or a classifier. `stretches` are its sample of the
    recordings, if that is at hand. Of much data, only the answers within the sample guide it.
    """

    def __init__(
        self,
        model: Model,
        recordings: Sequence[Recording],
        seconds: float | None = None,
        seed: int = 0,
        stretches: Stretches | None = None,
    ) -> None:
        self.stretches = stretches or sample_stretches(model, recordings, seconds, seed)
        self.seconds = self.stretches.seconds
        self._model = model
        self._seed = seed
        self._last_opinion: Opinion | None = None
        features = self.stretches.features

        # Those that can be picked now come first, and the others are there in case labels go.
        is_taken = self._is_taken(answered(recordings), self.stretches.frames)
        self._candidates = np.argsort(is_taken, kind="stable")[:MAX_CANDIDATES]
        self._frames = self.stretches.frames[self._candidates]
        self._cells = self.stretches.cells[self._candidates]
        self._targets = make_rng(seed).permutation(len(features))[:MAX_TARGETS]
        distances = reduce(np.minimum, map(self._distances, self._cells.T))
        self._likeness = np.exp(-distances / BANDWIDTH)
        between = self._distances(self._targets)
        self._radii = np.quantile(between, NEIGHBOURHOOD, axis=1, method="lower") + LEAST_RADIUS

    def suggest(
        self,
        recordings: Sequence[Recording],
        count: int = 1,
        classifier: Model | None = None,
        shown: Sequence[Suggestion] = (),
    ) -> list[Suggestion]:
        """Up to `count` stretches, the best first.

        `recordings` are the same as at first, with today's labels. The doubt is that of
        `classifier`, or else of the first model if that is one. `shown` count as answered.
        """
        known = answered(recordings, shown)
        covered, like_none = self._nearest_answers(known)
        opinion = self._opinion_of(classifier)
        weights = self._weights(known, like_none, opinion)
        worth = self._worth(known)
        new_states = self._new_states(known)
        gains = np.maximum(self._likeness - covered, 0) @ weights

        picks = []
        while len(picks) < count and worth.any():
            in_new_state = np.isin(self._states(self._cells), list(new_states)).mean(axis=1) > 0.5
            is_wanted = in_new_state & (worth > 0)
            scores = (gains + LEAST_GAIN) * worth * (is_wanted if is_wanted.any() else 1)
            best = int(scores.argmax())
            is_nearer = self._likeness[best] > covered
            has_answers = bool(covered.any())
            why = self._reason(best, is_nearer, new_states, opinion, like_none, has_answers)
            place = self.stretches.place(self._candidates[best])
            picks.append(Suggestion(*place, why, SUGGESTED))

            # Only the targets that it covers better change any gain.
            likeness = self._likeness[:, is_nearer]
            before, after = covered[is_nearer], self._likeness[best, is_nearer]
            gains = (gains - (likeness.clip(before, after) - before) @ weights[is_nearer]).clip(0)
            covered[is_nearer] = after
            start, stop = self._frames[best]
            worth[(self._frames[:, 0] < stop) & (start < self._frames[:, 1])] = 0
            new_states.pop(self._main_state(best), None)
        return picks

    def _distances(self, cells: np.ndarray) -> np.ndarray:
        """(cells, targets), squared."""
        features = self.stretches.features
        return squared_distances(features[cells], features[self._targets])

    @staticmethod
    def _is_taken(known: Runs, spans: np.ndarray) -> np.ndarray:
        return frames_within(known, [LABELLED, NO_CLASS, SKIPPED, SHOWN], spans) > 0

    def _worth(self, known: Runs) -> np.ndarray:
        """For each candidate: 0 if it meets an answer, and little if it is beside a skip."""
        lengths = np.diff(self._frames)
        is_by_skip = frames_within(known, [SKIPPED], self._frames + lengths * [-1, 1]) > 0
        return np.where(is_by_skip, BESIDE_SKIP, 1) * ~self._is_taken(known, self._frames)

    def _answered_cells(self, known: Runs) -> np.ndarray:
        """A sample in which a short answer is as likely to be as a long one."""
        spans = self.stretches.cell_frames
        cells = np.flatnonzero(frames_within(known, [LABELLED, NO_CLASS, SHOWN], spans))
        lengths = known._replace(values=known.lengths).at(spans[cells, 0])
        draws = lengths * make_rng(self._seed).random(len(cells))
        return cells[np.argsort(draws)[:MAX_ANSWERED]]

    def _nearest_answers(self, known: Runs) -> tuple[np.ndarray, np.ndarray]:
        """For each target: its likeness to the nearest answer, and how far that is "(none)"."""
        cells = self._answered_cells(known)
        distances = self._distances(cells)
        covered = np.exp(-distances.min(axis=0, initial=np.inf) / BANDWIDTH)
        spans = self.stretches.cell_frames[cells]
        is_none = frames_within(known, [NO_CLASS], spans) > frames_within(known, [LABELLED], spans)
        votes = np.exp(-distances / (NONE_BANDWIDTH * self._radii))
        return covered, votes[is_none].sum(axis=0) / (votes.sum(axis=0) + NONE_PRIOR)

    def _states(self, cells: np.ndarray) -> np.ndarray:
        if not self._model.finds_states:
            return np.zeros_like(cells)
        return self.stretches.probabilities[cells].argmax(axis=-1)

    def _main_state(self, candidate: int) -> int:
        return int(np.bincount(self._states(self._cells[candidate])).argmax())

    def _new_states(self, known: Runs) -> dict[int, float]:
        """The large states that have less than half a stretch answered, with their shares."""
        if not self._model.finds_states:
            return {}
        n_states = len(self._model.class_labels)
        states = self.stretches.probabilities.argmax(axis=1)
        shares = np.bincount(states, minlength=n_states) / len(states)
        counts = np.bincount(states[self._answered_cells(known)], minlength=n_states)
        is_new = (shares >= LARGE_STATE) & (counts < self._cells.shape[1] / 2)
        return {int(state): shares[state] for state in np.flatnonzero(is_new)}

    def _weights(self, known: Runs, like_none: np.ndarray, opinion: Opinion | None) -> np.ndarray:
        """How much each target counts."""
        weights = np.sqrt(1 - like_none).clip(NONE_WEIGHT)
        if opinion:
            n_labelled = known.lengths[known.values == LABELLED].sum() / np.diff(self._frames).max()
            power = min(n_labelled / TRUSTED_STRETCHES, 1)
            weights *= (self._target_doubts(opinion) + LEAST_DOUBT) ** power
        return weights.astype(np.float32)

    def _opinion_of(self, classifier: Model | None) -> Opinion | None:
        if classifier is None or classifier is self._model:
            is_classifier = self._model.labels_frames and not self._model.finds_states
            return Opinion(self._model, self.stretches.probabilities) if is_classifier else None
        if self._last_opinion is None or self._last_opinion.classifier is not classifier:
            self._last_opinion = sample_opinion(classifier, self.stretches, self._seed)
        return self._last_opinion

    def _target_doubts(self, opinion: Opinion) -> np.ndarray:
        """A target on which the classifier was not run takes the nearest on which it was."""
        doubts = opinion.doubts(self._targets)
        is_judged = ~np.isnan(doubts)
        if is_judged.all() or not is_judged.any():
            return np.nan_to_num(doubts)
        return doubts[is_judged][self._distances(self._targets[is_judged]).argmin(axis=0)]

    def _reason(
        self,
        candidate: int,
        is_nearer: np.ndarray,
        new_states: dict[int, float],
        opinion: Opinion | None,
        like_none: np.ndarray,
        has_answers: bool,
    ) -> str:
        state = self._main_state(candidate)
        if state in new_states:
            return self._state_reason(candidate, state, new_states[state])
        if like_none[self._likeness[candidate].argmax()] > 0.5:
            return "Looks like (none) but may be a class that is not met yet"
        cells = self._cells[candidate]
        if opinion and opinion.doubts(cells).mean() >= NAMED_DOUBT:
            first, second = opinion.rivals(cells)
            return f"The model is torn between {first} and {second}"
        if not has_answers:
            return "The most typical stretch of all"
        share = f"{is_nearer.mean():.0%}" if is_nearer.mean() >= 0.01 else "under 1%"
        return f"Stands for {share} of the time better than any label or earlier pick"

    def _state_reason(self, candidate: int, state: int, share: float) -> str:
        names = self._model.class_labels
        lacking = f"state {names[state]} ({share:.0%} of the time) with no label yet"
        states = self._states(self._cells[candidate])
        if np.all(states == state):
            return f"Typical of {lacking}"
        other = np.bincount(states[states != state]).argmax()
        if np.argmax(states == other) < np.argmax(states == state):
            return f"A change from state {names[other]} to {lacking}"
        return f"A change to state {names[other]} from {lacking}"
