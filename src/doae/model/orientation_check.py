"""Noticing that a worn device sits at an angle, or reads in a unit, that training never saw."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from doae.model.model import Model
from doae.recordings.gravity import Gravity, sample_windows, stretches
from doae.recordings.inertial import Device
from doae.recordings.odd_files import Oddity, Sizes, quoted
from doae.recordings.recording import Recording

# The key of the devices among a model's facts. Part of the file format.
INERTIAL = "inertial"
# A recording is judged by this many windows.
N_WINDOWS = 48
# One in this many frames of a window is enough to tell a unit by.
UNIT_STEP = 4
# A direction is new this far from all of training's. Nearer, it is a tilt that a model withstands.
NEW_DEGREES = 30
# At rest it must be further, since people lay their limbs in all sorts of ways.
NEW_DEGREES_AT_REST = 45
# A recording is named if this share of it is new. Less may be one odd posture.
NEW_SHARE = 0.2
# These two are shares of gravity. In a window that turns by more, gravity is only passing through
# its direction; and one that moves by more is no posture held at rest.
MAX_TURN = 0.25
MOVING = 0.15
# Training's directions are kept to about 7°.
GRID_STEPS = 8
# A direction is kept if it had this share of training's time near it. For those while moving the
# share is higher, or sitting up and fumbling with the device would vouch for nearly all.
LEAST_SHARE = 0.002
LEAST_MOVING_SHARE = 0.02
NEAR_DEGREES = 15


class Scales(NamedTuple):
    """Some quantities' sizes in new recordings, beside their scale in training."""

    names: Sequence[str]
    sizes: Sizes
    mean: np.ndarray
    gain: np.ndarray


class WornDevice(NamedTuple):
    """What a model remembers of a device. The order of the fields is part of the file format."""

    triads: tuple[tuple[int, ...], ...]
    """For each sensor, the positions of its x, y and z among the intake's signals."""
    directions: np.ndarray
    """Unit vectors along which gravity lay. None are kept if it is not felt, or is no matter."""
    moving_directions: np.ndarray
    """Those while moving. A device on its side reads like lying down, until its wearer walks."""
    sizes: np.ndarray
    """(2, triads): the mean and the deviation of each triad's length."""

    @classmethod
    def of(cls, device: Device, windows: np.ndarray, any_orientation: bool) -> "WornDevice":
        """`windows` are a sample of training, (windows, frames, signals)."""
        means, powers = _moments(windows, np.array(device.triads))
        sizes = np.array([means, np.sqrt(np.maximum(powers - means**2, 0))])
        if any_orientation or not device.feels_gravity:
            return cls(device.triads, np.empty((0, 3)), np.empty((0, 3)), sizes)
        directions, is_moving = _held_directions(windows[..., device.triads[0]])
        moving = _usual(directions[is_moving], LEAST_MOVING_SHARE)
        return cls(device.triads, _usual(directions, LEAST_SHARE), moving, sizes)

    def new_angle(self, windows: np.ndarray) -> float | None:
        """If gravity often points somewhere new, the usual degrees from there to training."""
        directions, is_moving = _held_directions(windows[..., self.triads[0]])
        cosines = (directions @ self.directions.T).max(axis=1)
        if len(self.moving_directions):
            cosines[is_moving] = (directions[is_moving] @ self.moving_directions.T).max(axis=1)
        angles = np.degrees(np.arccos(cosines.clip(-1, 1)))
        is_new = angles > np.where(is_moving, NEW_DEGREES, NEW_DEGREES_AT_REST)
        if is_new.sum() <= NEW_SHARE * len(windows):
            return None
        return float(np.median(angles[is_new]))


def worn_devices(facts: dict[str, Any]) -> list[WornDevice]:
    """A model file gives them back as plain tuples."""
    return [WornDevice(*device) for device in facts.get(INERTIAL, ())]


def new_gravity(model: Model, recordings: Sequence[Recording]) -> list[Oddity]:
    devices = [x for x in worn_devices(model.prepared.facts) if len(x.directions)]
    if not devices:
        return []
    turned = defaultdict(dict)
    for number, recording in enumerate(recordings):
        windows = _windows(model, recording)
        for device in devices:
            if angle := device.new_angle(windows):
                turned[device.triads[0]][number] = angle
    oddities = []
    for triad, angles in turned.items():
        problem = (
            f"gravity in {quoted([model.intake.signals[at] for at in triad])} points somewhere "
            f"new, up to {max(angles.values()):.0f}° from training. If the sensor is worn at "
            "another angle, the results are not to be trusted. Wear it as in training, or fit with "
            "--any-orientation, which cannot tell apart postures at rest, like lying and sitting."
        )
        oddities.append(Oddity(list(angles), problem))
    return oddities


def triad_lengths(model: Model, recordings: Sequence[Recording]) -> Scales | None:
    """For a model of any orientation, the triads' lengths, whose units can still be checked."""
    devices = worn_devices(model.prepared.facts)
    if not devices or devices[0].triads[0][0] in model.prepared.kept:
        return None
    means, deviations = np.hstack([device.sizes for device in devices])
    varies = deviations > 0
    triads = np.array([triad for device in devices for triad in device.triads])[varies]
    names = ["/".join(model.intake.signals[at] for at in triad) for triad in triads]
    moments = [_moments(_windows(model, recording), triads) for recording in recordings]
    return Scales(names, Sizes(*np.stack(moments, axis=1)), means[varies], 1 / deviations[varies])


def _windows(model: Model, recording: Recording) -> np.ndarray:
    """(windows, frames, the intake's signals). Nothing is resampled, so that this stays quick."""
    intake = model.intake
    segments = [intake.with_speed(intake.values(part)) for part in stretches(recording)]
    return sample_windows(segments, recording.rate or intake.rate, N_WINDOWS)


def _moments(windows: np.ndarray, triads: np.ndarray) -> np.ndarray:
    """(2, triads): the mean length of each, and the mean square. NaN if it gave no reading."""
    vectors = windows[:, ::UNIT_STEP].reshape(-1, windows.shape[-1])[:, triads]
    squares = np.vecdot(vectors, vectors)
    counts = np.sum(~np.isnan(squares), axis=0)
    return np.nansum([np.sqrt(squares), squares], axis=1) / np.where(counts, counts, np.nan)


def _held_directions(readings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gravity's direction in each window in which it stays put, and whether the wearer moves."""
    gravity = Gravity.of(readings)
    is_held = gravity.turn < MAX_TURN
    return gravity.directions[is_held], gravity.movement[is_held] > MOVING


def _usual(directions: np.ndarray, least_share: float) -> np.ndarray:
    """A few that stand for all those that have this share of the directions near them."""
    cells, counts = np.unique(np.round(GRID_STEPS * directions), axis=0, return_counts=True)
    cells /= np.linalg.norm(cells, axis=1, keepdims=True)
    are_near = cells @ cells.T > np.cos(np.radians(NEAR_DEGREES))
    return cells[are_near @ counts >= least_share * len(directions)]
