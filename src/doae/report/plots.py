"""The report's plots. Each draws on the `ax` that it is given, or on a new one, and returns it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from doae.io.objects import as_recordings
from doae.methods.dense.memory import wire
from doae.methods.signals.scores import alpha_by_lag
from doae.model.model import Model, Phase
from doae.model.scale_check import check_scale
from doae.recordings.chunks import sample_pieces
from doae.recordings.excerpts import excerpts
from doae.recordings.labels import find_classes
from doae.recordings.recording import Recording
from doae.report.palette import COLOURS, colour, marker, swatch_style
from doae.report.timelines import Strip, timeline, title_of, traces
from doae.stages.batch import run
from doae.workflows.evaluate import Evaluation, guess_frames
from doae.workflows.suggest import Stretches, sample_stretches

# Past this many, names along an axis could not be read.
MOST_NAMES = 80
LONGEST_NAME = 28
MAP_LAGS, MAP_FRAMES, MAP_POINTS = 16, 2**17, 1500
# Names come from files, and a dollar sign in one is not mathematics.
TEXT: dict[str, Any] = {"parse_math": False, "fontsize": 8}


def plot_confusion(result: Evaluation, ax: Axes | None = None) -> Axes:
    """For each given class, the percentage of its held-out frames that went to each class."""
    ax, counts = _axes(ax), result.confusion.to_numpy()
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=100, interpolation="none")
    for row, column in np.argwhere(shares >= 0.5) if len(shares) <= 30 else ():
        share = shares[row, column]
        shade = "white" if share > 55 else "black"
        ax.text(column, row, f"{share:.0f}", ha="center", va="center", color=shade, **TEXT)
    _name_ticks(ax.xaxis, result.confusion.columns, rotation=90)
    _name_ticks(ax.yaxis, result.confusion.index)
    ax.set(xlabel="predicted", ylabel="given")
    return ax


def plot_timeline(estimator: Any, recording: Recording, ax: Axes | None = None) -> Axes:
    """A `FrameClassifier`'s labels and confidence, below the given labels."""
    model, classes = estimator.fitted(), estimator.classes_
    [guess] = guess_frames(model, check_scale(model, [recording]))
    return _draw_strip(timeline(recording, classes, guess, title_of(recording, 0)), classes, ax)


def plot_labels(recording: Recording, ax: Axes | None = None) -> Axes:
    """A recording's labels over some of its signals, to check that they line up."""
    classes = find_classes([recording])
    return _draw_strip(traces(recording, classes, title_of(recording, 0)), classes, ax)


def plot_alpha(estimator: Any, X: Any, ax: Axes | None = None) -> Axes:
    """α by signal and lag, up to each signal's memory."""
    return draw_model_alpha(
        estimator.fitted(), list(excerpts(as_recordings(X), 0).values()), _axes(ax)
    )


def plot_features(estimator: Any, X: Any, ax: Axes | None = None) -> Axes:
    """Short stretches of `X`, on the first two principal components of their codes."""
    recordings = as_recordings(X)
    stretches = sample_stretches(estimator.fitted(), recordings, None, 0)
    return draw_features(stretches, find_classes(recordings), _axes(ax))


def plot_costs(phase: Phase, ax: Axes | None = None) -> Axes:
    """Each term of the cost by epoch, for one phase of an estimator's `history_`."""
    ax = _axes(ax)
    for (name, values), shade in zip(phase.costs.items(), COLOURS, strict=False):
        label = name.replace("_", " ").replace("alpha", "α")
        style = "--" if name == "validation" else "-"
        ax.plot(np.arange(len(values)) + 1, values, style, color=shade, label=label)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ax.set(xlabel="epoch", ylabel="cost")
    ax.legend(fontsize=8)
    return ax


def learned_alpha(model: Model) -> Phase | None:
    """The last phase that learned an α for the first layer under the model's η."""
    eta = model.signal_columns["memory"]
    first = [x for x in model.history if x.name in ("layer 1", "unsupervised") and x.alpha.size]
    return next((x for x in reversed(first) if np.array_equal(x.eta, eta)), None)


