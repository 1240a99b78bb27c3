"""An evaluation as text for the terminal."""

from doae.cli.printing import table_text
from doae.workflows.metrics import Evaluation


def evaluation_text(result: "Evaluation") -> list[str]:
    folds = result.fold_accuracies
    count = f"{len(folds)} folds" if len(folds) > 1 else "one fold"
    return [
        f"Held out by {result.split}, in {count}: {result.summary}\n"
        f"Accuracy by fold: {', '.join(f'{accuracy:.1%}' for accuracy in folds)}",
        result.caveat,
        "F1 and events by class\n"
        + table_text(result.f1.to_frame("F1").join(result.events.astype(object))),
        "Frames, given (rows) against predicted (columns)\n" + table_text(result.confusion),
    ]
