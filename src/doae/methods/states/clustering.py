"""Grouping rows of slow features into states that last, and choosing how many."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans

from doae.methods.default.smoother import FLOOR
from doae.methods.states.time_scale import WINDOW_BLOCKS
from doae.recordings.runs import find_runs
from doae.stages.decision import Smooth, posterior, squared_distances

# The numbers here were tuned on half of the sets in benchmarks/states.py, and on made-up signals.
# The clusters that merging starts from, unless there are few windows for each.
MAX_CLUSTERS = 40
WINDOWS_A_CLUSTER = 2
# The rows that k-means sees.
MAX_ROWS = 6000
# A state must explain this share of the variance, and this many windows' worth besides.
LEAST_SHARE = 0.01
LEAST_WINDOWS = 1.2
# Each change between two states costs this many windows' worth of variance.
CHANGE_WINDOWS = 0.15
# Two clusters that no subject has both of may be two ways to do one thing. Their distance counts
# this much.
APART_WEIGHT = 0.25
# Rows scatter about their state's centre in about this many directions.
SCATTER_DIRECTIONS = 6
# Keeps the scores finite where all rows lie on their centres.
LEAST_VARIANCE = 1e-6
# The smoother: the blocks that it sees each way, a bout's expected blocks, and a row's evidence.
LAG = 12
STAY = 24
EVIDENCE = 0.25
# The times that rows are assigned and centres moved, once the count is chosen.
ROUNDS = 3
# While merges lose little, rows are assigned again only after this many, to save time.
MERGES_A_ROUND = 4
# Features blur each change of state over about two windows, which can look like a state of its own.
# A cluster is such a passage if this share of its bouts are brief, and lead on to a third cluster.
PASSAGE = -1
PASSAGE_SHARE = 0.7
# Brief is at most this many windows, and this share of the usual bout.
PASSAGE_WINDOWS = 3
PASSAGE_OF_USUAL = 0.3


class Clusters(NamedTuple):
    centres: np.ndarray
    states: np.ndarray
    """The state that each centre belongs to, or PASSAGE."""


def make_smoother(n_states: int, ahead: int) -> Smooth:
    """Any state may follow any other: what follows what is for the user to find out."""
    transitions = np.eye(n_states) * (1 - 1 / STAY) + 1 / (STAY * n_states)
    return Smooth(transitions.astype(np.float32), LAG, 1.0, EVIDENCE, FLOOR, min(ahead, LAG))


@dataclass(frozen=True)
class Rows:
    """All pieces' slow features, end to end."""

    windows: np.ndarray
    """Averaged over a window, which is steady enough to compare states."""
    blocks: np.ndarray
    """Of each block alone, which places the changes."""
    starts: np.ndarray
    """Where each piece but the first begins."""
    groups: np.ndarray
    """The number of each row's subject or day."""

    def only(self, kept: np.ndarray) -> "Rows":
        starts = np.cumsum(kept)[self.starts - 1]
        starts = np.unique(starts[(starts > 0) & (starts < kept.sum())])
        return Rows(self.windows[kept], self.blocks[kept], starts, self.groups[kept])

    def centres(self, labels: np.ndarray) -> np.ndarray:
        members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        return members.T @ self.windows / members.sum(axis=0)[:, None]

    def variance(self, centres: np.ndarray) -> float:
        """In each direction, about the nearest centre."""
        distances = squared_distances(self.windows, centres).min(axis=1)
        return float(distances.mean()) / SCATTER_DIRECTIONS + LEAST_VARIANCE

    def reassigned(self, labels: np.ndarray, rounds: int) -> np.ndarray:
        """Segmental k-means: in turn, centres move to their rows and the smoother assigns rows."""
        for _ in range(rounds):
            centres = self.centres(_renumbered(labels))
            scores = -squared_distances(self.blocks, centres) / (2 * self.variance(centres))
            labels = self.smoothed(scores)
        return _renumbered(labels)

    def smoothed(self, scores: np.ndarray) -> np.ndarray:
        """Each row's likeliest column of `scores`, given its neighbours."""
        smoother = make_smoother(scores.shape[1], LAG)
        # Rows that say nothing keep the pieces apart, and so one pass serves them all.
        gaps = self.starts.repeat(LAG)
        spaced = np.insert(smoother.likelihoods(scores), gaps, 1, axis=0)
        labels = posterior(spaced, smoother.transitions, smoother.reach).argmax(axis=1)
        return np.delete(labels, gaps + np.arange(len(gaps)))


