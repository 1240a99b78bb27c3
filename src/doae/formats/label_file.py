"""labels.csv: labels and subjects for the recordings beside it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.formats.clock import words_of
from doae.formats.columns import tidy_name
from doae.formats.output import unescape
from doae.formats.text import find_delimiter, line_error, read_text, split_rows
from doae.recordings.recording import Recording

NAME = "labels.csv"
UNKNOWN = "unknown"
# Times past this are Unix times, not seconds from the start.
EPOCH = 1e8


class Entry(NamedTuple):
    path: Path
    line: int
    file: str
    label: str
    subject: str
    start: float | None
    end: float | None

    def error(self, problem: str) -> DoaeError:
        return line_error(self.path, self.line, problem)


def read_entries(path: Path) -> list[Entry]:
    text = read_text(path)
    names, entries = None, []
    for line, cells in split_rows(path, text, find_delimiter(text)):
        if names is None:
            found = [_column_name(cell) for cell in cells]
            names = found if "file" in found and {"label", "subject"} & set(found) else None
            continue
        if len(cells) > len(names):
            raise line_error(path, line, "more cells than the header has. Quote text with commas.")
        row = dict(zip(names, cells, strict=False))
        if cells[0].startswith("#") and len(cells) == 1:
            continue
        if not row.get("file"):
            raise line_error(path, line, "the file is blank. Name the recording on every row.")
        label = tidy_name(row.get("label", ""))
        # In a prediction that is read back, "unknown" is the lack of a label.
        label = "" if label == UNKNOWN and "confidence" in names else label
        file = unescape(row["file"]).replace("\\", "/").removeprefix("./")
        times = [_seconds(path, line, row.get(name, "")) for name in ("start", "end")]
        entries.append(Entry(path, line, file, label, tidy_name(row.get("subject", "")), *times))
    if names is None or ("time" in names and "start" not in names) or "duration" in names:
        raise DoaeError(
            f"{path} needs the columns file and label, and may have start, end and subject. "
            "If it is something else, give it another name."
        )
    return entries


def apply_entries(recording: Recording, entries: Sequence[Entry]) -> Recording:
    """Intervals override a whole-file label, and both override a label column."""
    labels = np.full(len(recording), None) if recording.labels is None else recording.labels.copy()
    times, subject = recording.times, None
    for timed in (False, True):
        given = np.full(len(recording), None)
        for entry in entries:
            if entry.label and timed == ((entry.start, entry.end) != (None, None)):
                frames = _frames(entry, times, recording.period)
                others = {str(x).casefold() for x in set(given[frames]) - {None}}
                for other in others - {entry.label.casefold()}:
                    raise entry.error(
                        f'"{entry.label}" overlaps "{other}" in {entry.file}. '
                        "Give each moment one label, with start and end in seconds."
                    )
                labels[frames] = given[frames] = entry.label
    for entry in entries:
        if subject and entry.subject and subject.casefold() != entry.subject.casefold():
            raise entry.error(
                f'{entry.file} already has the subject "{subject}". Give it only one.'
            )
        subject = subject or entry.subject
    return recording.replace(labels=labels, subject=subject or recording.subject)


def _column_name(cell: str) -> str:
    first = next(iter(words_of(cell)), "")
    synonyms = {"filename": "file", "stop": "end", "begin": "start", "labels": "label"}
    return synonyms.get(first, first)


def _seconds(path: Path, line: int, cell: str) -> float | None:
    """A number of seconds, or [hours:]minutes:seconds."""
    if not cell:
        return None
    try:
        parts = [float(part) for part in cell.replace(",", ".").replace("−", "-").split(":")]
    except ValueError:
        parts = [np.nan]
    if not np.isfinite(parts).all() or len(parts) > 3:
        raise line_error(path, line, f'"{cell}" is not a time. Give start and end in seconds.')
    return float(np.polyval(parts, 60))


def _frames(entry: Entry, times: np.ndarray, period: float) -> slice:
    start = -np.inf if entry.start is None else entry.start
    end = np.inf if entry.end is None else entry.end
    if end <= start:
        raise entry.error(f"it ends at {end:g} s, not after its start at {start:g} s. Correct it.")
    if times[0] > EPOCH > (entry.start or entry.end or 0):
        times = times - times[0]
    if start > times[-1] + period or end < times[0]:
        raise entry.error(
            f"{start:g} to {end:g} s is outside {entry.file}, which runs from {times[0]:g} to "
            f"{times[-1]:g} s. Give times in seconds, as the recording counts them."
        )
    # Times written to a few decimals must still name their own frame.
    return slice(*np.searchsorted(times, np.array([start, end]) - 0.05 * period).tolist())
