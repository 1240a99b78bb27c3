"""How far a classifier may look ahead, which is its delay in a stream."""

from numbers import Real
from typing import Any

from doae.errors import DoaeError
from doae.methods.prepare import Prepared
from doae.recordings.resample import RESAMPLING_ROWS, is_other_rate

# In frames. No stage reaches this far, and unlike infinity it is a whole number.
UNLIMITED = 2**30


def checked_delay(seconds: Any) -> float | None:
    if seconds is None:
        return None
    if not (isinstance(seconds, Real) and float(seconds) >= 0):
        raise DoaeError(f"The longest delay is {seconds!r}. Give 0 or more seconds, or inf.")
    return float(seconds)


def allowed_delay(seconds: float | None, prepared: Prepared) -> int | None:
    """The frames that the stages may wait: `seconds`, or with None as many as the method needs."""
    rate = prepared.intake.rate
    if seconds is None:
        return None
    # The small term keeps rounding from costing a whole frame.
    frames = int(min(seconds * (rate or 1) + 1e-9, UNLIMITED))
    # If most recordings had to be resampled, so will new ones, and that waits too.
    resampled = sum(is_other_rate(recording.rate, rate) for recording in prepared.recordings)
    if resampled > len(prepared.recordings) / 2:
        frames -= RESAMPLING_ROWS
    return max(frames, 0)
