"""Where a labels.csv stands among the other sources of labels."""

from collections.abc import Sequence

from doae.io.annotations.entry import Entry


def ranked(entries: Sequence[Entry]) -> list[Entry]:
    """With the rows of a labels.csv, which come with rank 0, placed over other programs' files.

    A table in its own layout that is given after those is a correction, and stays above it. Rows
    with an origin go over that too, so that an edit in the labelling page always shows. A whole
    recording's class stays below everything, as the background to the stretches.
    """
    last_foreign = max((x.rank for x in entries if not x.in_own_layout), default=0)
    last_table = max((x.rank for x in entries if not x.origin), default=0)
    result = []
    for entry in entries:
        corrected = last_table if entry.origin else last_foreign
        if entry.rank == 0 and corrected and (entry.spans or entry.is_edit):
            entry = entry._replace(rank=corrected + 0.5)
        result.append(entry)
    return result
