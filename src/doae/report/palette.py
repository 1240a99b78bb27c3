"""Colours and patterns that tell classes apart, for colour-blind readers too."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgb

# Okabe and Ito's.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000"]
MARKERS = "o^sxPvD+*"
BAND = 8
# No more than seven hues are safe, so further classes get stripes: these rows, in this shade.
STRIPES = [([], 0), ([3, 4], 0.1), ([3, 4], 1.0), ([2, 5], 0.1), ([2, 5], 1.0), ([0, 1, 2], 0.1)]
HUES = 7
BLANK = 0.93


def colour(number: int) -> str:
    return COLOURS[number % HUES]


def marker(number: int) -> str:
    return MARKERS[number // HUES % len(MARKERS)]


def band(numbers: np.ndarray) -> np.ndarray:
    """(BAND, len(numbers), 3) pixels for a row of class numbers; pale grey where negative."""
    pixels = np.tile(np.array([to_rgb(x) for x in COLOURS])[numbers % HUES], (BAND, 1, 1))
    for at, (rows, shade) in enumerate(STRIPES):
        pixels[np.ix_(np.array(rows, int), numbers // HUES % len(STRIPES) == at)] = shade
    pixels[:, numbers < 0] = BLANK
    return pixels


def swatch_style(number: int) -> dict[str, Any]:
    """A legend's patch that resembles the class's band."""
    rows, shade = STRIPES[number // HUES % len(STRIPES)]
    hatch = None if not rows else "--" if rows == [3, 4] else "----"
    return {"facecolor": colour(number), "hatch": hatch, "edgecolor": str(shade), "linewidth": 0}
