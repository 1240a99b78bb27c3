"""Faults and gaps in the synthetic pump."""

from functools import cache

import numpy as np
from synthetic import pump

import doae


@cache
def pump_encoder():
    return doae.SignalEncoder(random_state=0).fit(pump(0))


def changed(recording, frames, channel, change):
    values = recording.values.copy()
    values[frames, channel] += change
    return recording.replace(values=values)


def rounded(recording, channel, step):
    values = recording.values.copy()
    values[:, channel] = np.round(values[:, channel] / step) * step
    return recording.replace(values=values)
