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
from doae.report.palette import COLOURS
from doae.report.plots import TEXT, short_name
from doae.report.timelines import score_strip, ticks, title_of
from doae.workflows.episodes import COLUMNS

MOST_LISTED, MOST_DRAWN, MOST_STRIPS = 200, 12, 100
CONTEXT_FRAMES, MOST_POINTS = 8 * POOL_FRAMES, 600


@page_style()
def write_alarm_report(
    path: Path, found: Sequence[Alarms], episodes: pd.DataFrame, false_alarms: float
) -> None:
    share = np.concatenate([x.score > x.threshold for x in found]).mean()
    overview: list[Block] = [
        Lead(f"Episodes: {len(episodes):,} · {share:.1%} of the frames raise an alarm"),
        f"The threshold is {found[0].threshold:.1f}, set so that {100 * false_alarms:g}% of the "
        "held-out training frames would raise one. Severity is the excess over it, times seconds.",
    ]
    table = episodes[COLUMNS].head(MOST_LISTED).rename_axis("rank")
    overview += [Table("The worst first.", table.set_axis(table.index + 1))] * bool(len(table))
    order = list(dict.fromkeys([*episodes.number, *range(len(found))]))[:MOST_STRIPS]
    strips = [
        score_strip(
            found[at].recording,
            found[at].score / found[at].threshold,
            title_of(found[at].recording, at),
        )
        for at in order
    ]
    pictures = []
    for rank, episode in enumerate(episodes.head(MOST_DRAWN).to_dict("records"), 1):
        figure, signals = (
            new_figure(0.4 + 1.5 * len(episode["signals"][:3])),
            episode["signals"][:3],
        )
        axes = list(figure.subplots(len(signals), sharex=True, squeeze=False)[:, 0])
        _draw_episode(found[episode["number"]], episode["first"], episode["stop"], signals, axes)
        caption = "{}. {}, {} to {}: {}".format(rank, *map(episode.get, [*COLUMNS[:3], "blame"]))
        pictures.append(Picture(caption, figure))
    legend = "The score, on a logarithmic scale. Above the line, it is an alarm."
    sections = [Section("", overview), Section("When?", [legend, *strips])]
    sections += [Section("The worst episodes", pictures)] * bool(pictures)
    write_page(path, f"doae score: {path.stem}", sections)


def _draw_episode(
    alarms: Alarms, first: int, stop: int, signals: Any, axes: Sequence[Axes]
) -> None:
    recording = alarms.recording
    span = recording.segments[np.searchsorted(recording.boundaries, first, "right")]
    context = max(round(alarms.own_frames(CONTEXT_FRAMES)), (stop - first) // 2)
    part = recording.cut(max(first - context, span.start), min(stop + context, span.stop)).loaded()
    [segment] = alarms.intake.segments(part)
    expected = alarms.fault_model.expected(segment.values)
    alarm_times = recording.times_at(np.array([first, stop - 1])) + np.array([0, recording.period])
    for ax, signal in zip(axes, signals, strict=True):
        shown = _extremes(segment.values[:, signal])
        shares = _shares(part, part.times[segment.frames[shown]])
        ends = _shares(part, alarm_times)
        ax.axvspan(*ends, color=COLOURS[1], alpha=0.2, linewidth=0, label="alarm")
        ax.plot(
            shares, segment.values[shown, signal], color="black", linewidth=0.9, label="measured"
        )
        ax.plot(
            shares, expected[shown, signal], "--", color=COLOURS[0], linewidth=1.2, label="expected"
        )
        ax.set_ylabel(short_name(alarms.intake.signals[signal]), **TEXT)
    marks = ticks(part)
    axes[-1].set_xticks([x for x, _ in marks], [text for _, text in marks])
    axes[-1].set_xlim(0, 1)
    axes[0].legend(loc="upper left", bbox_to_anchor=(1, 1))


def _shares(recording: Recording, times: np.ndarray) -> np.ndarray:
    return (times - recording.times[0]) / recording.duration


def _extremes(values: np.ndarray) -> np.ndarray:
    """Few enough frames to draw, among them each stretch's highest and lowest."""
    size = -(-2 * len(values) // MOST_POINTS)
    rows = np.nan_to_num(np.pad(values, (0, -len(values) % size), "edge")).reshape(-1, size)
    frames = np.array([rows.argmin(axis=1), rows.argmax(axis=1)]) + size * np.arange(len(rows))
    return np.unique(frames.clip(max=len(values) - 1))
