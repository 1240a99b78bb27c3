"""Results as text or JSON on stdout."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from doae.cli.terminal import plain
from doae.progress import clear_progress

if TYPE_CHECKING:
    from doae.model.model import Model
    from doae.workflows.evaluate import Evaluation
    from doae.workflows.search import Search


def show(as_json: bool, data: dict[str, Any], *paragraphs: str) -> None:
    clear_progress()
    print(json.dumps(data, indent=2) if as_json else plain("\n\n".join(filter(None, paragraphs))))


def show_learned(as_json: bool, method: str, data: dict[str, Any], *paragraphs: str) -> None:
    """The result of a command that learns, and the device that it chose."""
    from doae.methods.device import device_of

    device = device_of(method)
    show(as_json, data | {"device": device}, *paragraphs, f"Device: {device}")


def table_text(table: pd.DataFrame) -> str:
    return table.to_string(float_format="{:.2f}".format, na_rep="-", index_names=False)


def comma_list(names: list[str]) -> str:
    """As `--channels` reads them: a name that holds a comma is quoted."""
    return pd.DataFrame([names]).to_csv(header=False, index=False).strip()


def table_data(table: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(table.reset_index().to_json(orient="records") or "")


def evaluation_data(result: "Evaluation") -> dict[str, Any]:
    return {
        "split": result.split,
        "accuracy": result.accuracy,
        "macro_f1": result.macro_f1,
        "fold_accuracies": result.fold_accuracies,
        "classes": result.confusion.index.tolist(),
        "confusion": result.confusion.to_numpy().tolist(),
        "events": result.events.to_dict("index"),
        "groups": result.groups.to_dict("index"),
        "caveat": result.caveat,
    }


def delay_text(model: "Model") -> str:
    length = f"{round(model.delay, 3):g} {'s' if model.intake.rate else 'frames'}"
    return f"A label looks up to {length} ahead, which is its delay in a stream."


def scores_text(result: "Evaluation") -> str:
    return f"accuracy {result.accuracy:.1%}, macro-F1 {result.macro_f1:.1%}"


def evaluation_text(result: "Evaluation") -> list[str]:
    folds = result.fold_accuracies
    count = f"{len(folds)} folds" if len(folds) > 1 else "one fold"
    return [
        f"Held out by {result.split}, in {count}: {scores_text(result)}\n"
        f"Accuracy by fold: {', '.join(f'{accuracy:.1%}' for accuracy in folds)}",
        result.caveat,
        "F1 and events by class\n"
        + table_text(result.f1.to_frame("F1").join(result.events.astype(object))),
        "Frames, given (rows) against predicted (columns)\n" + table_text(result.confusion),
    ]


def search_text(found: "Search", path: Path) -> list[str]:
    lines = [
        ("failed" if trial["macro_f1"] is None else f"{trial['macro_f1']:6.1%}")
        + "  "
        + (" ".join(f"{name}={x}" for name, x in trial["settings"].items()) or "the defaults")
        for trial in sorted(found.trials, key=lambda trial: -(trial["macro_f1"] or 0))
    ]
    return [
        "Macro-F1 on validation folds\n" + "\n".join(lines),
        f"The best scores {found.held_out_macro_f1:.1%} on a fold that no trial saw. "
        f"To use it, give fit or evaluate --settings {path}",
    ]


def description_text(description: dict[str, Any], page: Path | None) -> list[str]:
    files = pd.DataFrame(description["recordings"]).set_index("file")

    def in_files(counts: dict[str, int]) -> list[str]:
        return [x if n == len(files) else f"{x} (in {n} files)" for x, n in counts.items()]

    events = description["annotations"]
    labels = [f"{label} {count}" for label, count in description["labels"].items()]
    return [
        table_text(files.fillna(float("nan"))),
        "Channels: " + ", ".join(in_files(description["channels"])),
        "Labelled frames: " + (", ".join(labels) or "none"),
        "\n".join(f"Note: {note}" for note in in_files(description["notes"])),
        "\n".join(f"Annotation: {x['file']}, {x['start']:g} s: {x['text']}" for x in events[:20])
        + f"\nand {len(events) - 20} more" * (len(events) > 20),
        "\n".join(f"Warning: {warning}" for warning in description["warnings"]),
        f"Wrote {page}."
        if page
        else "To see the labels over the signals, add -o check.html." * bool(labels),
    ]
