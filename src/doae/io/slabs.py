"""A file too large for memory: read in slabs, as if each were a file, and stitched together."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from pyarrow import parquet

from doae.errors import DoaeError, NotARecording
from doae.io.formats.arrays import open_npy, read_npy
from doae.io.formats.extras import parsing
from doae.io.formats.sheets import PARQUET, as_read
from doae.io.options import Options
from doae.io.tables.columns import holds_names
from doae.io.tables.recordings import DELIMITED, key_columns, split_table
from doae.io.text.header import long_columns
from doae.io.text.parsing import read_lines
from doae.recordings.chunks import chunks
from doae.recordings.clock import DAY, Clock
from doae.recordings.intake import STATE, state_of
from doae.recordings.recording import Recording
from doae.recordings.runs import end_to_end
from doae.recordings.stored import Slab, Stored
from doae.recordings.timing import GAP_STEPS

Read = Callable[[], list[Recording]]


class Inseparable(NotARecording):
    """A slab that does not mean the same without the rest of its file."""


def slab_readers(path: Path, count: int, options: Options) -> list[Read]:
    """About `count` readers that cover the file; none if its kind is only read whole."""
    suffix = path.suffix.lower()
    if suffix in DELIMITED:
        return [partial(_read_bytes, path, options, *x) for x in _byte_ranges(path, count)]
    if suffix in PARQUET:
        with parsing(path, "Parquet"):
            layout = parquet.read_metadata(path)
        firsts = np.cumsum(
            [1, *(layout.row_group(x).num_rows for x in range(layout.num_row_groups))]
        )
        groups = (x.own for x in chunks(layout.num_row_groups, layout.num_row_groups // count or 1))
        return [partial(_read_row_groups, path, options, x, int(firsts[x.start])) for x in groups]
    if suffix == ".npy" and 0 < (array := open_npy(path)).ndim < 3:
        rows = (x.own for x in chunks(len(array), -(-len(array) // count)))
        return [partial(read_npy, path, options, x) for x in rows]
    return []


def stitched(
    path: Path, slabs: Sequence[list[Recording] | NotARecording], options: Options
) -> list[Recording]:
    """The file's recordings, from those of its slabs. Names are what follows the path."""
    parts = defaultdict(list)
    for found in slabs:
        if isinstance(found, NotARecording):
            raise Inseparable(path, found.args[1])
        for part in found:
            split = str(part.name).rpartition("#")[2] if options.split_column else ""
            parts[(part.subject or "").casefold(), split.casefold()].append((split, part))
    several = len({subject for subject, _ in parts}) > 1
    recordings = []
    for own in parts.values():
        keys = filter(None, [own[0][1].subject if several else None, own[0][0]])
        recordings.append(_stitched(path, "#".join(["", *keys]), [part for _, part in own]))
    return recordings


def _byte_ranges(path: Path, count: int) -> list[tuple[int, int, int]]:
    """The start, length and first line of ranges that hold whole lines."""
    ranges, line, size = [], 1, -(-path.stat().st_size // count)
    with path.open("rb") as file:
        while data := file.read(size) + file.readline(size):
            if b"\0" in data[:4096] or b"\n" not in data:
                return []  # UTF-16, or lines that end otherwise.
            ranges.append((file.tell() - len(data), len(data), line))
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
    return ranges


def _read_bytes(path: Path, options: Options, start: int, size: int, line: int) -> list[Recording]:
    with parsing(path, "text"), path.open("rb") as file:
        file.seek(start)
        data = file.read(size)
    return _recordings(path, read_lines(path, data, line, partial(holds_names, options)), options)


def _read_row_groups(path: Path, options: Options, groups: slice, row: int) -> list[Recording]:
    with parsing(path, "Parquet"), parquet.ParquetFile(path) as file:
        table = file.read_row_groups(range(groups.start, groups.stop)).to_pandas()
    return [x.replace(lines=None) for x in _recordings(path, as_read(table, options, row), options)]


def _recordings(path: Path, table: pd.DataFrame, options: Options) -> list[Recording]:
    for name in filter(None, key_columns(table, str(path), options)):
        if table[name].head(1).hasnans:
            raise Inseparable(path, f'the column "{name}" has empty cells')
    if not long_columns(list(table.columns)):
        found = split_table(table, str(path), options)
        if sum(map(len, found)) == len(table) and all(x.max_gap is None for x in found):
            return found
    raise Inseparable(path, "its rows are not frames")


def _stitched(path: Path, name: str, parts: Sequence[Recording]) -> Recording:
    first, channels = parts[0], _channels(path, parts)
    doubts = {tuple(x for x in part.notes if x.startswith("assumed")) for part in parts}
    if len(doubts) > 1 and any("month first" in x for notes in doubts for x in notes):
        raise Inseparable(path, "its dates are unclear without --day-first or --month-first")
    lengths = [len(part) for part in parts if part.rate]
    period = np.average([x.period for x in parts if x.rate], weights=lengths) if lengths else 1.0
    slabs, landmarks, boundaries, offsets, start = [], {}, [], [], 0
    for part in parts:
        assert isinstance(part.frames, Stored)
        end = landmarks.get(start - 1, part.extent[0])
        shift = _shift(first.clock, part, end) if part.has_times else start * period
        step = part.extent[0] + shift - end
        if step < -1e-6:
            raise DoaeError(
                f"{path}{name}: time goes back at frame {start + 1:,}. Sort the rows by time, or "
                "name the column that tells recordings apart with --split-column."
            )
        slabs.append(_with_channels(part.frames.slabs[0], part.channels, channels, shift))
        landmarks |= {start + at: time + shift for at, time in part.frames.known_times.items()}
        boundaries += [start] * bool(step > GAP_STEPS * period) + [
            start + x for x in part.boundaries
        ]
        offsets += [(time + shift, x) for time, x in (part.clock.offsets if part.clock else ())]
        start += len(part)
    return first.replace(
        values=Stored(tuple(slabs), 0, start, landmarks, first.has_times),
        channels=channels,
        name=name,
        rate=float(f"{1 / period:.6g}")
        if lengths and len({x.rate for x in parts}) > 1
        else first.rate,
        labels=end_to_end([part.runs for part in parts]) if first.has_labels else None,
        clock=first.clock and first.clock._replace(offsets=tuple(offsets)),
        boundaries=boundaries,
    )


def _shift(clock: Clock | None, part: Recording, end: float) -> float:
    """Dates count from a slab's own first row."""
    shift = round(part.clock.zero - clock.zero, 6) if clock and part.clock else 0.0
    days = np.ceil((end - shift) / DAY - 0.5) if clock and not clock.dated else 0
    return shift + DAY * float(days)


def _channels(path: Path, parts: Sequence[Recording]) -> list[str]:
    """The first slab's, in every state. An empty column that holds text later is no channel."""
    channels, everywhere = [], set.intersection(*(set(map(state_of, x.channels)) for x in parts))
    for column, count in zip(parts[0].channels, parts[0].totals()[0], strict=True):
        if (name := state_of(column)) in everywhere:
            own = {x for part in parts for x in part.channels if state_of(x) == name}
            channels += sorted(x for x in own if STATE in x) or [name]
        elif count:
            raise Inseparable(path, f'the column "{name}" is a signal in only some of it')
    return list(dict.fromkeys(channels))


def _with_channels(slab: Slab, own: Sequence[str], channels: Sequence[str], shift: float) -> Slab:
    places = {state_of(name): at for at, name in enumerate(own)}
    columns = [own.index(x) if x in own else places[state_of(x)] for x in channels]
    return slab._replace(columns=np.array(columns), absent=~np.isin(channels, own), shift=shift)
