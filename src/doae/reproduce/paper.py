"""The page of the paper's results: its Tables 1 and 2, and Figures 2, 4, 5 and 6."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from doae.datasets.cmu import CREDIT
from doae.estimators.frames import SignalEncoder
from doae.methods.dense.recipes import StackRecipe
from doae.methods.dense.stack import StackLearner
from doae.methods.dense.weights import decoder_stages
from doae.model.model import Phase
from doae.recordings.intake import Intake
from doae.recordings.pieces import Piece
from doae.recordings.recording import Recording
from doae.report.page import Picture, Section, Table, new_figure, page_style
from doae.report.palette import COLOURS
from doae.report.plots import alpha_grid, draw_alpha, plot_costs
from doae.reproduce.paper_tables import SIGNIFICANCE, accuracy_tables
from doae.stages.stage import through
from doae.wording import counted
from doae.workflows.demo import read_trials

TITLE = "Not all signals are created equal, reproduced"
SOURCE = (
    "Längkvist and Loutfi, “Not all signals are created equal: Dynamic Objective Auto-Encoder for "
    "Multivariate Data”. The paper lists neither its trials nor its settings. These are the 55 "
    "trials of CMU subject 16, which have its four styles and about its length."
)
# Figure 2: the sinusoids that are summed in each signal, and each choice of α for the three.
SINUSOIDS = (1, 2, 5)
FOCUSES = ((1, 1, 1), (1, 1, 0), (1, 0, 1), (0, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1))
# The length of the paper's Figure 4.
JOG_SECONDS = 5.8
# The epochs before α moves: enough for Figure 5 to show the cost settle first.
WARM_UP = 10


@page_style()
def paper_sections(n_splits: int, budget: int) -> list[Section]:
    trials = read_trials()
    methods, rounds = accuracy_tables(trials, n_splits, budget)
    protocol = (
        f"Accuracy by frame, in percent: mean ± deviation over {n_splits} random 70/30 splits by "
        f"trial. In each split, every method tries {budget} settings on a part of the training "
        "trials. A difference is beyond noise if a corrected resampled t-test gives "
        f"p < {SIGNIFICANCE}."
    )
    tables = [
        Table(
            "Table 1. Differences are from “paper”, the Dynamic Objective Auto-Encoder.", methods
        ),
        Table("Table 2. “paper” after each round of η. Differences are from the first.", rounds),
    ]
    return [
        Section("", [SOURCE, CREDIT]),
        Section("Classification", [protocol, *tables]),
        Section("Why weigh signals", [_figure_2()]),
        Section("The data", [_figure_4(trials)]),
        Section("What α does", _figures_5_and_6(trials)),
    ]


def focus_errors(signals: np.ndarray, focus: Sequence[int]) -> np.ndarray:
    """Each signal's squared error on the second half, from three units trained on the first."""
    recipe = StackRecipe(hidden=(3,), weight_decay=0, learning_rate=0.02, epochs=100, patience=0)
    train, test = np.split(signals, 2)
    # A residual that is not observed has no weight, which is α = 0.
    counted = np.broadcast_to(np.array(focus, dtype=bool), train.shape)
    piece = Piece(train, np.full(len(train), -1), None, 0)
    stack = StackLearner(recipe, [piece], [counted], 0, np.random.default_rng(0)).fit()
    windows = stack.encoder[0](test)
    decoded = through(stack.encoder + decoder_stages(recipe, stack.layers), test)
    return np.mean((windows - decoded).reshape(len(test), len(focus), -1) ** 2, axis=(0, 2))


def sinusoid_sums() -> np.ndarray:
    rng = np.random.default_rng(0)
    time = np.arange(4000)[:, None]
    sums = np.column_stack(
        [
            np.sin(time * rng.uniform(0.1, 0.8, n) + rng.uniform(0, 6, n)) @ rng.uniform(0.5, 1, n)
            for n in SINUSOIDS
        ]
    )
    return (sums / sums.std(axis=0)).astype(np.float32)


def _figure_2() -> Picture:
    signals = sinusoid_sums()
    figure = new_figure(3)
    left, right = figure.subplots(1, 2)
    errors = np.array([focus_errors(signals, focus) for focus in FOCUSES])
    for at, count in enumerate(SINUSOIDS):
        left.plot(signals[-150:, at] - 5 * at, color=COLOURS[at], linewidth=1)
        heights = np.where(np.array(FOCUSES)[:, at], errors[:, at], np.nan)
        label = counted(count, "sinusoid")
        right.bar(
            np.arange(len(FOCUSES)) + (at - 1) / 4, heights, 0.25, color=COLOURS[at], label=label
        )
    left.set(xlabel="frame", yticks=[])
    right.set_xticks(range(len(FOCUSES)), [", ".join(map(str, focus)) for focus in FOCUSES])
    right.set(xlabel="α", ylabel="squared error on test data")
    right.legend(loc="upper right")
    caption = (
        "Figure 2. Three signals, and their errors from three hidden units that see five frames. "
        "A signal with α = 0 has no bar."
    )
    return Picture(caption, figure)


def _figure_4(trials: Sequence[Recording]) -> Picture:
    intake = Intake.of(trials)
    jogs = [trial for trial in trials if "jog" in np.asarray(trial.labels)]
    frames = np.vstack([piece.values for piece in intake.pieces(jogs, np.array([]))])
    frames = frames[: round(JOG_SECONDS * (intake.rate or 1))]
    figure = new_figure(7.5)
    ax = figure.subplots()
    bottom = len(intake.signals) - 0.5
    limits = {"vmin": -120, "vmax": 120, "extent": (0, JOG_SECONDS, bottom, -0.5)}
    image = ax.imshow(frames.T, cmap="PuOr", aspect="auto", interpolation="none", **limits)
    ax.set_yticks(range(len(intake.signals)), intake.signals, fontsize=7)
    ax.set_xlabel("seconds")
    figure.colorbar(image, label="degrees, or CMU's unit of length", shrink=0.5, extend="both")
    return Picture(f"Figure 4. {JOG_SECONDS} s of jogging, unscaled, from trials joined.", figure)


def _figures_5_and_6(trials: Sequence[Recording]) -> list[Picture]:
    def first_layer(**changes: Any) -> Phase:
        encoder = SignalEncoder(
            method="paper",
            hidden=(100,),
            rounds=1,
            warm_up=WARM_UP,
            epochs=30,
            patience=30,
            random_state=0,
            **changes,
        )
        return encoder.fit(trials).history_[0]

    phases = {"constant γ": first_layer(gamma_decay=False), "γ·exp(-lag)": first_layer()}
    costs = new_figure(3, 6)
    plot_costs(phases["γ·exp(-lag)"], costs.subplots()).set_ylim(0, 40)
    maps = new_figure(4.2)
    axes = maps.subplots(2, sharex=True)
    signals = Intake.of(trials).signals
    for ax, (name, phase) in zip(axes, phases.items(), strict=True):
        image = draw_alpha(alpha_grid(phase), np.arange(phase.eta.max()), signals, ax)
        maps.colorbar(image, label="α", pad=0.01)
        ax.set_title(name)
    caption = (
        "Figure 6. The first layer's α. The clavicles are constant here, so their α is high: in "
        "the source files they hold only rounding error, which doae does not magnify into noise."
    )
    return [
        Picture(
            f"Figure 5. The first layer's cost. α starts to move after epoch {WARM_UP}.", costs
        ),
        Picture(caption, maps),
    ]
