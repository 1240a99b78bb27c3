"""Finding states, composed of its parts: the default method's code, slow features, clusters."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from doae.methods.base import Learned, TrainingData
from doae.methods.default.code import fit_code
from doae.methods.default.delay import Ahead, share_delay
from doae.methods.default.features import fit_features
from doae.methods.default.learner import MAX_BLOCKS, DefaultLearner
from doae.methods.default.recipe import DefaultRecipe
from doae.methods.delay import UNLIMITED
from doae.methods.states.clustering import PASSAGE, Clusters, Rows, find_clusters, make_smoother
from doae.methods.states.slow_features import between_means, between_offsets, slow_directions
from doae.methods.states.time_scale import (
    WINDOW_BLOCKS,
    Grouping,
    choose_grouping,
    group_numbers,
    longest_block,
)
from doae.progress import working
from doae.recordings.pieces import sample_pieces
from doae.recordings.runs import find_runs
from doae.stages.batch import run
from doae.stages.features import Log, Pool
from doae.stages.layers import Dense
from doae.stages.stage import Stage, through

# It says how large a sample to take, which is as for the default method's own features.
LEARNER = DefaultLearner(DefaultRecipe(quick=True))
# Three times the slow directions that are sought in it.
CODE_WIDTH = 96
# Half the default method's slowest filters, which would blur the changes of state.
SLOWEST_BLOCKS = 2
# The blocks that are tried, as multiples of the first guess, each on a sample of so many blocks.
TRIED_FACTORS = (1, 2, 4, 1 / 2, 1 / 4)
TRIAL_BLOCKS = 2**12
MIN_PIECES = 8
# Samples differ by chance, so a block must be this much steadier for each octave from the guess.
MARGIN = 1.3
# Bouts of this many windows are as sharp as anyone needs.
STEADY_WINDOWS = 12
# Keeps the logarithm of a state's probability finite.
LEAST_PROBABILITY = 1e-12


def find_states(data: TrainingData, n_states: int | None, look_ahead: int | None) -> Learned:
    """An encoder and a head, whose states are in order of falling share."""
    grouping = choose_grouping(data.pieces, data.rng)
    with working("Choosing the time scale"):
        data = _sampled(data, _steadiest_block(data, grouping), MAX_BLOCKS)
    ahead = Ahead(UNLIMITED, UNLIMITED, UNLIMITED)
    if look_ahead is not None:
        ahead = share_delay(look_ahead, data.block)
    with working("Learning features"):
        coded = _coded(data, grouping, ahead.features)
    with working("Finding states"):
        encoder, rows = coded.slow()
        if coded.groups.any():
            # Those features are also blind to a state that only some subjects are ever in.
            encoder, rows = coded.slow(_states(rows, find_clusters(rows, None, data.rng)))
        clusters = find_clusters(rows, n_states, data.rng)
        head = _numbered_head(rows, clusters, ahead.heads + ahead.smoother)
    return Learned(encoder, rows.blocks.shape[1], {}, head)


def _steadiest_block(data: TrainingData, grouping: Grouping) -> int:
    """The block near the first guess at which states last for the most windows.

    With too short a block they are the phases of a cycle, and with too long a one they blur.
    """
    steadiness = {}
    for block in (int(data.block * factor) for factor in TRIED_FACTORS):
        if not 1 <= block <= longest_block(data.pieces):
            continue
        _, rows = _coded(_sampled(data, block, TRIAL_BLOCKS), grouping, UNLIMITED).slow()
        states = _states(rows, find_clusters(rows, None, data.rng))
        n_bouts = len(find_runs(states, rows.starts.tolist()).values)
        windows = min(len(states) / n_bouts / WINDOW_BLOCKS, STEADY_WINDOWS)
        octaves = abs(np.log2(block / data.block))
        # Fewer states last longer as a matter of course, and a single one says nothing.
        steadiness[block] = windows * np.sqrt(states.max()) / MARGIN**octaves
        if states.any() and windows >= STEADY_WINDOWS:
            break
        # Short blocks cost the most, so they are tried only for as long as they help.
        if block < data.block and steadiness[block] < steadiness.get(2 * block, 0):
            break
    return max(steadiness, key=lambda block: steadiness[block], default=data.block)


def _sampled(data: TrainingData, block: int, n_blocks: int) -> TrainingData:
    pieces = sample_pieces(data.pieces, n_blocks * block, n_blocks * block // MIN_PIECES, data.rng)
    return replace(data, pieces=pieces, block=block)


class Coded(NamedTuple):
    """The training data in the default method's code."""

    features: tuple[Stage, ...]
    code: Dense
    blocks: list[np.ndarray]
    windows: list[np.ndarray]
    groups: np.ndarray
    """The number of each row's subject or day."""

    def slow(self, states: np.ndarray | None = None) -> tuple[tuple[Stage, ...], Rows]:
        """The stages from standardised frames to slow features, and the data after them."""
        windows = np.concatenate(self.windows)
        if states is None:
            between = between_means(windows, self.groups)
        else:
            between = between_offsets(windows, self.groups, states)
        directions = slow_directions(self.windows, between)
        starts = np.cumsum([len(piece) for piece in self.blocks])[:-1]
        blocks = np.concatenate(self.blocks)
        slow = Dense(self.code.weights @ directions, self.code.bias @ directions)
        rows = Rows(windows @ directions, blocks @ directions, starts, self.groups)
        return (*self.features, slow), rows


