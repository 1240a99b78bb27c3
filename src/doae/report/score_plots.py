"""An evaluation's curves. Each draws on the `ax` that it is given, or a new one, and returns it."""

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from doae.errors import DoaeError
from doae.report.palette import BLUE, ORANGE, colour, marker
from doae.report.plots import TEXT, add_legend, axes_or_new
from doae.workflows.metrics import Evaluation


def plot_learning_curve(result: Evaluation, ax: Axes | None = None) -> Axes:
    """Held-out scores against the labelled time in training.

    `result` is from `doae.evaluate` with learning_curve=True. The plot is drawn on `ax` or on new
    axes, which are returned.
    """
    curve = result.learning_curve
    if curve is None:
        raise DoaeError("There is no learning curve. Call doae.evaluate with learning_curve=True.")
    ax = axes_or_new(ax)
    times = curve["labelled_time"].to_numpy()
    ax.plot(times, curve["accuracy"].to_numpy(), "o-", color=BLUE, label="accuracy")
    ax.plot(times, curve["macro_f1"].to_numpy(), "s-", color=ORANGE, label="macro-F1")
    ax.set(xscale="log", xlabel=f"labelled time in training, {result.weighting.time_unit}")
    ax.minorticks_off()
    ax.set_xticks(times, [f"{time:,.0f}" for time in times])
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(fontsize=8)
    return ax


def plot_trade(result: Evaluation, ax: Axes | None = None) -> Axes:
    """Each favoured class's held-out precision against its recall, as its weight changes.

    `result` is from `doae.evaluate` with `favour`. The plot is drawn on `ax` or on new axes, which
    are returned.
    """
    if result.trade is None:
        raise DoaeError('There is no trade. Call doae.evaluate with, say, favour={"stop": 10}.')
    ax = axes_or_new(ax)
    lines = []
    labels = result.trade.index.unique("class")
    for label in labels:
        number = result.confusion.index.tolist().index(label)
        points = result.trade.loc[label, ["recall", "precision"]].dropna()
        lines += ax.plot(*points.to_numpy().T, color=colour(number), marker=marker(number))
        # Of weights that give nearly one point, only the first is written.
        for weight, point in points[~(10 * points).round().duplicated()].iterrows():
            ax.annotate(f"{weight:g}", tuple(point), (3, 4), textcoords="offset points", **TEXT)
    ax.set(xlim=(-0.03, 1.08), ylim=(-0.03, 1.08), xlabel="recall", ylabel="precision")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    add_legend(ax, lines, labels.to_numpy())
    return ax
