"""The scores of derived signals, restated for the channels that they come from."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Sources = Sequence[Sequence[int]]

# A channel gets the first of these that any of its signals has.
VERDICTS = ("useful", "irrelevant", "noisy", "duplicate", "constant")


def columns_by_channel(columns: Mapping[str, Any], sources: Sources, width: int) -> dict[str, Any]:
    """The signals' table with a row for each of `width` channels: the best of its own signals."""
    own = [_own_signals(channel, sources) for channel in range(width)]
    table: dict[str, Any] = {}
    for name in ("focus", "memory", "relevance"):
        values = np.asarray(columns[name])
        table[name] = np.array([values[signals].max() for signals in own])
    table["verdict"] = tuple(_verdict(at, columns["verdict"], sources) for at in range(width))
    return table


def ranking_by_channel(ranking: Sequence[int], sources: Sources) -> tuple[int, ...]:
    """Channels in the order of their best signals, counting what each signal costs in channels.

    Otherwise one good signal of the whole body would list every point, in no useful order.

    >>> ranking_by_channel([0, 2, 1], sources=[(0, 1, 2), (0,), (2,)])
    (2, 0, 1)
    """
    costs = {signal: place * len(sources[signal]) for place, signal in enumerate(ranking, start=1)}
    order = sorted(ranking, key=costs.__getitem__)
    return tuple(dict.fromkeys(channel for signal in order for channel in sources[signal]))


def _verdict(channel: int, verdicts: Sequence[str], sources: Sources) -> str:
    """All its signals count, since a point that is still in the body still shows its speed."""
    found = []
    for verdict, own in zip(verdicts, sources, strict=True):
        if list(own) == [channel] and verdict in ("constant", "duplicate"):
            return verdict
        if channel in own:
            found.append(verdict)
    return min(found, key=VERDICTS.index)


def _own_signals(channel: int, sources: Sources) -> list[int]:
    """Those that rest on the channel and few others, such as a point's distance to another."""
    counts = {signal: len(own) for signal, own in enumerate(sources) if channel in own}
    fewest = min(counts.values())
    return [signal for signal, count in counts.items() if count <= 2 * fewest]
