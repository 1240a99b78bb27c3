"""Models with the frames that each is tested on, and their scores under any way of deciding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.text.time_units import duration
from doae.model.favour import checked_weights, favoured
from doae.model.model import Model
from doae.recordings.labels import find_classes
from doae.recordings.recording import Recording
from doae.recordings.splits import Span
from doae.workflows.comparison import NO_SPLIT, Comparison
from doae.workflows.guesses import Guess, fill_guesses
from doae.workflows.metrics import Evaluation
from doae.workflows.partitions import runs_by_label
from doae.workflows.scoring import score
from doae.workflows.tables import min_bout_seconds

# The weights at which the trade is shown, beside the one given. A model's odds span many powers of
# ten, so the steps must too.
TRADE_WEIGHTS = (0.01, 0.1, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)


@dataclass(frozen=True)
class Decision:
    """How probabilities become the labels that are scored: the options of `doae predict`."""

    every: float | None = None
    min_bout: float = 0.0
    favour: Mapping[Any, float] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        every: float | str | None,
        min_bout: float | str | None,
        favour: Mapping[Any, float] | None,
        names: tuple[str, str] = ("every", "min_bout"),
    ) -> "Decision":
        """From what the user gave, under these `names` for the two lengths of time."""
        seconds = None if every is None else duration(every, names[0])
        if seconds is not None and seconds <= 0:
            raise DoaeError(f'{names[0]} is "{every}". Give a positive length, such as 30s.')
        return cls(seconds, min_bout_seconds(min_bout, names[1]), favour or {})

    def settings(self) -> dict[str, Any]:
        """For the record, with None for what was not given."""
        favour = {str(label): weight for label, weight in self.favour.items()}
        return {"every": self.every, "min_bout": self.min_bout or None, "favour": favour or None}


class Test(NamedTuple):
    spans: Sequence[Span]
    learned: np.ndarray
    """The classes that were in training."""
    model: Model | None
    """None if there was only one, which is then the only guess."""


class HeldOut(NamedTuple):
    split: str
    classes: np.ndarray
    recordings: Sequence[Recording]
    """With only the labels that may be scored."""
    background: Any
    tests: Sequence[Test]
    lone_classes: Sequence[Any] = ()

    def evaluation(self, decision: Decision) -> Evaluation:
        """The scores, and the trade for each class that is favoured."""
        result = self.scores(decision)
        return replace(result, trade=self._trade(decision)) if decision.favour else result

    def scores(self, decision: Decision) -> Evaluation:
        numbers = sorted({number for test in self.tests for number, _ in test.spans})
        guesses = {number: Guess.none(len(self.recordings[number])) for number in numbers}
        for test in self.tests:
            self._guess(test, decision, guesses)
        comparison = Comparison(
            split=self.split,
            classes=self.classes,
            recordings=self.recordings,
            folds=[test.spans for test in self.tests],
            guesses=guesses,
            background=self.background,
            every=decision.every,
            unlearned=self._unlearned(),
            lone_classes=self.lone_classes,
            model_made_classes=self._model_made_classes(),
        )
        return score(comparison)

    def _guess(self, test: Test, decision: Decision, guesses: Mapping[int, Guess]) -> None:
        """Fill in the guesses for the test's frames."""
        own = [guesses[number].cut(frames) for number, frames in test.spans]
        if test.model is None:
            for guess in own:
                guess.numbers[:] = self.classes.tolist().index(test.learned[0])
                guess.confidence[:] = 1
            return
        known = set(map(str, test.model.class_labels))
        model = favoured(test.model, {x: w for x, w in decision.favour.items() if str(x) in known})
        if not decision.every:
            parts = [self.recordings[at].cut(rows.start, rows.stop) for at, rows in test.spans]
            fill_guesses(model, parts, own, self.classes, min_bout=decision.min_bout)
            return
        # Epochs count from a recording's first frame, so it is labelled whole.
        wholes = {number: Guess.none(len(self.recordings[number])) for number, _ in test.spans}
        recordings = [self.recordings[number] for number in wholes]
        found = list(wholes.values())
        fill_guesses(model, recordings, found, self.classes, decision.every, decision.min_bout)
        for guess, (number, frames) in zip(own, test.spans, strict=True):
            guess.fill(wholes[number].cut(frames))

    def _unlearned(self) -> list[Any]:
        tested = set()
        learned = set()
        for test in self.tests:
            own = runs_by_label(self.recordings, test.spans).keys()
            tested |= own
            learned |= own & set(test.learned.tolist())
        return [label for label in self.classes.tolist() if label in tested - learned]

    def _model_made_classes(self) -> list[Any]:
        if self.split == NO_SPLIT:  # Its classes are the model's, and need not be in these labels.
            return []
        scorable = find_classes(self.recordings).tolist()
        return [label for label in self.classes.tolist() if label not in scorable]

    def _trade(self, decision: Decision) -> pd.DataFrame:
        """While one class's weight changes, any others keep theirs."""
        labels = self.classes.tolist()
        chosen = {labels[at]: x for at, x in checked_weights(decision.favour, labels).items()}
        rows = {}
        for label, given in chosen.items():
            for weight in sorted({*TRADE_WEIGHTS, given}):
                result = self.scores(replace(decision, favour=chosen | {label: weight}))
                table = result.by_class[["precision", "recall", "f1", "event_f1"]]
                table = table.join(result.events.astype("Int64")).assign(accuracy=result.accuracy)
                rows[label, weight] = table.loc[[label]]
        return pd.concat(rows, names=["class", "weight"]).droplevel(-1)
