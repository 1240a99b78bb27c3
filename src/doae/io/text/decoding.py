"""From bytes to text."""

from pathlib import Path

import chardet
import numpy as np

from doae.errors import DoaeError

# Files of numbers hold too little language to tell more code pages apart.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
# Plain ASCII past this many bytes says nothing more, and is slow to judge.
HEAD_BYTES = 2**16


def encoding_of(data: bytes) -> str:
    """UTF-8 unless the bytes show another. The only ö may be the last of them."""
    is_rest_ascii = np.frombuffer(data, np.uint8)[HEAD_BYTES:].max(initial=0) < 128
    judged = HEAD_BYTES if is_rest_ascii else len(data)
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


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as cause:
        raise DoaeError(f"{path}: {cause.strerror}. Check the path and its rights.") from cause
    return as_text(path, data)
