"""The default method, composed of its parts: features, code, network and heads."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from doae.methods.base import Learned, TrainingData
from doae.methods.default.code import fit_code
from doae.methods.default.delay import share_delay
from doae.methods.default.features import SLOWEST_BLOCKS, Features, fit_features
from doae.methods.default.heads import fit_heads
from doae.methods.default.recipe import DefaultRecipe
from doae.methods.default.rows import Copies, LabelledRows
from doae.methods.default.shuffling import without_script
from doae.methods.default.tilts import tilted_codes
from doae.methods.delay import UNLIMITED
from doae.progress import working
from doae.recordings.chunks import chunks
from doae.recordings.pieces import Piece
from doae.stages.batch import advance
from doae.stages.features import Pool
from doae.stages.layers import Dense

if TYPE_CHECKING:
    from doae.methods.default.network import Network

# The time of a fit goes by the block, and its memory by the value.
MAX_BLOCKS = 2**16
MAX_VALUES = 2**26
# However many signals there are, the heads need rows to learn from.
MIN_BLOCKS = 2**11
# The components that the heads see: more where there are many signals' worth of α.
NARROW_CODE = 128
WIDE_CODE = 256
MANY_SIGNALS = 16
# An encoder's code is averaged over this many blocks, which is about one typical run.
ENCODER_BLOCKS = 9
# The steps of pre-training: one for this many rows, within these bounds.
ROWS_A_STEP = 30
MIN_STEPS = 60
MAX_STEPS = 300
# In the damaged copy of the data, one signal is dead for this many rows, and then another.
DEAD_ROWS = 128


@dataclass(frozen=True)
class DefaultLearner:
    recipe: DefaultRecipe

    def device(self) -> str:
        if self.recipe.quick:
            return "CPU"
        from doae.methods.training.loop import device_name

        return device_name()

    def sample_size(self, n_signals: int, block: int) -> int:
        return min(MAX_BLOCKS * block, max(MAX_VALUES // n_signals, MIN_BLOCKS * block))

    def fit_encoder(self, data: TrainingData, with_context: bool) -> Learned:
        size = self.recipe.n_components if with_context else WIDE_CODE
        learned, _, _ = self._fit_code(data, UNLIMITED, size)
        if not with_context:
            return learned
        return replace(learned, encoder=(*learned.encoder, Pool.mean(ENCODER_BLOCKS, size)))

    def fit_classifier(self, data: TrainingData, look_ahead: int | None) -> Learned:
        ahead = share_delay(look_ahead, data.block)
        data = replace(data, pieces=without_script(data.pieces, data.block, data.rng))
        is_wide = data.scores.share.sum() > MANY_SIGNALS
        size = WIDE_CODE if is_wide or self.recipe.n_components > NARROW_CODE else NARROW_CODE
        learned, features, code = self._fit_code(data, ahead.features, size)
        codes = advance([code], features.pieces)
        rows = LabelledRows(codes, data.n_classes, data.rng)
        damaged = _with_dead_signals(features, code, codes, data.rng)
        del features  # They are the largest thing in memory.
        copies = Copies(damaged, tilted_codes(data, learned.encoder))
        network = None if self.recipe.quick else self._network(rows, copies, ahead.heads, data.rng)
        with working("Learning the classes"):
            head, threshold = fit_heads(
                rows, copies, network, self.recipe.self_training, ahead, data.rng
            )
        history = () if network is None else network.history(learned.signal_columns["memory"])
        return replace(learned, head=head, min_confidence=threshold, history=history)

    def _fit_code(
        self, data: TrainingData, ahead: int, size: int
    ) -> tuple[Learned, Features, Dense]:
        """The encoder, and its two parts."""
        scores = data.scores
        alpha = scores.share if self.recipe.learn_alpha else np.ones(len(scores.share))
        eta = scores.memory
        if not self.recipe.learn_eta:
            eta = np.full(len(alpha), 2 * SLOWEST_BLOCKS * data.block)
        with working("Learning features"):
            features = fit_features(data.pieces, alpha, eta, data.block, ahead, data.rng)
            code = fit_code(features, alpha if self.recipe.learn_alpha else None, size, data.rng)
        columns = {"memory": eta}
        return Learned((*features.stages, code), self.recipe.n_components, columns), features, code

    def _network(
        self, rows: LabelledRows, copies: Copies, ahead: int, rng: np.random.Generator
    ) -> "Network":
        from doae.methods.default.network import Network  # Only this pays for importing JAX.

        network = Network(rows, copies, ahead, rng)
        if self.recipe.pretrain:
            n_steps = np.clip(len(rows.labels) // ROWS_A_STEP, MIN_STEPS, MAX_STEPS)
            network.pretrain(int(n_steps), self.recipe.learn_alpha)
        return network


def _with_dead_signals(
    features: Features, code: Dense, codes: list[Piece], rng: np.random.Generator
) -> list[np.ndarray]:
    """The codes as they would be if at all times one signal or another were dead."""
    n_signals = features.signals.shape[1]
    damaged = [piece.values.copy() for piece in codes]
    if n_signals == 1:
        return damaged
    for piece, own in zip(features.pieces, damaged, strict=True):
        for rows, _ in chunks(len(own), DEAD_ROWS):
            lost = features.signals[:, rng.integers(n_signals)]
            own[rows] -= piece.values[rows][:, lost] @ code.weights[lost]
    return damaged
