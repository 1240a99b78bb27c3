"""What an evaluation means, in the sentences that the terminal and the reports share."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from doae.wording import counted, listed
from doae.workflows.comparison import NO_SPLIT
from doae.workflows.tallies import INTERVAL_LEVEL, LEAST_OVERLAP

if TYPE_CHECKING:
    from doae.workflows.metrics import Evaluation

# Frames of one run rise and fall together, so it is runs that count as evidence.
ENOUGH_RUNS = 10
ENOUGH_RUNS_A_CLASS = 3
# However many runs there are, a model must mend this share of the baseline's mistakes.
LEAST_GAIN = 0.1
# However few, one that mends this share has not failed. The caveat then says that they are few.
CLEAR_GAIN = 0.5
# Above this, agreement is usually called moderate.
MODERATE_KAPPA = 0.4
# With less recall than this and no event found, a class is only ever brushed by chance.
LEAST_RECALL = 0.1
# Below this, most of a class is missed.
LOW_RECALL = 0.5
# If all the labels add less macro-F1 than this to what fewer give, the curve is flat.
WORTHWHILE_GAIN = 0.01
# A sentence lists this many recordings, files or classes.
LISTED_NAMES = 5


def summary(result: "Evaluation") -> str:
    kappa = "" if np.isnan(result.kappa) else f", kappa {result.kappa:.2f}"
    return (
        f"accuracy {result.accuracy:.1%}, macro-F1 {result.macro_f1:.1%}{kappa}. Always guessing "
        f'"{result.commonest_class}" scores {result.baseline_accuracy:.1%}.'
    )


def failings(result: "Evaluation") -> list[str]:
    return [*_against_baseline(result), *_never_found(result).values()]


def is_at_fault(result: "Evaluation") -> bool:
    """Whether it has a failing besides missing classes that it had no label of to learn from."""
    missed = _never_found(result).keys() - set(result.comparison.unlearned)
    return bool(missed or _against_baseline(result))


def predicted_labels(result: "Evaluation") -> list[str]:
    if not result.predicted_labels:
        return []
    files = listed(result.predicted_labels, LISTED_NAMES)
    return [
        f"The labels in {files} started as a model's predictions. "
        "Wherever nobody has corrected them, these scores are one model's agreement with another, "
        "and not its accuracy."
    ]


def imbalance(result: "Evaluation") -> list[str]:
    """For a model whose accuracy hides that it finds the rarer classes."""
    if _is_more_accurate(result) or not _beats_chance(result):
        return []
    return [
        f"Accuracy says little here. By that, the model is {_verdict(result)} than always "
        f'guessing "{result.commonest_class}": {_accuracies(result)}. But the model\'s kappa is '
        f"{result.kappa:.2f} and the guess's is 0, so judge it by precision and recall."
    ]


def _against_baseline(result: "Evaluation") -> list[str]:
    if _is_more_accurate(result) or _beats_chance(result):
        return []
    sentence = (
        f'The model is {_verdict(result)} than always guessing "{result.commonest_class}": '
        f"{_accuracies(result)}."
    )
    if _is_more_accurate(result, by=LEAST_GAIN):
        runs = counted(int(result.runs.sum()), "labelled run")
        sentence += f" With only {runs} to score, that could be luck."
    return [sentence]


def _needed_gain(result: "Evaluation") -> float:
    """Among n independent runs, luck alone mends about 1 / sqrt(n) of the baseline's mistakes."""
    return np.clip(max(result.runs.sum(), 1) ** -0.5, LEAST_GAIN, CLEAR_GAIN)


def _is_more_accurate(result: "Evaluation", by: float | None = None) -> bool:
    """Whether it mends that share of the baseline's mistakes; by default, more than luck would."""
    accuracy, baseline = result.accuracy, result.baseline_accuracy
    if baseline == accuracy == 1:  # There was only one class to find, as the caveat says.
        return True
    return accuracy - baseline > (by or _needed_gain(result)) * (1 - baseline)


def _beats_chance(result: "Evaluation") -> bool:
    """Finding a rare class at the price of false alarms lowers accuracy, but kappa shows it."""
    return result.kappa > max(MODERATE_KAPPA, _needed_gain(result))


def _verdict(result: "Evaluation") -> str:
    return "no better" if result.accuracy <= result.baseline_accuracy else "not clearly better"


def _accuracies(result: "Evaluation") -> str:
    return (
        f"the model is right {result.accuracy:.1%} of the time, "
        f"and that guess {result.baseline_accuracy:.1%}"
    )


def _never_found(result: "Evaluation") -> dict[Any, str]:
    """A sentence for each such class."""
    table = result.by_class.join(result.events)
    is_lost = (table["recall"] < LEAST_RECALL) & ~(table["found"] > 0)
    n_missed = result.events["missed"].to_dict()
    sentences = {}
    for name, recall in table.loc[is_lost, "recall"].items():
        if name not in result.comparison.unlearned:
            missed = ""
            if name in n_missed:
                missed = f"0 of {n_missed[name]:,} bouts, and "
            reason = f"{missed}{recall:.1%} of its time"
        elif result.split == NO_SPLIT:
            reason = "it was not trained on that class"
        else:
            reason = f"holding out a {result.split} left no label of it to learn from"
        sentences[name] = f'The model never finds "{name}": {reason}.'
    return sentences


