"""A model that fails on held-out data cannot vouch for its signals."""

from dataclasses import replace

from doae.model.model import Model
from doae.workflows.metrics import Evaluation
from doae.workflows.statements import is_at_fault

UNPROVEN = "unproven"


def with_proven_verdicts(model: Model, result: Evaluation) -> Model:
    """The model itself unless `result` shows it at fault, and then one with no useful signal."""
    if not is_at_fault(result):
        return model
    verdicts = tuple(UNPROVEN if x == "useful" else x for x in model.signal_columns["verdict"])
    return replace(model, signal_columns=model.signal_columns | {"verdict": verdicts})
