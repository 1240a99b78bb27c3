"""Noticing that recordings are in other units or states than those of training."""

import logging
from collections.abc import Sequence

import numpy as np

from doae.model.model import Model
from doae.recordings.intake import STATE, channel_key, name_columns, state_of
from doae.recordings.recording import Recording

# Below the 9.8 between g and m/s², and above what more or less vigour usually brings.
FAR = 6.0
FAR_DEVIATIONS = 10.0
LIVELY = 0.3

log = logging.getLogger("doae")


def check_scale(model: Model, recordings: Sequence[Recording]) -> Sequence[Recording]:
    """Warn of channels that are far from training in size or level; give the recordings back.

    One recording is enough to be too large. Too small takes all of them, and is passed over
    if the other channels hardly move either, as at rest.
    """
    scale = model.scale
    intake = model.intake
    check_states(model, recordings)
    plain = {name for name in intake.channels if STATE not in name} - set(intake.angle_centres)
    kept = [at for at, name in enumerate(intake.signals) if name in plain and scale.gain[at]]
    if not kept:
        return recordings
    names, mean, gain = np.array(intake.signals)[kept], scale.mean[kept], scale.gain[kept]
    counts, sums, squares = np.stack([_totals(r, names.tolist()) for r in recordings], axis=1)
    levels, powers = (x / np.where(counts > 0, counts, np.nan) for x in (sums, squares))
    ratios = powers**0.5 / np.hypot(mean, 1 / gain)
    shifts = np.nan_to_num(abs(levels - mean) * gain)
    spreads = np.nan_to_num(np.maximum(powers - levels**2, 0) ** 0.5 * gain)
    small = np.fmax.reduce(ratios) < 1 / FAR
    at_rest = not small.all() and np.median(spreads.max(axis=0)[~small]) < LIVELY
    # Among many channels one is always quiet, unless it is mostly a steady level.
    telling = (not at_rest and small.sum() >= min(3, len(small) / 4)) | (abs(mean) * gain > 3)
    odd = (ratios > FAR) | (small & telling) | (shifts > FAR_DEVIATIONS)
    odd &= ~np.isnan(ratios)
    if odd.any():
        at, channel = np.argwhere(odd)[0]
        more = odd.any(axis=0).sum() - 1
        log.warning(
            '%s: the scale of "%s"%s is far from training: %.3g times its size there%s. '
            "If the units differ, convert them; until then, the results are not to be trusted.",
            recordings[at].name or "Recording",
            names[channel],
            f" and {more} more channels" if more else "",
            ratios[at, channel],
            f", and {shifts[at, channel]:.0f} deviations off" * bool(shifts[at, channel] > FAR),
        )
    return recordings


def check_states(model: Model, recordings: Sequence[Recording]) -> None:
    known = {channel_key(x) for name in model.intake.channels for x in (name, state_of(name))}
    for recording in recordings:
        for at, name in enumerate(recording.channels):
            new = STATE in name and channel_key(name) not in known
            if new and channel_key(state_of(name)) in known and (when := _first(recording, at)):
                log.warning(
                    '%s: the state "%s", first at %s, was not seen in training.',
                    recording.name or "Recording",
                    name,
                    when,
                )


def _totals(recording: Recording, names: list[str]) -> np.ndarray:
    """Those of the named channels, some of which may be silent."""
    silent = np.outer([len(recording), 0, 0], np.ones(len(recording.silent)))
    columns = name_columns(recording.name, recording.channels + recording.silent, names)
    return np.hstack([recording.totals(), silent])[:, columns]


def _first(recording: Recording, state: int) -> str | None:
    for _, part in recording.in_parts():
        if (active := part.values[:, state] == 1).any():
            return str(part.stamps(part.times[active][:1])[0])
    return None
