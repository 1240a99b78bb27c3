"""Noticing what a body's own frame cannot make up for: another vertical, or another camera."""

from collections.abc import Sequence

import numpy as np

from doae.model.model import Model
from doae.recordings.odd_files import Oddity, Sizes
from doae.recordings.points import Point, sampled_positions
from doae.recordings.recording import Recording
from doae.recordings.scene import spread_over
from doae.stages.layers import unnested
from doae.stages.posture import Posture

# The key of the bodies among a model's facts. Part of the file format.
POSES = "poses"
# The points' mean coordinates along an axis follow their heights in training if they correlate
# by more than the first of these, and do not if by less than the second.
LIKE_HEIGHTS = 0.9
UNLIKE_HEIGHTS = 0.3
# Fewer points than this correlate by chance.
ENOUGH_POINTS = 6
# Animals of one study differ in size by less than this ratio, and cameras often by more.
OTHER_SIZE = 1.4
# A body keeps its size, so a few frames of a recording tell it.
SAMPLED_FRAMES = 64


def postures(model: Model) -> list[Posture]:
    """The stage of each of the model's bodies."""
    return [stage for stage in unnested(model.scaling) if isinstance(stage, Posture)]


def check_poses(model: Model, recordings: Sequence[Recording]) -> list[Oddity]:
    facts = model.prepared.facts.get(POSES)
    if facts is None:
        return []
    stage = postures(model)[0]
    channels = np.array(model.intake.signals)[stage.columns[:, : len(stage.weights)]]
    oddities = []
    if len(channels) == 3:
        oddities += _other_vertical(stage, channels, facts["up"], recordings)
    if facts["keep_place"]:
        oddities += _other_size(stage, channels, facts["size"], recordings)
    return oddities


def _other_vertical(
    stage: Posture, channels: np.ndarray, up: str, recordings: Sequence[Recording]
) -> list[Oddity]:
    """However a body turns and travels, its points' mean heights keep their order."""
    means = Sizes.of(recordings, channels.ravel().tolist()).levels.reshape(-1, *channels.shape)
    numbers = []
    for number, own in enumerate(means):
        is_seen = ~np.isnan(own).any(axis=0)
        if is_seen.sum() < ENOUGH_POINTS:
            continue
        with np.errstate(invalid="ignore", divide="ignore"):  # A flat body has no heights.
            likeness = np.corrcoef(stage.template[2, is_seen], own[:, is_seen])[0, 1:]
        if likeness[2] < UNLIKE_HEIGHTS and np.any(abs(likeness) > LIKE_HEIGHTS):
            numbers.append(number)
    problem = (
        f"in training {up} was up, and here the body does not stand that way. If the axes differ, "
        "match them with --rename; until then, the results are not to be trusted."
    )
    return [Oddity(numbers, problem)] if numbers else []


def _other_size(
    stage: Posture, channels: np.ndarray, size: float, recordings: Sequence[Recording]
) -> list[Oddity]:
    points = [Point("", tuple(own)) for own in channels.T.tolist()]
    # Frames that are left in their files would all have to be read once more.
    some = spread_over(recordings)
    ratios = {}
    for number, recording in enumerate(recordings):
        if recording.in_memory or recording in some:
            ratio = stage.usual_size(sampled_positions(recording, points, SAMPLED_FRAMES).T) / size
            if ratio > OTHER_SIZE or ratio < 1 / OTHER_SIZE:
                ratios[number] = ratio
    if not ratios:
        return []
    problem = (
        f"the body is {next(iter(ratios.values())):.2g} times its size in training. The model "
        "keeps place, so it needs the camera and units of training; or fit it without --keep-place."
    )
    return [Oddity(list(ratios), problem)]
