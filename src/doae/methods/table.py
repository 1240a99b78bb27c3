"""Every method, as a named recipe."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from doae.errors import DoaeError
from doae.methods.settings import AUTO_ENCODER, BANK, BOLTZMANN, STACK, Rules


@dataclass(frozen=True)
class BankRecipe:
    """Many small linear auto-encoders, pooled over time, under a ridge head."""

    n_components: int = 64
    learn_filters: bool = True
    learn_alpha: bool = True
    learn_eta: bool = True
    self_training: bool = True


@dataclass(frozen=True)
class StackRecipe:
    """Dense layers under a softmax. docs/family.md describes the fields that are settings."""

    kind: str = "auto-encoder"
    """Or "variational", "rbm", "crbm", "ppca", "factor" or "ica"."""
    bottleneck: bool = False
    """Narrow the code to a third of the inputs, unless the user gives its size."""
    linear_code: bool = False
    penalised_tuning: bool = True
    """Keep the penalties while training on labels, as the paper does."""
    keeps_units: bool = False
    """Scale all of a table's columns alike, as PCA does."""

    hidden: tuple[int, ...] = (100, 100)
    order: int = 5
    upper_order: int = 1
    activation: str = "sigmoid"
    tied: bool = False
    autoregressive: bool = False

    loss: str | None = None
    weight_decay: float = 1e-4
    sparsity_target: float = 0.3
    sparsity_weight: float = 0.0
    l1_weight: float = 0.0
    contraction: float = 0.0
    noise: str = "masking"
    corruption: float = 0.0
    hidden_noise: float = 0.0
    walkback: int = 0

    learn_alpha: bool = False
    gamma: float = 0.1
    gamma_decay: bool = True
    warm_up: int = 5
    rounds: int = 1
    all_rounds: bool = False
    keep_weights: bool = False

    visible: str | None = None
    visible_deviation: float = 0.5
    gibbs_steps: int = 1
    persistent: bool = False

    pretraining: str = "both"
    fine_tune: bool = True
    join_input: bool = False
    dropout: float = 0.0
    input_dropout: float = 0.0
    learning_rate: float = 2e-3
    batch_size: int = 128
    epochs: int | None = 20
    patience: int = 5

    @property
    def binary(self) -> bool:
        return self.loss == "cross_entropy" or self.visible == "binary"

    @property
    def is_boltzmann(self) -> bool:
        return self.kind in ("rbm", "crbm")

    @property
    def is_factor_model(self) -> bool:
        return self.kind in ("ppca", "factor", "ica")

    @property
    def activations(self) -> tuple[str, ...]:
        top = "linear" if self.linear_code else self.activation
        return (*[self.activation] * (len(self.hidden) - 1), top)

    def sized_for(self, n_signals: int) -> "StackRecipe":
        """A code as wide as its input can copy noise, and then α cannot tell noise apart."""
        n_inputs = n_signals * self.order
        most = max(-(-n_inputs // 3), min(n_inputs - 1, 4))
        top = min(self.hidden[-1], most) if self.bottleneck else self.hidden[-1]
        return replace(self, hidden=(*self.hidden[:-1], top))


Recipe = StackRecipe | BankRecipe


class Method(NamedTuple):
    settings: Rules
    recipe: Recipe
    on_tables: Mapping[str, Any] = {}
    """How the recipe differs for tables, beyond `ON_ALL_TABLES`."""


ON_ALL_TABLES = {
    "order": 1,
    "upper_order": 1,
    "rounds": 1,
    "weight_decay": 0.0,
    "penalised_tuning": False,
    "dropout": 0.1,
    "learning_rate": 5e-3,
    "epochs": None,
    "patience": 0,
}
_FUNNEL = StackRecipe(activation="relu", bottleneck=True, linear_code=True, pretraining="whole")
_MACHINE = StackRecipe(kind="rbm", pretraining="layers", persistent=True)
_LINEAR = StackRecipe(
    hidden=(32,),
    bottleneck=True,
    linear_code=True,
    keeps_units=True,
    fine_tune=False,
    learning_rate=0.01,
)

METHODS: dict[str, Method] = {
    "default": Method(BANK, BankRecipe()),
    "paper": Method(
        AUTO_ENCODER,
        StackRecipe(
            bottleneck=True, upper_order=5, sparsity_weight=0.01, learn_alpha=True, rounds=4
        ),
        {"hidden": (100,)},
    ),
    "undercomplete": Method(
        AUTO_ENCODER,
        replace(_FUNNEL, hidden=(128, 32), keeps_units=True),
        {"hidden": (256, 32), "loss": "squared"},
    ),
    "sparse": Method(
        AUTO_ENCODER,
        StackRecipe(sparsity_weight=0.01),
        {
            "hidden": (200,),
            "loss": "squared",
            "sparsity_target": 0.1,
            "sparsity_weight": 5.0,
            "weight_decay": 1e-3,
        },
    ),
    "denoising": Method(AUTO_ENCODER, StackRecipe(corruption=0.25), {"hidden": (200,)}),
    "contractive": Method(AUTO_ENCODER, StackRecipe(contraction=0.1), {"hidden": (200,)}),
    "variational": Method(
        AUTO_ENCODER, replace(_FUNNEL, kind="variational", hidden=(128, 20)), {"hidden": (400, 20)}
    ),
    "gsn": Method(
        AUTO_ENCODER,
        StackRecipe(noise="salt_and_pepper", corruption=0.3, hidden_noise=0.1, walkback=2),
        {"hidden": (400,)},
    ),
    "rbm": Method(
        BOLTZMANN,
        replace(_MACHINE, hidden=(100,), persistent=False, sparsity_target=0.1),
        {"hidden": (256,), "sparsity_weight": 0.1},
    ),
    "dbn": Method(BOLTZMANN, _MACHINE, {"hidden": (256, 256)}),
    "crbm": Method(
        BOLTZMANN,
        replace(
            _MACHINE, kind="crbm", upper_order=5, persistent=False, corruption=0.7, gibbs_steps=5
        ),
        {"hidden": (100,), "order": 5},
    ),
    "ppca": Method(STACK, replace(_LINEAR, kind="ppca")),
    "factor": Method(STACK, replace(_LINEAR, kind="factor")),
    "ica": Method(STACK, replace(_LINEAR, kind="ica")),
}


def make_recipe(method: str, settings: Mapping[str, Any], for_table: bool = False) -> Recipe:
    """The method's recipe with `settings` applied; None leaves a setting as it is."""
    if not isinstance(method, str) or method not in METHODS:
        raise DoaeError(f'There is no method "{method}". Choose from: {", ".join(METHODS)}.')
    rules, recipe, on_tables = METHODS[method]
    changes = {}
    for name, value in settings.items():
        if value is None:
            continue
        if name not in rules or (name in ("loss", "visible") and not for_table):
            raise DoaeError(
                f'The method "{method}" has no setting "{name}". Choose from: {", ".join(rules)}.'
            )
        changes[name] = rules[name].checked(name, value)
    if isinstance(recipe, BankRecipe):
        return replace(recipe, **changes)
    if for_table:
        recipe = replace(recipe, **{**ON_ALL_TABLES, **on_tables})
    return _consistent(_changed(recipe, changes))


def only_settings(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """An estimator's parameters, less those that every method has."""
    general = ("method", "random_state", "background", "max_delay")
    return {name: value for name, value in parameters.items() if name not in general}


def _changed(recipe: StackRecipe, changes: dict[str, Any]) -> StackRecipe:
    if changes.get("activation") == "linear" and recipe.kind == "auto-encoder":
        # More linear layers add nothing, and tied weights find PCA's subspace soonest.
        recipe = replace(recipe, hidden=recipe.hidden[-1:], tied=True)
    if "n_components" in changes:
        changes["hidden"] = (
            *changes.get("hidden", recipe.hidden)[:-1],
            changes.pop("n_components"),
        )
    return replace(recipe, **changes, bottleneck=recipe.bottleneck and "hidden" not in changes)


def _consistent(recipe: StackRecipe) -> StackRecipe:
    conflicts = {
        "sparsity_weight needs sigmoid codes. Set it to 0, and use l1_weight instead": (
            recipe.sparsity_weight and set(recipe.activations) != {"sigmoid"}
        ),
        "corruption is the share of the inputs that are replaced. Give less than 1": (
            recipe.corruption >= 1 and recipe.noise != "gaussian" and not recipe.is_boltzmann
        ),
        "rounds moves η by the α of pre-training. Set pretraining to both, or rounds to 1": (
            recipe.rounds > 1 and recipe.pretraining != "both"
        ),
        "order counts the newest frame, and crbm needs a past. Give 2 or more": (
            recipe.kind == "crbm" and recipe.order < 2
        ),
        "persistent does not suit crbm, whose every frame has its own past. Set it to false": (
            recipe.kind == "crbm" and recipe.persistent
        ),
    }
    for message, holds in conflicts.items():
        if holds:
            raise DoaeError(f"The setting {message}.")
    return recipe
