"""A model that fails on held-out data cannot vouch for its signals."""

from dataclasses import replace

from doae.model.model import Model
from doae.workflows.metrics import Evaluation

UNPROVEN = "unproven"


def with_proven_verdicts(model: Model, result: Evaluation) -> Model:
    """The model itself if `result` shows no failing, and otherwise one with no useful signal."""
    if not result.failings:
        return model
    verdicts = tuple(UNPROVEN if x == "useful" else x for x in model.signal_columns["verdict"])
    return replace(model, signal_columns=model.signal_columns | {"verdict": verdicts})
