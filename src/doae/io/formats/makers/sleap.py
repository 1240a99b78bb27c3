"""SLEAP's CSV: a row for each animal that was found in a frame."""

import pandas as pd

from doae.io.formats.makers.export import Export
from doae.io.formats.tracks import extra_tracks_note
from doae.io.tables.columns import holds_names
from doae.recordings.details import Assumption
from doae.recordings.recording import Recording

TRACK = "track"
FRAME = "frame_idx"


def read_sleap(file: Export) -> list[Recording]:
    """Where no frame has two animals, there is one, however often its track was renamed."""
    table = file.table([name.replace(".", " ") for name in file.cells(0)], at=1)
    file.numbers(table, FRAME)
    rows = table.rows.sort_values(FRAME, kind="stable")
    notes = []
    if rows[FRAME].is_unique:
        rows = rows.drop(columns=TRACK)
        animals = [list(rows.columns)]
    else:
        tracks = rows[TRACK].astype("str").fillna("untracked")
        places = rows.groupby([tracks, FRAME]).cumcount()
        if places.any():
            tracks += " " + (places + 1).astype("str")
            notes = [Assumption("assumed that animals with no track come in the same order")]
        elif tracks.nunique() > (most_at_once := rows[FRAME].value_counts().max()):
            notes = [Assumption(extra_tracks_note(tracks.nunique(), most_at_once))]
        rows, animals = _side_by_side(file, rows, tracks)
    return [x.with_notes(notes) for x in file.tracks(table.with_rows(rows), FRAME, animals)]


def _side_by_side(
    file: Export, rows: pd.DataFrame, tracks: pd.Series
) -> tuple[pd.DataFrame, list[list[str]]]:
    """A row for each frame, and each animal's columns. One that was not found is missing."""
    by_frame = rows.set_index(FRAME)
    shared = [name for name in by_frame.columns if holds_names(file.options, name)]
    points = by_frame.drop(columns=[TRACK, *shared]).groupby(tracks.to_numpy())
    animals = [own.add_prefix(f"{track} ") for track, own in points]
    columns = pd.concat([*animals, by_frame[shared].groupby(FRAME).first()], axis=1)
    return columns.sort_index().reset_index(), [list(animal.columns) for animal in animals]
