"""Parsing a delimited file into a table of numbers and text."""

import io
import re
import warnings
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from doae.errors import DoaeError
from doae.formats.header import MISSING, Row, find_layout
from doae.formats.text import find_delimiter, line_error, read_text, split_rows
from doae.recordings.recording import MAX_CHANNELS

HEAD_LINES = 300
DECIMAL_COMMA = re.compile(r"[-+−]?\d*,\d+(e[-+−]?\d+)?", re.I)
# A number in a form that is not read, such as (1.5), 1 234,5 or 1.5 kg, but not a date.
ALMOST_NUMBER = re.compile(r"(?!\d+\.\d+\.\d{4})[-+(]?\d[\d\s.,']*[-)%]?|-?\d+[.,]\d+ ?\D{1,5}")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")


def read_table(path: Path, is_text: Callable[[str], bool]) -> pd.DataFrame:
    """The file's data rows, indexed by line number.

    Columns of numbers are numeric, unless `is_text` says otherwise of their name. A row of
    units, if there is one, is in `attrs["units"]`.
    """
    text = read_text(path)
    delimiter = find_delimiter(text)
    rows = list(split_rows(path, text, delimiter, HEAD_LINES))
    header, units, body = find_layout(path, rows)
    width = max(len(header), len(body[0][1]) * (not header))
    if width > 2 * MAX_CHANNELS:
        raise DoaeError(
            f"{path} has {width} columns, past the limit of {MAX_CHANNELS} channels. "
            "If frames run along the columns, transpose it."
        )
    names = _distinct(header or [str(column) for column in range(width)])
    decimal = _decimal_mark(path, body, delimiter)
    first = body[0][0]
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            table = pd.read_csv(
                io.StringIO("\n" * (first - 1) + text.split("\n", first - 1)[-1]),
                sep=delimiter,
                decimal=decimal,
                skiprows=first - 1,
                names=range(width + 1),  # The spare column catches rows that are too long.
                index_col=False,
                dtype={column: str for column, name in enumerate(names) if is_text(name)},
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning) as cause:
        raise DoaeError(
            f"{path}: {str(cause).strip()} Give every row the header's {width} columns."
        ) from cause
    table.index += first
    overlong = table.iloc[:, width].first_valid_index()
    if overlong is not None:
        raise line_error(path, overlong, f"more cells than the header's {width}. Remove the extra.")
    table = table.iloc[:, :width].dropna(how="all").set_axis(names, axis=1)
    for name, dtype in table.dtypes.items():
        if dtype.kind not in "fiub" and not is_text(str(name)):
            table[name] = _as_numbers(path, table[name], decimal)
    table.attrs["units"] = dict(zip(names, units, strict=False))
    return table


def _distinct(names: list[str]) -> list[str]:
    seen: list[str] = []
    for name in (name or "unnamed" for name in names):
        seen.append(name if name not in seen else f"{name} ({len(seen) + 1})")
    return seen


def _decimal_mark(path: Path, body: list[Row], delimiter: str) -> str:
    commas = [(line, c) for line, cells in body for c in cells if DECIMAL_COMMA.fullmatch(c)]
    if commas and delimiter != ";" and all(THOUSANDS.fullmatch(cell) for _, cell in commas):
        line, cell = commas[0]
        raise line_error(
            path,
            line,
            f'the comma in "{cell}" may mark decimals or thousands. '
            "Save the file with decimal points and no thousands separator.",
        )
    return "," if commas else "."


def _as_numbers(path: Path, column: pd.Series, decimal: str) -> pd.Series:
    """The column as numbers if most of it is; a stray word among them is an error."""
    cells = column.astype(str).str.strip().str.lower()
    present = cells.notna() & ~cells.isin(MISSING)
    plain = cells.replace({"true": "1", "false": "0"}).str.replace("−", "-")
    if decimal == ",":
        plain = plain.str.replace(".", "?").str.replace(",", ".")
    numbers = pd.Series(pd.to_numeric(plain, errors="coerce"), dtype=float)
    stray = present & numbers.isna()
    if 2 * stray.sum() > present.sum() and cells[stray].str.fullmatch(ALMOST_NUMBER).mean() < 0.5:
        return column
    if stray.any():
        line = int(column.index[stray][0])
        raise line_error(
            path,
            line,
            f'"{column[line]}" in the column "{column.name}" is not a number like 1234{decimal}5. '
            "Correct it, or leave the cell empty if the value is missing.",
        )
    return numbers
