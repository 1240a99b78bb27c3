"""Parsing delimited text into a table of numbers and text."""

import io
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from pyarrow.compute import call_function

from doae.errors import DoaeError
from doae.io.tables.states import SWITCH_WORDS
from doae.io.text.dialect import (
    as_text,
    distinct,
    find_delimiter,
    line_error,
    read_text,
    split_rows,
)
from doae.io.text.header import MISSING, NUMBER, Row, find_layout, long_columns
from doae.io.text.numbers import numbers_of
from doae.recordings.recording import MAX_CHANNELS

HEAD_LINES, HEAD_BYTES = 300, 2**18
ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?")
DECIMAL_COMMA = re.compile(r"[-+−]?\d*,\d+(e[-+−]?\d+)?", re.I)
# A number in a form that is not read, such as (1.5), 1 234 or 1.5 kg, but no date or version.
ALMOST_NUMBER = re.compile(
    r"(?!\d+\.\d+\.(\d\d?|\d{4})\b)[-+(]?\d[\d\s.,']*[-)%]?|-?\d+[.,]\d+ ?\D{1,5}"
)
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")


class Plan(NamedTuple):
    """What a file's first lines say about the rest."""

    names: list[str]
    units: list[str]
    is_text: list[bool]
    body: list[Row]
    delimiter: str
    decimal: str
    is_spaced: bool
    """Whether spaces part the cells, or stand before quotes."""
    first_line: int
    """The line of the first row to parse."""
    skipped: int
    """The lines before it, in what is parsed."""


def read_table(path: Path, is_text: Callable[[str], bool]) -> pd.DataFrame:
    """The file's data rows, indexed by line number.

    Columns of numbers are numeric, unless `is_text` says otherwise of their name. A row of
    units, if there is one, is in `attrs["units"]`.
    """
    return _read(path, None, plan_file(path, is_text))


def read_lines(path: Path, data: bytes, line: int, is_text: Callable[[str], bool]) -> pd.DataFrame:
    """Like `read_table`, for only `data`, which begins at that line of the file."""
    plan = plan_file(path, is_text)
    first = max(plan.first_line, line)
    return _read(path, data, plan._replace(first_line=first, skipped=first - line))


def _read(path: Path, data: bytes | None, plan: Plan) -> pd.DataFrame:
    # Arrow is several times as quick, but takes only regular rows and cannot say where one is not.
    if not plan.is_spaced:
        with suppress(pa.ArrowInvalid):
            table = _parse_regular(path if data is None else pa.BufferReader(data), plan)
            return _finished(path, table, plan)
    text = read_text(path) if data is None else as_text(path, data)
    return _finished(path, _parse(path, text, plan), plan)


def plan_file(path: Path, is_text: Callable[[str], bool]) -> Plan:
    head = read_text(path, HEAD_BYTES)
    return _plan(path, head, find_delimiter(head), is_text)


def parse_table(source: str, text: str, is_text: Callable[[str], bool]) -> pd.DataFrame:
    """Like `read_table`, for comma-separated `text`."""
    plan = _plan(source, text, ",", is_text)
    return _finished(source, _parse(source, text, plan), plan)


def _plan(source: object, text: str, delimiter: str, is_text: Callable[[str], bool]) -> Plan:
    header, units, body = find_layout(source, list(split_rows(source, text, delimiter, HEAD_LINES)))
    width = len(header or body[0][1])
    if width > 2 * MAX_CHANNELS:
        raise DoaeError(
            f"{source} has {width} columns, past the limit of {MAX_CHANNELS} channels. "
            "If frames run along the columns, transpose it."
        )
    names, decimal = (
        distinct(header or map(str, range(width))),
        _decimal_mark(source, body, delimiter),
    )
    long = long_columns(names) or ()
    texts = [is_text(name) or name in long for name in names]
    is_spaced = delimiter == " " or f'{delimiter} "' in text
    return Plan(
        names, units, texts, body, delimiter, decimal, is_spaced, body[0][0], body[0][0] - 1
    )


