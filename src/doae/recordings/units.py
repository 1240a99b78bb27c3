"""Units of measurement as files spell them, and what converts one to another."""

import re
from functools import lru_cache
from math import pi
from typing import NamedTuple
from unicodedata import normalize

from doae.recordings.names import CACHED_NAMES


class Unit(NamedTuple):
    """A reading of x means `size` * x + `zero` of the `base`."""

    base: str
    size: float = 1.0
    zero: float = 0.0


PREFIXES = {"": 1, "n": 1e-9, "u": 1e-6, "m": 1e-3, "c": 1e-2, "h": 1e2, "k": 1e3, "M": 1e6}
# These take a prefix. Among sensors, "g" is gravity and not the gram.
METRIC = {
    **{base: Unit(base) for base in ("m", "V", "A", "W", "Wh", "N", "Nm", "Pa", "T", "S", "Hz")},
    "g": Unit("m/s2", 9.80665),
    "bar": Unit("Pa", 1e5),
}
# These are found whatever their case.
OTHERS = {
    "mm": Unit("m", 1e-3),
    "meter|metre": Unit("m"),
    "millimeter|millimetre": Unit("m", 1e-3),
    "in|inch|inches": Unit("m", 0.0254),
    "ft|feet": Unit("m", 0.3048),
    "v|volt": Unit("V"),
    "mv|millivolt": Unit("V", 1e-3),
    "uv|microvolt": Unit("V", 1e-6),
    "newton": Unit("N"),
    "nmm": Unit("Nm", 1e-3),
    "psi": Unit("Pa", 6894.757),
    "rad|radian": Unit("rad"),
    "°|deg|degree": Unit("rad", pi / 180),
    "dps": Unit("rad/s", pi / 180),
    "k|kelvin": Unit("K"),
    "°c|degc|celsius": Unit("K", 1, 273.15),
    "°f|degf|fahrenheit": Unit("K", 5 / 9, 459.67 * 5 / 9),
}
# What may follow a slash.
PER = {
    "s|sec|second": Unit("s"),
    "min": Unit("s", 60),
    "h|hr": Unit("s", 3600),
    "s2|sec2|s/s": Unit("s2"),
}
IN_BRACKETS = re.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]")


def conversion(old: str, new: str) -> tuple[float, float] | None:
    """The gain and offset that take readings from one unit to another; None if none is known.

    >>> conversion("mV", "µV"), conversion("g", "m/s²"), conversion("mm", "V")
    ((1000.0, 0.0), (9.80665, 0.0), None)
    """
    source, target = _unit(old), _unit(new)
    if source is None or target is None:
        return (1.0, 0.0) if _tidied(old).lower() == _tidied(new).lower() else None
    if source.base != target.base:
        return None
    gain = float(f"{source.size / target.size:.12g}")  # Not 1000.0000000000001.
    return gain, (source.zero - target.zero) / target.size


def split_unit(name: str) -> tuple[str, str]:
    """A channel's name without the known unit that it ends in, and that unit.

    >>> split_unit("Acc x (m/s^2)"), split_unit("Force (left)")
    (('Acc x', 'm/s^2'), ('Force (left)', ''))
    """
    match = IN_BRACKETS.fullmatch(name)
    return (match[1], match[2]) if match and _unit(match[2]) else (name, "")


@lru_cache(CACHED_NAMES)
def _unit(text: str) -> Unit | None:
    above, slash, below = _tidied(text).partition("/")
    unit = _metric(above) or _spelled(above, OTHERS)
    if not slash:
        return unit
    per = _spelled(below, PER)
    if unit is None or per is None:
        return None
    return Unit(f"{unit.base}/{per.base}", unit.size / per.size)


def _tidied(text: str) -> str:
    return re.sub(r"[\s.*·^()\[\]]", "", normalize("NFKC", text)).replace("μ", "u")


def _metric(text: str) -> Unit | None:
    for prefix, size in PREFIXES.items():
        if text.startswith(prefix) and (unit := METRIC.get(text.removeprefix(prefix))):
            return Unit(unit.base, size * unit.size)
    return None


def _spelled(text: str, units: dict[str, Unit]) -> Unit | None:
    for spellings, unit in units.items():
        if re.fullmatch(f"({spellings})s?", text, re.IGNORECASE):
            return unit
    return None
