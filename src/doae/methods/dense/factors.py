"""The linear factor models, which scikit-learn fits."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.decomposition import PCA, FactorAnalysis, FastICA
from sklearn.exceptions import ConvergenceWarning

from doae.errors import Unsuitable
from doae.methods.dense.layers import Layer
from doae.methods.training.terms import LEAST_VARIANCE
from doae.model.samplers import LatentSampler
from doae.stages.layers import Dense


class Solution(NamedTuple):
    transformer: Any
    """The fitted scikit-learn estimator, whose `transform` is affine."""
    decoder: np.ndarray
    """(components, columns): from a code back to a centred row."""
    loadings: np.ndarray | None = None
    """(components, columns): from standard normal factors to a row, if the model has a density."""
    noise_variance: Any = 0.0


def _ppca(rows: np.ndarray, size: int, seed: int) -> Solution:
    pca = PCA(size, whiten=True, random_state=seed).fit(rows)
    variances = pca.explained_variance_[:, None]
    decoder = pca.components_ * np.sqrt(variances)
    loadings = pca.components_ * np.sqrt(np.maximum(variances - pca.noise_variance_, 0))
    return Solution(pca, decoder, loadings, pca.noise_variance_)


def _factor_analysis(rows: np.ndarray, size: int, seed: int) -> Solution:
    analysis = FactorAnalysis(size, random_state=seed).fit(rows)
    return Solution(analysis, analysis.components_, analysis.components_, analysis.noise_variance_)


def _ica(rows: np.ndarray, size: int, seed: int) -> Solution:
    ica = FastICA(size, random_state=seed).fit(rows)
    return Solution(ica, ica.mixing_.T)


SOLVERS: dict[str, Callable[[np.ndarray, int, int], Solution]] = {
    "ppca": _ppca,
    "factor": _factor_analysis,
    "ica": _ica,
}


def fit_factors(
    solver: str, rows: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[Layer, LatentSampler | None]:
    """A linear layer of `size` units, and what draws rows from it if the model has a density."""
    rows = rows.astype(np.float64)
    mean = rows.mean(axis=0)
    rank = np.linalg.matrix_rank((rows - mean).T @ (rows - mean), hermitian=True)
    if size > rank:
        raise Unsuitable(
            f"The data spans only {rank} dimensions, too few for {size} components. "
            "Lower the setting n_components."
        )
    # An unfinished rotation still spans the right subspace, and ICA of noise never finishes.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        solution = SOLVERS[solver](rows, size, int(rng.integers(2**31)))

    # An affine map is known by what it does to the origin and to the unit vectors.
    bias = solution.transformer.transform(np.zeros((1, len(mean))))[0]
    encoder = solution.transformer.transform(np.eye(len(mean))) - bias
    layer = Layer(encoder.T, bias, solution.decoder.T, mean).as_float32()
    if solution.loadings is None:
        return layer, None
    variance = np.maximum(solution.noise_variance, LEAST_VARIANCE**2)
    deviation = np.full(len(mean), np.sqrt(variance))
    return layer, LatentSampler((Dense(solution.loadings, mean),), deviation)
