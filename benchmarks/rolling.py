"""The tree peers' features: rolling statistics of each channel, at three widths.

A recording is cut into blocks of `step` frames, and each block gets a row. Widths are in blocks.
"""

from functools import cache

import numpy as np
from scipy import ndimage, signal

NARROW = 1
MIDDLE = 5
WIDE = 17
CONTEXT = 65
NEIGHBOUR_DISTANCE = 4
VARIANCE_FLOOR = 1e-8
# With more channels than these, there are fewer bands, and fewer pairs, to bound the columns.
MAX_CHANNELS_FOR_ALL_BANDS = 16
MAX_CHANNELS_FOR_ALL_PAIRS = 9


def count_blocks(n_frames, step):
    """The last block counts if the recording reaches its centre."""
    return len(range(step // 2, n_frames, step))


def block_means(frames, step):
    return frames.reshape(len(frames) // step, step, frames.shape[1]).mean(axis=1)


def moving_average(rows, width):
    return ndimage.uniform_filter1d(rows, width, axis=0, mode="reflect")


@cache
def low_pass(octave):
    return signal.butter(3, 0.5**octave, output="sos")


def band_powers(frames, step):
    """Each block's power in the octaves below Nyquist, as (blocks, bands, channels)."""
    max_bands = 7 if frames.shape[1] <= MAX_CHANNELS_FOR_ALL_BANDS else 3
    padding = min(4 * step, len(frames) - 1)
    powers = []
    faster = frames
    for octave in range(1, min(max_bands, int(np.log2(4 * step))) + 1):
        slower = signal.sosfiltfilt(low_pass(octave), frames, axis=0, padlen=padding)
        powers.append(block_means(np.square(faster - slower), step))
        faster = slower
    return np.stack(powers, axis=1)


def channel_pairs(n_channels):
    first, second = np.triu_indices(n_channels, k=1)
    if n_channels <= MAX_CHANNELS_FOR_ALL_PAIRS:
        return first, second
    close = second - first <= 2
    return first[close], second[close]


def rolling_features(values, step):
    """(blocks, features) for one recording's standardised (frames, channels)."""
    n_blocks = count_blocks(len(values), step)
    frames = values[np.minimum(np.arange(n_blocks * step), len(values) - 1)]
    blocks = frames.reshape(n_blocks, step, -1)
    means = blocks.mean(axis=1)
    squares = np.square(blocks).mean(axis=1)
    bands = band_powers(frames, step)
    movement = block_means(np.abs(np.diff(frames, axis=0, prepend=frames[:1])), step)

    def statistics(width):
        mean = moving_average(means, width)
        variance = moving_average(squares, width) - np.square(mean)
        return [
            mean,
            np.log(np.maximum(variance, VARIANCE_FLOOR)) / 2,
            np.log(np.maximum(moving_average(bands, width), VARIANCE_FLOOR)),
            np.log(np.maximum(moving_average(movement, width), VARIANCE_FLOOR)),
        ]

    middle = statistics(MIDDLE)
    mean, log_deviation, log_bands, _ = middle
    first, second = channel_pairs(values.shape[1])
    products = moving_average(block_means(frames[:, first] * frames[:, second], step), MIDDLE)
    covariance = products - mean[:, first] * mean[:, second]
    correlation = covariance / np.exp(log_deviation[:, first] + log_deviation[:, second])
    band_shares = log_bands - 2 * log_deviation[:, None]

    level = np.hstack([mean, log_deviation])
    positions = np.arange(n_blocks)
    columns = [
        *statistics(NARROW),
        *middle,
        ndimage.maximum_filter1d(blocks.max(axis=1), MIDDLE, axis=0),
        ndimage.minimum_filter1d(blocks.min(axis=1), MIDDLE, axis=0),
        correlation,
        band_shares,
        *statistics(WIDE),
        level.take(positions - NEIGHBOUR_DISTANCE, axis=0, mode="clip") - level,
        level.take(positions + NEIGHBOUR_DISTANCE, axis=0, mode="clip") - level,
        moving_average(level, CONTEXT),
    ]
    return np.hstack([column.reshape(n_blocks, -1) for column in columns], dtype=np.float32)
