"""Folds that keep what is related on one side."""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from doae.recordings.labels import UNLABELLED
from doae.recordings.pieces import Piece
from doae.recordings.runs import find_runs

# The share of a held-out block's length that is left out of training on each side of it.
MARGIN = 0.1
BLOCKS_PER_FOLD = 3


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
    """Up to `n_folds` folds by subject, else by recording, else by blocks of time.

    A unit is passed over when most classes occur in only one of its members, since holding
    that member out would leave nothing to learn the class from.
    """
    present = [set(find_runs(piece.labels).values.tolist()) - {UNLABELLED} for piece in pieces]
    whole = [Span(index, slice(0, len(piece.labels))) for index, piece in enumerate(pieces)]
    for unit, groups in {
        "subject": [piece.subject for piece in pieces],
        "recording": [piece.source for piece in pieces],
    }.items():
        classes: dict[Hashable, set[int]] = {}
        for group, labels in zip(groups, present, strict=True):
            classes.setdefault(group, set()).update(labels)
        members = np.bincount([label for labels in classes.values() for label in labels])
        if 2 * np.sum(members > 1) >= max(np.sum(members > 0), 1):
            dealt = _deal(classes, n_folds, rng)
            folds = [
                Fold(
                    [span for span in whole if dealt.get(groups[span.piece]) != fold],
                    [span for span in whole if dealt.get(groups[span.piece]) == fold],
                )
                for fold in sorted(set(dealt.values()))
            ]
            return Split(unit, folds)
    return Split("time block", _time_folds(pieces, n_folds))


def _deal(
    classes: dict[Hashable, set[int]], n_folds: int, rng: np.random.Generator
) -> dict[Hashable, int]:
    """Deal labelled groups to folds like cards, sorted so that each fold gets each class."""
    groups = [group for group, labels in classes.items() if labels]
    shuffled = [groups[index] for index in rng.permutation(len(groups))]
    shuffled.sort(key=lambda group: sorted(classes[group]))
    return {group: turn % n_folds for turn, group in enumerate(shuffled)}


def _time_folds(pieces: Sequence[Piece], n_folds: int) -> list[Fold]:
    folds = [Fold([], []) for _ in range(n_folds)]
    for index, piece in enumerate(pieces):
        runs = find_runs(piece.labels)
        lengths = runs.lengths * (runs.values >= 0)
        counts, total = np.cumsum(lengths), lengths.sum()
        if not total:
            for fold in folds:
                fold.train.append(Span(index, slice(0, len(piece.labels))))
            continue
        # Several blocks a fold, or a fold could hold all of a class that comes only once.
        n_blocks = n_folds * min(BLOCKS_PER_FOLD, len(np.unique(runs.values[lengths > 0])))
        firsts = np.cumsum(total // n_blocks + (np.arange(n_blocks) < total % n_blocks))
        firsts = firsts[firsts < total]  # Counted in labelled frames.
        within = np.searchsorted(counts, firsts, "right")
        starts = runs.stops[within] - (counts[within] - firsts)
        blocks = list(pairwise([0, *starts, len(piece.labels)]))
        margin = int(MARGIN * total / n_blocks)
        for number, fold in enumerate(folds):
            usable = np.ones(len(piece.labels), dtype=bool)
            for start, stop in blocks[(number + index) % n_folds :: n_folds]:
                fold.test.append(Span(index, slice(start, stop)))
                usable[max(start - margin, 0) : stop + margin] = False
            fold.train.extend(
                Span(index, slice(start, stop))
                for start, stop, kept in zip(*find_runs(usable), strict=True)
                if kept
            )
    return [fold for fold in folds if fold.train and fold.test]
