"""How a setting is declared: as a field of a recipe, with its values, search space and help.

The command's help reads the recipes, so importing this loads neither NumPy nor SciPy.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, Self

from doae.errors import DoaeError

MAX_LAYERS = 8  # A guard against typing errors; the methods' own stacks have one or two.


def _refusal(name: str, value: Any, remedy: str) -> DoaeError:
    return DoaeError(f'The setting "{name}" is {value!r}. {remedy}.')


@dataclass(frozen=True)
class Number:
    """A number from `low` to `high`, which must be whole if `low` is an int."""

    low: float
    high: float

    def __str__(self) -> str:
        word = "whole number" if isinstance(self.low, int) else "number"
        return f"{word} from {self.low:g} to {self.high:g}"

    def checked(self, name: str, value: Any) -> Any:
        whole = isinstance(self.low, int)
        right_type = isinstance(value, Integral if whole else Real)
        if not right_type or not self.low <= float(value) <= self.high:
            raise _refusal(name, value, f"Give a {self}")
        number = float(value)
        return int(number) if whole else number


@dataclass(frozen=True)
class Widths:
    """A width for each layer. A lone number is one layer."""

    width: Number

    def __str__(self) -> str:
        return f"1 to {MAX_LAYERS} widths, each a {self.width}"

    def checked(self, name: str, value: Any) -> tuple[int, ...]:
        is_sequence = isinstance(value, Iterable) and not isinstance(value, str)
        entries = list(value) if is_sequence else [value]
        if not 0 < len(entries) <= MAX_LAYERS:
            raise _refusal(name, value, f"Give the widths of 1 to {MAX_LAYERS} layers")
        return tuple(self.width.checked(name, entry) for entry in entries)


class Flag:
    def __str__(self) -> str:
        return "bool"

    def checked(self, name: str, value: Any) -> bool:
        import numpy as np

        if not isinstance(value, bool | np.bool_):
            raise _refusal(name, value, "Give true or false")
        return bool(value)


class Choice:
    def __init__(self, *words: str) -> None:
        self.words = words

    def __str__(self) -> str:
        return "{" + ", ".join(f'"{word}"' for word in self.words) + "}"

    def checked(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or value not in self.words:
            raise _refusal(name, value, f"Choose from: {', '.join(self.words)}")
        return str(value)


Values = Number | Widths | Flag | Choice


@dataclass(frozen=True)
class Between:
    """A search draws evenly from `low` to `high`; with `log`, evenly in the logarithm."""

    low: float
    high: float
    log: bool = False

    def distribution(self) -> Any:
        from scipy.stats import loguniform, uniform

        if self.log:
            return loguniform(self.low, self.high)
        return uniform(self.low, self.high - self.low)


@dataclass(frozen=True, eq=False)
class Setting:
    values: Values
    help: str
    search: Between | Sequence[Any] | None = None
    """What a random search draws from; None if it leaves the setting alone."""
    searched_if: str | None = None
    """The field that must be switched on for a search to try this one; by default, itself."""
    only_if: str | None = None
    """The recipe's attribute that must be true for its method to have this setting."""
    role: str | None = None
    """For a number that a cost reads: "penalty", "pretraining penalty", "noise" or "dropout"."""


def setting(default: Any, values: Values, help: str, **options: Any) -> Any:
    """A recipe's field that a user may change. `options` are the other fields of `Setting`."""
    return field(default=default, metadata={"setting": Setting(values, help, **options)})


@dataclass(frozen=True)
class Recipe:
    """All that decides how a method learns. The fields made by `setting` are the user's.

    >>> @dataclass(frozen=True)
    ... class Smoother(Recipe):
    ...     width: int = setting(5, Number(1, 99), "Frames to average.", search=[3, 5, 9])
    >>> Smoother().with_settings("smooth", {"width": 9})
    Smoother(width=9)
    >>> Smoother().search_space()
    {'width': [3, 5, 9]}
    """

    @classmethod
    def declared(cls) -> dict[str, Setting]:
        """The settings of every method that has this class of recipe."""
        return {x.name: x.metadata["setting"] for x in fields(cls) if "setting" in x.metadata}

    @property
    def settings(self) -> dict[str, Setting]:
        """The settings of this method."""
        return {
            name: declared
            for name, declared in self.declared().items()
            if declared.only_if is None or getattr(self, declared.only_if)
        }

    def with_settings(self, method: str, settings: Mapping[str, Any]) -> Self:
        """A copy with `settings` checked and applied. None leaves a setting as it is."""
        return replace(self, **self.checked(method, settings))

    def checked(self, method: str, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Those of `settings` that are not None, or an error that names `method`."""
        known = self.settings
        changes = {}
        for name, value in settings.items():
            if value is None:
                continue
            if name not in known:
                raise DoaeError(
                    f'The method "{method}" has no setting "{name}". '
                    f"Choose from: {', '.join(known)}."
                )
            changes[name] = known[name].values.checked(name, value)
        return changes

    def search_space(self) -> dict[str, Any]:
        """A list or a SciPy distribution for each searchable setting that is switched on."""
        space = {}
        for name, declared in self.settings.items():
            if declared.search is None or not getattr(self, declared.searched_if or name):
                continue
            if isinstance(declared.search, Between):
                space[name] = declared.search.distribution()
            else:
                space[name] = list(declared.search)
        return space
