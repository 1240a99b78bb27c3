"""Finding the worn devices among the channels: triads of axes that turn together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pandas.api.types import is_list_like

from doae.errors import DoaeError
from doae.recordings.body_options import NONE, BodyOptions
from doae.recordings.channels import name_columns, with_silent
from doae.recordings.gravity import G_IN_UNITS, Gravity, sample_windows, stretches
from doae.recordings.names import channel_key
from doae.recordings.odd_files import listed, quoted
from doae.recordings.recording import Recording
from doae.recordings.scene import find_scene
from doae.recordings.triads import ACCELEROMETER, Triad, kind_named_by, possible_triads

# Enough for steady medians.
N_WINDOWS = 512
# One g in the counts of the usual converters.
G_IN_COUNTS = 2.0 ** np.arange(6, 15)
# A length is that of gravity if it is within this share of it. Cheap sensors are a few % off.
LENGTH_TOLERANCE = 0.12
# The share of the windows that must have that length. The rest may hold swings, jumps and falls.
STEADY_SHARE = 0.6
# `inspect` judges by this many recordings.
N_INSPECTED = 32


class Device(NamedTuple):
    triads: tuple[tuple[int, ...], ...]
    """For each sensor, the positions of its x, y and z among the channels."""
    feels_gravity: bool
    """Whether the first triad does."""


def find_devices(
    channels: Sequence[str],
    segments: Sequence[np.ndarray],
    rate: float | None,
    options: BodyOptions,
    recordings: Sequence[Recording],
) -> list[Device]:
    """The devices that `options` name, or else those that the names and the readings show.

    `segments` hold readings of the `recordings` in `channels`, at `rate`.
    """
    if options.inertial is None:
        triads = _candidates(channels, recordings, options)
    else:
        triads = _given_triads(channels, _given_devices(options.inertial))
    if not triads:
        return []
    windows = sample_windows(segments, rate, N_WINDOWS)
    if options.inertial is None:
        triads = _proven(triads, windows)
    by_device = defaultdict(list)
    for triad in triads:
        by_device[triad.device].append(triad)

    devices = []
    for own in by_device.values():
        own.sort(key=lambda triad: triad.kind != ACCELEROMETER)
        with_gravity = [
            triad
            for triad in own
            if triad.kind == ACCELEROMETER and _feels_gravity(windows[..., triad.columns])
        ]
        own.sort(key=lambda triad: triad not in with_gravity)
        devices.append(Device(tuple(triad.columns for triad in own), bool(with_gravity)))
    return devices


def inertial_remarks(recordings: Sequence[Recording], options: BodyOptions) -> list[str]:
    """What a fit would take for inertial axes, for `doae inspect`."""
    channels = recordings[0].channels + recordings[0].silent
    if options.inertial is None and not possible_triads(channels):
        return []
    alike = [r for r in recordings if r.channels + r.silent == channels]
    chosen = alike[:: 1 + len(alike) // N_INSPECTED]
    segments = [with_silent(part).values for recording in chosen for part in stretches(recording)]
    remarks = []
    for device in find_devices(channels, segments, recordings[0].rate, options, alike):
        triads = [quoted([channels[at] for at in triad]) for triad in device.triads]
        if device.feels_gravity:
            triads[0] += " (with gravity)"
        remarks.append(f"Inertial axes that turn together: {'; '.join(triads)}.")
    if remarks and options.inertial is None:
        remarks[-1] += " If that is wrong, give --inertial."
    return remarks


def _candidates(
    channels: Sequence[str], recordings: Sequence[Recording], options: BodyOptions
) -> list[Triad]:
    triads = possible_triads(channels)
    if all(triad.kind for triad in triads):
        return triads
    # A bare x, y and z may have their sensor in the files' names, as in "Gyroscope.csv".
    kind, *others = {kind_named_by(Path(recording.name or "").stem) for recording in recordings}
    if kind and not others and len(triads) == 1 and not triads[0].device:
        return [triads[0]._replace(kind=kind, is_sure=True)]
    # A body's points are no sensors, even if it stays a metre from the camera.
    taken = {name for point in find_scene(recordings, options).points for name in point.channels}
    return [triad for triad in triads if channels[triad.columns[0]] not in taken]


def _given_devices(inertial: Any) -> list[list[str]]:
    """The option's channels, device by device. A flat list is one device."""
    if isinstance(inertial, str) and inertial == NONE:
        return []
    if isinstance(inertial, str) or not np.iterable(inertial):
        raise DoaeError(f'inertial is {inertial!r}. Give "{NONE}" or a list of channels\' names.')
    devices = inertial if all(map(is_list_like, inertial)) else [inertial]
    devices = [list(map(str, names)) for names in devices]
    for names in devices:
        if not names or len(names) % 3:
            raise DoaeError(
                f"--inertial names {len(names)} channels for one device: {quoted(names)}. "
                "Give each sensor's x, y and z, with the accelerometer first."
            )
    for name, count in Counter(name for names in devices for name in names).items():
        if count > 1:
            raise DoaeError(f'--inertial names "{name}" more than once. Give each axis once.')
    return devices


