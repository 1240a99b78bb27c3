"""Sharing out how far the default method looks ahead among its stages."""

from typing import NamedTuple

# With no limit given, a label waits for this many blocks beyond its own. On validation subjects
# 10 cost a point of macro-F1, and 36 gained nothing.
USUAL_BLOCKS = 20
# The shares of the features and of the smoother. The heads have the rest. With less, the smoother
# is late to believe a change.
FEATURES_SHARE = 0.2
SMOOTHER_SHARE = 0.3


class Ahead(NamedTuple):
    """The features' limit in frames, and the others' in blocks. A stage may need less."""

    features: int
    heads: int
    smoother: int


def share_delay(frames: int | None, block: int) -> Ahead:
    """A block's first frame waits for the rest of it, so that is spent first."""
    spare = USUAL_BLOCKS * block if frames is None else frames - (block - 1)
    if spare < 0:
        return Ahead(spare, 0, 0)
    blocks, rest = divmod(spare, block)
    features = round(FEATURES_SHARE * blocks)
    smoother = round(SMOOTHER_SHARE * blocks)
    return Ahead(features * block + rest, blocks - features - smoother, smoother)
