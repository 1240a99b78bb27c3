"""Which frames each entry covers, on the time base that fits its recording best."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doae.io.annotations.entry import Entry, TimeBase, place, within
from doae.recordings.details import Assumption
from doae.recordings.recording import Recording

HOW = {
    TimeBase.UTC: "by date and time",
    TimeBase.LOCAL: "by date and time",
    TimeBase.MIDNIGHT: "by time of day",
    TimeBase.RECORDING: "in the recording's seconds",
    TimeBase.FIRST_FRAME: "from the first frame",
    TimeBase.FRAME: "by frame number",
}
# As a share of a frame. A time written to a few decimals must still name its own frame.
ROUNDING = 0.05


class Placed(NamedTuple):
    entries: list[Entry]
    """Those that lie within the recording."""
    frames: np.ndarray
    """(entries, 2): where each starts and stops."""
    notes: list[str]


def place_entries(
    recording: Recording, entries: Sequence[Entry], offset: float, is_zone_given: bool = False
) -> Placed:
    """The frames of each entry. `offset` moves those that state no origin."""
    groups = defaultdict(list)
    for entry in entries:
        if entry.spans:
            groups[entry.source, bool(entry.origin)].append(entry)
    timed = []
    spans_by_group = [np.empty((0, 2))]
    notes = []
    for (_, has_origin), group in groups.items():
        own_offset = 0 if has_origin else offset
        own_spans, own_notes = _best_spans(group, recording, own_offset, is_zone_given)
        timed += group
        spans_by_group.append(own_spans)
        notes += [note for note in own_notes if note not in notes]
    spans = np.concatenate(spans_by_group)
    inside = np.flatnonzero(within(spans, recording))
    placed = [timed[at] for at in inside]
    frames = _frames(recording, spans[inside], np.array([x.is_instant for x in placed], bool))

    whole = [entry for entry in entries if not entry.spans]
    all_frames = np.tile([0, len(recording)], (len(whole), 1))
    return Placed(placed + whole, np.vstack([frames, all_frames]), notes)


def _best_spans(
    entries: list[Entry], recording: Recording, offset: float, is_zone_given: bool
) -> tuple[np.ndarray, list[str]]:
    """One file's spans on the base that puts most of them within the recording, and notes."""
    spans = {base: place(entries, recording, base) + offset for base in entries[0].spans}
    has_choice = len(spans) > 1
    if TimeBase.UTC in spans and not np.isnan(spans[TimeBase.UTC]).all():
        spans.pop(TimeBase.LOCAL, None)  # Both sides state their offsets.
    counts = {base: int(within(own, recording).sum()) for base, own in spans.items()}
    fitting = [base for base in spans if counts[base]]
    if not fitting:
        return next(iter(spans.values())), []
    # The first frame is the last resort, since almost anything fits when counted from there.
    preferred = [base for base in fitting if base is not TimeBase.FIRST_FRAME]
    best = max(preferred or fitting, key=counts.__getitem__)

    is_guess = False
    if best is TimeBase.FIRST_FRAME:
        is_guess = has_choice
    elif best is TimeBase.MIDNIGHT:
        is_tie = counts[best] == counts.get(TimeBase.RECORDING)
        is_guess = is_tie and not np.allclose(spans[best], spans[TimeBase.RECORDING])
    note = f"labels are placed {HOW[best]}"
    if offset:
        note += f", {offset:+g} s"
    notes = [Assumption(f"assumed that {note}; --label-offset moves them") if is_guess else note]
    if best in (TimeBase.LOCAL, TimeBase.MIDNIGHT) and _is_in_utc(recording) and not is_zone_given:
        notes.append(Assumption("assumed that the labels' clock is UTC; if not, give --timezone"))
    elif best is TimeBase.LOCAL and TimeBase.UTC in spans and not is_zone_given:
        doubt = "assumed that the recording's clock is in the labels' zone; if not, give --timezone"
        notes.append(Assumption(doubt))
    return spans[best], notes


def _is_in_utc(recording: Recording) -> bool:
    """Loggers keep UTC, but people seldom do."""
    clock = recording.calendar
    return clock is not None and {offset for _, offset in clock.offsets} == {0}


def _frames(recording: Recording, spans: np.ndarray, is_instant: np.ndarray) -> np.ndarray:
    """(spans, 2): where each starts and stops. An instant has the frame that is near it, if any."""
    frames = recording.frames_at(spans - ROUNDING * recording.period)
    starts = np.minimum(frames[is_instant, 0], len(recording) - 1)
    is_near = abs(recording.times_at(starts) - spans[is_instant, 0]) <= recording.period
    frames[is_instant] = np.column_stack([starts, np.where(is_near, starts + 1, starts)])
    return frames
