"""The auto-encoder family for tables, where a row is a sample."""

from collections.abc import Callable, Mapping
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
from doae.methods.dense.recipes import StackRecipe
from doae.methods.dense.table_recipe import TABLE_RECIPES
from doae.methods.settings import Number
from doae.methods.table import find_method
from doae.model.model import TableModel, as_classes
from doae.model.noise import draw
from doae.model.samplers import DbnSampler, LatentSampler
from doae.recordings.labels import MAX_CLASSES
from doae.stages.stage import through

NUMBERS: dict[str, Any] = {"dtype": [np.float64, np.float32], "ensure_all_finite": "allow-nan"}
# The first pass encodes a missing value as the column's mean, and each later one as its last guess.
IMPUTATION_PASSES = 3
MAX_SAMPLES = 10**6  # Of rows and of steps: a guard against typing errors.
MACHINES = {name: recipe for name, recipe in TABLE_RECIPES.items() if recipe.is_boltzmann}


def _if_recipe(is_suitable: Callable[[StackRecipe], bool]) -> Callable[[Any], Any]:
    """Hide a member from estimators whose method cannot provide it."""

    def check(estimator: "TableEstimator") -> bool:
        recipe = estimator.recipes.get(estimator._method())
        return recipe is not None and is_suitable(recipe)

    return available_if(check)


