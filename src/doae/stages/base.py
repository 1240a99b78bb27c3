# ruff: noqa
from doae.stages.activations import ACTIVATIONS, sigmoid, softmax
from doae.stages.features import Bank, Log, Pool
from doae.stages.layers import SCALED_LIMIT, Concat, Dense, Lags, Scale
from doae.stages.stage import Reach, Stage, through


def Join(stages):
    return Concat((tuple(stages), ()))
