import numpy as np

from doae.stages.features import Pool
from doae.stages.layers import Concat
from doae.stages.live import BufferedChain
from doae.stages.stage import Reach


def test_a_branch_does_not_repeat_its_work_for_the_context_of_another():
    seen = []

    class Counting:
        reach = Reach()

        def __call__(self, rows):
            seen.append(len(rows))
            return rows

    chain = BufferedChain([Concat(((Counting(),), (Pool.mean(21, 1),)))])
    for _ in range(50):
        chain.push([np.ones((1, 1), np.float32)], is_over=False)
    assert sum(seen) == 50
