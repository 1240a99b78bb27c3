"""Reading ELAN's export as delimited text.

The export has either a header and a column for each tier, or no header and rows of: the tier,
the participant, the begin time, end time and duration, the annotation, and the document's name.
All but the annotation can be switched off, and each time can come in several spellings.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from doae.io.annotations.elan import EAF, tier_table
from doae.io.annotations.table import AnnotationTable, as_floats, as_frame
from doae.io.text.dialect import Row, line_error, trimmed
from doae.io.text.stamps import sexagesimal
from doae.recordings.details import Source
from doae.recordings.names import distinct

# The spellings of a time, in the order of their columns.
SPELLINGS = {
    "hh:mm:ss.ms": r"\d+:\d\d:\d\d[.,]\d+",
    "ss.msec": r"\d+[.,]\d+",
    "msec": r"\d+",
    "timecode": r"\d+:\d\d:\d\d[:;]\d+",
}
TIME_HEADING = re.compile(r"(Begin Time|End Time|Duration) - (.+)")
TIME_ROLES = {"Begin Time": "start", "End Time": "end", "Duration": "duration"}
DOCUMENT_HEADINGS = ("File", "File Path")
# In seconds. Each time is rounded to a millisecond.
ROUNDING = 0.002


def elan_table(source: Source, lines: Sequence[Row]) -> AnnotationTable | None:
    rows = []
    documents = {}
    document = ""
    for row in lines:
        first, *others = trimmed(row.cells) or [""]
        if others or not first.startswith("#"):
            rows.append(row)
            documents[row.line] = document
        elif first.lower().endswith(EAF):  # The rows below are of this document.
            document = first.removeprefix("#")
    if not rows:
        return None
    has_header = any(map(TIME_HEADING.fullmatch, rows[0].cells))
    found = _by_column(source, rows) if has_header else _by_row(source, rows)
    if found is None:
        return None
    cells, roles = found
    if "document" not in cells:
        cells["document"] = cells.index.map(documents)
    # A lone document need not be named like the lone recording.
    if cells["document"].nunique() > 1:
        roles["file"] = "document"
    return tier_table(source, cells, roles, ["document"])


def _by_column(source: Source, rows: list[Row]) -> tuple[pd.DataFrame, dict[str, str]]:
    header, *rows = (Row(line, trimmed(cells)) for line, cells in rows)
    cells = as_frame(source, [row for row in rows if row != header], distinct(header.cells))
    roles: dict[str, str] = {}
    tiers = []
    for name in cells.columns:
        if match := TIME_HEADING.fullmatch(name):
            roles.setdefault(TIME_ROLES[match[1]], name)
        elif name not in DOCUMENT_HEADINGS:
            tiers.append(name)
    times = cells[list(roles.values())]
    if documents := [name for name in DOCUMENT_HEADINGS if name in cells]:
        times = times.assign(document=cells[documents[0]])
    by_tier = [times.assign(tier=tier, label=cells[tier])[cells[tier] != ""] for tier in tiers]
    return pd.concat(by_tier or [times.assign(label="")]), roles


def _by_row(source: Source, rows: list[Row]) -> tuple[pd.DataFrame, dict[str, str]] | None:
    """None if the rows could as well be anyone's."""
    width = max(len(row.cells) for row in rows)
    cells = as_frame(source, rows, map(str, range(width)))
    spellings = [_spelling(column) for _, column in cells.items()]
    # A participant may be a number, but the first time is in the first spelling that is used.
    first = next((at for at, spelling in enumerate(spellings) if spelling), width)
    if spellings[first : first + 2] in (["msec", "hh:mm:ss.ms"], ["msec", "ss.msec"]):
        first += 1
    # Only the tier and the participant come before the times, of which there are two at least.
    if first > 2 or first + 2 > width or spellings[first] == "timecode":
        return None
    spelling = spellings[first]
    if spelling not in spellings[first + 1 :]:
        return None
    # Each time comes in the same spellings, so the second begins where the first spelling recurs.
    n_spellings = spellings.index(spelling, first + 1) - first
    cycle = spellings[first : first + n_spellings]
    if None in cycle or (n_spellings == 1 and first < 2 and spelling != "hh:mm:ss.ms"):
        return None

    # The columns of the begin time, the end time and the duration, as far as they are there.
    places = [first + n_spellings * turn for turn in range(3)]
    places = [at for at in places if spellings[at : at + n_spellings] == cycle]
    seconds = [_seconds(cells.iloc[:, at], spelling) for at in places]
    if len(places) == 3 and not np.allclose(seconds[1] - seconds[0], seconds[2], atol=ROUNDING):
        places.pop()  # Those are annotations that are numbers.
    if len(places) < 2 or (len(places) == 2 and (spelling == "msec" or first == 0)):
        return None
    label_at = places[-1] + n_spellings
    names = {str(at): name for at, name in enumerate(["tier", "participant"][:first])}
    names |= {str(label_at): "label", str(label_at + 1): "document"}
    names |= {str(places[0]): f"begin - {spelling}", str(places[1]): f"end - {spelling}"}
    cells = cells.rename(columns=names)
    if "label" not in cells:
        cells["label"] = ""
    second = "end" if len(places) == 3 else _end_or_duration(source, cells, *seconds[:2])
    return cells, {"start": f"begin - {spelling}", second: f"end - {spelling}"}


def _spelling(column: pd.Series) -> str | None:
    return next((name for name, x in SPELLINGS.items() if column.str.fullmatch(x).all()), None)


def _seconds(column: pd.Series, spelling: str | None) -> np.ndarray:
    if spelling == "hh:mm:ss.ms":
        return sexagesimal(column)
    return as_floats(column).to_numpy() / (1000 if spelling == "msec" else 1)


def _end_or_duration(
    source: Source, cells: pd.DataFrame, starts: np.ndarray, others: np.ndarray
) -> str:
    """What the second time is. An annotation ends after it begins, and before its tier's next."""
    if (others < starts).any():
        return "duration"
    tiers = [cells[name].to_numpy() for name in ("tier", "document") if name in cells]
    following = pd.Series(starts).groupby(tiers).shift(-1)
    if (starts + others > following + ROUNDING).any():
        return "end"
    raise line_error(
        source,
        cells.index[0],
        "the second time may be the end or the duration. Export all three times from ELAN, "
        "give the .eaf file itself, or add a header.",
    )
