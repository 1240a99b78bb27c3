"""Audacity's label tracks: a start, an end and a name on each line, with no header."""

import re

from doae.io.annotations.table import AnnotationTable, as_frame, tab_rows
from doae.recordings.details import Source

SIGNATURE = re.compile(r"\A\s*-?\d+[.,]\d{6}\t-?\d+[.,]\d{6}(\t|\n|\Z)")
# What begins the line that gives the frequencies of the label above.
FREQUENCIES = "\\"
# Such a line marks a track even where an editor or a script has dropped the six decimals.
WITH_FREQUENCIES = re.compile(r"(?m)^ *-?[\d.,]+\t-?[\d.,]+(\t.*)?\n\\\t")


def audacity_table(source: Source, text: str) -> AnnotationTable | None:
    if not SIGNATURE.match(text) and not WITH_FREQUENCIES.search(text):
        return None
    rows = [row for row in tab_rows(text) if row.cells[0] != FREQUENCIES]
    if any(len(row.cells) > 3 for row in rows):
        return None
    cells = as_frame(source, rows, ["start", "end", "label"])
    roles = {"start": "start", "end": "end", "label": "label"}
    is_unnamed = cells["label"].eq("")
    if is_unnamed.all():
        del roles["label"]
    table = AnnotationTable.of(source, cells, roles)
    if is_unnamed.any() and not is_unnamed.all():
        count, line = is_unnamed.sum(), is_unnamed.idxmax()
        return table.with_remark(f"stretches with no name are left out: {count}, from line {line}")
    return table
