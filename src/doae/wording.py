"""Counts, lists and shares as messages write them."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "labelled run")
    ('1 row', '1,200 labelled runs')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: Sequence[str], most: int) -> str:
    """
    >>> listed(["a", "b", "c", "d"], most=2)
    'a, b and 2 more'
    """
    text = ", ".join(names[:most])
    if len(names) > most:
        text += f" and {len(names) - most:,} more"
    return text


def percent(share: float) -> str:
    """
    >>> percent(0.1234), percent(0.0002), percent(0)
    ('12.3%', 'under 0.1%', '0.0%')
    """
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}"
