"""Reading ELAN's documents (.eaf)."""

from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from doae.errors import DoaeError
from doae.io.annotations.table import AnnotationTable
from doae.recordings.details import Source

EAF = ".eaf"
# ELAN has no time before 0. This property of a document gives the ms that were added to avoid one.
SHIFT = "doae shift"


def eaf_table(path: Path) -> AnnotationTable:
    """Its annotations are numbered, in place of lines."""
    try:
        root = ElementTree.parse(path).getroot()
        tiers = list(root.iter("TIER"))
        spans = _eaf_spans(root)
        rows = [
            (*spans[x.attrib["ANNOTATION_ID"]], x.findtext("ANNOTATION_VALUE", ""), tier)
            for tier in tiers
            for x in tier.iterfind("ANNOTATION/*")
        ]
    except (ElementTree.ParseError, KeyError, ValueError) as cause:
        raise DoaeError(f"{path} is damaged ({cause}). Save it again from ELAN.") from cause
    media = next((x.get("MEDIA_URL", "") for x in root.iter("MEDIA_DESCRIPTOR")), "")
    rows = [
        (*row, tier.get("TIER_ID", ""), tier.get("PARTICIPANT", ""), media) for *row, tier in rows
    ]
    names = ["start (ms)", "end (ms)", "label", "tier", "participant", "media"]
    cells = pd.DataFrame(rows, range(1, len(rows) + 1), names, dtype=str)
    return tier_table(
        Source(str(path)), cells, {"start": "start (ms)", "end": "end (ms)"}, ["media"]
    )


def tier_table(
    source: Source, cells: pd.DataFrame, roles: dict[str, str], hints: list[str]
) -> AnnotationTable:
    """From cells that may have the columns label, tier and participant."""
    if "tier" in cells and cells["label"].eq("").all():  # Each tier is a behaviour.
        cells = cells.assign(label=cells["tier"]).drop(columns="tier")
    roles |= {role: role for role in ("label", "tier", "participant") if role in cells}
    hints = [name for name in (*hints, "participant") if name in cells]
    return AnnotationTable.of(source, cells, roles, hints)


def _eaf_spans(root: ElementTree.Element) -> dict[str, tuple[float, float]]:
    """Each annotation's start and end in ms, by its id."""
    slots = {x.attrib["TIME_SLOT_ID"]: x.get("TIME_VALUE") for x in root.iter("TIME_SLOT")}
    # A slot that is not aligned lies between its neighbours.
    times = pd.Series(slots, dtype=float).interpolate(limit_direction="both")
    times = (times - float(root.findtext(f"HEADER/PROPERTY[@NAME='{SHIFT}']", "0"))).to_dict()
    spans = {}
    for x in root.iter("ALIGNABLE_ANNOTATION"):
        start, end = times[x.attrib["TIME_SLOT_REF1"]], times[x.attrib["TIME_SLOT_REF2"]]
        spans[x.attrib["ANNOTATION_ID"]] = start, end
    # An annotation that refers to another shares that one's time with those of its own tier.
    children = defaultdict(lambda: defaultdict(list))
    for tier in root.iter("TIER"):
        for x in tier.iter("REF_ANNOTATION"):
            children[x.attrib["ANNOTATION_REF"]][tier].append(x.attrib["ANNOTATION_ID"])
    waiting = list(spans)
    while waiting:
        parent = waiting.pop()
        for siblings in children.pop(parent, {}).values():
            start, end = spans[parent]
            edges = np.linspace(start, end, len(siblings) + 1).tolist()
            spans |= {name: (edges[at], edges[at + 1]) for at, name in enumerate(siblings)}
            waiting += siblings
    return spans
