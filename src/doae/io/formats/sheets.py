"""Tables that are not text: spreadsheets and Parquet."""

from functools import partial
from pathlib import Path

import pandas as pd
from pyarrow import parquet

from doae.errors import NotARecording
from doae.io.formats.extras import parsing, require
from doae.io.options import Options
from doae.io.tables.columns import holds_names
from doae.io.tables.recordings import split_table
from doae.io.text.parsing import parse_table
from doae.recordings.recording import Recording, check_size

PARQUET = (".parquet", ".pq")
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")


def sheet_texts(path: Path) -> dict[str, str]:
    """Each sheet as comma-separated text, so that titles and units are found as in any CSV."""
    require("python_calamine", "excel", path)
    with parsing(path, "a spreadsheet"):
        sheets = pd.read_excel(
            path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    return {
        str(name): sheet.to_csv(header=False, index=False, lineterminator="\n")
        for name, sheet in sheets.items()
        if not sheet.empty
    }


def read_spreadsheet(path: Path, options: Options) -> list[Recording]:
    """A recording for each sheet that holds one."""
    texts, recordings, skipped = sheet_texts(path), [], []
    for name, text in texts.items():
        source = f"{path}#{name}" if len(texts) > 1 else str(path)
        try:
            table = parse_table(source, text, partial(holds_names, options))
            recordings += split_table(table, source, options)
        except NotARecording as refusal:
            skipped.append(f'the sheet "{name}" is passed over, since {refusal.args[1]}')
    if not recordings:
        raise NotARecording(path, "; ".join(skipped) or "it is empty")
    return [x.replace(notes=[*x.notes, *skipped], lines=None) for x in recordings]


def read_parquet(path: Path, options: Options) -> list[Recording]:
    with parsing(path, "Parquet"):
        sizes = parquet.read_metadata(path)
        # Up to half of the columns may be set aside.
        check_size(path, sizes.num_rows, -(-sizes.num_columns // 2))
        table = pd.read_parquet(path)
    return from_frame(table, str(path), options)


def from_frame(table: pd.DataFrame, source: str, options: Options) -> list[Recording]:
    """For tables whose cells have types."""
    table = as_read(table, options)
    return [recording.replace(lines=None) for recording in split_table(table, source, options)]


def as_read(table: pd.DataFrame, options: Options, first_row: int = 1) -> pd.DataFrame:
    """Labels become text, as in every other file, and rows are numbered."""
    table = with_index(table).rename(columns=str)
    for name in table.columns:
        if holds_names(options, name):
            table[name] = table[name].astype("str")
    return table.set_axis(pd.RangeIndex(first_row, first_row + len(table)))


def with_index(table: pd.DataFrame) -> pd.DataFrame:
    """An index of times, or one with a name, becomes a column."""
    if isinstance(table.index, pd.DatetimeIndex | pd.TimedeltaIndex) and "time" not in table:
        return table.rename_axis("time").reset_index()
    named = all(name is not None and name not in table for name in table.index.names)
    return table.reset_index() if named else table
