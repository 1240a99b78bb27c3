"""Which column is which, in a table of annotations that no known program wrote."""

import re

import pandas as pd

from doae.errors import DoaeError
from doae.io.annotations.intervals import from_binary, is_binary
from doae.io.annotations.table import FRACTION, MOMENT, AnnotationTable, as_floats, as_frame
from doae.io.options import Options
from doae.io.text.dialect import Row, line_error
from doae.io.text.header import TITLE_ROWS
from doae.recordings.details import Source
from doae.recordings.marks import RANDOM, SUGGESTED
from doae.recordings.names import distinct, plain_name

# For each role, the names that it may have, the surest first.
ROLES = {
    "file": ["(file ?name|file|recording)( name| id)?"],
    "subject": ["(subject|participant)( id| name)?"],
    "label": [
        "labels?",
        "behaviou?r|annotation|activity|(sleep )?stages?|hypnogram|class",
        "events?|trial type|state|description|value|score",
    ],
    "tier": ["tier( name| id)?"],
    "date": ["(start )?date"],
    "start": [
        "(start|begin|onset|from)(?!.*(frame|sample))( .*)?",
        "(date )?time ?(stamp)?( (?!offset).*)?|datetime",
        "(start|begin|onset|from|first) ?(frame|sample).*|(frame|sample) (start|begin|onset|from)",
        "(frame|sample)s?( number| no| index| idx| id)?",
    ],
    "end": [
        "(end|stop|offset|to|until)(?!.*(frame|sample))( .*)?",
        "(end|stop|offset|to|last) ?(frame|sample).*|(frame|sample) (end|stop|offset|to)",
    ],
    "duration": ["(duration|length)( .*)?"],
    "epoch": ["epoch( number| no)?"],
    "edge": ["status|behaviou?r type"],
    "modifier": ["modifiers?( 1)?"],
    "rate": ["fps( .*)?|frame rate"],
    "confidence": ["confidence"],
    "origin": ["origin"],
}
HINTS = re.compile("observation id|media file( name| path)?|source|file path|video")
IGNORED = re.compile(
    r"(start|begin|end|stop|duration|comments?|notes?|why|modifiers?|unnamed)( .*)?"
)
SUGGESTED_COLUMNS = ["file", "start", "end", "label", "origin", "why"]
# A start, an end and a duration. More columns of times are other spellings of these.
MOST_TIME_COLUMNS = 3


def annotation_table(source: Source, rows: list[Row], options: Options) -> AnnotationTable:
    rows = [row for row in rows if not _is_comment(row)]
    for at, (_, cells) in enumerate(rows[:TITLE_ROWS]):
        names = distinct(cells)
        roles = _roles(names, options)
        if _is_header(cells, roles, rows[at + 1 :]):
            below = _with_pasted_rows(rows[at + 1 :], names)
            return _under_header(source, as_frame(source, below, names), roles)
    return _without_header(source, rows)


def _is_comment(row: Row) -> bool:
    return len(row.cells) == 1 and row.cells[0].startswith("#")


def _is_header(cells: list[str], roles: dict[str, str], below: list[Row]) -> bool:
    if not roles or _has_moment(cells):
        return False
    # A line of a title block may have one such name, but then the rows below are wider.
    return len(roles) > 1 or (
        bool(roles.keys() & {"label", "start"}) and all(len(x.cells) <= len(cells) for x in below)
    )


def _with_pasted_rows(rows: list[Row], names: list[str]) -> list[Row]:
    """Rows from `doae suggest` are fitted to a header that lacks their last columns."""
    if not {"file", "start", "end", "label"} <= set(names):
        return rows
    fitted = []
    for line, cells in rows:
        if cells == SUGGESTED_COLUMNS:
            continue
        given = dict(zip(SUGGESTED_COLUMNS, cells, strict=False))
        # Under a header as wide as they are, a row may as well be in the header's own order.
        if len(cells) > len(names) and given.get("origin") in (SUGGESTED, RANDOM):
            cells = [given.get(name, "") for name in names]
        fitted.append(Row(line, cells))
    return fitted


def _has_moment(cells: list[str]) -> bool:
    return any(map(MOMENT.fullmatch, cells))


