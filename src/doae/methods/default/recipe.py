"""The default method's settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from doae.methods.settings import Flag, Number, Recipe, setting

if TYPE_CHECKING:
    from doae.methods.base import Learner


@dataclass(frozen=True)
class BankRecipe(Recipe):
    """Many small linear auto-encoders, pooled over time, under a ridge head."""

    n_components: int = setting(64, Number(1, 256), "The width of the code.")
    learn_filters: bool = setting(
        True, Flag(), "False leaves the first layer's filters random.", search=[True, False]
    )
    learn_alpha: bool = setting(True, Flag(), "False gives all signals an equal share.")
    learn_eta: bool = setting(
        True, Flag(), "False gives all signals the longest memory.", search=[True, False]
    )
    self_training: bool = setting(
        True, Flag(), "False fits the head to the given labels only.", search=[True, False]
    )

    def learner(self) -> "Learner":
        from doae.methods.default.learner import BankLearner

        return BankLearner(self)
