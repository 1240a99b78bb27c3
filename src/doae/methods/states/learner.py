"""Finding states, composed of its parts."""

from dataclasses import replace

import numpy as np
from sklearn.cluster import KMeans

from doae.methods.base import Learned, TrainingData
from doae.methods.default.learner import ENCODER_BLOCKS, DefaultLearner
from doae.methods.default.recipe import DefaultRecipe
from doae.methods.default.smoother import LAG, fit_smoother
from doae.stages.batch import run
from doae.stages.layers import Dense

LEARNER = DefaultLearner(DefaultRecipe(quick=True))


def find_states(data: TrainingData, n_states: int | None) -> Learned:
    learned = LEARNER.fit_encoder(data, with_context=True)
    codes = run(learned.encoder, [piece.values for piece in data.pieces])
    count = n_states or ENCODER_BLOCKS
    means = KMeans(count, random_state=data.rng.integers(2**31)).fit(np.concatenate(codes))
    order = np.argsort(-np.bincount(means.labels_))
    centres = means.cluster_centers_[order]
    sharpness = 8 * len(means.labels_) / means.inertia_
    weights = sharpness * np.hstack([2 * centres.T, 0 * centres.T])
    bias = sharpness * np.append(-np.sum(centres**2, axis=1), np.zeros(count))
    boundaries = np.cumsum([len(code) for code in codes])[:-1].tolist()
    smooth = fit_smoother(np.argsort(order)[means.labels_], boundaries, count, LAG)
    head = Dense(weights.astype(np.float32), bias.astype(np.float32))
    return replace(learned, head=(head, smooth))
