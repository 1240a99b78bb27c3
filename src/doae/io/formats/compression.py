"""Text that is packed with gzip."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from doae.errors import DoaeError

GZIP = ".gz"
# Packed files are taken to grow by this factor when they are unpacked.
COMPRESSION = 4


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == GZIP


def kind_of(path: Path) -> str:
    """The suffix, by which a reader is chosen.

    >>> kind_of(Path("day.1.CSV")), kind_of(Path("day.1.csv.gz"))
    ('.csv', '.csv.gz')
    """
    return ("".join(path.suffixes[-2:]) if is_gzipped(path) else path.suffix).lower()


@contextmanager
def open_unpacked(path: Path) -> Iterator[BufferedIOBase]:
    try:
        with gzip.open(path) if is_gzipped(path) else path.open("rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as cause:
        raise DoaeError(f"{path} is cut short, or is not gzip ({cause}). Copy it again.") from cause
    except OSError as cause:
        raise DoaeError(f"{path}: {cause.strerror}. Check the path and its rights.") from cause
