"""How good the quick model is on labels that it has not seen, and which labels it doubts."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.recordings.labels import class_numbers, class_runs, scorable
from doae.recordings.marks import RANDOM
from doae.recordings.recording import Recording
from doae.recordings.splits import TIME_BLOCK
from doae.workflows.json_data import none_if_nan
from doae.workflows.label_issues import doubtful_runs
from doae.workflows.run_times import run_seconds

if TYPE_CHECKING:
    from doae.estimators.frames import FrameClassifier
    from doae.workflows.metrics import Evaluation

# Fewer than `doae evaluate` takes, since the score is worked out again after each few edits.
FOLDS = 3
# The learning curve takes four times the fits, so it is drawn again only once the number of
# labels has changed by this share.
CURVE_CHANGE = 0.2
# With fewer random stretches than this, their score says little.
ENOUGH_RANDOM = 10
# More would not fit in the panel beside the signals.
MAX_FAILINGS = 2
NO_SCORE = "Label each class in at least two places to get a score."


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
        self.labels_version = 0
        """That of the labels that were scored."""
        self.report = _no_report(NO_SCORE)
        self.doubts: list[Doubt] = []
        self._with_curve: Evaluation | None = None

    def clear(self, why: str = NO_SCORE) -> None:
        self.doubts = []
        self._with_curve = None
        self._publish(_no_report(why))

    def update(
        self,
        classifier: "FrameClassifier",
        sample: Mapping[int, Recording],
        is_whole: bool,
        labels_version: int,
    ) -> None:
        """`sample` is by the recordings' positions, and may hold only some of their frames."""
        from doae.recordings.time_blocks import FEWEST_RUNS
        from doae.workflows.evaluate import cross_validate
        from doae.workflows.partitions import TooFewRuns

        numbers, recordings = list(sample), list(sample.values())
        try:
            result = cross_validate(classifier, recordings, FOLDS)
        except DoaeError as error:
            self.clear(NO_SCORE if isinstance(error, TooFewRuns) else str(error))
            return
        # Short files that are each labelled whole would pass for a script that was followed once.
        if result.split == TIME_BLOCK and (result.runs >= FEWEST_RUNS).sum() < 2:
            self.clear(NO_SCORE)
            return
        self.doubts = _doubts(result, numbers, recordings)
        self.labels_version = labels_version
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
    from doae.workflows.statements import curve_verdict  # It imports SciPy.

    fair = _fair_score(result, recordings)
    notes = _warnings(result)
    curve = []
    if with_curve and with_curve.learning_curve is not None:
        table = with_curve.learning_curve
        notes.append(curve_verdict(table))
        counts = table.index.to_numpy() * with_curve.runs.sum()
        for count, score in zip(counts.round(1).tolist(), table["macro_f1"].tolist(), strict=True):
            curve.append({"labels": count, "score": score})
    if not fair or fair["labels"] < ENOUGH_RANDOM:
        notes.append(f"For a fair test, label {ENOUGH_RANDOM} or more random stretches.")
    unit = "label" if result.split == TIME_BLOCK else result.split
    among = "" if is_whole else " in a sample of the data"
    return {
        "accuracy": result.accuracy,
        "macro_f1": result.macro_f1,
        "basis": f"Held out by {unit}, on {result.runs.sum():,} labels{among}.",
        "classes": _class_scores(result),
        "fair": fair,
        "curve": curve,
        "notes": notes,
    }


def _class_scores(result: "Evaluation") -> list[dict[str, Any]]:
    """A class has no scores unless some label of it was scored."""
    classes = []
    for name, row in result.by_class.iterrows():
        own: dict[str, Any] = {"name": name}
        for score in ("f1", "precision", "recall"):
            own[score] = none_if_nan(row[score]) if row["given_time"] > 0 else None
        own["labels"] = int(result.runs.get(name, 0))
        own["too_few"] = name in result.scarce_classes
        classes.append(own)
    return classes


def _warnings(result: "Evaluation") -> list[str]:
    """They are few and short, since they stand beside the signals."""
    notes = result.failings[:MAX_FAILINGS]
    wanting = [*result.comparison.unlearned, *result.comparison.lone_classes]
    if names := ", ".join(f'"{name}"' for name in wanting):
        where = "place" if result.split == TIME_BLOCK else result.split
        notes = [f"To score {names} fairly, label more in another {where}."]
    if result.predicted_labels:
        notes.insert(0, "Some labels started as a model's predictions, which flatters the scores.")
    if result.caveat:
        notes.append("There are too few labels so far: take the scores as rough.")
    return notes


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


def _doubts(
    result: "Evaluation", numbers: Sequence[int], recordings: Sequence[Recording]
) -> list[Doubt]:
    tested = list(result.guesses)
    classes = result.confusion.index.to_numpy()
    issues = doubtful_runs([recordings[at] for at in tested], [*result.guesses.values()], classes)
    doubts = []
    for confidence, position, start, stop, given, predicted in issues:
        at = tested[position]
        # A model that never saw a class is bound to take it for another.
        if result.runs.get(classes[given], 0) > 1:
            first, last = run_seconds(recordings[at], start, stop)
            doubt = Doubt(numbers[at], first, last, classes[given], classes[predicted], confidence)
            doubts.append(doubt)
    return doubts
