"""Reading data as a model needs it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from doae.cli.source import Source, names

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
    from doae.model.flag_check import check_label_column
    from doae.model.scale_check import check_choice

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
