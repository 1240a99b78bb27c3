"""Counts of how two sequences of class numbers agree, and the scores that follow from them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from doae.recordings.runs import Runs, find_runs

# Two bouts match if they share this much of the time that either covers. From a half up, a bout
# can match only one other.
LEAST_OVERLAP = 0.5
INTERVAL_LEVEL = 0.95
# The scores that sum up all classes, each with the least and most that it can be.
HEADLINES = {
    "accuracy": (0, 1),
    "baseline_accuracy": (0, 1),
    "macro_f1": (0, 1),
    "kappa": (-1, 1),
    "event_f1": (0, 1),
    "time_budget_error": (0, 1),
    "bout_count_error": (0, np.inf),
}


class Totals(NamedTuple):
    """Sums by class. Each is (..., classes), and every score keeps the leading axes.

    A score is NaN where it is undefined, as is the precision of a class that is never predicted.
    """

    given: np.ndarray
    """The time that has each label, in frames, epochs or seconds."""
    predicted: np.ndarray
    right: np.ndarray
    given_bouts: np.ndarray
    predicted_bouts: np.ndarray
    matched_bouts: np.ndarray

    def pooled(self) -> "Totals":
        """Summed over the first axis."""
        return Totals(*np.sum(self, axis=1))

    def headline(self, name: str, is_scorable: np.ndarray | bool = True) -> np.ndarray:
        """One of `HEADLINES`. A class that cannot be scored has no F1 to lower the mean with."""
        if name == "macro_f1":
            return self.mean_f1((self.given + self.predicted > 0) & is_scorable)
        return getattr(self, name)

    @property
    def precision(self) -> np.ndarray:
        return ratio(self.right, self.predicted)

    @property
    def recall(self) -> np.ndarray:
        return ratio(self.right, self.given)

    @property
    def f1(self) -> np.ndarray:
        return ratio(2 * self.right, self.given + self.predicted)

    @property
    def event_f1_by_class(self) -> np.ndarray:
        return ratio(2 * self.matched_bouts, self.given_bouts + self.predicted_bouts)

    @property
    def accuracy(self) -> np.ndarray:
        return ratio(self.right.sum(-1), self.given.sum(-1))

    @property
    def baseline_accuracy(self) -> np.ndarray:
        """That of always guessing the commonest given class."""
        return ratio(self.given.max(-1), self.given.sum(-1))

    @property
    def macro_f1(self) -> np.ndarray:
        """The mean over the classes that are given or predicted."""
        return self.headline("macro_f1")

    def mean_f1(self, counts: np.ndarray) -> np.ndarray:
        return ratio(np.sum(self.f1, axis=-1, where=counts), counts.sum(-1))

    @property
    def kappa(self) -> np.ndarray:
        """Cohen's: (accuracy - chance) / (1 - chance), with chance = sum_k given_k predicted_k."""
        chance = ratio(np.vecdot(self.given, self.predicted), self.given.sum(-1) ** 2)
        return ratio(self.accuracy - chance, 1 - chance)

    @property
    def event_f1(self) -> np.ndarray:
        """Over the bouts of all classes together."""
        n_bouts = np.sum(self.given_bouts + self.predicted_bouts, axis=-1)
        return ratio(2 * self.matched_bouts.sum(-1), n_bouts)

    @property
    def time_budget_error(self) -> np.ndarray:
        """The share of all time that would have to change class for the totals to agree."""
        return ratio(abs(self.predicted - self.given).sum(-1) / 2, self.given.sum(-1))

    @property
    def bout_count_error(self) -> np.ndarray:
        """The bouts too many or too few in each class, as a share of all those given."""
        return ratio(abs(self.predicted_bouts - self.given_bouts).sum(-1), self.given_bouts.sum(-1))


class Pairs(NamedTuple):
    """The runs of frames in which neither the given nor the predicted class changes.

    A class is negative where there is no label, or no guess.
    """

    starts: np.ndarray
    lengths: np.ndarray
    given: np.ndarray
    predicted: np.ndarray

    @classmethod
    def of(cls, truth: ArrayLike, guess: ArrayLike, cuts: Sequence[int] = ()) -> "Pairs":
        """They are also parted at `cuts`, which must include any boundaries."""
        truth, guess = np.asarray(truth), np.asarray(guess)
        starts = np.union1d(find_runs(truth, cuts).starts, find_runs(guess).starts)
        return cls(starts, np.diff(starts, append=len(truth)), truth[starts], guess[starts])

    @property
    def is_scored(self) -> np.ndarray:
        return (self.given >= 0) & (self.predicted >= 0)

    @property
    def is_right(self) -> np.ndarray:
        return self.is_scored & (self.given == self.predicted)

    def runs(self, classes: np.ndarray, counts: np.ndarray) -> Runs:
        """With these classes for the pairs that count, and none for the others."""
        return Runs(self.starts, self.starts + self.lengths, np.where(counts, classes, -1))


