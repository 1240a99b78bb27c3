"""Finding and choosing a recording's channels by name."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from doae.errors import DoaeError
from doae.recordings.names import channel_key
from doae.recordings.recording import Recording

GROUND_SPEED = "ground speed"


def with_silent(recording: Recording) -> Recording:
    """The recording with its channels of zeros put back."""
    if not recording.silent:
        return recording
    values = np.pad(recording.values, ((0, 0), (0, len(recording.silent))))
    channels = recording.channels + recording.silent
    return recording.replace(values=values, channels=channels, silent=())


def select_channels(recording: Recording, names: Sequence[str]) -> Recording:
    """Only the named channels, in the recording's order."""
    wanted = dict.fromkeys(channel for name in names for channel in meant_by(name, recording))
    columns = sorted(set(channel_columns(recording, list(wanted))))
    kept = [recording.channels[column] for column in columns]
    angles = tuple(name for name in recording.motion.angles if name in kept)
    ground = recording.motion.ground
    if not set(ground) <= set(kept):
        ground = ()
    rotations = tuple(filter(set(kept).issuperset, recording.motion.rotations))
    motion = recording.motion._replace(angles=angles, ground=ground, rotations=rotations)
    return recording.replace(values=recording.frames.take(columns), channels=kept, motion=motion)


def meant_by(name: str, recording: Recording) -> Sequence[str]:
    """The ground speed stands for its two coordinates, and a column of text for its states."""
    if name == GROUND_SPEED and recording.motion.ground:
        return recording.motion.ground
    states = [
        channel
        for channel, state in recording.states.items()
        if channel_key(state.column) == channel_key(name)
    ]
    return states or [name]


def channel_columns(recording: Recording, names: Sequence[str]) -> list[int]:
    return name_columns(recording.name, recording.channels, names)


def name_columns(source: object, present: Sequence[str], names: Sequence[str]) -> list[int]:
    """Where `names` are among those `present`, whatever their order, case or separators."""
    exact = {name: at for at, name in enumerate(present)}
    if all(name in exact for name in names):
        return [exact[name] for name in names]
    positions = {channel_key(name): at for at, name in enumerate(present)} | exact
    found = [positions.get(name, positions.get(channel_key(name), -1)) for name in names]
    for name, at in zip(names, found, strict=True):
        is_taken = found.count(at) > 1 and at >= 0 and present[at] != name
        if at < 0 or is_taken:
            raise _missing(source, name, [other for other in present if other not in names])
    return found


def _missing(source: object, name: str, spare: Sequence[str]) -> DoaeError:
    similar = get_close_matches(name, spare, n=1, cutoff=0)
    remedy = f'If it is "{similar[0]}", use --rename' if similar else "Add it"
    return DoaeError(
        f'{source or "Recording"}: the channel "{name}" is missing. {remedy}; every recording '
        "needs the channels of training, and an empty column stands for a dead sensor."
    )
