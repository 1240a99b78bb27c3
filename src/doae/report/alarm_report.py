"""The page that `score` writes: each episode, with the signal beside what was expected."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from doae.faults.alarms import Alarms
from doae.faults.detector import POOL_FRAMES
from doae.recordings.recording import Recording
from doae.report.page import (
    Block,
    Lead,
    Picture,
    Section,
    Table,
    new_figure,
    page_style,
    write_page,
)
from doae.report.palette import BLUE, ORANGE
from doae.report.plots import TEXT, short_name
from doae.report.ticks import ticks
from doae.report.timelines import score_strip, title_of
from doae.stages.stage import ceil_div
from doae.workflows.episodes import COLUMNS

# These keep the page within a few megabytes.
MAX_LISTED = 200  # Episodes in the table.
MAX_DRAWN = 12  # Episodes with a picture.
MAX_SIGNALS = 3  # Signals in each picture.
MAX_POINTS = 600  # Frames on each curve.
MAX_STRIPS = 100  # Recordings whose scores are drawn.
# An episode is shown with at least this many of the model's frames on each side.
CONTEXT_FRAMES = 8 * POOL_FRAMES


@page_style()
def write_alarm_report(
    path: Path, found: Sequence[Alarms], episodes: pd.DataFrame, false_alarms: float
) -> None:
    """`episodes` is what `ranked_episodes` makes of `found`."""
    sections = [
        Section("", _overview(found, episodes, false_alarms)),
        Section("When?", _strips(found, episodes)),
    ]
    worst = episodes.head(MAX_DRAWN).to_dict("records")
    if worst:
        pictures = [_picture(found[x["number"]], x, rank) for rank, x in enumerate(worst, 1)]
        sections.append(Section("The worst episodes", pictures))
    write_page(path, f"doae score: {path.stem}", sections)


def _overview(found: Sequence[Alarms], episodes: pd.DataFrame, false_alarms: float) -> list[Block]:
    share = np.concatenate([alarms.score > alarms.threshold for alarms in found]).mean()
    blocks: list[Block] = [
        Lead(f"Episodes: {len(episodes):,} · {share:.1%} of the frames raise an alarm"),
        f"The threshold is {found[0].threshold:.1f}, set so that {100 * false_alarms:g}% of the "
        "held-out training frames would raise one. Severity is the excess over it, times seconds.",
    ]
    if len(episodes):
        table = episodes[COLUMNS].head(MAX_LISTED).rename_axis("rank")
        blocks.append(Table("The worst first.", table.set_axis(table.index + 1)))
    return blocks


def _strips(found: Sequence[Alarms], episodes: pd.DataFrame) -> list[Block]:
    """Each recording's scores, those with the worst episodes first."""
    blocks: list[Block] = ["The score, on a logarithmic scale. Above the line, it is an alarm."]
    order = list(dict.fromkeys([*episodes.number, *range(len(found))]))
    for at in order[:MAX_STRIPS]:
        alarms = found[at]
        title = title_of(alarms.recording, at)
        blocks.append(score_strip(alarms.recording, alarms.score / alarms.threshold, title))
    return blocks


def _picture(alarms: Alarms, episode: dict[Any, Any], rank: int) -> Picture:
    signals = episode["signals"][:MAX_SIGNALS]
    figure = new_figure(0.4 + 1.5 * len(signals))  # Inches: the times, then each signal.
    axes = list(figure.subplots(len(signals), sharex=True, squeeze=False)[:, 0])
    _draw_episode(alarms, episode["first"], episode["stop"], signals, axes)
    return Picture("{rank}. {file}, {start} to {end}: {blame}".format(rank=rank, **episode), figure)


def _draw_episode(
    alarms: Alarms, first: int, stop: int, signals: Sequence[int], axes: Sequence[Axes]
) -> None:
    recording = alarms.recording
    span = recording.segments[np.searchsorted(recording.boundaries, first, "right")]
    context = max(round(alarms.own_frames(CONTEXT_FRAMES)), (stop - first) // 2)
    part = recording.cut(max(first - context, span.start), min(stop + context, span.stop)).loaded()
    [segment] = alarms.intake.segments(part)
    measured = segment.values
    expected = alarms.fault_model.expected(measured)
    alarm_times = recording.times_at(np.array([first, stop - 1])) + np.array([0, recording.period])
    for ax, signal in zip(axes, signals, strict=True):
        shown = _extremes(measured[:, signal])
        x = _shares(part, part.times[segment.frames[shown]])
        ax.axvspan(*_shares(part, alarm_times), color=ORANGE, alpha=0.2, linewidth=0, label="alarm")
        ax.plot(x, measured[shown, signal], color="black", linewidth=0.9, label="measured")
        ax.plot(x, expected[shown, signal], "--", color=BLUE, linewidth=1.2, label="expected")
        ax.set_ylabel(short_name(alarms.intake.signals[signal]), **TEXT)
    marks = ticks(part)
    axes[-1].set_xticks([mark.share for mark in marks], [mark.text for mark in marks])
    axes[-1].set_xlim(0, 1)
    axes[0].legend(loc="upper left", bbox_to_anchor=(1, 1))


def _shares(recording: Recording, times: np.ndarray) -> np.ndarray:
    """How far along the recording these times lie, from 0 to 1."""
    return (times - recording.times[0]) / recording.duration


def _extremes(values: np.ndarray) -> np.ndarray:
    """Few enough frames to draw: the lowest and the highest of each block."""
    block = ceil_div(2 * len(values), MAX_POINTS)
    padded = np.pad(values, (0, -len(values) % block), "edge")
    blocks = np.nan_to_num(padded).reshape(-1, block)
    starts = block * np.arange(len(blocks))
    frames = starts + np.array([blocks.argmin(axis=1), blocks.argmax(axis=1)])
    return np.unique(frames.clip(max=len(values) - 1))
