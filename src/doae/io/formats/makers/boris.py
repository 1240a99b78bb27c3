"""BORIS's exports, which often lie among the recordings that they label."""

from doae.errors import OnlyLabels
from doae.io.formats.makers.export import Export
from doae.recordings.recording import Recording


def refuse_boris(file: Export) -> list[Recording]:
    raise OnlyLabels(file.source, "it lists BORIS's events, which --labels attaches to recordings")
