"""Putting entries onto a recording's frames, and saying which did not fit."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from doae.io.annotations.entry import Entry, place, within
from doae.recordings.recording import Recording
from doae.recordings.runs import Runs

FREE, CONTESTED = -1, -2
HOW = {
    "utc": "by date and time",
    "shown": "by date and time",
    "day": "by time of day",
    "own": "in the recording's seconds",
    "first": "from the first frame",
}
LISTED = 10


def apply_entries(
    recording: Recording, entries: Sequence[Entry], offset: float, remarks: list[str]
) -> tuple[Recording, set[tuple[str, int]]]:
    """The labelled recording, and the source and line of each entry that was of use.

    Intervals override a whole recording's label, and both override a label column.
    """
    whole = [entry for entry in entries if not entry.readings]
    label = _only(whole, "label", recording)
    given = recording.replace(labels=label).runs if label else recording.runs
    timed = [entry for entry in entries if entry.readings and entry.label]
    used, notes = {entry[:2] for entry in whole}, []
    spans = [np.empty((0, 2))]
    for _, group in groupby(timed, key=lambda entry: entry.source):
        spans.append(_best_spans(list(group), recording, offset, notes))
    placed = np.concatenate(spans)
    numbers = np.flatnonzero(within(placed, recording))
    frames = _frames(
        recording, placed[numbers], np.array([timed[x].is_instant for x in numbers], bool)
    )
    # Between these frames, nothing changes.
    edges = np.union1d(given.starts, frames[frames < len(recording)])
    owners, overlaps = np.full(len(edges), FREE), []
    keys = np.array([entry.label.casefold() for entry in timed], dtype=object)
    for number, (start, stop) in zip(numbers, np.searchsorted(edges, frames), strict=True):
        entry, held = timed[number], owners[start:stop]
        others = [x for x in np.unique(held) if x >= 0 and keys[x] != keys[number]]
        overlaps += [(timed[other], entry) for other in others]
        held[:] = np.where(np.isin(held, [*others, CONTESTED]), CONTESTED, number)
        used |= {entry[:2]} if stop > start else set()
    names = np.array([*(entry.label for entry in timed), None, None], dtype=object)
    labels = np.where(owners == FREE, given.at(edges), names[owners])
    labels = Runs.starting(edges, labels, len(recording))
    for first, second in overlaps[:LISTED]:
        problem = (
            f'"{second.label}" overlaps "{first.label}" of line {first.line} in {recording.name}'
        )
        remarks.append(str(second.error(f"{problem}. The frames of both are left unlabelled.")))
    if len(overlaps) > LISTED:
        remarks.append(f"{recording.name} has {len(overlaps) - LISTED} more overlaps.")
    subject = _only(entries, "subject", recording) or recording.subject
    return recording.replace(labels=labels, subject=subject, notes=[*recording.notes, *notes]), used


def unused_remarks(entries: Sequence[Entry], why: str) -> list[str]:
    remarks = []
    for source, group in groupby(entries, key=lambda entry: entry.source):
        first, *others = group
        lines = ", ".join(str(entry.line) for entry in [first, *others[:LISTED]])
        name = f'"{first.label}"' + f" in {first.file}" * bool(first.file)
        count = f"{len(others) + 1} rows" if others else "1 row"
        more = " and more" * (len(others) > LISTED)
        remarks.append(f"{source}: {count} {why}, starting with {name} (line {lines}{more}).")
    return remarks


def _frames(recording: Recording, spans: np.ndarray, is_instant: np.ndarray) -> np.ndarray:
    """(spans, 2): where each starts and stops. An instant has the frame that is near it, if any."""
    # Times written to a few decimals must still name their own frame.
    frames = recording.frames_at(spans - 0.05 * recording.period)
    starts = np.minimum(frames[is_instant, 0], len(recording) - 1)
    near = abs(recording.times_at(starts) - spans[is_instant, 0]) <= recording.period
    frames[is_instant] = np.column_stack([starts, starts + near])
    return frames


def _only(entries: Sequence[Entry], field: str, recording: Recording) -> str:
    found = ""
    for entry in entries:
        value = getattr(entry, field)
        if found and value and value.casefold() != found.casefold():
            raise entry.error(
                f'{recording.name} already has the {field} "{found}". Give it only one'
                + (", or give each label a start and end." if field == "label" else ".")
            )
        found = found or value
    return found


def _best_spans(
    entries: list[Entry], recording: Recording, offset: float, notes: list[str]
) -> np.ndarray:
    """Under the reckoning that puts most of them within the recording."""
    spans = {name: place(entries, recording, name) + offset for name in entries[0].readings}
    counts = {name: int(within(x, recording).sum()) for name, x in spans.items()}
    if "utc" in spans and not np.isnan(spans["utc"]).all():
        counts["shown"] = -1
    # The first frame is the last resort, since almost anything fits when counted from there.
    best = max(counts, key=lambda name: min(counts[name], 0.5) if name == "first" else counts[name])
    if counts[best]:
        notes.append(f"labels are placed {HOW[best]}" + f", {offset:+g} s" * bool(offset))
    guessed = best == "first" and len(spans) > 1 and counts[best]
    if guessed or (best == "day" and counts[best] == counts.get("own", 0) > 0 and _differ(spans)):
        notes[-1] = f"assumed that {notes[-1]}; --label-offset moves them"
    if best in ("shown", "day") and counts[best] and not recording.clock:
        notes.append("assumed that the labels' clock is UTC; --label-offset moves them")
    return spans[best]


def _differ(spans: dict[str, np.ndarray]) -> bool:
    return not np.allclose(spans["day"], spans["own"])
