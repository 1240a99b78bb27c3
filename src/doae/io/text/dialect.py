"""From a file to text, and from delimited text to rows of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes
from clevercsv import Detector

from doae.errors import DoaeError

# Files of numbers hold too little language to tell more code pages apart.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
DELIMITERS = [",", ";", "\t", "|", " "]


def read_text(path: Path, limit: int = -1) -> str:
    """The file's text, with plain line ends; or the whole lines within its first `limit` bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(limit)
    except OSError as cause:
        raise DoaeError(f"{path}: {cause.strerror}. Check the path and its rights.") from cause
    return as_text(path, _whole_lines(data) if len(data) == limit else data)


def as_text(source: object, data: bytes) -> str:
    match = _best_match(data)
    if match is None or "\0" in str(match):
        raise DoaeError(f"{source} is not text. Save it as CSV in UTF-8.")
    return str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(start: bytes) -> str:
    """That of text which begins with these bytes."""
    match = _best_match(_whole_lines(start))
    return "utf_8" if match is None or match.encoding == "ascii" else match.encoding


def _best_match(data: bytes) -> CharsetMatch | None:
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=1)
    # Bytes that are valid UTF-8 are that, however unusual the characters.
    return min(matches, key=lambda m: "utf_8" not in m.could_be_from_charset, default=None)


def _whole_lines(data: bytes) -> bytes:
    data = data[: max(data.rfind(b"\n"), data.rfind(b"\r"))]
    return data.removesuffix(b"\0" * (len(data) % 2))  # Half a character of UTF-16.


def find_delimiter(text: str, choices: Sequence[str] = DELIMITERS) -> str:
    """Judged from the last lines, where no title can mislead."""
    lines = text.rstrip()[-20_000:].split("\n")
    sample = "\n".join(line.strip(" ") for line in lines[-6:] if line.strip())
    return _delimiter(Sample(re.sub(r"-?\d+", "0", sample), sample), tuple(choices))


@dataclass(frozen=True)
class Sample:
    """Files that differ only in their numbers are judged once."""

    shape: str
    text: str = field(compare=False)


@lru_cache(256)
def _delimiter(sample: Sample, choices: tuple[str, ...]) -> str:
    dialect = Detector().detect(sample.text, delimiters=list(choices))
    return (dialect and dialect.delimiter) or ","


def split_rows(
    path: object, text: str, delimiter: str, limit: int | None = None
) -> Iterator[tuple[int, list[str]]]:
    """The line number and trimmed cells of each row that is not empty."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in islice(reader, limit):
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as cause:
        raise line_error(path, reader.line_num, f"{cause}. Look for an unclosed quote.") from cause


@lru_cache(4096)
def words_of(name: str) -> tuple[str, ...]:
    """A column name's words, in lower case.

    >>> words_of("SampleTime_fine (ms)")
    ('sample', 'time', 'fine', 'ms')
    """
    return tuple(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


@lru_cache(4096)
def plain_name(name: str) -> str:
    return " ".join(words_of(name))


def distinct(names: Iterable[str]) -> list[str]:
    """A repeated name gets its position.

    >>> distinct(["a", "", "a"])
    ['a', 'unnamed', 'a (3)']
    """
    seen: dict[str, None] = {}
    for name in (name or "unnamed" for name in names):
        seen[name if name not in seen else f"{name} ({len(seen) + 1})"] = None
    return list(seen)


def line_error(source: object, line: object, problem: str) -> DoaeError:
    return DoaeError(f"{source}, line {line}: {problem}")