def _roles(names: list[str], options: Options) -> dict[str, str]:
    """The name that has each role."""
    given = {"label": options.label_column, "subject": options.subject_column}
    roles: dict[str, str] = {}
    for role, patterns in ROLES.items():
        if given_name := given.get(role):
            patterns = [re.escape(plain_name(given_name)), *patterns]
        free = [name for name in names if name not in roles.values()]
        matches = [x for pattern in patterns for x in free if re.fullmatch(pattern, plain_name(x))]
        if matches:
            # "End date" tells nothing more where there is an "End time".
            roles[role] = min(matches, key=lambda name: plain_name(name).endswith(" date"))
    return roles


def _under_header(source: Source, cells: pd.DataFrame, roles: dict[str, str]) -> AnnotationTable:
    hints = [name for name in cells.columns if HINTS.fullmatch(plain_name(name))]
    others = [
        name
        for name in cells.columns
        if name not in (*roles.values(), *hints)
        and cells[name].ne("").any()
        and not IGNORED.fullmatch(plain_name(name))
    ]
    only_names_subjects = "subject" in roles and "start" not in roles
    if "label" in roles or only_names_subjects or not others:
        is_own = not hints and all(plain_name(name) == role for role, name in roles.items())
        return AnnotationTable.of(source, cells, roles, hints)._replace(in_own_layout=is_own)
    has_moments = "start" in roles and roles.keys().isdisjoint({"end", "duration"})
    if has_moments and is_binary(cells.filter(others)):
        return from_binary(AnnotationTable.of(source, cells, roles, hints), cells.filter(others))
    if len(others) > 1:
        raise DoaeError(
            f"{source}: it is not clear which column has the labels. Name it with "
            f"--label-column, from: {', '.join(others)}."
        )
    return AnnotationTable.of(source, cells, roles | {"label": others[0]}, hints)


def _without_header(source: Source, rows: list[Row]) -> AnnotationTable:
    """A list of labels; or names, times and then a label."""
    if not rows:
        raise DoaeError(f"{source} holds no labels. Give a table of start, end and label.")
    names = [str(at) for at in range(max(len(row.cells) for row in rows))]
    if len(names) == 1:
        return AnnotationTable.of(source, as_frame(source, rows, names), {"label": names[0]})
    while len(rows) > 1 and not _has_moment(rows[0].cells):
        rows = rows[1:]  # A title.
    cells = as_frame(source, rows, names)

    times = [name for name in names if all(map(MOMENT.fullmatch, cells[name]))]
    if times == names and _are_unnamed_stretches(cells):
        return AnnotationTable.of(source, cells, {"start": names[0], "end": names[1]})
    # The label is the first text after a time, or else the last column.
    after_a_time = names[names.index(times[0]) :] if times else []
    label = next((name for name in after_a_time if name not in times), names[-1])
    times = [name for name in times if name != label]
    if not times:
        raise DoaeError(
            f"{source}: no columns of times and labels were found. Give it a header, "
            "such as file,start,end,label."
        )
    clarity = {name: _clarity(cells[name]) for name in times}
    clearest = max(clarity.values())
    if len(times) > MOST_TIME_COLUMNS:
        times = [name for name in times if clarity[name] == clearest]
    # Tables that start with their times are in seconds. Those that start with a tier may be in ms.
    if times[0] != names[0] and not any(clearest):
        raise line_error(
            source,
            cells.index[0],
            "whole numbers under no header may be seconds or milliseconds. "
            "Add a header with columns such as start (ms), end (ms) and label.",
        )
    roles = dict(zip(("start", "end"), times, strict=False)) | {"label": label}
    hints = [name for name in names if name not in times and name != label]
    return AnnotationTable.of(source, cells, roles, hints)


def _are_unnamed_stretches(cells: pd.DataFrame) -> bool:
    """Whether two columns are starts and ends, and not times and the numbers of classes."""
    if len(cells.columns) != 2:
        return False
    starts, ends = (column for _, column in cells.items())
    return any(_clarity(ends)) or bool((as_floats(ends) > as_floats(starts)).all())


def _clarity(times: pd.Series) -> tuple[bool, bool]:
    """Whether they have colons, and fractions: what shows their unit, the surest first."""
    return bool(times.str.contains(":").any()), bool(times.str.contains(FRACTION).any())
