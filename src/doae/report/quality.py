"""The report's answer to how good a model is."""

import pandas as pd

from doae.report.page import Block, Lead, Picture, Table, new_figure
from doae.report.plots import plot_confusion
from doae.workflows.evaluate import Evaluation

MOST_GROUPS = 200
HELD_OUT = {
    "subject": "These scores are for subjects that training never saw.",
    "recording": "These scores are for recordings that training never saw. They may be of the "
    "same people or machines, so expect less on new ones.",
    "time block": "These scores are for held-out stretches of the same recordings, so expect less "
    "on new recordings.",
}


def quality_blocks(result: Evaluation | str) -> list[Block]:
    if isinstance(result, str):
        return [Lead("There is no held-out score."), result]
    folds = result.fold_accuracies
    spread = (
        f"Accuracy runs from {min(folds):.1%} to {max(folds):.1%} over {len(folds)} folds."
        if len(folds) > 1
        else "One fold was held out."
    )
    by_class = pd.DataFrame({"frames": result.confusion.sum(axis=1), "F1, %": _percent(result.f1)})
    by_class = by_class.join(result.events.astype(object)).rename_axis("class")
    by_class[""] = by_class.index.isin(result.scarce_classes)
    by_class[""] = by_class[""].map({True: "too few to tell", False: ""})
    worst = result.groups.sort_values("accuracy").head(MOST_GROUPS)
    groups = (
        worst[["frames"]]
        .assign(
            **{"accuracy, %": _percent(worst.accuracy), "macro-F1, %": _percent(worst.macro_f1)}
        )
        .rename_axis("subject or recording")
    )
    side = min(2.6 + 0.22 * len(by_class), 10)
    figure = new_figure(side, side)
    plot_confusion(result, figure.subplots())
    return [
        Lead(f"Accuracy {result.accuracy:.1%} · macro-F1 {result.macro_f1:.1%}"),
        *filter(None, [result.caveat]),
        f"{HELD_OUT[result.split]} {spread}",
        Table(
            "By class. Labelled runs are found or missed; predicted ones may be invented.", by_class
        ),
        Picture("Where each class's frames went, in percent.", figure),
        Table("The worst first.", groups),
    ]


def _percent(shares: pd.Series) -> pd.Series:
    return shares.map(lambda share: f"{100 * share:.1f}", na_action="ignore")
