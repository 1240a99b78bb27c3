"""From bytes to text."""

from pathlib import Path

import numpy as np

from doae.errors import DoaeError

# Files of numbers hold too little language to tell more code pages apart.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
# A tail of plain ASCII says nothing more, and is slow to judge. It is cut off in such blocks.
BLOCK_BYTES = 2**10


def encoding_of(data: bytes) -> str:
    """UTF-8 unless the bytes show another. The only ö may be the last of them."""
    if data.isascii() and b"\0" not in data:  # UTF-16 has zeros between its letters.
        return "utf-8"
    import chardet  # Most commands never need it.

    starts = np.arange(0, len(data), BLOCK_BYTES)
    is_ascii = np.maximum.reduceat(np.frombuffer(data, np.uint8), starts) < 128
    judged = int(starts[~is_ascii].max(initial=0)) + BLOCK_BYTES
    found = chardet.detect(
        data, include_encodings=ENCODINGS, no_match_encoding="utf-8", max_bytes=judged + 1
    )
    return found["encoding"] or "utf-8"


def as_text(source: object, data: bytes) -> str:
    """The text, with plain line ends."""
    not_text = DoaeError(f"{source} is not text. Save it as CSV in UTF-8.")
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as cause:
        raise not_text from cause
    if "\0" in text:
        raise not_text
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text


def as_utf8(source: object, data: bytes) -> bytes:
    """The bytes of `as_text`. Most files are those already, and are spared two copies."""
    is_plain = data.isascii() and b"\0" not in data and b"\r" not in data
    return data if is_plain else as_text(source, data).encode()


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as cause:
        raise DoaeError(f"{path}: {cause.strerror}. Check the path and its rights.") from cause
    return as_text(path, data)
