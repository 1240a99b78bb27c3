"""The section of a report on how the time was spent, and what followed what."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from doae.model.model import Model
from doae.recordings.recording import Recording, with_name
from doae.recordings.runs import find_runs
from doae.report.page import Block, Section, Table
from doae.workflows.run_times import floored_runs, own_floor, run_times, timed
from doae.workflows.summary import MISSING, time_budget, transitions
from doae.workflows.tables import Intervals
from doae.workflows.timelines import Group, group_timelines

HEADING = "How was the time spent?"
# Tables stay small enough to read: this many classes side by side,
MAX_COLUMNS = 20
MAX_ROWS = 60  # and this many subjects or recordings.


def budget_section(
    model: Model,
    recordings: Sequence[Recording],
    numbers: Sequence[np.ndarray],
    min_bout: float = 0.0,
) -> Section:
    """`numbers` has, for each recording, each frame's position among the model's classes."""
    has_seconds = bool(model.intake.rate) or all(recording.rate for recording in recordings)
    if has_seconds:
        recordings = timed(model, recordings)
    found = [
        _bouts(number, recording, own, own_floor(model, recording, min_bout))
        for number, (recording, own) in enumerate(zip(recordings, numbers, strict=True))
    ]
    groups = group_timelines(found, "subject", min_bout=min_bout)
    everyone = [Group({}, None, [line for group in groups for line in group.timelines])]
    classes = model.class_labels
    kind = "state" if model.finds_states else "class"
    blocks: list[Block] = [
        f"These count each frame's likeliest {kind} by the one final model. doae predict --summary "
        "and --transitions write such tables for any recordings, by subject, recording or period.",
        _overall(everyone, classes, "s" if has_seconds else "frames", kind),
    ]
    if len(classes) <= MAX_COLUMNS:
        if len(groups) > 1:
            blocks.append(_shares(groups, classes))
        blocks.append(_changes(everyone, classes))
    return Section(HEADING, blocks)


def _bouts(number: int, recording: Recording, numbers: np.ndarray, floor: float) -> Intervals:
    recording = with_name(recording, number)
    runs = floored_runs(recording, find_runs(numbers), floor)
    times = run_times(recording, runs.starts, runs.stops)
    no_confidence = np.full(len(runs.values), np.nan)
    return Intervals(recording, runs.starts, times, runs.values, no_confidence)


def _overall(everyone: Sequence[Group], classes: Sequence[object], unit: str, kind: str) -> Table:
    budget = _recorded_budget(everyone, classes).set_index("label")
    table = pd.DataFrame(
        {
            f"time, {unit}": budget["seconds"].map("{:,.1f}".format),
            "share": budget["share"].map("{:.1%}".format),
            "bouts": budget["bouts"],
            f"mean bout, {unit}": budget["mean_bout"],
            f"median bout, {unit}": budget["median_bout"],
            f"longest bout, {unit}": budget["longest_bout"],
        }
    )
    return Table("The time budget of all the recordings.", table.rename_axis(kind))


def _shares(groups: Sequence[Group], classes: Sequence[object]) -> Table:
    budget = _recorded_budget(groups[:MAX_ROWS], classes)
    shape = (-1, len(classes))
    shares = budget["share"].map("{:.1%}".format)
    latencies = budget["latency"].map(" ({:,.1f})".format, na_action="ignore").fillna("")
    cells = (shares + latencies.astype(str)).to_numpy().reshape(shape)
    subjects = pd.Index(budget["subject"].to_numpy()[:: len(classes)], name="subject or recording")
    caption = "The share of the time and, in brackets, the recorded time before the first bout."
    if len(groups) > MAX_ROWS:
        caption += f" These are the first {MAX_ROWS} of {len(groups):,}."
    return Table(caption, pd.DataFrame(cells, subjects, list(classes)))


def _changes(everyone: Sequence[Group], classes: Sequence[object]) -> Table:
    cells = np.full((len(classes), len(classes)), None)
    # The pairs are in the order of a matrix's cells, without its diagonal.
    cells[~np.eye(len(classes), dtype=bool)] = transitions(everyone, classes, np.inf)["count"]
    table = pd.DataFrame(cells, pd.Index(classes, name="from"), list(classes))
    return Table("Transitions: how often the row gave way to the column.", table)


def _recorded_budget(groups: Sequence[Group], classes: Sequence[object]) -> pd.DataFrame:
    """A row for each group and class, in order."""
    budget = time_budget(groups, classes, np.inf)
    return budget[budget["label"] != MISSING]
