"""Where a labels.csv stands among the other sources of labels."""

from collections.abc import Sequence
from pathlib import Path

from doae.io.annotations.entry import Entry

# The files that are given have the ranks 1, 2, ..., so these steps stay below the next.
OVER_A_FILE = 0.5
OVER_SUBFOLDERS = 0.25


def ranked(entries: Sequence[Entry]) -> list[Entry]:
    """With the rows of a labels.csv, which come with rank 0, placed over other programs' files.

    A table in its own layout that is given after those is a correction, and stays above it. Rows
    with an origin go over that too, so that an edit in the labelling page always shows. A whole
    recording's class stays below everything, as the background to the stretches.
    """
    last_foreign = max((x.rank for x in entries if not x.in_own_layout), default=0)
    last_table = max((x.rank for x in entries if not x.origin), default=0)
    # The page writes to the outermost labels.csv, which therefore corrects those in its subfolders.
    found = {x.source.file for x in entries if x.rank == 0}
    outermost = min(found, key=lambda file: len(Path(file).absolute().parts), default=None)
    result = []
    for entry in entries:
        corrected = last_table if entry.origin else last_foreign
        if entry.rank == 0 and corrected and (entry.spans or entry.is_edit):
            entry = entry._replace(rank=corrected + OVER_A_FILE)
        if entry.origin and entry.source.file == outermost and len(found) > 1:
            entry = entry._replace(rank=entry.rank + OVER_SUBFOLDERS)
        result.append(entry)
    return result
