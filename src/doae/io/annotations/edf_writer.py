"""Writing an EDF+ file that holds only annotations, as a hypnogram does."""

import io
from pathlib import Path

from doae.errors import DoaeError
from doae.extras import require
from doae.io.annotations.track import Track
from doae.io.formats.edf import EDF_SUFFIXES, HEADER_BYTES, SIGNAL_COUNT_BYTES

# The header has two digits for the year, which the standard reads as one of these.
YEARS = range(1985, 2085)
ANNOTATION_SIGNAL = b"EDF Annotations"
EQUIPMENT = "doae"


def require_edfio() -> None:
    require("edfio", "edf", "Writing EDF+")


def check_no_signals(path: Path) -> None:
    """A recording and its annotations share the suffix, so one is easily named for the other."""
    if path.suffix.lower() not in EDF_SUFFIXES or not path.is_file():
        return
    with path.open("rb") as file:
        count = file.read(HEADER_BYTES)[SIGNAL_COUNT_BYTES].strip(b" \0")
        first_signal = file.read(len(ANNOTATION_SIGNAL))
    if count.isdigit() and (int(count), first_signal) != (1, ANNOTATION_SIGNAL):
        raise DoaeError(f"{path} holds signals. Choose another name for the annotations.")


def edf_file(track: Track) -> bytes:
    """It starts when its recording does, which is how viewers lay the two on each other."""
    import edfio

    start = track.clock_start
    # With no clock, the start can only mean the first frame.
    zero = 0.0 if start else track.recording.extent[0] - track.zero
    date = start.date() if start and start.year in YEARS else None
    # As an iterator, since edfio would refuse an empty list.
    annotations = (
        edfio.EdfAnnotation(round(onset - zero, 6), round(end - onset, 6), label)
        for onset, end, label in track.events
    )
    edf = edfio.Edf(
        [],
        recording=edfio.Recording(startdate=date, equipment_code=EQUIPMENT),
        starttime=start.time() if start else None,
        annotations=annotations,
    )
    file = io.BytesIO()
    edf.write(file)
    return file.getvalue()
