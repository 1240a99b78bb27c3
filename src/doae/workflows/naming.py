"""Names for the recordings that have none, in a table that holds several."""

from typing import Any

from doae.io.objects import as_recordings
from doae.model.model import Model
from doae.recordings.recording import Recording, with_name


def named_recordings(X: Any, model: Model, y: Any = None) -> list[Recording]:
    """In one table, only their names tell recordings apart."""
    return [
        with_name(recording, number)
        for number, recording in enumerate(as_recordings(X, y, model.intake.channels))
    ]
