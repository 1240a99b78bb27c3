"""Writing an ELAN document, by the schema EAF 3.0."""

from datetime import datetime
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from doae.io.annotations.elan import SHIFT
from doae.io.annotations.track import Track, one_line

SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
AUTHOR = "doae"
TIER = "predicted"
# The name of both the tier's type and its vocabulary.
CLASSES = "classes"
# ISO 639's code for a language that is not stated.
LANGUAGE = "und"


def eaf_file(track: Track) -> bytes:
    """One tier, with the classes as its vocabulary, so that ELAN offers them for corrections."""
    events = track.in_milliseconds()
    shift = max(-events[0][0], 0) if events else 0
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", SCHEMA, AUTHOR=AUTHOR, DATE=now)
    root.attrib |= {"FORMAT": "3.0", "VERSION": "3.0"}
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(events))
    if shift:
        SubElement(header, "PROPERTY", NAME=SHIFT).text = str(shift)

    slots = SubElement(root, "TIME_ORDER")
    tier = SubElement(root, "TIER", TIER_ID=TIER, LINGUISTIC_TYPE_REF=CLASSES, ANNOTATOR=AUTHOR)
    if track.recording.subject:
        tier.set("PARTICIPANT", one_line(track.recording.subject))
    entry_ids = {label: f"class{number}" for number, label in enumerate(track.classes)}
    for number, (start, end, label) in enumerate(events, 1):
        annotation = SubElement(
            SubElement(tier, "ANNOTATION"),
            "ALIGNABLE_ANNOTATION",
            ANNOTATION_ID=f"a{number}",
            CVE_REF=entry_ids[label],
            TIME_SLOT_REF1=_new_slot(slots, start + shift),
            TIME_SLOT_REF2=_new_slot(slots, end + shift),
        )
        SubElement(annotation, "ANNOTATION_VALUE").text = label

    _add_vocabulary(root, entry_ids)
    indent(root)
    return tostring(root, "UTF-8", xml_declaration=True)


def _new_slot(slots: Element, milliseconds: int) -> str:
    name = f"ts{len(slots) + 1}"
    SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(milliseconds))
    return name


def _add_vocabulary(root: Element, entry_ids: dict[str, str]) -> None:
    SubElement(
        root,
        "LINGUISTIC_TYPE",
        LINGUISTIC_TYPE_ID=CLASSES,
        TIME_ALIGNABLE="true",
        GRAPHIC_REFERENCES="false",
        CONTROLLED_VOCABULARY_REF=CLASSES,
    )
    SubElement(root, "LANGUAGE", LANG_ID=LANGUAGE, LANG_LABEL="undetermined (und)")
    vocabulary = SubElement(root, "CONTROLLED_VOCABULARY", CV_ID=CLASSES)
    SubElement(vocabulary, "DESCRIPTION", LANG_REF=LANGUAGE)
    for label, entry_id in entry_ids.items():
        entry = SubElement(vocabulary, "CV_ENTRY_ML", CVE_ID=entry_id)
        SubElement(entry, "CVE_VALUE", LANG_REF=LANGUAGE).text = label
