"""Made-up recordings of any shape, for timing."""

import numpy as np

RATE, RUN = 50, 500
CLASSES = np.array(["lie", "sit", "walk", "run", "jump"], dtype=object)


def signals(frames, width, seed, run=RUN):
    """Noisy waves whose size and speed change with the label."""
    rng, styles = np.random.default_rng(seed), np.random.default_rng(0)
    numbers = rng.integers(len(CLASSES), size=frames // run + 1).repeat(run)[:frames]
    sizes = styles.uniform(0.3, 2, (len(CLASSES), width)).astype("f4")
    phase = np.cumsum(0.1 + 0.1 * numbers) % (2 * np.pi)
    waves = np.sin(phase.astype("f4")[:, None] + np.arange(width, dtype="f4"))
    noise = rng.standard_normal((frames, width), "f4")
    return sizes[numbers] * waves + 0.3 * noise, CLASSES[numbers]
