"""What a classifier makes of the cells of the stretches that may be suggested."""

from typing import NamedTuple

import numpy as np

from doae.model.model import Model
from doae.recordings.chunks import chunks
from doae.seeds import make_rng
from doae.workflows.stretches import Stretches

# To answer quickly, a classifier is run on at most this many values, in parts from all over.
JUDGED_VALUES = 2**21
JUDGED_PARTS = 32
# Each part has a cost of its own, which would add up over many short recordings.
MAX_PARTS = 128


class Opinion(NamedTuple):
    classifier: Model
    probabilities: np.ndarray
    """(cells, classes); NaN where it was not run."""

    def doubts(self, cells: np.ndarray) -> np.ndarray:
        """1 less the lead of the likeliest class over the next."""
        ranked = np.sort(self.probabilities[cells], axis=1)
        return 1 - (ranked[:, -1] - ranked[:, -2])

    def rivals(self, cells: np.ndarray) -> tuple[object, object]:
        """The class that it gives most of these cells, and the likeliest of the others."""
        probabilities = self.probabilities[cells]
        first = np.bincount(probabilities.argmax(axis=1)).argmax()
        second = next(at for at in np.argsort(-probabilities.mean(axis=0)) if at != first)
        return self.classifier.class_labels[first], self.classifier.class_labels[second]


def sample_opinion(classifier: Model, stretches: Stretches, seed: int) -> Opinion:
    """That of a classifier which did not give the stretches their features."""
    budget = JUDGED_VALUES // len(classifier.intake.signals)
    places = [
        (stretches.offsets[place.number] + place.start, part, own)
        for place, part in stretches.recordings.items()
        for own, _ in chunks(len(part), budget // JUDGED_PARTS)
    ]
    places = [places[at] for at in make_rng(seed).permutation(len(places))[:MAX_PARTS]]
    sizes = np.cumsum([own.stop - own.start for _, _, own in places])
    places = places[: np.searchsorted(sizes, budget) + 1]
    found = classifier.probabilities([part.cut(own.start, own.stop) for _, part, own in places])

    middles = stretches.cell_frames.sum(axis=1) // 2
    result = np.full((len(middles), len(classifier.class_labels)), np.nan, dtype=np.float32)
    for (offset, _, own), probabilities in zip(places, found, strict=True):
        inside = slice(*np.searchsorted(middles, [offset + own.start, offset + own.stop]))
        result[inside] = probabilities[middles[inside] - offset - own.start]
    return Opinion(classifier, result)
