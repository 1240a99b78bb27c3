"""DeepLabCut's CSV: rows for the scorer, any individuals, the body parts and their coordinates."""

from itertools import zip_longest

from doae.errors import NotARecording
from doae.io.formats.makers.export import Export
from doae.io.formats.tracks import by_animal
from doae.io.text.dialect import padded
from doae.io.text.numbers import is_number
from doae.recordings.recording import Recording


def read_deeplabcut(file: Export) -> list[Recording]:
    """The scorer names the network, which is no part of a channel's name."""
    at = file.find("coords") + 1
    if not is_number(file.cells(at)[0]):
        raise NotARecording(file.source, "it lists DeepLabCut's training images")
    levels = [row.cells[1:] for row in file.rows[1:at]]
    names = [" ".join(filter(None, parts)) for parts in zip_longest(*levels)]
    has_animals = file.cells(1)[0] == "individuals"
    animals = by_animal(names, padded(levels[0], len(names))) if has_animals else [names]
    return file.tracks(file.table(["frame", *names], at), "frame", animals)