def caveat(result: "Evaluation") -> str:
    sentences = []
    if result.trained_on:
        sentences.append(trained_on(result.trained_on))
    runs = int(result.runs.sum())
    scarce = len(result.scarce_classes)
    comparison = result.comparison
    n_classes = result.events.index.isin(comparison.classes[comparison.is_scorable]).sum()
    if result.has_one_class:
        sentences.append(
            f'Every held-out label is "{result.commonest_class}", which is too few to tell how '
            "good it is."
        )
    elif runs < ENOUGH_RUNS or 2 * scarce >= n_classes:
        evidence = counted(runs, "labelled run")
        if scarce and n_classes > 1:
            evidence += (
                f", and {scarce} of {n_classes} classes with fewer than {ENOUGH_RUNS_A_CLASS}"
            )
        sentences.append(
            f"The held-out labels are too few to tell how good it is: {evidence}. "
            "Take the scores as rough."
        )
    return " ".join(sentences)


def unscored(result: "Evaluation") -> str:
    """Which classes have no score, and why."""
    comparison = result.comparison
    reasons = {
        "a class with one labelled run cannot be both learned and tested": comparison.lone_classes,
        "labels that a model made are never scored": comparison.model_made_classes,
    }
    sentences = []
    for reason, classes in reasons.items():
        if names := listed([f'"{name}"' for name in classes], LISTED_NAMES):
            sentences.append(f"There is no score for {names}: {reason}.")
    return " ".join(sentences)


def trained_on(names: Sequence[str]) -> str:
    files = listed(names, LISTED_NAMES)
    return f"The model was trained on {files}, so these scores flatter it. Score other recordings."


def unknown(result: "Evaluation") -> str:
    return (
        "Scores use the likeliest class. Apart from that, doae predict would call "
        f"{result.unknown_share:.1%} of this time unknown."
    )


def favour_hint(result: "Evaluation") -> str:
    """What to turn, if a class that was learned is mostly missed. Empty once it is turned."""
    recalls = result.by_class["recall"].drop(list(result.comparison.unlearned))
    if result.trade is not None or not recalls.min() < LOW_RECALL:
        return ""
    label = recalls.idxmin()
    return (
        f'Most of "{label}" is missed. To see what finding more of it would cost, evaluate with '
        f"--favour {shlex.quote(f'{label}=10')}."
    )


def advice(result: "Evaluation") -> str:
    if result.learning_curve is None:
        return ""
    fewer, whole, share = _curve_ends(result.learning_curve)
    return (
        f"{curve_verdict(result.learning_curve)} Macro-F1 is {fewer:.1%} with {100 * share:g}% "
        f"of the labels, and {whole:.1%} with all."
    )


def curve_verdict(curve: pd.DataFrame) -> str:
    """What a learning curve says, without its figures."""
    fewer, whole, _ = _curve_ends(curve)
    if whole - fewer >= WORTHWHILE_GAIN:
        return "More labels would probably help."
    return "More labels of the same kind would probably help little."


def _curve_ends(curve: pd.DataFrame) -> tuple[float, float, float]:
    """The macro-F1 with fewer labels and with all, and the share of the labels that is fewer."""
    scores = curve["macro_f1"].to_numpy()
    # The best of the smaller shares, since one of them may dip by chance.
    best = scores[:-1].argmax()
    return scores[best], scores[-1], curve.index.tolist()[best]


def how_scored(result: "Evaluation") -> str:
    """What was counted, and what the intervals are across."""
    unit, period = result.weighting
    weighting = {
        "frames": "Each labelled frame counts once.",
        "seconds": "Rates differ, so each labelled second counts once.",
        "epochs": f"Each epoch of {period or 0:g} s counts once, with its commonest label.",
    }
    if not result.intervals:
        return weighting[unit]
    count = len(result.independent.given)
    return (
        f"{weighting[unit]} Intervals are {INTERVAL_LEVEL:.0%} jackknife intervals across "
        f"{count} {result.across}."
    )


def scoring_method(result: "Evaluation") -> str:
    """The part of a methods paragraph that is about scores."""
    n_folds = len(result.fold_accuracies)
    if result.split != NO_SPLIT:
        folds = f"each of {n_folds} folds" if n_folds > 1 else "one fold"
        design = f"on {folds} held out by {result.split}, with the model fitted on the rest alone"
    elif result.trained_on:
        design = "for a fitted model, on recordings that include some of its training data"
    else:
        design = "for a fitted model"
    figures = (
        f"Agreement of the likeliest class with the given labels was measured {design}. "
        f"{how_scored(result)} Accuracy was {_figure(result, 'accuracy')}, against "
        f"{result.baseline_accuracy:.1%} for always guessing the commonest class. Cohen's kappa "
        f"was {_figure(result, 'kappa')}, and macro-F1 {_figure(result, 'macro_f1')}. Event F1, "
        f"with bouts matched at an intersection over union of {LEAST_OVERLAP}, was "
        f"{_figure(result, 'event_f1')}."
    )
    return " ".join(filter(None, [figures, *result.warnings, result.caveat, unscored(result)]))


def score_text(name: str, score: float) -> str:
    if np.isnan(score):
        return "undefined"
    return f"{score:.2f}" if name == "kappa" else f"{score:.1%}"


def interval_text(result: "Evaluation", name: str) -> str:
    """Empty if there is none."""
    return " to ".join(score_text(name, end) for end in result.intervals.get(name, ()))


def _figure(result: "Evaluation", name: str) -> str:
    score = score_text(name, getattr(result, name))
    interval = interval_text(result, name)
    return f"{score} ({interval})" if interval else score
