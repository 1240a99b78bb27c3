"""Results as text or JSON on stdout."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from doae.progress import clear_progress
from doae.terminal import plain
from doae.workflows.json_data import table_as_json

if TYPE_CHECKING:
    from doae.estimators.frames import FrameClassifier
    from doae.model.model import Model
    from doae.workflows.fit import Fit
    from doae.workflows.search import Search

# A screenful. The JSON has them all.
LISTED_ANNOTATIONS = 20
LISTED_ROWS = 50
# The demo shows this many of its signals.
LISTED_SIGNALS = 5


def show(as_json: bool, data: dict[str, Any], *paragraphs: str) -> None:
    clear_progress()
    if as_json:
        print(json.dumps(data, indent=2))
    else:
        print(plain("\n\n".join(filter(None, paragraphs))))


def show_learned(
    as_json: bool, estimator: "FrameClassifier", data: dict[str, Any], *paragraphs: str
) -> None:
    """The result of a command that learns, and the device that it chose."""
    device = estimator.learner().device()
    show(as_json, data | {"device": device}, *paragraphs, f"Device: {device}")


def table_text(table: pd.DataFrame, numbers: str = "{:.2f}") -> str:
    return table.to_string(float_format=numbers.format, na_rep="-", index_names=False)


def comma_list(names: list[str]) -> str:
    """As `--channels` reads them: a name that holds a comma is quoted."""
    return pd.DataFrame([names]).to_csv(header=False, index=False).strip()


def table_data(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table_as_json(table.reset_index())


def fit_data(fit: "Fit", path: Path) -> dict[str, Any]:
    model = fit.model
    data = {"model": str(path), "kind": model.kind, "classes": model.class_labels}
    if model.class_labels:
        data["delay"] = model.delay
    if fit.evaluation:
        data |= fit.evaluation.to_dict()
    return data


def fit_text(fit: "Fit", path: Path) -> list[str]:
    from doae.workflows.statements import unscored

    model, result, failure, _ = fit
    if not model.class_labels:
        return [f"Wrote {path}: an encoder, since nothing is labelled.", fit.advice]
    lines = [f"Wrote {path}: a classifier of {', '.join(model.class_labels)}.", delay_text(model)]
    if failure:
        lines.append(f"There is no held-out score. {failure}")
    if result:
        lines = [*result.warnings, *lines, f"One fold held out by {result.split}: {result.summary}"]
        lines += filter(None, [result.caveat, unscored(result)])
    return lines


def delay_text(model: "Model") -> str:
    return (
        f"A label looks up to {length_text(model, model.delay)} ahead, which is its delay in a "
        "stream. Fitting with --max-delay changes that."
    )


def length_text(model: "Model", length: float) -> str:
    """A length of time in the model's unit, which is frames if it has no rate."""
    unit = "s" if model.intake.rate else "frames"
    return f"{round(length, 3):g} {unit}"


def top_signals_text(model: "Model") -> str:
    table = model.signals.iloc[list(model.ranking[:LISTED_SIGNALS])]
    return f"The {len(table)} most needed of its {len(model.ranking)} signals:\n{table_text(table)}"


def search_text(found: "Search", path: Path) -> list[str]:
    lines = []
    for trial in sorted(found.trials, key=lambda trial: -(trial["macro_f1"] or 0)):
        score = "failed" if trial["macro_f1"] is None else f"{trial['macro_f1']:6.1%}"
        changes = " ".join(f"{name}={value}" for name, value in trial["settings"].items())
        lines.append(f"{score}  {changes or 'the defaults'}")
    verdict = "The best has no score: the fold that no trial saw has only one class."
    if found.held_out_macro_f1 is not None:
        verdict = f"The best scores {found.held_out_macro_f1:.1%} on a fold that no trial saw."
    return [
        "Macro-F1 on validation folds\n" + "\n".join(lines),
        f"{verdict} To use it, give fit or evaluate --settings {path}",
    ]


def description_text(description: dict[str, Any], page: Path | None) -> list[str]:
    files = pd.DataFrame(description["recordings"]).set_index("file")
    files = files.sort_values("odd", ascending=False, kind="stable").drop(columns="odd")
    files[["start", "seconds"]] = files[["start", "seconds"]].map(_in_full, na_action="ignore")
    totals = dict(description["totals"])
    notes = dict(description["notes"])
    if n_untimed := int(files["rate"].isna().to_numpy().sum()):
        notes["there are no times, so seconds are not known; --rate gives them"] = n_untimed
    if n_untimed == len(files):
        del totals["seconds"]
    ranges = pd.DataFrame.from_dict(description["ranges"], "index").dropna(axis=1, how="all")

    def in_files(counts: dict[str, int]) -> list[str]:
        return [x if n == len(files) else f"{x} (in {n} files)" for x, n in counts.items()]

    events = description["annotations"]
    annotations = [
        f"Annotation: {event['file']}, {event['start']:g} s: {event['text']}"
        for event in events[:LISTED_ANNOTATIONS]
    ]
    if len(events) > LISTED_ANNOTATIONS:
        annotations.append(f"and {len(events) - LISTED_ANNOTATIONS} more")
    labels = [f"{label} {count}" for label, count in description["labels"].items()]
    paragraphs = [
        "\n".join(f"Warning: {warning}" for warning in description["warnings"]),
        _first_rows(files),
        _totals_text(totals),
        "Channels: " + ", ".join(in_files(description["channels"])),
        _first_rows(ranges),
        "\n".join(description["bodies"]),
        "Labelled frames: " + (", ".join(labels) or "none"),
        description["label_hint"],
        "\n".join(f"Note: {note}" for note in in_files(notes)),
        "\n".join(annotations),
    ]
    if page:
        paragraphs.append(f"Wrote {page}.")
    elif labels:
        paragraphs.append("To see the labels over the signals, add -o check.html.")
    return paragraphs


def _in_full(time: float | str) -> str:
    """Seconds to the millisecond, however many. A date is text already.

    >>> _in_full(1547220000.25), _in_full(12.0)
    ('1547220000.25', '12')
    """
    return time if isinstance(time, str) else f"{round(time, 3):.15g}"


def _first_rows(table: pd.DataFrame) -> str:
    text = table_text(table.head(LISTED_ROWS).fillna(float("nan")), "{:.6g}")
    if len(table) > LISTED_ROWS:
        text += f"\nand {len(table) - LISTED_ROWS:,} more, which --json lists"
    return text


def _totals_text(totals: dict[str, float]) -> str:
    return "Total: " + ", ".join(f"{name} {round(count, 1):,}" for name, count in totals.items())
