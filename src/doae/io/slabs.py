"""A file too large for memory: read in slabs, as if each were a file, and stitched together."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from doae.errors import NotARecording
from doae.io.options import Options
from doae.io.table import Table
from doae.io.tables.columns import is_long
from doae.io.tables.keys import key_columns
from doae.io.tables.recordings import split_table
from doae.io.text.stamps import MonthFirst
from doae.recordings.clock import DAY, Clock
from doae.recordings.details import Source
from doae.recordings.labels import subject_key
from doae.recordings.recording import Recording
from doae.recordings.runs import end_to_end
from doae.recordings.stored import Slab, Stored
from doae.recordings.timing import GAP_STEPS, SAME_TIME, rate_of

Read = Callable[[], list[Recording]]


class Inseparable(NotARecording):
    """A slab that does not mean the same without the rest of its file."""


def slab_recordings(path: Path, table: Table, options: Options) -> list[Recording]:
    """The recordings in some of a file's rows."""
    source = Source(str(path))
    for name in filter(None, key_columns(table.cells, source, options)):
        if table.cells[name].head(1).hasnans:
            raise Inseparable(path, f'the column "{name}" has empty cells')
    if not is_long(table.cells.names, options):
        found = split_table(table, source, options)
        if any(x.clock and x.clock.set_back for x in found):
            raise Inseparable(path, "an hour repeats in it, and no --timezone is given")
        if sum(map(len, found)) == len(table.cells) and all(x.max_gap is None for x in found):
            return found
    raise Inseparable(path, "its rows are not frames")


def stitched(
    path: Path, slabs: Sequence[list[Recording] | NotARecording], options: Options
) -> list[Recording]:
    """The file's recordings, from those of its slabs."""
    groups = defaultdict(list)
    for found in slabs:
        if isinstance(found, NotARecording):
            raise Inseparable(path, found.args[1])
        for part in found:
            subject = part.subject or ""
            groups[subject_key(subject), _split_value(part, options).casefold()].append(part)
    has_several_subjects = len({subject for subject, _ in groups}) > 1
    recordings = []
    for parts in groups.values():
        subject = parts[0].subject if has_several_subjects else None
        keys = filter(None, [subject, _split_value(parts[0], options)])
        recordings.append(_stitched(Source(str(path)).within(*keys), parts))
    return recordings


def _split_value(part: Recording, options: Options) -> str:
    """Its value in the split column, which is the last key of its part."""
    return part.source.part[-1] if options.split_column and part.source.part else ""


def _stitched(source: Source, parts: Sequence[Recording]) -> Recording:
    first = parts[0]
    channels = _channels(source, parts)
    _require_one_date_order(source, parts)
    period = _mean_period(parts)
    states = {name: state for part in parts for name, state in part.states.items()}
    columns = {name: states[name].column if name in states else name for name in channels}

    slabs = []
    known_times = {}
    boundaries = []
    offsets = []
    start = 0
    for part in parts:
        assert isinstance(part.frames, Stored)
        latest = known_times.get(start - 1, part.extent[0])
        if part.has_times and first.has_times:
            shift = _shift(first.clock, part, latest)
        elif first.has_times or abs(part.duration / part.period - len(part)) > 0.5:
            raise Inseparable(source, "its counter shows lost frames")
        else:  # A later slab of a video starts at its own frame number.
            shift = start * period - part.extent[0]
        step = part.extent[0] + shift - latest
        if step < -SAME_TIME:
            # A clock that wraps or is set back makes sense only beside the rows before it.
            raise Inseparable(source, f"its time goes back at frame {start + 1:,}")
        if step > GAP_STEPS * period:
            boundaries.append(start)
        boundaries += [start + at for at in part.boundaries]
        slabs.append(_with_channels(part.frames.slabs[0], part, columns)._replace(shift=shift))
        known_times |= {start + at: time + shift for at, time in part.frames.known_times.items()}
        if part.clock:
            offsets += [(time + shift, offset) for time, offset in part.clock.offsets]
        start += len(part)

    is_one_rate = len({part.rate for part in parts}) == 1
    return first.replace(
        values=Stored(tuple(slabs), 0, start, known_times, first.has_times),
        channels=channels,
        states=states,
        name=str(source),
        source=source,
        rate=first.rate if is_one_rate else rate_of(period),
        labels=end_to_end([part.runs for part in parts]) if first.has_labels else None,
        answers=end_to_end([part.answers for part in parts]),
        clock=first.clock._replace(offsets=tuple(offsets)) if first.clock else None,
        boundaries=boundaries,
    )


def _require_one_date_order(source: Source, parts: Sequence[Recording]) -> None:
    """Where only some slabs had to guess the order, the others may have found the opposite."""
    guessed = [any(isinstance(note, MonthFirst) for note in part.notes) for part in parts]
    if any(guessed) and not all(guessed):
        raise Inseparable(source, "its dates are unclear without --day-first or --month-first")


def _mean_period(parts: Sequence[Recording]) -> float:
    timed = [part for part in parts if part.rate]
    if not timed:
        return 1.0
    return float(np.average([part.period for part in timed], weights=list(map(len, timed))))


def _shift(clock: Clock | None, part: Recording, latest: float) -> float:
    """What brings a slab's times, which count from its own first date, onto `clock`."""
    if clock is None or part.clock is None:
        return 0.0
    shift = round(part.clock.zero - clock.zero, 6)  # Clocks keep microseconds.
    if clock.dated:
        return shift
    # A time of day is on the day that puts it nearest to the `latest` time before it.
    return shift + DAY * float(np.ceil((latest - shift) / DAY - 0.5))


def _channels(source: Source, parts: Sequence[Recording]) -> list[str]:
    """The first slab's, in every state. An empty column that holds text later is no channel."""
    everywhere = set.intersection(*(set(_columns_of(part)) for part in parts))
    states = defaultdict(set)
    for part in parts:
        for name, state in part.states.items():
            states[state.column].add(name)
    channels = []
    counts, _, _ = parts[0].totals()
    for column, count in zip(_columns_of(parts[0]), counts, strict=True):
        if column in everywhere:
            channels += sorted(states[column]) or [column]
        elif count:
            raise Inseparable(source, f'the column "{column}" is a signal in only some of it')
    return list(dict.fromkeys(channels))


def _columns_of(part: Recording) -> list[str]:
    """The column of the file that each channel comes from."""
    return [part.states[name].column if name in part.states else name for name in part.channels]


def _with_channels(slab: Slab, part: Recording, columns: dict[str, str]) -> Slab:
    """The slab with all the channels of `columns`. A state that it lacks borrows a sibling."""
    own = {name: at for at, name in enumerate(part.channels)}
    siblings = {column: at for at, column in enumerate(_columns_of(part))}
    places = [own.get(name, siblings[column]) for name, column in columns.items()]
    absent = [name not in own for name in columns]
    return slab._replace(columns=np.array(places), absent=np.array(absent))
