"""The report's answer to how good a model is."""

from collections.abc import Sequence

import pandas as pd

from doae.report.page import WIDTH, Block, Lead, Picture, Table, new_figure
from doae.report.plots import plot_confusion
from doae.workflows.metrics import Evaluation

# This keeps the page small, however many subjects or recordings there are.
MAX_GROUPS = 200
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
    blocks: list[Block] = [Lead(f"Accuracy {result.accuracy:.1%} · macro-F1 {result.macro_f1:.1%}")]
    if result.caveat:
        blocks.append(result.caveat)
    return [
        *blocks,
        f"{HELD_OUT[result.split]} {_spread(result.fold_accuracies)}",
        _by_class(result),
        _confusion(result),
        _by_group(result),
    ]


def _spread(folds: Sequence[float]) -> str:
    if len(folds) == 1:
        return "One fold was held out."
    return f"Accuracy runs from {min(folds):.1%} to {max(folds):.1%} over {len(folds)} folds."


def _by_class(result: Evaluation) -> Table:
    table = pd.DataFrame({"frames": result.confusion.sum(axis=1), "F1, %": _percent(result.f1)})
    table = table.join(result.events.astype(object)).rename_axis("class")
    scarce = set(result.scarce_classes)
    table[""] = ["too few to tell" if name in scarce else "" for name in table.index]
    caption = "By class. Labelled runs are found or missed; predicted ones may be invented."
    return Table(caption, table)


def _confusion(result: Evaluation) -> Picture:
    side = min(2.6 + 0.22 * len(result.confusion), WIDTH)  # Inches: the names, then each class.
    figure = new_figure(side, side)
    plot_confusion(result, figure.subplots())
    return Picture("Where each class's frames went, in percent.", figure)


def _by_group(result: Evaluation) -> Table:
    worst = result.groups.sort_values("accuracy").head(MAX_GROUPS)
    table = worst[["frames"]].rename_axis("subject or recording")
    table["accuracy, %"] = _percent(worst.accuracy)
    table["macro-F1, %"] = _percent(worst.macro_f1)
    return Table("The worst first.", table)


def _percent(shares: pd.Series) -> pd.Series:
    return shares.map(lambda share: f"{100 * share:.1f}", na_action="ignore")
