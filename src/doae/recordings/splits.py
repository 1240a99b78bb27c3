"""Folds that keep what is related on one side."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from doae.recordings.labels import UNLABELLED
from doae.recordings.pieces import Piece
from doae.recordings.runs import Runs, find_runs

# The share of a held-out block's length that is left out of training on each side of it.
MARGIN = 0.1
# Several blocks a fold, or a fold could hold all of a class that comes only once.
BLOCKS_PER_FOLD = 3
TIME_BLOCK = "time block"


class Span(NamedTuple):
    piece: int
    rows: slice


class Fold(NamedTuple):
    train: list[Span]
    test: list[Span]

    def masks(self, pieces: Sequence[Piece]) -> tuple[np.ndarray, np.ndarray]:
        """Which rows train and which test, with `pieces` laid end to end."""
        starts = np.cumsum([0, *(len(piece.labels) for piece in pieces)])
        masks = np.zeros((2, starts[-1]), dtype=bool)
        for mask, spans in zip(masks, self, strict=True):
            for span in spans:
                mask[starts[span.piece] :][span.rows] = True
        return masks[0], masks[1]


class Split(NamedTuple):
    unit: str
    """What is held out: "subject", "recording" or "time block"."""
    folds: list[Fold]


def split(pieces: Sequence[Piece], n_folds: int, rng: np.random.Generator) -> Split:
    """For tuning within a fit: up to `n_folds` folds by group, or else by even blocks of time.

    Those blocks may cut a run, since a fit needs held-out rows even from one label of each class.
    A score that is reported takes those of `time_blocks.py` wherever it can.
    """
    return group_split(pieces, n_folds, rng) or Split(TIME_BLOCK, even_time_folds(pieces, n_folds))


def group_split(pieces: Sequence[Piece], n_folds: int, rng: np.random.Generator) -> Split | None:
    """Up to `n_folds` folds by subject, else by recording, else None.

    A unit is passed over when most classes occur in only one of its members, since holding
    that member out would leave nothing to learn the class from.
    """
    present = [set(find_runs(piece.labels).values.tolist()) - {UNLABELLED} for piece in pieces]
    units = {
        "subject": [piece.subject for piece in pieces],
        "recording": [piece.source for piece in pieces],
    }
    for unit, groups in units.items():
        classes: dict[Hashable, set[int]] = {}
        for group, labels in zip(groups, present, strict=True):
            classes.setdefault(group, set()).update(labels)
        groups_by_class = Counter(label for labels in classes.values() for label in labels)
        n_shared = sum(count > 1 for count in groups_by_class.values())
        if n_shared > 0 and n_shared >= len(groups_by_class) / 2:
            dealt = _deal(classes, n_folds, rng)
            return Split(unit, _group_folds(pieces, [dealt.get(group) for group in groups]))
    return None


def related(groups: Sequence[Hashable], links: Iterable[tuple[int, int]]) -> list[int]:
    """A number for each item, shared by those of one group and by those at linked positions.

    >>> related(["a", "b", "c", "a"], [(2, 3)])
    [0, 1, 0, 0]
    """
    sets: Any = DisjointSet(groups)
    for first, second in links:
        sets.merge(groups[first], groups[second])
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(sets[group], len(numbers)) for group in groups]


def spans_where(piece: int, is_kept: np.ndarray) -> list[Span]:
    runs = zip(*find_runs(is_kept), strict=True)
    return [Span(piece, slice(start, stop)) for start, stop, kept in runs if kept]


def _group_folds(pieces: Sequence[Piece], tested_in: Sequence[int | None]) -> list[Fold]:
    """Given the fold that tests each piece; None for a piece that only trains."""
    folds = []
    for number in sorted({number for number in tested_in if number is not None}):
        fold = Fold([], [])
        for index, piece in enumerate(pieces):
            side = fold.test if tested_in[index] == number else fold.train
            side.append(Span(index, slice(0, len(piece.labels))))
        folds.append(fold)
    return folds


def _deal(
    classes: dict[Hashable, set[int]], n_folds: int, rng: np.random.Generator
) -> dict[Hashable, int]:
    """Deal labelled groups to folds like cards, sorted so that each fold gets each class."""
    groups = [group for group, labels in classes.items() if labels]
    shuffled = [groups[index] for index in rng.permutation(len(groups))]
    shuffled.sort(key=lambda group: sorted(classes[group]))
    return {group: turn % n_folds for turn, group in enumerate(shuffled)}


def even_time_folds(pieces: Sequence[Piece], n_folds: int) -> list[Fold]:
    folds = [Fold([], []) for _ in range(n_folds)]
    for index, piece in enumerate(pieces):
        if (piece.labels < 0).all():
            for fold in folds:
                fold.train.append(Span(index, slice(0, len(piece.labels))))
            continue
        blocks, margin = _time_blocks(piece.labels, n_folds)
        for number, fold in enumerate(folds):
            usable = np.ones(len(piece.labels), dtype=bool)
            for start, stop in blocks[(number + index) % n_folds :: n_folds]:
                fold.test.append(Span(index, slice(start, stop)))
                usable[max(start - margin, 0) : stop + margin] = False
            fold.train.extend(spans_where(index, usable))
    return [fold for fold in folds if fold.train and fold.test]


def _time_blocks(labels: np.ndarray, n_folds: int) -> tuple[list[tuple[int, int]], int]:
    """The starts and stops of blocks with equal shares of the labelled frames, and their margin."""
    runs = find_runs(labels)
    is_labelled = runs.values >= 0
    n_classes = len(np.unique(runs.values[is_labelled]))
    n_blocks = n_folds * min(BLOCKS_PER_FOLD, n_classes)
    margin = int(MARGIN * runs.lengths[is_labelled].sum() / n_blocks)
    return list(pairwise([0, *equal_shares(runs, n_blocks), len(labels)])), margin


def equal_shares(runs: Runs, n_blocks: int) -> np.ndarray:
    """The frames at which to cut, for blocks with equal shares of the labelled frames.

    >>> equal_shares(find_runs(np.array([0, -1, -1, 0, 1, 1])), 2)
    array([4])
    """
    lengths = np.where(runs.values >= 0, runs.lengths, 0)
    total = lengths.sum()
    sizes = np.full(n_blocks, total // n_blocks)
    sizes[: total % n_blocks] += 1
    # Where the later blocks start: first counted in labelled frames, and then in all frames.
    firsts = np.cumsum(sizes)
    firsts = firsts[firsts < total]
    labelled_so_far = np.cumsum(lengths)
    run = np.searchsorted(labelled_so_far, firsts, "right")
    return runs.stops[run] - (labelled_so_far[run] - firsts)
