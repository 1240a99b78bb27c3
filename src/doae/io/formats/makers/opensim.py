"""OpenSim's files: markers in TRC, and coordinates, forces and the like in MOT and STO."""

import re

import numpy as np

from doae.io.formats.makers.export import Export
from doae.io.text.numbers import is_number
from doae.recordings.details import Motion
from doae.recordings.recording import Recording

CLOCKS = ["Frame#", "Time"]
# OpenSim's convention. A TRC file does not say.
UP = "y"
# Among a model's coordinates, these are translations. The others are angles.
TRANSLATION = re.compile(r".*_t[xyz]")


def read_trc(file: Export) -> list[Recording]:
    """Properties under their names, then the markers' names over a row of X1, Y1, Z1 and so on."""
    at = file.find(CLOCKS[0])
    properties = dict(zip(file.cells(0), file.cells(1), strict=False))
    markers = filter(None, file.cells(at)[len(CLOCKS) :])
    names = [f"{marker} {axis}" for marker in markers for axis in "xyz"]
    units = [""] * len(CLOCKS) + [properties.get("Units", "")] * len(names)
    at += 1 if is_number(file.cells(at + 1)[0]) else 2
    table = file.table([*CLOCKS, *names], at, units)
    rate = file.positive(properties.get("DataRate", ""), "the DataRate")
    seconds = file.numbers(table, "Time")
    # Times are rounded, often to milliseconds. The rate gives them exactly, if it fits them.
    exact = file.number(at, 1) + (file.numbers(table, "Frame#") - file.number(at, 0)) / rate
    if np.abs(exact - seconds).max() < 1 / rate:
        recordings = file.timed(table, exact, rate, clocks=CLOCKS)
    else:
        recordings = file.timed(table, seconds, None, clocks=CLOCKS)
    return [x.replace(motion=Motion(tracks=(tuple(names),), up=UP)) for x in recordings]


def read_storage(file: Export) -> list[Recording]:
    names = file.cells(1)
    units = []
    # Files of forces say inDegrees too, though they hold no angle.
    if file.stated(r"(?m)^(Coordinates)\W*$"):
        angle = {"yes": "deg", "no": "rad"}.get(file.stated(r"inDegrees ?= ?(\w+)"), "")
        units = ["", *("m" if TRANSLATION.fullmatch(name) else angle for name in names[1:])]
    return file.stamped(file.table(names, at=2, units=units), time_unit="s")
