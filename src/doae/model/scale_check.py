"""Noticing that recordings are in other units or at other rates than those of training."""

import logging
from collections.abc import Callable, Sequence

import numpy as np

from doae.model.channel_check import check_states
from doae.model.model import Model
from doae.model.orientation_check import Scales, new_gravity, triad_lengths
from doae.model.pose_check import check_poses
from doae.recordings.channels import name_columns
from doae.recordings.odd_files import Oddity, Sizes, by_files, quoted, sensors, size_groups
from doae.recordings.recording import Recording

# A channel's size is far from training if it is this many times larger or smaller. That is below
# the 9.8 between g and m/s², and above what more or less vigour usually brings.
FAR_RATIO = 6.0
# Its mean is far from training if it is this many of training's deviations off.
FAR_DEVIATIONS = 10.0
# A warning also gives the shift if it is this many, since an offset is then part of the cause.
MENTIONED_DEVIATIONS = 6.0
# To a search for faults, a shift is drift unless the size changes this many times too. That is
# just below the 1.8 between °C and °F.
DRIFT_RATIO = 1.75
# Channels that typically move by less than this share of training's deviation are at rest.
REST_DEVIATION = 0.3
# Among many channels one is always quiet. Small ones count from this many, or from a quarter.
SEVERAL_CHANNELS = 3
# A channel whose mean is this many deviations from zero stays large even at rest, as gravity does.
STEADY_DEVIATIONS = 3
# At a rate this many times lower, most of the frequencies that training had are gone.
SLOW_RATIO = 2.5

# The checks of derived signals. Each reads its own of `model.prepared.facts`, if they are there,
# and is given recordings in the units of training.
BODY_CHECKS: tuple[Callable[[Model, Sequence[Recording]], list[Oddity]], ...] = (
    check_poses,
    new_gravity,
)

log = logging.getLogger("doae")


def check_scale(
    model: Model, recordings: Sequence[Recording], allow_drift: bool = False
) -> Sequence[Recording]:
    """Warn of all recordings that are unlike those of training; give the recordings back.

    `allow_drift` is for finding faults, where a level that has moved is a result and no mistake.
    """
    check_states(model, recordings)
    signals = _signals_with_units(model)
    names = [model.prepared.signals[at] for at in signals]
    needed = names + _replaced_channels(model)
    in_units = [model.intake.converted(recording) for recording in recordings]
    for recording in in_units:  # A channel that is absent is an error, and not an empty one.
        name_columns(recording.name, recording.channels + recording.silent, needed)
    sizes = Sizes.of(in_units, needed)
    empty = "there is no value of {}, so the results are less sure."
    oddities = by_files(np.isnan(sizes.levels), needed, empty)
    oddities += _too_slow(model, recordings)
    if signals:
        own = Sizes(*(table[:, : len(names)] for table in sizes))
        channels = Scales(names, own, model.scale.mean[signals], model.scale.gain[signals])
        oddities += _far_in_scale(channels, allow_drift)
    if lengths := triad_lengths(model, in_units):
        oddities += _far_in_scale(lengths, allow_drift)
    for check in BODY_CHECKS:
        oddities += check(model, in_units)
    for oddity in oddities:
        log.warning("%s", oddity.remark(recordings))
    return recordings


def _far_in_scale(scales: Scales, allow_drift: bool) -> list[Oddity]:
    """Size is the root mean square. One that is small may be merely at rest."""
    names, sizes, mean, gain = scales
    # These are all (recordings, channels).
    levels, powers = sizes
    ratios = np.sqrt(powers) / np.hypot(mean, 1 / gain)
    shifts = np.nan_to_num(abs(levels - mean) * gain)
    deviations = np.nan_to_num(np.sqrt(np.maximum(powers - levels**2, 0)) * gain)
    is_small = _is_too_small(ratios, deviations, is_steady=abs(mean) * gain > STEADY_DEVIATIONS)
    is_shifted = shifts > FAR_DEVIATIONS
    if allow_drift:
        is_shifted &= (ratios > DRIFT_RATIO) | (ratios < 1 / DRIFT_RATIO)
    is_far = (ratios > FAR_RATIO) | is_small | is_shifted
    is_far |= _is_apart(names, sizes, mean**2 + gain**-2) & ~is_far.any(axis=1, keepdims=True)
    is_far &= ~np.isnan(ratios)
    if not is_far.any():
        return []
    number, channel = np.argwhere(is_far)[0]
    shift = shifts[number, channel]
    far_names = [names[at] for at in np.flatnonzero(is_far.any(axis=0)).tolist()]
    problem = (
        f"the scale of {quoted(far_names)} is far from training, "
        f"starting with {ratios[number, channel]:.3g} times its size there"
    )
    if shift > MENTIONED_DEVIATIONS:
        problem += f" and {shift:.0f} deviations off"
    problem += ". If the units differ, convert them; until then, the results are not to be trusted."
    return [Oddity(np.flatnonzero(is_far.any(axis=1)).tolist(), problem)]


def _is_apart(names: Sequence[str], sizes: Sizes, usual_powers: np.ndarray) -> np.ndarray:
    """Where a sensor that is mostly a level, such as gravity's, is not of the size of training.

    Other recordings must be, since a gyroscope at rest is mostly a level too.
    """
    is_apart = np.zeros(sizes.powers.shape, dtype=bool)
    for axes in sensors(names):
        if len(axes) > 1 and sizes.is_steady(axes):
            # Training goes last, as one more recording. Those in its group are of its size.
            size = np.append(sizes.joint(axes), np.sqrt(usual_powers[axes].sum()))
            usual = next(group for group in size_groups(size) if len(size) - 1 in group)[:-1]
            if len(usual):
                others = np.setdiff1d(np.flatnonzero(size[:-1] > 0), usual)
                is_apart[others[:, None], axes] = True
    return is_apart


def _too_slow(model: Model, recordings: Sequence[Recording]) -> list[Oddity]:
    rate = model.intake.rate or 0
    slow = {at: r.rate for at, r in enumerate(recordings) if r.rate and SLOW_RATIO * r.rate < rate}
    if not slow:
        return []
    for at, own in slow.items():
        model.intake.check_rate(recordings[at].name, own)
    problem = (
        f"the rate is as low as {min(slow.values()):.4g} Hz, and the model's is {rate:.4g} Hz. "
        "It may have learned from what is too quick to show here; fit one at this rate."
    )
    return [Oddity(list(slow), problem)]


def _signals_with_units(model: Model) -> list[int]:
    """Positions of the prepared signals that are channels as read, and that varied in training."""
    intake = model.intake
    plain = set(intake.channels) - set(intake.states) - set(intake.angle_centres)
    kept = [intake.signals[at] for at in model.prepared.kept]
    return [at for at, name in enumerate(kept) if name in plain and model.scale.gain[at]]


def _replaced_channels(model: Model) -> list[str]:
    """Those that the method sees only through derived signals, so that their size is no matter."""
    kept = set(model.prepared.kept)
    return [name for at, name in enumerate(model.intake.signals) if at not in kept]


def _is_too_small(ratios: np.ndarray, deviations: np.ndarray, is_steady: np.ndarray) -> np.ndarray:
    """For each channel, whether it is small in all recordings, and not merely at rest."""
    is_small = np.fmax.reduce(ratios) < 1 / FAR_RATIO
    of_others = deviations.max(axis=0)[~is_small]
    is_at_rest = len(of_others) > 0 and np.median(of_others) < REST_DEVIATION
    if is_at_rest or is_small.sum() < min(SEVERAL_CHANNELS, len(is_small) / 4):
        return is_small & is_steady
    return is_small
