"""An evaluation's tables as people read them, on the terminal and in reports."""

from typing import NamedTuple

import pandas as pd

from doae.workflows import statements
from doae.workflows.metrics import Evaluation

HEADLINE_NAMES = {
    "accuracy": "accuracy",
    "baseline_accuracy": "always the commonest class",
    "kappa": "Cohen's kappa",
    "macro_f1": "macro-F1",
    "event_f1": "event F1",
    "time_budget_error": "error of the time budget",
    "bout_count_error": "error of the bout counts",
}
# Each column's heading, and how its numbers are written. A time's heading takes its unit.
COLUMNS = {
    "precision": ("precision", "{:.1%}"),
    "recall": ("recall", "{:.1%}"),
    "f1": ("F1", "{:.1%}"),
    "event_f1": ("event F1", "{:.1%}"),
    "found": ("found", "{:,.0f}"),
    "missed": ("missed", "{:,.0f}"),
    "invented": ("invented", "{:,.0f}"),
    "given_time": ("given, {}", "{:,.1f}"),
    "predicted_time": ("predicted, {}", "{:,.1f}"),
    "time_error": ("time error", "{:+.1%}"),
    "given_bouts": ("given bouts", "{:,.0f}"),
    "predicted_bouts": ("predicted bouts", "{:,.0f}"),
    "bout_error": ("bout error", "{:+.0%}"),
    "frames": ("frames", "{:,.0f}"),
    "epochs": ("epochs", "{:,.0f}"),
    "accuracy": ("accuracy", "{:.1%}"),
    "macro_f1": ("macro-F1", "{:.1%}"),
    "kappa": ("kappa", "{:.2f}"),
    "time_budget_error": ("time budget error", "{:.1%}"),
    "bout_count_error": ("bout count error", "{:.0%}"),
    "labelled_time": ("labelled, {}", "{:,.1f}"),
}
# This keeps a page small, however many subjects or recordings there are.
MAX_GROUPS = 200


class Captioned(NamedTuple):
    caption: str
    table: pd.DataFrame


def headlines(result: Evaluation) -> Captioned:
    rows = {
        title: (
            statements.score_text(name, getattr(result, name)),
            statements.interval_text(result, name) or None,
        )
        for name, title in HEADLINE_NAMES.items()
    }
    table = pd.DataFrame.from_dict(rows, "index", columns=["score", "interval"])
    return Captioned(statements.how_scored(result), table.dropna(axis=1, how="all"))


def by_class(result: Evaluation) -> list[Captioned]:
    """The scores, and then the time budget and bouts."""
    table = result.by_class.rename_axis("class")
    scores = table.loc[:, "precision":"event_f1"].join(result.events)
    scores = _written(scores, result)
    remarks = pd.Series("", table.index)
    remarks[table.index.isin(result.scarce_classes)] = "too few to tell"
    remarks[~result.comparison.is_scorable] = "not scored"
    if remarks.ne("").any():
        scores[""] = remarks
    budget = table.loc[:, "given_time":].astype(float)
    # The time between events has no bouts.
    budget.loc[~table.index.isin(result.events.index), "given_bouts":] = None
    return [
        Captioned("By class. Given bouts are found or missed; others may be invented.", scores),
        Captioned("Time budget and bouts, within the labelled time.", _written(budget, result)),
    ]


def confusion(result: Evaluation) -> Captioned:
    caption = f"{result.weighting.unit.capitalize()}, given (rows) against predicted (columns)"
    return Captioned(caption, result.confusion)


def by_group(result: Evaluation) -> Captioned:
    worst = result.groups.sort_values("accuracy").head(MAX_GROUPS)
    table = _written(worst, result).rename_axis("subject or recording")
    return Captioned("The worst first.", table)


def trade(result: Evaluation) -> list[Captioned]:
    """One for each favoured class."""
    if result.trade is None:
        return []
    tables = []
    for label, own in result.trade.groupby(level="class", sort=False):
        table = _written(own.droplevel("class"), result)
        table.index = pd.Index([f"{label}={weight:g}" for weight in table.index], name="--favour")
        tables.append(Captioned(f'What each weight does to "{label}".', table))
    return tables


def learning_curve(result: Evaluation) -> list[Captioned]:
    """One, if it was asked for."""
    if result.learning_curve is None:
        return []
    table = _written(result.learning_curve, result).rename("{:.1%}".format)
    return [Captioned("After training on a share of the labels.", table)]


def _written(table: pd.DataFrame, result: Evaluation) -> pd.DataFrame:
    columns = {}
    for name, numbers in table.astype(float).items():
        heading, style = COLUMNS[str(name)]
        texts = numbers.map(style.format, na_action="ignore")
        columns[heading.format(result.weighting.time_unit)] = texts
    return pd.DataFrame(columns)
