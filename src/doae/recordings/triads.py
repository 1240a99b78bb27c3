"""Telling from their names which channels are the three axes of one inertial sensor."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doae.recordings.names import words_of
from doae.recordings.units import conversion, split_unit

ACCELEROMETER = "accelerometer"
GYROSCOPE = "gyroscope"
MAGNETOMETER = "magnetometer"

# The patterns below are matched against a name's words, in lower case, with spaces between.
KIND_WORDS = {
    ACCELEROMETER: r"(acc(el[a-z]*|l)?|aceler[a-z]*|beschleunigung|grav(ity)?|\bg ?f(orce)?)\b",
    GYROSCOPE: r"gyr[a-z]*|\bgiro[a-z]*|\bomega\b|\b(ang(ular)?|rot(ation)?) ?(vel[a-z]*|rate)\b",
    MAGNETOMETER: r"mag(n|net[a-z]*)?\b|\bcompass\b",
}
KIND_UNITS = {ACCELEROMETER: "m/s2", GYROSCOPE: "rad/s", MAGNETOMETER: "T"}
KIND_LETTERS = {ACCELEROMETER: r"\ba\b", GYROSCOPE: r"\b(g|w|as)\b", MAGNETOMETER: r"\b[mbh]\b"}
# Words that tell one device's sensors apart, and units outside brackets. What is left of a name
# without them says which device it is.
QUALIFIERS = (
    r"\b(m (per )?s 2|m ?p?s 2|\d+ g|[mu]?g|[mu] ?t|[ms]|dps|deg|rads?|per|sec|gauss|lsb|counts?"
    r"|raw|(un)?cal(ibrated)?|filt(ered)?|lin(ear)?|user|total|ln|wr|motion|rotation|field"
    r"|axis|channel|value|data)\b"
)
# These come in threes too, but do not turn with a device.
OTHER_QUANTITIES = (
    r"\b(pos(ition)?|marker|gaze|vel(ocity)?|force|moment|torque|quat(ernion)?|euler|angle"
    r"|orientation|attitude|bias|std|sd|var|min|max|rms|energy)\b"
)
# The ways to name axes, each in the order of x, y and z. Numbers are tried last, since they may
# also count devices.
AXIS_LETTERS = ("x", "y", "z")
RATES_OF_TURN = ("roll", "pitch", "yaw")
AXIS_WORDS = (
    ("forward|fwd|ap|pa", "lateral|lat|ml", "vertical|vert|vt|v|si"),
    ("surge", "sway", "heave"),
    RATES_OF_TURN,
)
AXIS_NUMBERS = (("0", "1", "2"), ("1", "2", "3"))


class Triad(NamedTuple):
    columns: tuple[int, ...]
    """The positions of its x, y and z among the channels."""
    kind: str | None
    """None if its names do not say."""
    device: str
    """What its names share with those of the device's other sensors."""
    is_sure: bool
    """Whether the names alone prove it. "Mx" may as well be a force plate's moment."""


class Shared(NamedTuple):
    """What is the same in the names of three axes: the words around the axis, and the unit."""

    before: str
    after: str
    unit: str


Three = tuple[tuple[int, ...], Shared, tuple[str, ...]]
"""Three channels' positions, what their names share, and how they name their axes."""


def named_triads(channels: Sequence[str]) -> list[Triad]:
    """The triads that are inertial by their names alone.

    >>> named_triads(["IMU2_AZ", "IMU2_AY", "IMU2_AX", "nose_x", "nose_y", "nose_z"])
    [Triad(columns=(2, 1, 0), kind='accelerometer', device='imu 2', is_sure=True)]
    """
    return [triad for triad in possible_triads(channels) if triad.is_sure]