def tally(
    pairs: Pairs, n_classes: int, boundaries: Sequence[int] = (), edges: Sequence[int] = ()
) -> Totals:
    """(stretches, classes) totals for the stretches between `edges`.

    Frames that are not scored end a bout. A bout counts in the stretch where it starts.

    >>> tally(Pairs.of([0, 0, 0, 1, 1], [0, 1, 0, 1, 1]), 2).matched_bouts
    array([[0., 1.]])
    """

    def by_stretch(runs: Runs, amounts: np.ndarray | int) -> np.ndarray:
        # The last column takes what has no class.
        sums = np.zeros((len(edges) + 1, n_classes + 1))
        np.add.at(sums, (np.searchsorted(edges, runs.starts, "right"), runs.values), amounts)
        return sums[:, :-1]

    def time(runs: Runs) -> np.ndarray:
        parts = runs.merged(edges)
        return by_stretch(parts, parts.lengths)

    given_bouts = pairs.runs(pairs.given, pairs.is_scored).merged(boundaries)
    predicted_bouts = pairs.runs(pairs.predicted, pairs.is_scored).merged(boundaries)
    # Each of these is where one given bout and one predicted bout overlap.
    shared = pairs.runs(pairs.given, pairs.is_right).merged(boundaries)
    union = _length_at(given_bouts, shared.starts) + _length_at(predicted_bouts, shared.starts)
    union -= shared.lengths
    return Totals(
        given=time(given_bouts),
        predicted=time(predicted_bouts),
        right=time(shared),
        given_bouts=by_stretch(given_bouts, 1),
        predicted_bouts=by_stretch(predicted_bouts, 1),
        matched_bouts=by_stretch(shared, shared.lengths >= LEAST_OVERLAP * union),
    )


def count_confusion(pairs: Pairs, n_classes: int) -> np.ndarray:
    """(given, predicted) counts of the scored frames."""
    # The last row and column take what has no class.
    confusion = np.zeros((n_classes + 1, n_classes + 1), dtype=int)
    np.add.at(confusion, (pairs.given, pairs.predicted), pairs.lengths)
    return confusion[:-1, :-1]


def count_events(pairs: Pairs, n_classes: int, boundaries: Sequence[int] = ()) -> np.ndarray:
    """(classes, 3) counts of events found, missed and invented.

    A given run is found if at least half of its frames are predicted right. A predicted run is
    invented if it has labelled frames and none of them agrees. Frames whose guess is negative
    were not held out, and do not count.

    >>> count_events(Pairs.of([0, 0, 0, 1], [0, 1, 0, 0]), 2).tolist()
    [[1, 0, 0], [0, 1, 1]]
    """
    tested = np.where(pairs.predicted >= 0, pairs.lengths, 0)
    right = np.where(pairs.given == pairs.predicted, tested, 0)
    pair_boundaries = np.searchsorted(pairs.starts, boundaries).tolist()

    starts, _, given = find_runs(pairs.given, pair_boundaries)
    n_tested = np.add.reduceat(tested, starts)
    counts = (given >= 0) & (n_tested > 0)
    found = counts & (2 * np.add.reduceat(right, starts) >= n_tested)
    missed = counts & ~found

    starts, _, predicted = find_runs(pairs.predicted, pair_boundaries)
    has_labels = np.logical_or.reduceat(pairs.given >= 0, starts)
    invented = has_labels & (predicted >= 0) & (np.add.reduceat(right, starts) == 0)

    events = given[found], given[missed], predicted[invented]
    return np.column_stack([np.bincount(classes, minlength=n_classes) for classes in events])


def jackknife_intervals(
    groups: Totals, is_scorable: np.ndarray | bool = True
) -> dict[str, tuple[float, float]]:
    """Each headline score's interval, from the (groups, classes) totals of independent groups.

    With s_i the score without group i, the variance is (n - 1) / n sum_i (s_i - mean s)^2, and the
    interval is Student's, with n - 1 degrees of freedom. A bootstrap's would be too narrow with
    the handful of subjects that many studies have.
    """
    whole = groups.pooled()
    without_each = Totals(*(total - own for total, own in zip(whole, groups, strict=True)))
    intervals = {}
    for name, limits in HEADLINES.items():
        scores = without_each.headline(name, is_scorable)
        scores = scores[~np.isnan(scores)]
        if len(scores) > 1:
            degrees = len(scores) - 1
            margin = stdtrit(degrees, (1 + INTERVAL_LEVEL) / 2) * np.sqrt(degrees * scores.var())
            score = whole.headline(name, is_scorable)
            low, high = np.clip(score + np.array([-margin, margin]), *limits)
            intervals[name] = float(low), float(high)
    return intervals


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def _length_at(runs: Runs, positions: np.ndarray) -> np.ndarray:
    return runs._replace(values=runs.lengths).at(positions)