def _parse_regular(file: Any, plan: Plan) -> pd.DataFrame:
    types = {}
    for at, is_text in enumerate(plan.is_text):
        cell = next((c for _, row in plan.body for c in row[at : at + 1] if c), "0")
        kind = pa.timestamp("ns") if ISO_TIME.fullmatch(cell) else pa.string()
        kind = pa.float64() if NUMBER.fullmatch(cell) or cell.lower() in MISSING else kind
        types[f"f{at}"] = pa.string() if is_text else kind
    table = csv.read_csv(
        file,
        csv.ReadOptions(skip_rows=plan.skipped, autogenerate_column_names=True),
        csv.ParseOptions(delimiter=plan.delimiter, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=types,
            decimal_point=plan.decimal,
            null_values=[x for word in MISSING for x in (word, word.upper())],
        ),
    )
    columns = [_blank_as_missing(x) if x.type == pa.string() else x for x in table.columns]
    is_large = table.num_rows > 10_000
    return pa.table(columns, table.column_names).to_pandas(use_threads=is_large)


def _blank_as_missing(column: Any) -> Any:
    return call_function("if_else", [call_function("equal", [column, ""]), None, column])


def _parse(source: object, text: str, plan: Plan) -> pd.DataFrame:
    width = len(plan.names)
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            return pd.read_csv(
                io.StringIO(text.split("\n", plan.skipped)[-1]),
                sep=plan.delimiter,
                decimal=plan.decimal,
                names=range(width + 1),  # The spare column catches rows that are too long.
                index_col=False,
                dtype={at: str for at, is_text in enumerate(plan.is_text) if is_text},
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as cause:
        problem = re.sub(
            r"(?<=line )\d+", lambda x: str(int(x[0]) + plan.first_line - 1), str(cause)
        )
        raise DoaeError(
            f"{source}: {problem.strip()} Give every row the header's {width} columns."
        ) from cause


def _finished(source: object, table: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    width = len(plan.names)
    table.index += plan.first_line
    if table.shape[1] != width:
        extra = table.iloc[:, width:].replace(r"^\s*$", None, regex=True).first_valid_index()
        if extra is not None:
            raise line_error(source, extra, f"more cells than the header's {width}. Remove them.")
        table = table.set_axis(range(table.shape[1]), axis=1).reindex(columns=range(width))
    table.columns = plan.names
    if table.iloc[:, 0].hasnans:
        table = table.dropna(how="all")
    for name, dtype, is_text in zip(plan.names, table.dtypes, plan.is_text, strict=True):
        if dtype.kind not in "fiubM" and not is_text:
            table[name] = _as_numbers(source, table[name], plan.decimal)
    # pandas copies these for every column that is looked at, so the usual ones are left out.
    table.attrs = {"units": dict(zip(plan.names, plan.units, strict=False))} if plan.units else {}
    table.attrs |= {"decimal": ","} if plan.decimal == "," else {}
    return table


def _decimal_mark(source: object, body: list[Row], delimiter: str) -> str:
    commas = [
        (line, c) for line, cells in body for c in cells if "," in c and DECIMAL_COMMA.fullmatch(c)
    ]
    if commas and delimiter != ";" and all(THOUSANDS.fullmatch(cell) for _, cell in commas):
        line, cell = commas[0]
        raise line_error(
            source,
            line,
            f'the comma in "{cell}" may mark decimals or thousands. '
            "Save the file with decimal points and no thousands separator.",
        )
    return "," if commas else "."


def _as_numbers(source: object, column: pd.Series, decimal: str) -> pd.Series:
    """The column as numbers if most of it is; a stray word among them is an error."""
    numbers, stray = numbers_of(column, decimal)
    if not stray.any():
        return pd.Series(numbers, column.index)
    cells = column.astype(str).str.strip().str.lower()
    # "off" among other words is one more state.
    words, present = stray | cells.isin(list(SWITCH_WORDS)), stray | ~np.isnan(numbers)
    if 2 * words.sum() > present.sum() and cells[stray].str.fullmatch(ALMOST_NUMBER).mean() < 0.5:
        return column
    line = int(column.index[stray][0])
    raise line_error(
        source,
        line,
        f'"{column[line]}" in the column "{column.name}" is not a number like 1234{decimal}5. '
        "Correct it, or leave the cell empty if the value is missing.",
    )
