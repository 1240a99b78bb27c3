"""Folds of time for scoring, in which no labelled run is both trained and tested on.

A run's frames are so alike that a model which has seen some of them knows the rest.
"""

from collections.abc import Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from doae.recordings.runs import Runs, aligned
from doae.recordings.splits import BLOCKS_PER_FOLD, MARGIN, Fold, Span, spans_where

# One to learn from, and one to test on.
FEWEST_RUNS = 2


class LabelledRuns(NamedTuple):
    """One recording's runs that have a class."""

    n_frames: int
    starts: np.ndarray
    stops: np.ndarray
    classes: np.ndarray
    n_scorable: np.ndarray
    """How many of each run's frames may be scored."""

    @classmethod
    def of(cls, labels: Runs, scorable: Runs) -> "LabelledRuns":
        """From the class numbers of all the labels, and of those that may be scored."""
        runs = labels.merged()
        _, parts = aligned(runs, scorable)
        frames = np.where(parts.values >= 0, parts.lengths, 0)
        n_scorable = np.add.reduceat(frames, np.searchsorted(parts.starts, runs.starts))
        has_class = runs.values >= 0
        return cls(int(runs.stops[-1]), *(x[has_class] for x in (*runs, n_scorable)))


class Block(NamedTuple):
    span: Span
    by_class: np.ndarray
    """Its frames to score."""
    margin: int


def count_runs(recordings: Sequence[LabelledRuns], n_classes: int) -> np.ndarray:
    """By class, the runs that have a frame to score."""
    classes = np.concatenate([runs.classes[runs.n_scorable > 0] for runs in recordings])
    return np.bincount(classes, minlength=n_classes)


def time_folds(recordings: Sequence[LabelledRuns], n_classes: int, n_folds: int) -> list[Fold]:
    """Up to `n_folds`. A class with only one run is trained on in all, and tested in none."""
    n_runs = count_runs(recordings, n_classes)
    # With more folds than any class has runs, each would only test fewer of the classes.
    n_folds = min(n_folds, int(n_runs.max()))
    blocks = [
        block
        for number, runs in enumerate(recordings)
        for block in _blocks(number, runs, n_runs, n_folds)
    ]
    return [
        Fold(_training(recordings, tested), [block.span for block in tested])
        for tested in _dealt(blocks, n_folds)
        if tested
    ]


def _blocks(number: int, runs: LabelledRuns, n_runs: np.ndarray, n_folds: int) -> list[Block]:
    """Whole runs, with about equal shares of the frames to score, and the time around them."""
    is_lone = (n_runs[runs.classes] < FEWEST_RUNS) & (runs.n_scorable > 0)
    sizes = np.where(is_lone, 0, runs.n_scorable)
    if not sizes.any():
        return []
    present = np.unique(runs.classes[sizes > 0])
    length = sizes.sum() / (n_folds * min(BLOCKS_PER_FOLD, len(present)))
    places = (np.cumsum(sizes) - sizes / 2) // length
    starts_block = np.append(True, (np.diff(places) > 0) | is_lone[1:] | is_lone[:-1])
    for label in present:
        own = np.flatnonzero((runs.classes == label) & (sizes > 0))
        # Were all its runs in one block, no fold could both learn and test it.
        if len(own) > 1 and places[own[0]] == places[own[-1]]:
            starts_block[own[len(own) // 2]] = True

    edges = [0, *((runs.stops[:-1] + runs.starts[1:]) // 2).tolist(), runs.n_frames]
    blocks = []
    for first, stop in pairwise([*np.flatnonzero(starts_block), len(sizes)]):
        by_class = np.bincount(runs.classes[first:stop], sizes[first:stop], len(n_runs))
        if by_class.any():
            span = Span(number, slice(edges[first], edges[stop]))
            blocks.append(Block(span, by_class, int(MARGIN * length)))
    return blocks


def _dealt(blocks: Sequence[Block], n_folds: int) -> list[list[Block]]:
    """Each block goes to the fold that has least of its classes, the weightiest block first."""
    frames = np.array([block.by_class for block in blocks])
    shares = frames / np.maximum(frames.sum(axis=0), 1)
    held = np.zeros((n_folds, shares.shape[1]))
    folds = np.zeros(len(blocks), dtype=int)
    for at in np.argsort(-shares.max(axis=1), kind="stable"):
        folds[at] = np.lexsort((held.sum(axis=1), held @ shares[at]))[0]
        held[folds[at]] += shares[at]
    return [list(compress(blocks, folds == fold)) for fold in range(n_folds)]


def _training(recordings: Sequence[LabelledRuns], tested: Sequence[Block]) -> list[Span]:
    """All but the tested blocks and their margins. No margin takes the last of a class."""
    usable = [np.ones(runs.n_frames, dtype=bool) for runs in recordings]
    untested = [np.ones(len(runs.starts), dtype=bool) for runs in recordings]
    for (number, frames), _, margin in tested:
        usable[number][max(frames.start - margin, 0) : frames.stop + margin] = False
        starts = recordings[number].starts
        untested[number] &= (starts < frames.start) | (starts >= frames.stop)

    others = [
        (usable[number][runs.starts[at] : runs.stops[at]], runs.classes[at])
        for number, runs in enumerate(recordings)
        for at in np.flatnonzero(untested[number])
    ]
    learned = {label for is_usable, label in others if is_usable.any()}
    for is_usable, label in others:
        if label not in learned:
            is_usable[:] = True
    return [span for number, own in enumerate(usable) for span in spans_where(number, own)]
