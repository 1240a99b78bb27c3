"""The one CSV writer. It keeps a spreadsheet from running text as a formula."""

import gzip
import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from doae.files import replacing
from doae.progress import clear_progress
from doae.recordings.names import escape
from doae.terminal import plain

# What may need escaping or quoting.
SPECIAL = re.compile(r"""^['=+\-@\t]|[,"\r\n]""")

# By NumPy's kind.
NUMBERS = {"i": int, "u": int, "f": float}

Columns = Mapping[str, Any] | pd.DataFrame

pc: Any = compute  # Its functions are made on import.


class Csv(NamedTuple):
    header: str
    lines: str
    kinds: tuple[type, ...]
    """Whether each column is of int, float or str."""


@contextmanager
def writing(path: Path | None, encoding: str = "utf-8") -> Iterator[Callable[[str], object]]:
    """What writes text to a file that becomes `path` once it is whole, or else to stdout."""
    if path is None:
        clear_progress()
        yield _to_stdout
        return
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    # A scratch file is empty, and a device such as /dev/stdout must keep what it has.
    with replacing(path) as scratch, opener(scratch, "at", encoding=encoding, newline="") as file:
        yield file.write


def _to_stdout(text: str) -> None:
    if sys.stdout.isatty():
        text = plain(text)
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Data is UTF-8 whatever the console's code page.
    sys.stdout.write(text)
    sys.stdout.flush()


def as_csv(columns: Columns, shared: Columns | None = None, rows: np.ndarray | None = None) -> Csv:
    """A column may be one value for all lines. Then line i has row `rows[i]` of `shared`."""
    cells = [_cells(column) for _, column in columns.items()]
    if shared is not None:
        cells.append(_side_by_side([_cells(column) for _, column in shared.items()]).take(rows))
    named = [*columns.items()] if shared is None else [*columns.items(), *shared.items()]
    header = _side_by_side([_cells(name) for name, _ in named])
    kinds = tuple(NUMBERS.get(np.asarray(column).dtype.kind, str) for _, column in named)
    lines = _side_by_side(cells)
    body = pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), _text("\n"))
    return Csv(f"{header.as_py()}\n", f"{body[0].as_py()}\n" if len(lines) else "", kinds)


def write_csv(tables: Iterable[Csv | Columns], path: Path | None) -> None:
    """Write tables with the same columns one below another, to `path` or else to stdout."""
    with writing(path) as write:
        for number, table in enumerate(tables):
            header, lines, _ = table if isinstance(table, Csv) else as_csv(table)
            write(lines if number else header + lines)


def _cells(column: Any) -> Any:
    if np.ndim(column) == 0:
        return _text("" if column is None else _quoted(str(column)))
    if column.dtype.kind in NUMBERS:
        return pc.cast(pa.array(np.asarray(column), from_pandas=True), pa.large_string())
    column = np.asarray(column, dtype=object)
    # Dates differ in every row, and need no quotes. One by one, they would take most of the time.
    with suppress(pa.ArrowException, UnicodeError):  # Not all cells are valid text.
        plain_texts = pa.array(column, pa.large_string(), from_pandas=True)
        if not pc.match_substring_regex(plain_texts, SPECIAL.pattern).true_count:
            return plain_texts
    codes, found = pd.factorize(column)
    texts = [*(_quoted(str(cell)) for cell in found), ""]
    codes[codes < 0] = len(found)  # A missing cell is the empty text at the end.
    return pa.array(texts, pa.large_string()).take(codes)


def _quoted(text: str) -> str:
    if not text.isascii():  # A file's name need not be valid Unicode.
        text = text.encode(errors="backslashreplace").decode()
    if not SPECIAL.search(text):
        return text
    text = escape(text)
    if set(text) & set(',"\r\n'):
        return '"' + text.replace('"', '""') + '"'
    return text


def _side_by_side(cells: list[Any]) -> Any:
    return pc.binary_join_element_wise(*cells, _text(","), null_handling="replace")


def _text(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())
