"""The head that gives a whole recording one label."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

from doae.stages.activations import softmax
from doae.stages.layers import Dense

# A share of the features' whole variance, so that their number and scale do not matter.
PENALTY = 0.03
# Ridge's scores run from 0 to 1: the least of these is nearly a guess, and the most is certain.
SHARPNESSES = np.geomspace(1, 30, 50)


def fit_recording_head(summaries: np.ndarray, labels: np.ndarray, n_classes: int) -> Dense:
    """Ridge onto one-hot classes, with softmax's sharpness set by cross-validation."""
    rows, wanted = summaries.astype(np.float64), np.eye(n_classes)[labels]
    ridge = Ridge(PENALTY * rows.var(axis=0).sum() + 1e-12)
    folds = KFold(min(5, len(rows)), shuffle=True, random_state=0)
    held_out = np.asarray(cross_val_predict(ridge, rows, wanted, cv=folds))
    # One imagined mistake keeps a flawless validation from promising certainty.
    soft = (len(rows) * wanted + 1 / n_classes) / (len(rows) + 1)
    sharpness = max(SHARPNESSES, key=lambda x: np.sum(soft * np.log(softmax(x * held_out) + 1e-30)))
    ridge.fit(rows, wanted)
    weights, bias = (np.float32(sharpness * x) for x in (ridge.coef_.T, ridge.intercept_))
    return Dense(np.asarray(weights, order="C"), np.asarray(bias), "softmax")
