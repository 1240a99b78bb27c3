"""The sections of a report that say what each state is."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from doae.recordings.recording import name_of
from doae.report.page import Block, Lead, Picture, Section, Table, new_figure
from doae.report.palette import colour
from doae.report.timelines import INK
from doae.workflows.states import Survey

METHODS = (
    "States were found without labels, by slow feature analysis of filters at several time scales, "
    "Ward's clustering, and a hidden Markov smoother."
)
# The typical stretches of each state, the signals in each, and the states in one picture.
N_STRETCHES = 4
N_SIGNALS = 6
STATES_A_PICTURE = 6
MAX_DRAWN = 24
# A panel shows a standardised signal this far to either side of its mean.
DEVIATIONS = 3
# A mixed state's classes are named if they have this share of its labelled frames.
MIXED_SHARE = 0.2
MEAN_GREY = "0.75"
# More points than a panel has pixels would only swell the page.
MAX_POINTS = 400


def state_sections(survey: Survey) -> list[Section]:
    sections = [
        Section("Which states are there?", _summary(survey)),
        Section("What do the signals do in each state?", _typical(survey)),
    ]
    if not survey.overlap.empty:
        sections.append(Section("How do the states match the labels?", _matches(survey)))
    return sections


def remarks(survey: Survey) -> list[str]:
    """What a reader must not miss, in the terminal too."""
    table = survey.table
    lines = []
    if len(table) == 1:
        lines.append("Nothing lasts and recurs enough to tell states apart. Try --count.")
    once = table.index[table["bouts"] == 1]
    if len(table) > 1 and len(once) > len(table) / 2:
        lines.append(
            f"States {', '.join(map(str, once))} occur only once. They may be stages of a slow "
            "drift, as while a machine warms up, rather than anything that recurs."
        )
    for state, owner in table["subject"].dropna().items():
        lines.append(f"State {state} belongs to one {survey.owner_kind}, {owner}.")
    unmatched = table.index[table["matches"].isna()]
    if not survey.overlap.empty and len(unmatched):
        lines.append(f"States that match no class: {', '.join(map(str, unmatched))}.")
    return lines


def shown_table(survey: Survey) -> pd.DataFrame:
    table = survey.table
    unit = "s" if survey.model.intake.rate else "frames"
    columns = {
        "share": table["share"].map("{:.1%}".format),
        "bouts": table["bouts"],
        f"usual length, {unit}": table["median_bout"],
        "what sets it apart": table["signals"],
    }
    if not survey.overlap.empty:
        columns["matches"] = table["matches"].fillna(survey.overlap.apply(_mixture, axis=1))
    return pd.DataFrame(columns)


def _mixture(frames: pd.Series) -> str:
    """For a state that matches no class, what it has of each."""
    main = frames[frames > MIXED_SHARE * frames.sum()].sort_values(ascending=False)
    return f"none: mixes {', '.join(map(str, main.index))}" if len(main) > 1 else "none"


def _summary(survey: Survey) -> list[Block]:
    caption = "The usual length is that of the median bout."
    if survey.is_sample:
        caption += " These figures are of a sample of the data."
    advice = (
        "To turn states into labels, name them: doae name MODEL DATA 0=rest 1=walk 2=walk "
        "-o DATA/labels.csv. For finer or coarser states, run doae states with --count."
    )
    return [*map(Lead, remarks(survey)), Table(caption, shown_table(survey)), advice]


def _typical(survey: Survey) -> list[Block]:
    states = survey.table.index[survey.table["bouts"] > 0][:MAX_DRAWN].tolist()
    signals = survey.telling_signals(N_SIGNALS)
    groups = [states[at : at + STATES_A_PICTURE] for at in range(0, len(states), STATES_A_PICTURE)]
    caption = (
        "Typical stretches of each state, in the signals that best set the states apart. A signal "
        "has the same scale in every panel, and the grey line is its mean over all the data."
    )
    return [Picture(caption, _stretches(survey, group, signals)) for group in groups]


def _stretches(survey: Survey, states: Sequence[int], signals: list[int]) -> Figure:
    """A row of panels for each state, with its signals one above another."""
    model = survey.model
    figure = new_figure((0.45 + 0.27 * len(signals)) * len(states))
    axes = figure.subplots(len(states), N_STRETCHES, sharey=True, squeeze=False)
    levels = -2 * DEVIATIONS * np.arange(len(signals))
    unit = "s" if model.intake.rate else "frames"
    for state, row in zip(states, axes, strict=True):
        row[0].set_yticks(levels, [model.prepared.signals[signal] for signal in signals])
        box = {"facecolor": colour(state), "edgecolor": "none", "alpha": 0.6}
        row[0].set_ylabel(f"State {state}", weight="bold", bbox=box)
        for ax in row:
            ax.set(xticks=[], ylim=(levels[-1] - DEVIATIONS, DEVIATIONS))
            ax.tick_params(length=0)
            ax.spines[:].set_visible(False)
        for ax, stretch in zip(row, survey.typical(state, N_STRETCHES), strict=False):
            part = survey.frames(stretch)
            rows = survey.standardised(part)[:, signals].clip(-DEVIATIONS, DEVIATIONS)
            ax.hlines(levels, 0, len(rows) - 1, color=MEAN_GREY, linewidth=0.5)
            ax.plot(*_outline(rows + levels), color=str(INK), linewidth=0.7)
            name = name_of(part, stretch.number)
            length = len(rows) / (model.intake.rate or 1)
            start = part.stamps(part.times[:1])[0]
            ax.set_title(f"{name}\nat {start}, for {length:.3g} {unit}", fontsize="small")
    return figure


def _outline(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions and values to draw: a long stretch as the lowest and highest of each few rows."""
    if len(rows) <= MAX_POINTS:
        return np.arange(len(rows)), rows
    starts = np.linspace(0, len(rows), MAX_POINTS // 2, endpoint=False).astype(int)
    extremes = np.stack([np.minimum.reduceat(rows, starts), np.maximum.reduceat(rows, starts)], 1)
    return starts.repeat(2), extremes.reshape(-1, rows.shape[1])


def _matches(survey: Survey) -> list[Block]:
    overlap = survey.overlap
    labelled = overlap.sum(axis=1)
    table = overlap.div(labelled, axis=0).map(lambda x: f"{x:.0%}" if x >= 0.005 else None)
    table.insert(0, "labelled frames", labelled, allow_duplicates=True)
    caption = (
        "Each class's share of a state's labelled frames. The labels had no part in finding the "
        "states. A state that matches none is mixed, or is something that has no label yet."
    )
    return [Table(caption, table)]