def _coded(data: TrainingData, grouping: Grouping, ahead: int) -> Coded:
    alpha = data.scores.share
    eta = np.full(len(alpha), 2 * SLOWEST_BLOCKS * data.block)
    # Departures from the recent past would split a state by what came before it.
    features = fit_features(
        data.pieces, alpha, eta, data.block, ahead, data.rng, SLOWEST_BLOCKS, with_departures=False
    )
    code = fit_code(features, alpha, CODE_WIDTH, data.rng)
    blocks = run([code], [piece.values for piece in features.pieces])
    windows = run([Pool.mean(WINDOW_BLOCKS, CODE_WIDTH)], blocks)
    groups = group_numbers(data.pieces, grouping).repeat([len(piece) for piece in blocks])
    return Coded(features.stages, code, blocks, windows, groups)


def _states(rows: Rows, clusters: Clusters) -> np.ndarray:
    """Each row's state, as the head will give it."""
    scores = through(_scoring(rows, clusters), rows.blocks)
    return rows.smoothed(scores[:, : clusters.states.max() + 1])


def _numbered_head(rows: Rows, clusters: Clusters, ahead: int) -> tuple[Stage, ...]:
    """The head, with its states numbered by the shares that it gives them."""
    n_states = clusters.states.max() + 1
    shares = np.bincount(_states(rows, clusters), minlength=n_states)
    numbers = np.argsort(np.argsort(-shares, kind="stable"))
    clusters = clusters._replace(states=np.append(numbers, PASSAGE)[clusters.states])
    return (*_scoring(rows, clusters), make_smoother(n_states, ahead))


def _scoring(rows: Rows, clusters: Clusters) -> tuple[Stage, ...]:
    """Each state's log-probability by its Gaussians, then the supports that `Smooth` ignores."""
    centres, states = clusters
    variance = rows.variance(centres)
    nearness = Dense(centres.T / variance, -np.vecdot(centres, centres) / (2 * variance), "softmax")
    n_states = states.max() + 1
    sums = np.eye(n_states, 2 * n_states, dtype=np.float32)[states]
    sums[states == PASSAGE] = np.arange(2 * n_states) < n_states  # It speaks for no state.
    return (
        nearness,
        Dense(sums, np.zeros(2 * n_states, np.float32)),
        Log(n_states, LEAST_PROBABILITY),
    )
