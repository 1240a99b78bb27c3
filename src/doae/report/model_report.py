"""The page that `fit` and `evaluate` write."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.objects import as_recordings
from doae.methods.table import make_recipe, only_settings
from doae.model.model import Model
from doae.recordings.labels import find_classes, label_counts, with_background
from doae.recordings.recording import Recording
from doae.report import plots
from doae.report.budget import budget_section
from doae.report.page import (
    WIDTH,
    Block,
    Key,
    Lead,
    Picture,
    Section,
    Table,
    new_figure,
    page_style,
    write_page,
)
from doae.report.poses import pose_sections
from doae.report.quality import quality_blocks
from doae.report.record import provenance_section, record_section
from doae.report.states import METHODS, state_sections
from doae.report.ticks import HOUR, MINUTE
from doae.report.timelines import COLUMNS, state_timeline, timeline, title_of, traces
from doae.stages.stage import ceil_div, delay_frames
from doae.workflows import statements
from doae.workflows.comparison import NO_SPLIT
from doae.workflows.guesses import Guess, class_positions, guess_frames, spelled_as
from doae.workflows.label_issues import find_label_issues
from doae.workflows.metrics import Evaluation
from doae.workflows.states import Survey, survey_states
from doae.workflows.suggest import Stretches, pick_stretches, sample_stretches
from doae.workflows.verdicts import UNPROVEN, with_proven_verdicts

# These keep the page within a few megabytes.
MAX_TIMELINES = 1000
MAX_COLUMNS = 200_000  # Of pixels, in all the timelines together.
MAX_TRACED = 60  # Recordings whose signals are drawn.
MAX_PHASES = 12  # Training curves,
PHASES_A_ROW = 3  # and how many fit side by side.
# As many as a reader will act on at one sitting.
N_SUGGESTIONS = 10
N_LABEL_ISSUES = 20
VERDICTS = (
    "Focus is α, from 0 to 1: how well the signal can be modelled. Memory is η, in frames. "
    "Relevance is the share of its variation between labelled runs that the classes explain."
)


def write_report(
    estimator: Any, X: Any, path: str | PathLike[str], evaluation: Evaluation | None = None
) -> None:
    """Write the page of a fitted `FrameClassifier`, `StateFinder` or `SignalEncoder` to `path`.

    It shows `estimator` on the recordings `X`. `evaluation` is what `doae.evaluate` returned for
    the same recordings.
    """
    model = plots.model_of(estimator)
    if model.labels_recordings:
        raise DoaeError("There is no report for a model that labels whole recordings.")
    recordings = as_recordings(X, channels=model.intake.channels)
    if model.finds_states:
        write_states_report(Path(path), survey_states(model, recordings), recordings)
    else:
        result = evaluation or "None was given; `doae.evaluate` makes one."
        write_model_report(Path(path), model, recordings, result)


@page_style()
def write_states_report(path: Path, survey: Survey, recordings: Sequence[Recording]) -> None:
    model = survey.model
    guesses = guess_frames(model, recordings)
    drawn = min(len(recordings), MAX_TIMELINES)
    columns = min(COLUMNS, MAX_COLUMNS // drawn)
    strips = [
        state_timeline(recordings[at], guesses[at], title_of(recordings[at], at), columns)
        for at in range(drawn)
    ]
    timelines = [
        "White is a gap. The grey bars are confidence, from 0 to 1.",
        Key(model.classes),
        *strips,
        *_left_out(len(recordings) - drawn),
    ]
    advice = _suggestions(model, sample_stretches(model, recordings, None, 0))
    sections = [
        Section("", [_overview(model, recordings)]),
        *state_sections(survey),
        *pose_sections(model, recordings),
        Section("What happened when?", timelines),
        budget_section(model, recordings, [guess.numbers for guess in guesses]),
        Section("What should I label first?", advice),
        record_section(model, recordings, METHODS),
    ]
    write_page(path, f"doae states: {path.stem}", sections)


@page_style()
def write_model_report(
    path: Path, model: Model, recordings: Sequence[Recording], result: Evaluation | str
) -> None:
    """`result` is the held-out score, or why there is none."""
    record = _record(model, recordings, result)
    evaluation = result if isinstance(result, Evaluation) else None
    background = model.settings.get("background")
    warnings = []
    if evaluation:
        background = evaluation.comparison.background
        warnings = evaluation.warnings
        model = with_proven_verdicts(model, evaluation)
    recordings = with_background(recordings, background)
    stretches = sample_stretches(model, recordings, None, 0)
    advice: list[Block] = _suggestions(model, stretches)
    if model.class_labels:
        spelled = spelled_as(model, recordings)
        classes = evaluation.comparison.classes if evaluation else model.classes
        guesses = guess_frames(model, spelled)
        min_bout = evaluation.provenance.settings.get("min_bout", 0) if evaluation else 0
        budget = [budget_section(model, spelled, [x.numbers for x in guesses], min_bout)]
        # The budget is of one model, so that subjects compare. The rest shows held-out guesses.
        _prefer_held_out(guesses, model, classes, evaluation.guesses if evaluation else {})
        quality = quality_blocks(result)
        timelines = _timelines(classes, spelled, guesses, evaluation)
        advice += _label_issues(classes, spelled, guesses)
    else:
        quality = ["Nothing is labelled, so there is no score yet. Start with the stretches below."]
        timelines = trace_blocks(recordings)
        budget = []
    sections = [
        Section("", [*map(Lead, warnings), _overview(model, recordings)]),
        Section("How good is it on data that it has not seen?", quality),
        Section("What happened when?", timelines),
        *budget,
        *pose_sections(model, spelled_as(model, recordings)),
        Section("Which signals matter?", _signals(model, list(stretches.recordings.values()))),
        Section("What should I label next, and which labels look wrong?", advice),
        Section(
            "Features, training and settings",
            [_features(model, recordings, stretches), _training_curves(model), _settings(model)],
        ),
        record,
    ]
    write_page(path, f"doae report: {path.stem}", sections)


def trace_blocks(recordings: Sequence[Recording]) -> list[Block]:
    """Labels over signals, the labelled recordings first."""
    classes = find_classes(recordings)
    order = sorted(range(len(recordings)), key=lambda at: not recordings[at].has_labels)
    strips = [
        traces(recordings[at], classes, title_of(recordings[at], at)) for at in order[:MAX_TRACED]
    ]
    return [Key(classes), *strips, *_left_out(len(recordings) - MAX_TRACED)]


def _record(model: Model, recordings: Sequence[Recording], result: Evaluation | str) -> Section:
    if isinstance(result, Evaluation):
        provenance = result.provenance
        if len(provenance.recordings) != len(recordings):  # Only some of them were scored.
            provenance = replace(provenance, recordings=recordings)
        return provenance_section(provenance, statements.scoring_method(result))
    if model.class_labels:
        methods = "A classifier of frames was fitted, and was not scored on held-out labels."
    else:
        methods = "Features of each frame were learned without labels."
    return record_section(model, recordings, methods)


def _left_out(count: int) -> list[Block]:
    return [f"{count:,} more recordings are not drawn."] if count > 0 else []


def _overview(model: Model, recordings: Sequence[Recording]) -> str:
    frames = sum(map(len, recordings))
    labelled = sum(label_counts(recording).total() for recording in recordings)
    seconds = sum(len(recording) * recording.period for recording in recordings)
    if not model.intake.rate:
        length = f"{frames:,} frames"
    elif seconds >= 2 * HOUR:
        length = f"{seconds / HOUR:.1f} hours"
    else:
        length = f"{seconds / MINUTE:.1f} minutes"
    facts = {
        "Recordings": f"{len(recordings):,}",
        "Subjects": len({recording.subject for recording in recordings} - {None}) or "not named",
        "Length": length,
        "Signals": len(model.intake.signals),
        "States" if model.finds_states else "Classes": len(model.class_labels),
        "Labelled": f"{labelled / frames:.1%}",
    }
    return " · ".join(f"{name}: {fact}" for name, fact in facts.items())


def _prefer_held_out(
    guesses: Sequence[Guess], model: Model, classes: np.ndarray, held_out: Mapping[int, Guess]
) -> None:
    """Turn the model's `guesses` into positions in `classes`, and put held-out ones over them."""
    positions = class_positions(model, classes)
    for at, guess in enumerate(guesses):
        guess.numbers[:] = positions[guess.numbers]
        if at in held_out:
            guess.take(held_out[at], held_out[at].numbers >= 0)


