"""The page of the family's pictures: filters, reconstructions, a vector field and samples."""

from collections.abc import Mapping
from math import isqrt
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from sklearn.datasets import load_digits

from doae.errors import DoaeError
from doae.estimators.tables import AutoEncoder
from doae.progress import track
from doae.report.page import Picture, Section, new_figure, page_style
from doae.report.palette import COLOURS

TITLE = "The auto-encoder family in pictures"
DIGITS_CREDIT = "Data: scikit-learn's 8 × 8 digits, by Alpaydin and Kaynak (UCI)."
MNIST_CREDIT = "Data: MNIST, by LeCun, Cortes and Burges."
SETTINGS = (
    "Settings are the defaults, but for sparse (more weight decay) and the sampled rbm (PCD)."
)
FILTERS = ("ppca", "ica", "sparse", "denoising", "contractive", "rbm")
RECONSTRUCTIONS = ("ppca", "undercomplete", "sparse", "contractive", "variational", "dbn")
SAMPLES = ("ppca", "variational", "gsn", "rbm", "dbn")
# The images in a row.
COLUMNS = 20
# With less weight decay, sparse filters are dots and not strokes.
DECAY_A_PIXEL = 1.3e-4


@page_style()
def slide_sections(mnist: Path | None) -> list[Section]:
    pixels = _read_images(mnist) if mnist else _digits()
    train = pixels[:-COLUMNS]
    test = pixels[-COLUMNS:]
    methods = list(dict.fromkeys(FILTERS + RECONSTRUCTIONS + SAMPLES))
    changes: dict[str, dict[str, Any]] = {
        "sparse": {"weight_decay": DECAY_A_PIXEL * pixels.shape[1]}
    }
    models = {
        method: AutoEncoder(method=method, random_state=0, **changes.get(method, {})).fit(train)
        for method in track(methods, "Fitting")
    }

    def decoded(method: str, images: np.ndarray) -> np.ndarray:
        return models[method].inverse_transform(models[method].transform(images))

    filters = {method: _first_filters(models[method]) for method in FILTERS}
    copies = {f"{m} ({models[m].fitted().n_components})": decoded(m, test) for m in RECONSTRUCTIONS}
    masked = test * (np.random.default_rng(0).random(test.shape) > 0.25)
    restored = {"original": test, "masked": masked, "denoised": decoded("denoising", masked)}
    # Only a machine that was trained on long chains can be sampled by one.
    models["rbm"] = AutoEncoder(
        method="rbm", persistent=True, sparsity_weight=0, random_state=0
    ).fit(train)
    samples = {m: models[m].sample(COLUMNS, steps=1000, mean=True) for m in SAMPLES}
    return [
        Section("", [MNIST_CREDIT if mnist else DIGITS_CREDIT, SETTINGS]),
        Section("Filters", [_tiles("The weights of the first units.", filters)]),
        Section(
            "Reconstructions",
            [
                _tiles("Unseen images, with each code's width.", {"original": test} | copies),
                _tiles("The denoising auto-encoder, with a quarter of the pixels lost.", restored),
            ],
        ),
        Section("The vector field of denoising", [_vector_field()]),
        Section("Samples", [_tiles("Each is the mean of its last draw.", samples)]),
    ]


def spiral(count: int) -> np.ndarray:
    turn = np.sqrt(np.linspace(3**2, 12**2, count))
    return turn[:, None] * np.column_stack([np.sin(turn), np.cos(turn)]) / 12


def spiral_denoiser() -> AutoEncoder:
    noise = {"noise": "gaussian", "corruption": 0.2, "random_state": 0}
    layers = {"hidden": (64, 64), "activation": "relu", "pretraining": "whole"}
    return AutoEncoder(method="denoising", **noise, **layers).fit(spiral(2000))


def _vector_field() -> Picture:
    model = spiral_denoiser()
    points = np.mgrid[-1.1:1.1:34j, -1.1:1.1:34j].reshape(2, -1).T
    steps = model.inverse_transform(model.transform(points)) - points
    figure = new_figure(5.5, 5.5)
    ax = figure.subplots()
    ax.plot(*spiral(400).T, color=COLOURS[1], linewidth=2.5, zorder=0)
    ax.quiver(*points.T, *steps.T, angles="xy", scale_units="xy", scale=3, color=COLOURS[0])
    ax.set(aspect="equal")
    ax.set_axis_off()
    caption = (
        "Trained on the spiral with Gaussian noise. Each arrow goes a third of the way from a "
        "point to its reconstruction."
    )
    return Picture(caption, figure)


def _first_filters(model: AutoEncoder) -> np.ndarray:
    """With grey for a weight of zero."""
    filters = model.components_[:COLUMNS]
    return 0.5 + 0.5 * filters / np.abs(filters).max(axis=1, keepdims=True)


def _tiles(caption: str, rows: Mapping[str, np.ndarray]) -> Picture:
    """A row of square images, with values from 0 to 1, for each name."""
    images = np.stack(list(rows.values()))
    side = isqrt(images.shape[-1])
    framed = np.pad(images.reshape(len(rows), COLUMNS, side, side), [(0, 0)] * 2 + [(0, 1)] * 2)
    figure = new_figure(0.45 * len(rows) + 0.1)
    ax = figure.subplots()
    sheet = framed.transpose(0, 2, 1, 3).reshape(len(rows) * (side + 1), -1)
    ax.imshow(sheet, cmap="gray_r", vmin=0, vmax=1, interpolation="none")
    ax.set_yticks(np.arange(len(rows)) * (side + 1) + side / 2, list(rows))
    ax.tick_params(length=0, labelbottom=False)
    ax.set_frame_on(False)
    return Picture(caption, figure)


def _digits() -> np.ndarray:
    pixels = np.asarray(load_digits(return_X_y=True)[0])
    return pixels / pixels.max()


def _read_images(path: Path) -> np.ndarray:
    try:
        images = np.load(path)["x_train"]
        pixels = images.reshape(len(images), 28 * 28).astype(np.float32)
    except (OSError, ValueError, LookupError, EOFError, BadZipFile) as cause:
        raise DoaeError(
            f"{path} is not MNIST. Give an .npz whose x_train has its images."
        ) from cause
    if len(pixels) < 10 * COLUMNS or not pixels.max() > 0:
        raise DoaeError(f"{path} has too few images. Give at least {10 * COLUMNS}.")
    return pixels / pixels.max()
