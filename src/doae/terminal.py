"""Text that is safe to print."""

import re

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """Names and labels come from files, and must not steer the terminal."""
    return CONTROL.sub("\ufffd", text)
