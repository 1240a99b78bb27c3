import numpy as np
import pytest

from doae.stages.pyramid import Octave, Pyramid


def octave(scale, rng):
    def normal(*shape):
        return rng.standard_normal(shape, dtype=np.float32)

    low = normal(2, 2) / 4
    mixes = np.float32([[1, 0, 0], [0.5, -1, 0]])
    return Octave(scale, mixes, normal(2, 2, 3), low, low + 0.5, normal(2, 2, 2))


@pytest.mark.parametrize("scale", [1, 2, 4, 8])
def test_the_pyramid_matches_a_plain_loop(scale):
    rng = np.random.default_rng(scale)
    frames, own, block = rng.standard_normal((64, 3), np.float32), octave(scale, rng), 4
    step = min(scale, block)
    responses = []
    for start in range(32, 32 + block, step):
        first = start - (3 * scale // step) // 2 * step
        taps = [frames[first + k * scale :][:scale].mean(axis=0) for k in range(3)]
        responses.append(np.einsum("guk,ks,gs->gu", own.filters, taps, own.mixes))
    energies = np.log1p(np.abs(responses).mean(axis=0))
    counts = np.clip(responses, own.low, own.high).mean(axis=0)
    expected = np.stack([energies, counts]) - own.centres
    result = Pyramid((own,), block, ahead=99)(frames)[32 // block]
    np.testing.assert_allclose(result, expected.ravel(), atol=1e-5)


def test_a_dead_signal_zeroes_its_own_features_and_no_others():
    rng = np.random.default_rng(0)
    pyramid, frames = Pyramid((octave(1, rng),), 4, 4), rng.standard_normal((16, 3), np.float32)
    whole = pyramid(frames).reshape(4, 2, 2, 2)
    frames[:, 1] = 0
    damaged = pyramid(frames).reshape(4, 2, 2, 2)
    np.testing.assert_allclose(damaged[:, :, 0], whole[:, :, 0], atol=1e-6)
    assert not damaged[:, :, 1].any()
