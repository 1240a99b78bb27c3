"""The report's answer to how good a model is."""

from collections.abc import Sequence

from doae.report.page import WIDTH, Block, Lead, Picture, Shaded, Table, new_figure
from doae.report.plots import (
    MAX_NUMBERED_CLASSES,
    confusion_percentages,
    plot_confusion,
    short_name,
)
from doae.report.score_plots import plot_learning_curve, plot_trade
from doae.workflows import score_tables, statements
from doae.workflows.comparison import NO_SPLIT
from doae.workflows.metrics import Evaluation

HELD_OUT = {
    "subject": "These scores are for subjects that training never saw.",
    "recording": "These scores are for recordings that training never saw. They may be of the "
    "same people or machines, so expect less on new ones.",
    "time block": "These scores are for whole labelled runs that training never saw. They are of "
    "the same recordings, so expect less on new ones.",
}
# A curve's height and width, in inches.
CURVE_SIZE = (3.2, 4.2)


def quality_blocks(result: Evaluation | str) -> list[Block]:
    if isinstance(result, str):
        return [Lead("There is no held-out score."), result]
    summary = result.summary[0].upper() + result.summary[1:]
    # A warning has the page's first and largest words, and then the scores do not.
    blocks: list[Block] = [summary if result.warnings else Lead(summary)]
    blocks += filter(None, [result.caveat, statements.unscored(result)])
    blocks += [_design(result), statements.unknown(result)]
    blocks += [
        Table(*score_tables.headlines(result)),
        _confusion(result),
        *(Table(*table) for table in score_tables.by_class(result)),
    ]
    if hint := statements.favour_hint(result):
        blocks.append(hint)
    return [*blocks, *_trade(result), *_curve(result), Table(*score_tables.by_group(result))]


def _design(result: Evaluation) -> str:
    if result.split == NO_SPLIT:
        return "These scores are of the model as it was saved."
    return f"{HELD_OUT[result.split]} {_spread(result.fold_accuracies)}"


def _spread(folds: Sequence[float]) -> str:
    if len(folds) == 1:
        return "One fold was held out."
    return f"Accuracy runs from {min(folds):.1%} to {max(folds):.1%} over {len(folds)} folds."


def _confusion(result: Evaluation) -> Shaded | Picture:
    """A table where its numbers could be read: Matplotlib is slow to lay out so much text."""
    caption = f"Where each given class's {result.weighting.unit} went, in percent."
    if len(result.confusion) <= MAX_NUMBERED_CLASSES:
        table = confusion_percentages(result).rename(index=short_name, columns=short_name)
        return Shaded(caption, table.rename_axis("given ↓  predicted →"))
    figure = new_figure(WIDTH, WIDTH)
    plot_confusion(result, figure.subplots())
    return Picture(caption, figure)


def _trade(result: Evaluation) -> list[Block]:
    if result.trade is None:
        return []
    figure = new_figure(*CURVE_SIZE)
    plot_trade(result, figure.subplots())
    return [
        "The scores above are with the weight that was given. Here are others.",
        *(Table(*table) for table in score_tables.trade(result)),
        Picture("Precision against recall, with each point's weight.", figure),
    ]


def _curve(result: Evaluation) -> list[Block]:
    if result.learning_curve is None:
        return []
    figure = new_figure(*CURVE_SIZE)
    plot_learning_curve(result, figure.subplots())
    return [
        result.advice,
        *(Table(*table) for table in score_tables.learning_curve(result)),
        Picture("The learning curve.", figure),
    ]
