"""What the estimators share: a method, and the model that fitting leaves."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from doae.estimators import parameters
from doae.methods.fit import make_rng
from doae.model.file import save_model
from doae.model.model import Model, Phase, TableModel

Fitted = TypeVar("Fitted", Model, TableModel)


@dataclass(eq=False, repr=False, kw_only=True)
class Estimator(BaseEstimator, parameters.LayerParameters, Generic[Fitted]):
    method: str = "default"
    n_components: int | None = None
    random_state: int | None = None

    def __post_init__(self) -> None:
        self.model_: Fitted  # Set by `fit`.

    @property
    def history_(self) -> tuple[Phase, ...]:
        """The cost terms, α and η of each phase of gradient descent, by epoch."""
        return self.fitted().history

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to one file, which `doae.load` opens."""
        save_model(self.fitted(), Path(path))

    def fitted(self) -> Fitted:
        """The fitted model; an error before `fit`."""
        check_is_fitted(self, "model_")
        return self.model_

    def _rng(self, seed: int | None) -> np.random.Generator:
        return make_rng(self.random_state if seed is None else seed)


@dataclass(eq=False, repr=False, kw_only=True)
class RecordingEstimator(
    Estimator[Model],
    parameters.AutoEncoderParameters,
    parameters.BoltzmannParameters,
    parameters.LabelParameters,
    parameters.TimeParameters,
):
    @property
    def signals_(self) -> pd.DataFrame:
        """Each signal's focus, memory, relevance and verdict."""
        return self.fitted().signals

    @property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of the columns of `predict_proba`."""
        return self.fitted().classes
