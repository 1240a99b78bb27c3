"""Plots of how a model was trained."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from doae.learning.memory import wire
from doae.network.model import Phase

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000"]


def plot_costs(phase: Phase, ax: Axes) -> Axes:
    """Each term of one phase's cost, by epoch."""
    for (name, values), colour in zip(phase.costs.items(), COLOURS, strict=False):
        label = name.replace("_", " ").replace("alpha", "α")
        style = "--" if name == "validation" else "-"
        ax.plot(np.arange(len(values)) + 1, values, style, color=colour, label=label)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ax.set(xlabel="epoch", ylabel="cost")
    ax.legend()
    return ax


def draw_alpha(alpha: np.ndarray, eta: np.ndarray, signals: Sequence[str], ax: Axes) -> AxesImage:
    """The paper's map: α for each signal (across) and lag (down). Blank is past a signal's η."""
    columns, lags, _ = wire(eta, int(eta.sum()))
    grid = np.full((eta.max(), len(eta)), np.nan)
    grid[lags, columns] = alpha
    image = ax.imshow(grid, cmap="cividis", vmin=0, vmax=1, aspect="auto", interpolation="none")
    ax.set_xticks(range(len(signals)), signals, rotation=90, fontsize=8)
    ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ax.set_ylabel("lag, frames")
    return image
