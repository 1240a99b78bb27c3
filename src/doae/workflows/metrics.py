"""The result of scoring a model against given labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from doae.recordings.predicted import FromPredictions
from doae.recordings.recording import Recording
from doae.workflows import statements
from doae.workflows.comparison import Comparison
from doae.workflows.guesses import Guess
from doae.workflows.json_data import none_if_nan, table_as_json
from doae.workflows.provenance import Provenance
from doae.workflows.tallies import HEADLINES, Totals, jackknife_intervals, ratio

# What the intervals of a lone recording are across.
STRETCHES = "stretches of time"


class Weighting(NamedTuple):
    unit: str
    """What scores count: "frames", "epochs", or "seconds" where rates differ."""
    period: float | None
    """The seconds in a usual frame, or in an epoch. None if no recording has a rate."""

    def of(self, recording: Recording) -> float:
        """The weight of one of its frames or epochs."""
        if self.unit != "seconds":
            return 1
        assert self.period
        return recording.period if recording.rate else self.period

    @property
    def time_unit(self) -> str:
        return "s" if self.period else "frames"

    def as_time(self, amounts: np.ndarray) -> np.ndarray:
        return amounts if self.unit == "seconds" else amounts * (self.period or 1)


@dataclass(frozen=True)
class Evaluation:
    """Results over the labelled time of every held-out fold. Shares run from 0 to 1.

    Every score is of the likeliest class, and is NaN where it is undefined.
    """

    split: str
    """What was held out: "subject", "recording", "time block", or "none" for a fitted model."""
    weighting: Weighting
    fold_accuracies: tuple[float, ...]
    confusion: pd.DataFrame
    """By given class (rows) and predicted class (columns), in `weighting.unit`."""
    events: pd.DataFrame
    """Events found, missed and invented, by class."""
    runs: pd.Series
    """The labelled runs that were held out, by class. Neither a split nor a gap makes more."""
    groups: pd.DataFrame
    """Scores by subject or, if there are not several, by recording."""
    unknown_share: float
    """Of the scored time, what `doae predict` would call unknown."""
    across: str
    """What the intervals are across: "subjects", "recordings" or "stretches of time"."""
    independent: Totals = field(repr=False)
    """The totals of each of those."""
    comparison: Comparison = field(repr=False)
    provenance: Provenance = field(default_factory=Provenance, repr=False)
    trained_on: tuple[str, ...] = ()
    """The scored recordings that a fitted model had been trained on."""
    trade: pd.DataFrame | None = None
    """For each favoured class, its scores under a range of weights."""
    learning_curve: pd.DataFrame | None = None
    """The scores after training on each share of the labels."""

    @property
    def guesses(self) -> Mapping[int, Guess]:
        """By each recording's position: what was predicted while it was held out."""
        return self.comparison.guesses

    @cached_property
    def totals(self) -> Totals:
        return self.independent.pooled()

    @property
    def accuracy(self) -> float:
        return float(self.totals.accuracy)

    @property
    def baseline_accuracy(self) -> float:
        """That of always guessing `commonest_class`."""
        return float(self.totals.baseline_accuracy)

    @property
    def commonest_class(self) -> Any:
        return self.confusion.index.tolist()[self.totals.given.argmax()]

    @property
    def f1(self) -> pd.Series:
        """F1 by class; NaN for one that was neither given nor predicted, or cannot be scored."""
        return pd.Series(self._if_scorable(self.totals.f1), self.confusion.index)

    @property
    def macro_f1(self) -> float:
        return float(self.totals.headline("macro_f1", self.comparison.is_scorable))

    @property
    def kappa(self) -> float:
        """Cohen's."""
        return float(self.totals.kappa)

    @property
    def event_f1(self) -> float:
        """Of bouts, which match if they share at least half of the time that either covers."""
        return float(self.totals.event_f1)

    @property
    def time_budget_error(self) -> float:
        """The share of time that would have to change class for the classes' totals to agree."""
        return float(self.totals.time_budget_error)

    @property
    def bout_count_error(self) -> float:
        """The bouts too many or too few in each class, as a share of all those given."""
        return float(self.totals.bout_count_error)

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """By the name of each score above, its 95% interval, if it has one."""
        if self.has_one_class:
            return {}
        intervals = jackknife_intervals(self.independent, self.comparison.is_scorable)
        if self.across != STRETCHES:
            return intervals
        # That one recording's stretches all score the same does not make the score certain.
        return {name: ends for name, ends in intervals.items() if not np.isclose(*ends)}

    @property
    def has_one_class(self) -> bool:
        """Whether all the scored labels are the same, so that a constant guess would be right."""
        return bool(np.count_nonzero(self.totals.given) == 1)

    @property
    def by_class(self) -> pd.DataFrame:
        """Times are in seconds, or frames with no rate. Errors are signed shares of the given."""
        totals = self.totals
        columns = {
            "precision": self._if_scorable(totals.precision),
            "recall": totals.recall,
            "f1": self._if_scorable(totals.f1),
            "event_f1": self._if_scorable(totals.event_f1_by_class),
            "given_time": self.weighting.as_time(totals.given),
            "predicted_time": self.weighting.as_time(totals.predicted),
            "time_error": ratio(totals.predicted - totals.given, totals.given),
            "given_bouts": totals.given_bouts.astype(int),
            "predicted_bouts": totals.predicted_bouts.astype(int),
            "bout_error": ratio(totals.predicted_bouts - totals.given_bouts, totals.given_bouts),
        }
        return pd.DataFrame(columns, self.confusion.index)

    @property
    def summary(self) -> str:
        return statements.summary(self)

    @property
    def failings(self) -> list[str]:
        """What must be said before any score: no better than guessing, or a class never found."""
        return statements.failings(self)

    @property
    def predicted_labels(self) -> list[str]:
        """The files of scored labels that started as a model's predictions."""
        notes = (note for at in self.guesses for note in self.comparison.recordings[at].notes)
        return sorted({note.file for note in notes if isinstance(note, FromPredictions)})

    @property
    def warnings(self) -> list[str]:
        """All that is said before the scores: the labels' source, failings, and what misleads."""
        return [*statements.predicted_labels(self), *self.failings, *statements.imbalance(self)]

    @property
    def scarce_classes(self) -> pd.Index:
        """Those with too few held-out runs for their F1 to mean much."""
        is_scorable = pd.Series(self.comparison.is_scorable, self.confusion.index)
        is_scarce = (self.runs < statements.ENOUGH_RUNS_A_CLASS) & is_scorable.loc[self.runs.index]
        return self.runs.index[is_scarce]

    @property
    def caveat(self) -> str:
        """Why the scores say little; empty if they rest on enough new labels."""
        return statements.caveat(self)

    @property
    def advice(self) -> str:
        """Whether more labels would help; empty without a learning curve."""
        return statements.advice(self)

    @property
    def methods(self) -> str:
        """A paragraph to cite."""
        return self.provenance.methods(statements.scoring_method(self))

    def predictions(self) -> pd.DataFrame:
        """Each held-out frame or epoch: file, time, subject, fold, given, predicted, confidence."""
        return pd.concat(map(pd.DataFrame, self.comparison.prediction_tables()), ignore_index=True)

    def to_dict(self) -> dict[str, Any]:
        """The scores as JSON has them, with None for what is undefined."""
        return {
            "predicted_labels": self.predicted_labels,
            "failings": self.failings,
            "split": self.split,
            "weight": self.weighting.unit,
            **{name: none_if_nan(getattr(self, name)) for name in HEADLINES},
            "commonest_class": self.commonest_class,
            "unknown_share": self.unknown_share,
            "intervals": self.intervals,
            "intervals_across": self.across,
            "fold_accuracies": self.fold_accuracies,
            "classes": self.confusion.index.tolist(),
            "confusion": self.confusion.to_numpy().tolist(),
            "by_class": table_as_json(self.by_class, "index"),
            "events": table_as_json(self.events, "index"),
            "groups": table_as_json(self.groups, "index"),
            "trade": _as_records(self.trade),
            "learning_curve": _as_records(self.learning_curve),
            "advice": self.advice,
            "trained_on": self.trained_on,
            "caveat": self.caveat,
        }

    def _if_scorable(self, scores: np.ndarray) -> np.ndarray:
        return np.where(self.comparison.is_scorable, scores, np.nan)


def _as_records(table: pd.DataFrame | None) -> Any:
    return None if table is None else table_as_json(table.reset_index())
