"""BORIS's exports: aggregated events, and tabular events with a row for each START and STOP.

The user's own variables, under any names, come between the observation's columns and "Subject".
So each of BORIS's columns is the last of its name. Before version 8, tabular events follow a
block of facts on the observation.
"""

from collections.abc import Sequence

from doae.io.annotations.table import AnnotationTable, as_floats, as_frame
from doae.io.text.dialect import Row
from doae.recordings.details import Source

OBSERVATION = "Observation id"
NO_SUBJECT = "no focal subject"
OFFSET = "Time offset (s)"
# For each role, its names in the several versions and exports.
ROLES = {
    "subject": ["Subject"],
    "label": ["Behavior"],
    "start": ["Start (s)", "Time"],
    "end": ["Stop (s)"],
    "edge": ["Behavior type", "Status"],
    "rate": ["FPS (frame/s)", "FPS"],
}
HINTS = [OBSERVATION, "Media file name", "Media file path", "Media file", "Source"]


def boris_table(source: Source, rows: Sequence[Row]) -> AnnotationTable | None:
    at = next((at for at, row in enumerate(rows) if _is_header(row.cells)), None)
    if at is None:
        return None
    names = rows[at].cells
    cells = as_frame(source, rows[at + 1 :], names)
    cells = cells.loc[:, ~cells.columns.duplicated(keep="last")]
    for _, fact in rows[:at]:
        if fact[0] in (OBSERVATION, OFFSET) and len(fact) > 1:
            cells[fact[0]] = fact[1]
    roles = {}
    for role, choices in ROLES.items():
        if name := next((name for name in choices if name in cells), None):
            roles[role] = name
    if "start" not in roles:
        return None
    table = AnnotationTable.of(source, cells, roles, [name for name in HINTS if name in cells])
    modifiers = cells.filter(regex=r"^Modifiers?( #?\d+)?$").itertuples(index=False)
    if modifiers := ["|".join(row) for row in modifiers]:
        table = table._replace(rows=table.rows.assign(modifier=modifiers))
    if OFFSET in cells and as_floats(cells[OFFSET]).abs().gt(0).any():
        return table.with_remark(
            "BORIS has added its time offset to these times. If the recording starts with the "
            "video, take it off again with --label-offset"
        )
    return table


def _is_header(cells: list[str]) -> bool:
    return (
        ("Behavioral category" in cells or cells[0] == OBSERVATION)
        and "Behavior" in cells
        and "Subject" in cells
    )
