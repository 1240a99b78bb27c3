"""What a recording's times say of its rate, its gaps and its lost frames."""

from typing import NamedTuple

import numpy as np

from doae.errors import DoaeError

# A pause longer than this many usual steps is a boundary, so three lost frames are bridged.
# It lies between two whole numbers, so that jitter does not decide.
GAP_STEPS = 4.5
# Stamps often come in bursts, so the usual step is taken from a little above the median.
USUAL_QUANTILE = 0.6
# A step between frames with none lost: among the shortest, but not a freak.
SHORT_QUANTILE = 0.05
# Lost frames leave steps of whole multiples. This share must be within this much of one.
WHOLE_SHARE = 0.98
WHOLE_TOLERANCE = 0.15
# In seconds. Stamps rounded to milliseconds make steps of 1 and 2 ms, which look like losses.
# They are told apart by how many steps are single: with losses, nearly all.
ROUNDED_STEP = 0.0025
SINGLE_SHARE = 0.95
# Quantiles are taken from this many steps, which bounds their cost.
SAMPLED_STEPS = 2**16
# With more than this share of repeated stamps, frames come in packets.
REPEATED_SHARE = 0.1
# Packets are told from this many first steps, among which must be this many between packets.
PACKET_STEPS = 2**13
FEWEST_PACKETS = 3
# In seconds. Radios and drivers deliver more often; bursts further apart were sampled so.
LONGEST_PACKET = 2.5
# A step under this share of the time between packets is within one.
WITHIN_PACKET = 0.25
# Such steps are at least this share of all, as with two frames a packet, and take little time.
WITHIN_STEPS_SHARE = 0.4
WITHIN_TIME_SHARE = 0.2
# This share of packets comes within half of the usual time, unlike the reports of a log.
PUNCTUAL_SHARE = 0.75
# If more packets than this seem lost, the link rather delivers at uneven times.
LOST_PACKETS_SHARE = 0.1
# Times that differ by less than this, in seconds, are the same time but for rounding.
SAME_TIME = 1e-6
SPREAD_NOTE = "frames share stamps or packets, so they are taken to be evenly spaced between those"


class Timing(NamedTuple):
    rate: float | None
    gaps: np.ndarray
    """The frames that follow a gap."""
    notes: list[str]


def check_given_rate(rate: float | None) -> None:
    if rate is not None and not 0 < rate < np.inf:
        raise DoaeError(f"The rate is {rate}. Give the frames a second as a positive number.")


def find_timing(seconds: np.ndarray) -> Timing:
    """
    >>> find_timing(np.array([0, 0.5, 1, 9, 9.5, 10.5]))
    Timing(rate=2.0, gaps=array([3]), notes=['1 lost frames leave short gaps, which are bridged'])
    """
    steps = np.diff(packet_times(seconds))
    if not steps.any():
        return Timing(None, np.array([], dtype=int), [])
    if is_in_packets(steps):
        return _timing_of_packets(steps)
    is_gap = steps > GAP_STEPS * usual_step(steps)
    steps = steps[~is_gap]
    notes = []
    if not steps.all():
        notes.append(SPREAD_NOTE)
    elif (lost := _lost_frames(steps)).any():
        notes.append(f"{lost.sum():.0f} lost frames leave short gaps, which are bridged")
        steps = steps[lost == 0]
    return Timing(rate_of(steps.mean()), np.flatnonzero(is_gap) + 1, notes)


