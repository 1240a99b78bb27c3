"""The table from what a file begins with to its maker's reader."""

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
from doae.io.text.dialect import find_delimiter
from doae.recordings.recording import Recording


class Maker(NamedTuple):
    signature: str
    """What the file begins with, less its quotes."""
    read: Callable[[Export], list[Recording]]
    in_slabs: bool = True
    """Whether any of its lines can be read with only the file's head at hand."""


DELIMITER = r"(?P<delimiter>[,;\t])"
SOME_LINES = r"(?:.*\n){0,60}?"
MAKERS = {
    "ActiGraph": Maker(r"-+ Data (Table )?File Created By ActiGraph", read_actigraph),
    "BORIS": Maker(rf"Observation id{DELIMITER}", refuse_boris, in_slabs=False),
    "Campbell Scientific": Maker(rf"TOA5{DELIMITER}", read_toa5),
    "DeepLabCut": Maker(rf"scorer{DELIMITER}.*\n(individuals|bodyparts)", read_deeplabcut),
    "Empatica": Maker(
        r"(?P<start>1\d{9}(\.\d+)?|\d{4}-\d\d-\d\d [\d:.]+)([,;\t] ?(?P=start))*\n"
        r"(?P<rate>(1|4|32|64)(\.0+)?)([,;\t] ?(?P=rate))*\n",
        read_empatica,
    ),
    "GENEActiv": Maker(rf"Device Type{DELIMITER} *GENEActiv", read_geneactiv),
    "LabVIEW": Maker(
        rf"LabVIEW Measurement{SOME_LINES}X_Value{DELIMITER}", read_labview, in_slabs=False
    ),
    "NilsPod": Maker(rf"samplingrate{DELIMITER}.*\ntimestamp[,;\t]", read_nilspod),
    "OpenSim": Maker(rf"{SOME_LINES}endheader\b", read_storage),
    "SLEAP": Maker(rf"track{DELIMITER}frame_idx[,;\t]", read_sleap, in_slabs=False),
    "TRC": Maker(rf"PathFileType{SOME_LINES}Frame#(?P<delimiter>[,;\t ])", read_trc),
    "Vicon": Maker(
        rf"[\w ]+[,;\t]*\n\d[\d.,;\t]*\n(.*\n)?(Frame|Subject){DELIMITER}(Sub Frame|Context)\b",
        read_vicon,
        in_slabs=False,
    ),
    "Xsens": Maker(
        rf"(//.*\n\s*)+(Packet)?Counter[,;\t]|{SOME_LINES}PacketCounter[,;\t] ?SampleTimeFine",
        read_xsens,
        in_slabs=False,
    ),
}


class Recognised(NamedTuple):
    name: str
    maker: Maker
    delimiter: str


def find_maker(head: str) -> Recognised | None:
    unquoted = head.replace('"', "").lstrip()
    for name, maker in MAKERS.items():
        if match := re.match(maker.signature, unquoted):
            return Recognised(name, maker, match.groupdict().get("delimiter") or _delimiter(head))
    return None


def _delimiter(head: str) -> str:
    """Spaces part the cells only where nothing else does, since dates and padding have them too."""
    last_line = head.rstrip().rpartition("\n")[2]
    return find_delimiter(head, [mark for mark in ",;\t" if mark in last_line] or [",", " "])