def _is_complete(guess: Guess) -> bool:
    return guess.numbers.min() >= 0


def _timelines(
    classes: np.ndarray,
    recordings: Sequence[Recording],
    guesses: Sequence[Guess],
    result: Evaluation | None,
) -> list[Block]:
    scored = result.guesses if result else {}
    order = sorted(range(len(recordings)), key=lambda at: at not in scored)[:MAX_TIMELINES]
    columns = min(COLUMNS, MAX_COLUMNS // len(order))
    strips = []
    for at in order:
        title = title_of(recordings[at], at, _role(recordings[at], at, result))
        strips.append(timeline(recordings[at], classes, guesses[at], title, columns))
    text = "Pale grey is unlabelled, and white is a gap. The grey bars are confidence, from 0 to 1."
    if result and result.split != NO_SPLIT:
        text = (
            "Held-out recordings come first, with the predictions of a model that had not seen "
            f"them. {text}"
        )
    return [text, Key(classes), *strips, *_left_out(len(recordings) - len(order))]


def _role(recording: Recording, number: int, result: Evaluation | None) -> str:
    """What a recording was to the model whose predictions are drawn."""
    if result is None:
        return "not scored"
    if result.split == NO_SPLIT:
        if recording.name in result.trained_on:
            return "seen in training"
        return "scored" if number in result.guesses else "not scored"
    if number not in result.guesses:
        return "seen in training"
    return "held out" if _is_complete(result.guesses[number]) else "partly held out"


def _signals(model: Model, recordings: Sequence[Recording]) -> list[Block]:
    table = model.signals.iloc[list(model.ranking)]
    counts = ", ".join(f"{n} {verdict}" for verdict, n in table.verdict.value_counts().items())
    figure = new_figure(3.8, min(3 + 0.3 * len(table), WIDTH))  # Inches: wider for each signal.
    plots.draw_model_alpha(model, recordings, figure.subplots())
    if plots.learned_alpha(model):
        meaning = "as the first layer learned it"
    else:
        meaning = "for reconstructing each signal from itself that long before"
    caption = f"α by signal and lag, {meaning}. A column ends at the signal's memory."
    if len(table) > plots.MAX_NAMES:
        caption += f" These are the first {plots.MAX_NAMES}."
    verdicts = f"Verdicts: {counts}."
    if UNPROVEN in set(table.verdict):
        verdicts += " The model fails on held-out labels, so it cannot vouch for any signal."
    return [
        verdicts,
        Picture(caption, figure),
        Table(f"The most needed first. {VERDICTS}", table),
    ]


def _suggestions(model: Model, stretches: Stretches) -> list[Block]:
    table = pick_stretches(model, stretches, N_SUGGESTIONS)
    if table.empty:
        return ["No unlabelled stretch is left to suggest."]
    caption = "Label these next. doae suggest gives more."
    return [Table(caption, table.drop(columns=["label", "origin"]).set_index("file"))]


def _label_issues(
    classes: np.ndarray, recordings: Sequence[Recording], guesses: Sequence[Guess]
) -> list[Block]:
    table, count = find_label_issues(recordings, guesses, classes, N_LABEL_ISSUES)
    caveat = "A model tends to agree with labels that it was trained on; doae evaluate tests all."
    if table.empty:
        return [f"No labelled run looks like another class. {caveat}"]
    caption = f"Check these labels: runs that look like another class ({count} in all). {caveat}"
    return [Table(caption, table.set_index("file"))]


def _features(model: Model, recordings: Sequence[Recording], stretches: Stretches) -> Picture:
    figure = new_figure(5.5)
    plots.draw_features(stretches, find_classes(recordings), figure.subplots())
    unit = "s" if model.intake.rate else "frames"
    caption = (
        f"Stretches of {stretches.seconds:.3g} {unit}, on the first two principal components of "
        "their features. Grey is unlabelled."
    )
    return Picture(caption, figure)


def _training_curves(model: Model) -> Block:
    phases = model.history[-MAX_PHASES:]
    if not phases:
        return "No part of this model was trained by gradient descent, so there are no curves."
    n_rows = ceil_div(len(phases), PHASES_A_ROW)
    figure = new_figure(2.4 * n_rows)
    for place, phase in enumerate(phases, 1):
        ax = plots.plot_costs(phase, figure.add_subplot(n_rows, PHASES_A_ROW, place))
        ax.set_title(f"Round {phase.round}, {phase.name}")
    return Picture("The cost in the last phases of training.", figure)


def _settings(model: Model) -> Table:
    method = model.settings.get("method", "default")
    recipe = make_recipe(method, only_settings(model.settings))
    settings = {
        "method": method,
        "seed": model.settings.get("random_state"),
        "background": model.settings.get("background"),
        "rate, Hz": model.intake.rate,
        "frames between changes of label": model.block,
        "frames of delay in a stream": delay_frames(model.stages),
        **{name: getattr(recipe, name, None) for name in recipe.settings},
    }
    shown = {name: str(value) for name, value in settings.items() if value is not None}
    table = pd.Series(shown, name="value").rename_axis("setting").to_frame()
    return Table("The settings used.", table)
