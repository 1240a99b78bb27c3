"""What was read, for `doae inspect`."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from doae.io.label_columns import label_column_hint
from doae.parallel import on_workers
from doae.recordings.body_options import BodyOptions
from doae.recordings.inertial import inertial_remarks
from doae.recordings.label_copies import find_label_copies
from doae.recordings.labels import label_counts
from doae.recordings.odd_files import find_odd_files
from doae.recordings.overlaps import find_repeats, repeat_remarks
from doae.recordings.recording import Recording
from doae.workflows.describe_points import point_remarks

# Each gives whole sentences on what a fit would take for a body's points, or for inertial axes.
BODY_REMARKS: tuple[Callable[[Sequence[Recording], BodyOptions], list[str]], ...] = (
    point_remarks,
    inertial_remarks,
)


def describe(
    recordings: Sequence[Recording],
    remarks: Sequence[str],
    options: BodyOptions = BodyOptions(),  # noqa: B008
) -> dict[str, Any]:
    """Plain data: the recordings and their totals, the channels, labels, notes and warnings."""
    oddities = find_odd_files(recordings)
    repeats = find_repeats(recordings)
    odd = {at for oddity in oddities for at in oddity.numbers} | {x.number for x in repeats}
    rows = [_row(recording) | {"odd": at in odd} for at, recording in enumerate(recordings)]
    totals = {"recordings": len(rows), "subjects": len({row["subject"] for row in rows} - {None})}
    for name in ("frames", "seconds", "gaps", "missing", "labelled"):
        totals[name] = sum(row[name] or 0 for row in rows)
    return {
        "recordings": rows,
        "totals": totals,
        "channels": dict(Counter(name for r in recordings for name in r.channels)),
        "ranges": _ranges(recordings),
        "bodies": [line for remark in BODY_REMARKS for line in remark(recordings, options)],
        "labels": dict(sorted(sum(map(label_counts, recordings), Counter()).items())),
        "label_hint": "" if totals["labelled"] else label_column_hint(recordings),
        "notes": dict(Counter(note for r in recordings for note in r.notes)),
        "annotations": [
            {"file": r.name} | event._asdict() for r in recordings for event in r.events
        ],
        "warnings": [
            *(oddity.remark(recordings) for oddity in oddities),
            *repeat_remarks(recordings, repeats),
            *find_label_copies(recordings).remarks(),
            *remarks,
        ],
    }


def _row(recording: Recording) -> dict[str, Any]:
    return {
        "file": recording.name,
        "subject": recording.subject,
        "frames": len(recording),
        "channels": len(recording.channels),
        "rate": recording.rate,
        "start": recording.stamps(np.array(recording.extent[:1])).tolist()[0],
        "seconds": recording.duration if recording.rate else None,
        "gaps": len(recording.boundaries),
        "missing": int(np.sum(len(recording) - recording.totals()[0])),
        "labelled": label_counts(recording).total(),
    }


def _ranges(recordings: Sequence[Recording]) -> dict[str, Any]:
    """By channel: its unit, least, mean and greatest value, and count of missing values."""
    parts = np.hstack(list(on_workers(_extremes_and_totals, recordings, "Measuring")))
    names = [name for recording in recordings for name in recording.channels]
    by_recording = pd.DataFrame(parts.T, names, ["min", "max", "count", "sum", "missing"])
    groups = by_recording.groupby(level=0, sort=False)
    units = {name: unit for recording in recordings for name, unit in recording.units.items()}
    sums = groups.sum()
    table = pd.DataFrame(
        {
            "unit": pd.Series(units, dtype=object),
            "min": groups["min"].min(),
            "mean": sums["sum"] / sums["count"],
            "max": groups["max"].max(),
            "missing": sums["missing"].astype(int),
        },
        sums.index,
    )
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return dict(zip(table.index, rows, strict=True))


def _extremes_and_totals(recording: Recording) -> np.ndarray:
    """(5, channels): the least and greatest value, the count and sum, and the count missing."""
    least = greatest = np.full(len(recording.channels), np.nan)
    for _, part in recording.in_parts():
        least = np.fmin(least, np.fmin.reduce(part.values))
        greatest = np.fmax(greatest, np.fmax.reduce(part.values))
    counts, sums, _ = recording.totals()
    return np.stack([least, greatest, counts, sums, len(recording) - counts])
