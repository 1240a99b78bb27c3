"""The page that `score` writes: each episode, with the signal beside what was expected."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from doae.errors import DoaeError
from doae.faults.alarms import Alarms
from doae.faults.episodes import EPISODE_GAP_FRAMES, Episode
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
from doae.report.record import record_section
from doae.report.ticks import ticks
from doae.report.timelines import Strip, score_strip, span_band, title_of
from doae.stages.stage import ceil_div
from doae.workflows.alarm_check import AlarmCheck, Spans
from doae.workflows.episodes import Faults

# These keep the page within a few megabytes.
MAX_LISTED = 200  # Episodes in the table.
MAX_DRAWN = 12  # Episodes with a picture.
MAX_SIGNALS = 3  # Signals in each picture.
MAX_POINTS = 600  # Frames on each curve.
MAX_STRIPS = 100  # Recordings whose scores are drawn.
# An episode is shown with at least this many of the model's frames on each side.
CONTEXT_FRAMES = 120
# Of a longer episode only the start is drawn, which bounds memory.
MAX_DRAWN_FRAMES = 2**18


@page_style()
def write_alarm_report(faults: Faults, path: str | PathLike[str]) -> None:
    """Write the page of `doae score` to `path`, for the `faults` that `doae.find_faults` gave."""
    if not isinstance(faults, Faults):
        raise DoaeError(f"Give the result of doae.find_faults, not a {type(faults).__name__}.")
    sections = [Section("", _overview(faults))]
    if faults.check:
        sections.append(Section("Were the known faults found?", _known_faults(faults.check)))
    sections.append(Section("When?", _strips(faults)))
    rows = faults.episodes.head(MAX_DRAWN).to_dict("records")
    pictures = []
    for rank, (row, (number, episode)) in enumerate(zip(rows, faults.ranked, strict=False), 1):
        caption = f"{rank}. {row['file']}, {row['start']} to {row['end']}: {episode.blame}"
        if faults.check and faults.check.is_false[rank - 1]:
            caption += " (false)"
        pictures.append(_picture(faults.alarms[number], episode, caption))
    if pictures:
        sections.append(Section("The worst episodes", pictures))
    recordings = [alarms.recording for alarms in faults.alarms]
    sections.append(record_section(faults.model, recordings, _methods(faults)))
    write_page(Path(path), f"doae score: {Path(path).stem}", sections)


def _overview(faults: Faults) -> list[Block]:
    blocks: list[Block] = [
        Lead(faults.headline()),
        *faults.chronic_remarks(),
        f"The threshold is {faults.alarms[0].threshold:.1f}, set so that "
        f"{100 * faults.false_alarms:g}% of the held-out training frames would raise an alarm. "
        "Severity is the excess over it, times seconds.",
    ]
    if faults.ranked:
        table = faults.episodes.head(MAX_LISTED).rename_axis("rank")
        if faults.check:
            is_false = faults.check.is_false[:MAX_LISTED]
            table = table.assign(verdict=np.where(is_false, "false", "finds a fault"))
        blocks.append(Table("The worst first.", table.set_axis(table.index + 1)))
    return blocks


def _known_faults(check: AlarmCheck) -> list[Block]:
    blocks: list[Block] = [Lead(check.headline()), *check.remarks()]
    if len(check.faults):
        table = check.shown_faults().head(MAX_LISTED).rename_axis("fault")
        caption = f"The missed ones first. The delay is in {check.delay_unit}."
        blocks.append(Table(caption, table.set_axis(table.index + 1)))
    return blocks


def _methods(faults: Faults) -> str:
    text = (
        "Each channel's value, local mean and local activity were compared with their conditional "
        "mean given the other channels, under a Gaussian model of the training data. A frame "
        "raised an alarm if any channel's Mahalanobis distance passed a threshold that "
        f"{100 * faults.false_alarms:g}% of held-out training frames passed. Alarms up to "
        f"{EPISODE_GAP_FRAMES} frames apart formed an episode."
    )
    if faults.check:
        text += (
            " A known fault counted as found if an alarm fell within it, and an episode as false "
            "if it found none. A channel that deviated nearly all the time found only faults at "
            "least half as long as its episode."
        )
    return text


def _strips(faults: Faults) -> list[Block]:
    """Each recording's scores, those with the worst episodes first."""
    blocks: list[Block] = ["The score, on a logarithmic scale. Above the line, it is an alarm."]
    worst = [entry.number for entry in faults.ranked]
    order = list(dict.fromkeys([*worst, *range(len(faults.alarms))]))
    for at in order[:MAX_STRIPS]:
        alarms = faults.alarms[at]
        title = title_of(alarms.recording, at)
        strip = score_strip(alarms.recording, alarms.score / alarms.threshold, title)
        if faults.check:
            strip = _with_verdicts(strip, alarms.recording, faults.check.spans[at])
        blocks.append(strip)
    return blocks


def _with_verdicts(strip: Strip, recording: Recording, spans: Spans) -> Strip:
    """Under the scores, a band for each kind of known fault and false episode that is there."""
    kinds = [
        ("fault, found", spans.found, BLUE),
        ("fault, missed", spans.missed, "black"),
        ("false episode", spans.false, ORANGE),
        ("false, chronic", spans.false_chronic, ORANGE),
    ]
    rows = [(name, span_band(recording, own, colour)) for name, own, colour in kinds if len(own)]
    return strip._replace(rows=[*strip.rows, *rows])


def _picture(alarms: Alarms, episode: Episode, caption: str) -> Picture:
    signals = episode.signals[:MAX_SIGNALS]
    figure = new_figure(0.4 + 1.5 * len(signals))  # Inches: the times, then each signal.
    axes = list(figure.subplots(len(signals), sharex=True, squeeze=False)[:, 0])
    if episode.set_aside:
        fault_model = alarms.fault_model.without(np.isin(alarms.names, episode.set_aside))
        alarms = alarms._replace(fault_model=fault_model)
    stop = min(episode.stop, episode.first + MAX_DRAWN_FRAMES)
    _draw_episode(alarms, episode.first, stop, signals, axes)
    return Picture(caption, figure)


def _draw_episode(
    alarms: Alarms, first: int, stop: int, signals: Sequence[int], axes: Sequence[Axes]
) -> None:
    recording = alarms.recording
    span = recording.segments[np.searchsorted(recording.boundaries, first, "right")]
    stop = min(stop, span.stop)  # A chronic channel's episode goes on across gaps.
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
