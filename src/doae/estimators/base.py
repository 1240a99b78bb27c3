"""What the estimators share: their settings, and the model that fitting leaves."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from doae.network.model import Model, Phase
from doae.network.model_file import save_model


@dataclass(eq=False, repr=False, kw_only=True)
class Estimator(BaseEstimator):
    """A setting left as None takes its method's value; docs/reference.md describes each."""

    method: str = "default"
    random_state: int | None = None
    learn_alpha: bool | None = None
    # The default method's.
    n_components: int | None = None
    learn_filters: bool | None = None
    learn_eta: bool | None = None
    self_training: bool | None = None
    # The paper's, and its baselines'.
    hidden: tuple[int, ...] | None = None
    order: int | None = None
    upper_order: int | None = None
    gamma: float | None = None
    gamma_decay: bool | None = None
    warm_up: int | None = None
    rounds: int | None = None
    keep_weights: bool | None = None
    autoregressive: bool | None = None
    weight_decay: float | None = None
    sparsity_target: float | None = None
    sparsity_weight: float | None = None
    corruption: float | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    epochs: int | None = None
    patience: int | None = None

    def __post_init__(self) -> None:
        self.model_: Model  # Set by `fit`.

    @property
    def signals_(self) -> pd.DataFrame:
        """Each signal's focus, memory, relevance and verdict."""
        return self.fitted().signals

    @property
    def history_(self) -> tuple[Phase, ...]:
        """The cost terms, α and η of each phase of gradient descent, by epoch."""
        return self.fitted().history

    @property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of the columns of `predict_proba`."""
        return self.fitted().classes

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to one file, which `doae.load` opens."""
        save_model(self.fitted(), Path(path))

    def fitted(self) -> Model:
        """The fitted model; an error before `fit`."""
        check_is_fitted(self, "model_")
        return self.model_
