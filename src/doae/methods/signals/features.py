"""Three plain features of each signal, by which signals are compared and judged."""

from collections.abc import Sequence

import numpy as np

from doae.methods.signals.time_scale import ENERGY_FLOOR
from doae.recordings.pieces import Piece
from doae.stages.batch import advance
from doae.stages.features import Bank, Pool
from doae.stages.layers import SCALED_LIMIT

# A signal's level, its fast energy and its slower energy.
N_FEATURES = 3
# The blocks over which each is averaged.
POOL_BLOCKS = 5
# The rows that are enough for a covariance of these features.
MAX_ROWS = 2**13
# A row for each feature, over five taps. Second differences give smooth drift no energy.
FILTERS = np.array([[0, 0, 1, 0, 0], [0, 1, -2, 1, 0], [1, 0, -2, 0, 1]], dtype=np.float32)


def signal_features(pieces: Sequence[Piece], block: int) -> list[Piece]:
    """A row a block, holding signal after signal its level and its two log energies."""
    n_signals = pieces[0].values.shape[1]
    far = max(block // 2, 2)
    lags = [far, 1, 0, -1, -far]
    limit = np.full((n_signals, N_FEATURES), SCALED_LIMIT, dtype=np.float32)
    bank = Bank(
        signals=np.arange(n_signals).repeat(len(lags)).reshape(n_signals, len(lags)),
        lags=np.tile(lags, (n_signals, 1)),
        weights=np.tile(FILTERS, (n_signals, 1, 1)),
        low=-limit,
        high=limit,
        block=block,
        ahead=far,
    )
    features = []
    for piece in advance([bank, Pool.mean(POOL_BLOCKS, 2 * limit.size)], pieces):
        energies, levels = np.hsplit(piece.values, 2)
        values = np.log(energies + ENERGY_FLOOR)
        values[:, ::N_FEATURES] = levels[:, ::N_FEATURES]
        features.append(piece._replace(values=values))
    return features


def best_feature(values: np.ndarray) -> np.ndarray:
    """From a value for each feature, the highest for each signal."""
    return values.reshape(-1, N_FEATURES).max(axis=1)
