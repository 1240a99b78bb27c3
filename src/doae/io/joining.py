"""One recording from the files of several sensors."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from doae.errors import DoaeError
from doae.io.formats.compression import GZIP
from doae.io.tables.sensors import align
from doae.recordings.details import Source
from doae.recordings.names import distinct
from doae.recordings.recording import Recording

# A run of this many digits is a date or a serial number, not the number of a sensor.
SERIAL_NUMBER = re.compile(r"\d{3,}")


def join_files(sensors: Sequence[Recording], name: str, rate: float | None) -> Recording:
    """Each file's name goes before those of its channels."""
    subjects = {sensor.subject.casefold(): sensor.subject for sensor in sensors if sensor.subject}
    if len(subjects) > 1:
        raise DoaeError(
            f"{name}: the files to join are of the subjects {', '.join(subjects.values())}. "
            "Give each recording a folder, or find its name in the paths with --join-pattern."
        )
    first = sensors[0]
    prefixes = sensor_names([sensor.source for sensor in sensors])
    shifted = [
        _prefixed(_on_clock_of(first, sensor), prefix)
        for sensor, prefix in zip(sensors, prefixes, strict=True)
    ]
    _require_overlap(shifted)
    joined = align(shifted, Source(name), rate)
    return joined.replace(
        subject=next(iter(subjects.values()), None),
        clock=first.clock,
        units={name: unit for sensor in shifted for name, unit in sensor.units.items()},
        notes=[f"joined on time: {', '.join(prefixes)}", *joined.notes],
    )


def sensor_names(sources: Sequence[Source]) -> list[str]:
    """What tells the files apart, less the dates and serial numbers that change from day to day.

    >>> sensor_names([Source("a/s01_hip_20210820.csv"), Source("a/s01_left_arm_20210821.csv")])
    ['hip', 'left arm']
    """
    stems = [
        str(source._replace(file=PurePosixPath(source.file.removesuffix(GZIP)).stem))
        for source in sources
    ]
    words = [re.findall(r"[^\W_]+", stem) for stem in stems]
    shared = set.intersection(*map(set, words))
    telling = [[word for word in own if word not in shared] for own in words]
    lasting = [[word for word in own if not SERIAL_NUMBER.fullmatch(word)] for own in telling]
    for choice in (lasting, telling):
        names = [" ".join(own) for own in choice]
        if all(names) and len(set(names)) == len(names):
            return names
    return distinct(stems)


def _on_clock_of(first: Recording, sensor: Recording) -> Recording:
    """The sensor, with its times counted from the first one's zero."""
    if not sensor.rate:
        raise sensor.error("it has no times to join on. Give a time column, or --rate.")
    if sensor.synced_start is not None and first.synced_start is not None:
        return sensor.replace(times=sensor.times + (sensor.synced_start - first.synced_start))
    own, wanted = sensor.calendar, first.calendar
    if own is None and wanted is None:
        return sensor
    if own is None or wanted is None or own.dated != wanted.dated:
        raise sensor.error(
            f"it tells time in another way than {first.name}. To join them, give both dates, "
            "or both seconds from the same moment."
        )
    return sensor.replace(times=sensor.times + (own.zero - wanted.zero))


def _prefixed(sensor: Recording, prefix: str) -> Recording:
    channels = [f"{prefix} {channel}" for channel in sensor.channels]
    states = {
        f"{prefix} {channel}": state._replace(column=f"{prefix} {state.column}")
        for channel, state in sensor.states.items()
    }
    units = {f"{prefix} {channel}": unit for channel, unit in sensor.units.items()}
    return sensor.replace(channels=channels, states=states, units=units)


def _require_overlap(sensors: Sequence[Recording]) -> None:
    last_to_start = max(sensors, key=lambda sensor: sensor.extent[0])
    first_to_end = min(sensors, key=lambda sensor: sensor.extent[1])
    pause = last_to_start.extent[0] - first_to_end.extent[1]
    if pause > 0:
        raise last_to_start.error(
            f"it starts {pause:g} s after {first_to_end.name} ends, so they cannot be joined. "
            "Check their clocks, or group the files with --join-pattern."
        )