def possible_triads(channels: Sequence[str]) -> list[Triad]:
    """All threes of channels that differ only in their axis, and may be an inertial sensor's."""
    triads = []
    taken: set[int] = set()
    for columns, shared, axes in [*_by_letter(channels), *_by_word(channels)]:
        if not taken.isdisjoint(columns):
            continue
        taken.update(columns)
        stem = f"{shared.before} {shared.after}".strip()
        triad = _triad(columns, stem, shared.unit)
        if triad is None or (axes == RATES_OF_TURN and triad.kind != GYROSCOPE):
            continue
        if axes not in AXIS_NUMBERS:
            triads.append(triad)
        elif triad.kind and re.search(KIND_WORDS[triad.kind], stem):
            triads.append(triad._replace(is_sure=False))  # They may be three sensors of one axis.
    return sorted(triads, key=lambda triad: triad.columns)


def kind_named_by(text: str) -> str | None:
    """The kind of sensor that a word in the text names.

    >>> kind_named_by("TotalAcceleration"), kind_named_by("accuracy")
    ('accelerometer', None)
    """
    return _kind_in(_spaced(text), KIND_WORDS)


def _by_letter(channels: Sequence[str]) -> Iterator[Three]:
    """The letter may be anywhere in a word, as in "accx" or "xgyro"."""
    found: dict[Shared, dict[str, int]] = defaultdict(dict)
    for at, (name, unit) in enumerate(map(split_unit, channels)):
        for letter in re.finditer("[wxyz]", name, re.IGNORECASE):
            shared = Shared(_spaced(name[: letter.start()]), _spaced(name[letter.end() :]), unit)
            found[shared][letter[0].lower()] = at
    for shared, columns in found.items():
        if columns.keys() == set(AXIS_LETTERS):  # With a w too, they are a quaternion.
            yield tuple(columns[axis] for axis in AXIS_LETTERS), shared, AXIS_LETTERS


def _by_word(channels: Sequence[str]) -> Iterator[Three]:
    found: dict[Shared, dict[str, int]] = defaultdict(dict)
    for at, (name, unit) in enumerate(map(split_unit, channels)):
        words = _spaced(name).split()
        for place, word in enumerate(words):
            found[Shared(" ".join(words[:place]), " ".join(words[place + 1 :]), unit)][word] = at
    for axes in AXIS_WORDS + AXIS_NUMBERS:
        for shared, columns in found.items():
            if axes in AXIS_NUMBERS and sum(map(str.isdigit, columns)) != 3:
                continue
            spellings = [columns.keys() & axis.split("|") for axis in axes]
            if all(len(words) == 1 for words in spellings):
                yield tuple(columns[word] for [word] in spellings), shared, axes


def _spaced(name: str) -> str:
    """A name's words and numbers.

    >>> _spaced("IMU2_gyroRate")
    'imu 2 gyro rate'
    """
    return " ".join(words_of(re.sub(r"(\d+)", r" \1 ", name)))


def _triad(columns: tuple[int, ...], stem: str, unit: str) -> Triad | None:
    """None if the words or the unit are those of another quantity."""
    by_word = _kind_in(stem, KIND_WORDS)
    by_unit = next((kind for kind, base in KIND_UNITS.items() if conversion(unit, base)), None)
    by_letter = None if by_word else _kind_in(stem, KIND_LETTERS)
    rest = re.sub("|".join(KIND_WORDS.values()), " ", stem)
    if by_letter:
        # The last, since the device's own name comes first, and may be a letter too.
        *_, letter = re.finditer("|".join(KIND_LETTERS.values()), rest)
        by_letter = _kind_in(letter[0], KIND_LETTERS)
        rest = rest[: letter.start()] + rest[letter.end() :]
    if re.search(OTHER_QUANTITIES, rest) or (unit and not by_unit):
        return None
    device = " ".join(re.sub(QUALIFIERS, " ", " ".join(rest.split())).split())
    is_sure = bool(by_word or by_unit) or by_letter == ACCELEROMETER
    return Triad(columns, by_word or by_unit or by_letter, device, is_sure)


def _kind_in(words: str, patterns: dict[str, str]) -> str | None:
    return next((kind for kind, pattern in patterns.items() if re.search(pattern, words)), None)
