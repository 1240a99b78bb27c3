"""DeepLabCut's CSV: rows for the scorer, any individuals, the body parts and their coordinates."""

from collections.abc import Sequence
from itertools import zip_longest

from doae.errors import NotARecording
from doae.io.formats.makers.export import Export
from doae.io.formats.tracks import by_animal
from doae.io.text.dialect import padded
from doae.io.text.numbers import is_number
from doae.recordings.recording import Recording

# How the rows that name the columns begin.
LEVELS = ("individuals", "bodyparts", "coords")
FRAME = "frame"


def read_deeplabcut(file: Export) -> list[Recording]:
    at = file.find("coords") + 1
    if not is_number(file.cells(at)[0]):
        raise NotARecording(file.source, "it lists DeepLabCut's training images")
    levels = [row.cells for row in file.rows[1:at]]
    names = column_names(levels)
    has_animals = levels[0][0] == LEVELS[0]
    animals = by_animal(names, padded(levels[0], len(names))) if has_animals else [names]
    return file.tracks(file.table(names, at), FRAME, animals)


def column_names(levels: Sequence[Sequence[str]]) -> list[str]:
    """From the header's rows below the scorer's, who is no part of a channel's name.

    >>> column_names([["bodyparts", "ear", "ear"], ["coords", "x", "y"]])
    ['frame', 'ear x', 'ear y']
    """
    _, *columns = zip_longest(*levels)
    return [FRAME, *(" ".join(filter(None, parts)) for parts in columns)]
