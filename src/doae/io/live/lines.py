"""From arriving bytes to numbered lines."""

import codecs
import io
from collections.abc import Iterator
from functools import partial
from itertools import chain

from doae.io.text.dialect import encoding_of

READ_BYTES, OPENING_BYTES, LONGEST_LINE = 2**18, 2048, 2**17

Line = tuple[int, str]


def arriving_lines(file: io.BufferedIOBase) -> Iterator[list[Line]]:
    """Each time, the lines that have come. Empty ones are left out, and endless ones cut short."""
    reads, start = iter(partial(file.read1, READ_BYTES), b""), b""
    for data in reads:
        start += data
        if b"\n" in start or b"\r" in start or len(start) > OPENING_BYTES:
            break
    decoder = codecs.getincrementaldecoder(encoding_of(start[:OPENING_BYTES]))("replace")
    decode = io.IncrementalNewlineDecoder(decoder, translate=True).decode
    count, rest = 0, ""
    for text in chain(map(decode, chain([start], reads)), "\n"):
        *lines, rest = (rest + text.replace("\ufeff", "")).split("\n")
        yield [(count + at, line) for at, line in enumerate(lines, 1) if line.strip(" \t,;|")]
        count, rest = count + len(lines), rest[: LONGEST_LINE + 1]
