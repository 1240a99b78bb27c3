"""From an HDF5 file of DeepLabCut's or SLEAP's to a recording."""

from pathlib import Path

import numpy as np

from doae.errors import DoaeError, NotARecording
from doae.io.formats.extras import parsing
from doae.io.formats.hdf5.deeplabcut import deeplabcut_table
from doae.io.formats.hdf5.sleap import sleap_table
from doae.io.formats.tracks import as_tracks, at_frames, by_animal
from doae.io.options import Options
from doae.recordings.details import Source
from doae.recordings.names import distinct
from doae.recordings.recording import Recording
from doae.recordings.timing import find_timing

HDF5_SUFFIXES = (".h5", ".hdf5")


def read_hdf5(path: Path, options: Options) -> list[Recording]:
    import h5py  # Only these files pay for its import.

    # A file that is only read needs no lock, which some network drives refuse.
    with parsing(path, "an HDF5 file of poses"), h5py.File(path, "r", locking=False) as file:
        table = sleap_table(file, path) or deeplabcut_table(file, path)
    if table is None:
        raise NotARecording(path, "it holds neither DeepLabCut's tracks nor SLEAP's analysis")
    if not table.values.size:
        raise NotARecording(path, "it has no tracked point")
    if np.any(np.diff(table.frames) <= 0):
        raise DoaeError(f"{path}: its frames are not in rising order. Sort it, or export it again.")
    timing = find_timing(table.frames / (options.rate or 1))
    names = distinct(table.names)
    recording = Recording(
        table.values,
        names,
        source=Source(str(path)),
        boundaries=timing.gaps,
        notes=[*table.notes, *timing.notes],
    )
    recording = at_frames(recording, table.frames, options.rate)
    return [as_tracks(recording, by_animal(names, table.animals), options)]
