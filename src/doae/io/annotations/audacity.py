"""Audacity's label tracks: a start, an end and a name on each line, with no header."""

import re

from doae.io.annotations.table import AnnotationTable, as_frame, tab_rows
from doae.io.annotations.track import Track
from doae.recordings.details import Source

SIGNATURE = re.compile(r"\A\s*-?\d+[.,]\d{6}\t-?\d+[.,]\d{6}(\t|\n|\Z)")
# What begins the line that gives the frequencies of the label above.
FREQUENCIES = "\\"
# Such a line marks a track even where an editor or a script has dropped the six decimals.
WITH_FREQUENCIES = re.compile(r"(?m)^ *-?[\d.,]+\t-?[\d.,]+(\t.*)?\n\\\t")


def audacity_table(source: Source, text: str) -> AnnotationTable | None:
    is_empty_track = not text and source.file.lower().endswith(".txt")
    if not (is_empty_track or SIGNATURE.match(text) or WITH_FREQUENCIES.search(text)):
        return None
    rows = [row for row in tab_rows(text) if row.cells[0] != FREQUENCIES]
    if any(len(row.cells) > 3 for row in rows):
        return None
    cells = as_frame(source, rows, ["start", "end", "label"])
    roles = {"start": "start", "end": "end", "label": "label"}
    is_unnamed = cells["label"].eq("")
    if is_unnamed.all() and not is_empty_track:
        del roles["label"]
    table = AnnotationTable.of(source, cells, roles)
    if is_unnamed.any() and not is_unnamed.all():
        count, line = is_unnamed.sum(), is_unnamed.idxmax()
        return table.with_remark(f"stretches with no name are left out: {count}, from line {line}")
    return table


def audacity_file(track: Track) -> bytes:
    lines = [f"{start:.6f}\t{end:.6f}\t{label}\n" for start, end, label in track.events]
    return "".join(lines).encode()
