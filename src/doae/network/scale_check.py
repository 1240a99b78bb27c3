"""Noticing that recordings are in other units than those of training."""

import logging
from collections.abc import Sequence

import numpy as np

from doae.network.model import Model
from doae.network.stages import Scale
from doae.recordings.recording import Recording

FRAMES = 4096
# Below the 9.8 between g and m/s², and above what more or less vigour usually brings.
FAR = 6.0
FAR_DEVIATIONS = 10.0

log = logging.getLogger("doae")


def check_scale(model: Model, recordings: Sequence[Recording]) -> Sequence[Recording]:
    """Warn of channels that are far from training in size or level; give the recordings back.

    One recording is enough to be too large. Any may be at rest, so too small takes all of them.
    """
    scale, intake = model.encoder[0], model.intake
    assert isinstance(scale, Scale)
    plain = set(intake.channels) - set(intake.angle_centres)
    kept = [at for at, name in enumerate(intake.signals) if name in plain and scale.gain[at]]
    if not kept:
        return recordings
    names, mean, gain = np.array(intake.signals)[kept], scale.mean[kept], scale.gain[kept]
    columns = [intake.channels.index(name) for name in names]
    ratios, shifts = np.zeros((2, len(recordings), len(kept)))
    for at, recording in enumerate(recordings):
        values = intake.values(recording)[:: 1 + len(recording) // FRAMES, columns]
        sample = np.ma.masked_invalid(values.astype(np.float64))
        ratios[at] = (np.ma.mean(sample**2, axis=0) ** 0.5 / np.hypot(mean, 1 / gain)).filled(
            np.nan
        )
        shifts[at] = (abs(sample.mean(axis=0) - mean) * gain).filled(0)
    largest = np.fmax.reduce(ratios)
    odd = np.where((ratios > FAR) | (largest < 1 / FAR), 1, shifts > FAR_DEVIATIONS).astype(bool)
    odd &= ~np.isnan(ratios)
    if odd.any():
        at, channel = np.argwhere(odd)[0]
        more = odd.any(axis=0).sum() - 1
        log.warning(
            '%s: the scale of "%s"%s is far from training: %.3g times its size there%s. '
            "If the units differ, convert them; the results are not to be trusted until then.",
            recordings[at].name or "Recording",
            names[channel],
            f" and {more} more channels" if more else "",
            ratios[at, channel],
            f", and {shifts[at, channel]:.0f} deviations off" * bool(shifts[at, channel] > FAR),
        )
    return recordings
