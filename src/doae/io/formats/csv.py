"""Delimited text, whatever its delimiter: a maker's export, or a plain table."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedIOBase
from math import ceil
from pathlib import Path
from typing import NamedTuple

from doae.errors import NotARecording
from doae.io.formats.compression import COMPRESSION, GZIP, is_gzipped, open_unpacked
from doae.io.formats.makers.export import Export
from doae.io.formats.makers.signatures import find_maker
from doae.io.options import Options
from doae.io.slabs import Read, slab_recordings
from doae.io.table import Table
from doae.io.tables.delimited import plan_for
from doae.io.tables.recordings import split_table
from doae.io.text.decoding import as_utf8
from doae.io.text.dialect import count_of, find_delimiter
from doae.io.text.parsing import Parser
from doae.io.text.plan import HEAD_CHARACTERS, head_of
from doae.recordings.details import Source
from doae.recordings.recording import Recording

PLAIN_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".lvm", ".mot", ".sto", ".trc")
CSV_SUFFIXES = (*PLAIN_SUFFIXES, *(suffix + GZIP for suffix in PLAIN_SUFFIXES))
UTF_16 = (BOM_UTF16_LE, BOM_UTF16_BE)
# Prose is told from about a page at the end of a file's head, and then from its lower half,
# which is below any title.
JUDGED_CHARACTERS = 4000
SENTENCE = re.compile(r"[^\W\d] [^\W\d]+ [^\W\d]+ [^\W\d]")
# A large file is looked through in blocks that stay in the processor's cache.
SCANNED_BYTES = 2**18


class LineRange(NamedTuple):
    """Bytes of a file that hold whole lines."""

    start: int
    size: int
    first_line: int


def read_csv(path: Path, options: Options) -> list[Recording]:
    return planned_csv(path, options, Parser())()


def planned_csv(path: Path, options: Options, parser: Parser) -> Read:
    """What reads the file, whose table `parser` may parse together with others."""
    with open_unpacked(path) as file:
        data = _utf8(path, file.read())
    return _planned_text(Source(str(path)), data, options, parser, not is_gzipped(path))


def text_recordings(source: Source, text: str, options: Options) -> list[Recording]:
    """Those in comma-separated text that no file holds as it is."""
    return _planned_text(source, text.encode(), options, Parser(), False, ",")()


def _planned_text(
    source: Source,
    data: bytes,
    options: Options,
    parser: Parser,
    is_editable: bool,
    delimiter: str | None = None,
) -> Read:
    """`is_editable` says whether the file holds this very text, so that lines can be rewritten."""

    def split(table: Table, options: Options) -> list[Recording]:
        has_lines = table.has_lines and is_editable
        return split_table(table._replace(has_lines=has_lines), source, options)

    return _planned(source, _head_in(data), data, 1, options, split, parser, delimiter)


def csv_slabs(path: Path, count: int, options: Options) -> list[Read]:
    size = ceil(path.stat().st_size * (COMPRESSION if is_gzipped(path) else 1) / count)
    found = find_maker(_head(path))
    if found and not found.maker.in_slabs:
        return []
    readers: list[Read] = []
    start, line = 0, 1
    with open_unpacked(path) as file:
        # The file is parted at newline bytes. Those are no line ends in UTF-16, and some files
        # have only carriage returns.
        if file.read(2) in UTF_16:
            return []
        file.seek(0)
        while True:
            n_lines = sum(count_of("\n", block) for block in _slab_blocks(file, size))
            if file.tell() == start:
                return readers
            if not n_lines:
                return []
            lines = LineRange(start, file.tell() - start, line)
            readers.append(partial(_read_slab, path, options, lines))
            start, line = file.tell(), line + n_lines


def _slab_blocks(file: BufferedIOBase, size: int) -> Iterator[bytes]:
    """The next `size` bytes, and on to the end of a row. A quoted cell may span lines."""
    n_quotes = 0
    for start in range(0, size, SCANNED_BYTES):
        block = file.read(min(SCANNED_BYTES, size - start))
        n_quotes += count_of('"', block) if b'"' in block else 0
        yield block
    while block := file.readline(size):
        n_quotes += block.count(b'"')
        yield block
        if n_quotes % 2 == 0:
            return


def _read_slab(path: Path, options: Options, lines: LineRange) -> list[Recording]:
    def split(table: Table, options: Options) -> list[Recording]:
        has_lines = table.has_lines and not is_gzipped(path)
        return slab_recordings(path, table._replace(has_lines=has_lines), options)

    with open_unpacked(path) as file:
        file.seek(lines.start)
        data = _utf8(path, file.read(lines.size))
    source = Source(str(path))
    return _planned(source, _head(path), data, lines.first_line, options, split, Parser())()


def _planned(
    source: Source,
    head: str,
    data: bytes,
    line: int,
    options: Options,
    split: Callable[[Table, Options], list[Recording]],
    parser: Parser,
    delimiter: str | None = None,
) -> Read:
    """What reads `data`, which begins at that `line` of a file with this `head`."""
    found = find_maker(head) if options.header_line is None else None
    if found:
        delimiter = delimiter or found.delimiter
        export = Export(source, options, head, found.line, delimiter, data.decode(), line, split)
        note = f"it is read by the layout of {found.name}"
        return lambda: [x.replace(notes=[note, *x.notes]) for x in found.maker.read(export)]
    if _is_prose(head):
        raise NotARecording(source, "it holds sentences, and no table")
    parsed = parser.add(source, data, plan_for(source, head, options, delimiter), line)

    def read() -> list[Recording]:
        table = parsed()
        recordings = split(table, options)
        return [x.replace(units=table.units) for x in recordings] if table.units else recordings

    return read


def _head(path: Path) -> str:
    with open_unpacked(path) as file:
        data = file.read(HEAD_CHARACTERS)
        if not data.startswith(UTF_16):  # So as not to end within a character.
            data += file.readline(HEAD_CHARACTERS)
    return _head_in(_utf8(path, data))


def _head_in(data: bytes) -> str:
    """A character has up to four bytes, and the cut may fall within one."""
    return head_of(data[: 4 * (HEAD_CHARACTERS + 1)].decode(errors="ignore"))


def _utf8(path: Path, data: bytes) -> bytes:
    if data.startswith(b"Device Type,GENEActiv"):  # It pads its properties with zero bytes.
        data = data.replace(b"\0", b" ")
    return as_utf8(path, data)


def _is_prose(head: str) -> bool:
    """Whether most lines hold sentences, and have no number of cells in common."""
    lines = [line for line in head[-JUDGED_CHARACTERS:].split("\n") if line.strip()]
    lines = lines[len(lines) // 2 :]
    if sum(bool(SENTENCE.search(line)) for line in lines if " " in line) <= len(lines) / 2:
        return False
    delimiter = find_delimiter(head)
    [(n_delimiters, count)] = Counter(line.count(delimiter) for line in lines).most_common(1)
    return n_delimiters == 0 or count <= len(lines) / 2
