"""The option that trades a class's precision for its recall."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from doae.errors import DoaeError

if TYPE_CHECKING:
    from doae.model.model import Model

Favour = Annotated[
    list[str] | None,
    Option(
        metavar="CLASS=WEIGHT",
        help="Find more of a class, as in stop=10, or less with a weight below 1. "
        "doae evaluate --favour shows the trade.",
    ),
]


def class_weights(favour: list[str] | None) -> dict[str, float]:
    """
    >>> class_weights(["stop=10", "slow walk = 0.5"])
    {'stop': 10.0, 'slow walk': 0.5}
    """
    weights = {}
    for text in favour or ():
        name, _, weight = text.rpartition("=")
        refusal = DoaeError(f'--favour is "{text}". Give CLASS=WEIGHT, as in stop=10.')
        if not name:
            raise refusal
        try:
            weights[name.strip()] = float(weight)
        except ValueError:
            raise refusal from None
    return weights


def with_favour(model: "Model", favour: list[str] | None) -> "Model":
    from doae.model.favour import favoured

    return favoured(model, class_weights(favour))
