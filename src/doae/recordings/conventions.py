"""Bringing recordings to the same units, and their joints to the same order of rotations."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from doae.recordings.names import channel_key
from doae.recordings.recording import Recording
from doae.recordings.units import conversion, split_unit

Rotation = tuple[str, ...]
# How the name of an angle in a rotation says its axis.
ROTATION = re.compile(r"[XYZ](?=rotation$)", re.IGNORECASE)


class Conventions(NamedTuple):
    units: Mapping[str, str]
    """By channel, for those whose unit is stated."""
    rotations: tuple[Rotation, ...]
    """As in `Motion`."""

    @classmethod
    def of(cls, recordings: Sequence[Recording]) -> "Conventions":
        """What most of the recordings have, or else the first."""
        units = defaultdict(Counter)
        orders = defaultdict(Counter)
        for recording in recordings:
            for quantity, stated in _by_quantity(stated_units(recording)).items():
                units[quantity][stated] += 1
            for rotation in recording.motion.rotations:
                orders[frozenset(rotation)][rotation] += 1
        return cls(dict(_commonest(units.values())), tuple(_commonest(orders.values())))


class UnitChange(NamedTuple):
    channel: str
    unit: str
    new_channel: str
    """Another name only where the name holds the unit."""
    new_unit: str
    conversion: tuple[float, float] | None
    """The gain and offset; None if the units measure different things, or are unknown."""


def stated_units(recording: Recording) -> dict[str, str]:
    """By channel, whether the file gives the unit apart or at the end of the name."""
    units = {name: split_unit(name)[1] for name in recording.channels} | recording.units
    return {name: unit for name, unit in units.items() if unit}


def unit_changes(recording: Recording, conventions: Conventions) -> list[UnitChange]:
    if not conventions.units:
        return []
    wanted = _by_quantity(conventions.units)
    changes = []
    for quantity, (name, unit) in _by_quantity(stated_units(recording)).items():
        new_name, new_unit = wanted.get(quantity, (name, unit))
        if channel_key(new_name) == channel_key(name):
            new_name = name
        found = conversion(unit, new_unit)
        if found != (1, 0) or new_name != name:
            changes.append(UnitChange(name, unit, new_name, new_unit, found))
    return changes


def order_changes(recording: Recording, conventions: Conventions) -> dict[Rotation, Rotation]:
    """From each of the recording's rotations that is in another order, to the wanted one."""
    wanted = {frozenset(rotation): rotation for rotation in conventions.rotations}
    orders = {own: wanted.get(frozenset(own), own) for own in recording.motion.rotations}
    return {own: new for own, new in orders.items() if own != new}


def converted(recording: Recording, conventions: Conventions) -> Recording:
    """The recording in these conventions, as far as it states its own.

    >>> metres = Conventions({"x (m)": "m"}, ())
    >>> result = converted(Recording([1500], ["x (mm)"]), metres)
    >>> result.channels, result.values.tolist()
    (('x (m)',), [[1.5]])
    """
    changes = [change for change in unit_changes(recording, conventions) if change.conversion]
    orders = order_changes(recording, conventions)
    if not changes and not orders:
        return recording
    values = recording.values.copy()
    places = {name: at for at, name in enumerate(recording.channels)}
    channels = list(recording.channels)
    units = dict(recording.units)
    for change in changes:
        at = places[change.channel]
        gain, offset = change.conversion or (1, 0)
        values[:, at] = values[:, at] * gain + offset
        channels[at] = change.new_channel
        units[change.new_channel] = change.new_unit
    for old, new in orders.items():
        columns = [places[name] for name in old]
        values[:, columns] = _reordered(values[:, columns], _axes(old), _axes(new))
        for at, name in zip(columns, new, strict=True):
            channels[at] = name
    rotations = tuple(orders.get(own, own) for own in recording.motion.rotations)
    motion = recording.motion._replace(rotations=rotations)
    return recording.replace(values=values, channels=channels, units=units, motion=motion)


def _by_quantity(units: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """Each channel and its unit, under a key that is the same for "x (mm)" and "x (m)".

    Where a file has both, they are two channels.
    """
    keys = {name: channel_key(split_unit(name)[0]) for name in units}
    counts = Counter(keys.values())
    return {key if counts[key] == 1 else name: (name, units[name]) for name, key in keys.items()}


def _commonest(tallies: Iterable[Counter]) -> list:
    return [tally.most_common(1)[0][0] for tally in tallies]


def _axes(rotation: Rotation) -> str:
    """
    >>> _axes(("Left Leg Zrotation", "Left Leg Xrotation", "Left Leg Yrotation"))
    'ZXY'
    """
    return "".join(ROTATION.findall(name)[0].upper() for name in rotation)


def _reordered(angles: np.ndarray, old: Any, new: Any) -> np.ndarray:
    """The same orientations, as degrees about the joint's own axes in another order."""
    from scipy.spatial import transform  # It is slow to import, and seldom needed.

    result = np.full_like(angles, np.nan)
    known = ~np.isnan(angles).any(axis=1)
    orientations = transform.Rotation.from_euler(old, angles[known], degrees=True)
    # At gimbal lock, SciPy warns that it has chosen among angles that are all right.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        result[known] = orientations.as_euler(new, degrees=True)
    return result
