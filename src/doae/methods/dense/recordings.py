"""The dense family as a method for recordings."""

from dataclasses import dataclass

import numpy as np

from doae.methods.base import Learned, TrainingData
from doae.methods.dense.recipes import StackRecipe
from doae.methods.dense.stack import StackLearner
from doae.methods.training.loop import device_name
from doae.model.samplers import CrbmSampler

# Every epoch visits every frame of the sample, so this bounds the time of a fit.
MAX_FRAMES = 2**18


@dataclass(frozen=True)
class DenseLearner:
    recipe: StackRecipe

    def device(self) -> str:
        return device_name()

    def sample_size(self, n_signals: int, block: int) -> int:
        return MAX_FRAMES

    def fit_encoder(self, data: TrainingData, with_context: bool) -> Learned:
        """A stack's only context is its own lags."""
        return self._fit(data, n_classes=0)

    def fit_classifier(self, data: TrainingData, look_ahead: int | None) -> Learned:
        """A stack sees only the past, so it keeps any limit."""
        return self._fit(data, data.n_classes)

    def _fit(self, data: TrainingData, n_classes: int) -> Learned:
        observed = [~np.isnan(piece.values) for piece in data.unscaled]
        masks = None if all(mask.all() for mask in observed) else observed
        recipe = self.recipe.sized_for(data.pieces[0].values.shape[1])
        stack = StackLearner(recipe, data.pieces, masks, n_classes, data.rng).fit()
        return Learned(
            encoder=stack.encoder,
            n_components=recipe.hidden[-1],
            signal_columns={"focus": stack.focus, "memory": stack.memory},
            head=stack.head,
            history=stack.history,
            # Only a CRBM can continue a recording.
            generator=stack.generator if isinstance(stack.generator, CrbmSampler) else None,
        )
