"""What the estimators share: a method, and the model that fitting leaves."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from doae.errors import DoaeError
from doae.estimators import parameters
from doae.io.objects import as_recordings
from doae.methods.base import Learner
from doae.methods.table import make_recipe, only_settings
from doae.model.file import save_model
from doae.model.model import Model, Phase, TableModel
from doae.recordings.body_options import BodyOptions
from doae.recordings.recording import Recording
from doae.seeds import make_rng

Fitted = TypeVar("Fitted", Model, TableModel)


@dataclass(eq=False, repr=False, kw_only=True)
class Estimator(BaseEstimator, Generic[Fitted]):
    saved_as: ClassVar[str]
    """The class's tag in a model file. A subclass inherits it, and so loads as doae's own class."""

    random_state: int | None = None

    def __post_init__(self) -> None:
        self.model_: Fitted  # Set by `fit`.

    @property
    def history_(self) -> tuple[Phase, ...]:
        """The cost terms, α and η of each phase of gradient descent, by epoch."""
        return self.fitted().history

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to the file `path`, which `doae.load` opens."""
        save_model(self.fitted(), Path(path))

    def fitted(self) -> Fitted:
        """The fitted model; an error before `fit`."""
        check_is_fitted(self, "model_")
        return self.model_

    def clone(self, **changes: Any) -> Self:
        """An unfitted copy, by scikit-learn's `clone`, with any parameters changed."""
        return cast(Self, clone(self)).set_params(**changes)

    def settings(self) -> dict[str, Any]:
        """The parameters that a model file keeps: those of doae's class, and no subclass's."""
        own = next(cls for cls in type(self).__mro__ if "saved_as" in vars(cls))
        names = sorted(field.name for field in fields(own))
        return {name: getattr(self, name) for name in names}

    def _rng(self, seed: int | None) -> np.random.Generator:
        return make_rng(self.random_state if seed is None else seed)


@dataclass(eq=False, repr=False, kw_only=True)
class RecordingEstimator(Estimator[Model]):
    points: str | Sequence[str] | None = None
    up: str | None = None
    keep_place: bool = False
    any_orientation: bool = False
    inertial: str | Sequence[str] | Sequence[Sequence[str]] | None = None

    @property
    def signals_(self) -> pd.DataFrame:
        return self.fitted().signals

    @property
    def ranking_(self) -> list[str]:
        model = self.fitted()
        return [model.intake.signals[position] for position in model.ranking]

    def _body_options(self) -> BodyOptions:
        return BodyOptions(
            self.points, self.up, self.keep_place, self.any_orientation, self.inertial
        )

    def _recordings(self, X: Any, y: Any = None) -> list[Recording]:
        """For the fitted model, which takes a bare array's columns as its own channels."""
        return as_recordings(X, y, self.fitted().intake.channels)


@dataclass(eq=False, repr=False, kw_only=True)
class MethodEstimator(
    RecordingEstimator,
    parameters.MethodParameters,
    parameters.AutoEncoderParameters,
    parameters.BoltzmannParameters,
    parameters.LabelParameters,
    parameters.TimeParameters,
):
    """An estimator of recordings that takes any method, with its settings."""

    def learner(self) -> Learner:
        """The method with its settings applied; an error if they do not suit it."""
        return make_recipe(self.method, only_settings(self.settings())).learner()


def require(estimator: Any, *kinds: type) -> None:
    """Refuse an estimator that is none of `kinds`, nor a subclass of one."""
    if not isinstance(estimator, kinds):
        wanted = " or ".join(f"doae.{kind.__name__}" for kind in kinds)
        raise DoaeError(f"The estimator is of type {type(estimator).__name__}. Give a {wanted}.")
