"""Delimited text, whatever its delimiter."""

from functools import partial
from math import ceil
from pathlib import Path
from typing import NamedTuple

from doae.io.formats.extras import parsing
from doae.io.options import Options
from doae.io.slabs import Read, slab_recordings
from doae.io.tables.delimited import plan_for
from doae.io.tables.recordings import split_table
from doae.io.text.decoding import as_text, read_text
from doae.io.text.parsing import parse_table
from doae.io.text.plan import HEAD_CHARACTERS
from doae.recordings.details import Source
from doae.recordings.recording import Recording

CSV_SUFFIXES = (".csv", ".tsv", ".txt")


class LineRange(NamedTuple):
    """Bytes of a file that hold whole lines."""

    start: int
    size: int
    first_line: int


def read_csv(path: Path, options: Options) -> list[Recording]:
    text = read_text(path)
    plan = plan_for(path, text, options)
    return split_table(parse_table(path, text, plan), Source(str(path)), options)


def csv_slabs(path: Path, count: int, options: Options) -> list[Read]:
    size = ceil(path.stat().st_size / count)
    readers: list[Read] = []
    line = 1
    with path.open("rb") as file:
        while data := file.read(size) + file.readline(size):
            # The file is parted at newline bytes. Those are no line ends in UTF-16, which has
            # zero bytes too, and some files have only carriage returns.
            if b"\0" in data or b"\n" not in data:
                return []
            lines = LineRange(file.tell() - len(data), len(data), line)
            readers.append(partial(_read_slab, path, options, lines))
            line += data.count(b"\n")
    return readers


def _read_slab(path: Path, options: Options, lines: LineRange) -> list[Recording]:
    with parsing(path, "text"), path.open("rb") as file:
        head = file.read(HEAD_CHARACTERS) + file.readline()
        file.seek(lines.start)
        data = file.read(lines.size)
    plan = plan_for(path, as_text(path, head), options)
    table = parse_table(path, as_text(path, data), plan, lines.first_line)
    return slab_recordings(path, table, options)