def packet_times(seconds: np.ndarray) -> np.ndarray:
    """Where frames were stamped as they arrived in packets, each gets its packet's first stamp.

    >>> packet_times(np.array([0, 0.01, 1, 1.01, 2, 2.01, 3, 3.01])).tolist()
    [0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 3.0]
    """
    steps = np.diff(seconds[:PACKET_STEPS])
    steps = steps[steps <= LONGEST_PACKET]
    if not len(steps) or steps.min() >= WITHIN_PACKET * steps.max():
        return seconds
    steps = np.sort(steps)
    elapsed = np.cumsum(steps)
    # Most of the time passes between packets, though most of the steps are within them.
    period = steps[np.searchsorted(elapsed, elapsed[-1] / 2)]
    within, between = np.split(steps, [np.searchsorted(steps, WITHIN_PACKET * period)])
    are_packets = (
        len(between) >= FEWEST_PACKETS
        and len(within) >= WITHIN_STEPS_SHARE * len(steps)
        and within.sum() <= WITHIN_TIME_SHARE * elapsed[-1]
        and np.mean(np.abs(between / period - 1) < 0.5) >= PUNCTUAL_SHARE
    )
    if not are_packets:
        return seconds
    is_first = np.diff(seconds, prepend=-np.inf) >= WITHIN_PACKET * period
    return seconds[is_first][np.cumsum(is_first) - 1]


def is_in_packets(steps: np.ndarray) -> bool:
    """Whether many frames share a stamp, given the steps of `packet_times`."""
    return len(steps) - int(np.count_nonzero(steps)) > REPEATED_SHARE * len(steps)


def rate_of(period: float) -> float:
    """To six figures, so that a period of 0.02 s gives 50 Hz and not 49.999999."""
    rounded = float(f"{period:.6g}")
    if rounded.is_integer():  # With a rounded rate, frames a minute apart would drift off it.
        return 1 / rounded
    return float(f"{1 / period:.6g}")


def usual_step(steps: np.ndarray) -> float:
    return _quantile(steps[steps > 0], USUAL_QUANTILE)


def median_step(steps: np.ndarray) -> float:
    """`np.median` of finite steps, without the cost that it has for each call."""
    middle = [(len(steps) - 1) // 2, len(steps) // 2]
    lower, upper = np.partition(steps, middle)[middle].tolist()
    return (lower + upper) / 2


def short_step(steps: np.ndarray) -> float:
    """The step between frames with none lost."""
    return _quantile(steps, SHORT_QUANTILE)


def _timing_of_packets(steps: np.ndarray) -> Timing:
    """The rate is that of whole packets: their frames, over the time until the next."""
    starts = np.flatnonzero(steps) + 1
    waits = steps[starts - 1]
    sizes = np.diff(starts, prepend=0)
    is_gap = waits > GAP_STEPS * usual_step(waits)
    lost = np.zeros(len(waits))
    found = _lost_frames(waits[~is_gap])
    if 0 < np.count_nonzero(found) < LOST_PACKETS_SHARE * len(found):
        lost[~is_gap] = found * np.median(sizes)
        # A late packet that brings the frames which were held up has lost none.
        lost[:-1][sizes[1:] > 1.5 * np.median(sizes)] = 0
        is_gap |= lost + 1 > GAP_STEPS
    is_whole = ~is_gap & (lost == 0)
    # Where stamps are whole seconds, a stretch begins in the middle of one.
    is_inner = is_whole & ~np.append(True, is_gap[:-1])
    counted = is_inner if is_inner.any() else is_whole
    rate = rate_of(waits[counted].sum() / sizes[counted].sum())
    return Timing(rate, starts[is_gap], [SPREAD_NOTE])


def _lost_frames(steps: np.ndarray) -> np.ndarray:
    """How many frames each step lacks; empty if the steps do not look like losses."""
    shortest = short_step(steps)
    is_single = steps < 1.5 * shortest  # Nearer to one step than to two.
    if is_single.all():
        return np.zeros(0)
    multiples = steps / steps[is_single].mean()
    is_whole = np.abs(multiples - np.round(multiples)) < WHOLE_TOLERANCE
    is_rounding = shortest < ROUNDED_STEP and is_single.mean() < SINGLE_SHARE
    if is_whole.mean() <= WHOLE_SHARE or is_rounding:
        return np.zeros(0)
    return np.round(multiples).clip(1) - 1


def _quantile(steps: np.ndarray, share: float) -> float:
    if len(steps) > SAMPLED_STEPS:
        steps = np.random.default_rng(0).choice(steps, SAMPLED_STEPS)
    rank = int(share * (len(steps) - 1))
    return float(np.partition(steps, rank)[rank])
