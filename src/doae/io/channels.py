"""Renaming and choosing the channels of what was read."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import compress

from doae.errors import DoaeError
from doae.io.options import Options
from doae.recordings.channels import GROUND_SPEED, meant_by, select_channels
from doae.recordings.conventions import ROTATION, stated_units
from doae.recordings.names import channel_key
from doae.recordings.recording import Recording

ANGLE_UNITS = {"deg", "rad"}
QUOTED = re.compile(r'"([^"]+)"')


def rename_channels(recordings: Sequence[Recording], options: Options) -> list[Recording]:
    return [_renamed(r, options) if options.rename else r for r in recordings]


def choose_channels(recordings: Sequence[Recording], options: Options) -> list[Recording]:
    """Only the chosen ones, or else all that are not always zero; but none that is excluded."""
    if options.channels:
        recordings = [select_channels(r, options.channels) for r in recordings]
    if options.chosen_keys:
        chosen = frozenset([*(options.channels or ()), *options.keep_columns])
        recordings = [recording.replace(chosen=chosen) for recording in recordings]
    if options.exclude:
        recordings = [_without(recording, options.exclude) for recording in recordings]
    if options.channels:
        return list(recordings)
    wanted = _not_always_zero(recordings)
    return [_without_zeros(recording, wanted) for recording in recordings]


def unused_renames(recordings: Sequence[Recording], options: Options) -> list[str]:
    """A remark for each name to rename that no recording has."""
    present = set(map(channel_key, _names(recordings)))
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
    rotations = [tuple(map(options.renamed, x)) for x in recording.motion.rotations]
    motion = recording.motion._replace(
        angles=tuple(map(options.renamed, recording.motion.angles)),
        ground=tuple(map(options.renamed, recording.motion.ground)),
        rotations=tuple(x for x in rotations if all(map(ROTATION.search, x))),
        tracks=tuple(tuple(map(options.renamed, x)) for x in recording.motion.tracks),
    )
    units = {options.renamed(name): unit for name, unit in stated_units(recording).items()}
    return recording.replace(channels=channels, states=states, motion=motion, units=units)


def _names(recordings: Sequence[Recording]) -> set[str]:
    """Those of the channels, and of the columns of text that states come from."""
    names = {name for recording in recordings for name in recording.channels}
    return names | {state.column for r in recordings for state in r.states.values()}


def unused_exclusions(recordings: Sequence[Recording], excluded: Sequence[str]) -> list[str]:
    """A remark for each column that is no channel anyway. A misspelt name is an error."""
    if not excluded:
        return []
    names = _names(recordings)
    if any(recording.motion.ground for recording in recordings):
        names.add(GROUND_SPEED)
    noted = {name for r in recordings for note in r.notes for name in QUOTED.findall(note)}
    present = set(map(channel_key, names | noted))
    for name in excluded:
        if channel_key(name) not in present:
            [similar] = get_close_matches(name, names, n=1, cutoff=0)
            raise DoaeError(f'No channel is called "{name}", to exclude. Is it "{similar}"?')
    channels = set(map(channel_key, names))
    unused = [name for name in excluded if channel_key(name) not in channels]
    return [f'"{name}" is no channel, so excluding it changes nothing.' for name in unused]


def _without(recording: Recording, excluded: Sequence[str]) -> Recording:
    keys = {channel_key(channel) for name in excluded for channel in meant_by(name, recording)}
    kept = [name for name in recording.channels if channel_key(name) not in keys]
    if not kept:
        raise recording.error("--exclude leaves it no channel. Exclude fewer.")
    notes = [f'"{name}" is excluded' for name in recording.channels if channel_key(name) in keys]
    return select_channels(recording, kept).with_notes(notes)


def _not_always_zero(recordings: Sequence[Recording]) -> set[str]:
    names = set()
    for recording in recordings:
        names.update(recording.states)
        # In motion capture, a joint that never bends is still part of the skeleton.
        if recording.motion.angles or not ANGLE_UNITS.isdisjoint(recording.units.values()):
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
    names = ", ".join(f'"{name}"' for name in silent)
    note = f"{names} {'is' if len(silent) == 1 else 'are'} always zero, set aside"
    return select_channels(recording, kept).replace(silent=silent).with_notes([note])
