"""Opening a model, and reading data as it needs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from doae.cli.source import Source, names
from doae.errors import DoaeError

if TYPE_CHECKING:
    from doae.model.model import Model
    from doae.recordings.recording import Recording


def read_for(
    model: "Model", source: Source, output: Path | None, model_path: Path
) -> "Sequence[Recording]":
    from doae.model.scale_check import check_scale

    return check_scale(model, read_as_trained(model, source, output, model_path))


def read_as_trained(
    model: "Model", source: Source, output: Path | None, model_path: Path
) -> "Sequence[Recording]":
    """Like `read_for`, without comparing the values with those of training."""
    from doae.io.output import check_format
    from doae.model.channel_check import check_choice
    from doae.model.flag_check import check_label_column

    check_format(output)
    check_label_column(model, source.label_column)
    check_choice(model, names(source.channels), names(source.exclude))
    source.keep(map(model.intake.column_of, model.intake.channels))
    if source.min_likelihood is None:
        source.min_likelihood = model.intake.min_likelihood
    # A log on change is read as in training.
    max_gap = model.intake.max_gap
    if max_gap is not None:
        source.rate = source.rate or model.intake.rate
        if source.max_gap is None and max_gap < float("inf"):
            source.max_gap = str(max_gap)
    return source.read(output, model_path)


def open_model(path: Path) -> "Model":
    """A model of recordings. It is opened with no estimator, to spare scikit-learn's import."""
    from doae.model.file import load_model
    from doae.model.model import Model

    model = load_model(path)
    if not isinstance(model, Model):
        raise _only_for_python(path, model.kind)
    return model


def open_frame_model(path: Path) -> "Model":
    """A model that has a code for every frame."""
    model = open_model(path)
    if model.labels_recordings:
        raise _only_for_python(path, model.kind)
    return model


def open_classifier(path: Path) -> "Model":
    """A model that has a label for every frame."""
    model = open_frame_model(path)
    if not model.labels_frames:
        raise DoaeError(f"{path} was fitted without labels. Label some frames and fit again.")
    return model


def _only_for_python(path: Path, kind: str) -> DoaeError:
    return DoaeError(f"{path} is a doae.{kind}. Use it from Python, with doae.load.")
