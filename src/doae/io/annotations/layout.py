"""Which column of a table of annotations is which."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from doae.errors import DoaeError
from doae.io.options import Options
from doae.io.text.dialect import Row, line_error, padded
from doae.io.text.header import TITLE_ROWS
from doae.io.text.numbers import NUMBER
from doae.io.text.stamps import DATE, TIME_OF_DAY
from doae.recordings.details import Source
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
    "date": ["(start )?date"],
    "start": ["(start|begin|onset|from)( .*)?", "(date )?time ?(stamp)?( (?!offset).*)?|datetime"],
    "end": ["(end|stop|offset|to|until)( .*)?"],
    "duration": ["(duration|length)( .*)?"],
    "epoch": ["epoch( number| no)?"],
    "edge": ["status|behaviou?r type"],
    "confidence": ["confidence"],
}
HINTS = re.compile("observation id|media file( name| path)?|source|file path|video")
IGNORED = re.compile(r"(start|begin|end|stop|duration|comments?|notes?|tier|modifiers?)( .*)?")
MOMENT = re.compile(f"(?:{NUMBER.pattern})|{TIME_OF_DAY}|(?:{DATE}).*", re.I)
# A start, an end and a duration. More columns of times are other spellings of these.
MOST_TIME_COLUMNS = 3


class AnnotationTable(NamedTuple):
    source: Source
    rows: pd.DataFrame
    """Cells as text, by line number: under the names of `ROLES`, and then any hints."""
    headings: dict[str, str]
    """What the file calls each of those columns."""

    @property
    def hint_roles(self) -> list[str]:
        """The columns that may name a recording."""
        return [role for role in self.rows.columns if role not in ROLES]


def annotation_table(source: Source, rows: list[Row], options: Options) -> AnnotationTable:
    rows = [row for row in rows if not _is_comment(row)]
    for at, (_, cells) in enumerate(rows[:TITLE_ROWS]):
        names = distinct(cells)
        roles = _roles(names, options)
        if _is_header(cells, roles, rows[at + 1 :]):
            return _under_header(source, _frame(source, rows[at + 1 :], names), roles)
    return _without_header(source, rows)


def _is_comment(row: Row) -> bool:
    return len(row.cells) == 1 and row.cells[0].startswith("#")


def _is_header(cells: list[str], roles: dict[str, str], below: list[Row]) -> bool:
    if len(roles) > 1 and not _has_moment(cells):
        return True
    # A line of a title block may have one such name, but then the rows below are wider.
    return "label" in roles and all(len(row.cells) <= len(cells) for row in below)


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


def _frame(source: Source, rows: list[Row], names: Iterable[str]) -> pd.DataFrame:
    columns = list(names)
    for line, cells in rows:
        if len(cells) > len(columns):
            raise line_error(source, line, "more cells than the header. Quote text with commas.")
    cells = [padded(row.cells, len(columns)) for row in rows]
    return pd.DataFrame(cells, [row.line for row in rows], columns, dtype=str)


def _under_header(source: Source, table: pd.DataFrame, roles: dict[str, str]) -> AnnotationTable:
    hints = [name for name in table.columns if HINTS.fullmatch(plain_name(name))]
    only_names_subjects = "subject" in roles and "start" not in roles
    if "label" not in roles and not only_names_subjects:
        # ELAN heads each tier's column with the tier's name.
        others = [
            name
            for name in table.columns
            if name not in (*roles.values(), *hints)
            and table[name].ne("").any()
            and not IGNORED.fullmatch(plain_name(name))
        ]
        if len(others) != 1:
            raise DoaeError(
                f"{source}: it is not clear which column has the labels. Name it with "
                f"--label-column, from: {', '.join(others or table.columns)}."
            )
        roles = roles | {"label": others[0]}
    return _by_role(source, table, roles, hints)


def _without_header(source: Source, rows: list[Row]) -> AnnotationTable:
    """A list of labels; or names, times and then a label, as from ELAN and Audacity."""
    if not rows:
        raise DoaeError(f"{source} holds no labels. Give a table of start, end and label.")
    names = [str(at) for at in range(max(len(row.cells) for row in rows))]
    if len(names) == 1:
        return _by_role(source, _frame(source, rows, names), {"label": names[0]}, [])
    while len(rows) > 1 and not _has_moment(rows[0].cells):
        rows = rows[1:]  # A title.
    table = _frame(source, rows, names)

    # The label is the first text after a time, or else the last column.
    times = [name for name in names if all(map(MOMENT.fullmatch, table[name]))]
    after_a_time = names[names.index(times[0]) :] if times else []
    label = next((name for name in after_a_time if name not in times), names[-1])
    times = [name for name in times if name != label]
    if not times:
        raise DoaeError(
            f"{source}: no columns of times and labels were found. Give it a header, "
            "such as file,start,end,label."
        )
    clarity = {name: _clarity(table[name]) for name in times}
    clearest = max(clarity.values())
    if len(times) > MOST_TIME_COLUMNS:  # ELAN may give each time in several spellings.
        times = [name for name in times if clarity[name] == clearest]
    # Audacity starts with its times, in seconds. ELAN starts with a tier, and may count in ms.
    if times[0] != names[0] and not any(clearest):
        raise line_error(
            source,
            table.index[0],
            "whole numbers under no header may be seconds or milliseconds. "
            "Add a header with columns such as start (ms), end (ms) and label.",
        )
    roles = dict(zip(("start", "end"), times, strict=False)) | {"label": label}
    hints = [name for name in names if name not in times and name != label]
    return _by_role(source, table, roles, hints)


def _clarity(times: pd.Series) -> tuple[bool, bool]:
    """Whether they have colons, and fractions: what shows their unit, the surest first."""
    return bool(times.str.contains(":").any()), bool(times.str.contains("[.,]").any())


def _by_role(
    source: Source, table: pd.DataFrame, roles: dict[str, str], hints: list[str]
) -> AnnotationTable:
    headings = roles | {f"hint {number}": name for number, name in enumerate(hints)}
    rows = table[list(headings.values())].set_axis(list(headings), axis=1)
    return AnnotationTable(source, rows, headings)
