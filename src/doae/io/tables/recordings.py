"""From a table to its recordings."""

from functools import partial

import numpy as np
import pandas as pd

from doae.errors import DoaeError, NotARecording
from doae.io.options import Options
from doae.io.table import Cells, Table
from doae.io.tables.columns import Role, Roles, find_roles, is_chosen
from doae.io.tables.counters import numbering
from doae.io.tables.keys import label_runs, only_subject, parts_of
from doae.io.tables.logs import (
    Tag,
    between_reports,
    is_irregular,
    is_log,
    sparse_columns,
    wide_tags,
)
from doae.io.tables.long import long_tags, refuse_turns, series_names
from doae.io.tables.on_grid import on_grid
from doae.io.tables.own_clocks import own_stamps, sensor_groups
from doae.io.tables.sensors import align
from doae.io.tables.sentinels import without_sentinels
from doae.io.tables.signals import Signals
from doae.io.tables.states import as_channels
from doae.io.tables.time_columns import other_clocks, stamp_column
from doae.io.text.local_times import as_elapsed
from doae.io.text.stamps import Stamps, read_stamps, require_rising
from doae.io.text.time_units import is_near_rate
from doae.recordings.details import Assumption, Source, State
from doae.recordings.recording import Recording
from doae.recordings.runs import Runs
from doae.recordings.timing import SAME_TIME, find_timing

# With gaps after more than this share of the frames, and more than a few, it may be a log.
MANY_GAPS_SHARE = 0.01
FEW_GAPS = 5


def split_table(table: Table, source: Source, options: Options) -> list[Recording]:
    """A recording for each subject in the table, and for each value of the split column."""
    return [
        from_table(table._replace(cells=cells), part, options)
        for part, cells in parts_of(table.cells, source, options)
    ]


def from_table(table: Table, source: Source, options: Options) -> Recording:
    """One recording. Its rows are frames, or else reports of single signals as in a log."""
    cells = table.cells
    if len(set(cells.names)) < len(cells.names):
        raise DoaeError(f"{source}: two columns share a name. Give each its own.")
    roles = find_roles(table, source, options)
    subject = None if roles.subject is None else only_subject(source, cells, roles.subject)
    times = stamp_column(cells, roles.clocks) if roles.clocks else None
    if roles.keys:
        recording = _from_long(table, times, source, roles, options)
    else:
        order = roles.clocks or roles.having(Role.COUNTER)
        refuse_turns(source, cells, order, roles.having(Role.TEXT, Role.IDENTIFIER))
        if times is None:
            recording = _from_untimed(table, source, roles, options)
        else:
            recording = _from_own_clocks(table, source, roles, options) or _from_timed(
                table, times, source, roles, options
            )
    recording.subject = subject
    return recording


def _from_untimed(table: Table, source: Source, roles: Roles, options: Options) -> Recording:
    """Each row is a frame. A counter may show where frames are lost."""
    cells = table.cells
    signals, notes = without_sentinels(Signals.among(cells, roles.signals), options)
    times, gaps = None, ()
    counters = sorted(roles.having(Role.COUNTER), key=lambda name: "frame" not in name.lower())
    if counters and (found := numbering(cells[counters[0]])):
        times, gaps = found.frames / (options.rate or 1), found.gaps
        notes.append(f'frames lie where "{counters[0]}" puts them')
    values, channels, states = _numbers(signals)
    return Recording(
        values,
        channels,
        rate=options.rate,
        labels=_labels(cells, roles),
        source=source,
        times=times,
        boundaries=gaps,
        states=states,
        lines=table.lines,
        notes=[*roles.notes, *notes],
    )


def _from_timed(
    table: Table, times: pd.Series, source: Source, roles: Roles, options: Options
) -> Recording:
    signals = Signals.among(table.cells, roles.signals)
    sparse = sparse_columns(signals)
    # For a log, --rate is that of the frames to be made, and says nothing of its rows.
    rate = None if sparse or options.max_gap else options.rate
    stamps = _read_times(table, source, options, rate, times)
    clocks = [x for x in other_clocks(signals, stamps.seconds) if not is_chosen(x, options)]
    notes = [*roles.notes, *map(Role.OTHER_TIME.note, clocks)]
    if clocks:
        signals = Signals.among(table.cells, [x for x in signals.names if x not in clocks])
    if not signals.names:
        raise NotARecording(source, f"it has no signal ({'; '.join(notes)})")
    labels = _labels(table.cells, roles)
    if is_log(signals, sparse, stamps.seconds, options):
        tags = wide_tags(signals.rows, stamps.seconds)
        recording = _from_tags(tags, stamps, labels, source, options)
    else:
        recording = _frames(signals, sparse, stamps, labels, source, options, table.lines)
        recording = at_given_rate(recording, options)
    recording.notes = (*notes, *stamps.notes, *recording.notes)
    return recording


