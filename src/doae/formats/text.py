"""From a file to text, and from delimited text to rows of cells."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes
from clevercsv import Detector

from doae.errors import DoaeError

# Files of numbers hold too little language to tell more code pages apart.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
DELIMITERS = [",", ";", "\t", "|", " "]


def read_text(path: Path) -> str:
    """The file's text, with plain line ends."""
    try:
        matches = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=1)
    except OSError as cause:
        raise DoaeError(f"{path}: {cause.strerror}. Check the path and its rights.") from cause
    # Bytes that are valid UTF-8 are that, however unusual the characters.
    match = min(matches, key=lambda m: "utf_8" not in m.could_be_from_charset, default=None)
    if match is None or "\0" in str(match):
        raise DoaeError(f"{path} is not text. Save it as CSV in UTF-8.")
    return str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def find_delimiter(text: str) -> str:
    """Judged from the last lines, where no title can mislead."""
    lines = text.rstrip()[-20_000:].split("\n")
    sample = "\n".join(line.strip(" ") for line in lines[-6:] if line.strip())
    dialect = Detector().detect(sample, delimiters=DELIMITERS)
    return (dialect and dialect.delimiter) or ","


def split_rows(
    path: Path, text: str, delimiter: str, limit: int | None = None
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


def line_error(source: Path | str, line: object, problem: str) -> DoaeError:
    return DoaeError(f"{source}, line {line}: {problem}")
