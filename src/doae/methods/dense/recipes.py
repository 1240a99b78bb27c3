"""The dense family as data: the settings of a stack, and each method's values for them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from doae.errors import DoaeError
from doae.methods.settings import Between, Choice, Flag, Number, Recipe, Widths, setting

if TYPE_CHECKING:
    from doae.methods.base import Learner

UNITS = Number(1, 8192)
WEIGHT = Number(0.0, 1e3)
# Unless the user sizes it, a bottleneck has this many inputs to a unit. A code as wide as its
# input can copy noise, and then α cannot tell noise from signal.
INPUTS_PER_CODE_UNIT = 3
# A third of very few inputs would hold next to nothing, so they get up to this many units.
SMALLEST_BOTTLENECK = 4

# Settings that only some methods have. Those declared by `setting` itself belong to all.
layer_setting = partial(setting, only_if="has_trained_layers")
auto_encoder_setting = partial(setting, only_if="is_auto_encoder")
machine_setting = partial(setting, only_if="is_boltzmann")


@dataclass(frozen=True, kw_only=True)
class StackRecipe(Recipe):
    """Dense layers under a softmax. By default they are auto-encoders."""

    # What makes a method what it is. These are not settings.
    variational: bool = False
    """The top layer gives the mean and log variance of a Gaussian code."""
    is_boltzmann: bool = False
    """The layers are restricted Boltzmann machines."""
    conditional: bool = False
    """A machine models the newest frame given the past, instead of the whole window."""
    factor_model: str | None = None
    """The one layer is solved by scikit-learn, as this entry of `factors.SOLVERS`."""
    bottleneck: bool = False
    """Narrow the code to a third of the inputs, unless the user gives its size."""
    linear_code: bool = False
    penalised_tuning: bool = True
    """Keep those of the role "penalty" while training on labels, as the paper does."""
    keeps_units: bool = False
    """Scale all of a table's columns alike, as PCA does."""
    can_sample: bool = False
    has_likelihood: bool = False
    on_tables: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """The method's own values for a table. `table_recipe` applies them."""
    is_for_table: bool = False

    # The network.
    hidden: tuple[int, ...] = layer_setting((100, 100), Widths(UNITS), "The units in each layer.")
    n_components: int | None = setting(
        None,
        UNITS,
        "The units in the last layer. Unless given, a bottleneck is at most a third of the inputs.",
        search=[2, 4, 8, 16, 32, 64],
        searched_if="factor_model",
    )
    order: int = setting(5, Number(1, 128), "The frames that the first layer sees: its first η.")
    upper_order: int = layer_setting(1, Number(1, 32), "The first η of the layers above it.")
    activation: str = auto_encoder_setting(
        "sigmoid", Choice("sigmoid", "tanh", "relu", "linear"), "The hidden units' activation."
    )
    tied: bool = auto_encoder_setting(
        False, Flag(), "Whether the decoder shares the encoder's weights."
    )
    autoregressive: bool = auto_encoder_setting(
        False, Flag(), "Whether past units also predict the newest frame directly."
    )

    # The cost.
    loss: str | None = setting(
        None,
        Choice("squared", "cross_entropy"),
        "For tables, the error of reconstruction.",
        only_if="is_table_auto_encoder",
    )
    weight_decay: float = setting(
        1e-4,
        WEIGHT,
        "The weight λ of the penalty on squared weights.",
        search=Between(1e-6, 3e-3, log=True),
        role="penalty",
    )
    sparsity_target: float = layer_setting(
        0.3,
        Number(1e-4, 0.9999),
        "The mean activation ρ that sparse units aim at.",
        search=Between(0.05, 0.5),
        searched_if="sparsity_weight",
        role="penalty",
    )
    sparsity_weight: float = layer_setting(
        0.0,
        WEIGHT,
        "The weight β of the penalty for missing ρ.",
        search=Between(1e-3, 1, log=True),
        role="penalty",
    )
    l1_weight: float = auto_encoder_setting(
        0.0,
        WEIGHT,
        "The weight of the penalty on the code's absolute values.",
        search=Between(1e-4, 0.1, log=True),
        role="penalty",
    )
    contraction: float = auto_encoder_setting(
        0.0,
        WEIGHT,
        "The weight of the penalty on the encoder's Jacobian, in pre-training.",
        search=Between(0.01, 1, log=True),
        # A constant code makes this penalty 0, and only reconstruction resists that. The
        # cross-entropy of a softmax that has yet to learn is too flat to do so.
        role="pretraining penalty",
    )

    # Noise.
    noise: str = auto_encoder_setting(
        "masking", Choice("masking", "gaussian", "salt_and_pepper"), "How inputs are corrupted."
    )
    corruption: float = layer_setting(
        0.0,
        Number(0.0, 10),
        "The share of inputs replaced, or the deviation of Gaussian noise. "
        "A conditional machine adds it to the past.",
        search=Between(0.05, 0.5),
        role="noise",
    )
    hidden_noise: float = auto_encoder_setting(
        0.0,
        Number(0.0, 10),
        "The deviation of Gaussian noise on the code.",
        search=Between(0.02, 0.5, log=True),
        role="noise",
    )
    walkback: int = auto_encoder_setting(
        0, Number(0, 16), "Further steps of the model's own chain to train on."
    )

    # The residual weights α, and the orders η.
    learn_alpha: bool = auto_encoder_setting(
        False, Flag(), "Whether each input's weight α in the cost is learned."
    )
    gamma: float = auto_encoder_setting(
        0.1,
        Number(1e-6, 1e6),
        "The weight γ of the penalty that holds α near 1.",
        search=Between(0.01, 3, log=True),
        searched_if="learn_alpha",
    )
    gamma_decay: bool = auto_encoder_setting(True, Flag(), "Whether γ falls as exp(-lag).")
    warm_up: int = auto_encoder_setting(5, Number(0, 10_000), "The epochs before α moves.")
    rounds: int = auto_encoder_setting(1, Number(1, 20), "The most settings of η to try.")
    all_rounds: bool = auto_encoder_setting(
        False, Flag(), "Whether rounds go on when validation worsens."
    )
    keep_weights: bool = auto_encoder_setting(
        False, Flag(), "Whether a round starts from the weights of the one before."
    )

    # Boltzmann machines.
    visible: str | None = setting(
        None,
        Choice("binary", "gaussian"),
        "For tables, a machine's visible units.",
        only_if="is_table_machine",
    )
    visible_deviation: float = machine_setting(
        0.5,
        Number(0.01, 10),
        "The σ of Gaussian visible units.",
        search=Between(0.3, 1.0),
        role="noise",
    )
    gibbs_steps: int = machine_setting(1, Number(1, 32), "The steps of a machine's chain.")
    persistent: bool = machine_setting(
        False, Flag(), "Whether chains go on from batch to batch: PCD in place of CD."
    )

    # The schedule.
    pretraining: str = layer_setting(
        "both",
        Choice("both", "layers", "whole", "none"),
        "What learns without labels: the layers one by one, the whole stack, both or none.",
    )
    fine_tune: bool = setting(True, Flag(), "Whether labels tune the layers under the softmax.")
    join_input: bool = setting(False, Flag(), "Whether the softmax also sees the input.")
    dropout: float = setting(
        0.0,
        Number(0.0, 0.95),
        "The share of hidden units dropped while training on labels.",
        role="dropout",
    )
    input_dropout: float = setting(
        0.0,
        Number(0.0, 0.95),
        "The share of inputs dropped while training on labels.",
        role="dropout",
    )
    learning_rate: float = setting(
        2e-3, Number(1e-8, 1e3), "Adam's step size.", search=Between(5e-4, 2e-2, log=True)
    )
    batch_size: int = setting(128, Number(1, 8192), "The windows or rows in a step.")
    epochs: int | None = setting(20, Number(1, 10_000), "The most epochs in a phase of training.")
    patience: int = setting(
        5,
        Number(0, 10_000),
        "The epochs that may pass without better validation. "
        "With 0, as for tables, all are run at a falling rate.",
    )

    @property
    def has_trained_layers(self) -> bool:
        return self.factor_model is None

    @property
    def is_auto_encoder(self) -> bool:
        return self.has_trained_layers and not self.is_boltzmann

    @property
    def is_table_auto_encoder(self) -> bool:
        return self.is_for_table and self.is_auto_encoder

    @property
    def is_table_machine(self) -> bool:
        return self.is_for_table and self.is_boltzmann

    @property
    def binary(self) -> bool:
        """Whether the inputs are taken as probabilities."""
        return self.loss == "cross_entropy" or self.visible == "binary"

    @property
    def activations(self) -> tuple[str, ...]:
        """Each layer's activation."""
        lower = (self.activation,) * (len(self.hidden) - 1)
        top = "linear" if self.linear_code else self.activation
        return (*lower, top)

    def learner(self) -> "Learner":
        from doae.methods.dense.recordings import DenseLearner  # Only this path imports JAX.

        return DenseLearner(self)

    def is_variational(self, depth: int) -> bool:
        return self.variational and depth == len(self.hidden) - 1

    def hyperparameters(self, *roles: str) -> dict[str, float]:
        """The settings with these roles that are not 0. A cost computes no term for the rest."""
        names = [name for name, declared in self.declared().items() if declared.role in roles]
        return {name: getattr(self, name) for name in names if getattr(self, name)}

    def with_settings(self, method: str, settings: Mapping[str, Any]) -> Self:
        changes = self.checked(method, settings)
        recipe = self
        if changes.get("activation") == "linear" and not self.variational:
            # More linear layers add nothing, and tied weights find PCA's subspace soonest.
            recipe = replace(recipe, hidden=recipe.hidden[-1:], tied=True)
        if changes.get("contraction"):
            # A decoder with its own weights can grow to make up for an encoder that shrinks, which
            # evades the penalty and leaves a nearly constant code.
            recipe = replace(recipe, tied=True)
        if "n_components" in changes:
            lower = changes.get("hidden", recipe.hidden)[:-1]
            changes["hidden"] = (*lower, changes.pop("n_components"))
        if "hidden" in changes:
            changes["bottleneck"] = False
        recipe = replace(recipe, **changes)
        if conflict := recipe._conflict():
            raise DoaeError(f"The setting {conflict}.")
        return recipe

    def sized_for(self, n_signals: int) -> Self:
        """The recipe with any bottleneck narrowed to suit `n_signals`."""
        if not self.bottleneck:
            return self
        n_inputs = n_signals * self.order
        least = min(SMALLEST_BOTTLENECK, n_inputs - 1)
        widest = max(math.ceil(n_inputs / INPUTS_PER_CODE_UNIT), least)
        return replace(self, hidden=(*self.hidden[:-1], min(self.hidden[-1], widest)))

    def _conflict(self) -> str | None:
        """What is wrong with the settings taken together, if anything."""
        if self.sparsity_weight and set(self.activations) != {"sigmoid"}:
            return "sparsity_weight needs sigmoid codes. Set it to 0, and use l1_weight instead"
        if self.corruption >= 1 and self.noise != "gaussian" and not self.is_boltzmann:
            return "corruption is the share of the inputs that are replaced. Give less than 1"
        if self.rounds > 1 and self.pretraining != "both":
            return (
                "rounds moves η by the α of pre-training. Set pretraining to both, or rounds to 1"
            )
        if self.is_boltzmann and self.pretraining not in ("layers", "none"):
            return "pretraining can only train machines one by one. Choose from: layers, none"
        if self.conditional and self.order < 2:
            return "order counts the newest frame, and crbm needs a past. Give 2 or more"
        if self.conditional and self.persistent:
            return (
                "persistent does not suit crbm, whose every frame has its own past. Set it to false"
            )
        return None