def _from_own_clocks(
    table: Table, source: Source, roles: Roles, options: Options
) -> Recording | None:
    """None unless its sensors each have a clock. Labels go by the first."""
    groups = sensor_groups(table.cells.names, [*roles.clocks, *roles.likely_clocks], roles.signals)
    read = partial(_read_times, table, source, options, None)
    found = own_stamps(table.rows, list(groups), read) if groups else []
    if not found:
        return None
    sensors = []
    for (clock, names), stamps in zip(groups.items(), found, strict=True):
        own = Cells.of(table.rows.dropna(subset=clock))
        labels = None if sensors else _labels(own, roles)
        sensor = _frames(Signals.among(own, names), [], stamps, labels, source, options)
        note = f'"{clock}" is the time of {", ".join(names)}'
        sensors.append(sensor.with_notes([note, *stamps.notes]))
    recording = align(sensors, source, options.rate)
    notes = [role.note(name) for name, role in roles.set_aside.items() if name not in groups]
    return recording.replace(clock=found[0].clock, notes=[*notes, *recording.notes])


def _from_long(
    table: Table, times: pd.Series | None, source: Source, roles: Roles, options: Options
) -> Recording:
    if times is None:
        raise DoaeError(f"{source} has tags and values but no times. Give --time-column.")
    rows = table.rows
    names = series_names(rows[roles.keys])
    # Frame numbers are the only times that the rate of the frames to be made says anything of.
    rate = options.rate if roles.has_frame_numbers else None
    stamps = _read_times(table, source, options, rate, times, pd.factorize(names)[0])
    readings = rows[roles.signals]
    if options.missing_words:
        words = readings.astype(str).apply(lambda cells: cells.str.strip().str.lower())
        readings = readings.mask(words.isin(options.missing_words))
    tags, notes = long_tags(names, readings, stamps.seconds, table.decimal)
    if not tags:
        raise NotARecording(source, "none of its tags has numbers or states")
    recording = _from_tags(tags, stamps, _labels(table.cells, roles), source, options)
    return recording.replace(notes=[*roles.notes, *stamps.notes, *notes, *recording.notes])


def _read_times(
    table: Table,
    source: Source,
    options: Options,
    rate: float | None,
    column: pd.Series,
    series: np.ndarray | None = None,
) -> Stamps:
    """`series` numbers the tags of a long table, which may be sorted by them."""
    unit = options.time_unit or table.units.get(str(column.name), "")
    stamps = read_stamps(source, column, unit, rate, options.day_first, series)
    stamps = as_elapsed(source, column, stamps, options.timezone, series)
    if series is None:
        require_rising(source, column, stamps.seconds)
    return stamps


def _frames(
    signals: Signals,
    sparse: list[str],
    stamps: Stamps,
    labels: Runs | None,
    source: Source,
    options: Options,
    lines: np.ndarray | None = None,
) -> Recording:
    times = stamps.seconds
    rate, gaps, notes = find_timing(times)
    if len(gaps) > max(MANY_GAPS_SHARE * len(times), FEW_GAPS) and is_irregular(times):
        notes.append(
            Assumption("assumed that pauses are gaps; if it was logged on change, give --rate")
        )
    signals, guesses = without_sentinels(signals, options)
    if sparse:
        rows, filled = between_reports(signals.rows, sparse, times)
        signals = Signals.of(rows)
        notes += filled
    values, channels, states = _numbers(signals)
    return Recording(
        values,
        channels,
        rate=rate or options.rate,
        labels=labels,
        source=source,
        times=times,
        clock=stamps.clock,
        boundaries=gaps,
        states=states,
        lines=lines,
        notes=[*guesses, *notes],
    )


def at_given_rate(recording: Recording, options: Options) -> Recording:
    """Joining brings files to the given rate itself."""
    own, given = recording.rate, options.rate
    if not own or not given or is_near_rate(own, given) or options.join or options.join_pattern:
        return recording
    note = Assumption(f"its times show {own:.4g} Hz, so it is resampled to the --rate of {given:g}")
    resampled = align([recording], recording.source, given)
    return resampled.replace(clock=recording.clock, notes=[*recording.notes, note])


def _from_tags(
    tags: list[Tag], stamps: Stamps, labels: Runs | None, source: Source, options: Options
) -> Recording:
    notes = []
    for at, tag in enumerate(tags):
        signal, guesses = without_sentinels(Signals.of(tag.values.to_frame()), options)
        tags[at] = Tag(tag.times, signal.cells[signal.names[0]])
        notes += guesses
    recording = on_grid(tags, source, stamps.clock, options).with_notes(notes)
    if labels is None:
        return recording
    return recording.replace(labels=labels.at(_latest_rows(stamps.seconds, recording.times)))


def _labels(cells: Cells, roles: Roles) -> Runs | None:
    return None if roles.label is None else label_runs(cells, roles.label)


def _numbers(signals: Signals) -> tuple[np.ndarray, list[str], dict[str, State]]:
    """The values and names of the channels, and the states that some of them stand for."""
    if not signals.states:
        return signals.values, signals.names, {}
    channels, states = as_channels(signals.cells[name] for name in signals.names)
    return np.stack(list(channels.values())).T, list(channels), states


def _latest_rows(row_times: np.ndarray, times: np.ndarray) -> np.ndarray:
    """For each of `times`, the last row until then; the first if there is none yet."""
    order = np.argsort(row_times, kind="stable")
    return order[np.searchsorted(row_times[order], times + SAME_TIME).clip(1) - 1]
