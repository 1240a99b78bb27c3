"""Which column of a table of annotations is which."""

import re
from collections.abc import Iterable

import pandas as pd

from doae.errors import DoaeError
from doae.io.options import Options
from doae.io.text.dialect import distinct, line_error, plain_name
from doae.io.text.header import NUMBER, Row
from doae.io.text.stamps import DATE, TIME_OF_DAY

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


def annotation_table(source: str, rows: list[Row], options: Options) -> pd.DataFrame:
    """Cells as text, by line number, under the names of `ROLES` and "hint 0", "hint 1" and so on.

    `attrs["names"]` has each role's heading in the file.
    """
    rows = [row for row in rows if not (row[1][0].startswith("#") and len(row[1]) == 1)]
    for at, (_, cells) in enumerate(rows[:50]):
        names = distinct(cells)
        roles = _roles(names, options)
        # A line of a title block may have one such name, but then the rows below are wider.
        if (len(roles) > 1 and not any(map(MOMENT.fullmatch, cells))) or (
            "label" in roles and all(len(row) <= len(cells) for _, row in rows[at + 1 :])
        ):
            return _named(source, _frame(source, rows[at + 1 :], names), roles)
    return _nameless(source, rows)


def _roles(names: list[str], options: Options) -> dict[str, str]:
    given = {"label": options.label_column, "subject": options.subject_column}
    roles: dict[str, str] = {}
    for role, patterns in ROLES.items():
        own = [re.escape(plain_name(name)) for name in [given.get(role)] if name]
        matches = [x for p in own + patterns for x in names if re.fullmatch(p, plain_name(x))]
        matches = [name for name in matches if name not in roles.values()]
        # "End date" tells nothing more where there is an "End time".
        if matches := sorted(matches, key=lambda name: plain_name(name).endswith(" date")):
            roles[role] = matches[0]
    return roles


def _frame(source: str, rows: list[Row], names: Iterable[object]) -> pd.DataFrame:
    columns = list(names)
    for line, cells in rows:
        if len(cells) > len(columns):
            raise line_error(source, line, "more cells than the header. Quote text with commas.")
    padded = [cells + [""] * (len(columns) - len(cells)) for _, cells in rows]
    return pd.DataFrame(padded, [line for line, _ in rows], columns, dtype=str)


def _named(source: str, table: pd.DataFrame, roles: dict[str, str]) -> pd.DataFrame:
    hints = [name for name in table.columns if HINTS.fullmatch(plain_name(name))]
    roles |= {f"hint {number}": name for number, name in enumerate(hints)}
    if "label" not in roles and ("subject" not in roles or "start" in roles):
        # ELAN heads each tier's column with the tier's name.
        others = [x for x in table.columns if x not in roles.values() and table[x].ne("").any()]
        others = [name for name in others if not IGNORED.fullmatch(plain_name(name))]
        if len(others) != 1:
            raise DoaeError(
                f"{source}: it is not clear which column has the labels. Name it with "
                f"--label-column, from: {', '.join(others or table.columns)}."
            )
        roles["label"] = others[0]
    return _by_role(table, roles)


def _nameless(source: str, rows: list[Row]) -> pd.DataFrame:
    """A list of labels; or names, times and then a label, as from ELAN and Audacity."""
    if not rows:
        raise DoaeError(f"{source} holds no labels. Give a table of start, end and label.")
    width = max(len(cells) for _, cells in rows)
    if width == 1:
        return _by_role(_frame(source, rows, [0]), {"label": 0})
    while not any(map(MOMENT.fullmatch, rows[0][1])) and len(rows) > 1:
        rows = rows[1:]  # A title.
    table = _frame(source, rows, range(width))
    times = [at for at in range(width) if all(map(MOMENT.fullmatch, table[at]))]
    after = [at for at in range(width) if times and at > times[0] and at not in times]
    label = after[0] if after else width - 1
    times = [at for at in times if at != label]
    if not times:
        raise DoaeError(
            f"{source}: no columns of times and labels were found. Give it a header, "
            "such as file,start,end,label."
        )
    # ELAN may give each time in several spellings.
    shapes = {
        at: table[at].str.contains(":").any() * 2 + table[at].str.contains("[.,]").any()
        for at in times
    }
    times = [at for at in times if shapes[at] == max(shapes.values())] if len(times) > 3 else times
    if times[0] and not any(shapes.values()):
        raise line_error(
            source,
            table.index[0],
            "whole numbers under no header may be seconds or milliseconds. "
            "Add a header with columns such as start (ms), end (ms) and label.",
        )
    roles = dict(zip(("start", "end"), times, strict=False)) | {"label": label}
    hints = [at for at in table if at not in times and at != label]
    return _by_role(table, roles | {f"hint {number}": at for number, at in enumerate(hints)})


def _by_role(table: pd.DataFrame, roles: dict) -> pd.DataFrame:
    result = table[list(roles.values())].set_axis(list(roles), axis=1)
    result.attrs["names"] = {role: str(name) for role, name in roles.items()}
    return result
