import numpy as np
import pytest

import doae
from doae import DoaeError


def test_arrays(tmp_path):
    cases = np.arange(24).reshape(2, 3, 4)
    np.save(tmp_path / "a.npy", cases[0].T)
    np.savez(tmp_path / "b.npz", X=cases, y=[1, -1], classes=["sit", "run"], rate=5)
    found = doae.read(tmp_path)
    assert [(r.name, r.rate) for r in found] == [("a.npy", None), ("b.npz#1", 5), ("b.npz#2", 5)]
    np.testing.assert_array_equal([r.values.T for r in found], cases[[0, 0, 1]])
    assert (found[1].labels[0], found[2].labels[0]) == ("run", None)
    np.save(tmp_path / "a.npy", np.array([{}]))
    with pytest.raises(DoaeError, match="not a NumPy file of numbers or text"):
        doae.read(tmp_path)
