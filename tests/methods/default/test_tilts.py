import numpy as np

from doae.methods.default.tilts import tilted
from doae.stages.layers import Scale

SCALE = Scale(mean=np.array([1.0, 2, 3, 4]), gain=np.array([2.0, 0.5, 1, 3]), hold=0)
QUARTER_TURN_ABOUT_Z = np.array([[0, 0, np.pi / 2]])


def test_axes_are_turned_as_recorded_and_not_as_standardised():
    result = tilted(SCALE(np.array([[5.0, 6, 7, 8]])), SCALE, [[[0, 1, 3]]], QUARTER_TURN_ABOUT_Z)
    np.testing.assert_allclose(SCALE.undo(result), [[-6, 5, 7, 8]], atol=1e-5)


def test_a_dead_axis_stays_dead():
    values = SCALE(np.array([[np.nan, 6, 7, 8]]))
    assert tilted(values, SCALE, [[[0, 1, 3]]], QUARTER_TURN_ABOUT_Z)[0, 0] == 0
