"""Sharing out how far a model may look ahead among its stages."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from doae.errors import DoaeError
from doae.recordings.intake import Intake
from doae.recordings.recording import Recording
from doae.recordings.resample import RESAMPLING_ROWS, is_other_rate

UNLIMITED = 2**30

# Of the bank, the pool and the context, in blocks. The smoother has the rest.
SHARES, MOST = np.array([0.1, 0.1, 0.3]), (UNLIMITED, 2, 16)


class Ahead(NamedTuple):
    """The bank's limit in frames, and the others' in blocks. A stage may need less."""

    bank: int
    pool: int
    context: int
    smooth: int


def checked_delay(seconds: Any) -> float | None:
    if seconds is not None and not (isinstance(seconds, Real) and float(seconds) >= 0):
        raise DoaeError(f"The longest delay is {seconds!r}. Give 0 or more seconds, or inf.")
    return None if seconds is None else float(seconds)


def allowed_delay(
    seconds: float | None, usual: int | None, intake: Intake, recordings: Sequence[Recording]
) -> int:
    """The frames that the stages may wait: `seconds` or else `usual`, less any resampling."""
    frames = (usual or UNLIMITED) if seconds is None else seconds * (intake.rate or 1) + 1e-9
    resampled = sum(is_other_rate(r.rate, intake.rate) for r in recordings) > len(recordings) / 2
    return max(int(min(frames, UNLIMITED)) - RESAMPLING_ROWS * resampled, 0)


def share_delay(frames: int, block: int) -> Ahead:
    """A block's first frame waits for the rest of it, so that is spent first."""
    blocks, rest = divmod(frames - (block - 1), block)
    if blocks < 0:
        return Ahead(frames - (block - 1), 0, 0, 0)
    bank, pool, context = map(int, np.minimum(SHARES * blocks + 0.49, MOST))
    return Ahead(bank * block + rest, pool, context, blocks - bank - pool - context)
