"""Slow feature analysis (Wiskott and Sejnowski 2002), made blind to who is recorded.

It finds the directions of the code that vary much over a recording, but little from one window to
the next and little between subjects. States lie far apart along those.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from doae.methods.states.time_scale import WINDOW_BLOCKS
from doae.recordings.pieces import Piece

# Later directions vary so little that they change no state.
N_DIRECTIONS = 32
# Variance between subjects counts against a direction this many times more than flicker does.
SUBJECT_WEIGHT = 10
# Added to every direction's flicker, as a share of the total. The second is divided by the number
# of windows, since among few windows some direction is slow by chance.
RIDGE = 0.03
RIDGE_OF_FEW = 8


def slow_directions(pieces: Sequence[Piece], groups: np.ndarray) -> np.ndarray:
    """(components, directions), the slowest first, from codes that are averaged over windows.

    `groups` numbers each piece's subject or day.
    """
    rows = np.concatenate([piece.values for piece in pieces]).astype(float)
    rows -= rows.mean(axis=0)
    total = _second_moment(rows)
    steps = [piece.values[WINDOW_BLOCKS:] - piece.values[:-WINDOW_BLOCKS] for piece in pieces]
    flicker = _second_moment(np.concatenate(steps).astype(float)) / 2
    between = _between(rows, groups.repeat([len(piece.values) for piece in pieces]))

    ridge = (RIDGE + RIDGE_OF_FEW * WINDOW_BLOCKS / len(rows)) * np.trace(flicker) + 1e-6
    unwanted = flicker + SUBJECT_WEIGHT * between + ridge * np.eye(len(total))
    _, directions = eigh(total - between, unwanted)
    return directions[:, ::-1][:, :N_DIRECTIONS].astype(np.float32)


def _second_moment(rows: np.ndarray) -> np.ndarray:
    return rows.T @ rows / max(len(rows), 1)


def _between(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The covariance of the groups' means."""
    grouped = pd.DataFrame(rows).groupby(groups)
    means = grouped.mean().to_numpy()
    return means.T * grouped.size().to_numpy() @ means / len(rows)
