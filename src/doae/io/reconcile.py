"""Giving the recordings that were read together the same units and orders of rotation."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from doae.io.readers import left_in_file
from doae.recordings.conventions import Conventions, converted, order_changes, unit_changes
from doae.recordings.recording import Recording


def reconciled(recordings: Sequence[Recording]) -> tuple[list[Recording], list[str]]:
    """The recordings in their commonest conventions, and remarks on units that do not convert."""
    conventions = Conventions.of(recordings)
    results = []
    odd = defaultdict(dict)
    for recording in recordings:
        notes = []
        for change in unit_changes(recording, conventions):
            if change.conversion:
                notes.append(f"{change.unit} is converted to the others' {change.new_unit}")
            elif change.new_channel == change.channel:  # Under two names, they are two channels.
                odd[change.unit, change.new_unit].setdefault(recording.name, change.channel)
        if order_changes(recording, conventions):
            notes.append("its angles are converted to the others' order of rotations")
        if notes:
            read = partial(_converted, recording.with_notes(dict.fromkeys(notes)), conventions)
            results += read() if recording.in_memory else left_in_file(read)
        else:
            results.append(recording)
    remarks = [
        f'{", ".join(channels)}: "{next(iter(channels.values()))}" is in {unit}, where other files '
        f"have {usual}. doae cannot convert these; do so first, or --exclude the channel."
        for (unit, usual), channels in odd.items()
    ]
    return results, remarks


def _converted(recording: Recording, conventions: Conventions) -> list[Recording]:
    # Its values are no longer those on the lines of its file.
    return [converted(recording, conventions).replace(lines=None)]
