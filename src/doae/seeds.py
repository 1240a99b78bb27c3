"""From a user's seed to random numbers."""

from typing import Any

import numpy as np

from doae.errors import DoaeError


def make_rng(seed: Any) -> np.random.Generator:
    if seed is not None and not (isinstance(seed, int | np.integer) and seed >= 0):
        raise DoaeError(f"The seed is {seed!r}. Give a whole number of 0 or more, or None.")
    return np.random.default_rng(seed)
