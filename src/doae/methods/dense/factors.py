"""The linear factor models, which scikit-learn fits."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA, FactorAnalysis, FastICA
from sklearn.exceptions import ConvergenceWarning

from doae.errors import Unsuitable
from doae.methods.dense.layers import Layer
from doae.methods.training.terms import LEAST_VARIANCE
from doae.model.samplers import LatentSampler
from doae.stages.base import Dense


class Factors(NamedTuple):
    layer: Layer
    generator: LatentSampler | None


def fit_factors(kind: str, rows: np.ndarray, size: int, rng: np.random.Generator) -> Factors:
    rows, seed = rows.astype(np.float64), int(rng.integers(2**31))
    mean = rows.mean(axis=0)
    rank = np.linalg.matrix_rank((rows - mean).T @ (rows - mean), hermitian=True)
    if size > rank:
        raise Unsuitable(
            f"The data spans only {rank} dimensions, too few for {size} components. "
            "Lower the setting n_components."
        )
    # An unfinished rotation still spans the right subspace, and ICA of noise never finishes.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if kind == "ppca":
            model = PCA(size, whiten=True, random_state=seed).fit(rows)
            variances, noise = model.explained_variance_[:, None], model.noise_variance_
            decoder = model.components_ * np.sqrt(variances)
            loadings = model.components_ * np.sqrt(np.maximum(variances - noise, 0))
        elif kind == "factor":
            model = FactorAnalysis(size, random_state=seed).fit(rows)
            decoder, loadings, noise = model.components_, model.components_, model.noise_variance_
        else:
            model = FastICA(size, random_state=seed).fit(rows)
            decoder, loadings, noise = model.mixing_.T, None, 0.0
    bias = model.transform(np.zeros((1, len(mean))))[0]
    encoder = model.transform(np.eye(len(mean))) - bias
    layer = Layer(
        *(np.asarray(x, np.float32, order="C") for x in (encoder.T, bias, decoder.T, mean))
    )
    if loadings is None:
        return Factors(layer, None)
    deviation = np.sqrt(np.maximum(noise, LEAST_VARIANCE**2)) * np.ones(len(mean))
    return Factors(layer, LatentSampler((Dense(loadings, mean),), deviation))
