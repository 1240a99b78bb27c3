"""The auto-encoder family for tables, where a row is a sample."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, validate_data

from doae.errors import DoaeError
from doae.estimators import parameters
from doae.estimators.base import Estimator
from doae.methods.settings import Number
from doae.model.model import TableModel, as_classes
from doae.model.noise import draw
from doae.model.samplers import DbnSampler, LatentSampler
from doae.recordings.labels import MAX_CLASSES
from doae.stages.base import Dense, through

NUMBERS: dict[str, Any] = {"dtype": [np.float64, np.float32], "ensure_all_finite": "allow-nan"}
IMPUTATION_PASSES = 3
MAX_SAMPLES = 10**6


def _for_methods(*names: str) -> Callable[[Any], Any]:
    return available_if(lambda self: self._method() in names)


@dataclass(eq=False, repr=False, kw_only=True)
class TableEstimator(
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
    Estimator[TableModel],
    parameters.BoltzmannParameters,
):
    usual_method: ClassVar[str]

    visible: str | None = None

    def transform(self, X: Any) -> np.ndarray:
        """Each row's code, (n_samples, n_components)."""
        return through(self.fitted().encoder, self._scaled(X))[:, : self._n_features_out]

    @property
    def components_(self) -> np.ndarray:
        """The first layer's filters, (units, n_features), as they act on unscaled rows."""
        model = self.fitted()
        stages = [x for stage in model.encoder for x in getattr(stage, "stages", [stage])]
        weights = next(stage for stage in stages if isinstance(stage, Dense)).weights
        return weights.T * model.scale.gain.repeat(len(weights) // len(model.scale.gain))

    @property
    def focus_(self) -> np.ndarray:
        """Each column's α: 1 unless `learn_alpha`."""
        return self.fitted().focus

    @property
    def _n_features_out(self) -> int:
        return self.fitted().n_components

    def _method(self) -> str:
        return self.usual_method if self.method == "default" else self.method

    def _fit(self, rows: np.ndarray, labels: np.ndarray | None, classes: list[Any]) -> Self:
        from doae.methods.dense.tables import fit_table  # Only fitting pays for importing JAX.

        labels = np.full(len(rows), -1) if labels is None else labels
        kind, columns = type(self).__name__, getattr(self, "feature_names_in_", None)
        model = fit_table(rows, labels, classes, kind, self._method(), self.get_params())
        self.model_ = replace(model, columns=None if columns is None else tuple(columns))
        return self

    def _rows(self, X: Any) -> np.ndarray:
        self.fitted()
        return np.asarray(validate_data(self, X, reset=False, **NUMBERS))

    def _scaled(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.model_.scale(rows).astype(rows.dtype, copy=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        assert tags.transformer_tags
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class UnsupervisedTableEstimator(TableEstimator):
    def fit(self, X: Any, y: Any = None) -> Self:
        """`X` is (n_samples, n_features); NaN is a missing value."""
        return self._fit(np.asarray(validate_data(self, X, **NUMBERS)), None, [])

    def inverse_transform(self, X: Any) -> np.ndarray:
        """The rows that the codes `X` stand for."""
        model, codes = self.fitted(), np.asarray(check_array(X))
        if codes.shape[1] != model.n_components:
            raise DoaeError(
                f"The codes have {codes.shape[1]} columns, and the model's have "
                f"{model.n_components}. Give what `transform` returns."
            )
        return model.scale.undo(through(model.decoder, codes))

    def impute(self, X: Any) -> np.ndarray:
        """`X` with each NaN replaced by its reconstruction, and all else as it was."""
        filled = rows = self._rows(X)
        for _ in range(IMPUTATION_PASSES):
            filled = np.where(np.isnan(rows), self._reconstructed(filled), rows)
        return filled

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the mean squared error of reconstruction."""
        rows = self._rows(X)
        return -float(np.nanmean((rows - self._reconstructed(rows)) ** 2))

    @_for_methods("variational", "ppca", "factor", "rbm")
    def score_samples(self, X: Any) -> np.ndarray:
        """Each row's log-likelihood, in nats.

        For "variational" it is a lower bound. For "rbm" it lacks the constant -log Z.
        """
        rows, generator, gain = self._scaled(X), self.model_.generator, self.model_.scale.gain
        if isinstance(generator, LatentSampler):
            scores = generator.log_likelihood(rows.astype(np.float64))
        elif isinstance(generator, DbnSampler):
            scores = -generator.machines[0].free_energy(rows)
        else:
            raise DoaeError("A model that was not pre-trained has no likelihood.")
        return scores if generator.deviation is None else scores + np.log(gain[gain > 0]).sum()

    @_for_methods("denoising", "variational", "gsn", "rbm", "dbn", "crbm", "ppca", "factor")
    def sample(
        self,
        n_samples: int = 1,
        *,
        steps: int = 300,
        mean: bool = False,
        random_state: int | None = None,
    ) -> np.ndarray:
        """New rows, each from its own chain of `steps` where the method uses one.

        With `mean` they lack the last noise, which makes better pictures.
        """
        model, rng = self.fitted(), self._rng(random_state)
        if model.generator is None:
            raise DoaeError("This model cannot sample. Fit it with corruption above 0.")
        count = Number(1, MAX_SAMPLES).checked("n_samples", n_samples)
        means = model.generator.means(count, Number(0, MAX_SAMPLES).checked("steps", steps), rng)
        return model.scale.undo(means if mean else draw(means, model.generator.deviation, rng))

    def _reconstructed(self, rows: np.ndarray) -> np.ndarray:
        model = self.model_
        return model.scale.undo(through((model.scale, *model.encoder, *model.decoder), rows))


@dataclass(eq=False, repr=False, kw_only=True)
class AutoEncoder(UnsupervisedTableEstimator, parameters.AutoEncoderParameters):
    """Any method of the family, without labels. docs/family.md describes methods and settings.

    Parameters
    ----------
    method : str
        "undercomplete" (the default), "sparse", "denoising", "contractive", "variational",
        "gsn", "paper", "rbm", "dbn", "crbm", "ppca", "factor" or "ica".
    n_components : int, optional
        The width of the code. `hidden` gives the widths of all layers.
    random_state : int, optional

    >>> from sklearn.datasets import load_digits
    >>> pixels = load_digits().data / 16
    >>> model = AutoEncoder(method="variational", n_components=8, random_state=0).fit(pixels)
    >>> model.transform(pixels).shape, model.sample(3).shape
    ((1797, 8), (3, 64))
    """

    usual_method = "undercomplete"

    loss: str | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class RBM(UnsupervisedTableEstimator):
    """Boltzmann machines. Visible units are binary if the data lies from 0 to 1, else Gaussian.

    Parameters
    ----------
    method : {"rbm", "dbn", "crbm"}
        "crbm" takes the rows as frames in time, and conditions each on `order` - 1 before it.
    n_components : int, optional
    random_state : int, optional

    >>> rows = np.array([[1, 1, 0, 0], [0, 0, 1, 1]] * 10)
    >>> machine = RBM(n_components=4, random_state=0).fit(rows)
    >>> seen, unseen = machine.score_samples([[1, 1, 0, 0], [1, 0, 1, 0]])
    >>> bool(seen > unseen)
    True
    """

    usual_method = "rbm"

    order: int | None = None

    @_for_methods("rbm")
    def log_partition(self) -> float:
        """log Z, exactly, for up to 16 hidden units. Take it from `score_samples`."""
        generator = self.fitted().generator
        assert isinstance(generator, DbnSampler)
        return generator.machines[0].log_partition()


@dataclass(eq=False, repr=False, kw_only=True)
class StackedClassifier(
    ClassifierMixin, TableEstimator, parameters.AutoEncoderParameters, parameters.LabelParameters
):
    """Layers pre-trained one by one, then a softmax, then all of them tuned on the labels.

    Parameters
    ----------
    method : str
        How layers are pre-trained: "denoising" (the default), or any of `AutoEncoder`'s.
    hidden : tuple of int, optional
    random_state : int, optional

    >>> from sklearn.datasets import load_digits
    >>> X, y = load_digits(return_X_y=True)
    >>> model = StackedClassifier(random_state=0).fit(X[:300], y[:300], unlabelled=X[300:1200])
    >>> bool(model.score(X[1200:], y[1200:]) > 0.85)
    True
    """

    usual_method = "denoising"

    loss: str | None = None

    def fit(self, X: Any, y: Any, unlabelled: Any = None) -> Self:
        """`unlabelled` rows, with the columns of `X`, take part in pre-training."""
        rows, y = validate_data(self, X, y, **NUMBERS)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if not 1 < len(classes) <= MAX_CLASSES:
            count = "only one class" if len(classes) == 1 else f"{len(classes)} classes"
            raise DoaeError(f"The labels hold {count}. Give 2 to {MAX_CLASSES}.")
        if unlabelled is not None:
            rows = np.vstack([rows, validate_data(self, unlabelled, reset=False, **NUMBERS)])
            labels = np.pad(labels, (0, len(rows) - len(labels)), constant_values=-1)
        return self._fit(np.asarray(rows), labels, classes.tolist())

    @property
    def classes_(self) -> np.ndarray:
        return as_classes(self.fitted().class_labels)

    def predict_proba(self, X: Any) -> np.ndarray:
        return through(self.fitted().encoder + self.model_.head, self._scaled(X))

    def predict(self, X: Any) -> np.ndarray:
        numbers = self.predict_proba(X).argmax(axis=1)
        return self.classes_[numbers]
