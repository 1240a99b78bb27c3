"""Stages that give part of their output without computing the rest."""

import numpy as np
import pytest

from doae.stages.features import Departure, Pool
from doae.stages.pyramid import Octave, Pyramid


def pyramid(rng, ahead):
    def normal(*shape):
        return rng.standard_normal(shape, dtype=np.float32)

    def octave(scale):
        low = normal(2, 2)
        return Octave(scale, normal(2, 3), normal(2, 2, 3), low, low + 1, normal(2, 2, 2))

    return Pyramid((octave(1), octave(2), octave(8)), block=4, ahead=ahead)


STAGES = {
    "pyramid": lambda rng: pyramid(rng, ahead=4),
    "pyramid in the past": lambda rng: pyramid(rng, ahead=-3),
    "pool": lambda _: Pool.mean(5, width=2, ahead=1),
    "departure": lambda _: Departure(np.array([2, 0]), length=4),
}


@pytest.mark.parametrize("name", STAGES)
@pytest.mark.parametrize("length", [1, 6, 42])
def test_every_part_is_that_slice_of_the_whole(name, length):
    rng = np.random.default_rng(0)
    stage = STAGES[name](rng)
    rows = rng.standard_normal((length, 3), dtype=np.float32)
    rows[20:30, 1] = 0
    whole = stage(rows)
    for start in range(len(whole)):
        for stop in {start + 1, min(start + 5, len(whole)), len(whole)}:
            np.testing.assert_allclose(stage.part(rows, start, stop), whole[start:stop], atol=1e-5)
