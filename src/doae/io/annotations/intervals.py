"""Tables that say in other ways when a behaviour holds, as one row for each interval."""

from collections import defaultdict

import numpy as np
import pandas as pd

from doae.io.annotations.table import AnnotationTable, as_floats
from doae.io.text.dialect import line_error
from doae.recordings.runs import find_runs

# A cell of a binary table says whether its behaviour holds.
HOLDS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False, "": False}


def has_edges(table: AnnotationTable) -> bool:
    rows = table.rows
    if "edge" not in rows or "start" not in rows or "end" in rows:
        return False
    return bool(rows["edge"].str.upper().isin(["START", "POINT"]).any())


def from_edges(table: AnnotationTable) -> AnnotationTable:
    """From a row for each START, STOP and POINT.

    A STOP closes a START of its behaviour, subject and observation: that with its modifiers, or
    else the only one.
    """
    source, rows, headings, *_ = table
    keys = rows.filter(["file", "subject", "label", *table.hint_roles[:1]]).itertuples(index=False)
    modifiers = rows["modifier"] if "modifier" in rows else [""] * len(rows)
    edges = rows["edge"].str.upper()
    ends = rows["start"].copy()
    open_lines = defaultdict(dict)
    for line, key, modifier, edge in zip(rows.index, keys, modifiers, edges, strict=True):
        own = open_lines[key]
        if edge == "STOP" and len(own) == 1:
            [modifier] = own
        if edge == "START" and modifier not in own:
            own[modifier] = line
        elif edge == "STOP" and modifier in own:
            ends[own.pop(modifier)] = rows["start"][line]
        elif edge in ("START", "STOP"):
            raise line_error(source, line, f"this {edge} has no partner. Add it, or remove this.")
    if unclosed := [line for own in open_lines.values() for line in own.values()]:
        raise line_error(
            source, min(unclosed), "this START has no STOP. Add it, or remove this row."
        )
    intervals = rows.assign(end=ends)[edges != "STOP"]
    return table._replace(rows=intervals, headings=headings | {"end": headings["start"]})


def is_binary(columns: pd.DataFrame) -> bool:
    return not columns.empty and bool(columns.map(str.lower).isin(list(HOLDS)).to_numpy().all())


def from_binary(table: AnnotationTable, behaviours: pd.DataFrame) -> AnnotationTable:
    """From a row for each moment, and a column of ones and zeros for each behaviour."""
    rows = table.rows
    starts = rows["start"]
    # A row lasts until its recording's next. The last lasts a step or, by the clock, to the end.
    keys = [rows[role] for role in ("file", "subject") if role in rows] or np.zeros(len(rows))
    numbers = as_floats(starts)
    stepped = (numbers + numbers.diff().median()).map(str, na_action="ignore")
    following = starts.groupby(keys).shift(-1)
    ends = following.fillna(stepped).fillna("")
    firsts = np.flatnonzero(following.isna().to_numpy()[:-1]) + 1
    intervals = []
    for name, column in behaviours.items():
        runs = find_runs(column.str.lower().map(HOLDS).to_numpy(bool), firsts.tolist())
        own_ends = ends.to_numpy()[runs.stops[runs.values] - 1]
        intervals.append(rows.iloc[runs.starts[runs.values]].assign(end=own_ends, label=str(name)))
    headings = table.headings | {"end": table.headings["start"]}
    return table._replace(rows=pd.concat(intervals), headings=headings)
