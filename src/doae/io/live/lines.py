"""From arriving bytes to numbered lines."""

import codecs
import io
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from doae.io.text.decoding import encoding_of
from doae.io.text.dialect import DELIMITERS

# The most that is taken from the pipe at once. Less is taken if less has come.
READ_BYTES = 2**18
# The encoding is judged from at most this much: a header, its units and some rows.
OPENING_BYTES = 2048
# In characters: the csv module's limit on a cell. It bounds memory if no line ever ends.
LONGEST_LINE = 2**17
BLANKS = "".join(DELIMITERS)


class Line(NamedTuple):
    number: int
    text: str


def arriving_lines(file: io.BufferedIOBase) -> Iterator[list[Line]]:
    """Each time, the lines that have come. Empty ones are left out, and endless ones cut short."""
    count = 0
    unfinished = ""
    for text in chain(_arriving_text(file), ["\n"]):
        *lines, unfinished = (unfinished + text).split("\n")
        numbered = enumerate(lines, start=count + 1)
        yield [Line(number, line) for number, line in numbered if line.strip(BLANKS)]
        count += len(lines)
        unfinished = unfinished[: LONGEST_LINE + 1]


def _arriving_text(file: io.BufferedIOBase) -> Iterator[str]:
    reads = iter(partial(file.read1, READ_BYTES), b"")
    opening = b""
    for data in reads:
        opening += data
        if b"\n" in opening or b"\r" in opening or len(opening) > OPENING_BYTES:
            break
    # Noise on the wire makes a bad line, and is no reason to stop.
    decoder = codecs.getincrementaldecoder(encoding_of(opening[:OPENING_BYTES]))
    decode = io.IncrementalNewlineDecoder(decoder("replace"), translate=True).decode
    return map(decode, chain([opening], reads))
