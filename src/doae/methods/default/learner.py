"""The default method, composed of its parts: filter bank, code, context and head."""

from dataclasses import dataclass, replace

import numpy as np

from doae.methods.base import Learned, TrainingData
from doae.methods.default.bank import context, fit_bank, fit_code
from doae.methods.default.delay import Ahead, share_delay
from doae.methods.default.head import fit_head
from doae.methods.default.recipe import BankRecipe
from doae.methods.default.rows import LabelledRows
from doae.methods.delay import UNLIMITED
from doae.methods.signals.memory import longest_memory
from doae.progress import working
from doae.recordings.pieces import Piece
from doae.stages.batch import advance, run

# The time of a fit goes by the block, and its memory by the value.
MAX_BLOCKS = 2**16
MAX_VALUES = 2**26
# However many signals there are, the head needs rows to learn from.
MIN_BLOCKS = 2**11


@dataclass(frozen=True)
class BankLearner:
    recipe: BankRecipe

    def device(self) -> str:
        return "CPU"

    def sample_size(self, n_signals: int, block: int) -> int:
        return min(MAX_BLOCKS * block, max(MAX_VALUES // n_signals, MIN_BLOCKS * block))

    def fit_encoder(self, data: TrainingData, with_context: bool) -> Learned:
        ahead = share_delay(UNLIMITED, data.block)
        learned, _ = self._fit_code(data, ahead)
        if not with_context:
            return learned
        return replace(learned, encoder=(*learned.encoder, context(ahead.context)))

    def fit_classifier(self, data: TrainingData, look_ahead: int) -> Learned:
        ahead = share_delay(look_ahead, data.block)
        learned, features = self._fit_code(data, ahead)
        with working("Learning the classes"):
            codes = advance(learned.encoder[-1:], features)
            del features  # They are the largest thing in memory.

            def noncausal_features() -> np.ndarray:
                return np.concatenate(run([context(UNLIMITED)], [piece.values for piece in codes]))

            pool = context(ahead.context)
            rows = LabelledRows(advance([pool], codes), data.n_classes, data.rng)
            guess_from = noncausal_features if self.recipe.self_training else None
            head, threshold = fit_head(rows, guess_from, ahead.smooth, data.rng)
        encoder = (*learned.encoder, pool)
        return replace(learned, encoder=encoder, head=head, min_confidence=threshold)

    def _fit_code(self, data: TrainingData, ahead: Ahead) -> tuple[Learned, list[Piece]]:
        """The encoder as far as the code, and the training features that enter the code."""
        recipe = self.recipe
        share = data.scores.share
        if not recipe.learn_alpha:
            share = np.ones(len(share))
        memory = data.scores.memory
        if not recipe.learn_eta:
            memory = np.full(len(share), longest_memory(data.pieces, data.block))
        with working("Learning features"):
            segments = [piece.values for piece in data.pieces]
            bank, alpha = fit_bank(
                segments, share, memory, data.block, ahead, recipe.learn_filters, data.rng
            )
            features = advance(bank, data.pieces)
            code = fit_code([piece.values for piece in features], alpha, data.rng)
        return Learned((*bank, code), recipe.n_components, {"memory": memory}), features
