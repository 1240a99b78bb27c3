"""Whether a file of labels shows that a model first wrote it, whatever was corrected since."""

from pathlib import Path
from xml.etree import ElementTree

from doae.io.annotations.boris_project import BORIS, DESCRIPTION
from doae.io.annotations.edf_writer import EQUIPMENT
from doae.io.annotations.elan import EAF
from doae.io.annotations.elan_writer import AUTHOR, TIER
from doae.io.annotations.table import AnnotationTable, as_floats
from doae.io.annotations.writing import PREDICTED

# The field of an EDF+ header that has the start date, two codes, and then the equipment.
RECORDING_BYTES = slice(88, 168)


def is_predicted_table(path: Path, table: AnnotationTable) -> bool:
    """`table` has only the rows that were chosen, since a person may have added a tier."""
    rows = table.rows
    if "tier" in rows:
        return bool(rows["tier"].isin(_predicted_tiers(path)).any())
    if path.suffix.lower() == BORIS:
        return DESCRIPTION.encode() in path.read_bytes()
    if "confidence" in rows:
        # A person's own confidence is more often a word or a grade than a probability.
        confidence = as_floats(rows["confidence"])
        return bool(confidence.between(0, 1, inclusive="neither").any() or confidence.eq(1).all())
    # An Audacity track has no room for an author.
    return path.stem.endswith(PREDICTED)


def is_predicted_edf(path: Path) -> bool:
    with path.open("rb") as file:
        return EQUIPMENT.encode() in file.read(RECORDING_BYTES.stop)[RECORDING_BYTES].split()


def _predicted_tiers(path: Path) -> list[str]:
    """A tier keeps its annotator when it is renamed."""
    tiers = ElementTree.parse(path).iter("TIER") if path.suffix.lower() == EAF else []
    return [TIER, *(x.get("TIER_ID", "") for x in tiers if x.get("ANNOTATOR") == AUTHOR)]