def _given_triads(channels: Sequence[str], devices: Sequence[Sequence[str]]) -> list[Triad]:
    """Each device's first triad is taken for its accelerometer."""
    keys = set(map(channel_key, channels))
    triads = []
    for number, names in enumerate(devices):
        for name in names:
            if channel_key(name) not in keys:
                raise DoaeError(
                    f'--inertial names "{name}", which is no channel. '
                    f"Choose from: {listed(channels)}."
                )
        columns = name_columns("--inertial", channels, names)
        for start in range(0, len(columns), 3):
            kind = None if start else ACCELEROMETER
            triads.append(Triad(tuple(columns[start : start + 3]), kind, str(number), True))
    return triads


def _proven(triads: Sequence[Triad], windows: np.ndarray) -> list[Triad]:
    """The triads that their names or gravity vouch for, and the others of the same devices."""
    vectors = [triad for triad in triads if not _is_unsigned(windows[..., triad.columns])]
    doubtful = [triad for triad in vectors if not triad.is_sure]
    of_one_g = [triad for triad in doubtful if _is_one_g(windows[..., triad.columns])]
    # One of many positions may happen to stay a metre from the origin.
    unnamed = [triad for triad in doubtful if triad.kind is None]
    if sum(triad in of_one_g for triad in unnamed) <= len(unnamed) / 2:
        of_one_g = [triad for triad in of_one_g if triad.kind]
    devices = {triad.device for triad in vectors if triad.is_sure or triad in of_one_g}

    proven = []
    for triad in vectors:
        if triad in of_one_g:
            proven.append(triad._replace(kind=ACCELEROMETER))
        elif triad.kind and triad.device in devices:
            proven.append(triad)
    return proven


def _feels_gravity(readings: np.ndarray) -> bool:
    return bool(_steady_length(Gravity.of(readings).lengths)) or _is_one_g(readings)


def _steady_length(lengths: np.ndarray) -> float | None:
    """What most of these lengths are, if it could be gravity's."""
    if not len(lengths):
        return None
    usual = float(np.median(lengths))
    if usual < 1 - LENGTH_TOLERANCE:  # In no unit is gravity less than 1, so this is a bias.
        return None
    is_steady = np.mean(abs(lengths / usual - 1) < LENGTH_TOLERANCE) >= STEADY_SHARE
    return usual if is_steady else None


def _is_one_g(readings: np.ndarray) -> bool:
    """Shaking leaves the length of a window's mean as it is, and turning that of each reading."""
    of_frames = np.linalg.norm(readings, axis=-1)
    lengths = _steady_length(Gravity.of(readings).lengths), _steady_length(of_frames[of_frames > 0])
    sizes = G_IN_UNITS
    # Counts have both signs, unlike pixels.
    if np.array_equal(readings, readings.round(), equal_nan=True) and np.any(readings < 0):
        sizes = np.append(sizes, G_IN_COUNTS)
    return any(np.any(abs(length / sizes - 1) < LENGTH_TOLERANCE) for length in lengths if length)


def _is_unsigned(readings: np.ndarray) -> bool:
    """Whether they are activity counts, or a converter's with an offset. Neither can be turned."""
    return not np.any(readings < 0) and not _is_one_g(readings)
