"""Campbell Scientific's TOA5: lines for the logger, the names, the units and the processing."""

from doae.io.formats.makers.export import Export
from doae.io.tables.columns import Role
from doae.recordings.recording import Recording

HEADER_LINES = 4
COUNTER = "RECORD"


def read_toa5(file: Export) -> list[Recording]:
    """The last two lines may have only empty cells, and so be no rows."""
    header = {row.line - file.rows[0].line: row.cells for row in file.rows[:HEADER_LINES]}
    at = sum(line < HEADER_LINES for line in header)
    table = file.table(file.cells(1), at, units=header.get(2, []))
    if COUNTER not in table.rows or "TIMESTAMP" not in table.rows:
        return file.stamped(table)
    recordings = file.stamped(table.with_rows(table.rows.drop(columns=COUNTER)))
    return [recording.with_notes([Role.UNUSED.note(COUNTER)]) for recording in recordings]
