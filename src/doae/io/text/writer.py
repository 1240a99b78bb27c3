"""The one CSV writer. It keeps a spreadsheet from running text as a formula."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TextIO
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from doae.files import replacing
from doae.progress import clear_progress

FORMULA = re.compile(r"'*[=+\-@\t\r]")
PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")
SPECIAL = re.compile(r"""^['=+\-@\t]|[,"\r\n]""")

Columns = Mapping[str, Any] | pd.DataFrame

pc: Any = compute  # Its functions are made on import.


class Csv(NamedTuple):
    header: str
    lines: str


def escape(text: str) -> str:
    """Put an apostrophe before a formula, never before a number.

    >>> escape("=1+1"), escape("-1")
    ("'=1+1", '-1')
    """
    return f"'{text}" if FORMULA.match(text) and not PLAIN_NUMBER.fullmatch(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and escape(text[1:]) == text else text


def tidy_name(cell: str) -> str:
    """A label or subject as typed, less stray spaces and a spreadsheet's marks.

    >>> tidy_name(" sit  down "), tidy_name("3.0")
    ('sit down', '3')
    """
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", unescape(" ".join(normalize("NFC", cell).split())))


@contextmanager
def writing(path: Path | None, newline: str | None = None) -> Iterator[TextIO]:
    """A text file that becomes `path` once it is whole, or else stdout."""
    if path is None:
        clear_progress()
        yield sys.stdout
        return
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline=newline) as file:
        yield file


def as_csv(columns: Columns, shared: Columns | None = None, rows: np.ndarray | None = None) -> Csv:
    """A column may be one value for all lines. Then line i has row `rows[i]` of `shared`."""
    cells = [_cells(column) for _, column in columns.items()]
    if shared is not None:
        cells.append(_side_by_side([_cells(column) for _, column in shared.items()]).take(rows))
    header = _side_by_side(
        [_cells(name) for name in (*columns, *(() if shared is None else shared))]
    )
    lines = _side_by_side(cells)
    body = pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), _text("\n"))
    return Csv(f"{header.as_py()}\n", f"{body[0].as_py()}\n" if len(lines) else "")


def write_csv(tables: Iterable[Csv | Columns], path: Path | None) -> None:
    """Write tables with the same columns one below another, to `path` or else to stdout."""
    with writing(path, newline="") as file:
        for number, table in enumerate(tables):
            header, lines = table if isinstance(table, Csv) else as_csv(table)
            file.write(lines if number else header + lines)
            file.flush()


def _cells(column: Any) -> Any:
    if np.ndim(column) == 0:
        return _text("" if column is None else _quoted(str(column)))
    if column.dtype.kind in "fiu":
        return pc.cast(pa.array(np.asarray(column), from_pandas=True), pa.large_string())
    codes, found = pd.factorize(np.asarray(column, dtype=object))
    return pa.array([*map(_quoted, map(str, found)), ""], pa.large_string()).take(
        codes % (len(found) + 1)
    )


def _quoted(text: str) -> str:
    if not SPECIAL.search(text):
        return text
    text = escape(text)
    return '"{}"'.format(text.replace('"', '""')) if set(text) & set(',"\r\n') else text


def _side_by_side(cells: list[Any]) -> Any:
    return pc.binary_join_element_wise(*cells, _text(","), null_handling="replace")


def _text(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())
