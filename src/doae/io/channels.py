"""Renaming and choosing the channels of what was read."""

from collections.abc import Sequence
from itertools import compress

from doae.io.options import Options
from doae.recordings.channels import select_channels
from doae.recordings.details import Motion
from doae.recordings.names import channel_key
from doae.recordings.recording import Recording


def choose_channels(recordings: Sequence[Recording], options: Options) -> list[Recording]:
    """Renamed, then only the chosen ones, or else all that are not always zero."""
    if options.rename:
        recordings = [_renamed(recording, options) for recording in recordings]
    if options.channels:
        return [select_channels(recording, options.channels) for recording in recordings]
    wanted = _not_always_zero(recordings)
    return [_without_zeros(recording, wanted) for recording in recordings]


def unused_renames(recordings: Sequence[Recording], options: Options) -> list[str]:
    """A remark for each name to rename that no recording has."""
    names = {name for recording in recordings for name in recording.channels}
    names |= {state.column for recording in recordings for state in recording.states.values()}
    present = set(map(channel_key, names))
    absent = [name for name in options.rename if channel_key(name) not in present]
    return [f'No channel is called "{name}", to rename.' for name in absent]


def _renamed(recording: Recording, options: Options) -> Recording:
    """A column of text that is renamed takes its states along."""
    channels = []
    states = {}
    for old in recording.channels:
        state = recording.states.get(old)
        if state and options.renamed(state.column) != state.column:
            state = state._replace(column=options.renamed(state.column))
            name = state.channel
        else:
            name = options.renamed(old)
        channels.append(name)
        if state:
            states[name] = state
    angles = tuple(map(options.renamed, recording.motion.angles))
    ground = tuple(map(options.renamed, recording.motion.ground))
    return recording.replace(channels=channels, states=states, motion=Motion(angles, ground))


def _not_always_zero(recordings: Sequence[Recording]) -> set[str]:
    names = set()
    for recording in recordings:
        names.update(recording.states)
        # In motion capture, a joint that never bends is still part of the skeleton.
        if recording.motion.angles:
            names.update(recording.channels)
    for recording in recordings:
        if not names.issuperset(recording.channels):
            counts, _, squares = recording.totals()
            has_missing = counts < len(recording)
            names.update(compress(recording.channels, has_missing | (squares > 0)))
    return names


def _without_zeros(recording: Recording, wanted: set[str]) -> Recording:
    kept = [name for name in recording.channels if name in wanted]
    silent = [name for name in recording.channels if name not in wanted]
    if not kept or not silent:
        return recording
    notes = [f'"{name}" is always zero, set aside' for name in silent]
    return select_channels(recording, kept).replace(silent=silent).with_notes(notes)
