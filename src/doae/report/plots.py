"""The report's plots. Each draws on the `ax` that it is given, or on a new one, and returns it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from doae.errors import DoaeError
from doae.io.objects import as_one_recording, as_recordings
from doae.methods.dense.memory import wire
from doae.methods.signals.scores import alpha_by_lag
from doae.model.model import Model, Phase
from doae.model.scale_check import check_scale
from doae.recordings.excerpts import excerpts
from doae.recordings.labels import find_classes
from doae.recordings.pieces import sample_pieces
from doae.recordings.recording import Recording
from doae.report.palette import COLOURS, colour, marker, swatch_style
from doae.report.timelines import Strip, timeline, title_of, traces
from doae.stages.batch import run
from doae.workflows.guesses import guess_frames
from doae.workflows.metrics import Evaluation
from doae.workflows.suggest import Stretches, sample_stretches

# Past these limits, text could not be read.
MAX_NAMES = 80  # Names along an axis, or in a legend.
MAX_NAME_LENGTH = 28  # Characters in a name.
MAX_NUMBERED_CLASSES = 30  # Classes in a confusion matrix that shows its percentages.
MAX_NAMED_CLUSTERS = 8  # Classes that are named among their dots.
MAX_LAG_TICKS = 10
LEGEND_ROWS = 28
# On a cell of more than this percentage, white text is clearer than black.
DARK_CELL = 55
# Where α was not learned by lag, it is measured at this many lags, on this many frames.
ALPHA_LAGS = 16
ALPHA_FRAMES = 2**17
# Those frames come in pieces of at least this many frames, and this many times the longest lag.
PIECE_FRAMES = 2**12
PIECE_MEMORIES = 8
# The dots that the classes share, and those that each has besides.
SHARED_DOTS = 1500
OWN_DOTS = 20
# Names come from files, and a dollar sign in one is not mathematics.
TEXT: dict[str, Any] = {"parse_math": False, "fontsize": 8}


def plot_confusion(result: Evaluation, ax: Axes | None = None) -> Axes:
    """For each given class, the percentage of its held-out time that went to each class.

    `result` is from `doae.evaluate`. The plot is drawn on `ax` or on new axes, which are returned.
    """
    ax = axes_or_new(ax)
    shares = confusion_percentages(result).to_numpy()
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=100, interpolation="none")
    if len(shares) <= MAX_NUMBERED_CLASSES:
        for row, column in np.argwhere(shares >= 0.5):  # The rest would be written as 0.
            share = shares[row, column]
            shade = "white" if share > DARK_CELL else "black"
            ax.text(column, row, f"{share:.0f}", ha="center", va="center", color=shade, **TEXT)
    _name_ticks(ax.xaxis, result.confusion.columns, rotation=90)
    _name_ticks(ax.yaxis, result.confusion.index)
    ax.set(xlabel="predicted", ylabel="given")
    return ax


def confusion_percentages(result: Evaluation) -> pd.DataFrame:
    return 100 * result.confusion.div(result.confusion.sum(axis=1), axis=0).fillna(0)


def plot_timeline(estimator: Any, recording: Recording, ax: Axes | None = None) -> Axes:
    """A fitted `estimator`'s labels and confidence for one `recording`, below the given labels.

    The plot is drawn on `ax` or on new axes, which are returned.
    """
    model = model_of(estimator)
    if not model.labels_frames:
        raise DoaeError("This model does not label frames. Give a doae.FrameClassifier.")
    recording = as_one_recording(recording, model.intake.channels)
    classes = model.classes
    [guess] = guess_frames(model, check_scale(model, [recording]))
    return _draw_strip(timeline(recording, classes, guess, title_of(recording, 0)), classes, ax)


def plot_labels(recording: Recording, ax: Axes | None = None) -> Axes:
    """The labels of a `recording` over some of its signals, to check that they line up.

    The plot is drawn on `ax` or on new axes, which are returned.
    """
    recording = as_one_recording(recording)
    classes = find_classes([recording])
    return _draw_strip(traces(recording, classes, title_of(recording, 0)), classes, ax)


def plot_alpha(estimator: Any, X: Any, ax: Axes | None = None) -> Axes:
    """α by signal and lag, up to each signal's memory.

    `estimator` is fitted, and `X` is recordings, as for `fit`. The plot is drawn on `ax` or on new
    axes, which are returned.
    """
    model = model_of(estimator)
    recordings = list(excerpts(as_recordings(X, channels=model.intake.channels), 0).values())
    return draw_model_alpha(model, recordings, axes_or_new(ax))


def plot_features(estimator: Any, X: Any, ax: Axes | None = None) -> Axes:
    """Short stretches of `X`, on the first two principal components of their codes.

    The codes are those of the fitted `estimator`. The plot is drawn on `ax` or on new axes, which
    are returned.
    """
    model = model_of(estimator)
    recordings = as_recordings(X, channels=model.intake.channels)
    stretches = sample_stretches(model, recordings, None, 0)
    return draw_features(stretches, find_classes(recordings), axes_or_new(ax))


def plot_costs(phase: Phase, ax: Axes | None = None) -> Axes:
    """Each term of the cost by epoch, for one `phase` of an estimator's `history_`.

    The plot is drawn on `ax` or on new axes, which are returned.
    """
    ax = axes_or_new(ax)
    for (name, values), shade in zip(phase.costs.items(), COLOURS, strict=False):
        label = name.replace("_", " ").replace("alpha", "α")
        style = "--" if name == "validation" else "-"
        ax.plot(np.arange(len(values)) + 1, values, style, color=shade, label=label)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ax.set(xlabel="epoch", ylabel="cost")
    ax.legend(fontsize=8)
    return ax


def model_of(estimator: Any) -> Model:
    """The model of a fitted estimator of recordings. Any other is refused."""
    # The commands draw bare models, and are spared the import of scikit-learn.
    from doae.estimators.base import require
    from doae.estimators.frames import FrameClassifier, SignalEncoder
    from doae.estimators.recording_classifier import RecordingClassifier
    from doae.estimators.states import StateFinder

    require(estimator, FrameClassifier, SignalEncoder, RecordingClassifier, StateFinder)
    return estimator.fitted()


def learned_alpha(model: Model) -> Phase | None:
    """The last phase that learned an α for the first layer under the model's η."""
    eta = model.prepared.columns["memory"]
    first = [x for x in model.history if x.name in ("layer 1", "unsupervised") and x.alpha.size]
    return next((x for x in reversed(first) if np.array_equal(x.eta, eta)), None)


