"""Text that is packed with gzip."""

import gzip
from io import BufferedIOBase
from pathlib import Path

GZIP = ".gz"


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == GZIP


def kind_of(path: Path) -> str:
    """The suffix, by which a reader is chosen.

    >>> kind_of(Path("day.1.CSV")), kind_of(Path("day.1.csv.gz"))
    ('.csv', '.csv.gz')
    """
    return "".join(path.suffixes[-2:] if is_gzipped(path) else path.suffixes[-1:]).lower()


def open_unpacked(path: Path) -> BufferedIOBase:
    return gzip.open(path) if is_gzipped(path) else path.open("rb")
