"""A table of annotations with its columns' roles settled, whichever program wrote it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from doae.io.text.dialect import Row, line_error, padded
from doae.io.text.numbers import NUMBER
from doae.io.text.stamps import DATE, TIME_OF_DAY
from doae.recordings.details import Source

MOMENT = re.compile(f"(?:{NUMBER.pattern})|{TIME_OF_DAY}|(?:{DATE}).*", re.I)
# Decimals that are not all zeros, which no number of frames or milliseconds has.
FRACTION = r"[.,]\d*[1-9]"


class AnnotationTable(NamedTuple):
    source: Source
    rows: pd.DataFrame
    """Cells as text, by line number. The columns are named for their roles, such as "start"."""
    headings: dict[str, str]
    """What the file calls each of those columns."""
    remarks: tuple[str, ...] = ()
    in_own_layout: bool = False
    """Whether its headings are those of a labels.csv."""

    @classmethod
    def of(
        cls, source: Source, cells: pd.DataFrame, roles: dict[str, str], hints: Sequence[str] = ()
    ) -> "AnnotationTable":
        """`roles` gives the column for each role. `hints` may name a recording."""
        headings = roles | {f"hint {number}": name for number, name in enumerate(hints)}
        rows = cells[list(headings.values())].set_axis(list(headings), axis=1)
        return cls(source, rows, headings)

    @property
    def hint_roles(self) -> list[str]:
        return [role for role in self.rows.columns if role.startswith("hint")]

    def with_remark(self, remark: str) -> "AnnotationTable":
        return self._replace(remarks=(*self.remarks, remark))


def as_frame(source: Source, rows: Sequence[Row], names: Iterable[str]) -> pd.DataFrame:
    columns = list(names)
    for line, cells in rows:
        if len(cells) > len(columns):
            raise line_error(source, line, "more cells than the header. Quote text with commas.")
    cells = [padded(row.cells, len(columns)) for row in rows]
    return pd.DataFrame(cells, [row.line for row in rows], columns, dtype=str)


def as_floats(text: pd.Series) -> pd.Series:
    """NaN where a cell is no number. A comma may be its decimal point."""
    return pd.Series(pd.to_numeric(text.str.replace(",", "."), errors="coerce"), dtype=float)


def tab_rows(text: str) -> list[Row]:
    """For programs that part cells with tabs, and write a quote in a label as it was typed."""
    rows = []
    for line, content in enumerate(text.split("\n"), 1):
        if content.strip():
            cells = [re.sub(r'^"(.*)"$', r"\1", cell.strip()) for cell in content.split("\t")]
            rows.append(Row(line, cells))
    return rows
