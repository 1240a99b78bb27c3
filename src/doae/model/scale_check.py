"""Noticing that recordings are in other units or states than those of training."""

import logging
from collections.abc import Sequence

import numpy as np

from doae.model.model import Model
from doae.recordings.channels import name_columns
from doae.recordings.names import channel_key
from doae.recordings.recording import Recording

# A channel's size is far from training if it is this many times larger or smaller. That is below
# the 9.8 between g and m/s², and above what more or less vigour usually brings.
FAR_RATIO = 6.0
# Its mean is far from training if it is this many of training's deviations off.
FAR_DEVIATIONS = 10.0
# Channels that typically move by less than this share of training's deviation are at rest.
REST_DEVIATION = 0.3
# Among many channels one is always quiet. Small ones count from this many, or from a quarter.
SEVERAL_CHANNELS = 3
# A channel whose mean is this many deviations from zero stays large even at rest, as gravity does.
STEADY_DEVIATIONS = 3

log = logging.getLogger("doae")


def check_scale(model: Model, recordings: Sequence[Recording]) -> Sequence[Recording]:
    """Warn of channels that are far from training in size or level; give the recordings back.

    Size is the root mean square. One recording is enough to be too large. Too small takes all of
    them, and is passed over if the other channels hardly move either, as at rest.
    """
    check_states(model, recordings)
    signals = _signals_with_units(model)
    if not signals:
        return recordings
    names = [model.intake.signals[at] for at in signals]
    mean = model.scale.mean[signals]
    gain = model.scale.gain[signals]
    # These are all (recordings, channels), and NaN for a channel with no value.
    counts, sums, squares = np.stack([_totals(r, names) for r in recordings], axis=1)
    counts = np.where(counts > 0, counts, np.nan)
    levels = sums / counts
    powers = squares / counts
    ratios = np.sqrt(powers) / np.hypot(mean, 1 / gain)
    shifts = np.nan_to_num(abs(levels - mean) * gain)
    deviations = np.nan_to_num(np.sqrt(np.maximum(powers - levels**2, 0)) * gain)
    is_small = _is_too_small(ratios, deviations, is_steady=abs(mean) * gain > STEADY_DEVIATIONS)
    is_far = ((ratios > FAR_RATIO) | is_small | (shifts > FAR_DEVIATIONS)) & ~np.isnan(ratios)
    if is_far.any():
        at, channel = np.argwhere(is_far)[0]
        more = is_far.any(axis=0).sum() - 1
        shift = shifts[at, channel]
        log.warning(
            '%s: the scale of "%s"%s is far from training: %.3g times its size there%s. '
            "If the units differ, convert them; until then, the results are not to be trusted.",
            recordings[at].name or "Recording",
            names[channel],
            f" and {more} more channels" if more else "",
            ratios[at, channel],
            f", and {shift:.0f} deviations off" if shift > FAR_RATIO else "",
        )
    return recordings


def check_states(model: Model, recordings: Sequence[Recording]) -> None:
    """Warn of each new value in a column of text states that the model knows."""
    intake = model.intake
    known = {channel_key(name) for name in intake.channels}
    columns = {channel_key(intake.column_of(name)) for name in intake.channels}
    for recording in recordings:
        for name, state in recording.states.items():
            is_new = channel_key(name) not in known and channel_key(state.column) in columns
            if is_new and (when := _first_time_in(recording, name)):
                log.warning(
                    '%s: the state "%s", first at %s, was not seen in training.',
                    recording.name or "Recording",
                    name,
                    when,
                )


def _signals_with_units(model: Model) -> list[int]:
    """Positions of the signals that are channels as read, and that varied in training."""
    intake = model.intake
    plain = set(intake.channels) - set(intake.states) - set(intake.angle_centres)
    return [at for at, name in enumerate(intake.signals) if name in plain and model.scale.gain[at]]


def _is_too_small(ratios: np.ndarray, deviations: np.ndarray, is_steady: np.ndarray) -> np.ndarray:
    """For each channel, whether it is small in all recordings, and not merely at rest."""
    is_small = np.fmax.reduce(ratios) < 1 / FAR_RATIO
    of_others = deviations.max(axis=0)[~is_small]
    is_at_rest = len(of_others) > 0 and np.median(of_others) < REST_DEVIATION
    if is_at_rest or is_small.sum() < min(SEVERAL_CHANNELS, len(is_small) / 4):
        return is_small & is_steady
    return is_small


def _totals(recording: Recording, names: list[str]) -> np.ndarray:
    """The count, sum and sum of squares of the named channels. Silent ones are all zeros."""
    silent = np.outer([len(recording), 0, 0], np.ones(len(recording.silent)))
    columns = name_columns(recording.name, recording.channels + recording.silent, names)
    return np.hstack([recording.totals(), silent])[:, columns]


def _first_time_in(recording: Recording, state: str) -> str | None:
    column = recording.channels.index(state)
    for _, part in recording.in_parts():
        is_active = part.values[:, column] == 1
        if is_active.any():
            return str(part.stamps(part.times[is_active][:1])[0])
    return None
