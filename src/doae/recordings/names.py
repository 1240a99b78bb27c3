"""Every way in which names are compared or tidied: channels, columns, labels and states."""

import re
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

FORMULA = re.compile(r"'*[=+\-@\t\r]")
PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")
# Each file of a folder repeats the same few names, and a table has at most 2,048 columns.
CACHED_NAMES = 4096
# They share a few headers, too.
CACHED_HEADERS = 32


@lru_cache(CACHED_NAMES)
def channel_key(name: str) -> str:
    """A channel's name without case and separators. A sign or decimal point stays.

    >>> channel_key("Acc_X"), channel_key("acc-x"), channel_key("gain -1.5")
    ('accx', 'accx', 'gain-1.5')
    """
    return re.sub(r"[\s_]|(?<=\w)[-.](?=[^\W\d])", "", normalize("NFKC", name).casefold())


@lru_cache(CACHED_NAMES)
def words_of(name: str) -> tuple[str, ...]:
    """A column name's words, in lower case.

    >>> words_of("SampleTime_fine (ms)")
    ('sample', 'time', 'fine', 'ms')
    """
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return tuple(re.findall(r"[^\W_]+", spaced.lower()))


@lru_cache(CACHED_NAMES)
def plain_name(name: str) -> str:
    """A column name's words with spaces between, to compare with names such as "subject id"."""
    return " ".join(words_of(name))


def plain_cell(cell: str) -> str:
    """A cell without case and outer spaces, to compare with words such as "on" and "nan"."""
    return normalize("NFKC", cell).strip().lower()


@lru_cache(CACHED_NAMES)
def tidy_name(cell: str) -> str:
    """A label or subject as typed, less stray spaces and a spreadsheet's marks.

    >>> tidy_name(" sit  down "), tidy_name("3.0")
    ('sit down', '3')
    """
    name = unescape(" ".join(normalize("NFC", cell).split()))
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", name)


def escape(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula, never before a number.

    >>> escape("=1+1"), escape("-1")
    ("'=1+1", '-1')
    """
    if FORMULA.match(text) and not PLAIN_NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def unescape(text: str) -> str:
    if text.startswith("'") and escape(text[1:]) == text:
        return text[1:]
    return text


def distinct(names: Iterable[str]) -> list[str]:
    """A repeated name gets its position.

    >>> distinct(["a", "", "a"])
    ['a', 'unnamed', 'a (3)']
    """
    seen: dict[str, None] = {}
    for given in names:
        name = given or "unnamed"
        if name in seen:
            name = f"{name} ({len(seen) + 1})"
        seen[name] = None
    return list(seen)