def draw_model_alpha(model: Model, recordings: Sequence[Recording], ax: Axes) -> Axes:
    eta, order = np.asarray(model.signal_columns["memory"]), list(model.ranking[:MOST_NAMES])
    if phase := learned_alpha(model):
        grid, lags = alpha_grid(phase), np.arange(eta.max())
    else:
        pieces, rng = model.intake.pieces(recordings, np.array([])), np.random.default_rng(0)
        pieces = sample_pieces(pieces, MAP_FRAMES, max(8 * int(eta.max()), 2**12), rng)
        lags = np.unique(np.geomspace(1, eta.max(), MAP_LAGS).round().astype(int))
        alpha = alpha_by_lag(run([model.scale], [piece.values for piece in pieces]), lags)
        grid = np.where((lags[:, None] <= eta) & (model.signal_columns["focus"] > 0), alpha, np.nan)
    image = draw_alpha(grid[:, order], lags, np.array(model.intake.signals)[order].tolist(), ax)
    ax.figure.colorbar(image, ax=ax, label="α", pad=0.01)
    return ax


def alpha_grid(phase: Phase) -> np.ndarray:
    """(lags, signals): the phase's last α, and NaN past each signal's η."""
    columns, lags, _ = wire(phase.eta, int(phase.eta.sum()))
    grid = np.full((phase.eta.max(), len(phase.eta)), np.nan)
    grid[lags, columns] = phase.alpha[-1]
    return grid


def draw_alpha(grid: np.ndarray, lags: np.ndarray, signals: Sequence[str], ax: Axes) -> AxesImage:
    image = ax.imshow(grid, cmap="cividis", vmin=0, vmax=1, aspect="auto", interpolation="none")
    _name_ticks(ax.xaxis, signals, rotation=90)
    step = 1 + len(lags) // 10
    ax.set_yticks(np.arange(len(lags))[::step], lags[::step].astype(str))
    ax.set_ylabel("lag, frames")
    return image


def draw_features(stretches: Stretches, classes: np.ndarray, ax: Axes) -> Axes:
    codes = stretches.codes - stretches.codes.mean(axis=0)
    codes = np.pad(codes, ((0, 0), (0, max(2 - codes.shape[1], 0))))
    points = codes @ np.linalg.eigh(codes.T @ codes).eigenvectors[:, :-3:-1]
    dots: dict[str, Any] = {"s": 9, "linewidths": 0.6, "rasterized": True}
    ax.scatter(*points[stretches.labels < 0][:MAP_POINTS].T, color="#d0d3d7", **dots)
    handles = []
    for number, name in enumerate(classes[:MOST_NAMES]):
        own = points[stretches.labels == number][: MAP_POINTS // len(classes) + 20]
        handles.append(ax.scatter(*own.T, color=colour(number), marker=marker(number), **dots))
        if len(own) and len(classes) <= 8:
            halo = [withStroke(linewidth=2.5, foreground="white")]
            x, y = np.median(own, axis=0)
            ax.text(x, y, short_name(name), ha="center", path_effects=halo, **TEXT)
    _legend(ax, handles, classes[:MOST_NAMES], markerscale=2)
    ax.set(xticks=[], yticks=[], xlabel="first component", ylabel="second component")
    return ax


def _draw_strip(strip: Strip, classes: np.ndarray, ax: Axes | None) -> Axes:
    ax, pixels = _axes(ax), strip.pixels
    ax.imshow(pixels, aspect="auto", interpolation="nearest", extent=(0, 1, len(pixels), 0))
    heights = np.array([len(band) + 1 for _, band in strip.rows])
    ax.set_yticks(heights.cumsum() - heights / 2, [short_name(x) for x, _ in strip.rows], **TEXT)
    ax.set_xticks([x for x, _ in strip.ticks], [text for _, text in strip.ticks], **TEXT)
    ax.set_title(strip.title, loc="left", parse_math=False)
    _legend(ax, [Patch(**swatch_style(number)) for number in range(len(classes))], classes)
    return ax


def _legend(ax: Axes, handles: Sequence[Any], names: np.ndarray, **options: Any) -> None:
    if len(handles):
        place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
        columns, blanks = 1 + len(names) // 28, ["x"] * len(names)
        legend = ax.legend(handles, blanks, ncols=columns, frameon=False, **place, **options)
        # Set afterwards, since a legend drops names that begin with an underscore.
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set(text=short_name(name), **TEXT)


def _name_ticks(axis: Any, names: Any, **style: Any) -> None:
    if len(names) <= MOST_NAMES:
        axis.set_ticks(range(len(names)), [short_name(name) for name in names], **TEXT, **style)


def short_name(name: Any) -> str:
    text = "".join(x if x.isprintable() else "\ufffd" for x in str(name))
    half = LONGEST_NAME // 2
    return text if len(text) <= LONGEST_NAME else f"{text[: half - 1]}…{text[-half:]}"


def _axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # Pages never need its windows and global state.

    return pyplot.subplots(layout="constrained")[1]
