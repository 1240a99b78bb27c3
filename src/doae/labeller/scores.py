"""How good the quick model is on labels that it has not seen, and which labels it doubts."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.recordings.labels import class_numbers, class_runs, scorable
from doae.recordings.marks import RANDOM
from doae.recordings.recording import Recording
from doae.workflows.label_issues import doubtful_runs
from doae.workflows.tables import run_times

if TYPE_CHECKING:
    from doae.estimators.frames import FrameClassifier
    from doae.workflows.metrics import Evaluation

FOLDS = 3
# The learning curve takes four times the fits, so it is drawn again only once the number of
# labels has changed by this share.
CURVE_CHANGE = 0.2
# With fewer random stretches than this, their score says little.
ENOUGH_RANDOM = 10
NO_SCORE = "Label each of two classes in a few places to get a score."


class Doubt(NamedTuple):
    """A label that a model which had not seen it takes for another class."""

    recording: int
    start: float
    end: float
    given: str
    predicted: str
    confidence: float


class Scores:
    def __init__(self) -> None:
        self.version = 0
        self.report = _no_report(NO_SCORE)
        self.doubts: list[Doubt] = []
        self._with_curve: Evaluation | None = None

    def clear(self, why: str = NO_SCORE) -> None:
        self.doubts = []
        self._with_curve = None
        self._publish(_no_report(why))

    def update(
        self, classifier: "FrameClassifier", sample: Mapping[int, Recording], is_whole: bool
    ) -> None:
        """`sample` is by the recordings' positions, and may hold only some of their frames."""
        from doae.workflows.evaluate import cross_validate

        recordings = list(sample.values())
        try:
            result = cross_validate(classifier, recordings, FOLDS)
        except DoaeError as error:
            self.clear(str(error))
            return
        self.doubts = _doubts(result, sample)
        self._publish(_report(result, self._with_curve, recordings, is_whole))
        drawn_at = self._with_curve.runs.sum() if self._with_curve else 0
        if not result.caveat and abs(result.runs.sum() - drawn_at) > CURVE_CHANGE * drawn_at:
            self._with_curve = cross_validate(classifier, recordings, FOLDS, learning_curve=True)
            self._publish(_report(result, self._with_curve, recordings, is_whole))

    def _publish(self, report: dict[str, Any]) -> None:
        if report != self.report:
            self.report = report
            self.version += 1


def _no_report(why: str) -> dict[str, Any]:
    scores = {"accuracy": None, "macro_f1": None, "fair": None}
    return scores | {"basis": why, "classes": [], "curve": [], "notes": []}


def _report(
    result: "Evaluation",
    with_curve: "Evaluation | None",
    recordings: Sequence[Recording],
    is_whole: bool,
) -> dict[str, Any]:
    classes = [
        {
            "name": name,
            **{score: float(row[score]) for score in ("f1", "precision", "recall")},
            "labels": int(result.runs.get(name, 0)),
            "too_few": name in result.scarce_classes,
        }
        for name, row in result.by_class.iterrows()
    ]
    fair = _fair_score(result, recordings)
    notes = [*result.failings, result.caveat]
    curve = []
    if with_curve and with_curve.learning_curve is not None:
        notes.append(with_curve.advice)
        n_labels = int(with_curve.runs.sum())
        for share, score in with_curve.learning_curve["macro_f1"].items():
            curve.append({"labels": round(n_labels * share, 1), "score": score})  # type: ignore
    if not fair or fair["labels"] < ENOUGH_RANDOM:
        notes.append(
            f"Chosen stretches are harder or clearer than most. Label {ENOUGH_RANDOM} or more "
            "random ones for a fair test."
        )
    among = "" if is_whole else " in a sample of the data"
    return {
        "accuracy": result.accuracy,
        "macro_f1": result.macro_f1,
        "basis": f"Held out by {result.split}, on {result.runs.sum():,} labels{among}.",
        "classes": classes,
        "fair": fair,
        "curve": curve,
        "notes": list(filter(None, notes)),
    }


def _fair_score(result: "Evaluation", recordings: Sequence[Recording]) -> dict[str, Any] | None:
    """The held-out accuracy on the stretches that were drawn at random."""
    classes = result.confusion.index.to_numpy()
    right = total = n_labels = 0
    for at, guess in result.guesses.items():
        drawn = scorable(recordings[at], [RANDOM])
        given = class_numbers(drawn, classes)
        is_scored = (given >= 0) & (guess.numbers >= 0)
        right += np.count_nonzero(is_scored & (given == guess.numbers))
        total += np.count_nonzero(is_scored)
        n_labels += np.count_nonzero(class_runs(drawn, classes).values >= 0)
    return {"accuracy": float(right / total), "labels": int(n_labels)} if total else None


def _doubts(result: "Evaluation", sample: Mapping[int, Recording]) -> list[Doubt]:
    numbers = list(sample)
    tested = [numbers[at] for at in result.guesses]
    classes = result.confusion.index.to_numpy()
    issues = doubtful_runs([sample[x] for x in tested], list(result.guesses.values()), classes)
    doubts = []
    for confidence, at, start, stop, given, predicted in issues:
        times = run_times(sample[tested[at]], np.array([start]), np.array([stop])).ravel().tolist()
        doubts.append(Doubt(tested[at], *times, classes[given], classes[predicted], confidence))
    return doubts
