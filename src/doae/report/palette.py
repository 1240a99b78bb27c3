"""Colours and patterns that tell classes apart, for colour-blind readers too."""

from typing import Any, NamedTuple

import numpy as np

# Okabe and Ito's.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000"]
BLUE = COLOURS[0]
ORANGE = COLOURS[1]
VERMILION = COLOURS[5]
# Classes use all the colours but black. Further classes repeat them, with stripes or markers.
HUES = 7
MARKERS = "o^sxPvD+*"
# The height of a band of labels, in pixels.
BAND_ROWS = 8
# Greys, from 0 for black to 1 for white.
WHITE = 1.0
PALE = 0.93
DARK = 0.1


class Stripes(NamedTuple):
    rows: list[int]
    """Which of a band's rows are striped."""
    grey: float
    hatch: str | None
    """The nearest that Matplotlib has, for legends."""


STRIPES = [
    Stripes([], 0, None),
    Stripes([3, 4], DARK, "--"),
    Stripes([3, 4], WHITE, "--"),
    Stripes([2, 5], DARK, "----"),
    Stripes([2, 5], WHITE, "----"),
    Stripes([0, 1, 2], DARK, "----"),
]


def colour(number: int) -> str:
    return COLOURS[number % HUES]


def marker(number: int) -> str:
    return MARKERS[number // HUES % len(MARKERS)]


def band(numbers: np.ndarray) -> np.ndarray:
    """(BAND_ROWS, len(numbers), 3) pixels for a row of class numbers; pale grey where negative."""
    from matplotlib.colors import to_rgb  # The labelling page needs only the colours, and at once.

    hues = np.array([to_rgb(x) for x in COLOURS])[numbers % HUES]
    pixels = np.tile(hues, (BAND_ROWS, 1, 1))
    patterns = numbers // HUES % len(STRIPES)
    for at, stripes in enumerate(STRIPES):
        pixels[np.ix_(np.array(stripes.rows, int), patterns == at)] = stripes.grey
    pixels[:, numbers < 0] = PALE
    return pixels


def swatch_style(number: int) -> dict[str, Any]:
    """A legend's patch that resembles the class's band."""
    _, grey, hatch = STRIPES[number // HUES % len(STRIPES)]
    return {"facecolor": colour(number), "hatch": hatch, "edgecolor": str(grey), "linewidth": 0}
