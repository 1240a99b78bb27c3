import numpy as np

from doae.stages.features import Pool
from doae.stages.layers import Concat, Lags, Scale
from doae.stages.stage import Reach


def test_a_missing_value_is_held_and_then_is_the_mean():
    scale = Scale(mean=np.array([10.0]), gain=np.array([0.5]), hold=2)
    rows = np.array([[np.nan], [14], [np.nan], [np.nan], [np.nan], [1e30]])
    assert scale(rows)[:, 0].tolist() == [0, 2, 2, 2, 0, 1e4]


def test_branches_reach_as_far_as_the_farthest():
    past = Lags(signals=np.array([0]), lags=np.array([7]))
    centred = Pool.mean(5, 1)
    assert Concat(((past,), (centred, centred), ())).reach == Reach(back=7, ahead=4)
