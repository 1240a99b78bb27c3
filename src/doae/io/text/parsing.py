"""Parsing delimited text into a table of numbers and text."""

import io
import re
import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.internals import create_dataframe_from_blocks  # type: ignore
from pyarrow import csv
from pyarrow.compute import call_function

from doae.errors import DoaeError
from doae.io.text.dialect import line_error, split_rows
from doae.io.text.numbers import (
    MISSING,
    SWITCH_WORDS,
    numbers_of,
)
from doae.io.text.plan import Kind, Plan

# A number in a form that is not read, such as (1.5), 1 234 or 1.5 kg, but no date or version.
ALMOST_NUMBER = re.compile(
    r"(?!\d+\.\d+\.(\d\d?|\d{4})\b)[-+(]?\d[\d\s.,']*[-)%]?|-?\d+[.,]\d+ ?\D{1,5}"
)
# The parsers read these themselves. Other spellings are understood too, but cell by cell.
USUAL_MISSING = [*MISSING, *map(str.upper, MISSING), "NaN", "None"]
# Below this, starting threads costs more than they save.
THREADED_BYTES = 2**19
# Each thread parses a block at a time. With larger ones, most files would keep only one busy.
BLOCK_BYTES = 2**18
# The files of a folder share a few headers.
CACHED_HEADERS = 32
TEXT = pd.StringDtype(na_value=np.nan)
BLANK = pa.scalar("")
NO_TEXT = pa.scalar(None, pa.string())


class Table(NamedTuple):
    """Rows under named columns, with what their file says of them."""

    rows: pd.DataFrame
    """Indexed by what messages call each row."""
    units: Mapping[str, str] = {}
    decimal: str = "."
    """The mark in any numbers that are still text."""
    has_lines: bool = False
    """Whether the index is the line numbers of a text file."""


def parse_table(source: object, text: str, plan: Plan, line: int = 1) -> Table:
    """The data in `text`, which begins at that `line` of its file. Numbers become numeric."""
    first_line = max(plan.first_line, line)
    data = io.BytesIO(text.encode())
    for _ in range(first_line - line):
        data.readline()
    rows = _parse_regular(data.getvalue(), data.tell(), plan, first_line)
    kinds_with_words = (Kind.WORDS,)
    if rows is None:
        rows = _parse_any(source, data, plan, first_line)
        kinds_with_words = (Kind.WORDS, Kind.NUMBERS, Kind.NOTHING)
    if rows[plan.names[0]].array.isna().any():
        rows = rows.dropna(how="all")
    for name, kind in zip(plan.names, plan.kinds, strict=True):
        if kind in kinds_with_words and rows[name].dtype.kind not in "fiub":
            rows[name] = _as_numbers(source, rows[name], plan)
    units = dict(zip(plan.names, plan.units, strict=False))
    return Table(rows, units, plan.decimal, has_lines=True)


def _parse_regular(data: bytes, start: int, plan: Plan, first_line: int) -> pd.DataFrame | None:
    """A row for every line from byte `start`, or None unless all rows are full and plainly spelled.

    Arrow takes only such rows, and cannot say where one is not. It is kept because a whole read
    takes two to three times as long without it, even on one core.
    """
    # Arrow would take all that follows for one cell. Looking for a quote is quicker than counting.
    has_open_quote = b'"' in data and data.count(b'"', start) % 2
    if plan.is_spaced or has_open_quote:
        return None
    names = tuple(plan.names)
    are_numbers = tuple(kind in (Kind.NUMBERS, Kind.NOTHING) for kind in plan.kinds)
    is_long = len(data) > THREADED_BYTES
    arguments = (
        pa.BufferReader(memoryview(data)[start:]),
        csv.ReadOptions(column_names=plan.names, use_threads=is_long, block_size=BLOCK_BYTES),
        csv.ParseOptions(delimiter=plan.delimiter, ignore_empty_lines=False),
        _conversion(names, are_numbers, plan.decimal),
    )
    try:
        # Even with no threads to parse, `read_csv` starts one to watch for Ctrl-C.
        table = csv.read_csv(*arguments) if is_long else csv.open_csv(*arguments).read_all()
    except pa.ArrowInvalid:
        return None
    lines = pd.RangeIndex(first_line, first_line + len(table))
    return create_dataframe_from_blocks(_blocks(table, are_numbers), lines, _headings(names).view())


