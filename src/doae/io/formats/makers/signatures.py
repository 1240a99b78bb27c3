"""The table from a file's signature to its maker's reader."""

import re
from collections.abc import Callable
from typing import NamedTuple

from doae.io.formats.makers.actigraph import read_actigraph
from doae.io.formats.makers.boris import refuse_boris
from doae.io.formats.makers.deeplabcut import read_deeplabcut
from doae.io.formats.makers.empatica import read_empatica
from doae.io.formats.makers.export import Export
from doae.io.formats.makers.geneactiv import read_geneactiv
from doae.io.formats.makers.labview import read_labview
from doae.io.formats.makers.nilspod import read_nilspod
from doae.io.formats.makers.opensim import read_storage, read_trc
from doae.io.formats.makers.sleap import read_sleap
from doae.io.formats.makers.toa5 import read_toa5
from doae.io.formats.makers.vicon import read_vicon
from doae.io.formats.makers.xsens import read_xsens
from doae.recordings.recording import Recording


class Maker(NamedTuple):
    signature: str
    """A pattern for some of its first lines, with commas between their cells and no quotes."""
    read: Callable[[Export], list[Recording]]
    in_slabs: bool = True
    """Whether any of its lines can be read with only the file's head at hand."""


MAKERS = {
    "ActiGraph": Maker(r"-+ Data (Table )?File Created By ActiGraph", read_actigraph),
    "BORIS": Maker(r"Observation id,([^,\n]*\n|Observation date)", refuse_boris, in_slabs=False),
    "Campbell Scientific": Maker("TOA5,", read_toa5),
    "DeepLabCut": Maker(r"scorer,.*\n(individuals|bodyparts),", read_deeplabcut),
    "Empatica": Maker(
        r"(1\d{9}(?:\.\d+)?|\d{4}-\d\d-\d\d [\d:.]+)(,\1)*\n((?:1|4|32|64)(?:\.0+)?)(,\3)*\n",
        read_empatica,
    ),
    "GENEActiv": Maker("Device Type,GENEActiv", read_geneactiv),
    "LabVIEW": Maker(r"LabVIEW Measurement\n(.*\n)*X_Value,", read_labview, in_slabs=False),
    "NilsPod": Maker(r"samplingrate,.*\ntimestamp,", read_nilspod),
    "OpenSim": Maker(r"endheader\n", read_storage),
    "SLEAP": Maker("track,frame_idx,", read_sleap, in_slabs=False),
    "TRC": Maker(r"DataRate[, ].*\n.*\nFrame#", read_trc),
    "Vicon": Maker(
        r"[A-Z][\w ]*\n[\d.,]+\n(.*\n)?(Frame,Sub Frame|Subject,Context),",
        read_vicon,
        in_slabs=False,
    ),
    "Xsens": Maker(
        r"PacketCounter,SampleTimeFine,|//.*\n(Packet)?Counter,", read_xsens, in_slabs=False
    ),
}
SIGNATURES = {name: re.compile(rf"\n(?:{maker.signature})") for name, maker in MAKERS.items()}
# A signature lies within this many lines, and within the first characters of each.
OPENING_LINES = 60
OPENING_CHARACTERS = 100


class Recognised(NamedTuple):
    name: str
    maker: Maker
    line: int
    """Where its signature begins."""
    delimiter: str


def find_maker(head: str) -> Recognised | None:
    lines = _opening(head)
    text = "\n" + "".join(f"{line}\n" for line in lines.values())
    for name, maker in MAKERS.items():
        if match := SIGNATURES[name].search(text):
            line = list(lines)[text.count("\n", 0, match.start())]
            return Recognised(name, maker, line, _delimiter(head))
    return None


def _opening(head: str) -> dict[int, str]:
    """The first lines that are not empty, by number, as signatures are written."""
    lines = [line[:OPENING_CHARACTERS] for line in head.split("\n", OPENING_LINES)[:OPENING_LINES]]
    plain = "\n".join(lines).replace('"', "").replace(";", ",").replace("\t", ",")
    if " " in plain and (", " in plain or " ," in plain):  # The pattern is slow, and seldom needed.
        plain = re.sub(" *, *", ",", plain)
    trimmed = (line.strip(", ") for line in plain.split("\n"))
    return {number: line for number, line in enumerate(trimmed, start=1) if line}


def _delimiter(head: str) -> str:
    """Judged from a row of data. Beside tabs or semicolons, commas mark decimals."""
    row = head.rstrip().rpartition("\n")[2]
    return next((mark for mark in "\t;, " if mark in row), ",")
