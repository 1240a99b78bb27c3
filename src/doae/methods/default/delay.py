"""Sharing out how far the default method may look ahead among its stages."""

from typing import NamedTuple

import numpy as np

from doae.methods.delay import UNLIMITED

# For the bank, the pool and the context. The smoother has the rest.
SHARES = np.array([0.1, 0.1, 0.3])
# The blocks beyond which each of the three has no use for more.
MAX_BLOCKS = (UNLIMITED, 2, 16)


class Ahead(NamedTuple):
    """The bank's limit in frames, and the others' in blocks. A stage may need less."""

    bank: int
    pool: int
    context: int
    smooth: int


def share_delay(frames: int, block: int) -> Ahead:
    """A block's first frame waits for the rest of it, so that is spent first."""
    blocks, rest = divmod(frames - (block - 1), block)
    if blocks < 0:
        return Ahead(frames - (block - 1), 0, 0, 0)
    bank, pool, context = map(int, np.minimum(SHARES * blocks + 0.49, MAX_BLOCKS))
    return Ahead(bank * block + rest, pool, context, blocks - bank - pool - context)