@lru_cache(CACHED_HEADERS)
def _conversion(names: tuple[str, ...], are_numbers: tuple[bool, ...], decimal: str) -> Any:
    types = [pa.float64() if is_number else pa.string() for is_number in are_numbers]
    return csv.ConvertOptions(
        column_types=dict(zip(names, types, strict=True)),
        decimal_point=decimal,
        null_values=USUAL_MISSING,
    )


@lru_cache(CACHED_HEADERS)
def _headings(names: tuple[str, ...]) -> pd.Index:
    """As objects, since Arrow's strings would be converted at each look."""
    return pd.Index(names, dtype=object)


def _blocks(table: pa.Table, are_numbers: Sequence[bool]) -> list[tuple[Any, np.ndarray]]:
    """The numbers as one array and each column of text, with their places among the columns.

    For a short table, Arrow's `to_pandas` takes longer than the parsing.
    """
    blocks = []
    places = [at for at, is_number in enumerate(are_numbers) if is_number]
    if places:
        numbers = np.empty((len(places), len(table)))
        start = 0
        for batch in table.select(places).to_batches():
            tensor = batch.to_tensor(null_to_nan=True, row_major=False)
            numbers[:, start : start + len(batch)] = tensor.to_numpy().T
            start += len(batch)
        blocks.append((numbers, np.array(places)))
    for at, is_number in enumerate(are_numbers):
        if not is_number:
            cells = pd.array(_blank_as_missing(table.column(at)), TEXT)
            blocks.append((cells, np.array([at])))
    return blocks


def _blank_as_missing(column: Any) -> Any:
    return call_function("if_else", [call_function("equal", [column, BLANK]), NO_TEXT, column])


def _parse_any(source: object, data: io.BytesIO, plan: Plan, first_line: int) -> pd.DataFrame:
    """A row for every line from where `data` stands. Short rows end in missing values."""
    width = len(plan.names)
    # Spare columns take the delimiters at a row's end. No trimmed name begins with a space.
    spare = [f" {at}" for at in range(max(plan.trailing_cells, 1))]
    kinds = dict(zip(plan.names, plan.kinds, strict=True)) | dict.fromkeys(spare, Kind.TEXT)
    # Among words, "none" may be a state.
    missing = {
        name: USUAL_MISSING if kind is Kind.NUMBERS else [""] for name, kind in kinds.items()
    }
    start = data.tell()
    problem = "some row is too long."
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            rows = pd.read_csv(
                data,
                sep=plan.delimiter,
                decimal=plan.decimal,
                names=list(kinds),
                index_col=False,
                dtype={name: str for name, kind in kinds.items() if kind is Kind.TEXT},
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=missing,
                low_memory=False,
            )
        if not any(cell.strip() for name in spare for cell in rows.pop(name).dropna()):
            rows.index += first_line
            rows.columns = _headings(tuple(plan.names)).view()
            return rows
    except (pd.errors.ParserError, pd.errors.ParserWarning) as cause:
        problem = str(cause).strip()
    # Empty lines stand in for those above, so that lines are numbered as in the file.
    text = "\n" * (first_line - 1) + data.getvalue()[start:].decode()
    for row in split_rows(source, text, plan.delimiter):
        if len(row.cells) > width:
            raise line_error(
                source,
                row.line,
                f"more cells than the header's {width}. Remove them, or give --header-line if "
                "the wrong line was taken for the header.",
            )
    raise DoaeError(f"{source}: {problem} Give every row the header's {width} columns.")


def _as_numbers(source: object, column: pd.Series, plan: Plan) -> pd.Series:
    """The column as numbers if most of it is; a stray word among them is an error."""
    decimal = plan.decimal
    if plan.missing:
        column = column.mask(column.astype(str).str.strip().str.lower().isin(plan.missing))
    numbers, is_word = numbers_of(column, decimal)
    if not is_word.any():
        return pd.Series(numbers, column.index)
    cells = column.astype(str).str.strip().str.lower()
    # "off" among other words is one more state.
    n_words = (is_word | cells.isin(list(SWITCH_WORDS))).sum()
    n_present = (is_word | ~np.isnan(numbers)).sum()
    are_failed_numbers = cells[is_word].str.fullmatch(ALMOST_NUMBER).mean() >= 0.5
    if n_words > n_present / 2 and not are_failed_numbers:
        return column
    line = int(column.index[is_word][0])
    raise line_error(
        source,
        line,
        f'"{column[line]}" in the column "{column.name}" is not a number like 1234{decimal}5. '
        "Correct it, or name it with --missing-values if it stands for a missing value.",
    )
