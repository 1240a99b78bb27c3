"""Delimited text, whatever its delimiter: a maker's export, or a plain table."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Callable
from functools import partial
from math import ceil
from pathlib import Path
from typing import NamedTuple

from doae.errors import NotARecording
from doae.io.formats.compression import COMPRESSION, GZIP, is_gzipped, open_unpacked
from doae.io.formats.makers.export import Export, head_of
from doae.io.formats.makers.signatures import find_maker
from doae.io.options import Options
from doae.io.slabs import Read, slab_recordings
from doae.io.tables.delimited import plan_for
from doae.io.tables.recordings import split_table
from doae.io.text.decoding import as_text
from doae.io.text.dialect import find_delimiter
from doae.io.text.parsing import Table, parse_table
from doae.io.text.plan import HEAD_CHARACTERS
from doae.recordings.details import Source
from doae.recordings.recording import Recording

PLAIN_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".lvm", ".mot", ".sto", ".trc")
CSV_SUFFIXES = (*PLAIN_SUFFIXES, *(suffix + GZIP for suffix in PLAIN_SUFFIXES))
UTF_16 = (BOM_UTF16_LE, BOM_UTF16_BE)
# Prose is told from about a page at the end of a file's head, and then from its lower half,
# which is below any title.
JUDGED_CHARACTERS = 4000
SENTENCE = re.compile(r"[^\W\d] [^\W\d]+ [^\W\d]+ [^\W\d]")


class LineRange(NamedTuple):
    """Bytes of a file that hold whole lines."""

    start: int
    size: int
    first_line: int


def read_csv(path: Path, options: Options) -> list[Recording]:
    with open_unpacked(path) as file:
        text = _text(path, file.read())
    return text_recordings(Source(str(path)), text, options, is_editable=not is_gzipped(path))


def text_recordings(
    source: Source, text: str, options: Options, is_editable: bool, delimiter: str | None = None
) -> list[Recording]:
    """`is_editable` says whether the file holds this very text, so that lines can be rewritten."""

    def split(table: Table, options: Options) -> list[Recording]:
        has_lines = table.has_lines and is_editable
        return split_table(table._replace(has_lines=has_lines), source, options)

    return _recordings(source, head_of(text), text, 1, options, split, delimiter)


def csv_slabs(path: Path, count: int, options: Options) -> list[Read]:
    size = ceil(path.stat().st_size * (COMPRESSION if is_gzipped(path) else 1) / count)
    found = find_maker(_head(path))
    if found and not found.maker.in_slabs:
        return []
    readers: list[Read] = []
    line = 1
    with open_unpacked(path) as file:
        while data := file.read(size) + file.readline(size):
            # The file is parted at newline bytes. Those are no line ends in UTF-16, and some
            # files have only carriage returns.
            if data.startswith(UTF_16) or b"\n" not in data:
                return []
            n_quotes = data.count(b'"')
            rest = []
            while n_quotes % 2 and (more := file.readline(size)):  # A quoted cell may span lines.
                rest.append(more)
                n_quotes += more.count(b'"')
            data += b"".join(rest)
            lines = LineRange(file.tell() - len(data), len(data), line)
            readers.append(partial(_read_slab, path, options, lines))
            line += data.count(b"\n")
    return readers


def _read_slab(path: Path, options: Options, lines: LineRange) -> list[Recording]:
    def split(table: Table, options: Options) -> list[Recording]:
        has_lines = table.has_lines and not is_gzipped(path)
        return slab_recordings(path, table._replace(has_lines=has_lines), options)

    with open_unpacked(path) as file:
        file.seek(lines.start)
        text = _text(path, file.read(lines.size))
    return _recordings(Source(str(path)), _head(path), text, lines.first_line, options, split)


def _recordings(
    source: Source,
    head: str,
    text: str,
    line: int,
    options: Options,
    split: Callable[[Table, Options], list[Recording]],
    delimiter: str | None = None,
) -> list[Recording]:
    """Those in `text`, which begins at that `line` of a file with this `head`."""
    found = find_maker(head) if options.header_line is None else None
    if found:
        delimiter = delimiter or found.delimiter
        export = Export(source, options, head, found.line, delimiter, text, line, split)
        note = f"it is read by the layout of {found.name}"
        return [x.replace(notes=[note, *x.notes]) for x in found.maker.read(export)]
    if _is_prose(head):
        raise NotARecording(source, "it holds sentences, and no table")
    table = parse_table(source, text, plan_for(source, head, options, delimiter), line)
    recordings = split(table, options)
    return [x.replace(units=table.units) for x in recordings] if table.units else recordings


def _head(path: Path) -> str:
    with open_unpacked(path) as file:
        data = file.read(HEAD_CHARACTERS)
        if not data.startswith(UTF_16):  # So as not to end within a character.
            data += file.readline(HEAD_CHARACTERS)
    return head_of(_text(path, data))


def _text(path: Path, data: bytes) -> str:
    if data.startswith(b"Device Type,GENEActiv"):  # It pads its properties with zero bytes.
        data = data.replace(b"\0", b" ")
    return as_text(path, data)


def _is_prose(head: str) -> bool:
    """Whether most lines hold sentences, and have no number of cells in common."""
    lines = [line for line in head[-JUDGED_CHARACTERS:].split("\n") if line.strip()]
    lines = lines[len(lines) // 2 :]
    if sum(bool(SENTENCE.search(line)) for line in lines if " " in line) <= len(lines) / 2:
        return False
    delimiter = find_delimiter(head)
    [(n_delimiters, count)] = Counter(line.count(delimiter) for line in lines).most_common(1)
    return n_delimiters == 0 or count <= len(lines) / 2
