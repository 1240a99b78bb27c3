"""Slow feature analysis (Wiskott and Sejnowski 2002), made blind to who is recorded.

It finds the directions of the code that vary much over a recording, but little from one window to
the next and little between subjects. States lie far apart along those.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from doae.methods.states.time_scale import WINDOW_BLOCKS

# Later directions vary so little that they change no state.
N_DIRECTIONS = 32
# Variance between subjects counts against a direction this many times more than flicker does.
SUBJECT_WEIGHT = 10
# Added to every direction's flicker, as a share of the total. The second is divided by the number
# of windows, since among few windows some direction is slow by chance.
RIDGE = 0.03
RIDGE_OF_FEW = 8
# A group that is nearly all one state says little of its offset, and counts for less.
LEAST_PAIRS = 0.2


def slow_directions(windows: Sequence[np.ndarray], between: np.ndarray) -> np.ndarray:
    """(components, directions), the slowest first, from each piece's code averaged over windows.

    `between` is the covariance of the offsets between subjects or days.
    """
    rows = np.concatenate(windows).astype(float)
    total = _second_moment(rows - rows.mean(axis=0))
    steps = [piece[WINDOW_BLOCKS:] - piece[:-WINDOW_BLOCKS] for piece in windows]
    flicker = _second_moment(np.concatenate(steps).astype(float)) / 2
    ridge = (RIDGE + RIDGE_OF_FEW * WINDOW_BLOCKS / len(rows)) * np.trace(flicker) + 1e-6
    unwanted = flicker + SUBJECT_WEIGHT * between + ridge * np.eye(len(total))
    _, directions = eigh(total - between, unwanted)
    return directions[:, ::-1][:, :N_DIRECTIONS].astype(np.float32)


def between_means(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The covariance of the groups' means. It holds their offsets, but also what only some do."""
    grouped = pd.DataFrame(rows - rows.mean(axis=0), dtype=float).groupby(groups)
    means = grouped.mean().to_numpy()
    return means.T * grouped.size().to_numpy() @ means / len(rows)


def between_offsets(rows: np.ndarray, groups: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The covariance of what a group's different states have in common: its true offset.

    C = sum_g w_g sum_(s != t) p_gs p_gt o_gs o_gt' / (1 - sum_s p_gs^2)

    Group g has the share w_g of the rows, and spends p_gs of them in state s, where its mean is
    o_gs away from everyone's.
    """
    table = pd.DataFrame(rows, dtype=float)
    cells = (table - table.groupby(states).transform("mean")).groupby([groups, states])
    sizes = cells.size()
    shares = sizes / sizes.groupby(level=0).transform("sum")
    parts = cells.mean().mul(shares, axis=0)
    pairs = 1 - (shares**2).groupby(level=0).sum()
    weights = sizes.groupby(level=0).sum() / len(rows) / pairs.clip(LEAST_PAIRS)
    sums = parts.groupby(level=0).sum()
    all_pairs = sums.mul(weights, axis=0).T @ sums
    own_pairs = parts.mul(weights, axis=0, level=0).T @ parts
    variances, directions = np.linalg.eigh(all_pairs - own_pairs)
    return directions * variances.clip(0) @ directions.T


def _second_moment(rows: np.ndarray) -> np.ndarray:
    return rows.T @ rows / max(len(rows), 1)
