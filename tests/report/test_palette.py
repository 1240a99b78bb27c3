import numpy as np

from doae.report.palette import band


def test_forty_classes_all_look_different():
    bands = band(np.arange(-1, 40)).transpose(1, 0, 2)
    assert len(np.unique(bands, axis=0)) == 41
