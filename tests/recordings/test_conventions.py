import numpy as np
import pytest

from doae import Recording
from doae.recordings.intake import Intake


@pytest.mark.parametrize(
    ("unit", "value", "model_unit", "expected"),
    [
        ("m", 1.5, "mm", 1500),
        ("mV", 2, "uV", 2000),
        ("Deg C", 100, "°F", 212),
        ("rad/s", np.pi, "deg/s", 180),
        ("mg", 1000, "m/s^2", 9.80665),
        ("N.mm", 500, "Nm", 0.5),
        ("counts", 7, "g", 7),
        ("", 7, "g", 7),
    ],
)
def test_a_model_converts_to_the_units_of_training(unit, value, model_unit, expected):
    intake = Intake.of([Recording([1.0, 2], ["x"], units={"x": model_unit})])
    new = Recording([value], ["x"], units={"x": unit})
    assert intake.values(new)[0, 0] == pytest.approx(expected)


def test_one_quantity_in_two_units_stays_two_channels():
    both = Recording([[1.0, 1000]], ["x (m)", "x (mm)"])
    assert Intake.of([both, both]).values(both).tolist() == [[1, 1000]]
