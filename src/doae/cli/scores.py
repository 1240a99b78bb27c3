"""An evaluation as text for the terminal."""

import pandas as pd

from doae.cli.printing import table_text
from doae.workflows import score_tables, statements
from doae.workflows.comparison import NO_SPLIT
from doae.workflows.metrics import Evaluation


def evaluation_text(result: Evaluation) -> list[str]:
    """Paragraphs, with any warnings first."""
    tables = [
        *score_tables.by_class(result),
        score_tables.confusion(result),
        *score_tables.trade(result),
        *score_tables.learning_curve(result),
    ]
    return [
        "\n".join(result.warnings),
        _opening(result),
        result.caveat,
        statements.unscored(result),
        _captioned(*score_tables.headlines(result)),
        statements.unknown(result),
        *(_captioned(*table) for table in tables),
        result.advice,
        statements.favour_hint(result),
    ]


def _opening(result: Evaluation) -> str:
    if result.split == NO_SPLIT:
        return f"The model, on these labels: {result.summary}"
    folds = result.fold_accuracies
    count = f"{len(folds)} folds" if len(folds) > 1 else "one fold"
    return (
        f"Held out by {result.split}, in {count}: {result.summary}\n"
        f"Accuracy by fold: {', '.join(f'{accuracy:.1%}' for accuracy in folds)}"
    )


def _captioned(caption: str, table: pd.DataFrame) -> str:
    return f"{caption}\n{table_text(table, '{:.1f}')}"
