"""The default method's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from doae.methods.settings import Flag, Number, Recipe, setting

if TYPE_CHECKING:
    from doae.methods.base import Learner


@dataclass(frozen=True)
class DefaultRecipe(Recipe):
    """Features at several time scales, under a temporal auto-encoder and a ridge classifier."""

    n_components: int = setting(64, Number(1, 256), "The width of the code.")
    quick: bool = setting(
        False, Flag(), "True trains no network, and leaves it all to ridge.", search=[False, True]
    )
    pretrain: bool = setting(
        True, Flag(), "False starts the network from random weights.", search=[True, False]
    )
    learn_alpha: bool = setting(True, Flag(), "False gives all signals and features equal weight.")
    learn_eta: bool = setting(
        True, Flag(), "False gives all signals the longest memory.", search=[True, False]
    )
    self_training: bool = setting(
        True, Flag(), "False fits the heads to the given labels only.", search=[True, False]
    )

    def learner(self) -> "Learner":
        from doae.methods.default.learner import DefaultLearner

        return DefaultLearner(self)
