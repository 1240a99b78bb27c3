"""Stick figures of the pose in each class or state."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from doae.model.model import Model
from doae.model.pose_check import POSES, postures
from doae.recordings.excerpts import excerpts
from doae.recordings.labels import class_numbers
from doae.recordings.points import observed_quantiles
from doae.recordings.recording import Recording
from doae.report.page import WIDTH, Picture, Section, new_figure
from doae.report.palette import colour
from doae.stages.posture import Posture
from doae.stages.stage import ceil_div

# A class's usual pose is the median of this many frames, and this many of those are drawn faintly.
N_FRAMES = 240
N_FAINT = 12
PANELS_A_ROW = 5
MAX_BODIES = 4
# A panel reaches this many times as far as the body does: alone, and where others are to show.
MARGIN = 1.25
MARGIN_IN_COMPANY = 3.0
OTHERS_COLOUR = "0.6"


def pose_sections(model: Model, recordings: Sequence[Recording]) -> list[Section]:
    """One section, or none for a model with no body or no classes.

    A classifier's poses are those of the labelled frames, and a state's are as it predicts.
    """
    stages = postures(model)
    frames = _frames_by_class(model, recordings) if stages and model.class_labels else {}
    if not frames:
        return []
    facts = model.prepared.facts[POSES]
    pictures = []
    for name, stage in list(zip(facts["bodies"], stages, strict=True))[:MAX_BODIES]:
        others = [other for other in stages if other is not stage]
        figure = _figure(stage, others, frames, model.class_labels, facts["up"])
        pictures.append(Picture(_caption(name, stage, bool(others)), figure))
    kind = "state" if model.finds_states else "class"
    return [Section(f"What does each {kind} look like?", pictures)]


def _frames_by_class(model: Model, recordings: Sequence[Recording]) -> dict[int, np.ndarray]:
    """By the class's position: some of its frames, evenly spread, in the intake's signals."""
    recordings = list(excerpts(recordings, 0).values())
    if model.finds_states:
        numbers = model.likeliest(recordings)
    else:
        numbers = [class_numbers(recording, model.classes) for recording in recordings]
    rows = []
    labels = []
    for recording, own in zip(recordings, numbers, strict=True):
        for segment in model.intake.segments(recording):
            rows.append(segment.values)
            labels.append(own[segment.frames])
    all_rows, all_labels = np.concatenate(rows), np.concatenate(labels)
    frames = {}
    for number in np.unique(all_labels[all_labels >= 0]).tolist():
        own = np.flatnonzero(all_labels == number)
        frames[number] = all_rows[own[:: ceil_div(len(own), N_FRAMES)]]
    return frames


def _figure(
    stage: Posture,
    others: Sequence[Posture],
    frames: dict[int, np.ndarray],
    classes: Sequence[Any],
    up: str | None,
) -> Figure:
    reach = abs(stage.template).max() * (MARGIN_IN_COMPANY if others else MARGIN)
    n_rows = ceil_div(len(frames), PANELS_A_ROW)
    n_columns = min(len(frames), PANELS_A_ROW)
    side = WIDTH / max(n_columns, PANELS_A_ROW - 2)
    figure = new_figure(side * n_rows, side * n_columns)
    for place, (number, rows) in enumerate(frames.items(), start=1):
        ax = figure.add_subplot(n_rows, n_columns, place)
        with np.errstate(invalid="ignore", divide="ignore"):
            # The frames are far apart, and may be from other cameras, so each has its own size.
            placement = replace(stage, memory=1).placement(stage.own_points(rows))
            own, *around = (stage.in_body(x.own_points(rows), placement) for x in (stage, *others))
        faint = slice(None, None, ceil_div(len(rows), N_FAINT))
        usual = observed_quantiles(own.T, [0.5]).T
        for view in _views(stage, up, reach):
            for other, points in zip(others, around, strict=True):
                _draw(ax, view, points[..., faint], other.links, OTHERS_COLOUR, alpha=0.5)
            _draw(ax, view, own[..., faint], stage.links, colour(number), alpha=0.15)
            _draw(ax, view, usual, stage.links, colour(number), linewidth=2)
            ax.plot(*_on_page(view, usual)[0].T, "o", color=colour(number), markersize=3)
        ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect=1, title=str(classes[number]))
        ax.set_axis_off()
    return figure


def _views(stage: Posture, up: str | None, reach: float) -> list[np.ndarray]:
    """Matrices from the body's axes, and then a 1, to the page's right and up."""
    if up is None:
        return [np.array([[0, 1, 0], [1, 0, 0]])]
    sign = -1 if up.startswith("-") else 1
    if len(stage.template) == 2:
        return [np.array([[1, 0, 0], [0, sign, 0]])]
    from_side = np.array([[1, 0, 0, -reach / 2], [0, 0, sign, 0]])
    from_front = np.array([[0, 1, 0, reach / 2], [0, 0, sign, 0]])
    return [from_side, from_front]


def _draw(
    ax: Axes, view: np.ndarray, points: np.ndarray, links: np.ndarray, hue: str, **style: Any
) -> None:
    """A stick figure for each frame of `points`, which are (axes, points, frames)."""
    lines = _on_page(view, points)[:, links.T].reshape(-1, 2, 2)
    ax.add_collection(LineCollection(list(lines), color=hue, capstyle="round", **style))


def _on_page(view: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(frames, points, 2)."""
    return points.T @ view[:, :-1].T + view[:, -1]


def _caption(name: str, stage: Posture, has_company: bool) -> str:
    if len(stage.template) == 3:
        view = "from the side and from the front"
    elif stage.turns:
        view = "turned so that it travels up the page"
    else:
        view = "as the camera sees it"
    caption = f"The median pose of {name}, {view}, over a few single frames."
    if has_company:
        caption += " The other animals are grey."
    return caption
