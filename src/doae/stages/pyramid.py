"""Filters at several time scales, each run no faster than it needs."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from doae.stages.features import mirrored
from doae.stages.stage import Reach, ceil_div

# About how many frames times groups are filtered at once, so that they stay in the cache.
TILE_SIZE = 2**15


@dataclass(frozen=True)
class Octave:
    """The filters of one time scale. Each group mixes a few signals, and has several filters."""

    scale: int
    """A power of two. Each tap is the mean of this many frames, and taps are as far apart."""
    mixes: np.ndarray  # (groups, signals)
    filters: np.ndarray  # (groups, units, taps)
    low: np.ndarray  # (groups, units)
    high: np.ndarray  # (groups, units)
    centres: np.ndarray  # (2, groups, units): each feature's mean in training

    @property
    def uses(self) -> np.ndarray:
        """(features, signals): whether each feature rests on each signal, in the output's order."""
        by_filter = (self.mixes != 0).repeat(self.filters.shape[1], axis=0)
        return np.vstack([by_filter, by_filter])  # Energies, then counts.


class Placing(NamedTuple):
    """Where an octave's taps lie."""

    step: int
    """The frames from one response to the next."""
    dilation: int
    """The steps from one tap to the next."""
    lead: int
    """The steps by which the first tap comes before the response."""


@dataclass(frozen=True)
class Pyramid:
    """Two features of every filter's response r, for each block of frames.

    energy = log(1 + mean |r|)
    count = mean clip(r, low, high)

    The logarithm gives a quiet frequency as much say as a loud one. The count is a soft share of
    the frames above a threshold, like ROCKET's proportion of positive values. Each octave gives
    its energies and then its counts, less their means in training.

    A signal that is exactly 0 throughout a block is dead, since that is what `Scale` makes of
    missing values. The features that rest on it are then 0 too: no evidence, rather than silence.
    """

    octaves: tuple[Octave, ...]
    """In rising order of scale."""
    block: int
    """A power of two."""
    ahead: int
    """The frames past a block's end that it may see. Filters that need more move into the past."""

    @property
    def reach(self) -> Reach:
        # A last block that is short is filled from the mirror, which takes up to a block more.
        back = max(self.padding) + self.block - self.shift
        return Reach(back, self.ahead, self.block)

    @cached_property
    def width(self) -> int:
        return sum(octave.centres.size for octave in self.octaves)

    @property
    def shift(self) -> int:
        """0, or negative to move every block into the past, if even its end may not be seen."""
        return min(self.ahead, 0)

    @cached_property
    def padding(self) -> tuple[int, int]:
        """The frames that taps need before the first block and after the last, in whole blocks."""
        before = after = 0
        for octave in self.octaves:
            step, dilation, lead = self.placing(octave)
            before = max(before, lead * step)
            after = max(after, (octave.filters.shape[-1] * dilation - 1 - lead) * step)
        return ceil_div(before, self.block) * self.block, ceil_div(after, self.block) * self.block

    @cached_property
    def placings(self) -> list[Placing]:
        return [self.placing(octave) for octave in self.octaves]

    def placing(self, octave: Octave) -> Placing:
        step = min(octave.scale, self.block)
        dilation = octave.scale // step
        others = octave.filters.shape[-1] * dilation - 1
        return Placing(step, dilation, others - min(others // 2, max(self.ahead, 0) // step))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self.part(rows, 0, ceil_div(len(rows), self.block))

    def part(self, rows: np.ndarray, start: int, stop: int) -> np.ndarray:
        n_blocks = stop - start
        before, after = self.padding
        length = before + n_blocks * self.block + after
        early = before - self.shift - start * self.block
        known = self.ahead + self.block
        places = mirrored(len(rows), early, length - early - len(rows), known, repeat_end=False)
        signals = np.ascontiguousarray(rows.take(places, axis=0).T)
        dead = self._dead(signals[:, before : length - after])

        features = np.empty((self.width, n_blocks), dtype=np.float32)
        first = 0
        scale = 1
        for octave, placing in zip(self.octaves, self.placings, strict=True):
            while scale < octave.scale:
                signals = _pair_means(signals, apart=scale // self.block)
                scale *= 2
            own = features[first : first + octave.centres.size].reshape(*octave.centres.shape, -1)
            self._filter(octave, placing, signals, own)
            if dead is not None:
                # A product of booleans would be far slower.
                own *= ((octave.mixes != 0).astype(np.float32) @ dead == 0)[:, None]
            first += octave.centres.size
        return features.T

    def _dead(self, signals: np.ndarray) -> np.ndarray | None:
        """(signals, blocks) of 0 and 1, or None if no signal is dead in any block."""
        if signals[:, :: self.block].all():
            return None
        dead = np.count_nonzero(signals.reshape(len(signals), -1, self.block), axis=2) == 0
        return dead.astype(np.float32) if dead.any() else None

    def _filter(
        self, octave: Octave, placing: Placing, signals: np.ndarray, features: np.ndarray
    ) -> None:
        """Fill in the octave's (2, groups, units, blocks) features."""
        n_groups, _, n_taps = octave.filters.shape
        step, dilation, lead = placing
        per_block = self.block // step
        length = features.shape[-1] * per_block
        first = self.padding[0] // step - lead
        mixed = octave.mixes @ signals[:, first : first + length + (n_taps - 1) * dilation]
        across, along = mixed.strides
        taps = np.ndarray(
            (n_groups, n_taps, length), np.float32, mixed, 0, (across, along * dilation, along)
        )
        energies, counts = features[0], features[1]
        tile = max(TILE_SIZE // length, 1)
        for start in range(0, n_groups, tile):
            groups = slice(start, start + tile)
            responses = octave.filters[groups] @ taps[groups].copy()
            _block_means(np.abs(responses), per_block, energies[groups])
            responses.clip(octave.low[groups, :, None], octave.high[groups, :, None], out=responses)
            _block_means(responses, per_block, counts[groups])
        energies += 1
        np.log(energies, out=energies)
        features -= octave.centres[..., None]


def _pair_means(signals: np.ndarray, apart: int) -> np.ndarray:
    """The signals at twice the scale. With `apart` 0, that is at half the rate too."""
    if not apart:
        return (signals[:, :-1:2] + signals[:, 1::2]) / 2
    return (signals[:, :-apart] + signals[:, apart:]) / 2


def _block_means(values: np.ndarray, size: int, out: np.ndarray) -> None:
    """Along the last axis. `mean` is several times slower on such short stretches."""
    if size == 1:
        out[:] = values
    elif size == 2:
        np.add(values[..., ::2], values[..., 1::2], out=out)
        out /= 2
    else:
        np.dot(values.reshape(-1, size), _averager(size), out=out.reshape(-1))


@cache
def _averager(size: int) -> np.ndarray:
    return np.full(size, 1 / size, np.float32)


# Each stage's tag in model files. A tag never changes, whatever its class comes to be called.
TAGS = {"Pyramid": Pyramid}
