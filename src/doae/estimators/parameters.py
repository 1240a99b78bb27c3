"""The estimators' parameters, in groups. None takes the method's own value.

docs/family.md and docs/reference.md describe each.
"""

from dataclasses import dataclass


@dataclass(eq=False, repr=False, kw_only=True)
class LayerParameters:
    hidden: tuple[int, ...] | None = None
    pretraining: str | None = None
    weight_decay: float | None = None
    sparsity_target: float | None = None
    sparsity_weight: float | None = None
    corruption: float | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    epochs: int | None = None
    patience: int | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class AutoEncoderParameters:
    activation: str | None = None
    tied: bool | None = None
    l1_weight: float | None = None
    contraction: float | None = None
    noise: str | None = None
    hidden_noise: float | None = None
    walkback: int | None = None
    learn_alpha: bool | None = None
    gamma: float | None = None
    warm_up: int | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class BoltzmannParameters:
    visible_deviation: float | None = None
    gibbs_steps: int | None = None
    persistent: bool | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class LabelParameters:
    fine_tune: bool | None = None
    join_input: bool | None = None
    dropout: float | None = None
    input_dropout: float | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class TimeParameters:
    order: int | None = None
    upper_order: int | None = None
    gamma_decay: bool | None = None
    rounds: int | None = None
    all_rounds: bool | None = None
    keep_weights: bool | None = None
    autoregressive: bool | None = None
    learn_filters: bool | None = None
    learn_eta: bool | None = None
    self_training: bool | None = None
