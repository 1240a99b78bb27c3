"""Renaming and choosing the channels of what was read."""

from collections.abc import Sequence
from itertools import compress

from doae.io.options import Options
from doae.recordings.intake import STATE, channel_key, select_channels
from doae.recordings.recording import Motion, Recording


def choose_channels(
    recordings: Sequence[Recording], options: Options, remarks: list[str]
) -> list[Recording]:
    names = {channel_key(old): new for old, new in options.rename.items()}
    present = {channel_key(name) for recording in recordings for name in recording.channels}
    absent = [name for name in options.rename if channel_key(name) not in present]
    remarks += [f'No channel is called "{name}", to rename.' for name in absent]
    recordings = [_renamed(r, names) if names else r for r in recordings]
    if options.channels:
        return [select_channels(recording, options.channels) for recording in recordings]
    # In motion capture, a joint that never bends is still part of the skeleton.
    live = {x for r in recordings for x in r.channels if r.motion.angles or STATE in x}
    for recording in (r for r in recordings if not live.issuperset(r.channels)):
        count, _, squares = recording.totals()
        live.update(compress(recording.channels, (count < len(recording)) | (squares > 0)))
    return [_without_zeros(recording, live) for recording in recordings]


def _renamed(recording: Recording, names: dict[str, str]) -> Recording:
    def renamed(channels: Sequence[str]) -> tuple[str, ...]:
        return tuple(names.get(channel_key(name), name) for name in channels)

    motion = Motion(*map(renamed, recording.motion))
    return recording.replace(channels=renamed(recording.channels), motion=motion)


def _without_zeros(recording: Recording, live: set[str]) -> Recording:
    silent = [name for name in recording.channels if name not in live]
    if len(silent) in (0, len(recording.channels)):
        return recording
    kept = select_channels(recording, [name for name in recording.channels if name in live])
    notes = [f'"{name}" is always zero, set aside' for name in silent]
    return kept.replace(silent=silent, notes=[*recording.notes, *notes])