_funnel = partial(
    StackRecipe, activation="relu", bottleneck=True, linear_code=True, pretraining="whole"
)
_machine = partial(StackRecipe, is_boltzmann=True, tied=True, pretraining="layers", can_sample=True)
_linear = partial(
    StackRecipe,
    hidden=(32,),
    bottleneck=True,
    linear_code=True,
    keeps_units=True,
    fine_tune=False,
    learning_rate=0.01,
)

FAMILY: dict[str, StackRecipe] = {
    "paper": StackRecipe(
        bottleneck=True,
        upper_order=5,
        sparsity_weight=0.01,
        learn_alpha=True,
        rounds=4,
        on_tables={"hidden": (100,)},
    ),
    "undercomplete": _funnel(
        hidden=(128, 32), keeps_units=True, on_tables={"hidden": (256, 32), "loss": "squared"}
    ),
    "sparse": StackRecipe(
        sparsity_weight=0.01,
        on_tables={
            "hidden": (200,),
            "loss": "squared",
            "sparsity_target": 0.1,
            "sparsity_weight": 5.0,
            "weight_decay": 1e-3,
        },
    ),
    "denoising": StackRecipe(corruption=0.25, can_sample=True, on_tables={"hidden": (200,)}),
    "contractive": StackRecipe(contraction=0.1, tied=True, on_tables={"hidden": (200,)}),
    "variational": _funnel(
        variational=True,
        hidden=(128, 20),
        can_sample=True,
        has_likelihood=True,
        on_tables={"hidden": (400, 20)},
    ),
    "gsn": StackRecipe(
        noise="salt_and_pepper",
        corruption=0.3,
        hidden_noise=0.1,
        walkback=2,
        can_sample=True,
        on_tables={"hidden": (400,)},
    ),
    "rbm": _machine(
        hidden=(100,),
        sparsity_target=0.1,
        has_likelihood=True,
        on_tables={"hidden": (256,), "sparsity_weight": 0.1},
    ),
    "dbn": _machine(persistent=True, on_tables={"hidden": (256, 256)}),
    "crbm": _machine(
        conditional=True,
        autoregressive=True,
        upper_order=5,
        corruption=0.7,
        gibbs_steps=5,
        on_tables={"hidden": (100,), "order": 5},
    ),
    "ppca": _linear(factor_model="ppca", can_sample=True, has_likelihood=True),
    "factor": _linear(factor_model="factor", can_sample=True, has_likelihood=True),
    "ica": _linear(factor_model="ica"),
}