def find_clusters(rows: Rows, n_states: int | None, rng: np.random.Generator) -> Clusters:
    """Merge small clusters until every state is worth having, then merge or split to `n_states`.

    Only those last steps depend on `n_states`, so the states for any two counts are nested.
    """
    n_windows = len(rows.windows) / WINDOW_BLOCKS
    count = int(np.clip(n_windows / WINDOWS_A_CLUSTER, 1, MAX_CLUSTERS))
    labels = rows.reassigned(_k_means(rows.windows, count, rng), 1)
    least_gain = LEAST_SHARE + LEAST_WINDOWS / n_windows
    while labels.max() > 0:
        merged, gain = _merge_closest(rows, labels)
        if gain >= least_gain:
            break
        labels = merged
        if labels.max() % MERGES_A_ROUND == 0 or gain > least_gain / 2:
            labels = rows.reassigned(labels, 1)
    labels = rows.reassigned(labels, ROUNDS)

    is_passage = _are_passages(rows, labels)
    passages = rows.centres(labels)[is_passage]
    in_state = ~is_passage[labels]
    rows = rows.only(in_state)
    labels = _renumbered(labels[in_state])

    while n_states and labels.max() + 1 < n_states:
        split = _split_widest(rows, labels, rng)
        if split is None:
            break
        labels = split
    states = labels
    while n_states and states.max() + 1 > n_states:
        states, _ = _merge_closest(rows, states)
    _, firsts = np.unique(labels, return_index=True)
    return Clusters(
        np.vstack([rows.centres(labels), passages]),
        np.append(states[firsts], np.full(len(passages), PASSAGE)),
    )


def _are_passages(rows: Rows, labels: np.ndarray) -> np.ndarray:
    """For each cluster, whether it is only the blur between two others."""
    bouts = find_runs(labels, rows.starts.tolist())
    clusters, lengths = bouts.values, bouts.lengths
    usual = np.median(lengths.repeat(lengths))
    is_brief = lengths[1:-1] <= min(PASSAGE_WINDOWS * WINDOW_BLOCKS, PASSAGE_OF_USUAL * usual)
    is_passing = np.zeros(len(clusters), dtype=bool)
    is_passing[1:-1] = is_brief & (clusters[:-2] != clusters[2:])
    # Many flickers must not outvote a state's few long bouts.
    is_mostly_brief = np.bincount(clusters, lengths * (lengths < usual)) > np.bincount(labels) / 2
    is_mostly_passing = np.bincount(clusters, is_passing) >= PASSAGE_SHARE * np.bincount(clusters)
    return is_mostly_brief & is_mostly_passing


def _merge_closest(rows: Rows, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """The labels with two clusters made one, and what keeping those apart would have gained.

    The gain is Ward's, as a share of all variance, less a price for each change between the two.
    """
    centres = rows.centres(labels)
    sizes = np.zeros((rows.groups.max() + 1, len(centres)))
    np.add.at(sizes, (rows.groups, labels), 1)
    together = _pair_sizes(sizes).sum(axis=0)
    apart = _pair_sizes(sizes.sum(axis=0)) - together
    ward = squared_distances(centres, centres) * (together + APART_WEIGHT * apart)
    changes = np.zeros_like(ward)
    follows = np.delete(np.arange(len(labels) - 1), rows.starts - 1)
    np.add.at(changes, (labels[follows], labels[follows + 1]), 1)
    prices = CHANGE_WINDOWS * WINDOW_BLOCKS * (changes + changes.T)
    gains = (ward / (rows.windows.var(axis=0).sum() + 1e-12) - prices) / len(labels)
    np.fill_diagonal(gains, np.inf)
    kept, merged = np.unravel_index(gains.argmin(), gains.shape)
    return _renumbered(np.where(labels == merged, kept, labels)), float(gains[kept, merged])


def _pair_sizes(sizes: np.ndarray) -> np.ndarray:
    """Ward's weight n m / (n + m), for each pair along the last axis."""
    one, other = sizes[..., None], sizes[..., None, :]
    return one * other / np.maximum(one + other, 1)


def _split_widest(rows: Rows, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """The labels with the most scattered cluster cut in two; None if no cluster's rows differ."""
    distances = np.sum((rows.windows - rows.centres(labels)[labels]) ** 2, axis=1)
    members = labels == np.bincount(labels, distances).argmax()
    halves = _k_means(rows.windows[members], 2, rng)
    if not halves.any():
        return None
    split = labels.copy()
    split[np.flatnonzero(members)[halves == 1]] = labels.max() + 1
    return split


def _k_means(rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    sample = rows[:: 1 + len(rows) // MAX_ROWS]
    count = min(count, len(np.unique(sample[:, 0])))
    means = KMeans(count, random_state=rng.integers(2**31)).fit(sample)
    return _renumbered(np.asarray(means.predict(rows)))


def _renumbered(labels: np.ndarray) -> np.ndarray:
    """From 0 up, with no number left out."""
    return np.unique(labels, return_inverse=True)[1]