def draw_model_alpha(model: Model, recordings: Sequence[Recording], ax: Axes) -> Axes:
    if phase := learned_alpha(model):
        grid = alpha_grid(phase)
        lags = np.arange(len(grid))
    else:
        grid, lags = _measured_alpha(model, recordings)
    order = list(model.prepared.ranking[:MAX_NAMES])
    image = draw_alpha(grid[:, order], lags, [model.prepared.signals[at] for at in order], ax)
    ax.figure.colorbar(image, ax=ax, label="α", pad=0.01)
    return ax


def _measured_alpha(model: Model, recordings: Sequence[Recording]) -> tuple[np.ndarray, np.ndarray]:
    """(lags, signals), with NaN past each signal's η and for a signal of no focus; and the lags."""
    eta = np.asarray(model.prepared.columns["memory"])
    pieces = model.intake.pieces(recordings, np.array([]))
    size = max(PIECE_MEMORIES * int(eta.max()), PIECE_FRAMES)
    pieces = sample_pieces(pieces, ALPHA_FRAMES, size, np.random.default_rng(0))
    lags = np.unique(np.geomspace(1, eta.max(), ALPHA_LAGS).round().astype(int))
    alpha = alpha_by_lag(run(model.scaling, [piece.values for piece in pieces]), lags)
    is_used = (lags[:, None] <= eta) & (model.prepared.columns["focus"] > 0)
    return np.where(is_used, alpha, np.nan), lags


