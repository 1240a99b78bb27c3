"""What an evaluation means, in the sentences that the terminal and the reports share."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from doae.workflows.comparison import NO_SPLIT
from doae.workflows.tallies import INTERVAL_LEVEL, LEAST_OVERLAP

if TYPE_CHECKING:
    from doae.workflows.metrics import Evaluation

# Frames of one run rise and fall together, so it is runs that count as evidence.
ENOUGH_RUNS = 10
ENOUGH_RUNS_A_CLASS = 3
# However many runs there are, a model must mend this share of the baseline's mistakes.
LEAST_GAIN = 0.1
# With less recall than this and no event found, a class is only ever brushed by chance.
LEAST_RECALL = 0.1
# Below this, most of a class is missed.
LOW_RECALL = 0.5
# If all the labels add less macro-F1 than this to what fewer give, the curve is flat.
WORTHWHILE_GAIN = 0.01
# A sentence lists this many recordings.
LISTED_NAMES = 5


def summary(result: "Evaluation") -> str:
    kappa = "" if np.isnan(result.kappa) else f", kappa {result.kappa:.2f}"
    return (
        f"accuracy {result.accuracy:.1%}, macro-F1 {result.macro_f1:.1%}{kappa}. Always guessing "
        f'"{result.commonest_class}" scores {result.baseline_accuracy:.1%}.'
    )


def failings(result: "Evaluation") -> list[str]:
    return [*_against_baseline(result), *_never_found(result)]


def _against_baseline(result: "Evaluation") -> list[str]:
    accuracy, baseline = result.accuracy, result.baseline_accuracy
    if baseline == accuracy == 1:  # There was only one class to find, as the caveat says.
        return []
    # Among n independent runs, luck alone mends about 1 / sqrt(n) of the baseline's mistakes.
    needed = max(LEAST_GAIN, max(result.runs.sum(), 2) ** -0.5)
    if accuracy - baseline > needed * (1 - baseline):
        return []
    verdict = "no better" if accuracy <= baseline else "not clearly better"
    sentence = (
        f'The model is {verdict} than always guessing "{result.commonest_class}", which is right '
        f"{baseline:.1%} of the time against its {accuracy:.1%}."
    )
    # Finding a rare class at the price of false alarms lowers accuracy, and may be worth it.
    if result.kappa > 2 * needed:
        sentence += " It does find some of the rest, so judge it by precision and recall."
    return [sentence]


def _never_found(result: "Evaluation") -> list[str]:
    table = result.by_class.join(result.events)
    is_lost = (table["recall"] < LEAST_RECALL) & ~(table["found"] > 0)
    n_missed = result.events["missed"].to_dict()
    sentences = []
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
        sentences.append(f'The model never finds "{name}": {reason}.')
    return sentences


def caveat(result: "Evaluation") -> str:
    sentences = []
    if result.trained_on:
        sentences.append(trained_on(result.trained_on))
    runs = result.runs.sum()
    scarce = len(result.scarce_classes)
    if result.baseline_accuracy == 1:
        sentences.append(
            f'Every held-out label is "{result.commonest_class}", which is too few to tell how '
            "good it is."
        )
    elif runs < ENOUGH_RUNS or 2 * scarce >= len(result.events):
        sentences.append(
            f"The held-out labels are too few to tell how good it is: {runs} labelled runs, and "
            f"{scarce} of {len(result.events)} classes with fewer than {ENOUGH_RUNS_A_CLASS}. "
            "Take the scores as rough."
        )
    return " ".join(sentences)


def trained_on(names: Sequence[str]) -> str:
    listed = ", ".join(names[:LISTED_NAMES])
    if len(names) > LISTED_NAMES:
        listed += f" and {len(names) - LISTED_NAMES:,} more"
    return f"The model was trained on {listed}, so these scores flatter it. Score other recordings."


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
    scores = result.learning_curve["macro_f1"]
    # The best of the smaller shares, since one of them may dip by chance.
    best = scores.to_numpy()[:-1].argmax()
    share = scores.index[best]
    fewer, whole = scores.to_numpy()[[best, -1]]
    change = (
        f"Macro-F1 is {fewer:.1%} with {100 * share:g}% of the labels, and {whole:.1%} with all"
    )
    if whole - fewer >= WORTHWHILE_GAIN:
        return f"More labels would probably help. {change}."
    return f"More labels of the same kind would probably help little. {change}."


def how_scored(result: "Evaluation") -> str:
    """What was counted, and what the intervals are across."""
    unit, period = result.weighting
    counted = {
        "frames": "Each labelled frame counts once.",
        "seconds": "Rates differ, so each labelled second counts once.",
        "epochs": f"Each epoch of {period or 0:g} s counts once, with its commonest label.",
    }
    if not result.intervals:
        return counted[unit]
    count = len(result.independent.given)
    return (
        f"{counted[unit]} Intervals are {INTERVAL_LEVEL:.0%} jackknife intervals across "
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
    return (
        f"Agreement of the likeliest class with the given labels was measured {design}. "
        f"{how_scored(result)} Accuracy was {_figure(result, 'accuracy')}, against "
        f"{result.baseline_accuracy:.1%} for always guessing the commonest class. Cohen's kappa "
        f"was {_figure(result, 'kappa')}, and macro-F1 {_figure(result, 'macro_f1')}. Event F1, "
        f"with bouts matched at an intersection over union of {LEAST_OVERLAP}, was "
        f"{_figure(result, 'event_f1')}."
    )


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
