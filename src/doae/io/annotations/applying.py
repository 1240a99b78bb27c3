"""Putting entries onto a recording's frames, and saying which did not fit."""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from doae.io.annotations.entry import Entry, Key, TimeBase, place, within
from doae.recordings.details import Assumption
from doae.recordings.recording import Recording
from doae.recordings.runs import Runs

# In place of the number of the entry that labels some frames.
FREE = -1
CONTESTED = -2
HOW = {
    TimeBase.UTC: "by date and time",
    TimeBase.LOCAL: "by date and time",
    TimeBase.MIDNIGHT: "by time of day",
    TimeBase.RECORDING: "in the recording's seconds",
    TimeBase.FIRST_FRAME: "from the first frame",
}
# A remark lists this many overlaps or lines, and counts the rest.
LISTED = 10
# As a share of a frame. A time written to a few decimals must still name its own frame.
ROUNDING = 0.05


class Applied(NamedTuple):
    recording: Recording
    used: set[Key]
    """The entries that were of use."""
    remarks: list[str]


def apply_entries(recording: Recording, entries: Sequence[Entry], offset: float) -> Applied:
    """Intervals override a whole recording's label, and both override a label column."""
    whole = [entry for entry in entries if not entry.spans]
    timed = [entry for entry in entries if entry.spans and entry.label]
    label = _only(whole, "label", recording)
    background = recording.replace(labels=label).runs if label else recording.runs

    spans_by_file = [np.empty((0, 2))]
    notes = []
    for _, group in groupby(timed, key=lambda entry: entry.source):
        own_spans, own_notes = _best_spans(list(group), recording, offset)
        spans_by_file.append(own_spans)
        notes += own_notes
    spans = np.concatenate(spans_by_file)
    inside = np.flatnonzero(within(spans, recording))
    placed = [timed[at] for at in inside]
    frames = _frames(recording, spans[inside], np.array([x.is_instant for x in placed], bool))

    labels, overlaps = _painted(background, placed, frames)
    used = {entry.key for entry in whole}
    used |= {x.key for x, (start, stop) in zip(placed, frames, strict=True) if stop > start}
    subject = _only(entries, "subject", recording) or recording.subject
    labelled = recording.replace(labels=labels, subject=subject).with_notes(notes)
    return Applied(labelled, used, _overlap_remarks(overlaps, recording))


def unused_remarks(entries: Sequence[Entry], why: str) -> list[str]:
    """One remark for each file."""
    remarks = []
    for source, group in groupby(entries, key=lambda entry: entry.source):
        first, *others = group
        lines = ", ".join(str(entry.line) for entry in [first, *others[:LISTED]])
        if len(others) > LISTED:
            lines += " and more"
        name = f'"{first.label}" in {first.file}' if first.file else f'"{first.label}"'
        count = f"{len(others) + 1} rows" if others else "1 row"
        remarks.append(f"{source}: {count} {why}, starting with {name} (line {lines}).")
    return remarks


def _painted(
    background: Runs, entries: Sequence[Entry], frames: np.ndarray
) -> tuple[Runs, list[tuple[Entry, Entry]]]:
    """The labels with each entry over its `frames`, and the pairs of entries that disagree."""
    length = int(background.stops[-1])
    # Between these frames, nothing changes.
    edges = np.union1d(background.starts, frames[frames < length])
    owners = np.full(len(edges), FREE)
    folded = [entry.label.casefold() for entry in entries]
    overlaps = []
    for number, (start, stop) in enumerate(np.searchsorted(edges, frames)):
        claimed = owners[start:stop]
        rivals = [x for x in np.unique(claimed) if x >= 0 and folded[x] != folded[number]]
        overlaps += [(entries[rival], entries[number]) for rival in rivals]
        owners[start:stop] = np.where(np.isin(claimed, [*rivals, CONTESTED]), CONTESTED, number)
    labels = background.at(edges)
    labels[owners == CONTESTED] = None
    is_owned = owners >= 0
    labels[is_owned] = [entries[owner].label for owner in owners[is_owned]]
    return Runs.starting(edges, labels, length), overlaps


def _overlap_remarks(overlaps: list[tuple[Entry, Entry]], recording: Recording) -> list[str]:
    remarks = []
    for first, second in overlaps[:LISTED]:
        problem = (
            f'"{second.label}" overlaps "{first.label}" of line {first.line} in {recording.name}. '
            "The frames of both are left unlabelled."
        )
        remarks.append(str(second.error(problem)))
    if len(overlaps) > LISTED:
        remarks.append(f"{recording.name} has {len(overlaps) - LISTED} more overlaps.")
    return remarks


def _frames(recording: Recording, spans: np.ndarray, is_instant: np.ndarray) -> np.ndarray:
    """(spans, 2): where each starts and stops. An instant has the frame that is near it, if any."""
    frames = recording.frames_at(spans - ROUNDING * recording.period)
    starts = np.minimum(frames[is_instant, 0], len(recording) - 1)
    is_near = abs(recording.times_at(starts) - spans[is_instant, 0]) <= recording.period
    frames[is_instant] = np.column_stack([starts, np.where(is_near, starts + 1, starts)])
    return frames


def _only(
    entries: Sequence[Entry], field: Literal["label", "subject"], recording: Recording
) -> str:
    """The one value that the entries give it, or else an empty one."""
    found = ""
    for entry in entries:
        value = getattr(entry, field)
        if found and value and value.casefold() != found.casefold():
            remedy = "Give it only one"
            if field == "label":
                remedy += ", or give each label a start and end"
            raise entry.error(f'{recording.name} already has the {field} "{found}". {remedy}.')
        found = found or value
    return found


def _best_spans(
    entries: list[Entry], recording: Recording, offset: float
) -> tuple[np.ndarray, list[str]]:
    """One file's spans on the base that puts most of them within the recording, and notes."""
    spans = {base: place(entries, recording, base) + offset for base in entries[0].spans}
    is_guess = len(spans) > 1
    if TimeBase.UTC in spans and not np.isnan(spans[TimeBase.UTC]).all():
        spans.pop(TimeBase.LOCAL, None)  # Both sides state their offsets.
    counts = {base: int(within(own, recording).sum()) for base, own in spans.items()}
    fitting = [base for base in spans if counts[base]]
    if not fitting:
        return next(iter(spans.values())), []
    # The first frame is the last resort, since almost anything fits when counted from there.
    preferred = [base for base in fitting if base is not TimeBase.FIRST_FRAME]
    best = max(preferred or fitting, key=counts.__getitem__)

    if best is TimeBase.MIDNIGHT:
        is_tie = counts[best] == counts.get(TimeBase.RECORDING)
        is_guess = is_tie and not np.allclose(spans[best], spans[TimeBase.RECORDING])
    elif best is not TimeBase.FIRST_FRAME:
        is_guess = False
    note = f"labels are placed {HOW[best]}"
    if offset:
        note += f", {offset:+g} s"
    notes = [Assumption(f"assumed that {note}; --label-offset moves them") if is_guess else note]
    if best in (TimeBase.LOCAL, TimeBase.MIDNIGHT) and not recording.clock:
        notes.append(Assumption("assumed that the labels' clock is UTC; --label-offset moves them"))
    return spans[best], notes