def alpha_grid(phase: Phase) -> np.ndarray:
    """(lags, signals): the phase's last α, and NaN past each signal's η."""
    columns, lags, _ = wire(phase.eta, int(phase.eta.sum()))
    grid = np.full((phase.eta.max(), len(phase.eta)), np.nan)
    grid[lags, columns] = phase.alpha[-1]
    return grid


def draw_alpha(grid: np.ndarray, lags: np.ndarray, signals: Sequence[str], ax: Axes) -> AxesImage:
    image = ax.imshow(grid, cmap="cividis", vmin=0, vmax=1, aspect="auto", interpolation="none")
    _name_ticks(ax.xaxis, signals, rotation=90)
    step = 1 + len(lags) // MAX_LAG_TICKS
    ax.set_yticks(np.arange(len(lags))[::step], lags[::step].astype(str))
    ax.set_ylabel("lag, frames")
    return image


def draw_features(stretches: Stretches, classes: np.ndarray, ax: Axes) -> Axes:
    codes = stretches.codes - stretches.codes.mean(axis=0)
    if codes.shape[1] == 1:
        codes = np.pad(codes, ((0, 0), (0, 1)))
    directions = np.linalg.eigh(codes.T @ codes).eigenvectors[:, ::-1]
    points = codes @ directions[:, :2]
    dots: dict[str, Any] = {"s": 9, "linewidths": 0.6, "rasterized": True}
    ax.scatter(*points[stretches.labels < 0][:SHARED_DOTS].T, color="#d0d3d7", **dots)
    handles = []
    for number, name in enumerate(classes[:MAX_NAMES]):
        own = points[stretches.labels == number][: SHARED_DOTS // len(classes) + OWN_DOTS]
        handles.append(ax.scatter(*own.T, color=colour(number), marker=marker(number), **dots))
        if len(own) and len(classes) <= MAX_NAMED_CLUSTERS:
            halo = [withStroke(linewidth=2.5, foreground="white")]
            x, y = np.median(own, axis=0)
            ax.text(x, y, short_name(name), ha="center", path_effects=halo, **TEXT)
    add_legend(ax, handles, classes[:MAX_NAMES], markerscale=2)
    ax.set(xticks=[], yticks=[], xlabel="first component", ylabel="second component")
    return ax


def _draw_strip(strip: Strip, classes: np.ndarray, ax: Axes | None) -> Axes:
    ax = axes_or_new(ax)
    pixels = strip.pixels
    ax.imshow(pixels, aspect="auto", interpolation="nearest", extent=(0, 1, len(pixels), 0))
    heights = np.array([len(band) + 1 for _, band in strip.rows])
    ax.set_yticks(heights.cumsum() - heights / 2, [short_name(x) for x, _ in strip.rows], **TEXT)
    ax.set_xticks([x.share for x in strip.ticks], [x.text for x in strip.ticks], **TEXT)
    ax.set_title(strip.title, loc="left", parse_math=False)
    add_legend(ax, [Patch(**swatch_style(number)) for number in range(len(classes))], classes)
    return ax


def add_legend(ax: Axes, handles: Sequence[Any], names: np.ndarray, **options: Any) -> None:
    if not len(handles):
        return
    legend = ax.legend(
        handles,
        ["x"] * len(names),
        ncols=1 + len(names) // LEGEND_ROWS,
        frameon=False,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        **options,
    )
    # The names are set afterwards, since a legend drops those that begin with an underscore.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=short_name(name), **TEXT)


def _name_ticks(axis: Any, names: Any, **style: Any) -> None:
    if len(names) <= MAX_NAMES:
        axis.set_ticks(range(len(names)), [short_name(name) for name in names], **TEXT, **style)


def short_name(name: Any) -> str:
    """Printable, and shortened in the middle, since names often differ only at their ends."""
    text = "".join(x if x.isprintable() else "\ufffd" for x in str(name))
    if len(text) <= MAX_NAME_LENGTH:
        return text
    half = MAX_NAME_LENGTH // 2
    return f"{text[: half - 1]}…{text[-half:]}"


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # Pages never need its windows and global state.

    return pyplot.subplots(layout="constrained")[1]
