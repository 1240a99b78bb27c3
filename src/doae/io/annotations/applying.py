"""Putting entries onto a recording's frames, and saying which did not fit."""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from doae.io.annotations.entry import Entry, Key, TimeBase
from doae.io.annotations.painting import Painted, paint
from doae.io.annotations.placing import place_entries
from doae.io.annotations.precedence import ranked
from doae.recordings.details import Assumption
from doae.recordings.labels import labels_and_answers, subject_key
from doae.recordings.marks import SKIP
from doae.recordings.predicted import FromPredictions
from doae.recordings.recording import Recording
from doae.wording import counted

# A remark lists this many overlaps or lines, and counts the rest.
LISTED = 10


class Applied(NamedTuple):
    recording: Recording
    used: set[Key]
    """The entries that were of use."""
    remarks: list[str]


def apply_entries(
    recording: Recording, entries: Sequence[Entry], offset: float, is_zone_given: bool = False
) -> Applied:
    """Intervals override a whole recording's label, and both override a label column."""
    entries = ranked(entries)
    first_rank = min((entry.rank for entry in entries), default=0)
    claims = [x for x in entries if x.label or (x.spans and x.erases and x.rank > first_rank)]
    # A whole recording's label corrects all that came before it.
    rank = max((entry.rank for entry in claims if _is_background(entry)), default=0)
    used = {entry.key for entry in entries if not entry.spans}
    used |= {entry.key for entry in claims if entry.rank < rank}
    claims = [entry for entry in claims if entry.rank >= rank]
    if not recording.rate:
        recording = _with_rate(recording, [entry for entry in claims if entry.spans])

    placed, frames, notes = place_entries(recording, claims, offset, is_zone_given)
    used |= {x.key for x, (start, stop) in zip(placed, frames, strict=True) if stop > start}
    # A row that states its origin says for itself who made it.
    predicted = dict.fromkeys(x.source for x in placed if x.is_predicted and not x.origin)
    notes += map(FromPredictions.of, predicted)
    labelled, remarks = _with_entries(recording, placed, frames)
    subject = _only(entries, "subject", recording) or recording.subject
    return Applied(labelled.replace(subject=subject).with_notes(notes), used, remarks)


def _with_entries(
    recording: Recording, entries: Sequence[Entry], frames: np.ndarray
) -> tuple[Recording, list[str]]:
    """The recording with these entries over its labels, and remarks on those that overlap."""
    whole = [entry for entry in entries if _is_background(entry)]
    if label := _only(whole, "label", recording):
        recording = recording.replace(labels=label, answers=None, origins=whole[0].origin)
    others = [at for at, entry in enumerate(entries) if not _is_background(entry)]
    background = labels_and_answers(recording)
    painted = paint(background, recording.origins, [entries[at] for at in others], frames[others])
    labelled = recording.replace(labels=painted.labels, answers=None, origins=painted.origins)
    return labelled, _overlap_remarks(painted, recording)


def unused_remarks(entries: Sequence[Entry], why: str) -> list[str]:
    """One remark for each file."""
    remarks = []
    for source, group in groupby(entries, key=lambda entry: entry.source):
        first, *others = group
        lines = ", ".join(str(entry.line) for entry in [first, *others[:LISTED]])
        if len(others) > LISTED:
            lines += " and more"
        name = f'"{first.label}" in {first.file}' if first.file else f'"{first.label}"'
        count = counted(len(others) + 1, "row")
        remarks.append(f"{source}: {count} {why}, starting with {name} (line {lines}).")
    return remarks


def _is_background(entry: Entry) -> bool:
    """Whether it labels a whole recording. A skip leaves the labels as they are."""
    return not entry.spans and entry.label != SKIP


def _with_rate(recording: Recording, entries: Sequence[Entry]) -> Recording:
    """One that counts frames takes the rate of its video, which labels in seconds need."""
    for entry in entries:
        if entry.rate:
            note = f"its rate is the {entry.rate:g} frames a second that its labels state"
            timed = recording.replace(rate=entry.rate, times=recording.times / entry.rate)
            return timed.with_notes([note])
    for entry in entries:
        if entry.in_seconds:
            raise entry.error(
                f"its times are seconds, but {recording.name} has only frames. Give --rate."
            )
    if any(TimeBase.FRAME not in entry.spans and not entry.origin for entry in entries):
        doubt = "assumed that the labels count frames; if they are seconds, give --rate"
        return recording.with_notes([Assumption(doubt)])
    return recording


def _overlap_remarks(painted: Painted, recording: Recording) -> list[str]:
    remarks = []
    for first, second in painted.overlaps[:LISTED]:
        if first.source.file == second.source.file:
            where = f"line {first.line}"
            result = "The frames of both are left unlabelled."
        else:
            where = f"{first.source}, line {first.line},"
            result = "The later file wins."
        problem = f'"{second.label}" overlaps "{first.label}" of {where} in {recording.name}.'
        remarks.append(str(second.error(f"{problem} {result}")))
    if len(painted.overlaps) > LISTED:
        remarks.append(f"{recording.name} has {len(painted.overlaps) - LISTED} more overlaps.")
    for label, event in painted.hidden.items():
        remarks.append(f'{recording.name}: most of "{label}" gives way to "{event}" within it.')
    if remarks:
        remarks[-1] += " Of behaviours that run side by side, --behaviours picks those to learn."
    return remarks


def _only(
    entries: Sequence[Entry], field: Literal["label", "subject"], recording: Recording
) -> str:
    """The one value that the entries give it, or else an empty one."""
    key = subject_key if field == "subject" else str.casefold
    found = ""
    for entry in entries:
        value = getattr(entry, field)
        if found and value and key(value) != key(found):
            remedy = "Choose whose labels to learn with --label-subject"
            if field == "label":
                remedy = "Give it only one, or give each label a start and end"
            raise entry.error(f'{recording.name} already has the {field} "{found}". {remedy}.')
        found = found or value
    return found