@dataclass(eq=False, repr=False, kw_only=True)
class TableEstimator(
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
    Estimator[TableModel],
    parameters.MethodParameters,
    parameters.BoltzmannParameters,
):
    recipes: ClassVar[Mapping[str, StackRecipe]] = TABLE_RECIPES
    """The methods that the class takes."""
    usual_method: ClassVar[str]
    """What the method "default" stands for."""

    visible: str | None = None

    def transform(self, X: Any) -> np.ndarray:
        """Each row's code, (n_samples, n_components)."""
        return through(self.fitted().encoder, self._scaled(X))[:, : self._n_features_out]

    @property
    def components_(self) -> np.ndarray:
        """The first layer's filters, (units, n_features), as they act on unscaled rows."""
        model = self.fitted()
        first = model.first_layer
        lags_per_column = len(first.weights) // len(model.scale.gain)
        return first.weights.T * model.scale.gain.repeat(lags_per_column)

    @property
    def focus_(self) -> np.ndarray:
        """Each column's α: 1 unless `learn_alpha`."""
        return self.fitted().focus

    @property
    def _n_features_out(self) -> int:
        return self.fitted().n_components

    def _method(self) -> str:
        return self.usual_method if self.method == "default" else self.method

    def _fit(self, rows: np.ndarray, labels: np.ndarray, classes: list[Any]) -> Self:
        """`labels` are positions in `classes`, or -1."""
        from doae.methods.dense.tables import fit_table  # Only fitting pays for importing JAX.

        method = self._method()
        find_method(method)
        if method not in self.recipes:
            raise DoaeError(
                f'{self.saved_as} has no method "{method}". '
                f"Choose from: {', '.join(self.recipes)}, or use AutoEncoder."
            )
        model = fit_table(rows, labels, classes, self.saved_as, method, self.settings())
        columns = getattr(self, "feature_names_in_", None)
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
        rows = np.asarray(validate_data(self, X, **NUMBERS))
        return self._fit(rows, labels=np.full(len(rows), -1), classes=[])

    def inverse_transform(self, X: Any) -> np.ndarray:
        """The rows that the codes `X` stand for."""
        model = self.fitted()
        codes = np.asarray(check_array(X))
        if codes.shape[1] != model.n_components:
            raise DoaeError(
                f"The codes have {codes.shape[1]} columns, and the model's have "
                f"{model.n_components}. Give what `transform` returns."
            )
        return model.scale.undo(through(model.decoder, codes))

    def impute(self, X: Any) -> np.ndarray:
        """`X` with each NaN replaced by its reconstruction, and all else as it was."""
        rows = self._rows(X)
        filled = rows
        for _ in range(IMPUTATION_PASSES):
            filled = np.where(np.isnan(rows), self._reconstructed(filled), rows)
        return filled

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the mean squared error of reconstruction."""
        rows = self._rows(X)
        return -float(np.nanmean((rows - self._reconstructed(rows)) ** 2))

    @_if_recipe(lambda recipe: recipe.has_likelihood)
    def score_samples(self, X: Any) -> np.ndarray:
        """Each row's log-likelihood, in nats.

        For "variational" it is a lower bound. For "rbm" it lacks the constant -log Z.
        """
        rows = self._scaled(X)
        generator = self.model_.generator
        if isinstance(generator, LatentSampler):
            scores = generator.log_likelihood(rows.astype(np.float64))
        elif isinstance(generator, DbnSampler):
            scores = -generator.machines[0].free_energy(rows)
        else:
            raise DoaeError("A model that was not pre-trained has no likelihood.")
        if generator.deviation is None:
            return scores
        # A density of scaled rows becomes one of the user's units.
        gain = self.model_.scale.gain
        return scores + np.log(gain[gain > 0]).sum()

    @_if_recipe(lambda recipe: recipe.can_sample)
    def sample(
        self,
        n_samples: int = 1,
        *,
        steps: int = 300,
        mean: bool = False,
        random_state: int | None = None,
    ) -> np.ndarray:
        """`n_samples` new rows, each from its own chain of `steps` where the method uses one.

        With `mean` they lack the last noise, which makes better pictures. `random_state` is by
        default the model's.
        """
        model = self.fitted()
        rng = self._rng(random_state)
        if model.generator is None:
            raise DoaeError("This model cannot sample. Fit it with corruption above 0.")
        n_samples = Number(1, MAX_SAMPLES).checked("n_samples", n_samples)
        steps = Number(0, MAX_SAMPLES).checked("steps", steps)
        rows = model.generator.means(n_samples, steps, rng)
        if not mean:
            rows = draw(rows, model.generator.deviation, rng)
        return model.scale.undo(rows)

    def _reconstructed(self, rows: np.ndarray) -> np.ndarray:
        model = self.model_
        return model.scale.undo(through((model.scale, *model.encoder, *model.decoder), rows))


@parameters.describe_settings(TABLE_RECIPES)
@dataclass(eq=False, repr=False, kw_only=True)
class AutoEncoder(UnsupervisedTableEstimator, parameters.AutoEncoderParameters):
    """Any method of the auto-encoder family, fitted to a table without labels.

    The other parameters are the methods' settings, where None takes the method's own value.

    Parameters
    ----------
    method : str, default="default"
        Any method of docs/family.md, such as "sparse" or "ppca". The default is "undercomplete".
    random_state : int, optional
        The same seed gives the same model, and the same samples.

    Attributes
    ----------
    components_ : ndarray of shape (units, n_features)
        The first layer's filters, as they act on unscaled rows.
    focus_ : ndarray of shape (n_features,)
        Each column's α, which is 1 unless `learn_alpha` is set.
    history_ : tuple of Phase
        The cost terms, α and η of each phase of gradient descent, by epoch.
    model_ : TableModel
        The fitted stages, which `save` writes.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if `X` was a DataFrame whose column names are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> pixels = load_digits().data / 16
    >>> model = AutoEncoder(method="variational", n_components=8, random_state=0).fit(pixels)
    >>> model.transform(pixels).shape, model.sample(3).shape
    ((1797, 8), (3, 64))
    """

    saved_as = "AutoEncoder"
    usual_method = "undercomplete"

    loss: str | None = None


@parameters.describe_settings(MACHINES)
@dataclass(eq=False, repr=False, kw_only=True)
class RBM(UnsupervisedTableEstimator):
    """Boltzmann machines. Visible units are binary if the data lies from 0 to 1, else Gaussian.

    The other parameters are the methods' settings, where None takes the method's own value.

    Parameters
    ----------
    method : {"default", "rbm", "dbn", "crbm"}
        One machine (the default), a stack of them, or a conditional one. "crbm" takes the rows
        as frames in time, and conditions each on `order` - 1 before it.
    random_state : int, optional
        The same seed gives the same model, and the same samples.

    Attributes
    ----------
    components_ : ndarray of shape (units, n_features)
        The first layer's filters, as they act on unscaled rows.
    focus_ : ndarray of shape (n_features,)
        Each column's α, which is 1 unless `learn_alpha` is set.
    history_ : tuple of Phase
        The cost terms, α and η of each phase of gradient descent, by epoch.
    model_ : TableModel
        The fitted stages, which `save` writes.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if `X` was a DataFrame whose column names are all strings.

    Examples
    --------
    >>> rows = np.array([[1, 1, 0, 0], [0, 0, 1, 1]] * 10)
    >>> machine = RBM(n_components=4, random_state=0).fit(rows)
    >>> seen, unseen = machine.score_samples([[1, 1, 0, 0], [1, 0, 1, 0]])
    >>> bool(seen > unseen)
    True
    """

    saved_as = "RBM"
    recipes = MACHINES
    usual_method = "rbm"

    order: int | None = None

    @_if_recipe(lambda recipe: recipe.has_likelihood)
    def log_partition(self) -> float:
        """log Z, exactly, for up to 16 hidden units. Take it from `score_samples`."""
        generator = self.fitted().generator
        assert isinstance(generator, DbnSampler)
        return generator.machines[0].log_partition()


@parameters.describe_settings(TABLE_RECIPES)
@dataclass(eq=False, repr=False, kw_only=True)
class StackedClassifier(
    ClassifierMixin, TableEstimator, parameters.AutoEncoderParameters, parameters.LabelParameters
):
    """Layers pre-trained one by one, then a softmax, then all of them tuned on the labels.

    The other parameters are the methods' settings, where None takes the method's own value.

    Parameters
    ----------
    method : str, default="default"
        How the layers are pre-trained: any of `AutoEncoder`'s methods. The default is "denoising".
    random_state : int, optional
        The same seed gives the same model.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of the columns of `predict_proba`.
    components_ : ndarray of shape (units, n_features)
        The first layer's filters, as they act on unscaled rows.
    focus_ : ndarray of shape (n_features,)
        Each column's α, which is 1 unless `learn_alpha` is set.
    history_ : tuple of Phase
        The cost terms, α and η of each phase of gradient descent, by epoch.
    model_ : TableModel
        The fitted stages, which `save` writes.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if `X` was a DataFrame whose column names are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> X, y = load_digits(return_X_y=True)
    >>> model = StackedClassifier(random_state=0).fit(X[:300], y[:300], unlabelled=X[300:1200])
    >>> bool(model.score(X[1200:], y[1200:]) > 0.85)
    True
    """

    saved_as = "StackedClassifier"
    usual_method = "denoising"

    loss: str | None = None

    def fit(self, X: Any, y: Any, unlabelled: Any = None) -> Self:
        """Learn from the rows `X`, (n_samples, n_features), and a label for each in `y`.

        `unlabelled` rows, with the columns of `X`, take part in pre-training.
        """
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
        """Each row's probabilities, (n_samples, n_classes)."""
        return through(self.fitted().encoder + self.model_.head, self._scaled(X))

    def predict(self, X: Any) -> np.ndarray:
        """Each row's likeliest class."""
        numbers = self.predict_proba(X).argmax(axis=1)
        return self.classes_[numbers]
